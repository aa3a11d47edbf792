from playwright.sync_api import expect

import alviz
from tests.browser.answering import (
    HOSTILE,
    downloaded,
    expect_standing,
    glance_held,
    press,
    volunteer,
)
from tests.browser.lab import Notebook, enlarge, open_settings, part, settled


def choose(widget, label, option):
    """Pick from a list with the pointer."""
    for _ in range(2):  # open it, and close it
        widget.get_by_label(label).click()
    widget.get_by_label(label).select_option(label=option)


def test_it_takes_keys_changes_and_words_and_resumes(notebook):
    code = "oracle = alviz.WordOracle(journal='keys.jsonl', round_length=3, max_words=700); oracle"
    widget, keyboard = notebook.show(code), notebook.page.keyboard
    session = alviz.LabelingSession(
        model="grads", interleave=0, word_scheme="certainty", n_starting_words=6, max_words=700
    )
    part(widget, "question").click()
    for count, (key, label) in enumerate([("1", "neg"), ("0", None), ("2", "pos")], 1):
        if count == 3:
            choose(widget, "words by", "uncertainty")
            session.configure(word_scheme="uncertainty")
        expect(part(widget, "question")).to_have_text(session.ask().text)
        expect(widget.locator(".alviz-context")).to_have_count(3)
        press(widget, key)
        session.tell(session.ask(), label)
        expect_standing(widget, f"{count} answer")
    expect(part(widget, "sentence")).to_contain_text("of the first 3")
    expect(part(widget, "your-hits")).to_have_text(["50% (1 of 2)", "100% (1 of 1)"])

    volunteer(widget, "boring", "1")
    session.volunteer("boring", "neg")
    expect_standing(widget, "4 answers")
    enlarge(widget, "answers")
    first = session.answers[0].text
    widget.get_by_label(f"answer for {first}").select_option(label="pos")
    session.change(0, "pos")
    expect(part(widget, "sentence")).to_contain_text(f"You changed “{first}” to")
    expect(part(widget, "title", "curve")).to_contain_text(f"{session.progress().accuracy:.1%}")
    enlarge(widget, "sentence")
    widget.get_by_label("sentence to score").click()
    keyboard.type("boring and bad")
    expect(part(widget, "part")).to_have_count(2)
    assert "word,boring,,neg,True" in downloaded(open_settings(widget), "Download labels.csv")[1]
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)

    old = notebook.show(f"display(oracle)\n{code}")
    widget = settled(notebook.page.locator(".alviz").last)
    expect(part(old, "notice")).to_contain_text("has stopped")
    expect(part(widget, "notice")).to_contain_text("resumed")
    expect(part(widget, "question")).to_have_text(session.ask().text)
    widget.get_by_role("button", name="Start afresh").click()
    expect_standing(widget, "0 answers")
    open_settings(widget).get_by_role("button", name="Reopen").click()
    expect_standing(widget, "4 answers")


def test_no_key_labels_by_accident(notebook):
    texts = f"[{HOSTILE!r} + ' line\\n' * 99 + f'no{{i}}' for i in range(9)]"
    widget = notebook.show(
        f"o = alviz.WordOracle({texts}, classes=['<b>a</b>', 'b'], interleave=1)\ndisplay(o); o"
    )
    keyboard, text = notebook.page.keyboard, part(widget, "question")
    expect(text).to_contain_text(HOSTILE)
    expect(widget.locator(".alviz-answers")).to_have_attribute("data-ready", "true")
    with glance_held(notebook.page):  # so this is a double click, however slow the machine
        for _ in range(2):
            widget.get_by_role("button", name="<b>a</b>").click()
            expect_standing(notebook.page.locator(".alviz").last, "1 answer,")
    for _ in range(2):  # the second press, with no release between, is a repeat
        expect(widget.locator(".alviz-answers")).to_have_attribute("data-ready", "true")
        keyboard.down("2")
        expect_standing(widget, "2 answers")
    keyboard.up("2")

    press(widget, "PageDown")
    notebook.page.wait_for_function("(text) => text.scrollTop > 100", arg=text.element_handle())
    press(widget, "PageUp")
    for key, count in [("Shift+U", 1), ("r", 2), ("Control+z", 1), ("Control+Shift+z", 2)]:
        press(widget, key)
        expect_standing(widget, f"{count} answer")
    widget.get_by_role("button", name="Present").click()
    expect(widget).to_have_attribute("popover", "manual")
    widget = notebook.page.locator(".alviz:focus")  # of the two views, the one that gets the keys
    for key, count in [("PageUp", 1), ("PageDown", 2), ("PageDown", 3)]:
        press(widget, key)
        expect_standing(widget, f"{count} answer")
    keyboard.press("Escape")
    assert notebook.run("print(o.labels.label.tolist())") == "['<b>a</b>', 'b', None]"
    assert notebook.page.evaluate("window.hacked") is None


def test_after_a_kernel_restart_the_old_oracle_says_so_and_a_new_one_resumes(browser, server):
    notebook = Notebook(browser, server)
    code = "alviz.WordOracle(['good film', 'bad film'], classes=['a', 'b'])"
    widget = notebook.show(code)
    widget.focus()
    press(widget, "1")
    expect_standing(widget, "1 answer")
    question = part(widget, "question").text_content()
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    press(widget, "2")
    expect(part(widget, "status")).to_contain_text("run this cell again")
    notebook.wait_for_kernel()
    widget = notebook.show(code)
    expect_standing(widget, "1 answer")
    expect(part(widget, "question")).to_have_text(question)
    notebook.close()
