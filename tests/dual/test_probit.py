"""ProbitGRADS against a dense Gaussian process, and its cheap updates against starting afresh."""

import itertools
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, linalg, stats
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn.feature_extraction.text import TfidfVectorizer

from alviz import simulate_dual
from alviz.dual import GRADS, ProbitGRADS, _posterior
from alviz.dual._catalogue import describe_model, restore_model
from alviz.dual._class_prior import FIRST_ESTIMATE
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy, worths
from alviz.dual._probit import _log_chances_against_all
from alviz.dual._simulate import Simulation
from alviz.dual._split import Split
from alviz.dual._training import Training
from alviz.papers import sindhwani2009 as paper

N, D = 30, 14


def dense_prior(X, p=3, floor=0.3, smoothing=1):
    """Return the kernel over all nodes, from a whole eigendecomposition of the Laplacian."""
    (n, d), word_degrees = X.shape, X.sum(axis=0)
    edges = X / np.sqrt(np.outer(X.sum(axis=1), word_degrees + smoothing * word_degrees.mean()))
    values, vectors = np.linalg.eigh(np.block([[np.eye(n), -edges], [-edges.T, np.eye(d)]]))
    values[0], values[-1] = values[1], values[-2]  # the intercept, and its mirror image
    words, rows = vectors[n:], np.vstack([edges, np.eye(d)])
    return rows @ (words / np.maximum(values, floor) ** p @ words.T) @ rows.T


def moments_after_a_sign(mean, variance, noise, sign):
    """Integrate the exact posterior of one score numerically."""
    f = mean + np.sqrt(variance) * np.linspace(-12, 12, 2001)
    density = stats.norm.pdf(f, mean, np.sqrt(variance)) * stats.norm.cdf(sign * f / np.sqrt(noise))
    total, first, second = (integrate.trapezoid(density * f**k, f) for k in range(3))
    return first / total, second / total - (first / total) ** 2


def make_posterior(X, n_classes):
    return ProbitGRADS()._posterior(Training(X), n_classes)


def random_labels(n_classes, count, seed=0):
    rng = np.random.default_rng(seed)
    return rng.permutation(N + D)[:count], rng.integers(n_classes, size=count)


@pytest.mark.parametrize("shape", [(N, D), (11, 26)])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("smoothing", [0, 1])
def test_words_alone_are_gaussian_process_regression(random_counts, shape, n_classes, smoothing):
    X, (n, d) = random_counts(*shape), shape
    K, codes = dense_prior(X, smoothing=smoothing), np.arange(5) % n_classes
    S, k = n + np.arange(5), np.diag(K)[n:].mean()
    t = 16 * np.sqrt(k) * (np.eye(n_classes)[codes] - 1 / n_classes)
    f = K[:, S] @ np.linalg.solve(K[np.ix_(S, S)] + 0.1 * k * np.eye(5), t)
    model = ProbitGRADS(smoothing=smoothing).fit(X, word_labels=[*codes] + [None] * (d - 5))
    found = np.concatenate([model.document_scores_, model.word_scores_])
    assert_allclose(found, f[:, 1] if n_classes == 2 else f, atol=1e-8)


def test_without_smoothing_the_graph_is_the_papers(matrix):
    kernel = ProbitGRADS(smoothing=0)._kernel(Training(matrix))
    assert_allclose(kernel.documents.toarray(), paper.normalize(matrix))


def test_every_update_matches_the_moments_of_the_exact_posterior(random_counts):
    X, (nodes, codes) = random_counts(N, D), random_labels(2, 25)
    P, f = dense_prior(X), np.zeros(N + D)
    k, noise = np.diag(P)[N:].mean(), 0.3 * np.diag(P)[:N].mean()
    posterior = make_posterior(X, 2)
    for count, (i, sign) in enumerate(zip(nodes, 2 * codes - 1, strict=True), 1):
        if i < N:
            mean, variance = moments_after_a_sign(f[i], P[i, i], noise, sign)
        else:
            variance = 1 / (1 / P[i, i] + 1 / (0.1 * k))
            mean = variance * (f[i] / P[i, i] + 8 * sign * np.sqrt(k) / (0.1 * k))
        slope = P[i] / P[i, i]  # of every other score on this one
        f, P = f + slope * (mean - f[i]), P + np.outer(slope, slope) * (variance - P[i, i])
        _, words, documents = posterior.mean(nodes[:count], codes[:count])
        assert_allclose(np.r_[documents[0], words[0]], f, atol=1e-7)
    assert_allclose(posterior.variances(posterior.kernel.nodes, nodes, codes), np.diag(P))


def test_a_probability_follows_from_the_score_in_standard_deviations(random_counts):
    X = random_counts(N, D)
    K, S = dense_prior(X), [N, N + 1]
    k, noise = np.diag(K)[N:].mean(), 0.3 * np.diag(K)[:N].mean()
    gain = K[:N, S] @ np.linalg.inv(K[np.ix_(S, S)] + 0.1 * k * np.eye(2))
    mean, variance = gain @ [-8, 8] * np.sqrt(k), np.diag(K[:N, :N] - gain @ K[S, :N])
    model = ProbitGRADS().fit(X, word_labels=[0, 1] + [None] * (D - 2))
    assert_allclose(model.predict_proba(X)[:, 1], expit(4.4 * mean / np.sqrt(variance + noise)))
    model.set_params(edition=1)
    assert_allclose(model.predict_proba(X)[:, 1], stats.norm.sf(0, mean, np.sqrt(variance + noise)))


@pytest.mark.parametrize("n_documents", [0, 10, 100])
def test_the_first_documents_are_held_back_and_the_intercept_most(random_counts, n_documents):
    X, words = random_counts(120, D), [0, 1] + [None] * (D - 2)
    y = [1] * n_documents + [None] * (120 - n_documents)
    start = ProbitGRADS().fit(X, None, words).document_scores_
    unchecked = ProbitGRADS(edition=1).fit(X, y, words).document_scores_ - start
    model, share = ProbitGRADS().fit(X, y, words), n_documents / 100
    expected = share**0.7 * (unchecked - (1 - share**2) * unchecked.mean())
    assert_allclose(model.document_scores_ - start, expected, atol=1e-10)
    assert_array_equal(model.predict(X), model.transduction_)


@pytest.mark.parametrize("model", [ProbitGRADS(), GRADS(class_prior="estimate")])
def test_a_journal_that_names_no_edition_has_the_first(model):
    described = describe_model(model, np.arange(2))
    assert restore_model(described).get_params() == model.get_params()
    del described["edition"]
    changed = restore_model(described).get_params().items() - model.get_params().items()
    assert changed in ({("edition", 1)}, {("class_prior", FIRST_ESTIMATE)})


def test_a_document_moves_its_class_and_its_strongest_rival_only(random_counts):
    X, words = random_counts(N, D), [0, 1, 2, 3] + [None] * (D - 4)
    before = ProbitGRADS().fit(X, word_labels=words).document_scores_
    worst, *others, rival = np.argsort(before[0])
    shift = ProbitGRADS().fit(X, [worst] + [None] * (N - 1), words).document_scores_ - before
    assert shift[0, worst] > 0
    assert_allclose(shift[:, rival], -shift[:, worst])
    assert_allclose(shift[:, others], 0, atol=1e-12)


@pytest.mark.parametrize("room", [2000, 9])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_mean_is_the_same_whatever_came_before(random_counts, monkeypatch, n_classes, room):
    monkeypatch.setattr(_posterior, "_MAX_DIRECTIONS", room)
    monkeypatch.setattr(_posterior, "_LABELS_AT_ONCE", 7)
    X, (nodes, codes) = random_counts(N, D), random_labels(n_classes, 30)
    used, changed = make_posterior(X, n_classes), codes.copy()
    changed[[4, 20]] = (codes[[4, 20]] + 1) % n_classes
    for count, labels in itertools.product([30, 29, 3, 22, 23, 0, 12, 30], [codes, changed]):
        one_by_one = make_posterior(X, n_classes)
        expected = [one_by_one.mean(nodes[:i], labels[:i]) for i in range(count + 1)][-1]
        for size in (count, count // 2, count):
            found = used.mean(nodes[:size], labels[:size])
        assert_allclose(found.words, expected.words, atol=1e-10)
        assert_allclose(found.documents, expected.documents, atol=1e-10)


def test_an_interrupt_on_any_line_of_an_update_does_no_harm(random_counts):
    X, old, (nodes, codes) = random_counts(N, D), random_labels(3, 6), random_labels(3, 3, seed=1)
    new = np.r_[old[0][:3], nodes], np.r_[old[1][:3], codes]
    posterior = make_posterior(X, 3)
    expected = [posterior.mean(*labels).words for labels in (new, old)]
    for stop in itertools.count():
        lines = itertools.count()

        def trace(frame, event, _, stop=stop, lines=lines):
            if event == "line" and next(lines) == stop:
                raise KeyboardInterrupt
            return trace if frame.f_code.co_filename == _posterior.__file__ else None

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            posterior.mean(*new)
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(earlier)
        assert_allclose(posterior.mean(*old).words, expected[1], atol=1e-10)
    assert stop > 50
    assert_allclose(posterior.mean(*new).words, expected[0], atol=1e-10)


def test_a_few_singular_vectors_serve_for_the_kernel(topic_corpus):
    X = TfidfVectorizer().fit_transform(topic_corpus((80, 80, 80)).texts).toarray()
    kernel, exact = ProbitGRADS(n_components=40)._kernel(Training(X)), dense_prior(X)
    found = np.column_stack([kernel.column(node) for node in range(len(exact))])
    assert np.linalg.norm(found - exact) < 0.05 * np.linalg.norm(exact)


def test_the_variance_scheme_ranks_as_the_paper_does_on_this_kernel(random_counts):
    X = random_counts(N, D)
    training, K = Training(X), dense_prior(X)
    for side in (training.graph.words, training.graph.documents):
        ranking, is_open = ProbitGRADS()._design(training, side), np.ones(N + D, dtype=bool)
        for node in itertools.islice(paper.design(K, range(side.start, side.stop), N), 8):
            assert side.start + ranking.first(is_open[side]) == node
            is_open[node] = False
    assert_allclose(ProbitGRADS()._kernel(training).diagonal, np.diag(K))  # left as it was


def test_odd_graphs_give_finite_probabilities(matrix):
    model = ProbitGRADS().fit(matrix, [0, 1] + [None] * (len(matrix) - 2))
    assert_allclose(model.predict_proba(matrix).sum(axis=1), 1)
    assert not model.word_scores_[matrix.sum(axis=0) == 0].any()


def test_the_intercept_learns_unequal_classes(topic_corpus):
    train, test = topic_corpus((450, 50)), topic_corpus((450, 50), seed=1)
    vectorizer = TfidfVectorizer().fit(train.texts)
    y = np.where(np.arange(500) % 4, None, train.y)
    model = ProbitGRADS().fit(vectorizer.transform(train.texts), y)
    assert model.score(vectorizer.transform(test.texts), test.y) > 0.94


def test_stray_documents_do_not_take_over(topic_corpus):
    corpus = topic_corpus((150, 150))
    texts = [*corpus.texts, *["hund katze maus igel fuchs"] * 9, "hund katze maus cataa"]
    vectorizer = TfidfVectorizer().fit(texts)
    fit = {"word_labels": {"cataa": "cat", "dogaa": "dog"}, "vocabulary": vectorizer}
    X = vectorizer.transform(texts)
    clean, mixed = (
        ProbitGRADS().fit(rows, **fit).score(X[:300], corpus.y) for rows in (X[:300], X)
    )
    assert mixed > clean - 0.03


def test_a_stored_model_leaves_its_posterior_behind(random_counts):
    X = random_counts(120, 120)
    model = ProbitGRADS().fit(X, np.arange(120) % 3)
    stored = pickle.dumps(model)
    assert len(stored) < X.nbytes
    assert_allclose(pickle.loads(stored).predict_proba(X), model.predict_proba(X))


def test_the_loop_and_fit_agree_on_labels_given_at_the_start(pets):
    split = Split.of(pets, random_state=0)
    X, n = split.view("tfidf").training.X, split.n_documents
    y = [code if row % 3 else None for row, code in enumerate(split.truth[split.train_rows])]
    z = [0, 1] + [None] * (X.shape[1] - 2)
    start = {node: code for node, code in reversed([*enumerate(y + z)]) if code is not None}
    loop = Loop(split, ProbitGRADS(), Policy(), start)
    model, expected = loop.fitted_model(), ProbitGRADS().fit(X, y, z).predict_proba(X)
    assert_allclose(model.predict_proba(X), expected)
    loop.tell(n + 5, 1)
    assert not np.allclose(loop.fitted_model().predict_proba(X), expected)
    assert_allclose(model.predict_proba(X), expected)


def test_the_document_asked_about_is_the_fewest_prior_deviations_from_the_boundary(pets):
    split = Split.of(pets, random_state=0)
    loop = Simulation(split, model="probit", interleave=1).loop
    variances = np.diag(dense_prior(split.view("tfidf").training.X.toarray()))[: split.n_documents]
    assert loop.ask() == np.argmin(np.abs(loop.scores().documents[0]) / np.sqrt(variances))


def test_no_large_dense_eigendecomposition_is_made(pets, monkeypatch):
    for module in (linalg, np.linalg):
        monkeypatch.setattr(module, "eigh", lambda *_, **__: pytest.fail("eigh was called"))
    run = simulate_dual(pets, model="probit", n_starting_words=0, n_queries=60, random_state=0)
    assert run.accuracy[-1] > 0.8


@pytest.mark.parametrize("name", ["p", "min_gap", "smoothing", "word_strength", "n_components"])
def test_a_bad_setting_is_named(random_counts, name):
    with pytest.raises(ValueError, match=rf"{name} must"):
        ProbitGRADS(**{name: -1 if name == "smoothing" else 0}).fit(
            random_counts(N, D), np.arange(N) % 2
        )


def test_a_labels_worth_is_its_expected_fall_in_variance_near_the_boundary(random_counts):
    X, (nodes, codes) = random_counts(N, D), random_labels(2, 12)
    document, word = (min(set(side) - set(nodes)) for side in (range(N), range(N, N + D)))
    fresh = make_posterior(X, 2)
    rows = fresh.kernel.nodes[:N]
    before, mean = fresh.variances(rows, nodes, codes), fresh.mean(nodes, codes).documents[0]
    spread = np.sqrt(before + fresh.document_noise)

    def gain(node, code):
        after = fresh.variances(rows, np.append(nodes, node), np.append(codes, code))
        return np.sqrt(2 * np.pi) * stats.norm.pdf(0, mean, spread) @ (before - after)

    positive = stats.norm.sf(0, mean[document], spread[document])
    expected = positive * gain(document, 1) + (1 - positive) * gain(document, 0), 16 * gain(word, 0)
    assert_allclose(worths(make_posterior(X, 2), nodes, codes, document, word), expected)


@pytest.mark.parametrize("room", [2000, 9])
def test_the_documents_variances_are_the_same_whatever_came_before(
    random_counts, monkeypatch, room
):
    monkeypatch.setattr(_posterior, "_MAX_DIRECTIONS", room)
    X, (nodes, codes) = random_counts(N, D), random_labels(3, 30)
    used = make_posterior(X, 3)
    rows = used.kernel.documents
    for labels, count in itertools.product([codes, (codes + 1) % 3], [5, 6, 20, 19, 0, 30, 4]):
        expected = make_posterior(X, 3).variances(rows, nodes[:count], labels[:count])
        assert_allclose(used.document_variances(nodes[:count], labels[:count]), expected)


@pytest.mark.parametrize("sizes", [(60, 60), (50, 40, 30)])
def test_auto_buys_more_words_the_cheaper_they_are(topic_corpus, sizes):
    split = Split.of(topic_corpus(sizes), random_state=0)
    options = {"model": "probit", "interleave": "auto", "n_queries": 30}
    free, usual, dear = (
        list(Simulation(split, word_cost=cost, **options).run().kinds).count("word")
        for cost in (0, 0.2, 1e6)
    )
    assert 30 == free > usual > dear == 0


def test_auto_asks_the_same_after_resuming_from_no_labels(topic_corpus):
    split, policy = Split.of(topic_corpus((50, 40, 30)), random_state=0), Policy(interleave="auto")
    simulation = Simulation(split, model="probit", interleave="auto", n_queries=25, start={})
    simulation.run()
    for count, (node, _) in enumerate(simulation.loop.answers):
        resumed = Loop(split, ProbitGRADS(), policy, {})
        resumed.answers = simulation.loop.answers[:count]
        assert resumed.ask() == node


@pytest.mark.parametrize("spread", [0.01, 1, 8])
def test_the_chances_among_many_classes_are_those_of_every_pair(spread):
    scores = np.random.default_rng(0).normal(scale=spread, size=(200, 40))
    exact = norm.logcdf((scores[:, None] - scores) / 2).sum(axis=1)
    found = _log_chances_against_all(scores)
    np.testing.assert_allclose(softmax(found, axis=0), softmax(exact, axis=0), atol=1e-6)
