"""Journals of formats 1 and 2, rewritten as format 3. No other module knows the old formats."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_table import load_table
from alviz.datasets._reading.cells import fold, tidy
from alviz.datasets._reading.decode import read_lines
from alviz.datasets._reading.features import COUNTED
from alviz.datasets._table import Table
from alviz.labeling._journal import OtherDataError, Record
from alviz.labeling._row_identity import RowIdentities, hash_cell, pack, summary_of
from alviz.labeling._test_sample import first_draw, has_label


def upgraded(path: Path, lines: list[Record], now: RowIdentities | None = None) -> list[Record]:
    """Return a journal's lines in the present format: the same list, if they are in it.

    Without the data, the result can be read but must not be stored.
    """
    if lines[0]["version"] not in (1, 2):
        return lines
    stored = {line["fingerprint"] for line in lines if "fingerprint" in line}
    renamed = {} if now is None or now.fingerprint in stored else _present_hashes(now)
    if lines[0]["version"] == 1:
        former = lines[0]["fingerprint"]
        header = lines[0] | {"fingerprint": renamed.get(former, former)}
        lines = _from_format_1(path, [header, *lines[1:]], now)
    return _from_format_2(lines, now, renamed)


def _present_hashes(now: RowIdentities) -> dict[str, str]:
    """Map the hashes that the data had when these formats were written to those that it has now."""
    try:
        former = _as_formerly_read(now.data)
    except (ValueError, OSError):  # then no earlier version can have read it so either
        return {}
    if former is None:
        return {}
    then = RowIdentities(former)
    pairs = zip(then.hashes, now.hashes, strict=True)
    return {f"{a:012x}": f"{b:012x}" for a, b in pairs} | {then.fingerprint: now.fingerprint}


def _as_formerly_read(data: Table | Corpus) -> Table | Corpus | None:
    """Mail was read with its headers, and a shuffled running number was a feature."""
    sheet = sheet_of(data)
    if isinstance(data, Corpus):
        if sheet.folder is None or not any(name.lower().endswith(".eml") for name in data.index):
            return None
        files = (read_lines(sheet.folder / name, name)[0] for name in data.index)
        return Corpus([tidy("".join(lines)) for lines in files])
    is_counter = {title: re.fullmatch(COUNTED, fold(title)) for title in sheet.cells}
    titles = [title for title in sheet.cells if title in sheet.content_titles or is_counter[title]]
    titles = [title for title in titles if title not in sheet.label_titles]
    if len(titles) == len(sheet.content_titles):
        return None
    return load_table(sheet.cells, label=False, features=titles)


def _from_format_1(path: Path, lines: list[Record], now: RowIdentities | None) -> list[Record]:
    """Format 1 named a row by its position, and an answer by its place among those in force."""
    header, *old = lines
    records, n_given = [], 0
    in_force: list[int] = []
    actions: list[tuple[str, int]] = []
    for record in old:
        match record:
            case {"event": "answer"}:
                in_force.append(n_given)
                actions.append(("answer", n_given))
                n_given += 1
                records.append({name: value for name, value in record.items() if name != "kind"})
            case {"event": "change", "index": index, "label": label}:
                actions.append(("change", in_force[index]))
                records.append({"event": "change", "answer": in_force[index], "label": label})
            case {"event": "undo"}:
                action, number = actions.pop()
                if action == "answer":
                    in_force.pop()
                records.append({"event": "undo", "answer": number})
            case _:
                records.append(record)
    if now is not None and now.fingerprint != header["fingerprint"]:
        raise OtherDataError(
            f"The journal {path.name} holds {len(in_force):,} answers in format 1, which needs "
            "exactly the rows that it was made with. It was left untouched. If you have edited the "
            "data, open the journal once with the same rows in the same order as before, and its "
            "answers will follow them from then on. If you have not, the earlier alviz read your "
            "file differently: download predictions.csv from that version, and load it here."
        )
    named = [row for each in records for row in each.get("rows", [each.get("row", 0)])]
    highest = max([0, *named, *header["settings"]["test_rows"]])
    hashes = [f"{each:012x}" for each in (range(highest + 1) if now is None else now.hashes)]
    return [header | {"version": 2, "data": {"hashes": hashes}}, *records]


class _Version:
    """A version of the data as format 2 stored it: every row's hash, and its identifier."""

    def __init__(self, line: Record, renamed: dict[str, str]) -> None:
        stored = line["data"]["hashes"]
        self.hashes: list[str] = [renamed.get(content, content) for content in stored]
        self.identifiers: list[str] | None = line["data"].get("identifiers")
        self.copies, self._stored_copies = _rows_by_hash(self.hashes), _rows_by_hash(stored)
        self.named = {name: row for row, name in enumerate(self.identifiers or ())}
        columns = {"features": [], "identifiers": [""] * bool(self.identifiers), "others": []}
        numbers = np.array([int(content, 16) for content in self.copies])
        of_all = renamed.get(line["fingerprint"]) or line["fingerprint"]
        self.summary = summary_of(of_all, numbers, columns) | {"size": len(self.hashes)}

    def position(self, name: str | int) -> int:
        """Return the row that a record names: by position, identifier, or hash and copy."""
        if isinstance(name, int):
            return name
        content, _, copy = name.partition(".")
        if self.identifiers:
            return self.named[name]
        return self._stored_copies[content][int(copy or 1) - 1]

    def describe(self, row: int) -> Record:
        """Return what format 3 can say of a row without the data."""
        copies = self.copies[self.hashes[row]]
        found = {"hash": self.hashes[row], "copy": copies.index(row) if len(copies) > 1 else None}
        if self.identifiers is None:
            return {"name": f"row {row}"} | found
        name = self.identifiers[row]
        return {"name": name, "identifiers": pack([hash_cell(name)])} | found

    def draw(self, settings: Record, now: RowIdentities) -> Record:
        """Describe the draw of the test rows. Only the data can say which rows had labels."""
        hashes = np.array([int(content, 16) for content in self.hashes])
        names = np.array(list(map(hash_cell, self.identifiers))) if self.identifiers else None
        rows = list(map(self.position, settings["test_rows"]))
        is_labeled = np.isin(hashes, now.hashes[has_label(now)])
        return first_draw(settings | {"test_rows": rows}, hashes, names, is_labeled)

    def follows_identifiers_of(self, old: "_Version") -> bool:
        """Tell whether most rows with the same identifier are the same, and none has moved."""
        shared = [(row, self.named[name]) for name, row in old.named.items() if name in self.named]
        changed = [(row, now) for row, now in shared if old.hashes[row] != self.hashes[now]]
        was_unique = Counter(old.hashes)
        has_moved = any(
            was_unique[self.hashes[now]] == 1 == len(self.copies[self.hashes[now]])
            for _, now in changed
        )
        return 2 * len(changed) < len(shared) and not has_moved

    def find(self, row: Record, *, by_identifier: bool) -> int | None:
        """Return the position of a row that an earlier version described."""
        if by_identifier and "identifiers" in row:
            return self.named.get(row["name"])
        copies, copy = self.copies.get(row["hash"], []), row["copy"] or 0
        return copies[copy] if copy < len(copies) else None


def _rows_by_hash(hashes: list[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, content in enumerate(hashes):
        rows.setdefault(content, []).append(row)
    return rows


def _from_format_2(
    lines: list[Record], data: RowIdentities | None, renamed: dict[str, str]
) -> list[Record]:
    """Format 2 stored every row of every version. Keep those that its records name."""
    header, *records = lines
    version = _Version(header, renamed)
    known: list[Record] = []
    numbers: dict[int, int] = {}  # of the known rows, by their positions in this version

    def numbered(names: list[str | int]) -> tuple[list[int], list[Record]]:
        n_known = len(known)
        for row in map(version.position, names):
            if row not in numbers:
                numbers[row] = len(known)
                known.append({"number": len(known)} | version.describe(row))
        return [numbers[version.position(name)] for name in names], known[n_known:]

    test_rows, described = numbered(header["settings"]["test_rows"])
    start = {name: value for name, value in header.items() if name != "data"} | version.summary
    settings = header["settings"] | {"test_rows": test_rows}
    if test_rows and data is not None:
        start["draw"] = version.draw(header["settings"], data)
    result = [start | {"version": 3, "settings": settings, "rows": described}]
    for record in records:
        new, described = record, []
        if record["event"] == "data":
            old, version = version, _Version(record, renamed)
            result.append({"event": "data"} | version.summary)
            by_identifier, was_there = version.follows_identifiers_of(old), set(numbers.values())
            numbers.clear()
            for number, row in reversed(list(enumerate(known))):
                found = version.find(row, by_identifier=by_identifier and number in was_there)
                if found is not None and numbers.setdefault(found, number) == number:
                    now = {"number": number} | version.describe(found)
                    if any(now.get(key) != row.get(key) for key in ("hash", "identifiers")):
                        known[number] = now
                        described.append(now)
        elif record["event"] == "batch":
            rows, described = numbered(record["rows"])
            new = record | {"rows": rows}
        elif "row" in record:
            (number,), described = numbered([record["row"]])
            new = record | {"row": number}
        result += [{"event": "rows", "rows": described}] * bool(described)
        result += [new] * (record["event"] != "data")
    return result
