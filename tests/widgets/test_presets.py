"""What each of QueryPlayground's presets claims, over 20 seeds. Run with -s to see the figures.

The presets were designed on seeds 0 to 19, so the claims are tested on others. The exact means
are those that lessons 1b to 1d quote.
"""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from alviz.widgets.query_playground import real_data
from alviz.widgets.query_playground.loop import QueryLoop
from alviz.widgets.query_playground.presets import IN_THE_PLANE, preset_task
from alviz.widgets.query_playground.task import Draws

SEEDS = range(100, 120)


def runs(name, strategy, n_labels, batch_size=1, noise=0.0):
    for seed in SEEDS:
        loop = QueryLoop(preset_task(name, None, seed), Draws.from_seed(seed), None, noise, seed)
        loop.budget = n_labels
        *_, picks = loop.play(strategy, batch_size)
        yield loop, picks


def measure(name, strategy, n_labels, batch_size=1):
    """Each seed's accuracy, its picks among the preset's special points, and their spread."""
    rows = []
    for loop, picks in runs(name, strategy, n_labels, batch_size):
        points, _, is_special = IN_THE_PLANE[name].draw(np.random.default_rng(loop.seed), 200)
        np.testing.assert_array_equal(points, loop.task.points)
        rows.append((loop.score(picks), is_special[picks].sum(), pdist(points[picks]).mean()))
    accuracy, special, spread = np.transpose(rows)
    print(
        f"\n{name}, {strategy}, {n_labels} labels: accuracy {accuracy.mean():.1%}, special picks "
        f"{special.mean():.1f} (none in {np.sum(special == 0)} runs), spread {spread.mean():.1f}"
    )
    return accuracy, special, spread


def test_uncertainty_wins_on_the_wave():
    uncertain, random = (measure("wave", name, 15)[0] for name in ("uncertainty", "random"))
    assert np.sum(uncertain > random) >= 18
    assert [uncertain.mean(), random.mean()] == pytest.approx([0.970, 0.942], abs=6e-4)


def test_uncertainty_never_finds_the_far_cluster():
    accuracy, visits, _ = measure("far-cluster", "uncertainty", 30)
    random_accuracy, random_visits, _ = measure("far-cluster", "random", 30)
    assert np.sum(visits == 0) == 19
    assert np.sum(random_visits > 0) >= 18
    assert [accuracy.mean(), random_accuracy.mean()] == pytest.approx([0.77, 0.90], abs=5e-3)


def test_uncertainty_keeps_asking_in_the_noisy_region_and_bald_leaves():
    accuracy, uncertain, _ = measure("noisy-region", "uncertainty", 30)
    bald_accuracy, bald, _ = measure("noisy-region", "bald", 30)
    assert [uncertain.mean(), bald.mean()] == pytest.approx([21.5, 8.8], abs=0.06)
    assert [accuracy.mean(), bald_accuracy.mean()] == pytest.approx([0.86, 0.86], abs=5e-3)
    assert np.sum(uncertain > bald) >= 17


def test_bald_wins_when_there_is_much_left_to_learn():
    bald, uncertain, random = (
        np.array([loop.curve(picks, [10, 30]).scores for loop, picks in runs("noisy-board", s, 30)])
        for s in ("bald", "uncertainty", "random")
    )
    assert (bald[:, 0] > uncertain[:, 0]).all()
    means = np.mean([bald, uncertain, random], axis=1)
    np.testing.assert_allclose(means, [[0.825, 0.863], [0.673, 0.776], [0.675, 0.843]], atol=6e-4)


@pytest.mark.slow
def test_on_digits_typical_points_lead_at_first_and_margin_catches_up(monkeypatch):
    monkeypatch.setattr(real_data, "_map", lambda X, start: start)  # slow, and only for the eye
    scores = []
    for seed in SEEDS:
        task = real_data.excerpt_task("digits", real_data.Options(None, seed))
        loop = QueryLoop(task, Draws.from_seed(seed), None, 0.0, seed)
        for strategy in ("margin", "k-means", "random"):
            *_, picks = loop.play(strategy, 1)
            scores.append(loop.curve(picks, [10, 30]).scores)
    means = np.reshape(scores, (-1, 3, 2)).mean(axis=0)
    assert means.round(2).tolist() == [[0.76, 0.89], [0.81, 0.89], [0.70, 0.80]]


@pytest.mark.parametrize(
    ("strategy", "n_outliers", "mean_accuracy"),
    [
        ("uncertainty", 6.8, 0.748),
        ("density", 0, 0.852),
        ("random", 1.4, 0.870),
        ("expected-error", 2.9, 0.915),
    ],
)
def test_density_and_expected_error_avoid_outliers(strategy, n_outliers, mean_accuracy):
    accuracy, outliers, _ = measure("outliers", strategy, 10)
    assert outliers.mean() == pytest.approx(n_outliers, abs=0.06)
    assert accuracy.mean() == pytest.approx(mean_accuracy, abs=6e-4)


def test_a_top_five_bunches_and_matrix_covers_the_clusters():
    accuracy, _, spread = measure("six-clusters", "uncertainty", 5, batch_size=5)
    matrix_accuracy, _, matrix_spread = measure("six-clusters", "matrix", 5, batch_size=5)
    assert matrix_spread.mean() > 2 * spread.mean()
    assert np.sum(matrix_accuracy > accuracy) >= 18


@pytest.mark.parametrize(("name", "differ"), [("three-classes", True), ("wave", False)])
def test_the_three_measures_differ_only_above_two_classes(name, differ):
    n_split = 0
    for loop, picks in runs(name, "random", 6):
        wanted = [loop.advise(m, picks, 1).picks[0] for m in ("uncertainty", "margin", "entropy")]
        n_split += len(set(wanted)) > 1
    print(f"\n{name}: after 6 random labels the measures disagree in {n_split} runs")
    assert n_split >= 10 if differ else n_split == 0


def test_each_question_halves_the_version_space_and_random_needs_many():
    for loop, picks in runs("threshold", "uncertainty", 6):
        assert loop.curve(picks, range(7)).scores.tolist() == [64, 32, 16, 8, 4, 2, 1]
        assert loop.fit(picks).version_space_ == [loop.task.codes.argmax() - 0.5]
    needed = [
        next(count for count in range(64) if loop.score(picks[:count]) == 1)
        for loop, picks in runs("threshold", "random", 63, batch_size=63)
    ]
    print(f"\nthreshold: random needs {np.mean(needed):.1f} labels")
    assert 33 < np.mean(needed) < 52  # it must draw both neighbours: 2 · 64 / 3 on average


def test_noise_breaks_the_threshold_game():
    ends = runs("threshold", "uncertainty", 6, noise=0.2)
    n_right = sum(loop.score(picks) == 1 for loop, picks in ends)
    print(f"\nthreshold at noise 0.2: right in {n_right} runs")
    assert 1 <= n_right <= 10  # all six answers must be true: 0.8⁶ = 26%
