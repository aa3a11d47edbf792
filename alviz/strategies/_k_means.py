"""Typical rows: the one nearest the centre of each cluster."""

import numpy as np
from scipy import sparse

from alviz._checks import Floats, Ints
from alviz._limits import require_memory
from alviz.partition._kernels import squared_distances
from alviz.strategies._base import Strategy
from alviz.strategies._pool import TIE, Picks, Pool, sample

MAX_CANDIDATES = 1000
MAX_LABELED = 300
MAX_ITERATIONS = 50


class KMeans(Strategy):
    """Cluster the rows by k-means, and pick the row nearest each centre.

    There is a cluster for each pick and for each labelled row. The batch comes from the largest
    clusters that hold no label, as in Hacohen et al. (2022), so that later batches go to new
    places. The utility falls with the squared distance to their centres. In a large pool, a
    random 1,000 candidates and 300 labelled rows are clustered. Any number of classes.

    ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _blind_until = np.inf
    _name = "k-means"
    _reason = "This row is typical of a group of rows that has no label yet."

    def _select(self, pool: Pool, picks: Picks) -> None:
        size = max(MAX_CANDIDATES, 3 * picks.size)
        listed = sample(np.arange(len(pool.candidates)), size, pool.rng)
        take_centres(pool, picks, listed, sample(pool.labeled, MAX_LABELED, pool.rng))


def take_centres(pool: Pool, picks: Picks, listed: Ints, labeled: Ints) -> None:
    """Cluster the candidates at the listed positions with some labelled rows, and fill picks."""
    X = pool.X[np.r_[labeled, pool.candidates[listed]]]
    require_memory(
        4 * 8 * X.shape[0] ** 2, f"Clustering {X.shape[0]:,} rows", "Ask for a smaller batch."
    )
    D = squared_distances(X, X)
    D /= D.max() or 1  # so that one tolerance for ties suits any unit
    clusters, to_centres = lloyd(D, seeds(D, len(labeled), picks.size))
    sizes = np.bincount(clusters, minlength=to_centres.shape[1])
    sizes[clusters[: len(labeled)]] = -1
    wanted = to_centres[len(labeled) :, np.argsort(-sizes, kind="stable")[: picks.size]]

    picks.restrict_to(listed)
    utilities = np.zeros(len(pool.candidates))
    while not picks.is_full:
        utilities[listed] = -wanted.min(axis=1)
        row = np.searchsorted(listed, picks.take_best(utilities))
        wanted = np.delete(wanted, _first_least(wanted[row]), axis=1)


def seeds(D: Floats, n_labeled: int, count: int) -> list[int]:
    """Start from the first rows, and add those that most lower the squared distance to a seed."""
    chosen = list(range(n_labeled))
    nearest = D[:n_labeled].min(axis=0, initial=1)
    costs = np.minimum(D, nearest).sum(axis=1)  # the total, if this row were a seed too
    for _ in range(count):
        costs[chosen] = np.inf
        chosen.append(int(_first_least(costs)))
        moved = np.flatnonzero(D[chosen[-1]] < nearest)
        costs -= np.minimum(D[:, moved], nearest[moved]).sum(axis=1)
        nearest[moved] = D[chosen[-1], moved]
        costs += np.minimum(D[:, moved], nearest[moved]).sum(axis=1)
    return chosen


def lloyd(D: Floats, seeds: list[int]) -> tuple[Ints, Floats]:
    """Return each row's cluster, and its squared distance to each centre.

    It works from the squared distances D between rows, and breaks ties by order, so that sparse
    rows, dense rows and the browser all find the same clusters. A row's squared distance to a
    centre is its mean one to the members, less half the members' mean one to each other.
    """
    to_centres, rows = D[:, seeds], np.arange(len(D))
    clusters = np.full(len(D), -1)
    for _ in range(MAX_ITERATIONS):
        before, clusters = clusters, _first_least(to_centres)
        if np.array_equal(before, clusters):
            break
        sizes = np.bincount(clusters, minlength=len(seeds))
        shares = sparse.csr_array((1 / sizes[clusters], (clusters, rows)), (len(seeds), len(D)))
        to_members = (shares @ D).T
        moved = to_members - shares @ to_members[rows, clusters] / 2
        to_centres = np.where(sizes > 0, moved, to_centres)  # an empty cluster's centre stays
    return clusters, to_centres


def _first_least(values: Floats) -> Ints:
    return np.asarray((values <= values.min(axis=-1, keepdims=True) + TIE).argmax(axis=-1))
