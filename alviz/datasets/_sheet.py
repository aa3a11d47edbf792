"""The user's rows as she has them, so that whatever she downloads matches her own sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Ints
from alviz.datasets._reading.cells import as_whole_numbers, cells_of
from alviz.datasets._reading.layout import unique_title

_IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|guid))$|[a-z](?:ID|Id)$")


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows behind a `Table` or a `Corpus`, and what each column is for."""

    cells: pd.DataFrame  # as typed, on the data's index
    lines: Sequence[int] | None = None  # where each row starts in its file
    content_titles: tuple[Any, ...] = ()  # the columns of the features or the texts
    label_titles: tuple[Any, ...] = ()
    added_titles: tuple[Any, ...] = ()  # those that alviz wrote, if the file is one of its own
    sheet_rows: Sequence[int] | None = None  # a spreadsheet's row numbers, where they are not lines
    folder: Path | None = None  # if the index names files in it

    def row_name(self, row: int) -> str:
        """Return what the user calls a row: its name, or else where she finds it in her file."""
        index = self.cells.index
        if self.lines is None or index.name is not None:
            return f"{index.name or 'row'} {index[row]}"
        if self.sheet_rows is None:
            return f"line {self.lines[row]}"
        return f"sheet row {self.sheet_rows[row]}"

    def identifiers(self) -> list[str] | None:
        """Return the user's own name for each row, or None if the rows have only positions.

        The names are the index, or else the first column called "id", "ticket_id" or the like.
        """
        index = self.cells.index
        # Unnamed whole numbers are pandas' positions, even after filtering or sorting.
        is_positions = index.names == [None] and index.dtype.kind in "iu"
        candidates = [] if is_positions else [pd.Series(index.to_flat_index())]
        candidates += [self.cells[t] for t in self.cells if _IDENTIFIER.search(str(t))]
        for column in candidates:
            cells = cells_of(column)
            names = [str(name) for name in as_whole_numbers(cells) or cells]
            if None not in cells and len(set(names)) == len(names):
                return names
        return None

    def download(self, rows: Ints, added: Mapping[str, Any]) -> pd.DataFrame:
        """Return some rows for `to_csv`: each one's line, the user's cells, then added columns.

        Rows that come from no line carry their index instead. The column of labels gives way to
        an added "label", and a column of the user's that has an added one's name gets a number.
        """
        replaced = self.label_titles if "label" in added else ()
        own = self.cells.iloc[rows].drop(columns=[*self.added_titles, *replaced])
        key: dict[Any, Any] = {}
        if self.lines is not None:
            key["line"] = np.asarray(self.lines)[rows]
            if self.sheet_rows is not None:
                key["sheet_row"] = np.asarray(self.sheet_rows)[rows]
        else:
            for level, name in enumerate(own.index.names):
                if name not in own:
                    key[unique_title(name or "row", key)] = own.index.get_level_values(level)
        ours = [*key, *added]
        own = own.rename(columns={title: unique_title(title, {*ours, *own}) for title in ours})
        last = {title: getattr(values, "array", values) for title, values in added.items()}
        return pd.concat([pd.DataFrame(key), own.reset_index(drop=True)], axis=1).assign(**last)
