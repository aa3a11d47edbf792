"""Names, functions and other libraries' objects, all as strategies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from alviz._checks import Seed
from alviz.strategies._adapters import Foreign, Function
from alviz.strategies._badge import BADGE
from alviz.strategies._bald import BALD
from alviz.strategies._base import Strategy, completed
from alviz.strategies._committee import Committee
from alviz.strategies._density import Density
from alviz.strategies._design import Design
from alviz.strategies._discriminative import Discriminative
from alviz.strategies._expected_error import ExpectedError
from alviz.strategies._fisher import Fisher
from alviz.strategies._k_center import KCenter
from alviz.strategies._k_means import KMeans
from alviz.strategies._k_means_margin import KMeansMargin
from alviz.strategies._matrix import Matrix
from alviz.strategies._matrix_margin import MatrixMargin
from alviz.strategies._random import Random
from alviz.strategies._svmd import SvmD
from alviz.strategies._uncertainty import Uncertainty

NAMED: dict[str, Callable[[], Strategy]] = {
    "matrix": Matrix,
    "svmd": SvmD,
    "fisher": Fisher,
    "discriminative": Discriminative,
    "design": Design,
    "random": Random,
    "uncertainty": Uncertainty,
    "margin": partial(Uncertainty, measure="margin"),
    "entropy": partial(Uncertainty, measure="entropy"),
    "committee": Committee,
    "k-center": KCenter,
    "matrix-margin": MatrixMargin,
    "bald": BALD,
    "expected-error": ExpectedError,
    "density": Density,
    "k-means": KMeans,
    "k-means-margin": KMeansMargin,
    "badge": BADGE,
}
# These have a twin in widgets/maths/strategies.js, so that a saved page can play them.
PLAYABLE = (
    *("uncertainty", "margin", "entropy", "committee", "bald", "expected-error", "density"),
    *("k-center", "k-means", "k-means-margin", "badge", "matrix", "random"),
)
_SPELLINGS = {
    "kmeans": "k-means",
    "kcenter": "k-center",
    "k-centre": "k-center",
    "least-confident": "uncertainty",
}


def as_strategy(strategy: Any, *, learner: Any = None, random_state: Seed = None) -> Strategy:
    """Return a checked `Strategy`. Whatever takes a strategy takes all that this does.

    Parameters
    ----------
    strategy : str, Strategy, function or scikit-activeml pool strategy
        The names are "matrix", "svmd", "fisher", "discriminative", "design", "random",
        "uncertainty", "margin", "entropy", "committee", "k-center", "matrix-margin", "bald",
        "expected-error", "density", "k-means", "k-means-margin" and "badge".

        A function is given, by name, those it takes of: ``X``; ``y``, with NaN (among numbers) or
        None for unlabelled; ``candidates``, an array of rows of X; ``batch_size``; ``model``, the
        learner fitted on the labelled rows; and ``rng``, a NumPy generator. It returns either
        the rows to label, as integers, best first, or a float for each candidate (or each row),
        of which the highest are taken.
    learner : scikit-learn classifier, optional
        For a strategy that needs a learner and has none.
    random_state : int or generator, optional
        For a strategy that has none.

    Returns
    -------
    Strategy
        A new object: the argument is not changed.
    """
    return completed(_wrapped(strategy), learner, random_state)


def _wrapped(strategy: Any) -> Strategy:
    if isinstance(strategy, Strategy):
        return strategy
    if isinstance(strategy, str):
        name = strategy.strip().lower().replace("_", "-").replace(" ", "-")
        if make := NAMED.get(_SPELLINGS.get(name, name)):
            return make()
    elif isinstance(strategy, type):
        raise ValueError(f"strategy is the class {strategy.__name__}. Add brackets to make one.")
    elif callable(getattr(strategy, "query", None)):
        return Foreign(strategy, missing_label=getattr(strategy, "missing_label", np.nan))
    elif callable(strategy):
        return Function(strategy)
    raise ValueError(
        f"strategy must choose rows: one of {', '.join(map(repr, NAMED))}, a Strategy, a function "
        f"or a scikit-activeml strategy, not {strategy!r}. Schemes that choose words cannot."
    )
