"""The two convex programmes, in cvxpy, which is imported only when one is solved."""

import warnings
from importlib.util import find_spec

import numpy as np

from alviz._checks import Bools, Floats, Ints
from alviz.partition._problem import Problem
from alviz.partition._solvers.softmax import balanced

MAX_BOUND_CANDIDATES = 30  # the solver's time grows with about the sixth power


def linear_programme_vertex(G: Floats, allowed: Bools) -> Ints:
    """Solve equation 18 as the paper writes it."""
    import cvxpy as cp

    M = cp.Variable(G.shape)
    ones, ceiling = np.ones(len(G)), allowed.astype(float)
    programme = cp.Problem(
        cp.Maximize(cp.vdot(G, M)),  # Tr(GᵀM)
        [M >= 0, M <= ceiling, M @ ones == 1, M.T @ ones == 1],  # noqa: SIM300
    )
    programme.solve(solver=cp.HIGHS)  # it ends on a vertex, even where several tie
    return np.asarray(np.argmax(np.asarray(M.value), axis=1))


def can_bound(problem: Problem) -> bool:
    """Tell whether `upper_bound` is quick enough, and has its solver, which JupyterLite lacks."""
    return len(problem.pool) <= MAX_BOUND_CANDIDATES and find_spec("cvxpy") is not None


def upper_bound(problem: Problem, batch_size: int) -> float:
    """Return a number that no batch's f exceeds: Anstreicher's "linx" bound.

    ½ ln|K diag(x) K + I − diag(x)| is concave in x and equals ln|K_QQ| where x is 0 or 1, so its
    maximum over 0 ≤ x ≤ 1, Σx = b, summed over A and C, bounds f.
    """
    import cvxpy as cp

    matrices, constant = balanced(problem, batch_size, (1.0, 1.0))
    x = cp.Variable(len(problem.candidates))
    relaxed = sum(cp.log_det(K @ cp.diag(x) @ K + cp.diag(1 - x)) for K in matrices) / 2
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # made up for below
        cp.Problem(cp.Maximize(relaxed), [x >= 0, x <= 1, cp.sum(x) == batch_size]).solve(cp.SCS)

    # A concave function lies under its tangent, so this holds however roughly x was found.
    found = np.clip(np.asarray(x.value), 0, 1)
    value, slopes = constant, np.zeros(len(found))
    for K in matrices:
        mixed = K @ np.diag(found) @ K + np.diag(1 - found)
        inverse = np.linalg.inv(mixed)
        value += float(np.linalg.slogdet(mixed).logabsdet) / 2
        slopes += (K @ inverse @ K - inverse).diagonal() / 2
    return value + float(np.sort(slopes)[-batch_size:].sum() - slopes @ found)
