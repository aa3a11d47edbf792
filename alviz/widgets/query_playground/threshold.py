"""The simplest learner there is: a threshold on a line."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from alviz._checks import Floats


class Threshold(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A vote among the thresholds that get the fewest labels wrong.

    The first feature is a position from 0 to ``n_points − 1``, and a threshold stands in each gap.
    The thresholds that get no label wrong are the version space.
    """

    def __init__(self, n_points: int = 2) -> None:
        self.n_points = n_points

    def fit(self, X: Floats, y: Any) -> Self:
        """Keep the best thresholds. The first class lies to the left of them."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        thresholds = np.arange(self.n_points - 1) + 0.5
        mistakes = ((X[:, :1] > thresholds) != codes[:, None]).sum(axis=0)
        self.best_ = thresholds[mistakes == mistakes.min()]
        self.version_space_ = thresholds[mistakes == 0]
        return self

    def predict_proba(self, X: Floats) -> Floats:
        """Return the share of the best thresholds that vote for each class."""
        n_passed = np.searchsorted(self.best_, X[:, 0])
        votes: Floats = np.column_stack([len(self.best_) - n_passed, n_passed])
        return votes / len(self.best_)

    def predict(self, X: Floats) -> Any:
        """Return the class with more votes."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def expected_error_reduction(asked: Floats, unlabeled: Floats) -> Floats:
    """Return "expected-error" with no refitting, from the shares of votes for the second class.

    A label at a place with share a keeps only the thresholds on one side of it. That turns a share
    z elsewhere into min(z / a, 1) or into max((z − a) / (1 − a), 0).
    """

    def error(shares: Floats) -> Floats:
        return np.asarray(np.minimum(shares, 1 - shares).clip(min=0).mean(axis=-1))

    is_open = (asked > 0) & (asked < 1)
    a = np.where(is_open, asked, 0.5)
    if_second = error(unlabeled / a[:, None])
    if_first = error((unlabeled - a[:, None]) / (1 - a[:, None]))
    return np.where(is_open, error(unlabeled) - a * if_second - (1 - a) * if_first, 0)
