"""The panels of `BatchPlayground`, in matplotlib."""

import numpy as np
from matplotlib.axes import Axes

from alviz._checks import Ints
from alviz.partition._trace import Batch
from alviz.plots._board import Board
from alviz.plots._remaining_variance import draw_plane, mark
from alviz.plots._style import BASELINE, BEST, FOCUS, RIVALS

_OUTLINE = {"facecolors": "none", "linewidths": 2}


def draw_playground_panel(
    name: str,
    ax: Axes,
    board: Board,
    batch: Ints,
    size: int,
    best: Batch | None,
    reveal: str | bool,
    axes: tuple[str, str],
) -> None:
    """Draw one of the playground's panels. The rivals' batches have the given size."""
    best_name = "proven optimum" if best is not None and best.proven else "best found, unproven"
    if name == "plane":
        draw_plane(ax, board, batch, axes)
        if reveal == "greedy":
            greedy = board.greedy_batch(size)
            mark(ax, board, greedy, "greedy", s=330, marker="s", edgecolors=RIVALS[1], **_OUTLINE)
        if reveal in ("optimum", True) and best is not None:
            mark(ax, board, best.indices, best_name, s=280, marker="D", edgecolors=BEST, **_OUTLINE)
        ax.legend(fontsize="small", markerscale=0.6)
    elif name == "scores":
        random = board.random_information(size)
        bars = [
            ("yours", board.information(batch), FOCUS),
            ("random mean", random.mean(), BASELINE),
        ]
        if reveal:
            bars.append(("greedy", board.information(board.greedy_batch(size)), RIVALS[1]))
        if reveal and best is not None:
            bars.append((best_name, best.mutual_information, BEST))
        _, values, colors = zip(*bars, strict=True)
        ax.barh([f"{k}: {v:.2f}" for k, v, _ in bars], values, color=colors)
        ax.plot(np.quantile(random, [0.05, 0.95]), [1, 1], "|-", color="black")
        ax.set(xlabel="mutual information (nats)", ylabel="batch", title=f"Batches of {size}")
        ax.invert_yaxis()
    else:
        sigma = board.problem.sigma[np.ix_(board.order, board.order)]
        ax.figure.colorbar(ax.imshow(sigma, cmap="Greys", vmin=0), ax=ax, label="covariance")
        ax.set(title="How alike the points are: Σ", xlabel="points along the data", ylabel="points")
