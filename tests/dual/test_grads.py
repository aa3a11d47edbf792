import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from alviz import GRADS
from alviz.dual import _training
from alviz.dual._class_prior import FIRST_ESTIMATE, estimate_shares
from alviz.papers import sindhwani2009 as paper


@pytest.fixture
def problem(random_counts):
    y, z = np.full(30, np.nan), np.full(14, np.nan)
    y[[0, 4, 9]], z[[2, 5]] = [1, -1, 1], [-1, 1]
    return random_counts(30, 14), y, z


def partly(y, count, seed=0):
    known = np.full(len(y), None)
    rows = np.random.default_rng(seed).permutation(len(y))[:count]
    known[rows] = y[rows]
    return known


@pytest.mark.parametrize("solver", ["dense", "sparse"])
@pytest.mark.parametrize("p", [1, 2, 5])
def test_scores_are_the_papers(problem, p, solver):
    X, y, z = problem
    f = paper.transduce(paper.kernel(paper.laplacian(X), p), np.nan_to_num(np.r_[y, z]), len(X))
    model = GRADS(p=p, solver=solver).fit(X, y, word_labels=z)
    assert_allclose(np.r_[model.document_scores_, model.word_scores_], f, atol=1e-8)
    assert model.solver_ == solver


def test_unseen_documents_follow_equation_2(problem, random_counts):
    X, y, z = problem
    model, new = GRADS().fit(X, y, z), random_counts(5, 14, seed=3)
    expected = paper.out_of_sample(new, X, model.word_scores_)
    assert_allclose(model.decision_function(new), expected)
    assert_array_equal(model.predict(new), np.where(expected > 0, 1, -1))
    assert_array_equal(model.transduction_, np.where(model.document_scores_ > 0, 1, -1))


@pytest.mark.parametrize("solver", ["dense", "sparse"])
@pytest.mark.parametrize("shape", [(9, 6), (6, 9)])
def test_empty_documents_and_unused_words_score_zero(random_counts, solver, shape):
    X = random_counts(*shape) + 1
    X[3], X[:, 4] = 0, 0
    model = GRADS(solver=solver).fit(X, [0, 1] + [None] * (len(X) - 2))
    assert model.document_scores_[3] == model.word_scores_[4] == model.decision_function(X)[3] == 0


def test_the_path_is_chosen_by_the_smaller_side(problem, monkeypatch):
    monkeypatch.setattr(_training, "MAX_DENSE_SIDE", 14)
    assert GRADS().fit(*problem).solver_ == "dense"
    monkeypatch.setattr(_training, "MAX_DENSE_SIDE", 13)
    assert GRADS().fit(*problem).solver_ == "sparse"


@pytest.mark.parametrize("names", [("neg", "pos"), (0, 1), (False, True), (-1, 1)])
def test_any_labels_give_the_same_scores(problem, names):
    X, y, z = problem
    y2, z2 = ([None if np.isnan(v) else names[int(v > 0)] for v in labels] for labels in (y, z))
    model, reference = GRADS().fit(X, y2, z2), GRADS().fit(X, y, z)
    assert_array_equal(model.word_scores_, reference.word_scores_)
    assert model.predict(X).tolist() == [names[int(v > 0)] for v in reference.predict(X)]


def test_the_papers_zero_needs_missing_label(problem):
    X, y, z = problem
    zeros = np.nan_to_num(y), np.nan_to_num(z)
    model = GRADS(missing_label=0).fit(X, *zeros)
    assert_array_equal(model.word_scores_, GRADS().fit(X, y, z).word_scores_)
    with pytest.warns(UserWarning, match="missing_label=0"):
        GRADS().fit(X, *zeros)


@pytest.mark.parametrize(
    "form", [pd.DataFrame, sparse.csc_matrix, sparse.coo_array, np.ndarray.tolist]
)
def test_any_container_gives_the_same_scores(problem, form):
    X, y, z = problem
    assert_allclose(GRADS().fit(form(X), y, z).word_scores_, GRADS().fit(X, y, z).word_scores_)


def test_the_callers_data_is_unchanged(problem):
    X = sparse.csr_array(problem[0])
    X.data[0] = 0  # an explicit zero, which the graph drops
    before, y = X.copy(), problem[1].copy()
    GRADS().fit(X, y).predict(X)
    assert_array_equal(X.data, before.data)
    assert_array_equal(y, problem[1])


@pytest.mark.parametrize("value", [np.nan, np.inf, -1])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_bad_entry_is_named(problem, value, form):
    X, y, _ = problem
    X[7, 3] = X[20, 1] = value
    with pytest.raises(ValueError, match="row 7, column 3"):
        GRADS().fit(form(X), y)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("p", 0),
        ("p", 1.5),
        ("mu", 0),
        ("min_gap", 2),
        ("form", "inverse"),
        ("solver", "cg"),
        ("document_weight", 0),
        ("class_prior", 0.1),
        ("class_prior", [1, 0]),
        ("class_prior", {"a": 0.5, "b": 0.5}),
    ],
)
def test_a_bad_setting_is_named(problem, name, value):
    with pytest.raises(ValueError, match=rf"{name} must"):
        GRADS(**{name: value}).fit(*problem)


def test_one_class_and_no_class(problem):
    X, lone = problem[0], ["a"] + [None] * 29
    with pytest.warns(UserWarning, match="falls back"):
        assert set(GRADS().fit(X, lone).predict(X)) == {"a"}
    assert set(GRADS().fit(X, lone, classes=["b", "a"]).predict(X)) == {"a", "b"}
    with pytest.raises(ValueError, match="Nothing is labelled"):
        GRADS().fit(X)
    assert not GRADS().fit(X, classes=["a", "b"]).word_scores_.any()


def test_more_classes_are_each_learnt_against_the_rest(problem):
    X, y = problem[0], np.array(["a", "b", "c", "a"] + [None] * 26)
    model = GRADS().fit(X, y)
    for column, name in enumerate("abc"):
        alone = GRADS().fit(X, [None if label is None else label == name for label in y])
        assert_allclose(model.decision_function(X)[:, column], alone.decision_function(X))


def test_words_by_name(pets):
    labels = {"cataa": "cat", " Dogab": "dog"}
    pipeline = make_pipeline(TfidfVectorizer(), GRADS())
    pipeline.fit(pets.texts, grads__word_labels=labels, grads__vocabulary=pipeline[0])
    assert pipeline.score(pets.texts, pets.y) > 0.9
    X, words = pipeline[0].transform(pets.texts), pipeline[0].get_feature_names_out()
    for model in (
        GRADS().fit(pd.DataFrame(X.toarray(), columns=words), word_labels=pd.Series(labels)),
        GRADS().fit(X, word_labels=labels, vocabulary=pipeline[0].vocabulary_),
    ):
        assert_allclose(model.word_scores_, pipeline[1].word_scores_)
    with pytest.raises(ValueError, match=r"'cataaa' is not in .* Did you mean 'cataa'"):
        GRADS().fit(X, word_labels={"cataaa": "cat"}, vocabulary=words)
    with pytest.raises(ValueError, match="vocabulary is unknown"):
        GRADS().fit(X, word_labels=labels)
    with pytest.raises(ValueError, match="Cross-validation fits copies"):
        GRADS().fit(X, word_labels=labels, vocabulary=TfidfVectorizer())
    with pytest.raises(ValueError, match="one word for each column"):
        GRADS().fit(X, word_labels=labels, vocabulary=words[1:])


@pytest.mark.parametrize("solver", ["dense", "sparse"])
def test_the_semantic_map_reproduces_the_kernel(problem, solver):
    model = GRADS(solver=solver).fit(*problem)
    points = np.vstack(model.semantic_map())
    assert_allclose(points @ points.T, model.kernel_matrix(), atol=1e-8)
    assert_allclose(np.vstack(model.semantic_map(3)), points[:, :3], atol=1e-6)


def test_the_kernel_serves_another_model(pets):
    model = GRADS().fit(CountVectorizer().fit_transform(pets.texts), pets.y)
    nodes, documents = [0, 1, 2, 119, 118, 117], np.arange(120)
    svm = SVC(kernel="precomputed", C=100).fit(model.kernel_matrix(nodes, nodes), pets.y[nodes])
    assert svm.score(model.kernel_matrix(documents, nodes), pets.y) > 0.9
    with pytest.raises(ValueError, match="rows"):
        model.kernel_matrix([10_000])


def test_a_stored_model_leaves_its_kernel_behind(random_counts):
    X = random_counts(120, 120)
    model = GRADS().fit(X, np.arange(120) % 2)
    stored = pickle.dumps(model)
    assert len(stored) < X.nbytes
    assert_allclose(pickle.loads(stored).kernel_matrix([0]), model.kernel_matrix([0]))


def test_the_ridge_form_floods_the_graph_with_the_commoner_label(pets):
    vectorizer = TfidfVectorizer().fit(pets.texts)
    X = vectorizer.transform(pets.texts)
    labels = {f"cata{end}": "cat" for end in "abcdefgh"} | {"dogaa": "dog"}
    plain, ridge = (
        GRADS(p=1, form=form).fit(X, word_labels=labels, vocabulary=vectorizer).transduction_
        for form in ("pseudo-inverse", "ridge")
    )
    assert np.mean(plain == pets.y) > 0.85
    assert np.mean(ridge == "cat") > 0.95


@pytest.mark.parametrize("prior", ["estimate", [0.9, 0.1], {"dog": 1, "cat": 9}])
def test_a_class_prior_beats_guessing_the_larger_class(topic_corpus, prior):
    train, test = topic_corpus((450, 50)), topic_corpus((450, 50), seed=1)
    vectorizer = TfidfVectorizer().fit(train.texts)
    X, X_test = vectorizer.transform(train.texts), vectorizer.transform(test.texts)
    y = partly(train.y, 100)
    assert GRADS(p=2).fit(X, y).score(X_test, test.y) < 0.9
    model = GRADS(p=2, class_prior=prior).fit(X, y)
    assert model.score(X_test, test.y) > 0.94
    assert np.mean(model.transduction_ == "dog") == pytest.approx(0.1, abs=0.04)


def test_the_estimate_counts_the_members_of_a_small_class_beyond_the_threshold():
    rng = np.random.default_rng(0)
    signs = np.where(rng.random((1, 4000)) < 0.15, 1.0, -1.0)
    scores = signs + 1.3 * rng.standard_normal(signs.shape)
    labelled = scores[:, :1000], signs[:, :1000]
    assert estimate_shares(scores, *labelled, "estimate") == pytest.approx([0.15], abs=0.025)
    assert estimate_shares(scores, *labelled, FIRST_ESTIMATE) < 0.11


def test_the_floor_undoes_the_harm_of_stray_documents(topic_corpus):
    corpus = topic_corpus((150, 150))
    texts = [*corpus.texts, *["hund katze maus igel fuchs"] * 9, "hund katze maus cataa"]
    vectorizer = TfidfVectorizer().fit(texts)
    fit = {"word_labels": {"cataa": "cat", "dogaa": "dog"}, "vocabulary": vectorizer}
    X = vectorizer.transform(texts)
    assert GRADS().fit(X, **fit).score(X[:300], corpus.y) < 0.7
    with pytest.warns(UserWarning, match="spectral gap"):
        floored = GRADS(min_gap=0.3).fit(X, **fit)
    clean = GRADS(min_gap=0.3).fit(X[:300], **fit)
    assert floored.score(X[:300], corpus.y) > clean.score(X[:300], corpus.y) - 0.02
