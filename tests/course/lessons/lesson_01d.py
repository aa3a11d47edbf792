"""The means over 20 draws of the data are tested in tests/widgets/test_presets.py."""

import numpy as np
from playwright.sync_api import expect

import alviz
from tests.browser.lab import part
from tests.course.lessons.playground import choose, expect_said, play, press, step


def is_outlier(points):
    return np.hypot(points["x"], points["y"]) > 2


def n_clusters(points):
    """How many of the six clusters, which stand on a grid, the points come from."""
    return len(set(zip((points["x"] / 2.2).round(), points["y"] > 0, strict=True)))


def claims(strays, ahead, batch):
    assert is_outlier(strays.to_frame()).mean() == 0.12
    assert not is_outlier(strays.to_frame().loc[strays.indices]).any()
    assert strays.accuracy == 0.54
    pool = strays.to_frame()
    assert 0.49 < pool["utility"][~is_outlier(pool)].max() < pool["utility"].max()
    bought = play(strays, "uncertainty", 5)
    assert is_outlier(bought).all()
    assert strays._now.own_curve.scores.max() < 0.6

    x, doubt = np.array([0, 0.5, 1, 1.5, 6]), np.array([0.2, 0.5, 0.6, 0.3, 0.69])
    density = np.exp(-((x[:, None] - x) ** 2)).mean(axis=1)
    assert density.round(2).tolist() == [0.45, 0.59, 0.59, 0.45, 0.2]
    assert (doubt * density).round(2).tolist() == [0.09, 0.29, 0.35, 0.14, 0.14]
    first_two = play(ahead, "expected-error", 2)[["x", "y"]]
    assert np.sign(first_two).values.tolist() == [[-1, 1], [1, 1]]  # both free labels lie below
    assert play(ahead, "density", 3)["x"].max() < 0
    for strategy in ("density", "expected-error"):
        assert not is_outlier(play(ahead, strategy, 3)).any()
    assert play(alviz.QueryPlayground("far-cluster"), "expected-error", 30)["x"].max() < 1.5

    assert n_clusters(batch.to_frame().dropna(subset="label")) == 2
    assert n_clusters(play(batch, "uncertainty", 1)) == 1
    assert n_clusters(play(batch, "matrix", 1)) >= 4
    assert round(batch.accuracy, 2) == 0.98


def tries(strays, ahead, batch):
    press(strays, "Reveal")
    step(strays, 5)
    expect_said(strays, "With 5 labels bought, the model gets 5")
    yield

    step(ahead, 3)
    expect_said(ahead, "With 3 labels bought, the model gets 72%")
    press(ahead, "Reset")
    choose(ahead, "strategy", "Expected error")
    step(ahead, 3)
    expect_said(ahead, "With 3 labels bought, the model gets 94%")
    if ahead.page.viewport_size["width"] > 1000:  # a phone has room only for the short title
        expect(part(ahead, "title", "model")).to_contain_text("94% right, with 3 labels bought")
    yield

    press(batch, "Reveal")
    expect(part(batch, "caption")).to_contain_text(["Uncertainty", "Matrix"])
    expect(part(batch, "picked")).to_have_count(10)
    step(batch, 1)
    expect_said(batch, "With 5 labels bought, the model gets 50%")
    yield
