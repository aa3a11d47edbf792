"""Figures of a `Batch`: its points, its matrices and its run."""

from matplotlib.axes import Axes

from alviz._checks import check_int
from alviz.partition._trace import Batch, RelaxationTrace, problem_of
from alviz.plots._matrices import draw_batch_rows, draw_blocks, draw_matrix, strike_out
from alviz.plots._run_panels import (
    draw_line_search,
    draw_pool,
    draw_quality,
    draw_relaxed_objective,
)
from alviz.plots._solver_steps import (
    Columns,
    Run,
    batch_plane,
    last_state,
    result_state,
    rounded_matrix,
    rows_at,
)
from alviz.plots._style import axes_or_new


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
