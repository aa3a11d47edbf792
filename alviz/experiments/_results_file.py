"""The file that lets a study resume: JSON Lines, a header and then one finished task a line.

Version 1::

    {"format": "alviz-results", "version": 1, "settings": {...}}
    {"task": {...}, "rows": [{...}, ...]}
"""

import functools
import hashlib
import inspect
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from scipy import sparse

FORMAT = "alviz-results"
VERSION = 1

Rows: TypeAlias = list[dict[str, Any]]


def as_json(value: Any, *, sort_keys: bool = False) -> str:
    """Return one line of JSON, with NumPy's numbers as Python's."""
    return json.dumps(value, default=_plain, sort_keys=sort_keys)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"{value!r} cannot be stored in results. Use numbers, strings and lists.")


class FinishedTasks:
    """The finished tasks' rows, keyed by `task_key`. With a path, every change reaches the disk."""

    def __init__(self, path: Path | None, finished: dict[str, Rows]) -> None:
        self.path, self.finished = path, finished

    def add(self, task: Mapping[str, Any], rows: Rows) -> None:
        """Keep a finished task."""
        if self.path:
            _write(self.path, "ab", as_json({"task": task, "rows": rows}).encode() + b"\n")
        self.finished[task_key(task)] = rows

    def set_aside(self, is_stale: Callable[[Mapping[str, Any]], bool]) -> Path:
        """Move some tasks' lines to a second results file beside this one, and return its path."""
        assert self.path
        header, *lines = self.path.read_bytes().splitlines(keepends=True)
        stale = [line for line in lines if is_stale(json.loads(line)["task"])]
        aside, rewritten = Path(f"{self.path}.stale"), Path(f"{self.path}.new")
        _write(aside, "ab", b"".join(stale if aside.exists() else [header, *stale]))
        _write(rewritten, "wb", b"".join([header, *(line for line in lines if line not in stale)]))
        rewritten.replace(self.path)
        for line in stale:
            self.finished.pop(task_key(json.loads(line)["task"]), None)
        return aside


def task_key(task: Mapping[str, Any]) -> str:
    """Return the text by which a task is known."""
    return as_json(task, sort_keys=True)


def _write(path: Path, mode: str, content: bytes) -> None:
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def open_results(
    path: str | os.PathLike[str] | None, settings: Mapping[str, Any]
) -> Iterator[FinishedTasks]:
    """Yield what the file holds, and keep other runs out of it meanwhile."""
    if path is None:
        yield FinishedTasks(None, {})
        return
    path = Path(path).expanduser()
    settings = json.loads(as_json(settings))
    header = as_json({"format": FORMAT, "version": VERSION, "settings": settings}).encode()
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _write(path, "ab", b"")
            stack.enter_context(FileLock(f"{path}.lock", timeout=0))
        except Timeout:
            raise ValueError(
                f"results_file {path} is in use by another run. Wait for it, or name another file."
            ) from None
        except OSError as error:
            raise ValueError(
                f"results_file {path} cannot be written ({error.strerror}). "
                "Name a file in a folder that you can write to."
            ) from error

        content = path.read_bytes()
        is_new = header.startswith(content)  # empty, or killed in the header
        lines = content.split(b"\n")
        finished = {} if is_new else _read(path, lines, settings)
        os.truncate(path, len(content) - len(lines[-1]))  # a kill can leave half a last line
        if is_new:
            _write(path, "ab", header + b"\n")
        yield FinishedTasks(path, finished)


def _read(path: Path, lines: list[bytes], settings: Any) -> dict[str, Rows]:
    header = _parse(lines[0])
    if header.get("format") != FORMAT or not isinstance(header.get("settings"), dict):
        raise ValueError(f"results_file {path} is not an alviz results file. Name another file.")
    if header.get("version") != VERSION:
        raise ValueError(
            f"results_file {path} has format version {header.get('version')}, but this alviz "
            f"reads version {VERSION}. Upgrade alviz, or name another file."
        )
    stored = header["settings"]
    changed = [
        name
        for name in stored | settings
        if as_json(stored.get(name), sort_keys=True) != as_json(settings.get(name), sort_keys=True)
    ]
    if changed or len(lines) == 1:
        raise ValueError(
            f"results_file {path} was made with other settings ({', '.join(changed)}). "
            "Restore them to resume, or name another file."
        )
    finished = {}
    for number, line in enumerate(lines[1:-1], start=2):
        entry = _parse(line)
        task, rows = entry.get("task"), entry.get("rows")
        has_rows = isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
        if not (isinstance(task, dict) and has_rows):
            raise ValueError(
                f"results_file {path} is damaged at line {number}. "
                "Delete that line, and its task will be run again."
            )
        finished[task_key(task)] = entry["rows"]
    return finished


def _parse(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}


def describe(value: Any, _seen: tuple[int, ...] = ()) -> Any:
    """Return a JSON value for a results file's settings, the same in every process.

    Arrays and tables become checksums. A function is known by its code, defaults and enclosed
    values, but not by the helpers that it calls: `run_tasks` finds changes to those.
    """

    def inner(part: Any) -> Any:
        return describe(part, (*_seen, id(value)))

    if id(value) in _seen:
        return "itself"
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.generic):
        return inner(value.item())
    if sparse.issparse(value):
        matrix = sparse.csr_array(value).sorted_indices()
        return checksum([matrix.shape, matrix.indptr, matrix.indices, matrix.data])
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return [list(array.shape), hashlib.sha256(array.astype("<f8").tobytes()).hexdigest()]
        return checksum([array.shape, [str(cell) for cell in array.ravel().tolist()]])
    if isinstance(value, Mapping):
        return {str(key): inner(part) for key, part in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(as_json(inner(part)) for part in value)
    if isinstance(value, list | tuple):
        return [inner(part) for part in value]
    if isinstance(value, functools.partial):
        return inner([value.func, value.args, value.keywords])
    if isinstance(value, CodeType):
        return checksum([value.co_code.hex(), value.co_names, inner(value.co_consts)])
    if isinstance(value, FunctionType):
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed]
        return {value.__name__: checksum(inner(parts))}
    if inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value):
        return value.__name__
    if hasattr(value, "get_params"):
        return {type(value).__name__: inner(value.get_params(deep=False))}
    return {type(value).__name__: inner(getattr(value, "__dict__", {}))}


def checksum(value: Any) -> str:
    """Return the SHA-256 of a JSON value, such as a corpus's texts."""
    return hashlib.sha256(as_json(value).encode()).hexdigest()
