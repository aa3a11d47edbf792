import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import part
from tests.course.lessons.playground import (
    band,
    centres,
    click_between,
    expect_said,
    play,
    press,
    step,
)


def claims(digits, game, noisy):
    assert digits.X.shape == (1797, 64)
    assert [round(100_000 * seconds / (8 * 3600)) for seconds in (2, 60, 900)] == [7, 208, 3125]
    assert game.to_frame()["x"].tolist() == list(range(65))
    assert band(game, 6)[1] == 12
    rng = np.random.default_rng(0)
    for n, stated in [(64, 40), (1024, 700), (16384, 11_000)]:
        # When each point is bought in a random game. The two ends are free.
        games = np.array([np.r_[0, 1 + rng.permutation(n - 1), 0] for _ in range(20)])
        needed = np.maximum(games[:, :-1], games[:, 1:]).mean()
        assert needed / n == pytest.approx(2 / 3, abs=0.025)
        assert needed == pytest.approx(stated, rel=0.07)

    bought = play(noisy, "uncertainty", 6)
    assert (bought.index[0], bought.index.max()) == (32, 32)
    assert bought["label"].tolist() == list("BAAAAA")
    assert noisy._now.loop.answers[39:42].tolist() == [0, 0, 0]
    assert round(0.8**6, 2) == 0.26
    weights = np.where(np.arange(4) + 0.5 < 2, 0.8, 0.2)
    belief = weights / weights.sum()
    assert belief == pytest.approx([0.4, 0.4, 0.1, 0.1])
    assert belief.cumsum()[:3] == pytest.approx([0.4, 0.8, 0.9])


def tries(game, noisy):
    expect(game.locator("[data-chart]:visible")).to_have_count(1)  # nothing tells the answer
    expect(part(game, "boundary")).to_have_count(0)
    click_between(game, [point / 64 for point in (20, 45, 58, 54, 55)])
    expect_said(game, "After 5 labels, one threshold is left, between 54 and 55. It is the true")
    press(game, "Undo")
    expect_said(game, "can still be in 4 gaps")
    yield

    press(game, "Reveal", "Reset")
    for left in (32, 16, 8, 4, 2):
        step(game, 1)
        expect_said(game, f"can still be in {left} gaps")
    step(game, 1)
    expect_said(game, "After 6 labels, one threshold is left")
    expect(part(game, "picked", "model")).to_have_count(0)
    yield

    (left, _), (right, _) = sorted(centres(noisy, "labeled", "model"))
    press(noisy, "Reveal")
    step(noisy, 6)
    expect_said(noisy, "a wrong label has ruled out the true one, between 54 and 55")
    noisy.get_by_label("show the true classes").check()
    expect(part(noisy, "pool")).to_have_count(2)
    yield

    (_, y), _ = centres(noisy, "pool", "model")
    noisy.page.mouse.click(left + 40 / 64 * (right - left), y)
    expect_said(noisy, "no threshold fits them all")
    noisy.page.mouse.move(0, 0)
    yield
