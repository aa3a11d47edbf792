"""Figures of a race: each strategy's picks and boundary, and the verdict over many splits."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from alviz.experiments._statistics import significance_table, verdict
from alviz.plots._style import axes_or_new, plain


def plot_significance(
    result: pd.DataFrame, ax: Axes | None = None, *, strategy: str | None = None
) -> Axes:
    """Draw `alviz.experiments.significance_table`, with a test that counts each split once.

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
        [plain(rival), f"{win:.0f}", f"{lose:.0f}", overall, f"{100 * lead:+.1f}", by_split]
        for rival, win, lose, overall, lead, by_split in table.itertuples()
    ]
    ax = axes_or_new(ax)
    heads = ["", "win%", "lose%", "overall", "lead (points)", "by split"]
    drawn = ax.table(cells, colLabels=heads, loc="center", cellLoc="center")
    drawn.auto_set_column_width(range(len(heads)))
    drawn.scale(1, 2)
    ax.set_title(f"{plain(table.index.name)} the others: paired t-tests at 5%")
    ax.set_axis_off()
    return ax


def standings(result: pd.DataFrame, strategy: Any) -> pd.DataFrame:
    """Return `significance_table`, with a test that counts each split only once.

    "lead" is the strategy's accuracy less the rival's, averaged over the rounds and the splits.
    "by split" is the t-test on each split's mean lead, which a split's rounds cannot inflate.
    """
    table = significance_table(result, strategy)
    (strategy,) = set(result["strategy"]) - set(table.index)  # as it is spelled there
    means = result[result["round"] > 0].pivot_table("accuracy", "repeat", "strategy")
    leads = [(means[strategy] - means[rival]).to_numpy() for rival in table.index]
    table["lead"] = [lead.mean() for lead in leads]
    table["by split"] = [verdict(lead) for lead in leads]
    return table
