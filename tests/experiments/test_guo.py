import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from alviz.cli import main
from alviz.experiments import _guo
from alviz.experiments._data import Splitter, labeled_data
from alviz.experiments._guo import PUBLISHED
from alviz.experiments._rounds import Protocol


def test_top_words_are_chosen_and_weighted_without_the_test_rows():
    counts = np.array([[5, 1, 0, 0], [4, 0, 1, 0], [3, 2, 0, 0], [0, 1, 9, 99]])
    X = _guo.top_words(sparse.csr_array(counts), np.arange(3), n_words=2)
    expected = TfidfTransformer().fit(counts[:3, :2]).transform(counts[:, :2]).toarray()
    np.testing.assert_allclose(X, expected)


def test_the_published_verdicts_agree_with_the_papers_own_summary():
    exceptions = {
        (name, rival): cell[2]
        for name in _guo.GuoScope().tables
        for rival, cell in PUBLISHED[name].items()
        if cell[2] != ("tie" if rival == "Discriminative" else "win")
    }
    assert exceptions == {
        ("pima", "svmD"): "lose",
        ("hepatitis", "Fisher"): "tie",
        ("hepatitis", "Design"): "tie",
        ("flare", "Design"): "tie",
        ("german", "Discriminative"): "lose",
    }


@pytest.mark.paper_data
def test_splits_have_the_papers_sizes():
    split = _guo.TEXT_PROTOCOL.split(_guo.newsgroups("ibm-mac"), repeat=0)
    assert split.X.shape == (1945, 400)
    assert np.bincount(split.codes[split.start]).tolist() == [2, 2]
    assert np.bincount(split.codes[split.pool]).tolist() == [500, 500]
    assert len(split.test) == 941
    split = _guo.TABLE_PROTOCOL.split(labeled_data("hepatitis"), repeat=0)
    assert (len(split.start), len(split.pool), len(split.test)) == (2, 102, 51)


@pytest.fixture
def tiny_study(monkeypatch):
    """The whole study on two small stand-ins for the papers' data."""
    rng = np.random.default_rng(0)
    y = np.arange(44) % 2
    data = labeled_data((rng.normal(size=(44, 3)) + y[:, None], y))
    monkeypatch.setattr(_guo, "labeled_data", lambda name: data)
    monkeypatch.setattr(_guo, "newsgroups", lambda name: data)
    monkeypatch.setattr(_guo, "TABLE_PROTOCOL", Protocol(batch_size=3, n_queries=6))
    text_protocol = Protocol(batch_size=3, splitter=Splitter(2, pool_per_class=10))
    monkeypatch.setattr(_guo, "TEXT_PROTOCOL", text_protocol)
    monkeypatch.setattr(_guo, "QUICK", _guo.GuoScope(("heart",), 3, ("Autos",), 2, 3, 1, 60.0))


def test_the_command_resumes_after_an_interrupt_and_prints_what_it_ran(
    tiny_study, tmp_path, monkeypatch, capsys
):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    command = ["reproduce", "guo", "--quick", "--output", str(tmp_path)]
    with monkeypatch.context() as patch:
        patch.setattr(_guo, "solve_first_round", interrupt)
        assert main(command) == 130
    assert "The same command resumes" in capsys.readouterr().err

    repeats, rounds = [], Protocol.rounds
    monkeypatch.setattr(
        Protocol, "rounds", lambda *given: repeats.append(given[-1]) or rounds(*given)
    )
    assert main(command) == 0
    assert repeats == [0] * (7 + 6)  # all were on disk, and each strategy's first was checked
    printed, folder = capsys.readouterr().out, tmp_path / "quick"
    assert printed == (folder / "tables.md").read_text(encoding="utf-8")

    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()]
    published = rows.index(next(row for row in rows if row[:2] == ["heart", "published"]))
    assert rows[published][2] == "63.6 / 0.0 win"
    runs = pd.read_csv(folder / "runs.csv").query("data == 'heart'")
    assert len(runs) == 7 * 3 * 3
    for offset, method in enumerate(["paper", "swap"], start=1):
        table = _guo.published_test(runs, f"Matrix ({method})").iloc[1:]
        cells = [f"{win:.1f} / {lose:.1f} {overall}" for win, lose, overall in table.to_numpy()]
        assert rows[published + offset] == ["", method, *cells]

    solvers = pd.read_csv(folder / "solvers.csv", index_col="method")
    assert solvers.at["exact", "proven"]
    assert solvers.at["exact", "gain_share"] == pytest.approx(1)
    assert rows[-1][2] == f"{round(100 * solvers.at['paper', 'gain_share'])}%"


def test_the_command_explains_bad_options(tmp_path, capsys):
    assert main(["reproduce", "guo", "--jobs", "0", "--output", str(tmp_path)]) != 0
    assert "--jobs must be" in capsys.readouterr().err
