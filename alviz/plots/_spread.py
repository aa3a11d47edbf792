"""How labels have spread over the graph of a fitted `GRADS`, in a form that can be drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints, Matrix
from alviz._labels import UNLABELED
from alviz.dual._estimator import fitted_graph, fitted_scores
from alviz.dual._grads import GRADS
from alviz.dual._graph import Graph
from alviz.dual._policy import DOCUMENT, WORD
from alviz.dual._training import best_class, margin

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
    labels = _class_numbers(graph, given)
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


def node_frame(
    model: Any, texts: Sequence[str], words: Sequence[str], given: Mapping[int, int]
) -> pd.DataFrame:
    """Return a row for every document, then for every word."""
    graph = fitted_graph(model)
    scores, leaning = leanings(model)
    names = np.array([*model.classes_.tolist(), None])  # UNLABELED is −1, so it picks the None
    edges = distances(graph.X, list(given))
    columns = {
        "kind": np.repeat([DOCUMENT, WORD], [graph.n_documents, graph.n_words]),
        "text": [*texts, *words],
        "label": names[_class_numbers(graph, given)],
        "score": scores,
        "leans_to": names[leaning],
        "distance": np.where(edges < 0, np.inf, edges),
    }
    return pd.DataFrame(columns)


def _class_numbers(graph: Graph, given: Mapping[int, int]) -> Ints:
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
