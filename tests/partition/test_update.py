import numpy as np
import pytest
from scipy import sparse

from alviz import select_batch
from alviz._steps import finish
from alviz.partition import _select_next
from alviz.partition._problem import Problem
from alviz.partition._select_next import Rounds
from alviz.strategies import Matrix
from alviz.strategies._base import choose


@pytest.fixture
def factorisations(monkeypatch):
    made = []
    _select_next.forget()
    monkeypatch.setattr(_select_next, "Problem", lambda *given: made.append(1) or Problem(*given))
    return made


def ask(X, labeled, b=3, candidates=None, **settings):
    """Query a new strategy, and check it against factorising afresh."""
    y = np.full(X.shape[0], np.nan)
    y[labeled] = 1
    rows = finish(choose(Matrix(**settings), X, y, candidates, b, avoid_copies=False)).rows.tolist()
    fresh = select_batch(X, b, labeled=labeled, candidates=candidates, **settings)
    assert rows == fresh.indices.tolist()
    return rows


def test_updated_objective_equals_its_definition(small, truth):
    rounds = Rounds(small.sigma, np.array([2, 9]))
    for labeled in ([2, 9], [0, 2, 9, 13], [0, 2, 9, 13], [0, 2, 5, 9, 13]):
        objective = rounds.objective(np.array(labeled), np.array([1, 4, 7, 8]))
        for batch in ([4], [1, 7, 8]):
            assert objective.objective(batch) == pytest.approx(truth(small.X, labeled).f(batch))


@pytest.mark.parametrize("method", ["greedy", "swap"])
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("repeats", [False, True])
def test_one_factorisation_serves_until_the_pool_is_empty(
    factorisations, method, container, repeats
):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(60, 2)).astype(float) if repeats else rng.normal(size=(60, 4))
    labeled = []
    while len(labeled) < 60:
        labeled += ask(container(X), labeled, b=5, method=method)
    assert len(factorisations) == 1


def test_any_other_change_factorises_again(small, factorisations):
    X = small.X
    ask(X, [2, 9])
    ask(X, [2, 5, 9], candidates=[0, 1, 7, 8, 12])
    assert len(factorisations) == 1
    ask(X, [2, 9])  # a label taken back
    X[4] += 1  # the same array, edited
    ask(X, [2, 9])
    ask(X, [2, 9], tau=0.5)
    ask(X, [2, 9], tau=0.5, noise=0.1)
    ask(X, [2, 9], kernel="linear", noise=0.1)
    ask(X[:10], [2, 9], kernel="linear", noise=0.1)
    assert len(factorisations) == 7


def test_no_updating_where_round_off_could_decide(small, factorisations):
    X = np.repeat(small.X, 2, axis=0)
    ask(X, ask(X, [], noise=1e-8), noise=1e-8)
    assert len(factorisations) == 2


def test_utilities_after_an_update_are_the_rises_in_f(small, truth, factorisations):
    ask(small.X, [2])
    y = np.where(np.isin(range(14), [2, 9]), 1, np.nan)
    rows, utilities = Matrix().query(small.X, y, batch_size=2, return_utilities=True)
    others = [row for row in small.pool if row != rows[0]]
    rises = [small.f([rows[0], row]) - small.f([rows[0]]) for row in others]
    assert utilities[1, others] == pytest.approx(rises)
    assert len(factorisations) == 1
