"""The means over 20 draws of the data are tested in tests/widgets/test_presets.py."""

import numpy as np
from playwright.sync_api import expect
from scipy.stats import entropy

from tests.browser.lab import part
from tests.course.lessons.playground import choose, expect_said, play, press, step


def claims(trap, committee, coins, board):
    is_far = (trap.to_frame()["x"] > 1.5).to_numpy()
    assert is_far.mean() == 0.16
    assert not trap._now.loop.task.codes[is_far].any()  # they are of class A
    at_first = trap.accuracy
    assert not is_far[play(trap, "uncertainty", 30).index].any()
    assert trap.to_frame()["probability_B"][is_far].min() > 0.5
    assert trap.accuracy <= at_first
    assert is_far[play(trap, "random", 30).index].sum() == 4

    assert [round(0.84**m, 2) for m in (10, 20)] == [0.17, 0.03]

    assert round(entropy([2, 1]), 2) == 0.64
    members = np.array([[0.45, 0.05], [0.55, 0.95], [0.55, 0.95]])
    whole_doubt = entropy([members.mean(axis=0), 1 - members.mean(axis=0)])
    noise = entropy([members, 1 - members]).mean(axis=0)
    assert whole_doubt.round(2).tolist() == [0.69, 0.65]
    assert noise.round(2).tolist() == [0.69, 0.2]
    assert (whole_doubt - noise).round(2).tolist() == [0, 0.45]

    random_picks = committee.picks
    assert play(committee, "random", 8).index.tolist() == random_picks
    assert round(committee.accuracy, 2) == 0.88
    committee.strategy = "committee"
    for _ in range(15):
        committee.picks = [*committee.picks, *committee.next_picks]
    assert committee.accuracy > 0.98
    assert committee.to_frame()["utility"].max() > 0

    is_middle = (coins.to_frame()["x"].abs() < 1.1).to_numpy()
    assert is_middle.mean() == 0.28
    counts = [is_middle[play(coins, name, 30).index].sum() for name in ("uncertainty", "bald")]
    assert counts == [20, 9]

    for strategy, n_reached in [("bald", 8), ("uncertainty", 6)]:
        play(board, strategy, 10)
        clean = board.to_frame().dropna(subset="label").query("x**2 + y**2 > 1.2")
        assert len({(x > 0, abs(x) > 2, y > 0) for x, y in clean[["x", "y"]].values}) == n_reached
    play(board, "uncertainty", 30)
    assert board.accuracy > 0.85


def tries(trap, committee, coins, board):
    press(trap, "Reveal")
    step(trap, 30)
    expect_said(trap, "With 30 labels bought, the model gets 75%")
    trap.get_by_label("show the true classes").check()
    expect(part(trap, "pool", "model")).to_have_count(2)
    yield

    press(trap, "Reset")
    choose(trap, "strategy", "Random")
    step(trap, 30)
    expect_said(trap, "With 30 labels bought, the model gets 91%")
    yield

    step(committee, 15)
    expect_said(committee, "With 23 labels bought")
    expect(part(committee, "member")).to_have_count(10)
    yield

    press(coins, "Reveal")
    step(coins, 30)
    expect_said(coins, "With 30 labels bought, the model gets 89%")
    press(coins, "Reset")
    choose(coins, "strategy", "BALD")
    step(coins, 30)
    expect_said(coins, "With 30 labels bought, the model gets 84%")
    yield

    step(board, 10)
    expect_said(board, "With 10 labels bought, the model gets 84%")
    press(board, "Reset")
    choose(board, "strategy", "Uncertainty")
    step(board, 10)
    expect_said(board, "With 10 labels bought, the model gets 69%")
    yield
