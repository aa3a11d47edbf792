"""``alviz present``: open a class's deck, and let the room answer from its phones."""

import argparse
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from alviz.cli._lab import notebook_folder

_MAX_SIMULATED = 3000


def register(subparsers: Any) -> None:
    """Add the subcommand."""
    parser = subparsers.add_parser("present", help="give a class", description=__doc__)
    add = parser.add_argument
    add("deck", help='the number of the class, or "lecture" for the one-lecture form')
    add("--room", action="store_true", help="let phones on the local network join")
    add("--public-url", metavar="URL", help="where a tunnel or a proxy offers the room")
    add("--port", type=int, default=8150, metavar="N", help="by default %(default)s")
    add("--no-browser", action="store_true", help="only print the deck's address")
    add("--simulate", type=int, default=0, metavar="N", help="rehearse with N simulated phones")
    add("--new", action="store_true", help="do not go on with the room of the last hour")
    add("--notebooks", type=Path, help="a folder of numbered notebooks, in place of alviz's own")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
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
