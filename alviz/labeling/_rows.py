"""A table or texts as a matrix, for a strategy to choose from and a classifier to learn on."""

import contextlib
import warnings
from collections.abc import Generator, Hashable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from alviz._checks import Bools, Floats, Ints, Matrix, check_matrix
from alviz._labels import UNLABELED, encode
from alviz._steps import finish
from alviz.datasets._contents import row_contents, sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._reading.columns import in_order_of
from alviz.datasets._reading.layout import unique_title
from alviz.datasets._table import Table
from alviz.dual._semantic import name_in_words
from alviz.labeling._calibration import (
    ON_SHORT_ROWS,
    ON_TABLES,
    CalibratedLogistic,
    Calibration,
    fit_calibration,
)
from alviz.labeling._embeddings import Meanings
from alviz.partition._kernels import copy_groups
from alviz.strategies._base import Choice, Strategy, choose
from alviz.strategies._learner import (
    CannotFit,
    as_targets,
    check_fits,
    fit_learner,
    logistic,
    probabilities,
)
from alviz.strategies._resolve import as_strategy

MAX_WORDS = 5000
_FOLDS = 5
_ENOUGH_TO_CALIBRATE = 200  # rows
_N_KEPT = 3  # fits: the latest, the one that chose the batch, and one from the history


class Rows:
    """The rows as a matrix, with scaling or vocabulary fitted on those that are not held out.

    ``features`` is the user's own matrix, used as it is, and ``front`` her own transformer from raw
    rows or texts to the matrix. ``meanings`` are embeddings of the texts, which join their words.
    """

    def __init__(
        self,
        data: Table | Corpus,
        test_rows: Any = (),
        *,
        features: Any = None,
        front: Any = None,
        meanings: Meanings | None = None,
    ) -> None:
        self.data = data
        self.is_held_out = np.isin(np.arange(len(data)), test_rows)
        self.pool = np.flatnonzero(~self.is_held_out)
        self.X: Matrix
        self._encoder: Any
        self._copies: Ints  # the same number for rows that are copies of each other
        if features is not None:
            self._encoder, self.X = (
                None,
                _own_features(in_order_of(data.index, features), len(data)),
            )
        elif front is not None:
            self._encoder = clone(front).fit(self._raw(self.pool), None)
            encoded = self._encoder.transform(self._raw(np.arange(len(data))))
            self.X = _own_features(encoded, len(data))
        else:
            fitted = FittedFeatures(data, self.pool, max_words=MAX_WORDS)
            self._encoder, self.X = fitted.encoder, fitted.matrix()
            if meanings is not None:
                parts = [
                    ("words", self._encoder),
                    ("meaning", FunctionTransformer(meanings.encoder)),
                ]
                self._encoder = FeatureUnion(parts)
                self.X = sparse.hstack([self.X, sparse.csr_array(meanings.vectors)], "csr")
        self.is_askable = ~self.is_held_out
        if isinstance(data, Corpus):
            self.is_askable &= np.array([bool(text.strip()) for text in data.texts])
            self._copies = pd.factorize(np.array(list(row_contents(data)), dtype=object))[0]
        else:
            self._copies = copy_groups(self.X)

    def encoder(self) -> Any:
        """Return a fitted transformer from raw rows to X; None if the user supplied X."""
        return deepcopy(self._encoder)

    def transform(self, raw: Any) -> Any:
        """Return other rows or texts as rows like those of X."""
        return self._encoder.transform(raw)

    @cached_property
    def are_short(self) -> bool:
        """Whether the rows have a length of about 1, as tf-idf and most embeddings do."""
        if self._encoder is None:
            return bool((self.X * self.X).sum() < 2 * len(self.data))
        return isinstance(self.data, Corpus)

    def default_learner(self) -> Any:
        """Return logistic regression that does not give up on a rare class."""
        # On short rows, at C = 1 every probability stays near the prior.
        return logistic(10 if self.are_short else 1, class_weight="balanced")

    def without_settled(self, rows: Any, is_open: Bools) -> list[int]:
        """Return those of the rows that are open, and whose every copy is open too."""
        rows, is_settled = np.asarray(rows, dtype=np.intp), np.zeros(len(is_open), dtype=bool)
        is_settled[self._copies[~is_open & ~self.is_held_out]] = True
        return list(rows[self.is_askable[rows] & ~is_settled[self._copies[rows]]].tolist())

    def candidates(self, is_open: Bools) -> Bools:
        """Mark the rows worth asking about: the first of each set of copies that are all open."""
        rows = np.array(self.without_settled(self.pool, is_open), dtype=np.intp)
        is_candidate = np.zeros(len(is_open), dtype=bool)
        is_candidate[rows[np.unique(self._copies[rows], return_index=True)[1]]] = True
        return is_candidate

    def choosing(
        self, strategy: Strategy, y: NDArray[Any], candidates: Bools, size: int
    ) -> Generator[float, None, Choice]:
        """Choose rows among the candidates in steps, yielding a share that rises towards 1.

        The strategy never sees the test rows. Its learner's warnings join its notes.
        """
        pool, notes = self.pool, []
        X = self.X[pool] if self.is_held_out.any() else self.X
        steps, count = choose(strategy, X, y[pool], candidates[pool], size), 0
        choice: Choice | None = None
        while choice is None:
            count += 1
            yield count / (count + 5)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                warnings.filterwarnings("ignore", "The labels are exactly -1, 0 and 1")
                try:
                    next(steps)
                except StopIteration as stop:
                    choice = stop.value
            notes += [str(warning.message) for warning in caught]
        notes = list(dict.fromkeys([*choice.notes, *notes]))
        return replace(choice, rows=pool[choice.rows], notes=notes)

    def choose(
        self, strategy: Any, y: NDArray[Any], is_open: Bools, size: int, *, learner: Any, seed: int
    ) -> tuple[Ints, list[str]]:
        """Return up to size of the open rows at once, and the strategy's warnings."""
        chooser = as_strategy(strategy, learner=learner, random_state=seed)
        candidates = self.candidates(is_open)
        if (size := min(size, int(candidates.sum()))) < 1:
            return np.empty(0, dtype=np.intp), []
        choice = finish(self.choosing(chooser, y, candidates, size))
        return choice.rows, choice.notes

    def frame(self, rows: Ints, columns: dict[str, Any]) -> pd.DataFrame:
        """Return some of the user's rows on their own index, with more columns after theirs."""
        if isinstance(self.data, Corpus):
            frame = pd.DataFrame({"text": self._raw(rows)}, self.data.index[rows])
        else:
            frame = self._raw(rows)
            frame = frame.drop(columns=[title for title in frame.index.names if title in frame])
            taken = {*columns, *frame.columns}
            frame = frame.rename(columns={name: unique_title(name, taken) for name in columns})
        return frame.assign(**columns)

    def _raw(self, rows: Ints) -> Any:
        """Return texts, or the user's columns without the labels."""
        if isinstance(self.data, Corpus):
            return [self.data.texts[row] for row in rows]
        sheet = sheet_of(self.data)
        left_out = [*sheet.label_titles, *sheet.added_titles]
        return self.data.frame.iloc[rows].drop(columns=left_out, errors="ignore")


class Labels(NamedTuple):
    """All that a fit depends on."""

    codes: Ints  # each row's class number, or UNLABELED
    classes: tuple[Any, ...]
    seed: int

    @property
    def key(self) -> Hashable:
        """The same, fit to be a key."""
        return self.codes.tobytes(), self.classes, self.seed


class Classifier:
    """Fits a learner, and keeps the latest fits. One that cannot ever work is refused at once."""

    def __init__(
        self,
        data: Table | Corpus,
        test_rows: Ints,
        classes: Sequence[Any],
        learner: Any,
        features: Any,
        meanings: Meanings | None,
    ) -> None:
        self.rows = Rows(data, test_rows, features=features, meanings=meanings)
        self._is_default = learner is None
        self._reads_names = meanings is not None and self._is_default
        try:
            check_fits(learner, self.rows.X, classes)
        except ValueError:
            # A pipeline may start from raw texts or named columns, and not from our matrix.
            if (
                features is not None
                or meanings
                or not (parts := _split_pipeline(learner, data, test_rows))
            ):
                raise
            self.rows, learner = parts
            check_fits(learner, self.rows.X, classes)
        self.learner = self.rows.default_learner() if learner is None else learner
        self._kept: dict[Any, Any] = {}

    def predict(self, labels: Labels, rows: Ints) -> Ints:
        """Return some rows' class numbers; UNLABELED if there is no model yet."""
        model = self._fit(labels)
        if isinstance(model, str):
            return np.full(len(rows), UNLABELED)
        return encode(model.predict(self.rows.X[rows]), as_targets(np.array(labels.classes)))

    def probabilities(self, labels: Labels, rows: Ints | None = None) -> Floats:
        """Return a column for each class; NaN if there is no model yet, or it gives none."""
        model, X = self._fit_calibrated(labels), self.rows.X if rows is None else self.rows.X[rows]
        if not hasattr(model, "predict_proba"):
            return np.full((X.shape[0], len(labels.classes)), np.nan)
        return probabilities(model, X, labels.classes)

    def left_out(self, labels: Labels) -> tuple[Ints, Floats]:
        """Return the labelled rows, and their probabilities from fits that lack their labels."""
        rows, chances = self._cross_predict(labels, enough=len(labels.codes))
        if self._is_default:
            chances = self._calibration(chances, labels.codes[rows]).apply(chances)
        return rows, chances

    def to_pipeline(self, labels: Labels) -> Pipeline:
        """Return a fit of its own, behind the encoder of raw rows if there is one."""
        if isinstance(model := deepcopy(self._fit_calibrated(labels)), str):
            raise ValueError(model)
        encoder = self.rows.encoder()
        return Pipeline([("encoder", encoder)] * (encoder is not None) + [("model", model)])

    def _fit(self, labels: Labels) -> Any:
        key = labels.key
        model = self._kept[key] if key in self._kept else self._fit_anew(labels)
        others = [pair for pair in self._kept.items() if pair[0] != key]
        self._kept = dict([*others, (key, model)][-_N_KEPT:])
        return model

    def _fit_calibrated(self, labels: Labels) -> Any:
        """Return the fit with honest probabilities, which takes a few more fits."""
        model = self._fit(labels)
        if self._is_default and not isinstance(model, str | CalibratedLogistic):
            rows, chances = self._cross_predict(labels, enough=_ENOUGH_TO_CALIBRATE)
            sharpness, offsets = self._calibration(chances, labels.codes[rows])
            seen = encode(model.classes_, as_targets(np.array(labels.classes)))
            model = CalibratedLogistic.of(model, Calibration(sharpness, offsets[seen]))
            self._kept[labels.key] = model
        return model

    def _calibration(self, chances: Floats, codes: Ints) -> Calibration:
        return fit_calibration(chances, codes, ON_SHORT_ROWS if self.rows.are_short else ON_TABLES)

    def _cross_predict(self, labels: Labels, enough: int) -> tuple[Ints, Floats]:
        """Leave out a fifth of the labels at a time, until enough rows have been predicted."""
        known = np.flatnonzero(labels.codes != UNLABELED)
        known = known[np.argsort(labels.codes[known], kind="stable")]  # each fold gets each class
        rows, chances = known[:0], np.empty((0, len(labels.classes)))
        for fold in (known[first::_FOLDS] for first in range(min(_FOLDS, len(known)))):
            codes = labels.codes.copy()
            codes[fold] = UNLABELED
            if not isinstance(model := self._fit_anew(labels._replace(codes=codes)), str):
                found = probabilities(model, self.rows.X[fold], labels.classes)
                rows, chances = np.r_[rows, fold], np.r_[chances, found]
            if len(rows) >= enough:
                break
        return rows, chances

    def _fit_anew(self, labels: Labels) -> Any:
        """Return the fitted learner, or a sentence on why there is none yet."""
        known = np.flatnonzero(labels.codes != UNLABELED)
        X, codes = self.rows.X[known], labels.codes[known]
        names = list(map(name_in_words, labels.classes))
        if self._reads_names and all(names):  # each name is a first example of its class
            X = sparse.vstack([X, self.rows.transform(names)], "csr")
            codes = np.concatenate([codes, np.arange(len(names))])
        if len(np.unique(codes)) < 2:
            return "There is no model until two classes have a label. Label more rows."
        y, rng = np.array(labels.classes)[codes], np.random.default_rng(labels.seed)
        try:
            return fit_learner(self.learner, X, y, rng)
        except CannotFit as error:
            return f"The learner cannot be fitted yet ({error.__cause__}). Label more rows."


def _split_pipeline(learner: Any, data: Table | Corpus, test_rows: Ints) -> tuple[Rows, Any] | None:
    """Return the rows as a pipeline's first steps encode them, and the rest of the pipeline.

    Those steps are fitted once, on all rows that are not held out, as our own vocabulary is. None
    means that no first steps turn the raw rows into numbers without labels. The parts of a
    frozen pipeline stay frozen.
    """
    is_frozen = isinstance(learner, FrozenEstimator)
    steps = learner.estimator if is_frozen else learner
    for cut in range(1, len(steps)) if isinstance(steps, Pipeline) else ():
        with contextlib.suppress(ValueError, TypeError, AttributeError, LookupError):
            front, rest = steps[:cut], steps[-1] if cut == len(steps) - 1 else steps[cut:]
            if is_frozen:
                front, rest = FrozenEstimator(front), FrozenEstimator(rest)
            return Rows(data, test_rows, front=front), rest
    return None


def _own_features(features: Any, n_rows: int) -> Matrix:
    X = check_matrix(features, "features")
    if X.shape[0] != n_rows:
        raise ValueError(
            f"features has {X.shape[0]:,} rows, but the data has {n_rows:,}. "
            "Give one row of numbers for each, in the same order."
        )
    return X
