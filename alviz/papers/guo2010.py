"""Guo (2010), "Active Instance Sampling via Matrix Partition", one function for each equation.

The symbols are the paper's. Σ (``Sigma``) is the covariance of all points. L holds the l labelled
points and U the u unlabelled ones, from which a batch Q of b points is to be chosen. M is a u × u
matrix that reorders U, so that its last b rows, M_b, pick out the batch.

Nothing here checks its arguments or is tuned for speed: `alviz.select_batch` does both.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

__all__ = [
    "T_and_B",
    "algorithm_1",
    "algorithm_2",
    "arrange",
    "entropy",
    "f",
    "g",
    "gradient",
    "kernel",
    "line_search",
    "linear_programme",
    "log_det",
    "mutual_information",
]

Array: TypeAlias = NDArray[Any]
Points: TypeAlias = Sequence[int] | Array  # rows of Σ

EPSILON = 1e-8  # Algorithm 1 stops when ‖M's change‖² is below this
MAX_HALVINGS = 20


def kernel(X: Array, Y: Array, tau: float) -> Array:
    """Return K(x, y) = exp(−‖x − y‖² / τ²) for each row of X and each of Y (equation 1)."""
    return np.asarray(np.exp(-cdist(X, Y, "sqeuclidean") / tau**2))


def log_det(S: Array) -> float:
    """Return ln|S| from its Cholesky factor (section 3.3); −∞ unless S is positive definite."""
    factor, failed = linalg.lapack.dpotrf(S, lower=True) if S.size else (S, 0)
    return -np.inf if failed else 2 * float(np.log(factor.diagonal()).sum())


def entropy(Sigma: Array, Q: Points) -> float:
    """Return H(f_Q) = ½ ln((2πe)^m |Σ_QQ|) for the m points Q (equation 4)."""
    return float(len(Q) * np.log(2 * np.pi * np.exp(1)) + log_det(_block(Sigma, Q))) / 2


def mutual_information(Sigma: Array, L: Points) -> float:
    """Return I(X_L, X_U) = H(f_L) + H(f_U) − H(f_L, f_U), where U is the rest (equation 5)."""
    U = _others(Sigma, L)
    return entropy(Sigma, L) + entropy(Sigma, U) - entropy(Sigma, [*L, *U])


def f(Sigma: Array, L: Points, Q: Points) -> float:
    """Return ln|Σ_L'L'| + ln|Σ_U'U'|, with L' = L ∪ Q and U' = U − Q (equation 6).

    The best batch Q maximises it. It is twice the mutual information, plus a constant.
    """
    L_new = [*L, *Q]
    return log_det(_block(Sigma, L_new)) + log_det(_block(Sigma, _others(Sigma, L_new)))


def arrange(Sigma: Array, L: Points) -> Array:
    """Return Σ with its points in the order [U, L] (equation 7), as all that follows expects."""
    return _block(Sigma, [*_others(Sigma, L), *L])


def T_and_B(M: Array, b: int, n_labeled: int) -> tuple[Array, Array]:
    """Return T, which picks out U', and B, which picks out the batch and then L (equation 9)."""
    u = len(M)
    both = np.eye(u + n_labeled)
    both[:u, :u] = M
    return both[: u - b], both[u - b :]


def g(M: Array, Sigma: Array, b: int, delta: float = 0.0) -> float:
    """Return g(M) = ln|BΣBᵀ| + ln|TΣTᵀ| (equations 12 and 14).

    It equals f where M is a permutation matrix. δI is added to both products (section 3.3).
    """
    T, B = T_and_B(M, b, len(Sigma) - len(M))
    return log_det(_product(B, Sigma, delta)) + log_det(_product(T, Sigma, delta))


def gradient(M: Array, Sigma: Array, b: int, delta: float = 0.0) -> Array:
    """Return G(M), the derivative of g by each entry of M (equations 15 to 17)."""
    u = len(M)
    T, B = T_and_B(M, b, len(Sigma) - u)
    G_rest = 2 * np.linalg.solve(_product(T, Sigma, delta), T @ Sigma)[:, :u]
    G_batch = 2 * np.linalg.solve(_product(B, Sigma, delta), B @ Sigma)[:b, :u]
    return np.vstack([G_rest, G_batch])


def linear_programme(G: Array) -> Array:
    """Return the doubly stochastic M̃ that maximises Tr(GᵀM) (equation 18).

    A doubly stochastic matrix has no negative entry, and its rows and columns sum to 1. The
    corners of that set are the permutation matrices, so this is an assignment problem.
    """
    M_tilde = np.zeros(G.shape, dtype=np.int8)
    M_tilde[linear_sum_assignment(G, maximize=True)] = 1
    return M_tilde


def line_search(
    value_at: Callable[[float], float], current: float, first: float = 0.9, min_slope: float = 0.0
) -> tuple[float, list[tuple[float, float]]]:
    """Halve the step s until value_at(s) = g(M + sD) exceeds the current g (section 3.3).

    Return s, which is 0 if no step will do, and every (s, g) tried. The paper takes any rise; with
    min_slope, g must rise by that much for each unit of s.
    """
    trials = []
    for halvings in range(MAX_HALVINGS):
        s = first / 2**halvings
        trials.append((s, value_at(s)))
        if trials[-1][1] > current + min_slope * s:
            return s, trials
    return 0.0, trials


def algorithm_1(M: Array, Sigma: Array, b: int, delta: float = 0.0, max_iter: int = 60) -> Array:
    """Climb from a doubly stochastic M to a local maximum of g (Algorithm 1)."""

    def step_from(M: Array) -> Array:
        D = linear_programme(gradient(M, Sigma, b, delta)) - M  # equation 19
        s, _ = line_search(lambda s: g(M + s * D, Sigma, b, delta), g(M, Sigma, b, delta))
        return np.asarray(s * D)

    for _ in range(max_iter):
        change = step_from(M)
        M = M + change
        if (change**2).sum() < EPSILON:
            break
    return M


def algorithm_2(M_b: Array) -> list[tuple[int, int]]:
    """Round M_b: take its largest entry, strike that row and column, and repeat (Algorithm 2).

    Return the (row, column) of each entry taken. The columns are the batch, as positions in U.
    """
    remaining = np.array(M_b, dtype=float)
    taken = []
    for _ in range(len(M_b)):
        i, j = divmod(int(remaining.argmax()), remaining.shape[1])
        taken.append((i, j))
        remaining[i, :] = remaining[:, j] = -np.inf
    return taken


def _block(Sigma: Array, points: Points) -> Array:
    rows = np.asarray(points, dtype=int)
    return np.asarray(Sigma[np.ix_(rows, rows)])


def _others(Sigma: Array, points: Points) -> Array:
    return np.setdiff1d(np.arange(len(Sigma)), points)


def _product(S: Array, Sigma: Array, delta: float) -> Array:
    return np.asarray(S @ Sigma @ S.T + delta * np.eye(len(S)))
