import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alviz import load_table
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._named.catalogue import BUNDLED_TABLES, TOY_TABLES, is_available


@pytest.fixture
def frame():
    columns = {
        "CustomerID": [17, 4, 99, 23, 8, 61],
        "n": [1, 2, 3, 4, 5, 6],
        "name": list("uvwxyz"),
        "joined": pd.date_range("2024-01-01", periods=6),
        "age": pd.array([20, None, 40, 30, 50, 60], dtype="Int64"),
        "colour": ["red", "blue", None, "red", "red", "green"],
        "member": [True, False, True, True, False, False],
        "Label": ["a", None, "b", "A ", "a", "b"],
    }
    return pd.DataFrame(columns, index=list("pqrstu"))


@pytest.mark.parametrize("name", TOY_TABLES)
def test_toy_sets_follow_their_seed(name):
    table = load_table(name)
    assert table.X.shape == (200, 2)
    assert np.bincount(table.y).tolist() == ([180, 20] if name == "imbalanced" else [100, 100])
    np.testing.assert_array_equal(table.X, load_table(name, random_state=0).X)
    assert not np.allclose(table.X, load_table(name, random_state=1).X)
    assert len(load_table(name, n_samples=np.int64(7))) == 7


def test_bundled_tables():
    shapes = [load_table(name).X.shape for name in BUNDLED_TABLES]
    assert shapes == [(150, 4), (178, 13), (569, 30), (1797, 64)]
    expected = StandardScaler().fit_transform(load_wine().data)
    np.testing.assert_allclose(load_table("wine").X, expected, atol=1e-12)
    assert is_available("wine")
    assert not is_available("port")


def test_mixed_frame(frame):
    before = frame.copy()
    table = load_table(frame, scale=False)
    names = ("age", "colour=blue", "colour=green", "colour=red", "member=True")
    assert table.feature_names == names
    assert table.X[:3].tolist() == [[20, 0, 0, 1, 1], [40, 1, 0, 0, 0], [40, 0, 0, 1, 1]]
    assert table.y.tolist() == ["a", None, "b", "a", "a", "b"]
    assert table.index.tolist() == list("pqrstu")
    for told in ("'CustomerID' (identifiers)", "'n' (row numbers)", "'joined' (dates)", "2 gaps"):
        assert told in table.summary
    pd.testing.assert_frame_equal(table.frame, before)
    table.frame.loc["p", "n"] = 0
    pd.testing.assert_frame_equal(frame, before)


def test_choosing_columns(frame):
    table = load_table(frame, label="member", features=["N", "age"], index="name", scale=False)
    assert table.feature_names == ("n", "age")
    assert table.y.tolist() == frame["member"].tolist()
    assert table.index.tolist() == list("uvwxyz")
    assert load_table(frame, features=["n"], categorical="n").X.tolist() == np.eye(6).tolist()
    assert load_table(frame, label=False).y is None
    assert load_table(frame, missing_label="b").y.tolist() == ["a", None, None, "a", "a", None]


@pytest.mark.parametrize("index", [list("pqrstu"), range(6)])
def test_labels_given_as_a_series_are_aligned_and_leave_the_features(frame, index):
    frame = frame.set_axis(index)
    table = load_table(frame, label=frame["member"].iloc[::-1])
    assert table.y.tolist() == frame["member"].tolist()
    assert "member=True" not in table.feature_names


def test_every_kind_of_matrix_gives_the_same_rows():
    X = np.column_stack([np.arange(8), np.random.default_rng(0).normal(size=(8, 2))])
    for source in (X, X.tolist(), pd.DataFrame(X), sparse.csr_array(X), sparse.coo_matrix(X)):
        np.testing.assert_allclose(load_table(source).X, StandardScaler().fit_transform(X))
    assert load_table(X, label=-1).y.tolist() == X[:, -1].tolist()


def test_table_is_frozen_and_passes_through(frame):
    table = load_table(frame)
    assert load_table(table) is table
    assert pickle.loads(pickle.dumps(table)).summary == table.summary
    with pytest.raises(dataclasses.FrozenInstanceError):
        table.name = "other"
    for array in (table.X, table.y):
        assert not array.flags.writeable


@given(seed=st.integers(0, 999), n_train=st.integers(5, 19))
def test_encoding_for_training_rows_equals_scikit_learn(seed, n_train):
    rng = np.random.default_rng(seed)
    X = rng.normal(3, 10, size=(20, 3))
    X[2:][rng.random((18, 3)) < 0.2] = np.nan
    reference = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[:n_train])
    encoded = FittedFeatures(load_table(X), np.arange(n_train)).matrix()
    np.testing.assert_allclose(encoded, reference.transform(X), atol=1e-9)


def test_a_category_seen_only_in_test_rows_is_ignored(frame):
    table = load_table(frame)
    encoded = FittedFeatures(table, [0, 1, 2, 3]).matrix()
    assert encoded.shape == table.X.shape
    assert not encoded[:, table.feature_names.index("colour=green")].any()


def test_constant_and_huge_columns():
    table = load_table([[0.1, 1e300], [0.1, -1e300], [0.1, 0]])
    np.testing.assert_allclose(table.X, [[0, 1.5**0.5], [0, -(1.5**0.5)], [0, 0]])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("mons", {}, "Did you mean 'moons'"),
        ("x" * 5000, {}, "neither a file nor"),
        ("movies", {}, "load_corpus"),
        (["some text", "more"], {}, "load_corpus"),
        ("moons", {"n_samples": 1}, "n_samples"),
        ("iris", {"label": "kind"}, "label='kind' is not a column.*'class'"),
        ("iris", {"label": [1, 2]}, "label has 2 labels but 150"),
        ("iris", {"label": "class", "features": ["class"]}, "includes the label"),
        ("iris", {"index": "class"}, "repeats itself at row 1"),
        ([[1, 2], [3]], {}, "differ in length"),
        ([[1, 2], [3, np.inf]], {}, "infinity at row 1, column 1"),
        (np.empty((0, 3)), {}, "at least one row"),
        (np.zeros((2, 2, 2)), {}, r"reshape\(len\(X\), -1\)"),
        (None, {}, "source cannot be"),
        (sparse.eye_array(1_000_000), {}, "memory"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(source, options, message):
    with pytest.raises(ValueError, match=message):
        load_table(source, **options)
