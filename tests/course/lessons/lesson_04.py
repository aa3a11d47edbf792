import re
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from scipy import stats

import alviz
from alviz.experiments import significance_table
from tests.browser.lab import part

STUDY = Path(__file__).parents[3] / "benchmarks" / "README.md"


def claims(one_split, tumours, digits):
    assert alviz.load_table("breast-cancer").X.shape == (569, 30)
    split = one_split.wait()._race.split
    assert (len(split.pool), len(split.test)) == (378, 189)

    first, second = np.array([[92, 83, 96, 77, 87], [90, 80, 95, 75, 85]])
    paired, unpaired = stats.ttest_rel(first, second), stats.ttest_ind(first, second)
    d = first - second
    assert d.tolist() == [2, 3, 1, 2, 2]
    assert np.round([d.mean(), d.std(ddof=1), stats.sem(d)], 2).tolist() == [2, 0.71, 0.32]
    assert (paired.statistic.round(1), stats.t.ppf(0.975, 4).round(2)) == (6.3, 2.78)
    assert paired.pvalue.round(3) == 0.003
    assert (unpaired.statistic.round(1), unpaired.pvalue.round(2)) == (0.4, 0.69)

    accuracy = tumours.result.pivot(
        index=["round", "repeat"], columns="strategy", values="accuracy"
    )
    means = accuracy.groupby("round").mean().round(2)
    assert means.loc[[1, 4], ["Matrix", "svmD"]].values.tolist() == [[0.94, 0.9], [0.95, 0.97]]
    early = stats.ttest_rel(accuracy.loc[1, "Matrix"], accuracy.loc[1, "svmD"])
    assert early.pvalue.round(2) == 0.09
    for number in (1, 2, 3, 4):
        each = accuracy.loc[number]
        assert stats.ttest_rel(each["Matrix"], each["Random"]).pvalue > 0.05
        test = stats.ttest_rel(each["Matrix"], each["svmD"])
        assert (test.pvalue < 0.05 and test.statistic < 0) == (number > 1)

    assert set(significance_table(tumours.result, "Matrix")["overall"]) == {"tie"}

    verdicts = significance_table(digits.result, "Matrix")["overall"].to_dict()
    assert verdicts == {"k-means": "tie", "k-means-margin": "tie", "BADGE": "win", "Random": "win"}
    curves = digits.result.query("round > 0").pivot_table("accuracy", "round", "strategy")
    leads = (100 * (curves.mean() - curves["Random"].mean())).round()
    assert set(leads[["Matrix", "k-means", "k-means-margin"]]) == {4, 5}
    assert leads["BADGE"] == 0
    assert (curves.loc[4, ["k-means", "k-means-margin"]] > curves.loc[4, "Matrix"]).all()

    # The whole study takes too long for a test, so the lesson is held to its published tables.
    published = STUDY.read_text(encoding="utf-8")
    assert "Of the 28 published verdicts, `paper` repeats 5 and `swap` 4." in published
    assert re.search(r"dealt to the names at random \| [\d.]+% \| 24% \|", published)


def tries(one_split, tumours, digits):
    for seed, winner in enumerate(["Random", "Random", "Random", "Matrix"]):
        one_split.get_by_label("seed").select_option(label=str(seed))
        expect(part(one_split, "sentence")).to_contain_text(f"{winner} leads")
    yield

    tumours.get_by_role("button", name="Reveal").click()
    expect(part(tumours, "band")).to_have_count(5)
    tumours.locator("[data-panel=table]").click()
    table = tumours.locator("[data-chart=table] > svg")
    for rival in ("svmD", "Random"):
        row = re.compile(rf"{rival}, lead −0\.\d, overall tie")
        expect(table).to_have_attribute("aria-description", row)
    expect(part(digits, "band")).to_have_count(5)
    yield
