"""Covariances between points: Σ = K + δI."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from alviz._checks import Floats, Ints, Matrix, check_choice, check_matrix, check_number
from alviz.papers import guo2010

KernelChoice: TypeAlias = str | Callable[[Any, Any], Any]
KernelSettings: TypeAlias = tuple[KernelChoice, float | None, float]  # the kernel, τ and δ
KERNELS = ("rbf", "linear", "cosine", "precomputed")

MEDIAN_SAMPLE = 3000
_MAX_LITERAL_TERMS = 20_000  # beyond this, distances by a matrix product are quicker
_TILE = 128
_CANCELLATION = 1e-6  # a distance this much below the norms has lost six of its digits
LARGEST = 1e100  # a product of two numbers between 1 / LARGEST and LARGEST is still a float


def dense(matrix: Matrix) -> Floats:
    """Return a plain array, without copying one that already is."""
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def squared_norms(X: Matrix) -> Floats:
    """Return ‖x‖² for each row."""
    return np.asarray((X * X).sum(axis=1)).ravel()


def squared_distances(X: Matrix, Y: Matrix) -> Floats:
    """Return ‖x − y‖² for each pair of rows, with exactly 0 for equal rows."""
    left, right = X, Y
    if not sparse.issparse(X):
        centre = Y.mean(axis=0)  # a large common offset would cancel every significant digit
        left, right = X - centre, Y - centre
    distances = dense(left @ right.T)
    scale = squared_norms(left)[:, None] + squared_norms(right)
    distances *= -2
    distances += scale

    # ‖x‖² + ‖y‖² − 2x·y is quick, but wrong for close pairs far from the centre. Redo those.
    scale *= _CANCELLATION
    is_unsure = distances < scale
    del scale
    unsure = np.flatnonzero(is_unsure)
    step = max(1, 2**18 * X.shape[0] // max(X.size, X.shape[0]))
    for start in range(0, len(unsure), step):
        i, j = np.divmod(unsure[start : start + step], Y.shape[0])
        distances[i, j] = squared_norms(X[i] - Y[j])
    return distances


def median_tau(X: Matrix) -> float:
    """Return τ such that τ² is the median of the non-zero squared distances."""
    if X.shape[0] > MEDIAN_SAMPLE:
        X = X[np.random.default_rng(0).choice(X.shape[0], MEDIAN_SAMPLE, replace=False)]
    return _median_rule(squared_distances(X, X))


def _median_rule(distances: Floats) -> float:
    nonzero = distances[np.triu(distances > 0, k=1)]
    return float(np.sqrt(np.median(nonzero))) if nonzero.size else 1.0


def cross_kernel(X: Matrix, Y: Matrix, kernel: KernelChoice, tau: float | None) -> Floats:
    """Return K(x, y) for each pair of rows; the Gaussian kernel is equation 1."""
    if callable(kernel):
        K = np.array(dense(check_matrix(kernel(X, Y), "The kernel's result")))
        if K.shape != (X.shape[0], Y.shape[0]):
            raise ValueError(
                f"kernel(X, Y) returned shape {K.shape}, not {(X.shape[0], Y.shape[0])}. "
                "It must take two tables of rows and return the covariance of every pair."
            )
        return K
    if kernel == "rbf":
        with np.errstate(over="ignore"):  # exp(−∞) is 0, as it should be
            return _gaussian(X, Y, tau)
    K = dense(X @ Y.T)
    if kernel == "cosine":
        lengths = np.outer(np.sqrt(squared_norms(X)), np.sqrt(squared_norms(Y)))
        np.divide(K, lengths, out=K, where=lengths > 0)
    return K


def _gaussian(X: Matrix, Y: Matrix, tau: float | None) -> Floats:
    is_dense = not (sparse.issparse(X) or sparse.issparse(Y))
    if is_dense and X.size * Y.shape[0] <= _MAX_LITERAL_TERMS:
        return guo2010.kernel(X, Y, tau or median_tau(X))
    K = squared_distances(X, Y)
    if tau is None:
        tau = _median_rule(K) if X is Y and len(K) <= MEDIAN_SAMPLE else median_tau(X)
    K /= -(tau**2)
    return np.exp(K, out=K)


def check_kernel(kernel: KernelChoice, tau: float | None) -> None:
    """Refuse an unknown kernel, or a τ that it would ignore."""
    if not callable(kernel):
        check_choice(kernel, "kernel (unless a callable)", KERNELS)
    if tau is not None:
        check_number(tau, "tau", strict=True)
        check_number(tau, "tau", low=1 / LARGEST, high=LARGEST)
        if callable(kernel) or kernel != "rbf":
            raise ValueError("tau is the width of kernel='rbf'. With another kernel leave it out.")


def check_magnitude(values: Matrix, name: str, remedy: str) -> None:
    """Refuse numbers whose squares would overflow, or would all vanish."""
    largest = max(values.max(), -values.min())
    if largest > LARGEST or 0 < largest < 1 / LARGEST:
        raise ValueError(
            f"The largest entry of {name} is of size {largest:.1e}, but must lie between "
            f"{1 / LARGEST:g} and {LARGEST:g} for products to be computed. {remedy}"
        )


def check_features(X: Matrix) -> None:
    """Refuse features of a size that no kernel can work with."""
    check_magnitude(X, "X", "Scale X, as alviz.load_table does.")


def is_precomputed(kernel: KernelChoice) -> bool:
    """Tell whether X is the kernel matrix itself."""
    return isinstance(kernel, str) and kernel == "precomputed"


def covariance(
    X: Matrix, kernel: KernelChoice = "rbf", tau: float | None = None, noise: float = 0.01
) -> Floats:
    """Return a new array Σ = K + δI over the rows of X."""
    check_kernel(kernel, tau)
    noise = check_number(noise, "noise")
    if is_precomputed(kernel):
        sigma = np.array(dense(X), order="C")
        _symmetrise(sigma)
    else:
        check_features(X)
        sigma = cross_kernel(X, X, kernel, tau)
        if callable(kernel):
            _symmetrise(sigma)
    sigma[np.diag_indices_from(sigma)] += noise
    check_magnitude(sigma.diagonal(), "Σ = kernel + noise·I", "Scale the kernel and noise.")
    return sigma


def _symmetrise(K: Floats) -> None:
    """Average away, in place, the asymmetry that single precision leaves; refuse any more."""
    if K.shape[0] != K.shape[1]:
        raise ValueError(
            f"With kernel='precomputed', X must be a square covariance matrix, but its shape is "
            f"{K.shape}. For a table of features use kernel='rbf'."
        )
    size = np.abs(K.diagonal()).max()
    # Tile by tile, because reading a whole large matrix transposed misses the cache throughout.
    for top in range(0, len(K), _TILE):
        for left in range(top, len(K), _TILE):
            rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
            mismatch = np.abs(K[rows, columns] - K[columns, rows].T)
            worst = mismatch.max()
            if worst > 1e-4 * size:
                i, j = np.argwhere(mismatch == worst)[0] + (top, left)
                raise ValueError(
                    f"The kernel matrix is not a covariance: entry ({i}, {j}) is {K[i, j]:g} but "
                    f"entry ({j}, {i}) is {K[j, i]:g}. Make it symmetric, as in (K + K.T) / 2."
                )
            if worst > 1e-14 * size:
                mean = (K[rows, columns] + K[columns, rows].T) / 2
                K[rows, columns], K[columns, rows] = mean, mean.T


def copy_groups(X: Matrix) -> Ints:
    """Return, for each row, the position of the first row that equals it."""
    # Equal rows lie together along any direction, so only such neighbours need comparing.
    along = X @ np.random.default_rng(0).random(X.shape[1])
    order = np.argsort(along)
    is_close = np.diff(along[order]) <= 1e-9 * np.abs(along).max()
    groups = np.arange(X.shape[0])
    suspects = np.union1d(order[:-1][is_close], order[1:][is_close])
    first: dict[bytes, int] = {}
    for row, content in zip(suspects.tolist(), _contents(X[suspects]), strict=True):
        groups[row] = first.setdefault(content, row)
    return groups


def _contents(rows: Matrix) -> Iterator[bytes]:
    if not sparse.issparse(rows):
        return (row.tobytes() for row in rows + 0.0)  # adding 0 turns −0 into 0
    rows.sum_duplicates()
    rows.eliminate_zeros()
    spans = map(slice, rows.indptr[:-1], rows.indptr[1:])
    return (rows.indices[span].tobytes() + rows.data[span].tobytes() for span in spans)
