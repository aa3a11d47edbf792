"""The means over 20 draws of the data are tested in tests/widgets/test_presets.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist
from scipy.stats import entropy

from tests.browser.lab import part
from tests.course.lessons.playground import (
    band,
    centres,
    choose,
    click_between,
    expect_said,
    play,
    press,
    step,
)

SOLUTIONS = Path(__file__).parents[3] / "notebooks" / "solutions" / "exercises.py"


def claims(plane, measures, table, mean_accuracy, least_sure, at_random, reader, beliefs):
    assert (len(plane.to_frame()), len(plane._now.loop.task.test_codes)) == (200, 400)
    pool = plane.to_frame()
    assert plane.next_picks.tolist() == plane.marks["B"]
    assert pool["probability_A"][[37, 167]].round(2).tolist() == [0.59, 0.49]
    to_label = cdist(pool[["x", "y"]], pool.loc[plane.indices, ["x", "y"]]).min(axis=1)
    assert to_label[37] > to_label[167] > 0.5 > to_label[177]
    bought = play(plane, "uncertainty", 15)
    assert plane.accuracy > max(0.98, band(plane, 16)[2])
    from_wave = plane.to_frame().eval("abs(x + 1.1 * sin(1.5 * y))")
    assert from_wave[bought.index].median() < from_wave.median() / 2

    assert table.X.shape == (569, 30)
    loop = runpy.run_path(SOLUTIONS)["active_learning"]
    means = [mean_accuracy(loop, strategy) for strategy in (least_sure, at_random)]
    assert means == pytest.approx([0.95, 0.91], abs=0.005)

    p = np.array([[50, 50, 0], [42, 40, 18], [44, 28, 28]]) / 100
    assert 1 - p[:, 0] == pytest.approx([0.5, 0.58, 0.56])
    assert 1 - (p[:, 0] - p[:, 1]) == pytest.approx([1, 0.98, 0.84])
    assert entropy(p, axis=1).round(2).tolist() == [0.69, 1.04, 1.07]

    pool = measures.to_frame()
    from_middle = np.hypot(pool["x"], pool["y"])
    assert from_middle[pool["next"]].item() > 2.5
    assert from_middle[pool["rival_next"]].item() < 0.5

    assert reader.next_picks.tolist() == reader.marks["D"]
    ranked = np.argsort(-beliefs.to_numpy())
    assert (ranked[:3, 0].tolist(), set(ranked[3, :2])) == ([6, 2, 1], {5, 9})
    loop = reader._now.loop
    X, codes = loop.task.X, loop.task.codes
    assert codes[np.searchsorted(loop.task.rows, beliefs.index)].tolist() == [6, 2, 1, 7]
    from_labels = cdist(X[np.searchsorted(loop.task.rows, beliefs.index)], X[loop.task.start])
    assert from_labels[3].min() > 1.25 * from_labels[:3].min(axis=1).max()
    means = np.array([X[codes == code].mean(axis=0) for code in range(10)])
    oddness, n_wrong = [], []
    for strategy in ("margin", "k-means"):
        *_, picks = loop.play(strategy, 1)
        guesses = [loop.fit(picks[:i]).predict(X[[pick]])[0] for i, pick in enumerate(picks)]
        n_wrong.append(np.sum(guesses != codes[picks]))
        oddness.append(np.linalg.norm(X - means[codes], axis=1)[picks].mean())
    assert n_wrong == [19, 8]
    assert oddness[0] > 1.1 * oddness[1]


def tries(plane, measures, reader, strips):
    click_between(plane, [0.2, 0.35, 0.5, 0.65, 0.85])
    expect_said(plane, "With 5 labels bought")
    yield

    press(plane, "Reveal", "Reset")
    step(plane, 15)
    expect_said(plane, "With 15 labels bought, the model gets 99%")
    yield

    def tips():
        for ring in centres(measures, "picked", "utility"):
            measures.page.mouse.move(*ring)
            yield part(measures, "tip")

    for tip, belief in zip(tips(), ("41% B, 41% C", "40% C, 31% B, 30% A"), strict=True):
        expect(tip.nth(1)).to_contain_text(belief)
    choose(measures, "data", "A wavy boundary")
    expect(part(measures, "facts")).to_contain_text("wave")
    for tip in tips():
        expect(tip.filter(has_text="rank 1 of")).to_have_count(2)
    measures.page.mouse.move(0, 0)
    yield

    press(reader, "Reveal")
    step(reader, 30)
    expect_said(reader, "the model gets 91% of the test points right, against 61% at first")
    expect(part(strips, "strip")).to_contain_text(["Margin", "k-means"])
    yield
