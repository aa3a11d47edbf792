"""Kernel regularised least squares over the labelled nodes: f = K_·S (K_SS + diag(ridge))⁻¹ t."""

from typing import Protocol

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg

from alviz._checks import Floats, Ints
from alviz.dual._graph import Graph

_COLUMN_BYTES = 192 * 2**20
_MAX_COLUMNS = 1000


class KernelColumns(Protocol):
    """A kernel over a graph's nodes, read by the column or by products."""

    graph: Graph

    def column(self, node: int) -> Floats:
        """Return one column."""

    def dot(self, vector: Floats) -> Floats:
        """Return K · vector."""


class Solver:
    """Solves again and again as labels arrive, keeping the labelled nodes' columns of K.

    The ridge changes with the number of labels, so each solve starts afresh: a rank-one update
    would not be exact. The result therefore depends on the labels alone, not on earlier solves.
    """

    def __init__(self, kernel: KernelColumns) -> None:
        self.kernel = kernel
        n_nodes = kernel.graph.n_nodes
        capacity = min(n_nodes, _MAX_COLUMNS, _COLUMN_BYTES // (8 * n_nodes))
        self._nodes = np.full(capacity, -1)
        self._n_stored = 0
        self._columns = np.empty((capacity, n_nodes))  # takes up memory only as it is filled
        self._block = np.empty((capacity, capacity))

    def solve(self, nodes: Ints, targets: Floats, ridge: Floats) -> tuple[Floats, Floats]:
        """Return α, shape (c, len(nodes)), and f, shape (c, n_nodes), for c rows of targets."""
        size = len(nodes)
        if size == 0:
            return targets, np.zeros((len(targets), self.kernel.graph.n_nodes))
        if size > len(self._nodes):
            return self._solve_without_columns(nodes, targets, ridge)
        self._store_columns(nodes)
        system = self._block[:size, :size].copy()
        system.ravel()[:: size + 1] += ridge
        # Symmetric, so its transpose is the same matrix in the order that LAPACK overwrites.
        _, alpha, failed = lapack.dposv(system.T, targets.T, lower=True, overwrite_a=True)
        if failed:  # K has so large an eigenvalue that the ridge is lost in rounding error
            alpha = np.linalg.lstsq(self._block[:size, :size] + np.diag(ridge), targets.T)[0]
        return alpha.T, alpha.T @ self._columns[:size]

    def leave_one_out(self, alpha: Floats, targets: Floats, ridge: Floats) -> Floats:
        """Return what each node of the last solve would score without its own label.

        That is t_i − α_i / (M⁻¹)_ii, where M = K_SS + diag(ridge).
        """
        size = len(ridge)
        if 0 < size <= len(self._nodes):
            factor, failed = lapack.dpotrf(self._block[:size, :size] + np.diag(ridge))
            if not failed:
                inverse_diagonal: Floats = np.sum(lapack.dtrtri(factor)[0] ** 2, axis=1)
                return targets - alpha / inverse_diagonal
        # With so many labels the ridge dominates, and M is nearly diag(ridge + 1).
        return targets - alpha * (ridge + 1)

    def _store_columns(self, nodes: Ints) -> None:
        shared = min(len(nodes), self._n_stored)
        differing = np.flatnonzero(nodes[:shared] != self._nodes[:shared])
        first = differing[0] if len(differing) else shared
        if first == len(nodes):
            return
        # A label added or removed in the middle shifts the later columns. Copying them is
        # cheaper than computing them again.
        later = range(first, self._n_stored)
        moved = {int(self._nodes[row]): self._columns[row].copy() for row in later}
        for row, node in enumerate(nodes[first:].tolist(), first):
            self._n_stored = row  # stays true if the next line is interrupted
            column = moved.pop(node) if node in moved else self.kernel.column(node)
            self._columns[row] = column
            self._block[row, : row + 1] = self._block[: row + 1, row] = column[nodes[: row + 1]]
            self._nodes[row], self._n_stored = nodes[row], row + 1

    def _solve_without_columns(
        self, nodes: Ints, targets: Floats, ridge: Floats
    ) -> tuple[Floats, Floats]:
        """Use conjugate gradients: with so many labels the ridge is large, and few steps do."""

        def spread(alpha: Floats) -> Floats:
            vector = np.zeros(self.kernel.graph.n_nodes)
            vector[nodes] = alpha
            return self.kernel.dot(vector)

        shape = len(nodes), len(nodes)
        system = LinearOperator(shape, lambda a: spread(a)[nodes] + ridge * a, dtype=np.float64)
        scaling = LinearOperator(shape, lambda a: a / (1 + ridge), dtype=np.float64)
        alphas = np.array([cg(system, row, rtol=1e-10, M=scaling)[0] for row in targets])
        return alphas, np.array([spread(alpha) for alpha in alphas])
