"""What every model learns from, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from alviz._checks import Floats, Ints, Matrix
from alviz.dual._graph import Graph
from alviz.dual._kernel import GraphKernel, SpectralFilter
from alviz.dual._posterior import LowRankKernel
from alviz.dual._variance import DesignKernel, VarianceRanking
from alviz.papers.sindhwani2009 import certainty

MAX_DENSE_SIDE = 2000


class Training:
    """A documents × words matrix, with the costly work on it kept for every fit to share."""

    def __init__(self, X: Matrix) -> None:
        self.graph = Graph(X)
        self.X = self.graph.X
        self._kernel: GraphKernel | None = None
        self._low_rank: tuple[tuple[SpectralFilter, int, float], LowRankKernel] | None = None
        self._designs: dict[tuple[DesignKernel, int, float], VarianceRanking] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A copied or pickled model should not carry matrices that can be computed again.
        return Training, (self.X,)

    def kernel(self, g: SpectralFilter, solver: str = "auto") -> GraphKernel:
        """Return the graph kernel. Only the latest is kept, since each is large."""
        dense = solver == "dense" or (solver == "auto" and min(self.X.shape) <= MAX_DENSE_SIDE)
        if self._kernel is None or (self._kernel.g, self._kernel.dense) != (g, dense):
            self._kernel, self._designs = GraphKernel(self.graph, g, dense=dense), {}
        return self._kernel

    def low_rank_kernel(self, g: SpectralFilter, rank: int, smoothing: float) -> LowRankKernel:
        """Return the kernel from so many singular vectors. Only the latest is kept."""
        settings = g, rank, smoothing
        if self._low_rank is None or self._low_rank[0] != settings:
            self._low_rank, self._designs = (settings, LowRankKernel(self.graph, *settings)), {}
        return self._low_rank[1]

    def ranking(self, kernel: DesignKernel, mu: float, side: slice) -> VarianceRanking:
        """Return the variance scheme's ranking of the documents or of the words."""
        if (key := (kernel, side.start, mu)) not in self._designs:
            self._designs[key] = VarianceRanking(kernel, side, mu)
        return self._designs[key]


@dataclass(frozen=True)
class Scores:
    """One fit. Each array has a row per class, but a single row when there are two classes."""

    documents: Floats  # (c, n)
    words: Floats  # (c, d)
    weights: Floats  # (c, d); an unseen document scores weights · features + intercept
    intercept: Floats  # (c,)

    def decide(self, features: Matrix) -> Floats:
        """Return the scores of unseen documents, shape (c, m)."""
        scores: Floats = (features @ self.weights.T + self.intercept).T
        return scores


# Takes the labelled nodes and their class numbers.
Learner = Callable[[Ints, Ints], Scores]


def targets(codes: Ints, n_classes: int) -> Floats:
    """Return ±1 for each label, one class against the rest, shape (c, len(codes))."""
    positive = np.arange(n_classes) if n_classes > 2 else np.ones(1, dtype=np.intp)
    return np.where(codes == positive[:, None], 1.0, -1.0)


def best_class(scores: Floats) -> Ints:
    """Return the class number that each column of scores stands for."""
    codes: Ints = (scores[0] > 0).astype(np.intp) if len(scores) == 1 else scores.argmax(axis=0)
    return codes


def margin(scores: Floats) -> Floats:
    """Return |f|, or with more than two classes half the lead of the best over the next."""
    if len(scores) == 1:
        return certainty(scores[0])
    best, second = scores[0], np.full(scores.shape[1], -np.inf)
    for row in scores[1:]:  # several times faster than sorting each column
        best, second = np.maximum(best, row), np.maximum(second, np.minimum(best, row))
    lead: Floats = (best - second) / 2
    return lead


def softmax_chances(scores: Floats) -> Floats:
    """Read scores as log-odds, and return the probabilities, shape (m, n_classes)."""
    rows = np.vstack([np.zeros_like(scores), scores]) if len(scores) == 1 else scores
    chances: Floats = softmax(rows.T, axis=1)
    return chances


def as_columns(scores: Floats) -> Floats:
    """Return a copy in scikit-learn's layout: (m,) for two classes, else (m, n_classes)."""
    return np.array(scores[0] if len(scores) == 1 else scores.T)


def split_labels(nodes: Ints, codes: Ints, n_documents: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the labelled rows, their class numbers, the labelled columns and theirs."""
    is_word = nodes >= n_documents
    return nodes[~is_word], codes[~is_word], nodes[is_word] - n_documents, codes[is_word]


def contrast(per_class: Floats) -> Floats:
    """Turn log-probabilities, a row per class, into log-odds or into rows centred on 0."""
    centred: Floats = per_class - per_class.mean(axis=0)
    return per_class[1:] - per_class[:1] if len(per_class) == 2 else centred


def linear_scores(X: Matrix, weights: Floats, intercept: Floats | None = None) -> Scores:
    """Return the fit of a model that treats training and unseen documents alike."""
    intercept = np.zeros(len(weights)) if intercept is None else intercept
    return Scores((X @ weights.T).T + intercept[:, None], weights, weights, intercept)
