import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.gaussian_process.kernels import Matern

from alviz import _limits, load_corpus, load_table, select_batch
from alviz.datasets._text import WordVectorizer
from alviz.partition import _select
from alviz.partition._large_pool import Covariance, Effort, LargeSearch, Neighbourhoods, leaves
from alviz.partition._problem import gain_share
from alviz.partition._trace import problem_of
from alviz.plots._solver_steps import batch_plane
from alviz.strategies import Matrix

X = np.random.default_rng(0).normal(size=(40, 3))
LABELED, CANDIDATES = np.array([3, 17, 30]), np.setdiff1d(range(5, 40), [17, 30])
EVERYTHING = Effort(leaf_size=8, n_neighbours=40, n_leaders=40, n_passes=10)


def search(data, effort, *, exchange, kernel="rbf", b=6):
    run = LargeSearch(Covariance(data, kernel, None, 0.01), LABELED, CANDIDATES, b, effort)
    shares = list(run.steps(exchange=exchange))
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
    return run.moves


@pytest.mark.parametrize("kernel", ["rbf", "linear", "cosine", Matern(1.3)], ids=str)
def test_with_every_point_a_neighbour_it_equals_dense_greedy(kernel):
    dense = select_batch(
        X, 6, labeled=LABELED, candidates=CANDIDATES, method="greedy", kernel=kernel
    )
    moves = search(X, EVERYTHING, exchange=False, kernel=kernel)
    assert moves[-1].indices.tolist() == dense.indices.tolist()


def test_with_every_point_a_neighbour_exchanges_climb_to_a_local_optimum(truth):
    known = truth(X, LABELED)
    moves = search(X, EVERYTHING, exchange=True)
    values = [known.f(move.indices) for move in moves[5:]]
    assert len(values) > 1
    assert (np.diff(values) > 0).all()
    picks = set(moves[-1].indices)
    for leaving in picks:
        for entering in set(CANDIDATES) - picks:
            assert known.f(picks - {leaving} | {entering}) <= values[-1] + 1e-7


def test_estimates_are_lower_bounds_from_the_nearest_points(truth):
    known = truth(X, LABELED)
    exact = [known.f([row]) - known.f([]) for row in CANDIDATES]
    assert (search(X, EVERYTHING, exchange=False)[0].gains < exact).all()
    assert search(X, Effort(), exchange=False)[0].gains == pytest.approx(exact)

    pool = np.array(known.pool)
    near = Neighbourhoods(Covariance(X, "rbf", None, 0.01), pool, known.sigma.diagonal(), 8)
    near.find(np.array([5]))
    itself, picked, *others = pool[np.argsort(((X[pool] - X[5]) ** 2).sum(axis=1))[:8]]
    expected = known.log_det(others) - known.log_det([itself, *others])
    assert near.log_precision(5, np.arange(40) == picked) == pytest.approx(expected)


def test_with_many_labels_only_the_best_candidates_stay():
    effort = Effort(n_leaders=2, max_explained=3 * 9)
    moves = search(X, effort, exchange=True, b=4)
    assert set(moves[-1].indices) <= set(CANDIDATES[np.argsort(-moves[0].gains)[:9]])


def test_leaves_share_out_the_rows_and_keep_clusters_whole():
    rng = np.random.default_rng(0)
    cluster = rng.permutation(200) % 4
    points = 50.0 * cluster[:, None] + rng.normal(size=(200, 5))
    groups = list(leaves(points, np.arange(200), 50, rng))
    assert sorted(np.concatenate(groups)) == list(range(200))
    assert [len(set(cluster[group])) for group in groups] == [1, 1, 1, 1]


@pytest.mark.parametrize("kind", ["2-D", "table", "tf-idf"])
def test_gain_share_against_the_dense_path(kind):
    if kind == "tf-idf":
        data = WordVectorizer().fit_transform(load_corpus().texts[:1000])
    else:
        data = load_table("moons", n_samples=1000).X if kind == "2-D" else load_table("digits").X
    options = {"labeled": [0, 1, 2], "candidates": range(100, 1000)}
    dense, large = (select_batch(data[:1000], 8, approximate=a, **options) for a in (False, True))
    assert len(set(large.indices)) == 8
    assert large.indices.min() >= 100
    problem = problem_of(dense)
    mean = problem.random_objectives(8, 100, np.random.default_rng(0)).mean()
    assert gain_share(problem.objective(large.indices), mean, dense.objective) >= 0.85


def test_switch_is_automatic_and_stated(monkeypatch):
    assert not select_batch(X, 3).approximate
    monkeypatch.setattr(_select, "MAX_DENSE_ROWS", 39)
    batch = select_batch(X, 3)
    assert "approximate=True" in repr(batch)
    assert np.isnan([batch.objective, batch.mutual_information]).all()
    assert batch_plane(batch)[0].shape == (40, 2)
    with pytest.raises(ValueError, match="approximate=False"):
        _ = problem_of(batch)
    assert not select_batch(X, 3, approximate=False).approximate
    assert not select_batch(X @ X.T, 3, kernel="precomputed").approximate


def test_too_little_memory_switches_or_refuses(monkeypatch):
    monkeypatch.setattr(_limits, "available_memory", lambda: 20e6)
    points = np.random.default_rng(0).normal(size=(1000, 2))
    assert select_batch(points, 2, tau=1.0).approximate
    for data, options, remedy in [
        (points, {"approximate": False}, "Leave out approximate=False"),
        (points, {"method": "exact"}, "Use method='swap'"),
        (points, {"batch_size": 900}, "smaller batch_size"),
        (np.eye(1000), {"kernel": "precomputed"}, "Give features"),
    ]:
        with pytest.raises(ValueError, match=f"only 20 MB is available.*{remedy}"):
            select_batch(data, **{"batch_size": 2, **options})


@pytest.mark.parametrize("method", ["paper", "softmax", "exact"])
def test_other_methods_refuse_a_large_pool(method):
    with pytest.raises(ValueError, match=r"at most 6,000 rows.*Use method='swap'"):
        select_batch(np.zeros((100_000, 1)), 5, method=method)
    with pytest.raises(ValueError, match="needs method='swap' or 'greedy'"):
        select_batch(X, 5, method=method, approximate=True)


@pytest.mark.slow
def test_sparse_rows_stay_sparse_and_no_square_matrix_is_formed():
    rng = np.random.default_rng(0)
    words = sparse.random_array((7000, 100_000), density=1e-4, random_state=rng, format="csr")
    before = words.copy()
    tracemalloc.start()
    try:
        batch = select_batch(words, 2, tau=2.0, progress=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert batch.approximate
    assert peak < 40e6  # Σ would take 392 MB, and one dense leaf 205 MB
    assert (words != before).nnz == 0


def test_sparse_and_dense_rows_give_the_same_batch():
    dense, thin = (
        search(x, Effort(leaf_size=8, n_neighbours=10, n_leaders=3), exchange=True)[-1].indices
        for x in (X, sparse.csr_array(X))
    )
    assert dense.tolist() == thin.tolist()


def test_degenerate_pools():
    for points in (np.zeros((300, 2)), np.arange(300.0)[:, None] % 2, sparse.csr_array((300, 2))):
        assert len(set(select_batch(points, 3, approximate=True).indices)) == 3
    assert select_batch(X[:1], 1, approximate=True).indices.tolist() == [0]
    assert len(set(select_batch(X[:5], 4, approximate=True).indices)) == 4
    with pytest.warns(UserWarning, match="the batch is empty"):
        assert select_batch(X, 2, labeled=range(40), approximate=True).indices.size == 0
    with pytest.raises(ValueError, match="raise noise"):
        select_batch(np.zeros((9, 2)), 2, noise=0, approximate=True)
    with pytest.raises(ValueError, match="symmetric"):
        select_batch(X, 2, kernel=lambda P, Q: np.triu(P @ Q.T), approximate=True)


def test_progress_bar_fills_and_can_be_turned_off(monkeypatch, capsys):
    monkeypatch.setattr(_select, "_BAR_DELAY", 0)
    select_batch(X, 3, approximate=True, progress=False)
    assert not capsys.readouterr().err
    select_batch(X, 3, approximate=True)
    assert "Choosing a batch: 100%" in capsys.readouterr().err


def test_strategy_gives_utilities_on_the_large_pool_path():
    points, y = np.random.default_rng(0).normal(size=(6001, 2)), np.full(6001, np.nan)
    y[:2] = 0, 1
    rows, utilities = Matrix(tau=2.0).query(points, y, batch_size=2, return_utilities=True)
    assert rows.tolist() == select_batch(points, 2, labeled=[0, 1], tau=2.0).indices.tolist()
    assert np.flatnonzero(~np.isfinite(utilities[1])).tolist() == [0, 1, rows[0]]
