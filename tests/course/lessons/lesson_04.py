import re
from collections import Counter
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from scipy import stats

import alviz
from tests.browser.lab import part

STUDY = Path(__file__).parents[3] / "benchmarks" / "README.md"


def claims(one_split, first, second, paired, unpaired, many_splits):
    assert alviz.load_table("breast-cancer").X.shape == (569, 30)
    assert len(one_split.wait()._race.split.test) == 189

    d = first - second
    assert d.tolist() == [2, 3, 1, 2, 2]
    assert np.round([d.mean(), d.std(ddof=1), stats.sem(d)], 2).tolist() == [2, 0.71, 0.32]
    assert (paired.statistic.round(1), stats.t.ppf(0.975, 4).round(2)) == (6.3, 2.78)
    assert paired.pvalue < 0.05 < unpaired.pvalue

    accuracy = many_splits.result.pivot(
        index=["round", "repeat"], columns="strategy", values="accuracy"
    )
    means = accuracy.groupby("round").mean().round(2)
    assert means.loc[[1, 4], ["Matrix", "svmD"]].values.tolist() == [[0.94, 0.9], [0.95, 0.97]]
    for number in (1, 2, 3, 4):
        each = accuracy.loc[number]
        assert stats.ttest_rel(each["Matrix"], each["Random"]).pvalue > 0.05
        test = stats.ttest_rel(each["Matrix"], each["svmD"])
        assert (test.pvalue < 0.05 and test.statistic < 0) == (number > 1)

    # The whole study takes too long for a test, so the lesson is held to its published tables.
    table_1 = STUDY.read_text(encoding="utf-8").split("### Table")[1]
    assert "Of the 28 published verdicts, `paper` repeats 5 and `swap` 4." in table_1
    against_random = re.findall(r"\| swap .* (\w+) +\|$", table_1, re.MULTILINE)
    assert Counter(against_random) == {"win": 4, "tie": 2, "lose": 1}


def tries(one_split, many_splits):
    one_split.get_by_role("button", name="Reveal").click()
    for seed, winner in enumerate(["Random", "Random", "Random", "Matrix"]):
        one_split.get_by_label("seed").select_option(label=str(seed))
        expect(part(one_split, "sentence")).to_contain_text(f"{winner} leads")
    yield

    many_splits.get_by_role("button", name="Reveal").click()
    expect(part(many_splits, "band")).to_have_count(5)
    many_splits.locator("[data-panel=table]").click()
    table = many_splits.locator("[data-chart=table] > svg")
    for rival in ("svmD", "Random"):
        row = re.compile(rf"{rival}, lead −0\.\d, overall tie")
        expect(table).to_have_attribute("aria-description", row)
    yield
