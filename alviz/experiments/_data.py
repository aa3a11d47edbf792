"""The labelled data of a comparison, and its division into starting rows, a pool and test rows."""

import numbers
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alviz._checks import Ints, Matrix, check_int, check_matrix, check_number, check_positions
from alviz._labels import UNLABELED, encode, find_classes, label_array
from alviz.datasets._contents import sheet_of, unused_prose
from alviz.datasets._corpus import Corpus, new_vectorizer, with_oldest_splitting
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._load_table import load_table
from alviz.datasets._named.catalogue import CORPORA
from alviz.datasets._reading.columns import in_order_of
from alviz.datasets._table import Table
from alviz.experiments._results_file import checksum, describe
from alviz.strategies._learner import refuse_continuous
from alviz.strategies._pool import stacked


@dataclass(frozen=True, eq=False)
class LabeledData:
    """Rows whose features are made anew for each split, so that test rows never shape them."""

    features: Callable[[Ints], Any]  # training rows -> X for all rows
    codes: Ints  # each row's position in classes, or UNLABELED
    classes: NDArray[Any]
    checksum: str
    test: Ints | None = None  # the test rows of every split; None to draw them
    start: Ints | None = None  # the same for the rows labelled at the start


def labeled_data(data: Any, test: Any = None, labeled: Any = None) -> LabeledData:
    """Read the arguments of `compare_strategies`. A separate test set goes under the data."""
    if isinstance(data, LabeledData):
        return data
    source: Table | Corpus | Matrix
    y: NDArray[Any] | None
    if _is_pair(data):
        source = identity = check_matrix(data[0])
        y = label_array(data[1], length=source.shape[0])
    elif isinstance(data, Corpus) or (isinstance(data, str) and data in CORPORA):
        source = load_corpus(data)
        y = source.y
        identity = [checksum(source.texts), new_vectorizer(with_oldest_splitting(source))]
    else:
        source = load_table(data)
        y, identity = source.y, source.X
        if source is not data and (prose := unused_prose(source)):
            warnings.warn(
                f"data is read as a table, so the texts in {prose[0]!r} are not used. Pass the "
                "result of alviz.load_corpus to compare on them, or of alviz.load_table if not.",
                stacklevel=3,
            )
    found = with_labels(partial(_features, source, None), y, identity)
    start = _rows_with_labels(labeled, "labeled", found, source)
    if _is_pair(test) or isinstance(test, Table | Corpus | pd.DataFrame | str | os.PathLike):
        found = _with_test_set(found, source, *_read_test_set(test, source))
    else:
        found = replace(found, test=_rows_with_labels(test, "test", found, source))
    return replace(found, start=start)


def with_labels(
    features: Callable[[Ints], Any], y: NDArray[Any] | None, identity: Any
) -> LabeledData:
    """Join features to labels of at least two classes; identity is what the features depend on."""
    labels = np.empty(0) if y is None else y
    classes = find_classes(labels)
    if len(classes) < 2:
        raise ValueError(
            f"data needs true labels of two or more classes to test on, but has {len(classes)}. "
            "Name their column with alviz.load_table(source, label=...), or pass (X, y)."
        )
    codes = encode(labels, classes)
    refuse_continuous(classes[codes[codes != UNLABELED]])
    return LabeledData(features, codes, classes, checksum(describe([identity, codes])))


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and not np.isscalar(value[0])


def _features(source: Any, test_rows: Any, train: Ints) -> Matrix:
    """Return X for the source's rows and then any raw test rows, encoded as train teaches."""
    X = source
    if isinstance(source, Table | Corpus):
        fitted = FittedFeatures(source, train)
        X = fitted.matrix()
        test_rows = None if test_rows is None else fitted.encoder.transform(test_rows)
    return X if test_rows is None else stacked(X, check_matrix(test_rows, "test"), "test", "data")


def _rows_with_labels(given: Any, name: str, data: LabeledData, source: Any) -> Ints | None:
    if given is None:
        return None
    if isinstance(given, numbers.Real) and not isinstance(given, bool):
        instead = "pool_share" if name == "test" else "start_per_class"
        raise ValueError(
            f"{name} takes row positions or a mask, such as range(50), not the number {given}. "
            f"To have the rows drawn at random, leave it out and set {instead}."
        )
    if isinstance(source, Table | Corpus) and pd.api.types.is_bool_dtype(given):
        given = in_order_of(source.index, given)
    rows = check_positions(given, name, len(data.codes))
    if (unknown := rows[data.codes[rows] == UNLABELED]).size:
        raise ValueError(f"{name} holds row {unknown[0]}, which has no label. Leave it out.")
    return rows


def _read_test_set(test: Any, source: Any) -> tuple[Any, Any]:
    """Return a separate test set's raw rows or texts, and its labels."""
    if _is_pair(test):
        return test[0], test[1]
    if not isinstance(source, Table | Corpus):
        raise ValueError("data is a pair (X, y), so test must be such a pair, or row positions.")
    if not isinstance(test, Table | Corpus):
        sheet = sheet_of(source)
        label = next(iter(sheet.label_titles), None)
        if isinstance(source, Table):
            test = load_table(test, label=label)
        else:
            # A list or a folder of texts has a column "text" that the user never named.
            text = None if sheet.content_titles == ("text",) else list(sheet.content_titles)
            test = load_corpus(test, label=label, text=text)
    if isinstance(test, Table) != isinstance(source, Table) or test.y is None:
        raise ValueError(f"test must be a {type(source).__name__} with labels, as data is.")
    return test.frame if isinstance(test, Table) else test.texts, test.y


def _with_test_set(data: LabeledData, source: Any, rows: Any, labels: Any) -> LabeledData:
    features, n = partial(_features, source, rows), len(data.codes)
    X = features(np.arange(n))[n:]
    codes = encode(label_array(labels, "test's y", X.shape[0]), data.classes, "test")
    identity = checksum(describe([data.checksum, X, codes]))
    test = n + np.flatnonzero(codes != UNLABELED)
    return LabeledData(features, np.r_[data.codes, codes], data.classes, identity, test)


@dataclass(frozen=True, eq=False)
class PoolSplit:
    """One repeat's data. start, pool and test are rows of X; unlabelled rows are in none."""

    X: Any
    codes: Ints
    classes: NDArray[Any]
    start: Ints
    pool: Ints
    test: Ints

    def labels(self, rows: Ints) -> NDArray[Any]:
        """Return the user's labels of some rows."""
        return self.classes[self.codes[rows]]


@dataclass(frozen=True)
class Splitter:
    """Guo's division (section 4): a few rows of each class to start, then a random pool.

    The pool is pool_share of the other rows, or pool_per_class of each class if that is given.
    With fixed test rows it is all of them.
    """

    start_per_class: int = 1
    pool_share: float = 2 / 3
    pool_per_class: int | None = None

    def __post_init__(self) -> None:
        check_int(self.start_per_class, "start_per_class", low=1)
        check_number(self.pool_share, "pool_share", high=1, strict=True)

    def check(self, data: LabeledData) -> None:
        """Refuse data too small to be divided."""
        _check_fixed_rows(data)
        sizes = np.bincount(data.codes[_free_rows(data)], minlength=len(data.classes))
        needed = self.start_per_class * (data.start is None) + (self.pool_per_class or 0)
        if sizes.min() < needed:
            raise ValueError(
                f"data has {sizes.min()} rows of class {data.classes.tolist()[sizes.argmin()]!r}"
                f"{'' if data.test is None else ' outside test'}, but {needed} are needed. "
                "Lower start_per_class, or leave the class out."
            )
        if sizes.sum() - needed * len(sizes) < (2 if data.test is None else 1):
            raise ValueError(
                f"data has {sizes.sum()} labelled rows in {len(sizes)} classes, which leaves too "
                "few for a pool and a test. Add rows, or check that the labels are classes."
            )

    def split(self, data: LabeledData, seed: int) -> PoolSplit:
        """Return the division that the seed stands for."""
        self.check(data)
        rng = np.random.default_rng(seed)

        def divide(rows: Ints, per_class: int) -> tuple[Ints, Ints]:
            is_taken = np.zeros(len(rows), dtype=bool)
            for code in range(len(data.classes)):
                is_taken[np.flatnonzero(data.codes[rows] == code)[:per_class]] = True
            # Shuffled again, or a row's place would hint at its class.
            return rng.permutation(rows[is_taken]), rng.permutation(rows[~is_taken])

        free = rng.permutation(_free_rows(data))
        start, rest = (
            divide(free, self.start_per_class) if data.start is None else (data.start, free)
        )
        if data.test is not None:
            pool, test = rest, data.test
        elif self.pool_per_class is None:
            size = np.clip(round(self.pool_share * len(rest)), 1, len(rest) - 1)
            pool, test = rest[:size], rest[size:]
        else:
            pool, test = divide(rest, self.pool_per_class)
        X = data.features(np.concatenate([start, pool]))
        return PoolSplit(X, data.codes, data.classes, start, pool, test)


def _free_rows(data: LabeledData) -> Ints:
    """Return the rows that have a label and no fixed part to play."""
    is_free = data.codes != UNLABELED
    for fixed in (data.start, data.test):
        if fixed is not None:
            is_free[fixed] = False
    return np.flatnonzero(is_free)


def _check_fixed_rows(data: LabeledData) -> None:
    if data.test is not None and not len(data.test):
        raise ValueError("test holds no row with a label. Give some, or leave test out.")
    if data.start is None:
        return
    if len(np.unique(data.codes[data.start])) < 2:
        raise ValueError("labeled must hold rows of two classes or more, to fit the first model.")
    if data.test is not None and (shared := np.intersect1d(data.start, data.test)).size:
        raise ValueError(f"Row {shared[0]} is in both labeled and test. Leave it out of one.")
