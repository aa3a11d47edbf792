"""``alviz lab``: copy the notebooks out and open the tour in JupyterLab."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

TOUR = "00-tour.ipynb"
# Voilà reads voila.json, which has it end the kernels of visitors who have left.
SHIPPED = ("*.ipynb", "assignments/*.ipynb", "figures/*", "solutions/exercises.py", "voila.json")


def register(subparsers: Any) -> None:
    """Add the subcommand."""
    parser = subparsers.add_parser(
        "lab", help="open the notebooks in JupyterLab", description=__doc__
    )
    parser.add_argument("folder", nargs="?", default="alviz-notebooks", type=Path)
    parser.add_argument("--port", type=int, help="the port to serve on")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.set_defaults(run=_run)


def notebook_folder() -> Path:
    """Return the shipped notebooks: inside an installed package, beside it in a checkout."""
    package = Path(__file__).parents[1]
    packaged = package / "notebooks"
    return packaged if packaged.is_dir() else package.parent / "notebooks"


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy the notebooks that folder lacks, and return those of its own that differ from ours."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the notebooks.")
    shipped, differing = notebook_folder(), []
    for source in sorted(path for pattern in SHIPPED for path in shipped.glob(pattern)):
        target = folder / source.relative_to(shipped)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        elif target.read_bytes() != source.read_bytes():
            differing.append(target)
    return differing


def _run(options: argparse.Namespace) -> int:
    for path in copy_notebooks(options.folder):
        print(f"Kept your {path}; rename or delete it to get a fresh copy.")
    print(f"The notebooks are in {options.folder.resolve()}", flush=True)
    if options.copy_only:
        return 0
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={options.folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{TOUR}",
    ]
    if options.port is not None:
        command.append(f"--port={options.port}")
    if options.no_browser:
        command.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in a container
        command.append("--allow-root")
    if os.name == "posix":
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for JupyterLab to answer
    return subprocess.call(command)
