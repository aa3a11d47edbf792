"""Features fitted on the training rows alone, so that test rows never shape them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from alviz._checks import Ints, Matrix, check_matrix
from alviz.datasets._corpus import Corpus, new_vectorizer, own_vectorizer, splitting_of
from alviz.datasets._encoder import fitted_encoder
from alviz.datasets._table import Table, apply_codings
from alviz.datasets._text import (
    ExtendedVectorizer,
    WordCounts,
    WordVectorizer,
    check_vocabulary,
    require_room_to_count,
)
from alviz.datasets._words import is_one_word, normalise, plain_text, term_pattern

_COUNTS: WeakKeyDictionary[Corpus, WordCounts] = WeakKeyDictionary()


def _word_counts(corpus: Corpus) -> WordCounts:
    if corpus not in _COUNTS:
        _COUNTS[corpus] = new_vectorizer(corpus).count_words(list(corpus.texts))
    return _COUNTS[corpus]


def _fit(vectorizer: Any, texts: list[str]) -> Matrix:
    """Fit any vectoriser, within the limits that alviz's own keeps to by itself."""
    if isinstance(vectorizer, CountVectorizer):  # it holds every phrase, whatever min_df is
        remedy = "Give the vectoriser a smaller ngram_range, or load a sample of the texts."
        require_room_to_count(texts, vectorizer.build_analyzer(), remedy)
    X = vectorizer.fit_transform(texts)
    check_vocabulary(np.shape(X)[-1], "Give the vectoriser min_df=2 or max_features=30000, say.")
    return X


def corpus_words(corpus: Corpus) -> frozenset[str] | None:
    """Return every word of every text, or None if the corpus has a vectoriser of its own."""
    return frozenset(_word_counts(corpus).words) if own_vectorizer(corpus) is None else None


def spell_term(corpus: Corpus, typed: str) -> str:
    """Return a word, a symbol or a phrase as the corpus's vocabulary would spell it."""
    spelling = " ".join(normalise(plain_text(typed, splitting_of(corpus))).split())
    if not spelling:
        raise ValueError(f"{typed!r} is empty, or only a tag or a link. Those are not counted.")
    return spelling


def holds_term(corpus: Corpus, spelling: str) -> bool:
    """Tell whether a text holds what `spell_term` gave, so that it can be one of extra_words."""
    if own_vectorizer(corpus) is not None:
        return False
    if is_one_word(spelling):
        return spelling in _word_counts(corpus).words
    pattern, splitting = term_pattern(spelling), splitting_of(corpus)
    return any(pattern.search(plain_text(text, splitting)) for text in corpus.texts)


class FittedFeatures:
    """A table's scaling, or a corpus's vocabulary and weights, learnt from the training rows.

    ``encoder`` turns new raw rows or texts into the same columns, and holds none of the data.
    ``max_words``, ``weighting`` and ``extra_words`` are as in `ExtendedVectorizer`. With
    ``read_once`` the words of every text are counted, and the counts kept for later splits: turn it
    off to use only a small sample of a large corpus.
    """

    def __init__(
        self,
        data: Table | Corpus,
        train_rows: Any = None,
        *,
        max_words: int | None = 1500,
        weighting: str = "tfidf",
        extra_words: Sequence[str] = (),
        read_once: bool = True,
    ) -> None:
        self._data = data
        self._train_rows = self._positions(train_rows)
        if not self._train_rows.size:
            raise ValueError("train_rows is empty. Give at least one row to fit the features on.")
        self._counts: WordCounts | None = None
        self.encoder: Any
        if isinstance(data, Table):
            self.encoder = fitted_encoder(data, np.sort(self._train_rows))
            return
        self.encoder = new_vectorizer(data, max_words=max_words, weighting=weighting)
        if extra_words:
            settings = self.encoder.get_params() | {"extra_words": extra_words}
            self.encoder = ExtendedVectorizer(**settings)
        # The counts that are kept hold single words only.
        if (
            read_once
            and all(map(is_one_word, extra_words))
            and isinstance(self.encoder, WordVectorizer)
        ):
            self._counts = _word_counts(data)
            self._train = self.encoder.fit_counts(self._counts.of_rows(self._train_rows))
        else:
            self._train = _fit(self.encoder, [data.texts[row] for row in self._train_rows])

    def matrix(self, rows: Any = None) -> Matrix:
        """Return X for the given rows in their order, by default all. For texts it is sparse."""
        data, rows = self._data, self._positions(rows)
        is_training = np.array_equal(rows, self._train_rows)
        if isinstance(data, Table):
            if is_training and np.array_equal(rows, np.arange(len(data))):
                return data.X
            features = [replace(each, values=each.values[rows]) for each in data._features]
            return apply_codings(self.encoder.codings_, features)
        if is_training or not rows.size:
            return check_matrix(self._train, "The vectoriser's output")[: len(rows)]
        if self._counts is not None:
            return check_matrix(self.encoder.transform_counts(self._counts.of_rows(rows)))
        X = self.encoder.transform([data.texts[row] for row in rows])
        return check_matrix(X, "The vectoriser's output")

    def _positions(self, rows: Any) -> Ints:
        return np.arange(len(self._data)) if rows is None else np.asarray(rows, dtype=np.intp)
