"""What a cell holds: a gap, a number as people write it, a date, or a category."""

import datetime as dt
import numbers
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from alviz._export import Tidied, unescape

# Gaps among numbers. Among words they are values like any other: "None" and "NA" can be classes.
_GAP = re.compile(
    r"n\.?/?a\.?|nan|nat|null|none|nil|missing|unknown|<na>|\\n|[-–—?.]+|#[a-z/0]+[!?]?",
    re.IGNORECASE,
)
# What programs write where there is no value.
NO_VALUE = frozenset(("NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"))
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WHOLE = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,299})(?:[.,]0{1,2})?")
_UNIT = re.compile(r"\s*[$€£¥₹%]\s*")
_NUMBER = {
    point: re.compile(
        rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}})"  # lakhs: 12,34,567
        rf"(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[-+]?[0-9]+)?"
    )
    for point, group in (".,", ",.")
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_ZONE = r"(?: ?(?:z|utc|gmt|(?-i:[A-Z]{2,4}[TZ])))?(?: ?[-+]\d\d?(?::?\d\d)?)?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?)?" + _ZONE
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:(?:t|,? | at ){_TIME})?"
    rf"|\w{{3}} {_MONTH} +\d\d? {_TIME} \d{{4}}|{_TIME}",
    re.IGNORECASE,
)


class Quoted(str):
    """One of NO_VALUE that its file has in quotation marks, and which is therefore a word."""

    __slots__ = ()


def read_cell(cell: Any) -> Any:
    """Return a file's cell tidied. If that changes it, it remembers how it was typed."""
    text = tidy(cell)
    if text is cell or text == cell:
        return cell
    return text if text is None or cell.startswith("'") else Tidied.of(text, cell)


def tidy(cell: Any) -> Any:
    """Return a file's cell without stray spaces or a spreadsheet's guard; None if it is empty."""
    if not isinstance(cell, str):
        return cell
    if cell.isascii() and cell.isprintable() and "'" not in cell:  # nearly all, so kept quick
        return cell.strip() or None
    if cell.startswith("'") and (text := unescape(cell)) != cell:
        return text
    if "\r" in cell:
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", cell.strip().replace("\xa0", " ")) or None


def cells_of(column: "pd.Series[Any]") -> list[Any]:
    """Return a column's values, with None for every kind of empty cell."""
    return [
        None if is_gap or (isinstance(cell, str) and not cell.strip()) else cell
        for cell, is_gap in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def looks_like_gap(cell: Any) -> bool:
    """Tell whether a cell is empty, or one of the usual marks for a missing number."""
    return cell is None or (isinstance(cell, str) and bool(_GAP.fullmatch(cell.strip())))


def as_number(cell: Any, decimal: str) -> float | None:
    """Read a number such as 1,234.5, (12), 12- or 5 %, given the decimal sign, or return None."""
    if not isinstance(cell, str):
        is_real = isinstance(cell, numbers.Real | Decimal) and not isinstance(cell, bool)
        is_huge = isinstance(cell, int) and cell.bit_length() > 1023
        return np.inf if is_huge else float(cell) if is_real else None
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    if len(cell) > 60:
        return None
    text = _UNIT.sub("", unicodedata.normalize("NFKC", cell)).strip().lower()
    text = text.replace("−", "-").replace("–", "-")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return np.inf
    if not _NUMBER[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^-+0-9e{decimal}]", "", text).replace(",", "."))


def is_number(cell: Any) -> bool:
    """Tell whether a cell is a number with either decimal sign."""
    return as_number(cell, ".") is not None or as_number(cell, ",") is not None


def decimal_sign(cells: Iterable[Any]) -> tuple[str | None, str | None]:
    """Return the decimal sign that the cells prove, and a cell such as 1,234 that needs it."""
    proofs: Counter[str] = Counter()
    doubtful = None
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            point, comma = as_number(cell, "."), as_number(cell, ",")
            if (point is None) != (comma is None):
                proofs["," if point is None else "."] += 1
                if proofs.total() == 25:
                    break
            elif point != comma:
                doubtful = doubtful or cell
    return proofs.most_common(1)[0][0] if proofs else None, doubtful


def as_whole_numbers(cells: list[Any]) -> list[int | None] | None:
    """Return the cells as integers if that loses nothing, as it would for "007"."""
    whole: list[int | None] = []
    for cell in cells:
        if cell is None:
            whole.append(None)
        elif not isinstance(cell, bool) and _WHOLE.fullmatch(text := str(cell).strip()):
            whole.append(int(re.split(r"[.,]", text)[0]))
        else:
            return None
    return whole


def is_date(cell: Any) -> bool:
    """Tell whether a cell is a date or a time of day."""
    if isinstance(cell, str):
        return bool(_DATE.fullmatch(cell.strip()))
    return isinstance(cell, dt.date | dt.time | pd.Period)


def is_value(cell: Any) -> bool:
    """Tell whether a cell is a number or a date."""
    return is_number(cell) or is_date(cell)


def is_word(cell: Any) -> bool:
    """Tell whether a cell is text, other than a number, a date or the mark of a gap."""
    return isinstance(cell, str) and not (looks_like_gap(cell) or is_value(cell))


def fold(value: Any) -> str:
    """Return what is left of a name without case, stray spaces or a closing full stop."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    return text.removesuffix(".") or text


def merge_spellings(cells: list[Any]) -> tuple[list[str | None], list[str]]:
    """Give each value its commonest spelling, and say which spellings were replaced."""
    written = [None if cell is None else str(cell).strip() for cell in cells]
    sizes = Counter(text for text in written if text is not None)
    commonest: dict[str, str] = {}
    # Ties go to the plainest spelling, so that the order of the rows does not matter.
    for text in sorted(sizes, key=lambda text: (-sizes[text], text != fold(text), len(text), text)):
        commonest.setdefault(fold(text), text)
    spelling = {text: commonest[fold(text)] for text in sizes}
    merged = [f"{text!r} as {usual!r}" for text, usual in spelling.items() if text != usual]
    return [None if text is None else spelling[text] for text in written], merged
