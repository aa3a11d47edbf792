"""Greedy and swap for large pools, in memory and time about linear in the number of rows.

A candidate's gain is ln A_jj + ln C_jj, as in `greedy`. A is exact, since a pick needs only one
column of the kernel. C is estimated twice: roughly for all candidates, within the leaves of a few
random trees, and closely, from their true neighbours, for those that lead at each pick.

1 / C_jj is the variance of point j given the rest of the pool. Given only part of the pool the
variance can only be larger, so every estimate is a lower bound on C_jj, and a close one if that
part holds j's nearest neighbours.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse
from scipy.linalg import lapack

from alviz._checks import Bools, Floats, Ints, Matrix, frozen
from alviz.partition._kernels import (
    KernelChoice,
    check_features,
    covariance,
    cross_kernel,
    dense,
    median_tau,
)
from alviz.partition._problem import TIE, LazyMatrix, cholesky
from alviz.partition._solvers.greedy import TINY, Residual
from alviz.partition._trace import Move

_BLOCK = 2**17  # numbers in one piece of work: few enough to stay in the processor's cache
_CHECKED_ROWS = 200
_POWER_STEPS = 2
_AXIS_SAMPLE = 1000

_CHUNK = 1024


class Covariance:
    """Σ = K + δI, of which only the blocks asked for are computed."""

    def __init__(self, X: Matrix, kernel: KernelChoice, tau: float | None, noise: float) -> None:
        check_features(X)
        covariance(X[:_CHECKED_ROWS], kernel, tau, noise)  # refuses a kernel that is not symmetric
        self.X, self._kernel, self._noise = X, kernel, noise
        self._tau = median_tau(X) if kernel == "rbf" and tau is None else tau

    def within(self, rows: Ints) -> Floats:
        """Return Σ over the rows."""
        X = self.X[rows]
        block = cross_kernel(X, X, self._kernel, self._tau)
        block[np.diag_indices_from(block)] += self._noise
        return block

    def between(self, rows: Ints, columns: Ints) -> Floats:
        """Return Σ between many rows and a few columns."""
        block, Y = np.empty((len(rows), len(columns)), order="F"), self.X[columns]
        width = max(len(columns), self.X.size // self.X.shape[0], 1)
        step = max(_BLOCK // width, 256) * (16 if sparse.issparse(Y) else 1)
        for start in range(0, len(rows) if len(columns) else 0, step):
            part = slice(start, start + step)
            block[part] = cross_kernel(self.X[rows[part]], Y, self._kernel, self._tau)
        shared = np.flatnonzero(np.isin(rows, columns))
        block[shared] += self._noise * (rows[shared, None] == columns)
        return block


def leaves(X: Matrix, rows: Ints, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Cut the rows into groups of close points, at most ``size`` in each, by a random tree."""
    n_leaves = -(-len(rows) // size)
    if n_leaves == 1:
        yield rows
        return
    points = X[rows]
    order = rows[np.argsort(points @ _wide_axis(points, rng), kind="stable")]
    del points
    for half in np.split(order, [len(rows) * (n_leaves // 2) // n_leaves]):
        yield from leaves(X, half, size, rng)


def _wide_axis(points: Matrix, rng: np.random.Generator) -> Floats:
    """Return a random direction, turned towards those of most spread: it parts fewer neighbours."""
    sample = points[rng.integers(points.shape[0], size=min(points.shape[0], _AXIS_SAMPLE))]
    weights = rng.normal(size=sample.shape[0])
    for _ in range(_POWER_STEPS):
        axis = sample.T @ (weights - weights.mean())
        axis /= np.abs(axis).max() or 1
        weights = sample @ axis
    return dense(axis)


def precisions(block: Floats) -> Floats:
    """Return the diagonal of the inverse of a block of Σ, which is overwritten."""
    inverse_factor = lapack.dtrtri(cholesky(block), lower=True, overwrite_c=True)[0]
    return np.asarray(np.einsum("ij,ij->j", inverse_factor, inverse_factor))


class Neighbourhoods:
    """ln C_jj for a few rows, each judged by the points of the pool most correlated with it."""

    def __init__(self, sigma: Covariance, pool: Ints, variances: Floats, size: int) -> None:
        self._sigma, self._pool, self._size = sigma, pool, min(size, len(pool))
        self._deviations = np.sqrt(variances[pool])
        self._neighbours: dict[int, Ints] = {}
        self._known: dict[tuple[int, bytes], float] = {}

    def find(self, rows: Ints) -> None:
        """Search the whole pool for the neighbours of these rows."""
        for row, column in zip(rows.tolist(), self._sigma.between(self._pool, rows).T, strict=True):
            closeness = np.abs(column) / self._deviations
            nearest = self._pool[np.argpartition(closeness, -self._size)[-self._size :]]
            self._neighbours[row] = nearest[nearest != row]

    def log_precision(self, row: int, is_picked: Bools) -> float:
        """Return ln C_jj once the picks, a mask over all rows, have left the pool."""
        neighbours = self._neighbours[row]
        gone = is_picked[neighbours]
        key = row, neighbours[gone].tobytes()
        if key not in self._known:
            factor = cholesky(self._sigma.within(np.append(neighbours[~gone], row)))
            self._known[key] = -2 * float(np.log(factor[-1, -1]))
        return self._known[key]


@dataclass(frozen=True)
class Effort:
    """How closely the search looks."""

    n_trees: int = 3
    leaf_size: int = 256
    n_neighbours: int = 300
    n_leaders: int = 20  # candidates newly judged by their neighbours at each pick
    n_passes: int = 2  # over the batch, in search of exchanges
    max_explained: int = 20_000_000  # entries of the labelled × candidates matrix

    def n_kept(self, n_candidates: int, n_labeled: int, batch_size: int) -> int:
        """Return how many candidates stay in the running: all, unless many rows are labelled."""
        affordable = self.max_explained // max(n_labeled, 1)
        return min(n_candidates, max(affordable, self.n_leaders * batch_size))

    def memory(self, X: Matrix, n_candidates: int, n_labeled: int, batch_size: int) -> int:
        """Return about the most bytes that the search holds."""
        kept = self.n_kept(n_candidates, n_labeled, batch_size)
        judged = min(kept, self.n_leaders * batch_size)
        copies = (6 if sparse.issparse(X) else 2) * X.size + 2 * self.n_leaders * X.shape[0]
        factors = (batch_size + n_labeled) * kept + 3 * n_labeled**2
        exchanges = (5 * batch_size + n_labeled + self.n_neighbours) * judged
        return int(8 * (copies + factors + exchanges))


class _Uncached(LazyMatrix):
    """For columns that are long, and read only once."""

    def columns(self, which: ArrayLike) -> Floats:
        return self._compute(np.asarray(which))


class LargeSearch:
    """One selection. Run `steps` to its end; the batch is then the last of ``moves``."""

    def __init__(
        self, sigma: Covariance, labeled: Ints, candidates: Ints, batch_size: int, effort: Effort
    ) -> None:
        self.moves: list[Move] = []
        self._sigma, self._labeled, self._b, self._effort = sigma, labeled, batch_size, effort
        n = sigma.X.shape[0]
        self._pool = np.setdiff1d(np.arange(n), labeled)
        self._labeled_factor = cholesky(sigma.within(labeled)) if labeled.size else np.eye(0)

        # One entry for each row of X.
        self._variances, self._rough_C = np.zeros(n), np.zeros(n)
        self._is_picked = np.zeros(n, dtype=bool)
        # One entry for each candidate still in the running; picks are positions among these.
        self._rows = candidates
        self._A_diagonal: Floats = np.zeros(len(candidates))
        self._ceilings = np.full(len(candidates), -np.inf)  # ln C_jj before any pick, once judged
        self._picks: list[int] = []

    def steps(self, *, exchange: bool) -> Iterator[float]:
        """Search, yielding about what share of the work is done."""
        stages: list[tuple[Callable[[], Iterator[float]], float]] = [
            (self._screen, 3),
            (self._condition_on_labeled, len(self._labeled) / 300),
            (self._add, self._b / 10),
            *[(self._exchange, self._b / 200)] * (self._effort.n_passes if exchange else 0),
        ]
        done, total = 0.0, sum(weight for _, weight in stages)
        for stage, weight in stages:
            yield from ((done + weight * share) / total for share in stage())
            done += weight

    def _screen(self) -> Iterator[float]:
        """Estimate every C_jj within its leaf. Each is a lower bound, so the largest is best."""
        rng, done = np.random.default_rng(0), 0
        for _ in range(self._effort.n_trees):
            for leaf in leaves(self._sigma.X, self._pool, self._effort.leaf_size, rng):
                block = self._sigma.within(leaf)
                self._variances[leaf] = block.diagonal()
                self._rough_C[leaf] = np.maximum(self._rough_C[leaf], precisions(block))
                done += len(leaf)
                yield done / (self._effort.n_trees * len(self._pool))
        self._near = Neighbourhoods(
            self._sigma, self._pool, self._variances, self._effort.n_neighbours
        )

    def _condition_on_labeled(self) -> Iterator[float]:
        """Find A_jj, and drop the least promising candidates if A's columns would cost too much."""
        for start in range(0, len(self._rows), _CHUNK):
            rows = self._rows[start : start + _CHUNK]
            left = self._variances[rows] - (self._explained(rows) ** 2).sum(axis=0)
            self._A_diagonal[start : start + _CHUNK] = np.maximum(left, TINY)
            yield start / len(self._rows)
        self._first_gains = np.log(self._A_diagonal) + np.log(self._rough_C[self._rows])
        n_kept = self._effort.n_kept(len(self._rows), len(self._labeled), self._b)
        self._keep(np.sort(_largest(self._first_gains, n_kept)))

    def _add(self) -> Iterator[float]:
        """Pick greedily, and then keep only the candidates that were judged on the way."""
        A = Residual(self._A(_Uncached), self._b)
        log_rough_C = np.log(self._rough_C[self._rows])
        nothing_picked = self._is_picked.copy()
        for _ in range(self._b):
            log_A = np.log(A.diagonal)
            unjudged = np.where(np.isinf(self._ceilings), log_A + log_rough_C, -np.inf)
            leaders = _largest(unjudged, self._effort.n_leaders)
            self._near.find(self._rows[leaders])
            for j in leaders:
                self._ceilings[j] = self._near.log_precision(self._rows[j], nothing_picked)

            best = self._best(log_A)
            A.condition_on(best)
            self._picks.append(best)
            self._is_picked[self._rows[best]] = True
            self._record()
            yield len(self._picks) / self._b
        judged = np.flatnonzero(np.isfinite(self._ceilings))
        self._left = A.diagonal[judged]  # A_jj given the picks
        self._keep(judged)

    def _exchange(self) -> Iterator[float]:
        """Put each pick back in turn, and take the best candidate given the others."""
        A = self._A(LazyMatrix)
        for i, leaving in enumerate(self._picks):
            left = np.maximum(self._left + _explained_by_one(A, self._picks, i), TINY)
            self._is_picked[self._rows[leaving]] = False
            self._picks[i] = entering = self._best(np.log(left), leaving)
            self._is_picked[self._rows[entering]] = True
            if entering != leaving:
                self._left = left - _explained_by_one(A, self._picks, i)
                self._record()
            yield (i + 1) / self._b

    def _best(self, log_A: Floats, holder: int | None = None) -> int:
        """Return the judged candidate of highest gain; a holder keeps its place in a tie.

        Picks only lower C_jj, so the search can stop once no ceiling is above the best gain.
        """

        def gain(j: int) -> float:
            return float(log_A[j]) + self._near.log_precision(self._rows[j], self._is_picked)

        bounds = np.where(self._is_picked[self._rows], -np.inf, log_A + self._ceilings)
        order = _largest(bounds, self._effort.n_leaders).tolist()
        best: int = order[0] if holder is None else holder
        for j in order:
            if bounds[j] <= gain(best) + TIE:
                break
            if gain(j) > gain(best) + TIE:
                best = j
        return best

    def _explained(self, rows: Ints) -> Floats:
        """Return E over the rows, where A = Σ − EᵀE."""
        across = self._sigma.between(rows, self._labeled).T
        return np.asarray(linalg.solve_triangular(self._labeled_factor, across, lower=True))

    def _A(self, kind: type[LazyMatrix]) -> LazyMatrix:
        rows = self._rows
        E = np.empty((len(self._labeled), len(rows)))
        for start in range(0, len(rows), _CHUNK):
            E[:, start : start + _CHUNK] = self._explained(rows[start : start + _CHUNK])
        return kind(
            self._A_diagonal,
            lambda which: self._sigma.between(rows, rows[which]) - E.T @ E[:, which],
        )

    def _keep(self, positions: Ints) -> None:
        self._picks = np.searchsorted(positions, self._picks).tolist()
        self._rows = self._rows[positions]
        self._A_diagonal, self._ceilings = self._A_diagonal[positions], self._ceilings[positions]

    def _record(self) -> None:
        gains = None if self.moves else frozen(self._first_gains)
        self.moves.append(Move(frozen(self._rows[self._picks]), np.nan, gains))


def _largest(values: Floats, count: int) -> Ints:
    """Return the positions of the largest values above −∞, largest first."""
    top = np.sort(np.argpartition(values, -min(count, len(values)))[-count:])
    top = top[values[top] > -np.inf]
    return top[np.argsort(-values[top], kind="stable")]


def _explained_by_one(K: LazyMatrix, picks: list[int], i: int) -> Floats:
    """Return by how much pick i lowers each K_jj, given the other picks: W_ij² / P_ii."""
    columns = K.columns(picks)
    unit = (np.arange(len(picks)) == i).astype(float)
    P_i = linalg.cho_solve((cholesky(columns[picks]), True), unit)
    return np.asarray((columns @ P_i) ** 2 / P_i[i])
