"""Read a file, whatever its format."""

import difflib
import os
import re
from pathlib import Path

from alviz._checks import check_int
from alviz.datasets._phrases import listed
from alviz.datasets._reading.decode import OVERRULE, read_lines
from alviz.datasets._reading.delimited import read_delimited
from alviz.datasets._reading.json_rows import read_json
from alviz.datasets._reading.parquet import read_parquet
from alviz.datasets._reading.source import FORMATS, FileOptions, Source, check_size

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF document",
    b"\x93NUMPY": "a NumPy file",
}
# How a file begins after blank lines and comments, and what to tell its owner.
_OTHER_TEXT_FORMATS = {
    r"(?i)<!doctype|<html|<\?xml": "a web page or XML. Download the raw file, or export it as CSV.",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull.",
    r"(?i)@relation\s": "in Weka's ARFF format. Save it as CSV in Weka, or pass "
    "pandas.DataFrame(scipy.io.arff.loadarff(path)[0]).",
    r"[-+\d.,]+( +qid:\d+)?( +\d+:[-+\d.eE]+){2}": "in the LIBSVM (SVMlight) format. Read it with "
    "X, y = sklearn.datasets.load_svmlight_file(path), and pass X with label=y.",
    r"__label__[^\s,;|]+ |[^\t\n]*[^\s,;|] +__label__\S+\s*\n": "in fastText's format. Put a tab "
    "between each text and its label, and delete each '__label__'.",
    r"TY  - |PMID- |@[A-Za-z]+\{|FN .*\s+VR \d": "a list of references (RIS, MEDLINE, BibTeX, Web "
    "of Science). Import it into a reference manager such as Zotero, and export it as CSV.",
}


def find_path(source: str | os.PathLike[str], names: tuple[str, ...]) -> Path:
    """Return source as an existing path, or say which names and files come close."""
    # Unlike Path's methods, os.path raises no error for an unknown ~user or a very long name.
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if source != "" and os.path.exists(path):  # noqa: PTH110
        return path
    neighbours = os.listdir(path.parent) if os.path.isdir(path.parent) else []  # noqa: PTH112, PTH208
    close = difflib.get_close_matches(path.name[:200].lower(), [*names, *neighbours], n=1)
    raise ValueError(
        f"source {listed([str(source)], width=200)} is neither a file nor a data set's name. "
        + (f"Did you mean {close[0]!r}? " if close else "")
        + f"The names are {', '.join(names)}; paths start from {Path.cwd()}."
    )


def read_file(path: Path, options: FileOptions) -> Source:
    """Return a file's rows. Its first bytes count for more than its extension."""
    _check_options(options)
    name, suffix = path.name, path.suffix.lower()
    try:
        check_size(path.stat().st_size, name)
        with path.open("rb") as file:
            opening = file.read(16)
        if opening.startswith(b"PK\x03\x04"):
            from alviz.datasets._reading.workbook import read_workbook  # openpyxl is slow to import

            return read_workbook(path, options)
        if opening.startswith(b"PAR1"):
            return read_parquet(path)
        for magic, kind in _OTHER_FORMATS.items():
            if opening.startswith(magic):
                raise ValueError(f"{name} is {kind}. Unpack it, or save it as {FORMATS}.")
        lines, guess = read_lines(path, name, options.encoding)
    except OSError as error:
        raise ValueError(
            f"Cannot read {path}: {error.strerror}. Check its permissions, and close it elsewhere."
        ) from error
    if options.separator is None:
        _refuse_other_text_formats(lines, name)
    if suffix in _JSON_SUFFIXES or (lines and lines[0].startswith(('{"', '[{"'))):
        try:
            source = read_json(lines, name)
        except RecursionError:
            raise ValueError(f"{name} is nested too deeply. Give flat objects.") from None
    else:
        source = read_delimited(lines, name, options, may_be_prose=suffix not in (".csv", ".tsv"))
    if guess:
        source.warn(f"{guess} {OVERRULE}")
    return source


def _refuse_other_text_formats(lines: list[str], name: str) -> None:
    content = (line for line in lines if line.strip() and not line.startswith(("%", "#")))
    opening = (next(content, "") + next(content, "")).lstrip()[:20_000]
    for pattern, verdict in _OTHER_TEXT_FORMATS.items():
        if re.match(pattern, opening):
            raise ValueError(f"{name} is {verdict}")


def _check_options(options: FileOptions) -> None:
    separator = options.separator
    if separator is not None and (
        not isinstance(separator, str) or len(separator) > 1 or separator in ('"', "\n", "\r")
    ):
        raise ValueError(
            f"separator must be one character such as ';', or '' for none, not {separator!r}."
        )
    if not isinstance(options.header, bool | None):
        check_int(options.header, "header (a line, counting from 1, or False)", low=1)
