import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import part
from tests.course.lessons.playground import centres, choose, expect_said, play, press, step


def claims(questions, embeddings, likeness, by_features, by_strategy, by_name, race, named):
    assert (embeddings.shape, questions["kind"].nunique()) == ((797, 384), 6)
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx(1, abs=1e-5)
    assert likeness["shared words"].tolist() == [4, 1]
    assert likeness["cosine"].is_monotonic_increasing

    margin, at_random, words = by_features.values()
    assert [margin[0], words[-1]] == pytest.approx([78, 77], abs=0.6)
    assert [margin[-1] - words[-1], margin[-1] - at_random[-1]] == pytest.approx([18, 4], abs=0.6)
    lead = by_strategy["k-means: typical"] - margin
    assert [lead[1], lead[-1]] == pytest.approx([4, -1], abs=0.6)
    assert by_strategy["k-means: typical"][3] > 92  # lesson 10 compares its mix with this

    accuracy = {}
    for strategy in ("k-means", "margin"):
        play(race, strategy, 5)
        accuracy[strategy] = race.accuracy
    assert accuracy == pytest.approx({"k-means": 0.94, "margin": 0.73}, abs=0.011)
    loop = race._now.loop
    ends = [loop.score(list(loop.play(strategy, 1))[-1]) for strategy in accuracy]
    assert abs(ends[0] - ends[1]) < 0.02

    assert by_name["all 797 questions"] == pytest.approx(0.84, abs=0.006)
    assert by_name.idxmin() == by_name.index[0]
    assert named.accuracy == pytest.approx(0.68, abs=0.011)
    named.free_labels = "names"
    assert named.accuracy == pytest.approx(0.82, abs=0.011)


def tries(pool_map, race, named):
    pool_map.page.mouse.move(*centres(pool_map, "labeled", "model")[0])
    expect(part(pool_map, "tip").nth(1)).to_contain_text("“")
    pool_map.page.mouse.move(0, 0)
    choose(pool_map, "texts as", "embeddings")
    expect(part(pool_map, "facts")).to_contain_text("384")
    yield

    expect(part(race, "asked")).to_have_count(0)
    press(race, "Reveal")
    expect(part(race, "strip")).to_have_text(["k-means, left to itself", "Margin, left to itself"])
    yield

    choose(named, "free labels", "class names")
    step(named, 3)
    expect_said(named, "against 82% at first")
    yield
