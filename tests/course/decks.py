"""Giving a deck with the clicker's two keys, and finding what is wrong on a slide."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser import lab

POSITION = "() => { const { h, f } = Reveal.getIndices(); return [h, (f ?? -1) + 1] }"
IS_AT_END = "() => Reveal.isLastSlide() && !Reveal.availableFragments().next"
SPILLS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")


def open_deck(browser, address, **options):
    """A page that shows the deck at 1280 × 720, and the list in which its errors gather."""
    viewport, errors = {"width": 1280, "height": 720}, []
    page = browser.new_page(viewport=viewport, reduced_motion="reduce", **options)
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.goto(address)
    expect(page.locator("body")).to_have_attribute("data-ready", "true")
    return page, errors


def present(page):
    """The slide on show, once its widget has been drawn."""
    slide = page.locator("section.present")
    if slide.locator(".widget").count():
        lab.settled(slide.locator(".alviz"))
    lab.wait_for_frames(page)
    return slide


def click(page, key="PageDown"):
    """Press a key of the clicker, wait until the deck has moved, and return the slide on show."""
    before = page.evaluate(POSITION)
    page.keyboard.press(key)
    page.wait_for_function(f"(before) => `${{({POSITION})()}}` !== `${{before}}`", arg=before)
    return present(page)


def give(page):
    """Go forward to the end. Yield the slide's number, the press, and the slide, at each press."""
    yield *page.evaluate(POSITION), present(page)
    while not page.evaluate(IS_AT_END):
        slide = click(page)
        yield *page.evaluate(POSITION), slide


def faults_of(slide):
    widgets = slide.locator(".alviz").all()
    return slide.evaluate(SPILLS) + [fault for w in widgets for fault in lab.layout_faults(w)]
