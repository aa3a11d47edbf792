"""Figures 2 and 3 of Sindhwani et al. (2009), from the files that the study writes."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from alviz.experiments._sindhwani import SCHEMES, final_points
from alviz.plots._dual import draw_schemes
from alviz.plots._style import BASELINE, FOCUS, plain


def save_figures(folder: Path) -> list[Path]:
    """Draw the folder's sessions.csv, a panel for each corpus, and return the files written."""
    sessions = pd.read_csv(folder / "sessions.csv", converters={"data": str})
    paths = []
    for number, draw in ((2, _draw_words), (3, _draw_interleaving)):
        figure = _panels(sessions, draw)
        for suffix in ("png", "svg"):
            paths.append(folder / f"figure-{number}.{suffix}")
            figure.savefig(paths[-1], dpi=100)
    return paths


def _panels(sessions: pd.DataFrame, draw: Callable[[Axes, pd.DataFrame], None]) -> Figure:
    groups = sessions.groupby("data", sort=False)
    n_rows, n_columns = (len(groups) + 1) // 2, min(len(groups), 2)
    figure = Figure(figsize=(2.4 + 3.4 * n_columns, 0.5 + 3 * n_rows), layout="constrained")
    for place, (name, runs) in enumerate(groups, start=1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        draw(ax, runs)
        ax.set_title(f"{plain(name)}, mean of {runs['repeat'].nunique()} splits")
        if legend := ax.get_legend():
            legend.remove()
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=5, fontsize="small", frameon=False)
    return figure


def _draw_words(ax: Axes, runs: pd.DataFrame) -> None:
    means = runs[runs["interleave"] == 0].pivot_table("accuracy", "query", "scheme")
    draw_schemes(ax, {scheme: means[scheme].to_numpy() for scheme in SCHEMES})


def _draw_interleaving(ax: Axes, runs: pd.DataFrame) -> None:
    ends = final_points(runs)
    mixed = ends[ends["scheme"] == "certainty"]
    means = mixed.groupby("interleave")[["accuracy", "baseline", "cost"]].mean()
    ax.plot(means["accuracy"], "o-", color=FOCUS, lw=2, label="GRADS")
    ax.plot(means["baseline"], "s:", color=BASELINE, lw=2, label="least squares at the same cost")
    # The cost is nearly linear in the probability, so it labels the ticks and needs no curve.
    ax.set_xticks(
        means.index, [f"{share:g}\n({cost:.0f})" for share, cost in means["cost"].items()]
    )
    ax.set(xlabel="Chance of asking about a document (total cost)", ylabel="Final test accuracy")
