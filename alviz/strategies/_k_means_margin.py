"""Typical rows first, and then typical ones among those that the learner is unsure of."""

from alviz.strategies._k_means import KMeans, take_centres
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._scoring import ScoringStrategy
from alviz.strategies._shortlist import N_EXPLORED, by_margin

SHORTLIST_PER_PICK = 5


class KMeansMargin(ScoringStrategy):
    """Cluster the rows that the learner is unsure of, and pick one of each (Zhdanov 2019).

    It is `KMeans` until 20 rows have a label. Then it takes the 5 × `batch_size` rows of smallest
    margin, makes `batch_size` clusters of them, and picks the row nearest each centre. The margin
    is the gap between the two likeliest classes' probabilities. While some class has under a fifth
    of an equal share of the labels, the margin alone chooses. Any number of classes.

    ``learner``, ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _blind_until = N_EXPLORED
    _name = "k-means-margin"
    _reason = KMeans._reason

    def _select(self, pool: Pool, picks: Picks) -> None:
        if len(pool.labeled) < N_EXPLORED:
            KMeans()._select(pool, picks)
            return
        listed = by_margin(self.learner, SHORTLIST_PER_PICK, pool, picks)
        if not picks.is_full:
            take_centres(pool, picks, listed, labeled=pool.labeled[:0])
