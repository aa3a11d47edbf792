"""What the pictures show of a model that learns from words: its words, and what an answer did."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.datasets._snippet import snippet
from alviz.dual._loop import Loop
from alviz.dual._split import Split
from alviz.dual._training import best_class, margin


def contexts(split: Split, word: str, count: int = 3, width: int = 60) -> list[tuple[str, ...]]:
    """Return up to count distinct (before, word as written, after), from training rows only."""
    column, nodes = split.columns.get(word), np.arange(split.n_documents)
    if column is not None:
        X = split.view("tfidf").training.X
        nodes = np.searchsorted(X.indptr, np.flatnonzero(X.indices == column), side="right") - 1
    found: list[tuple[str, ...]] = []
    # Shuffled, because a corpus sorted by label would show one class only.
    shuffled = np.random.default_rng(column or 0).permutation(nodes)
    for node in shuffled if column is None else shuffled[: 10 * count]:
        line = snippet(split.text(node), word, width)
        if line is not None and line not in found:
            found.append(line)
        if len(found) == count:
            break
    return found


def explain(loop: Loop, text: str) -> tuple[int, list[tuple[str, float]], float]:
    """Return a text's predicted class number, each known word's part in its score, and the rest.

    The score is the second class's if there are two, and otherwise the predicted class's.
    The largest part comes first.
    """
    scores = loop.scores()
    features = loop.features(sparse.csr_array(loop.view.vectorizer.transform([text])))
    code = int(best_class(scores.decide(features))[0])
    side = code if len(scores.weights) > 1 else 0
    parts = scores.weights[side, features.indices] * features.data
    order = np.argsort(-np.abs(parts), kind="stable")
    named = [(loop.split.vocabulary[features.indices[i]], float(parts[i])) for i in order]
    return code, named, float(scores.intercept[side])


def has_truth(split: Split) -> bool:
    """Tell whether a simulated oracle can be run and measured on a split."""
    return bool((split.truth != UNLABELED).all() and len(split.test_rows))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A model at one moment, to tell afterwards what an answer has done to it."""

    vocabulary: tuple[str, ...]
    word_scores: Floats
    predicted: Ints
    accuracy: float

    def n_flipped(self, before: "Snapshot") -> int:
        """Return how many rows are predicted otherwise than before."""
        return int(np.count_nonzero(self.predicted != before.predicted))

    def pulled_along(self, before: "Snapshot", code: int, count: int) -> list[str]:
        """Return the words that have moved furthest towards a class."""
        if self.vocabulary != before.vocabulary:
            return []
        shift = self.word_scores - before.word_scores
        size = np.where(best_class(shift) == code, margin(shift), 0)
        return [self.vocabulary[j] for j in np.argsort(-size, kind="stable")[:count] if size[j] > 0]
