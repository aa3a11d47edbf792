"""Each lesson runs, what it says is true, and each of its "Try" tasks can be done on the site.

A module in ``lessons/`` belongs to the notebook with its number. Its ``claims`` runs in the
lesson's kernel after the last cell, on the variables that it names. Its ``tries`` is given the
page's widgets, does each task as a student would, and yields after each.
"""

import importlib
import inspect
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from alviz.cli import main
from alviz.course._deck import _title_slide
from alviz.course._export import decks_of
from alviz.course._lesson import Lesson, read_lessons
from alviz.course._slides import slides_of
from tests.browser import lab
from tests.course import decks

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("[0-9]*.ipynb"))
LESSONS = [path for path in NOTEBOOKS if "glossary" not in path.stem]  # that one is only prose

pytestmark = pytest.mark.xdist_group("kernels")


def in_class_4(notebook):
    """Only that class may need what `alviz fetch` gets."""
    return notebook.metadata.get("alviz", {}).get("class") == 4


def export(notebook, path):
    nbformat.write(notebook, path)
    with pytest.MonkeyPatch.context() as patch:
        if not in_class_4(notebook):
            patch.delenv("ALVIZ_DATA", raising=False)
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        return main(["export", str(path.parent / "site"), "--notebooks", str(path.parent)])


def checks_of(name):
    return importlib.import_module(f"tests.course.lessons.lesson_{name.partition('-')[0]}")


def verify(name, variables):
    claims = checks_of(name).claims
    claims(*(variables[name] for name in inspect.signature(claims).parameters))


def case(path):
    marks = [pytest.mark.paper_data] if in_class_4(nbformat.read(path, 4)) else []
    return pytest.param(path, id=path.stem, marks=marks)


@pytest.fixture(scope="module", params=list(map(case, LESSONS)))
def exported(request, tmp_path_factory):
    """The lesson's page. Exporting fails if a cell does, or if a claim is false."""
    path, folder = request.param, tmp_path_factory.mktemp("lesson")
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    claims = f"from tests.course.test_lessons import verify; verify({path.name!r}, globals())"
    notebook.cells.append(nbformat.v4.new_code_cell(claims, metadata={"alviz": {"on_site": ""}}))
    shutil.copytree(path.with_name("figures"), folder / "figures")
    assert export(notebook, folder / path.name) == 0
    return folder / "site" / f"{path.stem}.html"


@pytest.mark.slow
def test_lesson_runs_exports_and_its_claims_hold(exported):
    page = exported.read_text(encoding="utf-8")
    assert '<div id="alviz-' in page
    assert "Not attempted yet" not in page
    assert f'href="{exported.name}"' in exported.with_name("index.html").read_text("utf-8")


@pytest.mark.browser
def test_each_try_can_be_done_on_a_laptop_and_on_a_phone(exported, browser_path):
    with lab.chromium(browser_path) as browser:
        for width in (1280, 390):
            viewport, errors = {"width": width, "height": 800}, []
            page = browser.new_page(viewport=viewport, offline=True, reduced_motion="reduce")
            page.on("pageerror", lambda error, errors=errors: errors.append(error.stack))
            page.goto(exported.as_uri())
            expect(page.locator(".alviz")).to_have_count(
                page.locator("[id^=alviz-]:has(> script)").count()
            )
            widgets = [lab.settled(widget) for widget in page.locator(".alviz").all()]
            assert "run the cell" not in page.inner_text("main").lower()
            done = list(checks_of(exported.name).tries(*widgets))
            assert len(done) == page.locator("blockquote strong", has_text="Try").count()
            assert [fault for w in widgets for fault in lab.layout_faults(w)] == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert errors == []


@pytest.mark.browser
def test_each_slide_fits_and_each_press_changes_it(exported, browser_path):
    lesson = Lesson.read(ROOT / "notebooks" / f"{exported.stem}.ipynb")
    found = list(exported.parent.glob("slides/class-*.html"))
    assert len(found) == any(slides_of(lesson))
    for deck in found:
        with lab.chromium(browser_path) as browser:
            page, errors = decks.open_deck(browser, deck.as_uri(), offline=True)
            before, plans = None, page.evaluate("JSON.parse(deck.textContent).slides")
            for number, press, slide in decks.give(page):
                assert decks.faults_of(slide) == [], (number, press)
                if plans[number].get("settings", {}).get("show_controls") is False:
                    expect(slide.locator(".alviz-bar")).to_be_hidden()
                now = [slide.get_attribute("data-stage"), slide.locator(".slide").inner_html()]
                assert now != before, (number, press)
                before = now
            assert errors == []


def test_the_one_lecture_form_fits_a_lecture_and_names_its_four_parts():
    *classes, lecture = decks_of(read_lessons(ROOT / "notebooks")).values()
    assert len(lecture.slides) < 45
    assert 75 <= sum(slide.minutes for slide in lecture.slides) <= 90
    assert lecture.slides[-1] == classes[-1].slides[-1]  # the summary of the course
    opening = _title_slide(*lecture, notice="")
    assert re.findall("<li>(.*?)</li>", opening) == [deck.title for deck in classes]


def test_the_tour_links_every_lesson_and_no_link_is_dead():
    texts = [path.read_text(encoding="utf-8") for path in NOTEBOOKS]
    links = [set(re.findall(r"\(([\w-]+\.ipynb)[#)]", text)) for text in texts]
    assert links[0] == {path.name for path in NOTEBOOKS[1:]}
    assert set().union(*links) <= {path.name for path in NOTEBOOKS}


@pytest.mark.slow
def test_export_names_a_failing_notebook_and_spares_other_pages(tmp_path, capsys):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")])
    assert export(notebook, tmp_path / "01-broken.ipynb") == 1
    assert "01-broken.ipynb failed" in capsys.readouterr().err
    index = tmp_path / "site" / "index.html"
    index.write_text("my home page")
    assert export(notebook, tmp_path / "01-broken.ipynb") == 1
    assert "was not written by alviz export" in capsys.readouterr().err
    assert index.read_text() == "my home page"
