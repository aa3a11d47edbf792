import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import entropy

import alviz
from tests.browser.answering import downloaded, expect_standing, press
from tests.browser.lab import part, settled


def claims(oracle, results, words, s, K, order, bits, race):
    split = oracle._session.learner.split
    assert (len(split.test_rows), split.n_documents) == (500, 1500)
    assert len(oracle._session.learner.loop.start) == 6

    players = results.wait()._results
    assert round(100 * players.majority.accuracy[-1]) == 79
    assert np.median([each.accuracy[-1] for each in players.students]) == pytest.approx(0.765)

    scores = alviz.DiffusionGraph().scores
    assert [round(scores[word], 2) for word in words] == s.tolist()
    assert words[np.argsort(-abs(s))][[0, 1, -1]].tolist() == ["charming", "slow", "film"]
    removed = (K[:2, 2:] ** 2).sum(axis=0) / (K.diagonal()[2:] + 0.01)
    assert removed.round(2).tolist() == [0.77, 0.05, 0.77]
    assert K[[0, 1, 3], 3] == pytest.approx([-0.125, -0.125, 0.625])
    assert order[-1] == "film"
    assert round(entropy([1, 2], base=2), 2) == 0.92
    assert bits.round(2).tolist() == [1, 0, 0.31]

    runs = race.to_frame()
    start, end = (runs[runs["query"] == query].set_index("scheme") for query in (0, 100))
    ranking = end.sort_values("accuracy", ascending=False).index.tolist()
    assert ranking == ["certainty", "random", "variance", "uncertainty"]
    assert [round(100 * at["accuracy"]["certainty"]) for at in (start, end)] == [75, 82]
    assert round(end["hits"]["certainty"]) == 55
    assert end["hits"].drop("certainty").max() < 10
    assert {"columbo", "martial"} <= set(runs.query("scheme == 'variance' and query < 6")["word"])
    assert set(runs.query("word == 'money'")["label"]) == {"neg"}


def tries(oracle, results, race):
    page, n_answers = oracle.page, 0
    page.clock.install()

    def answer(scheme, keys):
        nonlocal n_answers
        oracle.get_by_label("words by").select_option(label=scheme)
        expect(part(oracle, "reason")).to_contain_text(scheme)
        part(oracle, "question").click()
        for key in keys:
            page.clock.fast_forward(400)  # a question takes no answer at first
            press(oracle, key)
            n_answers += 1
            expect_standing(oracle, f"{n_answers} answer")

    answer("certainty", "00022" * 4)
    answer("uncertainty", "0" * 19 + "1")
    oracle.get_by_role("button", name="Reveal").click()
    expect(part(oracle, "sentence")).to_contain_text("of the first 40 questions")
    expect(part(oracle, "your-hits")).to_have_text(["40% (8 of 20)", "5% (1 of 20)"])
    hits = [re.compile(r"\((9|10|11|12) of 20"), re.compile(r"\([01] of 20")]
    expect(part(oracle, "oracle-hits")).to_have_text(hits)
    yield

    oracle.get_by_label("your name").fill("Student 1")
    name, content = downloaded(oracle, "Download my answers")
    assert (name, len(json.loads(content)["answers"])) == ("Student-1.answers.json", 40)
    page.reload()
    expect_standing(settled(oracle), "40 answers")
    yield

    answer("random", "0")
    answer("variance", "")
    expect(part(oracle, "question")).to_have_text("columbo")
    yield

    results.get_by_role("button", name="Reveal").click()
    results.get_by_label("student", exact=True).select_option(label="Student 3")
    expect(results.locator("[data-chart=curves]")).to_contain_text("Student 3")
    results.locator("[data-panel=disputed]").click()
    expect(part(results, "sentence")).to_contain_text("These words divided them most")
    yield

    race.get_by_role("button", name="Reveal").click()
    race.locator("[data-panel=words]").click()
    race.get_by_label("position").fill("0")
    for _ in range(3):
        race.get_by_role("button", name="Step", exact=True).click()
    expect(race.locator("[data-chart=words]")).to_contain_text("martial")
    yield
