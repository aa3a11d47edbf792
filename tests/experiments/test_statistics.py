import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from alviz.experiments import learning_curves, significance_table
from alviz.experiments._guo import published_test


def result_of(**accuracies):
    """Build a result from arrays of shape (repeats, rounds)."""
    return pd.DataFrame(
        [name, repeat, number, 2 + 10 * number, accuracy]
        for name, array in accuracies.items()
        for (repeat, number), accuracy in np.ndenumerate(array)
    ).set_axis(["strategy", "repeat", "round", "n_labeled", "accuracy"], axis=1)


BASE = np.random.default_rng(0).uniform(0.5, 0.9, size=(6, 5))


def test_bands_equal_scipys_intervals_and_strategies_keep_their_order():
    curves = learning_curves(result_of(z=BASE, a=BASE / 2), confidence=0.9)
    assert curves["strategy"].tolist() == ["z"] * 5 + ["a"] * 5
    assert curves["n_labeled"].tolist() == [2, 12, 22, 32, 42] * 2
    low, high = stats.ttest_1samp(BASE, 0).confidence_interval(0.9)
    expected = np.column_stack([BASE.mean(axis=0), low, high])
    np.testing.assert_allclose(
        curves[["accuracy", "low", "high"]], np.vstack([expected, expected / 2])
    )


def test_one_repeat_has_no_band_and_no_test():
    result = result_of(a=BASE[:1], b=BASE[1:2])
    assert learning_curves(result)[["low", "high"]].isna().all(axis=None)
    with pytest.raises(ValueError, match="Raise n_repeats"):
        significance_table(result)


@given(seed=st.integers(0, 9999), alpha=st.sampled_from([0.01, 0.05, 0.3]))
def test_the_table_equals_scipys_paired_tests_in_any_row_order(seed, alpha):
    rng = np.random.default_rng(seed)
    rival = BASE + rng.normal(rng.normal(0, 0.02, size=5), 0.02, size=BASE.shape)
    result = result_of(ours=BASE, rival=rival).sample(frac=1, random_state=seed)
    points = stats.ttest_rel(BASE[:, 1:], rival[:, 1:])
    whole = stats.ttest_rel(BASE[:, 1:].mean(axis=1), rival[:, 1:].mean(axis=1))
    assert significance_table(result, "ours", alpha=alpha).loc["rival"].tolist() == [
        100 * np.mean((points.pvalue < alpha) & (points.statistic > 0)),
        100 * np.mean((points.pvalue < alpha) & (points.statistic < 0)),
        "tie" if whole.pvalue >= alpha else "win" if whole.statistic > 0 else "lose",
    ]


def test_equally_good_strategies_get_a_verdict_one_time_in_twenty_but_not_by_guos_test():
    # A split's luck lasts through its rounds, as it does when they share their labels.
    rng = np.random.default_rng(0)
    pairs = rng.normal(0, 0.02, (60, 2, 10, 1)) + rng.normal(0.8, 0.005, (60, 2, 10, 4))
    results = [result_of(a=a, b=b) for a, b in pairs]
    ours = [significance_table(result).at["b", "overall"] for result in results]
    assert stats.binomtest(60 - ours.count("tie"), 60, 0.05).pvalue > 0.01
    theirs = [published_test(result, "a").at["b", "overall"] for result in results]
    pooled = stats.ttest_rel(*(pairs[:, k, :, 1:].reshape(60, -1) for k in (0, 1)), axis=1)
    assert [each != "tie" for each in theirs] == (pooled.pvalue < 0.05).tolist()
    assert theirs.count("tie") < ours.count("tie")


def test_repeats_that_are_copies_of_one_split_show_no_difference():
    copies = np.tile(BASE[0], (6, 1))
    table = significance_table(result_of(a=copies, b=copies - 0.01))
    assert table.loc["b"].tolist() == [0, 0, "tie"]


def test_identical_results_tie_and_a_constant_lead_wins():
    table = significance_table(result_of(a=BASE, same=BASE, worse=BASE - 0.01, better=BASE + 0.01))
    assert table.index.tolist() == ["same", "worse", "better"]
    assert table.to_numpy().tolist() == [[0, 0, "tie"], [100, 0, "win"], [0, 100, "lose"]]


def test_repeats_that_only_one_strategy_has_finished_are_left_out():
    whole = result_of(Matrix=BASE[:4], b=BASE[:4] - 0.01)
    partial = result_of(Matrix=BASE, b=BASE[:4] - 0.01)
    assert significance_table(partial, "matrix").equals(significance_table(whole))


def test_bad_input_is_named():
    result = result_of(a=BASE, b=BASE)
    with pytest.raises(ValueError, match="strategy must be one of 'a', 'b'"):
        significance_table(result, "c")
    with pytest.raises(ValueError, match="one data set's rows at a time"):
        significance_table(pd.concat([result, result]))
    with pytest.raises(ValueError, match="as compare_strategies returns"):
        learning_curves(result.drop(columns="repeat"))
    with pytest.raises(ValueError, match="confidence"):
        learning_curves(result, confidence=95)
