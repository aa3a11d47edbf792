"""Choosing only among the rows that the learner is unsure of, as in Guo's section 4."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from alviz._checks import Ints
from alviz._steps import Steps
from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._uncertainty import Uncertainty

N_EXPLORED = 20  # labels before the learner is trusted
SCARCE_SHARE = 1 / 5


@dataclass(kw_only=True, eq=False, repr=False)
class Shortlist(Strategy):
    """Let a strategy choose only among the candidates of highest entropy under the learner."""

    strategy: Strategy = field(kw_only=False)
    size: int = field(kw_only=False)
    learner: Any = None

    def _select_in_steps(self, pool: Pool, picks: Picks) -> Steps[None]:
        ranking = Uncertainty(measure="entropy", learner=self.learner)
        listed = _shortlist(ranking, self.size, pool, picks)
        narrowed = replace(pool, candidates=pool.candidates[listed])
        chosen = Picks(narrowed, picks.size, keep_utilities=False)
        yield from self.strategy._select_in_steps(narrowed, chosen)
        picks.take_rows(pool.candidates[listed[chosen.positions]], self._name)


def by_margin(learner: Any, per_pick: int, pool: Pool, picks: Picks) -> Ints:
    """Return the positions of the candidates of smallest margin, for a diverse batch among them.

    Diversity would pass over a rare class, so while a class is scarce this fills picks itself.
    """
    margin = Uncertainty(measure="margin", learner=learner)
    counts = np.bincount(pool.codes[pool.labeled], minlength=2)  # a second class may be unseen
    if counts.min() < SCARCE_SHARE * counts.mean():
        picks.reason = margin._reason
        margin._select(pool, picks)
        return np.sort(picks.positions)
    listed = _shortlist(margin, per_pick * picks.size, pool, picks)
    picks.reason = picks.reason or (
        "The model is unsure of this row's class, and it is unlike the rest of its batch."
    )
    return listed


def _shortlist(ranking: Strategy, size: int, pool: Pool, picks: Picks) -> Ints:
    """Return the positions of the ranking's best candidates: at least enough to fill picks."""
    best = Picks(pool, min(max(size, picks.size), len(pool.candidates)), keep_utilities=False)
    ranking._select(pool, best)
    picks.notes += best.notes
    picks.reason = best.reason
    return np.sort(best.positions)
