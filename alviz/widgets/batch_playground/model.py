"""The playground's points: a sample of the data, the user's edits to it, and its scores."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from alviz._checks import Bools, Floats, Ints, check_int, check_number
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.partition._kernels import covariance, median_tau, squared_distances
from alviz.partition._problem import Problem
from alviz.partition._solvers.greedy import greedy
from alviz.plots._projection import project, with_depth
from alviz.plots._solver_steps import neighbour_order
from alviz.widgets.kit.data import sample_features
from alviz.widgets.partition_kit.base import sample_rows

MAX_BATCH = 12
# Fixed numbers from 0 to 1, so that the random batches stay the same ones while a point is dragged.
RANDOM_DRAWS = np.random.default_rng(0).random((300, MAX_BATCH), dtype=np.float32)
MAX_POINTS = 250  # the browser inverts Σ for every frame of a drag
MAX_LABELED = 50


@dataclass(frozen=True, eq=False)
class Board:
    """Points, of which the first two coordinates are drawn. A batch is a list of their places."""

    points: Floats
    is_labeled: Bools
    tau: float
    noise: float

    @cached_property
    def problem(self) -> Problem:
        """The selection problem on these points."""
        return Problem(covariance(self.points, "rbf", self.tau, self.noise), self.is_labeled)

    @cached_property
    def order(self) -> Ints:
        """The places in an order in which neighbours are adjacent."""
        return neighbour_order(self.points[:, :2])

    def information(self, batch: Ints) -> float:
        """Return the mutual information between L ∪ Q and the rest (equation 5), in nats."""
        problem = self.problem
        return problem.information(problem.objective(batch) if len(batch) else problem.constant)

    def entropy(self, is_chosen: Bools) -> float:
        """Return the joint entropy of some points (equation 4), in nats."""
        block = self.problem.sigma[np.ix_(is_chosen, is_chosen)]
        return float(np.linalg.slogdet(2 * math.pi * math.e * block).logabsdet) / 2

    def greedy_batch(self, size: int) -> Ints:
        """Return the batch that greedy builds."""
        return greedy(self.problem, size)[-1].indices

    def random_information(self, size: int) -> Floats:
        """Return the information of one uniform batch for each row of RANDOM_DRAWS."""
        values = []
        for draws in RANDOM_DRAWS.astype(float):
            order = self.problem.pool.copy()
            for i in range(size):  # the first steps of a Fisher–Yates shuffle
                j = i + int(draws[i] * (len(order) - i))
                order[[i, j]] = order[[j, i]]
            values.append(self.information(order[:size]))
        return np.array(values)

    def crowded_batch(self, size: int) -> Ints:
        """Return a redundant batch: an unlabelled point on the left, and its nearest neighbours."""
        pool = np.flatnonzero(~self.is_labeled)
        points = self.points[pool]
        distances = squared_distances(points, points)
        # An outlier is a poor pick for another reason, so the point needs a close neighbour.
        gaps = np.where(np.eye(len(pool), dtype=bool), np.inf, distances).min(axis=1)
        first = np.where(gaps <= np.quantile(gaps, 0.75), points[:, 0], np.inf).argmin()
        return pool[np.argsort(distances[first], kind="stable")[:size]]


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows on show, before any is moved."""

    name: str
    total: int  # how many rows the data has
    n_features: int
    axes: tuple[str, str]
    rows: Ints
    labels: list[Any]  # the user's name for each row
    points: Floats
    is_labeled: Bools
    median_tau: float

    @classmethod
    def of(cls, source: Table | Corpus, labeled: list[int] | None, n_points: int) -> Self:
        """Return up to n_points of the unlabelled rows, with some labelled ones."""
        rows, known = sample_rows(source, labeled, n_points, MAX_LABELED)
        _check_pool(len(rows) - len(known))
        if isinstance(source, Table):
            X, names = source.X[rows], source.feature_names
        else:
            X, names = sample_features(source, rows, np.arange(len(rows))), None
        projection = project(X, names)
        return cls(
            name=source.name,
            total=len(source),
            n_features=X.shape[1],
            axes=projection.axes,
            rows=rows,
            labels=list(source.index[rows]),
            points=with_depth(X, projection),
            is_labeled=np.isin(rows, known),
            median_tau=median_tau(X),
        )

    def edited(
        self, edits: list[list[float]] | None, tau_factor: float, noise: float
    ) -> tuple[Ints, Board]:
        """Return the rows and the board after the edits.

        A moved point keeps its distance from the plane, and a new one lies in the plane.
        """
        rows, points, is_labeled = self.rows, self.points, self.is_labeled
        if edits is not None:
            rows = np.array([edit[0] for edit in edits], dtype=np.intp)
            is_labeled = np.isin(rows, self.rows[self.is_labeled])
            _check_pool(int(np.sum(~is_labeled)))
            is_old = np.isin(rows, self.rows)
            points = np.zeros((len(rows), points.shape[1]))
            points[is_old] = self.points[np.searchsorted(self.rows, rows[is_old])]
            points[:, :2] = [edit[1:] for edit in edits]
        return rows, Board(points, is_labeled, tau_factor * self.median_tau, noise)

    def names(self, rows: Ints) -> list[Any]:
        """Return the user's name for each row, or "new 1" and so on for added points."""
        known = dict(zip(self.rows.tolist(), self.labels, strict=True))
        return [known.get(row, f"new {row - self.total + 1}") for row in rows.tolist()]


def check_batch(value: Any, name: str) -> list[int]:
    """Return the ``batch`` setting as a list of rows."""
    rows = [check_int(row, f"Each row in {name}") for row in np.atleast_1d(value).tolist()]
    if len(set(rows)) < len(rows) or len(rows) > MAX_BATCH:
        raise ValueError(f"{name} must hold up to {MAX_BATCH} different rows, not {rows}.")
    return rows


def check_points(value: Any, name: str) -> list[list[float]]:
    """Return the ``points`` setting as a list of [row, x, y]."""
    advice = f"{name} must be a list of up to {MAX_POINTS} of [row, x, y], each row once."
    try:
        triples = [(row, x, y) for row, x, y in value]
    except (TypeError, ValueError):
        raise ValueError(f"{advice} To use points of your own, pass them as data.") from None
    points = [
        [
            check_int(row, f"Each row in {name}", high=2**31 - 1),
            *(check_number(v, f"Each coordinate in {name}", low=-np.inf) for v in place),
        ]
        for row, *place in triples
    ]
    if len({point[0] for point in points}) < len(points) or len(points) > MAX_POINTS:
        raise ValueError(advice)
    return points


def _check_pool(size: int) -> None:
    if size < 2:
        raise ValueError(
            f"Choosing needs two or more unlabelled points, but data, labeled and points leave "
            f"{size}. Add points, or pass labeled=[]."
        )


def check_picks(batch: list[int] | None, pool: Ints, batch_size: int) -> None:
    """Refuse a batch that is too large or holds a point that cannot be picked."""
    if strays := [row for row in batch or () if row not in pool]:
        raise ValueError(
            f"batch holds row {strays[0]}, which is not an unlabelled point on show. Choose "
            f"among {np.array2string(pool, threshold=12)}, or raise n_points."
        )
    if len(batch or ()) > batch_size:
        raise ValueError(f"batch has more rows than batch_size={batch_size}. Raise batch_size.")
