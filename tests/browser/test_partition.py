"""The stepper and the rounding view, in JupyterLab and saved pages, against the solver's trace."""

import numpy as np
import pytest
from playwright.sync_api import expect

import alviz
from alviz.widgets.kit.page import fragment, write_page
from tests.browser.lab import enlarge, number, open_settings, part, point_at, settled

X = alviz.load_table("moons", n_samples=12).X


def trace_for(seed):
    return alviz.select_batch(X, 4, method="paper", step=0.7, armijo=0.3, random_state=seed).trace


@pytest.fixture(scope="module")
def trace():
    return trace_for(alviz.OptimizerStepper._opening_seed)


def expect_stage(widget, name):
    expect(widget.locator("[data-place=stage]")).to_have_attribute("data-panel", name)


def read_matrix(widget, chart):
    """The numbers written in a matrix, with its columns put in the order of their names."""
    names = np.int64(part(widget, "name", chart).all_text_contents())
    said = widget.locator(f"[data-chart={chart}] > svg").get_attribute("aria-description")
    entries = np.double(said.replace("−", "-").replace(";", "").split())
    return np.reshape(entries, (12, 12))[:, np.argsort(names)]


def test_the_stage_follows_the_phase_and_shows_its_numbers(notebook, trace):
    widget = notebook.show("stepper = alviz.OptimizerStepper(); stepper")
    height, keys = widget.bounding_box()["height"], notebook.page.keyboard
    expect(part(widget, "facts")).to_contain_text("was picked")
    expect(part(widget, "formula")).to_contain_text(number(trace.objectives[0]))
    box = part(widget, "matrix").bounding_box()
    assert box["width"] == pytest.approx(box["height"], abs=0.5)

    widget.get_by_role("button", name="Step").click()
    expect_stage(widget, "gradient")
    assert read_matrix(widget, "gradient") == pytest.approx(trace.gradient(0), abs=0.051, rel=0.05)
    keys.press("PageDown")
    expect(part(widget, "vertex")).to_have_count(12)
    keys.press("ArrowRight")
    expect_stage(widget, "search")
    expect(part(widget, "rejected")).to_have_count(1)
    expect(part(widget, "sentence")).to_contain_text("A step of 0.35 is accepted")
    keys.press("PageDown")
    expect_stage(widget, "matrix")
    expect(part(widget, "formula")).to_contain_text(number(trace.objectives[1]))

    point_at(part(widget, "picked").first)
    column = trace.picks[1][0].column
    share = trace.matrix(1)[-4:, column].sum()
    expect(part(widget, "tip")).to_contain_text(f"point {column}: {share:.3f}")
    expect(part(widget, "hover", "matrix")).to_have_count(1)
    keys.press("PageDown")
    keys.press("PageDown")
    expect(part(widget, "sentence")).to_contain_text("Its batch has changed")
    keys.press("End")
    expect(part(widget, "title", "quality")).to_contain_text(number(trace.rounded_objectives[-1]))
    assert widget.bounding_box()["height"] == height

    widget.get_by_label("seed").click()
    keys.press("Control+a")
    keys.type("7")
    keys.press("Enter")
    expect(part(widget, "facts")).not_to_contain_text("was picked")
    keys.press("Home")
    expect(part(widget, "formula")).to_contain_text(number(trace_for(7).objectives[0]))


def test_controls_reach_python_and_a_mistake_shows_in_the_widget(notebook):
    widget = open_settings(
        notebook.show("stepper = alviz.OptimizerStepper(batch_size=12); stepper")
    )
    widget.get_by_label("points n").press("Home")
    expect(widget.get_by_role("alert")).to_contain_text("“batch b” is 12")
    widget.get_by_label("solver").select_option(label="swap")
    expect_stage(widget, "gains")
    expect(widget.get_by_role("alert")).to_be_hidden()
    widget.press("End")
    swapped = alviz.select_batch(alviz.load_table("moons", n_samples=30).X, 12)
    expect(part(widget, "title", "quality")).to_contain_text(number(swapped.objective))

    rows = "".join(f"{i * i % 11};{i % 7},5\n" for i in range(25))
    upload = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"a;b\n{rows}".encode()}
    widget.locator("input[type=file]").set_input_files(upload)
    expect(part(widget, "facts")).to_contain_text("25 points")


def test_rounding_strikes_out_follows_the_stepper_and_says_when_it_cannot(notebook, trace):
    stepper = notebook.show(
        "s = alviz.OptimizerStepper(); display(s); alviz.RoundingView(s, pick=0)"
    )
    view = settled(notebook.page.locator(".alviz-rounding"))
    last = len(trace.iterations)
    expect(part(view, "formula")).to_contain_text(f"result comes from iteration {last}")
    stepper.press("End")
    expect(part(view, "formula")).to_contain_text(f"Iteration {last} gives the solver’s result")
    stepper.press("Home")
    expect(part(view, "before-title")).to_have_text("Before: M at iteration 0")
    M_b = trace.matrix(0)[-4:]
    for count in (1, 2):
        row, column = np.unravel_index(M_b.argmax(), M_b.shape)
        view.press("PageDown")
        expect(part(view, "sentence")).to_contain_text(
            f"{M_b.max():.2f}, so row {row + 1} takes point {column}."
        )
        expect(part(view, "struck-column")).to_have_count(count)
        expect(part(view, "denied")).to_have_count(1)
        M_b[row], M_b[:, column] = -1, -1
    enlarge(view, "change")
    expect(part(view, "before")).to_have_text(number(trace.objectives[0], 1))
    expect(part(view, "after")).to_have_text(number(trace.rounded_objectives[0], 1))

    stepper.get_by_label("solver").select_option(label="swap")
    expect(part(view, "sentence")).to_contain_text("cannot follow the stepper")
    expect(part(view, "before")).to_have_count(0)


def test_in_a_saved_page_the_view_follows_the_steppers_iteration_and_solver(
    saved_page, trace, tmp_path
):
    stepper = alviz.OptimizerStepper(by="iteration")
    page, path = saved_page(stepper).page, tmp_path / "both.html"
    fragments = (
        fragment(stepper, {"method": ["paper", "swap"]}),
        fragment(alviz.RoundingView(stepper)),
    )
    write_page(path, "both", "".join(fragments))
    page.goto(path.as_uri())
    first, view = (settled(page.locator(f".alviz-{name}")) for name in ("stepper", "rounding"))
    first.press("PageDown")
    expect(part(view, "before-title")).to_have_text("Before: M at iteration 1")
    expect(part(view, "formula")).to_contain_text(number(trace.rounded_objectives[1]))
    first.get_by_label("solver").select_option(label="swap")
    expect(part(view, "sentence")).to_contain_text("cannot follow the stepper")


def test_m_moves_to_its_new_shades(saved_page, trace):
    widget = saved_page(alviz.OptimizerStepper(iteration=1, phase="search"))
    order = np.int64(part(widget, "name", "pool").all_text_contents())
    widget.page.emulate_media(reduced_motion="no-preference")
    widget.page.clock.install(time=0)
    widget.page.clock.pause_at(1000)

    def shades():
        """The shades have one pixel for each entry; the numbers are on a larger canvas."""
        opacities = widget.locator("[data-chart=matrix] canvas").evaluate_all(
            """(canvases) => canvases.filter((c) => c.width === 12).flatMap((c) =>
                [...c.getContext("2d").getImageData(0, 0, c.width, c.height).data]
                    .filter((_, i) => i % 4 === 3))"""
        )
        return (np.reshape(opacities, (12, 12)) / 255) ** (1 / 0.7)

    before, after = (trace.matrix(state)[:, order] for state in (0, 1))
    widget.press("PageDown")
    widget.page.clock.run_for(80)
    assert before.max() + 0.02 < shades().max() < after.max() - 0.02
    widget.page.clock.run_for(400)
    assert shades() == pytest.approx(after, abs=0.005)
    widget.page.clock.resume()


def test_a_cover_hides_the_picks_to_come(saved_page):
    view = saved_page(alviz.RoundingView(pick=0, reveal=False))
    expect(part(view, "to-come")).to_have_count(0)
    view.press("PageDown")
    expect(part(view, "to-come")).to_have_count(1)
    view.press("PageDown")
    expect(part(view, "sentence")).to_contain_text("wants that point too")
