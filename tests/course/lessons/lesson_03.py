import math
from itertools import combinations, permutations

import numpy as np
from playwright.sync_api import expect

from alviz.papers import guo2010
from tests.browser.lab import part


def claims(five, stepper, small, rounding, wines, swapper, scores, best):
    Sigma = guo2010.kernel(five.X, five.X, tau=2) + 0.01 * np.eye(5)

    def f(*batch):
        return guo2010.f(Sigma, [], batch)

    assert math.comb(150, 10) > max(1e15, 1e6 * 30 * 366 * 24 * 3600)
    whole = np.eye(5)[[0, 2, 4, 1, 3]]
    in_the_diagram = [guo2010.g(M, Sigma, 2) for M in (whole, 0.5 * whole + 0.1)]
    assert np.round(in_the_diagram, 2).tolist() == [-0.23, -4.67]
    assert max(combinations(range(5), 2), key=lambda pair: f(*pair)) == (1, 3)
    assert np.round([f(1, 3), f(1, 4)], 2).tolist() == [-0.23, -1.09]

    trace = stepper.wait()._solved.batch.trace
    M = trace.matrix(0)
    G = guo2010.gradient(M, Sigma, 2)
    assert G.argmax(axis=1).tolist() == [1, 3, 2, 3, 4]
    assert G[[1, 3, 3], [3, 3, 4]].round(1).tolist() == [9.2, 5.1, -8.8]
    assert G[4, 4].round() == 10
    largest_sum = max(permutations(range(5)), key=lambda order: G[range(5), order].sum())
    first, second, *_ = trace.iterations
    assert largest_sum == tuple(first.vertex) == (1, 3, 2, 0, 4)
    assert (first.step, list(second.vertex[-2:]), len(trace.iterations)) == (0.7, [1, 4], 10)
    assert np.round(trace.objectives[:2], 2).tolist() == [-11.1, -4.08]
    assert sorted(stepper.indices) == [1, 4]

    assert small.batch.tolist() == [3, 4]
    assert M[[3, 4, 4], [3, 3, 4]].round(2).tolist() == [0.41, 0.3, 0.25]
    assert rounding.batch.tolist() == [8, 10, 11, 9]
    rows = rounding.to_frame().loc["before"].tail(4).round(2)
    assert rows.idxmax(axis=1).tolist() == [8, 10, 8, 9]
    assert rows[[8, 10, 11, 9, 3]].max().tolist() == [0.21, 0.18, 0.16, 0.15, 0.2]
    stepper.iteration = rounding.iteration = 100
    for last in (stepper.to_frame().loc["M"], rounding.to_frame().loc["before"]):
        assert np.abs(last - last.round()).max().max() < 0.005

    shares = []
    for wines.random_state in range(10):
        solved = wines.wait()._solved
        trace, known = solved.batch.trace, solved.references
        assert np.ptp(trace.objectives) > 600
        assert len({tuple(each.vertex) for each in trace.iterations}) == 1
        if wines.random_state < 4:  # the seeds that the page offers
            assert known.random_low < solved.batch.objective < known.random_high
        gain = solved.batch.objective - known.random_mean
        shares.append(gain / (known.swap - known.random_mean))
    assert max(shares) < 0.5
    assert abs(np.mean(shares)) < 0.1

    assert [round(f(j) - f(), 2) for j in range(5)] == [1.44, 2.5, 2.5, 1.44, 0]
    assert [round(f(j, 2) - f(2), 2) for j in (0, 1, 3)] == [0.85, 0.22, -0.67]
    assert swapper.indices.tolist() == [2, 0]

    assert best.proven
    random = scores["random batches"].mean()
    share = {name: (each - random) / (best.objective - random) for name, each in scores.items()}
    assert abs(share["Guo's solver"].mean()) < 0.1
    assert share["Guo's solver"].max() < share["random batches"].max()
    assert min(*share["greedy"], *share["swap"]) > 0.98


def step(widget, sentence):
    widget.get_by_role("button", name="Step").click()
    expect(part(widget, "sentence")).to_contain_text(sentence)


def tries(stepper, small, rounding, wines, swapper):
    for sentence in ("0 and 4 in the batch", "accepted", "moves 70%", "uphill", "has changed"):
        step(stepper, sentence)
    stepper.press("End")
    expect(part(stepper, "sentence")).to_contain_text("M has stopped moving")
    yield

    step(small, "row 1 takes point 3. Row 2 wants that point too")
    step(small, "row 2 takes point 4")
    yield

    rounding.get_by_role("button", name="Reveal").click()
    for sentence in ("row 1 takes point 8. Row 3 wants", "point 10", "point 11", "point 9"):
        step(rounding, sentence)
    rounding.get_by_label("iteration").press("End")
    expect(part(rounding, "sentence")).to_contain_text("is 1.00")
    yield

    wines.get_by_role("button", name="Reveal").click()
    for seed, verdict in enumerate(["30% of the way", "worse than", "worse than"]):
        wines.get_by_label("seed").select_option(label=str(seed))
        wines.press("End")
        expect(part(wines, "sentence")).to_contain_text(verdict)
    yield

    step(swapper, "Add point 2")
    step(swapper, "Add point 0")
    yield
