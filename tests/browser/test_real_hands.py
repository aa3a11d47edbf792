"""Quick presses, stray clicks, small screens and other hosts' frames."""

import pandas as pd
from playwright.sync_api import expect

import alviz
from tests.browser.lab import enlarge, open_settings, part, settled
from tests.kit.counter import Counter

# Python takes no message until the test lets it, as when it is busy.
HELD_STEPPER = """
import pathlib, time
w, gate = alviz.OptimizerStepper(controls=["n_points"]), pathlib.Path("gate")
def hold(change):
    while not gate.exists():
        time.sleep(0.02)
w.observe(hold, ["n_points", "iteration"], type="change")
w"""


def stage_of(widget):
    return widget.locator("[data-place=stage]")


def test_ten_presses_make_ten_steps_while_python_is_busy(notebook):
    gate = notebook.server.root / "gate"
    widget, keyboard = notebook.show(HELD_STEPPER), notebook.page.keyboard
    try:
        for _ in range(10):
            widget.get_by_label("Step", exact=True).click()
        expect(part(widget, "place")).to_contain_text("iteration 3 of")
        expect(part(widget, "place")).to_contain_text("vertex")
        widget.get_by_label("points n").focus()
        for size in ("16", "20", "30", "40", "60"):
            keyboard.press("ArrowRight")
            expect(widget.get_by_label("points n")).to_have_attribute("aria-valuetext", size)
    finally:
        gate.touch()
    expect(part(widget, "facts")).to_contain_text("60 points")
    assert notebook.run("print(w.n_points, w.iteration, w.phase)") == "60 3 vertex"


def test_own_names_reach_a_live_page_but_not_its_stored_state(notebook):
    table = "pd.DataFrame({'x': range(30), 'y': [i % 7 for i in range(30)]}).rename('id{}'.format)"
    widget = notebook.show(f"import pandas as pd\nalviz.OptimizerStepper({table}, iteration=1)")
    expect(part(widget, "sentence")).to_contain_text("would be id")
    again = notebook.show("_")  # a view that comes after the scene
    expect(part(again, "sentence")).to_contain_text("would be id")


def test_an_error_is_in_view_in_the_screens_words_and_a_box_mends_an_upload(notebook, tmp_path):
    page = notebook.page
    widget = open_settings(notebook.show("alviz.OptimizerStepper(n_points=12, batch_size=9)"))
    size = page.viewport_size
    page.set_viewport_size({"width": 1280, "height": 500})
    widget.get_by_label("points n").press("ArrowLeft")
    error = widget.get_by_role("alert")
    expect(error).to_contain_text("“batch b” is 9")
    expect(error).to_be_in_viewport(ratio=0.9)
    expect(widget.get_by_label("points n")).to_have_attribute("aria-valuetext", "12")

    with pd.ExcelWriter(tmp_path / "mine.xlsx") as book:
        for sheet, n_rows in (("May", 20), ("June", 30)):
            table = pd.DataFrame(alviz.load_table("moons", n_samples=n_rows).X, columns=["x", "y"])
            table.to_excel(book, sheet_name=sheet, index=False)
    widget.locator("input[type=file]").set_input_files(tmp_path / "mine.xlsx")
    expect(error).to_contain_text("in the box “sheet”")
    expect(error).to_be_in_viewport(ratio=0.9)
    widget.get_by_label("sheet").press_sequentially("June\n")
    expect(part(widget, "facts")).to_contain_text("sampled from 30")
    expect(error).to_be_hidden()
    page.set_viewport_size(size)


def test_a_closer_look_ends_with_the_phase_but_a_chosen_panel_stays(saved_page):
    widget = saved_page(alviz.OptimizerStepper())
    widget.locator("[data-panel=pool]").click()
    expect(stage_of(widget)).to_have_attribute("data-panel", "pool")
    widget.press("PageDown")
    expect(stage_of(widget)).to_have_attribute("data-panel", "gradient")
    enlarge(widget, "pool")
    widget.press("End")
    expect(part(widget, "place")).to_contain_text("update")
    expect(stage_of(widget)).to_have_attribute("data-panel", "pool")


def test_the_race_ends_on_many_splits_after_a_closer_look_on_a_phone(saved_page):
    widget = saved_page(alviz.StrategyRace(n_repeats=2, n_rounds=2))
    widget.page.set_viewport_size({"width": 390, "height": 664})
    widget.locator("[data-panel=utility]").click()
    expect(stage_of(widget)).to_have_attribute("data-panel", "utility")
    expect(stage_of(widget)).to_be_in_viewport(ratio=0.95)
    widget.press("End")
    expect(stage_of(widget)).to_have_attribute("data-panel", "bands")


def test_names_of_three_digits_are_whole(saved_page):
    frame = pd.DataFrame(alviz.load_table("moons", n_samples=20).X, range(480, 500))
    names = part(saved_page(alviz.OptimizerStepper(frame)), "name").all_text_contents()
    assert sorted(names) == sorted(2 * [str(name) for name in frame.index])


def test_the_last_frame_rings_the_batch_that_its_sentence_names(saved_page):
    stepper = alviz.OptimizerStepper(
        "iris", n_points=16, batch_size=5, method="softmax", iteration=999
    )
    assert set(stepper.batch) != set(stepper.indices)  # an earlier M rounded better than the last
    widget = saved_page(stepper)
    named = part(widget, "sentence").text_content().partition("the result: ")[2].partition(".")[0]
    assert {int(word) for word in named.replace(",", "").split() if word != "and"} == {
        *stepper.indices
    }
    under_rings = part(widget, "picked", "pool").evaluate_all(
        """(rings) => rings.map((ring) => {
            const [, x, y] = ring.getAttribute("d").match(/M([^,]+),([^m]+)/);
            return ring.parentNode.querySelector(`[transform="translate(${x},${y})"]`).textContent;
        })"""
    )
    assert set(map(int, under_rings)) == set(stepper.indices)


def test_present_and_save_suit_a_frame_like_vs_codes(saved_page):
    """Its frame is as tall as the notebook, and saves a file when a click reaches the body."""
    widget = saved_page(Counter())
    widget.page.set_viewport_size({"width": 1280, "height": 5000})
    widget.page.evaluate(
        """() => {
            document.body.dataset.vscodeThemeKind = "vscode-light";
            Object.defineProperty(screen, "availHeight", { value: 1000 });
            Element.prototype.requestFullscreen = () => Promise.reject();
            document.body.addEventListener("click", (event) => {
                if (!event.target.href?.startsWith("blob:")) return;
                document.title = event.target.download;
                event.preventDefault();
            });
        }"""
    )
    widget.get_by_role("button", name="Present").click()
    expect(widget.get_by_role("button", name="Leave")).to_be_visible()
    assert 700 < settled(widget).bounding_box()["height"] < 1000
    widget.get_by_role("button", name="Save", exact=True).click()
    widget.get_by_role("button", name="Save as SVG").click()
    expect(widget.page).to_have_title("counter.svg")
