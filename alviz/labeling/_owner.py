"""Whose a journal is: which notebook's, and which widget's within it."""

import json
import os
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from alviz._cache import cache_folder
from alviz._host import notebook_name, running_cell
from alviz.labeling._fingerprint import fingerprint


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


def present_owner(call: Mapping[str, Any]) -> tuple[Owner, str]:
    """Return the owner of a widget made now with these arguments, and this cell run's name."""
    cell, run = running_cell()
    arguments = json.dumps(dict(call), sort_keys=True, default=_described)
    return Owner(notebook_name(), cell, fingerprint(arguments)[:12], uuid.uuid4().hex[:8]), run


def remember_place(place: Path) -> None:
    """Note a folder of journals or a named one, for a notebook that is moved away from it."""
    note = _notes() / fingerprint(str(place))[:16]
    with suppress(OSError):  # the answers are safe without it
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(os.fsencode(place))


def known_places() -> list[Path]:
    """Return the places that `remember_place` has noted."""
    return [Path(os.fsdecode(note.read_bytes())) for note in sorted(_notes().glob("*"))]


def _notes() -> Path:
    return cache_folder("journals")


def _described(value: Any) -> Any:
    """Describe an argument in a way that stays the same in another kernel."""
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if hasattr(value, "get_params"):
        return [type(value).__name__, value.get_params(deep=False)]
    if hasattr(value, "tolist"):
        return fingerprint(value)
    return getattr(value, "__name__", type(value).__name__)
