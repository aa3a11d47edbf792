"""The five methods behind one call, and their options."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from alviz._checks import Floats, Ints, Matrix, check_choice, check_int, check_number, frozen
from alviz._steps import Steps
from alviz._threads import MAX_ONE_THREAD_ROWS, on_one_thread
from alviz.partition._problem import TIE, Problem, first_largest
from alviz.partition._rounding import ROUNDINGS
from alviz.partition._solvers.ascent import Ascent
from alviz.partition._solvers.convex import linear_programme_vertex
from alviz.partition._solvers.exact import exact
from alviz.partition._solvers.greedy import greedy, swap
from alviz.partition._solvers.relaxation import allowed_entries, assignment_vertex, paper_relaxation
from alviz.partition._solvers.softmax import SCALES, SoftmaxRelaxation
from alviz.partition._solvers.starts import starting_matrix, uniform_matrix
from alviz.partition._trace import Batch, RelaxationTrace, SearchTrace

_ASCENT_OPTIONS = ("step", "max_iter", "rounding", "armijo")
# Each method's options, and how many n × n arrays it holds at once.
METHODS: dict[str, tuple[tuple[str, ...], int]] = {
    "paper": (("start", "n_starts", "jitter", "lp", *_ASCENT_OPTIONS), 13),
    "softmax": (_ASCENT_OPTIONS, 18),
    "greedy": ((), 3),
    "swap": ((), 3),
    "exact": (("time_limit",), 14),
}
_VERTEX_SOLVERS = {"assignment": assignment_vertex, "cvxpy": linear_programme_vertex}


@dataclass(frozen=True)
class SolverOptions:
    """The solvers' options, as `select_batch` describes them."""

    start: str | ArrayLike = "random"
    n_starts: int = 1
    jitter: float = 0.0
    lp: str = "assignment"
    step: float = 0.9
    max_iter: int = 60
    rounding: str = "greedy"
    armijo: float = 0.0
    time_limit: float = 10.0

    def __post_init__(self) -> None:
        check_int(self.n_starts, "n_starts", low=1)
        check_number(self.jitter, "jitter")
        check_choice(self.lp, "lp", _VERTEX_SOLVERS)
        check_number(self.step, "step", high=1, strict=True)
        check_int(self.max_iter, "max_iter")
        check_choice(self.rounding, "rounding", ROUNDINGS)
        check_number(self.armijo, "armijo", high=0.5)
        check_number(self.time_limit, "time_limit")


def check_options(method: str, options: dict[str, Any]) -> SolverOptions:
    """Refuse an unknown method, and any option that it would ignore."""
    known = METHODS[check_choice(method, "method", METHODS)][0]
    for name in options.keys() - known:
        if name in {option.name for option in fields(SolverOptions)}:
            owners = " or ".join(repr(key) for key in METHODS if name in METHODS[key][0])
            raise ValueError(f"{name} is not an option of method={method!r}. Use {owners}.")
        raise ValueError(
            f"There is no option {name!r}. method={method!r} takes {', '.join(known) or 'none'}; "
            "help(alviz.select_batch) lists all the arguments."
        )
    return SolverOptions(**options)


def solve(
    problem: Problem,
    batch_size: int,
    method: str,
    options: SolverOptions,
    rng: np.random.Generator,
    features: Matrix | None = None,
) -> Steps[Batch]:
    """Run one method on a problem that may be shared with others."""
    steps = _solve(problem, batch_size, method, options, rng, features)
    # Branch and bound takes many tiny steps, and none of them calls BLAS.
    is_limited = method != "exact" and len(problem.sigma) <= MAX_ONE_THREAD_ROWS
    return on_one_thread(steps) if is_limited else steps


def _solve(
    problem: Problem,
    batch_size: int,
    method: str,
    options: SolverOptions,
    rng: np.random.Generator,
    features: Matrix | None,
) -> Steps[Batch]:
    trace: RelaxationTrace | SearchTrace
    gap = 0.0 if method == "exact" else None
    available = len(problem.candidates)
    if method in ("paper", "softmax") and batch_size < available:
        ascent = Ascent(problem, batch_size, *(getattr(options, key) for key in _ASCENT_OPTIONS))
        runs = _paper(ascent, options, rng) if method == "paper" else _softmax(ascent)
        trace = yield from _best_of(runs)
        indices = problem.pool[[pick.column for pick in trace.picks[trace.kept]]]
    else:
        if method == "greedy" or batch_size >= available:
            moves = greedy(problem, min(batch_size, available))
        elif method == "swap":
            moves = swap(problem, batch_size)
        else:
            moves, gap = yield from exact(problem, batch_size, options.time_limit)
        trace = SearchTrace(problem.candidates, tuple(moves))
        indices = moves[-1].indices if moves else problem.candidates
    objective = problem.objective(indices) if len(indices) else problem.constant
    information = problem.information(objective)
    return Batch(frozen(indices), objective, information, method, gap, trace, problem, features)


def _paper(
    ascent: Ascent, options: SolverOptions, rng: np.random.Generator
) -> Iterator[Steps[RelaxationTrace]]:
    problem, b = ascent.problem, ascent.batch_size
    relaxation = paper_relaxation(problem, b, options.jitter)
    allowed = allowed_entries(problem, b)

    def best_vertex(G: Floats, _: Floats) -> Ints:
        return _VERTEX_SOLVERS[options.lp](G, allowed)

    for _ in range(options.n_starts):
        M = starting_matrix(options.start, problem, b, rng)
        if not np.isfinite(relaxation.value(M)):
            raise ValueError(
                "At this start the rows of M are linearly dependent, so a determinant is zero and "
                "g(M) = −∞. Use start='random', or add the paper's δI with jitter=0.01."
            )
        yield ascent.run(relaxation, best_vertex, M)


def _softmax(ascent: Ascent) -> Iterator[Steps[RelaxationTrace]]:
    problem, b = ascent.problem, ascent.batch_size

    def run(relaxation: SoftmaxRelaxation) -> Steps[RelaxationTrace]:
        trace = yield from ascent.run(relaxation, relaxation.vertex, uniform_matrix(problem, b))
        # While M stays fractional, a step that raises F can still spoil the rounded batch.
        return replace(trace, kept=first_largest(trace.rounded_objectives))

    return (run(SoftmaxRelaxation(problem, b, scales)) for scales in SCALES)


def _best_of(runs: Iterator[Steps[RelaxationTrace]]) -> Steps[RelaxationTrace]:
    best = yield from next(runs)
    for run in runs:
        trace = yield from run
        if trace.rounded_objectives[trace.kept] > best.rounded_objectives[best.kept] + TIE:
            best = trace
    return best
