"""QueryPlayground's Python side, against the library's strategies and models fitted by hand."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from alviz import Corpus, QueryPlayground, load_corpus
from alviz.strategies import as_strategy
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.widgets.kit.page import fragment
from alviz.widgets.kit.scene import encode
from alviz.widgets.query_playground.threshold import Threshold


def pool_of(widget):
    frame = widget._now.to_frame()  # without waiting for the curves
    return frame, frame[["x", "y"]].to_numpy(), frame["label"].to_numpy()


@pytest.mark.parametrize(
    "name", ["uncertainty", "margin", "bald", "expected-error", "density", "k-center", "matrix"]
)
def test_picks_and_probabilities_are_the_librarys(name):
    widget = QueryPlayground("three-classes", strategy=name, picks=[5, 1, 9], batch_size=3)
    frame, X, y = pool_of(widget)
    learner = GaussianProcess(2, 0.1)
    expected = as_strategy(name, learner=learner).query(X, y, batch_size=3)
    assert widget.next_picks.tolist() == expected.tolist()
    assert set(frame.index[frame["next"]]) == set(expected)
    assert widget.indices[3:].tolist() == [5, 1, 9]
    assert frame["bought"][[5, 1, 9]].tolist() == [1, 2, 3]
    model = learner.fit(X[widget.indices], widget.labels)
    np.testing.assert_allclose(frame.filter(like="probability_"), model.predict_proba(X))
    assert ("rival_utility" in frame) == (name != "matrix")


def test_the_thresholds_expected_error_equals_refitting():
    widget = QueryPlayground("threshold", strategy="expected-error", n_points=30, picks=[4])
    frame, X, y = pool_of(widget)
    refitting = as_strategy("expected-error", learner=Threshold(30))
    np.testing.assert_allclose(
        frame["utility"], refitting.query(X, y, None, 1, True)[1][0], atol=1e-12
    )


def test_a_function_and_a_learner_get_every_feature_and_the_plane_is_a_map():
    def by_last_feature(X, candidates):
        return X[candidates, 3]

    X = np.random.default_rng(0).normal(size=(60, 4)) * [4, 2, 1, 1]
    y = np.where(X[:, 3] > 0, "<yes>", "no")  # which the two principal components leave out
    widget = QueryPlayground((X, y), learner=LogisticRegression(), strategy=by_last_feature)
    frame = pool_of(widget)[0]
    assert "all 4 features, not the map" in widget._shown["picture"]["task"]["about"]
    for_sale = frame.index[frame["label"].isna()]
    assert widget.next_picks == [for_sale[X[for_sale, 3].argmax()]]
    widget.picks = for_sale[:20]
    assert widget.labels == y[widget.indices].tolist()
    model = LogisticRegression().fit(X[widget.indices], widget.labels)
    held_out = np.setdiff1d(np.arange(60), frame.index)
    assert widget.accuracy == model.score(X[held_out], y[held_out]) > 0.7
    assert not {"data", "strategy", "learner", "picks"} & widget.settings.keys()


def test_a_function_shades_the_plane_by_its_own_scores():
    widget = QueryPlayground(strategy=lambda X, candidates: X[candidates, 0], n_points=20)
    across = widget._shown["picture"]["advice"][0]["grid"].reshape(34, 56)
    np.testing.assert_allclose(across[7], np.linspace(*widget._now.loop.task.spans[0], 56))


def test_a_random_function_buys_the_pick_that_its_utilities_show():
    scores = np.random.default_rng(0).random  # each call gives others
    widget = QueryPlayground(strategy=lambda candidates: scores(len(candidates)), n_points=20)
    for _ in range(3):
        frame = pool_of(widget)[0]
        assert widget.next_picks.tolist() == [frame["utility"].idxmax()]
        assert widget._shown["picture"]["advice"][0]["picks"] == widget.next_picks.tolist()
        widget.picks = [*widget.picks, *widget.next_picks]


def test_digits_are_learnt_from_their_pixels_and_shown_as_them():
    widget, digits = QueryPlayground("digits", strategy="k-means", batch_size=10), load_digits()
    for _ in range(3):
        widget.picks = [*widget.picks, *widget.next_picks]
    task = widget._now.loop.task
    np.testing.assert_array_equal(task.pictures, digits.data[task.rows])
    assert widget.labels == digits.target[widget.indices].astype(str).tolist()
    unseen = np.setdiff1d(np.arange(len(digits.data)), task.rows)
    model = GaussianProcess(task.length_scale, 0.1)
    model.fit(digits.data[widget.indices], digits.target[widget.indices])
    expected = model.score(digits.data[unseen], digits.target[unseen])
    assert widget.accuracy == pytest.approx(expected, abs=0.05)
    assert widget.accuracy > 0.8


def test_a_search_is_scored_by_recall():
    widget = QueryPlayground("rare-digit", strategy="find", batch_size=10, rival="find")
    is_eight = load_digits().target == 8
    assert is_eight[pool_of(widget)[0].index].sum() == 15  # of 300, and one is free
    for _ in range(3):
        frame = pool_of(widget)[0]
        likeliest = frame["probability_8"][frame["label"].isna()].nlargest(10).index
        assert widget.next_picks.tolist() == likeliest.tolist()
        widget.picks = [*widget.picks, *widget.next_picks]
    assert widget._now.own_curve.scores[-1] == is_eight[widget.picks].sum() / 14 > 0.3


@pytest.mark.paper_data
def test_the_same_texts_as_words_or_embeddings_with_names_as_first_labels():
    widget, texts = QueryPlayground("banking"), load_corpus("banking").texts
    widget.picks = picks = widget.next_picks.tolist()
    as_words, frame = widget.accuracy, pool_of(widget)[0]
    assert frame["text"][picks[0]] == texts[picks[0]]
    widget.features = "embeddings"
    assert widget.accuracy > as_words + 0.15
    assert pool_of(widget)[0].index.equals(frame.index)
    widget.free_labels = "names"
    free = pool_of(widget)[0].query("bought == 0")
    assert free["text"].tolist() == free["label"].tolist()
    assert (free.index.min(), widget.picks) == (len(texts), picks)
    assert widget.accuracy > 0.7


def test_of_own_data_a_notebook_and_a_plain_page_hold_no_text_and_no_unbought_label():
    texts = [f"account {7000 + i} is {('late', 'fine')[i % 2]} {i % 7}x" for i in range(45)]
    widget = QueryPlayground(Corpus(texts, np.arange(45) % 2), n_points=20).wait()
    for scene in (widget._scene, encode(widget._saved_scene(with_texts=False))):
        assert "account" not in str(scene)
        assert not {"tasks", "onDemand"} & scene.keys()
    picture = widget._shown["picture"]
    assert (np.sum(picture["answers"] >= 0), picture["task"]["codes"].max()) == (2, -1)
    sent = []
    widget.send = sent.append
    widget._on_off_screen()
    assert "account" in str(sent)
    assert "account" in fragment(widget, include_texts=True)


def test_marks_are_rows_of_the_pool_and_go_with_it():
    widget = QueryPlayground(marks={"A": np.int64(12), "B": [3, 7]}, reveal=False, panels="model")
    assert widget.settings["marks"] == {"A": [12], "B": [3, 7]}
    assert [text.get_text() for text in widget.figure().axes[0].texts] == ["A", "B", "B"]
    with pytest.raises(ValueError, match="marks holds row 200"):
        widget.marks = {"A": 200}
    widget.data = "outliers"
    assert widget.marks is None


def test_copies_of_a_row_are_one_point_and_the_pool_can_run_out():
    X = np.repeat(np.arange(6.0), 10)[:, None]
    widget = QueryPlayground((X, X[:, 0] > 2), batch_size=10)
    assert sorted(widget.to_frame()["x"]) == [0, 1, 2, 3, 4, 5]
    widget.picks = widget.next_picks
    assert (len(widget.indices), len(widget.next_picks), widget.accuracy) == (6, 0, 1)
    for widget.panels in (["model", "curve"], ["utility"]):
        widget.figure().draw_without_rendering()


def test_a_learner_that_needs_more_labels_waits_for_them():
    widget = QueryPlayground(
        learner=CalibratedClassifierCV(LogisticRegression(), cv=2), n_points=20
    )
    assert np.isnan(widget.accuracy)
    widget.picks = np.setdiff1d(np.arange(20), widget.indices)
    assert widget.accuracy > 0.7


def test_another_pool_forgets_the_picks_and_a_refusal_keeps_them():
    widget, heard = QueryPlayground(picks=[3, 4]), []
    widget.observe(lambda change: heard.append(len(change.new)), "indices")
    with pytest.raises(ValueError, match="needs true labels"):
        widget.data = np.eye(12)
    with pytest.raises(ZeroDivisionError):
        widget.strategy = lambda candidates: 1 / 0
    assert (widget.data, widget.strategy, widget.picks) == ("wave", "uncertainty", [3, 4])
    widget.data = "threshold"
    assert (widget.picks, heard) == ([], [2])


def test_noise_makes_about_that_share_of_the_labels_wrong():
    clean = QueryPlayground(n_points=300)
    clean.picks = np.setdiff1d(np.arange(300), clean.indices)
    noisy = QueryPlayground(**clean.settings | {"noise": 0.3})
    is_wrong = np.not_equal(noisy.labels, clean.labels)
    assert not is_wrong[:2].any()
    assert is_wrong.mean() == pytest.approx(0.3, abs=0.08)


def test_the_figure_keeps_the_cover():
    widget = QueryPlayground("threshold", picks=[32], panels=["model", "curve"], reveal=False)

    def legend():
        axes = widget.figure().axes
        return {label for ax in axes for label in ax.get_legend_handles_labels()[1]}

    covered = legend()
    widget.reveal = True
    assert {"you", "random", "where the threshold can still be"} <= covered
    assert legend() - covered == {"Uncertainty", "Uncertainty would ask"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"picks": [200]}, "row 200, which is not in the pool"),
        ({"picks": 3}, "must be a list of row numbers"),
        ({"picks": [1.5]}, "each of picks"),
        ({"marks": {"A": 200}}, "marks holds row 200"),
        ({"marks": [3]}, "rows for single letters"),
        ({"strategy": "bold"}, "not 'bold'"),
        ({"data": "three-classes", "rival": "svmd"}, "defined for two classes"),
        ({"learner": PCA()}, "must be a scikit-learn classifier"),
        ({"data": (np.eye(3), [0, 1, 2])}, "leaves none to choose from"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        QueryPlayground(**settings)
