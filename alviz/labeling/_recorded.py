"""A session's journal and settings: opening, resuming, and recording a change."""

import numbers
import os
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from alviz._checks import Ints, check_choice
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.dual._split import as_seed, choose_test_rows
from alviz.labeling._classes import (
    check_kept,
    checked_classes,
    class_of,
    labels_in,
    true_codes,
    with_more,
)
from alviz.labeling._log import AnswerLog
from alviz.labeling._storage.journal import Journal, Record, absolute, peek
from alviz.labeling._storage.roster import Match
from alviz.labeling._storage.versions import Subject, rosters


class Recorded:
    """Holds nothing but a journal's lines, from which all else follows.

    A change is made only by appending a line, so an interrupt cannot leave one half made.

    Parameters
    ----------
    data : Table or Corpus
    given : dict
        The settings that the user passed. On resuming, one counts only if it differs from the last
        call's, so running the same call again does not take back a change made in mid-session.
    journal : path, optional
        Nothing is written until all is checked, so a mistake leaves no file and stops no session.
    defaults : dict, optional
        For a new journal, in place of DEFAULTS.
    like : Recorded, optional
        A new journal takes on its classes, and those of its settings that can change.
    opening : sequence of dict
        More records to append on opening.
    read_only : bool
        Whether to leave the journal as it is, and keep later answers in memory.

    Attributes
    ----------
    journal : Journal or None
    notices : list of str
        Sentences on what opening found.
    cautions : list of str
        Those of them that a script should get as warnings.
    """

    KIND: ClassVar[str]
    DEFAULTS: ClassVar[Mapping[str, Any]]
    CHANGEABLE: ClassVar[tuple[str, ...]]  # in mid-session
    SORTS_CLASSES: ClassVar[bool] = False

    def __init__(
        self,
        data: Table | Corpus,
        given: Mapping[str, Any],
        *,
        journal: str | os.PathLike[str] | None = None,
        defaults: Mapping[str, Any] | None = None,
        like: "Recorded | None" = None,
        opening: Sequence[Record] = (),
        read_only: bool = False,
    ) -> None:
        self.data, self.subject = data, Subject(self.KIND, data)
        self.journal: Journal | None = None
        self.notices: list[str] = []
        self.cautions: list[str] = []
        self._labels_in_data = labels_in(data.y)
        self._log: AnswerLog | None = None
        self._is_closed = False
        given, defaults = _specified(given), _specified(defaults or {})
        path = None if journal is None else absolute(journal)
        if path is not None and (stored := peek(path)):
            self._lines = self.subject.accept(path, stored)
            opening = [*self._resume(given), *opening]
        else:
            self._lines = [self._begin({**self.DEFAULTS, **defaults, **given}, like)]
        self._lines += opening
        self._log = None
        self._prepare(self.settings)
        self._note_opening()
        if path is not None and not read_only:
            self._take_journal(path, opening)

    @property
    def log(self) -> AnswerLog:
        """The answers and settings in force."""
        log = self._log or AnswerLog(self._lines, self.subject.roster)
        if log.n_lines < len(self._lines):
            self._log = None  # so that an interrupted update is begun again from the first line
            for record in self._lines[log.n_lines :]:
                log.apply(record)
        self._log = log
        return log

    @property
    def settings(self) -> Record:
        """The settings in force, as the journal holds them."""
        return self.log.settings

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes, in the order of their numbers."""
        return tuple(self.settings["classes"])

    @cached_property
    def test_rows(self) -> Ints:
        """The positions of the held-out rows, sorted."""
        return np.array(sorted(self.log.test_rows), dtype=np.intp)

    def configure(self, **settings: Any) -> None:
        """Change any of CHANGEABLE."""
        self._change_settings(self._changes(settings))

    def close(self) -> None:
        """Release the journal and the model. Results stay readable, but no answer is taken."""
        self._is_closed = True
        self._release()
        if self.journal is not None:
            self.journal.close()

    def _fresh_settings(self, given: Record, truth: Ints, seed: int) -> Record:
        """Return the settings that never change, with the positions of the "test_rows"."""
        raise NotImplementedError

    def _checked_settings(self, given: Record, classes: list[Any]) -> Record:
        """Return those of the given settings that can change, as a journal holds them."""
        raise NotImplementedError

    def _prepare(self, settings: Record) -> None:
        """Get ready to work with these settings, or raise if they cannot work."""
        raise NotImplementedError

    def _release(self) -> None:
        """Let go of whatever is large and can be computed again."""
        raise NotImplementedError

    def _note_opening(self) -> None:
        """Warn of anything in the journal that cannot be used as it was."""
        raise NotImplementedError

    def _ignored(self, given: Record) -> list[str]:
        """Name the arguments that differ from what a resumed journal has fixed."""
        seed, size, settings = given.get("random_state"), given.get("test_size"), self.settings
        names = []
        is_fixed = "random_state" not in self.CHANGEABLE
        if is_fixed and isinstance(seed, numbers.Integral) and seed != settings["seed"]:
            names.append("random_state")
        if size is not None and len(rosters(self._lines)[0].hashes) == len(self.data):
            strata = true_codes(None, len(self.data), settings)
            if len(choose_test_rows(size, strata, 0)) != len(settings["test_rows"]):
                names.append("test_size")
        return names

    def _begin(self, given: Record, like: "Recorded | None") -> Record:
        """Return the header of a new journal."""
        classes = self._labels_in_data if like is None else like.log.class_arguments[0]
        arguments = self._checked({"classes": classes} | given, {"classes": []})
        settings = dict(arguments)
        if like is not None:
            kept = {*arguments, "renamed"} - {"max_words"}
            settings |= {name: value for name, value in like.settings.items() if name in kept}
        check_kept(settings, self._labels_in_data, ())
        truth = true_codes(self.data.y, len(self.data), settings)
        seed = settings.get("seed", as_seed(given.get("random_state", 0)))
        fixed = {"seed": seed} | self._fresh_settings(given | settings, truth, seed)
        overruled = {name: value for name, value in arguments.items() if value != settings[name]}
        return self.subject.header(settings | fixed, overruled)

    def _resume(self, given: Record) -> list[Record]:
        """Return the records that bring the journal up to this call, and note what is new."""
        log, records = self.log, []
        if log.entries:
            self.notices.append(f"Your earlier answers were found, and {_resumed(log)}.")
        last = rosters(self._lines)[-1]
        if last.record() != self.subject.roster.record():
            records.append({"event": "data"} | self.subject.record())
            if change := Match(last, self.subject.roster).describe():
                self.notices.append(change)
        if n_gone := len(log.entries) - len(log.present()):
            are = "is about a row" if n_gone == 1 else "are about rows"
            self._caution(
                f"{n_gone:,} of the answers {are} that the data no longer holds. "
                "Such an answer is kept, and returns with its row."
            )
        asked = self._checked(given, log.settings)
        changes = {name: value for name, value in asked.items() if value != log.arguments[name]}
        if changes.get("classes") in log.class_arguments:
            del changes["classes"]
        if changes:
            records.append({"event": "settings", "settings": changes, "on_opening": True})
        settings = log.settings | changes
        new = [label for label in self._labels_in_data if class_of(label, settings) is None]
        if new and "classes" not in given:
            gained = self._checked({"classes": with_more(settings["classes"], new)}, settings)
            records.append({"event": "settings", "settings": gained})
            settings |= gained
        check_kept(settings, self._labels_in_data, self._labels_in_answers())
        if ignored := self._ignored(given):
            self._caution(
                f"The journal keeps the {' and '.join(ignored)} it was started with. "
                "To use others, start afresh in another journal."
            )
        return records

    def _take_journal(self, path: Path, opening: Sequence[Record]) -> None:
        accept = partial(self.subject.accept, path)
        self.journal = Journal(path, self._lines[0], accept, opening)
        if len(self.journal.lines) != len(self._lines):  # it was written to since it was read
            self._log = None
        self._lines = self.journal.lines
        if (copy := self.journal.old_copy) is not None:
            self.notices.append(f"The journal is now in format 2. The old file is {copy.name}.")

    def _caution(self, sentence: str) -> None:
        self.notices.append(sentence)
        self.cautions.append(sentence)

    def _labels_in_answers(self) -> list[Any]:
        labels = dict.fromkeys(entry.label for entry in self.log.entries.values())
        return [label for label in labels if label is not None]

    def _checked(self, given: Record, settings: Record) -> Record:
        """Return those of the given settings that can change, the classes among them."""
        if "classes" not in given:
            return self._checked_settings(given, settings["classes"])
        classes = checked_classes(given["classes"], self._labels_in_data or settings["classes"])
        classes = sorted(classes) if self.SORTS_CLASSES else classes
        return {"classes": classes} | self._checked_settings(given, classes)

    def _changes(self, given: Record) -> Record:
        """Return those of the given settings that differ from the ones in force, checked."""
        for name in given:
            check_choice(name, "A setting that can change", self.CHANGEABLE)
        settings = self.settings
        changes = {k: v for k, v in self._checked(given, settings).items() if v != settings[k]}
        check_kept(settings | changes, self._labels_in_data, self._labels_in_answers())
        return changes

    def _change_settings(self, changes: Record, **more: Any) -> None:
        if changes:
            self._prepare(self.settings | changes)
            self._commit({"event": "settings", "settings": changes, **more})

    def _commit(self, *records: Record) -> None:
        if self.journal is not None:
            self.journal.append(*records)
        elif self._is_closed:
            raise ValueError("Not saved: this session is closed. Start another to go on.")
        else:
            self._lines.extend(records)


def _specified(settings: Mapping[str, Any]) -> Record:
    """Leave out the settings that are None, but for a budget, where None means no limit."""
    return {k: v for k, v in settings.items() if v is not None or k == "budget"}


def _resumed(log: AnswerLog) -> str:
    count = len(log.present())
    return "1 is resumed" if count == 1 else f"{count:,} are resumed"
