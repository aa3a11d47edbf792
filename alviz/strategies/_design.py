"""Transductive experimental design."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from alviz._checks import check_number
from alviz._limits import require_memory
from alviz.partition._kernels import KernelChoice, check_kernel, covariance
from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool


@dataclass(kw_only=True, eq=False, repr=False)
class Design(Strategy):
    """A reconstruction of the sequential design of Yu, Bi and Tresp (2006).

    With E the unlabelled rows, pick the largest ‖K_Ej‖² / (K_jj + μ), which is how much labelling
    j lowers their total variance; then deflate, K ← K − K_·j K_j· / (K_jj + μ). K starts out
    deflated by the labelled rows. Their labels are not used, so any number of classes will do.

    Parameters
    ----------
    mu : float
        μ, the ridge.
    kernel, tau
        As in `alviz.select_batch`.
    missing_label, random_state
        See `Strategy`.
    """

    _blind_until = np.inf
    _reason = "This row's label would say much about the other unlabelled rows."

    mu: float = 0.01
    kernel: KernelChoice = "rbf"
    tau: float | None = None

    def _check_settings(self) -> None:
        check_number(self.mu, "mu", strict=True)
        check_kernel(self.kernel, self.tau)

    def _select(self, pool: Pool, picks: Picks) -> None:
        require_memory(
            3 * 8 * len(pool.codes) ** 2,
            f"Design's kernel on {len(pool.codes):,} rows",
            "Use a sample of the rows, or Matrix.",
        )
        K = covariance(pool.X, self.kernel, self.tau, noise=0)
        L, E = pool.labeled, pool.unlabeled
        own = np.searchsorted(E, pool.candidates)  # each candidate's row among E
        try:
            factor = linalg.cholesky(K[np.ix_(L, L)] + self.mu * np.eye(len(L)), lower=True)
        except linalg.LinAlgError as error:
            raise ValueError(
                "kernel + mu·I is not positive definite. Raise mu, scale X, or check the kernel."
            ) from error
        explained = linalg.solve_triangular(factor, K[np.ix_(L, E)], lower=True)
        K = K[np.ix_(E, pool.candidates)] - explained.T @ explained[:, own]
        while not picks.is_full:
            variance = K[own, np.arange(len(own))].clip(min=0) + self.mu
            j = picks.take_best(np.einsum("ij,ij->j", K, K) / variance)
            K -= np.outer(K[:, j], K[own[j]] / variance[j])
