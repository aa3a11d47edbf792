"""Which journal a widget resumes, and which others it can offer."""

import json
import os
import re
import shutil
import tempfile
import time
import uuid
import weakref
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from alviz._cache import cache_folder
from alviz._host import notebook_name, running_cell
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.labeling._answer_log import AnswerLog
from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._journal import JournalError, Record, absolute, explained, holder, is_busy, peek
from alviz.labeling._migrations import upgraded
from alviz.labeling._replay import Replay
from alviz.labeling._row_matching import is_same_data
from alviz.labeling._session import AnySession, Session, open_session

DEFAULT_FOLDER = Path("alviz-labels")
_NOUNS = {"dual": "words", "batch": "rows"}  # the kinds of journal, as their files' names have them
# What sync tools add to a file's name: " (conflicted copy)", " 2", ".sync-conflict-…", "-LAPTOP".
_COPY_MARK = r" .+|-[A-Z].*|[._-](sync-)?conflict.*"
_IN_ANOTHER_KERNEL = "This widget's journal is open in another kernel, so this is a new one."


class Owner(NamedTuple):
    """Who opened a journal. A part that cannot be known is ""."""

    notebook: str
    cell: str
    call: str  # a hash of the widget's arguments
    widget: str  # a random name, which passes to the widgets that take this one's place

    def shares_notebook(self, earlier: "Owner") -> bool:
        """Tell whether an earlier owner was in this notebook, perhaps before it was renamed."""
        is_same_cell = bool(self.cell) and self.cell == earlier.cell
        is_gone = not Path(earlier.notebook).is_file()
        return self.notebook == earlier.notebook or (is_same_cell and is_gone)


def _present_owner(call: Mapping[str, Any]) -> tuple[Owner, str]:
    """Return the owner of a widget made now with these arguments, and this cell run's name."""
    cell, run = running_cell()
    arguments = json.dumps(dict(call), sort_keys=True, default=_described)
    return Owner(notebook_name(), cell, fingerprint(arguments)[:12], uuid.uuid4().hex[:8]), run


def _remember_place(place: Path) -> None:
    """Note a folder of journals or a named one, for a notebook that is moved away from it."""
    note = cache_folder("journals") / fingerprint(str(place))[:16]
    with suppress(OSError):  # the answers are safe without it
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(os.fsencode(place))


def _known_places() -> list[Path]:
    """Return the places that `_remember_place` has noted."""
    notes = sorted(cache_folder("journals").glob("*"))
    return [Path(os.fsdecode(note.read_bytes())) for note in notes]


def _described(value: Any) -> Any:
    """Describe an argument in a way that stays the same in another kernel."""
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if hasattr(value, "get_params"):
        return [type(value).__name__, value.get_params(deep=False)]
    if hasattr(value, "tolist"):
        return fingerprint(value)
    return getattr(value, "__name__", type(value).__name__)


@dataclass(frozen=True)
class FoundJournal:
    """A journal about the data at hand, or about other data of its name."""

    path: Path
    n_answers: int
    time: float  # of its last change
    chosen: float  # when a widget last turned to it
    owner: Owner | None  # None if no widget has opened it since format 1
    aside: str = ""  # why it is never resumed unasked; reopening it goes on in a copy

    @property
    def name(self) -> str:
        """The file's name."""
        return self.path.name

    @property
    def notebook(self) -> str:
        """The notebook that last had it, or "" if that is not known."""
        return "" if self.owner is None else self.owner.notebook

    @property
    def is_busy(self) -> bool:
        """Whether another process has it open."""
        return is_busy(self.path)


class _Survey(NamedTuple):
    """The journals in one place."""

    found: list[FoundJournal]  # those about the data
    namesakes: list[FoundJournal]  # those with answers on other data of its name, newest first
    notices: list[str]  # sentences on those of its name that do not open


class JournalFolder:
    """The journals within one widget's reach.

    ``call`` is the widget's arguments, by which it is told from others in its notebook. A
    ``temporary`` folder is deleted by `close`. On a page that many people open, ``visitor`` is the
    secret by which one of them is known.
    """

    def __init__(
        self, call: Mapping[str, Any], *, temporary: bool = False, visitor: str = ""
    ) -> None:
        self._owner, self._run = _present_owner(call)
        self._temporary = tempfile.TemporaryDirectory() if temporary else None
        if self._temporary:  # a widget may be dropped unclosed, which is worth no warning
            weakref.finalize(self, self._temporary.cleanup)
        # The folder's name is on the screen, so it must not give the secret away.
        kept = (
            DEFAULT_FOLDER / f"visitor-{fingerprint(visitor)[:24]}" if visitor else DEFAULT_FOLDER
        )
        self._folder = absolute(self._temporary.name if self._temporary else kept)
        self._is_visitor = bool(visitor)
        self._left_behind: list[FoundJournal] = []  # in the folders where the notebook was before
        self._named: Path | None = None  # the journal that the user named, if she did
        self._opened: Path | None = None  # the journal of the latest session
        self.namesakes: list[FoundJournal] = []  # on other data of its name, like an older export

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

        ``journal`` is a path, or True for the folder. ``afresh`` begins a new journal in any case,
        ``reopen`` resumes one of `others`, and ``upload`` a copy of a file. The options are the
        session's.
        """
        named = None if journal is True else absolute(journal)
        log = AnswerLog(session_type.LEARNER.KIND, data)
        found, namesakes, notices = self._survey(log, named or self._folder)
        is_chosen = bool(afresh or reopen or upload)
        resumed = None if is_chosen else self._to_resume(found, named)
        if reopen is not None:
            offered = {each.path: each for each in [*found, *self._left_behind]}
            if (resumed := offered.get(absolute(reopen))) is None:
                raise JournalError(f"{Path(reopen).name} is not a journal of this data any more.")
            if resumed.aside:
                upload, resumed = resumed.path, None
        elif resumed and named is None and resumed.is_busy:
            if self._is_visitor:  # the kernel of her last visit may linger for hours
                upload = resumed.path
            else:
                notices.append(_IN_ANOTHER_KERNEL)
            resumed = None

        owner = self._owner
        if resumed and resumed.owner and not is_chosen:
            owner = owner._replace(widget=resumed.owner.widget)
        claim = _claim(owner, found) if is_chosen or not resumed or resumed.owner != owner else None
        path = resumed.path if resumed else self._unused(log, named, beside=is_chosen)
        if upload is not None:
            _copy_in(upload, path, log)
        try:
            options |= {"opening": [claim] if claim else [], "is_shared": not self._temporary}
            session = open_session(session_type, data, given, journal=path, **options)
        except BaseException:
            if upload is not None:
                path.unlink(missing_ok=True)
            raise
        assert session.journal is not None
        self._owner, self._named, session.journal.opened_by = owner, named, self._run
        # The widget itself tells of the session that it has just left.
        self.namesakes = [each for each in namesakes if each.path != self._opened]
        self._opened = path
        if not is_chosen:
            session.notices += notices + self._look_around(session, found)
        return session

    def others(self, session: Session[Any]) -> list[FoundJournal]:
        """Return the other journals that hold answers about a session's data, newest first."""
        if session.journal is None:
            return []
        found = self._survey(session.log, self._named or self._folder).found + self._left_behind
        others = [each for each in found if each.n_answers and each.path != session.journal.path]
        return sorted(others, key=lambda each: each.time, reverse=True)

    def close(self) -> None:
        """Delete the folder, if it is temporary."""
        if self._temporary is not None:
            self._temporary.cleanup()

    def _look_around(self, session: Session[Any], found: list[FoundJournal]) -> list[str]:
        """Tell of answers that the user may expect, but that were not resumed."""
        assert session.journal is not None
        path, self._left_behind = session.journal.path, []
        if self._temporary is None and not self._is_visitor:
            _remember_place(self._named or self._folder)
            if not session.answers:
                self._left_behind = list(self._in_other_places(session.log))
        others = [each for each in found if each.n_answers and each.path != path]
        notices = [
            f"{each.name} looks like a sync tool's copy of this journal. Its answers may differ."
            for each in others
            if _is_copy(each.path, path)
        ]
        if not session.answers and others:
            count = "One other session" if len(others) == 1 else f"{len(others)} other sessions"
            notices.append(f"{count} on this data can be reopened.")
        if folders := dict.fromkeys(str(each.path.parent) for each in self._left_behind):
            notices.append(f"This notebook has answers on this data in {' and '.join(folders)}.")
        if not session.answers and self.namesakes:
            latest = self.namesakes[0]
            count = "1 answer" if latest.n_answers == 1 else f"{latest.n_answers:,} answers"
            notices.append(
                f"This is a new session: the earlier one, {latest.name} with {count}, was on other "
                "rows. To get its answers, load the data as it was then, or download its journal."
            )
        return notices + ["See Settings, Earlier sessions."] * bool(notices)

    def _in_other_places(self, log: AnswerLog) -> Iterable[FoundJournal]:
        """Find the answers that this notebook gave before it was moved or copied here."""
        here = self._named or self._folder
        for place in _known_places() if self._owner.notebook else ():
            if place.name != here.name or place == here:
                continue
            with suppress(OSError):  # its drive may be gone
                for each in self._survey(log, place).found:
                    if each.n_answers and each.owner and self._owner.shares_notebook(each.owner):
                        yield replace(each, aside=f"left in {each.path.parent}")

    def _survey(self, log: AnswerLog, place: Path) -> _Survey:
        """Read the journals in a folder, or those beside a journal that the user named."""
        prefix, found, namesakes, notices = self._prefix(log), [], [], []
        paths = sorted(place.glob("*.jsonl") if place.is_dir() else _series(place))
        for path in paths:
            is_namesake = path.parent != place or path.name.startswith(prefix)
            try:
                if not (lines := peek(path)) or lines[0].get("kind") != log.kind:
                    continue
                lines = upgraded(path, lines, log.identities)
                listed = _found(path, Replay(lines))
            except JournalError as error:
                notices += [str(error)] * is_namesake
                continue
            if is_same_data(lines, log.identities):
                is_copy = any(_is_copy(path, other) for other in (place, *paths))
                found.append(replace(listed, aside="a sync tool's copy") if is_copy else listed)
            elif is_namesake and listed.n_answers:
                namesakes.append(replace(listed, aside="on other rows"))
        return _Survey(found, sorted(namesakes, key=lambda each: each.time, reverse=True), notices)

    def _to_resume(self, found: list[FoundJournal], named: Path | None) -> FoundJournal | None:
        """Return the journal last turned to, among this widget's. An empty one displaces none."""
        found = [each for each in found if not each.aside]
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

    def _prefix(self, log: AnswerLog) -> str:
        name = re.sub(r"\W+", "-", log.data.name).strip("-")[:40]
        return f"{name}-{_NOUNS[log.kind]}-"

    def _unused(self, log: AnswerLog, named: Path | None, *, beside: bool) -> Path:
        """Return the path of a new journal."""
        if named is None:
            stamp = f"{time.strftime('%Y%m%d-%H%M')}-{uuid.uuid4().hex[:4]}"
            return self._folder / f"{self._prefix(log)}{stamp}.jsonl"
        path, count = named, 0
        while beside and path.exists():
            count += 1
            path = named.with_stem(f"{named.stem}.restart-{count}")
        return path


def _series(first: Path) -> Iterable[Path]:
    """Return a named journal, those begun beside it (x.restart-1.jsonl), and their copies."""
    pattern = rf"{re.escape(first.stem)}(\.restart-\d+)?({_COPY_MARK})?{re.escape(first.suffix)}"
    return (path for path in first.parent.glob("*") if re.fullmatch(pattern, path.name))


def _is_copy(path: Path, original: Path) -> bool:
    mark = path.stem.removeprefix(original.stem)
    return mark != path.stem and re.fullmatch(_COPY_MARK, mark) is not None


def _found(path: Path, replay: Replay) -> FoundJournal:
    changed, opening = path.stat().st_mtime, replay.opening
    if opening is None:
        return FoundJournal(path, len(replay.entries), changed, changed, None)
    return FoundJournal(path, len(replay.entries), changed, opening["time"], Owner(**opening["by"]))


def _claim(owner: Owner, found: list[FoundJournal]) -> Record:
    """Return the record that makes a journal this owner's latest, even if the clock went back."""
    moment = max([time.time(), *(each.chosen + 0.002 for each in found)])
    return {"event": "opened", "by": owner._asdict(), "time": round(moment, 3)}


def _copy_in(upload: Path, path: Path, log: AnswerLog) -> None:
    if not (lines := peek(upload)):
        raise JournalError(f"{upload.name} is empty. Choose a journal that you downloaded.")
    log.read(Path(upload.name), lines)
    draft = path.with_name(f"{path.name}.new")
    with explained(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(upload, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
