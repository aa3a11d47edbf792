"""A classifier of raw texts that learns from names, words and documents. It is not in the paper."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Floats, Matrix
from alviz._labels import UNLABELED
from alviz._steps import finish
from alviz.datasets._corpus import Corpus
from alviz.datasets._embeddings import DEFAULT_ENCODER, Encoder, Vectors, find_encoder
from alviz.dual._estimator import DualModel
from alviz.dual._meaning import Embedded, SemanticLearner, SemanticScores
from alviz.dual._policy import SESSION_DEFAULTS
from alviz.dual._probit import ProbitGRADS
from alviz.dual._split import Split
from alviz.dual._training import Scores, Training, softmax_chances
from alviz.dual._variance import VarianceRanking

_ON_WORDS = ProbitGRADS()  # the graph's kernel is this model's
_FOREIGN_TRUST = 0.3  # the most, in a language that the encoder does not know


class SemanticGRADS(DualModel):
    """One Gaussian process on what texts mean and on which words they share.

    A pretrained *encoder* turns each text into a vector, its *embedding*. A class starts as the
    embedding of its name and its labelled words, so naming the classes gives a first model.
    Labelled words also spread over the graph, as in `ProbitGRADS`, and the encoder counts for less
    where it disagrees with them. Labelled documents correct both. Their order does not matter.

    Unlike the other models it reads raw texts, and needs no vectoriser before it.

    Parameters
    ----------
    encoder : str, path, callable or None, default=all-MiniLM-L6-v2
        An ONNX model on the Hugging Face hub, as "owner/model" or "owner/model@revision"; a folder
        with such a model; or a function from a list of texts to an array with a row for each. None
        learns from words alone. The default knows English, and is a download of 24 MB.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    encoder_ : callable or None
        The encoder that was found. Its ``name`` holds the revision.
    vectorizer_ : transformer
        It names the words that `word_scores_` scores.
    trust_ : float
        How far the encoder counts, from 0 to 1.
    document_scores_, word_scores_, transduction_
        As in `ProbitGRADS`. A document's scores are log-odds.
    """

    _scores: SemanticScores

    def __init__(self, encoder: Any = DEFAULT_ENCODER) -> None:
        self.encoder = encoder

    def fit(  # type: ignore[override]
        self,
        texts: Sequence[str],
        y: Any = None,
        word_labels: Mapping[str, Any] | None = None,
        *,
        classes: Any = None,
    ) -> Self:
        """Learn from the classes' names, and from any labelled words and documents.

        Parameters
        ----------
        texts : sequence of str
            Labelled and unlabelled texts alike.
        y : array-like of shape (n_texts,), optional
            Their labels; None or NaN is unlabelled.
        word_labels : mapping, optional
            Such as ``{"refund": "billing"}``. Some text must hold each word.
        classes : sequence, optional
            Every class, if some have no label yet.
        """
        corpus, nothing = Corpus(texts), np.empty(0, np.intp)
        split = Split(corpus, nothing, nothing, SESSION_DEFAULTS["max_words"], seed=0)
        by_spelling = {}
        for word, label in dict({} if word_labels is None else word_labels).items():
            split, spelling = split.admit(word)
            by_spelling[spelling] = label
        shape = split.n_documents, len(split.vocabulary)
        found, codes = self._node_codes(shape, y, by_spelling, split.vocabulary, classes)
        split.classes = found if len(found) > 1 else found.repeat(2)
        nodes = np.flatnonzero(codes != UNLABELED)
        scores = self._learner_on(split, None)[0](nodes, codes[nodes])
        view = split.view(self._weighting)
        return self._reading_with(view.vectorizer)._adopt(view.training, found, scores)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """Return each class's probability for unseen texts, of shape (n_texts, n_classes)."""
        chances = softmax_chances(self._decide(texts))
        return chances if len(self.classes_) > 1 else chances.sum(axis=1, keepdims=True)

    @property
    def trust_(self) -> float:
        """How far the encoder counts, from 0 to 1."""
        check_is_fitted(self)
        return self._scores.trust

    def _found_encoder(self) -> Encoder | None:
        return None if self.encoder is None else find_encoder(self.encoder)

    def _learner_on(
        self, split: Split, vectors: Vectors | None
    ) -> tuple[SemanticLearner, Embedded]:
        """Return the learner and the test rows' features, given every row's embedding or None."""
        encoder, view = self._found_encoder(), split.view(self._weighting)
        if encoder is None:
            vectors = _embedded(None, split.corpus.texts)
        elif vectors is None:
            vectors = finish(encoder.embedding(split.corpus.texts))
        names = _embedded(encoder, [name_in_words(label) for label in split.classes.tolist()])
        word_vector = cache(lambda column: _embedded(encoder, [split.vocabulary[column]])[0])
        kernel = _ON_WORDS._kernel(view.training)
        texts = [split.corpus.texts[row] for row in split.train_rows.tolist()]
        trust = 0.0 if encoder is None else 1.0 if encoder.knows(texts) else _FOREIGN_TRUST
        learner = SemanticLearner(kernel, vectors[split.train_rows], names, word_vector, trust)
        return learner, Embedded(self._features(view.test), vectors[split.test_rows])

    def _reading_with(self, vectorizer: Any) -> Self:
        self.vectorizer_, self.encoder_ = vectorizer, self._found_encoder()
        return self

    def _decide(self, X: Any) -> Floats:
        check_is_fitted(self)
        texts = X if hasattr(X, "__len__") else list(X)  # they are read twice
        words = self._features(sparse.csr_array(self.vectorizer_.transform(texts)))
        # With no encoder, the texts may be a sparse matrix of word counts, which has no length.
        vectors = _embedded(self.encoder_, texts if self.encoder_ else [""] * words.shape[0])
        return self._scores.decide(Embedded(words, vectors))

    def _adopt(self, training: Training, classes: Any, scores: Scores) -> Self:
        super()._adopt(training, classes, scores)
        del self.n_features_in_  # its input is texts
        return self

    def _features(self, X: Matrix) -> Matrix:
        return _ON_WORDS._features(X)

    def _design(self, training: Training, side: slice) -> VarianceRanking:
        return _ON_WORDS._design(training, side)

    def _document_scales(self, training: Training) -> Floats:
        if self.encoder is None:
            return _ON_WORDS._document_scales(training)
        return super()._document_scales(training)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = type(tags.input_tags)(string=True, two_d_array=False)
        return tags


def _embedded(encoder: Encoder | None, texts: Sequence[str]) -> Vectors:
    return encoder(texts) if encoder else np.empty((len(texts), 0), np.float32)


def name_in_words(label: Any) -> str:
    """Return a class's name in plain words, or "" if it is a mere code, such as 1 or "B"."""
    name = label.replace("_", " ") if isinstance(label, str) else ""
    return name if sum(map(str.isalpha, name)) > 1 else ""
