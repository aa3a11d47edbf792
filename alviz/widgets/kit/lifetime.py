"""Letting go of widgets that nobody can reach any more.

ipywidgets keeps every widget alive for good, and IPython keeps every cell's result. With a model
of 100 MB in each, running a cell ten times would fill a small machine.
"""

import ctypes
import gc
import re
import sys
import weakref
from functools import partial
from typing import Any

from ipywidgets.widgets import widget as registry

# For each widget, the cells that show it, and which run of each cell did.
_cells: weakref.WeakKeyDictionary[Any, dict[str | None, int]] = weakref.WeakKeyDictionary()


def note_created(widget: Any) -> None:
    """Start watching a widget. Its channel to the page must not be what keeps it alive."""
    _cells[widget] = {}
    widget.comm.on_msg(partial(_deliver, weakref.ref(widget)))


def note_shown(widget: Any) -> None:
    """Note that the running cell shows this widget."""
    _forget_earlier_output()
    cell, run = _running_cell()
    _cells.setdefault(widget, {})[cell] = run


def close_unreachable() -> None:
    """Close the widgets that no cell shows and no variable holds."""
    _forget_earlier_output()
    unseen = {w.model_id: weakref.ref(w) for w, cells in _cells.items() if w.comm and not cells}
    if not unseen:
        return
    for model_id in unseen:
        registry._instances.pop(model_id, None)
    try:
        gc.collect()  # a widget closes when it is collected
    finally:
        for model_id, reference in unseen.items():
            if (survivor := reference()) is not None:
                registry._instances[model_id] = survivor


def return_freed_memory() -> None:
    """Hand freed memory back to Linux. Kept by glibc, it would count against Binder's limit."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _deliver(reference: weakref.ref[Any], message: Any) -> None:
    if (widget := reference()) is not None:
        widget._handle_msg(message)


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython()


def _running_cell() -> tuple[str | None, int]:
    """Return the cell's id, or None where the front end gives none, and the number of this run."""
    if not hasattr(shell := _shell(), "get_parent"):
        return None, 0
    return shell.get_parent().get("metadata", {}).get("cellId"), shell.execution_count


def _forget_earlier_output() -> None:
    """Note that what the running cell showed before is off the screen: its output is cleared."""
    cell, run = _running_cell()
    for widget, cells in list(_cells.items()):
        if cell is not None and cells.get(cell, run) != run:
            del cells[cell]
            if not cells:
                _drop_from_history(widget)


def _drop_from_history(widget: Any) -> None:
    """Take a widget out of IPython's ``Out``, ``_`` and ``_7``; the user's variables stay."""
    shell = _shell()
    for names in (
        shell.user_ns["Out"],
        shell.user_ns,
        shell.user_ns_hidden,
        vars(shell.displayhook),
    ):
        for name, value in list(names.items()):
            if value is widget and re.fullmatch(r"_*\d*", str(name)):
                names[name] = None
