"""The panels of `RoundingView`, in matplotlib."""

import numpy as np
from matplotlib.figure import SubFigure

from alviz.partition._trace import RelaxationTrace, problem_of
from alviz.plots._matrices import draw_batch_rows, draw_blocks, draw_matrix, outline, strike_out
from alviz.plots._run_panels import draw_change, draw_pool, draw_quality
from alviz.plots._solver_steps import Run, denied_wishes, rounded_matrix, rows_at
from alviz.plots._style import RIVALS, say


def draw_rounding_panel(
    name: str, figure: SubFigure, run: Run, state: int, count: int, *, is_covered: bool
) -> None:
    """Draw one of the rounding view's panels, after ``count`` picks."""
    batch, columns, trace = run.batch, run.columns, run.batch.trace
    if not isinstance(trace, RelaxationTrace):
        say(figure.subplots(), f"The stepper's solver {batch.method!r} has no matrix to round.")
        return
    M, u, b = trace.matrix(state), len(columns.rows), len(batch.indices)
    cells = [(pick.row, int(columns.places[pick.column])) for pick in trace.picks[state][:count]]
    denied = [(row, int(columns.places[j])) for row, j in denied_wishes(trace, state, count)]
    if name == "matrices":
        before, after = figure.subplots(1, 2)
        cells, P = [(u - b + row, place) for row, place in cells], rounded_matrix(trace, state)
        if is_covered and count < b:
            P[np.setdiff1d(np.arange(u), [row for row, _ in cells])] = 0
        draw_matrix(before, M, b, columns, f"Before: M at iteration {state}")
        draw_matrix(after, P, b, columns, "After rounding")
        strike_out(before, cells, range(u - b, u))
        outline(after, cells)
        outline(before, [(u - b + row, place) for row, place in denied], RIVALS[1])
        return
    ax = figure.subplots()
    if name == "picks":
        draw_batch_rows(ax, M[-b:], columns, "The batch rows $M_b$, pick by pick")
        strike_out(ax, cells, range(b))
        outline(ax, denied, RIVALS[1])
    elif name == "pool":
        draw_pool(ax, run, state, rows_at(batch, state)[:count], "picked")
    elif name == "blocks":
        draw_blocks(ax, problem_of(batch), columns, rows_at(batch, state))
    elif name == "change":
        draw_change(ax, batch, trace, state)
    else:
        draw_quality(ax, batch, state)
