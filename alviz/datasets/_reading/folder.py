"""A folder of text files, with a subfolder for each class."""

import email.policy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from alviz._limits import require_memory
from alviz.datasets._phrases import count, listed
from alviz.datasets._reading.cells import fold, tidy
from alviz.datasets._reading.decode import OVERRULE, detect_encoding, read_lines
from alviz.datasets._reading.source import SMALLER, FileOptions, Source, check_rows, check_size

_DOCUMENT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst", ".eml")
_UNLABELED_FOLDERS = ("unlabeled", "unlabelled", "unsup")


def read_folder(folder: Path, options: FileOptions) -> Source:
    """Return a row for each text file, with its subfolder's name as the label."""
    name = folder.resolve().name
    paths: list[tuple[str, ...]] = []
    skipped: list[tuple[str, ...]] = []
    for path in _walk(folder):
        parts = path.relative_to(folder).parts
        is_text = path.suffix.lower() in _DOCUMENT_SUFFIXES or path.suffix[1:].isdigit()
        is_about = len(parts) == 1 and fold(path.stem) in ("readme", "license", "licence")
        (paths if is_text and not is_about and path.is_file() else skipped).append(parts)
    if not paths:
        raise ValueError(
            f"The folder {folder} holds no text files. Give a folder of .txt files with a "
            "subfolder for each class, or the path of one table."
        )
    nested = [parts for parts in paths if len(parts) > 2]
    if {"train", "test"} <= {fold(parts[0]) for parts in nested}:
        raise ValueError(
            f"The subfolders of {folder} are splits, not classes. Give {folder / 'train'}."
        )
    check_rows(len(paths), name)
    n_bytes = sum(folder.joinpath(*parts).stat().st_size for parts in paths)
    check_size(n_bytes, name)
    require_memory(2 * n_bytes, f"reading {name}", SMALLER)
    index = pd.Index(["/".join(parts) for parts in paths], name="file")
    documents = [_read_document(folder / file, file, options.encoding) for file in index]
    labels = [
        None if len(parts) == 1 or fold(parts[0]) in _UNLABELED_FOLDERS else tidy(parts[0])
        for parts in paths
    ]
    columns = {"text": [tidy(text) for text, _ in documents], "label": labels}
    source = Source(name, pd.DataFrame(columns, index, dtype=object), folder=folder.resolve())
    if guesses := [guess for _, guess in documents if guess]:
        one_of_each = {guess.partition(" was read as ")[2].split()[0]: guess for guess in guesses}
        total = f"Guessed for {count(len(guesses), 'file')}."
        source.warn(" ".join([*one_of_each.values(), OVERRULE, total]))
    if nested:
        inner = listed(dict.fromkeys(parts[1] for parts in nested), 6)
        source.warn(
            f"The outer folders are read as the classes. If the inner ones are ({inner}), "
            f"give {folder / nested[0][0]} instead."
        )
    if skipped:
        names = listed(map("/".join, skipped), 3)
        source.notes.append(f"Skipped {count(len(skipped), 'other file')}: {names}.")
    return source


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield all that is not hidden. Follow a link to a folder, unless it leads in a circle."""
    above = (*above, folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not path.name.startswith((".", "__MACOSX", "~$")):
            is_new = path.is_dir() and not any(a.is_relative_to(path.resolve()) for a in above)
            yield from _walk(path, above) if is_new else [path]


def _read_document(path: Path, name: str, encoding: str | None) -> tuple[str, str | None]:
    if path.suffix.lower() == ".eml":
        mail = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        body: Any = mail.get_body(("plain", "html")) or email.message_from_string("")
        try:
            charset = body.get_content_charset("utf-8")
            text = body.get_payload(decode=True).decode(charset, "replace")
        except LookupError as error:
            raise ValueError(f"{name} has an {error}. Save it as a .txt file.") from None
        return f"{mail.get('subject', '')}\n\n{text}", None
    is_unicode = encoding and (detect_encoding(path) or "").startswith("utf")
    lines, guess = read_lines(path, name, None if is_unicode else encoding)
    return "".join(lines), guess
