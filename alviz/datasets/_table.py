"""A table as a matrix that is ready to use: scaled, encoded and without gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alviz._checks import Bools, Floats, Ints
from alviz.datasets._reading.features import Feature
from alviz.datasets._sheet import Sheet


@dataclass(frozen=True, eq=False)
class Coding:
    """What is learnt about a feature from the training rows, and applied to any rows."""

    width: int
    fill: float | None = None  # for gaps; None if training had no value, which makes all rows 0
    is_used: Bools | None = None  # for each category
    scaling: tuple[float, float, float] | None = None  # a unit; the mean and deviation in that unit

    def apply(self, values: Floats) -> Floats:
        """Return the feature's columns, of shape (n_rows, width)."""
        if self.fill is None:
            return np.zeros((len(values), self.width))
        column = np.where(np.isnan(values), self.fill, values)[:, None]
        if self.is_used is not None:
            marks: Bools = (column == np.arange(len(self.is_used))) & self.is_used
            return marks[:, -self.width :].astype(float)
        if self.scaling is None:
            return column
        unit, mean, deviation = self.scaling
        return (column / unit - mean) / deviation


def fit_coding(feature: Feature, train_rows: Ints | slice, *, scale: bool) -> Coding:
    """Take a feature's statistics from train_rows alone."""
    width, train = len(feature.encoded_names), feature.values[train_rows]
    seen = train[~np.isnan(train)]
    if not seen.size:
        return Coding(width)
    if feature.levels:
        sizes = np.bincount(seen.astype(int), minlength=len(feature.levels))
        # A category that training never saw must not move the rows that have it.
        return Coding(width, int(sizes.argmax()), is_used=(sizes > 0) & (sizes < seen.size))
    if feature.is_tick_box:  # a gap becomes 0, and the one number 1
        return Coding(width, seen[0] - 1, scaling=(1.0, seen[0] - 1, 1.0))
    middle = len(seen) // 2, (len(seen) - 1) // 2
    median = float((np.partition(seen, middle)[list(middle)] / 2).sum())  # avoids overflow
    if not scale:
        return Coding(width, median)
    if seen.min() == seen.max():  # its computed deviation may be rounding error, not 0
        return Coding(width)
    unit = np.abs(seen).max()  # keeps the squares from overflowing
    train = np.where(np.isnan(train), median, train) / unit
    return Coding(width, median, scaling=(unit, train.mean(), train.std()))


def apply_codings(codings: Sequence[Coding], features: Sequence[Feature]) -> Floats:
    """Return the features' columns side by side."""
    ends = np.cumsum([coding.width for coding in codings])
    X = np.empty((len(features[0].values), ends[-1]))
    for coding, feature, end in zip(codings, features, ends, strict=True):
        X[:, end - coding.width : end] = coding.apply(feature.values)
    return X


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Rows ready for selection or learning, as `load_table` returns them.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
        Numbers standardised, categories as columns of 0 and 1, gaps filled. Read-only.
    y : ndarray of shape (n_rows,) or None
        The user's own labels; None or NaN means unlabelled.
    feature_names : tuple of str
        The name of each column of X.
    name : str
        Shown in titles.
    frame : pandas.DataFrame
        The user's rows with all their columns, for display: row i of X is ``frame.iloc[i]``.
    index : pandas.Index
        The user's own row names.
    summary : str
        What was read, and what was done to it.
    """

    X: Floats
    y: NDArray[Any] | None
    feature_names: tuple[str, ...]
    name: str
    frame: pd.DataFrame
    index: "pd.Index[Any]"
    summary: str
    _features: tuple[Feature, ...] = field(kw_only=True)
    _feature_titles: tuple[Any, ...] = field(kw_only=True)
    _scale: bool = field(kw_only=True)
    _sheet: Sheet = field(kw_only=True)

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        return f"<Table {self.summary}>"
