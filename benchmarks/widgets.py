"""The widgets in real JupyterLab: from key to pixels, and first pictures."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

from benchmarks._harness import Row, quantity, under

PRESSES = 21
PAUSE_MS = 500  # the word oracle takes no answer until a question has been seen
# Starts a clock at the next key or click, and stops it once the watched part has changed and the
# frame that shows the change has been painted. It also gives the time after the change.
STOPWATCH = """(watched) => {
    window.elapsed = new Promise((resolve) => {
        const content = () => watched.innerHTML;
        const before = content();
        const start = ({ timeStamp }) => {
            const observer = new MutationObserver(async () => {
                const image = watched.querySelector("img");
                if (content() === before || (watched.matches(".widget-output") && !image)) return;
                observer.disconnect();
                const changed = performance.now();
                if (image) await image.decode().then(() => new Promise(requestAnimationFrame));
                setTimeout(() => resolve([timeStamp, changed].map((t) => performance.now() - t)));
            });
            observer.observe(watched, { subtree: true, childList: true, attributes: true });
        };
        for (const type of ["keydown", "click"]) {
            addEventListener(type, start, { capture: true, once: true });
        }
    });
}"""
REFERENCE = """
import ipywidgets, matplotlib.pyplot as plt
points = alviz.load_table("moons", n_samples=30).X
trace = alviz.select_batch(points, 4, method="paper", step=0.2, random_state=0).trace
matrices = [trace.matrix(k) for k in range(31)]
@ipywidgets.interact(k=(0, 30))
def draw(k=0):
    _, (left, middle, right) = plt.subplots(1, 3, figsize=(11, 3.5))
    left.scatter(*points.T, s=200 * matrices[k][-4:].sum(axis=0))
    middle.imshow(matrices[k])
    right.plot(trace.objectives[: k + 1])
    plt.show()
"""
SCRUBBED = {  # the call, and the keys that take turns
    "OptimizerStepper(by='iteration')": ("PageDown", "PageUp"),
    "RoundingView()": ("PageDown", "PageUp"),
    "InterleaveExplorer('movies', n_queries=400)": ("PageDown", "PageUp"),
    "StrategyRace()": ("PageDown", "PageUp"),
    "WordRace()": ("PageUp", "PageDown"),
    "ClassResults()": ("PageUp", "PageDown"),
    "DiffusionGraph(reach=1)": ("PageDown", "PageUp"),
}
KEY_METHOD = f"From the key's time stamp to the end of the frame's painting; median of {PRESSES}."


def _latency(page: Any, watched: Any, act: Any) -> tuple[float, str]:
    """Return the median time, and a sentence on the browser's own part of it."""
    times = []
    for press in range(PRESSES):
        page.wait_for_timeout(PAUSE_MS)
        watched.evaluate(STOPWATCH)
        act(press)
        times.append(page.evaluate("window.elapsed"))
    whole, rendering = (statistics.median(part) / 1000 for part in zip(*times, strict=True))
    return whole, f"The browser's layout and painting take {quantity(rendering, 's')} of it."


def _scrub(notebook: Any, call: str, keys: tuple[str, str]) -> tuple[float, str]:
    widget, page = notebook.show(f"alviz.{call}"), notebook.page
    widget.focus()
    return _latency(page, widget.locator(".alviz-body"), lambda i: page.keyboard.press(keys[i % 2]))


def _open(notebook: Any, call: str) -> tuple[float, float]:
    """Return the seconds until a widget's first frame, and until it has finished."""
    started = time.perf_counter()
    notebook.start(f"alviz.{call}")
    notebook.page.wait_for_selector(".alviz[data-drawn]")
    first = time.perf_counter() - started
    notebook.page.wait_for_selector(".alviz[data-busy=false]", timeout=300_000)
    return first, time.perf_counter() - started


def _first_pictures(notebook: Any, names: list[str]) -> Iterator[Row]:
    notebook.run("import alviz, matplotlib.figure\n" + "".join(f"alviz.{n}\n" for n in names))
    method = "From running the cell to the widget's first frame, imports done, nothing cached."
    whole = _open(notebook, "InterleaveExplorer('movies', n_queries=400)")[1]
    yield Row("`InterleaveExplorer`, recorded, complete", whole, target=under(2), method=method)
    afresh = "InterleaveExplorer(random_state=10)"  # the recording ends at seed 9
    first, whole = _open(notebook, afresh)
    yield Row("`InterleaveExplorer`, computed, first curve", first, method=method)
    everything = "11 probabilities and the baseline × 10 splits × 200 queries, on reviews."
    yield Row("`InterleaveExplorer`, computed, all curves", whole, method=everything)
    whole = _open(notebook, afresh)[1]
    yield Row("`InterleaveExplorer`, opened again", whole, method="The same, from the disk cache.")
    for name in names:
        if name != "InterleaveExplorer":
            first = _open(notebook, f"{name}()")[0]
            yield Row(f"`{name}`, first picture", first, target=under(3), method=method)


def _interactions(notebook: Any) -> Iterator[Row]:
    page = notebook.page
    notebook.start(REFERENCE)
    output, handle = page.locator(".widget-output"), page.locator(".noUi-handle")
    output.locator("img").wait_for()
    handle.focus()
    reference = _latency(page, output, lambda _: page.keyboard.press("ArrowRight"))[0]
    against = {"reference": "`interact` with matplotlib, three panels", "theirs": reference}
    for number, (call, keys) in enumerate(SCRUBBED.items()):
        seconds, part = _scrub(notebook, call, keys)
        name, method = call.partition("(")[0], f"{'The same.' if number else KEY_METHOD} {part}"
        yield Row(f"`{name}`, one step", seconds, target=under(1 / 60), method=method, **against)
    for call in ("OptimizerStepper(by='iteration', ", "RoundingView("):
        large = f"{call}n_points=500, batch_size=10)"
        seconds, part = _scrub(notebook, large, ("PageDown", "PageUp"))
        name, method = call.partition("(")[0], f"The same. {part}"
        yield Row(f"`{name}`, one step at u = 500", seconds, target=under(0.05), method=method)

    widget = notebook.show("alviz.WordOracle(journal='timed.jsonl')")
    buttons, question = widget.locator(".alviz-answers button"), widget.locator(".alviz-question")
    seconds, part = _latency(page, question, lambda i: buttons.nth(i % 2).click())
    method = "From the click to the frame that shows the next word, the journal's fsync included."
    yield Row("`WordOracle`, one answer", seconds, target=under(0.05), method=f"{method} {part}")


def rows() -> Iterator[Row]:
    """Measure in one JupyterLab."""
    import alviz
    from tests.browser import lab

    if not (path := lab.find_browser()):
        yield Row("The widgets", None, method="Needs chromium on PATH, or ALVIZ_BROWSER.")
        return
    with lab.empty_notebook(path) as notebook:
        yield from _first_pictures(notebook, alviz.widgets.__all__)
        yield from _interactions(notebook)
