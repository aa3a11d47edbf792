"""A lecturer's own notebook becomes a deck that a clicker can give, forward and back."""

import json
import re
import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from alviz.cli import main
from alviz.course._deck_cache import built_deck
from tests.browser import lab
from tests.course.decks import POSITION, click, faults_of, give, open_deck

PREDICTION = """# 1. Squares

> **Predict.** Which is the *third* square, <b>really</b>?
>
> - **A.** 6
> - **B.** 9
> - **C.** 27
"""
DERIVATION = ["$$(n + 1)^2$$", "$$= n^2 + 2n + 1$$\n\nMultiply out.", "So the gap is **odd**."]
UNFETCHED = "class DownloadError(ValueError): ...\nraise DownloadError('no network')"


def slides(*entries):
    return {"alviz": {"slides": list(entries)}}


def write(folder, *cells, name="01-squares.ipynb", **options):
    folder.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells), metadata={"alviz": options}), folder / name)


def export(folder):
    return main(["export", str(folder / "site"), "--notebooks", str(folder)])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    stepped = {"title": "It takes steps", "steps": [1, {"panels": ["pool"]}], "short": True}
    asked = {"title": "Nine it is", "answer": "B", "notes": "A secret note.", "minutes": 3}
    write(
        folder,
        new_markdown_cell(PREDICTION),
        new_code_cell("import alviz\nalviz.QueryPlayground()", metadata=slides(asked)),
        new_code_cell("alviz.OptimizerStepper()", metadata=slides(stepped)),
        new_markdown_cell(
            "Prose.", metadata=slides({"title": "Gaps", "text": DERIVATION, "build": True})
        ),
    )
    unfetched = new_code_cell(UNFETCHED, metadata=slides({"title": "Real data"}))
    write(folder, new_markdown_cell("# 2. Later"), unfetched, name="02-later.ipynb")
    assert export(folder) == 0
    return folder / "site"


@pytest.fixture(scope="module")
def browser(browser_path):
    with lab.chromium(browser_path) as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    page, errors = open_deck(browser, (site / "slides" / "class-1.html").as_uri(), offline=True)
    yield page
    page.close()
    assert errors == []


@pytest.mark.slow
@pytest.mark.browser
@pytest.mark.xdist_group("decks")
class TestGiving:
    def test_two_keys_carry_it_forward_and_back(self, page):
        seen = []
        for number, press, slide in give(page):
            assert faults_of(slide) == []
            seen.append(([number, press], slide.inner_text()))
        # With no hands counted, the prediction has no bars to show.
        presses = {0: [0], 1: [0, 2, 3], 2: [0, 1, 2], 3: [0, 1, 2]}
        assert [at for at, _ in seen] == [[n, p] for n, each in presses.items() for p in each]
        assert len({text for _, text in seen}) == len(seen)
        assert not any("A secret note" in text for _, text in seen)
        for at, text in reversed(seen[:-1]):
            assert click(page, "PageUp").inner_text() == text
            assert page.evaluate(POSITION) == at

    def test_no_quick_press_is_lost(self, page):
        for _ in range(8):
            page.keyboard.press("ArrowRight")
        page.wait_for_function(f"`${{({POSITION})()}}` === '3,1'")

    def test_hands_are_counted_in_two_rounds_over_the_covered_widget(self, page):
        slide = click(page)
        expect(slide.locator(".question")).to_have_text("Which is the third square, <b>really</b>?")
        expect(slide.locator(".why")).to_be_hidden()
        expect(slide.locator(".alviz-cover:visible").first).to_be_visible()
        for counts in ("5 2 1", "1 7 0"):
            expect(slide.locator(".bar")).to_have_count(0)
            for letter, count in zip("ABC", counts.split(), strict=True):
                slide.get_by_label(f"hands for {letter}").press_sequentially(count)
            click(page)
            expect(slide.locator("[data-verdict=right]")).to_have_count(0)
            click(page, "PageUp")
        click(page)
        expect(slide.locator(".bar")).to_have_text(["5", "1", "2", "7", "1", "0"])
        click(page)
        expect(slide.locator("[data-verdict=right] > span")).to_have_text("9")
        expect(slide.locator(".alviz-cover:visible")).to_have_count(0)
        expect(click(page).locator(".why")).to_be_visible()

    def test_the_speakers_view_has_the_notes_and_takes_the_clicker(self, page):
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        view = opened.value
        copy = view.frame_locator("#current-slide iframe").locator("body")
        expect(copy).to_have_attribute("data-ready", "true")
        view.keyboard.press("PageDown")
        expect(page.locator("section.present .question")).to_be_visible()
        expect(view.locator(".speaker-controls-notes")).to_contain_text("Minutes 0 to 3")
        expect(view.locator(".speaker-controls-notes")).to_contain_text("A secret note")

    def test_it_prints_a_page_for_each_slide_with_the_pictures(self, browser, site, tmp_path):
        address = (site / "slides" / "class-1.html").as_uri()
        page, errors = open_deck(browser, f"{address}?print-pdf", offline=True)
        titles = [lab.settled(w).locator("[data-role=title]") for w in page.locator(".alviz").all()]
        page.pdf(path=tmp_path / "deck.pdf", prefer_css_page_size=True)
        if not shutil.which("pdftotext"):
            pytest.skip("pdftotext is missing: install poppler-utils")
        text = subprocess.check_output(["pdftotext", tmp_path / "deck.pdf", "-"], text=True)
        pages = [" ".join(sheet.split()) for sheet in text.split("\f")[:-1]]
        assert len(pages) == 4
        assert "Which is the third square" in pages[1]
        assert titles[1].first.text_content().split()[0] in pages[2]
        assert "So the gap is odd" in pages[3]
        assert errors == []

    def test_the_first_page_plays_at_once_and_leads_to_the_lessons_and_slides(self, browser, site):
        page = browser.new_page(offline=True)
        page.goto((site / "index.html").as_uri())
        lab.settled(page.locator(".alviz")).get_by_role("button", name="Step").click()
        expect(lab.part(page, "sentence")).to_contain_text("With 1 label")
        expect(page.locator(".classes li")).to_have_text(["1. Squares", "2. Later", "Slides"])
        page.locator(".classes li").get_by_text("1. Squares").click()
        expect(page.locator("details.code code").first).to_be_hidden()
        page.locator("details.code summary").first.click()
        expect(page.locator("details.code code").first).to_contain_text("QueryPlayground")
        page.close()

    def test_a_lesson_that_cannot_fetch_is_left_out_and_says_so(self, site, page):
        expect(page.locator("section.present")).to_contain_text("alviz fetch: “2. Later”")
        assert "alviz fetch" in (site / "02-later.html").read_text(encoding="utf-8")
        lecture = (site / "slides" / "lecture.html").read_text(encoding="utf-8")
        assert re.findall(r"<header><h2.*?>(.*?)</h2>", lecture) == ["It takes steps"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"text": []}, "has no title"),
        ({"title": "T", "note": ""}, "has the key 'note'"),
        ({"title": "T", "text": "a line"}, "needs a list of lines"),
        ({"title": "T", "answer": "D"}, "its options are A, B, C"),
    ],
)
def test_a_mistaken_slide_is_named_before_anything_runs(tmp_path, capsys, entry, message):
    write(tmp_path, new_markdown_cell(PREDICTION, metadata=slides(entry)))
    assert export(tmp_path) == 1
    assert re.search(f"cell 1 of .*01-squares.ipynb .*{message}", capsys.readouterr().err)


@pytest.mark.slow
@pytest.mark.slow
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"activity": "oracle"}, "no such activity on a BatchPlayground"),
        ({"steps": [{"colour": 1}]}, "sets 'colour', which its widget does not have"),
    ],
)
def test_a_slide_that_would_fail_in_class_fails_when_it_is_built(tmp_path, capsys, entry, message):
    code = "import alviz\nalviz.BatchPlayground()"
    write(tmp_path, new_code_cell(code, metadata=slides({"title": "T", **entry})))
    assert export(tmp_path) == 1
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_own_texts_reach_a_deck_only_from_a_cell_that_asks(tmp_path):
    code = (
        "import alviz\n"
        "texts = [f'{mood} account{n // 2}' for n in range(200) for mood in ('good', 'bad')]\n"
        "alviz.WordOracle(texts, classes=['a', 'b'], model='probit', journal=False)"
    )
    cells = [new_code_cell(code, metadata=slides({"title": title})) for title in ("Plain", "All")]
    cells[1].metadata["alviz"]["include_texts"] = True
    write(tmp_path, *cells)
    assert export(tmp_path) == 0
    deck = (tmp_path / "site" / "slides" / "class-1.html").read_text(encoding="utf-8")
    _, plain, whole = json.loads(re.search(r'id="deck">(.*?)</script>', deck)[1])["slides"]
    found = [len(set(re.findall(r"account\d+", json.dumps(slide)))) for slide in (plain, whole)]
    assert found[0] < 30
    assert found[1] == 100


@pytest.mark.slow
def test_a_deck_is_built_once_until_its_lesson_changes(tmp_path, capsys):
    paths = []
    for title in ("One", "One", "Two"):
        write(tmp_path, new_markdown_cell("# T", id="a", metadata=slides({"title": title})))
        paths.append(built_deck("1", tmp_path))
        assert f"<h2>{title}</h2>" in paths[-1].read_text(encoding="utf-8")
    assert capsys.readouterr().out.count("Running") == 2
    assert {path.name for path in paths} == {"class-1.html"}  # so an edit does not end the room
    with pytest.raises(ValueError, match=r"no deck '2'\. Choose one of 1\."):
        built_deck("2", tmp_path)
