"""A batch whose Fisher information stands in for the pool's."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from alviz._checks import check_number
from alviz._limits import require_memory
from alviz.partition._kernels import dense
from alviz.strategies._base import Strategy
from alviz.strategies._learner import fit_learner, logistic
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._scoring import fell_back


@dataclass(kw_only=True, eq=False, repr=False)
class Fisher(Strategy):
    """A reconstruction of Hoi, Jin, Zhu and Lyu (2006). Two classes only.

    With rows scaled to unit length and w = π(1 − π) from logistic regression, it greedily
    maximises, over the unlabelled rows i,

        Σᵢ wᵢ / δ − Σ_{i ∉ S} wᵢ / (δ + Σ_{j ∈ S} wⱼ (xᵢ·xⱼ)²).

    A candidate's utility is the rise that it would bring.

    Parameters
    ----------
    delta : float
        δ, the smoothing.
    C : float
        The logistic regression's inverse regularisation.
    missing_label, random_state
        See `Strategy`.
    """

    _two_classes_only = True
    _reason = "The model is unsure of this row, and of many that resemble it."

    delta: float = 0.01
    C: float = 1.0

    def _check_settings(self) -> None:
        check_number(self.delta, "delta", strict=True)
        check_number(self.C, "C", strict=True)

    def _select(self, pool: Pool, picks: Picks) -> None:
        if fell_back(self, pool, picks):
            return
        own = np.searchsorted(pool.unlabeled, pool.candidates)  # each candidate's i
        require_memory(
            3 * 8 * len(own) * len(pool.unlabeled),
            "Fisher's table of candidates by unlabelled rows",
            "Pass fewer candidates, or use Matrix, which scales to large pools.",
        )
        model = fit_learner(logistic(self.C), pool.X[pool.labeled], pool.labels, pool.rng)
        rows = pool.X[pool.unlabeled]
        w = model.predict_proba(rows).prod(axis=1)
        unit = normalize(rows)
        cover = w[own, None] * dense(unit[own] @ unit.T) ** 2  # wⱼ (xᵢ·xⱼ)², as [j, i]
        cover[np.arange(len(own)), own] = np.inf  # a picked row's own term leaves the sum
        covered = np.full(len(w), float(self.delta))
        scratch = np.empty_like(cover)
        while not picks.is_full:
            left_after = np.reciprocal(np.add(covered, cover, out=scratch), out=scratch) @ w
            pick = picks.take_best((w / covered).sum() - left_after)
            covered += cover[pick]
