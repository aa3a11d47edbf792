"""Whose a journal in the default folder is: which notebook's, and which widget's within it."""

import json
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from alviz._host import is_served, notebook_name, running_cell
from alviz.labeling._fingerprint import fingerprint

_VISITOR = f"visitor {uuid.uuid4().hex[:8]}"  # Voilà starts a process for each page that it serves


class Owner(NamedTuple):
    """Who opened a journal. A part that cannot be known is ""."""

    notebook: str
    cell: str
    call: str  # a hash of the widget's arguments
    widget: str  # a random name, which passes to the widgets that take this one's place

    @property
    def is_visitor(self) -> bool:
        """Whether this is one of the many people who may have opened a served page."""
        return self.notebook.startswith("visitor ") and not self.notebook.endswith(".ipynb")

    def shares_notebook(self, earlier: "Owner") -> bool:
        """Tell whether an earlier owner was in this notebook, perhaps before it was renamed."""
        is_same_cell = bool(self.cell) and self.cell == earlier.cell
        is_gone = not (earlier.is_visitor or Path(earlier.notebook).is_file())
        return self.notebook == earlier.notebook or (is_same_cell and is_gone)


def present_owner(call: Mapping[str, Any]) -> tuple[Owner, str]:
    """Return the owner of a widget made now with these arguments, and this cell run's name."""
    cell, run = running_cell()
    notebook = _VISITOR if is_served() else notebook_name()
    arguments = json.dumps(dict(call), sort_keys=True, default=_described)
    return Owner(notebook, cell, fingerprint(arguments)[:12], uuid.uuid4().hex[:8]), run


def _described(value: Any) -> Any:
    """Describe an argument in a way that stays the same in another kernel."""
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if hasattr(value, "get_params"):
        return [type(value).__name__, value.get_params(deep=False)]
    if hasattr(value, "tolist"):
        return fingerprint(value)
    return getattr(value, "__name__", type(value).__name__)
