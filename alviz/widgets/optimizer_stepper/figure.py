"""The panels of `OptimizerStepper` in matplotlib, and its animation."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm
from matplotlib.figure import Figure
from PIL import Image

from alviz._checks import check_number
from alviz.partition._trace import RelaxationTrace
from alviz.plots import _partition as parts
from alviz.plots._solver_steps import Run, matrix_at, rows_at
from alviz.plots._style import BASELINE, FOCUS, RIVALS, add_to_title, say
from alviz.widgets.optimizer_stepper.model import Moment

_SLOPE = LinearSegmentedColormap.from_list("slope", [RIVALS[3], "white", RIVALS[1]])


@dataclass(frozen=True)
class StepperView:
    """One frame of a run."""

    run: Run
    moment: Moment
    armijo: float
    bound: float | None


def draw_matrix(ax: Axes, view: StepperView) -> None:
    """Draw M after the updates so far."""
    batch, state = view.run.batch, view.moment.state
    step = "iteration" if isinstance(batch.trace, RelaxationTrace) else "move"
    add_to_title(ax, f"after {step} {state}" if state else "at the start")
    parts.draw_matrix(ax, matrix_at(batch, state), len(batch.indices), view.run.columns)


def draw_pool(ax: Axes, view: StepperView) -> None:
    """Draw the points, with the vertex's batch while one is considered, and else with M's."""
    run, moment = view.run, view.moment
    trace, b = run.batch.trace, len(run.batch.indices)
    if isinstance(trace, RelaxationTrace) and moment.phase in ("vertex", "search"):
        wanted = trace.pool[trace.iterations[moment.step].vertex[-b:]]
        parts.draw_pool(ax, run, moment.state, wanted, "the vertex's batch", "s")
    elif isinstance(trace, RelaxationTrace) and moment.state == len(trace.iterations):
        parts.draw_pool(ax, run, moment.state, run.batch.indices, "the result")
    else:
        rows = rows_at(run.batch, moment.state)[: b if moment.state else 0]
        name = "batch if rounded" if isinstance(trace, RelaxationTrace) else "batch"
        parts.draw_pool(ax, run, moment.state, rows, name)


def draw_quality(ax: Axes, view: StepperView) -> None:
    """Draw f of the batch at each state."""
    parts.draw_quality(ax, view.run.batch, view.moment.state, view.bound)


def draw_gradient(ax: Axes, view: StepperView) -> None:
    """Draw the gradient like M, in one colour for rises and another for falls, and the vertex."""
    run, moment = view.run, view.moment
    if not isinstance(trace := run.batch.trace, RelaxationTrace):
        _say_nothing_to_show(ax, view)
        return
    G = trace.gradient(moment.step)[:, run.columns.order]
    reach = 1.5 * np.abs(G).max() or 1  # beyond the data, so that digits stay readable
    parts.draw_entries(ax, G, "slope", cmap=_SLOPE, norm=TwoSlopeNorm(0, -reach, reach))
    parts.frame_batch_rows(ax, len(run.batch.indices), run.columns)
    has_vertex = moment.has_reached("vertex")
    add_to_title(ax, f"iteration {moment.step + 1}{', with the vertex V' if has_vertex else ''}")
    if has_vertex:
        places = run.columns.places[trace.iterations[moment.step].vertex]
        if len(places) <= parts.MAX_NAMED:
            parts.outline(ax, enumerate(places))
        else:
            ax.scatter(places, range(len(places)), s=4, marker="s", color="black")


def draw_search(ax: Axes, view: StepperView) -> None:
    """Draw the line search, with the line that a step must get above."""
    if not isinstance(trace := view.run.batch.trace, RelaxationTrace):
        _say_nothing_to_show(ax, view)
        return
    step = view.moment.step
    taken = trace.iterations[step]
    parts.draw_line_search(ax, trace, step, trials=view.moment.has_reached("search"))
    sizes = np.array([0, max((size for size, _ in taken.trials), default=1)])
    needed = trace.objectives[step] + view.armijo * taken.slope * sizes
    ax.plot(sizes, needed, "--", color=BASELINE, label="a step must beat this")
    ax.legend(fontsize="small")


def draw_objective(ax: Axes, view: StepperView) -> None:
    """Draw the relaxed objective at each state."""
    if isinstance(trace := view.run.batch.trace, RelaxationTrace):
        parts.draw_relaxed_objective(ax, view.run.batch, trace, view.moment.state)
    else:
        _say_nothing_to_show(ax, view)


def draw_gains(ax: Axes, view: StepperView) -> None:
    """Draw what each point would gain in one move of greedy or swap."""
    if isinstance(trace := view.run.batch.trace, RelaxationTrace):
        _say_nothing_to_show(ax, view)
        return
    gains = np.asarray(trace.moves[view.moment.step].gains)[view.run.columns.order]
    free = np.flatnonzero(np.isfinite(gains))
    ax.bar(free, gains[free], color=[FOCUS if j == gains.argmax() else BASELINE for j in free])
    parts.name_columns(ax, view.run.columns)
    add_to_title(ax, f"move {view.moment.step + 1}")
    ax.set_ylabel("gain in f")


def _say_nothing_to_show(ax: Axes, view: StepperView) -> None:
    say(ax, f"The solver {view.run.batch.method!r} has nothing to show here.")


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
