"""Farthest-first traversal, which also stands in while a classifier cannot be fitted."""

import numpy as np
from scipy import sparse

from alviz._checks import Floats, Matrix
from alviz.partition._kernels import squared_distances
from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool

BLOCK = 2000  # rows measured at once, which bounds the memory


class KCenter(Strategy):
    """Pick the row farthest from all labelled and picked rows (greedy k-centre).

    Gonzalez (1985), which Sener and Savarese (2018) use to choose a core-set. With nothing
    labelled, the first pick is the row nearest the mean. Any number of classes.

    ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _blind_until = np.inf
    _scores_rows_alone = True
    _reason = "This row is far from every labelled row."

    def _select(self, pool: Pool, picks: Picks) -> None:
        rows, labeled = pool.X[pool.candidates], pool.X[pool.labeled]
        if pool.labeled.size:
            nearest = _distances_to_nearest(rows, labeled)
        else:
            mean = np.reshape(pool.X.mean(axis=0), (1, -1))
            centre = sparse.csr_array(mean) if sparse.issparse(rows) else mean
            first = picks.take_best(-_distances_to_nearest(rows, centre))
            nearest = _distances_to_nearest(rows, rows[[first]])
        while not picks.is_full:
            pick = picks.take_best(nearest)
            nearest = np.minimum(nearest, _distances_to_nearest(rows, rows[[pick]]))


def _distances_to_nearest(rows: Matrix, others: Matrix) -> Floats:
    blocks = (rows[start : start + BLOCK] for start in range(0, rows.shape[0], BLOCK))
    least = np.hstack([squared_distances(block, others).min(axis=1) for block in blocks])
    return np.asarray(np.sqrt(least))
