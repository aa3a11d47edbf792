"""The user's rows on their way in, the options for reading them, and the limits on their size."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from alviz._limits import format_size

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
FORMATS = "CSV, TSV, delimited .txt, xlsx, JSON Lines or Parquet"
SMALLER = "Load a sample of the rows, or only the columns that you need."

# Column names that say what a column is for; the first of each kind leave no doubt.
TEXT_NAMES = ("text", "texts")
LIKELY_TEXT_NAMES = (
    *("body", "comment", "comments", "content", "description", "document", "message"),
    *("review", "reviews", "sentence", "ticket", "tweet"),
)
LABEL_NAMES = ("label", "labels", "class", "target")
LIKELY_LABEL_NAMES = ("y", "diagnosis", "outcome", "sentiment", "species")
LIKELY_TOPIC_NAMES = ("category", "intent", "topic")
ANY_LABEL_NAMES = {*LABEL_NAMES, *LIKELY_LABEL_NAMES, *LIKELY_TOPIC_NAMES}
KNOWN_NAMES = {"id", *TEXT_NAMES, *LIKELY_TEXT_NAMES, *ANY_LABEL_NAMES} - {"y"}  # often for "yes"


@dataclass(frozen=True)
class FileOptions:
    """What the user said about a file; None leaves it to be found out."""

    encoding: str | None = None
    separator: str | None = None
    header: int | bool | None = None
    sheet: str | None = None
    column_names: tuple[str, ...] = ()  # those the user asked for, which help to find the header


@dataclass
class Source:
    """Rows with named columns, and notes for the summary."""

    name: str
    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    lines: list[int] | None = None  # for a file, where each row starts
    separator: str | None = None  # "" for a workbook
    has_header: bool = True
    sheet_rows: list[int] | None = None  # a spreadsheet's numbers, if cells run over several lines
    folder: Path | None = None  # if each row is one of its files
    quotes_text: bool = False  # whether every text is in quotation marks, as R writes them

    def warn(self, note: str) -> None:
        """Note something that may well be wrong, and say it at once too."""
        self.notes.append(note)
        warnings.warn(note, stacklevel=5)

    def place(self, position: int) -> str:
        """Say where the user finds a row."""
        return f"row {position}" if self.lines is None else f"line {self.lines[position]}"


def check_rows(n_rows: int, name: str) -> None:
    """Refuse more than MAX_ROWS rows."""
    if n_rows > MAX_ROWS:
        raise ValueError(
            f"{name} has more than the limit of {MAX_ROWS:,} rows. Load a sample of the rows."
        )


def check_size(n_bytes: int, name: str) -> None:
    """Refuse more than MAX_FILE_BYTES."""
    if n_bytes > MAX_FILE_BYTES:
        raise ValueError(
            f"{name} holds {format_size(n_bytes)}, over the limit of "
            f"{format_size(MAX_FILE_BYTES)}. {SMALLER}"
        )
