"""The scikit-learn interface shared by all models that learn from documents and words."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from alviz._checks import Floats, Ints, Matrix, check_matrix
from alviz._labels import UNLABELED, encode, find_classes, label_array
from alviz.dual._graph import Graph
from alviz.dual._kernel import SpectralFilter
from alviz.dual._training import Learner, Scores, Training, as_columns, best_class
from alviz.dual._variance import VarianceRanking
from alviz.dual._vocabulary import find_word, word_columns


class DualModel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Base of the models. A subclass supplies `_learner`, which the labelling loop calls too."""

    missing_label: Any = None
    _weighting: ClassVar[str] = "tfidf"  # the matrix it is given when it learns from a corpus
    _learns_from_words: ClassVar[bool] = True
    _is_transductive: ClassVar[bool] = False  # a training document scores unlike an unseen copy

    def _learner(self, training: Training, classes: NDArray[Any]) -> Learner:
        """Check the settings, and return a function from labels to scores."""
        raise NotImplementedError

    def _features(self, X: Matrix) -> Matrix:
        """Return the form of unseen documents in which the model is linear."""
        return X

    def _design(self, training: Training, side: slice) -> VarianceRanking:
        """Return the variance scheme's ranking of one side's nodes."""
        return training.ranking(training.kernel(SpectralFilter(5, min_gap=0.3)), 0.01, side)

    def _learning_order(self, nodes: Ints, n_documents: int) -> Ints:  # noqa: ARG002
        """Return the order in which to learn labels that are given all at once."""
        return np.arange(len(nodes))

    def _document_scales(self, training: Training) -> Floats:
        """Return the factors on the documents' margins, by which uncertainty sampling ranks."""
        return np.ones(training.graph.n_documents)

    def fit(
        self,
        X: Any,
        y: Any = None,
        word_labels: Any = None,
        *,
        vocabulary: Any = None,
        classes: Any = None,
    ) -> Self:
        """Learn from labelled documents, labelled words, or both.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Non-negative word counts or weights, of labelled and unlabelled documents alike.
        y : array-like of shape (n_documents,), optional
            Document labels of any type; None or NaN is unlabelled.
        word_labels : array-like of shape (n_words,) or mapping, optional
            One label for each column, or a mapping such as ``{"boring": "neg"}``.
        vocabulary : sequence of str, mapping or fitted vectoriser, optional
            The columns' words, for word labels given as a mapping. A DataFrame's column names
            serve by default.
        classes : sequence, optional
            Every class, if some have no label yet.
        """
        matrix = self._check_X(X, reset=True)
        if vocabulary is None:
            vocabulary = getattr(self, "feature_names_in_", None)
        found, codes = self._node_codes(matrix.shape, y, word_labels, vocabulary, classes)
        nodes = np.flatnonzero(codes != UNLABELED)
        fit_nodes(self, Training(matrix), found, nodes, codes[nodes])._after_fit()
        return self

    def _node_codes(
        self, shape: tuple[int, int], y: Any, word_labels: Any, vocabulary: Any, classes: Any
    ) -> tuple[NDArray[Any], Ints]:
        """Return the classes, and each node's class number or UNLABELED."""
        on_documents = _document_labels(y, shape[0])
        on_words = _word_labels(word_labels, vocabulary, shape[1])
        given = [on_documents, on_words] if classes is None else [label_array(classes, "classes")]
        found = find_classes(*given, missing_label=self.missing_label)
        _check_classes(found)
        return found, np.concatenate(
            [
                encode(on_documents, found, "y", self.missing_label),
                encode(on_words, found, "word_labels", self.missing_label),
            ]
        )

    def _after_fit(self) -> None:
        """Warn of anything in the data that the user should know."""

    def _adopt(self, training: Training, classes: NDArray[Any], scores: Scores) -> Self:
        self._training, self._scores = training, scores
        self.classes_ = classes
        self.n_features_in_ = training.graph.n_words
        self.document_scores_ = as_columns(scores.documents)
        self.word_scores_ = as_columns(scores.words)
        self.transduction_ = classes.take(best_class(scores.documents), mode="clip")
        return self

    def decision_function(self, X: Any) -> Floats:
        """Score unseen documents: the rows of X, an array or sparse matrix of shape (m, n_words).

        The shape is (m, n_classes), or with two classes (m,), where positive means ``classes_[1]``.
        """
        return as_columns(self._decide(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return a class for each unseen document. X is as in `decision_function`."""
        codes = best_class(self._decide(X))
        return self.classes_.take(codes, mode="clip")

    def _decide(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._scores.decide(self._features(self._check_X(X, reset=False)))

    def _check_X(self, X: Any, *, reset: bool) -> Matrix:
        # scikit-learn checks shape and column names; our check names the first bad entry.
        numbers = validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite=False)
        try:
            return sparse.csr_array(check_matrix(numbers, nonnegative=True))
        except ValueError as error:
            raise ValueError(f"{type(self).__name__}: {error}") from None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.target_tags.required = not self._learns_from_words
        tags.classifier_tags.poor_score = True  # on the checks' dense blobs, which are not text
        return tags


Model = TypeVar("Model", bound=DualModel)


def fit_nodes(
    model: Model, training: Training, classes: NDArray[Any], nodes: Ints, codes: Ints
) -> Model:
    """Fit a model to nodes and their class numbers, reusing the work that training has done."""
    # A lone class is learnt against an imagined second one.
    learn = model._learner(training, classes if len(classes) > 1 else classes.repeat(2))
    order = model._learning_order(nodes, training.graph.n_documents)
    return model._adopt(training, classes, learn(nodes[order], codes[order]))


def fitted_scores(model: DualModel) -> Scores:
    """Return a fitted model's scores, with a row for each class."""
    return model._scores


def fitted_graph(model: DualModel) -> Graph:
    """Return the graph that a model was fitted on."""
    return model._training.graph


def _document_labels(y: Any, n_documents: int) -> NDArray[Any]:
    if y is None:
        return np.full(n_documents, None)
    if np.asarray(y).shape[1:] == (1,):
        y = column_or_1d(y, warn=True)
    return label_array(y, "y", n_documents)


def _word_labels(word_labels: Any, vocabulary: Any, n_words: int) -> NDArray[Any]:
    by_name = isinstance(word_labels, pd.Series) and word_labels.index.inferred_type == "string"
    if word_labels is not None and not by_name and not isinstance(word_labels, Mapping):
        return label_array(word_labels, "word_labels", n_words)
    labels = np.full(n_words, None)
    if word_labels is None or len(word_labels) == 0:
        return labels
    if vocabulary is None:
        raise ValueError(
            "word_labels names words, but the vocabulary is unknown. Pass vocabulary= (the words, "
            "or the vectoriser), or give X as a DataFrame whose columns are the words."
        )
    columns = word_columns(vocabulary, n_words)
    for word, label in word_labels.items():
        labels[find_word(word, columns, "word_labels")] = label
    return labels


def _check_classes(classes: NDArray[Any]) -> None:
    if len(classes) == 0:
        raise ValueError(
            "Nothing is labelled: the model requires y to be passed, but the target y is None or "
            "all NaN, and so is word_labels. Label a document or a word, or pass classes=."
        )
    if classes.dtype.kind == "f" and (
        np.isinf(classes).any() or (len(classes) > 10 and (classes != classes.round()).any())
    ):
        raise ValueError(
            "Unknown label type: the labels hold infinity or look like a continuous quantity. "
            "Give classes, such as whole numbers or strings."
        )
    if len(classes) == 1:
        warnings.warn(
            f"Only one class, {classes.tolist()[0]!r}, is labelled, so the model falls back to "
            "always predicting it. Name the others with classes=.",
            stacklevel=4,
        )
