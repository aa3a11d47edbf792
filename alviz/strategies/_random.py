"""The baseline that every strategy should beat."""

from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool


class Random(Strategy):
    """Pick uniformly at random, without replacement. Any number of classes.

    ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _scores_rows_alone = True
    _reason = "This row was drawn at random."

    def _select(self, pool: Pool, picks: Picks) -> None:
        # One draw per row of X, so that asking again with one seed walks one shuffled order.
        picks.take_top(next(pool.lots.for_rows(pool))[pool.candidates])
