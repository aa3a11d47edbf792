import numpy as np
import pytest
from matplotlib.figure import Figure

import alviz
from alviz.dual._simulate import Simulation
from tests.corpora import two_topics


@pytest.fixture(scope="module")
def corpus():
    return two_topics(120, n_words=70, shift=10, length=8)


def test_curves_and_words_are_those_of_simulate_dual(corpus):
    settings = {"n_queries": 25, "p": 2}
    widget = alviz.WordRace(corpus, n_splits=2, random_state=4, split=1, query=7, **settings)
    settings |= {"interleave": 0}
    lanes = widget.to_frame().groupby("scheme")
    assert len(lanes) == 4
    for scheme, lane in lanes:
        runs = [
            alviz.simulate_dual(corpus, word_scheme=scheme, random_state=seed, **settings)
            for seed in (4, 5)
        ]
        accuracy = np.mean([run.accuracy for run in runs], axis=0)
        hits = [0, *np.mean([run.word_hits.cumsum() for run in runs], axis=0)]
        for show, expected in (("accuracy", accuracy), ("hits", hits)):
            np.testing.assert_allclose(lane[show], expected)
            ax = alviz.plots.plot_word_race({scheme: runs}, Figure().add_subplot(), show=show)
            np.testing.assert_allclose(ax.lines[0].get_ydata(), expected)
        assert widget.accuracy[scheme] == pytest.approx(accuracy[7])
        assert tuple(lane["word"][1:]) == runs[1].texts
        assert lane["label"][1:].fillna("").tolist() == [label or "" for label in runs[1].labels]
    told_all = [
        alviz.simulate_dual(
            corpus, word_scheme="oracle", random_state=seed, **settings | {"n_queries": 74}
        )
        for seed in (4, 5)
    ]
    ceiling = np.mean([run.accuracy[-1] for run in told_all])
    assert widget.figure().axes[0].lines[-1].get_ydata() == pytest.approx(ceiling)


def test_what_the_oracle_knows_changes_the_answers_but_not_the_start(corpus):
    few, many = (
        alviz.WordRace(corpus, schemes=["random"], n_splits=1, oracle_words=n).wait()._shown["race"]
        for n in (10, 1000)
    )
    assert few.starts == many.starts
    assert few.lanes[0].accuracy[0] == many.lanes[0].accuracy[0]
    assert few.lanes[0].hits[-1] <= 10 < many.lanes[0].hits[-1]


def test_the_probit_model_and_turns_race_too(corpus):
    shared = {"model": "probit", "n_queries": 12, "p": 2, "random_state": 1}
    lane = alviz.WordRace(corpus, schemes=["turns"], n_splits=1, **shared).to_frame()
    run = alviz.simulate_dual(corpus, word_scheme="turns", interleave=0, **shared)
    assert tuple(lane["word"][1:]) == run.texts
    np.testing.assert_allclose(lane["accuracy"], run.accuracy)


def test_the_race_stops_when_the_words_run_out_and_reopens_from_the_cache(corpus, monkeypatch):
    first = alviz.WordRace(corpus, n_splits=1).to_frame()
    assert first["query"].max() == 80 - 6
    assert not first["word"].dropna().str.contains(" ").any()
    monkeypatch.setattr("alviz.widgets.word_race.model.Simulation", None)
    assert alviz.WordRace(corpus, n_splits=1).to_frame().equals(first)


def test_a_race_that_was_upset_halfway_still_gives_whole_results(corpus, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    settings = {"n_splits": 2, "n_queries": 30, "random_state": 20}
    widget = alviz.WordRace(corpus, schemes=["random"], **settings)
    with pytest.raises(ValueError, match="needs true labels"):
        widget.data = list(corpus.texts)
    with monkeypatch.context() as patch:
        patch.setattr(Simulation, "result", interrupt)
        with pytest.raises(KeyboardInterrupt):
            widget.wait()
    assert widget._status["paused"]
    options = {"interleave": 0, "word_scheme": "random", "n_queries": 30}
    ends = [alviz.simulate_dual(corpus, random_state=s, **options).accuracy[-1] for s in (20, 21)]
    assert widget.accuracy == {"random": pytest.approx(np.mean(ends))}


def test_by_default_uncertainty_wastes_its_queries():
    hits = alviz.WordRace(n_splits=1, n_queries=60).to_frame().groupby("scheme")["hits"].last()
    assert hits["certainty"] > 20
    assert hits["uncertainty"] < 3


def test_mistakes_are_named(corpus):
    with pytest.raises(ValueError, match="needs true labels"):
        alviz.WordRace(list(corpus.texts))
    with pytest.raises(ValueError, match="result of simulate_dual"):
        alviz.plots.plot_word_race({"certainty": [0.5, 0.6]})
    with pytest.raises(ValueError, match="schemes must be a list"):
        alviz.WordRace(corpus, schemes="random")
