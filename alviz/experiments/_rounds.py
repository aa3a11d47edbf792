"""One strategy on one split, round by round."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from alviz._checks import Ints, check_int, frozen
from alviz._labels import UNLABELED
from alviz._steps import finish
from alviz._threads import one_blas_thread, thread_time
from alviz.experiments._data import LabeledData, PoolSplit, Splitter
from alviz.experiments._runner import derive_seed
from alviz.experiments._statistics import check_scoring, scorer_for
from alviz.strategies._base import Strategy, choose
from alviz.strategies._learner import as_targets, check_learner, fit_learner
from alviz.strategies._resolve import as_strategy


@dataclass(frozen=True, eq=False)
class Round:
    """The state after a batch is labelled. Round 0's picks are the starting rows."""

    number: int
    picks: Ints  # rows of the split's X
    labeled: Ints  # all labelled so far, the picks included
    model: Any  # the learner, fitted on those
    accuracy: float  # on the test rows
    score: float | None  # there too, by the protocol's scoring if it has one
    seconds: float  # the CPU time that choosing the picks took


@dataclass(frozen=True)
class Protocol:
    """All that the strategies in a comparison have in common."""

    learner: Any = None
    batch_size: int = 10
    n_queries: int = 110
    splitter: Splitter = Splitter()  # noqa: RUF009 - it is frozen
    random_state: int = 0
    scoring: Any = None

    def __post_init__(self) -> None:
        check_learner(self.learner)
        check_scoring(self.scoring)
        check_int(self.batch_size, "batch_size", low=1)
        check_int(self.n_queries, "n_queries", low=1)
        check_int(self.random_state, "random_state")

    def split(self, data: LabeledData, repeat: int) -> PoolSplit:
        """Return a repeat's split, which is the same for every strategy."""
        return self.splitter.split(data, derive_seed(self.random_state, "split", repeat))

    def as_in_round(self, strategy: Any, repeat: int, number: int) -> Strategy:
        """Return the strategy with the learner and the seed that it has in one round."""
        seed = derive_seed(self.random_state, "round", repeat, number)
        bound = as_strategy(strategy, learner=self.learner, random_state=seed)
        bound.missing_label = np.nan
        return bound

    def rounds(self, split: PoolSplit, strategy: Any, repeat: int) -> Iterator[Round]:
        """Yield the start and then each round, until n_queries are asked or the pool is empty."""
        train = np.concatenate([split.start, split.pool])  # all that the strategy gets to see
        X, labels = split.X[train], split.labels(train)
        X_test, truth = split.X[split.test], as_targets(split.classes)[split.codes[split.test]]
        known_labels = split.labels(np.flatnonzero(split.codes != UNLABELED))
        scorer = scorer_for(self.scoring, as_targets(known_labels))
        is_labeled = np.zeros(len(train), dtype=bool)
        budget = min(self.n_queries, len(split.pool))
        sizes = np.diff([*range(0, budget, self.batch_size), budget])

        picks: Ints = np.arange(len(split.start))
        seconds = 0.0
        for number, size in enumerate([0, *sizes]):
            seed = derive_seed(self.random_state, "round", repeat, number)
            if size:
                bound = self.as_in_round(strategy, repeat, number)
                y = labels.astype(object)
                y[~is_labeled] = None
                started = thread_time()
                # As in the paper, a row that repeats another is an example with its own label.
                choice = finish(choose(bound, X, y, batch_size=size, avoid_copies=False))
                picks = choice.rows
                seconds = thread_time() - started
                for note in choice.notes:
                    warnings.warn(note, stacklevel=2)
            is_labeled[picks] = True
            known = np.flatnonzero(is_labeled)
            rng = np.random.default_rng(seed)
            with one_blas_thread():
                model = fit_learner(self.learner, X[known], labels[known], rng)
            accuracy = float(np.mean(model.predict(X_test) == truth))
            score = None if scorer is None else _score(scorer, model, X_test, truth)
            yield Round(
                number, frozen(train[picks]), frozen(train[known]), model, accuracy, score, seconds
            )


def _score(scorer: Any, model: Any, X: Any, y: Any) -> float:
    try:
        return float(scorer(model, X, y))
    except (ValueError, AttributeError) as error:
        raise ValueError(
            f"scoring does not suit these classes or this learner ({error}). 'f1_macro' and "
            "'balanced_accuracy' suit any."
        ) from error
