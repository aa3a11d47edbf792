"""The graph kernel K = (L̃ᵖ)⁺ over documents and words, never formed as a whole."""

import warnings
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from alviz._checks import Floats, Ints, Matrix
from alviz._limits import require_memory
from alviz.dual._graph import Graph

RIDGE = 1e-8
_CACHE_BYTES = 48 * 2**20
_ENTRIES_AT_ONCE = 2**22
_SMALLEST_SIGMA = 1e-6  # replaces σ = 0 as a divisor; the quotients have finite limits
_N_LEADING = 100  # singular vectors from which the sparse path estimates K's diagonal
# Which of the three blocks' functions act on a vector from the small side, and from the large.
_OF_SMALL, _OF_LARGE = slice(0, 2), slice(1, 3)

# Maps singular values, shape (k,), to the values of three functions, shape (3, k).
Functions = Callable[[Floats], Floats]

_FEWER_WORDS = "Keep fewer words, or use fewer documents."
_TOLERANCE = 1e-11
_MAX_STEPS = 500
_MAX_STEPS_WITH_FLOOR = 60


@dataclass(frozen=True)
class SpectralFilter:
    """The function g in K = g(L̃): λ^−p outside the null space, and 0 on it.

    ``min_gap`` raises smaller eigenvalues to that value. A detached component is then treated as
    the limit of a nearly detached one, so only the whole graph's √degree stays null.
    ``ridge`` gives the paper's other form, g(λ) = 1 / (λᵖ + 10⁻⁸).
    """

    p: int
    min_gap: float = 0.0
    ridge: bool = False

    def __call__(self, eigenvalues: Floats) -> Floats:
        """Return g outside the null space."""
        power = np.maximum(eigenvalues, max(self.min_gap, 1e-14)) ** self.p
        values: Floats = 1 / np.maximum(power + (RIDGE if self.ridge else 0.0), 1e-100)
        return values

    @property
    def at_one(self) -> float:
        """g(1)."""
        return 1 / (1 + RIDGE) if self.ridge else 1.0

    def even_odd(self, sigma: Floats | None) -> tuple[Floats, Floats]:
        """Return (g(1 − σ) ± g(1 + σ)) / 2; None stands for the null space, where σ = 1."""
        if sigma is None:
            smooth, rough = np.full(1, 1 / RIDGE if self.ridge else 0.0), self(np.full(1, 2.0))
        else:
            smooth, rough = self(1 - sigma), self(1 + sigma)
        return (smooth + rough) / 2, (smooth - rough) / 2

    def blocks(self, sigma: Floats | None) -> Floats:
        """Return the three functions of σ from which `GraphKernel` builds its blocks."""
        sigma = None if sigma is None else np.maximum(sigma, _SMALLEST_SIGMA)
        even, odd = self.even_odd(sigma)
        divisor = 1.0 if sigma is None else sigma
        return np.array([even, odd / divisor, (even - self.at_one) / divisor**2])


class GraphKernel:
    """K = g(L̃), one column or one product at a time.

    With A = U diag(σ) Vᵀ, L̃ has the eigenvalues 1 ∓ σ on (U, ±V)/√2, and 1 elsewhere. Write
    even, odd = (g(1 − σ) ± g(1 + σ)) / 2. The blocks of K are then three functions of AᵀA::

        small × small    V even Vᵀ
        large × small    A · V (odd / σ) Vᵀ
        large × large    A · V ((even − g(1)) / σ²) Vᵀ · Aᵀ + g(1) I
    """

    def __init__(self, graph: Graph, g: SpectralFilter, *, dense: bool) -> None:
        self.graph, self.g, self.dense = graph, g, dense
        self._null = graph.null_vectors(per_component=g.min_gap == 0)
        parts = graph, self._null[graph.small], g.blocks, g.blocks(None)
        self._gram = (
            DenseFunctions(*parts, g.at_one)
            if dense
            else LanczosFunctions(*parts, has_floor=g.min_gap > 0)
        )
        self._columns: OrderedDict[int, Floats] = OrderedDict()

    def dot(self, vector: Floats) -> Floats:
        """Return K · vector."""
        graph, everywhere = self.graph, slice(None)
        small, large = self._gram.apply(_OF_SMALL, everywhere, vector[graph.small])
        more = self._gram.apply(_OF_LARGE, everywhere, graph.A.T @ vector[graph.large])
        result = self._assemble(small + more[0], large + more[1])
        has_identity = graph.degree == 0
        has_identity[graph.large] = True
        result[has_identity] += self.g.at_one * vector[has_identity]
        return result

    def column(self, node: int) -> Floats:
        """Return one column of K, which callers must not write to."""
        if node in self._columns:
            self._columns.move_to_end(node)
            return self._columns[node]
        graph = self.graph
        if graph.degree[node] == 0:
            column: Floats = np.zeros(graph.n_nodes)
            column[node] = self.g.at_one
        elif graph.small.start <= node < graph.small.stop:
            at = np.array([node - graph.small.start])
            column = self._assemble(*self._gram.apply(_OF_SMALL, at, np.ones(1)))
        else:
            A, row = graph.A, node - graph.large.start
            edges = slice(A.indptr[row], A.indptr[row + 1])
            column = self._assemble(*self._gram.apply(_OF_LARGE, A.indices[edges], A.data[edges]))
            column[node] += self.g.at_one
        self._columns[node] = column
        if len(self._columns) * column.nbytes > _CACHE_BYTES:
            self._columns.popitem(last=False)
        return column

    def _assemble(self, small: Floats, large_before_A: Floats) -> Floats:
        graph = self.graph
        result = np.empty(graph.n_nodes)
        # Rounding in the eigenvectors must not give a score to a node without edges.
        result[graph.small] = small * (graph.degree[graph.small] > 0)
        result[graph.large] = graph.A @ large_before_A
        return result

    def block(self, rows: Ints, columns: Ints) -> Floats:
        """Return K[rows][:, columns]."""
        block = np.empty((len(rows), len(columns)))
        for position, node in enumerate(columns.tolist()):
            block[:, position] = self.column(node)[rows]
        return block

    def spectral_gap(self) -> float:
        """Return the smallest eigenvalue of L̃ outside the null space, before any floor."""
        sigma = self._gram.leading(1)[0]
        return float(1 - sigma[0]) if len(sigma) else 1.0

    def leading_features(self, count: int) -> Floats:
        """Return up to count leading coordinates of the semantic map φ, K(i, j) = φ(i)·φ(j)."""
        sigma, vectors = self._gram.leading(count)
        count = min(count, int(np.sum(sigma > 1e-4)))
        sigma, vectors = sigma[:count], vectors[:count].T
        features = np.empty((self.graph.n_nodes, count))
        features[self.graph.small] = vectors
        features[self.graph.large] = self.graph.A @ vectors / sigma
        return features * np.sqrt(self.g(1 - sigma) / 2)

    def design_terms(self, side: slice) -> tuple[Floats, Floats]:
        """Return K_jj and ‖K_Ej‖², with E the documents, for the nodes j of one side."""
        to_documents = 0 if side == self.graph.documents else 1
        diagonal, squared_norms = self._diagonals(
            side, lambda *parts: np.array([parts[0], parts[to_documents] ** 2])
        )
        return diagonal, squared_norms

    def _diagonals(self, side: slice, functions: Callable[[Floats, Floats], Floats]) -> Floats:
        """Return the diagonals, on one side, of some functions of (even, odd).

        Exact on the dense path. The sparse path knows only the leading singular vectors, and
        takes the functions to be linear in σ² over the rest.
        """
        A, is_small = self.graph.A, side == self.graph.small
        sigma, vectors = self._gram.leading(_N_LEADING)
        typical_of_rest = sigma[-1] / np.sqrt(2) if len(sigma) else 0.0
        sigma = np.maximum(np.append(sigma, typical_of_rest), _SMALLEST_SIGMA)
        at_zero = functions(*self.g.even_odd(np.zeros(1)))
        slopes = (functions(*self.g.even_odd(sigma)) - at_zero) / sigma**2
        # Each node's squared length in A is shared out among the singular directions.
        share = self._null[side].power(2).sum(axis=1)
        rest = A.power(2).sum(axis=0 if is_small else 1) - share
        result = at_zero + (functions(*self.g.even_odd(None)) - at_zero) * share
        step = max(1, min(128, _ENTRIES_AT_ONCE // len(rest)))
        for first in range(0, len(vectors), step):
            some = slice(first, min(first + step, len(vectors)))
            shares = (vectors[some].T * sigma[some] if is_small else A @ vectors[some].T) ** 2
            result += slopes[:, some] @ shares.T
            rest -= shares.sum(axis=1)
        diagonals: Floats = result + slopes[:, -1:] * rest
        return diagonals


class DenseFunctions:
    """The dense path: the functions of G, formed once from its eigenvectors.

    Only two are held, since each is large. The first is G times the third, plus g(1) I.
    """

    def __init__(
        self, graph: Graph, null: Matrix, functions: Functions, at_null: Floats, at_one: float
    ) -> None:
        self.graph, self.functions, self.at_null = graph, functions, at_null
        self.at_one = at_one
        self.n_null = null.shape[1]
        require_memory(
            6 * 8 * null.shape[0] ** 2, "The dense graph kernel", 'Pass solver="sparse".'
        )

    def leading(self, _at_least: int) -> tuple[Floats, Floats]:
        """Return every singular value outside the null space, and its vector as a row."""
        sigma, vectors = self.graph.decomposition
        return sigma[self.n_null :], vectors[self.n_null :]

    @cached_property
    def _matrices(self) -> Floats:
        sigma, vectors = self.graph.decomposition
        at_null = np.repeat(self.at_null, self.n_null, axis=1)
        weights = np.hstack([at_null, self.functions(sigma[self.n_null :])])[1:]
        matrices = np.empty((2, len(sigma), len(sigma)))
        for matrix, weight in zip(matrices, weights, strict=True):
            # Shifted to be non-negative, the product has the form BᵀB, which costs half as much.
            half = vectors * np.sqrt(weight - weight.min())[:, None]
            np.matmul(half.T, half, out=matrix)
            del half  # or the next one would be made while this one is held
            matrix[np.diag_indices_from(matrix)] += weight.min()
        return matrices

    def apply(self, which: slice, at: Ints | slice, values: Floats) -> list[Floats]:
        """Apply some of the functions to the vector that holds values at the given places."""
        second, third = (values @ matrix[at] for matrix in self._matrices)
        if which == _OF_LARGE:
            return [second, third]
        first = self.graph.A.T @ (self.graph.A @ third)
        first[at] += self.at_one * values
        return [first, second]


class LanczosFunctions:
    """The sparse path: conjugate gradients in its Lanczos form, with the null space taken out.

    For p = 1 this gives the very iterates of conjugate gradients. The same Krylov space yields
    any other function of G as well, so one run replaces p solves, and the floor needs no
    eigenvectors. With a floor the function has a corner at the floor, which polynomials match
    slowly. If very many eigenvalues lie near it, the run stops early and the corner is rounded.
    """

    def __init__(
        self, graph: Graph, null: Matrix, functions: Functions, at_null: Floats, *, has_floor: bool
    ) -> None:
        self.A, self.null, self.functions, self.at_null = graph.A, null, functions, at_null
        self.size = int(null.shape[0])
        self.has_floor = has_floor
        self._leading = np.empty(0), np.empty((0, self.size))

    def _without_null(self, vector: Floats) -> Floats:
        rest: Floats = vector - self.null @ (self.null.T @ vector)
        return rest

    def _gram(self, vector: Floats) -> Floats:
        return self._without_null(self.A.T @ (self.A @ vector))

    def leading(self, at_least: int) -> tuple[Floats, Floats]:
        """Return the largest singular values outside the null space, and their vectors as rows."""
        rank = self.size - self.null.shape[1]
        count = min(at_least, rank)
        if len(self._leading[0]) != count:
            if self.size <= 2 * count + 20:  # too small for ARPACK
                # The null vectors are sent to −1, below the directions with σ = 0.
                gram = self._gram(np.eye(self.size)) - (self.null @ self.null.T).toarray()
                squares, vectors = linalg.eigh(gram)
            else:
                require_memory(6 * 8 * count * self.size, "The variance scheme", _FEWER_WORDS)
                operator = LinearOperator((self.size, self.size), self._gram, dtype=np.float64)
                start = np.random.default_rng(0).standard_normal(self.size)
                squares, vectors = eigsh(operator, count, which="LA", v0=start, tol=1e-8)
            order = np.argsort(-squares)[:count]
            self._leading = np.sqrt(squares[order].clip(0, 1)), vectors.T[order]
        return self._leading

    def apply(self, which: slice, at: Ints | slice, values: Floats) -> list[Floats]:
        """Apply some of the functions to the vector that holds values at the given places."""
        vector = np.zeros(self.size)
        vector[at] = values
        rest = self._without_null(vector)
        result = self.at_null[which] * (vector - rest)
        length = np.linalg.norm(rest)
        if length > 1e-13 * np.linalg.norm(vector):
            result += length * self._lanczos(which, rest / length)
        return list(result)

    def _lanczos(self, which: slice, start: Floats) -> Floats:
        limit = min(self.size, _MAX_STEPS_WITH_FLOOR if self.has_floor else _MAX_STEPS)
        basis = np.empty((limit + 1, self.size))
        basis[0] = start
        diagonal, off_diagonal = np.zeros(limit), np.zeros(limit)
        weights = np.zeros((which.stop - which.start, 0))
        for k in range(1, limit + 1):
            direction = self._gram(basis[k - 1])
            diagonal[k - 1] = direction @ basis[k - 1]
            for _ in range(2):  # once is not enough to stay orthogonal in floating point
                direction -= (basis[:k] @ direction) @ basis[:k]
            direction = self._without_null(direction)
            off_diagonal[k - 1] = np.linalg.norm(direction)
            squares, ritz = linalg.eigh_tridiagonal(diagonal[:k], off_diagonal[: k - 1])
            previous = np.pad(weights, ((0, 0), (0, 1)))
            weights = (self.functions(np.sqrt(squares.clip(0, 1)))[which] * ritz[0]) @ ritz.T
            settled = np.linalg.norm(weights - previous) <= _TOLERANCE * np.linalg.norm(weights)
            # Below the floor the function is flat, so the first steps can look settled too soon.
            if (settled and k >= 8) or off_diagonal[k - 1] < 1e-10:
                break
            basis[k] = direction / off_diagonal[k - 1]
        else:
            if not self.has_floor and limit < self.size:
                warnings.warn(
                    "The sparse solver did not converge, because parts of the corpus are nearly "
                    "detached from the rest. Pass min_gap=0.3, or a smaller p.",
                    stacklevel=2,
                )
        return weights @ basis[:k]
