"""Searching for the rows of one class."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from alviz.strategies._learner import probabilities
from alviz.strategies._pool import Picks, Pool, Utility
from alviz.strategies._scoring import ScoringStrategy, fall_back


@dataclass(kw_only=True, eq=False, repr=False)
class Find(ScoringStrategy):
    """Pick the rows likeliest to be of one class, to collect examples of a rare one.

    The utility is P(label | x). The search needs one example of the class to start from; until
    there is one, it falls back to `KCenter`. Any number of classes.

    Parameters
    ----------
    label
        The class to look for.
    learner, missing_label, random_state
        See `Strategy`.
    """

    _scores_rows_alone = True

    label: Any = field(kw_only=False)

    @property
    def _name(self) -> str:
        return f"Find ({self.label})"

    def _check_settings(self) -> None:
        super()._check_settings()
        if not np.isscalar(self.label):
            raise ValueError(f'label must be one class, as in Find("spam"), not {self.label!r}.')

    def _check_classes(self, classes: Collection[Any]) -> None:
        if self.label not in (names := np.asarray(classes, dtype=object).tolist()):
            raise ValueError(
                f"Find looks for {self.label!r}, which is not among the classes {names}. "
                "Give one of them, of the same type."
            )

    def _select(self, pool: Pool, picks: Picks) -> None:
        if self.label not in pool.classes.tolist():
            fall_back(f"Find needs one row labelled {self.label!r} to start from.", pool, picks)
            return
        picks.reason = f"This row is among the likeliest to be {self.label}."
        super()._select(pool, picks)

    def _utility(self, pool: Pool) -> Utility:
        model, column = self._fit(pool), pool.classes.tolist().index(self.label)
        return Utility(lambda rows: probabilities(model, rows, pool.classes)[:, column])
