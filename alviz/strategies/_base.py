"""The interface of every batch strategy, which follows scikit-activeml's conventions."""

import copy
import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from alviz._checks import Floats, Ints, Seed, check_int, check_rng
from alviz._steps import Steps, finish
from alviz._threads import MAX_ONE_THREAD_ROWS, on_one_thread
from alviz.strategies._pool import Lots, Picks, Pool, Utility, check_pool


@dataclass(frozen=True, eq=False)
class Choice:
    """A batch, and what a person should know about it."""

    rows: Ints
    utilities: Floats  # as `Strategy.query` returns them; with no rows unless they were asked for
    reason: str  # one sentence on why each of these rows was chosen
    notes: list[str]  # warnings, such as that of a fallback
    utility: Utility | None  # the function behind the utilities, if the strategy has one


@dataclass(kw_only=True, eq=False, repr=False)
class Strategy(BaseEstimator):  # type: ignore[misc]
    """A rule for choosing the next rows to label; see `query`.

    To write your own, write a function and see `as_strategy`. One that fits a classifier takes
    any of scikit-learn's as ``learner``: by default logistic regression, or in an experiment its
    learner. Every strategy takes:

    Parameters
    ----------
    missing_label : scalar, default NaN
        What marks a row as unlabelled in `y`. NaN and None always do.
    random_state : int, Generator or None
        Seeds the random choices, such as that between tied rows.
    """

    _two_classes_only: ClassVar[bool] = False
    _blind_until: ClassVar[float] = 0  # with fewer labels, it looks only at which rows have one
    _scores_rows_alone: ClassVar[bool] = False  # a row's first utility ignores the rest of the pool
    _reason = "The strategy ranked this row among its best."  # shown to the person who labels

    missing_label: Any = np.nan
    random_state: Seed = None

    def query(
        self,
        X: Any,
        y: Any,
        candidates: Any = None,
        batch_size: int = 1,
        return_utilities: bool = False,
    ) -> Any:
        """Choose the rows to label next.

        While other candidates remain, it picks no copy of a labelled row, and no two copies.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            All rows, labelled or not.
        y : array-like of shape (n,)
            Labels of any type, with NaN, None or `missing_label` where there is none.
        candidates : array-like of shape (m,) or (m, d), optional
            Positions, or a mask, of the unlabelled rows to choose from; by default all of them.
            Or m new rows, which join the pool: the results then refer to these and not to X.
        batch_size : int
            How many to choose. If there are fewer candidates, all are returned, with a warning.
        return_utilities : bool
            Whether to return the utilities too.

        Returns
        -------
        indices : ndarray of shape (batch_size,)
            Distinct row positions.
        utilities : ndarray of shape (batch_size, n) or (batch_size, m)
            Row i holds what each candidate was worth at pick i, and NaN for the rows that could
            not be picked. Higher is better. Only if `return_utilities`.
        """
        choice = finish(choose(self, X, y, candidates, batch_size, utilities=return_utilities))
        for note in choice.notes:
            warnings.warn(note, stacklevel=2)
        return (choice.rows, choice.utilities) if return_utilities else choice.rows

    def _select(self, pool: Pool, picks: Picks) -> None:
        """Fill picks. A strategy defines this or, if it may take long, `_select_in_steps`."""
        raise NotImplementedError

    def _select_in_steps(self, pool: Pool, picks: Picks) -> Steps[None]:
        self._select(pool, picks)
        yield

    def _check_settings(self) -> None:
        """Refuse bad settings."""

    def _check_classes(self, classes: Collection[Any]) -> None:
        """Refuse a task whose complete list of classes does not suit the strategy."""

    def _check(self, n_classes: int) -> None:
        self._check_settings()
        if self._two_classes_only and n_classes > 2:
            raise ValueError(
                f"{self._name} is defined for two classes, but y has {n_classes}. "
                "Use Matrix, Design, Uncertainty, Committee, KCenter or Random."
            )

    @property
    def _name(self) -> str:
        return type(self).__name__


def choose(
    strategy: Strategy,
    X: Any,
    y: Any,
    candidates: Any = None,
    batch_size: int = 1,
    *,
    utilities: bool = False,
    avoid_copies: bool = True,
    lots: Lots | None = None,
) -> Steps[Choice]:
    """Do the work of `Strategy.query` in steps, between which it can be abandoned."""
    batch_size = check_int(batch_size, "batch_size", low=1)
    pool = check_pool(X, y, candidates, strategy.missing_label, check_rng(strategy.random_state))
    strategy._check(len(pool.classes))
    notes = _notes_if_short(batch_size, len(pool.candidates))
    fresh = pool.fresh_candidates() if avoid_copies else pool.candidates
    rows: list[int] = []
    worth = np.full((min(batch_size, len(pool.candidates)) * utilities, len(pool.codes)), np.nan)
    reason, utility = "", None
    # Copies get a turn only if the other candidates cannot fill the batch.
    for among in (fresh, np.setdiff1d(pool.candidates, fresh, assume_unique=True)):
        if size := min(batch_size - len(rows), len(among)):
            part = replace(pool, candidates=among, lots=lots or pool.lots)
            picks = Picks(part, size, keep_utilities=utilities)
            steps = strategy._select_in_steps(part, picks)
            yield from on_one_thread(steps) if len(pool.codes) <= MAX_ONE_THREAD_ROWS else steps
            if utilities:
                worth[len(rows) : len(rows) + size, among] = picks.utilities
            rows += among[picks.positions].tolist()
            notes += [note for note in picks.notes if note not in notes]
            reason, utility = reason or picks.reason, utility or picks.utility
    first = len(y) if np.ndim(candidates) == 2 else 0  # results refer to the new rows
    indices = np.array(rows, dtype=np.intp) - first
    return Choice(indices, worth[:, first:], reason or strategy._reason, notes, utility)


def completed(strategy: Strategy, learner: Any, random_state: Seed) -> Strategy:
    """Return a checked copy, which has this learner and this seed if it had none of its own."""
    strategy = copy.copy(strategy)
    for name, value in {"learner": learner, "random_state": random_state}.items():
        if getattr(strategy, name, "absent") is None:
            setattr(strategy, name, value)
    strategy._check_settings()
    return strategy


def check_strategy(strategy: Strategy, classes: Collection[Any]) -> None:
    """Refuse, before any work is done, a strategy that cannot serve a task with these classes."""
    strategy._check(len(classes))
    strategy._check_classes(classes)


def title_of(strategy: Strategy) -> str:
    """Return the strategy's name in tables and legends."""
    return strategy._name


def needs_two_classes(strategy: Strategy) -> bool:
    """Tell whether the strategy refuses three classes or more."""
    return strategy._two_classes_only


def reads_labels(strategy: Strategy, n_labels: int | None = None) -> bool:
    """Tell whether the labels' values matter to the strategy: with so many labels, or ever."""
    return strategy._blind_until < np.inf if n_labels is None else n_labels >= strategy._blind_until


def _notes_if_short(batch_size: int, n_candidates: int) -> list[str]:
    if n_candidates >= batch_size:
        return []
    note = (
        f"batch_size is {batch_size} but only {n_candidates} candidates are left, "
        "so the batch is all of them."
        if n_candidates
        else "No unlabelled candidate is left, so the batch is empty. "
        "To mark a row as unlabelled, set its entry of y to None or NaN."
    )
    return [note]
