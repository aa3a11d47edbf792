"""Download a named set, check it, and store it as ALVIZ_DATA would hold it."""

import csv
import gzip
import hashlib
import http.client
import io
import json
import re
import tarfile
import tempfile
import urllib.request
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd

from alviz.datasets._named.catalogue import (
    CORPUS_PARTS,
    DOWNLOADED_CORPORA,
    NEWSGROUPS,
    PAPER_TABLES,
    cache_folder,
    find_newsgroups_archive,
    is_stored,
    stored_files,
)

NEWSGROUPS_URLS = (
    "https://ndownloader.figshare.com/files/5975967",
    "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz",
)
NEWSGROUPS_SHA256 = "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"
MOVIES_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/movie_reviews.zip"
)
MOVIES_SHA256 = "a41211ae685019137410268134db6a1a14428c89b671eb83056151a878539008"
BANKING_URL = (
    "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/"
    "57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/train.csv"
)
BANKING_SHA256 = "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b"
FLARE_URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/solar-flare/flare.data2"
# Of the data rows alone, because copies of this file differ in their first line.
FLARE_ROWS_SHA256 = "0424a9b24c4ea7cda833abfbbd1a64949f7bb92a13958c5a37a453dd9f0b5691"
# Not through scikit-learn's fetch_openml, whose older versions ask a host that has moved.
OPENML_URL = "https://www.openml.org/api/v1/json/data/{}"
# OpenML's identifier, and the rows and columns that it must have.
OPENML = {
    "cleve": (49, (303, 14)),
    "crx": (29, (690, 16)),
    "german": (31, (1000, 21)),
    "heart": (53, (270, 14)),
    "hepatitis": (55, (155, 20)),
    "pima": (37, (768, 9)),
}
_FLARE_COLUMNS = (
    "zurich-class,largest-spot-size,spot-distribution,activity,evolution,"
    "previous-24h-flare-activity,hist-complex,hist-complex-this-pass,area,largest-spot-area,class"
)
_TIMEOUT = 10  # seconds of silence, while connecting or reading
_FAILURES = (
    *(OSError, ValueError, KeyError, EOFError),
    *(http.client.HTTPException, tarfile.TarError, zlib.error),
)
_Files = dict[str, bytes]  # by their paths in a data folder


class DownloadError(ValueError):
    """A data set could not be downloaded; nothing was cached."""


def download(name: str) -> None:
    """Put the files of a data set in the cache, each either whole or not at all."""
    cache = cache_folder()
    addresses, fetch = _origin(name)
    failures = {}
    for address in addresses * 2:  # a second round, in case the network only stumbled
        try:
            cache.mkdir(parents=True, exist_ok=True)
            return _store(fetch(name, address), cache)
        except _FAILURES as error:
            failures[address] = f"{address} ({error})"
    raise DownloadError(
        f"Could not get {name!r} into {cache} from {' or '.join(failures.values())}. "
        + _remedy(name)
    )


def fetch_all() -> Iterator[tuple[str, str | None]]:
    """Download each named set that is not here. Yield its name, and why it failed."""
    failed: dict[tuple[str, ...], str] = {}  # so that an archive of several sets is tried once
    for name in PAPER_TABLES + DOWNLOADED_CORPORA:
        addresses, error = _origin(name)[0], None
        if not is_stored(name):
            try:
                if addresses in failed:
                    error = f"{name!r} comes from the same archive as {failed[addresses]!r}."
                else:
                    download(name)
            except DownloadError as failure:
                failed[addresses], error = name, str(failure)
        yield name, error


def _store(files: _Files, cache: Path) -> None:
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        for file, content in files.items():
            finished = Path(scratch, "finished")
            finished.write_bytes(content)
            (cache / file).parent.mkdir(exist_ok=True)
            finished.replace(cache / file)


def _remedy(name: str) -> str:
    folder = "set the environment variable ALVIZ_DATA to"
    if name in NEWSGROUPS:
        return (
            f"Open {NEWSGROUPS_URLS[0]} in a browser, save it as 20news-bydate.tar.gz, and "
            f"{folder} the folder that holds it."
        )
    files = " and ".join(stored_files(name))
    return (
        "Try again with a network, where `alviz fetch` gets every data set for later use. "
        f"Or {folder} a folder that holds {files}, as docs/data.md describes."
    )


def _origin(name: str) -> tuple[tuple[str, ...], Callable[[str, str], _Files]]:
    """Return the addresses to try, and the function that gets the set from one of them."""
    if name in OPENML:
        return (OPENML_URL.format(OPENML[name][0]),), _openml
    if name in NEWSGROUPS:
        archive = find_newsgroups_archive()
        return (str(archive),) if archive else NEWSGROUPS_URLS, _newsgroups
    return {
        "flare": ((FLARE_URL,), _flare),
        "movies": ((MOVIES_URL,), _movies),
        "banking": ((BANKING_URL,), _banking),
    }[name]


def _get(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=_TIMEOUT) as reply:
        return bytes(reply.read())


def _checked(content: bytes, checksum: str, kind: str = "sha256") -> bytes:
    if hashlib.new(kind, content, usedforsecurity=False).hexdigest() != checksum:
        raise ValueError(f"its {kind} checksum differs from the expected one")
    return content


def _openml(name: str, url: str) -> _Files:
    about = json.loads(_get(url))["data_set_description"]
    arff = _checked(_get(about["url"]), about["md5_checksum"], "md5").decode()
    head, rows = re.split(r"(?im)^@data\s", arff, maxsplit=1)
    titles = re.findall(r"(?im)^@attribute\s+'?([^\s']+)", head)
    frame = pd.read_csv(
        io.StringIO(rows),
        names=[*titles[:-1], "class"],
        dtype=str,
        quotechar="'",
        comment="%",
        skipinitialspace=True,
        keep_default_na=False,
        na_values=["?"],
    )
    if frame.shape != OPENML[name][1]:
        raise ValueError(f"the table has the shape {frame.shape}, not {OPENML[name][1]}")
    return {f"uci/{name}.csv": frame.to_csv(index=False, lineterminator="\n").encode()}


def _flare(name: str, url: str) -> _Files:
    lines = (" ".join(line.split()) for line in _get(url).decode("latin-1").splitlines())
    rows = [line for line in lines if re.fullmatch(r"([A-Z] ){3}\d+( \d+){9}", line)]
    _checked("\n".join(rows).encode(), FLARE_ROWS_SHA256)
    # The last three fields count flares; the class is whether there was any of the common kind.
    table = [
        ",".join([*fields[:10], "flare" if int(fields[10]) else "none"])
        for fields in map(str.split, rows)
    ]
    return {f"uci/{name}.csv": "\n".join([_FLARE_COLUMNS, *table, ""]).encode()}


def _banking(name: str, url: str) -> _Files:
    rows = csv.DictReader(io.StringIO(_checked(_get(url), BANKING_SHA256).decode(), newline=""))
    records = ({"text": row["text"], "label": row["category"]} for row in rows)
    return {f"text/{name}.jsonl.gz": _as_json_lines(records)}


def _movies(_name: str, url: str) -> _Files:
    parts: dict[str, dict[str, bytes]] = defaultdict(dict)
    with zipfile.ZipFile(io.BytesIO(_checked(_get(url), MOVIES_SHA256))) as archive:
        for member in archive.namelist():
            if match := re.fullmatch(r"movie_reviews/((neg|pos)/.+\.txt)", member):
                parts[f"movies-{match[2]}"][match[1]] = archive.read(member)
    return _file_for_each(parts)


def _newsgroups(name: str, address: str) -> _Files:
    """Keep the groups of every corpus, so that one download serves all."""
    if address in NEWSGROUPS_URLS:
        content = _checked(_get(address), NEWSGROUPS_SHA256)
    else:
        content = Path(address).read_bytes()
    wanted = {part for classes in CORPUS_PARTS.values() for part in classes.values()}
    parts: dict[str, dict[str, bytes]] = defaultdict(dict)
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            match = re.search(r"20news-bydate-(train|test)/([^/]+)/(\d+)$", member.name)
            if match and match[2] in wanted and (post := archive.extractfile(member)):
                parts[match[2]][f"{match[2]}/{match[1]}/{match[3]}"] = post.read()
    if missing := set(CORPUS_PARTS[name].values()) - set(parts):
        raise ValueError(f"the archive lacks {' and '.join(sorted(missing))}")
    return _file_for_each(parts)


def _file_for_each(parts: dict[str, dict[str, bytes]]) -> _Files:
    return {
        f"text/{part}.jsonl.gz": _as_json_lines(
            {"id": key, "text": documents[key].decode("latin-1")} for key in sorted(documents)
        )
        for part, documents in parts.items()
    }


def _as_json_lines(records: Iterable[dict[str, str]]) -> bytes:
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return gzip.compress(lines.encode(), compresslevel=3)
