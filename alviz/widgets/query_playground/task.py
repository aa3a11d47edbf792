"""A pool of points whose labels can be bought, and test points to score a model on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from alviz._checks import Bools, Floats, Ints, Matrix
from alviz.strategies._pool import TIE, Lots, Pool

MAX_POOL = 300
N_RANDOM_RUNS = 20
N_MEMBERS = 10
GRID = (56, 34)  # columns and rows
LINE_GRID = (257, 1)  # for one feature
NO_GRID = (0, 0)  # for a map, whose places between the points stand for no row


@dataclass(frozen=True, eq=False)
class Task:
    """Everything about the data that the page needs. A code is a position in `classes`."""

    name: str
    classes: list[str]
    X: Matrix  # what the model learns from
    points: Floats  # (n, 2); X itself, or above two features a map of it
    codes: Ints
    rows: Ints  # each point's row in the data
    start: Ints  # the points whose labels are free
    test_X: Matrix
    test_codes: Ints
    spans: Floats  # the least and greatest x, then y, to draw
    axes: tuple[str, str]
    grid: tuple[int, int]
    length_scale: float  # this and the next are the Gaussian process's settings
    target_noise: float = 0.1
    is_threshold: bool = False  # the learner is a threshold, and not a Gaussian process
    is_to_scale: bool = False  # both axes have one unit
    about: str = ""  # a sentence on what the data is
    texts: list[str] = field(default_factory=list)  # what each point says, if anything
    pictures: NDArray[np.uint8] | None = None  # what it looks like: 8 × 8 pixels, from 0 to 16
    is_text: bool = False  # its features are words or embeddings
    is_search: bool = False  # the aim is to find the rarest class, and not to predict well

    @property
    def rarest(self) -> int:
        """The class with the fewest points."""
        return int(np.bincount(self.codes).argmin())

    @property
    def places(self) -> Floats:
        """The places of the grid, row by row from the top left corner."""
        columns, rows = self.grid
        (left, right), (bottom, top) = self.spans
        ys = np.linspace(top, bottom, rows) if rows != 1 else [0.0]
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
