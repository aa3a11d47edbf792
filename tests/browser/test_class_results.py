from playwright.sync_api import expect

import alviz
from tests.browser.lab import enlarge, part
from tests.hand_ins import hand_in, page_file

MARKUP = "</script><img src=x onerror=window.ran=1>"


def test_names_stay_text_and_a_late_file_joins(notebook, tmp_path):
    reviews = alviz.load_corpus()
    file = page_file(alviz.Corpus(reviews.texts[::10], reviews.y[::10]))
    hand_in(tmp_path / "1.json", file, MARKUP, {"bad": "neg", "film": None})
    (tmp_path / "notes.txt").write_text("See you next week.")
    widget = notebook.show(
        "reviews = alviz.load_corpus()\n"
        "small = alviz.Corpus(reviews.texts[::10], reviews.y[::10])\n"
        f"w = alviz.ClassResults({str(tmp_path)!r}, data=small); w"
    )
    expect(part(widget, "status")).to_contain_text("Skipped notes.txt")
    expect(part(widget, "sentence")).not_to_contain_text("majority")
    widget.get_by_label("student", exact=True).press("ArrowDown")
    expect(part(widget, "name", "curves").filter(has_text="</script>")).to_have_count(1)
    hand_in(tmp_path / "2.json", file, "late", {"bad": "neg", "film": "pos"})
    widget.get_by_role("button", name="Read the folder again").press("Enter")
    expect(part(widget, "word", "agreed")).to_have_text(["bad"])
    expect(part(widget, "word", "disputed")).to_have_text(["film"])
    widget.press("PageUp")
    expect(part(widget, "sentence")).to_contain_text("2 students each taught")
    expect(part(widget, "sentence")).to_contain_text("After 1 answer,")
    enlarge(widget, "disputed")
    expect(part(widget, "sentence")).to_contain_text("On these words, fewer than two in three")
    enlarge(widget, "files")
    expect(widget.locator("td").first).to_have_text(MARKUP)
    expect(part(widget, "skipped")).to_contain_text("notes.txt was skipped")
    assert notebook.page.evaluate("window.ran") is None
