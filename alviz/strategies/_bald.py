"""Bayesian active learning by disagreement."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import entr

from alviz._checks import Floats, Matrix
from alviz.strategies._committee import fit_committee
from alviz.strategies._gaussian_process import probit_information
from alviz.strategies._learner import last_step, probabilities
from alviz.strategies._pool import Pool, Utility
from alviz.strategies._scoring import ScoringStrategy

N_MEMBERS = 10


class BALD(ScoringStrategy):
    """Pick the rows whose labels say most about the model (Houlsby et al. 2011).

    The utility, in nats, is H(mean of p) − mean of H(p), where H is the entropy and p runs over
    the predictions of all plausible models. It is low where they agree that a label is a coin toss.
    That doubt is aleatoric: no label removes it. What is left is the epistemic part.

    A Gaussian process gives a close approximation in closed form: the playground's on any number
    of classes, and scikit-learn's (from 1.7) on two. Any other learner is bagged into a committee
    of 10. Nothing keeps a batch diverse. Any number of classes.

    ``learner``, ``missing_label`` and ``random_state`` are as in `Strategy`.
    """

    _scores_rows_alone = True
    _reason = "Models that all fit the labels so far disagree about this row."

    def _utility(self, pool: Pool) -> Utility:
        model = self._fit(pool)
        classifier, _ = last_step(model, pool.X[:1])
        if hasattr(classifier, "information"):  # the playground's learners have a closed form
            return Utility(lambda rows: classifier.information(last_step(model, rows)[1]))
        if hasattr(classifier, "latent_mean_and_variance") and len(pool.classes) == 2:
            return Utility(partial(_of_logistic_process, model))
        members = fit_committee(self.learner, pool, N_MEMBERS)
        return Utility(partial(_of_committee, members), members)


def _of_logistic_process(model: Any, rows: Matrix) -> Floats:
    # scikit-learn's classifier has a logistic link, which is close to Φ(z · √(π / 8)).
    process, rows = last_step(model, rows)
    mean, variance = process.latent_mean_and_variance(rows)
    return probit_information(mean * np.sqrt(np.pi / 8), variance * np.pi / 8)


def _of_committee(members: tuple[Any, ...], rows: Matrix) -> Floats:
    p = np.array([probabilities(member, rows) for member in members])
    information = (entr(p.mean(axis=0)) - entr(p).mean(axis=0)).sum(axis=1)
    return np.asarray(information.round(12))  # so that members who agree give exactly 0
