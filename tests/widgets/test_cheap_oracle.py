"""The widget of lesson 10, its recording, and class 4 on a computer that has fetched nothing."""

import socket
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from alviz.course import CheapOracle, GaussianProcess, bank_questions
from alviz.datasets._named import download
from alviz.widgets.cheap_oracle import recording
from alviz.widgets.cheap_oracle.model import N_POOL, simulate_split
from alviz.widgets.query_playground.widget import _preset_task

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def test_each_oracle_teaches_what_the_playgrounds_learner_learns_from_its_labels():
    rng = np.random.default_rng(1)
    truth = rng.integers(3, size=N_POOL + 100)
    X = 0.5 * np.eye(3)[truth] + rng.normal(0, 0.3, (len(truth), 3))
    answers, confidence = np.where(X[:, 0] > 0.3, 1, truth), rng.random(len(truth))
    questions = pd.DataFrame({"kind": truth, "model label": answers, "confidence": confidence})
    runs = simulate_split(questions, X, seed=4)
    assert (runs["n_person"] + runs["price"] * runs["n_cheap"]).tolist() == pytest.approx(
        [20] * len(runs)
    )

    pool, test = np.split(np.random.default_rng(4).permutation(len(truth)), [N_POOL])

    def learnt(rows, by_person):
        labels = [truth[row] if row in by_person else answers[row] for row in rows]
        return GaussianProcess(0.5**0.5, 0.1).fit(X[rows], labels).score(X[test], truth[test])

    # At a price of 0.2, 60% of the budget buys 12 labels from the person, and the rest 40.
    found = runs.query("price == 0.2 and share == 0.6 and not error_rate > 0")
    least_sure = sorted(pool[:40], key=confidence.__getitem__)[:12]
    assert dict(zip(found["oracle"], found["accuracy"], strict=True)) == {
        "random": learnt(pool[:52], pool[:52]),
        "recorded": learnt(pool[:52], pool[40:52]),
        "checked": learnt(pool[:40], least_sure),
    }


def test_the_recording_is_of_this_prompt_and_holds_no_question():
    with np.load(recording.FILE) as file:
        stamp = [file[name].item() for name in ("version", "model", "prompt")]
        assert stamp == [recording.VERSION, recording.MODEL, recording.PROMPT]
        texts = {name for name in file if file[name].dtype.kind not in "if"}
        assert texts == {"model", "prompt", "classes"}


@pytest.mark.paper_data
def test_the_recording_has_every_question_of_its_kinds_and_the_figure_follows_the_settings():
    questions = bank_questions()
    assert len(questions) == questions.index.nunique() == 797
    assert set(questions["kind"]) == set(questions["model label"])

    widget = CheapOracle(oracle="recorded", price=0.5, error_rate=0.4)
    (ax,) = widget.figure().axes
    runs = widget.to_frame().query("price == 0.5 and share == 0")
    expected = [
        runs.query(which)["accuracy"].mean()
        for which in ("error_rate == 0.4", "oracle == 'recorded'")
    ]
    assert [line.get_ydata()[0] for line in ax.lines] == pytest.approx(expected)


@pytest.mark.parametrize("number", ["09", "10", "11", "12"])
def test_with_no_network_a_lessons_first_cell_says_what_to_do(number, tmp_path, monkeypatch):
    (path,) = NOTEBOOKS.glob(f"{number}-*.ipynb")
    first = next(cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    monkeypatch.delenv("ALVIZ_DATA", raising=False)
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setattr(
        "alviz.widgets.query_playground.widget._preset_task", _preset_task.__wrapped__
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(download, "BANKING_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(download.DownloadError, match="alviz fetch"):
            exec(first.source, {})
