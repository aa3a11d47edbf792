from playwright.sync_api import expect

import alviz
from tests.browser.answering import downloaded, expect_standing, press
from tests.browser.lab import enlarge, open_settings, part


def test_digits_are_labelled_with_their_own_keys_up_to_the_budget(notebook):
    call = "alviz.BatchLabeler(strategy='random', batch_size=2, budget=3, journal=False)"
    widget = notebook.show(f"w = {call}; w")
    question = part(widget, "question")
    assert question.evaluate("(picture) => picture.naturalWidth") == 8
    question.click()
    press(widget, "Control+s")  # which saves the notebook, and skips nothing
    for key, said in [
        ("0", "Batch 1: 2 of 2. Labelled 1 of 3."),
        ("s", "Batch 2: 1 of 2. Labelled 1 of 3, skipped 1."),
        ("9", "Labelled 2 of 3"),
        ("u", "Labelled 1 of 3"),
        ("7", "Labelled 2 of 3"),
        ("4", "Labelled 3 of 3"),
    ]:
        press(widget, key)
        expect_standing(widget, said)
    expect(question).to_contain_text("Finished")
    expect(part(widget, "labeled")).to_have_count(3)

    notebook.page.keyboard.press("ArrowLeft")
    expect(part(widget, "past")).to_contain_text("Answer 4")
    press(widget, "5")
    expect(question).to_contain_text("Finished")
    assert notebook.run("print(w.labels['label'].tolist())") == "[0, None, 7, 5]"


def test_twenty_classes_fit_on_a_projector_and_a_phone(saved_page):
    texts = [f"text number{i} " * 300 for i in range(30)]
    classes = [f"long class name {i}" for i in range(20)]
    labeler = alviz.BatchLabeler(texts, classes=classes, journal=False, presentation=True)
    widget = saved_page(labeler)
    labeler.close()
    for width, height in ((1280, 720), (390, 844)):
        widget.page.set_viewport_size({"width": width, "height": height})
        buttons = widget.locator(".alviz-answers button")
        expect(buttons).to_have_count(21)
        widget.page.evaluate("() => new Promise(requestAnimationFrame)")
        buttons.last.scroll_into_view_if_needed() if width < 600 else None
        for each in (buttons.first, buttons.last):
            expect(each).to_be_in_viewport(ratio=1)
        assert part(widget, "question").bounding_box()["height"] > 80


def test_among_77_classes_the_likeliest_show_and_the_rest_are_typed(notebook):
    classes = "['unpaid_bill', 'refund_late', *(f'topic_{i}' for i in range(75))]"
    texts = "[f'my {w} case{i}' for w in ('invoice', 'parcel') for i in range(4)]"
    call = (
        f"alviz.WordOracle({texts}, classes={classes}, interleave=1, encoder=None, journal=False)"
    )
    widget, keyboard = notebook.show(f"w = {call}; w"), notebook.page.keyboard
    offers = widget.locator(".alviz-answers button")
    part(widget, "question").click()
    for count, typed in enumerate(["unp\n", "re la\n", "?"], 1):  # U and R are no shortcuts here
        press(widget, typed[0])
        keyboard.type(typed[1:])
        expect_standing(widget, f"{count} answer")
    expect(offers).to_have_count(9)
    second = offers.nth(1).get_attribute("aria-label")
    press(widget, "ArrowDown")
    press(widget, "Enter")
    expect_standing(widget, "4 answers")
    press(widget, "z")
    keyboard.type("ebra\n")  # which matches nothing, and so needs another key to become a class
    expect(offers.first).to_have_text("new class “zebra”")
    expect_standing(widget, "4 answers")
    press(widget, "ArrowDown")
    press(widget, "Enter")
    expect_standing(widget, "5 answers")
    said = ["unpaid_bill", "refund_late", "?", second, "zebra"]
    assert notebook.run("print(w.labels['label'].fillna('?').tolist())") == str(said)
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)


def test_keys_outlast_a_new_class_and_a_likely_match_takes_one_key(notebook):
    texts = str([f"{w} is what ticket number{w} tells of" for w in ("aa", "bb", "cc")])
    settings = "classes=['x', 'y'], interleave=1, encoder=None, journal='k.jsonl'"
    call = f"w = alviz.WordOracle({{}}, {settings}); w"
    widget = notebook.show(call.format(texts))
    part(widget, "question").click()
    press(widget, "+")
    notebook.page.keyboard.type("a 1\n")
    for count, key in enumerate("13", 1):
        expect_standing(widget, f"{count} answer")
        press(widget, key)
    expect_standing(widget, "3 answers")
    assert notebook.run("print(w.labels['label'].tolist())") == "['a 1', 'x', 'a 1']"
    expect(widget.get_by_role("button", name="x", exact=True)).to_contain_text("▼")

    widget = notebook.show(call.format(f"[t + ' now' * ('aa' not in t) for t in {texts}]"))
    expect(part(widget, "set-aside")).to_contain_text("2 answers set aside")
    widget.get_by_role("button", name="Check 2 likely matches").click()
    expect(part(widget, "match")).to_be_visible()
    press(widget, "y")
    expect(part(widget, "set-aside")).to_contain_text("1 answer set aside")
    press(widget, "n")
    expect(part(widget, "match")).to_have_count(0)
    expect_standing(widget, "2 answers")


def test_an_uploads_error_is_in_view_and_names_the_box_that_mends_it(notebook, tmp_path):
    (tmp_path / "mine.csv").write_text("size,label\n1,a\n2,b\n3,NA\n4,a\n5,NA")
    widget = open_settings(notebook.show("alviz.BatchLabeler('iris', journal=False)"))
    with notebook.page.expect_file_chooser() as chooser:
        widget.get_by_role("button", name="Upload your own file…").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    error = widget.get_by_role("alert")
    expect(error).to_contain_text("in the box “mark of no label”")
    expect(error).to_be_in_viewport()
    assert "=" not in error.inner_text()
    widget.get_by_label("mark of no label").press_sequentially("NA\n")
    expect(part(widget, "facts")).to_contain_text("5 rows")


def test_a_file_is_uploaded_labelled_corrected_and_downloaded(notebook, tmp_path):
    rows = [f"0{8980 + i},<script>alert({i})</script> a b,<b>word{i}</b> text c" for i in range(4)]
    (tmp_path / "mine.csv").write_text("\n".join(["postcode,subject,body", *rows]))
    widget = open_settings(notebook.show("w = alviz.BatchLabeler('iris', journal=False); w"))
    keyboard = notebook.page.keyboard
    widget.get_by_label("Upload your own file…").set_input_files(tmp_path / "mine.csv")
    expect(widget.get_by_label("text column")).to_have_value("subject, body")
    keyboard.press("Enter")
    expect(part(widget, "advice")).to_contain_text("Which classes")
    expect(widget.get_by_role("alert")).to_be_hidden()
    keyboard.type("<i>x, spcae\n")
    expect(part(widget, "facts")).to_contain_text("4 texts")
    expect(part(widget, "question")).to_contain_text("</script>")
    expect(part(widget, "question")).to_contain_text("</b> text")
    widget.get_by_role("button", name="Done").click()
    press(widget, "2")
    expect_standing(widget, "Labelled 1.")

    widget.get_by_label("name of the class spcae").click(click_count=3)
    keyboard.type("space\n")
    expect(widget.get_by_role("button", name="Drop the class space")).to_be_disabled()
    widget.get_by_role("textbox", name="new class").press_sequentially("third\n")
    expect(widget.get_by_role("button", name="third", exact=True)).to_be_visible()
    enlarge(widget, "find")
    widget.get_by_label("what to find").press_sequentially("word2\n")
    widget.locator(".alviz-found button").click()
    expect(part(widget, "question")).to_contain_text("word2")
    press(widget, "3")
    expect(widget.get_by_role("button", name="Never mind")).to_have_count(0)
    sheet = downloaded(open_settings(widget), "Download labels.csv")[1]
    assert "4,08982,<script>alert(2)</script> a b,<b>word2</b> text c,third" in sheet
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)
