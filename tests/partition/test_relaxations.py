import itertools
from unittest.mock import Mock

import numpy as np
import pytest
from scipy import sparse

from alviz import load_table, select_batch
from alviz.papers import guo2010
from alviz.partition._kernels import covariance
from alviz.partition._problem import Problem
from alviz.partition._rounding import complete_permutation, round_greedily, round_optimally
from alviz.partition._solvers.convex import linear_programme_vertex
from alviz.partition._solvers.relaxation import (
    MAX_LITERAL_ROWS,
    FastPaperRelaxation,
    PaperRelaxation,
    allowed_entries,
    assignment_vertex,
)
from alviz.partition._solvers.softmax import SoftmaxRelaxation
from alviz.partition._solvers.starts import STARTS, starting_matrix

RELAXATIONS = {
    "paper": lambda problem: PaperRelaxation(problem, 3),
    "fast": lambda problem: FastPaperRelaxation(problem, 3),
    "softmax": lambda problem: SoftmaxRelaxation(problem, 3, (3.0, 1.5)),
    "jitter": lambda problem: PaperRelaxation(problem, 3, 0.01),
}


@pytest.fixture
def problem(small):
    return Problem(small.sigma, small.labeled)


@pytest.fixture
def M(problem):
    return starting_matrix("random", problem, 3, np.random.default_rng(1))


@pytest.mark.parametrize("name", RELAXATIONS)
def test_gradient_equals_finite_differences(problem, M, name):
    relaxation = RELAXATIONS[name](problem)
    nudges = 1e-6 * np.eye(M.size).reshape(-1, *M.shape)
    slopes = [(relaxation.value(M + h) - relaxation.value(M - h)) / 2e-6 for h in nudges]
    assert relaxation.gradient(M).ravel() == pytest.approx(slopes, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("name", ["paper", "fast", "softmax"])
def test_relaxation_equals_f_at_permutations(small, problem, name):
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(12)
        value = RELAXATIONS[name](problem).value(np.eye(12)[order])
        assert value == pytest.approx(small.f(problem.pool[order[-3:]]))


def test_fast_form_equals_the_papers_even_where_m_is_singular(problem, M):
    singular = M.copy()
    singular[[0, -1]] = M[[0, -1]].mean(axis=0)
    plain, fast = PaperRelaxation(problem, 3), FastPaperRelaxation(problem, 3)
    for matrix in (M, singular):
        assert fast.value(matrix) == pytest.approx(plain.value(matrix))
        assert fast.gradient(matrix) == pytest.approx(plain.gradient(matrix), rel=1e-6, abs=1e-7)


@pytest.mark.parametrize(("n", "jitter"), [(20, 0), (20, 0.01), (MAX_LITERAL_ROWS + 1, 0)])
def test_the_solver_ends_where_the_papers_two_algorithms_do(truth, monkeypatch, n, jitter):
    known = truth(np.random.default_rng(n).normal(size=(n, 3)), labeled=[2, 9])
    gradient = Mock(wraps=guo2010.gradient)
    monkeypatch.setattr(guo2010, "gradient", gradient)
    options = {"method": "paper", "jitter": jitter, "random_state": 0}
    batch = select_batch(known.X, 3, labeled=known.labeled, **options)
    assert gradient.called == (n <= MAX_LITERAL_ROWS)

    trace = batch.trace
    M = guo2010.algorithm_1(trace.matrix(0), guo2010.arrange(known.sigma, [2, 9]), 3, jitter)
    assert trace.matrix(trace.kept) == pytest.approx(M, abs=1e-8)
    assert set(batch.indices) == {known.pool[j] for _, j in guo2010.algorithm_2(M[-3:])}


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_quick_kernel_equals_the_papers(truth, form):
    known = truth(np.random.default_rng(0).normal(size=(120, 5)))
    assert covariance(form(known.X)) == pytest.approx(known.sigma)


def test_both_linear_programme_solvers_equal_brute_force(small):
    problem = Problem(small.sigma[:6, :6], candidates=[0, 2, 3])
    G = np.random.default_rng(0).normal(size=(6, 6))
    legal = (p for p in itertools.permutations(range(6)) if set(p[-2:]) <= {0, 2, 3})
    best = max(legal, key=lambda p: G[range(6), p].sum())
    for solver in (assignment_vertex, linear_programme_vertex):
        assert tuple(solver(G, allowed_entries(problem, 2))) == best


def test_cvxpy_takes_the_same_path(small):
    runs = [
        select_batch(small.X, 3, method="paper", lp=lp, random_state=0).trace
        for lp in ("assignment", "cvxpy")
    ]
    assert runs[0].objectives == pytest.approx(runs[1].objectives)


@pytest.mark.parametrize(
    "options",
    [{"method": "softmax"}]
    + [{"method": "paper", "start": s, "jitter": 0.01 * (s == "uniform")} for s in STARTS],
    ids=str,
)
def test_trace_records_a_feasible_ascent(small, options):
    candidates = [0, 1, 3, 5, 8, 11, 13]
    batch = select_batch(
        small.X, 3, labeled=small.labeled, candidates=candidates, random_state=0, **options
    )
    trace = batch.trace
    for k, iteration in enumerate(trace.iterations):
        M, after = trace.matrix(k), trace.matrix(k + 1)
        D = np.eye(12)[iteration.vertex] - M
        assert after == pytest.approx(M + iteration.step * D)
        assert after.min() >= 0
        assert np.r_[after.sum(axis=0), after.sum(axis=1)] == pytest.approx(1)
        assert not after[-3:, ~np.isin(trace.pool, candidates)].any()
        assert iteration.slope == pytest.approx(np.trace(trace.gradient(k).T @ D), abs=1e-8)
        assert all(value <= trace.objectives[k] for _, value in iteration.trials[:-1])
        assert trace.objectives[k + 1] >= trace.objectives[k]
        rounded = trace.pool[[pick.column for pick in trace.picks[k]]]
        assert trace.rounded_objectives[k] == pytest.approx(small.f(rounded))
    assert batch.objective == pytest.approx(trace.rounded_objectives[trace.kept])


def test_paper_ends_at_a_vertex_and_softmax_does_not():
    X = load_table("wine").X
    paper, softmax = (
        select_batch(X, 10, method=method, random_state=0).trace for method in ("paper", "softmax")
    )
    assert paper.converged
    assert paper.matrix(len(paper.iterations)).max(axis=1).min() > 0.999
    assert paper.objectives[-1] == pytest.approx(paper.rounded_objectives[-1], abs=0.01)
    assert softmax.matrix(len(softmax.iterations))[-10:].max(axis=1).min() < 0.9


def test_armijo_rule_rejects_steps_that_rise_too_little(small):
    trace = select_batch(small.X, 3, method="paper", armijo=0.5, random_state=0).trace
    assert any(len(iteration.trials) > 1 for iteration in trace.iterations)
    for before, iteration in zip(trace.objectives, trace.iterations, strict=False):
        enough = [value - before > 0.5 * s * iteration.slope for s, value in iteration.trials]
        assert enough == [False] * (len(enough) - 1) + [True]


def test_own_start_is_used_and_restarts_keep_the_best(small, M):
    options = {"labeled": small.labeled, "method": "paper"}
    assert np.array_equal(select_batch(small.X, 3, start=M, **options).trace.matrix(0), M)
    rng = np.random.default_rng(5)
    singles = [select_batch(small.X, 3, random_state=rng, **options).objective for _ in range(6)]
    assert select_batch(small.X, 3, n_starts=6, random_state=5, **options).objective == max(singles)
    assert max(singles) > min(singles)


def test_algorithm_2_strikes_rows_and_columns_and_can_miss_the_best_assignment():
    M_b = np.array([[0.5, 0.45, 0.05], [0.48, 0.2, 0.32]])
    assert round_greedily(M_b) == ((0, 0, 0.5), (1, 2, 0.32))
    assert round_optimally(M_b) == ((1, 0, 0.48), (0, 1, 0.45))
    M = np.vstack([1 - M_b.sum(axis=0), M_b])
    assert complete_permutation(M, round_optimally(M_b)).tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    "name", ["wine", "breast-cancer", pytest.param("hepatitis", marks=pytest.mark.paper_data)]
)
def test_softmax_gains_nine_tenths_of_the_optimum(truth, name):
    rng = np.random.default_rng(0)
    known = truth(rng.permutation(load_table(name).X)[:152], labeled=[0, 1])
    mean = np.mean([known.f(rng.choice(known.pool, 10, replace=False)) for _ in range(100)])
    softmax, best = (
        select_batch(known.X, 10, labeled=[0, 1], method=method).objective
        for method in ("softmax", "exact")
    )
    assert (softmax - mean) / (best - mean) >= 0.9
