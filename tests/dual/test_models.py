"""What every model promises, and each rival against its definition."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import make_blobs
from sklearn.exceptions import SkipTestWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import estimator_checks

from alviz import LabelingSession, simulate_dual
from alviz.dual import GEFL, GRADS, DocumentRLS, DualistNB, PoolingMultinomials, ProbitGRADS
from alviz.dual._catalogue import MODELS

TYPES = [GRADS, ProbitGRADS, GEFL, PoolingMultinomials, DualistNB, DocumentRLS]


@pytest.mark.parametrize("model", TYPES)
def test_scikit_learns_estimator_checks(model, monkeypatch):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SkipTestWarning)  # the array API, which we do not claim
        warnings.filterwarnings("ignore", "Only one class")
        results = estimator_checks.check_estimator(model(), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    if "Negative values" in str(failed.get("check_decision_proba_consistency")):
        # This check ignores the tag that other checks enforce, so it is rerun on positive data.
        def positive_blobs(**options):
            X, y = make_blobs(**options)
            return X - X.min(), y

        monkeypatch.setattr(estimator_checks, "make_blobs", positive_blobs)
        estimator_checks.check_decision_proba_consistency(model.__name__, model())
        del failed["check_decision_proba_consistency"]
    assert failed == {}
    assert len(results) > 40


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("sizes", [(60, 60), (50, 50, 50)])
def test_every_model_learns_in_the_loop(topic_corpus, name, sizes):
    run = simulate_dual(topic_corpus(sizes), model=name, n_queries=60, random_state=0)
    assert run.accuracy[-10:].mean() > 0.8


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("probit", "semantic")])
def test_the_loop_and_fit_give_the_same_model(pets, answer, name):
    # Those two have tests of their own: one has an order, and the other reads raw texts.
    session = LabelingSession(pets, model=name, test_size=0)
    session.volunteer("cataa", "cat")
    answer(session, 12, pets.y)
    pipeline = session.to_pipeline()
    from_loop = pipeline.decision_function(pets.texts)
    words, y = session.words()["label"], session.documents()["label"]
    pipeline.fit(pets.texts, y, model__word_labels=words, model__vocabulary=pipeline[0])
    assert_allclose(pipeline.decision_function(pets.texts), from_loop, atol=5e-3)


@pytest.mark.parametrize("model", TYPES[:-1])
def test_words_of_one_class_alone_are_enough_to_rank(pets, model):
    vectorizer = CountVectorizer().fit(pets.texts)
    X, labels = vectorizer.transform(pets.texts), {f"doga{end}": "dog" for end in "abcde"}
    fitted = model().fit(X, word_labels=labels, vocabulary=vectorizer, classes=["cat", "dog"])
    scores = fitted.decision_function(X)
    assert np.mean(scores[60:, None] > scores[:60]) > 0.75  # the area under the ROC curve


def test_ge_fl_minimises_its_objective(random_counts):
    X = random_counts(20, 6)

    def objective(w):  # θ = ±w/2 for the two classes
        p = expit(X @ w)
        value = w @ w / 4 - np.log(p[0]) - np.log(1 - p[1])
        for column, reference in ((2, 0.9), (4, 0.1)):
            mean = p[X[:, column] > 0].mean()
            value -= reference * np.log(mean) + (1 - reference) * np.log(1 - mean)
        return value

    model = GEFL().fit(X, [1, 0] + [None] * 18, [None, None, 1, None, 0, None])
    assert_allclose(model.word_scores_, minimize(objective, np.zeros(6)).x, atol=2e-3)


def test_pooling_follows_the_published_formulas(random_counts):
    X, y = random_counts(10, 7), np.arange(10) % 2
    bayes = np.exp(MultinomialNB().fit(X, y).feature_log_prob_)
    model = PoolingMultinomials().fit(X, y, [1, 1, 0, None, None, None, None])
    positive = np.array([1 / 3, 1 / 3, 1 / 300] + [1 * 0.99 / (3 * 4)] * 4)
    negative = np.array([1 / 300, 1 / 300, 1 / 3] + [2 * 0.99 / (3 * 4)] * 4)
    assert_allclose(model.word_scores_, np.log((positive + bayes[1]) / (negative + bayes[0])))


def test_dualist_is_naive_bayes_after_one_em_step(random_counts):
    X = random_counts(12, 5)
    priors = np.array([[0, 0, 0, 50, 0], [50, 0, 0, 0, 0]])  # as one made-up document a class
    soft = 0.1 * MultinomialNB().fit(priors, [0, 1]).predict_proba(X[2:])  # the words alone
    rows, weights = np.vstack([priors, X[:2], X[2:], X[2:]]), np.r_[np.ones(4), soft.T.ravel()]
    sizes = 5 + 1 + soft[X[2:].any(axis=1)].sum(axis=0)
    bayes = MultinomialNB(class_prior=sizes / sizes.sum())
    expected = bayes.fit(rows, [0, 1, 0, 1] + [0] * 10 + [1] * 10, weights).predict_log_proba(X)
    model = DualistNB().fit(X, [0, 1] + [None] * 10, [1, None, None, 0, None])
    assert_allclose(model.decision_function(X), expected[:, 1] - expected[:, 0])


def test_rls_solves_the_normal_equations_and_ignores_words(random_counts):
    X, t = random_counts(12, 8), np.array([1, -1, 1, 1, -1])
    expected = np.linalg.solve(X[:5].T @ X[:5] / 5 + 0.01 * np.eye(8), X[:5].T @ t / 5)
    model = DocumentRLS().fit(X, [*t] + [None] * 7, [1] * 8)
    assert_allclose(model.word_scores_, expected)
