"""The learner of a batch session, fitted on whichever rows have a label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED, encode
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.labeling._rows.rows import Rows, split_pipeline
from alviz.strategies._learner import CannotFit, as_targets, check_fits, fit_learner, probabilities

_N_KEPT = 3  # fits: the latest, the one that chose the batch, and one from the history


class Labels(NamedTuple):
    """All that a fit depends on."""

    codes: Ints  # each row's class number, or UNLABELED
    classes: tuple[Any, ...]
    seed: int


class Classifier:
    """Fits a learner, and keeps the latest fits. One that cannot ever work is refused at once."""

    def __init__(
        self,
        data: Table | Corpus,
        test_rows: Ints,
        classes: Sequence[Any],
        learner: Any,
        features: Any,
    ) -> None:
        self.rows = Rows(data, test_rows, features=features)
        try:
            check_fits(learner, self.rows.X, classes)
        except ValueError:
            # A pipeline may start from raw texts or named columns, and not from our matrix.
            if features is not None or not (parts := split_pipeline(learner, data, test_rows)):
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

    def probabilities(self, labels: Labels, rows: Ints) -> Floats:
        """Return a column for each class; NaN if there is no model yet, or it gives none."""
        model = self._fit(labels)
        if not hasattr(model, "predict_proba"):
            return np.full((len(rows), len(labels.classes)), np.nan)
        return probabilities(model, self.rows.X[rows], labels.classes)

    def to_pipeline(self, labels: Labels) -> Pipeline:
        """Return a fit of its own, behind the encoder of raw rows if there is one."""
        if isinstance(model := self._fit_anew(labels), str):
            raise ValueError(model)
        encoder = self.rows.encoder()
        return Pipeline([("encoder", encoder)] * (encoder is not None) + [("model", model)])

    def _fit(self, labels: Labels) -> Any:
        key = labels.codes.tobytes(), labels.classes, labels.seed
        model = self._kept[key] if key in self._kept else self._fit_anew(labels)
        others = [pair for pair in self._kept.items() if pair[0] != key]
        self._kept = dict([*others, (key, model)][-_N_KEPT:])
        return model

    def _fit_anew(self, labels: Labels) -> Any:
        """Return the fitted learner, or a sentence on why there is none yet."""
        known = np.flatnonzero(labels.codes != UNLABELED)
        if len(np.unique(labels.codes[known])) < 2:
            return "There is no model until two classes have a label. Label more rows."
        y, rng = np.array(labels.classes)[labels.codes[known]], np.random.default_rng(labels.seed)
        try:
            return fit_learner(self.learner, self.rows.X[known], y, rng)
        except CannotFit as error:
            return f"The learner cannot be fitted yet ({error.__cause__}). Label more rows."
