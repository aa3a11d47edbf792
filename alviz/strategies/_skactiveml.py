"""Our strategies and learners as the subclasses that scikit-activeml insists on."""

from typing import Any, Self

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy, SkactivemlClassifier
from skactiveml.classifier import SklearnClassifier
from skactiveml.exceptions import MappingError
from sklearn.base import BaseEstimator, ClassifierMixin

from alviz._checks import Floats, Seed, check_rng
from alviz.strategies._base import Strategy, completed
from alviz.strategies._learner import bootstrap, fit_learner, probabilities


class AlvizStrategy(SingleAnnotatorPoolQueryStrategy):  # type: ignore[misc]
    """One of our strategies, as one of scikit-activeml's; see `to_skactiveml`."""

    def __init__(
        self, strategy: Strategy, missing_label: Any = np.nan, random_state: Seed = None
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.strategy = strategy

    def query(
        self,
        X: Any,
        y: Any,
        candidates: Any = None,
        batch_size: int = 1,
        return_utilities: bool = False,
        *,
        clf: Any = None,
    ) -> Any:
        """As `Strategy.query`; a strategy with no learner of its own uses clf."""
        strategy = completed(self.strategy, clf, self.random_state)
        if np.ndim(candidates) == 2 and not strategy._scores_rows_alone:
            # On this error plot_utilities draws the real pool's utilities instead of a grid's.
            raise MappingError(
                f"{strategy._name} judges a row by the whole pool, which new rows would change. "
                "Put them in X, unlabelled, and give their positions as candidates."
            )
        strategy.set_params(missing_label=self.missing_label)
        return strategy.query(X, y, candidates, batch_size, return_utilities)


class Learner(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Any classifier, with the probabilities and the care for few labels that ours get."""

    def __init__(self, learner: Any, resample: bool, random_state: Seed = None) -> None:
        self.learner = learner
        self.resample = resample
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: None = None) -> Self:  # noqa: ARG002
        """Fit on all the rows, or on a bootstrap sample. Some strategies pass None for weights."""
        rng = check_rng(self.random_state)
        rows = bootstrap(y, rng) if self.resample else slice(None)
        self.model_ = fit_learner(self.learner, X[rows], y[rows], rng)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Any) -> Any:
        """Return a class for each row."""
        return self.model_.predict(X)

    def predict_proba(self, X: Any) -> Floats:
        """Return class probabilities for each row."""
        return probabilities(self.model_, X)


def as_classifier(learner: Any, *, resample: bool = False) -> Any:
    """Return the learner in the form that scikit-activeml's strategies take."""
    if isinstance(learner, SkactivemlClassifier) and not resample:
        return learner
    return SklearnClassifier(Learner(learner, resample))
