"""Schemes for choosing words, side by side: Figure 2 of Sindhwani et al. (2009)."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz._checks import Floats, check_choice
from alviz.dual._run import DualRun
from alviz.plots._style import BASELINE, BEST, DASHES, RIVALS, axes_or_new, plain

# As in widgets/word_race/charts.js.
_LOOKS: dict[str, tuple[str, Any]] = {
    "certainty": (RIVALS[0], DASHES[0]),
    "variance": (RIVALS[4], DASHES[1]),
    "uncertainty": (RIVALS[2], DASHES[2]),
    "turns": (RIVALS[3], DASHES[3]),
    "random": (BASELINE, ":"),
    "oracle": (BEST, DASHES[4]),
    "all oracle words": (BEST, DASHES[4]),
}
_AXIS_NAMES = {"accuracy": "Test accuracy", "hits": "Words labelled"}


def plot_word_race(
    runs: Mapping[str, DualRun | Sequence[DualRun]],
    ax: Axes | None = None,
    *,
    show: str = "accuracy",
) -> Axes:
    """Draw a curve for each word scheme against the number of queries.

    Parameters
    ----------
    runs : mapping
        For each name, a result of `alviz.simulate_dual`, or several to average over the queries
        that they all reach.
    ax : Axes, optional
        Where to draw; by default a new figure.
    show : {"accuracy", "hits"}
        "hits" counts the questions about words that got a label.

    Returns
    -------
    Axes
    """
    check_choice(show, "show", _AXIS_NAMES)
    curves = {}
    for name, given in runs.items() if isinstance(runs, Mapping) else ():
        several = given if isinstance(given, Sequence) else [given]
        if not several or not all(isinstance(run, DualRun) for run in several):
            raise ValueError(
                f"runs[{name!r}] must be a result of simulate_dual, or a list of them."
            )
        each = [run.accuracy if show == "accuracy" else _hits(run) for run in several]
        curves[name] = np.mean([curve[: min(map(len, each))] for curve in each], axis=0)
    if not curves:
        raise ValueError('runs must map names to runs, as in {"certainty": simulate_dual(...)}.')
    return draw_schemes(axes_or_new(ax), curves, show)


def draw_schemes(ax: Axes, curves: Mapping[str, Floats], show: str = "accuracy") -> Axes:
    """Draw curves that start at query 0, each scheme in its own colour and dashes."""
    spare = zip(cycle(RIVALS[1::2]), cycle(DASHES[:4]))
    for name, curve in curves.items():
        colour, dashes = _LOOKS.get(name) or next(spare)
        ax.plot(curve, color=colour, linestyle=dashes, lw=2, label=plain(name))
    ax.set(xlabel="Queries", ylabel=_AXIS_NAMES[show])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.legend(fontsize="small")
    return ax


def _hits(run: DualRun) -> Floats:
    answers = zip(run.kinds, run.labels, strict=True)
    return np.cumsum([0.0, *(kind == "word" and label is not None for kind, label in answers)])
