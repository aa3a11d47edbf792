"""The downloaded sets, from the folder in ALVIZ_DATA or from the download cache."""

import gzip
import json
import re
import zlib
from pathlib import Path

import pandas as pd

from alviz.datasets._named.catalogue import (
    CORPUS_PARTS,
    NEWSGROUPS,
    cache_folder,
    find_stored,
    is_stored,
    stored_files,
)
from alviz.datasets._named.download import download

_SUBJECT = re.compile(r"^Subject:(.*(?:\n[ \t].*)*)", re.MULTILINE)
# Posted FAQs and quoted articles repeat their headers in the body.
_REPEATED_HEADER = re.compile(
    r"^[>|: \t]*(?:from|sender|reply-to|organization|nntp-posting-host|path|message-id|"
    r"newsgroups|followup-to|xref|archive-name):.*\n?",
    re.MULTILINE | re.IGNORECASE,
)


def paper_frame(name: str) -> pd.DataFrame:
    """Return one of Guo's UCI tables; the class is its last column."""
    (path,) = _paths(name)
    try:
        return pd.read_csv(path, keep_default_na=False, na_values=[""])
    except ValueError as error:
        raise _unreadable(path, error) from error


def stored_texts(name: str) -> pd.DataFrame:
    """Return a downloaded corpus as the columns "text" and "label", under its identifiers."""
    rows, identifiers = [], []
    # A corpus has either a file for each class, or one file whose records have labels.
    for label, path in zip(CORPUS_PARTS.get(name, [""]), _paths(name), strict=True):
        try:
            for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
                text = strip_headers(record["text"]) if name in NEWSGROUPS else record["text"]
                rows.append({"text": text, "label": label or record["label"]})
                identifiers += [record["id"]] if label else []
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise _unreadable(path, error) from error
    return pd.DataFrame(rows, identifiers or None, dtype=object)


def strip_headers(post: str) -> str:
    """Keep a news post's subject and body: the other headers give away its sender or group."""
    headers, _, body = post.partition("\n\n")
    subject = _SUBJECT.search(headers)
    title = " ".join(subject[1].split()) if subject else ""
    return f"{title}\n\n{_REPEATED_HEADER.sub('', body)}".strip()


def _paths(name: str) -> list[Path]:
    if not is_stored(name):
        download(name)
    return [find_stored(file) or cache_folder() / file for file in stored_files(name)]


def _unreadable(path: Path, error: Exception) -> ValueError:
    return ValueError(f"{path} is damaged ({error}). Replace it, or delete it to download it anew.")
