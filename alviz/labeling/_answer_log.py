"""The answers in force on the data at hand."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from alviz._checks import Bools, Ints
from alviz._labels import UNLABELED
from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus, splitting_of, with_splitting
from alviz.datasets._table import Table
from alviz.dual._loop import Answer, Query
from alviz.dual._policy import DOCUMENT, WORD
from alviz.dual._split import choose_test_rows
from alviz.labeling._classes import class_of, labels_in, true_codes
from alviz.labeling._journal import FORMAT, VERSION, Journal, OtherDataError, Record
from alviz.labeling._migrations import upgraded
from alviz.labeling._replay import Action, Entry, Replay
from alviz.labeling._row_identity import RowIdentities
from alviz.labeling._row_matching import RowMatching, is_same_data
from alviz.labeling._test_sample import first_draw, has_label, present_sample

ROW = "row"  # the kind of a question about a table's row


@dataclass(frozen=True)
class SetAside:
    """An answer whose row is not in the data now; `Session.set_aside` describes the fields."""

    number: int  # in the journal
    name: str
    label: Any
    match: Query | None


class _InForce(NamedTuple):
    """What follows from the journal's first n_lines lines. It is replaced in one step."""

    n_lines: int
    entries: list[Entry]
    answers: tuple[Answer, ...]
    truth: Ints
    test_codes: Ints
    is_test_unknown: Bools


class AnswerLog:
    """Holds nothing but the data and a journal's lines, from which all else follows.

    A change is made only by appending a line, so an interrupt cannot leave one half made.
    """

    matching: RowMatching  # of the rows that the journal knew when it was read

    def __init__(self, kind: str, data: Table | Corpus) -> None:
        self.kind, self.data, self.identities = kind, data, RowIdentities(data)
        self.labels_in_data = labels_in(data.y)
        self.journal: Journal | None = None
        self.is_resumed = self.is_closed = False

    def read(self, path: Path, stored: list[Record]) -> None:
        """Go by a stored journal's lines, or refuse them if they are about something else."""
        if (kind := stored[0].get("kind")) != self.kind:
            raise OtherDataError(
                f"The journal {path} is of the kind {kind!r}, not {self.kind!r}. "
                "It was left untouched; choose another file name."
            )
        lines = upgraded(path, stored, self.identities)
        if not is_same_data(lines, self.identities):
            raise OtherDataError(
                f"The journal {path} was made for other data, and was left untouched. "
                "Load the data that it belongs to, or choose another file name."
            )
        if isinstance(self.data, Corpus):
            self.data = with_splitting(self.data, lines[0].get("splitting", 1))
        self.matching = RowMatching(lines, self.identities)
        self.is_resumed = True
        self._start(lines, self.matching.positions)

    def begin(self, settings: Record, *, is_random: bool, **more: Any) -> None:
        """Begin a new journal's lines, from settings that give the test rows by position."""
        positions = dict(enumerate(map(int, settings["test_rows"])))
        described = self.identities.describe(list(positions.values()))
        header = {"format": FORMAT, "version": VERSION, "kind": self.kind}
        header |= {"settings": settings | {"test_rows": list(positions)}, **more}
        if isinstance(self.data, Corpus):
            header["splitting"] = splitting_of(self.data)
        if is_random and positions:
            now = self.identities
            header["draw"] = first_draw(settings, now.hashes, now.identifiers, has_label(now))
        rows = [{"number": number} | row for number, row in enumerate(described)]
        self._start([header | self.identities.summary() | {"rows": rows}], positions)

    def _start(self, lines: list[Record], positions: dict[int, int]) -> None:
        self.lines, self._positions = lines, dict(positions)
        self._replay: Replay | None = None
        self._in_force: _InForce | None = None
        held = {positions[number] for number in self.replay.held_out & positions.keys()}
        used = set(positions.values()) - held
        self.sample = present_sample(lines[0], self.identities, positions, used)
        # A test row that has left the sample measures nothing, but it must not teach either.
        self.held_out = frozenset(held.union(self.sample.rows.tolist()))

    def numbered(self, rows: Iterable[int]) -> tuple[list[int], list[Record]]:
        """Return rows' numbers in the journal, and a record to write first if any is new."""
        n_known, rows = self.replay.n_known, list(map(int, rows))
        numbers = {row: number for number, row in self._positions.items() if number < n_known}
        new = dict(enumerate((row for row in rows if row not in numbers), n_known))
        self._positions |= new  # if the record is not written, these numbers are given out again
        numbers |= {row: number for number, row in new.items()}
        found = zip(new.values(), self.identities.describe(list(new.values())), strict=True)
        described = [
            {"number": numbers[row]} | each | ({"held_out": True} if row in self.held_out else {})
            for row, each in found
        ]
        return [numbers[row] for row in rows], [{"event": "rows", "rows": described}] if new else []

    def write(self, *records: Record) -> None:
        """Append records, which are on disk before they count."""
        if self.journal is not None:
            self.journal.append(*records)
        elif self.is_closed:
            raise ValueError("Not saved: this session is closed. Start another to go on.")
        else:
            self.lines.extend(records)

    def write_about(self, query: Query, event: str, **more: Any) -> None:
        """Append a record about a word or a row."""
        if query.row is None:
            self.write({"event": event, "word": query.text, **more})
        else:
            (number,), first = self.numbered([query.row])
            self.write(*first, {"event": event, "row": number, **more})

    @property
    def replay(self) -> Replay:
        """What the lines add up to."""
        replay = self._replay or Replay(self.lines, self._positions)
        if replay.n_lines < len(self.lines):
            self._replay = None  # so that an interrupted update is begun again from the first line
            for record in self.lines[replay.n_lines :]:
                replay.apply(record)
        self._replay = replay
        return replay

    @property
    def settings(self) -> Record:
        """The settings in force, as the journal holds them."""
        return self.replay.settings

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes, in the order of their numbers."""
        return tuple(self.settings["classes"])

    @property
    def class_numbers(self) -> dict[Any, int]:
        """Each class's number, and UNLABELED for "don't know"."""
        return {label: code for code, label in enumerate(self.classes)} | {None: UNLABELED}

    @property
    def class_keys(self) -> tuple[int, ...]:
        """Each class's key in a widget, counted from 0. A class keeps it as others come and go."""
        return tuple(self.replay.class_keys.values())

    @property
    def labels_in_answers(self) -> list[Any]:
        """The classes that answers use, those that are set aside included."""
        labels = dict.fromkeys(entry.label for entry in self.replay.entries.values())
        return [label for label in labels if label is not None]

    @property
    def used_classes(self) -> set[Any]:
        """The classes that answers or the data's own labels use, which cannot be dropped."""
        in_data = {class_of(label, self.settings) for label in self.labels_in_data}
        return in_data | set(self.labels_in_answers)

    @property
    def entries(self) -> list[Entry]:
        """The answers in force whose rows are in the data, oldest first."""
        return self._now().entries

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The same, as users see them."""
        return self._now().answers

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        """The answers whose rows are not in the data, each with its likely match."""
        shown, taken = {e.number for e in self.entries}, {e.row for e in self.entries}
        found = []
        for entry in self.replay.in_order():
            if entry.number not in shown and entry.known_as is not None:
                row = None if entry.is_dismissed else self.matching.likely_row(entry.known_as)
                match = None if row is None or row in taken else self.query(row)
                name = self.matching.known[entry.known_as]["name"]
                found.append(SetAside(entry.number, name, entry.label, match))
        return tuple(found)

    @property
    def truth(self) -> Ints:
        """Each row's class number according to the data, or UNLABELED."""
        return self._now().truth

    @property
    def test_rows(self) -> Ints:
        """The positions of the held-out rows, sorted."""
        return np.array(sorted(self.held_out), dtype=np.intp)

    @property
    def test_codes(self) -> Ints:
        """The test rows' class numbers, from the answers or else the data, if they count."""
        return self._now().test_codes

    @property
    def is_test_unknown(self) -> Bools:
        """Which test rows were answered "don't know"."""
        return self._now().is_test_unknown

    def query(self, row: int) -> Query:
        """Return the question about a row."""
        data, held_out = self.data, row in self.held_out
        if isinstance(data, Corpus):
            return Query(DOCUMENT, data.texts[row], row, held_out)
        return Query(ROW, sheet_of(data).row_name(row), row, held_out)

    def as_answer(self, entry: Entry) -> Answer:
        """Return an entry as users see it."""
        if entry.row is not None:
            query = self.query(entry.row)
        elif entry.known_as is not None:
            query = Query(ROW, self.matching.known[entry.known_as]["name"])
        else:
            query = Query(WORD, entry.word or "")
        return Answer(**vars(query), label=entry.label, volunteered=entry.volunteered)

    def index(self, query: Query) -> int | None:
        """Return the place of a question's answer in `answers`, if it has one."""
        places = enumerate(self.answers)
        return next((i for i, a in places if a.row == query.row and a.text == query.text), None)

    def next_test(self) -> Query | None:
        """Return a held-out row that has no label yet. They come in a random order."""
        order, answered = self.sample.rows, {answer.row for answer in self.answers}
        unknown = order[self.truth[order] == UNLABELED].tolist()
        return next((self.query(row) for row in unknown if row not in answered), None)

    def search(self, text: str, limit: int = 20) -> list[int]:
        """Return the rows that have this name or line, and then those that hold this text."""
        data, sheet, wanted = self.data, sheet_of(self.data), text.strip().casefold()
        if not wanted:
            return []
        places = data.index if sheet.lines is None else sheet.lines
        names = [sheet.identifiers() or (), sheet.sheet_rows or (), places]
        rows = [
            i for each in names for i, name in enumerate(each) if str(name).casefold() == wanted
        ]
        # Hidden labels must not be found by searching for them.
        cells = sheet.cells.drop(columns=[*sheet.label_titles, *sheet.added_titles])
        contents = data.texts if isinstance(data, Corpus) else cells.itertuples(index=False)
        for row, content in enumerate(contents):
            if len(rows) >= limit:
                break
            line = content if isinstance(content, str) else "\n".join(map(str, content))
            if wanted in line.casefold() and row not in rows:
                rows.append(row)
        return list(dict.fromkeys(rows))[:limit]

    @property
    def to_undo(self) -> Action | None:
        """The latest action. One whose row is gone is passed over, or it would be lost unseen."""
        shown = {entry.number for entry in self.entries}
        actions = reversed(self.replay.done)
        return next((a for a in actions if a.after.number in shown or a.is_dismissal), None)

    @property
    def to_redo(self) -> Action | None:
        """The action last undone, if there was no answer or change since."""
        actions = reversed(self.replay.undone)
        return next((a for a in actions if a.after.is_present or a.is_dismissal), None)

    @property
    def can_undo(self) -> bool:
        """Whether there is an answer or a change to take back."""
        return self.to_undo is not None

    @property
    def can_redo(self) -> bool:
        """Whether there is one to put back."""
        return self.to_redo is not None

    @property
    def last_action(self) -> tuple[int, Answer | None] | None:
        """What undoing would take back: its place in `answers`, and what stood there before."""
        if (action := self.to_undo) is None or not action.after.is_present:
            return None
        index = [entry.number for entry in self.entries].index(action.after.number)
        return index, None if action.before is None else self.as_answer(action.before)

    def _now(self) -> _InForce:
        replay, now = self.replay, self._in_force
        if now is None or now.n_lines != replay.n_lines:
            entries = replay.present()
            # Making a thousand answers anew after each one would be felt.
            made = dict(zip(map(id, now.entries), now.answers, strict=True)) if now else {}
            answers = tuple(made.get(id(entry)) or self.as_answer(entry) for entry in entries)
            truth = true_codes(self.data.y, len(self.data), replay.settings)
            codes, numbers, rows = truth.copy(), self.class_numbers, self.test_rows
            is_unknown = np.zeros(len(codes), dtype=bool)
            for entry in entries:
                if entry.row in self.held_out:
                    codes[entry.row] = numbers[entry.label]
                    is_unknown[entry.row] = entry.label is None
            counts = np.isin(rows, self.sample.counted((codes != UNLABELED) | is_unknown))
            tested = np.where(counts, codes[rows], UNLABELED), counts & is_unknown[rows]
            now = _InForce(replay.n_lines, entries, answers, truth, *tested)
            self._in_force = now
        return now


def held_out_rows(given: Record, truth: Ints, size_in_practice: int | None) -> Ints:
    """Choose a new log's test rows. ``size_in_practice`` is None unless labels are hidden."""
    if given.get("test_size") is not None:
        return choose_test_rows(given["test_size"], truth, given["seed"])
    if size_in_practice is not None:
        return choose_test_rows(size_in_practice if len(truth) >= 20 else 0, truth, given["seed"])
    # Set aside now: once questions have picked over the rows, the rest are no longer random.
    unlabeled = np.flatnonzero(truth == UNLABELED)
    if len(unlabeled) < 200:
        return unlabeled[:0]
    size = min(len(unlabeled) // 10, 100)
    return unlabeled[choose_test_rows(size, truth[unlabeled], given["seed"])]
