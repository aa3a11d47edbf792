import re
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import expect

import alviz
from alviz.papers import guo2010
from tests.browser.lab import part


def claims(wines):
    solved = wines.wait()._solved
    trace, known = solved.batch.trace, solved.references
    assert solved.batch.objective - known.random_mean > 0.9 * (known.swap - known.random_mean)
    assert (np.diff(trace.objectives) >= 0).all()
    assert (np.diff(trace.rounded_objectives) < 0).any()

    points = np.array([[0.0], [1], [2], [3], [7]])
    Sigma = guo2010.kernel(points, points, tau=2) + 0.01 * np.eye(5)
    chances = np.array([0.1, 0.7, 0.4, 0.5, 0.3])
    mean = sum(
        np.where(drawn, chances, 1 - chances).prod() * np.linalg.det(Sigma[np.ix_(drawn, drawn)])
        for drawn in product([False, True], repeat=5)
    )
    assert np.linalg.det(np.eye(5) + np.diag(chances) @ (Sigma - np.eye(5))) == pytest.approx(mean)

    assert round(alviz.select_batch(points, 2, method="swap", tau=2).objective, 2) == -0.24
    alone = guo2010.f(Sigma, [], [4])
    gains = [guo2010.f(Sigma, [], [4, j]) - alone for j in range(4)]
    assert np.round([alone, max(gains)], 2).tolist() == [-3.59, 2.5]


def tries(wines):
    wines.press("End")
    expect(part(wines, "sentence")).to_contain_text(re.compile(r"(9\d|100)% of the way|as good as"))
    wines.get_by_label("solver", exact=True).select_option(label="paper")
    wines.press("End")
    expect(part(wines, "sentence")).to_contain_text("30% of the way")
    yield
