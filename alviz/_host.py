"""What a notebook's front end tells the kernel about the cell that is running."""

import os
import sys
from pathlib import Path
from typing import Any


def shell() -> Any:
    """Return IPython's shell, or None in a script."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def running_cell() -> tuple[str, str]:
    """Return a name that only this cell has, and one for this run of it. Either may be ""."""
    request = getattr(shell(), "parent_header", None) or {}
    header, metadata = request.get("header", {}), request.get("metadata", {})
    cell = str(metadata.get("cellId") or metadata.get("colab", {}).get("cell_id") or "")
    if cell.startswith("vscode-notebook-cell:"):
        # VS Code numbers the cells anew whenever it opens the notebook, so a number names a cell
        # only for as long as this connection to the kernel lasts.
        cell = f"{cell.rpartition('#')[2]} {header.get('session')}"
    return cell, header.get("msg_id", "")


def notebook_name() -> str:
    """Return the name of the notebook's file, or "" if the front end does not tell it."""
    if is_served():
        return Path(os.environ.get("SCRIPT_NAME", "")).name  # the page's address
    # Jupyter names it in the environment, and VS Code among the user's variables.
    in_vs_code = getattr(shell(), "user_ns", {}).get("__vsc_ipynb_file__")
    return Path(in_vs_code or os.environ.get("JPY_SESSION_NAME", "")).name


def is_served() -> bool:
    """Tell whether Voilà runs this kernel, for one load of a page that anyone may open."""
    return "VOILA_BASE_URL" in os.environ


def is_unattended() -> bool:
    """Tell whether a program such as nbclient runs the notebook, to store or publish its outputs.

    It has nobody to answer ``input()``, and says so. Unlike an editor, it names no cell.
    """
    request = getattr(shell(), "parent_header", None) or {}
    has_nobody = request.get("content", {}).get("allow_stdin") is False
    return has_nobody and not running_cell()[0] and not is_served()
