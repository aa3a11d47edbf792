import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.feature_extraction.text import CountVectorizer

from alviz.papers import sindhwani2009 as paper
from tests.browser.lab import part, point_at

TURNED = {"So warm, so charming": "neg", "Charming, and a delight": "neg"}
TURNED |= {"So slow, so tedious": "pos", "Tedious, and a mess": "pos"}


def claims(corpus, table, graph, contrary, reviews, words, X, K, s):
    assert np.median([len(text.split()) for text in corpus.texts]) == 119
    nodes = graph.to_frame().set_index("text")
    path = ["superb", "moving", "witty", "warm", "charming", "delight"]
    assert nodes.loc[path, "distance"].tolist() == [0, 2, 2, 4, 6, 8]
    assert nodes.loc["Charming, and a delight", "leans_to"] == "pos"
    after = contrary.to_frame().set_index("text").query("kind == 'document'")["leans_to"]
    assert after[after != nodes.loc[after.index, "leans_to"]].to_dict() == TURNED

    root_degree = np.sqrt([*X.sum(axis=1), *X.sum(axis=0)])
    L = paper.laplacian(X)
    for values, roughness in (([0.5, -0.5, 1, 0, -1], 1), ([-0.5, 0.5, 1, 0, -1], 5)):
        divided, scores = np.array(values), root_degree * values
        by_edges = (X * (divided[:2, None] - divided[2:]) ** 2).sum()
        assert [by_edges, scores @ L @ scores] == pytest.approx([roughness, roughness])
    assert [*(L @ root_degree), root_degree @ s] == pytest.approx([0] * 6, abs=1e-9)
    assert K[[2, 2, 0, 0], [2, 4, 2, 4]].round(2).tolist() == [1.31, -0.69, 0.62, -0.80]
    assert s == pytest.approx(0.495 * (K[:, 2] - K[:, 4]), abs=1e-3)
    assert s[[0, 3]].round(2).tolist() == [0.70, 0]

    documents = reviews.to_frame().query("kind == 'document'")
    is_right = documents["leans_to"] == corpus.y
    without = is_right[documents["distance"] > 1]
    assert (len(without), round(100 * without.mean())) == (1100, 74)
    assert without[[90, 1894]].tolist() == [True, False]
    assert abs(documents["score"][1894]) < 0.005
    assert max(reviews.scores["failed"], reviews.scores["cheap"]) < 0
    holds = CountVectorizer(vocabulary=list(words), binary=True).transform(table["review"])
    votes = holds @ [1 if label == "pos" else -1 for label in words.values()]
    by_counting = np.where(votes == 0, 0.5, (votes > 0) == (corpus.y == "pos"))
    assert round(100 * by_counting.mean()) == 63

    def shares(**settings):
        reviews._change(settings)
        leaning = reviews.to_frame().query("kind == 'document'")["leans_to"]
        return (leaning == reviews._source.y).mean(), (leaning == "pos").mean()

    assert (reviews._source.y == "pos").sum() == 1000 == len(reviews._source) / 2
    assert [round(100 * shares(p=p)[0]) for p in (1, 5)] == [68, 78]
    right, positive = shares(form="ridge")
    assert 0.5 < right < 0.6
    assert positive > 0.9


def tries(graph, contrary, reviews):
    scores = part(graph, "score", "graph")
    delight = scores.get_by_text("+0.40")
    graph.get_by_role("button", name="Reveal").click()
    graph.get_by_label("position").fill("0")
    expect(scores).to_have_count(2)
    for _ in range(8):
        expect(delight).to_have_count(0)
        graph.get_by_role("button", name="Step", exact=True).click()
    expect(delight).to_have_count(1)
    yield

    contrary.get_by_role("button", name="Reveal").click()
    expect(part(contrary, "sentence")).to_contain_text("6 of 10")
    word = part(contrary, "word", "graph").get_by_text("charming", exact=True)
    word.scroll_into_view_if_needed()
    point_at(word)
    graph.page.mouse.down()
    graph.page.mouse.up()
    graph.page.mouse.move(0, 0)
    expect(part(contrary, "sentence")).to_contain_text("10 of 10")
    yield

    reviews.get_by_role("button", name="Reveal").click()
    for word in ("waste", "worst", "superb", "gordon"):
        expect(reviews.locator("[data-chart=strongest]")).to_contain_text(word)
    for key, share in (("Home", "68."), ("End", "78.")):
        reviews.get_by_label("power p").press(key)
        expect(part(reviews, "sentence")).to_contain_text(share)
    yield

    reviews.get_by_label("kernel").select_option(label="ridge 10⁻⁸")
    expect(part(reviews, "sentence")).to_contain_text("one class can flood the graph")
    yield
