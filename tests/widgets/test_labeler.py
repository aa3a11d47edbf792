import base64
import io
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import alviz
from alviz.strategies import KCenter

FIXTURE = Path(__file__).parents[1] / "fixtures" / "journal-batch-1.jsonl"
CLASSES = ["low", "mid", "high"]
STEPS = np.arange(30)
FRAME = pd.DataFrame({"a": STEPS * 7 % 30, "b": STEPS * 11 % 13}, index=[f"p{i}" for i in STEPS])
TRUTH = FRAME["a"].to_numpy() // 10


def labeler(data=FRAME, **settings):
    return alviz.BatchLabeler(data, **{"classes": CLASSES, "batch_size": 4} | settings).wait()


def current(widget):
    return (widget._shown["question"] or {}).get("row")


def curve(widget):
    return widget._shown["curve"]["lines"][0]["y"]


@pytest.fixture
def answer(ask):
    """Answer so many questions with the true class, or with the given code; return their rows."""

    def answer(widget, count=1, code="true", truth=TRUTH):
        rows = []
        for _ in range(count):
            question = widget._shown["question"]
            rows.append(question["row"])
            given = int(truth[rows[-1]]) if code == "true" else code
            ask(widget, "answer", token=question["token"], code=given)
            widget.wait()
        return rows

    return answer


def test_batches_are_select_batchs_given_the_labels_so_far(answer):
    widget, X = labeler(strategy="matrix"), StandardScaler().fit_transform(FRAME)
    first, second = answer(widget, 4), answer(widget, 4)
    assert set(first) == set(alviz.select_batch(X, 4).indices)
    assert set(second) == set(alviz.select_batch(X, 4, labeled=first).indices)


def test_results_are_on_the_users_index_and_match_scikit_learn(answer, ask):
    widget, X = labeler(), StandardScaler().fit_transform(FRAME)
    with pytest.raises(ValueError, match="no model until two classes"):
        widget.to_pipeline()
    assert widget.predictions["predicted"].isna().all()
    rows = answer(widget, 10)
    names = np.array(CLASSES)[TRUTH]
    pd.testing.assert_frame_equal(
        widget.labels, FRAME.iloc[rows].assign(label=names[rows]), check_dtype=False
    )
    reference = LogisticRegression(class_weight="balanced").fit(X[rows], names[rows])
    predictions, pipeline = widget.predictions, widget.to_pipeline()
    assert predictions.index.equals(FRAME.index)
    assert_array_equal(predictions["predicted"], reference.predict(X))
    reordered = FRAME[["b", "a"]]
    assert_allclose(
        pipeline.decision_function(reordered), reference.decision_function(X), atol=1e-6
    )
    columns = [f"probability_{label}" for label in pipeline.classes_]
    assert_allclose(predictions[columns], pipeline.predict_proba(reordered))
    saved = pd.read_csv(io.BytesIO(ask(widget, "download", what="predictions")), index_col=0)
    assert saved["predicted"].to_dict() == predictions["predicted"].to_dict()

    rows += answer(widget, 6)
    before, after = (
        LogisticRegression(class_weight="balanced").fit(X[rows[:n]], names[rows[:n]]).predict(X)
        for n in (6, 16)
    )
    assert widget.to_frame()["n_labels"].tolist() == [0, 4, 8, 12, 16]
    assert curve(widget)[-1] == np.mean(before != after)


def test_texts_stay_text_and_give_a_pipeline_on_raw_text(answer, ask):
    texts = ["=refund my payment", "", "the app crashes", "payment refund late", "app error"]
    texts.append(texts[2])
    widget = labeler(texts, classes=["billing", "bug"])
    assert sorted(answer(widget, 4, truth=[0, 0, 1, 0, 1])) == [0, 2, 3, 4]
    assert widget._shown["isFinished"]
    assert widget.to_pipeline().predict(["a refund", "my app"]).tolist() == ["billing", "bug"]
    assert b"'=refund my payment,billing" in ask(widget, "download", what="labels")


def test_the_budget_counts_labels_and_not_skips(answer, ask):
    widget = labeler(budget=6)
    rows = answer(widget, 1, -1) + answer(widget, 6)
    assert len(set(rows)) == 7
    assert (widget._shown["isFinished"], current(widget)) == (True, None)
    ask(widget, "answer", token="late", code=0)
    assert widget.labels["label"].notna().sum() == 6
    ask(widget, "undo")
    assert current(widget) == rows[-1]
    answer(widget)
    widget.budget = None
    assert sorted(rows + answer(widget.wait(), 23)) == list(STEPS)
    assert widget._shown["isFinished"]


def test_a_skipped_rows_neighbours_are_left_alone(answer):
    X = np.repeat([[0, 0], [9, 0], [0, 9]], [12, 6, 4], axis=0)
    X = X + np.random.default_rng(0).normal(scale=0.1, size=X.shape)
    rows = answer(labeler(X, batch_size=1), 3, -1)
    assert sorted(np.digitize(rows, [12, 18])) == [0, 1, 2]


def test_undo_and_change(answer, ask):
    widget = labeler(strategy="margin")
    first = current(widget)
    ask(widget, "undo")
    assert current(widget) == first
    assert "fell back to KCenter" in widget._status["note"]
    rows = answer(widget, 8)
    scene, following = curve(widget), current(widget)
    ask(widget, "undo")
    assert current(widget) == rows[-1]
    answer(widget)
    assert current(widget) == following

    ask(widget, "revisit", index=2)
    wrong = int(TRUTH[rows[2]] + 1) % 3
    assert answer(widget, 1, wrong) == [rows[2]]
    assert (widget.labels["label"].iloc[2], current(widget)) == (CLASSES[wrong], following)
    ask(widget, "undo")
    assert widget.wait().labels["label"].iloc[2] == CLASSES[TRUTH[rows[2]]]
    assert_array_equal(curve(widget), scene)


def test_labels_in_the_data_count_and_are_not_asked(answer):
    known = STEPS < 24
    frame = FRAME.assign(label=np.where(known, TRUTH, np.nan))
    widget = labeler(frame, classes=["0", "1", "2"])  # as the upload form gives them
    assert sorted(answer(widget, 6)) == list(STEPS[~known])
    assert widget.predictions["label"].tolist() == TRUTH.tolist()
    assert widget.predictions["source"].tolist() == ["data"] * 24 + ["asked"] * 6
    assert widget.to_pipeline().classes_.tolist() == [0, 1, 2]


def test_practice_hides_the_labels_and_measures_on_rows_never_seen(answer):
    widget = labeler(FRAME.assign(label=TRUTH), classes=None, learner=KNeighborsClassifier(1))
    assert [name for name, _ in widget._shown["question"]["fields"]] == ["a", "b"]
    rows = answer(widget, 23)
    assert widget._shown["isFinished"]
    test = np.setdiff1d(STEPS, rows)
    X = StandardScaler().fit(FRAME.iloc[rows]).transform(FRAME)
    assert_allclose(widget.to_pipeline()[0].transform(FRAME), X, atol=1e-12)
    accuracy = KNeighborsClassifier(1).fit(X[rows], TRUTH[rows]).score(X[test], TRUTH[test])
    assert curve(widget)[-1] == accuracy


def test_any_strategy_and_one_that_fails(answer, ask):
    def largest(X, candidates, y):
        if pd.notna(y).sum() >= 4:
            raise RuntimeError("out of ideas")
        return X[candidates, 0]

    widget = labeler(strategy=largest)
    assert "strategy" not in widget.settings
    with pytest.raises(RuntimeError, match="out of ideas"):
        answer(widget, 4)
    assert widget.labels["a"].tolist() == [29, 28, 27, 26]
    assert len(widget._shown["answers"]) == 4
    widget.strategy = KCenter()
    following = current(widget)
    assert following is not None
    with pytest.raises(ValueError, match="two classes"):
        widget.strategy = "svmd"
    assert widget.strategy == "your KCenter"
    widget.close()
    again = labeler()
    assert (again.strategy, current(again)) == ("k-means-margin", following)
    assert "your KCenter, which was not passed" in " ".join(again._shown["journal"]["notices"])


def test_the_card_says_why_and_what_the_model_guesses(answer):
    widget = labeler(strategy="margin")
    assert widget._shown["question"]["likeliest"] == []
    answer(widget, 8)
    chances = widget.predictions[[f"probability_{label}" for label in CLASSES]].to_numpy()
    answer(widget, 1)  # the card keeps to the model that chose the batch
    shares, question = chances[current(widget)], widget._shown["question"]
    best = np.argsort(-shares)[:2]
    assert_allclose(question["likeliest"], np.column_stack([best, shares[best]]), atol=1e-3)
    assert "unsure" in question["reason"]
    assert (widget.indices[0], len(widget.indices)) == (current(widget), 3)


def test_own_features_are_used_unscaled_while_the_card_shows_the_text(answer):
    texts, E = [f"ticket number {i}" for i in STEPS], FRAME.to_numpy() * [0.1, 0.001]
    widget = labeler(texts, features=E)
    assert widget._shown["question"]["text"] == texts[current(widget)]
    assert_allclose(widget._shown["map"]["points"], E)
    rows = answer(widget, 8)
    expected = widget.to_pipeline()[-1].predict(E)
    assert widget.predictions["predicted"].tolist() == expected.tolist()
    assert widget.labels["text"].tolist() == [texts[row] for row in rows]
    widget.data = FRAME[:9]  # they belong to the texts alone
    assert widget._shown["size"] == 9


def test_choosing_a_batch_can_be_cancelled_and_resumed(ask, answer):
    widget = labeler()
    answer(widget, 3)
    ask(widget, "answer", token=widget._shown["question"]["token"], code=0)
    ask(widget, "cancel")
    assert (len(widget._shown["answers"]), current(widget)) == (4, None)
    assert widget._status["paused"]
    assert len(widget.indices) == 4


def png(array):
    file = io.BytesIO()
    Image.fromarray(array).save(file, "png")
    return file.getvalue()


def picture(widget):
    data = base64.b64decode(widget._shown["question"]["picture"].partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


RGB = np.arange(24, dtype=np.uint8).reshape(2, 4, 3) * 10


@pytest.mark.parametrize("shown", [RGB, RGB / 255, Image.fromarray(RGB), png(RGB)], ids=range(4))
def test_pictures_arrive_pixel_for_pixel(shown):
    assert_array_equal(picture(labeler(display=lambda row: shown)), RGB)


def test_display_may_give_text_or_a_figure_or_fail(answer):
    widget = labeler(display=lambda row: f"{row.name} has {row['a']}")
    row = current(widget)
    assert widget._shown["question"]["text"] == f"p{row} has {row * 7 % 30}"
    before = plt.get_fignums()
    assert picture(labeler(display=lambda row: plt.subplots()[1].plot(row)[0])).std() > 0
    assert plt.get_fignums() == before
    widget = labeler(display=lambda row: row.to_numpy())
    assert "has the shape (2,)" in widget._shown["question"]["problem"]
    answer(widget)
    assert len(widget.labels) == 1


def test_digits_are_drawn_in_ink():
    widget = alviz.BatchLabeler(strategy="random")
    pixels = alviz.load_table("digits").frame.iloc[current(widget), :64].to_numpy(float)
    assert_allclose(picture(widget)[..., 0].ravel(), 255 * (1 - pixels / pixels.max()), atol=0.5)


def test_running_the_cell_again_takes_over_and_keeps_what_was_changed(answer, ask):
    def unrepeatable(candidates):
        return np.random.default_rng().random(len(candidates))

    assert not labeler(strategy=unrepeatable, budget=5)._shown["journal"]["notices"]
    old = labeler(strategy=unrepeatable, budget=5)
    assert not old._shown["journal"]["notices"]
    old.budget = 9
    answer(old, 6)
    new = labeler(strategy=unrepeatable, budget=5)
    assert (new.budget, current(new)) == (9, current(old))
    assert "resumed" in new._shown["journal"]["notices"][0]
    assert old._shown["journal"]["stopped"]
    answer(old)
    assert "Not saved" in old._status["error"]
    assert len(old.labels) == 6
    with pytest.raises(ValueError, match="classes lacks"):
        labeler(classes=["yes", "no"], journal=new._session.journal.path)
    assert not new._session.journal.closed

    journal = ask(new, "download", what="journal")
    ask(new, "start_afresh")
    assert new.wait().labels.empty
    ask(new, "upload", memoryview(journal), name="kept.jsonl", size=len(journal), offset=0)
    ask(new, "read_journal")
    assert current(new.wait()) == current(old)
    pd.testing.assert_frame_equal(new.predictions, old.predictions)


def test_editing_the_call_takes_effect_at_once(answer):
    with pytest.raises(ValueError, match="two classes"):
        labeler(strategy="svmd")
    answer(widget := labeler())
    widget.close()
    widget = labeler(batch_size=7)
    assert widget._shown["batch"] == {"number": 2, "done": 0, "size": 7}


KILLED = """
import sys
import pandas as pd
from alviz import load_table
from alviz.labeling import BatchSession

table = load_table(pd.read_csv("rows.csv", index_col=0))
session = BatchSession(table, journal="j.jsonl", classes=["low", "mid", "high"], batch_size=4)
for _ in range(6):
    query = session.ask()
    session.tell(query, session.classes[table.frame["a"].iloc[query.row] // 10])
print(session.ask().row, *session.predictions()["probability"], flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_another_process_is_refused_and_its_death_loses_nothing():
    FRAME.to_csv("rows.csv")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", KILLED], **pipes) as process:
        following, *probabilities = map(float, process.stdout.readline().split())
        with pytest.raises(ValueError, match="in use by another process"):
            labeler(journal="j.jsonl")
        process.kill()
    assert process.returncode != 0
    with Path("j.jsonl").open("a") as file:
        file.write('{"event": "answer", "ro')
    widget = labeler(journal="j.jsonl")
    assert current(widget) == following
    assert widget.predictions["probability"].tolist() == probabilities


def test_a_version_1_journal_opens():
    widget = alviz.BatchLabeler(FRAME, journal=shutil.copy(FIXTURE, "j.jsonl")).wait()
    labels = {"p0": "low", "p2": "mid", "p4": "high", "p5": "nothing", "p1": "low"}
    assert widget.labels["label"].fillna("nothing").to_dict() == labels
    assert (current(widget), widget.budget, widget.batch_size) == (8, 12, 3)


@pytest.mark.parametrize(
    ("old", "new", "data", "message"),
    [
        (b'"row": 2', b'"row": 3', FRAME, "damaged at line 4"),
        (b'"version": 1', b'"version": 99', FRAME, "newer format"),
        (b"", b"", FRAME[::-1], "exactly the rows"),
    ],
)
def test_a_journal_that_does_not_fit_is_refused_untouched(old, new, data, message):
    content = FIXTURE.read_bytes().replace(old, new)
    Path("j.jsonl").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        labeler(data, journal="j.jsonl")
    assert Path("j.jsonl").read_bytes() == content


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"classes": None}, "At least two classes"),
        ({"classes": ["a", 1]}, "mix types"),
        ({"strategy": "certainty"}, "strategy must choose rows"),
        ({"display": "a"}, "display must be a function"),
        ({"learner": "svm"}, "learner must be"),
        ({"budget": 0}, "budget must be"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_journal(settings, message):
    with pytest.raises(ValueError, match=message):
        labeler(**settings)
    assert not list(Path().rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("X", "n_different"),
    [([[1.0]], 1), ([[1, 2, 3], [1, 2, 3]], 1), (["crash", "Crash"], 2), ([[1], [2], [4]], 3)],
)
def test_tiny_data_can_be_labelled_to_the_end(answer, X, n_different):
    widget = labeler(X)
    answer(widget, n_different, truth=[0, 1, 2])
    assert widget._shown["isFinished"]
    assert len(widget.predictions) == len(X)
