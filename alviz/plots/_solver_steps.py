"""Quantities that the solvers do not need, but a picture of their work does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from alviz._checks import Floats, Ints
from alviz.partition._problem import Problem
from alviz.partition._rounding import complete_permutation
from alviz.partition._solvers.greedy import swap
from alviz.partition._trace import (
    Batch,
    RelaxationTrace,
    features_of,
    problem_of,
    relaxed_value,
    towards,
)
from alviz.plots._projection import project, project_kernel

N_RANDOM = 300
_MAX_OPTIMALLY_ORDERED = 250  # the time for the best order of the leaves grows as the cube


@dataclass(frozen=True)
class References:
    """What f is for batches found otherwise: random ones (mean, middle 90%), and swap's."""

    random_mean: float
    random_low: float
    random_high: float
    swap: float


def references(problem: Problem, batch_size: int) -> References:
    """Return the values against which a batch is judged."""
    values = problem.random_objectives(batch_size, N_RANDOM, np.random.default_rng(0))
    low, high = np.quantile(values, [0.05, 0.95]).tolist()
    return References(float(values.mean()), low, high, swap(problem, batch_size)[-1].objective)


def neighbour_order(points: Floats) -> Ints:
    """Return an order of the points, from the left, in which neighbours are adjacent."""
    is_small = len(points) <= _MAX_OPTIMALLY_ORDERED
    order: Ints = hierarchy.leaves_list(
        hierarchy.linkage(pdist(points), "average", optimal_ordering=is_small)
    ).astype(np.intp)
    return order if points[order[0], 0] <= points[order[-1], 0] else order[::-1]


def batch_plane(
    batch: Batch, feature_names: Sequence[str] | None = None
) -> tuple[Floats, tuple[str, str]]:
    """Return the places of the batch's data on a plane, and the names of the plane's axes."""
    if (X := features_of(batch)) is None:
        return project_kernel(problem_of(batch).sigma)
    projection = project(X, feature_names)
    return projection.points, projection.axes


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns of M as they are drawn, from left to right. Each stands for one point."""

    order: Ints  # the solver's number for the column
    rows: Ints  # the point's row in the problem
    names: Sequence[str]

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """Return the solver's own order, with each point named by its row."""
        rows = batch.trace.candidates if batch.approximate else problem_of(batch).pool  # type: ignore[union-attr]
        return cls(np.arange(len(rows)), rows, [str(row) for row in rows])

    def along(self, points: Floats, names: Sequence[object]) -> Self:
        """Return the columns ordered along the data, given a place and a name for every row."""
        order = neighbour_order(points[self.rows])
        rows = self.rows[order]
        return replace(self, order=order, rows=rows, names=[str(names[row]) for row in rows])

    @property
    def places(self) -> Ints:
        """Where each of the solver's columns is drawn."""
        return np.argsort(self.order)


@dataclass(frozen=True, eq=False)
class Run:
    """A solver's run, with the places of its points and the order of its columns."""

    batch: Batch
    points: Floats  # for every row of the problem
    axes: tuple[str, str]
    columns: Columns


def last_state(batch: Batch) -> int:
    """Return how many iterations, or moves, the run took."""
    trace = batch.trace
    return len(trace.iterations if isinstance(trace, RelaxationTrace) else trace.moves)


def result_state(batch: Batch) -> int:
    """Return the state whose batch is the result."""
    return batch.trace.kept if isinstance(batch.trace, RelaxationTrace) else last_state(batch)


def rows_at(batch: Batch, state: int) -> Ints:
    """Return the batch after so many iterations or moves, as rows of the problem."""
    if isinstance(trace := batch.trace, RelaxationTrace):
        return trace.pool[[pick.column for pick in trace.picks[state]]]
    return trace.moves[state - 1].indices if state else batch.indices[:0]


def objectives(batch: Batch) -> Floats:
    """Return f of the batch at each state."""
    if isinstance(trace := batch.trace, RelaxationTrace):
        return trace.rounded_objectives
    return np.array([problem_of(batch).constant, *(move.objective for move in trace.moves)])


def matrix_at(batch: Batch, state: int) -> Floats:
    """Return M. For greedy and swap it holds the picks, and the rest once they are all in."""
    if isinstance(batch.trace, RelaxationTrace):
        return batch.trace.matrix(state)
    pool, b = problem_of(batch).pool, len(batch.indices)
    picked = np.searchsorted(pool, rows_at(batch, state))
    M = np.zeros((len(pool), len(pool)))
    M[len(pool) - b + np.arange(len(picked)), picked] = 1
    if len(picked) == b:
        M[np.arange(len(pool) - b), np.setdiff1d(np.arange(len(pool)), picked)] = 1
    return M


def rounded_matrix(trace: RelaxationTrace, state: int) -> Floats:
    """Return the permutation matrix to which M rounds."""
    M = trace.matrix(state)
    return np.asarray(np.eye(len(M))[complete_permutation(M, trace.picks[state])])


def line_profile(trace: RelaxationTrace, state: int, n_samples: int = 20) -> tuple[Floats, Floats]:
    """Return step sizes from 0 to 1 and the relaxed objective at each, from the given state."""
    M, iteration = trace.matrix(state), trace.iterations[state]
    # Denser near 0, where the curve bends most and the rejected steps crowd.
    sizes = np.union1d(np.linspace(0, 1, n_samples) ** 2, [size for size, _ in iteration.trials])
    values = [relaxed_value(trace, towards(M, iteration.vertex, s)) for s in sizes]
    return sizes, np.array(values)


def partition_order(problem: Problem, pool: Ints, rows: Ints) -> Ints:
    """Return all rows in the order U − Q, Q, L, which brings Σ into its two blocks."""
    is_picked = np.isin(pool, rows)
    return np.concatenate([pool[~is_picked], pool[is_picked], problem.labeled])
