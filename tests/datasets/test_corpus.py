import dataclasses
import hashlib
import pickle
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer

from alviz import Corpus, load_corpus
from alviz.datasets import _text
from alviz.datasets._corpus import new_vectorizer
from alviz.datasets._named.classroom import suits_a_classroom
from alviz.datasets._text import WordVectorizer
from alviz.datasets._words import locate_words, snippet, split_words

TEXTS = ["The plot is not good", "good good good good fun", "dull plot", "a dull, dull film"]


def test_built_in_reviews():
    corpus = load_corpus()
    assert Counter(corpus.y) == {"neg": 1000, "pos": 1000}
    assert len(set(corpus.texts)) == 2000
    assert max(len(text.split()) for text in corpus.texts) <= 160
    assert not re.search(r"(?i)<br|[\x80-\x9f]|sex|fuck|\bnud[ei]", " ".join(corpus.texts))
    for end in (corpus.y[:200], corpus.y[-200:]):
        assert 70 < np.sum(end == "pos") < 130
    # Journals and lessons refer to these very rows.
    assert hashlib.sha256("\n".join(corpus.texts).encode()).hexdigest()[:16] == "11be7cc729d699c2"


@pytest.mark.slow
def test_all_reviews():
    corpus = load_corpus("reviews-all")
    assert Counter(corpus.y) == {"neg": 12500, "pos": 12500}
    labels = dict(zip(corpus.texts, corpus.y, strict=True))
    short = load_corpus("reviews")
    assert [labels[text] for text in short.texts] == short.y.tolist()


def test_classroom_filter():
    for text in ("What the f***", "SH!T", "bullshit", "so retarded", "just T&A", "the f-word"):
        assert not suits_a_classroom(text)
    assert suits_a_classroom("A classic Hitchcock; it isn't a hello from Dickens. 10/10!")


def test_corpus_is_immutable_and_keeps_rows_in_place():
    texts, y = pd.Series(["fine", None, "poor"], index=[7, 8, 9]), ["a", np.nan, "b"]
    corpus = Corpus(texts, y)
    assert corpus.texts == ("fine", "", "poor")
    assert corpus.index.tolist() == [7, 8, 9]
    assert pd.isna(corpus.y).tolist() == [False, True, False]
    assert not corpus.y.flags.writeable
    assert load_corpus(corpus) is corpus
    assert pickle.loads(pickle.dumps(corpus)).texts == corpus.texts
    with pytest.raises(dataclasses.FrozenInstanceError):
        corpus.texts = ()


def test_columns_of_a_frame():
    frame = pd.DataFrame({"id": list("abcd"), "words": TEXTS, "priority": [1, 1, 2, 2]})
    corpus = load_corpus(frame, index="id")
    assert (corpus.texts, corpus.y, corpus.index.tolist()) == (tuple(TEXTS), None, list("abcd"))
    assert load_corpus(frame, label="Priority").y.tolist() == [1, 1, 2, 2]
    frame["subject"] = [f"About the film {n}" for n in range(4)]
    with pytest.raises(ValueError, match=r"could be in 'words', 'subject'.*'id'"):
        load_corpus(frame)
    assert load_corpus(frame, text=["subject", "words"]).texts[2] == "About the film 2\ndull plot"


@pytest.mark.parametrize("wrap", [list, tuple, np.array, pd.Series, iter])
def test_lists_of_texts(wrap):
    corpus = load_corpus(wrap(TEXTS), label=[1, 0, -1, 0], missing_label=0)
    assert corpus.texts == tuple(TEXTS)
    assert corpus.y.tolist() == [1, None, -1, None]


def test_equals_scikit_learn_on_plain_english():
    texts = [re.sub("[^a-zA-Z]", " ", text) for text in load_corpus().texts[:100]]
    ours = WordVectorizer(max_words=None, stop_words="english").fit(texts[:70])
    theirs = TfidfVectorizer(stop_words="english").fit(texts[:70])
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    np.testing.assert_allclose(ours.transform(texts).toarray(), theirs.transform(texts).toarray())


def test_vocabulary_goes_by_documents_then_alphabet():
    vectorizer = clone(WordVectorizer(max_words=2, weighting="counts"))
    counts = vectorizer.fit_transform(["zoo zoo zoo zoo cat", "cat bee", "ant", "bee ant cat"])
    assert vectorizer.get_feature_names_out().tolist() == ["ant", "cat"]
    assert counts.toarray().tolist() == [[0, 1], [0, 1], [1, 0], [1, 1]]
    revived = pickle.loads(pickle.dumps(vectorizer))
    assert revived.transform(["Cat, cat!"]).toarray().tolist() == [[0, 2]]


def test_vocabulary_limit(monkeypatch):
    monkeypatch.setattr(_text, "MAX_VOCABULARY", 3)
    with pytest.raises(ValueError, match=r"over the limit.*max_words"):
        WordVectorizer(max_words=None).fit(TEXTS)


@pytest.mark.parametrize(
    ("stop_words", "words"),
    [
        ("default", "plot not good"),
        ("english", "plot good"),
        (None, "the plot is not good"),
        ({"Plot", "is"}, "the not good"),
    ],
)
def test_stop_words(stop_words, words):
    corpus = Corpus(TEXTS, stop_words=stop_words)
    assert new_vectorizer(corpus).build_analyzer()(TEXTS[0]) == words.split()
    assert ("not" in corpus.stop_words) == ('"not"' in corpus.summary) == ("not" not in words)


def test_own_vectorizer_is_cloned():
    own = CountVectorizer(ngram_range=(2, 2), stop_words=["the"])
    corpus = load_corpus(TEXTS, vectorizer=own)
    assert "not good" in new_vectorizer(corpus).fit(corpus.texts).get_feature_names_out()
    assert corpus.stop_words == ("the",)
    assert not hasattr(own, "vocabulary_")
    assert snippet(TEXTS[0], "not good") == ("The plot is ", "not good", "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("यह फ़िल्म अच्छी है", ["यह", "फ़िल्म", "अच्छी", "है"]),
        ("น้ำ ไม่ดี", ["น้ำ", "ไม่ดี"]),
        ("Ça, c'est Cafe\u0301 İyi", ["ça", "est", "café", "iyi"]),
        ("Очень ХОРОШО", ["очень", "хорошо"]),
        ("不好看，好 DVD很贵", ["不好", "好看", "好", "dvd", "很贵"]),
        ("コーヒーが好き", ["コーヒー", "が好", "好き"]),
        ("안 좋아요", ["안", "좋아요"]),
        ("I DON’T ❤️ it", ["don't", "it"]),
    ],
)
def test_any_language(text, words):
    assert split_words(text) == words


@given(st.text("nNtT'a1_ -.", max_size=15))
def test_the_ascii_shortcut_finds_the_same_words(text):
    assert split_words(text) == [word for word, _, _ in locate_words(text)]


@given(st.text("aAnt'’ .\né\u0301İΣßकि好看がコー", max_size=30))
def test_every_word_has_a_snippet(text):
    for word in split_words(text):
        before, match, after = snippet(text, word)
        assert word in split_words(match)
        assert "".join((before + match + after).split()) == "".join(text.split())


def test_snippet_finds_whole_words_and_cuts_at_spaces():
    text = "A category of its own:\nthe CAT sat on the old mat"
    assert snippet(text, "cat", 10) == ("…own: the ", "CAT", " sat on…")
    assert snippet(text, "ego") is None
    long = "été " * 1000 + text + " été" * 1000
    assert snippet(long, "cat", 10) == snippet(text, "cat", 10)


@pytest.mark.parametrize("form", ["dense", "sparse", "frame", "sparse frame"])
def test_matrix_of_counts(form):
    counts, words = np.array([[2, 0, 1], [0, 0, 0], [1, 3, 0]]), ["dull", "not good", "the"]
    source = {
        "dense": counts,
        "sparse": sparse.csc_matrix(counts),
        "frame": pd.DataFrame(counts, columns=words),
        "sparse frame": pd.DataFrame(counts, columns=words).astype(pd.SparseDtype(int, 0)),
    }[form]
    corpus = load_corpus(source, label=list("aba"), words=None if "frame" in form else words)
    assert corpus.texts == ("dull ×2 · the ×1", "", "dull ×1 · not good ×3")
    vectorizer = new_vectorizer(corpus)
    expected = TfidfTransformer().fit_transform(counts).toarray()
    np.testing.assert_allclose(vectorizer.fit_transform(corpus.texts).toarray(), expected)
    np.testing.assert_allclose(vectorizer.transform(counts).toarray(), expected)
    assert vectorizer.transform(["So dull."]).toarray().tolist() == [[1, 0, 0]]
    assert vectorizer.get_feature_names_out().tolist() == words


def test_matrix_of_weights_is_kept_exactly():
    weights = np.random.default_rng(0).random((5, 4)) ** 20
    corpus = load_corpus(weights)
    np.testing.assert_array_equal(
        new_vectorizer(corpus).fit_transform(corpus.texts).toarray(), weights
    )


def test_matrix_in_a_file(save):
    corpus = load_corpus(save("dull,fun,label\n2,0,neg\n0,1,pos\n"))
    assert (corpus.texts, corpus.y.tolist()) == (("dull ×2", "fun ×1"), ["neg", "pos"])
    with pytest.raises(ValueError, match="no column of texts"):
        load_corpus(save("height,weight,label\n1.7,60,a\n1.8,75,b\n"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Corpus("one text"), "list of strings"),
        (lambda: Corpus([]), "empty"),
        (lambda: Corpus(["a", 3]), "int at position 1"),
        (lambda: Corpus(TEXTS, [1]), "y has 1 labels but 4"),
        (lambda: Corpus(TEXTS, stop_words="german"), "give its words as a list"),
        (lambda: Corpus(TEXTS, vectorizer=str.split), "vectorizer must be"),
        (lambda: load_corpus("movie"), "Did you mean 'movies'"),
        (lambda: load_corpus([]), "at least one row"),
        (lambda: load_corpus(Corpus(TEXTS), label=[1, 2, 3, 4]), "Corpus already"),
        (lambda: load_corpus([[1, 2], [3, -1]]), "row 1, column 1"),
        (lambda: load_corpus(np.eye(2), words=["a"]), "each of the 2 columns"),
        (lambda: load_corpus(pd.DataFrame({"a": [1], "class": [1]})), "labels or a word"),
        (lambda: WordVectorizer().fit(["the a", ""]), "no words"),
        (lambda: WordVectorizer().fit(TEXTS).transform("dull"), "in a list"),
        (lambda: WordVectorizer(weighting="binary").fit(TEXTS), "weighting"),
        (lambda: Corpus(TEXTS, index=0), "a name for each text"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
