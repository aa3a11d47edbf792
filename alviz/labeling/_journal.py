"""An append-only JSON Lines file, each record of which is on disk before it is acknowledged.

It is UTF-8, with one JSON object a line, and the first line is the header. Every line ends in
``, "crc": "<8 hex digits>"}``: the CRC-32 of the bytes before that comma, continued from the
previous line's, so that a changed, lost, repeated or moved line is noticed.
"""

import codecs
import contextlib
import errno
import json
import os
import re
import threading
import weakref
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import filelock
import numpy as np

FORMAT = "alviz-journal"
VERSION = 3

Record: TypeAlias = dict[str, Any]

_OPENING = f'{{"format": "{FORMAT}"'.encode()
_CHECKSUM = re.compile(rb', "crc": "([0-9a-f]{8})"\}')
_NO_LOCKS = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS)  # as some network drives answer
_N_LAST_BYTES = 64
_holders: "weakref.WeakValueDictionary[tuple[int, str], Journal]" = weakref.WeakValueDictionary()
_in_turn = threading.RLock()


class JournalError(ValueError):
    """A journal cannot be opened or written to; what it held is unchanged."""


class JournalBusyError(JournalError):
    """Another process is writing to the journal."""


class OtherDataError(JournalError):
    """The journal was made for other data, or by the other kind of session."""


class _End(NamedTuple):
    """Where the acknowledged lines end."""

    crc: int = 0
    size: int = 0  # in bytes, without a torn last line
    last_bytes: bytes = b""  # with the last checksum, which depends on every line


class Journal:
    """Create the journal at path, or resume it.

    A second Journal on the path takes over within one process, and is refused in another.

    ``header`` is a new journal's first line. ``upgrade`` takes the lines of an existing one, and
    returns the same list, or else the lines in the present format, which then replace the file. The
    ``opening`` records are appended at once; if that fails, nothing is taken over. ``locks`` keeps
    other processes out, but Windows cannot delete a folder that holds a lock.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        header: Record,
        upgrade: Callable[[list[Record]], list[Record]] = lambda lines: lines,
        opening: Sequence[Record] = (),
        *,
        locks: bool = True,
    ) -> None:
        self.path = absolute(path)  # so that a change of working folder does no harm
        self.lines: list[Record] = []  # the header, then the records, as stored
        self.notices: list[str] = []  # sentences for the user on how the file was opened
        self.on_stop: Callable[[], object] | None = None  # called when another Journal takes over
        self.opened_by = ""  # for whoever opens it to note which run of a notebook's cell did so
        self._ends = {0: _End()}  # by the number of lines
        self._stopped: str | None = None
        self._has_debris = True  # a torn line, if there is one
        # A forked child inherits _holders, but not the right. Paths cannot be compared at exit.
        self._key = (os.getpid(), str(self.path))
        with _in_turn:
            earlier = _holders.get(self._key)
            self._lock: filelock.BaseFileLock | None = None
            if locks:
                self._lock = earlier._lock if earlier else _lock(self.path)
            if locks and self._lock is None:
                self.notices.append(
                    "This drive has no file locks, so open the journal in one place at a time."
                )
            is_new = not self.path.exists()
            try:
                self._open(header, upgrade, opening)
            except BaseException:
                if is_new:
                    with contextlib.suppress(OSError):
                        self.path.unlink()
                if earlier is None and self._lock is not None:
                    self._lock.release()
                raise
            _holders[self._key] = self
            if earlier:
                earlier._stopped = "was taken over by a newer session or widget. Use that one"
                earlier._lock = None  # or it would stay locked after this journal is forgotten
        if earlier and earlier.on_stop:
            # A broken old widget must not keep the user from their labels.
            with contextlib.suppress(Exception):
                earlier.on_stop()

    @property
    def closed(self) -> bool:
        """Whether this was closed or taken over."""
        return self._stopped is not None

    def append(self, *records: Record) -> None:
        """Put records on disk, or raise and leave everything as it was."""
        with _in_turn:
            if self._stopped:
                raise JournalError(f"Not saved: the journal {self.path} {self._stopped}.")
            # Opening anew each time notices a file that was deleted or replaced in the meantime.
            with explained(self.path), self.path.open("r+b", buffering=0) as file:
                self._write(file.fileno(), records)

    def close(self) -> None:
        """Let other processes have the file. Closing twice does nothing."""
        with _in_turn:
            self.on_stop = None
            if not self._stopped:
                self._stopped = "is closed. Open it again to go on"
                _holders.pop(self._key, None)
                if self._lock is not None:
                    self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(
        self,
        header: Record,
        upgrade: Callable[[list[Record]], list[Record]],
        opening: Sequence[Record],
    ) -> None:
        lines, end = _read(self.path) if self.path.exists() else ([], _End())
        if not lines:
            with explained(self.path):
                self.path.touch()
            self.append(header, *opening)
            _sync_folder(self.path.parent)
            return
        if (upgraded := upgrade(lines)) is not lines:
            copy = _replace(self.path, upgraded, lines[0]["version"])
            self.notices.append(f"The journal is in a new format. The old file is {copy.name}.")
            lines, end = _read(self.path)
        self.lines, self._ends = lines, {len(lines): end}
        self.append(*opening)

    def _write(self, descriptor: int, records: Sequence[Record]) -> None:
        end, size = self._ends[len(self.lines)], os.fstat(descriptor).st_size
        os.lseek(descriptor, end.size - len(end.last_bytes), os.SEEK_SET)
        is_same = os.read(descriptor, len(end.last_bytes)) == end.last_bytes
        if not is_same or (size > end.size and not self._has_debris):
            raise JournalError(
                f"Not saved: something else has changed the journal {self.path}. "
                "Open it again to go on from what it now holds."
            )
        data, crc, stored = _encode(records, end.crc)
        if end.size and not end.last_bytes.endswith(b"\n"):
            data = b"\n" + data
        new_end = _End(crc, end.size + len(data), (end.last_bytes + data)[-_N_LAST_BYTES:])
        try:
            self._has_debris = True
            if size > end.size:
                os.ftruncate(descriptor, end.size)
            os.lseek(descriptor, end.size, os.SEEK_SET)
            written = 0
            while written < len(data):
                written += os.write(descriptor, data[written:])
            os.fsync(descriptor)
            self._ends[len(self.lines) + len(stored)] = new_end
            # The records count from this one statement on. Wherever Ctrl+C lands, the handler
            # below cuts the file back to the lines that count, so that the two always agree.
            self.lines.extend(stored)
        except BaseException:
            os.ftruncate(descriptor, self._ends[len(self.lines)].size)
            self._has_debris = False
            raise
        self._has_debris = False


def absolute(path: Any) -> Path:
    """Return a journal's full path."""
    if not isinstance(path, str | os.PathLike):
        raise JournalError(f"journal must be a path such as 'labels.jsonl', not {path!r}.")
    return Path(path).expanduser().resolve()


def peek(path: Path) -> list[Record]:
    """Return a journal's lines, without locking or repairing it; none if it was never begun."""
    return _read(path)[0] if path.is_file() else []


def holder(path: Path) -> Journal | None:
    """Return the Journal that has a file open in this process."""
    return _holders.get((os.getpid(), str(path)))


def is_busy(path: Path) -> bool:
    """Tell whether another process has a journal open."""
    with _in_turn:
        try:
            if holder(path) is None and (lock := _lock(path)) is not None:
                lock.release()
        except JournalError as error:
            return isinstance(error, JournalBusyError)
    return False


def _replace(path: Path, lines: list[Record], old_version: int) -> Path:
    """Put other lines in a file's place in one step, and return the path of a copy of the old."""
    copy, draft = (path.with_name(f"{path.name}.{end}") for end in (f"format-{old_version}", "new"))
    with explained(path):
        old = path.read_bytes()
        while copy.exists() and copy.read_bytes() != old:
            copy = copy.with_name(f"{copy.name}.again")
        try:
            for target, content in ((copy, old), (path, _encode(lines, 0)[0])):
                with draft.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)
                _sync_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)
    return copy


def _encode(records: Sequence[Record], crc: int) -> tuple[bytes, int, list[Record]]:
    """Return the records' bytes, the last checksum, and the records as they will be read back."""
    data, stored = [], []
    for body in map(_to_json, records):
        crc = zlib.crc32(body[:-1], crc)
        data.append(b'%s, "crc": "%08x"}\n' % (body[:-1], crc))
        stored.append(json.loads(body))
    return b"".join(data), crc, stored


def _to_json(record: Record) -> bytes:
    try:
        if not isinstance(record, dict) or not record or "crc" in record:
            raise TypeError("a record is a dict with at least one key, and none named 'crc'")
        text = json.dumps(record, ensure_ascii=False, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise JournalError(
            f"Not saved: {error}. A journal holds strings, finite numbers and booleans."
        ) from error
    return text.encode(errors="backslashreplace")  # which is JSON's escape for a lone surrogate


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be written as JSON")


def _read(path: Path) -> tuple[list[Record], _End]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise JournalError(
            f"Cannot read the journal {path}: {error.strerror}. Give the path of a readable file."
        ) from error
    _check_format(path, data.removeprefix(codecs.BOM_UTF8))
    size = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    lines: list[Record] = []
    crc = 0
    # A power cut can leave zeros where the last line was to go.
    for number, raw in enumerate(re.findall(rb"[^\n]*\n|[^\n]+", data[size:].rstrip(b"\0")), 1):
        if not raw.endswith(b"\n") and not _CHECKSUM.search(raw):
            break  # torn, so it was never acknowledged
        if line := raw.strip(b" \t\r\n"):
            body, ending = line[:-20], _CHECKSUM.fullmatch(line[-20:])
            crc = zlib.crc32(body, crc)
            if not ending or int(ending[1], 16) != crc:
                raise _damaged(path, number)
            lines.append(json.loads(body + b"}"))
        size += len(raw)
    return lines, _End(crc, size, data[:size][-_N_LAST_BYTES:])


def _check_format(path: Path, data: bytes) -> None:
    """Look at the version before any checksum, which a later format may compute differently."""
    first_line = data.partition(b"\n")[0]
    try:
        header = json.loads(first_line)
    except ValueError:
        header = None
    if isinstance(header, dict) and header.get("format") == FORMAT:
        if isinstance(version := header.get("version"), int) and version > VERSION:
            raise JournalError(
                f"The journal {path} has a newer format (version {version}) than this alviz reads "
                f"(version {VERSION}). Upgrade alviz; the file was left untouched."
            )
    elif not (data.startswith(_OPENING) or _OPENING.startswith(data.rstrip(b"\0"))):
        raise JournalError(
            f"{path} is not an alviz journal, or its first line is damaged. "
            "It was left untouched; choose another file name."
        )


def _damaged(path: Path, number: int) -> JournalError:
    return JournalError(
        f"The journal {path} is damaged at line {number}, and was left untouched. Restore a copy, "
        f"or keep the earlier answers by deleting line {number} and all after it in a copy."
    )


def _lock(path: Path) -> filelock.BaseFileLock | None:
    """Take the system's lock, which ends with the process. Return None if the drive has none."""
    if path.is_dir():
        raise JournalError(f"journal must be a file, but {path} is a folder. Add a file name.")
    lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), thread_local=False)
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise JournalBusyError(
                f"The journal {path} is in use by another process, such as another notebook's "
                "kernel. Close it there, or choose another file name."
            ) from None
        except (OSError, NotImplementedError) as error:  # filelock turns ENOSYS into the latter
            if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                raise
            return None
    return lock


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = (
            "It was moved or deleted: put it back"
            if isinstance(error, FileNotFoundError)
            else "Free some space, or use a folder that you can write to"
        )
        raise JournalError(
            f"Not saved: cannot write to the journal {path} ({error.strerror or error}). {remedy}."
        ) from error


def _sync_folder(folder: Path) -> None:
    """Make a new file's name durable too. Windows cannot open folders, and has no need to."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
