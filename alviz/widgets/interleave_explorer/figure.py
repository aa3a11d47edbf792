"""The panels of `InterleaveExplorer`, in matplotlib."""

from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alviz.dual._policy import DOCUMENT
from alviz.plots._dual import DOCUMENTS, PURE, WORDS, by_probability, plot_cost_curves
from alviz.plots._style import BASELINE, BEST, FOCUS, RIVALS, accuracy_axis, add_to_title


class Mixes(NamedTuple):
    """Every run, the mix that stands out, and the cost at which the runs are compared."""

    frame: pd.DataFrame
    chosen: float
    budget: float


def draw_curves(ax: Axes, view: Mixes) -> None:
    """Draw the chosen mix against the two pure ones and the named runs, with the budget."""
    frame, chosen, budget = view
    mix = frame["interleave"]
    plot_cost_curves(frame[mix.isna() | mix.isin([*PURE, chosen])], ax, interleave=chosen)
    ax.axvline(budget, color="black", linestyle=":")


def draw_final_accuracy(ax: Axes, view: Mixes) -> None:
    """Draw each mix's accuracy after all its questions."""
    add_to_title(ax, f"after {view.frame['query'].max()} questions")
    _draw_mixes(ax, by_probability(view.frame), view.chosen)


def draw_accuracy_at_budget(ax: Axes, view: Mixes) -> None:
    """Draw each mix's accuracy when the budget is spent."""
    add_to_title(ax, f"{view.budget:g}")
    _draw_mixes(ax, by_probability(view.frame, view.budget), view.chosen)


def _draw_mixes(ax: Axes, mixes: pd.DataFrame, chosen: float) -> None:
    """Draw each mix's accuracy, with the best and the chosen named."""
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
    ax.margins(y=0.15)
    ax.set_ylabel("test accuracy")
    accuracy_axis(ax)
    _mix_axis(ax)


def draw_costs(ax: Axes, view: Mixes) -> None:
    """Draw what each mix spends on documents and on words."""
    frame, chosen, _ = view
    total = by_probability(frame)["cost"]
    asked = (frame["kind"] == DOCUMENT).groupby(frame["interleave"]).sum()
    documents = asked / frame["split"].nunique()
    ax.bar(total.index, documents, 0.07, color=DOCUMENTS, label="documents")
    ax.bar(total.index, total - documents, 0.07, documents, color=WORDS, label="words")
    ax.bar(chosen, total.get(chosen, 0), 0.07, fill=False, edgecolor=FOCUS, linewidth=2.5)
    add_to_title(ax, f"{frame['query'].max()} questions")
    ax.set_ylabel("cost")
    _mix_axis(ax)


def _mix_axis(ax: Axes) -> None:
    ax.set(xlabel="share of questions about documents", xlim=(-0.06, 1.06))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(fontsize="small")
