"""The user's columns as features: which hold numbers, which categories, and which are no use."""

import itertools
import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats
from alviz.datasets._phrases import count, listed
from alviz.datasets._reading.cells import (
    as_number,
    cells_of,
    decimal_sign,
    fold,
    is_date,
    looks_like_gap,
    merge_spellings,
)
from alviz.datasets._reading.source import Source

_MAX_LEVELS = 200
_FEW_LEVELS = 20
_MIN_ROWS_TO_JUDGE = 5  # on fewer, any column may look like an identifier
_IDENTIFIER = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)(?:$|[\W_])"
    r"|^(?:index|idx|row|row[._ ]?names?|key|ref|no\.?|nr\.?|#|unnamed: 0)$)"
    r"|[a-z](?:ID|Id)$"
)
_PADDED = re.compile(r"0\d+")
COUNTED = "row|serial|case|record|ticket|order|account|customer|patient|sample|invoice|phone"
_SERIAL = re.compile(rf"(?i)(?:{COUNTED})[\W_]*(?:code[\W_]*)?(?:id|no\.?|nr\.?|num|number|#)$")


@dataclass(frozen=True, eq=False)
class Feature:
    """A user's column as numbers, NaN in its gaps; for categories, positions in levels."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    decimal: str = "."  # the sign with which its numbers were written
    has_leading_zeros: bool = False  # as the postcode 08986 has

    @property
    def is_tick_box(self) -> bool:
        """Tell whether it holds one number and gaps, so that filling them would erase it."""
        known = self.values[~np.isnan(self.values)]
        return not self.levels and 0 < known.size < self.values.size and known.min() == known.max()

    @property
    def encoded_names(self) -> list[str]:
        """Name the columns that this becomes; two categories need only one."""
        levels = self.levels[1:] if len(self.levels) == 2 else self.levels
        return [f"{self.name}={level}" for level in levels] or [self.name]


def describe(features: list[Feature], *, scale: bool) -> list[str]:
    """Say what encoding does to each feature."""
    lines = []
    if numeric := [
        feature.name for feature in features if not (feature.levels or feature.is_tick_box)
    ]:
        treatment = "standardised" if scale else "as given"
        lines.append(f"Numbers, {treatment}: {listed(numeric, quote=False)}.")
    if padded := [feature.name for feature in features if feature.has_leading_zeros]:
        lines.append(
            f"Leading zeros suggest codes rather than numbers in {listed(padded)}. Name a column "
            "of codes with categorical=[...], and one that names the rows with index=."
        )
    if levels := [
        f"{f.name} ({len(f.levels) or 2})" for f in features if f.levels or f.is_tick_box
    ]:
        lines.append(f"Categories, as columns of 0 and 1: {listed(levels, quote=False)}.")
    gaps = {f.name: int(np.isnan(f.values).sum()) for f in features if not f.is_tick_box}
    if total := sum(gaps.values()):
        places = listed((f"{name} ({n:,})" for name, n in gaps.items() if n), quote=False)
        lines.append(f"Filled {count(total, 'gap')} with the median or commonest value: {places}.")
    return lines


def read_features(
    source: Source, titles: list[Any], *, chosen: bool, categorical: list[Any], decimal: str | None
) -> dict[Any, Feature]:
    """Return the usable columns by title; those the user has chosen are kept if they can be."""
    features, left_out = {}, defaultdict(list)
    for title in titles:
        is_forced = chosen or title in categorical
        feature = _read_column(source, title, title in categorical, decimal)
        reason = feature if isinstance(feature, str) else None
        if isinstance(feature, Feature) and not is_forced and isinstance(title, str):
            reason = _reason_to_leave_out(source, feature, is_alone=len(titles) == 1)
        if reason is not None and is_forced:
            raise ValueError(
                f"The column {title!r} cannot be a feature ({reason}). "
                "Convert it to numbers, or leave it out."
            )
        if reason is not None:
            left_out[reason].append(title)
        elif isinstance(feature, Feature):
            features[title] = feature
    reasons = [f"{listed(names)} ({reason})" for reason, names in left_out.items()]
    can_choose = left_out.keys() - {"dates", "empty", "lists"}
    advice = "Choose yourself with features=[...]. " if can_choose else ""
    if not features:
        raise ValueError(
            f"{source.name} has no column to use as a feature"
            + (f": left out {'; '.join(reasons)}. " if reasons else " beside its labels. ")
            + f"{advice}For texts, use alviz.load_corpus."
        )
    if reasons:
        source.notes.append(f"Left out {'; '.join(reasons)}. {advice}".strip())
    return features


def vectors_of(column: "pd.Series[Any]") -> Floats | None:
    """Return a column of equally long lists of numbers, such as embeddings, as a matrix."""
    if column.dtype.kind != "O":
        return None
    try:
        matrix = np.array([json.loads(c) if isinstance(c, str) else c for c in column], dtype=float)
    except (OverflowError, RecursionError, TypeError, ValueError):
        return None
    return matrix if matrix.ndim == 2 and matrix.size else None


def spread_vectors(source: Source, titles: list[Any]) -> tuple[Source, list[Any]]:
    """Give each number of such lists a column of its own, and return the titles with those."""
    frames, spread = [source.frame], []
    for title in titles:
        if (matrix := vectors_of(source.frame[title])) is None:
            spread.append(title)
        else:
            names = [f"{title}[{position}]" for position in range(matrix.shape[1])]
            frames.append(pd.DataFrame(matrix, source.frame.index, names))
            spread += names
    return replace(source, frame=pd.concat(frames, axis=1)) if frames[1:] else source, spread


def usable_features(source: Source, titles: list[Any]) -> list[Feature]:
    """Return the columns that would be kept. One of faulty numbers stands as distinct numbers."""
    features = []
    for title in titles:
        try:
            feature = _read_column(source, title, False, None)
        except ValueError:
            features.append(Feature(str(title), np.arange(len(source.frame), dtype=float)))
            continue
        if isinstance(feature, Feature) and not _reason_to_leave_out(source, feature):
            features.append(feature)
    return features


def _read_column(
    source: Source, title: Any, is_categorical: bool, decimal: str | None
) -> Feature | str:
    """Return a feature, or the reason why the column cannot be one."""
    column = source.frame[title]
    name = title if isinstance(title, str) else f"x{title}"
    if column.dtype.kind == "c":
        raise ValueError(f"The column {title!r} holds complex numbers. Give real ones.")
    if column.dtype.kind in "iuf" and not is_categorical:
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        return _finite(Feature(name, values), source, title)
    cells = cells_of(column)
    filled = list(itertools.islice(itertools.filterfalse(looks_like_gap, cells), 200))
    if is_categorical:
        return _categories(name, [None if cell is None else str(cell) for cell in cells])
    if not filled:
        return "empty" if isinstance(title, str) else Feature(name, np.full(len(cells), np.nan))
    if 2 * sum(map(is_date, filled)) > len(filled):
        return "dates"
    if column.dtype.kind == "m":
        return Feature(name, column.dt.total_seconds().to_numpy(dtype=float))
    if isinstance(filled[0], list | dict | set | np.ndarray):
        return "lists" if vectors_of(column) is None else "lists of numbers"
    is_declared = isinstance(column.dtype, pd.CategoricalDtype)
    if not is_declared and (numbers := _numbers(source, title, cells, decimal)) is not None:
        is_padded = any(isinstance(cell, str) and _PADDED.fullmatch(cell) for cell in cells)
        return _finite(Feature(name, numbers[0], (), numbers[1], is_padded), source, title)
    spelt, merged = merge_spellings(cells)
    if merged and len(set(spelt)) <= _FEW_LEVELS:
        source.notes.append(f"In {title!r}, read {listed(merged, 6, quote=False)}.")
    return _categories(name, spelt)


def _categories(name: str, cells: list[str | None]) -> Feature | str:
    levels = sorted({cell for cell in cells if cell is not None}, key=lambda c: (fold(c), c))
    if len(levels) == 1 and None in cells:  # a tick box: filling its gaps would erase it
        return Feature(name, np.array([cell is not None for cell in cells], float), ("", *levels))
    codes: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    values = np.array([codes.get(cell, np.nan) for cell in cells], dtype=float)
    return Feature(name, values, tuple(levels)) if levels else "empty"


def _finite(feature: Feature, source: Source, title: Any) -> Feature:
    if np.isinf(feature.values).any():
        place = source.place(int(np.isinf(feature.values).argmax()))
        raise ValueError(
            f"{source.name} holds infinity at {place}, column {title!r}, or a number too large "
            "to compute with. Put another there, or leave it empty to have it filled."
        )
    return feature


def _numbers(
    source: Source, title: Any, cells: list[Any], decimal: str | None
) -> tuple[Floats, str] | None:
    """Return a column's numbers and decimal sign, or None if it is not meant as numbers."""
    proven, doubtful = decimal_sign(cells)
    sign = decimal or proven or "."
    values = [as_number(cell, sign) for cell in cells]
    strays = [i for i, value in enumerate(values) if value is None and not looks_like_gap(cells[i])]
    n_numbers = len(values) - values.count(None)
    if strays:
        n_distinct = len(set(map(str, cells)))
        is_scale = n_distinct <= min(_FEW_LEVELS, len(cells) / 2)  # such as 1, 2, 3, "4+"
        is_other_sign = all(as_number(cells[i], "." if sign == "," else ",") for i in strays)
        is_code = _IDENTIFIER.search(str(title)) or _SERIAL.match(str(title))
        is_mostly_words = len(strays) > max(n_numbers / 9, n_numbers > 1)
        if is_code or ((is_scale or is_mostly_words) and not is_other_sign):
            return None
        raise ValueError(
            f"{source.name}, {source.place(strays[0])}: the column {title!r} holds numbers with "
            f"the decimal sign {sign!r}, but also {listed([cells[strays[0]]])}. Correct or empty "
            f"that cell, delete the row if it holds units or totals, pass categorical=[{title!r}], "
            "or leave the column out with features=[...]."
        )
    if doubtful and not (decimal or proven):
        sign = _settle_decimal_sign(source, title, doubtful)
        values = [as_number(cell, sign) for cell in cells]
    note = "Read commas in numbers as decimal signs; decimal='.' reads them as thousands."
    if sign == "," and note not in source.notes:
        source.notes.append(note)
    return np.array(values, dtype=float), sign


def _settle_decimal_sign(source: Source, title: Any, doubtful: str) -> str:
    """Decide on 1,234 or 1.234 by the other columns, then by the file's separator."""
    signs = {
        decimal_sign(column.iloc[:2000])[0]
        for _, column in source.frame.items()
        if column.dtype.kind == "O"
    } - {None}
    if len(signs) == 1:
        return str(signs.pop())
    if not signs and (source.separator == "," or ("." in doubtful and source.separator != ";")):
        return "."
    raise ValueError(
        f"{source.name}: {doubtful!r} in the column {title!r} could be "
        f"{as_number(doubtful, '.'):g} or {as_number(doubtful, ','):g}. "
        "Pass decimal='.' for the first or decimal=',' for the second."
    )


def _reason_to_leave_out(source: Source, feature: Feature, *, is_alone: bool = False) -> str | None:
    known = feature.values[~np.isnan(feature.values)]
    if not known.size:
        return "empty"
    n_distinct = len(np.unique(known))
    is_whole = bool((known == np.round(known)).all())
    is_named = _IDENTIFIER.search(feature.name) or _SERIAL.match(feature.name)
    if is_named and is_whole and n_distinct > min(_FEW_LEVELS, known.size / 2) and not is_alone:
        return "identifiers"
    if feature.levels:
        is_all_different = n_distinct == known.size >= _MIN_ROWS_TO_JUDGE
        if is_all_different or n_distinct > max(_FEW_LEVELS, known.size / 2):
            return "identifiers or free text"
        return f"over {_MAX_LEVELS} categories" if n_distinct > _MAX_LEVELS else None
    if known.size == len(feature.values) >= _MIN_ROWS_TO_JUDGE and is_whole and not is_alone:
        if re.fullmatch(COUNTED, fold(feature.name)):  # its rows may have been sorted since
            known = np.sort(known)
        steps = np.diff(known)  # a few are larger where rows were deleted
        counts_rows = known[0] in (0, 1) and (steps > 0).all() and np.mean(steps == 1) >= 0.9
        # A frame that was filtered or shuffled before it was saved keeps its old numbers.
        is_untitled = source.has_header and feature.name == "column 1"
        if counts_rows or (is_untitled and n_distinct == known.size):
            return "row numbers"
    return None
