"""The large-pool path of `select_batch`: its time, its memory, and the batches it finds."""

import tracemalloc
from collections.abc import Iterator

import numpy as np

import alviz
from alviz._checks import Matrix
from alviz.partition._problem import gain_share
from alviz.partition._trace import problem_of
from benchmarks._harness import Row, at_least, in_child, require, timed, under

B = 50


def rows() -> Iterator[Row]:
    """Yield the measurements."""
    seconds, peak = in_child(_select_from, 100_000)
    tenth_seconds, tenth_peak = in_child(_select_from, 10_000)
    work, tenth = f"b = {B} of 100,000 × 20", "10,000 × 20"
    yield Row(
        f"{work}: time", seconds, reference=tenth, theirs=tenth_seconds, target=under(30),
        method="`select_batch` with its defaults on normal points; one run in a new process.",
    )  # fmt: skip
    yield Row(
        f"{work}: peak memory", peak, reference=tenth, theirs=tenth_peak,
        target=under(1e9, "bytes"), unit="bytes",
        method="The same runs: the peak resident memory of the whole process.",
    )  # fmt: skip
    yield Row(
        f"{work}: arrays held by the search", _allocated(100_000), reference=tenth,
        theirs=_allocated(10_000), unit="bytes",
        method="The peak of `tracemalloc` during a call with τ given. That leaves out the fixed "
        "costs that hide the growth above: imports, and the median rule's 3,000 × 3,000 distances.",
    )  # fmt: skip
    for name, X in samples(5000):
        yield Row(
            f"gain share at 5,000 points: {name}", share(X), target=at_least(0.85), unit="",
            method=f"b = {B}, 2 rows labelled, one sample: the true f of the batch from "
            "`approximate=True`, where 0 is the mean of 20 random batches and 1 is dense `swap`.",
        )  # fmt: skip


def _select_from(n: int) -> float:
    X, select = np.random.default_rng(0).normal(size=(n, 20)), alviz.select_batch
    batch, seconds = timed(lambda: select(X, B, progress=False))
    require(batch.approximate and len(set(batch.indices)) == B, "the large path fills the batch")
    return seconds


def _allocated(n: int) -> int:
    X, select = np.random.default_rng(0).normal(size=(n, 20)), alviz.select_batch
    tracemalloc.start()
    try:
        select(X, B, tau=6.0, progress=False)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def samples(n: int) -> Iterator[tuple[str, Matrix]]:
    """Yield n points of each kind."""
    # Imported here, so that the measured child process loads only what select_batch needs.
    from alviz.datasets._text import WordVectorizer

    rng = np.random.default_rng(1)
    yield "2-D (moons)", alviz.load_table("moons", n_samples=n, random_state=1).X
    yield "table (20-D normal)", rng.normal(size=(n, 20))
    texts = alviz.load_corpus("reviews-all").texts
    chosen = [texts[row] for row in rng.choice(len(texts), n, replace=False)]
    yield "tf-idf (reviews, 1,500 words)", WordVectorizer().fit_transform(chosen)


def share(X: Matrix) -> float:
    """Return the gain share of the large-pool path against the dense one."""
    dense, large = (
        alviz.select_batch(X, B, labeled=[0, 1], approximate=approximate, progress=False)
        for approximate in (False, True)
    )
    f, rng = problem_of(dense).objective, np.random.default_rng(0)
    random = [f(rng.choice(dense.trace.candidates, B, replace=False)) for _ in range(20)]
    return gain_share(f(large.indices), float(np.mean(random)), dense.objective)
