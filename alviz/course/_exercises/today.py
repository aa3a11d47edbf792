"""The exercises of class 4: lessons 9 to 12."""

import numpy as np
from numpy.random import Generator

from alviz._checks import Bools, Floats, Ints
from alviz.course._exercises.exercise import Case, Exercise
from alviz.labeling._intervals import Z, wilson


def _texts_and_names(rng: Generator, size: int) -> Case:
    names = rng.normal(size=(3, 4)) * rng.uniform(0.3, 3, (3, 1))
    return rng.normal(size=(size + 1, 4)).round(2), names.round(2)


def _two_oracles(rng: Generator, size: int) -> Case:
    confidence = rng.permutation(np.arange(30, 100))[:size] / 100
    model_labels, true_labels = rng.integers(0, 6, (2, size))
    return model_labels, confidence, true_labels, int(rng.integers(1, size))


def _reading_order(rng: Generator, size: int) -> Case:
    return rng.permutation(np.arange(3 * size) < size), rng.choice([0.5, 0.75, 0.95, 1.0])


def _test_result(rng: Generator, size: int) -> Case:
    return int(rng.integers(5 * size, 10 * size + 1)), 10 * size


def _cosines(texts: Floats, names: Floats) -> Floats:
    lengths = np.outer(np.linalg.norm(texts, axis=1), np.linalg.norm(names, axis=1))
    return np.asarray(texts @ names.T / lengths)


def _relabelled(model_labels: Ints, true_labels: Ints, asked: Ints) -> Ints:
    return np.where(np.isin(np.arange(len(model_labels)), asked), true_labels, model_labels)


def _n_read(is_sought: Bools, n_wanted: float) -> int:
    return int(np.argmax(is_sought.cumsum() >= n_wanted)) + 1


def _plus_or_minus(right: int, n: int) -> tuple[float, float]:
    reach = Z * (right * (n - right) / n**3) ** 0.5
    return right / n - reach, right / n + reach


EXERCISES = {
    "9.1": Exercise(
        _texts_and_names,
        lambda texts, names: _cosines(texts, names).argmax(axis=1),
        {
            "divide by the vectors' lengths, or the longest name wins too often.": (
                lambda texts, names: (texts @ names.T).argmax(axis=1)
            ),
            "the nearest name has the largest cosine, not the smallest.": (
                lambda texts, names: _cosines(texts, names).argmin(axis=1)
            ),
            "you found a text for each name. Find a name for each text.": (
                lambda texts, names: _cosines(texts, names).argmax(axis=0)
            ),
        },
    ),
    "10.1": Exercise(
        _two_oracles,
        lambda model, confidence, true, n: _relabelled(model, true, confidence.argsort()[:n]),
        {
            "the person should get the least confident texts, not the most confident.": (
                lambda model, confidence, true, n: _relabelled(
                    model, true, confidence.argsort()[-n:]
                )
            ),
            "you gave the person the first n texts. Choose them by their confidence.": (
                lambda model, _, true, n: _relabelled(model, true, np.arange(n))
            ),
            "return a label for every text, not the positions of those that the person gets.": (
                lambda _model, confidence, _true, n: confidence.argsort()[:n]
            ),
        },
    ),
    "11.1": Exercise(
        _reading_order,
        lambda is_sought, recall: _n_read(is_sought, recall * is_sought.sum()),
        {
            "that is a position, which counts from 0. One more row has been read.": (
                lambda is_sought, recall: _n_read(is_sought, recall * is_sought.sum()) - 1
            ),
            "you rounded the number to find down, so the recall is not reached.": (
                lambda is_sought, recall: _n_read(is_sought, int(recall * is_sought.sum()))
            ),
            "count every row that is read, and not only the sought ones.": (
                lambda is_sought, recall: np.ceil(recall * is_sought.sum())
            ),
        },
    ),
    "12.1": Exercise(
        _test_result,
        wilson,
        {
            "that is the plain “plus or minus”, which has no width when all are right.": (
                _plus_or_minus
            ),
            "return the low end first.": lambda right, n: wilson(right, n)[::-1],
        },
    ),
}
