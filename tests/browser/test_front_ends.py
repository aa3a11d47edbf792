"""The shipped notebooks in each front end: JupyterLab, Notebook 7, Voilà and an exported site."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import alviz
from alviz.cli._classroom import TOUR, copy_notebooks
from tests.browser import answering, lab
from tests.browser.lab import open_settings, part, settled

AS_ROOT = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []


def use_three_widgets(page):
    """Work in the browser alone, then go to Python and back, by control and by key."""
    playground = settled(page.locator(".alviz-query-playground"))
    playground.press("PageDown")
    expect(part(playground, "sentence")).to_contain_text("With 1 label bought")
    stepper = settled(page.locator(".alviz-stepper"))
    stepper.press("PageDown")
    expect(part(stepper, "place")).to_contain_text("gradient")
    open_settings(stepper).get_by_label("data", exact=True).select_option(label="iris")
    expect(part(stepper, "facts")).to_contain_text("iris")
    oracle = settled(page.locator(".alviz-oracle"))
    oracle.focus()
    answering.press(oracle, "2")
    answering.expect_standing(oracle, "1 answer,")
    open_settings(oracle).get_by_label("your own word").press_sequentially("bad acting")
    expect(oracle.get_by_label("your own word")).to_have_value("bad acting")


@pytest.mark.smoke
def test_alviz_lab_opens_the_tour_and_its_widgets_work(browser, server):
    page = browser.new_page(viewport={"width": 1280, "height": 1300})
    page.set_default_timeout(60_000)
    page.goto(server.url(""))
    expect(page.get_by_role("heading", name="A tour of alviz")).to_be_visible()
    page.wait_for_function(lab.KERNEL_IS_IDLE)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    explorer = settled(page.locator(".alviz-explorer"))
    expect(part(explorer, "facts")).to_contain_text("movies")
    explorer.get_by_label("corpus", exact=True).select_option(label="reviews")
    expect(part(explorer, "facts")).to_contain_text("reviews")
    expect(part(explorer, "status")).to_contain_text("recorded run")
    use_three_widgets(page)
    expect(part(page.locator(".alviz-rounding"), "facts")).to_contain_text("iris")
    expect(page.locator(".jp-OutputArea [data-mime-type*=stderr]")).to_have_count(0)
    page.close()
    server.stop_kernels(TOUR)


def test_notebook_7(browser, tmp_path):
    cells = [
        nbformat.v4.new_code_cell(f"import alviz; alviz.{name}()")
        for name in ("QueryPlayground", "OptimizerStepper", "WordOracle")
    ]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=lab.METADATA), tmp_path / "three.ipynb"
    )
    with lab.serve(tmp_path, [sys.executable, "-m", "notebook", *AS_ROOT]) as server:
        page = browser.new_page(viewport={"width": 1280, "height": 2200})
        page.set_default_timeout(60_000)
        page.goto(server.url("notebooks/three.ipynb"))
        page.wait_for_function(lab.KERNEL_IS_IDLE)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        count = page.locator(".jp-Notebook .jp-Cell").count()
        use_three_widgets(page)
        expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(count)
        page.close()


def test_voila_serves_every_widget_on_one_page(browser, tmp_path):
    copy_notebooks(tmp_path)
    command = [sys.executable, "-m", "voila", "app.ipynb", "--Voila.ip=127.0.0.1"]
    with lab.serve(tmp_path, command, ready="voila/templates/lab/static/voila.js") as server:
        page = browser.new_page(viewport={"width": 1280, "height": 1300})
        page.goto(server.address, timeout=180_000, wait_until="commit")
        drawn = page.locator(".alviz[data-drawn]")
        expect(drawn).to_have_count(len(alviz.widgets.__all__), timeout=180_000)
        use_three_widgets(page)
        page.close()
    # Each load of the page starts a kernel, and the copied voila.json sees that it ends.
    assert "Culling kernels with idle durations > 300" in (tmp_path / "server.log").read_text()


def test_under_voila_a_visitor_gets_her_answers_back_and_nobody_elses(browser, tmp_path):
    code = "import alviz; alviz.BatchLabeler([[1], [2], [4]], classes=['a', 'b'])"
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code)], metadata=lab.METADATA
    )
    nbformat.write(notebook, tmp_path / "one.ipynb")
    command = [sys.executable, "-m", "voila", "one.ipynb", "--Voila.ip=127.0.0.1"]
    with (
        lab.serve(tmp_path, command, ready="voila/templates/lab/static/voila.js") as server,
        browser.new_context() as hers,
        browser.new_context() as his,
    ):
        # Her first page stays open, so its kernel still holds her journal.
        for context, count in ((hers, 0), (his, 0), (hers, 1)):
            page = context.new_page()
            page.goto(server.address, timeout=180_000, wait_until="commit")
            widget = settled(page.locator(".alviz"))
            expect(part(widget, "journal")).to_contain_text("Saved in")
            answering.expect_standing(widget, f"Labelled {count}.")
            widget.focus()
            answering.press(widget, "1")
            answering.expect_standing(widget, f"Labelled {count + 1}.")


def test_an_exported_site_works_from_files_with_no_network(browser, tmp_path):
    cells = [
        nbformat.v4.new_markdown_cell("# Halves\n\n$\\frac{1}{2}$, and [again](01-halves.ipynb)"),
        nbformat.v4.new_code_cell("import alviz; print('<b>text</b>'); alviz.OptimizerStepper()"),
        nbformat.v4.new_code_cell("alviz.RoundingView()"),
    ]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=lab.METADATA), tmp_path / "01-halves.ipynb"
    )
    export = [sys.executable, "-m", "alviz", "export", tmp_path / "site", "--notebooks", tmp_path]
    subprocess.run(export, check=True, capture_output=True)
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "site" / "index.html").as_uri())
        page.get_by_role("link", name="Halves").click()
        expect(page.locator("math mfrac")).to_be_visible()
        expect(page.locator("samp")).to_have_text("<b>text</b>")
        expect(page.get_by_role("link", name="again")).to_have_attribute(
            "href", re.compile(r"\.html$")
        )
        rounding = settled(page.locator(".alviz-rounding"))
        rounding.press("End")
        expect(part(rounding, "struck-row")).to_have_count(4)
        expect(part(settled(page.locator(".alviz-stepper")), "place")).to_have_text("start")


def test_nbconvert_shows_the_picture_offline_with_the_documented_flag(browser, tmp_path):
    flag = "--ClearMetadataPreprocessor.enabled=True"
    assert flag in (Path(__file__).parents[2] / "docs" / "widgets.md").read_text(encoding="utf-8")
    cells = [nbformat.v4.new_code_cell("import alviz; alviz.OptimizerStepper()")]
    path = tmp_path / "stepper.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=lab.METADATA), path)
    # The first command stores the widget's state in the notebook, which is what hides the picture.
    for options in (["--execute", "--inplace"], ["--to=html", flag]):
        command = [sys.executable, "-m", "nbconvert", path, *options]
        subprocess.run(command, check=True, capture_output=True)
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.with_suffix(".html").as_uri())
        assert page.locator(".jp-OutputArea img").bounding_box()["width"] > 500
