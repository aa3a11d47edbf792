"""Texts with their labels, and how they become a matrix."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from alviz._checks import check_choice, frozen
from alviz._labels import label_array
from alviz.datasets._listing import ListingVectorizer
from alviz.datasets._phrases import count, describe_labels
from alviz.datasets._reading.source import check_rows
from alviz.datasets._sheet import Sheet
from alviz.datasets._text import ExtendedVectorizer, WordVectorizer
from alviz.datasets._words import SPLITTINGS, StopWords, plain_text, split_words, stop_list


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Corpus:
    """An immutable collection of texts, with labels for all, some or none of them.

    Parameters
    ----------
    texts : sequence of str
        A missing text (None or NaN) becomes "", so that rows keep their positions.
    y : array-like of shape (n_texts,), optional
        Labels of any type; None or NaN means unlabelled.
    name : str
        Shown in titles.
    index : array-like of shape (n_texts,), optional
        The user's own row names. By default a Series' index, or else the positions.
    stop_words : "default", "english", list of str or None
        Words to ignore. "english" is scikit-learn's list; "default" is that list without
        negations such as "not" and nouns such as "bill".
    vectorizer : scikit-learn transformer, optional
        Turns texts into a non-negative matrix and has ``get_feature_names_out``. It is cloned,
        and alone decides on vocabulary, stop words and weights.

    Attributes
    ----------
    texts : tuple of str
    y : ndarray of shape (n_texts,) or None
    name : str
    index : pandas.Index
    stop_words : tuple of str
        The words that are ignored, sorted.
    summary : str
        What was read, and what was done to it.
    """

    texts: tuple[str, ...]
    y: NDArray[Any] | None
    name: str
    index: "pd.Index[Any]"
    stop_words: tuple[str, ...]
    _own_vectorizer: Any
    _notes: tuple[str, ...]
    _sheet: Sheet | None
    _splitting: int = 1  # as for a corpus that was pickled without it

    def __init__(
        self,
        texts: Iterable[str | None],
        y: Any = None,
        *,
        name: str = "corpus",
        index: Any = None,
        stop_words: StopWords = "default",
        vectorizer: Any = None,
    ) -> None:
        strings = _check_texts(texts)
        check_rows(len(strings), "texts")
        if index is None:
            index = texts.index if isinstance(texts, pd.Series) else pd.RangeIndex(len(strings))
        if isinstance(index, str) or not hasattr(index, "__len__"):
            raise ValueError(
                f"index must be a list with a name for each text, not {index!r}. "
                "To name the rows by a file's column, use alviz.load_corpus(path, index=...)."
            )
        if len(index) != len(strings):
            raise ValueError(
                f"index has {len(index)} entries for {len(strings)} texts. Give one for each."
            )
        if vectorizer is not None:
            vectorizer = _check_vectorizer(vectorizer, stop_words)
            stop_words = getattr(vectorizer, "get_stop_words", list)()
        vars(self).update(
            texts=strings,
            y=None if y is None else frozen(label_array(y, "y", len(strings))),
            name=str(name),
            index=index.copy() if isinstance(index, pd.Index) else pd.Index(index, copy=True),
            stop_words=tuple(sorted(stop_list(stop_words))),
            _own_vectorizer=vectorizer,
            _notes=(),
            _sheet=None,
            _splitting=SPLITTINGS[-1],
        )

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Corpus {self.summary}>"

    @property
    def summary(self) -> str:
        """What was read, and what was done to it."""
        lines = [f"{self.name}: {count(len(self), 'text')}.", describe_labels(self.y), *self._notes]
        if n_empty := sum(not text.strip() for text in self.texts):
            lines.append(f"Kept {count(n_empty, 'empty text')}.")
        if self.stop_words:
            negation = ', "not" among them' if "not" in self.stop_words else ""
            stop_words = count(len(self.stop_words), "stop word")
            lines.append(f"Ignoring {stop_words}{negation}: see .stop_words.")
        return "\n".join(lines)


def new_vectorizer(
    corpus: Corpus, *, max_words: int | None = 1500, weighting: str = "tfidf"
) -> Any:
    """Return a fresh, unfitted vectoriser. The user's own keeps its own settings."""
    if corpus._own_vectorizer is None:
        stop_words = list(corpus.stop_words)
        first = WordVectorizer(max_words=max_words, stop_words=stop_words, weighting=weighting)
        first._check_settings()
        if corpus._splitting == 1:
            return first
        return ExtendedVectorizer(**first.get_params(), splitting=corpus._splitting)
    vectorizer = clone(corpus._own_vectorizer)
    if isinstance(vectorizer, ListingVectorizer):
        vectorizer.set_params(max_words=max_words)
        if vectorizer.weighting == "tfidf":  # otherwise the matrix came with its own weights
            vectorizer.set_params(weighting=weighting)
    return vectorizer


def splitting_of(corpus: Corpus) -> int:
    """Return the number of the way in which its texts are split into words; see `SPLITTINGS`."""
    return corpus._splitting


def with_splitting(corpus: Corpus, splitting: int) -> Corpus:
    """Return the corpus as it is split in the given way, which a stored journal may ask for."""
    check_choice(splitting, "splitting", SPLITTINGS)
    if splitting != corpus._splitting:
        corpus = copy.copy(corpus)
        vars(corpus).update(_splitting=splitting)
    return corpus


def with_oldest_splitting(corpus: Corpus) -> Corpus:
    """Name the first splitting if it gives the same words, so that stored results still match."""
    pairs = ((text, plain_text(text, corpus._splitting)) for text in corpus.texts)
    is_same = all(split_words(text) == split_words(plain) for text, plain in pairs)
    return with_splitting(corpus, 1) if is_same else corpus


def own_vectorizer(corpus: Corpus) -> Any:
    """Return the vectoriser that the corpus was given, or None if it uses the standard one."""
    return corpus._own_vectorizer


def _check_texts(texts: Any) -> tuple[str, ...]:
    is_flat = isinstance(texts, Iterable) and getattr(texts, "ndim", 1) == 1
    if not is_flat or isinstance(texts, str | bytes | Mapping | set | frozenset):
        raise ValueError(
            f"texts must be a list of strings, not a {type(texts).__name__}. "
            "For a name, a file, a table or a matrix use alviz.load_corpus."
        )
    strings = []
    for position, text in enumerate(texts):
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise ValueError(
                f"texts holds a value of type {type(text).__name__} at position {position}. "
                "Give strings, with None for a missing text."
            )
        strings.append(str(text) if isinstance(text, str) else "")
    if not any(text.strip() for text in strings):
        raise ValueError("texts is empty, or all its texts are. Give at least one text.")
    return tuple(strings)


def _check_vectorizer(vectorizer: Any, stop_words: StopWords) -> Any:
    needed = ("get_params", "fit_transform", "get_feature_names_out")
    if isinstance(vectorizer, type) or not all(hasattr(vectorizer, name) for name in needed):
        raise ValueError(
            "vectorizer must be a scikit-learn transformer that can name its words with "
            f"get_feature_names_out, such as TfidfVectorizer(), not {vectorizer!r}."
        )
    if not (stop_words is None or (isinstance(stop_words, str) and stop_words == "default")):
        raise ValueError(
            "stop_words has no effect beside vectorizer. Set the stop words on the vectoriser."
        )
    return clone(vectorizer)
