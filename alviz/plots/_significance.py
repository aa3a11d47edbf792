"""The verdicts of a comparison, drawn as a table."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from alviz.experiments._statistics import paired_leads, significance_table
from alviz.plots._style import axes_or_new, plain


def plot_significance(
    result: pd.DataFrame, ax: Axes | None = None, *, strategy: str | None = None
) -> Axes:
    """Draw `alviz.experiments.significance_table`, with the mean lead over each rival.

    Parameters
    ----------
    result : DataFrame
        As `alviz.experiments.compare_strategies` returns, with two or more repeats.
    ax : Axes, optional
    strategy : str, optional
        The one to compare with the others; by default the first.

    Returns
    -------
    Axes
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
