"""Which row is which, after the user has added, removed, sorted or edited some."""

import hashlib
import heapq
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from alviz.datasets._contents import row_contents, sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.labeling._journal import Record

_MIN_SHARED = 0.2  # of the smaller set's different rows, for two sets to be the same data
_MIN_LIKENESS = 0.5  # of rows with the same identifier, for the identifiers to be believed
_N_SKETCHED = 200


@dataclass(frozen=True, eq=False)
class Roster:
    """What a journal knows of the rows. It holds none of their text.

    Attributes
    ----------
    hashes : list of str
        Of each row's text or features.
    identifiers : list of str or None
        The user's own name for each row.
    sketch : dict or None
        For a sample of the identifiers, one byte that an edit of the row seldom changes.
    """

    hashes: list[str]
    identifiers: list[str] | None = None
    sketch: dict[str, str] | None = None

    @classmethod
    def of(cls, data: Table | Corpus) -> Self:
        """Return the roster of the data as it is now."""
        hashes = [_hash(content) for content in row_contents(data)]
        if (identifiers := sheet_of(data).identifiers()) is None:
            return cls(hashes)
        rows = heapq.nsmallest(_N_SKETCHED, range(len(data)), key=lambda i: _hash(identifiers[i]))
        pairs = zip((identifiers[row] for row in rows), _pieces(data, rows), strict=True)
        return cls(hashes, identifiers, {name: _min_hash(name, pieces) for name, pieces in pairs})

    def record(self) -> Record:
        """Return the keyword arguments that make this roster again."""
        fields = {"hashes": self.hashes, "identifiers": self.identifiers, "sketch": self.sketch}
        return {name: value for name, value in fields.items() if value is not None}

    @cached_property
    def content_names(self) -> list[str]:
        """Each row's hash. A second or later copy of a row has its number appended."""
        seen: Counter[str] = Counter()
        names = []
        for content in self.hashes:
            seen[content] += 1
            names.append(content if seen[content] == 1 else f"{content}.{seen[content]}")
        return names

    @property
    def names(self) -> list[str]:
        """What a journal's records call each row."""
        return self.identifiers or self.content_names

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position that goes with each name."""
        return _positions(self.names)


class Match:
    """Pairs the rows of an earlier roster with those of a later one."""

    def __init__(self, old: Roster, new: Roster) -> None:
        self.old, self.new = old, new
        self._likeness = _likeness(old, new)
        self._by_identifier = (
            old.identifiers is not None
            and not old.positions.keys().isdisjoint(new.identifiers or ())
            and (self._likeness is None or self._likeness >= _MIN_LIKENESS)
            and not _is_renumbered(old, new)
        )
        self._names = old.names if self._by_identifier else old.content_names
        is_own_name = self._by_identifier or new.identifiers is None
        self._positions = new.positions if is_own_name else _positions(new.content_names)

    def find(self, row: int, *, any_copy: bool = False) -> int | None:
        """Return an old row's new position, or None if it is gone."""
        found = self._positions.get(self._names[row])
        if found is None and any_copy and not self._by_identifier:
            return self._positions.get(self.old.hashes[row])
        return found

    def is_same_data(self) -> bool:
        """Tell whether the later rows are a version of the earlier ones, and not other data."""
        old, new = set(self.old.hashes), set(self.new.hashes)
        is_alike = self._by_identifier and self._likeness is not None
        return is_alike or len(old & new) >= _MIN_SHARED * min(len(old), len(new))

    def describe(self) -> str:
        """Say what changed, in a sentence; or return "" if nothing did."""
        old, new = self.old.hashes, self.new.hashes
        kept = {i: found for i in range(len(old)) if (found := self.find(i)) is not None}
        counts = {
            "added": len(new) - len(kept),
            "removed": len(old) - len(kept),
            "edited": sum(old[before] != new[now] for before, now in kept.items()),
        }
        parts = [f"{n:,} row{'s' * (n != 1)} {what}" for what, n in counts.items() if n]
        if list(kept.values()) != sorted(kept.values()):
            parts.append("the order is different")
        if not parts:
            return ""
        sentence = f"The data has changed: {', '.join(parts)}. Answers follow their rows."
        if counts["added"] and counts["removed"] and not self._by_identifier:
            sentence += " Without a fixed identifier, such as an id column, an edited row is new."
        return sentence


class Trail:
    """Follows rows from each roster in a journal to the present one, which comes last."""

    def __init__(self, rosters: Sequence[Roster]) -> None:
        self._rosters = rosters
        self._matches: dict[tuple[int, int], Match] = {}

    def find(self, version: int, name: str, *, any_copy: bool = True) -> int | None:
        """Return the present position of the row that had this name in a version of the data."""
        row = self._rosters[version].positions[name]
        # Going through every version follows a row that got its identifier only later. A version
        # that lacks the row is passed over, so that the row may come back.
        for later in range(version + 1, len(self._rosters)):
            if (version, later) not in self._matches:
                self._matches[version, later] = Match(self._rosters[version], self._rosters[later])
            is_last = later == len(self._rosters) - 1
            found = self._matches[version, later].find(row, any_copy=any_copy and is_last)
            if found is not None:
                version, row = later, found
        return row if version == len(self._rosters) - 1 else None


def _hash(content: bytes | str) -> str:
    data = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=6).hexdigest()


def _positions(names: list[str]) -> dict[str, int]:
    return dict(zip(names, range(len(names)), strict=True))


def _pieces(data: Table | Corpus, rows: list[int]) -> list[set[str]]:
    """Return the words of some texts, or the cells of some rows."""
    if isinstance(data, Corpus):
        return [set(re.findall(r"\w+", data.texts[row].casefold())) for row in rows]
    cells = data.frame.iloc[rows][list(sheet_of(data).content_titles)].to_dict("records")
    return [{f"{title}={str(cell).removesuffix('.0')}" for title, cell in c.items()} for c in cells]


def _min_hash(salt: str, pieces: Iterable[str]) -> str:
    """Return a byte on which two sets agree about as often as the share of pieces they share."""
    return min((_hash(f"{salt} {piece}") for piece in pieces), default="00")[-2:]


def _likeness(old: Roster, new: Roster) -> float | None:
    """Estimate how much rows with the same identifier share. Other data may count 1, 2, 3 too."""
    before, now = old.sketch or {}, new.sketch or {}
    names = before.keys() & now.keys()
    return sum(before[name] == now[name] for name in names) / len(names) if names else None


def _is_renumbered(old: Roster, new: Roster) -> bool:
    """Tell whether a row has taken another's identifier, as happens to mere row numbers."""
    if (old.hashes, old.names) == (new.hashes, new.names):
        return False
    before, now = _names_of_unique_rows(old), _names_of_unique_rows(new)
    return any(
        before.get(content, name) != name and name in old.positions for content, name in now.items()
    )


def _names_of_unique_rows(roster: Roster) -> dict[str, str]:
    counts, pairs = Counter(roster.hashes), zip(roster.hashes, roster.names, strict=True)
    return {content: name for content, name in pairs if counts[content] == 1}
