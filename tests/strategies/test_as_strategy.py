"""Names, plain functions, learners and settings."""

import functools

import numpy as np
import pytest
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_info, threadpool_limits

from alviz import _limits
from alviz import strategies as s
from alviz.partition._kernels import copy_groups
from alviz.strategies import as_strategy
from alviz.strategies._base import choose

X = np.random.default_rng(0).normal(size=(12, 2))
Y = ["b", "a", "a", "b"] + [None] * 8


def test_names_forgive_case_and_spelling():
    assert isinstance(as_strategy("svmD"), s.SvmD)
    assert isinstance(as_strategy("K-centre"), s.KCenter)
    assert as_strategy("least_confident").measure == "least_confident"
    assert as_strategy("entropy").measure == "entropy"


def test_only_what_is_unset_is_filled_in_and_only_on_a_copy():
    given, svm = s.Uncertainty(random_state=5), SVC()
    found = as_strategy(given, learner=svm, random_state=1)
    assert (found.learner, found.random_state, given.learner) == (svm, 5, None)
    assert as_strategy(found, learner=GaussianNB()).learner is svm


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("certainty", "Schemes that choose words cannot"),
        (lambda word_scores: word_scores, "needs word_scores"),
        (lambda: 0, "takes none"),
        (None, "must choose rows"),
        (s.Matrix, "Add brackets"),
        (s.Matrix(method="best"), "method must be one of"),
        (s.Matrix(noise=-1), "noise"),
        (s.Design(mu=0), "mu"),
        (s.Design(kernel="gauss"), "kernel"),
        (s.SvmD(trade_off=2), "trade_off"),
        (s.Fisher(delta=0), "delta"),
        (s.Discriminative(imbalance=0.6), "imbalance"),
        (s.Committee(n_members=1), "n_members"),
        (s.Committee(learner=LinearRegression()), "must be a scikit-learn classifier"),
        (s.Uncertainty(measure="doubt"), "measure"),
        (s.Uncertainty(learner=SVC), "must be a scikit-learn classifier"),
        (s.Uncertainty(learner=OutputCodeClassifier(SVC())), "Use Committee"),
    ],
)
def test_what_cannot_work_is_refused_at_set_up(strategy, message):
    with pytest.raises(ValueError, match=message):
        as_strategy(strategy)


@pytest.mark.parametrize(
    "function",
    [
        lambda X: X[:, 0],
        lambda X, candidates: list(X[candidates, 0]),
        lambda X, candidates: candidates[np.argsort(-X[candidates, 0])],
        lambda batch_size, candidates, X: sorted(candidates, key=lambda i: -X[i, 0])[:batch_size],
        functools.partial(lambda X, column, sign=1: sign * X[:, column], column=0),
    ],
)
def test_a_function_returns_scores_or_rows(function):
    expected = 4 + np.argsort(-X[4:, 0])[:3]
    np.testing.assert_array_equal(as_strategy(function).query(X, Y, batch_size=3), expected)


def test_a_function_sees_the_users_labels_and_cannot_harm_the_data():
    seen = {}

    def careless(X, y, candidates, model):
        seen.update(y=list(y), classes=list(model.classes_), model=type(model))
        first = candidates[0]
        X[:], y[:], candidates[:] = 0, None, 0
        return first

    rows = X.copy()
    assert as_strategy(careless, learner=SVC()).query(rows, Y).tolist() == [4]
    assert seen == {"y": Y, "classes": ["a", "b"], "model": SVC}
    np.testing.assert_array_equal(rows, X)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, r"returned \[None\]"),
        ([5], "Return 2 different"),
        ([0, 5], "row 0, not a candidate"),
        ([5, 5], "twice"),
        (np.ones(8, dtype=bool), "returned"),
        (np.ones(3), r"scores of shape \(3,\)"),
        (np.array([1, np.nan, *range(6)]), "row 5 as NaN"),
    ],
)
def test_a_functions_bad_answer_is_explained(answer, message):
    def mine(X):
        return answer

    with pytest.raises(ValueError, match=f"strategy mine .*{message}"):
        as_strategy(mine).query(X, Y, batch_size=2)


def test_minus_infinity_puts_a_row_last():
    strategy = as_strategy(lambda candidates: np.where(candidates == 7, 0, -np.inf))
    picks = strategy.query(X, Y, batch_size=8)
    assert picks[0] == 7
    assert sorted(picks) == list(range(4, 12))


@pytest.mark.parametrize("name", ["margin", "committee"])
@pytest.mark.parametrize(
    "learner",
    [
        SVC(),
        RidgeClassifier(class_weight={"a": 2, "b": 1}),
        GaussianNB(),
        RandomForestClassifier(3),
        make_pipeline(MaxAbsScaler(), KNeighborsClassifier()),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_any_classifier_gives_a_repeatable_batch_and_stays_unfitted(name, learner):
    before = repr(vars(learner))
    strategy = as_strategy(name, learner=learner, random_state=0)
    first, second = (strategy.query(sparse.csr_array(X), Y, batch_size=4) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert repr(vars(learner)) == before


def test_a_learner_that_needs_more_labels_says_so():
    with pytest.warns(UserWarning, match=r"cannot fit its learner on 2 labels.*fell back"):
        s.Uncertainty(learner=LinearDiscriminantAnalysis()).query(X, [0, 1] + [None] * 10)


@pytest.mark.parametrize("name", ["fisher", "design", "discriminative"])
def test_a_pool_too_large_for_memory_is_refused(name, monkeypatch):
    monkeypatch.setattr(_limits, "available_memory", lambda: 0)
    with pytest.raises(ValueError, match=f"(?i){name}.*memory"):
        as_strategy(name).query(np.ones((400, 100)), [0, 1] + [None] * 398)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_copies_are_exactly_the_equal_rows(form):
    rows = np.array([[1e9, 1], [0, 0], [1e9, 1 + 1e-12], [1e9, 1], [-0.0, 0], [1, 1e9]])
    assert copy_groups(form(rows)).tolist() == [0, 1, 2, 0, 1, 5]
    assert copy_groups(form(rows[:3])).tolist() == [0, 1, 2]


def test_a_small_pool_gets_one_blas_thread_and_the_caller_keeps_its_own():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def probe(candidates):
        assert threads() <= {1}
        return candidates

    with threadpool_limits(2):
        before = threads()
        steps = choose(as_strategy(probe), X, Y)
        next(steps)
        assert threads() == before
