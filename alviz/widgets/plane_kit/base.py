"""A widget that takes any strategy and any learner, though a setting can hold only a name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from alviz._checks import check_choice, check_int
from alviz.strategies._base import Strategy, needs_two_classes, title_of
from alviz.strategies._learner import check_learner, logistic
from alviz.strategies._resolve import NAMED, as_strategy
from alviz.widgets.kit.data import TableOrTextsWidget
from alviz.widgets.kit.settings import Setting


def check_rows(value: Any, name: str) -> list[int]:
    """Return a setting as a list of different rows."""
    if np.ndim(value) != 1:
        raise ValueError(f"{name} must be a list of row numbers, such as [3, 17], not {value!r}.")
    return list(dict.fromkeys(check_int(row, f"each of {name}") for row in value))


def check_marks(value: Any, name: str) -> dict[str, list[int]]:
    """Return the ``marks`` setting as a list of rows for each letter."""
    if not isinstance(value, Mapping) or not all(1 <= len(str(key)) <= 2 for key in value):
        raise ValueError(
            f'{name} must give rows for single letters, as in {{"A": 12, "B": [3, 7]}}, '
            f"not {value!r}."
        )
    return {str(key): check_rows(np.atleast_1d(rows), name) for key, rows in value.items()}


class SVM(SVC):  # type: ignore[misc]
    """Has the `predict_proba` that students' functions expect. SVC's own needs many labels."""

    def predict_proba(self, X: Any) -> Any:
        """Return a softmax of the scores, as the built-in strategies use for any such model."""
        scores = self.decision_function(X)
        return softmax(scores if scores.ndim == 2 else np.outer(scores, [0, 1]), axis=1)


LEARNERS = {
    "logistic": ("logistic regression", logistic()),
    "svm": ("SVM, Gaussian", SVM(C=10)),
    "neighbors": ("3 nearest neighbours", KNeighborsClassifier(3, weights="distance")),
    "tree": ("decision tree", DecisionTreeClassifier()),
    "forest": ("random forest", RandomForestClassifier(30)),
}
_KEYS = {title_of(make()): key for key, make in NAMED.items()}
_TITLES = {key: title for title, key in _KEYS.items()} | {"margin": "Margin", "entropy": "Entropy"}
_TITLES["find"] = "Find"  # the playground's name for `Find` of the rarest class


class HeldSetting(Setting[Any]):
    """Holds names. The widget's method of the given name keeps any object, and names it."""

    def __init__(self, default: Any, holder: str) -> None:
        super().__init__(default, lambda value, _: value)
        self._holder = holder

    def validate(self, obj: Any, value: Any) -> Any:
        """Return the name or names to store."""
        if value is None and self.default_value is None:
            return None
        return getattr(obj, self._holder)(value)


class StrategyWidget(TableOrTextsWidget):
    """Keeps the user's own strategies and learners under names such as "your strategy 1"."""

    def __init__(self, data: Any = None, **settings: Any) -> None:
        self._own_strategies: dict[str, tuple[str, Strategy]] = {}
        self._renamed: dict[str, str] = {}  # the built-in name of each that only has a new title
        self._own_learners: dict[str, tuple[str, Any]] = {}
        super().__init__(data, **settings)

    def _hold_strategy(self, given: Any, title: str | None = None) -> str:
        if isinstance(given, str) and given in self._own_strategies:
            return given
        strategy = as_strategy(given)
        if isinstance(given, str) and title is None:
            return _KEYS[title_of(strategy)]
        key = f"your strategy {len(self._own_strategies) + 1}"
        self._own_strategies[key] = (title_of(strategy) if title is None else title, strategy)
        if isinstance(given, str):
            self._renamed[key] = given
        return key

    def _hold_learner(self, given: Any) -> str:
        if given is None or isinstance(given, str):
            return check_choice(given, "learner (unless a classifier)", self._learners)
        key = f"your learner {len(self._own_learners) + 1}"
        self._own_learners[key] = (type(given).__name__, check_learner(given))
        return key

    @property
    def _learners(self) -> dict[str, tuple[str, Any]]:
        """Each learner's title and the learner, by name."""
        return LEARNERS | self._own_learners

    def _titled(self, keys: list[str]) -> dict[str, Any]:
        """Return the strategies under distinct titles. A built-in one is given as its name."""
        titled: dict[str, Any] = {}
        for key in keys:
            title, strategy = self._own_strategies.get(key) or (_TITLES[key], key)
            name, uses = title, 1
            while name in titled or (name.lower() == "random" and key != "random"):
                uses += 1
                name = f"{title} #{uses}"
            titled[name] = strategy
        return titled

    def _choices(self, n_classes: int) -> dict[str, list[tuple[str, str]]]:
        """Return the names and titles for the page's lists of strategies and learners."""
        suitable = [
            k for k, make in NAMED.items() if n_classes == 2 or not needs_two_classes(make())
        ]
        own = [(key, title) for key, (title, _) in self._own_strategies.items()]
        return {
            "strategyChoices": [(key, _TITLES[key]) for key in suitable] + own,
            "learnerChoices": [(key, title) for key, (title, _) in self._learners.items()],
        }
