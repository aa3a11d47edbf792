"""BatchPlayground's numbers, against determinants, brute force and scikit-learn's GP."""

import gc
import weakref
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist, pdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import alviz
from alviz import BatchPlayground
from alviz.widgets.batch_playground import widget as _playground


def information(X, chosen, tau, noise=0.01):
    sigma = np.exp(-cdist(X, X, "sqeuclidean") / tau**2) + noise * np.eye(len(X))
    rest = np.setdiff1d(np.arange(len(X)), chosen)
    blocks = [sigma[np.ix_(part, part)] for part in (list(chosen), rest)]
    first, second, whole = (np.linalg.slogdet(block)[1] for block in (*blocks, sigma))
    return (first + second - whole) / 2


def median_rule(X):
    return np.sqrt(np.median(pdist(X, "sqeuclidean")))


@pytest.fixture
def table():
    return alviz.load_table(np.random.default_rng(0).normal(size=(12, 5)), label=False)


def test_scores_use_every_feature_and_the_optimum_equals_brute_force(table):
    widget = BatchPlayground(table, batch=[7, 2], batch_size=3, labeled=[4], noise=0.1).wait()
    X, tau = table.X, median_rule(table.X)
    assert widget.indices.tolist() == [7, 2]
    assert widget.mutual_information == pytest.approx(information(X, [7, 2, 4], tau, 0.1))
    for size in (1, 2, 3):
        batches = combinations(set(range(12)) - {4}, size)
        values = {batch: information(X, [*batch, 4], tau, 0.1) for batch in batches}
        best = widget._shown["best"][str(size)]
        assert best["proven"]
        assert best["information"] == pytest.approx(max(values.values()))
        assert set(best["rows"]) == set(max(values, key=values.get))
        random = widget._game.board.random_information(size)
        error = random.std() / np.sqrt(len(random))
        assert random.mean() == pytest.approx(np.mean([*values.values()]), abs=4 * error)


def test_default_is_proven_and_leaves_room_to_beat_random_and_greedy():
    widget = BatchPlayground().wait()
    board, best = widget._game.board, widget._shown["best"]
    assert [each["proven"] for each in best.values()] == [True] * 4
    assert widget.mutual_information < np.quantile(board.random_information(4), 0.05)
    assert best["4"]["information"] > board.information(board.greedy_batch(4)) + 0.1


def test_a_search_that_is_cut_short_is_not_called_proven(monkeypatch):
    optimum = BatchPlayground(batch_size=6).wait()._shown["best"]["6"]
    monkeypatch.setattr(_playground, "_PROOF_SECONDS", 0)
    widget = BatchPlayground(batch_size=6).wait()
    best = widget._shown["best"]["6"]
    assert not best["proven"]
    assert best["information"] - 1e-9 <= optimum["information"] <= best["bound"]
    names = [label.get_text() for label in widget.figure().subfigs[1].axes[0].get_yticklabels()]
    assert names[-1].startswith("best found, unproven")


def test_moved_added_and_erased_points_are_scored_and_reproducible():
    X = alviz.load_table("moons", n_samples=10).X
    moved = np.vstack([X[1:], [0.5, 0.25]])
    moved[0] = 2.0, -2.0
    widget = BatchPlayground(n_points=10)
    widget.set_state({"points": [[i + 1, *x] for i, x in enumerate(moved)], "batch": [10, 0, 1]})
    assert widget.indices.tolist() == [10, 1]
    assert widget.mutual_information == pytest.approx(information(moved, [9, 0], median_rule(X)))
    assert BatchPlayground(**widget.settings).mutual_information == widget.mutual_information

    widget.data = "circles"
    assert (widget.points, widget.batch) == (None, None)


def test_new_rows_start_afresh_unless_the_edits_come_with_them_as_in_an_undo():
    widget = BatchPlayground(n_points=10, batch=[1, 2])
    widget.set_state({"n_points": 15})
    assert widget.wait().batch is None
    widget.set_state({"n_points": 10, "batch": [1, 2]})
    assert widget.indices.tolist() == [1, 2]


def test_a_refused_change_of_rows_loses_no_edit():
    points = [[0, 0.0, 0.0], [1, 1.0, 0.0], [2, 0.0, 3.0]]
    widget = BatchPlayground(n_points=10, points=points, batch=[2])
    with pytest.raises(ValueError, match="two or more unlabelled"):
        widget.labeled = list(range(9))
    assert (widget.points, widget.indices.tolist()) == (points, [2])


def test_tau_is_the_width_in_use_and_can_be_followed():
    widget, heard = BatchPlayground(n_points=10), []
    widget.observe(lambda change: heard.append(change.new), "tau")
    widget.tau_factor = 0.5
    X = alviz.load_table("moons", n_samples=10).X
    assert heard == [widget.tau] == [pytest.approx(0.5 * median_rule(X))]


def test_the_frame_names_each_point_and_marks_the_batches(table):
    widget = BatchPlayground(table, batch=[7, 2], labeled=[4])
    frame = widget.to_frame()
    assert sorted(frame.index[frame.yours]) == [2, 7]
    assert frame.index[frame.labeled].tolist() == [4]
    for method, column in (("greedy", frame.greedy), ("exact", frame.best)):
        expected = alviz.select_batch(table.X, 2, labeled=[4], method=method).indices
        assert set(frame.row[column]) == set(expected)


@pytest.mark.parametrize(
    ("reveal", "n_bars", "marked"),
    [
        (False, 2, "batch"),
        ("none", 4, "batch"),
        ("greedy", 4, "greedy"),
        (True, 4, "proven optimum"),
    ],
)
def test_reveal_takes_the_names_of_batches_beside_true_and_false(reveal, n_bars, marked):
    plane, scores, _ = BatchPlayground(n_points=10, reveal=reveal).figure().subfigs
    assert len(scores.axes[0].patches) == n_bars
    assert plane.axes[0].collections[-1].get_label() == marked


def test_closing_lets_go_of_the_board_and_results_can_still_be_read():
    widget = BatchPlayground(n_points=10, batch=[3, 1])
    board = weakref.ref(widget._game.board)
    widget.close()
    gc.collect()
    assert board() is None
    assert widget.indices.tolist() == [3, 1]


def test_a_pick_dragged_into_empty_space_says_little():
    widget = BatchPlayground(tau_factor=0.2, batch_size=1).wait()
    (row,) = widget.batch = widget._shown["best"]["1"]["rows"].tolist()
    before = widget.mutual_information
    points = [[i, *point] for i, point in enumerate(widget._game.board.points)]
    points[row] = [row, 2.0, 2.0]
    widget.points = points
    assert widget.mutual_information < 0.01 < 1 < before


def test_shading_is_the_gaussian_process_variance():
    X = alviz.load_table("moons", n_samples=20).X
    ax = Figure().subplots()
    alviz.plots.plot_remaining_variance(X, [1, 5], ax, labeled=[9], tau=0.8, noise=0.05)
    left, right, bottom, top = ax.images[0].get_extent()
    shown = ax.images[0].get_array()
    grid = np.meshgrid(np.linspace(left, right, len(shown)), np.linspace(bottom, top, len(shown)))
    process = GaussianProcessRegressor(RBF(0.8 / np.sqrt(2)), alpha=0.05, optimizer=None)
    process.fit(X[[1, 5, 9]], np.zeros(3))
    _, deviation = process.predict(np.reshape(grid, (2, -1)).T, return_std=True)
    np.testing.assert_allclose(shown.ravel(), deviation**2, atol=1e-9)


def test_a_large_table_is_sampled_and_answers_in_its_own_rows():
    X = np.random.default_rng(0).normal(size=(5000, 3))
    widget = BatchPlayground((X, None), n_points=20, batch_size=2).wait()
    rows = widget._shown["rows"]
    assert (len(rows), widget._shown["total"]) == (20, 5000)
    places = np.searchsorted(rows, widget.indices)
    expected = information(X[rows], places, median_rule(X[rows]))
    assert widget.mutual_information == pytest.approx(expected)


@pytest.mark.parametrize(
    "data",
    [
        np.repeat([[0.0, 1.0, 2.0], [1.0, 0.0, 5.0]], 5, axis=0),
        np.array([[0.5], [1.5], [4.25]]),
        [f"the {a} was {b}" for a in ("film", "plot", "actor") for b in ("dull", "fine", "great")],
        pd.DataFrame({"$a$": [1.5, 2, 7, 3], "$\\b$": [0.1, 4, 2, 3], "label": [1, *[None] * 3]}),
    ],
    ids=["repeated", "one feature", "texts", "partly labelled"],
)
def test_awkward_data_gives_a_finite_score_and_a_figure(data):
    widget = BatchPlayground(data, reveal="optimum")
    assert np.isfinite(widget.mutual_information)
    assert len(set(widget.indices)) == len(widget.indices) > 0
    widget.figure().draw_without_rendering()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"batch": [40]}, "row 40, which is not an unlabelled point"),
        ({"batch": [3], "labeled": [3]}, "row 3, which is not an unlabelled point"),
        ({"batch": [1, 1]}, "different rows"),
        ({"batch": [0, 1, 2], "batch_size": 2}, "Raise batch_size"),
        ({"points": [[0.5, 1.5]]}, "pass them as data"),
        ({"points": [[0, 1, np.nan], [1, 0, 0]]}, "coordinate in points"),
        ({"points": [[0, 1, 1]]}, "two or more unlabelled"),
        ({"noise": 0}, "noise must be"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        BatchPlayground(**settings)


def test_the_opening_batch_is_poor_by_being_crowded_and_holds_no_outlier():
    widget = alviz.BatchPlayground("outliers", batch_size=2)
    X = alviz.load_table("outliers", n_samples=40).X
    assert np.linalg.norm(X[widget.indices], axis=1).max() < 2  # the outliers lie beyond 3
    assert np.linalg.norm(np.subtract(*X[widget.indices])) < 0.3


def test_marks_must_be_on_show_and_go_with_the_data():
    with pytest.raises(ValueError, match="marks holds row 40"):
        alviz.BatchPlayground(marks={"A": 40})
    widget = alviz.BatchPlayground(n_points=10, marks={"A": 3, "B": [4, 5]})
    with pytest.raises(ValueError, match="marks holds row 10"):
        widget.marks = {"A": 10}
    assert widget.marks == {"A": [3], "B": [4, 5]}
    widget.data = "blobs"
    assert widget.wait().marks is None
