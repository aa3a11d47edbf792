"""What the release stored still opens. tests/browser/test_released_pages.py has the pages."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import alviz
from tests.released import read_otherwise

FOLDER = Path(__file__).with_name("6d486e1")
SETTINGS, EXPECTED = (
    json.loads((FOLDER / f"{name}.json").read_text()) for name in ("settings", "expected")
)


def resume(kind, version, journal):
    if kind == "words":
        corpus = alviz.load_corpus(FOLDER / f"tickets-{version}.csv", text="text", label=False)
        return alviz.LabelingSession(corpus, journal=journal)
    options = {"features": ["length", "width", "metal"], "label": False}
    table = alviz.load_table(FOLDER / f"parts-{version}.csv", **options)
    return alviz.BatchSession(table, journal=journal)


@pytest.mark.parametrize("kind", ["words", "rows"])
def test_a_journal_whose_data_changed_twice_resumes_whole(kind, tmp_path):
    path, expected = shutil.copy(FOLDER / f"{kind}.jsonl", tmp_path), EXPECTED[kind]
    for _ in range(2):  # the second time, it has been migrated
        with pytest.warns(UserWarning, match="1 of the answers"):
            session = resume(kind, 3, path)
        with session:
            answers = [[a.kind, a.text, a.row, a.label, a.held_out] for a in session.answers]
            assert answers == expected["answers"]
            query = session.ask()
            assert [query.kind, query.text] == expected["next"]
            frame = session.documents() if kind == "words" else session.predictions()
            assert frame.predicted.tolist() == expected["predicted"]
            if kind == "words":  # the journal stores its model; a batch's learner is not stored
                assert session.to_pipeline()[-1].smoothing == 1


@pytest.mark.filterwarnings("ignore:.*of the answers")
@pytest.mark.parametrize("kind", ["words", "rows"])
def test_an_answer_that_was_set_aside_returns_with_its_row(kind, tmp_path):
    path = shutil.copy(FOLDER / f"{kind}.jsonl", tmp_path)
    resume(kind, 3, path).close()
    with resume(kind, 1, path) as session:
        assert {2, 5, 7} <= {answer.row for answer in session.answers}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(("name", "kind"), [("probit", "words"), ("table", "rows")])
def test_a_pickled_pipeline_predicts_as_it_did(name, kind):
    pipeline = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    texts = pd.read_csv(FOLDER / "tickets-3.csv").text[:60].tolist()
    raw = texts if kind == "words" else pd.read_csv(FOLDER / "parts-3.csv")
    predicted, probabilities = EXPECTED[kind]["pipeline"]
    assert pipeline.predict(raw).tolist() == predicted
    np.testing.assert_allclose(pipeline.predict_proba(raw), probabilities, atol=1e-6)


@pytest.mark.slow
def test_a_hand_in_gives_the_answers_that_it_gave():
    results = alviz.ClassResults(FOLDER / "hand-ins")
    assert results.skipped == {}
    released = [
        row["accuracy"] for row in EXPECTED["hand-in"]["result"] if row["role"] == "student"
    ]
    curve = results.to_frame().query("role == 'student'")
    assert curve.accuracy.tolist() == pytest.approx(released)
    answers = {row.word: row.label for row in curve.iloc[1:].fillna("").itertuples()}
    assert answers == {word: label or "" for word, label in EXPECTED["hand-in"]["labels"].items()}
    results.close()


@pytest.mark.slow
@pytest.mark.parametrize("name", SETTINGS)
def test_settings_open_whole_and_keep_their_choices(name):
    stored = {key: value for key, value in SETTINGS[name]["settings"].items() if key != "version"}
    widget = getattr(alviz, name)(**SETTINGS[name]["settings"])
    settings, declared = widget.settings, widget._declared()
    widget.close()
    assert {key: settings[key] for key in stored} == stored
    for key, choices in SETTINGS[name]["choices"].items():
        assert [declared[key].check(value, key) for value in choices] == choices


@pytest.mark.parametrize("name", read_otherwise.NAMES)
def test_a_journal_on_a_file_that_is_now_read_otherwise_resumes_whole(name, tmp_path):
    read_otherwise.write_data(tmp_path)
    journal = shutil.copy(read_otherwise.FOLDER / f"{Path(name).stem}.jsonl", tmp_path)
    for _ in range(2):  # the second time, it has been migrated
        with alviz.BatchSession(tmp_path / name, journal=journal) as session:
            assert len(session.answers) == 12
            assert [a.label for a in session.answers] == ["xy"[a.row % 2] for a in session.answers]
