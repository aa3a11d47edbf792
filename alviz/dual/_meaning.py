"""One Gaussian process on the graph's words and the texts' embeddings: `SemanticGRADS`'s maths.

A document has a row x of the graph, an embedding e, and a score for each class::

    F = a · (x's score from the labelled words) + b · (e's likeness to each class) + G

The factors a and b, and the correction G, are learnt from the labelled documents.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import log_softmax

from alviz._checks import Floats, Ints, Matrix
from alviz.datasets._embeddings import Vectors, unit_rows
from alviz.dual._posterior import WORD_NOISE, LowRankKernel, intercept_freedom
from alviz.dual._training import Scores, contrast, split_labels

# These were chosen on the tuning tasks of benchmarks/dual_defaults.py. Journals replay with them.
WORD_STRENGTH = 8.0  # a labelled word's score, in prior standard deviations, as in ProbitGRADS
# The meaning's constants are multiplied by the trust, and the words' by 1 − trust / 2.
WORDS_FACTOR, MEANING_FACTOR = 4.5, 20.0  # the means of a and b
WORDS_DOUBT, MEANING_DOUBT = 0.15, 0.3  # their standard deviations, as shares of the means
GRAPH_VARIANCE, MEANING_VARIANCE = 5.0, 6.0  # the two parts of G's variance
FULL_AGREEMENT = 0.5  # the correlation with the words' scores that earns the encoder full trust
CENTRING = 0.8  # how much of a class's mean likeness to all the texts is taken off
CROWDING = 0.4  # the power by which words weaken once there are over two a class
_ROWS_COMPARED = 2000
# The product of the prior covariance with an array of shape (n_labels, n_classes).
Covariance = Callable[[Floats], Floats]
TOLERANCE = 1e-2  # on the gradient's squared length; the log posterior is then within half of this
_MAX_STEPS = 50


class Embedded(NamedTuple):
    """Documents as their weighted words, and as embeddings."""

    words: Matrix
    vectors: Vectors


@dataclass(frozen=True)
class SemanticScores(Scores):
    """A fit whose scores are linear in the embeddings too."""

    meaning_weights: Vectors  # (c, size of an embedding)
    trust: float

    def decide(self, features: Embedded) -> Floats:
        """Return the scores of unseen documents, shape (c, m)."""
        return super().decide(features.words) + self.meaning_weights @ features.vectors.T


class _FromWords(NamedTuple):
    """What the classes' names and the labelled words say, before any document has a label."""

    columns: Ints
    n_words: Ints  # of each class
    whitening: Floats  # L⁻¹, where L Lᵀ is the covariance of the labelled words' readings
    word_scores: Floats  # (classes, words)
    centres: Floats  # (classes, size of an embedding)
    trust: float


class SemanticLearner:
    """A function from labelled nodes and their class numbers to scores, whatever their order.

    ``vectors`` and ``names`` embed the documents and the classes' names, and ``word_vector`` the
    word in a column. With embeddings of size 0 and a ``most_trust`` of 0, only words count.
    """

    def __init__(
        self,
        kernel: LowRankKernel,
        vectors: Vectors,
        names: Vectors,
        word_vector: Callable[[int], Vectors],
        most_trust: float,
    ) -> None:
        self.kernel, self.vectors, self.names = kernel, vectors, names
        self._word_vector, self._most_trust, graph = word_vector, most_trust, kernel.graph
        self._document_variance = float(kernel.diagonal[graph.documents].mean()) or 1.0
        self._word_variance = float(kernel.diagonal[graph.words].mean())
        # G is centred on the mean document, so that only the intercept moves all scores at once.
        self._mean_row = kernel.mean_document
        self._topics = (kernel.documents @ kernel.W - self._mean_row @ kernel.W).astype(np.float32)
        self._mean_vector = vectors.mean(axis=0, dtype=np.float64)
        squared_length = np.einsum("ij,ij->i", vectors, vectors).mean(dtype=np.float64)
        self._vector_variance = max(squared_length - self._mean_vector @ self._mean_vector, 0.01)
        self._latest: tuple[bytes, _FromWords] | None = None

    def __call__(self, nodes: Ints, codes: Ints) -> SemanticScores:
        order, kernel = np.argsort(nodes), self.kernel
        rows, row_codes, *words = split_labels(nodes[order], codes[order], len(self.vectors))
        key = words[0].tobytes() + words[1].tobytes()
        if self._latest is None or self._latest[0] != key:
            self._latest = key, self._from_words(*words)
        trust = self._latest[1].trust
        word_scores, on_meaning, intercept = self._with_documents(self._latest[1], rows, row_codes)
        word_scores, intercept = contrast(word_scores), contrast(intercept)
        meaning_weights = contrast(on_meaning).astype(np.float32)
        documents = np.ascontiguousarray((self.vectors @ meaning_weights.T).T, dtype=np.float64)
        documents += (kernel.documents @ word_scores.T + intercept).T
        weights = word_scores * kernel.word_scale
        return SemanticScores(documents, word_scores, weights, intercept, meaning_weights, trust)

    def _from_words(self, columns: Ints, codes: Ints) -> _FromWords:
        """Condition the graph on the labelled words, exactly, and find each class's meaning."""
        kernel, n_classes = self.kernel, len(self.names)
        identity = np.eye(len(columns))
        readings = kernel.W[columns] @ kernel.W[columns].T
        readings += (kernel.rest + WORD_NOISE * self._word_variance) * identity
        whitening = linalg.solve_triangular(np.linalg.cholesky(readings), identity, lower=True)
        members = np.eye(n_classes)[:, codes]
        strength = 2 * WORD_STRENGTH * np.sqrt(self._word_variance / self._document_variance)
        # Words that occur together repeat one another's evidence, so many count for less each.
        strength /= max(len(columns) / (2 * n_classes), 1) ** CROWDING
        pulls = np.zeros((n_classes, kernel.graph.n_words))
        pulls[:, columns] = strength * (members - 1 / n_classes) @ whitening.T @ whitening
        word_scores, sums = kernel.times(pulls), self.names.copy()
        for column, code in zip(columns.tolist(), codes.tolist(), strict=True):
            sums[code] += self._word_vector(column)
        centres = unit_rows(sums).astype(np.float64)
        centres -= centres.mean(axis=0)
        n_words = np.bincount(codes, minlength=n_classes)
        trust = self._trust(word_scores, centres, n_words)
        return _FromWords(columns, n_words, whitening, word_scores, centres, trust)

    def _trust(self, word_scores: Floats, centres: Floats, n_words: Ints) -> float:
        """Return how far the encoder counts, from 0 to 1, by how well it agrees with the words.

        A few words are a poor judge, so they have their full say only once each class has two.
        """
        some = slice(None, None, 1 + len(self.vectors) // _ROWS_COMPARED)
        by_words = self.kernel.documents[some] @ word_scores[n_words > 0].T
        by_meaning = self.vectors[some] @ centres[n_words > 0].T
        a, b = (scores - scores.mean(axis=0) for scores in (by_words, by_meaning))
        correlation = np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) or 1.0)
        agreement = np.clip(correlation / FULL_AGREEMENT, 0, 1) ** 2
        say = np.mean(n_words.clip(max=2) / 2) ** 2
        return min(float(1 - say * (1 - agreement)), self._most_trust)

    def _with_documents(
        self, prior: _FromWords, rows: Ints, codes: Ints
    ) -> tuple[Floats, Floats, Floats]:
        """Return each class's word scores, weights on an embedding, and intercept."""
        kernel, mean_row, columns, trust = self.kernel, self._mean_row, prior.columns, prior.trust
        X, vectors, topics = kernel.documents[rows], self.vectors[rows], self._topics[rows]
        of_graph = GRAPH_VARIANCE * (1 - trust / 2) / self._document_variance
        of_meaning = MEANING_VARIANCE * trust / self._vector_variance
        of_intercept = intercept_freedom(len(rows), prior.n_words)
        likeness_offset = CENTRING * prior.centres @ self._mean_vector
        factors = np.array([WORDS_FACTOR * (1 - trust / 2), MEANING_FACTOR * trust])
        doubts = np.array([WORDS_DOUBT, MEANING_DOUBT]) ** 2
        means = np.array([X @ prior.word_scores.T, vectors @ prior.centres.T - likeness_offset])
        means = (factors[:, None, None] * means).reshape(2, -1)
        # The covariance of G is features · diag(variances) · featuresᵀ, and a sparse remainder.
        # What the labelled words have explained already enters with a negative sign.
        own_words = X[:, columns].toarray() - mean_row[columns]
        explained = (topics @ kernel.W[columns].T + kernel.rest * own_words) @ prior.whitening.T
        centred = vectors - self._mean_vector
        parts = (topics, of_graph), (explained, -of_graph), (centred, of_meaning)
        features = np.hstack([part for part, _ in parts], dtype=np.float32)
        variances = np.concatenate([np.full(p.shape[1], v, np.float32) for p, v in parts])[:, None]
        shared = X @ mean_row - mean_row @ mean_row / 2
        transposed, shape = X.T, (len(rows), len(self.names))

        def covariance(A: Floats) -> Floats:
            total = A.sum(axis=0)
            remainder = X @ (transposed @ A) - np.outer(shared, total) - shared @ A
            product: Floats = of_graph * kernel.rest * remainder + of_intercept * total
            product += features @ (variances * (features.T @ A.astype(np.float32)))
            product += (doubts * (means @ A.ravel()) @ means).reshape(shape)
            return product

        A = most_probable(means.sum(axis=0).reshape(shape), covariance, codes)
        a, b = factors * (1 + doubts * (means @ A.ravel()))
        pulls = (transposed @ A).T - np.outer(A.sum(axis=0), mean_row)
        pulls[:, columns] -= A.T @ explained @ prior.whitening
        on_words, on_meaning = of_graph * kernel.times(pulls), of_meaning * A.T @ centred
        intercept = of_intercept * A.sum(axis=0) - b * likeness_offset
        intercept -= on_words @ mean_row + on_meaning @ self._mean_vector
        return a * prior.word_scores + on_words, b * prior.centres + on_meaning, intercept


def most_probable(mean: Floats, covariance: Covariance, codes: Ints) -> Floats:
    """Return the A for which F = mean + K A maximises Σ log softmax(F)[label] − ½ Aᵀ K A.

    This is Newton's method. It needs only products with K, so no matrix is formed or inverted.
    """
    is_label = np.eye(mean.shape[1], dtype=bool)[codes]

    def log_posterior(A: Floats, F: Floats) -> float:
        return float(log_softmax(F, axis=1)[is_label].sum() - np.vdot(A, F - mean) / 2)

    A, F = np.zeros_like(mean), mean
    for _ in range(_MAX_STEPS if len(codes) else 0):
        chances = np.exp(log_softmax(F, axis=1))
        step = _newton_step(is_label - chances - A, chances, covariance)
        if step is None:
            break
        before, size = log_posterior(A, F), 1.0
        while size > 1e-3 and log_posterior(A + size * step[0], F + size * step[1]) < before:
            size /= 2
        A, F = A + size * step[0], F + size * step[1]
    return A


def _newton_step(
    residual: Floats, chances: Floats, covariance: Covariance
) -> tuple[Floats, Floats] | None:
    """Return the changes in A and F, or None at the maximum.

    The change in A solves (I + H K) x = residual, where H is the likelihood's curvature. That
    matrix is symmetric if lengths are measured by K, so conjugate gradients solve it.
    """
    direction, moved = residual, covariance(residual)  # moved is always K · direction
    length = first_length = np.vdot(residual, moved)
    if length < TOLERANCE:
        return None
    in_A, in_F = np.zeros_like(residual), np.zeros_like(residual)
    for _ in range(_MAX_STEPS):
        weighted = chances * moved
        product = direction + weighted - chances * weighted.sum(axis=1, keepdims=True)
        size = length / np.vdot(moved, product)
        in_A += size * direction
        in_F += size * moved
        residual = residual - size * product
        spread, previous = covariance(residual), length
        length = np.vdot(residual, spread)
        if length < 0.05 * first_length:  # a rough step is enough, since another follows
            break
        direction = residual + length / previous * direction
        moved = spread + length / previous * moved
    return in_A, in_F
