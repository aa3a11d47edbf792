"""The simplest learner there is: a threshold on a line."""

from typing import Any, Self

import numpy as np
from scipy.special import entr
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

    def information(self, X: Floats) -> Floats:
        """Return `BALD`'s utility. Each threshold is sure of every label, so all doubt counts."""
        return np.asarray(entr(self.predict_proba(X)).sum(axis=1))

    def errors_after(self, X: Floats, judged: Floats) -> Floats:
        """Return `ExpectedError`'s R after each row gets each label.

        A label where the second class has a share a of the votes keeps only the thresholds on one
        side. That turns a share z elsewhere into max((z − a) / (1 − a), 0) or min(z / a, 1).
        """
        a, z = self.predict_proba(X)[:, 1:], self.predict_proba(judged)[:, 1]
        with np.errstate(divide="ignore", invalid="ignore"):  # a label that is sure changes nothing
            shares = np.where((a > 0) & (a < 1), [(z - a) / (1 - a), z / a], z)
        return np.asarray(np.minimum(shares, 1 - shares).clip(min=0).mean(axis=2).T)
