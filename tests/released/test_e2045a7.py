"""What the release stored still opens."""

import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

import alviz
from alviz.experiments import compare_strategies

FOLDER = Path(__file__).with_name("e2045a7")
SETTINGS, EXPECTED = (
    json.loads((FOLDER / f"{name}.json").read_text()) for name in ("settings", "expected")
)
TICKETS, PARTS = pd.read_csv(FOLDER / "tickets.csv"), pd.read_csv(FOLDER / "parts.csv")
RAW = {"rows": PARTS.drop(columns="grade"), "texts": TICKETS.text.tolist()}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_open_whole_and_keep_their_choices(name):
    stored = SETTINGS[name]["settings"]
    widget = getattr(alviz, name)(**stored)
    settings, declared = widget.settings, widget._declared()
    widget.close()
    assert {key: settings[key] for key in stored if key != "version"} == {
        key: value for key, value in stored.items() if key != "version"
    }
    for key, choices in SETTINGS[name]["choices"].items():
        assert [declared[key].check(value, key) for value in choices] == choices


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", EXPECTED["pipelines"])
def test_a_pickled_pipeline_predicts_as_it_did(name):
    pipeline = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    raw = RAW.get(name, RAW["texts"])[:60]
    assert pipeline.predict(raw).tolist() == EXPECTED["pipelines"][name]


def test_a_word_journal_resumes_with_its_model_and_next_question(tmp_path):
    path, expected = shutil.copy(FOLDER / "words.jsonl", tmp_path), EXPECTED["words"]
    for _ in range(2):  # the second time, it has been migrated
        with alviz.LabelingSession(RAW["texts"], journal=path) as session:
            answers = [[a.kind, a.text, a.row, a.label, a.held_out] for a in session.answers]
            assert answers == expected["answers"]
            query = session.ask()
            assert [query.kind, query.text] == expected["next"]
            assert session.documents().predicted.tolist() == expected["predicted"]


@pytest.mark.parametrize("name", RAW)
def test_a_batch_journal_resumes_with_its_labels_and_predictions(name, tmp_path):
    path = shutil.copy(FOLDER / f"{name}.jsonl", tmp_path)
    for _ in range(2):
        labeler = alviz.BatchLabeler(RAW[name], journal=path).wait()
        labels, predicted = labeler.labels, labeler.predictions.predicted.tolist()
        labeler.close()
        rows = json.loads(labels.reset_index().to_json(orient="records", double_precision=12))
        for row, released in zip(rows, EXPECTED[name]["labels"], strict=True):
            assert row.items() >= released.items()
        assert predicted == EXPECTED[name]["predicted"]


@pytest.mark.parametrize("name", ["parts", "tickets"])
def test_a_results_file_resumes_and_a_fresh_run_agrees_with_it(name, tmp_path):
    load, label = (alviz.load_table, "grade") if name == "parts" else (alviz.load_corpus, "topic")
    data = load(FOLDER / f"{name}.csv", label=label)
    path = Path(shutil.copy(FOLDER / f"{name}-results.jsonl", tmp_path))
    tasks = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    names = ["matrix", "uncertainty", "committee", "k-center", "design", "random"]
    options = {"batch_size": 5, "n_queries": 15, "progress": False}

    resumed = compare_strategies(data, names, n_repeats=2, results_file=path, **options)
    assert path.read_bytes() == (FOLDER / path.name).read_bytes()
    stored = [row["accuracy"] for task in tasks for row in task["rows"]]
    assert sorted(resumed.accuracy) == sorted(stored)

    extended = compare_strategies(data, names, n_repeats=3, results_file=path, **options)
    fresh = compare_strategies(data, names, n_repeats=3, **options)
    assert extended.accuracy.tolist() == fresh.accuracy.tolist()
