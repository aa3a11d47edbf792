"""From a name, a file, a frame or a matrix to a Table."""

from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Seed, check_choice, frozen
from alviz._limits import require_memory
from alviz.datasets._named import catalogue
from alviz.datasets._named.bundled_tables import bundled_frame, toy_frame
from alviz.datasets._named.stored import paper_frame
from alviz.datasets._phrases import count, describe_labels
from alviz.datasets._reading.cells import as_whole_numbers, cells_of
from alviz.datasets._reading.columns import (
    added_columns,
    as_names,
    find_column,
    take_index,
    take_labels,
)
from alviz.datasets._reading.features import Feature, describe, read_features, spread_vectors
from alviz.datasets._reading.read import read_source
from alviz.datasets._reading.source import SMALLER, FileOptions, Source
from alviz.datasets._sheet import Sheet
from alviz.datasets._table import Table, apply_codings, fit_coding


def load_table(
    source: Any,
    *,
    label: Any = None,
    missing_label: Any = None,
    features: Any = None,
    categorical: Any = None,
    index: Any = None,
    scale: bool = True,
    sheet: str | None = None,
    header: int | bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    n_samples: int = 200,
    random_state: Seed = 0,
) -> Table:
    """Load a table, with its categories encoded, numbers standardised and gaps filled.

    Parameters
    ----------
    source : str, path, DataFrame, array, sparse matrix or Table
        A name: "moons", "blobs", "circles", "imbalanced", "outliers"; "iris", "wine",
        "breast-cancer", "digits"; "cleve", "crx", "flare", "german", "heart", "hepatitis", "pima"
        (downloaded once). A file: CSV, TSV, delimited text, xlsx, JSON Lines or Parquet.
        A Table is returned as it is.
    label : column, array-like of shape (n_rows,) or False, optional
        The column of labels, by name or position; the labels themselves; or False for none.
        By default, a column with a name such as "label", "class" or "target".
    missing_label : optional
        A label that means unlabelled, as an empty cell always does.
    features : list of columns, optional
        By default, all except labels, identifiers, row numbers, dates and free text.
    categorical : list of columns, optional
        Read as categories exactly as written, even if they hold numbers.
    index : column, optional
        Names the rows. By default a DataFrame's index, or else the positions.
    scale : bool
        Whether to give each column of numbers mean 0 and standard deviation 1.
    sheet, header, separator, decimal, encoding : optional
        For a file in which they are not found by themselves: the sheet's name; the line of the
        column names, counting from 1, or False; the character between cells; "." or ","; a codec.
    n_samples : int
        The number of points in a 2-D set.
    random_state : int or Generator
        The seed of a 2-D set.

    Returns
    -------
    Table
        Its ``summary`` says what was done.
    """
    if isinstance(source, Table):
        if not scale or any(
            v is not None for v in (label, missing_label, features, categorical, index)
        ):
            raise ValueError(
                "source is a Table already, so its columns cannot be chosen again. "
                "Pass its .frame instead."
            )
        return source
    check_choice(decimal, "decimal", (None, ".", ","))
    check_choice(scale, "scale", (True, False))
    features, categorical = as_names(features), as_names(categorical)
    asked = tuple(name for name in (label, index, *features, *categorical) if isinstance(name, str))
    if isinstance(source, str) and source in catalogue.TABLES:
        rows = Source(source, _named_frame(source, n_samples, random_state))
        label = "class" if label is None else label
    else:
        rows = read_source(source, FileOptions(encoding, separator, header, sheet, asked))

    taken = take_index(rows, index)
    chosen = [find_column(rows, name, "features") for name in features]
    added = added_columns(rows)
    y, label_titles = take_labels(rows, label, missing_label, taken=taken + chosen + added)
    if set(label_titles) & set(chosen):
        raise ValueError(f"features includes the label column {label_titles[0]!r}. Leave it out.")
    widened, spread = spread_vectors(rows, chosen)
    used = read_features(
        widened,
        spread
        or [title for title in rows.frame.columns if title not in taken + added + label_titles],
        chosen=bool(chosen),
        categorical=[find_column(rows, name, "categorical") for name in categorical],
        decimal=decimal,
    )
    unused = tuple(title for title in added if title not in chosen + label_titles + taken)
    as_typed = Sheet(
        rows.frame,
        rows.lines,
        tuple(dict.fromkeys(chosen or used)),
        tuple(label_titles),
        unused,
        rows.sheet_rows,
    )
    return _assemble(rows, used, y, as_typed, scale)


def _named_frame(name: str, n_samples: int, random_state: Seed) -> pd.DataFrame:
    if name in catalogue.TOY_TABLES:
        return toy_frame(name, n_samples, random_state)
    return bundled_frame(name) if name in catalogue.BUNDLED_TABLES else paper_frame(name)


def _assemble(rows: Source, used: dict[Any, Feature], y: Any, sheet: Sheet, scale: bool) -> Table:
    features = list(used.values())
    names = tuple(name for feature in features for name in feature.encoded_names)
    n_rows = len(rows.frame)
    require_memory(8 * n_rows * len(names), f"a table of {n_rows:,} × {len(names):,}", SMALLER)
    X = apply_codings([fit_coding(each, slice(None), scale=scale) for each in features], features)
    X.setflags(write=False)
    summary = [
        f"{rows.name}: {count(n_rows, 'row')}, {count(len(names), 'feature')}.",
        describe_labels(y),
        *describe(features, scale=scale),
        *rows.notes,
    ]
    frame = rows.frame if rows.lines is None else _with_numbers(rows.frame, used)
    return Table(
        X=X,
        y=None if y is None else frozen(y),
        feature_names=names,
        name=rows.name,
        frame=frame,
        index=frame.index,
        summary="\n".join(summary),
        _features=tuple(features),
        _feature_titles=tuple(used),
        _scale=scale,
        _sheet=sheet,
    )


def _with_numbers(frame: pd.DataFrame, used: dict[Any, Feature]) -> pd.DataFrame:
    """Return a file's rows with its numbers as numbers, since a file holds them as text."""
    columns: dict[Any, Any] = {}
    for title, column in frame.items():
        is_numbers = title in used and not (used[title].levels or used[title].has_leading_zeros)
        # A float would change the last digits of a long identifier.
        if is_numbers and not (np.abs(used[title].values) >= 2**53).any():
            values = used[title].values
            is_whole = (values == np.round(values)).all()
            columns[title] = values.astype(np.int64) if is_whole else values
        else:
            cells = cells_of(column)
            whole = None not in cells and as_whole_numbers(cells)
            is_words = any(isinstance(cell, str) for cell in cells)
            columns[title] = whole or (cells if is_words else column)
    return pd.DataFrame(columns, index=frame.index)
