"""Independent seeded tasks, run in parallel and resumably, as one tidy table."""

import hashlib
import json
import math
import numbers
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from joblib.parallel import MultiprocessingBackend, get_active_backend
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from alviz.experiments._results_file import FinishedTasks, Rows, as_json, open_results, task_key


def run_tasks(
    function: Callable[..., Iterable[Mapping[str, Any]]],
    tasks: Sequence[Mapping[str, Any]],
    *,
    settings: Mapping[str, Any],
    n_jobs: int | None = None,
    results_file: str | os.PathLike[str] | None = None,
    progress: bool | str = True,
    timed: Collection[str] = ("seconds",),
) -> pd.DataFrame:
    """Call ``function(**task)`` for every task and stack the rows that it yields.

    Tasks are distinct, and they and the rows are dicts of numbers, strings, booleans or None. The
    function must draw every random number from a seed made of the task (see `derive_seed`). The
    table has the task's columns and then the row's, in the order of `tasks`.

    ``n_jobs``, ``results_file`` and ``progress`` (or a bar's title) are as in `compare_strategies`.
    ``settings`` is all else that decides the results, as JSON values (see `describe`). A results
    file made with other settings is refused; one made with other tasks is added to. Of each stored
    series (the tasks that differ in "repeat" alone) one is run again, as a check of all but the
    ``timed`` columns. If it now gives other rows, the series starts again.
    """
    is_whole = isinstance(n_jobs, numbers.Integral) and not isinstance(n_jobs, bool)
    if n_jobs is not None and (not is_whole or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be a number of processes, or -1 for every core, not {n_jobs!r}."
        )
    by_key = {task_key(task): dict(task) for task in tasks}
    if len(by_key) != len(tasks):
        raise ValueError("tasks holds the same task twice. Give each its own repeat or name.")

    def run(keys: list[str], **bar: Any) -> Iterator[tuple[str, Rows]]:
        job = delayed(_Job(function))  # only this process writes, so workers need no shared disk
        with closing(_parallel(n_jobs)(job(key, by_key[key]) for key in keys)) as arrivals:
            yield from tqdm(arrivals, unit="run", disable=not progress, **bar)

    # The limit set here covers tasks in this process's threads; _Job's covers other processes.
    with open_results(results_file, settings) as results, threadpool_limits(1):
        finished = results.finished
        firsts = {_series(by_key[key]): key for key in reversed(by_key) if key in finished}
        if checks := list(firsts.values()):
            for key, rows in run(checks, desc="Checking", total=len(checks), leave=False):
                if not _agree(finished[key], rows, timed):
                    _start_again(results, by_key[key], rows)
        waiting = [key for key in by_key if key not in finished]
        title = progress if isinstance(progress, str) else None
        n_done = len(by_key) - len(waiting)
        for key, rows in run(waiting, desc=title, total=len(by_key), initial=n_done):
            results.add(by_key[key], rows)
    return pd.DataFrame([task | row for key, task in by_key.items() for row in finished[key]])


def _series(task: Mapping[str, Any]) -> str:
    return task_key({name: value for name, value in task.items() if name != "repeat"})


def _agree(stored: Rows, fresh: Rows, timed: Collection[str]) -> bool:
    """Compare what was stored, allowing for another machine's rounding."""

    def same(old: Any, new: Any) -> bool:
        if isinstance(old, float) and isinstance(new, float):
            return math.isclose(old, new, rel_tol=1e-6) or (math.isnan(old) and math.isnan(new))
        return bool(old == new)

    return len(stored) == len(fresh) and all(
        same(old[name], new.get(name))
        for old, new in zip(stored, fresh, strict=True)
        for name in old.keys() - timed
    )


def _start_again(results: FinishedTasks, task: Mapping[str, Any], rows: Rows) -> None:
    aside = results.set_aside(lambda other: _series(other) == _series(task))
    results.add(task, rows)
    warnings.warn(
        f"The run {task_key(task)} no longer gives what {results.path} holds, so all its repeats "
        f"are run again. The old ones are now in {aside}. Either code that it uses has changed, "
        "or it draws random numbers without a seed.",
        stacklevel=5,
    )


def _parallel(n_jobs: int | None) -> Parallel:
    """Return joblib's runner, set to hand back each task as soon as it is done."""
    # The multiprocessing back end returns nothing until all is done, so an interrupt would lose
    # everything. Loky is joblib's other way to use local processes.
    is_multiprocessing = isinstance(get_active_backend()[0], MultiprocessingBackend)
    backend = "loky" if is_multiprocessing else None
    return Parallel(n_jobs, backend=backend, return_as="generator_unordered", batch_size=1)


def derive_seed(random_state: int, *keys: object) -> int:
    """Return a 32-bit seed that depends only on the arguments, the same on every machine."""
    digest = hashlib.sha256(as_json([random_state, *keys]).encode()).digest()
    return int(np.frombuffer(digest, dtype="<u4")[0])


@dataclass(frozen=True)
class _Job:
    # The data travel inside the callable. Dask would scatter them if they were an argument, and
    # scattered data are lost for good when their worker dies.
    function: Callable[..., Iterable[Mapping[str, Any]]]

    def __call__(self, key: str, task: Mapping[str, Any]) -> tuple[str, Rows]:
        with threadpool_limits(1):  # sums split over more threads round differently
            rows = [dict(row) for row in self.function(**task)]
        return key, json.loads(as_json(rows))  # fresh rows are exactly what a resumed run reads
