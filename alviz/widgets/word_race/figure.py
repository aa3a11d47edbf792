"""The panels of `WordRace`, in matplotlib."""

from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes

from alviz._labels import UNLABELED
from alviz.plots._dual import draw_schemes
from alviz.plots._style import accuracy_axis, add_to_title, class_color, plain
from alviz.widgets.word_race.model import SchemeRace

RaceMoment: TypeAlias = tuple[SchemeRace, int, int]  # with the query and the split that are shown

_LATEST_WORDS = 4


def draw_race(ax: Axes, view: RaceMoment, show: str) -> None:
    """Draw the schemes' "accuracy" or "hits" up to a query."""
    race, query, _ = view
    curves = {lane.scheme: getattr(lane, show)[: query + 1] for lane in race.lanes}
    if show == "accuracy":
        curves["all oracle words"] = np.full(race.length + 1, race.ceiling)
    draw_schemes(ax, curves, show)
    if show == "accuracy":
        accuracy_axis(ax)
    n_splits = len(race.starts)
    add_to_title(ax, f"mean of {n_splits} splits" if n_splits > 1 else "one split")
    ax.set_xlim(0, race.length)


def draw_lanes(ax: Axes, view: RaceMoment) -> None:
    """Draw a strip for each scheme, with a cell for each query, and its latest words below."""
    race, query, split = view
    for row, lane in enumerate(race.lanes):
        codes, words = lane.codes[split][:query], lane.words[split][:query]
        colours = ["0.85" if code == UNLABELED else class_color(code) for code in codes]
        ax.broken_barh([(q, 1) for q in range(query)], (row - 0.12, 0.24), facecolors=colours)
        n_hits = np.count_nonzero(codes != UNLABELED)
        ax.text(0, row - 0.18, f"{lane.scheme}: {n_hits} of {query}", weight="bold")
        latest = plain("  ".join(words[-_LATEST_WORDS:]))
        ax.text(race.length, row + 0.18, latest, ha="right", va="top", clip_on=True)
    ax.set_xlim(0, race.length)
    ax.set_ylim(len(race.lanes) - 0.5, -0.5)
    ax.set_axis_off()
