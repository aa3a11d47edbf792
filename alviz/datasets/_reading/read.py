"""Whatever the user passes, as rows with named columns."""

import difflib
import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from alviz._checks import FLATTEN_IMAGES, check_int
from alviz._limits import require_memory
from alviz.datasets._named import catalogue
from alviz.datasets._phrases import listed
from alviz.datasets._reading.decode import OVERRULE, read_lines
from alviz.datasets._reading.delimited import read_delimited
from alviz.datasets._reading.folder import read_folder
from alviz.datasets._reading.json_rows import read_json
from alviz.datasets._reading.layout import unique_title
from alviz.datasets._reading.parquet import parquet_parts, read_parquet
from alviz.datasets._reading.source import (
    FORMATS,
    SMALLER,
    FileOptions,
    Source,
    check_rows,
    check_size,
)

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF document",
    b"\x93NUMPY": "a NumPy file",
}
# How a file begins after blank lines and comments, and what to tell its owner.
_OTHER_TEXT_FORMATS = {
    r"(?i)<!doctype|<html|<\?xml": "a web page or XML. Download the raw file, or export it as CSV.",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull.",
    r"(?i)@relation\s": "in Weka's ARFF format. Save it as CSV in Weka, or pass "
    "pandas.DataFrame(scipy.io.arff.loadarff(path)[0]).",
    r"[-+\d.,]+( +qid:\d+)?( +\d+:[-+\d.eE]+){2}": "in the LIBSVM (SVMlight) format. Read it with "
    "X, y = sklearn.datasets.load_svmlight_file(path), and pass X with label=y.",
    r"__label__[^\s,;|]+ |[^\t\n]*[^\s,;|] +__label__\S+\s*\n": "in fastText's format. Put a tab "
    "between each text and its label, and delete each '__label__'.",
    r"TY  - |PMID- |@[A-Za-z]+\{|FN .*\s+VR \d": "a list of references (RIS, MEDLINE, BibTeX, Web "
    "of Science). Import it into a reference manager such as Zotero, and export it as CSV.",
}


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
    path = _find_path(source, catalogue.CORPORA if of_texts else catalogue.TABLES)
    if parquet_parts(path):
        return _with_titles(read_parquet(path))
    if path.is_dir() and not of_texts:
        raise ValueError(
            f"source {path} is a folder. Give a file; for a folder of texts use alviz.load_corpus."
        )
    rows = read_folder(path, options) if path.is_dir() else _read_file(path, options)
    return rows if rows.lines else _with_titles(rows)


def _find_path(source: str | os.PathLike[str], names: tuple[str, ...]) -> Path:
    """Return source as an existing path, or say which names and files come close."""
    # Unlike Path's methods, os.path raises no error for an unknown ~user or a very long name.
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if source != "" and os.path.exists(path):  # noqa: PTH110
        return path
    neighbours = os.listdir(path.parent) if os.path.isdir(path.parent) else []  # noqa: PTH112, PTH208
    close = difflib.get_close_matches(path.name[:200].lower(), [*names, *neighbours], n=1)
    raise ValueError(
        f"source {listed([str(source)], width=200)} is neither a file nor a data set's name. "
        + (f"Did you mean {close[0]!r}? " if close else "")
        + f"The names are {', '.join(names)}; paths start from {Path.cwd()}."
    )


def _read_file(path: Path, options: FileOptions) -> Source:
    """Return a file's rows. Its first bytes count for more than its extension."""
    _check_options(options)
    name, suffix = path.name, path.suffix.lower()
    try:
        check_size(path.stat().st_size, name)
        with path.open("rb") as file:
            opening = file.read(16)
        if opening.startswith(b"PK\x03\x04"):
            from alviz.datasets._reading.workbook import read_workbook  # openpyxl is slow to import

            return read_workbook(path, options)
        if opening.startswith(b"PAR1"):
            return read_parquet(path)
        for magic, kind in _OTHER_FORMATS.items():
            if opening.startswith(magic):
                raise ValueError(f"{name} is {kind}. Unpack it, or save it as {FORMATS}.")
        lines, guess = read_lines(path, name, options.encoding)
    except OSError as error:
        raise ValueError(
            f"Cannot read {path}: {error.strerror}. Check its permissions, and close it elsewhere."
        ) from error
    if options.separator is None:
        _refuse_other_text_formats(lines, name)
    if suffix in _JSON_SUFFIXES or (lines and lines[0].startswith(('{"', '[{"'))):
        try:
            source = read_json(lines, name)
        except RecursionError:
            raise ValueError(f"{name} is nested too deeply. Give flat objects.") from None
    else:
        source = read_delimited(lines, name, options, may_be_prose=suffix not in (".csv", ".tsv"))
    if guess:
        source.warn(f"{guess} {OVERRULE}")
    return source


def _refuse_other_text_formats(lines: list[str], name: str) -> None:
    content = (line for line in lines if line.strip() and not line.startswith(("%", "#")))
    opening = (next(content, "") + next(content, "")).lstrip()[:20_000]
    for pattern, verdict in _OTHER_TEXT_FORMATS.items():
        if re.match(pattern, opening):
            raise ValueError(f"{name} is {verdict}")


def _check_options(options: FileOptions) -> None:
    separator = options.separator
    if separator is not None and (
        not isinstance(separator, str) or len(separator) > 1 or separator in ('"', "\n", "\r")
    ):
        raise ValueError(
            f"separator must be one character such as ';', or '' for none, not {separator!r}."
        )
    if not isinstance(options.header, bool | None):
        check_int(options.header, "header (a line, counting from 1, or False)", low=1)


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
