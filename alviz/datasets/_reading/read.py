"""Whatever the user passes, as rows with named columns."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from alviz._checks import FLATTEN_IMAGES
from alviz._limits import require_memory
from alviz.datasets._named import catalogue
from alviz.datasets._reading.files import find_path, read_file
from alviz.datasets._reading.folder import read_folder
from alviz.datasets._reading.layout import unique_title
from alviz.datasets._reading.parquet import parquet_parts, read_parquet
from alviz.datasets._reading.source import SMALLER, FileOptions, Source, check_rows


def read_source(source: Any, options: FileOptions, *, of_texts: bool = False) -> Source:
    """Return the rows of a file, a frame, a list or a matrix, or of a folder of texts."""
    if isinstance(source, Source):
        return source
    if not isinstance(source, str | os.PathLike):
        rows = _with_titles(Source("corpus" if of_texts else "table", _as_frame(source, of_texts)))
        rows.has_header = not of_texts or any(isinstance(title, str) for title in rows.frame)
        return rows
    if source in (catalogue.TABLES if of_texts else catalogue.CORPORA):
        kind = "table" if of_texts else "corpus"
        raise ValueError(f"source {source!r} is a {kind}. Load it with alviz.load_{kind}.")
    path = find_path(source, catalogue.CORPORA if of_texts else catalogue.TABLES)
    if parquet_parts(path):
        return _with_titles(read_parquet(path))
    if path.is_dir() and not of_texts:
        raise ValueError(
            f"source {path} is a folder. Give a file; for a folder of texts use alviz.load_corpus."
        )
    rows = read_folder(path, options) if path.is_dir() else read_file(path, options)
    return rows if rows.lines else _with_titles(rows)


def _as_frame(source: Any, of_texts: bool) -> pd.DataFrame:
    if shape := getattr(source, "shape", None):
        check_rows(shape[0], "source")
        if len(shape) > 2:
            raise ValueError(f"source has the shape {shape}. {FLATTEN_IMAGES}")
        if not of_texts:
            what = f"a dense table of the shape {shape}"
            require_memory(32 * math.prod(shape), what, f"{SMALLER} For words, use load_corpus.")
    if sparse.issparse(source):
        source = source.toarray()
    if hasattr(source, "to_pandas"):
        is_arrow = type(source).__module__.startswith(("polars", "pyarrow"))
        source = source.to_pandas(integer_object_nulls=True) if is_arrow else source.to_pandas()
    remedy = "Give a name, a path, a DataFrame, a list of rows or texts, or a matrix."
    is_unordered = of_texts and isinstance(source, set | frozenset)
    if not isinstance(source, Iterable) or isinstance(source, bytes) or is_unordered:
        raise ValueError(f"source cannot be a {type(source).__name__}. {remedy}")
    if not hasattr(source, "shape") and not isinstance(source, Mapping):
        source = list(source)
        if not of_texts and any(isinstance(row, str) for row in source):
            raise ValueError("source is a list of texts. Load it with alviz.load_corpus.")
        widths = {len(row) for row in source if isinstance(row, list | tuple | np.ndarray)}
        if not of_texts and len(widths) > 1:
            raise ValueError(f"The rows of source differ in length. {remedy}")
    is_untyped = of_texts and not hasattr(source, "shape")
    try:
        frame = pd.DataFrame(source, dtype=object if is_untyped else None)
        typed = frame.infer_objects() if is_untyped else frame
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"source is not a table ({error}). {remedy}") from error
    if of_texts and frame.shape[1] == 1 and any(isinstance(cell, str) for cell in frame.iloc[:, 0]):
        is_titled = isinstance(source, pd.DataFrame | Mapping)
        return frame if is_titled else frame.set_axis(["text"], axis=1)
    return typed


def _with_titles(rows: Source) -> Source:
    """Give the rows a copy of their frame, in which every column has a name of its own."""
    frame = rows.frame
    if 0 in frame.shape:
        raise ValueError(f"source has the shape {frame.shape}. Give at least one row and column.")
    check_rows(len(frame), "source")
    titles: dict[Any, None] = {}
    for title in frame.columns:
        flat = " ".join(map(str, title)).strip() if isinstance(title, tuple) else title
        titles[unique_title(flat, titles)] = None
    rows.frame = frame.copy().set_axis(list(titles), axis="columns")
    return rows
