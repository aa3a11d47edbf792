"""Answering a labelling widget's questions as a person would."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import part

HOSTILE = "</script><script>window.hacked = 1</script><img src=x onerror=window.hacked=1> film"
HOLD_GLANCE = """() => {
    const [set, held] = [window.setTimeout, []];
    window.setTimeout = (act, delay, ...rest) =>
        delay === 300 ? void held.push(act) : set(act, delay, ...rest);
    window.endGlance = () => {
        window.setTimeout = set;
        for (const act of held) act();
    };
}"""


@contextmanager
def glance_held(page):
    """Keep open the first 300 ms of a new question, in which it takes no answer."""
    page.evaluate(HOLD_GLANCE)
    try:
        yield
    finally:
        page.evaluate("endGlance()")


def press(widget, key):
    """Press a key once the question takes answers. It goes wherever the focus is."""
    expect(widget.locator(".alviz-answers")).to_have_attribute("data-ready", "true")
    widget.page.keyboard.press(key)


def expect_standing(widget, text):
    expect(part(widget, "standing")).to_contain_text(text)


def volunteer(widget, word, key):
    press(widget, "/")
    widget.page.keyboard.type(f"{word}\n")
    expect(part(widget, "question")).to_have_text(word)
    expect(widget.get_by_label("your own word")).to_have_value("")
    press(widget, key)


def downloaded(widget, label):
    """Press a button, and return the name and the text of the file that it gives."""
    with widget.page.expect_download() as download:
        widget.get_by_role("button", name=label, exact=True).click()
    return download.value.suggested_filename, Path(download.value.path()).read_text("utf-8-sig")
