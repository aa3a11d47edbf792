"""What the strategies that fit a learner share: scoring rows, and doing without while they must."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from alviz._checks import Ints
from alviz.strategies._base import Strategy
from alviz.strategies._k_center import KCenter
from alviz.strategies._learner import CannotFit, check_confidence, check_fits, fit_learner
from alviz.strategies._pool import Picks, Pool, Utility, sample


@dataclass(kw_only=True, eq=False, repr=False)
class ScoringStrategy(Strategy):
    """A strategy with a learner. Unless it overrides `_select`, its batch is the top `_utility`."""

    learner: Any = None

    def _utility(self, pool: Pool) -> Utility:
        raise NotImplementedError

    def _check_settings(self) -> None:
        check_confidence(self.learner)

    def _fit(self, pool: Pool) -> Any:
        return fit_learner(self.learner, pool.X[pool.labeled], pool.labels, pool.rng)

    def _select(self, pool: Pool, picks: Picks) -> None:
        if fell_back(self, pool, picks):
            return
        with falling_back(self, self.learner, pool, picks):
            picks.utility = utility = self._utility(pool)
            scored: Ints = np.arange(len(pool.candidates))
            if utility.most_rows is not None:
                scored = sample(scored, max(utility.most_rows, picks.size), pool.rng)
            scores = np.zeros(len(pool.candidates))
            scores[scored] = utility.of(pool.X[pool.candidates[scored]])
            picks.restrict_to(scored)
            picks.take_top(scores)


def fall_back(cause: str, pool: Pool, picks: Picks) -> None:
    """Fill picks by k-centre, and note why."""
    picks.notes.append(f"{cause} It fell back to KCenter, which spreads the batch out.")
    picks.reason = KCenter._reason
    KCenter()._select(pool, picks)


def fell_back(strategy: Strategy, pool: Pool, picks: Picks) -> bool:
    """Fall back if fewer than two classes have a label, and tell whether that was so."""
    if (found := len(pool.classes)) < 2:
        cause = f"{strategy._name} needs labels from two classes, and y has {found} so far."
        fall_back(cause, pool, picks)
    return found < 2


@contextmanager
def falling_back(strategy: Strategy, learner: Any, pool: Pool, picks: Picks) -> Iterator[None]:
    """Fall back if the learner cannot be fitted yet. One that never could be is refused."""
    try:
        yield
    except CannotFit as error:
        check_fits(learner, pool.X, pool.classes)
        n_labels = len(pool.labeled)
        cause = f"{strategy._name} cannot fit its learner on {n_labels} labels ({error.__cause__})."
        fall_back(cause, pool, picks)
