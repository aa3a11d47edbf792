"""Pictures of matrices that have a column for each point: M, its gradient and Σ."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from alviz._checks import Floats, Ints
from alviz.partition._problem import Problem
from alviz.plots._solver_steps import Columns, partition_order
from alviz.plots._style import FOCUS, plain

MAX_NAMED = 20  # with more points, their names would overprint each other
_INCHES_FOR_AN_ENTRY = 0.22
_SHARE = LinearSegmentedColormap.from_list("share", ["white", FOCUS])


def draw_matrix(ax: Axes, M: Floats, b: int, columns: Columns) -> None:
    """Draw M square, with its last b rows framed."""
    draw_entries(ax, M[:, columns.order], "share", cmap=_SHARE, norm=PowerNorm(0.5, 0, 1))
    frame_batch_rows(ax, b, columns)


def draw_batch_rows(ax: Axes, M_b: Floats, columns: Columns) -> None:
    """Draw M_b alone."""
    draw_entries(ax, M_b[:, columns.order], "share", cmap=_SHARE, vmin=0, aspect="auto")
    name_columns(ax, columns)
    ax.set_yticks(range(len(M_b)), [str(row + 1) for row in range(len(M_b))])
    ax.set_ylabel("row of $M_b$")


def draw_blocks(ax: Axes, problem: Problem, columns: Columns, rows: Ints) -> None:
    """Draw Σ reordered into the two blocks whose log-determinants make up f."""
    order = partition_order(problem, columns.rows, rows)
    image = ax.imshow(problem.sigma[np.ix_(order, order)], cmap="Greys")
    ax.figure.colorbar(image, ax=ax, label="covariance")
    cut = len(problem.pool) - len(rows)
    for start, end, name, dash in ((0, cut, "U − Q", "--"), (cut, len(order), "Q and L", "-")):
        corner, size = (start - 0.5, start - 0.5), end - start
        style: dict[str, Any] = {"fill": False, "color": FOCUS, "lw": 2, "ls": dash}
        ax.add_patch(Rectangle(corner, size, size, label=name, **style))
    ax.set(xlabel="points, reordered", ylabel="points, reordered")
    ax.legend(fontsize="small", loc="upper right")


def outline(ax: Axes, cells: Iterable[tuple[int, int]], color: str = "black") -> None:
    """Frame some entries, each given as its row and the place of its column."""
    for row, place in cells:
        ax.add_patch(
            Rectangle((place - 0.5, row - 0.5), 1, 1, fill=False, color=color, lw=2, zorder=3)
        )


def strike_out(ax: Axes, cells: list[tuple[int, int]], rows: range) -> None:
    """Frame each pick, and draw a line through its row and through its column within some rows."""
    for row, place in cells:
        ax.axhline(row, color="black", linewidth=0.6)
        ax.plot([place] * 2, [rows[0] - 0.5, rows[-1] + 0.5], color="black", linewidth=0.6)
    outline(ax, cells)


def name_columns(ax: Axes, columns: Columns) -> None:
    """Put the points' names under their columns, or as many of them as there is room for."""
    u = len(columns.names)
    some = MaxNLocator(6, integer=True).tick_values(0, u - 1)
    places = range(u) if u <= MAX_NAMED else [int(j) for j in some if 0 <= j < u]
    names = [plain(columns.names[j]) for j in places]
    ax.set_xticks(places, names, rotation=90 if max(map(len, names)) > 3 else 0)
    ax.set_xlabel("point")


def draw_entries(ax: Axes, matrix: Floats, meaning: str, **scale: Any) -> None:
    """Paint a matrix, with its numbers where they fit and with a colour bar where they do not."""
    image = ax.imshow(matrix, **scale)
    ax.set_autoscale_on(False)
    width, height = (pixels / ax.figure.dpi for pixels in ax.bbox.size)
    inches = min(width / matrix.shape[1], height / len(matrix))
    if inches < _INCHES_FOR_AN_ENTRY:
        ax.figure.colorbar(image, ax=ax, label=meaning, shrink=0.6)
        return
    style: dict[str, Any] = {"ha": "center", "va": "center", "size": min(30 * inches, 12)}
    levels = np.asarray(image.norm(matrix))
    for (row, place), value in np.ndenumerate(matrix):
        if abs(value) >= 0.005:
            color = "white" if meaning == "share" and levels[row, place] > 0.7 else "black"
            ax.text(
                place, row, _entry(float(value), meaning), color=color, in_layout=False, **style
            )


def _entry(value: float, meaning: str) -> str:
    if meaning == "share":
        return f"{value:.2f}".replace("1.00", "1").removeprefix("0")
    return f"{value:.{0 if abs(value) >= 9.95 else 1}f}".replace("-", "−")


def frame_batch_rows(ax: Axes, b: int, columns: Columns) -> None:
    u = len(columns.names)
    ax.add_patch(Rectangle((-0.5, u - b - 0.5), u, b, fill=False, linewidth=2, clip_on=False))
    name_columns(ax, columns)
    middles = [(u - b - 1) / 2, u - (b + 1) / 2]
    ax.set_yticks(middles, ["the rest, $M_r$", "batch, $M_b$"], rotation=90, va="center")
    ax.tick_params(axis="y", length=0)
    ax.set_ylabel("rows")
