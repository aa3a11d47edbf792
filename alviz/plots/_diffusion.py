"""A fitted `GRADS` as a picture: its bipartite graph, or its semantic map."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FixedLocator
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Bools, Floats
from alviz._labels import UNLABELED
from alviz.dual._grads import GRADS
from alviz.plots._spread import Spread, semantic_plane, spread
from alviz.plots._style import BASELINE, CLASS_MARKERS, CLASSES, add_to_title, axes_or_new, plain


def plot_diffusion(
    model: GRADS,
    ax: Axes | None = None,
    *,
    texts: Sequence[str] | None = None,
    words: Sequence[str] | None = None,
) -> Axes:
    """Draw each document and word in the class that it leans to.

    Up to 20 documents and 45 words are drawn as the bipartite graph. Of more, a sample is drawn
    on the first two coordinates of `GRADS.semantic_map`.

    Parameters
    ----------
    model : GRADS
        Fitted.
    ax : Axes, optional
        Where to draw; by default a new figure.
    texts, words : sequence of str, optional
        A name for each row and for each column of X; by default their positions.

    Returns
    -------
    Axes
    """
    if not isinstance(model, GRADS):
        raise ValueError(f"model must be a fitted alviz.GRADS, not {model!r}.")
    check_is_fitted(model)
    texts = _names(texts, "texts", len(model.document_scores_))
    words = _names(words, "words", len(model.word_scores_))
    ax = axes_or_new(ax)
    ax.set_title("Documents and words")
    return draw_spread(ax, spread(model, semantic_plane(model), texts, words, {}))


def draw_spread(ax: Axes, view: Spread, reach: int | None = None) -> Axes:
    """Draw the graph or the map, with the scores of nodes up to ``reach`` edges from a label."""
    shown = within(view, reach)
    if view.edges is None:
        draw_nodes(ax, view, view.x, view.y, shown, np.where(view.is_word, 40, 12))
        _name_words(ax, view)
        ax.set_xscale("asinh", linear_width=view.widths[0])
        ax.set_yscale("asinh", linear_width=view.widths[1])
        ax.margins(0.1)
        for axis, width in zip((ax.xaxis, ax.yaxis), view.widths, strict=True):
            powers = 10 ** (np.ceil(np.log10(width / 2)) + np.arange(5))  # smaller ones collide
            axis.set_major_locator(FixedLocator([*-powers, 0, *powers]))
        add_to_title(ax, "a map")
        ax.set(xlabel="Map direction 1 (uneven scale)", ylabel="Map direction 2 (uneven scale)")
        return ax
    x = view.is_word.astype(float)
    y = np.concatenate([np.linspace(1, 0, count + 2)[1:-1] for count in np.bincount(view.is_word)])
    documents, words, weights = view.edges
    lines = [[(0, y[i]), (1, y[j])] for i, j in zip(documents, words, strict=True)]
    widths = 2 * weights / weights.max()
    ax.add_collection(LineCollection(lines, colors=BASELINE, linewidths=widths, alpha=0.5))
    draw_nodes(ax, view, x, y, shown, np.full(len(x), 130))
    for i, name in enumerate(view.names):
        name, score = plain(short(name)), f"{view.scores[i]:+.2f}" if shown[i] else ""
        text, side = (f"{score}  {name}", 1) if x[i] else (f"{name}  {score}", -1)
        ax.text(x[i] + 0.1 * side, y[i], text, ha="left" if x[i] else "right", va="center")
    ax.set(xlim=(-2, 2.1), ylim=(-0.1, 1))
    ax.set_axis_off()
    return ax


def _names(given: Sequence[str] | None, name: str, count: int) -> list[str]:
    names = [str(each) for each in (range(count) if given is None else given)]
    if len(names) != count:
        raise ValueError(f"{name} has {len(names)} entries, but the model has {count}. Give all.")
    return names


def short(text: str) -> str:
    return text if len(text) <= 36 else f"{textwrap.wrap(text, 35)[0]}…"


def within(view: Spread, reach: int | None) -> Bools:
    if reach is None:
        return np.ones(len(view.nodes), dtype=bool)
    within: Bools = (view.distances >= 0) & (view.distances <= reach)
    return within


def draw_nodes(ax: Axes, view: Spread, x: Floats, y: Floats, shown: Bools, sizes: Any) -> None:
    leaning = np.where(shown, view.leaning, UNLABELED)
    for code, label in enumerate(view.classes):
        if (own := leaning == code).any():
            ax.scatter(
                x[own], y[own], sizes[own], CLASSES[code % len(CLASSES)], zorder=3,
                marker=CLASS_MARKERS[code % len(CLASS_MARKERS)], label=f"leans to {plain(label)}",
                alpha=0.35 + 0.65 * view.shades[own], linewidths=0,
            )  # fmt: skip
    if (none := leaning == UNLABELED).any():
        ax.scatter(x[none], y[none], sizes[none] / 3, BASELINE, marker="x", label="no score")
    if (given := view.labels != UNLABELED).any():
        ring: dict[str, Any] = {"facecolors": "none", "edgecolors": "black", "zorder": 4}
        ax.scatter(x[given], y[given], 3 * sizes[given], label="labelled", **ring)
    ax.legend(fontsize="small", markerscale=0.7, loc="lower center", ncols=2)


def _name_words(ax: Axes, view: Spread) -> None:
    """Name the labelled words, then the outermost, as long as there is room."""
    points = np.arcsinh(np.column_stack([view.x, view.y]) / view.widths)
    points /= np.maximum(np.ptp(points, axis=0), 1e-12)
    named: list[int] = []
    for i in np.lexsort((-np.hypot(*points.T), view.labels == UNLABELED)):
        if view.is_word[i] and not (np.abs(points[named] - points[i]) < (0.13, 0.04)).all(1).any():
            named.append(i)
            ax.text(view.x[i], view.y[i], f" {plain(short(view.names[i]))}", zorder=5, clip_on=True)
