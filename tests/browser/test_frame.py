"""The frame around every widget, tried on a toy with real keys."""

import re
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from alviz.widgets.kit.page import fragment, write_page
from tests.browser import lab
from tests.browser.framed import write_deck_around
from tests.browser.lab import enlarge, open_settings, part, settled
from tests.kit.counter import Counter

ROOT = Path(__file__).parents[2]
IMPORT = f"import sys; sys.path.append({str(ROOT)!r})\nfrom tests.kit.counter import Counter\n"
# Makes the next widget's module take longer to load than anywidget waits, as a stalled page does.
STALL = """() => {
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => {
        URL.createObjectURL = create;
        const delay = "await new Promise((resolve) => setTimeout(resolve, 2500));";
        return create(new Blob([delay, blob], { type: blob.type }));
    };
}"""

# It is still computing whenever Cancel is pressed.
ENDLESS = """
class Endless(Counter):
    def _compute(self):
        yield from super()._compute()
        while True:
            yield

Endless()"""

# Stretches the pause in which an output waits for its model, as a busy machine does.
LONG_PAUSE = """{
    const set = setTimeout;
    window.setTimeout = (act, delay, ...rest) => {
        const waitsForModel = delay === 100 && new Error().stack.includes("get_model");
        return set(act, waitsForModel ? 6000 : delay, ...rest);
    };
}"""


def places(widget):
    return widget.locator(".alviz-panel:visible").evaluate_all(
        "(all) => Object.fromEntries(all.map(({ dataset }) => [dataset.place, dataset.panel]))"
    )


@pytest.mark.smoke
def test_panels_change_places_and_a_square_stays_square(saved_page):
    widget = saved_page(Counter())
    assert places(widget) == {"stage": "curve", "side": "square", "second-side": "list"}
    widget.locator("[data-panel=square]").click()
    expect(widget.locator("[data-panel=square]")).to_have_attribute("data-place", "stage")
    assert places(widget) == {"stage": "square", "side": "curve", "second-side": "list"}
    box = part(widget, "plot", "square").bounding_box()
    assert box["width"] == pytest.approx(box["height"], abs=1)
    enlarge(widget, "spare")
    assert places(widget) == {"stage": "spare", "side": "square", "second-side": "curve"}


def test_a_lesson_chooses_the_parts_and_the_clicker_reveals(notebook):
    widget = notebook.show(IMPORT + "Counter(panels=['list'], controls=['power'], reveal=False)")
    expect(widget.locator("[data-control]:visible")).to_have_attribute("data-control", "power")
    expect(widget.locator(".alviz-html")).to_be_hidden()
    widget.press("PageDown")
    expect(widget.locator(".alviz-html")).to_have_text("1 2 3")
    expect(part(widget, "place")).to_have_text("frame 0")
    expect(open_settings(widget).locator("[data-control]:visible")).to_have_count(3)


def test_saved_variants_work_and_a_follower_follows(browser, tmp_path):
    leader = Counter(controls=["count", "power"])
    follower = Counter(leader=leader)
    body = fragment(leader, {"power": [2, 3], "count": [5]}) + fragment(follower)
    assert (leader.power, leader.count) == (1, 3)
    write_page(tmp_path / "two.html", "Two", body)
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "two.html").as_uri())
        first, second = (settled(page.locator(".alviz").nth(i)) for i in (0, 1))
        first.get_by_label("power").select_option(label="third")
        expect(part(second, "sentence")).to_contain_text("1 8 27,")
        first.get_by_label("count").press("ArrowRight")
        expect(part(first, "sentence")).to_contain_text("1 8 27 64 125,")
        expect(second.get_by_label("count")).to_be_disabled()


def test_one_clicker_runs_through_a_slide_deck_and_the_page_in_it(browser, tmp_path):
    deck = write_deck_around(Counter(presentation=True), tmp_path)
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(deck.as_uri())
        widget = page.frame_locator("iframe").locator(".alviz")
        slide = page.locator("section.present")
        expect(slide).to_have_text("Before")
        for key, frames, last in (("PageDown", (1, 2), "After"), ("PageUp", (1, 0), "Before")):
            page.keyboard.press(key)
            expect(settled(widget)).to_be_focused()
            for frame in frames:
                page.keyboard.press(key)
                expect(part(widget, "place")).to_have_text(f"frame {frame}")
            page.keyboard.press(key)
            expect(slide).to_have_text(last)

        first = tmp_path / "first.html"
        first.write_text(deck.read_text().replace("<section>Before</section>", ""))
        page.goto(first.as_uri())
        expect(settled(widget)).to_be_focused()
        page.keyboard.press("PageDown")
        expect(part(widget, "place")).to_have_text("frame 1")


def test_keys_work_in_jupyterlab_as_on_a_plain_page(notebook):
    widget, keyboard = notebook.show(IMPORT + "Counter()"), notebook.page.keyboard
    open_settings(widget).get_by_label("notes").click()
    keyboard.type("a\nb")
    expect(widget.get_by_label("notes")).to_have_value("a\nb")
    widget.get_by_label("seed").click()
    keyboard.press("Control+a")
    keyboard.type("7\n")
    expect(part(widget, "sentence")).to_contain_text("seed 7")

    keyboard.press("U")
    widget.get_by_label("power").focus()
    keyboard.press("1")
    widget.get_by_label("count").click()
    keyboard.press("1")
    expect(widget).to_have_attribute("data-presses", "3")
    keyboard.press("PageDown")
    expect(part(widget, "place")).to_have_text("frame 1")

    tab = notebook.page.locator(".lm-TabBar-tab.jp-mod-current")
    expect(tab).to_have_class(re.compile("jp-mod-dirty"))
    keyboard.press("Control+s")
    expect(tab).not_to_have_class(re.compile("jp-mod-dirty"))


def test_the_clicker_works_after_cancel(notebook):
    widget = notebook.start(IMPORT + ENDLESS)
    expect(part(widget, "sentence")).to_contain_text("1 2")
    widget.get_by_role("button", name="Cancel").press("Enter")
    expect(part(widget, "status")).to_contain_text("Unfinished")
    notebook.page.keyboard.press("PageDown")
    expect(part(widget, "place")).to_have_text("frame 1")


def test_a_widget_recovers_from_a_page_that_stalled_while_loading_it(notebook):
    notebook.page.evaluate(STALL)
    widget = notebook.start(IMPORT + "Counter()")
    expect(part(widget, "sentence")).to_contain_text("1 2 3")
    widget.get_by_label("count").press("ArrowRight")
    expect(part(widget, "sentence")).to_contain_text("1 2 3 4")


def test_two_people_can_open_a_voila_page_together_on_a_busy_machine(browser, tmp_path):
    sources = [IMPORT, "Counter(power=2).wait()", "print('text')", "Counter(power=3).wait()"]
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=lab.METADATA)
    nbformat.write(notebook, tmp_path / "app.ipynb")
    command = [sys.executable, "-m", "voila", "app.ipynb", "--Voila.ip=127.0.0.1"]
    with lab.serve(tmp_path, command, ready="voila/templates/lab/static/voila.js") as server:
        pages = [browser.new_page() for _ in range(2)]
        pages[0].add_init_script(LONG_PAUSE)
        for page in pages:
            page.goto(server.address, wait_until="commit")
        for page in pages:
            expect(part(page, "sentence")).to_contain_text(["1 4 9,", "1 8 27,"])
            page.get_by_label("count").last.press("ArrowRight")
            expect(part(page, "sentence")).to_contain_text(["1 4 9,", "1 8 27 64,"])
            page.close()


def test_running_a_cell_again_frees_the_widgets_that_no_variable_holds(notebook):
    notebook.run(IMPORT + "import weakref\nmade = []")
    notebook.show("kept = Counter(); kept")
    for _ in range(6):
        notebook.show("counter = Counter(); made.append(weakref.ref(counter)); counter")
    assert notebook.run("print(sum(ref() is not None for ref in made))") == "2"
    assert notebook.run("kept.power = 2; print(kept.values, bool(kept.comm))") == "[1, 4, 9] True"
