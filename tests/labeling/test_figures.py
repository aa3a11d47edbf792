"""Accuracy, shares, probabilities and doubtful labels, as both sessions report them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.special import softmax
from sklearn.base import clone
from sklearn.svm import LinearSVC

from alviz import BatchSession, Corpus, LabelingSession, load_corpus
from alviz.labeling._calibration import ON_TABLES, fit_calibration
from alviz.labeling._intervals import prediction_powered, wilson


@pytest.fixture(params=[LabelingSession, BatchSession])
def labelled(request, topic_corpus):
    """Return a session on 400 unlabelled texts with 60 right answers, and the true labels."""
    truth = topic_corpus((240, 120, 40))
    session = request.param(Corpus(truth.texts), classes=np.unique(truth.y), encoder=None)
    for row in np.setdiff1d(np.arange(400), session.log.test_rows)[::6].tolist():
        session.volunteer(row, truth.y[row])
    return session, truth.y


def overlapping_table(seed, n_rows=2000):
    rng = np.random.default_rng(seed)
    y = rng.choice(["common", "rare"], n_rows, p=[0.9, 0.1])
    X = rng.normal(size=(n_rows, 2)) + (y == "rare")[:, None] * 0.7
    return pd.DataFrame(X, columns=["a", "b"]), y


@pytest.mark.parametrize(("count", "n"), [(2, 2), (0, 7), (31, 40)])
def test_wilsons_interval_is_scipys(count, n):
    expected = stats.binomtest(count, n).proportion_ci(method="wilson")
    assert wilson(count, n) == pytest.approx(expected, abs=1e-4)


def test_with_many_rows_a_share_has_the_usual_interval_of_a_corrected_mean():
    rng = np.random.default_rng(0)
    errors = rng.uniform(-0.3, 0.5, (20_000, 1))
    usual = stats.norm.interval(0.95, 0.2 + errors.mean(), stats.sem(errors[:, 0]))
    assert_allclose(np.ravel(prediction_powered(np.array([0.2]), errors)), usual, atol=2e-5)


@pytest.mark.parametrize(("share", "n"), [(0.01, 30), (0.03, 50), (0.05, 100), (0.4, 30)])
def test_a_share_is_covered_though_the_model_never_predicts_its_class(share, n):
    coverage = 0
    for count in range(n + 1):
        low, high = prediction_powered(np.zeros(1), 1.0 * (np.arange(n) < count)[:, None])
        coverage += stats.binom.pmf(count, n, share) * (low[0] <= share <= high[0])
    assert coverage > 0.91


def test_shares_are_mean_probabilities_and_test_rows_give_them_intervals(labelled):
    session, y = labelled
    frame, progress = session.learner.predictions(), session.progress()
    for label in session.classes:
        chances = frame[f"probability_{label}"].mask(frame.label.notna(), frame.label == label)
        assert progress.predicted_share[label] == pytest.approx(chances.mean())
    assert np.isnan([*progress.share_interval.values(), progress.accuracy_interval]).all()
    while query := session.ask("test"):
        session.tell(query, y[query.row])
    assert session.progress().predicted_share == progress.predicted_share
    assert session.progress().n_test_labeled == 40
    for label, (low, high) in session.progress().share_interval.items():
        assert low < np.mean(y == label) < high < low + 0.25


def test_dont_know_on_a_test_row_lowers_the_accuracy_and_widens_the_intervals(labelled):
    session, _ = labelled
    predicted = session.learner.predictions().predicted
    for _ in range(10):
        session.tell(query := session.ask("test"), predicted[query.row])
    assert session.progress().accuracy_interval == pytest.approx(wilson(10, 10))
    for _ in range(10):
        session.tell(session.ask("test"), None)
        assert session.progress().accuracy < 1
    progress = session.progress()
    assert (progress.accuracy, progress.n_test_labeled, progress.n_test_unknown) == (0.5, 10, 10)
    assert progress.accuracy_interval == pytest.approx((wilson(10, 20)[0], 1))
    assert all(high - low > 0.4 for low, high in progress.share_interval.values())
    if isinstance(session, LabelingSession):
        assert session.history().accuracy[-1] == 0.5


def test_slips_are_pointed_out_until_they_are_changed(labelled):
    session, y = labelled
    for index in (3, 30):
        session.change(index, next(c for c in session.classes if c != session.answers[index].label))
    session.tell(
        query := session.ask("test"), next(c for c in session.classes if c != y[query.row])
    )
    doubts = session.doubtful_labels(limit=2)
    assert sorted(doubts.index) == [3, 30]
    assert doubts.suggested.tolist() == y[doubts.row].tolist()
    for index, label in doubts.suggested.items():
        session.change(index, label)
    assert not {3, 30, 60} & set(session.doubtful_labels().index)


@pytest.mark.parametrize("kind", [LabelingSession, BatchSession])
def test_nothing_is_doubtful_before_there_is_anything_to_compare(kind):
    session = kind(["red apple", "green pear", "red cherry"], classes=["a", "b"], encoder=None)
    assert session.doubtful_labels().empty
    session.volunteer(0, "a")
    assert session.doubtful_labels().empty


def test_a_calibration_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    scores, offsets = rng.normal(size=(5000, 3)), np.array([1.0, 0, -1])
    codes = np.argmax(1.5 * scores + offsets + rng.gumbel(size=scores.shape), axis=1)
    codes = np.where(rng.random(5000) < 0.05, rng.integers(3, size=5000), codes)
    found = fit_calibration(softmax(scores, axis=1), codes, ON_TABLES)
    assert_allclose([found.sharpness, *found.offsets], [1.5, *offsets], atol=0.1)


def test_equal_weights_do_not_inflate_a_small_class_in_the_session_or_its_pipeline():
    table, y = overlapping_table(0)
    session = BatchSession(table, classes=["rare", "unused", "common"], strategy="random")
    for _ in range(15):
        for query in session.ask_batch():
            session.tell(query, y[query.row])
    frame = session.predictions()
    assert np.mean(frame.predicted == "rare") > 0.25
    assert session.progress().predicted_share["rare"] == pytest.approx(0.1, abs=0.05)
    assert frame.probability.mean() == pytest.approx(np.mean(frame.predicted == y), abs=0.05)
    pipeline = pickle.loads(pickle.dumps(session.to_pipeline()))
    expected = frame[["probability_common", "probability_rare"]]
    assert_allclose(pipeline.predict_proba(table), expected)
    assert pipeline.predict(table).tolist() == frame.predicted.tolist()
    assert clone(pipeline[-1]).fit([[0], [1], [2]] * 3, [*"abc"] * 3).predict_proba([[0]]).size == 3


def test_a_learner_without_probabilities_has_its_predictions_counted():
    table, y = overlapping_table(0, 100)
    session = BatchSession(table, classes=["common", "rare"], learner=LinearSVC())
    for row in range(40):
        session.volunteer(row, y[row])
    frame = session.predictions()
    expected = np.mean(frame.label.fillna(frame.predicted) == "rare")
    assert session.progress().predicted_share["rare"] == pytest.approx(expected)


@pytest.mark.parametrize("model", ["semantic", "probit"])
def test_a_model_that_is_guessing_gives_no_shares(model):
    topics = ["apple"] * 70 + ["pear"] * 20 + ["plum"] * 10
    texts = [f"{topic} crate{row % 7} lot{row % 11}" for row, topic in enumerate(topics)]
    session = LabelingSession(texts, classes=["a", "b", "c"], model=model, encoder=None)
    assert session.documents()["predicted"].isna().all()
    session.volunteer(99, "c")
    assert np.isnan(list(session.progress().predicted_share.values())).all()
    for row in range(99):
        session.volunteer(row, {"apple": "a", "pear": "b", "plum": "c"}[topics[row]])
    assert session.progress().predicted_share["a"] == pytest.approx(0.7)


def test_word_counts_get_the_model_of_any_own_texts_and_its_pipeline_takes_counts():
    counts = sparse.csr_array(np.tile([[2, 0, 1], [0, 2, 1]], (5, 1)))
    corpus = load_corpus(counts, words=["red", "green", "apple"])
    session = LabelingSession(corpus, classes=["a", "b"])
    session.volunteer("red", "a")
    session.volunteer("green", "b")
    assert (session.learner.model_name, session.log.settings["encoder"]) == ("semantic", None)
    assert session.to_pipeline().predict(counts[:2]).tolist() == ["a", "b"]
