"""Which session a labelling widget works on: opening, resuming, starting afresh, and files."""

import csv
import os
import tempfile
import weakref
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from alviz._export import to_csv
from alviz._labels import ClassesNeededError, label_array
from alviz.datasets._reading.columns import TextColumnNeededError
from alviz.labeling._classes import ClassInUseError
from alviz.labeling._shelf import Listed, Shelf
from alviz.widgets.kit.base import Download
from alviz.widgets.kit.data import DataWidget
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting
from alviz.widgets.kit.work import Work

NO_JOURNAL: Scene = {"path": None, "notices": [], "stopped": False, "earlier": []}
_ASK_FOR_CLASSES = (
    "The file was read. Which classes do you want to sort it into? "
    "Type them all, with commas between, and press Enter."
)
_ASK_FOR_TEXT = (
    "Several columns hold text. Press Enter to join them, or first delete those you do not want."
)


def _check_journal(value: Any, name: str) -> bool | str:
    if value is None or isinstance(value, bool):
        return bool(value)
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must be a path, True for a default one, or False, not {value!r}.")
    return str(os.fspath(value))


def _check_classes(value: Any, name: str) -> list[Any]:
    return list(label_array(sorted(value) if isinstance(value, set) else value, name).tolist())


class JournalWidget(DataWidget):
    """A widget whose ``_engine`` writes each answer to a journal, and which never discards one.

    With ``journal=False`` the journals lie in a temporary folder for as long as the widget lives,
    so that they can still be downloaded and reopened.
    """

    _engine_type: ClassVar[Any]
    _fixed_at_opening: ClassVar[tuple[str, ...]]  # settings whose change opens the session again
    _changeable: ClassVar[tuple[str, ...]]

    journal = Setting[Any](True, _check_journal)
    classes = Setting[Any](None, _check_classes)

    _engine: Any = None
    _temporary: tempfile.TemporaryDirectory[str] | None = None

    def __init__(self, data: Any = None, **settings: Any) -> None:
        names = ("classes", *self._fixed_at_opening, *self._changeable)
        self._call = {name: settings[name] for name in names if name in settings}
        self._given = set(self._call)  # the settings that the user chose, rather than defaults
        self._applied: dict[str, Any] = {}  # the settings that the engine is known to have
        self._shelves: dict[bool, Shelf] = {}  # by whether their journals are kept
        self._classes_of: list[tuple[Any, Any]] = []  # each of the user's data sets, with its own
        self._earlier: list[Listed] = []
        self._left: dict[Path, str] = {}  # journals of other data that this widget has worked on
        super().__init__(data, **settings)

    def _defaults(self) -> dict[str, Any]:
        """Return the settings of a new journal, where the user has given none."""
        return {}

    def _extras(self) -> dict[str, Any]:
        """Return the engine's arguments that are no settings."""
        return {}

    def _argument(self, name: str) -> Any:
        """Return a setting as the engine takes it."""
        return getattr(self, name)

    def _settings_in_force(self) -> dict[str, Any]:
        """Return the engine's settings as this widget holds them."""
        raise NotImplementedError

    def _after_opening(self) -> None:
        """Forget whatever belonged to the session before."""

    def close(self) -> None:
        """Release the journal, stop computing and remove the widget."""
        super().close()
        if self._temporary is not None:
            self._temporary.cleanup()

    def _release(self) -> None:
        if self._engine is not None:
            self._engine.close()

    def _open_if_needed(self) -> dict[str, Any]:
        """Open the session if its data is new. Otherwise return the changes that it lacks."""
        changed = {name for name, value in self._applied.items() if getattr(self, name) != value}
        self._given |= changed - {"data", "journal"}
        if self._engine is None or changed & {"data", "journal", *self._fixed_at_opening}:
            if "data" in changed and "classes" not in changed:
                self._settle(classes=self._classes_for_new_data())
            self._open()
            return {}
        if "classes" in changed and self.classes and self.data in self._own:
            self._engine.configure(classes=self.classes)
            self._remember_classes()
            self._after_opening()
        return {name: self._argument(name) for name in self._changeable if name in changed}

    def _open(self, **how: Any) -> None:
        """Replace the engine. If that fails, the former one goes on working."""
        given = {name: self._argument(name) for name in sorted(self._given)}
        # A session that the user has asked for brings its own classes.
        given["classes"] = self.classes if self.data in self._own and not how else None
        former, shelf = self._engine, self._shelf()
        arguments = self._engine_type, self._source, self.journal or True, given
        options = {"defaults": self._defaults(), **how, **self._extras()}
        try:
            engine = shelf.open(*arguments, **options)
        except ClassInUseError as error:
            if how or isinstance(self.journal, str):
                raise
            # Other classes may be another task on the same data, which an error would bar for good.
            engine = shelf.open(*arguments, afresh=True, **options)
            engine.notices.append(
                f"Your earlier answers use the classes {error.classes}, so this is a new session. "
                "To go on with them, see Settings, Earlier sessions; you can then rename a class."
            )
        self._engine = engine
        engine.journal.on_stop = partial(_call_if_alive, weakref.WeakMethod(self._show_stopped))
        self._earlier = shelf.sessions(engine)
        if former is not None:
            former.close()
            self._leave(former)
        self._settle(**self._settings_in_force())
        self._adopt_classes()
        self._after_opening()

    def _shelf(self) -> Shelf:
        is_kept = bool(self.journal)
        if is_kept not in self._shelves:
            if is_kept:
                self._shelves[is_kept] = Shelf(self._call)
            else:
                self._temporary = tempfile.TemporaryDirectory()
                self._shelves[is_kept] = Shelf(self._call, folder=Path(self._temporary.name))
        return self._shelves[is_kept]

    def _leave(self, former: Any) -> None:
        """Say where the answers of the session before have gone."""
        path, count = former.journal.path, len(former.answers)
        if count and path != self._engine.journal.path:
            self._left[path] = f"{_answers(count)} on {former.data.name}"
            self._engine.notices.insert(
                0, f"The session with {self._left[path]} is kept: see Settings, Earlier sessions."
            )

    def _settle(self, **values: Any) -> None:
        """Take on settings that the engine has already."""
        with self._settling():
            for name, value in values.items():
                setattr(self, name, value)
        self._started_for = self._inputs()

    def _mark_applied(self) -> None:
        names = ("data", "journal", "classes", *self._fixed_at_opening, *self._changeable)
        self._applied = {name: getattr(self, name) for name in names}

    def _adopt_classes(self) -> None:
        if self.classes is not None and self.data in self._own:
            self._settle(classes=list(self._engine.classes))
        self._remember_classes()
        self._mark_applied()

    def _remember_classes(self) -> None:
        data, own = self._engine.data, self._own.values()
        others = [pair for pair in self._classes_of if pair[0] is not data]
        pairs = [*others, (data, self.classes)]
        self._classes_of = [pair for pair in pairs if any(pair[0] is each for each in own)]

    def _classes_for_new_data(self) -> Any:
        """Return the classes that the data had here before, or the present ones if they fit it."""
        data = self._source
        for earlier, classes in self._classes_of:
            if earlier is data:
                return classes
        labels = pd.Series(data.y, dtype=object).dropna().infer_objects().convert_dtypes()
        fits = set(labels.astype(str)) <= set(map(str, self.classes or []))
        return self.classes if fits or self.data not in self._own else None

    def _other_journals(self) -> dict[Path, Scene]:
        """Describe the journals that can be downloaded; those of this data can be reopened too."""
        found = {
            each.path: {
                "title": _answers(each.n_answers) + f" in {each.notebook}" * bool(each.notebook),
                "time": each.time,
                "canOpen": not each.is_busy,
            }
            for each in self._earlier
        }
        for path, title in self._left.items():
            if path != self._engine.journal.path:
                found.setdefault(path, {"title": title, "time": None, "canOpen": False})
        return found

    def _describe_journal(self) -> Scene:
        journal = self._engine.journal
        path = journal.path
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return {
            "path": str(shown) if self.journal else None,
            "notices": list(self._engine.notices),
            "stopped": journal.closed,
            "earlier": [
                each | {"name": path.name} for path, each in self._other_journals().items()
            ],
        }

    def _journal_named(self, name: str) -> Path:
        for path in self._other_journals():
            if path.name == name:
                return path
        raise ValueError(f"{name} is no longer among the earlier sessions. Pick another.")

    def _show_journal(self) -> None:
        self._show(self._shown | {"journal": self._describe_journal()}, self._note)

    def _show_stopped(self) -> None:
        with self._lock:
            if self._shown:
                self._show_journal()
            # Its successor needs the memory. Whoever reads a result later has it computed again.
            self._release()
            if self._work is not None:
                self._work.pause()
                self._work = self._shown_work = Work(self._compute)

    def _saved_scene(self) -> Scene:
        return self._shown | {"journal": NO_JOURNAL}

    def _on_carry_on(self) -> None:
        self._engine.notices.clear()
        self._show_journal()

    def _on_start_afresh(self) -> None:
        self._switch(afresh=True, like=self._engine)

    def _on_reopen(self, *, name: str) -> None:
        self._switch(reopen=self._journal_named(name))

    def _on_read_journal(self) -> None:
        self._switch(upload=self._upload)

    def _switch(self, **how: Any) -> None:
        """Go to another session on the same data."""
        self._open(**how)
        self._refresh(force=True)

    def _on_download(self, *, what: str) -> Download:
        if what == "journal":
            path = self._engine.journal.path
            return Download(path.name, path.read_bytes())
        table = self._engine.downloads()[what]()
        return Download(f"{what}.csv", to_csv(table).encode("utf-8-sig", "replace"))

    def _on_download_earlier(self, *, name: str) -> Download:
        return Download(name, self._journal_named(name).read_bytes())

    def _on_read_upload(self, *, classes: str = "", text: str = "", **fields: Any) -> Any:
        """Read the uploaded file as the form says. What it leaves open is asked, not an error."""
        columns = _split_at_commas(text)
        with self._settling():
            self.classes = _split_at_commas(classes) or None
        self._applied["classes"] = ()  # they are meant for the new file, even if they are as before
        try:
            summary = super()._on_read_upload(
                text=columns[0] if len(columns) == 1 else columns or "", **fields
            )
        except BaseException as error:
            self._go_back()
            self._mark_applied()
            if isinstance(error, ClassesNeededError):
                return {"message": _ASK_FOR_CLASSES, "needsClasses": True}
            if isinstance(error, TextColumnNeededError):
                titles = ", ".join(f'"{t}"' if "," in str(t) else str(t) for t in error.titles)
                return {"message": _ASK_FOR_TEXT, "textColumns": titles}
            raise
        return {"message": summary}


def _split_at_commas(typed: str) -> list[str]:
    """Return the names in a box. One that holds a comma can be put in quotation marks."""
    return [
        name.strip() for name in next(csv.reader([typed], skipinitialspace=True)) if name.strip()
    ]


def _call_if_alive(method: "weakref.WeakMethod[Any]") -> None:
    # An open journal is known to the whole process, so it must not keep its widget alive.
    if (bound := method()) is not None:
        bound()


def _answers(count: int) -> str:
    return f"{count:,} answer{'s' * (count != 1)}"
