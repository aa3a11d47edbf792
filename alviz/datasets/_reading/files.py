"""Read a file, whatever its format."""

import difflib
import os
import re
import warnings
from pathlib import Path

import pandas as pd

from alviz._checks import check_int
from alviz._limits import require_memory
from alviz.datasets._phrases import listed
from alviz.datasets._reading.decode import read_lines
from alviz.datasets._reading.delimited import read_rows
from alviz.datasets._reading.json_rows import read_json
from alviz.datasets._reading.layout import find_table, names_a_column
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
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}
# How the first line that is no comment begins, the format, and how to convert it.
_OTHER_TEXT_FORMATS = (
    (
        r"(?i)\s*@relation\s",
        "Weka's ARFF",
        "Save it as CSV in Weka, or pass pandas.DataFrame(scipy.io.arff.loadarff(path)[0]).",
    ),
    (
        r"[-+\d.,]+( +qid:\d+)?( +\d+:[-+\d.eE]+){2}",
        "the LIBSVM (SVMlight)",
        "Read it with X, y = sklearn.datasets.load_svmlight_file(path), and pass X with label=y.",
    ),
    (
        r"__label__[^\s,;|]+ ",
        "fastText's",
        "Replace the first space of each line with a tab, and delete each '__label__'.",
    ),
    (
        r"TY  - |PMID- |@[A-Za-z]+\{",
        "a reference manager's (RIS, MEDLINE or BibTeX)",
        "Import it into a reference manager such as Zotero, and export it as CSV.",
    ),
)


def find_path(source: str | os.PathLike[str], names: tuple[str, ...]) -> Path:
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


def read_file(path: Path, options: FileOptions) -> Source:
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
            return _read_parquet(path)
        for magic, kind in _OTHER_FORMATS.items():
            if opening.startswith(magic):
                raise ValueError(f"{name} is {kind}. Unpack it, or save it as {FORMATS}.")
        lines, warning = read_lines(path, name, options.encoding)
    except OSError as error:
        raise ValueError(
            f"Cannot read {path}: {error.strerror}. Check its permissions, and close it elsewhere."
        ) from error
    if warning:
        warnings.warn(warning, stacklevel=4)
    is_json = suffix in _JSON_SUFFIXES or (lines and lines[0].startswith(('{"', '[{"')))
    _blank_code_fence(lines)
    if is_json:
        source = read_json(lines, name)
    else:
        if options.separator is None:
            _refuse_other_text_formats(lines, name)
        may_be_prose = suffix not in (".csv", ".tsv")
        rows, separator = read_rows(lines, name, options, may_be_prose=may_be_prose)
        del lines
        first = next((row for row in rows if row.filled), None)
        if may_be_prose and separator is None and first and options.header is None:
            options = FileOptions(header=names_a_column(first.cells, options))
        source = find_table(rows, name, options, separator)
        if rows[-1].line != len(rows):
            numbers = {row.line: number for number, row in enumerate(rows, 1)}
            source.sheet_rows = [numbers[line] for line in source.lines or ()]
    source.notes[:0] = [warning] if warning else []
    return source


def _blank_code_fence(lines: list[str]) -> None:
    """Blank out the Markdown fence around a table that was copied from a chat or a page."""
    first, last = (
        next((number for number in order if lines[number].strip()), None)
        for order in (range(len(lines)), reversed(range(len(lines))))
    )
    if (
        first is not None
        and last
        and lines[first].startswith("```")
        and lines[last].strip() == "```"
    ):
        lines[first] = lines[last] = "\n"


def _refuse_other_text_formats(lines: list[str], name: str) -> None:
    content = (line for line in lines if line.strip() and not line.startswith(("%", "#")))
    first = next(content, "")[:2000]
    for pattern, kind, remedy in _OTHER_TEXT_FORMATS:
        if re.match(pattern, first):
            raise ValueError(f"{name} is in {kind} format, which alviz does not read. {remedy}")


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


def _read_parquet(path: Path) -> Source:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ValueError(
            f"{path.name} is a Parquet file, which needs pyarrow: pip install pyarrow."
        ) from error
    try:
        metadata = pyarrow.parquet.read_metadata(path)
        check_rows(metadata.num_rows, path.name)
        unpacked = sum(
            metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)
        )
        n_cells = metadata.num_rows * metadata.num_columns
        require_memory(5 * max(unpacked, 8 * n_cells), f"reading {path.name}", SMALLER)
        return Source(path.name, pd.read_parquet(path))
    except pyarrow.ArrowException as error:
        raise ValueError(f"{path.name} is damaged ({error}). Export it again.") from error
