"""`OptimizerStepper`: Algorithm 1, one phase at a time."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alviz._checks import Ints
from alviz.partition._solvers.convex import can_bound, upper_bound
from alviz.partition._trace import RelaxationTrace, problem_of
from alviz.plots._solver_steps import last_state, line_profile, matrix_at, rows_at
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import choice, flag, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.optimizer_stepper import figure
from alviz.widgets.optimizer_stepper.model import PHASES, Moment
from alviz.widgets.partition_kit.base import (
    EVENTFUL_RUN,
    RELAXATIONS,
    PartitionWidget,
    problem_scene,
)

_GRADIENT_ENTRIES = 250_000  # sent to the browser, for all iterations together
# The stage shows what each phase changes. view.js has the same table.
_STAGES = {"gradient": "gradient", "vertex": "gradient", "search": "search", "update": "matrix"}


class OptimizerStepper(PartitionWidget):
    """Step through the optimiser of Guo (2010): gradient, vertex, line search, update.

    Every parameter is also an attribute that can be set later. `to_frame` gives the matrices of the
    frame on show, with the columns ordered and named as on screen: ``to_frame().loc["M"]``.

    Parameters
    ----------
    data : name, path, DataFrame, array or Table, default "moons"
        Anything that `load_table` takes.
    method : {"paper", "softmax", "greedy", "swap"}
    batch_size : int, default 4
    n_points : int, optional
        The size of the pool, up to 500; a larger table is sampled. None means 30 for the 2-D sets
        and 200 otherwise. The 2-D sets open on 12 points, unless ``labeled`` is given or
        ``batch_size`` is above 6.
    labeled : positions or boolean mask, optional
        By default, the rows that have a label if the table is partly labelled, and otherwise none.
    tau_factor : float, default 1
        τ as a multiple of what the median rule gives.
    noise, step, armijo, start, rounding, random_state
        As for `select_batch`. The opening run's seed was picked so that a step is rejected and the
        vertex changes. The paper's own line search is ``armijo=0``.
    bound : bool, default False
        Also draw the convex upper bound, for up to 30 points.
    iteration : int, default 0
    phase : {"gradient", "vertex", "search", "update"}
        With ``iteration``, the frame that is shown.
    by : {"phase", "iteration"}
        How far one step goes.
    panels, controls, reveal, show_controls, presentation
        The panels are "matrix", "pool", "quality" (f of the batch), "gradient", "search",
        "objective" (the relaxed one) and, for greedy and swap, "gains". By default the stage
        follows the phase. The controls are "method", "random_state", "by", "data", "n_points",
        "batch_size", "tau_factor", "step", "start", "armijo" and "bound". ``reveal=False`` covers
        "quality" and "objective".
    """

    _module = "optimizer_stepper/view"
    _panels = {
        "matrix": Panel("The matrix M", figure.draw_matrix),
        "pool": Panel("The pool", figure.draw_pool),
        "quality": Panel("The batch’s score", figure.draw_quality, covered=True),
        "gradient": Panel("The gradient G", figure.draw_gradient),
        "search": Panel("How far should M move towards the vertex?", figure.draw_search),
        "objective": Panel("What the solver climbs", figure.draw_objective, covered=True),
        "gains": Panel("What each point would add", figure.draw_gains),
    }
    _controls = (
        "method", "random_state", "by", "data", "n_points", "batch_size", "tau_factor", "step",
        "start", "armijo", "bound",
    )  # fmt: skip
    _main_controls = ("method", "random_state")
    _opening_seed = 3295
    _opening_shows = EVENTFUL_RUN

    method = choice("paper", RELAXATIONS | {"greedy": "greedy", "swap": "swap"})
    bound = flag(False)
    iteration = whole(0, computes=False)
    phase = choice("update", {phase: phase for phase in PHASES}, computes=False)
    by = choice("phase", {"phase": "phase", "iteration": "iteration"}, computes=False)

    _filmed: Moment | None = None  # the frame that save_animation is drawing

    @result
    def batch(self) -> Ints:
        """The batch that M on show would round to, as row positions in the data."""
        solved = self._finished()
        return solved.rows[rows_at(solved.batch, self._moment().state)]

    def save_animation(self, path: str | os.PathLike[str], *, seconds_per_frame: float = 1) -> None:
        """Write the run as an animated GIF, with a frame for each step that ``by`` makes."""
        batch = self._finished().batch
        by_phase = self.by == "phase" and isinstance(batch.trace, RelaxationTrace)
        moments = [Moment(0, "update")] + [
            Moment(iteration + 1, phase)
            for iteration in range(last_state(batch))
            for phase in (PHASES if by_phase else ["update"])
        ]
        figure.save_gif(path, map(self._figure_at, moments), seconds_per_frame)

    def _figure_at(self, moment: Moment) -> Figure:
        with self._lock:
            self._filmed = moment
            try:
                return self._figure()
            finally:
                self._filmed = None

    def _compute(self) -> Job:
        yield 0.0, "Running the solver"
        solved = yield from self._solve()
        problem, trace = problem_of(solved.batch), solved.batch.trace
        scene = problem_scene(solved) | {"armijo": self.armijo}
        scene["canBound"] = can_bound(problem)
        if isinstance(trace, RelaxationTrace):
            scene["details"] = []
            for state in range(len(trace.iterations)):
                yield state / len(trace.iterations), "Tracing the line searches"
                details = _iteration_scene(trace, state, self.batch_size, solved.run.columns.order)
                scene["details"].append(details)
        if self.bound and scene["canBound"]:
            yield 0.9, "Solving for the upper bound"
            scene["bound"] = upper_bound(problem, self.batch_size)
        self._solved = solved
        self._show(scene)

    def _moment(self) -> Moment:
        return self._filmed or Moment.within(self._solved.batch, self.iteration, self.phase)

    def _default_panels(self) -> Sequence[str]:
        batch, moment = self._solved.batch, self._moment()
        stage = _STAGES[moment.phase] if isinstance(batch.trace, RelaxationTrace) else "gains"
        return [stage, "pool", *(["quality"] if moment.state == last_state(batch) else [])]

    def _view(self) -> figure.StepperView:
        bound = self._shown.get("bound")
        return figure.StepperView(self._solved.run, self._moment(), self.armijo, bound)

    def _frame(self) -> pd.DataFrame:
        solved, moment = self._solved, self._moment()
        trace, M = solved.batch.trace, matrix_at(solved.batch, moment.state)
        if isinstance(trace, RelaxationTrace):
            vertex = np.eye(len(M))[trace.iterations[moment.step].vertex]
            return solved.frame({"M": M, "gradient": trace.gradient(moment.step), "vertex": vertex})
        frame = solved.frame({"M": M})
        gains = np.asarray(trace.moves[moment.step].gains)[solved.run.columns.order]
        frame.loc[("gains", f"move {moment.step + 1}"), :] = np.where(
            gains > -np.inf, gains, np.nan
        )
        return frame


def _iteration_scene(trace: RelaxationTrace, state: int, b: int, order: Ints) -> Scene:
    """Return the gradient, of which a large M_r is only a picture, and the line search's curve."""
    G = trace.gradient(state)[:, order].astype(np.float32)
    rest = _shrink(G[:-b], int((_GRADIENT_ENTRIES / len(trace.iterations)) ** 0.5))
    return {
        "batchGradient": G[-b:],
        "restGradient": rest,
        "restColumns": rest.shape[1],
        "profile": line_profile(trace, state, 20 if len(G) <= 200 else 10),
    }


def _shrink(matrix: Any, side: int) -> Any:
    """Keep the largest entry of each block, since the large ones draw the vertex."""
    for axis, size in enumerate(matrix.shape):
        if size > side:
            matrix = np.maximum.reduceat(matrix, np.arange(side) * size // side, axis=axis)
    return matrix
