"""A small problem laid out on a plane, on which a person can move points and pick a batch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from alviz._checks import Bools, Floats, Ints
from alviz.partition._kernels import covariance, cross_kernel, squared_distances
from alviz.partition._problem import Problem
from alviz.partition._solvers.greedy import greedy
from alviz.plots._solver_steps import neighbour_order

MAX_BATCH = 12
# Fixed numbers from 0 to 1, so that the random batches stay the same ones while a point is dragged.
RANDOM_DRAWS = np.random.default_rng(0).random((300, MAX_BATCH), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Board:
    """Points, of which the first two coordinates are drawn. A batch is a list of their places."""

    points: Floats
    is_labeled: Bools
    tau: float
    noise: float

    @cached_property
    def problem(self) -> Problem:
        """The selection problem on these points."""
        return Problem(covariance(self.points, "rbf", self.tau, self.noise), self.is_labeled)

    @cached_property
    def order(self) -> Ints:
        """The places in an order in which neighbours are adjacent."""
        return neighbour_order(self.points[:, :2])

    def information(self, batch: Ints) -> float:
        """Return the mutual information between L ∪ Q and the rest (equation 5), in nats."""
        problem = self.problem
        return problem.information(problem.objective(batch) if len(batch) else problem.constant)

    def greedy_batch(self, size: int) -> Ints:
        """Return the batch that greedy builds."""
        return greedy(self.problem, size)[-1].indices

    def random_information(self, size: int) -> Floats:
        """Return the information of one uniform batch for each row of RANDOM_DRAWS."""
        values = []
        for draws in RANDOM_DRAWS.astype(float):
            order = self.problem.pool.copy()
            for i in range(size):  # the first steps of a Fisher–Yates shuffle
                j = i + int(draws[i] * (len(order) - i))
                order[[i, j]] = order[[j, i]]
            values.append(self.information(order[:size]))
        return np.array(values)

    def remaining_variance(self, batch: Ints, places: Floats) -> Floats:
        """Return 1 − k_xS Σ_SS⁻¹ k_Sx, with S = L ∪ Q, for places of shape (m, 2) on the plane."""
        known = np.union1d(self.problem.labeled, batch).astype(np.intp)
        if not known.size:
            return np.ones(len(places))
        on_plane = np.pad(places, [(0, 0), (0, self.points.shape[1] - 2)])
        k = cross_kernel(self.points[known], on_plane, "rbf", self.tau)
        weights = linalg.solve(self.problem.sigma[np.ix_(known, known)], k, assume_a="pos")
        return np.asarray(1 - (k * weights).sum(axis=0))

    def crowded_batch(self, size: int) -> Ints:
        """Return a redundant batch: an unlabelled point on the left, and its nearest neighbours."""
        pool = np.flatnonzero(~self.is_labeled)
        points = self.points[pool]
        distances = squared_distances(points, points)
        # An outlier is a poor pick for another reason, so the point needs a close neighbour.
        gaps = np.where(np.eye(len(pool), dtype=bool), np.inf, distances).min(axis=1)
        first = np.where(gaps <= np.quantile(gaps, 0.75), points[:, 0], np.inf).argmin()
        return pool[np.argsort(distances[first], kind="stable")[:size]]
