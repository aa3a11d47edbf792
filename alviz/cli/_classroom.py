"""The commands that a class needs: ``alviz lab``, ``present``, ``fetch`` and ``export``."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

TOUR = "00-tour.ipynb"
# Voilà reads voila.json, which has it end the kernels of visitors who have left.
SHIPPED = ("*.ipynb", "assignments/*.ipynb", "figures/*", "solutions/exercises.py", "voila.json")
_MAX_SIMULATED = 3000


def register(subparsers: Any) -> None:
    """Add the subcommands."""

    def command(name: str, run: Any, summary: str) -> Any:
        parser = subparsers.add_parser(name, help=summary, description=run.__doc__)
        parser.set_defaults(run=run)
        return parser.add_argument

    own_notebooks = "a folder of numbered notebooks, in place of alviz's own"

    add = command("lab", _lab, "open the notebooks in JupyterLab")
    add("folder", nargs="?", default="alviz-notebooks", type=Path)
    add("--port", type=int, help="the port to serve on")
    add("--no-browser", action="store_true", help="only print the address")
    add("--copy-only", action="store_true", help="do not start JupyterLab")

    add = command("present", _present, "give a class")
    add("deck", help='the number of the class, or "lecture" for the one-lecture form')
    add("--room", action="store_true", help="let phones on the local network join")
    add("--public-url", metavar="URL", help="where a tunnel or a proxy offers the room")
    add("--port", type=int, default=8150, metavar="N", help="by default %(default)s")
    add("--no-browser", action="store_true", help="only print the deck's address")
    add("--simulate", type=int, default=0, metavar="N", help="rehearse with N simulated phones")
    add("--new", action="store_true", help="do not go on with the room of the last hour")
    add("--notebooks", type=Path, help=own_notebooks)

    command("fetch", _fetch, "download the named data sets")

    add = command("export", _export, "write the course as a static site, with slides")
    add("folder", type=Path, help="where the pages go")
    add("--notebooks", type=Path, help=own_notebooks)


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


def _lab(options: argparse.Namespace) -> int:
    """Copy the notebooks out and open the tour in JupyterLab."""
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


def _present(options: argparse.Namespace) -> int:
    """Open a class's deck, and let the room answer from its phones."""
    import asyncio

    from alviz.course._deck_cache import built_deck
    from alviz.room._present import present

    if not 0 < options.port < 2**16:
        raise ValueError(f"--port must be between 1 and 65535, not {options.port}.")
    if not 0 <= options.simulate <= _MAX_SIMULATED:
        raise ValueError(f"--simulate takes up to {_MAX_SIMULATED} phones, not {options.simulate}.")
    public_url = options.public_url and _checked_url(options.public_url)
    deck = built_deck(options.deck, options.notebooks or notebook_folder())
    asyncio.run(
        present(
            deck,
            port=options.port,
            on_network=options.room,
            public_url=public_url,
            n_simulated=options.simulate,
            resumes=not options.new,
            opens_browser=not options.no_browser,
        )
    )
    return 0


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"--public-url must look like https://vote.example.edu, not {url!r}.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _fetch(_options: argparse.Namespace) -> int:
    """Download the named data sets now, so that a class needs no network.

    Those already here are kept, and one that fails does not stop the rest.
    """
    from alviz.datasets._embeddings import DEFAULT_ENCODER
    from alviz.datasets._encoder_files import fetch_encoder
    from alviz.datasets._named import catalogue
    from alviz.datasets._named.download import fetch_all

    n_missing = 0
    for name, error in chain(fetch_all(), fetch_encoder(DEFAULT_ENCODER)):
        print(f"{name}: {'missing' if error else 'ready'}", flush=True)
        if error:
            n_missing += 1
            print(f"alviz: {error}", file=sys.stderr, flush=True)
    print(f"Downloads are kept in {catalogue.cache_folder()} and the model hub's cache")
    return 1 if n_missing else 0


def _export(options: argparse.Namespace) -> int:
    """Write the course as a site and slide decks, which need no Python or network."""
    from alviz.course._export import write_course

    for news in write_course(options.notebooks or notebook_folder(), options.folder):
        print(news, flush=True)
    return 0
