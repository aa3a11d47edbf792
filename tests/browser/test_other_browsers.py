"""Saved pages in the engines of Firefox and Safari, since students' phones have them."""

import shutil

import pytest

import alviz
from tests.browser import other_browsers
from tests.browser.other_browsers import eventually
from tests.room.running import VOTE, Server
from tests.widget_cases import NAMES, quick

PAGE_DOWN = "\ue00f"  # as WebDriver writes that key
NOTE_ERRORS = """<head><script>
window.errors = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(`${reason}`));
</script>"""


class Page:
    def __init__(self, send, path):
        self.send = send
        send("url", url=path.as_uri())
        eventually(lambda: self.errors() or self.has(".alviz[data-drawn=true][data-busy=false]"))
        assert not self.errors()

    def evaluate(self, expression):
        return self.send("execute/sync", script=f"return {expression}", args=[])

    def errors(self):
        return self.evaluate("errors.join()")

    def has(self, selector):
        return self.evaluate(f"document.querySelectorAll({selector!r}).length")

    def text(self, role):
        return self.evaluate(f"document.querySelector('[data-role={role}]').textContent")

    def press(self, key):
        self.evaluate("document.querySelector('.alviz').focus()")
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in NAMES:
            widget, path = quick(name), folder / f"{name}.html"
            widget.to_html(path)
            widget.close()
            path.write_text(path.read_text("utf-8").replace("<head>", NOTE_ERRORS, 1), "utf-8")
    return folder


@pytest.fixture(scope="module", params=other_browsers.PROGRAMS)
def send(request, tmp_path_factory):
    if missing := [p for p in other_browsers.PROGRAMS[request.param] if not shutil.which(p)]:
        pytest.skip(f"{missing[0]} is not on PATH")
    with getattr(other_browsers, request.param)(tmp_path_factory.mktemp("home")) as send:
        yield send


@pytest.mark.parametrize("name", NAMES)
def test_each_saved_page_draws(send, saved, name):
    page = Page(send, saved / f"{name}.html")
    assert page.text("sentence").strip()
    assert page.evaluate("document.querySelector('[data-place=stage]').offsetHeight") > 100
    assert page.has(".alviz-panel :is(svg path, canvas, img, [data-role=question])")


def test_the_oracle_can_be_played_and_asks_what_python_would(send, saved):
    page = Page(send, saved / "WordOracle.html")
    oracle = alviz.WordOracle(journal=False).wait()
    for key in "120":
        eventually(lambda: page.has(".alviz-answers[data-ready=true]"))
        word = oracle.question.text
        assert page.text("question") == word
        page.press(key)
        oracle._on_answer(token=oracle._shown["question"]["token"], code=int(key) - 1)
        eventually(lambda word=word: page.text("question") != word)
    assert page.text("question") == oracle.question.text
    oracle.close()
    assert not page.errors()


def test_the_playground_buys_labels_by_the_clicker(send, saved):
    page = Page(send, saved / "QueryPlayground.html")
    for bought in ("1 label", "2 labels"):
        page.press(PAGE_DOWN)
        eventually(lambda bought=bought: f"With {bought} bought" in page.text("sentence"))
    assert not page.errors()


def test_a_phone_taps_a_batch_and_counts_once_after_a_reload(send, tmp_path):
    def run(script):
        return send("execute/sync", script=f"return {script}", args=[])

    (deck := tmp_path / "class-1.html").touch()
    batch = VOTE | {"size": 2, "points": [[0, 0], [0.5, 0.3], [1, 0]]}
    with Server(deck) as server:
        presenter = server.presenter()
        presenter.show(batch)
        for taps in (["=3^3", "6"], ["9"]):
            send("url", url=server.address)
            eventually(lambda: run("document.querySelectorAll('button:enabled').length"))
            for each in taps:
                run(f"document.querySelector('[aria-label=\"{each}\"]').click()")
            eventually(lambda: run("document.body.innerText.includes('Counted.')"))
        assert presenter.counts() == [1, 1, 0]
