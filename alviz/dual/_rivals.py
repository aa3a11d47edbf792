"""The other models that learn from words or documents, against which GRADS is compared."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, rel_entr, softmax

from alviz._checks import Floats, Ints, Matrix, check_number
from alviz.dual._estimator import DualModel
from alviz.dual._graph import Graph, scale_rows
from alviz.dual._solve import Solver
from alviz.dual._training import (
    Learner,
    Scores,
    Training,
    contrast,
    linear_scores,
    split_labels,
    targets,
)
from alviz.papers.sindhwani2009 import information_gain

CLASS_PSEUDO_COUNT = 5  # what DUALIST adds to each class's size


class DocumentRLS(DualModel):
    """Regularised least squares on the labelled documents alone: the paper's baseline.

    Minimises the mean of (w·x − t)² over the labelled documents, with t = ±1, plus μ‖w‖².
    It has the methods and attributes of `GRADS`; ``word_scores_`` is w.

    Parameters
    ----------
    mu : float, default=0.01
        Regularisation μ. The paper gives none for this baseline; this is its value for GRADS.
    missing_label : optional
        A value that means unlabelled, besides None and NaN.
    """

    _learns_from_words: ClassVar[bool] = False

    def __init__(self, *, mu: float = 0.01, missing_label: Any = None) -> None:
        self.mu = mu
        self.missing_label = missing_label

    def _learner(self, training: Training, classes: NDArray[Any]) -> Learner:
        mu, graph = check_number(self.mu, "mu", strict=True), training.graph
        solver = Solver(_DotProducts(graph))

        def learn(nodes: Ints, codes: Ints) -> Scores:
            rows, row_codes, _, _ = split_labels(nodes, codes, graph.n_documents)
            ridge = np.full(len(rows), mu * len(rows))
            f = solver.solve(rows, targets(row_codes, len(classes)), ridge)[1]
            weights = f[:, graph.words]
            return Scores(f[:, graph.documents], weights, weights, np.zeros(len(f)))

        return learn


class _DotProducts:
    """Dot products of documents, with each word as a unit vector: then f is Xw followed by w."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def column(self, node: int) -> Floats:
        X = self.graph.X
        entries = slice(X.indptr[node], X.indptr[node + 1])
        document = np.zeros(X.shape[1])
        document[X.indices[entries]] = X.data[entries]
        return np.concatenate([X @ document, document])

    def dot(self, vector: Floats) -> Floats:
        weights = vector[self.graph.documents] @ self.graph.X
        return np.concatenate([self.graph.X @ weights, weights])


class GEFL(DualModel):
    """A logistic model whose mean prediction, on the documents with a labelled word, fits it.

    This is generalised expectation with feature labels (Druck, Mann and McCallum 2008). It
    minimises Σ over labelled words of KL(reference ‖ mean prediction on the documents that contain
    the word) + ‖θ‖² / (2 · variance). Labelled documents, which the original does without, add
    their negative log-likelihood. Ours has no intercept. It has the methods and attributes of
    `GRADS`.

    Parameters
    ----------
    confidence : float, default=0.9
        What the reference gives to the word's own class; the others share the rest.
    variance : float, default=1.0
        Variance of the Gaussian prior on θ.
    missing_label : optional
        A value that means unlabelled, besides None and NaN.
    """

    _weighting: ClassVar[str] = "counts"

    def __init__(
        self, *, confidence: float = 0.9, variance: float = 1.0, missing_label: Any = None
    ) -> None:
        self.confidence = confidence
        self.variance = variance
        self.missing_label = missing_label

    def _learner(self, training: Training, classes: NDArray[Any]) -> Learner:
        confidence = check_number(self.confidence, "confidence", high=1, strict=True)
        variance = check_number(self.variance, "variance", strict=True)
        X, n_classes = training.X, len(classes)
        containing = (X > 0).astype(np.float64).T.tocsr()
        frequency = containing.sum(axis=1)
        mean_over = scale_rows(containing, 1 / np.maximum(frequency, 1))
        references = np.full((n_classes, n_classes), (1 - confidence) / (n_classes - 1))
        np.fill_diagonal(references, confidence)

        def learn(nodes: Ints, codes: Ints) -> Scores:
            rows, row_codes, words, word_codes = split_labels(nodes, codes, X.shape[0])
            used = frequency[words] > 0
            terms = mean_over[words[used]], references[word_codes[used]], rows, row_codes
            start = np.zeros(X.shape[1] * n_classes)
            theta = minimize(loss, start, (X, *terms, variance), "L-BFGS-B", jac=True).x
            return linear_scores(X, contrast(theta.reshape(-1, n_classes).T))

        return learn


def loss(
    flat: Floats,
    X: Matrix,
    mean_over: Matrix,
    references: Floats,
    rows: Ints,
    row_codes: Ints,
    variance: float,
) -> tuple[float, Floats]:
    """Return the objective and its gradient; a row of mean_over averages one word's documents."""
    theta = flat.reshape(X.shape[1], -1)
    log_p = log_softmax(X @ theta, axis=1)
    p = np.exp(log_p)
    means = np.maximum(mean_over @ p, 1e-100)
    value = rel_entr(references, means).sum() - log_p[rows, row_codes].sum()
    by_p = -(mean_over.T @ (references / means))
    by_logit = p * (by_p - (p * by_p).sum(axis=1, keepdims=True))
    by_logit[rows] += p[rows]
    by_logit[rows, row_codes] -= 1
    return float(value + flat @ flat / (2 * variance)), (X.T @ by_logit).ravel() + flat / variance


class PoolingMultinomials(DualModel):
    """The average of naive Bayes and a lexicon model (Melville, Gryc and Lawrence 2009).

    With L labelled words among m, L_c of them in class c, the lexicon model's P(word | c) is 1/L
    for a word of that class, 1/(rL) for a word of another, and (L − L_c)(1 − 1/r) / (L(m − L))
    for the rest. Our naive Bayes uses add-one smoothing, and the two models have equal weights.
    It has the methods and attributes of `GRADS`; scores are log-odds.

    Parameters
    ----------
    polarity : float, default=100.0
        r: how much likelier a labelled word is in its own class.
    missing_label : optional
        A value that means unlabelled, besides None and NaN.
    """

    _weighting: ClassVar[str] = "counts"

    def __init__(self, *, polarity: float = 100.0, missing_label: Any = None) -> None:
        self.polarity = polarity
        self.missing_label = missing_label

    def _learner(self, training: Training, classes: NDArray[Any]) -> Learner:
        r, X = check_number(self.polarity, "polarity", low=1, strict=True), training.X

        def learn(nodes: Ints, codes: Ints) -> Scores:
            rows, row_codes, words, word_codes = split_labels(nodes, codes, X.shape[0])
            memberships = np.eye(len(classes))[:, row_codes]
            pooled = _normalize(1 + memberships @ X[rows])
            if len(words):
                pooled = (pooled + _lexicon(words, word_codes, pooled.shape, r)) / 2
            return _log_odds(X, pooled, 1 + memberships.sum(axis=1))

        return learn


def _lexicon(words: Ints, codes: Ints, shape: tuple[int, ...], r: float) -> Floats:
    n_classes, n_words = shape
    # A class with no word is counted as having one, or the others would give every unlabelled
    # word probability 0.
    own = np.maximum(np.bincount(codes, minlength=n_classes), 1)[:, None]
    total = own.sum()
    rest = (total - own) * (1 - 1 / r) / (total * max(n_words - len(words), 1))
    lexicon = np.repeat(rest, n_words, axis=1)
    lexicon[:, words] = 1 / (r * total)
    lexicon[codes, words] = 1 / total
    return _normalize(lexicon)


class DualistNB(DualModel):
    """DUALIST's multinomial naive Bayes with word priors and one step of EM (Settles 2011).

    As in its author's code, the first estimate rests on the labelled words alone. It gives the
    unlabelled documents soft labels, and the second estimate counts these and the labelled
    documents. Each class's size is smoothed by 5.

    It has the methods and attributes of `GRADS`. Document scores are log-odds. A word's score is
    its information gain on the soft labels, signed by its class, so that the "certainty" scheme
    ranks words by the measure that DUALIST uses.

    Parameters
    ----------
    word_prior : float, default=50.0
        Added to a labelled word's pseudo-count of 1 in its class.
    unlabeled_weight : float, default=0.1
        Weight of an unlabelled document in the EM step.
    missing_label : optional
        A value that means unlabelled, besides None and NaN.
    """

    _weighting: ClassVar[str] = "counts"

    def __init__(
        self, *, word_prior: float = 50.0, unlabeled_weight: float = 0.1, missing_label: Any = None
    ) -> None:
        self.word_prior = word_prior
        self.unlabeled_weight = unlabeled_weight
        self.missing_label = missing_label

    def _learner(self, training: Training, classes: NDArray[Any]) -> Learner:
        word_prior = check_number(self.word_prior, "word_prior")
        unlabeled_weight = check_number(self.unlabeled_weight, "unlabeled_weight")
        X, one_hot = training.X, np.eye(len(classes))
        has_words = np.diff(X.indptr) > 0

        def learn(nodes: Ints, codes: Ints) -> Scores:
            rows, row_codes, words, word_codes = split_labels(nodes, codes, X.shape[0])
            pseudo_counts = np.ones((len(classes), X.shape[1]))
            pseudo_counts[word_codes, words] += word_prior
            memberships = np.zeros((len(classes), X.shape[0]))
            for _ in range(2):  # from the words alone, then from the documents as well
                likelihood = _normalize(pseudo_counts + memberships @ X)
                sizes = CLASS_PSEUDO_COUNT + memberships @ has_words
                soft = softmax(X @ np.log(likelihood).T + np.log(sizes), axis=1).T
                memberships = unlabeled_weight * soft
                memberships[:, rows] = soft[:, rows] = one_hot[:, row_codes]
            gain, word_class = information_gain(X, soft)
            signed_gain = contrast(one_hot[:, word_class] * gain)
            return replace(_log_odds(X, likelihood, sizes), words=signed_gain)

        return learn


def _normalize(counts: Floats) -> Floats:
    probabilities: Floats = counts / counts.sum(axis=1, keepdims=True)
    return probabilities


def _log_odds(X: Matrix, likelihood: Floats, class_sizes: Floats) -> Scores:
    return linear_scores(X, contrast(np.log(likelihood)), contrast(np.log(class_sizes)))
