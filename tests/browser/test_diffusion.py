import pytest
from playwright.sync_api import expect

import alviz
from tests.browser.lab import open_settings, part, point_at


def marks(widget, role):
    return part(widget, role, "graph")


def click_word(widget, word):
    point_at(marks(widget, "word").get_by_text(word, exact=True))
    widget.page.mouse.down()
    widget.page.mouse.up()


def test_a_click_adds_a_label_and_the_ridge_floods_the_graph(notebook):
    widget = notebook.show("w = alviz.DiffusionGraph(mu=10); w")
    expect(marks(widget, "labelled")).to_have_count(2)
    click_word(widget, "witty")
    expect(part(widget, "sentence")).to_contain_text("“witty” is labelled pos")
    notebook.page.mouse.move(0, 0)
    expect(part(widget, "sentence")).to_contain_text("10 of 10 unlabelled documents")
    open_settings(widget).get_by_label("kernel").select_option(label="ridge 10⁻⁸")
    expect(part(widget, "sentence")).to_contain_text("5 of 10 unlabelled documents")
    expect(marks(widget, "class-0")).to_have_count(0)


def test_sentences_and_labels_are_typed_with_real_keys(notebook):
    widget = notebook.show("w = alviz.DiffusionGraph(); w")
    keyboard, box = notebook.page.keyboard, widget.get_by_role("textbox", name="sentences")
    widget.get_by_role("button", name="Edit sentences").click()
    expect(box).to_be_focused()
    keyboard.press("Control+a")
    keyboard.type("superb <script>")
    keyboard.press("Enter")
    keyboard.type("awful script")
    for key in ("Tab", "Enter"):
        keyboard.press(key)
    expect(marks(widget, "document")).to_have_text(["superb <script>", "awful script"])

    widget.get_by_label("class of the word").select_option(label="neg")
    widget.get_by_label("label a word").press_sequentially("scrip\n")
    expect(widget.get_by_role("alert")).to_contain_text("Did you mean 'script'")
    keyboard.type("script\n")
    expect(marks(widget, "labelled")).to_have_count(3)
    assert notebook.run("print(w.word_labels['script'])") == "neg"
    widget.focus()
    for key in ("ArrowDown", "Enter"):
        keyboard.press(key)
    expect(part(widget, "sentence")).to_contain_text("“superb” is labelled neg")
    keyboard.press("Control+z")
    expect(part(widget, "sentence")).to_contain_text("“superb” is labelled pos")
    widget.get_by_role("button", name="Back to the example").click()
    expect(marks(widget, "document")).to_have_count(10)
    keyboard.press("Control+z")
    expect(marks(widget, "document")).to_have_count(2)
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)


def test_a_long_line_keeps_the_editor_and_the_46th_word_is_announced(notebook):
    code = "texts = [' '.join(f'longword{i}' for i in range(45))]\n"
    widget = notebook.show(code + "w = alviz.DiffusionGraph(texts); w")
    expect(marks(widget, "edge")).to_have_count(45)
    widget.get_by_role("button", name="Edit sentences").click()
    box = widget.get_by_role("textbox", name="sentences")
    box.press("Control+End")
    box.press_sequentially(" extra")
    widget.get_by_role("button", name="Draw them").click()
    expect(part(widget, "sentence")).to_contain_text("46 words are too many to draw with edges")
    expect(box).to_be_visible()
    word = marks(widget, "word").first.text_content()
    click_word(widget, word)
    expect(part(widget, "sentence")).to_contain_text("is labelled pos")
    assert notebook.run("print(*w.word_labels)") == word


def test_a_saved_page_is_covered_until_revealed_and_steps_outwards(saved_page):
    source = alviz.DiffusionGraph(reveal=False)
    widget = saved_page(source)
    source.close()
    expect(marks(widget, "score")).to_have_count(2)
    widget.press("PageDown")
    expect(marks(widget, "score")).to_have_count(24)
    height = widget.bounding_box()["height"]
    for key, n_scores in (("Home", 2), ("PageDown", 6), ("PageDown", 12), ("End", 24)):
        widget.page.keyboard.press(key)
        expect(marks(widget, "score")).to_have_count(n_scores)
        assert widget.bounding_box()["height"] == height


def test_a_click_in_a_saved_page_is_undone_and_redone(saved_page):
    widget = saved_page(alviz.DiffusionGraph())
    click_word(widget, "witty")
    expect(marks(widget, "labelled")).to_have_count(3)
    for key, n_labels in (("Control+z", 2), ("Control+z", 2), ("Control+Shift+z", 3)):
        widget.page.keyboard.press(key)
        expect(marks(widget, "labelled")).to_have_count(n_labels)


@pytest.mark.parametrize(
    "settings",
    [
        {"mu": 0.1, "p": 2},
        {"classes": ["mixed", "neg", "pos"], "form": "ridge"},
        {"sentences": ["superb film", "awful film", "witty plot", "witty acting"]},
    ],
)
def test_a_saved_page_is_labelled_by_clicks_and_draws_what_python_would(saved_page, settings):
    def picture(widget):
        widget.page.mouse.move(0, 0)
        expect(part(widget, "sentence")).not_to_contain_text("Its score")
        colours = "(marks) => marks.map((mark) => mark.getAttribute('fill'))"
        return (
            part(widget, "sentence").text_content(),
            marks(widget, "score").all_text_contents(),
            sorted(widget.locator("[data-role^=class-]").evaluate_all(colours)),
            sorted(widget.locator("[data-chart=strongest] text").all_text_contents()),
            widget.locator("[data-chart=distance] text").all_text_contents(),
        )

    source = alviz.DiffusionGraph(panels=["graph", "distance", "strongest"], **settings)
    widget = saved_page(source)
    before, spread = picture(widget), source._shown["spread"]
    for name in ("witty", "witty", "awful", spread.names[0]):
        point_at(widget.locator("[data-chart=graph]").get_by_text(name, exact=True))
        widget.page.mouse.down()
        widget.page.mouse.up()
        source._on_label(int(spread.nodes[spread.names.index(name)]))
    expect(part(widget, "sentence")).to_contain_text("is labelled pos")
    after = picture(widget)
    assert before != after == picture(saved_page(source))
    source.close()
