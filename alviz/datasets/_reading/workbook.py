"""Excel workbooks."""

import warnings
import zipfile
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from alviz._limits import require_memory
from alviz.datasets._phrases import listed
from alviz.datasets._reading.cells import read_cell
from alviz.datasets._reading.layout import Row, find_table
from alviz.datasets._reading.source import FORMATS, SMALLER, FileOptions, Source, check_size

_Places = set[tuple[str, int, int]]  # each a sheet's title, a row and a column


def read_workbook(path: Path, options: FileOptions) -> Source:
    """Return the table on the chosen sheet, or on the only sheet that has one."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile as error:
        raise _not_a_workbook(path, error) from error
    check_size(unpacked, f"{path.name}, unpacked,")
    require_memory(5 * unpacked, f"reading {path.name}", SMALLER)
    try:
        # openpyxl gives either the formulas or their values, so a book with formulas is read twice.
        sheets, unsaved = _read_sheets(path, options.sheet, set())
        if unsaved:
            sheets.clear()
            sheets, unsaved = _read_sheets(path, options.sheet, unsaved)
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise _not_a_workbook(path, error) from error
    if not sheets:
        raise ValueError(
            f"{path.name} has no sheet that can be read, as happens with Excel's Strict Open XML. "
            "Save it as an ordinary Excel Workbook (.xlsx), or as CSV."
        )
    title = options.sheet or _choose_sheet(sheets, path.name)
    if title not in sheets:
        raise ValueError(f"sheet={title!r} is not in {path.name}. Choose from {listed(sheets)}.")
    source = find_table(sheets[title], path.name, options, separator="")
    if len(sheets) > 1:
        source.notes.append(f"Read the sheet {title!r}; choose another with sheet=.")
    if places := sorted(place[1:] for place in unsaved if place[0] == title):
        cells = (f"{get_column_letter(column)}{line}" for line, column in places)
        source.warn(
            f"In {path.name}, the formulas in {listed(cells, 3, quote=False)} have no saved value "
            "and are read as empty. Open the file in a spreadsheet and save it again."
        )
    return source


def _read_sheets(
    path: Path, wanted: str | None, formulas: _Places
) -> tuple[dict[str, list[Row]], _Places]:
    """Return each sheet's rows, and the formulas whose value is not among them.

    Saved values are read only if the places of the formulas are given.
    """
    sheets: dict[str, list[Row]] = {}
    lacking = set()
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
        book = openpyxl.load_workbook(file, read_only=True, data_only=bool(formulas))
        for sheet in book.worksheets:
            rows = sheets[sheet.title] = []
            if sheet.title == wanted or (wanted is None and sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some exporters state them wrongly
                for line, cells in enumerate(sheet.iter_rows(), 1):
                    rows.append(Row(line, [_as_typed(cell) for cell in cells]))
                    for column, cell in enumerate(cells, 1):
                        # A formula whose saved value is the empty text has the type "str".
                        is_blank = cell.value is None and cell.data_type != "str"
                        place = sheet.title, line, column
                        if cell.data_type == "f" or (is_blank and place in formulas):
                            lacking.add(place)
    return sheets, lacking


def _as_typed(cell: Any) -> Any:
    """Return a cell's value. A postcode is stored as a number, with a format such as 00000."""
    value = cell.value
    if isinstance(value, str):
        return read_cell(unescape(value))
    if type(value) is int and set(digits := cell.number_format) == {"0"} and len(digits) > 3:
        return str(value).zfill(len(digits))
    return value


def _not_a_workbook(path: Path, error: Exception) -> ValueError:
    return ValueError(
        f"{path.name} is damaged, or an archive but not an xlsx workbook ({error}). "
        f"Unpack it, or save it as {FORMATS}."
    )


def _choose_sheet(sheets: dict[str, list[Row]], name: str) -> str:
    """Take the one sheet with a table, if the others hold no more than a few notes."""
    sizes = {
        title: [len(row.filled) for row in rows if row.filled] for title, rows in sheets.items()
    }
    largest = max(sizes, key=lambda title: sum(sizes[title]))
    rivals = [
        title
        for title, widths in sizes.items()
        if len(widths) > 30 or (len(widths) > 1 and 2 * sum(widths) > sum(sizes[largest]))
    ]
    if len(rivals) > 1:
        raise ValueError(
            f"{name} has tables on several sheets: {listed(rivals)}. "
            f"Choose one, as in sheet={largest!r}, or save it as a file of its own."
        )
    return largest
