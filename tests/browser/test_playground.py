"""BatchPlayground under the mouse and the keyboard; its scores in the browser are Python's."""

import re

import numpy as np
from playwright.sync_api import expect

import alviz
from alviz.plots._remaining_variance import remaining_variance
from alviz.widgets.batch_playground import widget as _playground
from alviz.widgets.kit.assets import module_source
from tests.browser.lab import open_settings, part, settled


def centre(widget, role, number=0):
    """A mark may be replaced on any frame, so find and measure one in a single step."""
    return widget.evaluate(
        """(root, [role, number]) => {
            const mark = root.querySelectorAll(`[data-role=${role}]`)[number];
            const box = mark.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        [role, number],
    )


def scores(widget):
    return widget.locator("[data-chart=scores] > svg")


def test_clicking_and_dragging_rescore_and_only_the_proof_waits(notebook):
    widget = notebook.show("w = alviz.BatchPlayground(batch=[]); w")
    mouse = notebook.page.mouse
    expect(widget.get_by_role("button", name="Drop last")).to_be_disabled()
    for count, number in enumerate((3, 20), start=1):
        mouse.click(*centre(widget, "point", number))
        expect(widget.locator("[data-role=picked]")).to_have_count(count)
    expect(widget.locator("[data-chart=sigma]")).to_contain_text("the row of point 20")
    expect(widget.locator("[data-role=row]")).to_have_count(1)
    expect(scores(widget)).to_contain_text("proven optimum")
    before = widget.locator("[data-role=yours]").text_content()

    mouse.down()
    x, y = centre(widget, "point", 3)
    mouse.move(x + 3, y, steps=3)
    expect(widget.locator("[data-role=yours]")).not_to_have_text(before)
    expect(widget.locator("[data-role=optimum]")).to_have_text("not proven yet")
    expect(scores(widget)).not_to_contain_text("proven optimum")
    mouse.up()
    expect(scores(widget)).to_contain_text("proven optimum")
    assert notebook.run("print(w.batch)") == "[3, 20]"
    value = notebook.run("print(f'{w.mutual_information:.2f}')")
    expect(widget.locator("[data-role=yours]")).to_have_text(value)


def test_painting_the_keyboard_undo_and_new_data(notebook):
    widget = notebook.show("w = alviz.BatchPlayground(n_points=10, batch=[], tool='paint'); w")
    points, page = widget.locator("[data-role=point]"), notebook.page
    x, y = centre(widget, "point")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y)
    page.mouse.up()
    page.mouse.move(0, 0)
    expect(points).to_have_count(12)
    for key in ("ArrowDown", "x", "ArrowDown", "a", "a", "Shift+ArrowUp", "Enter", "PageDown"):
        page.keyboard.press(key)
    expect(points).to_have_count(13)
    expect(widget.locator("[data-role=picked]")).to_have_count(2)
    expect(scores(widget)).to_contain_text("proven optimum")
    expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)

    edited = notebook.run("print(w.settings)")
    open_settings(widget).get_by_label("points n").press("ArrowRight")
    expect(points).to_have_count(15)
    page.keyboard.press("u")
    expect(points).to_have_count(13)
    expect(scores(widget)).to_contain_text("proven optimum")
    assert notebook.run("print(w.settings)") == edited
    page.keyboard.press("Control+z")
    expect(part(widget, "picked")).to_have_count(1)
    page.keyboard.press("Control+Shift+z")
    expect(part(widget, "picked")).to_have_count(2)

    widget.get_by_label("data", exact=True).select_option(label="iris")
    expect(widget.locator("[data-role=facts]")).to_contain_text("iris: 10 points, sampled from 150")
    expect(settled(widget).locator("[data-role=picked]")).to_have_count(4)
    expect(widget.get_by_role("button", name="Add best")).to_be_disabled()


def test_edits_that_come_faster_than_the_frames_are_undone_one_at_a_time(saved_page):
    widget = saved_page(alviz.BatchPlayground(n_points=10, batch=[]))
    widget.focus()
    widget.evaluate(
        """(root) => {
            for (const key of ["PageDown", "PageDown", "PageDown"])
                root.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        }"""
    )
    for count in (3, 2, 1):
        expect(part(widget, "picked")).to_have_count(count)
        widget.page.keyboard.press("u")
    expect(widget.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_saved_page_scores_as_python_does_and_finds_the_same_optimum(saved_page):
    source = alviz.BatchPlayground("wine", labeled=[0, 70], n_points=30, batch_size=3).wait()
    places = zip(source._game.rows.tolist(), source._game.board.points[:, :2] + 0.25, strict=True)
    source.points = [*([row, *place] for row, place in places), [178, 0.5, -1.0]]
    source.batch = [178, *source.indices[:2]]
    widget = saved_page(source)

    def assert_scores_agree():
        board, said = source._game.board, scores(widget).get_attribute("aria-description")
        expected = [
            source.mutual_information,
            board.random_information(3).mean(),
            board.information(board.greedy_batch(3)),
            source.wait()._game.best[3].mutual_information,
        ]
        np.testing.assert_allclose(np.double(re.findall(r"[\d.]+", said)), expected, atol=1e-4)

    assert_scores_agree()
    expect(scores(widget)).to_contain_text("proven optimum")
    before = part(widget, "yours").text_content()
    open_settings(widget).get_by_label("noise δ").press("ArrowRight")
    expect(part(widget, "yours")).not_to_have_text(before)
    expect(scores(widget)).to_contain_text("proven optimum")
    source.noise = 0.03
    assert_scores_agree()

    shaded = widget.page.evaluate(
        """async ([source, points, isLabeled, tau]) => {
            const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
            const { Board } = await import(address);
            const board = new Board(points, isLabeled, tau, 0.03);
            return [...board.remainingVariance([3, 5], [0, 4], [-2, 2], 2)];
        }""",
        [
            module_source("maths/board"),
            source._game.board.points.tolist(),
            source._game.board.is_labeled.tolist(),
            source._game.board.tau,
        ],
    )
    board = source._game.board
    cells = np.pad([[1.0, 1], [3, 1], [1, -1], [3, -1]], [(0, 0), (0, board.points.shape[1] - 2)])
    known = board.points[np.union1d(board.problem.labeled, [3, 5]).astype(int)]
    np.testing.assert_allclose(shaded, remaining_variance(known, cells, board.tau, 0.03), atol=1e-6)
    source.close()


def test_an_unfinished_search_is_not_called_proven(saved_page, monkeypatch):
    monkeypatch.setattr(_playground, "_PROOF_SECONDS", 0)
    source = alviz.BatchPlayground(batch_size=6, reveal="optimum")
    widget = saved_page(source)
    source.close()
    expect(scores(widget)).to_contain_text("best found")
    expect(scores(widget)).to_contain_text("not ruled out")
    expect(widget).not_to_contain_text("proven")

    # With the best of size 12 to find by itself, the page gives up in time, and says so.
    open_settings(widget).get_by_label("batch b").press("End")
    expect(scores(widget)).to_contain_text("12 points")
    expect(scores(widget)).to_contain_text("best found")


def test_a_cover_hides_the_rivals_until_the_clicker_reveals_the_optimum(saved_page):
    widget = saved_page(alviz.BatchPlayground(n_points=10, reveal=False))
    expect(part(widget, "optimum")).to_have_text("covered")
    expect(part(widget, "rival")).to_have_count(0)
    widget.press("PageDown")
    expect(part(widget, "rival")).to_have_count(4)
