"""A room's log: one line of JSON for its code and token, then one for each thing that happened."""

import errno
import json
import os
import secrets
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any, Self, TypeAlias

import filelock

Event: TypeAlias = dict[str, Any]

FORMAT, VERSION = "alviz-room", 1
RESUMED_FOR_SECONDS = 3600  # after a longer silence, the next start is another lecture
_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # without those that look like digits


def unreadable(path: Path) -> ValueError:
    """Return the error for a log that cannot be replayed."""
    return ValueError(
        f"{path} is damaged, or comes from a later alviz. Add --new to start another room."
    )


class Log:
    """A file that only grows. A new one is made by `open`, or by its first event."""

    def __init__(self, path: Path, header: Event, earlier: list[Event]) -> None:
        self.path, self.earlier = path, earlier
        self.code: str = header["code"]  # lets a phone join
        self.token: str = header["token"]  # lets a browser present
        self._header = header
        self._lock = filelock.FileLock(path.with_name(f".{path.stem}.lock"), timeout=0)
        self._file: FileIO | None = None
        self._is_synced = True

    @classmethod
    def new(cls, folder: Path, name: str) -> Self:
        """Return the log of a new room."""
        code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
        header = {"format": FORMAT, "version": VERSION, "code": code}
        path = folder / f"{name}-{time.strftime('%Y-%m-%d')}-{code}.jsonl"
        return cls(path, header | {"token": secrets.token_urlsafe(24)}, [])

    @classmethod
    def recent(cls, folder: Path, name: str) -> Self | None:
        """Return the log of the room of this name that was in use a short while ago, if any was."""
        written = {path: path.stat().st_mtime for path in folder.glob(f"{name}-[0-9]*.jsonl")}
        latest = max(written, key=written.__getitem__, default=None)
        if latest is None or time.time() - written[latest] > RESUMED_FOR_SECONDS:
            return None
        return cls.read(latest)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Return the log that a file holds."""
        records = []
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # a line that a crash cut short was never acknowledged
                records.append(json.loads(line))
        match records:
            case [{"format": "alviz-room", "version": 1} as header, *events]:
                return cls(path, header, events)
        raise unreadable(path)

    def open(self) -> FileIO:
        """Take the file for this process."""
        if self._file is None:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._lock.acquire()
            except filelock.Timeout:
                raise ValueError(
                    "Another alviz present is running this room. Stop it with Ctrl+C, or add --new."
                ) from None
            except OSError as error:
                advice = f"Run alviz present in a folder where it can write {self.path.parent}"
                raise OSError(error.errno, f"{error.strerror}. {advice}") from None
            self.path.touch(mode=0o600)  # it holds the token
            self._file = FileIO(self.path, "a")
            if not self.path.stat().st_size:
                self._write(json.dumps(self._header))
        return self._file

    def append(self, event: Event) -> None:
        """Write an event, which then outlives this process."""
        # The line break comes first, so that a line which was cut short cannot spoil the next.
        self._write("\n" + json.dumps(event | {"time": round(time.time(), 1)}))

    def sync(self) -> None:
        """Have what was written outlive a power cut too."""
        if not self._is_synced:
            self._is_synced = True
            os.fsync(self.open())

    def close(self) -> None:
        """Give the file up."""
        if self._file is not None:
            self._file.close()
        self._lock.release()

    def _write(self, text: str) -> None:
        self._is_synced = False
        if self.open().write(text.encode()) != len(text):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
