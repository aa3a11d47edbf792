"""``alviz export``: the whole course as a static site, which needs no Python and no network."""

import argparse
from pathlib import Path
from typing import Any

from alviz.cli._lab import notebook_folder


def register(subparsers: Any) -> None:
    """Add the subcommand."""
    parser = subparsers.add_parser(
        "export", help="write the course as a static site", description=__doc__
    )
    parser.add_argument("folder", type=Path, help="where the pages go")
    parser.add_argument(
        "--notebooks", type=Path, help="a folder of numbered notebooks, in place of alviz's own"
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from alviz.course._site import write_site

    for page in write_site(options.notebooks or notebook_folder(), options.folder):
        print(f"Wrote {page}", flush=True)
    return 0
