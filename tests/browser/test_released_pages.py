"""What the pages of 6d486e1 left in a browser, or in an address, works in today's pages."""

import pytest
from playwright.sync_api import expect

import alviz
from tests.browser.answering import expect_standing
from tests.browser.lab import part
from tests.released.test_6d486e1 import EXPECTED

pytestmark = pytest.mark.slow


def test_an_oracle_page_finds_the_answers_that_the_browser_kept(saved_page):
    oracle, kept = alviz.WordOracle(journal=False), EXPECTED["oracle page"]
    widget = saved_page(oracle)
    oracle.close()
    widget.page.evaluate(
        "items => items.forEach(([key, value]) =>"
        " localStorage.setItem(key.replace('PATH', location.pathname), value))",
        kept["storage"],
    )
    widget.page.reload()
    expect_standing(widget, "6 answers")
    expect(part(widget, "question")).to_have_text(kept["next"])
    expect(widget.get_by_label("your name")).to_have_value("student 1")


def test_a_shared_address_opens_the_same_playground(saved_page):
    playground = alviz.QueryPlayground()
    widget = saved_page(playground)
    playground.close()
    widget.page.goto(f"{widget.page.url}?{EXPECTED['playground']['query']}")
    expect(part(widget, "sentence")).to_contain_text("With 4 labels bought")
    expect(widget.get_by_label("data").locator(":checked")).to_have_text("Six clusters")
    expect(widget.get_by_label("strategy").locator(":checked")).to_have_text("BALD")
