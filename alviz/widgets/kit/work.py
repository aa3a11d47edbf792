"""Running a generator in slices on the kernel's event loop, so that the page stays alive.

No threads are started: their output never reaches some front ends, and Pyodide has none.
"""

import asyncio
import time
import weakref
from collections.abc import Callable, Generator
from typing import TypeAlias

Progress: TypeAlias = tuple[float, str]  # the share done, and what is being done
Job: TypeAlias = Generator[Progress | None, None, None]

_SLICE_SECONDS = 0.06
_REST_SECONDS = 0.004
_TASKS: set[asyncio.Task[None]] = set()  # the loop itself holds tasks only weakly


class Work:
    """One job, which can be advanced by hand or left to the event loop.

    A job that raises or is interrupted is not done: it is paused, and starts again when advanced.
    """

    def __init__(self, start: Callable[[], Job]) -> None:
        self.progress: Progress = (0.0, "Computing")
        self.is_done = False
        self._start = start
        self._job: Job | None = None
        self._take_slice: Callable[[], object] | None = None

    @property
    def is_paused(self) -> bool:
        """Whether there is more to do and nothing is doing it."""
        return not self.is_done and self._take_slice is None

    def advance(self, until: Callable[[], bool] | None = None) -> None:
        """Take steps until the condition holds; by default, for one slice of time."""
        deadline = time.monotonic() + _SLICE_SECONDS
        try:
            while not self.is_done:
                self._job = self._job or self._start()
                self.progress = next(self._job) or self.progress
                if until() if until else time.monotonic() > deadline:
                    return
        except StopIteration:
            self.is_done = True
        except BaseException:
            self._job = self._take_slice = None
            raise

    def drive(self, take_slice: Callable[[], object]) -> None:
        """Have the event loop call take_slice until the end. With no loop, stay paused."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return
        self._take_slice = take_slice
        # Held weakly, so that unfinished work does not keep a replaced widget alive.
        task = loop.create_task(_repeat(weakref.ref(self), weakref.ref(take_slice)))
        _TASKS.add(task)
        task.add_done_callback(_TASKS.discard)

    def pause(self) -> None:
        """Stop after the present slice."""
        self._take_slice = None


async def _repeat(work: weakref.ref[Work], take_slice: weakref.ref[Callable[[], object]]) -> None:
    def take_next() -> bool:
        live, function = work(), take_slice()
        if live is None or live.is_done or function is None or function is not live._take_slice:
            return False
        function()
        return True

    await asyncio.sleep(_REST_SECONDS)
    while take_next():
        await asyncio.sleep(_REST_SECONDS)
