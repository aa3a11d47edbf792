"""Choosing a batch, and guessing its labels, to make a logistic model confident."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.optimize import brentq
from scipy.special import log_expit

from alviz._checks import Floats, Ints, check_int, check_number
from alviz._labels import UNLABELED
from alviz._limits import require_memory
from alviz.partition._kernels import dense
from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._scoring import fell_back

SIGNS = np.array([-1.0, 1.0])
ARMIJO = 1e-4  # the share of the promised rise that a step must deliver
TOLERANCE = 1e-5  # a promised rise below this share of the objective ends the search


@dataclass(kw_only=True, eq=False, repr=False)
class Discriminative(Strategy):
    """A reconstruction of Guo and Schuurmans (2007). Two classes only.

    μⱼc in [0, 1] says how far row j is picked with the guessed label c. With logistic regression
    refitted on the labelled rows L and the μ-weighted guesses, it maximises

        Σ_{i ∈ L} ln P(yᵢ | xᵢ) + β Σⱼc μⱼc ln P(c | xⱼ) − α Σⱼ (1 − Σc μⱼc) H(y | xⱼ)

    locally, from uniform μ, and picks the rows of the largest entries. The utility is maxc μⱼc.

    Parameters
    ----------
    alpha : float
        α, the weight of the entropy of the rows not picked.
    beta : float
        β, the weight of the guessed labels' likelihood.
    imbalance : float
        ε: at most ½ + ε of the batch may be guessed to be of one class. 0.5 lifts the limit.
    C : float
        The logistic regression's inverse regularisation.
    max_iter : int
        The most ascent steps.
    missing_label, random_state
        See `Strategy`.
    """

    _two_classes_only = True
    _reason = "A label for this row could make the model surer of the other rows."

    alpha: float = 1.0
    beta: float = 1.0
    imbalance: float = 0.1
    C: float = 1.0
    max_iter: int = 50

    def _check_settings(self) -> None:
        check_number(self.alpha, "alpha")
        check_number(self.beta, "beta")
        check_number(self.imbalance, "imbalance", high=0.5)
        check_number(self.C, "C", strict=True)
        check_int(self.max_iter, "max_iter", low=1)

    def _select(self, pool: Pool, picks: Picks) -> None:
        if fell_back(self, pool, picks):
            return
        if picks.size == len(pool.candidates):
            picks.take_top(np.ones(picks.size))
            return
        n_rows, n_columns = pool.X.shape
        require_memory(
            4 * 8 * n_rows * min(n_rows, n_columns),
            "Discriminative's dense copy of X",
            "Use fewer rows or columns, or another strategy.",
        )
        if n_columns > n_rows:  # only dot products matter, and n coordinates keep them all
            values, vectors = linalg.eigh(dense(pool.X @ pool.X.T))
            X = vectors * np.sqrt(values.clip(min=0))
        else:
            X = dense(pool.X)
        X = np.column_stack([X, np.ones(n_rows)])
        # Class 0 is the first labelled row's, so that the classes' names cannot sway the search.
        codes = np.where(pool.codes < 0, pool.codes, pool.codes != pool.codes[pool.labeled[0]])
        objective = GuessedLabels(X, codes, pool.candidates, self.alpha, self.beta, self.C)
        mu = ascend(objective, picks.size, (0.5 + self.imbalance) * picks.size, self.max_iter)
        picks.take_top(mu.max(axis=1))


class GuessedLabels:
    """The objective as a function of μ, of shape (candidates, 2). X includes a constant column."""

    def __init__(
        self, X: Floats, codes: Ints, candidates: Ints, alpha: float, beta: float, C: float
    ) -> None:
        self.X, self.candidates = X, candidates
        self.alpha, self.beta, self.C = alpha, beta, C
        self.known = np.equal.outer(codes, [0, 1]).astype(float)
        self.is_unlabeled = codes == UNLABELED
        self.w: Floats = np.zeros(X.shape[1])  # each fit starts from the last

    def __call__(self, mu: Floats) -> tuple[float, Floats]:
        """Return the objective and its gradient."""
        guessed = np.zeros_like(self.known)
        guessed[self.candidates] = mu
        hessian = self._refit(self.known + guessed)

        z = self.X @ self.w
        log_p = log_expit(np.outer(z, SIGNS))
        p = np.exp(log_p)
        entropy = -(p * log_p).sum(axis=1)
        counted = self.known + self.beta * guessed
        unpicked = self.is_unlabeled - guessed.sum(axis=1)
        value = (counted * log_p).sum() - self.alpha * unpicked @ entropy

        # μ also acts through w. The fit stays optimal, so dw/dμⱼc = H⁻¹ xⱼ ∂ln P(c | xⱼ)/∂z:
        # one solve gives the whole gradient, where differences would need a refit for each entry.
        slope = SIGNS * p[:, ::-1]  # ∂ ln P(c | x) / ∂z
        by_z = (counted * slope).sum(axis=1) + self.alpha * unpicked * z * p.prod(axis=1)
        pull = self.X @ linalg.cho_solve(hessian, self.X.T @ by_z)
        gradient = self.beta * log_p + self.alpha * entropy[:, None] + pull[:, None] * slope
        return float(value), gradient[self.candidates]

    def _refit(self, weights: Floats) -> tuple[Floats, bool]:
        """Fit w to weighted labels by Newton's method, and return the Hessian's Cholesky factor."""
        used = weights.any(axis=1)
        X, weights = self.X[used], weights[used]
        mass = weights.sum(axis=1)

        def loss(w: Floats) -> float:
            return float(w @ w / (2 * self.C) - (weights * log_expit(np.outer(X @ w, SIGNS))).sum())

        for _ in range(100):
            p = np.exp(log_expit(X @ self.w))
            gradient = self.w / self.C + X.T @ (mass * p - weights[:, 1])
            curvature = (X.T * (mass * p * (1 - p))) @ X + np.eye(X.shape[1]) / self.C
            hessian: tuple[Floats, bool] = linalg.cho_factor(curvature, check_finite=False)
            step = linalg.cho_solve(hessian, gradient, check_finite=False)
            if gradient @ step < 1e-12:
                self.w = self.w - step
                break
            before = loss(self.w)
            while gradient @ step > 1e-12 and loss(self.w - step) > before:
                step /= 2
            self.w = self.w - step
        return hessian


def ascend(objective: GuessedLabels, total: int, class_limit: float, max_iter: int) -> Floats:
    """Return a local maximum, by projected quasi-Newton steps with a backtracking line search.

    The Hessian is approximated by a multiple of I (Barzilai and Borwein), which makes each
    step's quadratic programme a projection.
    """
    n = len(objective.candidates)
    mu: Floats = np.full((n, 2), total / (2 * n))
    value, gradient = objective(mu)
    scale = 1 / max(float(np.ptp(gradient)), 1e-9)
    for _ in range(max_iter):
        step = project(mu + scale * gradient, total, class_limit) - mu
        while (promised := np.vdot(gradient, step)) > TOLERANCE * abs(value):
            new_value, new_gradient = objective(mu + step)
            if new_value >= value + ARMIJO * promised:
                break
            step /= 2
        else:
            break
        bend = np.vdot(step, gradient - new_gradient)
        longest = 100 / max(float(np.ptp(new_gradient)), 1e-9)
        scale = min(float(np.vdot(step, step) / bend), longest) if bend > 0 else longest
        mu, value, gradient = mu + step, new_value, new_gradient
    return mu


def project(point: Floats, total: int, class_limit: float) -> Floats:
    """Return the nearest μ ≥ 0 of the given total, with row sums ≤ 1 and column sums ≤ the limit.

    It is the point less one constant per column, with each row then projected on its own.
    """
    reach = float(np.ptp(point)) + 2

    def with_total(tilt: float) -> Floats:
        first, second = point[:, 0] - tilt, point[:, 1]
        high, low = np.maximum(first, second), np.minimum(first, second)
        # A row's sum, once projected, is that of its positive parts, up to 1.
        shift = _root(
            lambda s: np.minimum(np.maximum(high - s, 0) + np.maximum(low - s, 0), 1).sum() - total,
            high.min() - 1,
            high.max(),
        )
        first, second = first - shift, second - shift
        share = np.clip((first - second + 1) / 2, 0, 1)  # of the first class, in a full row
        return np.column_stack([first.clip(0, share), second.clip(0, 1 - share)])

    mu = with_total(0)
    wanted = np.clip(mu[:, 0].sum(), total - class_limit, class_limit)
    if abs(wanted - mu[:, 0].sum()) < 1e-9:
        return mu
    return with_total(_root(lambda tilt: with_total(tilt)[:, 0].sum() - wanted, -reach, reach))


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    return float(brentq(function, low, high, xtol=1e-11, maxiter=500))
