"""Each lesson in a kernel of its own: its time, and its memory against what Binder guarantees."""

import os
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks._harness import Row, require, under

BINDER_GUARANTEE = 450e6
LAST_CELL = f"""
import gc, sys
from alviz.widgets.kit.base import Widget as _Widget
for widget in [each for each in gc.get_objects() if issubclass(type(each), _Widget)]:
    if widget.comm:
        widget.wait()
sys.path.append({str(Path(__file__).parents[1])!r})
from benchmarks._harness import peak_memory
"""


def measure(path: Path) -> tuple[float, int]:
    """Return the seconds until every widget has finished, and the kernel's peak bytes."""
    import nbformat
    from jupyter_client.manager import run_kernel

    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    started = time.perf_counter()
    # Not by nbclient, under which each widget would also compute all that a saved page needs.
    with (
        tempfile.TemporaryDirectory() as folder,
        run_kernel(cwd=folder, env=os.environ | {"ALVIZ_CACHE": folder}) as kernel,
    ):
        for code in [*cells, LAST_CELL]:
            reply = kernel.execute_interactive(
                code, allow_stdin=True, output_hook=lambda _: None,
                user_expressions={"peak": "peak_memory()"} if code is LAST_CELL else {},
            )["content"]  # fmt: skip
            require(reply["status"] == "ok", f"{path.name} runs ({reply.get('evalue')})")
        peak = int(reply["user_expressions"]["peak"]["data"]["text/plain"])
        return time.perf_counter() - started, peak


def rows() -> Iterator[Row]:
    """Run every numbered notebook, with nothing cached."""
    from alviz.cli._classroom import notebook_folder

    method = "The kernel's peak resident memory, without the Jupyter server; nothing cached."
    if find_spec("pyarrow"):
        method += " pandas loads pyarrow, which is installed here but not on Binder."
    target, seconds = under(BINDER_GUARANTEE, "bytes"), {}
    for path in sorted(notebook_folder().glob("[0-9]*.ipynb")):
        seconds[path.stem], peak = measure(path)
        yield Row(path.stem, peak, unit="bytes", target=target, method=method)
        method = "The same."
    slowest = max(seconds, key=seconds.__getitem__)
    yield Row(
        f"The slowest, {slowest}", seconds[slowest], target=under(60),
        method="From starting the kernel until every widget has finished.",
    )  # fmt: skip
