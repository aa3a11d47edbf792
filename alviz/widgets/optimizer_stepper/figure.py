"""The panels of `OptimizerStepper` and `RoundingView`, and the stepper's animation."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from alviz._checks import check_number
from alviz.partition._trace import RelaxationTrace
from alviz.plots._matrices import (
    MAX_NAMED,
    draw_gradient,
    draw_matrix,
    outline,
)
from alviz.plots._run_panels import (
    draw_gains,
    draw_line_search,
    draw_pool,
    draw_quality,
    draw_relaxed_objective,
)
from alviz.plots._solver_steps import Moment, Run, matrix_at, rows_at
from alviz.plots._style import BASELINE, say


def draw_stepper_panel(
    name: str, ax: Axes, run: Run, moment: Moment, armijo: float, bound: float | None
) -> None:
    """Draw one of the stepper's panels."""
    batch, columns, trace, state = run.batch, run.columns, run.batch.trace, moment.state
    b, is_relaxed = len(batch.indices), isinstance(trace, RelaxationTrace)
    if name == "matrix":
        step = "iteration" if is_relaxed else "move"
        title = f"M after {step} {state}" if state else "M at the start"
        draw_matrix(ax, matrix_at(batch, state), b, columns, title)
    elif name == "quality":
        draw_quality(ax, batch, state, bound)
    elif (
        name == "pool"
        and isinstance(trace, RelaxationTrace)
        and moment.phase in ("vertex", "search")
    ):
        wanted = trace.pool[trace.iterations[moment.step].vertex[-b:]]
        draw_pool(ax, run, state, wanted, "the vertex's batch", "s")
    elif name == "pool":
        rows = rows_at(batch, state)[: b if state else 0]
        draw_pool(ax, run, state, rows, "batch if rounded" if is_relaxed else "batch")
    elif name == "gains" and not isinstance(trace, RelaxationTrace):
        draw_gains(ax, np.asarray(trace.moves[moment.step].gains), columns, moment.step + 1)
    elif name != "gains" and isinstance(trace, RelaxationTrace):
        _draw_iteration(name, ax, run, trace, moment, armijo)
    else:
        say(ax, f"The solver {batch.method!r} has nothing to show here.")


def _draw_iteration(
    name: str, ax: Axes, run: Run, trace: RelaxationTrace, moment: Moment, armijo: float
) -> None:
    taken, number = trace.iterations[moment.step], moment.step + 1
    if name == "objective":
        draw_relaxed_objective(ax, run.batch, trace, moment.state)
    elif name == "search":
        draw_line_search(ax, trace, moment.step, trials=moment.has_reached("search"))
        sizes = np.array([0, max((size for size, _ in taken.trials), default=1)])
        needed = trace.objectives[moment.step] + armijo * taken.slope * sizes
        ax.plot(sizes, needed, "--", color=BASELINE, label="a step must beat this")
        ax.set_title(f"Iteration {number}: how far to move towards the vertex")
        ax.legend(fontsize="small")
    else:
        has_vertex = moment.has_reached("vertex")
        title = f"Iteration {number}: the gradient G{', and the vertex V' if has_vertex else ''}"
        draw_gradient(ax, trace.gradient(moment.step), len(run.batch.indices), run.columns, title)
        if has_vertex:
            places = run.columns.places[taken.vertex]
            if len(places) <= MAX_NAMED:
                outline(ax, enumerate(places))
            else:
                ax.scatter(places, range(len(places)), s=4, marker="s", color="black")


def save_gif(path: str | os.PathLike[str], figures: Iterable[Figure], seconds: float) -> None:
    """Write each figure as one frame of an animated GIF."""
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"path must end in .gif, the format that is written, not {str(path)!r}.")
    duration = round(1000 * check_number(seconds, "seconds_per_frame", strict=True))
    first, *others = (_picture(figure) for figure in figures)
    first.save(path, save_all=True, append_images=others, duration=duration, loop=0)


def _picture(figure: Figure) -> Image.Image:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=100)
    return Image.open(content)
