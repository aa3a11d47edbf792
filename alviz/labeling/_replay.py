"""What a journal's records add up to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from alviz.labeling._classes import find_class
from alviz.labeling._journal import JournalError, Record
from alviz.labeling._migrations import rosters, upgraded
from alviz.labeling._row_identity import Roster, Trail

BATCH_SETTINGS = ("strategy", "batch_size", "seed")  # changing one calls for a new batch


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


class ChosenRows(NamedTuple):
    """A batch of rows to ask about, and why they were chosen."""

    rows: tuple[int, ...]
    reason: str


class Action(NamedTuple):
    """An answer, or a change to one. It keeps what undoing or redoing it must restore."""

    before: Entry | None
    after: Entry
    batches: tuple[ChosenRows, ...] = ()


class Replay:
    """What is in force. Live and on resuming alike, only `apply` changes it.

    Parameters
    ----------
    lines : list of dict
        A journal's header and records.
    roster : Roster, optional
        The data as it is now. Without it, no row is found.
    """

    def __init__(self, lines: list[Record], roster: Roster | None = None) -> None:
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
        self._trail = None if roster is None else Trail([*rosters(lines), roster])
        self._data_version = 0
        self._test_names = set(self.settings["test_rows"])
        held_out = (self._find(name, any_copy=False) for name in self._test_names)
        self.test_rows = frozenset(row for row in held_out if row is not None)
        for record in upgraded(records, None) if header["version"] == 1 else records:
            self.apply(record)

    def apply(self, record: Record) -> None:
        """Carry out one record."""
        match record["event"]:
            case "answer":
                self._answer(record)
            case "change":
                self._do(replace(self.entries[record["answer"]], label=record["label"]))
            case "undo":
                self._undo(_take(self.done, record["answer"]))
            case "redo":
                self._redo(_take(self.undone, record["answer"]))
            case "batch":
                self._offer(record)
            case "settings":
                self._configure(record)
            case "data":
                self._data_version += 1
                self.fingerprint = record["fingerprint"]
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

    def _find(self, name: str, *, any_copy: bool = True) -> int | None:
        if self._trail is None:
            return None
        return self._trail.find(self._data_version, name, any_copy=any_copy)

    def _answer(self, record: Record) -> None:
        word, label, volunteered = record.get("word"), record["label"], "volunteered" in record
        row = self._find(record["row"]) if word is None else None
        held_out, batch = record.get("row") in self._test_names, len(self.batches) - 1
        self._do(Entry(self.n_given, word, row, label, volunteered, held_out, batch, self.settings))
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
        if entry.row not in self.test_rows:  # later batches were chosen in the light of it
            self.batches, self.is_batch_outdated = self.batches[: entry.batch + 1], False

    def _redo(self, action: Action) -> None:
        self.done.append(action)
        self.entries[action.after.number] = action.after
        if action.before is None:
            self.batches = action.batches

    def _offer(self, record: Record) -> None:
        """Put a new batch in the place of what was left of the last one."""
        answered = {entry.row for entry in self.entries.values()}
        earlier, last = (
            list(self.batches[:-1]),
            self.batches[-1] if self.batches else ChosenRows((), ""),
        )
        if kept := tuple(row for row in last.rows if row in answered):
            earlier.append(last._replace(rows=kept))
        rows = tuple(row for row in map(self._find, record["rows"]) if row is not None)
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
            self._relabel(lambda label: find_class(renamed.get(label, label), changes["classes"]))

    def _relabel(self, new_label: Callable[[Any], Any]) -> None:
        """Respell every label. A dropped class becomes "don't know" in what undo can restore."""

        def respelt(entry: Entry) -> Entry:
            return entry if entry.label is None else replace(entry, label=new_label(entry.label))

        self.entries = {number: respelt(entry) for number, entry in self.entries.items()}
        for actions in (self.done, self.undone):
            actions[:] = [Action(b and respelt(b), respelt(a), kept) for b, a, kept in actions]


def _take(actions: list[Action], number: int) -> Action:
    """Remove and return the latest action about an answer."""
    places = reversed(range(len(actions)))
    return actions.pop(next(place for place in places if actions[place].after.number == number))
