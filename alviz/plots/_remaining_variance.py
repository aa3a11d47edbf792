"""Figures of what a batch leaves unknown, and of how it scores."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from alviz._checks import Ints, check_matrix, check_number, check_positions
from alviz.partition._kernels import check_kernel, median_tau
from alviz.partition._trace import Batch
from alviz.plots._board import Board
from alviz.plots._projection import project, with_depth
from alviz.plots._style import FOCUS, add_to_title, axes_or_new, plain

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
    ax : Axes, optional
    labeled, tau, noise
        As in `alviz.select_batch`.

    Returns
    -------
    Axes
    """
    matrix = check_matrix(X)
    n = matrix.shape[0]
    check_kernel("rbf", tau)
    rows = check_positions(batch.indices if isinstance(batch, Batch) else batch, "batch", n)
    is_labeled = np.isin(np.arange(n), check_positions(labeled, "labeled", n))
    tau, noise = tau or median_tau(matrix), check_number(noise, "noise", strict=True)
    projection = project(matrix)
    board = Board(with_depth(matrix, projection), is_labeled, tau, noise)
    ax = axes_or_new(ax)
    ax.set_title("What the batch leaves unknown")
    draw_plane(ax, board, rows, projection.axes)
    ax.legend(fontsize="small", markerscale=0.7)
    return ax


def draw_plane(ax: Axes, board: Board, batch: Ints, names: tuple[str, str]) -> Axes:
    flat = board.points[:, :2]
    low, high = flat.min(axis=0), flat.max(axis=0)
    margin = 0.12 * (high - low).max() or 0.5
    xs, ys = np.meshgrid(*np.linspace(low - margin, high + margin, 90).T)
    variance = board.remaining_variance(batch, np.column_stack([xs.ravel(), ys.ravel()]))
    box = (xs.min(), xs.max(), ys.min(), ys.max())
    image = ax.imshow(
        variance.reshape(xs.shape), _UNKNOWN, vmin=0, vmax=1, origin="lower", extent=box
    )
    image.set_interpolation("bilinear")
    ax.figure.colorbar(image, ax=ax, label="remaining variance", shrink=0.8)
    mark(ax, board, ~board.is_labeled, "pool", s=14, color="black")
    if board.is_labeled.any():
        mark(ax, board, board.is_labeled, "labelled", s=45, marker="s", color="black")
    mark(ax, board, batch, "batch", s=130, color=FOCUS, edgecolors="black")
    if board.points.shape[1] > 2:
        add_to_title(ax, "a slice")
    ax.set(xlabel=plain(names[0]), ylabel=plain(names[1]))
    return ax


def mark(ax: Axes, board: Board, places: Any, label: str, **style: Any) -> None:
    ax.scatter(board.points[places, 0], board.points[places, 1], label=label, **style)
