"""What a journal stores about the data, and about a row, by which to know them again.

Stored journals hold these hashes, so none of them may ever change.
"""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alviz._checks import Ints
from alviz.datasets._contents import feature_cells, feature_values, row_contents, sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._reading.cells import cells_of, fold
from alviz.datasets._table import Table
from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._journal import Record

Hashes: TypeAlias = NDArray[Any]

BLANK = 0  # the hash of an empty cell
FRAGMENT_LENGTH = 5  # letters
N_FRAGMENT_HASHES = 2**16
_N_SKETCHED = 32  # fragments of a text
_N_SAMPLED = 64  # rows of each version of the data
_MAX_LETTERS = 2000
_MAX_FEATURES = 32  # the columns of a wider table are hashed in so many groups
_MAX_IDENTIFIERS, _MAX_OTHERS = 3, 5
_MIX = np.uint64(0x9E3779B97F4A7C15)
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")


class RowIdentities:
    """The data as it is now, in the terms in which a journal knows rows.

    A row's *content* is its text or its features. An *identifier* is any other column whose values
    all differ, or nearly all. The remaining columns, apart from the labels, are the *others*.
    """

    def __init__(self, data: Table | Corpus) -> None:
        self.data, self._sheet = data, sheet_of(data)
        self._hashed: dict[str, Hashes] = {}

    @cached_property
    def hashes(self) -> Hashes:
        """The hash of each row's content."""
        return np.array([_hash(content, 6) for content in row_contents(self.data)], np.int64)

    @cached_property
    def features(self) -> dict[str, Hashes]:
        """The hashes of a table's features, by column."""
        cells = {} if isinstance(self.data, Corpus) else feature_cells(self.data)
        groups: dict[Any, list[str]] = {}
        for title in cells:
            group = title if len(cells) <= _MAX_FEATURES else _hash(title) % _MAX_FEATURES
            groups.setdefault(group, []).append(title)
        return {
            titles[0] if len(titles) == 1 else f"{_hash(' '.join(titles)):08x}": mixed(
                [cells[title] for title in titles], 32
            )
            for titles in groups.values()
        }

    @cached_property
    def cells(self) -> dict[str, "pd.Series[Any]"]:
        """The user's columns without the labels, by their titles in lower case."""
        sheet, index = self._sheet, self._sheet.cells.index
        # Unnamed whole numbers are pandas' positions, even after filtering or sorting.
        is_positions = index.names == [None] and index.dtype.kind in "iu"
        named = {} if is_positions else {fold(index.name or ""): pd.Series(index.to_flat_index())}
        left_out = {*sheet.label_titles, *sheet.added_titles}
        return named | {fold(t): column for t, column in sheet.cells.items() if t not in left_out}

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The titles of the columns whose hashes a row's description holds."""
        content = set(map(fold, self._sheet.content_titles))
        rest = [title for title in self.cells if title not in content]
        identifiers = [title for title in rest if _is_all_different(self.cells[title])]
        return {
            "features": list(self.features),
            "identifiers": identifiers[:_MAX_IDENTIFIERS],
            "others": [title for title in rest if title not in identifiers][:_MAX_OTHERS],
        }

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the texts or features in their order; not of labels, which a file may gain."""
        data = self.data
        return fingerprint(data.texts if isinstance(data, Corpus) else feature_values(data))

    @property
    def identifiers(self) -> Hashes | None:
        """The hashes of the first identifier, if there is one."""
        return next(map(self.column, self.columns["identifiers"]), None)

    def column(self, title: str) -> Hashes:
        """Return the hashes of one of `cells`."""
        if title not in self._hashed:
            self._hashed[title] = _hash_cells(self.cells[title])
        return self._hashed[title]

    def is_row_number(self, title: str) -> bool:
        """Tell whether a column counts the rows, as 1, 2, 3 or T1, T2, T3 do."""
        numbers = [re.sub(r"^\D*0*|\.0$", "", str(cell)) for cell in self.cells[title].iloc[1:]]
        return any(numbers == [str(n + first) for n in range(len(numbers))] for first in (1, 2))

    def summary(self) -> Record:
        """Describe the data as a whole, in a size that does not depend on it."""
        return summary_of(self.fingerprint, self.hashes, self.columns)

    def describe(self, rows: Sequence[int], *, sketches: bool = True) -> list[Record]:
        """Return what a journal stores about each of some rows."""
        hashed = {"features": [column[list(rows)] for column in self.features.values()]} | {
            kind: [_hash_cells(self.cells[title].iloc[list(rows)]) for title in self.columns[kind]]
            for kind in ("identifiers", "others")
        }
        described = []
        for place, row in enumerate(rows):
            found = {
                "name": self._sheet.row_name(row) if self._names is None else self._names[row],
                "hash": f"{self.hashes[row]:012x}",
                "copy": self._copy_numbers.get(row),
            }
            found |= {kind: pack([c[place] for c in each]) for kind, each in hashed.items() if each}
            if sketches and isinstance(self.data, Corpus):
                found["sketch"] = pack(self._sketch(self.data.texts[row]), "<u2")
            described.append(found)
        return described

    @cached_property
    def _copy_numbers(self) -> dict[Any, int]:
        """For each row that has copies, how many of them come before it."""
        hashes = pd.Series(self.hashes)
        return hashes.groupby(hashes).cumcount()[hashes.duplicated(keep=False)].to_dict()

    @cached_property
    def _names(self) -> list[str] | None:
        return self._sheet.identifiers()

    def _sketch(self, text: str) -> Hashes:
        """Return the hashes of a text's rarest fragments, which leaves out a common footer."""
        found = np.unique(fragments([text])[1])
        return found[np.argsort(self._fragment_counts[found], kind="stable")[:_N_SKETCHED]]

    @cached_property
    def _fragment_counts(self) -> Ints:
        assert isinstance(self.data, Corpus)
        sample = self.data.texts[:: max(len(self.data) // 200, 1)]
        return np.bincount(fragments(sample)[1], minlength=N_FRAGMENT_HASHES)


def summary_of(of_all: str, hashes: Hashes, columns: Record) -> Record:
    """Describe a version of the data, given its fingerprint and the hashes of its rows."""
    sample = pack(np.unique(hashes)[:_N_SAMPLED], "<u4")  # the lowest hashes, cut to four bytes
    return {"fingerprint": of_all, "size": len(hashes), "sample": sample, "columns": columns}


def fragments(texts: Sequence[str]) -> tuple[Ints, Hashes]:
    """Return, for each run of five letters in some texts, the number of its text and its hash.

    Every digit counts as 0, so that the hashes say nothing about an account's number.
    """
    padded = [f"  {text[:_MAX_LETTERS].casefold()}  " for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), "<u4")
    letters = np.where((letters >= ord("0")) & (letters <= ord("9")), ord("0"), letters)
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in padded])
    count = max(len(letters) - FRAGMENT_LENGTH + 1, 0)
    hashes = mixed([letters[shift : shift + count] for shift in range(FRAGMENT_LENGTH)], 16)
    is_whole = owners[:count] == owners[FRAGMENT_LENGTH - 1 :]
    return owners[:count][is_whole], hashes[is_whole]


def hash_cell(cell: Any) -> int:
    """Return a cell's hash, which ignores case, and the zeros that a spreadsheet adds or drops."""
    if cell is None:
        return BLANK
    text = str(cell).strip().casefold()
    return _hash(whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text)


def pack(hashes: Any, dtype: str = "<u4") -> str:
    """Return hashes as text."""
    return base64.b64encode(np.asarray(hashes).astype(dtype).tobytes()).decode()


def unpack(text: str, dtype: str = "<u4") -> Hashes:
    """Return the hashes that `pack` was given."""
    return np.frombuffer(base64.b64decode(text), dtype)


def _hash(content: bytes | str, n_bytes: int = 4) -> int:
    data = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=n_bytes).digest())


def mixed(parts: Sequence[Hashes], n_bits: int) -> Hashes:
    """Return a hash of the parts' first entries, one of their second entries, and so on."""
    total = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        total = (total + part.astype(np.uint64)) * _MIX
    return (total >> np.uint64(64 - n_bits)).astype(np.uint32)


def _hash_cells(column: "pd.Series[Any]") -> Hashes:
    return np.array([hash_cell(cell) for cell in cells_of(column)], np.uint32)


def _is_all_different(column: "pd.Series[Any]") -> bool:
    hashes = _hash_cells(column.iloc[:1000])
    filled = hashes[hashes != BLANK]
    return 2 * len(filled) > len(hashes) and len(np.unique(filled)) >= 0.95 * len(filled)
