"""The pictures of one run of a solver, shared by the widgets and the ``plot_`` functions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz._checks import Floats, Ints
from alviz.partition._trace import Batch, RelaxationTrace, problem_of
from alviz.plots._matrices import MAX_NAMED
from alviz.plots._solver_steps import (
    Run,
    line_profile,
    matrix_at,
    objectives,
    references,
    result_state,
)
from alviz.plots._style import BASELINE, BEST, FOCUS, add_to_title, plain, scatter


def draw_pool(
    ax: Axes, run: Run, state: int, rows: Ints, name: str = "batch", marker: str = "o"
) -> None:
    """Draw the points, each with an area for its share of the batch, and outline some rows."""
    batch, points, axes, columns = run.batch, run.points, run.axes, run.columns
    scatter(ax, points, s=6, color=BASELINE, label="points")
    if isinstance(batch.trace, RelaxationTrace):
        share = matrix_at(batch, state)[-len(batch.indices) :, columns.order].sum(axis=0)
        scatter(ax, points[columns.rows], s=160 * share, lw=0, color=FOCUS, label="share of batch")
    if not batch.approximate and (labeled := problem_of(batch).labeled).size:
        scatter(ax, points[labeled], s=25, marker="s", color="black", label="labelled")
    ring: dict[str, Any] = {"s": 240, "marker": marker, "facecolors": "none", "edgecolors": "black"}
    scatter(ax, points[rows], label=name if len(rows) else None, **ring)
    if len(columns.rows) <= MAX_NAMED:
        for text, place in zip(columns.names, points[columns.rows], strict=True):
            ax.annotate(plain(text), place, xytext=(9, 7), textcoords="offset points")
    ax.set(xlabel=plain(axes[0]), ylabel=plain(axes[1]))
    ax.margins(0.12)
    ax.set_aspect("equal", adjustable="datalim")
    ax.legend(fontsize="small", markerscale=0.6, framealpha=0.5)


def draw_line_search(ax: Axes, trace: RelaxationTrace, state: int, *, trials: bool = True) -> None:
    """Draw the relaxed objective on the way from M to the vertex, and the steps tried."""
    taken = trace.iterations[state]
    ax.plot(*line_profile(trace, state), color="black", label="objective")
    for name, marker, color in (("accepted", "o", FOCUS), ("rejected", "x", "black")):
        tried = [t for t in taken.trials if (t[0] == taken.step) == (name == "accepted")]
        if tried and trials:
            ax.plot(*np.transpose(tried), marker, color=color, markersize=9, label=name)
    ax.set(xlabel="step size s", ylabel="objective at M + sD")
    ax.legend(fontsize="small")


def draw_quality(ax: Axes, batch: Batch, state: int, bound: float | None = None) -> None:
    """Draw f of the batch at each state, beside random batches and swap's, and mark the result."""
    values = objectives(batch)
    _draw_history(ax, batch, values, state)
    if batch.indices.size:
        draw_references(ax, batch)
    if bound is not None:
        ax.axhline(bound, color="black", linestyle=":", label="upper bound")
    kept = result_state(batch)
    ax.scatter(kept, values[kept], marker="*", color="black", zorder=3, label="the result")
    add_to_title(ax, f"f = {values[state]:.2f}")
    ax.set_ylabel("f(Q)")
    ax.legend(fontsize="small")


def draw_relaxed_objective(ax: Axes, batch: Batch, trace: RelaxationTrace, state: int) -> None:
    """Draw the objective that the solver climbs."""
    _draw_history(ax, batch, trace.objectives, state)
    add_to_title(ax, f"{trace.objectives[state]:.2f}")
    ax.set_ylabel("relaxed objective")
    ax.legend(fontsize="small")


def draw_references(ax: Axes, batch: Batch) -> None:
    """Draw f of swap's batch and of random ones across the axes."""
    known = references(problem_of(batch), len(batch.indices))
    ax.axhline(known.swap, color=BEST, linestyle="--", label="swap")
    low, high = known.random_low, known.random_high
    ax.axhspan(low, high, color=BASELINE, alpha=0.25, label="90% of random batches")


def _draw_history(ax: Axes, batch: Batch, values: Floats, state: int) -> None:
    ax.plot(values, "o-", markevery=[state], color=FOCUS, label=batch.method)
    ax.set_xlabel("iteration" if isinstance(batch.trace, RelaxationTrace) else "move")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
