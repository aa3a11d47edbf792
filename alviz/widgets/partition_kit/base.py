"""What `OptimizerStepper` and `RoundingView` share: one problem, its settings and its solution."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints, check_positions
from alviz._labels import is_missing
from alviz._steps import Steps
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_table import load_table
from alviz.datasets._named import catalogue
from alviz.datasets._table import Table
from alviz.partition._kernels import covariance, median_tau
from alviz.partition._problem import Problem
from alviz.partition._solve import SolverOptions, solve
from alviz.partition._trace import Batch, RelaxationTrace, problem_of
from alviz.plots._partition import MAX_NAMED
from alviz.plots._solver_steps import (
    Columns,
    References,
    Run,
    batch_plane,
    objectives,
    references,
    result_state,
)
from alviz.widgets.kit.data import DataWidget, positions_as_names
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, number, whole
from alviz.widgets.kit.work import Work

MAX_POINTS = 500
RELAXATIONS = {"paper": "paper", "softmax": "softmax"}
STARTS = {
    "random": "random",
    "near-uniform": "near uniform",
    "uniform": "uniform, with δI",
    "gain": "weighted by gain",
    "permutation": "a permutation",
}
ROUNDINGS = {"greedy": "Algorithm 2", "assignment": "best assignment"}
OPENING_POINTS = 12  # few enough for every entry of M to be read
EVENTFUL_RUN = "a rejected step and a change of vertex"
_UNIFORM_JITTER = 0.01  # without the paper's δI, g is −∞ at the uniform matrix


def check_labeled(value: Any, name: str) -> list[int]:
    """Return the ``labeled`` setting as positions. They are checked against the data later."""
    is_mask = np.asarray(value).dtype.kind == "b"
    return list(check_positions(value, name, len(value) if is_mask else 2**62).tolist())


def sample_rows(
    source: Table | Corpus, labeled: Any, n_pool: int, n_labeled: int
) -> tuple[Ints, Ints]:
    """Return the rows to show, at most so many of each kind, and the labelled ones among them."""
    known = check_positions(labeled, "labeled", len(source))
    if labeled is None and source.y is not None and (missing := is_missing(source.y)).any():
        known = np.flatnonzero(~missing)
    rng = np.random.default_rng(0)
    pool = rng.permutation(np.setdiff1d(np.arange(len(source)), known))[:n_pool]
    known = rng.permutation(known)[:n_labeled]
    return np.union1d(pool, known), known


def forget_picture(widget: DataWidget) -> None:
    """Drop a closing widget's scene. If a result is read later, it is computed again."""
    widget._shown, widget._scene = {}, None
    widget._work = widget._shown_work = Work(widget._compute)


@dataclass(frozen=True)
class Solved:
    """A solved problem over some of a table's rows."""

    name: str
    n_rows: int  # of the whole table
    rows: Ints  # the table's row for each row of the problem
    labels: pd.Index  # the user's name for the point in each column, as drawn
    tau: float
    run: Run
    references: References
    picked_for: str  # what its seed was picked to show, if anything

    @property
    def batch(self) -> Batch:
        """What the solver returned."""
        return self.run.batch

    def frame(self, matrices: dict[str, Floats]) -> pd.DataFrame:
        """Return matrices that have M's shape one below the other, laid out as they are drawn."""
        u, b = len(self.labels), len(self.batch.indices)
        rows = [f"rest {i + 1}" for i in range(u - b)] + [f"batch {i + 1}" for i in range(b)]
        frames = {
            name: pd.DataFrame(matrix[:, self.run.columns.order], rows, self.labels.rename("point"))
            for name, matrix in matrices.items()
        }
        return pd.concat(frames, names=["matrix", "row"])


class PartitionWidget(DataWidget):
    """The settings of one run of a solver."""

    _offered = catalogue.TABLES
    _off_screen = ("names",)
    _opening_seed: ClassVar[int]
    _opening_shows: ClassVar[str]  # what that seed was picked to show, on the small moons

    method = choice("paper", RELAXATIONS)
    batch_size = whole(4, low=1)
    n_points = whole(None, low=4, high=MAX_POINTS)
    labeled = Setting[Any](None, check_labeled)
    tau_factor = number(1.0, strict=True)
    noise = number(0.01, strict=True)
    step = number(0.7, high=1, strict=True)
    armijo = number(0.3, high=0.5)
    start = choice("random", STARTS)
    rounding = choice("greedy", ROUNDINGS)
    random_state = whole(46)

    _solved: Solved

    def __init__(self, data: Any = None, **settings: Any) -> None:
        is_toy = data is None or (isinstance(data, str) and data in catalogue.TOY_TABLES)
        has_room = settings.get("batch_size", 1) in range(OPENING_POINTS // 2 + 1)
        if is_toy and has_room and not settings.keys() & {"n_points", "labeled"}:
            settings = {"n_points": OPENING_POINTS, "random_state": self._opening_seed} | settings
        super().__init__(data, **settings)

    @result
    def indices(self) -> Ints:
        """The batch that the whole run gives, as row positions in the data."""
        solved = self._finished()
        return solved.rows[solved.batch.indices]

    @result
    def mutual_information(self) -> float:
        """Between that batch, with any labelled points, and all the other points, in nats."""
        return self._finished().batch.mutual_information

    def _finished(self) -> Solved:
        return self.wait()._solved

    def _stand_ins(self) -> Scene:
        rows = self._solved.rows[self._solved.run.columns.rows]
        is_named = len(rows) <= MAX_NAMED  # then every name is drawn
        return {"names": self._shown["names"] if is_named else positions_as_names(rows)}

    def _release(self) -> None:
        self.__dict__.pop("_solved", None)
        forget_picture(self)

    def _load(self, source: Any, **options: Any) -> Table:
        if isinstance(source, str) and source in catalogue.TOY_TABLES:
            options["n_samples"] = self.n_points or 30
        return load_table(source, **options)

    def _solve(self) -> Steps[Solved]:
        table = self._source
        rows, labeled = sample_rows(table, self.labeled, self.n_points or 200, MAX_POINTS)
        if self.batch_size >= len(rows) - len(labeled):
            raise ValueError(
                f"batch_size is {self.batch_size} but there are only {len(rows) - len(labeled)} "
                "unlabelled points, which leaves nothing to choose. Lower it, or raise n_points."
            )
        X = table.X[rows]
        tau = self.tau_factor * median_tau(X)
        problem = Problem(covariance(X, "rbf", tau, self.noise), np.isin(rows, labeled))
        options = SolverOptions(
            start=self.start,
            jitter=_UNIFORM_JITTER if self.start == "uniform" else 0.0,
            step=self.step,
            armijo=self.armijo,
            rounding=self.rounding,
        )
        rng = np.random.default_rng(self.random_state)
        batch = yield from solve(problem, self.batch_size, self.method, options, rng, X)
        points, axes = batch_plane(batch, table.feature_names)
        names = table.index[rows]
        columns = Columns.of(batch).along(points, list(names))
        return Solved(
            name=table.name,
            n_rows=len(table),
            rows=rows,
            labels=names[columns.rows].to_flat_index(),
            tau=tau,
            run=Run(batch, points, axes, columns),
            references=references(problem, self.batch_size),
            picked_for=self._picked_for(),
        )

    def _picked_for(self) -> str:
        """Return what this run was picked to show, or "" if it is not one of the picked runs."""
        defaults = {name: setting.default_value for name, setting in self._declared().items()}
        changed = {k: v for k, v in self._inputs().items() if v != defaults[k] and k != "bound"}
        opening = {"n_points": OPENING_POINTS, "random_state": self._opening_seed}
        if changed.pop("data") != "moons":
            return ""
        if changed in ({"n_points": 30}, {}):  # the default seed was picked too, on 30 points
            return EVENTFUL_RUN
        return self._opening_shows if changed == opening else ""


def problem_scene(solved: Solved) -> Scene:
    """Describe the points and the run. Columns are numbered as they are drawn."""
    batch, columns, points = solved.batch, solved.run.columns, solved.run.points
    scene = {
        "method": batch.method,
        "b": len(batch.indices),
        "u": len(columns.rows),
        "name": solved.name,
        "sampledFrom": solved.n_rows if len(solved.rows) < solved.n_rows else None,
        "pickedFor": solved.picked_for,
        "tau": solved.tau,
        "names": list(columns.names),
        "axes": solved.run.axes,
        "pool": list(points[columns.rows].T),
        "labeled": list(points[problem_of(batch).labeled].T),
        "references": solved.references,
        "scores": objectives(batch),
        "kept": result_state(batch),
    }
    trace, places = batch.trace, columns.places
    if isinstance(trace, RelaxationTrace):
        scene["run"] = {
            "start": trace.matrix(0)[:, columns.order].astype(np.float32),
            "iterations": [replace(each, vertex=places[each.vertex]) for each in trace.iterations],
            "objectives": trace.objectives,
            "picks": [[(row, places[j], value) for row, j, value in at] for at in trace.picks],
            "converged": trace.converged,
        }
    else:
        batches = [places[np.searchsorted(trace.candidates, move.indices)] for move in trace.moves]
        gains = [np.asarray(move.gains)[columns.order] for move in trace.moves]
        scene["search"] = {"batches": [[], *batches], "gains": gains}
    return scene
