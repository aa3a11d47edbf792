"""Matrix partition to explore, and then among the rows that the learner is unsure of."""

from dataclasses import replace

import numpy as np

from alviz._checks import Ints
from alviz._steps import Steps
from alviz.strategies._matrix import Matrix
from alviz.strategies._pool import Picks, Pool, sample
from alviz.strategies._scoring import ScoringStrategy
from alviz.strategies._shortlist import N_EXPLORED, by_margin

SHORTLIST_PER_PICK = 3
MAX_UNLABELED = 1000
MAX_LABELED = 500


class MatrixMargin(ScoringStrategy):
    """Pick a diverse batch among the rows that the learner is unsure of.

    It is `Matrix` until 20 rows have a label, and then `Matrix` among the 3 × `batch_size` rows of
    smallest margin. The margin is the gap between the two likeliest classes' probabilities.
    The shortlist keeps the batch near the boundary, and `Matrix` keeps it diverse. Guo (2010,
    section 4) does the same for texts. In a large pool `Matrix` sees the shortlist, a random 1,000
    unlabelled rows and a random 500 labelled ones.

    `Matrix` prefers typical rows, and so would pass over a rare class. While some class has under a
    fifth of an equal share of the labels, the batch is therefore simply that of smallest margin.
    Any number of classes.

    ``learner``, ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _blind_until = N_EXPLORED
    _name = "Matrix-margin"
    _reason = Matrix._reason

    def _select_in_steps(self, pool: Pool, picks: Picks) -> Steps[None]:
        if len(pool.labeled) >= N_EXPLORED:
            listed = by_margin(self.learner, SHORTLIST_PER_PICK, pool, picks)
            if picks.is_full:
                return
        else:
            size = max(MAX_UNLABELED, SHORTLIST_PER_PICK * picks.size)
            listed = sample(np.arange(len(pool.candidates)), size, pool.rng)
        yield
        small = _cut_down(pool, pool.candidates[listed])
        chosen = Picks(small, picks.size, keep_utilities=picks.keeps_utilities)
        yield from Matrix()._select_in_steps(small, chosen)

        picks.restrict_to(listed)
        gains = np.zeros(len(pool.candidates))
        for step, position in enumerate(chosen.positions):
            if picks.keeps_utilities:
                gains[listed] = chosen.utilities[step]
            picks.take(int(listed[position]), gains)


def _cut_down(pool: Pool, candidates: Ints) -> Pool:
    """Return a pool of these candidates and a sample of the other rows."""
    others = np.setdiff1d(pool.unlabeled, candidates)
    others = sample(others, max(MAX_UNLABELED - len(candidates), 0), pool.rng)
    rows = np.sort(np.r_[candidates, others, sample(pool.labeled, MAX_LABELED, pool.rng)])
    return replace(
        pool, X=pool.X[rows], codes=pool.codes[rows], candidates=np.searchsorted(rows, candidates)
    )
