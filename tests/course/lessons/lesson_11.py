from unittest import mock

import numpy as np
import pytest

from alviz.widgets.query_playground import real_data
from alviz.widgets.query_playground.loop import QueryLoop
from alviz.widgets.query_playground.task import Draws
from tests.course.lessons.playground import centres, expect_said, press, step


def recalls_after_ten(seed):
    with mock.patch.object(real_data, "_map", lambda X, start: start):  # the map is slow
        task = real_data.excerpt_task("rare-banking", real_data.Options(None, seed, "embeddings"))
    loop = QueryLoop(task, Draws.from_seed(seed), None, 0, seed)
    loop.budget = 10
    return [loop.score(list(loop.play(name, 1))[-1]) for name in ("find", "uncertainty")]


def claims(race, is_request, orders, stragglers):
    codes = race._now.loop.task.codes
    assert (codes.sum(), codes.mean()) == (14, pytest.approx(0.05, abs=0.005))
    recalls = np.array([recalls_after_ten(seed) for seed in range(10)])
    assert recalls[0] == pytest.approx([10 / 13, 3 / 13])
    assert recalls.mean(axis=0) == pytest.approx([0.58, 0.18], abs=0.015)

    assert (len(is_request), is_request.sum()) == (10_003, 169)
    found_after = np.array([np.flatnonzero(is_request[order]) + 1 for order in orders])
    assert found_after[:, 160].mean() == pytest.approx(350, abs=10)  # the 161st is 95%
    assert found_after[:, -1] == pytest.approx(7000, abs=100)
    n_found = (np.diff(found_after) > 50).argmax(axis=1) + 1
    assert (169 - n_found.max(), 169 - n_found.min()) == (3, 6)
    assert found_after[range(10), n_found - 1].mean() + 50 == pytest.approx(450, abs=15)
    assert not any("refund" in text.lower() for text in stragglers.index)


def tries(search, race):
    x, y = min(centres(search, "labeled", "model"))
    search.page.mouse.click(x + 8, y - 8)
    expect_said(search, "With 1 label bought, you have found")
    search.page.mouse.move(0, 0)
    yield

    press(race, "Reveal")
    step(race, 10)
    expect_said(race, "found 10 of the 13 that you seek: a recall of 77%")
    yield
