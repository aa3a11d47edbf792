"""The journals within one labelling widget's reach. None is ever discarded."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alviz._host import is_served
from alviz.labeling._classes import ClassInUseError
from alviz.labeling._journal_folder import FoundJournal, JournalFolder
from alviz.widgets.kit.scene import Scene

NO_JOURNAL: Scene = {"path": None, "notices": [], "stopped": False, "earlier": []}


class Journals:
    """Opens a widget's sessions, and lists the earlier ones.

    With ``journal=False`` the journals lie in a temporary folder for as long as the widget lives,
    so that they can still be downloaded and reopened.

    Parameters
    ----------
    call : dict
        The widget's arguments, by which it is told from others in its notebook.
    """

    def __init__(self, call: Mapping[str, Any]) -> None:
        self._call, self._visitor = call, ""
        self._folders: dict[bool, JournalFolder] = {}  # by whether their journals are kept
        self._earlier: list[FoundJournal] = []
        self._namesakes: list[FoundJournal] = []
        self._left: dict[Path, str] = {}  # journals of other data that this widget has worked on

    @property
    def awaits_visitor(self) -> bool:
        """Whether this is a page for many people, whose browser has yet to say whose it is."""
        return is_served() and not self._visitor

    def admit(self, visitor: str) -> None:
        """Keep the journals from now on with those of the visitor who has this secret."""
        self._visitor = visitor
        self._folders.pop(True, None)

    def open(
        self, session_type: Any, data: Any, journal: bool | str, given: Any, **options: Any
    ) -> Any:
        """Return a session on the widget's own journal, or on the one that options ask for."""
        folder, arguments = (
            self._folder(self._is_kept(journal)),
            (session_type, data, journal or True, given),
        )
        try:
            session = folder.open(*arguments, **options)
        except ClassInUseError as error:
            if given["classes"] is None or isinstance(journal, str):
                raise
            # Other classes may be another task on the same data, which an error would bar for good.
            session = folder.open(*arguments, afresh=True, **options)
            session.notices.append(
                f"Your earlier answers use the classes {error.classes}, so this is a new session. "
                "To go on with them, see Settings, Earlier sessions; you can then rename a class."
            )
        self._earlier, self._namesakes = folder.others(session), folder.namesakes
        self._left.pop(session.journal.path, None)
        return session

    def leave(self, former: Any, session: Any) -> None:
        """Close the session before, and say in the new one where its answers have gone."""
        former.close()
        path, count = former.journal.path, len(former.answers)
        if count and path != session.journal.path:
            self._left[path] = f"{_answers(count)} on {former.data.name}"
            session.notices.insert(
                0, f"The session with {self._left[path]} is kept: see Settings, Earlier sessions."
            )

    def describe(self, session: Any, journal: bool | str) -> Scene:
        """Say where a session's answers are saved, and which other sessions there are."""
        return {
            "path": _short(session.journal.path) if self._is_kept(journal) else None,
            "awaitsVisitor": journal is True and self.awaits_visitor,
            "notices": list(session.notices),
            "stopped": session.journal.closed,
            "earlier": [each | {"name": _short(path)} for path, each in self._others().items()],
        }

    def named(self, name: str) -> Path:
        """Return the path of an earlier session's journal."""
        for path in self._others():
            if _short(path) == name:
                return path
        raise ValueError(f"{name} is no longer among the earlier sessions. Pick another.")

    def close(self) -> None:
        """Delete the temporary journals."""
        for folder in self._folders.values():
            folder.close()

    def _others(self) -> dict[Path, Scene]:
        """Describe the journals that can be downloaded; those of this data can be reopened too."""
        found = {
            each.path: {
                "title": _title(each),
                "time": each.time,
                "canOpen": each in self._earlier and not each.is_busy,
            }
            for each in self._earlier + self._namesakes
        }
        for path, title in self._left.items():
            found.setdefault(path, {"title": title, "time": None, "canOpen": False})
        return found

    def _is_kept(self, journal: bool | str) -> bool:
        return not self.awaits_visitor if journal is True else bool(journal)

    def _folder(self, is_kept: bool) -> JournalFolder:
        if is_kept not in self._folders:
            self._folders[is_kept] = JournalFolder(
                self._call, temporary=not is_kept, visitor=self._visitor
            )
        return self._folders[is_kept]


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _title(found: FoundJournal) -> str:
    notebook = f" in {found.notebook}" if found.notebook else ""
    return _answers(found.n_answers) + notebook + (f" ({found.aside})" if found.aside else "")


def _answers(count: int) -> str:
    return f"{count:,} answer{'s' * (count != 1)}"
