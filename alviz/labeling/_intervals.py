"""95% intervals from a random sample of labelled rows."""

import numpy as np

from alviz._checks import Floats

Z = 1.96  # a normal variable lies within so many standard deviations of its mean 95% of the time


def wilson(count: int, n: int) -> tuple[float, float]:
    """Return Wilson's (1927) interval for a share, when count of n random rows are of some kind.

    It holds every share s from which count / n is at most Z · √(s (1 - s) / n) away. So 2 of 2
    gives 34% to 100%, where the usual "plus or minus" would claim 100% exactly.
    """
    centre = (count + Z**2 / 2) / (n + Z**2)
    reach = Z * (count * (n - count) / n + Z**2 / 4) ** 0.5 / (n + Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def prediction_powered(predicted: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Return the low and the high end of each class's share (Angelopoulos et al., 2023).

    The model's own estimate is corrected by its mean error on the random rows. That is right
    however poor the model is, and the better the model, the narrower the interval.

    Parameters
    ----------
    predicted : ndarray of shape (n_classes,)
        Each class's mean probability over all the rows.
    errors : ndarray of shape (n_random_rows, n_classes)
        1 for a row's true class and 0 for the others, minus the row's probabilities.
    """
    # A small class may have no row in the sample, and would then seem to be known exactly. So each
    # class gets two made-up errors, one in each direction (Bonett and Price, 2012).
    made_up = np.ones(len(predicted))
    errors = np.vstack([errors, made_up, -made_up])
    centre = predicted + errors.mean(axis=0)
    reach = Z * errors.std(axis=0) / np.sqrt(len(errors))
    return (centre - reach).clip(0, 1), (centre + reach).clip(0, 1)
