"""A comparison with the user's own scorer, test set and starting rows."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from alviz import Corpus, load_corpus, load_table
from alviz.experiments import compare_strategies, learning_curves, significance_table
from alviz.plots import plot_learning_curves

Y = np.where(np.arange(90) % 5, "ordinary", "faulty")
X = np.random.default_rng(0).normal(size=(90, 2)) + (Y == "faulty")[:, None]
TEST, START = np.arange(60, 90), [0, 1, 2, 5]


def compare(data=(X, Y), strategies=("margin", "random"), **options):
    small = {
        "batch_size": 4,
        "n_queries": 8,
        "n_repeats": 2,
        "progress": False,
        "return_picks": True,
    }
    return compare_strategies(data, strategies, **small | options)


def test_each_score_is_that_of_a_fresh_fit_on_the_picks_so_far():
    result = compare(scoring="f1", test=TEST, labeled=START)
    for _, run in result.groupby(["strategy", "repeat"]):
        assert list(run["picks"].iloc[0]) == START
        for rows, each in zip(run["picks"].map(list).cumsum(), run.itertuples(), strict=True):
            assert len(set(rows) - set(TEST)) == each.n_labeled
            predicted = LogisticRegression().fit(X[rows], Y[rows]).predict(X[TEST])
            assert each.accuracy == np.mean(predicted == Y[TEST])
            assert each.f1 == metrics.f1_score(Y[TEST], predicted, pos_label="faulty")


@pytest.mark.parametrize(
    "scoring", ["precision", "recall", "jaccard", "average_precision", "neg_brier_score", "roc_auc"]
)
def test_the_rarer_of_two_named_classes_counts_as_1(scoring):
    options = {"strategies": "k-center", "scoring": scoring, "test": TEST, "labeled": START}
    numbered = compare((X, (Y == "faulty").astype(int)), **options)
    assert compare(**options)[scoring].tolist() == pytest.approx(numbered[scoring].tolist())


def test_curves_tables_and_plots_follow_the_scoring():
    result = compare(scoring="neg_log_loss")
    curves = learning_curves(result)
    means = result.groupby(["strategy", "n_labeled"], sort=False)["neg_log_loss"].mean()
    assert curves["neg_log_loss"].tolist() == pytest.approx(means.tolist())
    ax = plot_learning_curves(result, Figure().subplots())
    assert ax.get_ylabel() == "Test neg_log_loss"
    assert ax.lines[0].get_ydata() == pytest.approx(means.iloc[:3].tolist())
    assert ax.dataLim.y0 == pytest.approx(curves["low"].min())
    result["accuracy"], result["neg_log_loss"] = 0.97, result["repeat"] / 10
    result["neg_log_loss"] += result["strategy"] == "Random"
    assert significance_table(result, "Random")["overall"].tolist() == ["win"]


@pytest.mark.parametrize("kind", ["pair", "frame", "path", "table", "corpus"])
def test_a_separate_test_set_equals_the_same_rows_inside_the_data(kind, tmp_path):
    frame = pd.DataFrame({"grade": Y, "a": 100 * X[:, 0], "b": np.where(X[:, 1] > 0, "up", "down")})
    texts = [
        f"{a} word{int(3 * abs(x))} topic{int(3 * abs(z))}" for a, (x, z) in zip(Y, X, strict=True)
    ]

    def part(rows):
        if kind == "corpus":
            return Corpus(texts[rows], Y[rows])
        return (X[rows], Y[rows]) if kind == "pair" else load_table(frame[rows], label="grade")

    frame[60:].to_csv(tmp_path / "test.csv", index=False)
    test = {"frame": frame[60:], "path": tmp_path / "test.csv"}.get(kind, part(slice(60, 90)))
    apart = compare(part(slice(60)), test=test, scoring="neg_log_loss")
    assert_frame_equal(apart, compare(part(slice(90)), test=TEST, scoring="neg_log_loss"))


def test_a_results_file_keeps_the_picks_and_knows_its_measure_and_rows(tmp_path):
    scorer = metrics.make_scorer(metrics.fbeta_score, beta=2, average="macro", pos_label=None)
    options = {"scoring": scorer, "test": TEST, "labeled": START, "results_file": tmp_path / "r"}
    first = compare(**options)
    assert list(learning_curves(first))[2] == "score"
    assert_frame_equal(compare(**options), first)
    other = metrics.make_scorer(metrics.fbeta_score, beta=3, average="macro", pos_label=None)
    for name, value in [
        ("scoring", other),
        ("scoring", None),
        ("test", TEST[1:]),
        ("labeled", None),
    ]:
        with pytest.raises(ValueError, match=f"other settings \\({name}\\)"):
            compare(**options | {name: value})


def tickets():
    rng = np.random.default_rng(0)
    labels = ["bug", "billing"] * 15
    return pd.DataFrame(
        {
            "subject": [f"about my {label} problem number {i}" for i, label in enumerate(labels)],
            "body": [f"please would you look at case {i} today" for i in range(30)],
            "amount": rng.random(30),
            "label": labels,
        },
        [f"T{i}" for i in range(30)],
    )


def one_round(data, **options):
    options |= {"n_queries": 30, "batch_size": 30, "n_repeats": 1, "progress": False}
    return compare_strategies(data, "random", return_picks=True, **options)


def test_a_mask_in_another_order_marks_the_rows_that_it_names():
    frame = tickets()[["amount", "label"]]
    is_test = pd.Series(np.arange(30) < 10, frame.index)
    picks = one_round(frame, test=is_test[::-1], labeled=[10, 11])["picks"].iloc[-1]
    assert sorted(picks) == list(range(12, 30))


@pytest.mark.parametrize(
    ("given", "remedy"), [({"test": 0.3}, "pool_share"), ({"labeled": 20}, "start_per_class")]
)
def test_a_share_or_a_count_is_not_taken_for_a_position(given, remedy):
    with pytest.raises(ValueError, match=remedy):
        one_round("iris", **given)


def test_a_test_set_is_read_from_the_same_text_columns():
    frame = tickets()
    corpus = load_corpus(frame[:20], text="subject")
    assert one_round(corpus, test=frame[20:])["accuracy"].iloc[-1] == 1


def test_texts_are_not_left_out_of_a_comparison_unsaid():
    with pytest.warns(UserWarning, match="texts in 'subject' are not used"):
        one_round(tickets())
    one_round(load_table(tickets()))
