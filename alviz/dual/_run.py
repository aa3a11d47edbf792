"""The record of a run, and the mean curve of many runs as a function of cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from alviz._checks import Bools, Floats, check_number, frozen
from alviz._labels import UNLABELED
from alviz.dual._loop import Loop
from alviz.dual._policy import WORD


@dataclass(frozen=True, eq=False, repr=False)
class DualRun:
    """Every question of one run, with the accuracy and the cost it led to. It is immutable.

    Attributes
    ----------
    accuracy : ndarray of shape (n_queries + 1,)
        On the test rows: at the start, then after each query.
    cost : ndarray of shape (n_queries + 1,)
        Cumulative, from 0.
    kinds : tuple of str
        "word" or "document", for each query.
    texts : tuple of str
        The word or document that was asked about.
    labels : tuple
        The answer: a class, or None for "don't know".
    starting_words : tuple of (str, class)
        The word labels given at the start, free of cost.
    """

    accuracy: Floats
    cost: Floats
    kinds: tuple[str, ...]
    texts: tuple[str, ...]
    labels: tuple[Any, ...]
    starting_words: tuple[tuple[str, Any], ...]

    def __repr__(self) -> str:
        return (
            f"<DualRun of {len(self.kinds)} queries, {self.kinds.count(WORD)} about words: "
            f"accuracy {self.accuracy[0]:.3f} to {self.accuracy[-1]:.3f} at cost {self.cost[-1]:g}>"
        )

    @property
    def word_hits(self) -> Bools:
        """For each question about a word, in order, whether it got a label."""
        pairs = zip(self.kinds, self.labels, strict=True)
        return np.array([label is not None for kind, label in pairs if kind == WORD], dtype=bool)

    def cost_at(self, *, word_cost: float = 0.2, document_cost: float = 1.0) -> Floats:
        """Return what `cost` would be for the same questions at other prices."""
        return _cumulative_cost(
            self.kinds,
            check_number(word_cost, "word_cost"),
            check_number(document_cost, "document_cost"),
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a row for the start, numbered 0, and one for each query."""
        index = pd.RangeIndex(len(self.cost), name="query")
        columns = {
            "kind": (None, *self.kinds),
            "text": (None, *self.texts),
            "label": pd.Series((None, *self.labels), dtype=object),
            "cost": self.cost,
            "accuracy": self.accuracy,
        }
        return pd.DataFrame(columns, index=index)


def cumulative_hits(run: DualRun) -> Floats:
    """Return how many questions about words got a label: at the start, then after each query."""
    answers = zip(run.kinds, run.labels, strict=True)
    return np.cumsum([0.0, *(kind == WORD and label is not None for kind, label in answers)])


def record_run(loop: Loop, accuracy: Sequence[float]) -> DualRun:
    """Return the record of a loop's answers, given the accuracy at the start and after each."""
    split, classes = loop.split, loop.split.classes.tolist()
    kinds = tuple(loop.kind(node) for node, _ in loop.answers)
    return DualRun(
        accuracy=frozen(accuracy),
        cost=_cumulative_cost(kinds, loop.policy.word_cost, loop.policy.document_cost),
        kinds=kinds,
        texts=tuple(split.text(node) for node, _ in loop.answers),
        labels=tuple(None if code == UNLABELED else classes[code] for _, code in loop.answers),
        starting_words=tuple(
            (split.text(node), classes[code])
            for node, code in loop.start.items()
            if loop.kind(node) == WORD
        ),
    )


def _cumulative_cost(kinds: Sequence[str], word_cost: float, document_cost: float) -> Floats:
    n_words = np.cumsum([0, *(kind == WORD for kind in kinds)])
    n_documents = np.arange(len(n_words)) - n_words
    # Rounded, so that 50 words at 0.2 are within a budget of 10.
    cost: Floats = frozen((n_words * word_cost + n_documents * document_cost).round(10))
    return cost


def accuracy_at(cost: Floats, accuracy: Floats, budgets: Floats) -> Floats:
    """Return the accuracy after the last query that each budget pays for."""
    return accuracy[np.searchsorted(cost, budgets + 1e-9, side="right") - 1]


def band_factor(n_splits: int) -> float:
    """Return what turns a standard deviation into the half-width of the mean's 95% interval."""
    return float(stats.t.ppf(0.975, n_splits - 1) / np.sqrt(n_splits)) if n_splits > 1 else 0.0


def mean_curve(splits: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
    """Return costs up to the mean final one, the mean accuracy at each, and the band's half-width.

    splits has the columns split, cost and accuracy.
    """
    budgets = np.linspace(0, splits.groupby("split")["cost"].max().mean(), 201)
    curves = np.array(
        [
            accuracy_at(run["cost"].to_numpy(), run["accuracy"].to_numpy(), budgets)
            for _, run in splits.groupby("split")
        ]
    )
    spread = curves.std(axis=0, ddof=1 if len(curves) > 1 else 0)
    return budgets, curves.mean(axis=0), band_factor(len(curves)) * spread
