"""One division of a corpus into training and test rows, prepared once for many runs."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alviz._checks import (
    Floats,
    Ints,
    Matrix,
    Seed,
    check_int,
    check_matrix,
    check_number,
    check_positions,
    check_rng,
)
from alviz._labels import UNLABELED, encode, find_classes
from alviz.datasets._corpus import Corpus
from alviz.datasets._fitting import FittedFeatures, corpus_words, holds_term, spell_term
from alviz.datasets._load_corpus import load_corpus
from alviz.dual._training import Training
from alviz.dual._vocabulary import find_spelling
from alviz.papers.sindhwani2009 import information_gain


class Stream(IntEnum):
    """Separate random streams, so that changing one setting leaves the other draws alone."""

    # Journals are resumed with these numbers: never change them.
    ROWS, START, NOISE, COINS, ORDER, TOPICS = range(6)


def as_seed(random_state: Seed) -> int:
    """Return a whole number that stands for random_state."""
    if isinstance(random_state, numbers.Integral):
        return check_int(random_state, "random_state")
    return int(check_rng(random_state).integers(2**31))


def choose_test_rows(test_size: Any, strata: Ints, seed: int) -> Ints:
    """Return the test rows, given as such or as a share or number to draw from every stratum."""
    n_rows = len(strata)
    if not np.isscalar(test_size):
        rows = check_positions(test_size, "test_size", n_rows)
    else:
        if isinstance(test_size, numbers.Integral):
            count = check_int(test_size, "test_size", high=n_rows)
        else:
            count = round(check_number(test_size, "test_size", high=1) * n_rows)
        shuffled = np.random.default_rng([seed, Stream.ROWS]).permutation(n_rows)
        by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
        evenly_spaced = (2 * np.arange(count) + 1) * n_rows // max(2 * count, 1)
        rows = np.sort(by_stratum[evenly_spaced])
    if len(rows) == n_rows:
        raise ValueError(f"test_size leaves none of the {n_rows} rows to learn from. Lower it.")
    return rows


@dataclass(frozen=True)
class Matrices:
    """The split under one weighting of the words."""

    vectorizer: Any  # fitted on the training rows only
    training: Training
    test: Matrix


class Split:
    """Holds what runs on the same rows share: the matrices, the graph kernel and the word gains.

    Training document i is node i, and word j is node ``n_documents + j``. A split that has served
    a run holds 100 MB or more at the paper's size, so finish with one before making the next.

    ``extra_words`` join the vocabulary beyond max_words. Those that no text holds are ignored, and
    so are all of them if the corpus has a vectoriser of its own. ``truth`` gives every row's
    class number, in place of the corpus's own labels.
    """

    def __init__(
        self,
        corpus: Corpus,
        classes: NDArray[Any],
        test_rows: Ints,
        max_words: int | None,
        seed: int,
        extra_words: Iterable[str] = (),
        truth: Ints | None = None,
    ) -> None:
        self.corpus, self.classes, self.seed = corpus, classes, seed
        self.max_words = None if max_words is None else check_int(max_words, "max_words", low=1)
        self.truth = true_codes(corpus, classes) if truth is None else truth
        self.test_rows = test_rows
        self.train_rows: Ints = np.setdiff1d(np.arange(len(corpus)), test_rows)
        self.n_documents = len(self.train_rows)
        self.extra_words = tuple(sorted({word for word in extra_words if holds_term(corpus, word)}))
        self._views: dict[str, Matrices] = {}
        names = self.view("tfidf").vectorizer.get_feature_names_out()
        self.vocabulary = tuple(map(str, names))

    @classmethod
    def of(
        cls,
        corpus: Any = None,
        *,
        test_size: Any = 0.25,
        max_words: int | None = 1500,
        random_state: Seed = None,
    ) -> Self:
        """Return the stratified split that `simulate_dual` makes from the same arguments."""
        corpus, seed = load_corpus(corpus), as_seed(random_state)
        classes = find_classes() if corpus.y is None else find_classes(corpus.y)
        if len(classes) < 2:
            raise ValueError(
                f"corpus has labels of {len(classes)} classes, but a simulated oracle needs true "
                "labels of at least two. To label it yourself, use LabelingSession."
            )
        truth = true_codes(corpus, classes)
        test_rows = choose_test_rows(test_size, truth, seed)
        if (truth[test_rows] == UNLABELED).all():
            raise ValueError("test_size leaves no labelled row to measure accuracy on. Raise it.")
        return cls(corpus, classes, test_rows, max_words, seed)

    def spelling(self, word: Any) -> str:
        """Return a word, symbol or phrase as the vocabulary would spell it, if a text holds it."""
        if (in_texts := corpus_words(self.corpus)) is None:
            return find_spelling(word, self.columns, "word")
        if isinstance(word, str) and holds_term(self.corpus, term := spell_term(self.corpus, word)):
            return term
        return find_spelling(word, in_texts, "word", where="any text")

    def admit(self, word: Any) -> tuple[Self, str]:
        """Return a split that has the word, which is this one if it can be, and its spelling."""
        if (spelling := self.spelling(word)) in self.columns:
            return self, spelling
        same = self.corpus, self.classes, self.test_rows, self.max_words, self.seed
        return type(self)(*same, (*self.extra_words, spelling), self.truth), spelling

    def rng(self, stream: Stream) -> np.random.Generator:
        """Return a generator at the start of one of this split's streams."""
        return np.random.default_rng([self.seed, stream])

    def view(self, weighting: str) -> Matrices:
        """Return the matrices as "tfidf" or as "counts"; the vocabulary is the same."""
        if weighting not in self._views:
            features = FittedFeatures(
                self.corpus,
                self.train_rows,
                max_words=self.max_words,
                weighting=weighting,
                extra_words=self.extra_words,
            )
            train = check_matrix(
                features.matrix(self.train_rows), "The vectoriser's output", nonnegative=True
            )
            test = sparse.csr_array(features.matrix(self.test_rows))
            self._views[weighting] = Matrices(features.encoder, Training(train), test)
        return self._views[weighting]

    def text(self, node: int) -> str:
        """Return a node's document or word."""
        if node < self.n_documents:
            return self.corpus.texts[int(self.train_rows[node])]
        return self.vocabulary[node - self.n_documents]

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each word's column."""
        return {word: column for column, word in enumerate(self.vocabulary)}

    @cached_property
    def gain(self) -> tuple[Floats, Ints]:
        """Each word's information gain on the training rows, and the class it leans to."""
        memberships = self.truth[self.train_rows] == np.arange(len(self.classes))[:, None]
        if not memberships.any():
            raise ValueError("A simulated oracle needs true labels among the training rows.")
        return information_gain(self.view("tfidf").training.X, memberships.astype(np.float64))

    @cached_property
    def words_by_gain(self) -> Ints:
        """The columns, highest gain first."""
        return np.argsort(-self.gain[0].round(12), kind="stable")


def true_codes(corpus: Corpus, classes: NDArray[Any]) -> Ints:
    """Return each row's class number according to the corpus, or UNLABELED."""
    if corpus.y is None:
        return np.full(len(corpus), UNLABELED)
    return encode(corpus.y, classes, "The corpus")
