r"""The objective f(Q) = ln|Σ over L ∪ Q| + ln|Σ over U \ Q| (equation 6), made cheap to evaluate.

With A = Σ_UU − Σ_UL Σ_LL⁻¹ Σ_LU and C = (Σ_UU)⁻¹,

    f(Q) = ln|Σ_LL| + ln|Σ_UU| + ln|A_QQ| + ln|C_QQ|,

so after one factorisation only b × b determinants remain.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.linalg import blas, lapack

from alviz._checks import Floats, Ints, check_positions, frozen
from alviz.papers.guo2010 import log_det

TIE = 1e-9  # log-determinants closer than this count as equal


def first_largest(values: Floats) -> int:
    """Return the first flat position that ties for the maximum, so round-off decides nothing."""
    return int(np.argmax(values >= values.max() - TIE))


class LazyMatrix:
    """A symmetric matrix whose columns are computed when first read: most never are."""

    def __init__(self, diagonal: Floats, compute: Callable[[Ints], Floats]) -> None:
        self.diagonal = diagonal
        self._compute = compute
        self._known: dict[int, Floats] = {}

    def columns(self, which: ArrayLike) -> Floats:
        """Return the given columns, side by side."""
        wanted = np.asarray(which, dtype=np.intp).tolist()
        if new := [j for j in wanted if j not in self._known]:
            self._known.update(zip(new, self._compute(np.array(new)).T, strict=True))
        return np.array([self._known[j] for j in wanted]).reshape(-1, len(self.diagonal)).T

    @cached_property
    def full(self) -> Floats:
        """The whole matrix."""
        return self._compute(np.arange(len(self.diagonal)))


class Objective:
    """f as constant + ln|A_QQ| + ln|C_QQ|, which is all that greedy and swap need.

    Solvers number the candidates from 0 and call a set of such numbers ``picks``;
    ``candidates[picks]`` are rows of Σ. A and C are cut to the candidates.
    """

    def __init__(self, candidates: Ints, constant: float, A: LazyMatrix, C: LazyMatrix) -> None:
        self.candidates, self.constant, self.A, self.C = candidates, constant, A, C

    def value(self, picks: ArrayLike) -> float:
        """Return f for a set of candidates, given by their numbers."""
        picks = np.asarray(picks, dtype=np.intp)
        return self.constant + sum(log_det(K.columns(picks)[picks]) for K in (self.A, self.C))

    def objective(self, rows: ArrayLike) -> float:
        """Return f for a set of candidates, given by their rows."""
        return self.value(np.searchsorted(self.candidates, np.asarray(rows)))


class Problem(Objective):
    """One selection problem, factorised from Σ."""

    def __init__(
        self, sigma: Floats, labeled: ArrayLike | None = None, candidates: ArrayLike | None = None
    ) -> None:
        self.sigma = sigma
        self.labeled: Ints = frozen(check_positions(labeled, "labeled", len(sigma)))
        self.pool: Ints = frozen(np.setdiff1d(np.arange(len(sigma)), self.labeled))
        rows = frozen(check_candidates(candidates, self.pool, len(sigma)))
        self.columns: Ints = np.searchsorted(self.pool, rows)  # their columns in M

        u = len(self.pool)
        order = np.concatenate([self.pool, self.labeled])  # equation 7
        whole = cholesky(sigma.take(order, 0).take(order, 1) if self.labeled.size else sigma.copy())
        logs = 2 * np.log(whole.diagonal())
        labeled_factor = cholesky(sigma[np.ix_(self.labeled, self.labeled)])
        self.log_det_sigma = float(logs.sum())
        self.log_det_pool = float(logs[:u].sum())
        self.log_det_labeled = 2 * float(np.log(labeled_factor.diagonal()).sum())

        # Σ_UL Σ_LL⁻¹ Σ_LU = explainedᵀ explained, and C = inverse_factorᵀ inverse_factor.
        self.explained: Floats = linalg.solve_triangular(
            labeled_factor, sigma[np.ix_(self.labeled, self.pool)], lower=True
        )
        self.inverse_factor: Floats = (
            lapack.dtrtri(whole[:u, :u], lower=True, overwrite_c=True)[0] if u else whole[:0, :0]
        )
        A = _conditional(sigma, rows, self.explained[:, self.columns])
        C = _precision(self.inverse_factor, self.columns)
        super().__init__(rows, self.log_det_labeled + self.log_det_pool, A, C)

    def information(self, objective: float) -> float:
        """Return the mutual information (equation 5), in nats, that a value of f stands for."""
        return (objective - self.log_det_sigma) / 2

    def random_objectives(
        self, batch_size: int, n_batches: int, rng: np.random.Generator
    ) -> Floats:
        """Return f for batches drawn uniformly."""
        picks = np.array(
            [rng.choice(len(self.candidates), batch_size, replace=False) for _ in range(n_batches)]
        )
        blocks = [K.full[picks[:, :, None], picks[:, None, :]] for K in (self.A, self.C)]
        return np.asarray(self.constant + np.linalg.slogdet(blocks).logabsdet.sum(axis=0))


def check_candidates(candidates: ArrayLike | None, pool: Ints, n_rows: int) -> Ints:
    """Return the rows that may be picked: the given ones, or the whole pool."""
    if candidates is None:
        return pool
    rows = check_positions(candidates, "candidates", n_rows)
    if (taken := np.setdiff1d(rows, pool)).size:
        raise ValueError(
            f"candidates includes row {taken[0]}, which is already labelled. "
            "Leave labelled rows out of candidates."
        )
    return rows


def cholesky(scratch: Floats) -> Floats:
    """Return the lower factor of a block of Σ, which is overwritten, or explain why it has none."""
    if not scratch.size:
        return scratch
    variances = scratch.diagonal().copy()
    # The transpose of a symmetric array is the same matrix in the order LAPACK overwrites.
    factor, failed = lapack.dpotrf(scratch.T, lower=True, overwrite_a=True)
    if failed or (factor.diagonal() ** 2 < 1e-12 * variances).any():
        raise ValueError(
            "Σ = kernel + noise·I is not a usable covariance: it is not positive definite. "
            "If points repeat, features are very large or the kernel was computed in float32, "
            "raise noise or scale X. If you gave the kernel, check that it holds similarities, "
            "not distances, and has no negative eigenvalue."
        )
    return np.asarray(factor)


def _conditional(sigma: Floats, rows: Ints, explained: Floats) -> LazyMatrix:
    return LazyMatrix(
        sigma.diagonal()[rows] - (explained**2).sum(axis=0),
        lambda which: sigma[np.ix_(rows[which], rows)].T - explained.T @ explained[:, which],
    )


def _precision(inverse_factor: Floats, columns: Ints) -> LazyMatrix:
    def compute(which: Ints) -> Floats:
        right = inverse_factor[:, columns[which]]
        if len(which) == 1:  # the matrix routine would first repack the whole factor
            product = blas.dtrmv(inverse_factor, right[:, 0], lower=True, trans=True)[:, None]
        else:
            product = blas.dtrmm(1.0, inverse_factor, right, lower=True, trans_a=True)
        return np.asarray(product[columns])

    return LazyMatrix(np.einsum("ij,ij->j", inverse_factor, inverse_factor)[columns], compute)


def gain_share(objective: float, random_mean: float, best: float) -> float:
    """Return 0 for the mean of random batches, 1 for the best batch known, linearly between."""
    if best - random_mean <= TIE:  # every batch is as good as any other
        return 1.0
    return (objective - random_mean) / (best - random_mean)
