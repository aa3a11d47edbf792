"""Raw texts as a documents × words matrix."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Ints, Matrix, check_choice, check_int
from alviz._limits import available_memory, require_memory
from alviz.datasets._reading.source import SMALLER
from alviz.datasets._words import (
    SPLITTINGS,
    StopWords,
    is_one_word,
    plain_text,
    split_words,
    stop_list,
    term_pattern,
)

WEIGHTINGS = ("tfidf", "counts")
MAX_VOCABULARY = 1_000_000
# What counting takes for each distinct word, and for each word of each text, with the copies.
_BYTES_PER_WORD, _BYTES_PER_ENTRY = 280, 48
_SAMPLE_CHARACTERS = 1_000_000


class WordCounts(NamedTuple):
    """How often each text holds each word, before a vocabulary is chosen."""

    matrix: Matrix
    words: NDArray[np.object_]

    def of_rows(self, rows: Ints) -> "WordCounts":
        """Return the counts of some of the texts."""
        return WordCounts(self.matrix[rows], self.words)


class WordVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Count or weigh the words that occur in the most documents.

    scikit-learn's ``max_features`` ranks words by their total count instead, which is not the
    protocol of Sindhwani et al. (2009). Here ties go alphabetically, and ``max_words=None`` keeps
    all. ``stop_words`` is as in `Corpus`. ``weighting`` is "counts", or "tfidf" for scikit-learn's:
    smoothed, with rows of unit length.
    """

    # `ExtendedVectorizer` has these as parameters. Older pickles rely on the values here.
    extra_words: Sequence[str] = ()
    splitting = 1

    def __init__(
        self,
        *,
        max_words: int | None = 1500,
        stop_words: StopWords = "default",
        weighting: str = "tfidf",
    ) -> None:
        self.max_words = max_words
        self.stop_words = stop_words
        self.weighting = weighting

    def get_stop_words(self) -> frozenset[str]:
        """Return the words that are left out."""
        return self._spelt_stop_words().difference(self.extra_words)

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """Return the function from a text to its words, without the stop words."""
        stop_words = self.get_stop_words()
        return lambda text: [word for word in self._split(text) if word not in stop_words]

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        """Choose the vocabulary and its weights."""
        self.fit_transform(texts, y)
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> Matrix:  # noqa: ARG002
        """Fit, and return the sparse matrix of shape (n_texts, n_words)."""
        self._check_settings()
        return self.fit_counts(self.count_words(_as_list(texts)))

    def fit_counts(self, counted: WordCounts) -> Matrix:
        """Do what `fit_transform` does, for texts whose words are counted already."""
        counts, words = counted
        frequency = np.bincount(counts.indices, minlength=len(words))
        stop_words = {*self._spelt_stop_words(), *self._terms()}  # neither counts in max_words
        frequency[np.array([word in stop_words for word in words], dtype=bool)] = 0
        ranked = np.argsort(-frequency, kind="stable")  # ties stay in alphabetical order
        kept = np.sort(ranked[frequency[ranked] > 0][: self.max_words])
        if not kept.size:
            raise ValueError(
                "The texts hold no words, apart from stop words and single letters. "
                "Check that this is the right column, or pass stop_words=None."
            )
        check_vocabulary(kept.size, "Keep the commonest with max_words=30000, say.")
        vocabulary = sorted({*map(str, words[kept]), *self.extra_words})
        self.vocabulary_ = {word: column for column, word in enumerate(vocabulary)}
        counts = self._in_vocabulary(counted)
        self.tfidf_ = TfidfTransformer().fit(counts) if self.weighting == "tfidf" else None
        return self._weigh(counts)

    def transform(self, texts: Iterable[str]) -> Matrix:
        """Return the sparse matrix of shape (n_texts, n_words)."""
        check_is_fitted(self)
        return self._weigh(self._count_known(_as_list(texts)))

    def transform_counts(self, counted: WordCounts) -> Matrix:
        """Do what `transform` does, for texts whose words are counted already."""
        return self._weigh(self._in_vocabulary(counted))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:  # noqa: ARG002
        """Return the word of each column."""
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _spelt_stop_words(self) -> frozenset[str]:
        return frozenset(plain_text(word, self.splitting) for word in stop_list(self.stop_words))

    def _terms(self) -> list[str]:
        return [term for term in self.extra_words if not is_one_word(term)]

    def _split(self, text: str) -> list[str]:
        """Return a text's words, then each occurrence of a term such as "not working"."""
        text = plain_text(text, self.splitting)
        terms = [term for term in self._terms() for _ in term_pattern(term).finditer(text)]
        return split_words(text) + terms

    def _check_settings(self) -> None:
        check_choice(self.splitting, "splitting", SPLITTINGS)
        check_choice(self.weighting, "weighting", WEIGHTINGS)
        if self.max_words is not None:
            check_int(self.max_words, "max_words", low=1)

    def count_words(self, texts: list[str]) -> WordCounts:
        """Count every word, stop words included."""
        require_room_to_count(texts, self._split, SMALLER)
        if not any(map(self._split, texts)):
            return WordCounts(sparse.csr_matrix((len(texts), 0)), np.empty(0, dtype=object))
        counter = CountVectorizer(analyzer=self._split, dtype=np.float64)
        return WordCounts(counter.fit_transform(texts), counter.get_feature_names_out())

    def _in_vocabulary(self, counted: WordCounts) -> Matrix:
        columns = np.array([self.vocabulary_.get(word, -1) for word in counted.words], np.int32)
        kept = counted.matrix[:, np.flatnonzero(columns >= 0)]
        parts = kept.data, columns[columns >= 0][kept.indices], kept.indptr
        return sparse.csr_matrix(parts, shape=(kept.shape[0], len(self.vocabulary_)))

    def _count_known(self, texts: list[str]) -> Matrix:
        counter = CountVectorizer(
            analyzer=self._split, vocabulary=self.vocabulary_, dtype=np.float64
        )
        return counter.transform(texts)

    def _weigh(self, counts: Matrix) -> Matrix:
        counts.sort_indices()
        if self.tfidf_ is None or counts.shape[0] == 0:
            return counts
        return self.tfidf_.transform(counts, copy=False)


class ExtendedVectorizer(WordVectorizer):
    """Also keep extra_words, even if they are rare, stop words, symbols or phrases.

    `splitting` is one of `SPLITTINGS`.
    It is a class apart because stored results name `WordVectorizer` with its parameters.
    """

    def __init__(
        self,
        *,
        max_words: int | None = 1500,
        stop_words: StopWords = "default",
        weighting: str = "tfidf",
        extra_words: Sequence[str] = (),
        splitting: int = 1,
    ) -> None:
        super().__init__(max_words=max_words, stop_words=stop_words, weighting=weighting)
        self.extra_words = extra_words
        self.splitting = splitting


def check_vocabulary(n_words: int, remedy: str) -> None:
    """Refuse more than MAX_VOCABULARY words."""
    if n_words > MAX_VOCABULARY:
        raise ValueError(
            f"The vocabulary has {n_words:,} words, over the limit of {MAX_VOCABULARY:,}. {remedy}"
        )


def require_room_to_count(
    texts: Sequence[str], analyzer: Callable[[str], Iterable[str]], remedy: str
) -> None:
    """Refuse to count words or phrases if a sample of the texts shows that they would not fit."""
    size = sum(map(len, texts))
    if size <= _SAMPLE_CHARACTERS or _BYTES_PER_WORD * size < available_memory():
        return
    sample = [text[:_SAMPLE_CHARACTERS] for text in texts[:: size // _SAMPLE_CHARACTERS]]
    purpose = f"counting the words of {len(texts):,} texts"
    # The sample needs room too, for a new word or phrase in every four characters.
    require_memory(_BYTES_PER_WORD * sum(map(len, sample)) / 4, purpose, remedy)
    frequencies = Counter(word for text in sample for word in set(analyzer(text)))
    scale = size / max(1, sum(map(len, sample)))
    # Heaps' law: a vocabulary grows as a power of the text, and the power is the share of the
    # words that were seen only once.
    power = operator.countOf(frequencies.values(), 1) / max(1, len(frequencies))
    n_words, n_entries = len(frequencies) * scale**power, frequencies.total() * scale
    n_bytes = _BYTES_PER_WORD * n_words + _BYTES_PER_ENTRY * n_entries
    require_memory(n_bytes, purpose, remedy)


def _as_list(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise ValueError(
            "texts must be a flat list of strings. Put a single text in a list, "
            "and of a table give only the column of texts."
        )
    listed = list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise ValueError(
                f"texts holds {text!r} at position {position}, which is not a string. "
                "Use '' for a missing text."
            )
    return listed
