"""The exercises on the basic loop and its strategies: lessons 1a to 1d."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import stats
from scipy.spatial.distance import cdist

from alviz._checks import Floats, Ints
from alviz.course._exercises.exercise import Case, Exercise


def _probabilities(rng: Generator, size: int) -> Case:
    return (rng.dirichlet(np.full(rng.integers(2, 6), 2.0), size),)


def _probabilities_with_zeros(rng: Generator, size: int) -> Case:
    (P,) = _probabilities(rng, size)
    P[:, 1:] *= rng.random((size, P.shape[1] - 1)) > 0.2
    return (P / P.sum(axis=1, keepdims=True),)


def _labelled_line(rng: Generator, size: int) -> Case:
    x = rng.permutation(np.arange(1, 100))[:size] / 100
    return x, (x > rng.random()).astype(int)


def _loop(rng: Generator, size: int) -> Case:
    X, truth = rng.random((2 * size, 1)).round(3), rng.choice(["cat", "dog"], 2 * size).tolist()

    def oracle(position: int) -> str:
        return str(truth[position])

    def choose(X: Floats, labels: dict[int, Any]) -> int:
        """Ask far from the labelled points, so that each answer changes the next question."""
        distances = cdist(X, X[list(labels)]).min(axis=1)
        distances[list(labels)] = -1
        return int(distances.argmax())

    return X, oracle, rng.permutation(len(X))[:2].tolist(), int(rng.integers(1, size)), choose


def _run_loop(
    X: Floats, oracle: Any, start: list[int], n_queries: int, choose: Callable[..., int]
) -> dict[int, Any]:
    labels = {position: oracle(position) for position in start}
    for _ in range(n_queries):
        position = choose(X, labels)
        labels[position] = oracle(position)
    return labels


def _committee(rng: Generator, size: int) -> Case:
    return (rng.dirichlet(np.ones(rng.integers(2, 4)), (rng.integers(2, 5), size)),)


def _pool(rng: Generator, size: int) -> Case:
    points = rng.normal(size=(size, 2))
    similarity = np.exp(-cdist(points, points, "sqeuclidean") / 2).round(2)
    return rng.uniform(0, 0.5, size).round(2), similarity, float(rng.choice([0.5, 1, 2, 3]))


def _margins(P: Floats) -> Floats:
    ordered = np.sort(P, axis=1)
    return ordered[:, -1] - ordered[:, -2]


def _entropy(P: Floats, base: float = math.e) -> Floats:
    return np.asarray(stats.entropy(P, base=base, axis=-1))


def _bald(P: Floats, base: float = math.e) -> Floats:
    return np.asarray(_entropy(P.mean(axis=0), base) - _entropy(P, base).mean(axis=0))


def _version_space(x: Floats, y: Ints, low: float = 0.0, high: float = 1.0) -> tuple[float, float]:
    return x[y == 0].max(initial=low), x[y == 1].min(initial=high)


EXERCISES = {
    "1.1": Exercise(
        _probabilities,
        lambda P: P.max(axis=1).argmin(),
        {
            "that is the row the model is surest of.": lambda P: P.max(axis=1).argmax(),
            "that is the probability; return its row.": lambda P: P.max(axis=1).min(),
            "one tiny probability is no doubt. Look at each row's largest.": (
                lambda P: P.min(axis=1).argmin()
            ),
            "look at each row's largest probability, not its smallest.": (
                lambda P: P.min(axis=1).argmax()
            ),
            "closeness to 0.5 works for two classes only.": lambda P: abs(P[:, 0] - 0.5).argmin(),
            "that is the largest entropy. Look only at each row's largest probability.": (
                lambda P: _entropy(P).argmax()
            ),
            "that is the smallest margin. Look only at each row's largest probability.": (
                lambda P: _margins(P).argmin()
            ),
        },
    ),
    "1.2": Exercise(
        _probabilities_with_zeros,
        _entropy,
        {
            "the minus sign is missing.": lambda P: -_entropy(P),
            "those are bits. Use the natural logarithm.": lambda P: _entropy(P, 2),
            "0 · ln 0 came out as NaN, but counts as 0.": lambda P: -(P * np.log(P)).sum(axis=1),
            "sum each row by itself, with axis=1.": lambda P: _entropy(P).sum(),
        },
    ),
    "1.3": Exercise(
        _labelled_line,
        _version_space,
        {
            "give the lower end first.": lambda x, y: _version_space(x, y)[::-1],
            "the innermost labels bound the threshold, not the outermost.": (
                lambda x, y: (x[y == 0].min() if 0 in y else 0, x[y == 1].max() if 1 in y else 1)
            ),
            "the points are not sorted, so the last 0 need not be the largest.": (
                lambda x, y: ([0, *x[y == 0]][-1], [*x[y == 1], 1][0])
            ),
        },
    ),
    "1.4": Exercise(
        _loop,
        _run_loop,
        {
            "the starting labels do not count towards n_queries.": (
                lambda X, ask, start, n, choose: _run_loop(X, ask, start, n - len(start), choose)
            ),
            "call choose afresh in each round, with the labels so far.": (
                lambda X, ask, start, _, choose: _run_loop(X, ask, start, 1, choose)
            ),
            "return the dict of labels, not only its positions.": (
                lambda *given: list(_run_loop(*given))
            ),
            "the starting points need their labels too.": lambda X, ask, start, *rest: {
                i: label for i, label in _run_loop(X, ask, start, *rest).items() if i not in start
            },
        },
    ),
    "1.5": Exercise(
        _probabilities,
        lambda P: _margins(P).argmin(),
        {
            "that is the widest margin, where the model is surest.": lambda P: _margins(P).argmax(),
            "compare the two likeliest classes, not the first two columns.": (
                lambda P: abs(P[:, 0] - P[:, 1]).argmin()
            ),
            "compare the likeliest class with the second likeliest, not with the last.": (
                lambda P: np.ptp(P, axis=1).argmin()
            ),
            "that is the least confident row. Look at the second class too.": (
                lambda P: P.max(axis=1).argmin()
            ),
        },
    ),
    "1.6": Exercise(
        _committee,
        _bald,
        {
            "that is the committee's whole doubt. Subtract the members' mean entropy.": (
                lambda P: _entropy(P.mean(axis=0))
            ),
            "that is the members' own doubt. Subtract it from the entropy of their mean.": (
                lambda P: _entropy(P).mean(axis=0)
            ),
            "the two terms are the wrong way round.": lambda P: -_bald(P),
            "those are bits. Use the natural logarithm.": lambda P: _bald(P, 2),
        },
    ),
    "1.7": Exercise(
        _pool,
        lambda doubt, S, beta: doubt * S.mean(axis=1) ** beta,
        {
            "raise the mean similarity to the power β.": lambda doubt, S, _: doubt * S.mean(axis=1),
            "take the mean similarity, not the sum.": (
                lambda doubt, S, beta: doubt * S.sum(axis=1) ** beta
            ),
            "only the density is raised to β.": (
                lambda doubt, S, beta: (doubt * S.mean(axis=1)) ** beta
            ),
            "take the mean first, and then the power.": (
                lambda doubt, S, beta: doubt * (S**beta).mean(axis=1)
            ),
        },
    ),
}
