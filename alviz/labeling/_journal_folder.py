"""Which journal a widget resumes, and which others it can offer."""

import os
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.labeling._journal import (
    JournalError,
    Record,
    absolute,
    explained,
    holder,
    is_busy,
    peek,
)
from alviz.labeling._migrations import FORMAT_1_REMEDY, Subject
from alviz.labeling._owner import Owner, present_owner
from alviz.labeling._replay import Replay
from alviz.labeling._session import AnySession, Session, open_session

DEFAULT_FOLDER = Path("alviz-labels")
_NOUNS = {"dual": "words", "batch": "rows"}  # the kinds of journal, as their files' names have them


@dataclass(frozen=True)
class FoundJournal:
    """A journal about the data at hand."""

    path: Path
    n_answers: int
    time: float  # of its last change
    chosen: float  # when a widget last turned to it
    owner: Owner | None  # None if no widget has opened it since format 1

    @property
    def name(self) -> str:
        """The file's name."""
        return self.path.name

    @property
    def notebook(self) -> str:
        """The notebook that last had it, or "" if that is not known."""
        return "" if self.owner is None or self.owner.is_visitor else self.owner.notebook

    @property
    def is_busy(self) -> bool:
        """Whether another process has it open."""
        return is_busy(self.path)


class JournalFolder:
    """The journals within one widget's reach.

    Parameters
    ----------
    call : dict
        The widget's arguments, by which it is told from others in its notebook.
    temporary : bool
        Whether to keep the journals in a folder of their own, which `close` deletes.
    """

    def __init__(self, call: Mapping[str, Any], *, temporary: bool = False) -> None:
        self._owner, self._run = present_owner(call)
        self._temporary = tempfile.TemporaryDirectory() if temporary else None
        self._folder = absolute(self._temporary.name if self._temporary else DEFAULT_FOLDER)
        self._named: Path | None = None  # the journal that the user named, if she did

    def open(
        self,
        session_type: type[AnySession],
        data: Table | Corpus,
        journal: bool | str | os.PathLike[str],
        given: Mapping[str, Any],
        *,
        afresh: bool = False,
        reopen: str | os.PathLike[str] | None = None,
        upload: Path | None = None,
        **options: Any,
    ) -> AnySession:
        """Return a session on this widget's own journal of the data, or on a new one.

        Parameters
        ----------
        journal : bool or path
            True is the folder.
        afresh : bool
            Begin a new journal in any case.
        reopen : path, optional
            Resume this one of `others`.
        upload : path, optional
            Resume a copy of this file.
        **options
            For the session.
        """
        named = None if journal is True else absolute(journal)
        subject = Subject(session_type.LEARNER.KIND, data)
        found, notices = self._survey(subject, named)
        is_chosen = bool(afresh or reopen or upload)
        resumed = None if is_chosen else self._to_resume(found, named)
        if reopen is not None:
            resumed = next((each for each in found if each.path == absolute(reopen)), None)
            if resumed is None:
                raise JournalError(f"{Path(reopen).name} is not a journal of this data any more.")
        elif resumed and named is None and resumed.is_busy:
            notices.append("This widget's journal is open in another kernel, so this is a new one.")
            resumed = None

        owner = self._owner
        if resumed and resumed.owner and not is_chosen:
            owner = owner._replace(widget=resumed.owner.widget)
        claim = _claim(owner, found) if is_chosen or not resumed or resumed.owner != owner else None
        path = resumed.path if resumed else self._unused(subject, named, beside=is_chosen)
        if upload is not None:
            _copy_in(upload, path, subject)
        try:
            opening = [claim] if claim else []
            session = open_session(
                session_type, data, given, journal=path, opening=opening, **options
            )
        except BaseException:
            if upload is not None:
                path.unlink(missing_ok=True)
            raise
        assert session.journal is not None
        self._owner, self._named, session.journal.opened_by = owner, named, self._run
        if not is_chosen:
            n_others = sum(each.n_answers > 0 for each in found if each is not resumed)
            session.notices += notices + ([] if session.answers else _mention(n_others))
        return session

    def others(self, session: Session[Any]) -> list[FoundJournal]:
        """Return the other journals that hold answers about a session's data, newest first."""
        if session.journal is None:
            return []
        found = self._survey(session.log.subject, self._named)[0]
        others = [each for each in found if each.n_answers and each.path != session.journal.path]
        return sorted(others, key=lambda each: each.time, reverse=True)

    def close(self) -> None:
        """Delete the folder, if it is temporary."""
        if self._temporary is not None:
            self._temporary.cleanup()

    def _survey(self, subject: Subject, named: Path | None) -> tuple[list[FoundJournal], list[str]]:
        """Return the journals about the data, and sentences on its namesakes that do not open."""
        prefix, found, notices = self._prefix(subject), [], []
        is_private = named is None and self._owner.is_visitor
        for path in sorted(self._folder.glob("*.jsonl") if named is None else _series(named)):
            if is_private and self._owner.notebook.split()[-1] not in path.name:
                continue
            is_namesake = named is not None or path.name.startswith(prefix)
            try:
                if not (lines := peek(path)) or lines[0].get("kind") != subject.kind:
                    continue
                listed = _found(path, Replay(lines))
            except JournalError as error:
                notices += [str(error)] * is_namesake
                continue
            if subject.fits(lines):
                found.append(listed)
            elif is_namesake and lines[0]["version"] == 1 and listed.n_answers:
                notices.append(
                    f"{path.name} holds {listed.n_answers:,} answers in format 1, which needs "
                    f"exactly the rows that it was made with. {FORMAT_1_REMEDY}"
                )
        return found, notices

    def _to_resume(self, found: list[FoundJournal], named: Path | None) -> FoundJournal | None:
        """Return the journal last turned to, among this widget's. An empty one displaces none."""
        if named is None:
            own = self._own(found)
            if not any(each.n_answers for each in own):  # those of format 1 are anyone's
                own += [each for each in found if not each.owner]
            # An empty journal holds only the settings of its call, which may since have changed.
            found = [
                e for e in own if e.n_answers or (e.owner and e.owner.call == self._owner.call)
            ]
        return max(found, key=lambda each: (each.n_answers > 0, each.chosen), default=None)

    def _own(self, found: list[FoundJournal]) -> list[FoundJournal]:
        """Return the journals of the earlier widget whose place this one takes."""
        by_widget: dict[str, list[FoundJournal]] = {}
        for each in sorted(found, key=lambda each: each.chosen):
            if each.owner is not None:
                by_widget.setdefault(each.owner.widget, []).append(each)
        ranked = [(self._kinship(journals), journals) for journals in by_widget.values()]
        akin = [(kinship, journals) for kinship, journals in ranked if kinship is not None]
        return max(akin, key=lambda pair: pair[0])[1] if akin else []

    def _kinship(self, journals: list[FoundJournal]) -> tuple[float, ...] | None:
        """Rank an earlier widget as this one's forerunner; None if it is not one."""
        me, latest = self._owner, journals[-1]
        has_answers = any(each.n_answers for each in journals)
        if (earlier := latest.owner) is None or not me.shares_notebook(earlier):
            return None
        is_me, is_same_call = earlier.widget == me.widget, earlier.call == me.call
        is_same_cell = earlier.cell == me.cell
        # Other arguments in the same cell are an edit, unless this very run of it made both. If
        # the front end does not name its cells, a widget that is still open keeps its journal.
        is_sibling = any(
            (live := holder(each.path)) and (live.opened_by == self._run or not me.cell)
            for each in journals
        )
        if not (is_me or is_same_call or (is_same_cell and not is_sibling)):
            return None
        return (is_me, is_same_call, has_answers, is_same_cell, latest.chosen)

    def _prefix(self, subject: Subject) -> str:
        name = re.sub(r"\W+", "-", subject.data.name).strip("-")[:40]
        return f"{name}-{_NOUNS[subject.kind]}-"

    def _unused(self, subject: Subject, named: Path | None, *, beside: bool) -> Path:
        """Return the path of a new journal."""
        if named is None:
            visitor = f"-{self._owner.notebook.split()[-1]}" if self._owner.is_visitor else ""
            stamp = f"{time.strftime('%Y%m%d-%H%M')}{visitor}-{uuid.uuid4().hex[:4]}"
            return self._folder / f"{self._prefix(subject)}{stamp}.jsonl"
        path, count = named, 0
        while beside and path.exists():
            count += 1
            path = named.with_stem(f"{named.stem}.restart-{count}")
        return path


def _series(first: Path) -> Iterable[Path]:
    """Return a named journal and those begun beside it: x.jsonl, x.restart-1.jsonl and so on."""
    pattern = rf"{re.escape(first.stem)}(\.restart-\d+)?{re.escape(first.suffix)}"
    return (path for path in first.parent.glob("*") if re.fullmatch(pattern, path.name))


def _found(path: Path, replay: Replay) -> FoundJournal:
    changed, opening = path.stat().st_mtime, replay.opening
    if opening is None:
        return FoundJournal(path, len(replay.entries), changed, changed, None)
    return FoundJournal(path, len(replay.entries), changed, opening["time"], Owner(**opening["by"]))


def _claim(owner: Owner, found: list[FoundJournal]) -> Record:
    """Return the record that makes a journal this owner's latest, even if the clock went back."""
    moment = max([time.time(), *(each.chosen + 0.002 for each in found)])
    return {"event": "opened", "by": owner._asdict(), "time": round(moment, 3)}


def _copy_in(upload: Path, path: Path, subject: Subject) -> None:
    if not (lines := peek(upload)):
        raise JournalError(f"{upload.name} is empty. Choose a journal that you downloaded.")
    subject.accept(Path(upload.name), lines)
    draft = path.with_name(f"{path.name}.new")
    with explained(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(upload, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _mention(n_others: int) -> list[str]:
    sessions = "One other session" if n_others == 1 else f"{n_others} other sessions"
    return [f"{sessions} on this data can be reopened."] * (n_others > 0)
