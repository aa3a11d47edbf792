"""Mends the probabilities of the default learner, so that 80% means right four times in five.

With few labels, logistic regression is too timid on texts and often too sure on tables, and
weighting the classes equally inflates the small ones. Pickled pipelines name this module.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from alviz._checks import Floats, Ints

_OFFSET_DOUBT = 1.0  # the prior standard deviation of an offset
_CARELESS = 0.05  # the share of answers that are taken to be given at random


class Usual(NamedTuple):
    """The prior of the sharpness: its median, and the standard deviation of its logarithm."""

    sharpness: float
    doubt: float


# Short rows have a length of about 1. benchmarks/README.md names the tasks that set the constants.
ON_SHORT_ROWS, ON_TABLES = Usual(2.5, 0.2), Usual(0.4, 0.5)


class Calibration(NamedTuple):
    """A factor on the logarithms of the probabilities, and an offset for each class."""

    sharpness: float
    offsets: Floats

    def apply(self, chances: Floats) -> Floats:
        """Return the mended probabilities."""
        return np.asarray(softmax(self.sharpness * _log(chances) + self.offsets, axis=1))


def fit_calibration(chances: Floats, codes: Ints, usual: Usual) -> Calibration:
    """Return the most probable calibration, given labels that the chances were made without.

    The rows that a strategy asks about lie near the boundary, and alone would say little about
    the rest. So they only move the sharpness from its usual value.
    """
    n_classes, logs = chances.shape[1], _log(chances)
    is_true = np.eye(n_classes)[codes]
    start = np.r_[np.log(usual.sharpness), np.zeros(n_classes)]
    doubts = np.r_[usual.doubt, np.full(n_classes, _OFFSET_DOUBT)]

    def loss_and_gradient(guess: Floats) -> tuple[float, Floats]:
        sharpness, strayed = np.exp(guess[0]), (guess - start) / doubts
        mended = Calibration(sharpness, guess[1:]).apply(chances)
        with_care = (1 - _CARELESS) * (mended * is_true).sum(axis=1, keepdims=True)
        likelihood = with_care + _CARELESS / n_classes
        errors = (mended - is_true) * with_care / likelihood
        gradient = np.r_[sharpness * np.sum(errors * logs), errors.sum(axis=0)]
        return strayed @ strayed / 2 - np.log(likelihood).sum(), gradient + strayed / doubts

    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return Calibration(float(np.exp(best[0])), best[1:])


class CalibratedLogistic(LogisticRegression):  # type: ignore[misc]
    """Logistic regression whose probabilities are mended. The classes that it predicts are not."""

    calibration_: Calibration | None

    @classmethod
    def of(cls, fitted: LogisticRegression, calibration: Calibration) -> Self:
        """Return a fitted model with a calibration."""
        model = cls()
        model.__dict__.update(vars(fitted), calibration_=calibration)
        return model

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Fit plain logistic regression, to which the calibration would no longer apply."""
        self.calibration_ = None
        return super().fit(X, y, sample_weight)

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability."""
        chances: Floats = super().predict_proba(X)
        return chances if self.calibration_ is None else self.calibration_.apply(chances)


def _log(chances: Floats) -> Floats:
    return np.asarray(np.log(chances.clip(min=np.finfo(chances.dtype).tiny)), dtype=np.float64)
