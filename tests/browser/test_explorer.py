import pytest
from playwright.sync_api import expect

import alviz
from tests.browser.lab import enlarge, open_settings, part, settled


def test_the_keys_price_the_recording_as_python_does(notebook):
    widget = notebook.show("e = alviz.InterleaveExplorer('movies', n_queries=400, budget=100); e")
    notebook.run("scene = e._scene")
    expect(part(widget, "status")).to_contain_text("recorded run")
    widget.press("PageDown")
    widget.get_by_label("word cost").press("ArrowRight")
    runs = alviz.InterleaveExplorer("movies", n_queries=400, word_cost=0.3).result
    runs = runs[runs["interleave"] == 0.5]
    end = runs[runs["query"] == 400].mean(numeric_only=True)
    within = runs[runs["cost"] <= 100].groupby("split")["accuracy"].last().mean()
    sentence = part(widget, "sentence")
    expect(sentence).to_contain_text(f"50% documents, the model then gets {end.accuracy:.1%}")
    expect(part(widget, "formula")).to_contain_text(f"× 0.3 ≈ {end.cost:.0f}")
    enlarge(widget, "budget")
    expect(sentence).to_contain_text(f"50% documents, the model then gets {within:.1%}")
    assert float(notebook.run("print(e.accuracy)")) == pytest.approx(end.accuracy)
    assert notebook.run("print(e._scene is scene)") == "True"


def test_a_seed_beyond_the_recording_is_computed_and_can_be_paused(notebook):
    widget = notebook.show("e = alviz.InterleaveExplorer(n_queries=5); e")
    seed = open_settings(widget).get_by_label("seed")
    seed.press("Control+a")
    seed.press_sequentially("10\n")
    expect(part(widget, "facts")).to_contain_text("of 10 splits so far")
    widget.get_by_role("button", name="Cancel").click()
    expect(part(widget, "status")).to_contain_text("Unfinished")
    expect(widget.get_by_role("button", name="Resume")).to_be_visible()
    notebook.run("e.n_splits = 1; e.wait()")
    expect(part(settled(widget), "facts")).to_contain_text("one split")
    expect(part(widget, "mix", "accuracy")).to_have_count(11)
    expect(part(widget, "status")).not_to_contain_text("recorded")


def test_a_covered_page_gives_no_accuracy_away_and_its_axis_stops_at_100_percent(saved_page):
    widget = saved_page(alviz.InterleaveExplorer("baseball-hockey", n_splits=2, reveal=False))
    expect(part(widget, "sentence")).to_contain_text("Which mix")
    expect(part(widget, "mix")).to_have_count(0)
    widget.press("PageDown")
    expect(part(widget, "mix", "accuracy")).to_have_count(11)
    texts = widget.locator("[data-chart=accuracy] text").all_text_contents()
    assert max(float(text[:-1]) for text in texts if text.endswith("%")) == 100


def test_the_budget_slider_moves_the_large_picture_and_hollow_marks_are_explained(saved_page):
    widget = saved_page(alviz.InterleaveExplorer("movies", controls=["budget"]))
    slider, chart = (
        widget.get_by_role("slider", name="budget"),
        widget.locator("[data-place=stage]"),
    )
    slider.press("Home")
    expect(chart).to_contain_text("Accuracy at equal cost: 5")
    expect(chart).not_to_contain_text("out of questions")
    ticks = chart.locator("text").all_text_contents()
    slider.press("End")
    expect(chart).to_contain_text("out of questions, budget left")
    expect(part(widget, "sentence")).to_contain_text("(a hollow mark) has asked all 200")
    assert {"70%", "80%"} <= set(ticks) & set(chart.locator("text").all_text_contents())
