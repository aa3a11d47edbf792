"""Query by committee."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from alviz._checks import Floats, Matrix, check_int
from alviz.strategies._learner import as_targets, check_learner, fit_learner
from alviz.strategies._pool import Pool, Utility
from alviz.strategies._scoring import ScoringStrategy


@dataclass(kw_only=True, eq=False, repr=False)
class Committee(ScoringStrategy):
    """Pick the rows on which copies of the learner disagree most, by the entropy of their votes.

    Query by bagging (Abe and Mamitsuka 1998). Each member sees a bootstrap sample drawn within
    each class, so none lacks a class. With one label a class, the members of a deterministic
    learner all agree and the picks are random. Any number of classes.

    Parameters
    ----------
    n_members : int
        The size of the committee.
    learner, missing_label, random_state
        See `Strategy`.
    """

    _scores_rows_alone = True
    _reason = "Models fitted on different samples of the labels disagree about this row."

    n_members: int = 10

    def _check_settings(self) -> None:
        check_int(self.n_members, "n_members", low=2)
        check_learner(self.learner)

    def _utility(self, pool: Pool) -> Utility:
        members = fit_committee(self.learner, pool, self.n_members)

        def vote_entropy(rows: Matrix) -> Floats:
            votes = [
                member.predict(rows)[:, None] == as_targets(pool.classes) for member in members
            ]
            return np.asarray(entr(np.mean(votes, axis=0)).sum(axis=1))

        return Utility(vote_entropy, members)


def fit_committee(learner: Any, pool: Pool, n_members: int) -> tuple[Any, ...]:
    """Return copies of the learner, each fitted on a bootstrap sample of the labelled rows."""
    X, labels, rngs = pool.X[pool.labeled], pool.labels, pool.rng.spawn(n_members)
    samples = zip(pool.lots.resamples(pool, rngs), rngs, strict=True)
    return tuple(fit_learner(learner, X[rows], labels[rows], rng) for rows, rng in samples)
