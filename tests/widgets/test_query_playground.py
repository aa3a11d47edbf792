"""QueryPlayground's Python side, against the library's strategies and models fitted by hand."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from alviz import QueryPlayground
from alviz.strategies import as_strategy
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.widgets.query_playground.threshold import Threshold


def pool_of(widget):
    frame = widget._now.to_frame()  # without waiting for the curves
    return frame, frame[["x", "y"]].to_numpy(), frame["label"].to_numpy()


@pytest.mark.parametrize(
    "name", ["uncertainty", "margin", "bald", "expected-error", "density", "k-center", "matrix"]
)
def test_picks_and_probabilities_are_the_librarys(name):
    widget = QueryPlayground("three-classes", strategy=name, picks=[5, 1, 9], batch_size=3)
    frame, X, y = pool_of(widget)
    learner = GaussianProcess(2, 0.1)
    expected = as_strategy(name, learner=learner).query(X, y, batch_size=3)
    assert widget.next_picks.tolist() == expected.tolist()
    assert set(frame.index[frame["next"]]) == set(expected)
    assert widget.indices[3:].tolist() == [5, 1, 9]
    assert frame["bought"][[5, 1, 9]].tolist() == [1, 2, 3]
    model = learner.fit(X[widget.indices], widget.labels)
    np.testing.assert_allclose(frame.filter(like="probability_"), model.predict_proba(X))
    assert ("rival_utility" in frame) == (name != "matrix")


def test_the_thresholds_expected_error_equals_refitting():
    widget = QueryPlayground("threshold", strategy="expected-error", n_points=30, picks=[4])
    frame, X, y = pool_of(widget)
    refitting = as_strategy("expected-error", learner=Threshold(30))
    np.testing.assert_allclose(
        frame["utility"], refitting.query(X, y, None, 1, True)[1][0], atol=1e-12
    )


def test_own_data_learner_and_function():
    def rightmost(X, candidates):
        return X[candidates, 0]

    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 4)) * [4, 2, 1, 1]
    y = np.where(X[:, 0] > 0, "<yes>", "no")
    widget = QueryPlayground((X, y), learner=LogisticRegression(), strategy=rightmost)
    frame, points, _ = pool_of(widget)
    pca = PCA(2).fit(X[frame.index])
    np.testing.assert_allclose(points, pca.transform(X[frame.index]))
    assert "4 features are projected" in widget._shown["tasks"][widget.data].about
    assert widget.next_picks == [frame["x"][frame["label"].isna()].idxmax()]
    widget.picks = widget.next_picks
    assert widget.labels == y[widget.indices].tolist()
    model = LogisticRegression().fit(pca.transform(X[widget.indices]), widget.labels)
    held_out = np.setdiff1d(np.arange(60), frame.index)
    assert widget.accuracy == model.score(pca.transform(X[held_out]), y[held_out])
    picture = widget._shown["picture"]
    across = picture["advice"][0]["grid"].reshape(34, 56)
    np.testing.assert_allclose(across[7], np.linspace(*widget._now.loop.task.spans[0], 56))
    assert not {"data", "strategy", "learner", "picks"} & widget.settings.keys()


def test_copies_of_a_row_are_one_point_and_the_pool_can_run_out():
    X = np.repeat(np.arange(6.0), 10)[:, None]
    widget = QueryPlayground((X, X[:, 0] > 2), batch_size=10)
    assert sorted(widget.to_frame()["x"]) == [0, 1, 2, 3, 4, 5]
    widget.picks = widget.next_picks
    assert (len(widget.indices), len(widget.next_picks), widget.accuracy) == (6, 0, 1)
    for widget.panels in (["model", "curve"], ["utility"]):
        widget.figure().draw_without_rendering()


def test_a_learner_that_needs_more_labels_waits_for_them():
    widget = QueryPlayground(
        learner=CalibratedClassifierCV(LogisticRegression(), cv=2), n_points=20
    )
    assert np.isnan(widget.accuracy)
    widget.picks = np.setdiff1d(np.arange(20), widget.indices)
    assert widget.accuracy > 0.7


def test_another_pool_forgets_the_picks_and_a_refusal_keeps_them():
    widget, heard = QueryPlayground(picks=[3, 4]), []
    widget.observe(lambda change: heard.append(len(change.new)), "indices")
    with pytest.raises(ValueError, match="needs true labels"):
        widget.data = np.eye(12)
    with pytest.raises(ZeroDivisionError):
        widget.strategy = lambda candidates: 1 / 0
    assert (widget.data, widget.strategy, widget.picks) == ("wave", "uncertainty", [3, 4])
    widget.data = "threshold"
    assert (widget.picks, heard) == ([], [2])


def test_noise_makes_about_that_share_of_the_labels_wrong():
    clean = QueryPlayground(n_points=300)
    clean.picks = np.setdiff1d(np.arange(300), clean.indices)
    noisy = QueryPlayground(**clean.settings | {"noise": 0.3})
    is_wrong = np.not_equal(noisy.labels, clean.labels)
    assert not is_wrong[:2].any()
    assert is_wrong.mean() == pytest.approx(0.3, abs=0.08)


def test_the_figure_keeps_the_cover():
    widget = QueryPlayground("threshold", picks=[32], reveal=False)

    def legend():
        axes = widget.figure().axes
        return {label for ax in axes for label in ax.get_legend_handles_labels()[1]}

    covered = legend()
    widget.reveal = True
    assert {"you", "random", "where the threshold can still be"} <= covered
    assert legend() - covered == {"Uncertainty", "Uncertainty would ask"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"picks": [200]}, "row 200, which is not in the pool"),
        ({"picks": 3}, "must be a list of row numbers"),
        ({"picks": [1.5]}, "each of picks"),
        ({"strategy": "bold"}, "not 'bold'"),
        ({"data": "three-classes", "rival": "svmd"}, "defined for two classes"),
        ({"learner": PCA()}, "must be a scikit-learn classifier"),
        ({"data": (np.eye(3), [0, 1, 2])}, "leaves none to choose from"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        QueryPlayground(**settings)
