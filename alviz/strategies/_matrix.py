"""Guo's matrix partition, as a strategy."""

from dataclasses import dataclass

import numpy as np

from alviz._checks import check_number
from alviz._steps import Steps
from alviz.partition._kernels import KernelChoice, check_kernel
from alviz.partition._select_next import select_next
from alviz.partition._solve import check_options
from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool


@dataclass(kw_only=True, eq=False, repr=False)
class Matrix(Strategy):
    """Pick the batch that says most about the rest of the pool (Guo 2010, equation 6).

    It looks at which rows are labelled, never at their labels, so any number of classes will do.
    A candidate's utility is the rise in f from adding it to the earlier picks. Only "greedy"
    always picks the highest: the other methods judge the batch as a whole. On the large-pool path
    every pick has the same utilities: rough estimates of the gains before the first.

    Parameters
    ----------
    method, kernel, tau, noise
        As in `alviz.select_batch`.
    missing_label, random_state
        See `Strategy`.
    """

    _blind_until = np.inf
    _reason = "This row is unlike the labelled rows, and typical of many unlabelled ones."

    method: str = "swap"
    kernel: KernelChoice = "rbf"
    tau: float | None = None
    noise: float = 0.01

    @property
    def _name(self) -> str:
        return "Matrix" if self.method == "swap" else f"Matrix ({self.method})"

    def _check_settings(self) -> None:
        check_options(self.method, {})
        check_kernel(self.kernel, self.tau)
        check_number(self.noise, "noise")

    def _select_in_steps(self, pool: Pool, picks: Picks) -> Steps[None]:
        settings = self.kernel, self.tau, self.noise
        rows, gains = yield from select_next(
            pool.X, picks.size, pool.labeled, pool.candidates, self.method, settings, pool.rng
        )
        if not picks.keeps_utilities:
            picks.take_rows(rows, self._name)
            return
        for position in np.searchsorted(pool.candidates, rows).tolist():
            picks.take(position, next(gains))
