"""What holds alike for both widgets that take labels from a person."""

import errno
import gc
import io
import os
import re
import shutil
import time
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import alviz

pytestmark = pytest.mark.parametrize("make", [alviz.WordOracle, alviz.BatchLabeler])

RELEASED = Path(__file__).parents[1] / "released" / "e2045a7"
CLASSES = ["billing", "login", "shipping"]
WORDS = [
    ["invoice", "refund", "charge", "card", "payment"],
    ["password", "account", "locked", "reset", "email"],
    ["parcel", "late", "courier", "address", "tracking"],
]
TEXTS = [
    f"Please help with my {w[i % 5]} and {w[i // 5]} case{i}" for w in WORDS for i in range(15)
]
FRAME = pd.DataFrame({"text": TEXTS}, index=pd.Index([f"T{i}" for i in range(45)], name="ticket"))


@pytest.fixture
def answer(ask):
    def answer(widget, *codes):
        for code in codes:
            ask(widget, "answer", token=widget.wait()._shown["question"]["token"], code=code)
            assert not widget._status["error"]
        return widget.wait()

    return answer


@pytest.fixture
def label_row(ask, answer):
    def label_row(widget, row, code):
        ask(widget, "choose_row", row=row)
        return answer(widget, code)

    return label_row


@pytest.fixture
def upload(ask):
    def upload(widget, name, content):
        ask(widget, "upload", memoryview(content), name=name, size=len(content), offset=0)

    return upload


def said(widget):
    return widget.labels["label"].tolist()


def notices(widget):
    return " ".join(widget._shown["journal"]["notices"])


def earlier(widget):
    return widget._shown["journal"]["earlier"]


def test_an_answer_counts_once_and_can_be_undone_and_redone(make, ask, answer):
    widget, heard = make(FRAME, classes=CLASSES), []
    widget.observe(lambda change: heard.append(change.new["label"].fillna("?").tolist()), "labels")
    first, token = widget.question, widget._shown["question"]["token"]
    for _ in range(2):
        ask(widget, "answer", token=token, code=1)
    second = answer(widget, -1).question
    for _ in range(3):
        ask(widget, "undo")
    assert (widget.question, widget._shown["canUndo"]) == (first, False)
    for _ in range(3):
        ask(widget, "redo")
    assert widget.question == second
    assert heard == [["login"], ["login", "?"], ["login"], [], ["login"], ["login", "?"]]


def test_a_past_answer_comes_back_to_the_card_to_be_changed(make, ask, answer):
    widget = answer(make(FRAME, classes=CLASSES), 0, 1)
    ask(widget, "revisit", index=0)
    assert widget._shown["question"]["past"] == 0
    assert said(answer(widget, 2)) == ["shipping", "login"]
    assert widget._shown["question"]["past"] is None


def test_a_row_of_ones_own_choice_is_found_and_labelled(make, ask, label_row):
    widget = make(FRAME, classes=CLASSES)
    assert [row for row, _ in ask(widget, "find", text="CASE14")] == [14, 29, 44]
    assert ask(widget, "find", text="T29")[0] == (29, f"ticket T29: {TEXTS[29]}")
    for code in (0, 1):  # the second time, it changes the first answer
        label_row(widget, 29, code)
    assert said(widget) == ["login"]
    assert widget.predictions.loc["T29", ["label", "source"]].tolist() == ["login", "asked"]


def test_answers_follow_their_rows_and_the_widget_says_what_changed(make, label_row):
    label_row(label_row(make(FRAME, classes=CLASSES), 3, 0), 40, 2).close()
    edited = pd.concat([FRAME[::-1], pd.DataFrame({"text": ["my card"]}, index=["T99"])])
    edited.loc["T3", "text"] += " (corrected)"
    widget = make(edited.rename_axis("ticket"), classes=CLASSES)
    assert widget.predictions["label"].dropna().to_dict() == {"T40": "shipping", "T3": "billing"}
    assert all(part in notices(widget) for part in ("2 are resumed", "data has changed"))


def test_set_aside_answers_are_counted_and_each_likely_match_takes_one_key(make, ask, label_row):
    widget = make(TEXTS, classes=CLASSES)
    for row in (3, 20, 40):
        label_row(widget, row, row // 15)
    widget.close()
    edited = [f"{text}, thanks" if row in (3, 20) else text for row, text in enumerate(TEXTS[:30])]
    widget = make(edited, classes=CLASSES).wait()
    assert (widget._shown["setAside"], said(widget)) == ({"count": 3, "nLikely": 2}, [])
    ask(widget, "check_matches")
    for row, is_same in ((3, True), (20, False)):
        question = widget.wait()._shown["question"]
        assert (question["text"], question["match"]["code"]) == (edited[row], row // 15)
        ask(widget, "answer", token=question["token"], code=0)  # a class's key does nothing here
        for _ in range(2):
            ask(widget, "answer_match", token=question["token"], same=is_same)
    assert widget.wait()._shown["question"]["match"] is None
    assert widget._shown["setAside"] == {"count": 2, "nLikely": 0}
    assert widget.predictions["label"].dropna().to_dict() == {3: "billing"}
    for undone in ({"count": 2, "nLikely": 1}, {"count": 3, "nLikely": 2}):
        ask(widget, "undo")
        assert widget.wait()._shown["setAside"] == undone


def test_a_class_keeps_its_key_and_the_card_can_add_one(make, ask, answer):
    def keys():
        return dict(zip(widget.wait()._shown["classes"], widget._shown["keys"], strict=True))

    widget = make(FRAME, classes=CLASSES)
    asked, token = widget.question, widget._shown["question"]["token"]
    for _ in range(2):
        ask(widget, "answer_with_new_class", token=token, name="account")
    assert [(a.text, a.label) for a in widget._session.answers] == [(asked.text, "account")]
    ask(widget, "rename_class", code=widget._shown["classes"].index("billing"), name="payment")
    ask(widget, "drop_class", code=widget._shown["classes"].index("login"))
    assert keys() == {"payment": 0, "shipping": 2, "account": 3}
    widget = make(FRAME, classes=CLASSES)
    assert keys() == {"payment": 0, "shipping": 2, "account": 3}


def test_a_format_1_journal_that_no_longer_fits_is_named(make):
    kind, name = ("words", "words") if make is alviz.WordOracle else ("rows", "texts")
    texts = pd.read_csv(RELEASED / "tickets.csv").text.tolist()
    old = Path("alviz-labels", f"{alviz.load_corpus(texts).name}-{kind}-0123abcd.jsonl")
    old.parent.mkdir()
    shutil.copy(RELEASED / f"{name}.jsonl", old)
    assert old.name in notices(make([*texts, "one more"], classes=CLASSES))


@pytest.mark.parametrize("journal", [True, False, "named.jsonl"])
def test_starting_afresh_keeps_the_answers_to_download_and_reopen(make, journal, ask, answer):
    widget = answer(make(FRAME, classes=CLASSES, journal=journal), 0, 1)
    content, following = ask(widget, "download", what="journal"), widget.question
    ask(widget, "start_afresh")
    assert "2 answers" in notices(widget)
    assert said(answer(widget, 2)) == ["shipping"]
    (listed,) = earlier(widget)
    assert ask(widget, "download_earlier", name=listed["name"]) == content
    ask(widget, "reopen", name=listed["name"])
    assert (said(widget), widget.question) == (["billing", "login"], following)
    assert [each["title"] for each in earlier(widget)] == ["1 answer"]
    assert bool(list(Path().iterdir())) == bool(journal)
    if journal:
        assert said(make(FRAME, classes=CLASSES, journal=journal)) == ["billing", "login"]


def test_a_downloaded_journal_resumes_elsewhere_and_on_no_other_data(make, ask, answer, upload):
    content = ask(answer(make(FRAME, classes=CLASSES), 2), "download", what="journal")
    same = make(FRAME, classes=CLASSES, journal=False)
    other = make(["quite another text", "and one more text"], classes=CLASSES, journal=False)
    for widget in (same, other):
        upload(widget, "saved.jsonl", content)
        ask(widget, "read_journal")
    assert (said(same), said(other)) == (["shipping"], [])
    assert "other data" in other._status["error"]


def test_a_newer_widget_takes_over_and_the_old_one_stays_readable(make, ask, answer):
    old = answer(make(FRAME, classes=CLASSES), 0, 1)
    predictions = old.predictions
    new = make(FRAME, classes=CLASSES)
    assert (new.question, old._shown["journal"]["stopped"]) == (old.question, True)
    ask(old, "answer", token=old._shown["question"]["token"], code=0)
    assert "Not saved" in old._status["error"]
    old.close()
    pd.testing.assert_frame_equal(old.predictions, predictions)


def test_a_widget_that_is_taken_over_lets_go_of_its_matrix_while_it_is_still_held(make, answer):
    old = answer(make(FRAME, classes=CLASSES), 0, 1)
    is_oracle = isinstance(old, alviz.WordOracle)
    heavy = weakref.ref(old._session.learner.loop if is_oracle else old._session.learner.rows)
    make(FRAME, classes=CLASSES)
    gc.collect()
    assert heavy() is None


def test_on_a_full_disk_the_answer_is_not_shown_as_saved(make, ask, answer, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    widget = make(FRAME, classes=CLASSES).wait()
    before = widget._scene
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        ask(widget, "answer", token=widget._shown["question"]["token"], code=0)
    assert ("Not saved" in widget._status["error"], widget._scene) == (True, before)
    answer(widget, 1)
    assert said(make(FRAME, classes=CLASSES)) == ["login"]


def test_classes_are_added_renamed_and_dropped(make, ask, answer):
    typed = ["billing", "spcae", "unused"]
    widget = answer(make(FRAME, classes=typed), 1)
    stale = widget._shown["question"]["token"]
    assert ask(widget, "rename_class", code=1, name="space")
    assert ask(widget, "drop_class", code=2)
    assert ask(widget, "add_class", name="travel")
    ask(widget, "answer", token=stale, code=2)  # the buttons have changed since it was sent
    assert not ask(widget, "drop_class", code=1)
    assert "which answers use" in widget._status["error"]
    corrected = ["billing", "space", "travel"]
    assert (widget.classes, widget._shown["isUsed"]) == (corrected, [False, True, False])
    for call in (typed, corrected):  # the cell is run again as it was, then as corrected
        widget.close()
        widget = make(FRAME, classes=call)
        assert (widget._shown["classes"], said(widget)) == (corrected, ["space"])
    ask(widget, "start_afresh")
    assert widget.wait()._shown["classes"] == corrected


def test_other_classes_begin_another_session_and_the_first_can_be_reopened(make, ask, answer):
    answer(make(FRAME, classes=CLASSES), 1).close()
    widget = make(FRAME, classes=["urgent", "calm"])
    assert (said(widget), "['login']" in notices(widget)) == ([], True)
    ask(widget, "reopen", name=earlier(widget)[0]["name"])
    assert (said(widget), widget.classes) == (["login"], CLASSES)
    with pytest.raises(ValueError, match="the data's own labels use"):
        make(FRAME.assign(label=["spam", *[None] * 44]), classes=["urgent", "calm"])


def test_the_upload_form(make, ask, upload, label_row):
    widget = label_row(make(FRAME, classes=CLASSES, journal=False), 0, 0)
    rows = [f"0{8980 + i},About my {WORDS[i % 2][i % 5]},{TEXTS[i]},{i % 2 + 1}" for i in range(9)]
    lines = ["postcode,subject,body,label", rows[0], ",,,", *rows[1:]]
    upload(widget, "mine.csv", "\n".join(lines).encode())
    form = {"text": "subject, body", "classes": ""}
    reply = ask(widget, "read_upload", **form, label="none")
    assert (widget._status["error"], said(widget)) == ("", ["billing"])
    assert reply["box"] == "classes"

    ask(widget, "read_upload", **form | {"classes": "1, 2, 3"})
    assert widget.classes == [1, 2, 3]
    assert earlier(widget)[0]["title"].startswith("1 answer on ")
    label_row(widget, 6, 2)
    assert widget.predictions["text"][6].split() == f"About my refund {TEXTS[6]}".split()
    for what in ("labels", "predictions"):
        sheet = pd.read_csv(io.BytesIO(ask(widget, "download", what=what)), dtype=str)
        assert sheet.set_index("line").loc["9", "postcode"] == "08986"

    widget.data = widget._data_names[0][0]
    assert (widget._shown["classes"], said(widget)) == (CLASSES, ["billing"])


def test_reading_a_file_again_keeps_its_answers(make, ask, upload, label_row):
    widget = make(FRAME[:9], classes=CLASSES, journal=False)
    upload(widget, "mine.csv", FRAME[20:].to_csv().encode())
    ask(widget, "read_upload", classes="a, b")
    label_row(widget, 4, 1)
    ask(widget, "read_upload", classes="a, b, c", index="ticket")
    assert widget.predictions["label"].dropna().to_dict() == {"T24": "b"}


def test_an_uploaded_journal_is_never_read_as_data(make, ask, answer, upload):
    widget = answer(make(FRAME, classes=CLASSES, journal=False), 1)
    upload(widget, "kept.jsonl", ask(widget, "download", what="journal"))
    ask(widget, "read_journal")
    ask(widget, "read_upload", classes="a, b")
    assert ("Upload your file again" in widget._status["error"], said(widget)) == (True, ["login"])


def test_recall_and_predicted_shares_are_those_of_the_predictions(make, label_row):
    truth = pd.Series(CLASSES).repeat(15).set_axis(FRAME.index)
    widget = make(FRAME.assign(label=truth), journal=False)
    for row in sorted(set(range(45)) - set(widget._session.log.test_rows))[::6]:
        label_row(widget, row, row // 15)
    if make is alviz.BatchLabeler:
        widget.budget = len(widget.labels)  # which ends the batch, so that the model learns
    predicted, shown = widget.predictions["predicted"], widget._shown["byClass"]
    tested = (predicted == truth).iloc[widget._session.log.test_rows]
    assert shown["recall"] == pytest.approx(tested.groupby(truth).mean()[CLASSES])
    shares = widget._session.progress().predicted_share
    assert shown["predicted"] == pytest.approx([shares[each] for each in CLASSES])


@pytest.mark.parametrize("n_more", [0, 75])
def test_every_panel_is_drawn_with_the_users_text_as_text(make, answer, n_more):
    texts = [f"{text} for $5_ or $x^" for text in TEXTS]
    classes = [
        "$a^",
        "_b$",
        *(f"a class with a name as long as a bank's, {i}" for i in range(n_more)),
    ]
    widget = answer(make(texts, classes=classes, encoder=None, journal=False), 0, 1, -1)
    names = list(widget._panels)
    for first in range(0, len(names), 3):
        widget.panels = names[first : first + 3]
        figure = widget.figure()
        figure.savefig(io.BytesIO(), dpi=30)
        assert len(figure.axes) == len(widget.panels)


def test_the_upload_form_asks_which_of_several_text_columns_to_join(make, ask, upload):
    widget = make(FRAME, classes=CLASSES, journal=False)
    rows = [f"this is subject {i},{TEXTS[i]}" for i in range(9)]
    upload(widget, "mine.csv", "\n".join(['subject,"body, in full"', *rows]).encode())
    reply = ask(widget, "read_upload", classes="a, b")
    assert (widget._status["error"], reply["value"]) == ("", 'subject, "body, in full"')
    ask(widget, "read_upload", classes="a, b", text=reply["value"])
    assert widget.predictions["text"][3].split() == f"this is subject 3 {TEXTS[3]}".split()


def test_no_class_is_said_to_be_predicted_before_the_first_label(make):
    widget = make(FRAME, classes=[1, 2, 3], journal=False).wait()  # names would give a model
    assert pd.isna(list(widget._session.progress().predicted_share.values())).all()


def test_a_planted_slip_is_doubted_and_changed_with_one_key(make, ask, answer, label_row):
    widget = make(FRAME, classes=CLASSES, encoder=None, journal=False)
    for row in range(0, 45, 2):
        label_row(widget, row, 2 if row == 6 else row // 15)
    ask(widget, "find_doubts")
    assert (3, 0) in widget._shown["doubts"][:2]
    ask(widget, "check_doubts", first=widget._shown["doubts"].index((3, 0)))
    question = widget._shown["question"]
    assert (question["text"], question["suggested"]) == (TEXTS[6], 0)
    assert said(answer(widget, 0))[3] == "billing"
    assert 3 not in dict(widget._shown["doubts"])
    ask(widget, "find_doubts")
    assert 3 not in dict(widget._shown["doubts"])


def test_accuracy_has_an_interval_and_counts_dont_know_openly(make, ask, answer, label_row):
    texts = [f"{text} copy{copy}" for copy in range(5) for text in TEXTS]
    widget = make(texts, classes=CLASSES, encoder=None, journal=False)
    for row in sorted(set(range(45)) - set(widget._session.log.test_rows))[::3]:
        label_row(widget, row, row // 15)
    for _ in range(10):  # which finishes a batch
        answer(widget, TEXTS.index(widget.question.text[:-6]) // 15 if widget.question.row else -1)
    assert (widget._shown["curve"]["interval"], widget._shown["canTest"]) == (None, True)
    widget.testing, n_right = True, 0
    for count in range(8):
        question, truth = widget._shown["question"], widget.question.row % 45 // 15
        assert (question["kind"], question.get("ranked", [])) == ("test", [])
        n_right += (
            count > 1 and widget.predictions["predicted"][widget.question.row] == CLASSES[truth]
        )
        answer(widget, truth if count > 1 else -1)
    curve = widget._shown["curve"]
    assert re.fullmatch(rf"Accuracy on 8 unseen \w+: {n_right / 8:.1%}", curve["title"])
    low, high = (binomtest(n, 8).proportion_ci(method="wilson") for n in (n_right, n_right + 2))
    assert [curve["interval"][end] for end in ("low", "high")] == pytest.approx(
        [low[0], high[1]], abs=1e-4
    )
    assert "2 × “don’t know” as wrong" in curve["interval"]["label"]
    assert all(a < 1 / 3 < b for a, b in widget._shown["byClass"]["intervals"])


def topic_encoder(seen):
    """Embed a text by its topic, so slowly that each call is a step of its own."""

    def encode(texts):
        seen.extend(texts)
        time.sleep(0.003 * (len(texts) > 3))
        return np.array(
            [[any(w in text for w in words) + 0.1 for words in WORDS] for text in texts]
        )

    return encode


@pytest.fixture
def many_steps(monkeypatch):
    """Embed as in a notebook, where labelling begins at once."""
    monkeypatch.setattr("alviz.widgets.labeling_kit.widget.shell", object)
    monkeypatch.setattr("alviz.widgets.labeling_kit.embedding._FIRST_SECONDS", 0)
    monkeypatch.setattr("alviz.datasets._embeddings._STEP_SECONDS", 0.002)
    monkeypatch.setattr("alviz.datasets._embeddings._TEXTS_AT_ONCE", 5)


def test_labelling_goes_on_while_the_texts_are_embedded_each_once(make, ask, many_steps):
    seen = []
    widget = make(FRAME, classes=CLASSES, encoder=topic_encoder(seen))
    ask(widget, "answer", token=widget._shown["question"]["token"], code=0)
    widget._work.advance(until=lambda: len(widget._shown["answers"]) == 1)
    assert widget._session.embeddings.is_waiting
    token = widget._shown["question"]["token"]
    assert widget.wait()._shown["question"]["token"] == token  # the card stays under the reader
    ask(widget, "answer", token=token, code=1)
    assert sorted(text for text in seen if text in TEXTS) == sorted(TEXTS)
    assert (len(widget.wait().labels), widget._shown["readsMeaning"]) == (2, True)
    assert "encoder" not in widget.settings


def test_embedding_can_be_cancelled_and_taken_up_again(make, ask, answer, many_steps):
    seen = []
    widget = make(FRAME, classes=CLASSES, encoder=topic_encoder(seen))
    widget._work.advance(until=lambda: "Reading" in widget._work.progress[1])
    ask(widget, "cancel")
    assert ("words alone" in notices(widget.wait()), widget.encoder) == (True, None)
    assert len(answer(widget, 0, 1).predictions) == len(TEXTS) > len(seen)
    assert widget._session.log.settings["encoder"] is None
    ask(widget, "use_encoder", is_on=True)
    assert (widget.wait()._shown["readsMeaning"], set(seen) >= set(TEXTS)) == (True, True)


def test_an_encoder_that_cannot_be_had_is_said_and_labelling_goes_on(make, answer, tmp_path):
    widget = make(FRAME, classes=CLASSES, encoder=tmp_path / "missing").wait()
    assert all(part in notices(widget) for part in ("missing", "words alone"))
    assert said(answer(widget, 1)) == ["login"]
    assert widget._shown["readsMeaning"] is False
