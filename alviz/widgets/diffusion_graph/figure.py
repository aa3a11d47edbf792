"""The panels of `DiffusionGraph`, in matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz.plots._diffusion import draw_nodes, short, within
from alviz.plots._spread import Spread
from alviz.plots._style import BASELINE, CLASSES, plain


def draw_distance(ax: Axes, view: Spread, reach: int | None = None) -> Axes:
    """Draw each node's score against its distance from the nearest label."""
    shown = within(view, reach) & (view.distances >= 0)
    x = np.where(shown, view.distances, np.nan)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.axhline(0, color=BASELINE, linewidth=1)
    draw_nodes(ax, view, x, view.scores, shown, np.full(len(x), 40))
    ax.set(title="How far labels carry", xlabel="Edges from the nearest label", ylabel="Score")
    return ax


def draw_strongest(ax: Axes, view: Spread, reach: int | None = None) -> Axes:
    """Draw the unlabelled words that lean most, class by class."""
    places = view.strongest
    scores = np.where(within(view, reach), view.scores, 0)[places]
    colours = [CLASSES[code % len(CLASSES)] for code in view.leaning[places]]
    ax.barh(range(len(places)), scores, color=colours)
    ax.set_yticks(range(len(places)), [plain(short(view.names[i])) for i in places])
    ax.invert_yaxis()
    ax.set(title="Strongest unlabelled words", xlabel="Score")
    return ax


def draw_lines(ax: Axes, lines: Sequence[str]) -> Axes:
    """Write the first lines of the box for typing."""
    ax.text(0, 1, "\n".join(plain(short(line)) for line in lines[:12]), va="top", clip_on=True)
    ax.set_title("Your sentences")
    ax.set_axis_off()
    return ax
