"""The playground's points: a sample of the data, and the user's edits to it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from alviz._checks import Bools, Floats, Ints, check_int, check_number
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.partition._kernels import median_tau
from alviz.plots._board import MAX_BATCH, Board
from alviz.plots._projection import project, with_depth
from alviz.widgets.kit.table_or_texts import sample_features
from alviz.widgets.partition_kit.base import sample_rows

MAX_POINTS = 250  # the browser inverts Σ for every frame of a drag
MAX_LABELED = 50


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
