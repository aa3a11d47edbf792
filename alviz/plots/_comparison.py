"""Figures of strategies side by side: learning curves, and the verdict over many splits."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz.experiments._statistics import (
    learning_curves,
    measure_of,
    paired_leads,
    significance_table,
)
from alviz.plots._style import BASELINE, DASHES, RIVALS, axes_or_new, plain


def plot_learning_curves(
    result: pd.DataFrame, ax: Axes | None = None, *, confidence: float = 0.95
) -> Axes:
    """Draw each strategy's mean test score against the number of labels, with a band.

    Parameters
    ----------
    result : DataFrame
        As `alviz.experiments.compare_strategies` returns. The score is that of its `scoring`, or
        else accuracy.
    confidence : float
        The level of the band: Student's t interval for the mean over repeats.
    """
    curves = learning_curves(result, confidence=confidence)
    measure = measure_of(result)
    limits = (0, 1) if result[measure].between(0, 1).all() else (None, None)
    ax = axes_or_new(ax)
    # Each time the colours start over the dashes shift, so that no two strategies look alike.
    looks = cycle(
        (colour, DASHES[(place + lap) % len(DASHES)])
        for lap in range(len(DASHES))
        for place, colour in enumerate(RIVALS)
    )
    for name, curve in curves.groupby("strategy", sort=False):
        colour, dashes = (BASELINE, ":") if str(name).lower() == "random" else next(looks)
        x = curve["n_labeled"]
        ax.plot(x, curve[measure], color=colour, linestyle=dashes, lw=2, label=plain(name))
        low, high = curve["low"].clip(*limits), curve["high"].clip(*limits)
        ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    n_repeats = result["repeat"].nunique()
    banded = f"Mean of {n_repeats} splits, {100 * confidence:g}% band"
    ax.legend(title=banded if n_repeats > 1 else "One split", loc="lower right")
    ax.set(xlabel="Labelled rows", ylabel=f"Test {measure}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def plot_significance(
    result: pd.DataFrame, ax: Axes | None = None, *, strategy: str | None = None
) -> Axes:
    """Draw `alviz.experiments.significance_table`, with the mean lead over each rival.

    Parameters
    ----------
    result : DataFrame
        As `alviz.experiments.compare_strategies` returns, with two or more repeats.
    strategy : str, optional
        The one to compare with the others; by default the first.
    """
    table = standings(result, strategy)
    cells = [
        [plain(rival), f"{100 * lead:+.1f}", overall, f"{win:.0f}", f"{lose:.0f}"]
        for rival, win, lose, overall, lead in table.itertuples()
    ]
    ax = axes_or_new(ax)
    heads = ["", "lead (points)", "overall", "win%", "lose%"]
    drawn = ax.table(cells, colLabels=heads, loc="center", cellLoc="center")
    drawn.auto_set_column_width(range(len(heads)))
    drawn.scale(1, 2)
    ax.set_title(f"{plain(table.index.name)} the others: paired t-tests at 5%")
    ax.set_axis_off()
    return ax


def standings(result: pd.DataFrame, strategy: Any) -> pd.DataFrame:
    """Return `significance_table` with "lead", the mean difference over rounds and splits."""
    _, leads = paired_leads(result, strategy)
    means = [lead.groupby("repeat").mean().mean() for lead in leads.values()]
    return significance_table(result, strategy).assign(lead=means)
