"""What a journal's records add up to."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from alviz.labeling._classes import as_text, find_class
from alviz.labeling._journal import JournalError, Record

BATCH_SETTINGS = ("strategy", "batch_size", "seed")  # changing one calls for a new batch
_KEYS = "1234567890"  # the first keys of the classes; "0" is "don't know", unless it is a class


@dataclass(frozen=True)
class Entry:
    """An answer about a word or a row. If both are None, its row is not in the data now."""

    number: int  # how many answers were given before it, undone ones included
    word: str | None
    row: int | None
    label: Any
    volunteered: bool
    held_out: bool  # as the journal names the row, for a reader that lacks the data
    batch: int  # the latest batch when it was given, as a position in `Replay.batches`
    settings: Record = field(compare=False)  # those in force when it was given
    known_as: int | None = None  # its row's number in the journal
    is_dismissed: bool = False  # whether its row's likely match was turned down

    @property
    def is_present(self) -> bool:
        """Whether it is about a word, or about a row that is in the data."""
        return (self.word, self.row) != (None, None)


class ChosenRows(NamedTuple):
    """A batch of rows to ask about, and why they were chosen."""

    rows: tuple[int, ...]
    reason: str


class Action(NamedTuple):
    """An answer, or a change to one. It keeps what undoing or redoing it must restore."""

    before: Entry | None
    after: Entry
    batches: tuple[ChosenRows, ...] = ()

    @property
    def is_dismissal(self) -> bool:
        """Whether it turned down a likely match."""
        return self.before is not None and self.after.is_dismissed > self.before.is_dismissed


class Replay:
    """What is in force. Live and on resuming alike, only `apply` changes it.

    ``lines`` are a journal's header and records. ``positions`` says where in the data the journal's
    rows are; without it, no row is found.
    """

    def __init__(self, lines: list[Record], positions: Mapping[int, int] | None = None) -> None:
        header, *records = lines
        self.settings: Record = dict(header["settings"])
        # The settings as last given on opening, whatever was changed since.
        self.arguments: Record = self.settings | header.get("arguments", {})
        # A call may also repeat classes that were edited since. It then replaces no earlier one.
        self.class_arguments: list[list[Any]] = [self.arguments["classes"]]
        self.fingerprint: str = header["fingerprint"]
        self.opening: Record | None = None  # the latest "opened" record
        self.entries: dict[int, Entry] = {}
        self.done: list[Action] = []
        self.undone: list[Action] = []
        self.batches: tuple[ChosenRows, ...] = ()
        self.is_batch_outdated = False
        self.n_given = 0
        self.n_lines = 1
        self.n_known = len(header["rows"])
        first_keys = header.get("class_keys") or _first_keys(self.settings["classes"])
        self.class_keys: dict[Any, int] = dict(
            zip(self.settings["classes"], first_keys, strict=True)
        )
        self._positions = {} if positions is None else positions
        self.held_out = set(self.settings["test_rows"])  # by their numbers in the journal
        for record in records:
            self.apply(record)

    def apply(self, record: Record) -> None:
        """Carry out one record."""
        match record["event"]:
            case "answer":
                self._answer(record)
            case "change":
                self._do(replace(self.entries[record["answer"]], label=record["label"]))
            case "confirm":
                self._do(replace(self.entries[record["answer"]], **self._place(record["row"])))
            case "dismiss":
                self._do(replace(self.entries[record["answer"]], is_dismissed=True))
            case "undo":
                self._undo(_take(self.done, record["answer"]))
            case "redo":
                self._redo(_take(self.undone, record["answer"]))
            case "batch":
                self._offer(record)
            case "settings":
                self._configure(record)
            case "data":
                self.fingerprint = record["fingerprint"]
            case "rows":
                self.n_known = max(self.n_known, *(row["number"] + 1 for row in record["rows"]))
                self.held_out |= {row["number"] for row in record["rows"] if "held_out" in row}
            case "opened":
                self.opening = record
            case unknown:
                raise JournalError(f"The journal holds an event {unknown!r}. Upgrade alviz.")
        self.n_lines += 1

    def in_order(self) -> list[Entry]:
        """Return every answer in force, oldest first."""
        return [self.entries[number] for number in sorted(self.entries)]

    def present(self) -> list[Entry]:
        """Return those whose rows are in the data. If two have come to share one, the later."""
        entries = self.in_order()
        latest = {entry.row: entry for entry in entries if entry.row is not None}
        return [
            e for e in entries if e.word is not None or (e.row in latest and latest[e.row] is e)
        ]

    def _found(self, known: list[int]) -> tuple[int, ...]:
        return tuple(self._positions[number] for number in known if number in self._positions)

    def _place(self, known_as: Any) -> Record:
        row, held_out = self._positions.get(known_as), known_as in self.held_out
        return {"row": row, "held_out": held_out, "known_as": known_as}

    def _answer(self, record: Record) -> None:
        entry = Entry(
            number=self.n_given,
            word=record.get("word"),
            label=record["label"],
            volunteered="volunteered" in record,
            batch=len(self.batches) - 1,
            settings=self.settings,
            **self._place(record.get("row")),
        )
        self._do(entry)
        self.n_given += 1

    def _do(self, entry: Entry) -> None:
        self.done.append(Action(self.entries.get(entry.number), entry))
        self.entries[entry.number] = entry
        self.undone.clear()

    def _undo(self, action: Action) -> None:
        self.undone.append(action._replace(batches=self.batches))
        entry = action.after
        if action.before is not None:
            self.entries[entry.number] = action.before
            return
        del self.entries[entry.number]
        if not entry.held_out:  # later batches were chosen in the light of it
            self.batches, self.is_batch_outdated = self.batches[: entry.batch + 1], False

    def _redo(self, action: Action) -> None:
        self.done.append(action)
        self.entries[action.after.number] = action.after
        if action.before is None:
            self.batches = action.batches

    def _offer(self, record: Record) -> None:
        """Put a new batch in the place of what was left of the last one."""
        answered = {entry.row for entry in self.entries.values()}
        *earlier, last = self.batches or (ChosenRows((), ""),)
        if kept := tuple(row for row in last.rows if row in answered):
            earlier.append(last._replace(rows=kept))
        rows = self._found(record["rows"])
        self.batches = (*earlier, ChosenRows(rows, record.get("reason", "")))
        self.is_batch_outdated = False

    def _configure(self, record: Record) -> None:
        old, changes = self.settings, record["settings"]
        self.settings = old | changes
        if record.get("on_opening"):
            self.arguments |= changes
            if "classes" in changes:
                is_repeated = changes["classes"] == old["classes"]
                self.class_arguments = [*self.class_arguments * is_repeated, changes["classes"]]
        if any(old.get(name) != self.settings.get(name) for name in BATCH_SETTINGS):
            self.is_batch_outdated = True
        if "classes" in changes:
            renamed = dict([record["rename"]]) if "rename" in record else {}
            classes, keys = changes["classes"], self.class_keys
            self._relabel(lambda label: find_class(renamed.get(label, label), classes))
            kept = {find_class(renamed.get(label, label), classes): keys[label] for label in keys}
            kept.pop(None, None)
            if classes != old["classes"] and set(classes) == set(old["classes"]):
                kept = dict(zip(classes, _first_keys(classes), strict=True))  # put in a new order
            free = (key for key in _ordinary_keys() if key not in kept.values())
            self.class_keys = {c: kept[c] if c in kept else next(free) for c in classes}

    def _relabel(self, new_label: Callable[[Any], Any]) -> None:
        """Respell every label. A dropped class becomes "don't know" in what undo can restore."""

        def respelt(entry: Entry) -> Entry:
            return entry if entry.label is None else replace(entry, label=new_label(entry.label))

        self.entries = {number: respelt(entry) for number, entry in self.entries.items()}
        for actions in (self.done, self.undone):
            actions[:] = [Action(b and respelt(b), respelt(a), kept) for b, a, kept in actions]


def _ordinary_keys() -> Iterator[int]:
    return (key for key in itertools.count() if key != _KEYS.index("0"))


def _first_keys(classes: list[Any]) -> list[int]:
    """Give the classes the keys in order or, if all are named by a digit, those digits."""
    if set(names := list(map(as_text, classes))) <= set(_KEYS):
        return [_KEYS.index(name) for name in names]
    return list(itertools.islice(_ordinary_keys(), len(classes)))


def _take(actions: list[Action], number: int) -> Action:
    """Remove and return the latest action about an answer."""
    places = reversed(range(len(actions)))
    return actions.pop(next(place for place in places if actions[place].after.number == number))
