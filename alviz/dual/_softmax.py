"""The most probable scores of a Gaussian process whose labels have a softmax likelihood."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_softmax

from alviz._checks import Floats, Ints

# The product of the prior covariance with an array of shape (n_labels, n_classes).
Covariance = Callable[[Floats], Floats]

TOLERANCE = 1e-2  # on the gradient's squared length; the log posterior is then within half of this
_MAX_STEPS = 50


def most_probable(mean: Floats, covariance: Covariance, codes: Ints) -> Floats:
    """Return the A for which F = mean + K A maximises Σ log softmax(F)[label] − ½ Aᵀ K A.

    This is Newton's method. It needs only products with K, so no matrix is formed or inverted.
    """
    is_label = np.eye(mean.shape[1], dtype=bool)[codes]

    def log_posterior(A: Floats, F: Floats) -> float:
        return float(log_softmax(F, axis=1)[is_label].sum() - np.vdot(A, F - mean) / 2)

    A, F = np.zeros_like(mean), mean
    for _ in range(_MAX_STEPS if len(codes) else 0):
        chances = np.exp(log_softmax(F, axis=1))
        step = _newton_step(is_label - chances - A, chances, covariance)
        if step is None:
            break
        before, size = log_posterior(A, F), 1.0
        while size > 1e-3 and log_posterior(A + size * step[0], F + size * step[1]) < before:
            size /= 2
        A, F = A + size * step[0], F + size * step[1]
    return A


def _newton_step(
    residual: Floats, chances: Floats, covariance: Covariance
) -> tuple[Floats, Floats] | None:
    """Return the changes in A and F, or None at the maximum.

    The change in A solves (I + H K) x = residual, where H is the likelihood's curvature. That
    matrix is symmetric if lengths are measured by K, so conjugate gradients solve it.
    """
    direction, moved = residual, covariance(residual)  # moved is always K · direction
    length = first_length = np.vdot(residual, moved)
    if length < TOLERANCE:
        return None
    in_A, in_F = np.zeros_like(residual), np.zeros_like(residual)
    for _ in range(_MAX_STEPS):
        weighted = chances * moved
        product = direction + weighted - chances * weighted.sum(axis=1, keepdims=True)
        size = length / np.vdot(moved, product)
        in_A += size * direction
        in_F += size * moved
        residual = residual - size * product
        spread, previous = covariance(residual), length
        length = np.vdot(residual, spread)
        if length < 0.05 * first_length:  # a rough step is enough, since another follows
            break
        direction = residual + length / previous * direction
        moved = spread + length / previous * moved
    return in_A, in_F
