import gc
import json
import weakref

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.sparse.csgraph import shortest_path
from sklearn.feature_extraction.text import TfidfVectorizer

import alviz
from alviz.widgets.diffusion_graph.model import SENTENCES


def scores(widget):
    view = widget._shown["spread"]
    return dict(zip(view.names, view.scores, strict=True))


def node(widget, name):
    view = widget._shown["spread"]
    return int(view.nodes[view.names.index(name)])


def preset_graph():
    vectorizer = TfidfVectorizer(stop_words=["an", "and", "so"])
    X = vectorizer.fit_transform(SENTENCES).toarray()
    W = np.block([[np.zeros((10, 10)), X], [X.T, np.zeros((14, 14))]])
    return [*SENTENCES, *vectorizer.get_feature_names_out()], W


@pytest.mark.parametrize(("p", "mu"), [(1, 0.01), (3, 1.0)])
def test_scores_and_distances_match_the_textbook_formulas(p, mu):
    words = {"superb": "pos", "Slow": "neg"}
    widget = alviz.DiffusionGraph(p=p, mu=mu, word_labels=words, document_labels={6: "neg"})
    names, W = preset_graph()
    root = np.sqrt(W.sum(axis=1))
    L = np.eye(24) - W / np.outer(root, root)
    K = np.linalg.pinv(np.linalg.matrix_power(L, p), rcond=1e-12)
    S = [6, names.index("superb"), names.index("slow")]
    f = K[:, S] @ np.linalg.solve(K[np.ix_(S, S)] + mu * np.diag([1, 2, 2]), [-1, 1, -1])
    assert scores(widget) == pytest.approx(dict(zip(names, f, strict=True)), abs=1e-6)
    view = widget._shown["spread"]
    np.testing.assert_array_equal(view.distances, shortest_path(W > 0)[S].min(axis=0)[view.nodes])
    documents, words, weights = view.edges
    assert len(weights) == np.count_nonzero(W) // 2
    np.testing.assert_allclose(weights, W[view.nodes[documents], view.nodes[words]])


def test_the_probit_model_drives_it():
    words = {"superb": "pos", "awful": "neg"}
    widget = alviz.DiffusionGraph(model="probit", word_labels=words)
    vectorizer = TfidfVectorizer(stop_words=["an", "and", "so"])
    X = vectorizer.fit_transform(SENTENCES)
    model = alviz.dual.ProbitGRADS(p=1, min_gap=0.02, smoothing=0).fit(
        X, word_labels=words, vocabulary=vectorizer
    )
    expected = dict(zip(vectorizer.get_feature_names_out(), model.word_scores_, strict=True))
    assert widget.scores == pytest.approx(expected, abs=1e-5)
    assert widget._shown["nRight"] == 10
    strengths = abs(model.document_scores_)
    assert strengths.min() > strengths.max() / 2  # the labels reach the farthest sentence


def test_what_the_caption_says_is_true(ask):
    widget = alviz.DiffusionGraph()
    assert scores(widget)["delight"] > 0.1 > -0.1 > scores(widget)["mess"]
    ask(widget, "label", node=node(widget, "witty"))
    assert widget.word_labels == {"awful": "neg", "superb": "pos", "witty": "pos"}
    widget.mu = 10
    assert widget._shown["nRight"] == 10
    widget.form = "ridge"
    assert widget._shown["nLeaning"] == [0, 10]


def test_clicks_go_round_the_classes_and_the_settings_give_the_picture_back(ask):
    widget = alviz.DiffusionGraph(classes=["neg", "pos", "so-so"])
    seen = []
    for _ in range(5):
        ask(widget, "label", node=3)
        seen.append(widget.document_labels.get("3"))
    assert seen == ["so-so", "pos", "neg", None, "so-so"]
    again = alviz.DiffusionGraph(**json.loads(json.dumps(widget.settings)))
    assert again._scene == widget._scene
    ask(widget, "clear")
    assert set(scores(widget).values()) == {0}


def test_typing_keeps_the_labels_that_still_apply(ask):
    widget = alviz.DiffusionGraph(document_labels={8: "neg"})
    ask(widget, "type", text="A superb cast\n\nSo slow, so tedious \nThe cast shines\nLonely\nthe")
    assert (widget.word_labels, widget.document_labels) == ({"superb": "pos"}, {"1": "neg"})
    shown = scores(widget)
    assert shown["the"] == 0
    assert shown["The cast shines"] > 0 > shown["So slow, so tedious"]
    assert "3 pieces" in widget._status["note"]
    ask(widget, "type", text="the and of")
    assert "no words" in widget._status["error"]
    assert scores(widget) == shown
    widget.data = ["red apple", "green apple", "green grass"]
    assert widget.sentences is widget.word_labels is widget.document_labels is None
    assert set(scores(widget).values()) == {0}


def test_sentences_that_share_no_word_lean_as_their_labelled_words_do():
    texts = ["Great acting and a great story", "A dull, slow plot", "The music was loud"]
    widget = alviz.DiffusionGraph(sentences=texts, word_labels={"great": "pos"})
    assert scores(widget)[texts[0]] > 0.3
    widget.word_labels = {"great": "pos", "dull": "neg"}
    assert widget.to_frame()["leans_to"][:2].tolist() == ["pos", "neg"]
    assert widget._shown["spread"].contrary == -1


@pytest.mark.parametrize("n_texts", [16, 40])
def test_lone_sentences_lean_as_their_words_do_on_a_map_too(n_texts):
    texts = [f"first{i} second{i} third{i} fourth{i}" for i in range(n_texts)]
    widget = alviz.DiffusionGraph(texts, word_labels={"first0": "pos", "first1": "neg"})
    assert widget._shown["spread"].edges is None
    assert widget.to_frame()["leans_to"][:2].tolist() == ["pos", "neg"]


def test_labels_and_typing_are_undone_and_the_example_comes_back(ask):
    widget = alviz.DiffusionGraph()
    states = [scores(widget)]
    for action, values in [
        ("label", {"node": node(widget, "slow")}),
        ("type", {"text": "superb cast\nslow cast"}),
        ("restore", {}),
    ]:
        ask(widget, action, **values)
        states.append(scores(widget))
    assert states[3] == states[0] != states[1] != states[2]
    ask(widget, "type", text="the and of")  # refused, so there is nothing to undo
    for action, state in [*zip(["undo"] * 4, [2, 1, 0, 0], strict=True), ("redo", 1), ("redo", 2)]:
        ask(widget, action)
        assert scores(widget) == states[state]


def test_a_document_that_leans_against_its_word_is_pointed_out():
    widget = alviz.DiffusionGraph(["Great acting and a great story"], word_labels={"great": "pos"})
    view = widget._shown["spread"]
    assert view.names[view.contrary] == "Great acting and a great story"
    assert view.scores[view.contrary] < 0


def test_a_word_takes_the_class_that_is_chosen_and_observers_hear_of_it(ask):
    widget, heard = alviz.DiffusionGraph(word_labels={}), []
    widget.observe(lambda change: heard.append(change.new.to_numpy().tolist()), "labels")
    for code in (0, 0, 1, -1):
        ask(widget, "label_word", word="slow", code=code)
    assert heard == [[["word", "slow", "neg"]], [["word", "slow", "pos"]], []]


def test_closing_lets_go_of_the_graph_but_not_of_the_numbers():
    widget = alviz.DiffusionGraph()
    split = weakref.ref(widget._split)
    widget.close()
    gc.collect()
    assert split() is None
    assert widget.scores["delight"] > 0


def test_a_partly_labelled_corpus_starts_from_its_labels():
    texts = ["red apple", "green apple", "green grass", "tall grass"]
    widget = alviz.DiffusionGraph(alviz.Corpus(texts, [1, None, None, 0]))
    assert scores(widget)["green apple"] > 0 > scores(widget)["green grass"]


def test_a_large_corpus_is_solved_whole_and_drawn_as_a_sample_of_the_map(ask):
    rng = np.random.default_rng(0)
    y = np.arange(700) % 2
    texts = [" ".join(f"w{j}" for j in rng.integers(100 * c, 200 + 100 * c, 12)) for c in y]
    widget = alviz.DiffusionGraph(alviz.Corpus(texts, y), word_labels={"w3": 0})
    ask(widget, "label_word", word="W250", code=1)
    vectorizer = TfidfVectorizer()
    X = vectorizer.fit_transform(texts)
    model = alviz.GRADS(p=5).fit(X, word_labels={"w3": 0, "w250": 1}, vocabulary=vectorizer)
    view = widget._shown["spread"]
    assert view.edges is None
    assert "600 documents" in widget._status["note"]
    f = np.concatenate([model.document_scores_, model.word_scores_])
    np.testing.assert_allclose(view.scores, f[view.nodes], atol=1e-5)
    np.testing.assert_allclose(view.x, np.vstack(model.semantic_map(2))[view.nodes, 0], atol=1e-8)
    assert widget._shown["nRight"] == np.count_nonzero(model.transduction_ == y)
    ax = alviz.plots.plot_diffusion(model, Figure().add_subplot(), texts=texts)
    assert sum(len(marks.get_offsets()) for marks in ax.collections) > 600


def test_users_text_stays_text_in_the_figure():
    widget = alviz.DiffusionGraph(["pay $\\oops{ and $5", "pay later"], classes=["$\\a$", "b"])
    widget.word_labels = {"pay": "$\\a$"}
    widget.figure().draw_without_rendering()
    assert any(r"\$\oops" in text.get_text() for text in widget.figure().axes[0].texts)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"word_labels": {"suberb": "pos"}}, "Did you mean 'superb'"),
        ({"word_labels": {"superb": "good"}}, "word's label"),
        ({"word_labels": ["superb"]}, "must be a dict"),
        ({"document_labels": {10: "pos"}}, "document_labels"),
        ({"classes": ["pos"]}, "two classes"),
        ({"sentences": "one text"}, "sentences must be"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        alviz.DiffusionGraph(**settings)
