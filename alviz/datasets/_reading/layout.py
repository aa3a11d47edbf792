"""Find the table in a sheet of cells: under titles, above totals, with or without a header."""

import itertools
import re
from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from alviz.datasets._phrases import count, listed
from alviz.datasets._reading.cells import as_whole_numbers, fold, is_value, is_word
from alviz.datasets._reading.source import KNOWN_NAMES, FileOptions, Source

_TOTAL = re.compile(r"(?:grand |sub)?totals?|sum|summe|gesamt|totaal|totale|average|mean|合计|合計")
_UNIT = re.compile(r"\(.*\)|\[.*\]")
_SAMPLE = 200
_MAX_TITLE_ROWS = 40


class Row(NamedTuple):
    """Cells, None where empty, and the line or sheet row on which they start."""

    line: int
    cells: list[Any]

    @property
    def filled(self) -> list[int]:
        """The positions of the cells that are not empty."""
        return [position for position, cell in enumerate(self.cells) if cell is not None]

    def at(self, position: int) -> Any:
        """Return a cell; those past the row's end are empty."""
        return self.cells[position] if position < len(self.cells) else None


def names_a_column(cells: list[Any], options: FileOptions) -> bool:
    """Tell whether a cell is a usual column name, or one that the user asked for."""
    names = KNOWN_NAMES | set(map(fold, options.column_names))
    return any(isinstance(cell, str) and fold(cell) in names for cell in cells)


def find_table(
    all_rows: list[Row], name: str, options: FileOptions, separator: str | None = None
) -> Source:
    """Return the table's rows under their column names."""
    rows = [row for row in all_rows if row.cells.count(None) < len(row.cells)]
    if not rows:
        raise ValueError(f"{name} is empty. Check that it was saved or exported in full.")
    after_blank = {
        row.line
        for above, row in itertools.pairwise(all_rows[:_SAMPLE] + all_rows[-_SAMPLE:])
        if not above.filled
    }
    start, has_header = _find_start(rows, after_blank, name, options)
    notes = [f"Skipped {count(start, 'title row')} above the table."] if start else []
    header, body = rows[start], rows[start + has_header :]
    if has_header:
        body = _without_extra_headers(header, body, notes)
    body = _without_footer(header, body, after_blank, notes)
    if not body:
        raise ValueError(
            f"{name} has column names ({listed(filter(None, header.cells))}) but no rows. "
            "Check that it was exported in full; if that line is data, pass header=False."
        )
    if separator:
        header = _check_widths(header, body, name, separator, notes)
    frame = _as_frame(header.cells if has_header else [], body)
    last_named = header.filled[-1]
    spilt = [row.line for row in body if any(row.cells[last_named + 1 :])]
    if has_header and 0 < len(spilt) < len(body) / 4:
        notes.append(f"Lines with cells beyond the named columns: {listed(spilt, 5)}.")
    if has_header and options.header is None and not names_a_column(header.cells, options):
        notes.append(f"Line {header.line} names the columns; if it is data, pass header=False.")
    if not has_header:
        notes.append(
            f"Line {header.line} is read as data; if it names the columns, "
            f"pass header={header.line}."
        )
    return Source(name, frame, notes, [row.line for row in body], separator, has_header)


def _find_start(
    rows: list[Row], after_blank: set[int], name: str, options: FileOptions
) -> tuple[int, bool]:
    """Return the position of the table's first row, and whether that is a header."""
    if not isinstance(options.header, bool | None):
        lines = [row.line for row in rows]
        if options.header not in lines:
            raise ValueError(
                f"header={options.header} names a line of {name} that is empty or does not exist. "
                "Give the line of the column names, counting from 1, or False if there is none."
            )
        return lines.index(options.header), True
    if options.header is not False and _has_two_headers(rows):
        return 0, True
    top = rows[:_SAMPLE]
    later = top[len(top) // 2 :]  # these show what a row of data looks like
    numeric = [c for c in range(len(top[-1].cells)) if _holds_values(later, c)]
    # First pass over the lines that cannot be rows of this table.
    first = 0
    for row, below in itertools.pairwise(top[:_MAX_TITLE_ROWS]):
        is_detail = len(row.filled) == 2 and str(row.at(0)).endswith(":")
        is_apart = below.line in after_blank and len(row.filled) < len(below.filled)
        is_lone = len(row.filled) == 1 < len(top[-1].cells) and is_word(row.at(0))
        cannot_be_row = len(row.cells) == 1 or 0 in numeric
        is_over_header = len(below.filled) > 1 and _may_be_header(below, top[first + 2 :], numeric)
        if not (is_detail or is_apart or (is_lone and (cannot_be_row or is_over_header))):
            break
        first += 1
    # Details of the export, or group names, can stand above a row that shows itself as the header.
    for start in reversed(range(first, min(len(top), _MAX_TITLE_ROWS))):
        row, above = top[start], top[first:start]
        is_named = names_a_column(_cells_unlike_those_below(row, top[start + 1 :]), options)
        is_sure = is_named or any(is_word(row.at(column)) for column in numeric)
        is_words = all(is_word(row.cells[column]) for column in row.filled)
        is_wider = all(len(other.filled) < len(row.filled) for other in above)
        is_table = any(is_value(o.at(0)) or names_a_column(o.cells, options) for o in above)
        is_second = is_named and len(above) == 1
        is_apart = len(above) < 5 and not is_table and (row.line in after_blank or is_second)
        if is_sure and (not above or (is_words and (is_wider or is_apart))):
            return start, options.header is not False
    has_header = _may_be_header(top[first], top[first + 1 :], numeric)
    return first, has_header if options.header is None else options.header


def _cells_unlike_those_below(row: Row, below: list[Row]) -> list[Any]:
    others = [other for other in below if other.cells != row.cells]
    return [
        row.cells[position]
        for position in row.filled
        if not any(other.at(position) == row.cells[position] for other in others)
    ]


def _may_be_header(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Judge a first row that has no known name, and no word above a column of numbers."""
    if values := [row.at(position) for position in numeric if row.at(position) is not None]:
        whole = [n for n in as_whole_numbers(values) or [] if n is not None]
        counts_up = len(whole) > 1 and whole == list(range(whole[0], whole[0] + len(whole)))
        # Years do, and so do the names that pandas gives to an array's columns.
        is_like_data = len(whole) < 4 and bool(below and as_whole_numbers(below[0].cells))
        return counts_up and (1900 <= whole[0] <= 2100 or (whole[0] == 0 and not is_like_data))
    if len(row.filled) == 1 and not numeric:
        return len(str(row.cells[row.filled[0]]).split()) <= 2 and len(str(row.cells)) < 30
    return len(_cells_unlike_those_below(row, below)) == len(row.filled)


def _has_two_headers(rows: list[Row]) -> bool:
    """Tell whether a survey's questions stand over a row of their options or kinds of answer."""
    if len(rows) < 3 or rows[0].at(0) is None or rows[1].at(0) is not None:
        return False
    questions, options, *answers = rows[:_SAMPLE]
    is_words = all(is_word(row.cells[column]) for row in rows[:2] for column in row.filled)
    is_known = any(cell in ("Response", "Open-Ended Response") for cell in options.cells)
    fills_gaps = any(questions.at(column) is None for column in options.filled)
    is_numbered = all(is_value(row.at(0)) for row in answers)
    return is_words and is_numbered and len(questions.filled) > 1 and (is_known or fills_gaps)


def _without_extra_headers(header: Row, body: list[Row], notes: list[str]) -> list[Row]:
    kept = [row for row in body if row.cells != header.cells]
    if len(kept) < len(body):
        notes.append(f"Skipped {count(len(body) - len(kept), 'repeat')} of the header.")
    n_rows = _n_describing_rows(kept) if len(header.filled) > 1 else 0
    if _has_two_headers([header, *kept[:_SAMPLE]]):
        # An option under no question of its own names its column.
        pairs = itertools.zip_longest(header.cells, kept[0].cells)
        header.cells[:], n_rows = [question or option for question, option in pairs], 1
    if n_rows:
        lines = listed(row.line for row in kept[:n_rows])
        notes.append(f"Skipped the lines that describe the columns: {lines}.")
    return kept[n_rows:]


def _n_describing_rows(body: list[Row]) -> int:
    """Count the rows of units, dashes, questions or import codes that cannot be data."""
    for position, row in enumerate(body[:2]):
        if all(str(row.cells[column]).startswith('{"ImportId"') for column in row.filled):
            return position + 1
    if len(body) < 3:
        return 0
    cells = {column: str(body[0].cells[column]) for column in body[0].filled}
    if len(cells) > 1 and all(set(cell) <= set("-=:+ ") for cell in cells.values()):
        return 1
    if not all(is_word(cell) or cell == "-" for cell in cells.values()):
        return 0
    n_misplaced = sum(is_word(cells[c]) and _holds_values(body[1:_SAMPLE], c) for c in cells)
    n_words = sum(cell != "-" and not _UNIT.fullmatch(cell) for cell in cells.values())
    is_distinct = len(set(cells.values())) == len(cells)
    return int(n_misplaced >= max(1, n_words) or (n_misplaced > 1 and is_distinct))


def _holds_values(rows: list[Row], column: int) -> bool:
    """Tell whether a column has numbers or dates and no word, so that a word cannot be its data."""
    cells = [row.at(column) for row in rows]
    return any(map(is_value, cells)) and not any(map(is_word, cells))


def _without_footer(
    header: Row, body: list[Row], after_blank: set[int], notes: list[str]
) -> list[Row]:
    while len(body) > 2 and len(header.filled) > 1:
        last, above = body[-1], body[-_SAMPLE:-1]
        words = [position for position in last.filled if is_word(last.cells[position])]
        if len(words) != 1:
            break
        word, cells = last.cells[words[0]], [row.at(words[0]) for row in above]
        is_prose = sum(len(str(cell).split()) for cell in cells) >= 3 * len(cells)
        is_total = _TOTAL.fullmatch(fold(word).rstrip(":")) and word not in cells
        full = [row for row in above if len(row.filled) > 1]  # not the other remarks
        is_misplaced = _holds_values(full[:-1], words[0])  # the last may be a total
        if len(last.filled) == 1:
            is_apart = last.line in after_blank and len(above[-1].filled) > 2 and not is_prose
            if not (is_misplaced or is_apart or word == "```"):  # as when copied from a chat
                break
        elif not is_total:
            break
        elif is_prose or (fold(word) in ("average", "mean") and not is_misplaced):
            notes.append(f"Line {last.line} ({word!r}) is read as a row; delete it if it sums up.")
            break
        notes.append(f"Skipped line {last.line} ({listed([word])}) below the table.")
        body = body[:-1]
    return body


def _check_widths(header: Row, body: list[Row], name: str, separator: str, notes: list[str]) -> Row:
    """Refuse a row whose cells have slipped sideways."""
    width = len(header.cells)
    is_one_short = all(len(row.cells) == width + 1 for row in body)
    if separator != "," and is_one_short and any(row.at(width) is not None for row in body):
        return Row(header.line, [None, *header.cells])  # R gives its row names no heading
    # Where every line ends in a separator, one cell too many shows only in the count.
    has_spare = header.cells[-1] is None
    widths = Counter(len(row.cells) for row in body)
    for row in body:
        n_cells = len(row.cells)
        is_odd = n_cells > width and (has_spare or widths[width] > len(body) / 2)
        if n_cells > width and (row.filled[-1] >= width or (is_odd and row.cells[width - 1])):
            raise ValueError(
                f"{name}, line {row.line}, has {n_cells} cells but line {header.line} has {width}. "
                f"Put quotation marks around cells that contain {separator!r}, and double those "
                "within. If the file was misjudged, pass separator= or header= (a line's number)."
            )
    if short := [row.line for row in body if len(row.cells) <= header.filled[-1]]:
        notes.append(f"Lines that end early, with the rest taken as empty: {listed(short, 5)}.")
    return header


def _as_frame(titles: list[Any], body: list[Row]) -> pd.DataFrame:
    columns: dict[str, pd.Series[Any]] = {}
    for title, *cells in itertools.zip_longest(titles, *(row.cells for row in body)):
        if title is None and cells.count(None) == len(cells):
            continue
        text = f"column {len(columns) + 1}" if title is None else " ".join(str(title).split())
        columns[unique_title(text, columns)] = pd.Series(cells, dtype=object)
    return pd.DataFrame(columns)


def unique_title(title: Any, taken: Any) -> Any:
    """Add a number to a column's name if another column has it already."""
    candidates = itertools.chain([title], (f"{title} ({n})" for n in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)
