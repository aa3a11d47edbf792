"""Choosing a batch, and guessing its labels, to make a logistic model confident."""

from typing import Any

import numpy as np
from scipy import linalg

from alviz._checks import Seed, check_int, check_number
from alviz._limits import require_memory
from alviz.partition._kernels import dense
from alviz.strategies._base import Strategy
from alviz.strategies._fallback import fell_back
from alviz.strategies._guessed_labels import GuessedLabels, ascend
from alviz.strategies._pool import Picks, Pool


class Discriminative(Strategy):
    """A reconstruction of Guo and Schuurmans (2007). Two classes only.

    μⱼc in [0, 1] says how far row j is picked with the guessed label c. With logistic regression
    refitted on the labelled rows L and the μ-weighted guesses, it maximises

        Σ_{i ∈ L} ln P(yᵢ | xᵢ) + β Σⱼc μⱼc ln P(c | xⱼ) − α Σⱼ (1 − Σc μⱼc) H(y | xⱼ)

    locally, from uniform μ, and picks the rows of the largest entries. The utility is maxc μⱼc.

    Parameters
    ----------
    alpha : float
        α, the weight of the entropy of the rows not picked.
    beta : float
        β, the weight of the guessed labels' likelihood.
    imbalance : float
        ε: at most ½ + ε of the batch may be guessed to be of one class. 0.5 lifts the limit.
    C : float
        The logistic regression's inverse regularisation.
    max_iter : int
        The most ascent steps.
    missing_label, random_state
        See `Strategy`.
    """

    _two_classes_only = True
    _reason = "A label for this row could make the model surer of the other rows."

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        beta: float = 1.0,
        imbalance: float = 0.1,
        C: float = 1.0,
        max_iter: int = 50,
        missing_label: Any = np.nan,
        random_state: Seed = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.alpha = alpha
        self.beta = beta
        self.imbalance = imbalance
        self.C = C
        self.max_iter = max_iter

    def _check_settings(self) -> None:
        check_number(self.alpha, "alpha")
        check_number(self.beta, "beta")
        check_number(self.imbalance, "imbalance", high=0.5)
        check_number(self.C, "C", strict=True)
        check_int(self.max_iter, "max_iter", low=1)

    def _select(self, pool: Pool, picks: Picks) -> None:
        if fell_back(self, pool, picks):
            return
        if picks.size == len(pool.candidates):
            picks.take_top(np.ones(picks.size))
            return
        n_rows, n_columns = pool.X.shape
        require_memory(
            4 * 8 * n_rows * min(n_rows, n_columns),
            "Discriminative's dense copy of X",
            "Use fewer rows or columns, or another strategy.",
        )
        if n_columns > n_rows:  # only dot products matter, and n coordinates keep them all
            values, vectors = linalg.eigh(dense(pool.X @ pool.X.T))
            X = vectors * np.sqrt(values.clip(min=0))
        else:
            X = dense(pool.X)
        X = np.column_stack([X, np.ones(n_rows)])
        # Class 0 is the first labelled row's, so that the classes' names cannot sway the search.
        codes = np.where(pool.codes < 0, pool.codes, pool.codes != pool.codes[pool.labeled[0]])
        objective = GuessedLabels(X, codes, pool.candidates, self.alpha, self.beta, self.C)
        mu = ascend(objective, picks.size, (0.5 + self.imbalance) * picks.size, self.max_iter)
        picks.take_top(mu.max(axis=1))
