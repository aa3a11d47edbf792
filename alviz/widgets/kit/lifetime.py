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

from ipywidgets.widgets import widget as widget_module

from alviz._host import running_cell, shell

# What keeps every widget alive. ipywidgets 7, which Colab has, holds it on the class.
_registry: dict[str, Any] = (
    widget_module._instances
    if hasattr(widget_module, "_instances")
    else widget_module.Widget.widgets
)
# For each widget, the cells that show it, and which run of each cell did.
_cells: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()


def note_created(widget: Any) -> None:
    """Start watching a widget. Its channel to the page must not be what keeps it alive."""
    _cells[widget] = {}
    widget.comm.on_msg(partial(_deliver, weakref.ref(widget)))


def note_shown(widget: Any) -> None:
    """Note that the running cell shows this widget."""
    _forget_earlier_output()
    cell, run = running_cell()
    _cells.setdefault(widget, {})[cell] = run


def close_unreachable() -> None:
    """Close the widgets that no cell shows and no variable holds."""
    _forget_earlier_output()
    unseen = {w.model_id: weakref.ref(w) for w, cells in _cells.items() if w.comm and not cells}
    if not unseen:
        return
    for model_id in unseen:
        _registry.pop(model_id, None)
    try:
        gc.collect()  # a widget closes when it is collected
    finally:
        for model_id, reference in unseen.items():
            if (survivor := reference()) is not None:
                _registry[model_id] = survivor


def return_freed_memory() -> None:
    """Hand freed memory back to Linux. Kept by glibc, it would count against Binder's limit."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _deliver(reference: weakref.ref[Any], message: Any) -> None:
    if (widget := reference()) is not None:
        widget._handle_msg(message)


def _forget_earlier_output() -> None:
    """Note that what the running cell showed before is off the screen: its output is cleared."""
    cell, run = running_cell()
    for widget, cells in list(_cells.items()):
        if cell and cells.get(cell, run) != run:
            del cells[cell]
            if not cells:
                _drop_from_history(widget)


def _drop_from_history(widget: Any) -> None:
    """Take a widget out of IPython's ``Out``, ``_`` and ``_7``; the user's variables stay."""
    ipython = shell()
    variables = ipython.user_ns
    for names in (variables["Out"], variables, ipython.user_ns_hidden, vars(ipython.displayhook)):
        for name, value in list(names.items()):
            if value is widget and re.fullmatch(r"_*\d*", str(name)):
                names[name] = None
