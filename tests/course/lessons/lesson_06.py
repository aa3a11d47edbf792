import json

import numpy as np
from playwright.sync_api import expect
from scipy.stats import entropy

from alviz.papers import sindhwani2009 as paper
from tests.browser.answering import downloaded, expect_standing, press
from tests.browser.lab import part, settled


def claims(oracle, results, scores, money, K, removed, race):
    split = oracle._session.learner.split
    assert (len(split.test_rows), split.n_documents) == (500, 1500)
    assert len(oracle._session.learner.loop.start) == 6

    players = results.wait()._results
    assert [len(each.accuracy) - 1 for each in players.students] == [20] * 24
    assert players.majority.accuracy[[0, -1]].round(2).tolist() == [0.75, 0.80]
    assert round(np.median([each.accuracy[-1] for each in players.students]), 2) == 0.75

    by_size = scores.abs().sort_values().index
    assert (set(by_size[:2]), set(by_size[-2:])) == ({"film", "acting"}, {"tedious", "charming"})
    assert all("money" in text for text in money["review"])
    assert set(money["class"]) == {"neg"}
    assert removed.round(2).tolist() == [0.77, 0.05, 0.77]
    assert K[[0, 1, 2], 2].round(2).tolist() == [0.62, -0.80, 1.31]
    assert round(entropy([1, 2], base=2), 2) == 0.92
    X = np.array([[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 0]])  # a column for each row of the table
    nats, _ = paper.information_gain(X, np.array([[0.0, 0, 1, 1], [1, 1, 0, 0]]))
    assert (nats / np.log(2)).round(2).tolist() == [1, 0, 0.31]

    runs = race.to_frame()
    start, end = (runs[runs["query"] == query].set_index("scheme") for query in (0, 100))
    assert end["accuracy"]["variance"] <= end["accuracy"]["random"]
    assert (end["accuracy"] - start["accuracy"]).drop("certainty").max() < 0.035
    assert [round(100 * at["accuracy"]["certainty"]) for at in (start, end)] == [75, 82]
    assert round(end["hits"]["certainty"]) == 55
    assert end["hits"].drop("certainty").max() < 10
    first = runs.query("0 < query <= 20").groupby("scheme")["word"].agg(list)
    assert first["variance"][:3] == ["columbo", "jerry", "martial"]
    assert first["certainty"][:2] == ["held", "effects"]
    assert {"waste", "awful"} <= set(first["certainty"][:15])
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

    answer("certainty", "00022" * 3)
    answer("uncertainty", "00001")
    oracle.get_by_role("button", name="Reveal").click()
    expect(part(oracle, "sentence")).to_contain_text("of the first 20 questions")
    expect(part(oracle, "your-hits")).to_have_text(["40% (6 of 15)", "20% (1 of 5)"])
    expect(part(oracle, "oracle-hits")).to_have_text(["47% (7 of 15)", "0% (0 of 5)"])
    yield

    oracle.get_by_label("your name").fill("Student 1")
    name, content = downloaded(oracle, "Download my answers")
    assert (name, len(json.loads(content)["answers"])) == ("Student-1.answers.json", 20)
    page.reload()
    expect_standing(settled(oracle), "20 answers")
    yield

    results.get_by_role("button", name="Reveal").click()
    results.get_by_label("student", exact=True).select_option(label="Student 3")
    expect(results.locator("[data-chart=curves]")).to_contain_text("Student 3")
    results.locator("[data-panel=disputed]").click()
    expect(part(results, "sentence")).to_contain_text("On these words, fewer than two in three")
    yield

    race.get_by_role("button", name="Reveal").click()
    race.locator("[data-panel=words]").click()
    race.get_by_label("position").fill("0")
    for _ in range(3):
        race.get_by_role("button", name="Step", exact=True).click()
    expect(race.locator("[data-chart=words]")).to_contain_text("martial")
    yield
