"""Refuse work that would not fit in memory, before the kernel is killed for trying."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform != "emscripten":
    import psutil

_CGROUP_ROOT = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
# The limit's file, the usage's file, and the entries of memory.stat that can be reclaimed.
_V2_NAMES = ("memory.max", "memory.current", ("inactive_file", "active_file"))
_V1_NAMES = (
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_inactive_file", "total_active_file"),
)
_ALWAYS_FITS = 2**20  # spares the many small requests a look at the system
_IN_A_BROWSER = 10**9  # JupyterLite cannot tell; a tab may have 4 GB at most, and often has less


def available_memory() -> int:
    """Return the bytes that this process can still take.

    This is the least of the machine's free memory, the room under each cgroup limit
    (a container's), under JupyterHub's ``MEM_LIMIT``, and under Linux's ``ulimit``.
    """
    if sys.platform == "emscripten":
        return _IN_A_BROWSER
    room = [psutil.virtual_memory().available, *_room_in_cgroups()]
    hub_limit = _parse_size(os.environ.get("MEM_LIMIT", ""))
    if hub_limit:
        room.append(hub_limit - psutil.Process().memory_info().rss)
    if sys.platform == "linux":
        process = psutil.Process()
        for kind, use in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - getattr(process.memory_info(), use))
    return max(0, int(min(room)))


def fits_in_memory(n_bytes: float) -> bool:
    """Tell whether so much more can be held."""
    return n_bytes <= _ALWAYS_FITS or n_bytes <= available_memory()


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Raise ValueError, as "<what> needs about ... <remedy>", if n_bytes would not fit."""
    if not fits_in_memory(n_bytes):
        raise ValueError(
            f"{what[:1].upper()}{what[1:]} needs about {format_size(n_bytes)} of memory, "
            f"but only {format_size(available_memory())} is available. {remedy}"
        )


@contextmanager
def within_memory(what: str) -> Iterator[None]:
    """Explain a MemoryError, from work whose need cannot be told beforehand."""
    try:
        yield
    except MemoryError:
        raise ValueError(
            f"{what} ran out of memory. Use fewer rows, words or classes, or a larger machine."
        ) from None


def format_size(n_bytes: float) -> str:
    """Return a size such as "1.5 GB" or "320 MB"."""
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:,.0f} MB"


def _parse_size(text: str) -> int:
    """Read bytes, or JupyterHub's binary K, M, G and T; anything else is 0."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([KMGT])I?)?B?", text.strip().upper())
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else 0


def _room_in_cgroups() -> Iterator[int]:
    try:
        lines = _OWN_CGROUPS.read_text(errors="replace").splitlines()
    except OSError:  # not Linux
        return
    for line in lines:
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers:
            root, names = _CGROUP_ROOT, _V2_NAMES
        elif "memory" in controllers.split(","):
            root, names = _CGROUP_ROOT / "memory", _V1_NAMES
        else:
            continue
        # Any ancestor may set the limit, and a container sees its own group as the root.
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            if (room := _room_in_group(root / folder, *names)) is not None:
                yield room


def _room_in_group(folder: Path, limit: str, usage: str, caches: tuple[str, str]) -> int | None:
    try:
        room = int((folder / limit).read_text()) - int((folder / usage).read_text())
    except (OSError, ValueError):  # no such group, or the limit is "max"
        return None
    try:
        stat = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        return room + sum(int(stat.get(name, 0)) for name in caches)
    except (OSError, ValueError):
        return room
