"""The bipartite graph of documents and words (Sindhwani et al. 2009, section 2.1)."""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from alviz._checks import Floats, Ints, Matrix
from alviz.papers.sindhwani2009 import normalize
from alviz.partition._kernels import copy_groups

_ROWS_AT_ONCE = 2048


def scale_rows(X: Matrix, factors: Floats) -> Matrix:
    """Return diag(factors) X for a CSR array."""
    data = X.data * np.repeat(factors, np.diff(X.indptr))
    return sparse.csr_array((data, X.indices, X.indptr), shape=X.shape)


class Graph:
    """Nodes 0 … n − 1 are the documents and n … n + d − 1 the words; X holds the edge weights.

    The Laplacian is L̃ = [[I, −X̃], [−X̃ᵀ, I]] with X̃ = D₁^−½ X D₂^−½. All the work is done on
    whichever side has fewer nodes, called *small*: ``A`` is X̃ or its transpose, large × small.
    """

    def __init__(self, X: Matrix) -> None:
        self.X = sparse.csr_array(X, dtype=np.float64, copy=True)
        self.X.eliminate_zeros()
        self.X.sort_indices()
        self.n_documents, self.n_words = map(int, self.X.shape)
        self.n_nodes = self.n_documents + self.n_words
        self.documents = slice(0, self.n_documents)
        self.words = slice(self.n_documents, self.n_nodes)
        self.words_are_small = self.n_words <= self.n_documents
        self.small, self.large = (
            (self.words, self.documents) if self.words_are_small else (self.documents, self.words)
        )
        self.degree: Floats = np.concatenate([self.X.sum(axis=1), self.X.sum(axis=0)])

    @cached_property
    def normalized(self) -> Matrix:
        """X̃, documents × words."""
        return sparse.csr_array(normalize(self.X))

    @cached_property
    def A(self) -> Matrix:
        """X̃, with the small side as its columns."""
        return self.normalized if self.words_are_small else self.normalized.T.tocsr()

    @cached_property
    def component(self) -> Ints:
        """Each node's connected component; −1 for an empty document or an unused word."""
        X = self.X
        row_starts = np.pad(X.indptr, (0, self.n_words), mode="edge")
        edges = sparse.csr_array(
            (X.data, X.indices + self.n_documents, row_starts), shape=(self.n_nodes, self.n_nodes)
        )
        found = connected_components(edges, directed=False)[1]
        linked = self.degree > 0
        component = np.full(self.n_nodes, -1)
        component[linked] = np.unique(found[linked], return_inverse=True)[1]
        return component

    @cached_property
    def first_copy(self) -> Ints:
        """For each document, the first one with exactly the same words and weights."""
        return copy_groups(self.X)

    def null_vectors(self, *, per_component: bool) -> Matrix:
        """Return √degree on each component, or on the whole graph, as sparse columns.

        Each column has unit length on the documents and unit length on the words.
        """
        linked = np.flatnonzero(self.degree > 0)
        group = self.component[linked] if per_component else np.zeros_like(linked)
        volume = np.bincount(group, weights=self.degree[linked]) / 2
        values = np.sqrt(self.degree[linked] / volume[group])
        return sparse.csr_array((values, (linked, group)), shape=(self.n_nodes, len(volume)))

    @cached_property
    def decomposition(self) -> tuple[Floats, Floats]:
        """Singular values of A, largest first, and its right singular vectors as rows.

        One eigendecomposition of AᵀA serves every p, μ and floor.
        """
        n_large, n_small = self.A.shape
        if self.A.nnz < 0.02 * n_large * n_small:
            gram = (self.A.T @ self.A).toarray()
        else:
            gram = np.zeros((n_small, n_small))
            for first in range(0, n_large, _ROWS_AT_ONCE):
                rows = self.A[first : first + _ROWS_AT_ONCE].toarray()
                gram += rows.T @ rows
        # Each connected component has σ = 1. To tell the whole graph's √degree from the rest of
        # them, its eigenvalue is raised, so that it comes out first.
        trivial = self.null_vectors(per_component=False)[self.small].toarray()
        gram += trivial @ trivial.T
        squares, vectors = linalg.eigh(gram.T, driver="evd", overwrite_a=True, check_finite=False)
        return np.sqrt(squares[::-1].clip(0, 1)), np.ascontiguousarray(vectors.T[::-1])
