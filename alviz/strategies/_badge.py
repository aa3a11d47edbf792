"""Batch active learning by diverse gradient embeddings."""

import numpy as np

from alviz.partition._kernels import dense, squared_norms
from alviz.strategies._learner import probabilities
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._scoring import ScoringStrategy, falling_back, fell_back


class BADGE(ScoringStrategy):
    """Pick rows whose labels would move the model far, in different directions (Ash et al. 2020).

    Suppose that row x has the class ŷ that the learner predicts. The gradient of a softmax layer's
    loss is then g = (p − e_ŷ) ⊗ x, where p holds the probabilities and e_ŷ is 1 at ŷ. The first
    pick has the largest ‖g‖². Each later one is drawn as in k-means++, with a chance in proportion
    to its g's squared distance from the nearest pick's. X should be centred, or be embeddings or
    word weights, since a row near 0 has no gradient. Any number of classes.

    ``learner``, ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _reason = "This row's label should move the model far, and not as the rest of its batch does."

    def _select(self, pool: Pool, picks: Picks) -> None:
        if fell_back(self, pool, picks):
            return
        with falling_back(self, self.learner, pool, picks):
            X = pool.X[pool.candidates]
            p = probabilities(self._fit(pool), X)
            errors = p - np.eye(p.shape[1])[p.round(9).argmax(axis=1)]
            lengths = squared_norms(errors) * squared_norms(X)
            pick, nearest = picks.take_best(lengths), np.inf
            draws = pool.lots.for_rows(pool)
            while not picks.is_full:
                # The gradients are never formed: their dot product is the product of two.
                dots = (errors @ errors[pick]) * (X @ dense(X[[pick]])[0])
                nearest = np.minimum(nearest, lengths + lengths[pick] - 2 * dots).clip(min=0)
                # The largest of weight / (exponential variate) is a draw in proportion to weight.
                waits = -np.log1p(-next(draws)[pool.candidates]) + 1e-12
                pick = picks.take_best(nearest / waits)
