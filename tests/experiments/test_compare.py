import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from alviz import Corpus, load_table
from alviz.experiments import compare_strategies
from alviz.experiments._data import Splitter, labeled_data
from alviz.experiments._rounds import Protocol
from alviz.strategies import Find, Matrix, Random

RNG = np.random.default_rng(0)
Y = np.repeat(["no", "yes"], [40, 22])
X = RNG.normal(size=(62, 2)) + (Y == "yes")[:, None]
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": Y})
SMALL = {"batch_size": 4, "n_queries": 10, "n_repeats": 2, "progress": False}


def compare(data=(X, Y), strategies=("matrix", "random"), **options):
    return compare_strategies(data, strategies, **SMALL | options)


def test_the_table_is_tidy_and_every_strategy_starts_alike():
    result = compare(learner=RandomForestClassifier(3))
    assert list(result) == ["strategy", "repeat", "round", "n_labeled", "accuracy"]
    assert len(result.groupby("strategy").mean()) == 2
    assert result["n_labeled"].tolist() == [2, 6, 10, 12] * 4
    starts = result[result["round"] == 0].pivot(
        index="repeat", columns="strategy", values="accuracy"
    )
    assert starts["Matrix"].tolist() == starts["Random"].tolist()
    assert starts["Matrix"].is_unique


def test_the_rounds_are_the_tables_and_each_accuracy_is_that_of_a_fresh_fit():
    protocol = Protocol(SVC(), batch_size=4, n_queries=10)
    split = protocol.split(labeled_data((X, Y)), repeat=1)
    rounds = list(protocol.rounds(split, "margin", repeat=1))
    result = compare(strategies=["random", "margin"], learner=SVC())
    assert [each.accuracy for each in rounds] == result["accuracy"].tolist()[-4:]
    labeled = []
    for each in rounds:
        labeled.extend(each.picks)
        assert sorted(each.labeled) == sorted(labeled)
        assert each.accuracy == SVC().fit(X[labeled], Y[labeled]).score(
            X[split.test], Y[split.test]
        )
    # The strategy used the experiment's learner.
    nearest = np.argsort(abs(rounds[1].model.decision_function(X)))
    open_rows = [row for row in nearest if row in split.pool and row not in rounds[1].labeled]
    assert rounds[2].picks.tolist() == open_rows[:4]


def test_a_strategy_sees_no_test_row_and_no_label_it_has_not_asked_for():
    protocol = Protocol(batch_size=15, n_queries=1000)
    split, seen = protocol.split(labeled_data((X, Y)), 0), []

    def spy(X, y, candidates):
        seen.append((set(X[:, 0]), sum(label is not None for label in y)))
        return candidates

    rounds = list(protocol.rounds(split, spy, 0))
    visible = set(np.delete(X, split.test, axis=0)[:, 0])
    assert seen == [(visible, 2), (visible, 17), (visible, 32)]
    assert sorted(np.concatenate([each.picks for each in rounds[1:]])) == sorted(split.pool)


def test_scaling_and_vocabulary_never_see_the_test_rows():
    split = Splitter().split(labeled_data(FRAME), seed=0)
    train = np.delete(split.X, split.test, axis=0)
    np.testing.assert_allclose([train.mean(axis=0), train.std(axis=0) - 1], 0, atol=1e-12)

    corpus = Corpus([f"unique{row}" for row in range(62)], Y)
    split = Splitter().split(labeled_data(corpus), seed=0)
    assert split.X.shape == (62, 42)
    assert split.X[split.test].nnz == 0


@given(
    sizes=st.lists(st.integers(4, 12), min_size=2, max_size=4),
    start=st.integers(1, 3),
    share=st.floats(0.01, 0.99),
    seed=st.integers(0, 99),
)
def test_a_split_divides_exactly_the_labelled_rows(sizes, start, share, seed):
    y = [*np.repeat(range(len(sizes)), sizes), None, None]
    split = Splitter(start, share).split(labeled_data((np.ones((len(y), 1)), y)), seed)
    assert sorted([*split.start, *split.pool, *split.test]) == list(range(sum(sizes)))
    assert np.bincount(split.labels(split.start)).tolist() == [start] * len(sizes)
    assert min(len(split.pool), len(split.test)) >= 1
    assert abs(len(split.pool) - share * (sum(sizes) - len(split.start))) <= 1


def test_a_frame_a_path_and_a_table_give_the_same_result(tmp_path):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    expected = compare(FRAME, "random")
    assert_frame_equal(compare(tmp_path / "rows.csv", "random"), expected)
    assert_frame_equal(compare(load_table(FRAME), "random"), expected)


def test_a_name_three_classes_and_a_learner_that_wants_more_neighbours_than_there_are_labels():
    result = compare("wine", "entropy", learner=KNeighborsClassifier(), batch_size=10, n_queries=40)
    assert result[result["round"] == 4]["accuracy"].min() > 0.85


@pytest.mark.slow
def test_results_depend_on_the_seed_but_not_on_the_jobs_or_the_rivals():
    def noisy(candidates, rng):
        return rng.random(len(candidates))

    strategies = [Matrix(method="paper"), noisy]
    expected = compare(strategies=strategies)
    assert_frame_equal(compare(strategies=strategies, n_jobs=2), expected, check_exact=True)
    alone = expected[expected["strategy"] == "noisy"].reset_index(drop=True)
    assert_frame_equal(compare(strategies=noisy), alone)
    assert not compare(strategies=noisy, random_state=1).equals(alone)


def test_names_come_from_a_dict_or_are_made_distinct():
    def names(strategies):
        return compare(strategies=strategies, n_queries=1)["strategy"].unique().tolist()

    assert names({"mine": "random"}) == ["mine"]
    assert names(["random", Random(), Matrix(method="greedy")]) == [
        "Random",
        "Random #2",
        "Matrix (greedy)",
    ]


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        ({"data": (X + 1e-9, Y)}, "data"),
        ({"data": (X, Y[::-1])}, "data"),
        ({"strategies": [Matrix(noise=0.1), "random"]}, "strategies"),
        ({"learner": SVC()}, "learner"),
        ({"pool_share": 0.5}, "splitter"),
        ({"random_state": 1}, "random_state"),
    ],
)
def test_a_results_file_refuses_any_other_experiment(tmp_path, change, setting):
    options = {"results_file": tmp_path / "runs.jsonl", "n_queries": 1}
    compare(n_repeats=1, **options)
    with pytest.raises(ValueError, match=rf"other settings \({setting}\)"):
        compare(**options | change)
    assert_frame_equal(compare(**options), compare(n_queries=1))


def weigh(X):
    return X[:, 0]


def test_a_results_file_gives_no_stale_runs_once_a_strategys_helper_is_edited(
    tmp_path, monkeypatch
):
    options = {"strategies": ["random", lambda X: weigh(X)], "n_queries": 2}
    before = compare(results_file=tmp_path / "runs.jsonl", return_picks=True, **options)
    monkeypatch.setitem(globals(), "weigh", lambda X: -X[:, 0])
    with pytest.warns(UserWarning, match="all its repeats are run again"):
        after = compare(results_file=tmp_path / "runs.jsonl", return_picks=True, **options)
    assert_frame_equal(after, compare(return_picks=True, **options))
    assert not after.equals(before)


def never(X):
    raise AssertionError("a run was started")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": [never, "certainty"]}, "must choose rows"),
        ({"strategies": [never, "svmd"], "data": "iris"}, "svmD is defined for two classes"),
        ({"strategies": []}, "strategies is empty"),
        ({"data": X}, "true labels of two or more classes"),
        ({"data": (X, list(map(str, range(62))))}, "check that the labels are classes"),
        ({"data": (X, X[:, 0])}, "continuous quantity: 62 different numbers"),
        ({"data": load_diabetes(return_X_y=True)}, "continuous quantity: 214 different"),
        ({"strategies": [never, Find("maybe")]}, "not among the classes"),
        ({"learner": make_pipeline(TfidfVectorizer(), SVC())}, "Pass only the classifier"),
        ({"scoring": "f2"}, "scoring must be"),
        ({"scoring": f1_score}, "make_scorer"),
        ({"scoring": "neg_log_loss", "learner": SVC()}, "scoring does not suit"),
        ({"test": []}, "test holds no row"),
        ({"test": range(40, 62)}, "0 rows of class 'yes' outside test"),
        ({"test": FRAME}, "test must be such a pair"),
        ({"test": (X[:, :1], Y)}, "test has 1 columns"),
        ({"test": (X[:1], ["maybe"])}, "test holds 'maybe'"),
        ({"labeled": [0, 1]}, "two classes"),
        ({"labeled": [0, 61], "test": [3, 61]}, "Row 61 is in both"),
        ({"labeled": [0, 61], "data": (X, [None, *Y[1:]])}, "row 0, which has no label"),
        ({"learner": "svm"}, "learner must be"),
        ({"start_per_class": 23}, "22 rows of class 'yes'"),
        ({"pool_share": 1}, "pool_share"),
        ({"batch_size": 0}, "batch_size"),
        ({"n_repeats": 0}, "n_repeats"),
    ],
)
def test_what_cannot_work_is_refused_before_any_run(options, message):
    with pytest.raises(ValueError, match=message):
        compare(**{"strategies": never} | options)


def test_the_callers_learner_and_strategy_are_unchanged():
    learner, strategy = SVC(), Random(missing_label=0)
    compare((X, (Y == "yes").astype(int)), strategy, learner=learner)
    assert vars(learner) == vars(clone(learner))
    assert vars(strategy) == {"missing_label": 0, "random_state": None}
