"""`select_batch` for a strategy, which is asked again and again about the same rows.

A strategy is made anew for each round and keeps no state, so the last factorisation is kept here.
Labelling S leaves f(S ∪ Q) to be maximised over Q, and ln|K over S ∪ Q| is ln|K_SS| plus the log
determinant over Q of K given S. So the next problem is A and C, each conditioned on S.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from scipy import linalg, sparse

from alviz._checks import Floats, Ints, Matrix
from alviz._limits import fits_in_memory
from alviz._steps import Steps
from alviz.partition._kernels import KernelSettings, covariance
from alviz.partition._problem import TIE, LazyMatrix, Objective, Problem, cholesky
from alviz.partition._select import search_large, takes_large_path
from alviz.partition._solve import SolverOptions, solve
from alviz.partition._solvers.greedy import Residual, greedy, swap

# What is kept outlives the call, so it must be small: at most five arrays of 32 MB.
MAX_ROWS = 2000
# The other methods break ties by round-off, so that updating could change their batches.
_SEARCHES = {"greedy": greedy, "swap": swap}


class _Conditioned:
    """K given some of its points, as K − factorᵀ factor."""

    def __init__(self, K: LazyMatrix) -> None:
        self.log_det = 0.0  # of K over those points
        self._K = K
        self._diagonal = K.diagonal
        self._factor: Floats = np.empty((0, len(K.diagonal)))

    def condition_on(self, picks: Ints) -> None:
        columns = self._K.columns(picks) - self._factor.T @ self._factor[:, picks]
        root = cholesky(columns[picks])
        new = linalg.solve_triangular(root, columns.T, lower=True, check_finite=False)
        self.log_det += 2 * float(np.log(root.diagonal()).sum())
        self._diagonal = self._diagonal - (new**2).sum(axis=0)
        self._factor = np.vstack([self._factor, new])

    def over(self, points: Ints) -> LazyMatrix:
        K, factor = self._K, self._factor

        def compute(which: Ints) -> Floats:
            return (K.columns(points[which]) - factor.T @ factor[:, points[which]])[points]

        return LazyMatrix(self._diagonal[points], compute)


class Rounds:
    """The objectives over one Σ as its labelled set grows."""

    def __init__(self, sigma: Floats, labeled: Ints) -> None:
        self._first = Problem(sigma, labeled)
        self._labeled = self._first.labeled
        self._matrices = _Conditioned(self._first.A), _Conditioned(self._first.C)

    def can_reach(self, labeled: Ints) -> bool:
        """Tell whether updating gives what factorising would, to well within a tie."""
        condition = self._first.sigma.trace() * self._first.C.diagonal.max()
        is_accurate = condition * np.finfo(float).eps < TIE
        return bool(is_accurate and np.isin(self._labeled, labeled).all())

    def objective(self, labeled: Ints, candidates: Ints) -> Objective:
        """Move on to a labelled set that holds the last one, and return f over the candidates."""
        pool = self._first.pool
        if (new := np.setdiff1d(labeled, self._labeled)).size:
            for matrix in self._matrices:
                matrix.condition_on(np.searchsorted(pool, new))
            self._labeled = labeled.copy()
        constant = self._first.constant + sum(matrix.log_det for matrix in self._matrices)
        A, C = (matrix.over(np.searchsorted(pool, candidates)) for matrix in self._matrices)
        return Objective(candidates, constant, A, C)


@dataclass(frozen=True)
class _Kept:
    X: Matrix
    settings: KernelSettings
    rounds: Rounds


# Taken out while in use, so that no other thread, and no call after an interrupt, sees it changing.
_kept: dict[str, _Kept] = {}


def forget() -> None:
    """Drop the kept factorisation."""
    _kept.clear()


def select_next(
    X: Matrix,
    batch_size: int,
    labeled: Ints,
    candidates: Ints,
    method: str,
    settings: KernelSettings,
    rng: np.random.Generator,
) -> Steps[tuple[Ints, Iterator[Floats]]]:
    """Return `select_batch`'s rows, and every candidate's gain before each of them is added.

    The arguments must be checked already, with 1 ≤ batch_size ≤ len(candidates).
    """
    kernel = settings[0]
    is_small = X.shape[0] <= MAX_ROWS and X.size <= MAX_ROWS**2
    # A callable may have changed since the last call, unseen.
    if method in _SEARCHES and is_small and not callable(kernel):
        kept = _take_kept(X, settings, labeled)
        if kept is None and fits_in_memory(8 * (4 * X.shape[0] ** 2 + X.size)):
            kept = _Kept(X.copy(), settings, Rounds(covariance(X, *settings), labeled))
        if kept is not None:
            objective = kept.rounds.objective(labeled, candidates)
            search = _SEARCHES[method] if batch_size < len(candidates) else greedy
            rows = search(objective, batch_size)[-1].indices
            _kept["last"] = kept
            return rows, _gains(objective, rows)

    if takes_large_path(X.shape[0], method, kernel, approximate=None):
        moves = yield from search_large(
            X, batch_size, labeled, candidates, method, settings, progress=False
        )
        first = moves[0].gains
        return moves[-1].indices, repeat(np.zeros(len(candidates)) if first is None else first)
    sigma = covariance(X, *settings)
    yield
    problem = Problem(sigma, labeled, candidates)
    yield
    batch = yield from solve(problem, batch_size, method, SolverOptions(), rng)
    return batch.indices, _gains(problem, batch.indices)


def _take_kept(X: Matrix, settings: KernelSettings, labeled: Ints) -> _Kept | None:
    kept = _kept.pop("last", None)
    if kept and kept.settings == settings and kept.rounds.can_reach(labeled) and _equal(kept.X, X):
        return kept
    return None


def _equal(X: Matrix, Y: Matrix) -> bool:
    if sparse.issparse(X) != sparse.issparse(Y) or X.shape != Y.shape:
        return False
    return bool((X != Y).nnz == 0 if sparse.issparse(X) else np.array_equal(X, Y))


def _gains(objective: Objective, rows: Ints) -> Iterator[Floats]:
    A, C = (Residual(K, len(rows)) for K in (objective.A, objective.C))
    for position in np.searchsorted(objective.candidates, rows).tolist():
        yield np.log(A.diagonal) + np.log(C.diagonal)
        A.condition_on(position)
        C.condition_on(position)
