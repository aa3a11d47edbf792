"""The exercises on labelling words: lessons 5 to 7, and the review of lesson 8."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats
from sklearn.metrics import mutual_info_score

from alviz._checks import Floats
from alviz.course._exercises.exercise import Case, Exercise
from alviz.dual._run import accuracy_at


def _counts(rng: Generator, size: int) -> Case:
    X = rng.integers(0, 4, (size, rng.integers(2, 7))).astype(float)
    X[0] += X.sum(axis=0) == 0  # no word is unused, and no document is empty
    X[:, 0] += X.sum(axis=1) == 0
    return (X,)


def _labelled_nodes(rng: Generator, size: int) -> Case:
    places, labeled = rng.normal(size=(size, size)), rng.permutation(size)[: rng.integers(2, size)]
    K = (places @ places.T / size + np.eye(size)).round(2)
    return K, labeled.tolist(), rng.choice([-1.0, 1.0], len(labeled)), rng.choice([0.01, 0.1, 0.5])


def _distinct_scores(rng: Generator, size: int) -> Floats:
    sizes: Floats = rng.permutation(np.arange(1, 100))[:size] / 100
    return np.where(rng.choice([False, True], size), sizes, -sizes)


def _word_scores(rng: Generator, size: int) -> Case:
    return _distinct_scores(rng, size), rng.permutation(size)[: rng.integers(1, size - 1)].tolist()


def _word_and_classes(rng: Generator, size: int) -> Case:
    present = np.arange(2 * size) < rng.integers(1, 2 * size)
    return rng.permutation(present), rng.permutation(
        np.arange(2 * size) < rng.integers(2, size)
    ) * 1


def _plan(rng: Generator, size: int) -> Case:
    return 50 * size, int(rng.integers(0, 11)) / 10, int(rng.integers(1, 10)) / 10


def _spending(rng: Generator, size: int) -> Case:
    cost = np.cumsum([0, *rng.choice([0.25, 1.0], size)])
    budget = rng.choice(cost[1:-1]) + rng.choice([0, 0.125])
    return cost, rng.uniform(0.5, 0.9, size + 1).round(2), budget


def _predictions(rng: Generator, size: int) -> Case:
    names = [f"T{number}" for number in rng.permutation(20)[:size]]
    return pd.DataFrame({"score": _distinct_scores(rng, size)}, names), int(rng.integers(1, size))


def _alpha(K: Floats, S: list[int], t: Floats, ridge: float) -> Floats:
    return np.linalg.solve(K[np.ix_(S, S)] + ridge * np.eye(len(S)), t)


def _without(values: Floats, asked: list[int]) -> Floats:
    return np.where(np.isin(np.arange(len(values)), asked), -np.inf, values)


EXERCISES = {
    "5.1": Exercise(
        _counts,
        lambda X: X / np.sqrt(np.outer(X.sum(axis=1), X.sum(axis=0))),
        {
            "take the degrees' square roots.": lambda X: X / np.outer(X.sum(axis=1), X.sum(axis=0)),
            "divide by the words' degrees too.": lambda X: (
                X / np.sqrt(X.sum(axis=1, keepdims=True))
            ),
            "divide by the documents' degrees too.": lambda X: X / np.sqrt(X.sum(axis=0)),
        },
    ),
    "5.2": Exercise(
        _labelled_nodes,
        lambda K, S, t, mu: K[:, S] @ _alpha(K, S, t, mu * len(S)),
        {
            "μ is multiplied by the number of labels.": lambda K, S, t, mu: (
                K[:, S] @ _alpha(K, S, t, mu)
            ),
            "the ridge μ l I is missing.": lambda K, S, t, _: K[:, S] @ _alpha(K, S, t, 0),
            "that is α. Multiply it by K's labelled columns.": lambda K, S, t, mu: _alpha(
                K, S, t, mu * len(S)
            ),
        },
    ),
    "6.1": Exercise(
        _word_scores,
        lambda scores, asked: _without(abs(scores), asked).argmax(),
        {
            "a very negative score is just as certain.": lambda f, asked: _without(
                f, asked
            ).argmax(),
            "that is uncertainty sampling.": lambda f, asked: _without(-abs(f), asked).argmax(),
            "that word has been asked already.": lambda f, _: abs(f).argmax(),
        },
    ),
    "6.2": Exercise(
        _word_and_classes,
        lambda present, y: mutual_info_score(present, y) / np.log(2),
        {
            "those are nats. Use log2.": mutual_info_score,
            "that is the entropy left. Take it from H(y).": (
                lambda present, y: (
                    (stats.entropy(np.bincount(y)) - mutual_info_score(present, y)) / np.log(2)
                )
            ),
        },
    ),
    "7.1": Exercise(
        _plan,
        lambda n, interleave, word_cost: n * (interleave + (1 - interleave) * word_cost),
        {
            "the probability is that of a document, not of a word.": lambda n, p, c: (
                n * (1 - p + p * c)
            ),
            "that is the cost of one query.": lambda _, p, c: p + (1 - p) * c,
        },
    ),
    "7.2": Exercise(
        _spending,
        accuracy_at,
        {
            "that query costs more than the budget.": lambda c, a, budget: a[
                np.searchsorted(c, budget)
            ],
            "taking the best moment uses the test labels.": lambda c, a, budget: a[
                c <= budget
            ].max(),
            "the whole budget may be spent.": lambda c, a, budget: a[c < budget][-1],
        },
    ),
    "8.2": Exercise(
        _predictions,
        lambda frame, k: list(frame["score"].abs().nsmallest(k).index),
        {
            "a very negative score is a sure one. Use its size.": lambda f, k: list(
                f["score"].nsmallest(k).index
            ),
            "those are positions. Return the index's names.": lambda f, k: np.argsort(
                f["score"].abs().to_numpy()
            )[:k],
            "those are the surest rows.": lambda f, k: list(f["score"].abs().nlargest(k).index),
        },
    ),
}
