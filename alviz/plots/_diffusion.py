"""How labels have spread over the graph of a fitted `GRADS`, and the picture of that."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FixedLocator
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Bools, Floats, Ints, Matrix
from alviz._labels import UNLABELED
from alviz.dual._estimator import fitted_graph, fitted_scores
from alviz.dual._grads import GRADS
from alviz.dual._graph import Graph
from alviz.dual._training import best_class, margin
from alviz.plots._style import (
    BASELINE,
    CLASS_MARKERS,
    add_to_title,
    axes_or_new,
    class_color,
    plain,
)

MAX_GRAPH_DOCUMENTS, MAX_GRAPH_WORDS = 20, 45  # more cannot be read as two columns of text
_N_DOCUMENTS, _N_WORDS, _N_LABELED = 600, 50, 200  # in the sample of a large graph
_N_STRONGEST = 14
_NAME_LENGTH = 300


@dataclass(frozen=True)
class Spread:
    """The nodes to draw: a small graph whole, and of a large one a sample. Documents come first."""

    classes: list[Any]
    nodes: Ints
    is_word: Any
    names: list[str]
    x: Floats  # the first two coordinates of the semantic map
    y: Floats
    widths: Floats  # each coordinate's typical size; the axes squeeze the few nodes beyond it
    scores: Floats  # f; with more than two classes, half the best one's lead over the next
    leaning: Ints  # the class number, or UNLABELED for a score of 0
    shades: Floats  # |f| from 0 to 1, against the strong nodes of the same kind
    labels: Ints  # the class number that was given, or UNLABELED
    distances: Ints  # edges from the nearest label, or −1 if there is no path
    strongest: Ints  # places of the unlabelled words that lean most, class by class
    contrary: int  # place of a document that leans against all its labelled words, or −1
    edges: tuple[Ints, Ints, Floats] | None  # document's place, word's place, weight; if small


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
    texts, words : sequence of str, optional
        A name for each row and for each column of X; by default their positions.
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
                x[own], y[own], sizes[own], class_color(code), zorder=3,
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


def is_small(graph: Graph) -> bool:
    """Tell whether the graph can be drawn whole."""
    return graph.n_documents <= MAX_GRAPH_DOCUMENTS and graph.n_words <= MAX_GRAPH_WORDS


def n_strongest(n_classes: int) -> int:
    """Return how many of each class's strongest words are listed."""
    return max(_N_STRONGEST // n_classes, 1)


def semantic_plane(model: GRADS) -> Floats:
    """Return the two leading coordinates of every node, shape (n_nodes, 2)."""
    return np.vstack(model.semantic_map(2))


def distances(X: Matrix, sources: Sequence[int]) -> Ints:
    """Return the fewest edges from any source to each node, or −1, by breadth-first search."""
    n_documents = X.shape[0]
    found = np.full(sum(X.shape), -1)
    front = np.isin(np.arange(len(found)), sources)
    while front.any():
        found[front] = found.max() + 1
        touched = np.concatenate([X @ front[n_documents:], X.T @ front[:n_documents]])
        front = (touched > 0) & (found < 0)
    return found


def leanings(model: Any) -> tuple[Floats, Ints]:
    """Return each node's score and class number; a score lost in rounding error has no class."""
    fit = fitted_scores(model)
    f = np.hstack([fit.documents, fit.words])
    strength = margin(f)
    is_zero = strength <= 1e-6 * strength.max()
    scores = np.where(is_zero, 0.0, f[0] if len(f) == 1 else strength)
    return scores, np.where(is_zero, UNLABELED, best_class(f))


def spread(
    model: Any,
    plane: Floats,
    texts: Sequence[str],
    words: Sequence[str],
    given: Mapping[int, int],
) -> Spread:
    """Describe a fit. ``given`` maps the labelled nodes to their class numbers."""
    graph = fitted_graph(model)
    n = graph.n_documents
    scores, leaning = leanings(model)
    labels = node_labels(graph, given)
    by_strength = n + np.argsort(-np.abs(scores[n:]), kind="stable")
    by_strength = by_strength[labels[by_strength] == UNLABELED]
    n_classes = len(model.classes_)
    count = n_strongest(n_classes)
    strongest = np.concatenate(
        [by_strength[leaning[by_strength] == code][:count] for code in range(n_classes)]
    )
    nodes = _in_reading_order(graph, plane) if is_small(graph) else _sample(graph, plane, labels)
    nodes = np.concatenate([nodes, np.setdiff1d(strongest, nodes)])
    place = np.full(graph.n_nodes, -1)
    place[nodes] = np.arange(len(nodes))
    shades = np.abs(scores)
    for side in (graph.documents, graph.words):
        shades[side] /= np.quantile(shades[side], 0.9) or shades[side].max() or 1.0
    edges = graph.X.tocoo() if is_small(graph) else None
    names = (texts[node] if node < n else words[node - n] for node in nodes)
    return Spread(
        classes=model.classes_.tolist(),
        nodes=nodes,
        is_word=nodes >= n,
        names=[" ".join(str(name)[:_NAME_LENGTH].split()) for name in names],
        x=plane[nodes, 0],
        y=plane[nodes, 1],
        widths=np.maximum(3 * np.median(np.abs(plane), axis=0), 1e-3 * np.abs(plane).max()),
        scores=scores[nodes],
        leaning=leaning[nodes],
        shades=shades[nodes].clip(max=1),
        labels=labels[nodes],
        distances=distances(graph.X, list(given))[nodes],
        strongest=place[strongest],
        contrary=int(max(place[_contrary(graph, labels, leaning)], default=-1)),
        edges=None if edges is None else (place[edges.row], place[n + edges.col], edges.data),
    )


def node_labels(graph: Graph, given: Mapping[int, int]) -> Ints:
    labels = np.full(graph.n_nodes, UNLABELED)
    labels[list(given)] = list(given.values())
    return labels


def _contrary(graph: Graph, labels: Ints, leaning: Ints) -> Ints:
    """Return the unlabelled documents that lean against every labelled word that they hold."""
    edges = graph.X.tocoo()
    of_word = labels[graph.n_documents + edges.col]
    holds_label = edges.row[of_word != UNLABELED]
    agrees = edges.row[of_word == leaning[edges.row]]
    rows = np.setdiff1d(holds_label, agrees)
    contrary: Ints = rows[(labels[rows] == UNLABELED) & (leaning[rows] != UNLABELED)]
    return contrary


def _in_reading_order(graph: Graph, plane: Floats) -> Ints:
    """Sort each side along the smoothest function on the graph, so that few edges cross."""
    along = plane[:, 0] / np.sqrt(np.maximum(graph.degree, 1e-12))
    along = (along / (np.abs(along).max() or 1.0)).round(6)
    # Turned so that the first text is in the upper half, whatever the eigenvector's sign.
    along *= -1 if along[0] > 0 else 1
    is_word = np.arange(graph.n_nodes) >= graph.n_documents
    return np.lexsort((along, graph.component, is_word))


def _sample(graph: Graph, plane: Floats, labels: Ints) -> Ints:
    """Return random documents, the commonest and the outermost words, and labelled nodes."""
    n = graph.n_documents
    documents = np.random.default_rng(0).permutation(n)[:_N_DOCUMENTS]
    common = n + np.argsort(-graph.degree[n:], kind="stable")[:_N_WORDS]
    outer = n + np.argsort(-np.abs(plane[n:]), axis=0, kind="stable")[:_N_WORDS].ravel()
    labeled = np.flatnonzero(labels != UNLABELED)[-_N_LABELED:]
    return np.unique(np.concatenate([documents, common, outer, labeled]))
