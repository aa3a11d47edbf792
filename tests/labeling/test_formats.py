"""Stored journals open for good. Never make these fixtures again: add new ones."""

import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from alviz import GRADS, Corpus
from alviz.dual._catalogue import describe_model, restore_model
from alviz.labeling import BatchSession, LabelingSession
from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._journal import JournalError, OtherDataError, peek
from alviz.labeling._word_journal import read_word_journal, replay_word_journal

FOLDER = Path(__file__).parents[1] / "fixtures"
TICKETS = [
    "refund my payment please",
    "the app crashes at login",
    "invoice shows a double payment",
    "login error after the update",
    "refund for the wrong invoice",
    "update crashes with an error",
    "payment page shows an error",
    "café invoice charged twice",
]
WORD_ANSWERS = [
    ("refund", "billing", False),
    ("crashes", "bug", False),
    ("café", "billing", False),
    ("invoice shows a double payment", "billing", False),
    ("error", None, False),
    ("payment page shows an error", "bug", True),
]
STEPS = np.arange(30)
PARTS = pd.DataFrame({"a": STEPS * 7 % 30, "b": STEPS * 11 % 13}, index=[f"p{i}" for i in STEPS])


def told(answers):
    return [(answer.text, answer.label, answer.held_out) for answer in answers]


def test_words_in_format_1_are_migrated_whole_and_the_old_file_is_kept(path):
    old = Path(shutil.copy(FOLDER / "journal-words-1.jsonl", path)).read_bytes()
    for texts in (TICKETS, TICKETS, TICKETS[::-1]):
        with LabelingSession(Corpus(texts), journal=path) as session:
            assert told(session.answers) == WORD_ANSWERS
            pipeline = session.to_pipeline()
            assert (pipeline[-1].p, pipeline[0].max_words) == (2, 1500)
            assert pipeline.predict(["refund", "crashes"]).tolist() == ["billing", "bug"]
            assert session.ask().text == "twice"
    assert peek(path)[0]["version"] == 3
    assert [file.read_bytes() for file in path.parent.glob("*.jsonl.*[0-9]")] == [old]
    with LabelingSession(Corpus(TICKETS), journal=path) as session:
        undone = [session.undo().label for _ in range(5)]
        assert (undone[-1], session.answers[1].label) == ("bug", "billing")  # the change, at last


def test_rows_in_format_1_are_migrated_whole(path):
    shutil.copy(FOLDER / "journal-batch-1.jsonl", path)
    labels = {"p0": "low", "p2": "mid", "p4": "high", "p5": "skipped", "p1": "low"}
    for frame in (PARTS, PARTS[::-1]):
        with BatchSession(frame, journal=path) as session:
            assert session.labels()["label"].fillna("skipped").to_dict() == labels
            assert session.ask().text == "row p8"
    assert peek(path)[0]["settings"]["strategy"] == "matrix"


def test_format_1_is_left_alone_if_it_cannot_be_matched_or_migrated(path, monkeypatch):
    def fill_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    old = Path(shutil.copy(FOLDER / "journal-words-1.jsonl", path)).read_bytes()
    with pytest.raises(OtherDataError, match=r"labels\.jsonl.*format 1.*same order"):
        LabelingSession(Corpus(TICKETS[::-1]), journal=path)
    monkeypatch.setattr(os, "fsync", fill_disk)
    with pytest.raises(JournalError, match="No space"):
        LabelingSession(Corpus(TICKETS), journal=path)
    assert [file.read_bytes() for file in path.parent.glob("labels*")] == [old]


def test_words_in_format_2(path):
    shutil.copy(FOLDER / "journal-words-2.jsonl", path)
    with LabelingSession(Corpus([*TICKETS, TICKETS[2]]), journal=path) as session:
        assert told(session.answers) == WORD_ANSWERS
        assert (session.answers[3].row, session.classes) == (8, ("billing", "bug"))
        assert session.redo().text == "login"
        model = session.to_pipeline()[-1]  # it was stored before there was any smoothing
        assert (type(model).__name__, model.smoothing) == ("ProbitGRADS", 0)


def test_a_stored_model_takes_no_setting_from_todays_defaults():
    stored = describe_model(GRADS(), np.array(["a", "b"]))
    del stored["mu"]
    with pytest.raises(ValueError, match="does not say what its mu is"):
        restore_model(stored)


def test_an_old_journal_keeps_its_way_of_splitting_words(path):
    shutil.copy(FOLDER / "journal-words-2.jsonl", path)
    corpus = Corpus([*TICKETS, "refund &amp; invoice", "login &amp; error"])
    for _ in range(2):
        with LabelingSession(corpus, journal=path) as session:
            assert "amp" in session.vocabulary
    assert "amp" not in LabelingSession(corpus, classes=["a", "b"], model="probit").vocabulary


def test_rows_in_format_2(path):
    shutil.copy(FOLDER / "journal-batch-2.jsonl", path)
    with pytest.warns(UserWarning, match="1 of the answers"):
        session = BatchSession(PARTS.assign(b=PARTS["b"] + (PARTS.index == "p3")), journal=path)
    with session:
        session.confirm(session.set_aside[0])  # format 2 cannot tell an edit from another row
        labels = {"p3": "middle", "p8": "high", "p1": "skipped", "p20": "high"}
        assert session.labels()["label"].fillna("skipped").to_dict() == labels
        assert [query.text for query in session.ask_batch()] == ["row p5"]
        assert session.ask("test").text == "row p29"


def test_a_journal_in_format_2_holds_out_rows_that_arrive(path):
    shutil.copy(FOLDER / "journal-batch-2.jsonl", path)
    # The journal holds out one row in thirty, so it takes many arrivals to be sure of one.
    arrivals = pd.DataFrame({"a": np.arange(300) * 7 % 300 + 100, "b": 0}).rename("q{}".format)
    with BatchSession(pd.concat([PARTS, arrivals]), journal=path) as session:
        assert (len(session.answers), session.log.sample.rows.max() >= 30) == (4, True)


@pytest.mark.parametrize(("version", "last_scheme"), [(1, "random"), (2, "variance")])
def test_a_word_journal_is_read_without_its_data_and_left_untouched(version, last_scheme, path):
    before = Path(shutil.copy(FOLDER / f"journal-words-{version}.jsonl", path)).read_bytes()
    journal = read_word_journal(path)
    expected = [("" if " " in text else text, *rest) for text, *rest in WORD_ANSWERS]
    assert told(journal.answers) == expected
    assert (journal.settings["word_cost"], journal.schemes[-1]) == (0.25, last_scheme)
    assert journal.schemes[0] != last_scheme
    assert journal.fingerprint == fingerprint(TICKETS)
    assert told(replay_word_journal(path, Corpus(TICKETS)).answers) == WORD_ANSWERS
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
    with pytest.raises(OtherDataError, match="not one of"):
        read_word_journal(FOLDER / f"journal-batch-{version}.jsonl")
    with pytest.raises(JournalError, match="missing"):
        replay_word_journal(path.with_name("none.jsonl"), Corpus(TICKETS))
