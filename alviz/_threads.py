"""One BLAS thread for loops over small matrices, where more spend their time waiting."""

import sys
import time
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from alviz._steps import Steps

MAX_ONE_THREAD_ROWS = 1000  # a problem with more rows than this gains from more threads
# The CPU seconds of this thread. JupyterLite has no such clock, and only one thread.
thread_time = time.process_time if sys.platform == "emscripten" else time.thread_time

_Result = TypeVar("_Result")


def one_blas_thread() -> AbstractContextManager[Any]:
    """Limit BLAS inside a `with` block. Apple's Accelerate cannot be limited in this way."""
    if all(library.num_threads == 1 for library in _controller().lib_controllers):
        return nullcontext()  # this check is several times cheaper than setting a limit
    limit: AbstractContextManager[Any] = _controller().limit(limits=1)
    return limit


def on_one_thread(steps: Steps[_Result]) -> Steps[_Result]:
    """Run each step under the limit, and lift it during the pauses, when other code runs."""
    while True:
        with one_blas_thread():
            try:
                next(steps)
            except StopIteration as stop:
                result: _Result = stop.value
                return result
        yield


@cache
def _controller() -> Any:
    # Finding the libraries takes milliseconds, so it is done once. SciPy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api="blas")
