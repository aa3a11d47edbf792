"""Drawing on a plane: points by class, a model's boundary, and a strategy's utility."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from scipy.ndimage import maximum_filter

from alviz._checks import Floats, Ints
from alviz.plots._style import BASELINE, FOCUS, class_style, plain, scatter


def shade(ax: Axes, spans: Floats, opacity: Floats, color: str) -> None:
    """Fill the plane with a colour, given its opacity on a grid whose top row comes first."""
    image = np.dstack([np.broadcast_to(to_rgb(color), (*opacity.shape, 3)), opacity.clip(0, 1)])
    left, right, bottom, top = map(float, spans.ravel())
    ax.imshow(image, extent=(left, right, bottom, top), aspect="auto", interpolation="bilinear")


def shade_utility(ax: Axes, spans: Floats, utility: Floats) -> None:
    """Shade the plane from the least utility on the grid to the greatest."""
    finite = utility[np.isfinite(utility)]
    if finite.size and np.ptp(finite) > 1e-12:
        level = np.nan_to_num((utility - finite.min()) / np.ptp(finite))
        shade(ax, spans, 0.7 * level.clip(0, 1) ** 2, FOCUS)


def draw_boundary(ax: Axes, spans: Floats, regions: Ints, leads: Floats, **style: Any) -> None:
    """Outline the predicted classes. The leads over the runner-up say where a line crosses."""
    if len(regions) == 1:  # one feature
        regions, leads = np.tile(regions, (2, 1)), np.tile(leads, (2, 1))
    xs, ys = (np.linspace(spans[i, 0], spans[i, 1], regions.shape[1 - i]) for i in (0, 1))
    is_level = maximum_filter(leads, 3) < 0.003  # far from every label, a line would mean nothing
    line: dict[str, Any] = {"colors": "black", "linewidths": 1.2, **style}
    for code in np.unique(regions)[1:]:
        side = np.ma.array(np.where(regions == code, 1, -1) * (leads + 1e-9), mask=is_level)
        ax.contour(xs, ys[::-1], side, [0], **line)


def draw_pool(ax: Axes, points: Floats, codes: Ints | None) -> None:
    """Draw the unlabelled points: grey, or if codes are given in their classes' colours."""
    if codes is None:
        scatter(ax, points, s=12, color=BASELINE, linewidths=0, label="no label yet")
        return
    for code in np.unique(codes):
        scatter(ax, points[codes == code], s=14, linewidths=0, **class_style(code))


def draw_labeled(ax: Axes, points: Floats, codes: Ints, classes: Sequence[Any]) -> None:
    """Draw the labelled points, large, in their classes' colours."""
    for code in np.unique(codes):
        style = class_style(code) | {"label": f"labelled {plain(classes[code])}"}
        scatter(ax, points[codes == code], s=70, edgecolors="black", zorder=3, **style)


def draw_rings(ax: Axes, points: Floats, label: str) -> None:
    """Ring the points that a strategy picks."""
    style: dict[str, Any] = {"facecolors": "none", "edgecolors": "black", "linewidths": 1.8}
    scatter(ax, points, s=240, label=plain(label), zorder=4, **style)


def draw_badges(ax: Axes, points: Floats, rows: Ints, marks: dict[str, list[int]]) -> None:
    """Letter some of the rows, as options for a class to vote on."""
    badge: dict[str, Any] = {
        "color": "white",
        "weight": "bold",
        "bbox": {"boxstyle": "circle", "color": "black"},
        "arrowprops": {"arrowstyle": "-"},
    }
    for letter, marked in marks.items():
        for point in points[np.isin(rows, marked)]:
            ax.annotate(plain(letter), point, (12, 12), textcoords="offset points", **badge)
