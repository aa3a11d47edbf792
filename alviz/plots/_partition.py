"""Figures of a `Batch`: its points, its matrices and its run. The widgets share the parts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from alviz._checks import Floats, Ints, check_int
from alviz.partition._problem import Problem
from alviz.partition._trace import Batch, RelaxationTrace, problem_of
from alviz.plots._solver_steps import (
    Columns,
    Run,
    batch_plane,
    last_state,
    line_profile,
    matrix_at,
    objectives,
    partition_order,
    references,
    result_state,
    rounded_matrix,
    rows_at,
)
from alviz.plots._style import BASELINE, BEST, FOCUS, add_to_title, axes_or_new, plain, scatter

MAX_NAMED = 20  # with more points, their names would overprint each other
_INCHES_FOR_AN_ENTRY = 0.22
_SHARE = LinearSegmentedColormap.from_list("share", ["white", FOCUS])


def plot_batch(batch: Batch, ax: Axes | None = None, *, iteration: int | None = None) -> Axes:
    """Draw the points, by PCA above two dimensions, with the batch ringed.

    For "paper" and "softmax" each point's area is its mass in M_b. Here and in the other figures
    of a batch, ``iteration`` counts updates (or moves) and defaults to the result's.
    """
    state, ax = _state(batch, iteration), axes_or_new(ax)
    draw_pool(ax, Run(batch, *batch_plane(batch), Columns.of(batch)), state, rows_at(batch, state))
    ax.set_title("The pool")
    return ax


def plot_matrix(
    batch: Batch, ax: Axes | None = None, *, iteration: int | None = None, rounded: bool = False
) -> Axes:
    """Draw the relaxed matrix M with M_b framed, or the permutation that it rounds to."""
    trace, state, ax = _relaxed(batch), _state(batch, iteration), axes_or_new(ax)
    M = rounded_matrix(trace, state) if rounded else trace.matrix(state)
    ax.set_title(f"{'M rounded' if rounded else 'M'} at iteration {state}")
    draw_matrix(ax, M, len(batch.indices), Columns.of(batch))
    return ax


def plot_rounding(batch: Batch, ax: Axes | None = None, *, iteration: int | None = None) -> Axes:
    """Draw M_b with the picks numbered in order, and the rows and columns that they strike."""
    trace, state, ax = _relaxed(batch), _state(batch, iteration), axes_or_new(ax)
    b, cells = len(batch.indices), [(pick.row, pick.column) for pick in trace.picks[state]]
    for number, (row, column) in enumerate(cells, start=1):
        box = {"facecolor": "white"}
        ax.text(column, row, str(number), ha="center", va="center", bbox=box, zorder=4)
    ax.set_title(f"Rounding $M_b$ at iteration {state}")
    draw_batch_rows(ax, trace.matrix(state)[-b:], Columns.of(batch))
    strike_out(ax, cells, range(b))
    return ax


def plot_partition(batch: Batch, ax: Axes | None = None, *, iteration: int | None = None) -> Axes:
    """Draw Σ reordered into the two blocks whose log-determinants make up f."""
    problem, state, ax = problem_of(batch), _state(batch, iteration), axes_or_new(ax)
    ax.set_title("Σ in its two blocks")
    draw_blocks(ax, problem, Columns.of(batch), rows_at(batch, state))
    return ax


def plot_line_search(batch: Batch, ax: Axes | None = None, *, iteration: int = 0) -> Axes:
    """Draw the objective on the way from M at ``iteration`` to the vertex, with the trial steps."""
    trace = _relaxed(batch)
    state, ax = check_int(iteration, "iteration", high=len(trace.iterations) - 1), axes_or_new(ax)
    ax.set_title(f"Line search from iteration {state}")
    draw_line_search(ax, trace, state)
    return ax


def plot_objective(
    batch: Batch, ax: Axes | None = None, *, iteration: int | None = None, relaxed: bool = False
) -> Axes:
    """Draw f of the batch at each step beside random batches and swap, or the relaxed objective."""
    problem_of(batch)  # refuses a batch from the large-pool path, before a figure is made
    trace, state = _relaxed(batch) if relaxed else None, _state(batch, iteration)
    ax = axes_or_new(ax)
    ax.set_title("Relaxed objective" if relaxed else "The batch")
    if trace is None:
        draw_quality(ax, batch, state)
    else:
        draw_relaxed_objective(ax, batch, trace, state)
    return ax


def _relaxed(batch: Batch) -> RelaxationTrace:
    if not isinstance(batch.trace, RelaxationTrace):
        raise ValueError(
            f"This batch (method={batch.method!r}) was found without a relaxed matrix. Use "
            "method='paper' or 'softmax', with a batch smaller than the pool."
        )
    return batch.trace


def _state(batch: Batch, iteration: int | None) -> int:
    if iteration is None:
        return result_state(batch)
    return check_int(iteration, "iteration", high=last_state(batch))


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
    ax.set(xlabel="step size α", ylabel="objective at M + αD")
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


def draw_matrix(ax: Axes, M: Floats, b: int, columns: Columns) -> None:
    """Draw M square, with its last b rows framed."""
    draw_entries(ax, M[:, columns.order], "share", cmap=_SHARE, norm=PowerNorm(0.5, 0, 1))
    frame_batch_rows(ax, b, columns)


def draw_batch_rows(ax: Axes, M_b: Floats, columns: Columns) -> None:
    """Draw M_b alone."""
    draw_entries(ax, M_b[:, columns.order], "share", cmap=_SHARE, vmin=0, aspect="auto")
    name_columns(ax, columns)
    ax.set_yticks(range(len(M_b)), [str(row + 1) for row in range(len(M_b))])
    ax.set_ylabel("row of $M_b$")


def draw_blocks(ax: Axes, problem: Problem, columns: Columns, rows: Ints) -> None:
    """Draw Σ reordered into the two blocks whose log-determinants make up f."""
    order = partition_order(problem, columns.rows, rows)
    image = ax.imshow(problem.sigma[np.ix_(order, order)], cmap="Greys")
    ax.figure.colorbar(image, ax=ax, label="covariance")
    cut = len(problem.pool) - len(rows)
    for start, end, name, dash in ((0, cut, "U − Q", "--"), (cut, len(order), "Q and L", "-")):
        corner, size = (start - 0.5, start - 0.5), end - start
        style: dict[str, Any] = {"fill": False, "color": FOCUS, "lw": 2, "ls": dash}
        ax.add_patch(Rectangle(corner, size, size, label=name, **style))
    ax.set(xlabel="points, reordered", ylabel="points, reordered")
    ax.legend(fontsize="small", loc="upper right")


def outline(ax: Axes, cells: Iterable[tuple[int, int]], color: str = "black") -> None:
    """Frame some entries, each given as its row and the place of its column."""
    for row, place in cells:
        ax.add_patch(
            Rectangle((place - 0.5, row - 0.5), 1, 1, fill=False, color=color, lw=2, zorder=3)
        )


def strike_out(ax: Axes, cells: list[tuple[int, int]], rows: range) -> None:
    """Frame each pick, and draw a line through its row and through its column within some rows."""
    for row, place in cells:
        ax.axhline(row, color="black", linewidth=0.6)
        ax.plot([place] * 2, [rows[0] - 0.5, rows[-1] + 0.5], color="black", linewidth=0.6)
    outline(ax, cells)


def name_columns(ax: Axes, columns: Columns) -> None:
    """Put the points' names under their columns, or as many of them as there is room for."""
    u = len(columns.names)
    some = MaxNLocator(6, integer=True).tick_values(0, u - 1)
    places = range(u) if u <= MAX_NAMED else [int(j) for j in some if 0 <= j < u]
    names = [plain(columns.names[j]) for j in places]
    ax.set_xticks(places, names, rotation=90 if max(map(len, names)) > 3 else 0)
    ax.set_xlabel("point")


def draw_entries(ax: Axes, matrix: Floats, meaning: str, **scale: Any) -> None:
    """Paint a matrix, with its numbers where they fit and with a colour bar where they do not."""
    image = ax.imshow(matrix, **scale)
    ax.set_autoscale_on(False)
    width, height = (pixels / ax.figure.dpi for pixels in ax.bbox.size)
    inches = min(width / matrix.shape[1], height / len(matrix))
    if inches < _INCHES_FOR_AN_ENTRY:
        ax.figure.colorbar(image, ax=ax, label=meaning, shrink=0.6)
        return
    style: dict[str, Any] = {"ha": "center", "va": "center", "size": min(30 * inches, 12)}
    levels = np.asarray(image.norm(matrix))
    for (row, place), value in np.ndenumerate(matrix):
        if abs(value) >= 0.005:
            color = "white" if meaning == "share" and levels[row, place] > 0.7 else "black"
            ax.text(
                place, row, _entry(float(value), meaning), color=color, in_layout=False, **style
            )


def _entry(value: float, meaning: str) -> str:
    if meaning == "share":
        return f"{value:.2f}".replace("1.00", "1").removeprefix("0")
    return f"{value:.{0 if abs(value) >= 9.95 else 1}f}".replace("-", "−")


def frame_batch_rows(ax: Axes, b: int, columns: Columns) -> None:
    u = len(columns.names)
    ax.add_patch(Rectangle((-0.5, u - b - 0.5), u, b, fill=False, linewidth=2, clip_on=False))
    name_columns(ax, columns)
    middles = [(u - b - 1) / 2, u - (b + 1) / 2]
    ax.set_yticks(middles, ["the rest, $M_r$", "batch, $M_b$"], rotation=90, va="center")
    ax.tick_params(axis="y", length=0)
    ax.set_ylabel("rows")
