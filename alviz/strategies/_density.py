"""Information density: uncertainty, weighted against outliers."""

from dataclasses import dataclass

import numpy as np

from alviz._checks import Floats, Matrix, check_number
from alviz.partition._kernels import check_kernel, cross_kernel, median_tau
from alviz.strategies._learner import probabilities
from alviz.strategies._pool import Pool, Utility, sample
from alviz.strategies._scoring import ScoringStrategy
from alviz.strategies._uncertainty import uncertainty

MAX_SAMPLE = 1000
BLOCK = 2000  # rows compared with the sample at once, which bounds the memory


@dataclass(kw_only=True, eq=False, repr=False)
class Density(ScoringStrategy):
    """Pick the rows that are both uncertain and typical (Settles and Craven 2008).

    The utility is H(y | x) · (mean over the unlabelled rows z of exp(−‖x − z‖² / τ²))^β, where H
    is the entropy. In a large pool, a random 1,000 rows stand for the others. Nothing keeps a
    batch diverse. Any number of classes.

    Parameters
    ----------
    beta : float
        β; at 0 this is uncertainty sampling.
    tau : float, optional
        τ. By default τ² is the median non-zero squared distance.
    learner, missing_label, random_state
        See `Strategy`.
    """

    _reason = "The model is unsure of this row, and many unlabelled rows resemble it."

    beta: float = 1.0
    tau: float | None = None

    def _check_settings(self) -> None:
        super()._check_settings()
        check_number(self.beta, "beta")
        check_kernel("rbf", self.tau)

    def _utility(self, pool: Pool) -> Utility:
        model = self._fit(pool)
        others = pool.X[sample(pool.unlabeled, MAX_SAMPLE, pool.rng)]
        every_row = np.arange(len(pool.codes))
        tau = self.tau or median_tau(pool.X[sample(every_row, MAX_SAMPLE, pool.rng)])

        def information_density(rows: Matrix) -> Floats:
            blocks = (rows[start : start + BLOCK] for start in range(0, rows.shape[0], BLOCK))
            density = np.hstack([cross_kernel(b, others, "rbf", tau).mean(axis=1) for b in blocks])
            return np.asarray(
                uncertainty(probabilities(model, rows), "entropy") * density**self.beta
            )

        return Utility(information_density)
