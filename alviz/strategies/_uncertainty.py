"""Uncertainty sampling."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from alviz._checks import Floats, check_choice
from alviz.strategies._learner import check_confidence, probabilities
from alviz.strategies._pool import Pool, Utility
from alviz.strategies._scoring import ScoringStrategy

MEASURES = ("least_confident", "margin", "entropy")


@dataclass(kw_only=True, eq=False, repr=False)
class Uncertainty(ScoringStrategy):
    """Pick the rows that the learner is least sure of (Lewis and Gale 1994).

    Nothing keeps a batch diverse. Any number of classes; for two, the measures agree. If the
    learner has no `predict_proba`, a softmax of `decision_function` stands in.

    Parameters
    ----------
    measure : {"least_confident", "margin", "entropy"}
        With class probabilities p₁ ≥ p₂ ≥ …: 1 − p₁, or 1 − (p₁ − p₂), or −Σ p ln p.
    learner, missing_label, random_state
        See `Strategy`.
    """

    _scores_rows_alone = True
    _reason = "The model is unsure of this row's class."

    measure: str = "least_confident"

    @property
    def _name(self) -> str:
        return "Uncertainty" if self.measure == MEASURES[0] else f"Uncertainty ({self.measure})"

    def _check_settings(self) -> None:
        check_choice(self.measure, "measure", MEASURES)
        check_confidence(self.learner)

    def _utility(self, pool: Pool) -> Utility:
        model = self._fit(pool)
        return Utility(lambda rows: uncertainty(probabilities(model, rows), self.measure))


def uncertainty(p: Floats, measure: str) -> Floats:
    """Return one score for each row of class probabilities."""
    if measure == "entropy":
        return np.asarray(entr(p).sum(axis=1))
    second, first = np.sort(p, axis=1)[:, -2:].T
    return np.asarray(1 - first if measure == "least_confident" else 1 - (first - second))
