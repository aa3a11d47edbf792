"""Delimited text as rows of cells."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from alviz._limits import require_memory
from alviz.datasets._reading.cells import NO_VALUE, Quoted, is_number, looks_like_gap, read_cell
from alviz.datasets._reading.layout import Row, find_table, names_a_column
from alviz.datasets._reading.source import SMALLER, FileOptions, Source, check_rows

_SEPARATORS = ("\t", ";", "|", ",")  # ties go to the first: commas also occur in numbers and prose
_SPACES = " "
_BYTES_PER_CELL, _BYTES_PER_LINE = 100, 250  # at the peak of loading, beside the text itself


def read_delimited(
    lines: list[str], name: str, options: FileOptions, *, may_be_prose: bool
) -> Source:
    """Return the table in the lines, and empty their list to free its memory."""
    separator = options.separator
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)):
        lines[0], separator = "\n", separator or declared[1]
    limit = csv.field_size_limit(2**31 - 1)
    try:
        if separator is None:
            separator = _find_separator(lines[:1000], options, may_be_prose)
        n_cells = len(lines) + (sum(line.count(separator) for line in lines) if separator else 0)
        n_bytes = sum(map(sys.getsizeof, lines)) + _BYTES_PER_LINE * len(lines)
        require_memory(n_bytes + _BYTES_PER_CELL * n_cells, f"reading {name}", SMALLER)
        if is_prose := may_be_prose and not separator:
            rows = [Row(n, [read_cell(line.rstrip("\r\n"))]) for n, line in enumerate(lines, 1)]
        else:
            records = _records(lines, separator, name, _find_quote(lines[:1000], separator))
            rows = [Row(number, list(map(read_cell, cells))) for number, cells in records]
    finally:
        csv.field_size_limit(limit)
    check_rows(len(rows) - 1, name)
    quotes_text = bool(lines and re.fullmatch(r'("[^"]*"\W?)+\s*', lines[0]))
    lines.clear()
    if is_prose and options.header is None:
        first = next((row.cells for row in rows if row.filled), [])
        options = FileOptions(header=names_a_column(first, options))
    source = find_table(rows, name, options, separator or None)
    source.quotes_text = quotes_text
    if rows[-1].line != len(rows):
        numbers = {row.line: number for number, row in enumerate(rows, 1)}
        source.sheet_rows = [numbers[line] for line in source.lines or ()]
    return source


def _find_quote(lines: list[str], separator: str | None) -> str:
    """Take apostrophes as the quotation marks only if nothing else makes the rows equally wide."""
    usual, other = (
        {len(cells) for _, cells in _records(lines, separator, None, quote) if cells}
        for quote in "\"'"
    )
    return "'" if len(usual) > 1 and other == {min(usual)} else '"'


def _records(
    lines: list[str], separator: str | None, name: str | None, quote: str = '"'
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with its line number. Without a name for the error, never fail."""
    delimiter = separator or "\x1f"  # csv needs one, and this never occurs in text
    n_tabs = Counter(line.count("\t") for line in lines[:1000] if "\t" in line).most_common(1)
    is_spaced = separator == _SPACES or any(f'{delimiter} "' in line for line in lines)
    start = 0
    while start < len(lines):
        first = start
        rest = (lines[number] for number in range(first, len(lines)))
        if separator == _SPACES:
            rest = (line.strip().removeprefix("# ") for line in rest)  # as NumPy marks a header
        reader = csv.reader(
            rest, delimiter=delimiter, quotechar=quote, skipinitialspace=is_spaced, strict=True
        )
        try:
            for cells in reader:
                end = first + reader.line_num
                if separator == "\t" and end > start + 1 and n_tabs:
                    spanned = (line for line in lines[start:end] if line.strip())
                    if all(line.count("\t") == n_tabs[0][0] for line in spanned):
                        raise csv.Error  # these are whole rows, between two stray quotation marks
                yield start + 1, _mark_quoted(cells, "".join(lines[start:end]), reader.dialect)
                start = end
        except csv.Error:
            line = lines[start].rstrip("\r\n")
            # Files with tabs often have no quoting, and "Great" film,pos has none either.
            if name and separator not in ("\t", None, "") and line.count('"') % 2:
                raise ValueError(
                    f"{name}, line {start + 1}: a quotation mark opens a cell and does not close "
                    'it. Close it, and write a quotation mark within a cell twice ("").'
                ) from None
            yield start + 1, line.split(delimiter)
            start += 1


def _mark_quoted(cells: list[str], record: str, dialect: Any) -> list[str]:
    """Tell "NA" from NA, which the csv module does not, by reading the record again without it."""
    for mark in NO_VALUE.intersection(cells):
        if f'"{mark}"' in record:
            again = next(csv.reader([record.replace(f'"{mark}"', '"?"')], dialect))
            cells = [Quoted(c) if c == mark != a else c for c, a in zip(cells, again, strict=False)]
    return cells


def _find_separator(lines: list[str], options: FileOptions, may_be_prose: bool) -> str | None:
    """Choose the separator that cuts the most rows into the same number of cells."""
    used = [line.strip() for line in lines if line.strip()]
    if not used:
        return None
    best, best_share, best_is_named = None, 0.0, False
    for separator in _SEPARATORS:
        rows = [cells for _, cells in _records(lines, separator, None) if "".join(cells).strip()]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        if not widths:
            continue
        share = max(widths.values()) / len(rows)
        is_named = any(
            names_a_column(cells, options) and len(cells) > 1 and max(map(len, cells)) < 40
            for cells in rows[: 1 if may_be_prose and share < 0.6 else 20]
        )
        starts_wide = len(rows[0]) > 1
        if may_be_prose and separator != "\t":
            has_numbers = any(map(is_number, rows[-1]))
            is_tight = not any(f"{separator} " in line for line in used[-3:])
            is_table = share >= 0.6 and (is_named or has_numbers or (is_tight and share > 0.9))
        else:
            is_table = share >= 0.5 or is_named or starts_wide
        if is_table and share > best_share:
            best, best_share, best_is_named = separator, share, is_named
    if best and not best_is_named and best not in used[0]:
        # One column under its name, of prose or of numbers with decimal commas.
        is_numbers = all(map(is_number, used[1:]))
        is_prose = (
            best == ","
            and bool(lines[1].strip())
            and not any(re.search(r",(?! [^\W\d])", line) for line in used)
        )
        if is_numbers or is_prose or names_a_column([used[0].strip('"')], options):
            return None
    if best is None and _is_spaced_table(used):
        return _SPACES
    return best


def _is_spaced_table(lines: list[str]) -> bool:
    """Tell whether spaces separate cells that are mostly numbers, gaps or quoted, as R writes."""
    rows = [re.findall(r'"[^"]*"|\S+', line) for line in lines[len(lines) // 2 :]]
    if any(len(row) != len(rows[0]) or len(row) < 2 for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    n_values = sum(is_number(cell) or looks_like_gap(cell) or cell[0] == '"' for cell in cells)
    return 2 * n_values > len(cells) and any(map(is_number, cells))
