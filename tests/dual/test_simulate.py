import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import mutual_info_score
from threadpoolctl import threadpool_info, threadpool_limits

import alviz
from alviz import GRADS, Corpus, simulate_dual
from alviz.datasets._corpus import new_vectorizer
from alviz.dual import Oracle
from alviz.dual._simulate import Simulation, known_words, replies
from alviz.dual._split import Split, Stream
from alviz.papers import sindhwani2009 as paper


@pytest.fixture(scope="module")
def split(pets):
    return Split.of(pets, random_state=0)


@pytest.mark.parametrize("word_scheme", ["certainty", "uncertainty"])
def test_a_run_equals_refitting_from_scratch_before_each_query(pets, split, word_scheme):
    options = {"word_scheme": word_scheme, "oracle": Oracle(20), "random_state": 0}
    run = simulate_dual(pets, n_queries=25, p=2, **options)
    texts, words = [pets.texts[row] for row in split.train_rows], list(split.vocabulary)
    vectorizer = new_vectorizer(pets).fit(texts)
    X, test = vectorizer.transform(texts), [pets.texts[row] for row in split.test_rows]
    told = dict(run.starting_words)
    for kind, text, label, accuracy in zip(
        run.kinds, run.texts, run.labels, run.accuracy, strict=False
    ):
        model = GRADS(p=2).fit(X, [told.get(t) for t in texts], [told.get(w) for w in words])
        assert accuracy == model.score(vectorizer.transform(test), pets.y[split.test_rows])
        items, scores = (
            (words, model.word_scores_) if kind == "word" else (texts, model.document_scores_)
        )
        size = {
            item: abs(score) for item, score in zip(items, scores, strict=True) if item not in told
        }
        pick = max if (kind, word_scheme) == ("word", "certainty") else min
        assert text == pick(size, key=size.get)
        told[text] = label
    assert None in run.labels
    assert set(run.kinds) == {"word", "document"}


@pytest.mark.parametrize("interleave", [0, 0.5, 1])
def test_a_run_is_the_papers_interleaving(split, interleave):
    simulation = Simulation(split, n_queries=100, p=2, interleave=interleave, oracle=Oracle(20))
    loop, n, X = simulation.loop, split.n_documents, split.view("tfidf").training.X
    start = np.zeros(sum(X.shape))
    start[list(loop.start)] = 2 * np.array(list(loop.start.values())) - 1
    answers = paper.oracle(X, 2 * split.truth[split.train_rows] - 1, 20)
    K = paper.kernel(paper.laplacian(X), 2)
    printed = paper.interleave(K, start, answers, n, interleave, split.rng(Stream.COINS))
    for _, (node, f) in zip(simulation, printed, strict=False):
        assert loop.answers[-1] == (node, {-1: 0, 0: -1, 1: 1}[answers[node]])
        assert_allclose(np.r_[loop.scores().documents[0], loop.scores().words[0]], f, atol=1e-8)
    assert len(loop.answers) == 100


def test_runs_that_share_a_split_equal_separate_runs(pets, split):
    for options in (
        {"interleave": 0.3},
        {"p": 2, "word_scheme": "variance", "document_scheme": "variance"},
        {"p": 2, "word_scheme": "variance", "n_starting_words": 2},
        {"model": "dualist", "word_scheme": "random", "document_scheme": "random"},
        {"oracle": Oracle(error_rate=0.2, dont_know_rate=0.2), "interleave": "auto"},
    ):
        shared = Simulation(split, n_queries=20, **options).run()
        alone = simulate_dual(pets, n_queries=20, random_state=0, **options)
        assert shared.to_frame().equals(alone.to_frame())
    assert simulate_dual(pets, random_state=1).texts != simulate_dual(pets, random_state=0).texts


def test_the_sparse_path_asks_the_same_questions(split):
    dense, sparse = (
        Simulation(split, n_queries=30, model=GRADS(solver=solver)).run()
        for solver in ("dense", "sparse")
    )
    assert dense.to_frame().equals(sparse.to_frame())


def test_a_run_can_be_stepped(split):
    simulation = Simulation(split, n_queries=9)
    first = next(iter(simulation))
    early = simulation.result()
    assert simulation.run().texts == Simulation(split, n_queries=9).run().texts
    assert early.accuracy.tolist()[1:] == [first]


def test_costs_and_the_record(split):
    run = Simulation(split, n_queries=40, word_cost=0.25, document_cost=2, oracle=Oracle(10)).run()
    is_word = np.array(run.kinds) == "word"
    assert_allclose(run.cost, np.r_[0, np.cumsum(np.where(is_word, 0.25, 2))])
    assert_allclose(run.cost_at(word_cost=1), np.arange(41))
    assert (len(run.word_hits), run.word_hits.sum()) == (is_word.sum(), 4)
    assert sorted(label for _, label in run.starting_words) == ["cat"] * 3 + ["dog"] * 3
    with pytest.raises(ValueError, match="read-only"):
        run.accuracy[0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.cost = None


def test_interleave_is_the_chance_of_a_document(split):
    for chance in (0, 0.2, 0.8, 1):
        kinds = Simulation(split, n_queries=80, interleave=chance).run().kinds
        assert kinds.count("document") / 80 == pytest.approx(chance, abs=0.12 * (0 < chance < 1))


def test_a_budget_is_never_exceeded(split):
    assert len(Simulation(split, budget=10, interleave=0).run().kinds) == 50
    short, long = (Simulation(split, budget=budget).run() for budget in (12.5, 60))
    assert short.cost[-1] <= 12.5 < long.cost[len(short.cost)]
    assert long.texts[: len(short.texts)] == short.texts
    assert len(Simulation(split, budget=60, n_queries=3).run().kinds) == 3


@pytest.mark.parametrize(
    ("interleave", "word_scheme", "document_scheme"),
    [(0, "certainty", "random"), (1, "oracle", "variance"), ("auto", "variance", "uncertainty")],
)
def test_everything_but_the_test_rows_is_asked_once(
    split, interleave, word_scheme, document_scheme
):
    schemes = {"word_scheme": word_scheme, "document_scheme": document_scheme}
    run = Simulation(split, n_queries=999, interleave=interleave, **schemes).run()
    expected = [*split.vocabulary, *(split.corpus.texts[row] for row in split.train_rows)]
    assert sorted([*run.texts, *dict(run.starting_words)]) == sorted(expected)


def test_test_rows_influence_nothing_but_the_accuracy(pets):
    rows = np.arange(0, 120, 4)
    texts, y = np.array(pets.texts, dtype=object), pets.y.copy()
    texts[rows], y[rows] = "leak cataa anyaa", y[rows[::-1]]
    before, after = (
        simulate_dual(corpus, test_size=rows, n_queries=170, random_state=0)
        for corpus in (pets, Corpus(texts, y))
    )
    assert (before.texts, before.labels) == (after.texts, after.labels)


@pytest.mark.parametrize("weighting", ["tfidf", "counts"])
def test_reading_texts_once_equals_fitting_the_vectoriser(pets, weighting):
    split = Split.of(pets, max_words=40, random_state=3)
    train, test = (
        [pets.texts[row] for row in rows] for rows in (split.train_rows, split.test_rows)
    )
    fitted, view = (
        new_vectorizer(pets, max_words=40, weighting=weighting).fit(train),
        split.view(weighting),
    )
    assert_array_equal(view.training.X.toarray(), fitted.transform(train).toarray())
    assert_array_equal(view.test.toarray(), fitted.transform(test).toarray())
    assert_array_equal(view.vectorizer.transform(test).toarray(), view.test.toarray())


def test_a_users_own_vectoriser_is_used(pets):
    corpus = Corpus(pets.texts, pets.y, vectorizer=CountVectorizer(ngram_range=(2, 2), min_df=2))
    assert " " in simulate_dual(corpus, interleave=0, n_queries=1, random_state=0).texts[0]


def test_splits_keep_the_class_shares(topic_corpus):
    split = Split.of(topic_corpus((80, 32, 8)), random_state=0)
    assert np.bincount(split.truth[split.test_rows]).tolist() == [20, 8, 2]


def test_the_oracles_know_the_words_of_highest_gain(split):
    present, y = split.view("counts").training.X.toarray() > 0, split.truth[split.train_rows]
    gain = np.array([mutual_info_score(y, column) for column in present.T])
    codes = known_words(Oracle(12), split)
    assert np.sum(codes >= 0) == 12
    assert gain[codes >= 0].min() >= gain[codes < 0].max()
    for column in np.flatnonzero(codes >= 0):
        assert split.vocabulary[column][:3] == split.classes[codes[column]]
    known = known_words(Oracle(12, rule="threshold"), split) >= 0
    assert_array_equal(known, gain >= np.sort(gain)[-24:].mean())
    assert_allclose(gain[split.words_by_gain[:9]], np.sort(gain)[:-10:-1])
    run = Simulation(
        split, word_scheme="oracle", interleave=0, n_starting_words=0, n_queries=9
    ).run()
    assert_allclose([gain[split.columns[word]] for word in run.texts], np.sort(gain)[:-10:-1])


def test_noise_comes_at_the_stated_rates(topic_corpus):
    split = Split.of(topic_corpus((400, 400, 400)), random_state=0)
    clean = replies(Oracle(45), split)
    noisy = replies(Oracle(45, error_rate=0.2, dont_know_rate=0.3), split)
    assert (noisy[clean < 0] < 0).all()
    assert np.mean(noisy[clean >= 0] < 0) == pytest.approx(0.3, abs=0.04)
    assert np.mean((noisy != clean)[noisy >= 0]) == pytest.approx(0.2, abs=0.04)


def test_auto_follows_the_costs_and_the_answers(split):
    def kinds(**options):
        return Simulation(split, interleave="auto", n_queries=40, **options).run().kinds

    assert set(kinds()) == {"word"}
    assert set(kinds(word_cost=3)) == set(kinds(model="rls")) == {"document"}
    # Nothing is known beyond the start: 2 · 1 / (misses + 2) falls below 0.2 after nine misses.
    assert kinds(oracle=Oracle(6))[:10] == ("word",) * 9 + ("document",)
    assert 0 < kinds(oracle=Oracle(6))[10:].count("word") < 8


def test_the_loop_fits_on_one_thread_and_then_lifts_the_limit(split):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watched(GRADS):
        def _learner(self, *arguments):
            learn = super()._learner(*arguments)
            return lambda *labels: (during.append(threads()), learn(*labels))[1]

    during = []
    with threadpool_limits(2):
        before = threads()
        Simulation(split, model=Watched(), n_queries=2, interleave=1).run()
        assert (during, threads()) == ([{1}] * 3, before)


def test_a_model_instance_is_left_alone(pets):
    model = GRADS(p=2)
    simulate_dual(pets, model=model, p=1, n_queries=3)
    assert vars(model) == vars(GRADS(p=2))


@pytest.mark.parametrize(
    "options",
    [
        {"document_scheme": "certainty"},
        {"word_scheme": "best"},
        {"interleave": 1.5},
        {"interleave": "always"},
        {"model": "svm"},
        {"model": CountVectorizer()},
        {"p": 2, "model": "rls"},
        {"oracle": "noisy"},
        {"budget": -1},
        {"n_queries": 2.5},
        {"word_cost": -1},
        {"test_size": 0},
        {"test_size": 1.0},
        {"max_words": 0},
        {"random_state": -1},
    ],
)
def test_a_bad_option_is_named(pets, options):
    with pytest.raises(ValueError, match=rf"^{next(iter(options))} "):
        simulate_dual(pets, **options)


def test_a_simulation_needs_true_labels(pets):
    with pytest.raises(ValueError, match="LabelingSession"):
        simulate_dual(Corpus(pets.texts))


@pytest.mark.paper_data
def test_the_robust_model_copes_with_real_classes_at_90_to_10():
    corpus = alviz.load_corpus("baseball-hockey")
    larger, smaller = (np.flatnonzero(corpus.y == name) for name in np.unique(corpus.y))
    rows = np.r_[larger, smaller[: len(larger) // 9]]
    skewed = Corpus([corpus.texts[row] for row in rows], corpus.y[rows])
    assert simulate_dual(skewed, model="robust", random_state=0).accuracy[-1] > 0.93
