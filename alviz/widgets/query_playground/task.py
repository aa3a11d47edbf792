"""A pool of points in the plane whose labels can be bought, and test points to score a model on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from alviz._checks import Bools, Floats, Ints
from alviz._labels import UNLABELED, encode, find_classes
from alviz.datasets._corpus import Corpus
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._table import Table
from alviz.partition._kernels import median_tau
from alviz.plots._projection import project
from alviz.strategies._pool import TIE, Lots, Pool

MAX_POOL = 300
N_RANDOM_RUNS = 20
N_MEMBERS = 10
GRID = (56, 34)  # columns and rows
LINE_GRID = (257, 1)  # for one feature


@dataclass(frozen=True, eq=False)
class Task:
    """Everything about the data that the page needs. A code is a position in `classes`."""

    name: str
    classes: list[str]
    points: Floats  # (n, 2)
    codes: Ints
    rows: Ints  # each point's row in the data
    start: Ints  # the points whose labels are free
    test_points: Floats
    test_codes: Ints
    spans: Floats  # the least and greatest x, then y, to draw
    axes: tuple[str, str]
    grid: tuple[int, int]
    length_scale: float  # this and the next are the Gaussian process's settings
    target_noise: float = 0.1
    is_threshold: bool = False  # the learner is a threshold, and not a Gaussian process
    is_to_scale: bool = False  # both axes have one unit
    about: str = ""  # a sentence on what the data is

    @property
    def places(self) -> Floats:
        """The places of the grid, row by row from the top left corner."""
        columns, rows = self.grid
        (left, right), (bottom, top) = self.spans
        ys = np.linspace(top, bottom, rows) if rows > 1 else [0.0]
        return np.dstack(np.meshgrid(np.linspace(left, right, columns), ys)).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Draws(Lots):
    """Uniform random numbers, one for each point of a pool.

    They are drawn once and sent to the page, so that it makes the same choices as Python.
    """

    orders: NDArray[np.float32]  # each row ranks the pool for one random run
    members: NDArray[np.float32]  # each row picks one committee member's sample of the labels
    flips: NDArray[np.float32]  # a label is wrong if its number is under the noise

    @classmethod
    def from_seed(cls, seed: int) -> "Draws":
        """Draw enough for the largest pool."""
        shape = (N_RANDOM_RUNS + N_MEMBERS + 1, MAX_POOL)
        numbers = np.random.default_rng([seed, 1]).random(shape, dtype=np.float32)
        return cls(numbers[:N_RANDOM_RUNS], numbers[N_RANDOM_RUNS:-1], numbers[-1])

    def is_tied(self, utilities: Floats, best: float) -> Bools:
        """Tell which utilities are as good as the best, to within the page's rounding."""
        return utilities >= best - TIE

    def for_ties(self, pool: Pool) -> Floats:
        """Return the first random run's numbers."""
        return np.asarray(self.orders[0, pool.candidates], dtype=float)

    def for_rows(self, pool: Pool) -> Iterator[Floats]:
        """Yield each random run's numbers in turn."""
        return cycle(self.orders[:, : len(pool.codes)].astype(float))

    def resamples(self, pool: Pool, members: list[np.random.Generator]) -> list[Ints]:
        """Return the members' samples, in which each label names one of its class by its number."""
        codes = pool.codes[pool.labeled]
        groups = [np.flatnonzero(codes == code) for code in range(len(pool.classes))]
        return [
            np.hstack([group[(draws[group] * len(group)).astype(int)] for group in groups])
            for draws in self.members[: len(members), pool.labeled].astype(float)
        ]


def own_task(source: Table | Corpus, n_points: int, seed: int) -> Task:
    """Return a task on the user's data. A third of the rows, or up to 600, is kept for testing."""
    labels = np.empty(0) if source.y is None else source.y
    classes = find_classes(labels)
    if len(classes) < 2:
        raise ValueError(
            f"data needs true labels of two or more classes to sell, but has {len(classes)}. "
            "Name their column with alviz.load_table(source, label=...), or pass (X, y). "
            "To label rows yourself, use alviz.BatchLabeler."
        )
    codes = encode(labels, classes)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(codes != UNLABELED))
    start = shuffled[np.unique(codes[shuffled], return_index=True)[1]]
    others = shuffled[~np.isin(shuffled, start)]
    n_unlabeled = min(n_points - len(start), 2 * len(others) // 3)
    if n_unlabeled < 1:
        raise ValueError(
            f"data has {len(classes)} classes in {len(shuffled)} labelled rows, and n_points is "
            f"{n_points}. One row of each class is given free, which leaves none to choose from. "
            "Give more rows or fewer classes, or raise n_points."
        )
    pool, test = np.union1d(start, others[:n_unlabeled]), others[n_unlabeled:][:600]
    features = FittedFeatures(source, pool, read_once=False)
    X = features.matrix(pool)
    plane = project(X, source.feature_names if isinstance(source, Table) else None)
    # Of rows that fall on one place, only one can be clicked.
    is_kept = np.isin(pool, start)
    order = np.argsort(~is_kept, kind="stable")
    is_kept[order[np.unique(plane.points[order].round(9), axis=0, return_index=True)[1]]] = True
    pool = pool[is_kept]
    about = f"{len(pool)} of the {len(codes):,} rows of {source.name} are the pool."
    if plane.share is not None:
        about += (
            f" Its {X.shape[1]:,} features are projected on a plane, which keeps "
            f"{plane.share:.0%} of their variance. The model sees only that plane."
        )
    return Task(
        name=source.name,
        classes=[str(label) for label in classes.tolist()],
        points=plane.points[is_kept],
        codes=codes[pool],
        rows=pool,
        start=np.searchsorted(pool, start),
        test_points=plane.place(features.matrix(test)),
        test_codes=codes[test],
        spans=plane.spans,
        axes=plane.axes,
        grid=GRID if X.shape[1] > 1 else LINE_GRID,
        length_scale=0.5 * median_tau(plane.points),
        about=about,
    )
