"""A file's bytes as lines of text, whichever encoding it was saved in."""

import itertools
import re
import sys
from pathlib import Path

import chardet

from alviz._limits import require_memory
from alviz.datasets._phrases import listed
from alviz.datasets._reading.source import SMALLER

OVERRULE = "If that is misspelt, name the right one with encoding=, or save the file as UTF-8."


def read_lines(path: Path, name: str, encoding: str | None = None) -> tuple[list[str], str | None]:
    """Return the lines with their ends, and a warning if the encoding is a guess."""
    require_memory(3 * path.stat().st_size, f"reading {name}", SMALLER)
    used = encoding or detect_encoding(path)
    if used is None:
        raise ValueError(f"{name} is not a text file. Save it as CSV or xlsx, or pass encoding=.")
    try:
        with path.open(encoding=used, errors=None if encoding else "replace", newline="") as file:
            # The text is held twice: as lines, and as the cells that are cut from them.
            require_memory(2 * sum(map(sys.getsizeof, file)), f"reading {name}", SMALLER)
            file.seek(0)
            # Joined files have a byte-order mark in the middle; fixed-width exports pad with NUL.
            lines = [line.replace("\ufeff", "").replace("\0", "") for line in file]
    except (UnicodeError, LookupError, TypeError) as error:
        raise ValueError(
            f"{name} cannot be read with encoding={used!r} ({error}). "
            "Name another encoding, or save the file as UTF-8."
        ) from error
    if lines:
        lines[-1] = lines[-1].removesuffix("\x1a")  # how MS-DOS ended a file
    return lines, None if encoding else _warning(lines, name, used)


def detect_encoding(path: Path) -> str | None:
    """Return chardet's choice, or None if the bytes do not look like text."""
    with path.open("rb") as file:
        # chardet scores only the start of what it gets, so it gets the lines outside ASCII.
        # UTF-16 and UTF-32, which have zero bytes, cannot be cut into lines.
        if b"\0" not in (sample := file.read(4000)):
            file.seek(0)
            sample = b"".join(itertools.islice((line for line in file if not line.isascii()), 5000))
    return chardet.detect(sample, prefer_superset=True, compat_names=False)["encoding"]


def _warning(lines: list[str], name: str, encoding: str) -> str | None:
    is_unicode = encoding.startswith("utf")
    doubtful = (lambda text: "\ufffd" in text) if is_unicode else (lambda text: not text.isascii())
    words = (word for line in filter(doubtful, lines) for word in re.split(r"[\s,;|]", line))
    word = next(filter(doubtful, words), None)
    return word and f"{name} was read as {encoding}, which is a guess and gives {listed([word])}."
