import errno
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from alviz import GRADS, Corpus, LabelingSession
from tests.labeling.test_formats import TICKETS


def state(session):
    return session.answers, session.ask(), session.words()["score"].round(9).to_dict()


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(["a", "b", None])), max_size=12))
@settings(max_examples=20)
def test_any_sequence_of_actions_resumes_exactly(tmp_path_factory, actions):
    path, corpus = tmp_path_factory.mktemp("resume") / "labels.jsonl", Corpus(TICKETS)
    with LabelingSession(corpus, classes=["a", "b"], journal=path, test_size=2) as session:
        for step, (action, label) in enumerate(actions):
            if action < 2 and (query := session.ask([None, "test"][action])):
                session.tell(query, label)
            elif action == 2:
                session.undo()
            elif action == 3 and session.answers:
                session.change(step % len(session.answers), label)
            elif action == 4:
                session.volunteer(session.vocabulary[step % 5], label)
            elif action == 5:
                scheme = {"a": "random", "b": "variance", None: "certainty"}[label]
                session.configure(word_scheme=scheme, model=GRADS(p=step + 1), interleave="auto")
            elif action == 6:
                session.redo()
            elif action == 7:
                session.volunteer(["after", "the", step % 8][step % 3], label)
    with LabelingSession(corpus, journal=path) as resumed:
        assert state(resumed) == state(session)
        assert resumed.history().to_frame().equals(session.history().to_frame())


@pytest.mark.slow
def test_a_killed_process_loses_nothing(pets, path, answer):
    (path.parent / "corpus.json").write_text(json.dumps([pets.texts, pets.y.tolist()]))
    script = """
import json, sys, alviz
texts, y = json.load(open("corpus.json"))
session = alviz.LabelingSession(alviz.Corpus(texts, y), journal="labels.jsonl", random_state=5)
for _ in range(15):
    query = session.ask()
    label = query.text[:3] if query.row is None else y[query.row]
    session.tell(query, None if label == "any" else label)
print("saved", flush=True)
sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=path.parent, **pipes) as child:
        try:
            assert child.stdout.readline() == "saved\n"
            with pytest.raises(ValueError, match="another process"):
                LabelingSession(pets, journal=path)
        finally:
            child.kill()
    uninterrupted = LabelingSession(pets, random_state=5)
    answer(uninterrupted, 15, pets.y)
    with LabelingSession(pets, journal=path) as resumed:
        assert state(resumed) == state(uninterrupted)


def test_a_failed_write_changes_nothing(pets, path, answer, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with LabelingSession(pets, journal=path) as session:
        answer(session, 4, pets.y)
        before, stored = state(session), path.read_bytes()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full_disk)
            for act in (
                lambda: session.tell(before[1], "cat"),
                lambda: session.volunteer("anyhd", "cat"),
                lambda: session.change(0, "dog" if before[0][0].label == "cat" else "cat"),
                lambda: session.configure(model="pooling", interleave=1),
                session.undo,
            ):
                with pytest.raises(ValueError, match="Not saved"):
                    act()
                assert (state(session), path.read_bytes()) == (before, stored)
        session.tell(before[1], "cat")
        assert len(session.answers) == 5


def test_torn_damaged_and_foreign_journals(pets, path, answer):
    with LabelingSession(pets, journal=path) as session:
        answer(session, 4, pets.y)
    good = path.read_bytes()
    with pytest.raises(ValueError, match="other data"):
        LabelingSession(Corpus(TICKETS), journal=path)
    for bad, message in (
        (good.replace(b'"answer"', b'"anzwer"', 1), "damaged at line [23]"),
        (good.replace(b'"version": 3', b'"version": 4'), "newer format"),
    ):
        path.write_bytes(bad)
        with pytest.raises(ValueError, match=message):
            LabelingSession(pets, journal=path)
        assert path.read_bytes() == bad
    for torn, n_kept in ((good[:-25], 3), (good[:40], 0)):
        path.write_bytes(torn)
        with LabelingSession(pets, journal=path) as resumed:
            assert resumed.answers == session.answers[:n_kept]


def test_running_the_cell_again_takes_over_and_keeps_later_settings(pets, path, answer):
    old = LabelingSession(pets, journal=path, interleave=0)
    answer(old, 3, pets.y)
    old.configure(interleave=1)
    with pytest.raises(ValueError, match="p must"):
        LabelingSession(pets, journal=path, model=GRADS(p=0))
    answer(old, 1, pets.y)  # the failed call has not stopped it
    with LabelingSession(pets, journal=path, interleave=0) as new:
        assert state(new) == state(old)
        with pytest.raises(ValueError, match="taken over"):
            old.undo()
    for interleave, kind in ((1, "document"), (0, "word"), (None, "word")):
        with LabelingSession(pets, journal=path, interleave=interleave) as session:
            assert session.ask().kind == kind
    with pytest.warns(UserWarning, match="keeps the random_state and test_size"):
        LabelingSession(pets, journal=path, random_state=9, test_size=0.5).close()


def test_a_resumed_session_may_gain_classes_and_labels_but_not_lose_classes(path):
    options = {"classes": ["billing", "bug"], "model": "probit"}
    with LabelingSession(Corpus(TICKETS), journal=path, **options) as session:
        session.volunteer("crashes", "bug")
    with pytest.raises(ValueError, match="classes lacks"):
        LabelingSession(Corpus(TICKETS), classes=["billing", "other"], journal=path)
    edited = Corpus(TICKETS, ["billing"] + [None] * 7)
    LabelingSession(edited, classes=["billing", "bug", "access"], journal=path).close()
    with LabelingSession(edited, journal=path) as session:
        assert session.classes == ("access", "billing", "bug")
        assert session.to_pipeline().predict(["crashes", "refund"]).tolist() == ["bug", "billing"]


def test_word_labels_survive_another_vocabulary(path):
    with LabelingSession(Corpus(TICKETS), classes=["billing", "bug"], journal=path) as session:
        for word, label in (("refund", "billing"), ("crashes", "bug"), ("app", "bug")):
            session.volunteer(word, label)
    reordered = CountVectorizer(vocabulary=["refund", "payment", "login", "error", "crashes"])
    with pytest.warns(UserWarning, match=r"\['app'\]"):
        resumed = LabelingSession(Corpus(TICKETS, vectorizer=reordered), journal=path)
    with resumed:
        assert resumed.answers == session.answers
        assert resumed.words().loc["app", "label"] == "bug"
        assert resumed.to_pipeline().predict(["refund", "crashes"]).tolist() == ["billing", "bug"]
