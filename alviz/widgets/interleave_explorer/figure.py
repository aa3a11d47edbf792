"""The panels of `InterleaveExplorer`, in matplotlib."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alviz.dual._policy import DOCUMENT
from alviz.plots._dual import accuracy_axis
from alviz.plots._interleaving import DOCUMENTS, PURE, WORDS, by_probability, plot_cost_curves
from alviz.plots._style import BASELINE, BEST, FOCUS, RIVALS


def draw_mix_curves(ax: Axes, frame: pd.DataFrame, chosen: float, budget: float) -> None:
    """Draw the chosen mix against the two pure ones and the named runs, with the budget."""
    mix = frame["interleave"]
    plot_cost_curves(frame[mix.isna() | mix.isin([*PURE, chosen])], ax, interleave=chosen)
    ax.axvline(budget, color="black", linestyle=":")


def draw_mixes(ax: Axes, frame: pd.DataFrame, chosen: float, budget: float | None) -> None:
    """Draw each mix's accuracy at the end, or at a budget, with the best and the chosen named."""
    mixes = by_probability(frame, np.inf if budget is None else budget)
    mean, half = mixes["accuracy"], mixes["half_width"]
    band: dict[str, Any] = {"color": BASELINE, "alpha": 0.15, "linewidth": 0}
    ax.fill_between(mixes.index, mean - half, mean + half, label="95% interval", **band)
    ax.plot(mixes.index, mean, "o-", color=RIVALS[4])
    named = PURE | {chosen: ("chosen", FOCUS)} | {mean.idxmax(): ("best", BEST)}
    for probability in mixes.index.intersection(pd.Index(named)):
        (label, colour), point = named[probability], (probability, mean[probability])
        ax.plot(*point, "o", color=colour, markersize=11)
        side = {0.0: "left", 1.0: "right"}.get(probability, "center")
        text, shift = f"{label}\n{point[1]:.1%}", (0, 10 if label == "best" else -32)
        ax.annotate(text, point, shift, textcoords="offset points", ha=side, color=colour)
    when = f"after {frame['query'].max()} questions" if budget is None else f"at cost {budget:g}"
    ax.margins(y=0.15)
    ax.set(title=f"Accuracy {when}", ylabel="test accuracy")
    accuracy_axis(ax)
    _mix_axis(ax)


def draw_costs(ax: Axes, frame: pd.DataFrame, chosen: float) -> None:
    """Draw what each mix spends on documents and on words."""
    total = by_probability(frame)["cost"]
    asked = (frame["kind"] == DOCUMENT).groupby(frame["interleave"]).sum()
    documents = asked / frame["split"].nunique()
    ax.bar(total.index, documents, 0.07, color=DOCUMENTS, label="documents")
    ax.bar(total.index, total - documents, 0.07, documents, color=WORDS, label="words")
    ax.bar(chosen, total.get(chosen, 0), 0.07, fill=False, edgecolor=FOCUS, linewidth=2.5)
    ax.set(title=f"Cost of {frame['query'].max()} questions", ylabel="cost")
    _mix_axis(ax)


def _mix_axis(ax: Axes) -> None:
    ax.set(xlabel="share of questions about documents", xlim=(-0.06, 1.06))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(fontsize="small")
