import re
from itertools import combinations
from pathlib import Path

from playwright.sync_api import expect
from scipy.stats import ttest_rel

import alviz
from tests.browser.lab import part

MIXES = [f"{tenths / 10:g}" for tenths in range(11)]
AUTO = "auto, for words at 0.2"
STUDY = Path(__file__).parents[3] / "benchmarks" / "README.md"


def by_query(explorer):
    """Mean accuracy in percent, with a row for each query and a column for each run."""
    return 100 * explorer.result.pivot_table("accuracy", "query", "run")


def within(explorer, budget):
    runs = explorer.result.query(f"cost <= {budget + 1e-9}").groupby(["run", "split"])
    return 100 * runs["accuracy"].last().groupby("run").mean()[MIXES]


def claims(mixes, budgets, curves):
    accuracy = by_query(curves)
    end = accuracy.loc[400, MIXES]
    assert [round(each) for each in (end["0"], end["1"], end.max())] == [77, 79, 81]
    assert end.max() - end["0.5":"0.9"].min() < 0.5
    last = mixes.result.query("query == 400 and run in @MIXES").groupby("run")
    splits = mixes.result.query("query == 400").pivot_table("accuracy", "split", "run")
    assert all(
        ttest_rel(splits[a], splits[b]).pvalue > 0.05 for a, b in combinations(MIXES[5:10], 2)
    )
    assert all(ttest_rel(splits["0.5"], splits[pure]).pvalue < 0.05 for pure in ("0", "1"))
    # The other ten splits are the study's, whose table stars each significant difference.
    assert re.search(r"interleave 0.8 − 1 +\| \+1\.3 ", STUDY.read_text(encoding="utf-8"))
    assert last["cost"].mean()[["0", "1"]].round(6).tolist() == [80, 400]

    names = ("movies", "reviews", "ibm-mac", "baseball-hockey", "med-space")
    explorers = {name: alviz.InterleaveExplorer(name, n_queries=400, auto=True) for name in names}
    ends = {name: by_query(explorer).loc[400] for name, explorer in explorers.items()}
    assert (ends["reviews"][MIXES].idxmax(), round(ends["reviews"]["0"])) == ("0", 82)
    assert round(ends["ibm-mac"]["1"] - ends["ibm-mac"]["0"]) == 4
    assert ends["med-space"][MIXES[:-1]].min() - ends["med-space"]["1"] > 5
    assert all(each[MIXES].max() - each["0.5"] < 2 for each in ends.values())

    small, large = within(budgets, 40), within(budgets, 200)
    assert (small.idxmax(), round(small["0"]), round(small["1"])) == ("0", 77, 69)
    assert (large.idxmax(), round(large.max())) == ("0.5", 80)
    assert accuracy["0"][400] - accuracy["0"][200] < 0.5
    budgets.word_cost = 1
    assert within(budgets, 40)[["0", "1"]].round().tolist() == [73, 69]

    assert round(accuracy["1"][0] - accuracy["1"][10]) == 2
    assert (accuracy["1"] > accuracy["documents only"]).all()
    assert accuracy[AUTO][:100].tolist() == accuracy["0"][:100].tolist()
    assert accuracy[AUTO][400] > accuracy["0"][400]
    assert ends["reviews"][AUTO] < ends["reviews"]["0"]


def tries(mixes, budgets, curves):
    def says(widget, text):
        expect(part(widget, "sentence")).to_contain_text(text)

    def slide(widget, label, notch, value):
        slider = widget.get_by_label(label, exact=True)
        slider.fill(f"{notch}")
        expect(slider).to_have_attribute("aria-valuetext", value)

    for widget in (mixes, budgets, curves):
        expect(widget).to_contain_text("a recorded run")
        widget.get_by_role("button", name="Reveal").click()

    says(mixes, "The highest is 8")
    for name, note in (("reviews", "82.1%"), ("ibm-mac", "85.0%"), ("med-space", "88.4%")):
        mixes.get_by_label("corpus", exact=True).select_option(value=f'"{name}"')
        expect(mixes.locator("[data-chart=accuracy]")).to_contain_text(note)
    yield

    says(budgets, "with only words")
    slide(budgets, "budget", 19, "200")
    says(budgets, "with 50% documents")
    yield

    slide(budgets, "budget", 3, "40")
    slide(budgets, "word cost", 8, "1")
    expect(budgets.locator("[data-chart=budget]")).to_contain_text("72.6%")
    yield

    says(curves, "With only documents")
    expect(part(curves, "rival", "curves")).to_have_count(2)
    yield
