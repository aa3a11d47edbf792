import pickle
import subprocess
import sys
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.model_selection import cross_val_score

import alviz
from alviz.dual import ProbitGRADS, SemanticGRADS, _meaning
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy
from alviz.dual._split import Split

TICKETS = {
    "I was charged twice this month": "billing",
    "The invoice shows the wrong amount": "billing",
    "Please refund my last payment": "billing",
    "My parcel has not arrived": "delivery",
    "The courier left the box next door": "delivery",
    "When will you ship my order": "delivery",
    "I forgot my password": "logging_in",
    "The site rejects my username": "logging_in",
    "I am locked out of my account": "logging_in",
}


def hashed(texts):
    """An encoder that counts the words' first three letters, in 8 bins."""
    bins = ([zlib.crc32(word[:3].encode()) % 8 for word in text.split()] for text in texts)
    return np.array([np.bincount(each, minlength=8) for each in bins])


def junk(texts):
    return [np.random.default_rng(zlib.crc32(text.encode())).normal(size=64) for text in texts]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def labelled_loop(corpus, encoder, n_documents, words=("aa", "ab")):
    split = Split.of(corpus, random_state=0)
    loop = Loop(split, SemanticGRADS(encoder), Policy(), {})
    for code, name in enumerate(split.classes):
        for ending in words:
            loop.tell(split.n_documents + split.columns[name + ending], code)
    for row in np.random.default_rng(0).permutation(split.n_documents)[:n_documents]:
        loop.tell(int(row), int(split.truth[split.train_rows[row]]))
    return loop


@pytest.mark.parametrize("sizes", [(20, 12), (12, 12, 8)])
@pytest.mark.parametrize("encoder", [hashed, junk, None])
def test_the_fit_is_the_mode_of_the_dense_model(topic_corpus, monkeypatch, sizes, encoder):
    monkeypatch.setattr(_meaning, "TOLERANCE", 1e-9)
    loop = labelled_loop(topic_corpus(sizes), encoder, 10)
    split, n, C = loop.split, loop.split.n_documents, len(sizes)
    nodes, codes = loop.settled()
    J, rows, y = nodes[nodes >= n] - n, nodes[nodes < n], codes[nodes < n]
    members = np.eye(C)[codes[nodes >= n]]

    kernel = ProbitGRADS()._kernel(loop.view.training)
    X, K = kernel.documents.toarray(), kernel.times(np.eye(len(split.vocabulary)))
    word_variance, scale = np.diag(K).mean(), np.diag(X @ K @ X.T).mean()
    gain = K[:, J] @ np.linalg.inv(K[np.ix_(J, J)] + 0.1 * word_variance * np.eye(len(J)))
    by_words = X @ gain @ (members - 1 / C) * 16 * np.sqrt(word_variance / scale)
    centred = X - X.mean(axis=0)
    prior = _meaning.GRAPH_VARIANCE * centred @ (K - gain @ K[J]) @ centred.T / scale
    trust, by_meaning = 0, 0 * by_words
    if encoder:
        E = unit(encoder([split.text(node) for node in range(n)]))
        words = unit(encoder([split.vocabulary[column] for column in J]))
        centres = unit(unit(encoder(split.classes)) + members.T @ words)
        by_meaning = E @ (centres - centres.mean(axis=0)).T
        r = np.corrcoef(*((m - m.mean(axis=0)).ravel() for m in (by_words, by_meaning)))[0, 1]
        trust = np.clip(r / _meaning.FULL_AGREEMENT, 0, 1) ** 2
        by_meaning -= _meaning.CENTRING * by_meaning.mean(axis=0)
        Z = (E - E.mean(axis=0)) / np.sqrt(E.var(axis=0).sum())
        prior = (1 - trust / 2) * prior + _meaning.MEANING_VARIANCE * trust * Z @ Z.T
    values, vectors = np.linalg.eigh(prior + (len(rows) / 100) ** 2)
    root = vectors * np.sqrt(values.clip(0))

    def scores(z):
        a, b = 1 + z[:2] * [_meaning.WORDS_DOUBT, _meaning.MEANING_DOUBT]
        means = a * _meaning.WORDS_FACTOR * (1 - trust / 2) * by_words
        means += b * _meaning.MEANING_FACTOR * trust * by_meaning
        return means + root @ z[2:].reshape(n, C)

    def loss(z):
        return z @ z / 2 - log_softmax(scores(z)[rows], axis=1)[np.arange(len(y)), y].sum()

    mode = minimize(loss, np.zeros(2 + n * C)).x  # with gradients by finite differences
    assert loop.scores().trust == pytest.approx(trust, abs=1e-5)
    assert_allclose(loop.probabilities()[split.train_rows], softmax(scores(mode), 1), atol=2e-4)


def test_the_order_of_the_answers_does_not_matter(pets):
    one, other = (labelled_loop(pets, hashed, 30) for _ in range(2))
    other.answers.reverse()
    for count in (5, 20):
        other.scores(count)
    assert_array_equal(one.row_scores(), other.row_scores())


def test_many_words_count_for_less_each(pets, monkeypatch):
    endings = "aa", "ab", "ac", "ad", "ae", "af"
    crowded = labelled_loop(pets, None, 0, endings).row_scores()
    monkeypatch.setattr(_meaning, "CROWDING", 0)
    assert_allclose(crowded * 3**0.4, labelled_loop(pets, None, 0, endings).row_scores())


def test_a_junk_encoder_is_not_trusted(topic_corpus):
    corpus = topic_corpus((200, 200))
    good, bad, none = (labelled_loop(corpus, encoder, 0) for encoder in (hashed, junk, None))
    assert bad.scores().trust < 0.1 < 0.9 < good.scores().trust
    assert bad.accuracy() == pytest.approx(none.accuracy(), abs=0.02)


@pytest.mark.parametrize("model", [SemanticGRADS(hashed), ProbitGRADS(), alviz.GRADS(p=2)])
def test_a_left_out_label_is_judged_by_a_fit_without_it(pets, model):
    answers = labelled_loop(pets, None, 8).answers
    slip, code = answers[-1]
    loop = Loop(Split.of(pets, random_state=0), model, Policy(), {})
    loop.answers = [*answers[:-1], (slip, 1 - code)]
    documents, chances = loop.left_out()
    of_label = chances[np.arange(8), [dict(loop.answers)[node] for node in documents]]
    assert documents[of_label.argmin()] == slip
    if (without := loop.probabilities(len(answers) - 1)) is not None:
        assert_allclose(chances[of_label.argmin()], without[loop.split.train_rows[slip]])


def test_the_classes_names_alone_classify_with_the_real_encoder():
    model = SemanticGRADS().fit(list(TICKETS), classes=sorted(set(TICKETS.values())))
    assert model.transduction_.tolist() == list(TICKETS.values())
    assert model.predict(iter(["Where is the package?"])).tolist() == ["delivery"]


def test_the_english_encoder_is_trusted_less_in_another_language():
    german = ["Mein Paket ist nicht angekommen", "Die Rechnung nennt den falschen Betrag"]
    assert SemanticGRADS().fit(german, classes=["Lieferung", "Rechnung"]).trust_ == 0.3
    assert SemanticGRADS().fit(list(TICKETS), classes=["delivery", "billing"]).trust_ == 1


def test_names_that_are_codes_say_nothing():
    model = SemanticGRADS().fit(list(TICKETS), classes=["A", "B", "c_3"])
    assert_allclose(model.predict_proba(list(TICKETS)), 1 / 3)


def test_fit_gives_the_loops_model(pets):
    loop = labelled_loop(pets, hashed, 12)
    split, told = loop.split, {node: loop.split.classes[code] for node, code in loop.answers}
    texts = [split.text(node) for node in range(split.n_documents)]
    words = {split.text(node).upper(): told[node] for node in told if node >= len(texts)}
    model = SemanticGRADS(hashed).fit(texts, [told.get(row) for row in range(len(texts))], words)
    assert_allclose(model.predict_proba(pets.texts), loop.probabilities(), atol=1e-5)
    assert cross_val_score(SemanticGRADS(hashed), list(pets.texts), pets.y, cv=2).min() > 0.9


@pytest.mark.parametrize("encoder", [hashed, None])
@pytest.mark.parametrize("texts", [["cat"], ["cat dog"] * 3, ["cat", "", "the", "dog"]])
def test_odd_corpora_give_finite_probabilities(encoder, texts):
    y = ["cat"] + [None] * (len(texts) - 1)
    model = SemanticGRADS(encoder).fit(texts, y, {"cat": "cat"}, classes=["cat", "dog"])
    assert_allclose(model.predict_proba([*texts, "", "unknown"]).sum(axis=1), 1)
    assert model.predict([]).shape == (0,)


@pytest.mark.slow
def test_a_pickled_pipeline_predicts_in_a_new_process(tmp_path):
    corpus = alviz.Corpus(list(TICKETS), list(TICKETS.values()))
    loop = Loop(Split.of(corpus, random_state=0), SemanticGRADS(), Policy(), {0: 0})
    stored = pickle.dumps(loop.pipeline())
    assert len(stored) < 100_000  # it names the encoder, and does not hold it
    program = (
        "import pickle, sys; pipeline = pickle.load(sys.stdin.buffer); "
        f"pickle.dump(pipeline.predict_proba({list(TICKETS)}), sys.stdout.buffer)"
    )
    done = subprocess.run([sys.executable, "-c", program], input=stored, capture_output=True)
    assert done.stderr == b""
    assert_allclose(pickle.loads(done.stdout), loop.probabilities(), atol=1e-5)
