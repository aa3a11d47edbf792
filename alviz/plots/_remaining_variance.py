"""A figure of what a batch leaves unknown."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from scipy import linalg

from alviz._checks import Bools, Floats, Ints, check_matrix, check_number, check_positions
from alviz.partition._kernels import check_kernel, covariance, cross_kernel, median_tau
from alviz.partition._trace import Batch
from alviz.plots._projection import project, with_depth
from alviz.plots._style import FOCUS, add_to_title, axes_or_new, plain, scatter

_UNKNOWN = LinearSegmentedColormap.from_list("unknown", ["white", "#a8a8a8"])


def plot_remaining_variance(
    X: Any,
    batch: Any,
    ax: Axes | None = None,
    *,
    labeled: Any = None,
    tau: float | None = None,
    noise: float = 0.01,
) -> Axes:
    """Shade the plane by the Gaussian process's variance once a batch is labelled.

    Parameters
    ----------
    X : array-like of shape (n, d)
        Above two features, the shading is a slice through the first two principal components.
    batch : positions, boolean mask or Batch
    labeled, tau, noise
        As in `alviz.select_batch`.
    """
    matrix = check_matrix(X)
    n = matrix.shape[0]
    check_kernel("rbf", tau)
    rows = check_positions(batch.indices if isinstance(batch, Batch) else batch, "batch", n)
    is_labeled = np.isin(np.arange(n), check_positions(labeled, "labeled", n))
    tau, noise = tau or median_tau(matrix), check_number(noise, "noise", strict=True)
    projection = project(matrix)
    ax = axes_or_new(ax)
    ax.set_title("What the batch leaves unknown")
    points = with_depth(matrix, projection)
    draw_variance(ax, points, is_labeled, rows, tau, noise)
    ax.set(xlabel=plain(projection.axes[0]), ylabel=plain(projection.axes[1]))
    ax.legend(fontsize="small", markerscale=0.7)
    return ax


def draw_variance(
    ax: Axes, points: Floats, is_labeled: Bools, batch: Ints, tau: float, noise: float
) -> None:
    """Draw the points' first two coordinates, on the variance that the batch leaves there."""
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    margin = 0.12 * (high - low).max() or 0.5
    xs, ys = np.meshgrid(*np.linspace(low - margin, high + margin, 90).T)
    places = np.zeros((xs.size, points.shape[1]))
    places[:, 0], places[:, 1] = xs.ravel(), ys.ravel()
    known = points[np.union1d(np.flatnonzero(is_labeled), batch).astype(np.intp)]
    variance = remaining_variance(known, places, tau, noise).reshape(xs.shape)
    box = (xs.min(), xs.max(), ys.min(), ys.max())
    image = ax.imshow(variance, _UNKNOWN, vmin=0, vmax=1, origin="lower", extent=box)
    image.set_interpolation("bilinear")
    ax.figure.colorbar(image, ax=ax, label="remaining variance", shrink=0.8)
    scatter(ax, points[~is_labeled], label="pool", s=14, color="black")
    if is_labeled.any():
        scatter(ax, points[is_labeled], label="labelled", s=45, marker="s", color="black")
    scatter(ax, points[batch], label="batch", s=130, color=FOCUS, edgecolors="black")
    if points.shape[1] > 2:
        add_to_title(ax, "a slice")


def remaining_variance(known: Floats, places: Floats, tau: float, noise: float) -> Floats:
    """Return 1 − k_xS Σ_SS⁻¹ k_Sx at each place x, where S is the known points."""
    if not len(known):
        return np.ones(len(places))
    k = cross_kernel(known, places, "rbf", tau)
    weights = linalg.solve(covariance(known, "rbf", tau, noise), k, assume_a="pos")
    return np.asarray(1 - (k * weights).sum(axis=0))
