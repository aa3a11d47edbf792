"""Any strategy's utility, at the rows and at places between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from alviz._checks import Floats, Matrix, check_matrix
from alviz._labels import label_array
from alviz._steps import finish
from alviz.strategies._adapters import Function
from alviz.strategies._base import Choice, Strategy, choose
from alviz.strategies._pool import Lots, stacked
from alviz.strategies._random import Random


@dataclass(frozen=True, eq=False)
class UtilityMap:
    """What a strategy wants next. The utilities are those by which it made its first pick."""

    picks: list[int]  # empty if every row has a label
    rows: Floats  # each row's utility; NaN where it cannot be picked
    points: Floats  # each point's utility
    is_exact: bool  # if False, each point has the utility of the nearest row that has one
    members: tuple[Any, ...]  # the fitted committee, if there is one


def utility_map(
    strategy: Strategy,
    X: Any,
    y: Any,
    points: Any = None,
    *,
    batch_size: int = 1,
    lots: Lots | None = None,
) -> UtilityMap:
    """Return the strategy's next batch and its utilities. The points do not join the pool."""
    X = check_matrix(X)
    points = X[:0] if points is None or not np.shape(points)[0] else check_matrix(points, "points")
    choice = finish(choose(strategy, X, y, None, batch_size, utilities=True, lots=lots))
    if not len(choice.rows):
        nothing = np.full(X.shape[0], np.nan), np.full(points.shape[0], np.nan)
        return UtilityMap([], *nothing, False, ())
    rows = choice.utilities[0]
    values = _at_points(strategy, choice, X, y, points) if points.shape[0] else np.empty(0)
    is_exact = values is not None
    if values is None:
        scored = np.flatnonzero(~np.isnan(rows))
        values = rows[scored[pairwise_distances_argmin(points, X[scored])]]
    members = choice.utility.members if choice.utility else ()
    return UtilityMap(choice.rows.tolist(), rows, values, is_exact, members)


def _at_points(
    strategy: Strategy, choice: Choice, X: Matrix, y: Any, points: Matrix
) -> Floats | None:
    """Return the points' own utilities; None if they have none, or if that would take long."""
    if utility := choice.utility:
        is_quick = utility.most_rows is None or points.shape[0] <= utility.most_rows
        return utility.of(points) if is_quick else None
    is_worth_trying = strategy._scores_rows_alone or isinstance(strategy, Function)
    if not is_worth_trying or isinstance(strategy, Random):
        return None
    # Add the points to the pool, and trust the result if that left the rows' utilities alone.
    labels = np.r_[label_array(y).astype(object), np.full(points.shape[0], None)]
    joined = stacked(X, points, "points", "X")
    try:
        steps = choose(strategy, joined, labels, utilities=True, avoid_copies=False)
        of_rows, of_points = np.split(finish(steps).utilities[0], [X.shape[0]])
    except Exception:  # noqa: BLE001 - a function may be written for exactly these rows
        return None
    before = choice.utilities[0]
    is_unchanged = np.allclose(of_rows[~np.isnan(before)], before[~np.isnan(before)])
    is_only_a_pick = np.nansum(np.abs(of_rows)) == 1 and not of_points.any()
    return of_points if is_unchanged and not is_only_a_pick else None
