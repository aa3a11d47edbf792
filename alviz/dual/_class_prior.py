"""Decision thresholds from a class prior, for scores that the kernel has centred on 0."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from alviz._checks import Floats, Matrix, check_number
from alviz.dual._training import Scores, best_class

Prior: TypeAlias = Floats | str

# Older journals replay with this. It takes the share of the ranks where a class wins for the
# class's share, which is too little for a small class.
FIRST_ESTIMATE = "estimate, edition 1"
MIN_DOCUMENTS_TO_ESTIMATE = 50  # a quantile of fewer scores does more harm than good
_LOG_ODDS = np.linspace(-5, 5, 101)  # the shares that are weighed: 0.7% to 99.3%
_SLOPES = np.array([1.0, 2.0, 4.0, 8.0])  # how sharply the class may change at the threshold
_HEIGHTS = logit((np.arange(500) + 0.5) / 500)  # of evenly spread ranks
# Where classes overlap, the smaller one also has members beyond the threshold. So its share is
# its mean chance over all ranks, which is more than the share of the ranks where it wins.
_SHARE_LOG_ODDS = logit(expit(_SLOPES[:, None, None] * (_LOG_ODDS[:, None] + _HEIGHTS)).mean(2))
_GUESS_SPREAD = 0.3  # how far the first guess may be out, in log-odds


def check_prior(class_prior: Any, classes: NDArray[Any]) -> Prior | None:
    """Return None, "estimate", or the classes' shares in the order of classes."""
    if class_prior is None:
        return None
    if isinstance(class_prior, str) and class_prior in ("estimate", FIRST_ESTIMATE):
        return class_prior
    shares = class_prior
    if hasattr(shares, "to_dict"):  # such as value_counts(normalize=True), in its own order
        shares = shares.to_dict()
    if isinstance(shares, Mapping) and set(shares) == set(classes.tolist()):
        shares = [shares[label] for label in classes.tolist()]
    if isinstance(shares, Mapping) or np.shape(shares) != classes.shape:
        raise ValueError(
            'class_prior must be None, "estimate", or a share for each of the classes '
            f"{classes.tolist()}, not {class_prior!r}."
        )
    prior = np.array([check_number(s, "Each share in class_prior", strict=True) for s in shares])
    return np.array(prior / prior.sum())


def move_thresholds(scores: Scores, features: Matrix, shares: Floats) -> Scores:
    """Shift each row of scores so that the given share of the documents is above 0."""
    has_words = np.diff(features.indptr) > 0

    def thresholds(rows: Floats) -> Floats:
        pairs = zip(rows[:, has_words], shares, strict=True)
        return np.array([np.quantile(row, 1 - share) if row.size else 0 for row, share in pairs])

    shifted = scores.documents - thresholds(scores.documents)[:, None]
    return Scores(shifted, scores.words, scores.weights, -thresholds(scores.decide(features)))


def estimate_shares(pool: Floats, left_out: Floats, targets: Floats, name: str) -> Floats:
    """Estimate the classes' shares of the documents, from where the labelled ones rank.

    Counting labels would not do, because the documents that were asked about are not a random
    sample. But the chance of a label *given a document's rank* does not depend on how it was
    chosen. So take that chance to be logistic around the threshold, and weigh every threshold.
    Labelled words say nothing of the shares: without documents, they are the plain model's.

    Parameters
    ----------
    pool : ndarray of shape (c, n)
        The documents' scores, each labelled one's as it would be without its label.
    left_out, targets : ndarray of shape (c, l_y)
        Those scores for the labelled documents, and their targets.
    name : str
        "estimate", or FIRST_ESTIMATE.
    """
    counts = np.bincount(best_class(pool), minlength=max(len(pool), 2)) + 1
    guesses = (counts / counts.sum())[-len(pool) :]
    if targets.size == 0:
        return np.array(guesses)
    shares, log_odds = [], _LOG_ODDS if name == FIRST_ESTIMATE else _SHARE_LOG_ODDS
    for guess, scores, labeled, sign in zip(guesses, pool, left_out, np.sign(targets), strict=True):
        # Mid-ranks, with rounding errors counted as ties, so that copies share one rank.
        ranked, tie = np.sort(scores), 1e-9 * np.abs(scores).max(initial=0)
        below = ranked.searchsorted(labeled - tie) + ranked.searchsorted(labeled + tie, "right")
        height = logit((below + 1) / (2 * len(ranked) + 2))
        margins = sign * (height + _LOG_ODDS[:, None])
        log_likelihood = [-np.log1p(np.exp(-slope * margins)).sum(axis=1) for slope in _SLOPES]
        # Student's t with 4 degrees of freedom: a few labels can overturn the guess.
        log_prior = -2.5 * np.log1p(((log_odds - logit(guess)) / _GUESS_SPREAD) ** 2 / 4)
        shares.append(expit(np.sum(softmax(log_likelihood + log_prior) * log_odds)))
    found: Floats = np.array(shares)
    if len(found) > 1 and name != FIRST_ESTIMATE:
        found /= found.sum()
    return found
