import math
import re
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats
from scipy.spatial.distance import pdist

import alviz
from alviz.papers import guo2010
from tests.browser.lab import part, wait_for_frames

MOONS = alviz.load_table("moons", n_samples=40).X


def clusters_of(playground, rows):
    return {(round(x / 2.2), y > 0) for x, y in playground._now.loop.task.points[rows]}


def claims(digits, top_six, line, Sigma, terms, playground, outliers, pairs, race):
    assert len(digits) == 1797
    for top_six.batch_size in (10, 6):
        assert len(clusters_of(top_six, top_six.next_picks)) == 1
    top_six.strategy = "matrix"
    labeled, visited = (
        clusters_of(top_six, rows) for rows in (top_six.indices, top_six.next_picks)
    )
    assert (len(labeled), len(visited - labeled)) == (2, 4)

    assert line.tau == pytest.approx(2)
    five_points(Sigma, terms)

    assert math.comb(len(MOONS), 4) == 91390
    assert playground.tau == pytest.approx(np.median(pdist(MOONS)), rel=0.01)
    playground.batch, frame = [], playground.to_frame()
    scores = []
    for whose in ("greedy", "best"):
        playground.batch = list(frame.query(whose)["row"])
        scores.append(playground.mutual_information)
    assert 0.95 < scores[0] / scores[1] < 0.99
    assert pdist(MOONS[playground.batch]).mean() > pdist(MOONS).mean()

    assert sorted(outliers.to_frame().query("best")["row"]) == pairs["C"]
    for outliers.batch, expected in ((pairs["A"], 0.01), (pairs["C"], 4.28)):
        assert round(outliers.mutual_information, 2) == expected
    a_twin_draws_the_optimum_to_a_rim()

    last = race.result.query("round == 1").groupby("strategy")["accuracy"]
    assert set(last.count()) == {20}
    assert last.mean().round(2).to_dict() == {
        "A: Uncertainty": 0.79,
        "B: k-means": 0.99,
        "C: Matrix": 0.96,
        "D: k-center": 0.96,
        "Random": 0.87,
    }


def five_points(Sigma, terms):
    def block(rows):
        return Sigma[np.ix_(rows, rows)]

    def given(rows, known):
        cross = Sigma[np.ix_(rows, known)]
        return block(rows) - cross @ np.linalg.solve(block(known), cross.T)

    def entropy(rows):
        return stats.multivariate_normal(cov=block(rows)).entropy()

    def information(rows):
        return entropy(rows) + entropy([j for j in range(5) if j not in rows]) - entropy(range(5))

    assert Sigma[0, 1].round(2) == 0.78
    assert np.diag(Sigma).tolist() == [1.01] * 5
    assert np.diag(given([0, 2, 4], [1])).round(2).tolist() == [0.41, 0.41, 1.01]
    assert [np.linalg.det(block([0, j])).round(2) for j in (1, 4)] == [0.41, 1.02]
    shown = [(0, 1), (0, 4), (1, 3)]
    assert [entropy(pair).round(2) for pair in shown] == [2.4, 2.85, 2.78]
    assert [information(pair).round(2) for pair in shown] == [0.92, 0.72, 1.68]
    assert max(combinations(range(5), 2), key=information) == (1, 3)
    assert information([4]) < 0.001

    L, Q, R, U = [0], [2, 3], [1, 4], [1, 2, 3, 4]
    f = guo2010.f(Sigma, L, Q)
    A, C = given(Q, L), np.linalg.inv(given(Q, R))
    assert sum(map(guo2010.log_det, (A, C, block(L), block(U)))) == pytest.approx(f)
    assert np.linalg.inv(block(U))[1:3, 1:3] == pytest.approx(C)
    assert information(L + Q) == pytest.approx((f - guo2010.log_det(Sigma)) / 2)
    assert list(terms["their sum"]) == pytest.approx(
        [2 * information(pair) for pair in ((1, 2), (0, 4), (1, 3))]
    )
    assert list(terms.to_numpy().argmin(axis=0)) == [0, 1, 1]


def a_twin_draws_the_optimum_to_a_rim():
    X = alviz.load_table("outliers", n_samples=40).X
    tau, rim, twin = 0.7, 38, 11
    cluster = X[(X[:, 0] > 0) & (X[:, 1] > -1)]
    radii = np.linalg.norm(cluster - cluster.mean(axis=0), axis=1)
    assert np.linalg.norm(X[rim] - cluster.mean(axis=0)) > np.median(radii)
    assert np.linalg.norm(X[rim] - X[twin]) < 0.1 * tau
    assert rim in alviz.select_batch(X, 2, method="exact", tau=tau).indices
    alone = alviz.select_batch(np.delete(X, twin, axis=0), 2, method="exact", tau=tau)
    assert rim - 1 not in alone.indices


def centre(playground, row):
    wait_for_frames(playground.page)  # a new sentence may move the chart
    playground.locator("[data-chart=plane]").scroll_into_view_if_needed()
    return playground.evaluate(
        """(root, row) => {
            const box = root.querySelectorAll("[data-role=point]")[row].getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        int(row),
    )


def drag_onto(playground, row, other):
    mouse = playground.page.mouse
    mouse.move(*centre(playground, row))
    mouse.down()
    mouse.move(*centre(playground, other), steps=3)
    mouse.up()


def click_points(playground, rows):
    for row in rows:
        place = centre(playground, row)
        while place != (place := centre(playground, row)):  # until the point stands still
            pass
        before = playground.text_content()
        for _ in range(3):
            playground.page.mouse.click(*place)
            place = centre(playground, row)
            if playground.text_content() != before:
                break


def score(playground, whose):
    return float(part(playground, whose).text_content())


def tries(top_six, line, playground, outliers, race, strips):
    top_six.get_by_label("batch size").press("End")
    expect(top_six).to_contain_text("Uncertainty: its 10 picks")
    expect(top_six).to_contain_text("Matrix: its 10 picks")
    yield

    expect(part(line, "variance")).to_have_text(["0.41", "0.41", "0.88", "1.01"])
    drag_onto(line, 4, 2)
    expect(part(line, "variance").last).to_have_text(re.compile(r"0\.[34]"))
    expect(part(line, "covariance").nth(22)).to_have_text("1.00")
    line.get_by_role("button", name="Restore points").click()
    expect(part(line, "variance").last).to_have_text("1.01")
    yield

    for pair, entropy, information in (([0, 4], "2.85", "0.72"), ([1, 3], "2.78", "1.68")):
        click_points(line, pair)
        expect(part(line, "entropy")).to_have_text(entropy)
        expect(part(line, "information")).to_have_text(information)
    yield

    assert score(playground, "yours") < score(playground, "random")
    click_points(playground, [*MOONS.argmax(axis=0), *MOONS.argmin(axis=0)][::-1])
    expect(part(playground, "sentence")).to_contain_text("Your batch of 4 is")
    expect(part(playground, "sentence")).to_contain_text("of the way from random")
    yield

    before = score(playground, "optimum")
    playground.get_by_label("width τ").press("Home")
    expect(part(playground, "facts")).to_contain_text("τ = 0.177")
    expect(playground.locator("[data-chart=scores]")).to_contain_text("proven optimum")
    assert score(playground, "optimum") < before / 2
    yield

    click_points(outliers, [28, 29])
    expect(part(outliers, "picked")).to_have_count(2)
    assert score(outliers, "yours") < 0.05
    outliers.get_by_role("button", name="Reveal").click()
    expect(part(outliers, "rival")).to_have_count(2)
    assert score(outliers, "optimum") > 4
    yield

    click_points(outliers, [29])
    expect(part(outliers, "picked")).to_have_count(1)
    drag_onto(outliers, 29, 28)
    expect(part(outliers, "yours")).to_have_text(re.compile(r"1\.[89]"))
    expect(part(outliers, "optimum")).to_have_text(re.compile(r"2\.[012]"))
    yield

    race.get_by_role("button", name="Reveal").click()
    expect(part(race, "band")).to_have_count(5)
    expect(part(strips, "asked")).to_have_count(60)
    yield
