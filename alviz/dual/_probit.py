"""GRADS's kernel as the prior of a Bayesian classifier. This model is not in the paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy import sparse
from scipy.special import log_ndtr
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Floats, Ints, Matrix, check_int, check_number
from alviz.dual._estimator import DualModel
from alviz.dual._graph import scale_rows
from alviz.dual._kernel import SpectralFilter
from alviz.dual._posterior import LowRankKernel, Posterior, intercept_freedom
from alviz.dual._training import (
    Learner,
    Scores,
    Training,
    as_columns,
    softmax_chances,
    split_labels,
)
from alviz.dual._variance import VarianceRanking
from alviz.papers.sindhwani2009 import inverse_root

_TERMS_PER_UNIT = 1.5  # of the range of the scores; the probabilities are then right to 6 digits
# Both were chosen on the tuning tasks of benchmarks/dual_defaults.py.
SHARPNESS = 2.2  # log-odds for each standard deviation of a score
HOLDING_BACK = 0.35  # the power of the intercept's freedom that the rest of the model has


@dataclass(frozen=True)
class ProbitScores(Scores):
    """The posterior means, and the labels from which the variances follow."""

    nodes: Ints
    codes: Ints
    posterior: Posterior | None

    def __getstate__(self) -> dict[str, Any]:
        # A copied or pickled model should not carry matrices that can be computed again.
        return vars(self) | {"posterior": None}


def _log_chances_against_all(scores: Floats) -> Floats:
    """Return, for each class and document, the sum over all classes of log Φ(its lead / 2).

    That has a term for each pair of classes. With many classes it is far quicker to write log Φ
    as a polynomial in both scores, for then the sum over the other class is taken only once.
    """
    low, high = scores.min(initial=0), scores.max(initial=0) + 1e-9
    degree = int(_TERMS_PER_UNIT * (high - low)) + 8
    if len(scores) <= degree:
        return np.array([log_ndtr((row - scores) / 2).sum(0) for row in scores])
    points, half = chebpts1(degree + 1), (high - low) / 2
    inverse = np.linalg.inv(chebvander(points, degree))
    terms = inverse @ log_ndtr(half * (points[:, None] - points) / 2) @ inverse.T
    sums = np.empty_like(scores)
    for some in gen_batches(scores.shape[1], 32):  # few enough for the processor's cache
        powers = chebvander((scores[:, some].T - low) / half - 1, degree)
        sums[:, some] = np.einsum("dck,dk->cd", powers, powers.sum(axis=1) @ terms.T)
    return sums


class ProbitGRADS(DualModel):
    """A Gaussian process on GRADS's graph, in which a document's label gives only a sign.

    The word scores f_w have the graph kernel as their prior covariance, and a document scores
    f_wᵀ D₂^−½ x / √(Σ x), as in the paper's Equation 2. A labelled word is a noisy reading of its
    score. A labelled document says only that its class scores highest, so it does not drag a
    doubtful score all the way to ±1, as least squares does.

    Each label is one cheap update. The result depends a little on their order: `fit` takes the
    words first, then the documents in a fixed shuffled order. It has the ``fit`` and the scores
    of `GRADS`, for any number of classes, and learns unequal class sizes from the documents.

    Parameters
    ----------
    p : int, default=3
        Power of the Laplacian. Larger values lean on the corpus's strongest topics.
    min_gap : float, default=0.3
        Eigenvalues of L̃ are raised to at least this, so that no small cluster takes over.
    smoothing : float, default=1.0
        Each word's degree in D₂ is raised by this times the words' mean degree, so that rare words
        count for less. At 0 the graph is the paper's.
    word_strength : float, default=8.0
        How far from 0 a labelled word's score is, in prior standard deviations of a word.
    n_components : int, default=200
        How many of the corpus's singular vectors shape the kernel. The rest share one weight.
    edition : {1, 2}, default=2
        Models that were stored before there was a choice have 1, in which the first few documents
        can tip every score one way, and the probabilities of many classes are too sure.
    missing_label : optional
        A value that means unlabelled, besides None and NaN.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    document_scores_ : ndarray of shape (n_documents,) or (n_documents, n_classes)
        The posterior means. With two classes, positive means ``classes_[1]``.
    word_scores_ : ndarray of shape (n_words,) or (n_words, n_classes)
    transduction_ : ndarray of shape (n_documents,)
        The predicted class of each training document.
    """

    edition = 1  # for a pickle that names none
    _scores: ProbitScores

    def __init__(
        self,
        p: int = 3,
        *,
        min_gap: float = 0.3,
        smoothing: float = 1.0,
        word_strength: float = 8.0,
        n_components: int = 200,
        edition: int = 2,
        missing_label: Any = None,
    ) -> None:
        self.p = p
        self.min_gap = min_gap
        self.smoothing = smoothing
        self.word_strength = word_strength
        self.n_components = n_components
        self.edition = edition
        self.missing_label = missing_label

    def decision_function(self, X: Any) -> Floats:
        """Score unseen documents in standard deviations: the posterior mean over its spread.

        The shapes and signs are as in `GRADS.decision_function`.
        """
        return as_columns(self._standard_scores(*self._fit_and_features(X)))

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability for unseen documents, of shape (m, n_classes).

        It is the softmax of the classes' scores in standard deviations, times a constant.
        """
        chances = self._chances(*self._fit_and_features(X))
        return chances if len(self.classes_) > 1 else chances.sum(axis=1, keepdims=True)

    def _fit_and_features(self, X: Any) -> tuple[ProbitScores, Matrix]:
        check_is_fitted(self)
        if (fit := self._scores).posterior is None:
            vars(fit)["posterior"] = self._posterior(self._training, max(len(self.classes_), 2))
        return fit, self._features(self._check_X(X, reset=False))

    def _standard_scores(self, fit: Scores, features: Matrix, *, is_pool: bool = False) -> Floats:
        assert isinstance(fit, ProbitScores)
        posterior = fit.posterior
        assert posterior is not None
        if is_pool:  # these are the graph's own documents, whose variances are kept up to date
            variances = posterior.document_variances(fit.nodes, fit.codes)
        else:
            rows = sparse.csr_array(features * posterior.kernel.word_scale)
            variances = posterior.variances(rows, fit.nodes, fit.codes)
        scores: Floats = fit.decide(features) / np.sqrt(variances + posterior.document_noise)
        return scores

    def _chances(self, fit: Scores, features: Matrix, *, is_pool: bool = False) -> Floats:
        scores = self._standard_scores(fit, features, is_pool=is_pool)
        if len(scores) == 1:
            scores = np.vstack([-scores, scores])
        if self.edition > 1:
            return softmax_chances(SHARPNESS * scores)
        return softmax_chances(_log_chances_against_all(scores))

    def _kernel(self, training: Training) -> LowRankKernel:
        min_gap = check_number(self.min_gap, "min_gap", high=1, strict=True)
        g = SpectralFilter(check_int(self.p, "p", low=1), min_gap)
        rank = check_int(self.n_components, "n_components", low=1)
        return training.low_rank_kernel(g, rank, check_number(self.smoothing, "smoothing"))

    def _posterior(self, training: Training, n_classes: int) -> Posterior:
        strength = check_number(self.word_strength, "word_strength", strict=True)
        return Posterior(self._kernel(training), n_classes, strength)

    def _learner(self, training: Training, classes: Any) -> Learner:
        posterior = self._posterior(training, len(classes))
        is_first_edition = check_int(self.edition, "edition", low=1, high=2) == 1

        def learn(nodes: Ints, codes: Ints) -> Scores:
            _, words, documents = posterior.mean(nodes, codes)
            kernel, intercept = posterior.kernel, np.zeros(len(words))
            rows, _, _, of_words = split_labels(nodes, codes, training.graph.n_documents)
            freedom = intercept_freedom(len(rows), np.bincount(of_words, minlength=len(classes)))
            if len(rows) and freedom < 1 and not is_first_edition:
                # The first documents' labels are near coin tosses, so their effect is held back.
                from_words = posterior.from_words(nodes, codes)
                shift = (words - from_words) * freedom**HOLDING_BACK
                words = from_words + shift
                intercept = (freedom - 1) * shift @ kernel.mean_document
                documents = (kernel.documents @ words.T + intercept).T
            weights = words * kernel.word_scale
            return ProbitScores(documents, words, weights, intercept, nodes, codes, posterior)

        return learn

    def _features(self, X: Matrix) -> Matrix:
        return scale_rows(X, inverse_root(X.sum(axis=1)))

    def _learning_order(self, nodes: Ints, n_documents: int) -> Ints:
        # One pass over a corpus that is sorted by class would favour the last class.
        shuffled = np.random.default_rng(0).permutation(np.argsort(nodes))
        return shuffled[np.argsort(nodes[shuffled] < n_documents, kind="stable")]

    def _document_scales(self, training: Training) -> Floats:
        return inverse_root(self._kernel(training).diagonal[training.graph.documents])

    def _design(self, training: Training, side: slice) -> VarianceRanking:
        return training.ranking(self._kernel(training), 0.01, side)
