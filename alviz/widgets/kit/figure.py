"""A widget's panels, and the matplotlib figure that lays them out as the screen does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from alviz.plots._style import say


@dataclass(frozen=True)
class Panel:
    """One picture of a widget. The browser and matplotlib both head it with ``title``.

    ``draw`` gets axes that have the title already, and the widget's ``_view()``. A ``covered``
    panel would give the answer away, so it is hidden while ``reveal`` is False.
    """

    title: str
    draw: Callable[[Axes, Any], object]
    covered: bool = False


def draw_panels(
    panels: Sequence[Panel], view: Any, size: tuple[float, float], *, is_covered: bool
) -> Figure:
    """Draw the first panel large and the others beside it."""
    figure = Figure(figsize=size, layout="constrained")  # pyplot would keep every figure alive
    sides = len(panels) - 1
    grid = figure.add_gridspec(sides, 2, width_ratios=(2, 1)) if sides else figure.add_gridspec()
    for position, panel in enumerate(panels):
        ax = figure.add_subfigure(grid[position - 1, 1] if position else grid[:, 0]).subplots()
        ax.set_title(panel.title)
        if panel.covered and is_covered:
            say(ax, "(covered until it is revealed)")
        else:
            panel.draw(ax, view)
    return figure


def whole_panel(ax: Axes) -> SubFigure:
    """Give up a panel's axes, and return its place under the same title, to hold several."""
    place = cast("SubFigure", ax.figure)
    place.suptitle(ax.get_title())
    ax.remove()
    return place
