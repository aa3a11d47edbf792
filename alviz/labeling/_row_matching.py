"""Which row is which, after the user has added, removed, sorted or edited some.

An answer stays with a row whose content is unchanged in the columns that both versions share, and
the other columns break ties. It follows an edited row only if that row has the same identifier and
is clearly more like its former self than any other row is. Otherwise it is set aside.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from alviz._checks import Floats, Ints
from alviz.datasets._corpus import Corpus
from alviz.labeling._journal import Record
from alviz.labeling._row_identity import (
    BLANK,
    FRAGMENT_LENGTH,
    N_FRAGMENT_HASHES,
    Hashes,
    RowIdentities,
    fragments,
    unpack,
)

_MIN_SHARED = 0.2  # of the rows, for two sets of them to be versions of the same data
# A row's likeness is the share of a former row's cells or fragments that it holds, where the rare
# ones count for more. To be followed, it must exceed this, and lead every other row's by so much.
_MIN_LIKENESS, _MIN_LEAD = 0.5, 0.2
_MIN_SURPRISE = 6.0  # and what it holds must be as rare as one in exp(6), or about 400
_MAX_CHANCE = 0.001  # that rows which seem to have new identifiers are only their look-alikes
_N_TEXTS_AT_ONCE = 500


@dataclass(eq=False)
class _Former:
    """A row as a journal knows it, with each hash under the present title of its column."""

    stored: Record
    features: dict[str, int]
    identifiers: dict[str, int]
    others: dict[str, int]
    same: Ints  # the present rows that have its content

    @property
    def is_unique(self) -> bool:
        """Whether its content is enough to tell which row it is."""
        return self.stored["copy"] is None and len(self.same) == 1


class RowMatching:
    """Finds the rows that a journal knows in the data as it is now.

    By a row's number in the journal, ``known`` gives its latest description, and ``positions`` the
    place where it was found. No two have the same place.
    """

    def __init__(self, lines: Sequence[Record], now: RowIdentities) -> None:
        self._now, self.known = now, _known_rows(lines)
        self._last_version = next(line for line in reversed(lines) if "sample" in line)
        self._formers = dict(self._in_present_terms())
        self._is_steady: dict[str, bool] = {}
        self._likely: dict[int, int | None] = {}
        self.positions: dict[int, int] = {}
        unchanged = {number: self._unchanged(former) for number, former in self._formers.items()}
        # Of copies that nothing tells apart, each first gets its own, and then any that is left.
        self._place({n: _own_copy(self._formers[n], rows) for n, rows in unchanged.items()})
        self._place(unchanged)
        self._lost = {n: each for n, each in self._formers.items() if n not in self.positions}
        self._place({number: self._edited(former) for number, former in self._lost.items()})

    def updates(self) -> list[Record]:
        """Return the records that say what has changed, in the data and in the rows found."""
        now, rows, renewed = self._now, [], {}
        described = now.describe(list(self.positions.values()), sketches=False)
        for (number, row), new in zip(self.positions.items(), described, strict=True):
            old = self.known[number]
            if (old["columns"], old["hash"]) != (now.columns, new["hash"]):
                renewed[number] = row
                continue
            # The other columns may change every day, and matter only where there are copies.
            kinds = ["identifiers"] + ["others"] * (new["copy"] is not None)
            if changed := {kind: new[kind] for kind in kinds if old.get(kind) != new.get(kind)}:
                rows.append({"number": number} | changed)
        in_full = zip(renewed, now.describe(list(renewed.values())), strict=True)
        rows += [{"number": number} | new for number, new in in_full]
        summary = now.summary()
        is_new = any(self._last_version[name] != value for name, value in summary.items())
        records = [{"event": "data"} | summary] if is_new else []
        return records + ([{"event": "rows", "rows": rows}] if rows else [])

    def describe_change(self) -> str:
        """Say that the data has changed, or return "" if it has not."""
        before, size = self._last_version, len(self._now.data)
        if before["fingerprint"] == self._now.fingerprint:
            return ""
        sizes = f", from {before['size']:,} rows to {size:,}" * (before["size"] != size)
        return f"The data has changed{sizes}. Answers follow their rows."

    def likely_row(self, number: int) -> int | None:
        """Return the row that a lost one has probably become, for a person to judge."""
        if number not in self._likely:
            self._likely[number] = self._guess(self._formers[number])
        return self._likely[number]

    def _in_present_terms(self) -> Iterable[tuple[int, _Former]]:
        now = self._now
        groups: dict[str, dict[int, Record]] = {}
        for number, stored in self.known.items():
            groups.setdefault(repr(stored["columns"]), {})[number] = stored
        for group in groups.values():
            rows = list(group.values())
            features = _by_present_title(rows, "features", now, now.features, now.features.get)
            identifiers, others = (
                _by_present_title(rows, kind, now, now.cells, now.column)
                for kind in ("identifiers", "others")
            )
            for i, (number, stored) in enumerate(group.items()):
                same = self._with_content(stored, features[i])
                yield number, _Former(stored, features[i], identifiers[i], others[i], same)

    def _with_content(self, stored: Record, features: dict[str, int]) -> Ints:
        """Return the rows with this content, in the columns that both versions share."""
        now, titles = self._now, stored["columns"]["features"]
        if titles == list(now.features) or 2 * len(features) <= len(titles):
            # An edit that was followed may since have been taken back.
            found = (np.flatnonzero(now.hashes == int(each, 16)) for each in stored["hashes"])
            return next(filter(len, found), np.empty(0, np.intp))
        rows = np.arange(len(now.data))
        for title, value in features.items():
            rows = rows[now.features[title][rows] == value]
        return rows

    def _steady(self, cells: dict[str, int]) -> dict[str, int]:
        """Leave out the columns that were renumbered or rewritten, which say nothing of a row."""
        for title in cells.keys() - self._is_steady.keys():
            column, n_kept, moved = self._now.column(title), 0, []
            for former in self._formers.values():
                value = former.identifiers.get(title, former.others.get(title))
                if value is None or not len(former.same):
                    continue
                if value in column[former.same]:
                    n_kept += 1
                elif former.is_unique or value in column:  # else a copy of it was just deleted
                    moved.append(former.is_unique)
            is_renumbered = any(moved) and self._now.is_row_number(title)
            is_kept = len(moved) <= n_kept and not is_renumbered
            self._is_steady[title] = is_kept or self._may_be_look_alikes(title)
        return {title: value for title, value in cells.items() if self._is_steady[title]}

    def _may_be_look_alikes(self, title: str) -> bool:
        """Tell whether chance explains the rows that turn up under another identifier.

        In a table of categories, many a deleted or edited row has its content in some other row.
        """
        named = [former for former in self._formers.values() if title in former.identifiers]
        if not named:
            return False
        now, column = self._now, self._now.column(title)
        is_found = [
            len(each.same) > 0
            for each in named
            if each.stored["copy"] is None and each.identifiers[title] not in column[each.same]
        ]
        shared = [now.features[each] for each in named[-1].features] or [now.hashes]
        sizes = np.unique(shared, axis=1, return_counts=True)[1]
        # Good and Turing: content that was seen once is expected 2 · pairs / singles times more.
        chance = 1 - np.exp(-2 * np.sum(sizes == 2) / max(np.sum(sizes == 1), 1))
        return bool(bdtrc(sum(is_found) - 1, len(is_found), chance) > _MAX_CHANCE)

    def _unchanged(self, former: _Former) -> Ints:
        """Return the rows that have a former row's content, and are not known to be other rows."""
        rows, column = former.same, self._now.column
        cells = self._steady(former.identifiers)
        if former.is_unique:
            agree = [column(title)[rows[0]] in (value, BLANK) for title, value in cells.items()]
            return rows if any(agree) or not agree else rows[:0]
        for title, value in (cells or self._steady(former.others)).items():
            rows = rows[column(title)[rows] == value]
        return rows

    def _namesakes(self, former: _Former) -> set[int]:
        """Return the rows that have one of a former row's identifiers."""
        cells = self._steady(former.identifiers).items()
        return {
            int(row) for t, value in cells for row in np.flatnonzero(self._now.column(t) == value)
        }

    def _edited(self, former: _Former) -> Ints:
        """Return the row that a former row has clearly become, if there is one."""
        if namesakes := self._namesakes(former):
            row, likeness, lead, surprise = self._likest(former)
            is_clear = likeness > _MIN_LIKENESS and lead >= _MIN_LEAD and surprise >= _MIN_SURPRISE
            if is_clear and row in namesakes:
                return np.array([row])
        return np.empty(0, np.intp)

    def _guess(self, former: _Former) -> int | None:
        namesakes = sorted(self._namesakes(former))
        if self._steady(former.identifiers) and not namesakes:  # it was simply deleted
            return int(former.same[0]) if former.is_unique else None
        if len(namesakes) == 1:
            held, whole = self._held(former)
            if held[namesakes[0]] >= whole * _MIN_LIKENESS / 2:
                return namesakes[0]
        row, likeness, lead, _ = self._likest(former)
        return row if likeness >= _MIN_LIKENESS and lead >= _MIN_LEAD / 2 else None

    def _likest(self, former: _Former) -> tuple[int, float, float, float]:
        """Return the row most like a former one, its likeness, its lead and its surprise."""
        held, whole = self._held(former)
        second, first = np.partition(np.append(held, 0), -2)[-2:]
        return int(held.argmax()), first / (whole or 1), (first - second) / (whole or 1), first

    def _held(self, former: _Former) -> tuple[Floats, float]:
        """Return how much of a former row each row holds, and how much there is of it.

        A piece counts by its surprise: minus the logarithm of the chance that a row has it.
        """
        n_rows = len(self._now.data)
        if isinstance(self._now.data, Corpus):
            holds = self._fragments[:, unpack(former.stored.get("sketch", ""), "<u2")]
            counts = holds.sum(axis=0)
            # Each letter is in several fragments, and must not count in full for each.
            surprises = -np.log(np.maximum(counts - 1, 0.1) / n_rows) / FRAGMENT_LENGTH
            if counts.any():  # a typo's fragments are in no text, but must not outweigh the rest
                surprises[counts == 0] = surprises[counts > 0].mean()
        else:
            pairs = former.features.items()
            holds = np.array([self._now.features[t] == v for t, v in pairs]).reshape(-1, n_rows).T
            usual = [self._coincidence[title] for title in former.features]
            surprises = -np.log(np.maximum((holds.sum(axis=0) - 1) / n_rows, usual))
        return holds @ surprises, float(surprises.sum())

    @cached_property
    def _coincidence(self) -> dict[str, float]:
        """For each feature, the chance that two rows have the same value."""
        n_rows, features = len(self._now.data), self._now.features
        sizes = {title: np.unique(each, return_counts=True)[1] for title, each in features.items()}
        return {t: float(n @ (n - 1) + 2) / (n_rows * (n_rows - 1) + 2) for t, n in sizes.items()}

    @cached_property
    def _fragments(self) -> sparse.csc_array:
        """Marks which text holds which fragment, of those in the sketches of the lost rows."""
        assert isinstance(self._now.data, Corpus)
        texts, is_wanted, blocks = self._now.data.texts, np.zeros(N_FRAGMENT_HASHES, bool), []
        for former in self._lost.values():
            is_wanted[unpack(former.stored.get("sketch", ""), "<u2")] = True
        for start in range(0, len(texts), _N_TEXTS_AT_ONCE):
            some = texts[start : start + _N_TEXTS_AT_ONCE]
            rows, hashes = fragments(some)
            kept = is_wanted[hashes]
            marks = kept[kept], (rows[kept], hashes[kept])
            blocks.append(sparse.csr_array(marks, shape=(len(some), N_FRAGMENT_HASHES)))
        return sparse.csc_array(sparse.vstack(blocks))

    def _place(self, choices: Mapping[int, Ints]) -> None:
        """Give each row not yet found the first of its choices that is free, the latest first."""
        taken = set(self.positions.values())
        for number in sorted(choices.keys() - self.positions.keys(), reverse=True):
            if (row := next((int(r) for r in choices[number] if r not in taken), None)) is not None:
                self.positions[number] = row
                taken.add(row)


def is_same_data(lines: Sequence[Record], now: RowIdentities) -> bool:
    """Tell whether the data is a version of a journal's, and not other data."""
    size, present = len(now.data), set(now.hashes.astype(np.uint32).tolist())
    for old in (line for line in lines if "sample" in line):
        share = np.mean([each in present for each in unpack(old["sample"]).tolist()])
        if share * old["size"] >= _MIN_SHARED * min(old["size"], size):
            return True
    matching = RowMatching(lines, now)  # every row may have been edited, or a column added
    return len(matching.positions) >= max(_MIN_SHARED * min(len(matching.known), size), 1)


def _known_rows(lines: Iterable[Record]) -> dict[int, Record]:
    known: dict[int, Record] = {}
    columns = None
    for line in lines:
        columns = line.get("columns", columns)
        for row in line.get("rows", ()) if line.get("event") != "batch" else ():
            earlier = known.get(row["number"], {"hashes": []})
            if "hash" in row:
                earlier = {"hashes": [row["hash"], *earlier["hashes"]]}
            known[row["number"]] = earlier | row | {"columns": columns}
    return known


def _by_present_title(
    rows: list[Record],
    kind: str,
    now: RowIdentities,
    present: Iterable[str],
    column: Callable[..., Hashes | None],
) -> list[dict[str, int]]:
    """Return some rows' stored hashes of one kind. A renamed column is known by its values."""
    titles = rows[0]["columns"][kind]
    stored = np.array([unpack(row.get(kind, "")) for row in rows])
    spare = [title for title in now.columns[kind] if title not in titles]
    found = {}
    for title, values in zip(titles, stored.T, strict=True):
        if title in present:
            found[title] = values.tolist()
            continue
        shares = [np.isin(values, np.asarray(column(each))).mean() for each in spare]
        if max(shares, default=0) > 0.5:
            found[spare.pop(int(np.argmax(shares)))] = values.tolist()
    unknown = BLANK if kind == "identifiers" else None
    return [{t: v[i] for t, v in found.items() if v[i] != unknown} for i in range(len(rows))]


def _own_copy(former: _Former, rows: Ints) -> Ints:
    """Return the only one of some rows, or else the one that is the same copy as before."""
    copy = former.stored["copy"] or 0
    is_own = np.isin(rows, former.same[copy : copy + 1])
    return rows if len(rows) == 1 < len(former.same) else rows[is_own]
