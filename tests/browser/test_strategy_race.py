"""StrategyRace in JupyterLab and as a saved page."""

from playwright.sync_api import expect

import alviz
from tests.browser.lab import enlarge, open_settings, part, settled

OWN_RACE = """
def leftmost(X, candidates):
    return -X[candidates, 0]

w = alviz.StrategyRace(strategies={"<i>mine": leftmost}, n_rounds=2, n_repeats=3, batch_size=3)
w
"""


def test_the_clicker_runs_through_the_rounds_to_the_table(notebook):
    widget = notebook.show(OWN_RACE)
    lanes, height = widget.locator("[data-chart=picks]"), widget.bounding_box()["height"]
    pools = part(lanes, "pool")
    expect(pools).to_have_count(2)  # one grey mark for each lane's pool: no class shows
    widget.get_by_label("show the true classes").press("Space")
    expect(pools).to_have_count(4)
    widget.press("PageDown")
    expect(widget.locator("[data-role=place]")).to_have_text("round 2 of 2")
    last = "w.result.query('repeat == 0 and round == 2').accuracy"
    shares = notebook.run(f"print(*(f'{{share:.0%}}' for share in {last}))").split()
    titles = [f"<i>mine: {shares[0]} right", f"Random: {shares[1]} right"]
    expect(part(lanes, "caption")).to_have_text(titles)
    expect(part(lanes, "picked")).to_have_count(2 * 3)
    expect(lanes.locator("[data-role=boundary]")).to_have_count(2)

    widget.press("PageDown")
    expect(widget.locator("[data-chart=bands]")).to_contain_text("Mean accuracy of 3 splits")
    table = "alviz.experiments.significance_table(w.result).reset_index().iloc[0]"
    rival, win, lose, overall = notebook.run(f"print(*{table})").split()
    cells = [rival, overall, f"{float(win):.0f}", f"{float(lose):.0f}"]
    shown = part(widget, "cell").all_text_contents()
    assert [shown[0], *shown[2:]] == cells
    assert widget.bounding_box()["height"] == height


def test_controls_change_the_field_and_a_refusal_leaves_the_race_standing(notebook):
    widget = notebook.show("alviz.StrategyRace(strategies='svmd', n_rounds=1, n_repeats=1)")
    widget.get_by_label("data", exact=True).select_option(label="iris")
    expect(widget.get_by_role("alert")).to_contain_text("defined for two classes")
    expect(widget.locator("[data-setting=data]")).to_have_value('"moons"')

    titles = part(widget, "caption", "picks")
    open_settings(widget)
    widget.get_by_label("strategy 1").select_option("margin")
    expect(titles).to_contain_text(["Margin", "Random"])
    widget.get_by_label("strategy 2").select_option("design")
    expect(titles).to_contain_text(["Margin", "Design", "Random"])
    widget.get_by_label("data", exact=True).select_option(label="iris")
    expect(settled(widget).locator("[data-chart=picks]")).to_contain_text("a slice of 4-D")
    expect(widget.get_by_role("alert")).to_be_hidden()


def test_a_saved_page_scrubs_and_turns_the_table(saved_page):
    source = alviz.StrategyRace(n_rounds=2, n_repeats=2)
    widget = saved_page(source)
    source.close()
    enlarge(widget, "utility")
    expect(widget.locator("[data-chart=utility] canvas")).to_have_count(2)
    expect(part(widget, "caption", "utility").last).to_have_text("Random: no preference")
    enlarge(widget, "picks")
    widget.press("Home")
    expect(widget.locator("[data-chart=picks]")).to_contain_text("start, 2 labels")
    widget.press("End")
    open_settings(widget)
    widget.get_by_label("table for").select_option(label="Random")
    expect(widget.locator("[data-chart=table]")).to_contain_text("Wins and losses of Random")
    expect(widget.locator("[data-role=band]")).to_have_count(3)
