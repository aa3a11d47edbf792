"""``alviz fetch``: download the named data sets now, so that a class needs no network."""

import argparse
import sys
from itertools import chain
from typing import Any


def register(subparsers: Any) -> None:
    """Add the subcommand."""
    parser = subparsers.add_parser(
        "fetch",
        help="download the named data sets",
        description="Download the named data sets now, so that a class needs no network. "
        "Those already here are kept, and one that fails does not stop the rest.",
    )
    parser.set_defaults(run=_run)


def _run(_options: argparse.Namespace) -> int:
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
