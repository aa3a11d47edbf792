"""Tables as text: Markdown, and CSV in which a spreadsheet runs no text as a formula."""

import numbers
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

# Apostrophes already there count too, so that taking one off is always the exact inverse.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
_NEGATIVE_NUMBER = re.compile(r"-[.,]?[0-9][0-9., ]*(?:[eE][-+]?[0-9]+|%)?")


class Tidied(str):
    """A cell without its stray spaces and the like, which `to_csv` writes as it was typed."""

    __slots__ = ("as_typed",)
    as_typed: str

    @classmethod
    def of(cls, text: str, as_typed: str) -> "Tidied":
        """Return the text, with a memory of the cell that it came from."""
        tidied = cls(text)
        tidied.as_typed = as_typed
        return tidied


def to_csv(frame: pd.DataFrame, path: str | os.PathLike[str] | None = None) -> str:
    """Return a frame as CSV, and write it to path if one is given.

    Text that would start a formula gets a leading apostrophe, which alviz's loaders take off
    again. The index is written unless it is just 0, 1, 2, ... without a name. The file begins
    with the byte-order mark by which Excel recognises UTF-8; the returned text does not, so
    encode it as "utf-8-sig" for a download.
    """
    is_plain = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    table = frame if is_plain else frame.reset_index(allow_duplicates=True)
    cells = {position: _escaped(column) for position, (_, column) in enumerate(table.items())}
    header = [_escape(str(title)) for title in table.columns]
    text = pd.DataFrame(cells).to_csv(index=False, header=header, lineterminator="\r\n")
    if path is not None:
        _write(Path(path).expanduser(), text.encode("utf-8-sig", errors="replace"))
    return text


def _write(path: Path, content: bytes) -> None:
    is_new = not path.exists()
    try:
        path.write_bytes(content)
    except BaseException:
        if is_new:  # half a file would pass for a whole one, and block another attempt
            path.unlink(missing_ok=True)
        raise


def unescape(cell: str) -> str:
    """Take off the apostrophe that `to_csv` put before a text."""
    return cell.removeprefix(_guard(cell)) if _FORMULA.match(cell) else cell


def _guard(text: str) -> str:
    """Two apostrophes guard a text that ends in one, since '-1' in a file is a quoted value."""
    return "''" if text.endswith("'") else "'"


def _escaped(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype.kind in "biufM":
        return column
    return pd.Series([_escape(cell) for cell in column], column.index, dtype=object)


def _escape(cell: Any) -> Any:
    if isinstance(cell, np.ndarray):  # NumPy would round its numbers, and leave out the middle
        return cell.tolist()
    text = cell.as_typed if isinstance(cell, Tidied) else str(cell)
    if isinstance(cell, numbers.Number) or not _FORMULA.match(text):
        return text if isinstance(cell, str) else cell
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _guard(text) + text


def markdown_section(title: str, caption: str, table: pd.DataFrame) -> str:
    """Return a heading, a caption and the table, whose cells are shown as they are."""
    lines = [[str(cell) for cell in line] for line in [table.columns, *table.to_numpy(object)]]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"### {title}\n\n{caption}\n\n" + "".join(f"| {line} |\n" for line in padded)
