"""The panels of `BatchPlayground`, in matplotlib."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from alviz._checks import Ints
from alviz.partition._trace import Batch
from alviz.plots._remaining_variance import draw_variance
from alviz.plots._style import BASELINE, BEST, FOCUS, RIVALS, add_to_title, plain, scatter
from alviz.widgets.batch_playground.model import Board
from alviz.widgets.plane_kit.figure import draw_badges

_OUTLINE = {"facecolors": "none", "linewidths": 2}


@dataclass(frozen=True)
class PlayedBatch:
    """The user's batch on the board, and its rivals, which have the given size."""

    board: Board
    axes: tuple[str, str]
    batch: Ints
    size: int
    best: Batch | None
    reveal: str | bool
    rows: Ints
    marks: dict[str, list[int]]

    @property
    def best_name(self) -> str:
        """What the best batch may be called."""
        return "proven optimum" if self.best and self.best.proven else "best found, unproven"


def draw_points(ax: Axes, view: PlayedBatch) -> None:
    """Draw the batch on the variance that it leaves, and the rival that is revealed."""
    board = view.board
    draw_variance(ax, board.points, board.is_labeled, view.batch, board.tau, board.noise)
    ax.set(xlabel=plain(view.axes[0]), ylabel=plain(view.axes[1]))
    if view.reveal == "greedy":
        greedy = board.points[board.greedy_batch(view.size)]
        scatter(ax, greedy, label="greedy", s=330, marker="s", edgecolors=RIVALS[1], **_OUTLINE)
    if view.reveal in ("optimum", True) and view.best is not None:
        best = board.points[view.best.indices]
        scatter(ax, best, label=view.best_name, s=280, marker="D", edgecolors=BEST, **_OUTLINE)
    draw_badges(ax, board.points[:, :2], view.rows, view.marks)
    ax.legend(fontsize="small", markerscale=0.6)


def draw_scores(ax: Axes, view: PlayedBatch) -> None:
    """Draw a bar for the batch and for each rival."""
    board = view.board
    random = board.random_information(view.size)
    bars = [
        ("yours", board.information(view.batch), FOCUS),
        ("random mean", random.mean(), BASELINE),
    ]
    if view.reveal:
        bars.append(("greedy", board.information(board.greedy_batch(view.size)), RIVALS[1]))
    if view.reveal and view.best is not None:
        bars.append((view.best_name, view.best.mutual_information, BEST))
    _, values, colors = zip(*bars, strict=True)
    ax.barh([f"{k}: {v:.2f}" for k, v, _ in bars], values, color=colors)
    ax.plot(np.quantile(random, [0.05, 0.95]), [1, 1], "|-", color="black")
    add_to_title(ax, f"{view.size} points")
    ax.set(xlabel="mutual information (nats)", ylabel="batch")
    ax.invert_yaxis()


def draw_entropies(ax: Axes, view: PlayedBatch) -> None:
    """Draw the three entropies, and the mutual information that they add up to."""
    board = view.board
    known = board.is_labeled | np.isin(np.arange(len(board.points)), view.batch)
    terms = {
        "H(labels and batch)" if board.is_labeled.any() else "H(batch)": board.entropy(known),
        "+ H(rest)": board.entropy(~known),
        "− H(all)": board.entropy(np.ones_like(known)),
        "= mutual information": board.information(view.batch),
    }
    names = [f"{name}: {value:.2f}" for name, value in terms.items()]
    ax.barh(names, list(terms.values()), color=[BASELINE, BASELINE, BASELINE, FOCUS])
    ax.set(xlabel="nats", ylabel="term")
    ax.invert_yaxis()


def draw_sigma(ax: Axes, view: PlayedBatch) -> None:
    """Draw Σ with neighbours side by side."""
    sigma = view.board.problem.sigma[np.ix_(view.board.order, view.board.order)]
    ax.figure.colorbar(ax.imshow(sigma, cmap="Greys", vmin=0), ax=ax, label="covariance")
    ax.set(xlabel="points along the data", ylabel="points")
