"""`RoundingView`: the matrix M before and after Algorithm 2."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Ints
from alviz.partition._rounding import complete_permutation
from alviz.partition._trace import RelaxationTrace, problem_of
from alviz.plots._solver_steps import last_state, rounded_matrix, rows_at
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import levels
from alviz.widgets.kit.settings import whole
from alviz.widgets.kit.work import Job
from alviz.widgets.optimizer_stepper.widget import OptimizerStepper
from alviz.widgets.partition_kit.base import RELAXATIONS, PartitionWidget, Solved, problem_scene
from alviz.widgets.rounding_view import figure

_FOLLOWED = ["_scene", "iteration", "phase"]


class RoundingView(PartitionWidget):
    """See M before and after rounding, pick by pick (Guo 2010, Algorithm 2).

    The opening run's seed was picked so that two rows want the same column. `to_frame` gives M
    "before" and "after", with the columns ordered and named as on screen.

    Parameters
    ----------
    data : name, path, DataFrame, array, Table or OptimizerStepper, default "moons"
        Given a stepper, the view follows its problem and its iteration. Greedy and swap have no
        matrix to round: the view then says so, and its results are the stepper's.
    method : {"paper", "softmax"}
    iteration : int, optional
        The iteration whose M is rounded. By default, the last at which M is clearly fractional.
    pick : int, default 1
        How many of the b picks have been made.
    batch_size, n_points, labeled, tau_factor, noise, step, armijo, start, rounding, random_state
        As for `OptimizerStepper`.
    panels, controls, reveal, show_controls, presentation
        The panels are "matrices" (before and after), "pool", "quality" (f at each iteration),
        "picks" (M_b alone), "change" (the objective before and after) and "blocks" (Σ). The
        controls are "iteration", "rounding", "method", "random_state", "data", "n_points",
        "batch_size", "tau_factor", "step" and "start". ``reveal=False`` hides the picks that are
        still to come, and covers "quality", "change" and "blocks".
    """

    _module = "rounding_view/view"
    _panels = {
        "matrices": Panel("From shares of points to whole points", figure.draw_matrices),
        "pool": Panel("The pool", figure.draw_pool),
        "quality": Panel("The batch’s score", figure.draw_quality, covered=True),
        "picks": Panel("The batch rows, pick by pick", figure.draw_picks),
        "change": Panel("What rounding does to the score", figure.draw_change, covered=True),
        "blocks": Panel("The covariances Σ, cut in two", figure.draw_blocks, covered=True),
    }
    _controls = (
        "iteration", "rounding", "method", "random_state", "data", "n_points", "batch_size",
        "tau_factor", "step", "start",
    )  # fmt: skip
    _main_controls = ("iteration",)
    _opening_seed = 1102
    _opening_shows = "two rows that want the same point"

    iteration = whole(None, computes=False)
    pick = whole(1, computes=False)

    _leader: OptimizerStepper | None = None

    def __init__(self, data: Any = None, **settings: Any) -> None:
        if not isinstance(data, OptimizerStepper):
            super().__init__(data, **settings)
            return
        _refuse([name for name in settings if name in data._inputs()])
        self._leader = data.wait()
        super().__init__(**{"iteration": data._moment().state} | settings)
        # The stepper must not keep alive a view whose cell has been run again.
        follow = weakref.WeakMethod(self._follow)
        self._observer = lambda change: (method := follow()) and method(change)
        data.observe(self._observer, _FOLLOWED)

    @result
    def batch(self) -> Ints:
        """The batch that M on show rounds to, as row positions in the data, in order of picking."""
        solved = self._finished()
        return solved.rows[rows_at(solved.batch, self._state())]

    def _finished(self) -> Solved:
        leader = self._leader
        if leader is not None and not leader._is_picture_current:
            leader.wait()  # or the results would be those of its earlier settings
        return super()._finished()

    def _release(self) -> None:
        self._stop_following()
        super()._release()

    def _stop_following(self) -> None:
        if self._leader is not None and hasattr(self, "_observer"):
            self._leader.unobserve(self._observer, _FOLLOWED)
        self._leader = None

    def _follow(self, change: Any) -> None:
        if change.owner._scene is None:  # the stepper is closing, and its last run stays on show
            self._stop_following()
            return
        with self._showing_errors():
            if change.name == "_scene":
                self._refresh(force=True)
            self.iteration = change.owner._moment().state

    def _compute(self) -> Job:
        yield 0.0, "Running the solver"
        solved = self._take_from(self._leader) if self._leader else (yield from self._solve())
        trace, problem, columns = solved.batch.trace, problem_of(solved.batch), solved.run.columns
        scene = problem_scene(solved) | {"follows": self._leader is not None}
        if isinstance(trace, RelaxationTrace):
            permutations = []
            for state, picks in enumerate(trace.picks):
                yield state / len(trace.picks), "Rounding"
                permutations.append(
                    columns.places[complete_permutation(trace.matrix(state), picks)]
                )
            order = np.concatenate([columns.rows, problem.labeled])
            scene |= {
                "permutations": permutations,
                # The added 0 makes the scale start at no covariance.
                "sigma": levels(np.append(problem.sigma[np.ix_(order, order)], 0))[:-1],
                "fractional": _fractional_state(trace),
                "rounding": self.rounding,
            }
        has_jitter = (solved.batch.method, self.start) == ("paper", "uniform")
        note = "This start needs δI in g, so g exceeds f even at a permutation."
        self._solved = solved
        self._show(scene, note if has_jitter else "")

    def _take_from(self, leader: OptimizerStepper) -> Solved:
        if self._shown_for is not None:
            _refuse(
                [name for name, value in self._inputs().items() if value != self._shown_for[name]]
            )
        shown = dict(leader._shown_for or {})
        if shown["method"] not in RELAXATIONS:
            del shown["method"]
        self._own = dict(leader._own)
        with self._settling():
            for name in self._inputs().keys() & shown.keys():
                setattr(self, name, shown[name])
        self._started_for = self._inputs()
        return leader._solved

    def _state(self) -> int:
        batch = self._solved.batch
        if not isinstance(batch.trace, RelaxationTrace):
            return last_state(batch)
        wanted = _fractional_state(batch.trace) if self.iteration is None else self.iteration
        return int(min(wanted, last_state(batch)))

    def _default_panels(self) -> Sequence[str]:
        return "matrices", "pool"

    def _view(self) -> figure.Rounding | None:
        if not isinstance(trace := self._solved.batch.trace, RelaxationTrace):
            return None
        return figure.Rounding(self._solved.run, trace, self._state(), self.pick, not self.reveal)

    def _frame(self) -> pd.DataFrame:
        trace, state = self._solved.batch.trace, self._state()
        if not isinstance(trace, RelaxationTrace):
            raise ValueError(
                f"The stepper's method {self._solved.batch.method!r} has no matrix to round. "
                "Set it to 'paper' or 'softmax'."
            )
        return self._solved.frame(
            {"before": trace.matrix(state), "after": rounded_matrix(trace, state)}
        )


def _fractional_state(trace: RelaxationTrace) -> int:
    """Return the last state, up to the kept one, at which rounding has real work to do."""
    sureness = [np.mean([pick.value for pick in picks]) for picks in trace.picks[: trace.kept + 1]]
    return max((state for state, mean in enumerate(sureness) if mean <= 0.6), default=0)


def _refuse(names: list[str]) -> None:
    if names:
        raise ValueError(f"A view that follows a stepper takes {names[0]} from it. Set it there.")
