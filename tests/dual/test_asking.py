"""The rules that are not the paper's: turns, copies, and words beyond the vocabulary."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from alviz import Corpus, simulate_dual
from alviz.dual import Oracle
from alviz.dual._catalogue import MODELS, make_model
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy, next_class
from alviz.dual._simulate import Simulation
from alviz.dual._split import Split


@pytest.mark.parametrize("model", ["grads", "probit"])
@pytest.mark.parametrize("sizes", [(90, 30), (90, 40, 30)])
def test_turns_keep_the_classes_level(topic_corpus, model, sizes):
    options = {"interleave": 0, "n_queries": 18, "oracle": Oracle(15 * len(sizes))}
    run = simulate_dual(
        topic_corpus(sizes), model=model, word_scheme="turns", random_state=0, **options
    )
    counts = [run.labels.count(name) for name in ("cat", "dog", "eel")[: len(sizes)]]
    assert min(counts) >= max(max(counts) - 1, 5)


def test_a_class_with_no_more_words_gives_way_after_ten_questions():
    turns = [next_class([0, 1, 1, 2, 2], [-1] * misses, 3) for misses in range(14)]
    assert turns == [0] * 11 + [1, 2, 0]


def test_copies_of_a_labelled_document_come_last(pets):
    split = Split.of(Corpus(pets.texts[50:70] * 3, np.tile(pets.y[50:70], 3)), random_state=0)
    loop = Loop(split, make_model("probit"), Policy(interleave=1), {}, skip_copies=True)
    distinct = {split.text(node) for node in range(split.n_documents)}
    for _ in distinct:
        loop.tell(node := loop.ask(), int(split.truth[split.train_rows[node]]))
    assert {split.text(node) for node, _ in loop.answers} == distinct


@pytest.mark.parametrize("name", MODELS)
def test_the_loop_predicts_every_row_as_the_fitted_model_does(topic_corpus, name):
    split = Split.of(topic_corpus((30, 30, 30)), random_state=0)
    simulation = Simulation(split, model=name, n_queries=12)
    simulation.run()
    loop = simulation.loop
    pipeline, texts = loop.pipeline(), split.corpus.texts
    assert_array_equal(split.classes[loop.predicted()], pipeline.predict(texts))
    if hasattr(pipeline, "predict_proba"):
        assert_allclose(loop.probabilities(), pipeline.predict_proba(texts), atol=1e-5)
    else:
        assert loop.probabilities() is None
        assert_allclose(loop.row_scores().T, pipeline.decision_function(texts), atol=1e-10)
    code, parts, rest = loop.explain(texts[0])
    assert {word for word, _ in parts} == set(texts[0].split())
    total = sum(size for _, size in parts) + rest
    assert total == pytest.approx(loop.row_scores()[code, 0], abs=1e-4)


def test_any_word_of_any_text_is_admitted(pets):
    texts = ["the Motorcycle", "unseen", *pets.texts[2:]]
    split = Split.of(Corpus(texts, pets.y), max_words=20, test_size=[1, 70], random_state=0)
    assert split.admit(f" {split.vocabulary[3].upper()}") == (split, split.vocabulary[3])
    wider = split
    for word, n_training_rows in (("MOTORCYCLE", 1), ("the", 1), ("unseen", 0)):
        wider, spelling = wider.admit(word)
        assert wider.view("tfidf").training.X[:, [wider.columns[spelling]]].nnz == n_training_rows
    assert set(wider.vocabulary) == {*split.vocabulary, "motorcycle", "the", "unseen"}
    with pytest.raises(ValueError, match=r"not in any text\. Did you mean 'motorcycle'"):
        split.admit("motorcykle")
    assert split.admit("the Motorcycle")[1] == "the motorcycle"


def test_extra_words_that_add_nothing_change_nothing(pets):
    plain = Split.of(pets, max_words=20, random_state=0)
    same = Split(pets, plain.classes, plain.test_rows, 20, 0, [plain.vocabulary[0], "absent"])
    assert same.vocabulary == plain.vocabulary
    assert_array_equal(same.view("tfidf").test.toarray(), plain.view("tfidf").test.toarray())


def test_a_users_own_vectoriser_decides_the_vocabulary(pets):
    split = Split.of(Corpus(pets.texts, pets.y, vectorizer=CountVectorizer(max_features=5)))
    with pytest.raises(ValueError, match="not in the vocabulary"):
        split.admit(min(set(pets.texts[0].split()) - set(split.vocabulary)))
