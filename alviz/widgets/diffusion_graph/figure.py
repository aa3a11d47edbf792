"""The panels of `DiffusionGraph`, in matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz.plots._diffusion import Spread, draw_nodes, draw_spread, short, within
from alviz.plots._style import BASELINE, class_color, plain


@dataclass(frozen=True)
class DiffusionView:
    """The spread of the labels, up to ``reach`` edges from them, and the box for typing."""

    spread: Spread
    reach: int | None
    lines: Sequence[str]


def draw_graph(ax: Axes, view: DiffusionView) -> None:
    """Draw the graph, or the map of a large one."""
    draw_spread(ax, view.spread, view.reach)


def draw_distance(ax: Axes, view: DiffusionView) -> None:
    """Draw each node's score against its distance from the nearest label."""
    spread = view.spread
    shown = within(spread, view.reach) & (spread.distances >= 0)
    x = np.where(shown, spread.distances, np.nan)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.axhline(0, color=BASELINE, linewidth=1)
    draw_nodes(ax, spread, x, spread.scores, shown, np.full(len(x), 40))
    ax.set(xlabel="Edges from the nearest label", ylabel="Score")


def draw_strongest(ax: Axes, view: DiffusionView) -> None:
    """Draw the unlabelled words that lean most, class by class."""
    spread, places = view.spread, view.spread.strongest
    scores = np.where(within(spread, view.reach), spread.scores, 0)[places]
    colours = [class_color(code) for code in spread.leaning[places]]
    ax.barh(range(len(places)), scores, color=colours)
    ax.set_yticks(range(len(places)), [plain(short(spread.names[i])) for i in places])
    ax.invert_yaxis()
    ax.set_xlabel("Score")


def draw_lines(ax: Axes, view: DiffusionView) -> None:
    """Write the first lines of the box for typing."""
    ax.text(0, 1, "\n".join(plain(short(line)) for line in view.lines[:12]), va="top", clip_on=True)
    ax.set_axis_off()
