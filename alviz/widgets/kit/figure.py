"""The panels as a matplotlib figure, laid out as they are on the screen."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure


def draw_panels(
    figure: "Figure",
    names: Sequence[str],
    draw: Callable[[str, "SubFigure"], None],
    covers: Mapping[str, str],
) -> None:
    """Draw the first panel large and the others beside it. A covered one shows only its label."""
    sides = len(names) - 1
    grid = figure.add_gridspec(sides, 2, width_ratios=(2, 1)) if sides else figure.add_gridspec()
    for position, name in enumerate(names):
        place = figure.add_subfigure(grid[position - 1, 1] if position else grid[:, 0])
        if name in covers:
            place.text(0.5, 0.5, f"{covers[name]}\n(covered until it is revealed)", ha="center")
        else:
            draw(name, place)
