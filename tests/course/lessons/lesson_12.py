import numpy as np
import pytest
from scipy.stats import binomtest

from tests.course.lessons.playground import expect_said, step


def claims(stopping, unchanged, right, scores, tests, covers, settings, utilities):
    loop = stopping._now.loop
    *_, picks = loop.play("margin", 1)
    assert len(loop.task.test_codes) == 300
    accuracy = loop.curve(picks, [0, 10, 20, 30]).scores
    assert accuracy == pytest.approx([0.68, 0.89, 0.93, 0.97], abs=0.011)

    assert [unchanged[-1], right[-1]] == pytest.approx([98, 81], abs=0.6)
    trained, asked, sampled, unseen = scores.mean()
    assert [trained, unseen] == pytest.approx([100, 84], abs=0.6)
    assert [asked, sampled] == pytest.approx([50, unseen], abs=5)

    ends = [binomtest(9 * n // 10, n).proportion_ci(method="wilson") for n in (50, 200, 800)]
    assert np.round(ends, 2).tolist() == [[0.79, 0.96], [0.85, 0.93], [0.88, 0.92]]
    assert 36 <= covers.sum() < 40
    highest = np.argsort([test.statistic for test in tests])[-2:]
    assert not covers[highest].any()

    widest, hopeful = (settings[utility.argmax()] for utility in utilities.values())
    assert 1.4 < hopeful < 4 < 5.2 < widest


def tries(stopping):
    step(stopping, 10)
    expect_said(stopping, "the model gets 89%")
    step(stopping, 20)
    expect_said(stopping, "the model gets 97%")
    yield
