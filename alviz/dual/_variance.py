"""Variance sampling: transductive experimental design on the graph kernel (section 3.1)."""

from typing import Protocol

import numpy as np

from alviz._checks import Bools, Floats
from alviz.dual._solve import KernelColumns

_DEFLATION_BYTES = 64 * 2**20


def first_best(utilities: Floats, allowed: Bools) -> int:
    """Return the first allowed position of highest utility, counting rounding errors as ties."""
    masked = np.where(allowed, utilities, -np.inf)
    best = masked.max()
    return int(np.argmax(masked >= best - 1e-9 * abs(best)))


class DesignKernel(KernelColumns, Protocol):
    """A kernel that can also give the two terms of every node's first utility."""

    def design_terms(self, side: slice) -> tuple[Floats, Floats]:
        """Return K_jj and ‖K_Ej‖², with E the documents, for the nodes j of one side."""


class VarianceRanking:
    """The ranking of one side's nodes by Yu, Bi and Tresp's (2006) greedy deflation.

    Pick the j with the largest ‖K_Ej‖² / (K_jj + μ), where E is the documents, then set
    K ← K − r rᵀ with r = K_·j / √(K_jj + μ). Only the vectors r are kept, and a pick costs one
    column and one product with K. The ranking ignores the labels, so runs can share it.
    """

    def __init__(self, kernel: DesignKernel, side: slice, mu: float) -> None:
        self._kernel, self._side, self._mu = kernel, side, mu
        self._diagonal, self._squared_norms = kernel.design_terms(side)
        self._unranked: Bools = kernel.graph.degree[side] > 0
        self._order: list[int] = []
        n_nodes = kernel.graph.n_nodes
        depth = min(side.stop - side.start, max(_DEFLATION_BYTES // (8 * n_nodes), 50))
        self._deflations = np.empty((depth, n_nodes))  # takes up memory only as it is filled

    def first(self, allowed: Bools) -> int:
        """Return the best-ranked allowed position within the side."""
        ranked = np.flatnonzero(allowed[self._order])
        if len(ranked):
            return self._order[int(ranked[0])]
        while (self._unranked & allowed).any():
            pick = self._extend()
            if allowed[pick]:
                return pick
        return int(np.argmax(allowed))

    def _extend(self) -> int:
        # Deflating is put off until the next pick is wanted. When the room for it is used up,
        # the remaining nodes follow in the order of their last utilities.
        if 0 < len(self._order) <= len(self._deflations):
            self._deflate(len(self._order) - 1)
        utilities = self._squared_norms / (self._diagonal.clip(0) + self._mu)
        pick = first_best(utilities, self._unranked)
        self._unranked[pick] = False
        self._order.append(pick)
        return pick

    def _deflate(self, rank: int) -> None:
        kernel, side, earlier = self._kernel, self._side, self._deflations[:rank]
        node = side.start + self._order[rank]
        column = kernel.column(node) - earlier[:, node] @ earlier
        r = column / np.sqrt(max(column[node], 0) + self._mu)
        on_documents = r.copy()
        on_documents[kernel.graph.words] = 0
        overlap = kernel.dot(on_documents)[side] - (earlier @ on_documents) @ earlier[:, side]
        self._squared_norms += r[side] * (r[side] * (on_documents @ on_documents) - 2 * overlap)
        self._diagonal -= r[side] ** 2
        self._deflations[rank] = r
