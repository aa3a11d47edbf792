"""What every strategy promises, whoever wrote it."""

import copy
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from skactiveml.pool import UncertaintySampling
from sklearn.base import clone

from alviz import strategies
from alviz.experiments._results_file import describe
from alviz.strategies import Committee, Find, Matrix, MatrixMargin, as_strategy
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.strategies._resolve import NAMED


def least_sure(X, candidates, model):
    return -model.predict_proba(X[candidates]).max(axis=1)


def drawn(candidates, batch_size, rng):
    return rng.choice(candidates, batch_size, replace=False)


ALL = {name: name for name in NAMED} | {
    "committee": Committee(n_members=3),
    "bald, closed form": as_strategy("bald", learner=GaussianProcess()),
    "expected-error, closed form": as_strategy("expected-error", learner=GaussianProcess()),
    "find": Find(1),
    "paper": Matrix(method="paper"),
    "scoring function": least_sure,
    "picking function": drawn,
    "scikit-activeml": UncertaintySampling(),
}
RANDOM = {"random", "picking function"}
BLIND = {"matrix", "matrix-margin", "paper", "design", "k-center", "k-means", "k-means-margin"}
BLIND |= RANDOM
TWO_CLASSES = {"svmd", "fisher", "discriminative"}

X = np.random.default_rng(0).normal(size=(20, 3))
X[:, 2] *= X[:, 2] > 0
X.setflags(write=False)
UNLABELED = list(range(6, 20))


def labels(first=0, second=1, gap=np.nan):
    return [first, second, second, first, second, first] + [gap] * 14


Y = labels()


@pytest.fixture(params=ALL)
def name(request):
    return request.param


@pytest.fixture
def strategy(name):
    return as_strategy(ALL[name], random_state=0)


def query_without_two_classes(name, strategy, *arguments, **options):
    if name in BLIND:
        return strategy.query(*arguments, **options)
    with pytest.warns(UserWarning, match="fell back to KCenter"):
        return strategy.query(*arguments, **options)


def assert_batch(picks, size, among):
    assert picks.dtype.kind == "i"
    assert len(picks) == len(set(picks)) == size
    assert set(picks) <= set(among)


def test_this_suite_covers_every_public_strategy():
    public = {name for name in strategies.__all__ if name[0].isupper()} - {"Strategy"}
    assert public <= {type(as_strategy(each)).__name__ for each in ALL.values()}


@pytest.mark.parametrize("candidates", [None, [19, 7, 9, 12, 15], np.arange(20) > 13])
def test_utilities_are_numbers_exactly_where_a_pick_was_possible(strategy, candidates):
    picks, utilities = strategy.query(X, Y, candidates, np.int64(3), return_utilities=True)
    allowed = UNLABELED if candidates is None else np.arange(20)[candidates]
    assert_batch(picks, 3, allowed)
    assert utilities.shape == (3, 20)
    for step in range(3):
        assert set(np.flatnonzero(np.isfinite(utilities[step]))) == set(allowed) - set(picks[:step])
        if not isinstance(strategy, Matrix | MatrixMargin):
            assert utilities[step, picks[step]] == pytest.approx(np.nanmax(utilities[step]))
    np.testing.assert_array_equal(strategy.query(X, Y, candidates, 3), picks)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, pd.DataFrame])
def test_results_for_new_rows_refer_to_those_rows(strategy, form):
    picks, utilities = strategy.query(X[:6], Y[:6], form(X[6:]), 3, return_utilities=True)
    expected, all_utilities = strategy.query(X, Y, batch_size=3, return_utilities=True)
    np.testing.assert_array_equal(picks + 6, expected)
    np.testing.assert_allclose(utilities, all_utilities[:, 6:], atol=1e-6)


def test_ten_points_at_two_positions(strategy):
    rows = np.repeat([[0.0, 0.0], [1.0, 2.0]], 5, axis=0)
    picks, utilities = strategy.query(rows, [0, *[None] * 8, 1], None, 6, return_utilities=True)
    assert_batch(picks, 6, range(1, 9))
    assert np.isfinite(utilities[range(6), picks]).all()


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_copies_wait_until_no_other_row_remains(strategy, form):
    originals = np.r_[:6, :9, 6:9, 6:9]  # rows 0 to 5 are labelled
    rows, y = form(X[originals]), [*Y[:6], *[None] * 15]
    assert sorted(originals[strategy.query(rows, y, batch_size=3)]) == [6, 7, 8]
    picks = strategy.query(rows, y, batch_size=5)
    assert_batch(picks, 5, range(6, 21))
    assert sorted(originals[picks[:3]]) == [6, 7, 8]


@pytest.mark.parametrize("known", [[], ["a", "a"]], ids=["no label", "one class"])
def test_too_few_classes_for_a_classifier(name, strategy, known):
    y = known + [None] * (20 - len(known))
    picks = query_without_two_classes(name, strategy, X, y, batch_size=4)
    assert_batch(picks, 4, range(len(known), 20))


def test_a_batch_as_large_as_the_pool_or_larger(strategy):
    assert_batch(strategy.query(X, Y, batch_size=14), 14, UNLABELED)
    with pytest.warns(UserWarning, match="only 14 candidates"):
        assert_batch(strategy.query(X, Y, batch_size=15), 14, UNLABELED)


def test_no_unlabelled_row_left(strategy):
    with pytest.warns(UserWarning, match="None or NaN"):
        picks, utilities = strategy.query(X, [0, 1] * 10, return_utilities=True)
    assert_batch(picks, 0, [])
    assert utilities.shape == (0, 20)


def test_asking_until_the_pool_is_empty_gives_every_row_once(strategy):
    y, asked = np.array(Y), []
    for size in (5, 4, 4, 1):
        picks = strategy.query(X, y, batch_size=size)
        y[picks] = X[picks, 0] > 0
        asked.extend(picks)
    assert sorted(asked) == UNLABELED


@pytest.mark.parametrize("name", sorted(ALL.keys() - RANDOM - {"paper"}))
def test_three_tight_clusters_give_one_pick_each(name, strategy):
    rows = np.repeat([[0, 0], [5, 0], [0, 5]], 10, axis=0)
    rows = rows + np.random.default_rng(0).normal(scale=0.05, size=rows.shape)
    picks = query_without_two_classes(name, strategy, rows, [None] * 30, batch_size=3)
    assert sorted(picks // 10) == [0, 1, 2]


def test_every_form_of_table_gives_the_same_rows(strategy):
    expected = strategy.query(X, Y, batch_size=4)
    wide_indices = sparse.csr_array(X)
    wide_indices.indices = wide_indices.indices.astype(np.int64)
    wide_indices.indptr = wide_indices.indptr.astype(np.int64)
    frame = pd.DataFrame(X, index=range(120, 100, -1), columns=list("abc"))
    for rows in (frame, X.tolist(), sparse.coo_matrix(X), wide_indices):
        np.testing.assert_array_equal(strategy.query(rows, Y, batch_size=4), expected)


def test_every_kind_of_label_gives_the_same_rows(strategy):
    expected = strategy.query(X, Y, batch_size=4)
    series = pd.Series(labels("a", "b", None), index=range(120, 100, -1), dtype="category")
    for y, gap in (
        (labels(-1, 1, None), np.nan),
        (labels("yes", "no"), np.nan),
        (labels(0.5, 1.5), np.nan),
        (labels(True, False, None), np.nan),
        (series, np.nan),
        (labels(-1, 1, 0), 0),
    ):
        strategy.missing_label = gap
        if isinstance(strategy, Find):
            strategy.label = list(y)[1]
        np.testing.assert_array_equal(strategy.query(X, y, batch_size=4), expected)


def test_three_classes_work_or_are_refused_by_name(name, strategy):
    y = [*Y[:6], 2, *Y[7:]]
    if name in TWO_CLASSES:
        with pytest.raises(ValueError, match=f"(?i){name} is defined for two classes"):
            strategy.query(X, y)
    else:
        assert_batch(strategy.query(X, y, batch_size=3), 3, UNLABELED[1:])


def test_nothing_of_the_callers_is_changed(strategy):
    arguments = [X.copy(), np.array(Y), np.array([19, 7, 9, 12])]
    before, attributes = copy.deepcopy(arguments), describe(vars(strategy))
    picks = strategy.query(*arguments, batch_size=2)
    np.testing.assert_equal(arguments, before)
    np.testing.assert_equal(describe(vars(strategy)), attributes)
    np.testing.assert_array_equal(clone(strategy).query(*arguments, batch_size=2), picks)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.where(X[4, 1] == X, np.nan, X)}, "nan at row 4, column 1"),
        ({"X": np.where(X[7, 0] == X, np.inf, X)}, "inf at row 7, column 0"),
        ({"y": Y[1:]}, "y has 19 labels"),
        ({"batch_size": 0}, "batch_size"),
        ({"candidates": [2, 9]}, "row 2, which has a label"),
        ({"candidates": [20]}, "position 20"),
        ({"candidates": X[:, :2]}, "candidates has 2 columns"),
    ],
)
def test_bad_input_is_named(strategy, change, message):
    with pytest.raises(ValueError, match=message):
        strategy.query(**{"X": X, "y": Y} | change)


@pytest.mark.parametrize("name", ALL)
@settings(max_examples=15)
@given(data=st.data(), n_rows=st.integers(1, 9), n_columns=st.sampled_from([1, 2, 12]))
def test_any_small_problem_gets_a_valid_batch(name, data, n_rows, n_columns):
    rows = data.draw(arrays(float, (n_rows, n_columns), elements=st.sampled_from([0, 1, -2, 30])))
    y = data.draw(st.lists(st.sampled_from([None, "a", "b"]), min_size=n_rows, max_size=n_rows))
    size = data.draw(st.integers(1, n_rows))
    unlabeled = [row for row, label in enumerate(y) if label is None]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(fell back|candidates? (is|are) left)")
        picks, utilities = as_strategy(ALL[name], random_state=0).query(rows, y, None, size, True)
    assert_batch(picks, min(size, len(unlabeled)), unlabeled)
    assert np.isfinite(utilities[np.arange(len(picks)), picks]).all()
