"""StrategyRace's numbers, against `compare_strategies` and learners fitted by hand."""

import gc
import json
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from skactiveml.pool import CoreSet, UncertaintySampling
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import CategoricalNB, MultinomialNB

import alviz
from alviz import StrategyRace
from alviz.experiments import compare_strategies, significance_table

SMALL = {"n_rounds": 2, "n_repeats": 2}


def leftmost(X, candidates):
    return -X[candidates, 0]


def test_result_equals_compare_strategies_with_any_strategy_learner_and_classes():
    strategies = ["margin", leftmost, CoreSet(), UncertaintySampling()]
    options = {"learner": RidgeClassifier(), "batch_size": 4, "n_repeats": 2, "random_state": 3}
    widget = StrategyRace("wine", strategies=strategies, n_rounds=2, **options)
    lanes = ["Margin", "leftmost", "CoreSet", "UncertaintySampling", "Random"]
    named = dict(zip(lanes, [*strategies, "random"], strict=True))
    expected = compare_strategies(
        "wine", named, n_queries=8, progress=False, return_picks=True, **options
    )
    pd.testing.assert_frame_equal(widget.to_frame(), expected)
    pd.testing.assert_frame_equal(widget.result, expected.drop(columns="picks"))
    assert widget._shown["lanes"] == lanes
    assert "learner" not in widget.settings
    assert widget.settings["strategies"] == ["margin"]
    first_round = expected.query("repeat == 0 and round == 1").set_index("strategy")["picks"]
    assert {name: tuple(rows) for name, rows in widget.indices.items()} == first_round.to_dict()
    assert "svmd" not in dict(widget._shown["strategyChoices"])


def test_boundary_is_the_learners_prediction_on_the_principal_plane():
    widget = StrategyRace("iris", strategies="k-center", learner="logistic", **SMALL).wait()
    race, scene = widget._race, widget._shown
    X, codes = race.split.X[race.train], scene["codes"]
    labeled = np.concatenate([each[0]["picks"] for each in scene["frames"]])
    assert len(set(labeled)) == 3 + 2 * 5
    assert not set(race.train) & set(race.split.test)
    model, pca = LogisticRegression().fit(X[labeled], codes[labeled]), PCA(2).fit(X)
    np.testing.assert_allclose(np.transpose(scene["points"]), pca.transform(X), atol=1e-5)
    (left, right), (bottom, top) = scene["spans"]
    side = scene["grid"]
    grid = np.meshgrid(np.linspace(left, right, side), np.linspace(top, bottom, side))
    expected = model.predict(pca.inverse_transform(np.reshape(grid, (2, -1)).T))
    last = scene["frames"][-1][0]
    assert set(expected) == {0, 1, 2}
    np.testing.assert_array_equal(last["regions"].ravel(), expected)
    assert last["spread"] == pytest.approx(pdist(X[last["picks"]]).mean())
    assert "slice" in widget.figure().subfigs[0].get_suptitle()


def test_table_counts_each_split_once():
    widget = StrategyRace(n_rounds=2, n_repeats=6, view="repeats", compare="matrix")
    result = widget.result
    shown = widget._shown["tables"][1]
    table = significance_table(result, "Matrix")
    assert [row[:4] for row in shown] == table.reset_index().to_numpy().tolist()
    means = result[result["round"] > 0].groupby(["strategy", "repeat"])["accuracy"].mean()
    for rival, *_, overall, lead in shown:
        assert lead == pytest.approx(means["Matrix"].mean() - means[rival].mean())
        is_significant = stats.ttest_rel(means["Matrix"], means[rival]).pvalue < 0.05
        assert overall == (("win" if lead > 0 else "lose") if is_significant else "tie")
    assert widget.figure().axes[1].get_title().startswith("Matrix vs")


def test_more_repeats_add_to_those_done_and_fewer_compute_nothing():
    calls = []

    def counted(candidates):
        calls.append(1)
        return candidates

    widget = StrategyRace(strategies=counted, **SMALL).wait()
    calls.clear()
    widget.n_repeats = 3
    assert (widget.result["repeat"].nunique(), len(calls)) == (3, 2)
    widget.n_repeats = 1
    assert (widget.result["repeat"].nunique(), len(calls)) == (1, 2)
    assert widget._shown["tables"] is None


def test_random_runs_once_and_names_stay_distinct():
    strategies = {"random": leftmost, "$\\x$": "k-center", "baseline": "random"}
    widget = StrategyRace(strategies=strategies, **SMALL)
    assert widget._shown["lanes"] == ["random #2", "$\\x$", "Random"]
    for widget.view in ("race", "repeats"):
        widget.figure().draw_without_rendering()


def test_a_failing_strategy_leaves_the_last_race_standing():
    widget = StrategyRace(**SMALL).wait()
    before = widget.result
    with pytest.raises(ValueError, match="chose a row twice"):
        widget.strategies = [lambda candidates, batch_size: candidates[[0] * batch_size]]
    assert list(widget.strategies) == ["uncertainty", "matrix"]
    pd.testing.assert_frame_equal(widget.result, before)


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_a_race_that_broke_off_says_so_and_result_finishes_it(error):
    failures = []

    def mine(model, X, candidates):
        if failures:
            raise failures.pop()
        return -abs(model.predict_proba(X[candidates])[:, 1] - 0.5)

    widget = StrategyRace(strategies=[mine, "uncertainty"], n_rounds=2, n_repeats=3)
    failures.append(error)
    with pytest.raises(error):
        widget.wait()
    assert widget._status["paused"]
    assert widget._shown["repeats"] < widget._shown["wanted"] == 3
    picks = widget.to_frame().groupby("strategy")["picks"].agg(list)
    assert len(picks["mine"]) == 3 * 3
    assert picks["mine"] == picks["Uncertainty"]


def test_replacing_the_compared_strategy_forgets_it():
    widget = StrategyRace(compare="matrix", **SMALL)
    widget.strategies = ["margin", leftmost]
    assert widget.compare is None
    widget.compare = "leftmost"
    assert StrategyRace(**widget.settings)._shown["lanes"] == ["Margin", "Random"]


@pytest.mark.parametrize("data", ["moons", "wine"])
def test_each_utility_is_the_one_that_made_the_picks(data):
    def choosy(X, candidates):
        assert len(X) < 300  # it refuses the places of the grid
        return X[candidates, 1]

    strategies = ["uncertainty", leftmost, choosy]
    race = StrategyRace(data, strategies=strategies, n_points=60, n_rounds=2, n_repeats=1)._race
    list(race.explain())
    grid = race.plane.place(race.plane.grid(48))
    assert np.ptp(race.frames[2]["Random"].utility) == 0
    for name, frame in list(race.frames[2].items())[:-1]:
        at_points = frame.utility.ravel()[cdist(race.plane.points, grid).argmin(axis=1)]
        others = np.delete(at_points, race.labeled(name, 2))
        assert at_points[frame.picks].mean() > np.quantile(others, 0.9), name


def test_closing_frees_the_features_and_keeps_the_result():
    widget = StrategyRace(**SMALL)
    before, features = widget.result, weakref.ref(widget._race.split.X)
    widget.close()
    gc.collect()
    assert features() is None
    pd.testing.assert_frame_equal(widget.result, before)


def test_a_sample_keeps_a_rare_class_and_the_race_ends_with_the_pool():
    X, y = np.random.default_rng(0).normal(size=(3000, 1)), np.arange(3000) % 2
    y[1234] = 7
    widget = StrategyRace((X, y), n_points=18, n_rounds=9, batch_size=4, n_repeats=1).wait()
    scene = widget._shown
    assert (scene["used"], scene["total"], scene["classes"]) == (18, 3000, ["0", "1", "7"])
    assert scene["nLabeled"].tolist() == [3, 7, 11, 13]


def test_texts_race_as_in_compare_strategies():
    rng = np.random.default_rng(0)
    words = ["dull", "slow", "plot", "actor", "film", "great", "moving"]
    y = np.arange(40) % 2
    corpus = alviz.Corpus([" ".join(rng.choice(words[2 * k : 2 * k + 5], 6)) for k in y], y)
    options = {"learner": MultinomialNB(), "batch_size": 3, "n_repeats": 2}
    widget = StrategyRace(corpus, strategies="uncertainty", n_rounds=2, **options)
    strategies = ["uncertainty", "random"]
    expected = compare_strategies(corpus, strategies, n_queries=6, progress=False, **options)
    pd.testing.assert_frame_equal(widget.result, expected)


def test_a_learner_that_refuses_the_grid_races_without_a_boundary():
    X = np.random.default_rng(0).integers(4, size=(60, 3))
    learner = CategoricalNB(min_categories=4)
    widget = StrategyRace((X, X[:, 0] > 1), learner=learner, **SMALL).wait()
    assert "no boundary is drawn" in widget._status["note"]
    assert len(widget.result) == 3 * 2 * 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategies": ["random"]}, "0 beside Random"),
        ({"strategies": ["matrix", "design", "fisher", "svmd", "margin"]}, "5 beside Random"),
        ({"strategies": ["matrx"]}, "not 'matrx'"),
        ({"data": "iris", "strategies": ["svmd"]}, "defined for two classes"),
        ({"learner": PCA()}, "must be a scikit-learn classifier"),
        ({"compare": "Fisher"}, "compare must be one of"),
        ({"data": np.eye(12)}, "needs true labels"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        StrategyRace(**settings)


def test_settings_keep_built_in_strategies_that_were_given_names_of_their_own():
    named = {"A": "margin", "B": "k-center"}
    small = {"n_repeats": 1, "n_rounds": 1, "compare": "B"}
    race = alviz.StrategyRace("moons", strategies=named, **small)
    again = alviz.StrategyRace(**json.loads(json.dumps(race.settings)))
    assert (again.settings["strategies"], again.compare) == (named, "B")
    assert again.to_frame().equals(race.to_frame())
    race.strategies = named | {"mine": lambda model, X: X[:, 0]}
    assert race.settings["strategies"] == named
