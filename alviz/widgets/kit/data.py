"""The ``data`` setting: a named data set, the user's own data, or an uploaded file."""

import csv
import re
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, ClassVar

import traitlets

from alviz._checks import Ints, Matrix
from alviz.datasets._corpus import Corpus
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._load_data import load_data
from alviz.datasets._load_table import load_table
from alviz.datasets._named import catalogue
from alviz.datasets._table import Table
from alviz.widgets.kit.base import Widget
from alviz.widgets.kit.settings import Setting

MAX_UPLOAD_BYTES = 200_000_000
_NAMED = catalogue.TABLES + catalogue.CORPORA
# The upload form's boxes, and the loader's argument that each fills in.
_BOXES = {
    "label column": "label",
    "text column": "text",
    "name column": "index",
    "sheet": "sheet",
    "header line": "header",
    "separator": "separator",
    "decimal sign": "decimal",
    "encoding": "encoding",
    "mark of no label": "missing_label",
    "category columns": "categorical",
    "feature columns": "features",
}
_BOX_OF = {argument: box for box, argument in _BOXES.items()}
_ARGUMENT = re.compile(rf"""\b({"|".join(_BOX_OF)})=(\[[^]]*]|'[^']*'|"[^"]*"|\.\.\.|-?\w+)?""")
_ONLY_IN_PYTHON = re.compile(
    r", or pass \(X, y\)|, or load \w+ with alviz\.\w+| ?[A-Z][^.]* use alviz\.\w+\."
)


class _DataSetting(Setting[str]):
    """Holds a name. Anything else is loaded, and held by the widget under a new name."""

    def __init__(self) -> None:
        super().__init__("", lambda value, _: str(value))

    def validate(self, obj: Any, value: Any) -> str:
        """Return the name to store."""
        return str(obj._name_for(value))


class DataWidget(Widget):
    """A widget that takes data as its first argument. ``self._source`` is that data, loaded."""

    _offered: ClassVar[Sequence[str]]  # the named sets in the list; the first is the default

    data = _DataSetting()
    _data_names = traitlets.Any(()).tag(sync=True)

    def __init__(self, data: Any = None, **settings: Any) -> None:
        self._own: dict[str, Any] = {}
        self._upload: Path | None = None
        self._upload_folder: tempfile.TemporaryDirectory[str] | None = None
        name = self._name_for(self._offered[0] if data is None else data)
        super().__init__(data=name, **settings)

    def _load(self, source: Any, **options: Any) -> Any:
        """Return a Table or a Corpus."""
        raise NotImplementedError

    @property
    def _source(self) -> Any:
        return self._own[self.data] if self.data in self._own else self._load(self.data)

    @property
    def _has_own_data(self) -> bool:
        return self._is_own(self.data)

    def _is_own(self, name: str) -> bool:
        # A named set that the widget's list lacks is held like the user's own, but is public.
        return name in self._own and name not in _NAMED

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as plain values. Your own data is left out: pass it again, first."""
        return {k: v for k, v in super().settings.items() if k != "data" or not self._is_own(v)}

    def close(self) -> None:
        """Stop computing and remove the widget."""
        if (folder := getattr(self, "_upload_folder", None)) is not None:
            folder.cleanup()
        super().close()

    def _name_for(self, source: Any) -> str:
        if isinstance(source, str) and (source in self._own or source in self._offered):
            return source
        loaded = self._load(source)
        # The data now shown is kept too, to go back to if the new data cannot be used.
        shown = self._trait_values.get("data")
        name = source if isinstance(source, str) and source in _NAMED else f"your {loaded.name}"
        name += " (new)" if name == shown else ""
        self._own = {key: kept for key, kept in self._own.items() if key == shown} | {name: loaded}
        return name

    def _is_at_hand(self, name: str) -> bool:
        return catalogue.is_available(name)

    @cached_property
    def _offered_names(self) -> list[list[str]]:
        return [[n, n if self._is_at_hand(n) else f"{n} (download)"] for n in self._offered]

    def _send_status(self) -> None:
        self._data_names = [[name, name] for name in self._own] + self._offered_names
        super()._send_status()

    def _on_upload(self, content: memoryview, *, name: str, size: int, offset: int) -> bool:
        if max(size, offset + len(content)) > MAX_UPLOAD_BYTES:
            raise ValueError(
                f"{name} is over {MAX_UPLOAD_BYTES // 10**6} MB, too large to upload here. "
                "Put it beside the notebook and pass its path."
            )
        self._upload_folder = self._upload_folder or tempfile.TemporaryDirectory()
        if offset == 0:
            for earlier in Path(self._upload_folder.name).iterdir():
                earlier.unlink()
        self._upload = Path(self._upload_folder.name, PureWindowsPath(name).name)
        with self._upload.open("ab") as file:
            file.write(content)
        return True

    def _on_read_upload(self, **fields: Any) -> Any:
        try:
            loaded = self._load(self._upload, **_loader_arguments(fields))
            self._assign({"data": loaded})
            self._refresh()
        except ValueError as error:
            error.args = (_in_the_forms_words(str(error)),)  # its type tells a form what to ask
            raise
        return str(loaded.summary)


class TableOrTextsWidget(DataWidget):
    """A widget whose data is a `Table` or a `Corpus`."""

    _offered: ClassVar[Sequence[str]] = (*catalogue.TABLES, "reviews")
    _toy_size: ClassVar[int]

    n_points: Setting[Any]

    def _n_toy_rows(self) -> int:
        """Return how many rows to draw of a made-up table, such as "moons"."""
        return int(self.n_points or self._toy_size)

    def _load(self, source: Any, **options: Any) -> Table | Corpus:
        if isinstance(source, tuple) and len(source) == 2:
            return load_table(source[0], label=source[1], scale=False)
        if isinstance(source, str) and source in catalogue.TOY_TABLES:
            return load_table(source, n_samples=self._n_toy_rows())
        return load_data(source, **options)[0]


def sample_features(source: Table | Corpus, rows: Ints, train: Ints) -> Matrix:
    """Return X for some rows, with scaling or vocabulary fitted on ``rows[train]``."""
    return FittedFeatures(source, rows[train], read_once=False).matrix(rows)


def positions_as_names(rows: Ints) -> list[str]:
    """Return names for rows whose own names may be private. They cannot be taken for an index."""
    return [f"#{row}" for row in rows]


def _in_the_forms_words(message: str) -> str:
    """Return a loader's advice for someone who has the upload form, and no Python."""

    def as_box(match: re.Match[str]) -> str:
        box, value = f"the box “{_BOX_OF[match[1]]}”", match[2] or "..."
        if "..." in value:
            return box
        typed = "none" if value in ("False", "''") else re.sub(r"""[]['"]""", "", value)
        return f"“{typed}” in {box}"

    message = re.sub(r"alviz\.load_\w+\(source, ([^)]*)\)", r"\1", message)
    message = _ARGUMENT.sub(as_box, _ONLY_IN_PYTHON.sub("", message))
    for before, after in (("pass “", "type “"), ("pass the box", "fill in the box")):
        message = message.replace(before, after).replace(before.capitalize(), after.capitalize())
    return message


def _loader_arguments(typed: Mapping[str, str]) -> dict[str, Any]:
    """Return the arguments that the form's boxes stand for."""
    named = {_BOXES.get(box, box): text for box, text in typed.items() if text}
    return {name: _as_value(name, text) for name, text in named.items()}


def _as_value(name: str, text: str) -> Any:
    if text == "none" and name in ("label", "header", "missing_label"):
        return "" if name == "missing_label" else False
    if name == "header" and text.isdecimal():
        return int(text)
    if name in ("text", "categorical", "features"):
        names = next(csv.reader([text], skipinitialspace=True))
        return names[0] if name == "text" and len(names) == 1 else names
    return text
