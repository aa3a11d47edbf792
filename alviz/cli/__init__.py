"""The ``alviz`` command."""

import argparse
import io
import sys
from collections.abc import Sequence

from alviz.cli import _classroom, _reproduce, _select

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit status."""
    parser = argparse.ArgumentParser(prog="alviz", description="Teach and explore active learning.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (_classroom, _reproduce, _select):
        module.register(subparsers)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, it would use a code page that lacks such signs as − and μ.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return int(options.run(options))
    except (ValueError, OSError) as error:
        print(f"alviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
