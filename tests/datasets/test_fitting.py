"""Features are fitted on the training rows alone, however they are computed."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler

from alviz import Corpus, load_corpus, load_table
from alviz.datasets._fitting import FittedFeatures, corpus_words

TEXTS = ["the cat sat", "the cat ran ran", "dogs ran", "zebras sat", "cat and dogs", "the end"]
TRAIN, ROWS = [4, 0, 2, 1], [5, 3, 3, 0]


@pytest.mark.parametrize("read_once", [True, False])
@pytest.mark.parametrize("own", [None, TfidfVectorizer(stop_words=["the", "and"])])
def test_texts_match_scikit_learn(own, read_once):
    features = FittedFeatures(Corpus(TEXTS, vectorizer=own), TRAIN, read_once=read_once)
    reference = TfidfVectorizer(stop_words=["the", "and"]).fit([TEXTS[row] for row in TRAIN])
    expected = reference.transform(TEXTS).toarray()
    for rows in (TRAIN, ROWS, []):
        np.testing.assert_allclose(features.matrix(rows).toarray(), expected[rows])
    np.testing.assert_allclose(features.encoder.transform(TEXTS).toarray(), expected)


def test_tables_match_scikit_learn():
    X = np.random.default_rng(0).normal(size=(6, 3))
    features = FittedFeatures(load_table(X), TRAIN)
    expected = StandardScaler().fit(X[TRAIN]).transform(X)
    np.testing.assert_allclose(features.matrix(ROWS), expected[ROWS])
    np.testing.assert_allclose(features.encoder.transform(X), expected)


def test_extra_words_join_the_vocabulary_and_survive_refitting():
    corpus = Corpus(TEXTS)
    assert corpus_words(corpus) == set(" ".join(TEXTS).split())
    assert corpus_words(load_corpus([[1, 0], [0, 2]])) is None
    options = {"max_words": 1, "weighting": "counts", "extra_words": ("zebras", "the")}
    features = FittedFeatures(corpus, TRAIN, **options)
    expected = [[1, 1, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert features.encoder.get_feature_names_out().tolist() == ["cat", "the", "zebras"]
    assert features.matrix().toarray().tolist() == expected
    refitted = clone(features.encoder).fit([TEXTS[row] for row in TRAIN])
    assert refitted.transform(TEXTS).toarray().tolist() == expected
