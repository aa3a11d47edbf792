"""Expected error reduction."""

from functools import partial
from typing import Any

import numpy as np

from alviz._checks import Floats, Matrix
from alviz.strategies._learner import fit_learner, last_step, probabilities
from alviz.strategies._pool import Pool, Utility, sample, stacked
from alviz.strategies._scoring import ScoringStrategy

MAX_JUDGED = 500  # the unlabelled rows over which the error is averaged
MAX_REFITTED = 50  # the candidates tried when each label of each costs a fit
MAX_UPDATED = 5000  # the same for the playground's learners, which need no fit


class ExpectedError(ScoringStrategy):
    """Pick the rows whose labels should remove most errors (Roy and McCallum 2001).

    A model expects to err on a share R = mean of (1 − maxc P(c | z)) of the unlabelled rows z. The
    utility of x is R − Σc P(c | x) · R(the model refitted with x labelled c). In a large pool, R is
    taken over a random 500 rows, and only a random 50 candidates are tried. Nothing keeps a batch
    diverse. Any number of classes.

    ``learner``, ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _name = "Expected error"
    _reason = "The model expects this row's label to remove many of its errors."

    def _utility(self, pool: Pool) -> Utility:
        model = self._fit(pool)
        judged = pool.X[sample(pool.unlabeled, MAX_JUDGED, pool.rng)]
        is_updated = hasattr(last_step(model, judged)[0], "errors_after")
        errors_after = (
            partial(_errors_in_closed_form, model)
            if is_updated
            else partial(_errors_by_refit, self.learner, pool)
        )
        error_now = _error(probabilities(model, judged))

        def reduction(rows: Matrix) -> Floats:
            p = probabilities(model, rows, pool.classes)
            return np.asarray(error_now - (p * errors_after(rows, judged)).sum(axis=1))

        return Utility(reduction, most_rows=MAX_UPDATED if is_updated else MAX_REFITTED)


def _error(p: Floats) -> float:
    return float(1 - p.max(axis=1).mean())


def _errors_by_refit(learner: Any, pool: Pool, rows: Matrix, judged: Matrix) -> Floats:
    """Return R after each row gets each label, of shape (rows, classes)."""
    seed = pool.rng.integers(2**31)  # one for all fits, so that only the new label differs
    errors = np.empty((rows.shape[0], len(pool.classes)))
    for row, code in np.ndindex(errors.shape):
        X = stacked(pool.X[pool.labeled], rows[[row]], "candidates", "X")
        labels = np.append(pool.labels, pool.classes[code])
        model = fit_learner(learner, X, labels, np.random.default_rng(seed))
        errors[row, code] = _error(probabilities(model, judged))
    return errors


def _errors_in_closed_form(model: Any, rows: Matrix, judged: Matrix) -> Floats:
    (classifier, rows), (_, judged) = last_step(model, rows), last_step(model, judged)
    return np.asarray(classifier.errors_after(rows, judged))
