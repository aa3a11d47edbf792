"""Markup is no word, one word has one spelling, and symbols and phrases can be counted."""

import pickle

import pytest
from sklearn.base import clone

from alviz import Corpus, LabelingSession, load_corpus
from alviz.datasets._corpus import new_vectorizer, splitting_of, with_splitting
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._words import snippet


def words(text, splitting=2, stop_words=None):
    corpus = with_splitting(Corpus([text], stop_words=stop_words), splitting)
    return clone(new_vectorizer(corpus)).build_analyzer()(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("salt &amp; pepper<BR/>please", "salt pepper please"),
        ("it isn&#x27;t &amp;quot;new&amp;quot; &#128512;", "it isn't new"),
        ('<a href="/x" class=big>caf&eacute;</a> &lt;br&gt;', "café"),
        ("<style>p {color: red}</style><!-- note -->hello", "hello"),
        ("see https://example.org/a?b=12&c=34 or www.example.org now", "see or now"),
        ("if price<ten and size>two, R&D&copy", "if price ten and size two copy"),
        ("\x1b[1;31mfailed\x1b[0m", "failed"),
        ("write to <ann@example.org>", "write to ann example org"),
    ],
)
def test_markup_is_not_counted(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    "writings",
    [
        "ışık IŞIK Işık",
        "Straße STRASSE",
        "Lie\u00adfe\u00adrung Lie&shy;ferung Lieferung\u200e",
        "جميل جمـــيل جَمِيل",
        "שלום שָׁלוֹם",
        "ΚΑΛΟΣ καλός",
        "\ufb01ne ｆｉｎｅ \U0001d41f\U0001d422\U0001d427\U0001d41e fine",
    ],
)
def test_one_word_has_one_entry_and_an_example_in_each_writing(writings):
    (word,) = set(words(writings))
    assert len(words(writings)) == len(writings.split())
    for writing in writings.split():
        assert snippet(f"a {writing} b", word)[::2] == ("a ", " b")
        assert words(writings, stop_words=[writing]) == []


def test_accents_that_change_a_word_are_kept():
    assert len(set(words("schon schön año ano мой мои"))) == 6


def test_the_first_splitting_stays_for_what_relies_on_it():
    assert words("salt &amp; ışık<br>", splitting=1) == ["salt", "amp", "ışık", "br"]
    assert splitting_of(load_corpus("reviews")) == 1
    vectorizer = FittedFeatures(Corpus(["amp br"]), extra_words=["amp"]).encoder
    assert vectorizer.transform(["&amp;"]).nnz == 0
    del vectorizer.splitting  # as in a pickle from before there was a second
    assert pickle.loads(pickle.dumps(vectorizer)).transform(["&amp;"]).nnz == 1


TEXTS = [
    "Wi-Fi is NOT\nworking 😡😡",
    "knot working, love it ❤️",
    "hiwi-fi and c++ &#128545;",
    "printer not working",
]


@pytest.mark.parametrize(
    ("typed", "term", "counts"),
    [
        ("😡", "😡", [2, 0, 1, 0]),
        ("❤️", "❤", [0, 1, 0, 0]),
        ("WI-FI", "wi-fi", [1, 0, 0, 0]),
        (" not  working", "not working", [1, 0, 0, 1]),
        ("C++", "c++", [0, 0, 1, 0]),
    ],
)
def test_a_symbol_or_a_phrase_can_be_volunteered(typed, term, counts):
    features = FittedFeatures(Corpus(TEXTS), weighting="counts", max_words=2, extra_words=[term])
    column = features.encoder.vocabulary_[term]
    assert len(features.encoder.vocabulary_) == 3
    assert features.matrix().toarray()[:, column].tolist() == counts
    assert features.encoder.transform(TEXTS).toarray()[:, column].tolist() == counts
    assert [snippet(text, term) is not None for text in TEXTS] == list(map(bool, counts))
    session = LabelingSession(TEXTS, classes=["a", "b"])
    session.volunteer(typed, "a")
    assert term in session.vocabulary


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("love printer", "not in any text"), ("👍", "not in any text"), ("<br>", "a tag or a link")],
)
def test_a_term_is_refused_for_the_true_reason(typed, reason):
    with pytest.raises(ValueError, match=reason):
        LabelingSession(TEXTS, classes=["a", "b"]).volunteer(typed, "a")
