import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from alviz.dual import _solve, _variance
from alviz.dual._graph import Graph
from alviz.dual._kernel import GraphKernel, SpectralFilter
from alviz.dual._training import Training
from alviz.papers import sindhwani2009 as paper

both_paths = pytest.mark.parametrize("dense", [True, False], ids=["dense", "sparse"])


def whole(kernel):
    nodes = np.arange(kernel.graph.n_nodes)
    return kernel.block(nodes, nodes)


def assert_close(found, expected, tolerance=1e-8):
    assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@both_paths
@pytest.mark.parametrize("p", [1, 2, 5])
def test_kernel_is_the_papers(matrix, p, dense):
    expected = paper.kernel(paper.laplacian(matrix), p)
    kernel = GraphKernel(Graph(matrix), SpectralFilter(p), dense=dense)
    assert_close(whole(kernel), expected)
    vector = np.random.default_rng(0).normal(size=len(expected))
    assert_close(kernel.dot(vector), expected @ vector)


@both_paths
def test_ridge_form_is_the_literal_inverse(matrix, dense):
    L = paper.laplacian(matrix)
    kernel = GraphKernel(Graph(matrix), SpectralFilter(2, ridge=True), dense=dense)
    assert_close(whole(kernel), np.linalg.inv(L @ L + 1e-8 * np.eye(len(L))), 1e-6)


@both_paths
@pytest.mark.parametrize("floor", [0.3, 0.6])
def test_floor_raises_every_eigenvalue_but_the_trivial_one(matrix, floor, dense):
    values, vectors = np.linalg.eigh(paper.laplacian(matrix))
    trivial = np.sqrt(np.r_[matrix.sum(1), matrix.sum(0)] / (2 * matrix.sum()))
    expected = vectors / np.maximum(values, floor) ** 3 @ vectors.T
    expected -= np.outer(trivial, trivial) / floor**3
    assert_close(whole(GraphKernel(Graph(matrix), SpectralFilter(3, floor), dense=dense)), expected)


@pytest.mark.parametrize("g", [SpectralFilter(5), SpectralFilter(3, 0.3)])
def test_paths_agree_beside_a_nearly_detached_cluster(random_counts, g):
    X = linalg.block_diag(random_counts(200, 150), random_counts(8, 12))
    X[-1, 0] = 1
    dense, sparse = (GraphKernel(Graph(X), g, dense=dense) for dense in (True, False))
    assert sparse.spectral_gap() == pytest.approx(dense.spectral_gap())
    assert dense.spectral_gap() < 0.02
    for node in (0, 205, 210, 369):
        assert_close(sparse.column(node), dense.column(node), 1e-7)


def ranking(design, size, count):
    allowed, order = np.ones(size, dtype=bool), []
    for _ in range(count):
        order.append(design.first(allowed))
        allowed[order[-1]] = False
    return order


@pytest.mark.parametrize("solver", ["dense", "sparse"])
@pytest.mark.parametrize("shape", [(25, 16), (16, 25)])
@pytest.mark.parametrize("g", [SpectralFilter(2), SpectralFilter(3, 0.6)])
def test_variance_scheme_ranks_as_the_paper_does(random_counts, shape, solver, g):
    training = Training(random_counts(*shape))
    K, graph = whole(training.kernel(g, solver)), training.graph
    for side in (graph.words, graph.documents):
        nodes = range(side.start, side.stop)
        found = ranking(training.ranking(training.kernel(g, solver), 0.01, side), len(nodes), 8)
        assert [nodes[i] for i in found] == list(paper.design(K, nodes, shape[0]))[:8]


def test_sparse_design_terms_are_close_when_only_leading_vectors_are_known():
    rng = np.random.default_rng(0)
    graph = Graph((rng.random((400, 300)) < 0.08) * 1.0)
    dense, sparse = (GraphKernel(graph, SpectralFilter(2), dense=dense) for dense in (True, False))
    for side in (graph.words, graph.documents):
        assert_allclose(sparse.design_terms(side), dense.design_terms(side), rtol=0.02)


def test_design_ranks_every_node_even_without_room_to_deflate(random_counts, monkeypatch):
    monkeypatch.setattr(_variance, "_DEFLATION_BYTES", 0)
    training = Training(random_counts(70, 20))
    design = training.ranking(training.kernel(SpectralFilter(2)), 0.01, training.graph.documents)
    assert sorted(ranking(design, 70, 70)) == list(range(70))


def test_solver_gives_the_same_whatever_it_solved_before(random_counts, monkeypatch):
    kernel = GraphKernel(Graph(random_counts(30, 14)), SpectralFilter(3), dense=True)
    used = _solve.Solver(kernel)
    monkeypatch.setattr(_solve, "_MAX_COLUMNS", 0)
    iterative = _solve.Solver(kernel)
    monkeypatch.undo()
    for nodes in ([3, 35, 7, 40], [3, 35], [3, 9, 35, 7, 40], [40, 3], [40, 3, 1]):
        problem = np.array(nodes), np.cos([nodes]), np.full(len(nodes), 0.05)
        fresh = _solve.Solver(kernel).solve(*problem)[1]
        assert np.array_equal(used.solve(*problem)[1], fresh)
        assert_close(iterative.solve(*problem)[1], fresh)


def test_leave_one_out_equals_refitting(random_counts):
    solver = _solve.Solver(GraphKernel(Graph(random_counts(30, 14)), SpectralFilter(3), dense=True))
    nodes, t, ridge = np.array([3, 35, 7, 40, 9]), np.cos([np.arange(5)]), np.linspace(0.1, 0.5, 5)
    found = solver.leave_one_out(solver.solve(nodes, t, ridge)[0], t, ridge)
    for i, rest in enumerate(~np.eye(5, dtype=bool)):
        f = solver.solve(nodes[rest], t[:, rest], ridge[rest])[1]
        assert found[0, i] == pytest.approx(f[0, nodes[i]])


def test_a_kernel_is_freed_without_waiting_for_the_garbage_collector(random_counts):
    training = Training(random_counts(30, 14))
    training.ranking(training.kernel(SpectralFilter(2)), 0.01, training.graph.words).first(
        np.ones(14, dtype=bool)
    )
    kernel = weakref.ref(training.kernel(SpectralFilter(2)))
    gc.disable()
    try:
        del training
        assert kernel() is None
    finally:
        gc.enable()


def test_copies_are_told_from_documents_that_only_share_a_degree():
    X = np.random.default_rng(0).integers(3, size=(60, 4)) * np.array([1, 1, 1, 0.1])
    expected = [(row == X).all(axis=1).argmax() for row in X]
    assert len(set(X.sum(axis=1))) < len(set(expected)) < len(X)
    assert Graph(X).first_copy.tolist() == expected
