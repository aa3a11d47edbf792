"""``alviz export``: the course as a site and slide decks, which need no Python or network."""

import argparse
from pathlib import Path
from typing import Any

from alviz.cli._lab import notebook_folder


def register(subparsers: Any) -> None:
    """Add the subcommand."""
    parser = subparsers.add_parser(
        "export", help="write the course as a static site, with slides", description=__doc__
    )
    parser.add_argument("folder", type=Path, help="where the pages go")
    parser.add_argument(
        "--notebooks", type=Path, help="a folder of numbered notebooks, in place of alviz's own"
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from alviz.course._export import write_course

    for news in write_course(options.notebooks or notebook_folder(), options.folder):
        print(news, flush=True)
    return 0
