"""Made-up data in the plane, each set built to show one thing about choosing labels.

A function here draws n points, and returns them with their classes and with a mask of the points
that the preset is about, such as the outliers. Those are never among the free labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from alviz._checks import Bools, Floats, Ints
from alviz.widgets.query_playground.task import GRID, LINE_GRID, Task

Sample = tuple[Floats, Ints, Bools]

_SPANS = np.array([(-3.4, 3.4), (-2.0, 2.0)])
_CORNER = np.array([3.25, 1.85])  # no point lies beyond this, so that its mark fits the picture
_N_TEST = 400


def _clusters(rng: Generator, n: int, *clusters: tuple[float, ...]) -> tuple[Floats, Ints]:
    """Draw from clusters given as (weight, x, y, width, height), and say which each point is of."""
    table = np.array(clusters)
    ends = table[:, 0].cumsum() / table[:, 0].sum()
    which = rng.permutation(np.searchsorted(ends, (np.arange(n) + 0.5) / n))
    points = np.full((n, 2), np.inf)
    while (is_outside := (np.abs(points) > _CORNER).any(axis=1)).any():
        points[is_outside] = rng.normal(*np.hsplit(table[which[is_outside], 1:], 2))
    return points, which


def _scattered(rng: Generator, n: int) -> Floats:
    """Draw points all over the picture, each the roomiest of three tries, so that few overlap."""
    tries = rng.uniform(-_CORNER, _CORNER, (n, 3, 2))
    points = tries[:, 0].copy()
    for i in range(1, n):
        room = np.square(tries[i, :, None] - points[:i]).sum(axis=2).min(axis=1)
        points[i] = tries[i, room.argmax()]
    return points


def _wave(rng: Generator, n: int) -> Sample:
    points = _scattered(rng, n)
    x, y = points.T
    return points, (x + 1.1 * np.sin(1.5 * y) > 0).astype(int), np.zeros(n, bool)


def _far_cluster(rng: Generator, n: int) -> Sample:
    near = [(0.42, x, 0, 0.5, 0.6) for x in (-1.6, -0.3)]
    points, which = _clusters(rng, n, *near, (0.16, 2.4, 0, 0.28, 0.28))
    return points, (which == 1).astype(int), which == 2


def _noisy_region(rng: Generator, n: int) -> Sample:
    clean = [(0.18, x, y, 0.35, 0.3) for x in (-2.2, 2.2) for y in (-1.1, 1.1)]
    points, which = _clusters(rng, n, *clean, (0.28, 0, 0, 0.3, 0.3))
    is_noisy = which == len(clean)
    return points, np.where(is_noisy, rng.integers(2, size=n), which // 2), is_noisy


def _noisy_board(rng: Generator, n: int) -> Sample:
    clean = [(0.09, x, y, 0.22, 0.2) for x in (-2.7, -1.3, 1.3, 2.7) for y in (-1.2, 1.2)]
    points, which = _clusters(rng, n, *clean, (0.28, 0, 0, 0.3, 0.3))
    is_noisy = which == len(clean)
    return points, np.where(is_noisy, rng.integers(2, size=n), (which // 2 + which) % 2), is_noisy


def _outliers(rng: Generator, n: int) -> Sample:
    middle = [(0.22, x, y, 0.24, 0.2) for x in (-0.55, 0.55) for y in (-0.45, 0.45)]
    points, which = _clusters(rng, n, *middle, (0.12, 0, 0, 0, 0))
    codes, is_outlier = (points.prod(axis=1) > 0).astype(int), which == len(middle)
    anywhere = rng.uniform(-_CORNER, _CORNER, (10 * n, 2))
    points[is_outlier] = anywhere[np.hypot(*anywhere.T) > 2][: is_outlier.sum()]
    return points, np.where(is_outlier, rng.integers(2, size=n), codes), is_outlier


def _three_classes(rng: Generator, n: int) -> Sample:
    points, centres = _scattered(rng, n), np.array([(-1.5, 0.9), (1.5, 0.9), (0, -1.2)])
    codes = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
    return points, codes, np.zeros(n, bool)


def _six_clusters(rng: Generator, n: int) -> Sample:
    board = [(1, x, y, 0.3, 0.27) for x in (-2.2, 0, 2.2) for y in (-1.0, 1.0)]
    points, which = _clusters(rng, n, *board)
    return points, (which // 2 + which) % 2, np.zeros(n, bool)


@dataclass(frozen=True)
class Preset:
    """A way to draw data, with the settings of the Gaussian process that suit it."""

    title: str
    about: str
    draw: Callable[[Generator, int], Sample]
    length_scale: float
    target_noise: float = 0.1
    free_near: tuple[
        tuple[float, float], ...
    ] = ()  # by class; by default the free labels are random


IN_THE_PLANE = {
    "wave": Preset(
        "A wavy boundary",
        "Two classes meet along a wave.",
        _wave,
        1.5,
        free_near=((-1.7, 0.6), (1.7, -0.6)),
    ),
    "far-cluster": Preset(
        "A far cluster",
        "Two classes overlap on the left, and one cluster lies far to the right.",
        _far_cluster,
        3.0,
    ),
    "noisy-region": Preset(
        "A noisy region",
        "In the middle cluster, every label is a coin toss.",
        _noisy_region,
        1.2,
        0.5,
    ),
    "noisy-board": Preset(
        "Noise, and much to learn",
        "Eight clusters alternate in class, around one whose labels are coin tosses.",
        _noisy_board,
        1.2,
        0.5,
    ),
    "outliers": Preset(
        "Outliers",
        "Four clusters lie among outliers, whose classes are pure chance.",
        _outliers,
        0.5,
    ),
    "three-classes": Preset(
        "Three classes", "Three classes meet in the middle.", _three_classes, 2
    ),
    "six-clusters": Preset(
        "Six clusters", "Neighbouring clusters have different classes.", _six_clusters, 1.0
    ),
}
PRESET_TITLES = {name: preset.title for name, preset in IN_THE_PLANE.items()} | {
    "threshold": "The threshold game"
}


def preset_task(name: str, n_points: int | None, seed: int) -> Task:
    """Return a preset's task. One label of each class is free."""
    rng = np.random.default_rng(seed)
    if name == "threshold":
        return _threshold_task(rng, n_points or 65)
    preset = IN_THE_PLANE[name]
    points, codes, is_special = preset.draw(rng, n_points or 200)
    test_points, test_codes, _ = preset.draw(rng, _N_TEST)
    start = [rng.choice(np.flatnonzero((codes == code) & ~is_special)) for code in np.unique(codes)]
    if preset.free_near:
        start = [np.hypot(*(points - place).T).argmin() for place in preset.free_near]
    return Task(
        name=preset.title,
        classes=list("ABC"[: len(start)]),
        X=points,
        points=points,
        codes=codes,
        rows=np.arange(len(points)),
        start=np.array(start),
        test_X=test_points,
        test_codes=test_codes,
        spans=_SPANS,
        axes=("feature 1", "feature 2"),
        grid=GRID,
        length_scale=preset.length_scale,
        target_noise=preset.target_noise,
        is_to_scale=True,
        about=preset.about,
    )


def _threshold_task(rng: Generator, n: int) -> Task:
    """Return the points 0 to n − 1 on a line. The threshold is in one of the gaps between them."""
    codes = (np.arange(n) > rng.integers(n - 1)).astype(int)
    points = np.column_stack([np.arange(n, dtype=float), np.zeros(n)])
    return Task(
        name=PRESET_TITLES["threshold"],
        classes=["A", "B"],
        X=points,
        points=points,
        codes=codes,
        rows=np.arange(n),
        start=np.array([0, n - 1]),
        test_X=points,  # the line has no other points to test on
        test_codes=codes,
        spans=np.array([(-1.0, n), (-0.5, 0.5)]),
        axes=("position", "(no second feature)"),
        grid=LINE_GRID,
        length_scale=n / 2,
        is_threshold=True,
        about="Class A lies left of a hidden threshold, and class B right of it.",
    )
