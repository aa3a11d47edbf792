"""Mixes of questions about words and documents: Figure 3 of Sindhwani et al. (2009)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from alviz.dual._run import band_factor, mean_curve
from alviz.plots._dual import accuracy_axis
from alviz.plots._style import BASELINE, DASHES, FOCUS, RIVALS, axes_or_new, plain

_COLUMNS = ("run", "interleave", "split", "cost", "accuracy")
# As in widgets/interleave_explorer/charts.js.
WORDS, DOCUMENTS = RIVALS[3], RIVALS[1]
PURE = {0.0: ("only words", WORDS), 1.0: ("only documents", DOCUMENTS)}


def plot_cost_curves(
    result: pd.DataFrame, ax: Axes | None = None, *, interleave: float | None = None
) -> Axes:
    """Draw mean accuracy against cost from `InterleaveExplorer.result`.

    The curve of the given interleave probability stands out, with its 95% band.
    """
    _check_result(result)
    ax = axes_or_new(ax)
    n_named, faint_label = 0, "other probabilities"
    for name, splits in result.groupby("run", sort=False):
        cost, mean, half = mean_curve(splits)
        probability = splits["interleave"].iloc[0]
        if name == BASELINE_RUN:
            ax.plot(cost, mean, color=BASELINE, linestyle="--", label="plain classifier")
        elif np.isnan(probability):
            n_named += 1
            dashes = DASHES[(n_named + 1) % len(DASHES)]
            ax.plot(cost, mean, color=RIVALS[2], linestyle=dashes, label=plain(name))
        elif probability == interleave:
            label = f"{probability:.0%} documents"
            ax.plot(cost, mean, color=FOCUS, linewidth=2.5, zorder=3, label=label)
            ax.fill_between(cost, mean - half, mean + half, color=FOCUS, alpha=0.2, linewidth=0)
        elif probability in PURE:
            label, colour = PURE[probability]
            ax.plot(cost, mean, color=colour, label=label)
        else:
            ax.plot(cost, mean, color=BASELINE, alpha=0.4, linewidth=1, label=faint_label)
            faint_label = "_"
    title = f"Accuracy against cost (splits: {result['split'].nunique()})"
    ax.set(title=title, xlabel="cumulative cost", ylabel="test accuracy")
    accuracy_axis(ax)
    ax.legend(fontsize="small")
    return ax


def plot_interleave(result: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the paper's Figure 3 from `InterleaveExplorer.result`: final accuracy and cost."""
    _check_result(result)
    ax = axes_or_new(ax)
    final = by_probability(result)
    bars = ax.errorbar(final.index, final["accuracy"], final["half_width"], fmt="o-", color=FOCUS)
    ax.set(title="After all the queries", xlabel="interleave probability", ylabel="final accuracy")
    accuracy_axis(ax)
    right = ax.twinx()
    (line,) = right.plot(final.index, final["cost"], "--", color=BASELINE)
    right.set(ylabel="final cost", ylim=(0, None))
    right.legend(
        [bars, line], ["accuracy, 95% interval", "cost"], fontsize="small", loc="lower right"
    )
    return ax


def _check_result(result: Any) -> None:
    if not isinstance(result, pd.DataFrame) or not set(_COLUMNS) <= set(result):
        raise ValueError(
            f"result must be a DataFrame with the columns {', '.join(_COLUMNS)}, "
            "such as InterleaveExplorer().result."
        )


BASELINE_RUN = "documents only"


def by_probability(frame: pd.DataFrame, budget: float = np.inf) -> pd.DataFrame:
    """Return where each probability's run stands when its queries or the budget are used up.

    The columns are the mean accuracy, the half-width of its 95% interval, and the mean cost.
    """
    paid_for = frame[frame["cost"] <= budget + 1e-9]
    ends = paid_for.groupby(["interleave", "split"])[["accuracy", "cost"]].last()
    splits = ends.groupby("interleave")
    half_width = splits["accuracy"].std().fillna(0) * splits.size().map(band_factor)
    return splits.mean().assign(half_width=half_width)
