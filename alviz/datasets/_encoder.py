"""New rows, as the user has them, in the columns of a `Table`'s X."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Floats, Ints
from alviz.datasets._phrases import listed
from alviz.datasets._reading.cells import (
    as_number,
    as_whole_numbers,
    cells_of,
    decimal_sign,
    fold,
    looks_like_gap,
)
from alviz.datasets._reading.features import Feature, spread_vectors
from alviz.datasets._reading.read import read_source
from alviz.datasets._reading.source import FileOptions, Source
from alviz.datasets._table import Table, apply_codings, fit_coding


class RowEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Encode, fill and scale raw rows as `load_table` did.

    Rows are a DataFrame, a list of dicts or a file, whose columns are found by name and may be more
    than are needed; or an array of just the features' columns, in order.
    ``columns`` gives for each column's title its categories, or else its numbers' decimal sign.
    """

    def __init__(self, columns: dict[Any, Any], *, scale: bool = True) -> None:
        self.columns = columns
        self.scale = scale

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: ARG002
        """Learn what to fill gaps with, and how to scale."""
        return self._learn(self._read(X), slice(None))

    def transform(self, X: Any) -> Floats:
        """Return the array of shape (n_rows, n_features)."""
        check_is_fitted(self)
        return apply_codings(self.codings_, self._read(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:  # noqa: ARG002
        """Return the name of each column of the result."""
        names = [name for feature in self._blanks() for name in feature.encoded_names]
        return np.array(names, dtype=object)

    def _blanks(self) -> list[Feature]:
        """Return the columns as features without rows."""
        blanks = []
        for title, kind in self.columns.items():
            levels, sign = ((), kind) if isinstance(kind, str) else (tuple(kind), ".")
            name = title if isinstance(title, str) else f"x{title}"
            blanks.append(Feature(name, np.empty(0), levels, sign))
        return blanks

    def _learn(self, features: Sequence[Feature], rows: Ints | slice) -> Self:
        self.codings_ = [fit_coding(feature, rows, scale=self.scale) for feature in features]
        return self

    def _read(self, X: Any) -> list[Feature]:
        if isinstance(X, pd.Series):  # one row
            X = X.to_frame().T.infer_objects()
        names = tuple(title for title in self.columns if isinstance(title, str))
        source = read_source(X, FileOptions(column_names=names))
        lists = [title for title in source.frame.columns if f"{title}[0]" in self.columns]
        source, _ = spread_vectors(source, lists)
        features = []
        for title, feature in zip(self._find(source), self._blanks(), strict=True):
            read = _codes if feature.levels else _numbers
            features.append(replace(feature, values=read(source, title, feature)))
        return features

    def _find(self, source: Source) -> list[Any]:
        present: list[Any] = list(source.frame.columns)
        folded = {fold(title): title for title in present}
        found = [t if t in source.frame else folded.get(fold(t)) for t in self.columns]
        if None not in found:
            return found
        if present == list(range(len(self.columns))):
            return present
        missing = [title for title, match in zip(self.columns, found, strict=True) if match is None]
        raise ValueError(
            f"X lacks the columns {listed(missing)}; it has {listed(present)}. Give a DataFrame or "
            f"a file with them, or an array of just these {len(self.columns)}, in order: "
            f"{listed(self.columns)}."
        )


def fitted_encoder(table: Table, train_rows: Ints) -> RowEncoder:
    """Return an encoder with the fills and scaling of the training rows. It holds no rows."""
    kinds = (feature.levels or feature.decimal for feature in table._features)
    encoder = RowEncoder(dict(zip(table._feature_titles, kinds, strict=True)), scale=table._scale)
    return encoder._learn(table._features, train_rows)


def _numbers(source: Source, title: Any, feature: Feature) -> Floats:
    column = source.frame[title]
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        values: Floats = column.to_numpy(dtype=float, na_value=np.nan)
        is_bad = np.isinf(values)
    else:
        cells = cells_of(column)
        sign = decimal_sign(cells)[0] or feature.decimal
        values = np.array([as_number(cell, sign) for cell in cells], dtype=float)
        is_bad = ~np.isfinite(values) & ~np.array([looks_like_gap(cell) for cell in cells])
    if is_bad.any():
        first = int(is_bad.argmax())
        raise ValueError(
            f"X holds {listed([str(column.iloc[first])])} at {source.place(first)}, column "
            f"{title!r}. Put a number there, or leave it empty to have it filled."
        )
    return values


def _codes(source: Source, title: Any, feature: Feature) -> Floats:
    # One gap makes pandas write the category 3 as 3.0, so whole numbers match in either form.
    def loosely(text: str) -> Any:
        whole = as_whole_numbers([text])
        return whole[0] if whole else fold(text)

    exact = {level: code for code, level in enumerate(feature.levels)}
    loose = {loosely(level): code for level, code in exact.items()}
    texts = ["" if cell is None else str(cell) for cell in cells_of(source.frame[title])]
    codes = {text: exact.get(text, loose.get(loosely(text))) for text in dict.fromkeys(texts)}
    if unknown := [text for text, code in codes.items() if text and code is None]:
        warnings.warn(
            f"The column {title!r} holds {listed(unknown, 5)}, which the model never saw. "
            "It is filled like a gap, with the commonest category.",
            stacklevel=2,
        )
    return np.array([codes[text] for text in texts], dtype=float)
