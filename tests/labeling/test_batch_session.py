import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import alviz
from alviz.labeling import BatchSession
from alviz.strategies import Find, KMeans
from alviz.strategies._learner import logistic
from tests.labeling.tickets import CLASSES, answer_rows, sheet, true_label

TABLE = alviz.load_table(np.arange(16.0).reshape(8, 2))
FRAME = sheet()
NUMBERS, TEXTS = FRAME[["amount", "age"]], FRAME["text"].tolist()
ACTIONS = st.tuples(
    st.sampled_from(["tell", "tell", "tell", "undo", "undo", "redo", "change", "own", "resize"]),
    st.sampled_from(["a", "b", None]),
    st.integers(0, 3),
)


@given(st.lists(ACTIONS, max_size=25))
def test_any_history_matches_a_stack_of_snapshots_and_resumes_alike(actions):
    with tempfile.TemporaryDirectory() as folder:
        options = {"journal": Path(folder, "j.jsonl"), "classes": ["a", "b"], "batch_size": 3}
        session = BatchSession(TABLE, strategy="random", **options)
        past, future, asked = [{}], [], set()
        for action, label, number in actions:
            query, labels, new = session.ask(), past[-1], past[-1]
            if action == "tell" and query:
                assert query.row not in labels
                session.tell(query, label)
                new = labels | {query.row: label}
                asked.add(query.row)
            elif action == "own":
                session.volunteer(number, label)
                new = labels | {number: label}
                asked -= {number} - labels.keys()
            elif action == "change" and number < len(labels):
                session.change(number, label)
                new = labels | {list(labels)[number]: label}
            elif action == "undo" and session.undo():
                future.append(past.pop())
                for row in asked & (labels.keys() - past[-1].keys()):
                    assert row in [query.row for query in session.ask_batch()]
            elif action == "redo" and session.redo():
                past.append(future.pop())
            elif action == "resize":
                session.configure(batch_size=number + 1)
            if new != labels:
                past, future = [*past, new], []
            assert [(a.row, a.label) for a in session.answers] == [*past[-1].items()]
            assert (session.log.can_undo, session.log.can_redo) == (len(past) > 1, bool(future))
        waiting = session.ask_batch()
        with BatchSession(TABLE, **options) as resumed:
            assert (resumed.answers, resumed.ask_batch()) == (session.answers, waiting)
            assert (resumed.redo() is None) == (not future)


def test_the_default_is_k_means_and_then_the_smallest_margins():
    session = BatchSession(NUMBERS, classes=CLASSES, batch_size=2)
    X = StandardScaler().fit_transform(NUMBERS)
    assert {query.row for query in session.ask_batch()} == set(
        KMeans().query(X, [None] * 40, None, 2)
    )
    assert "likeliest" not in session.explain(session.ask())
    rows = answer_rows(session, FRAME, 20)
    model = logistic(class_weight="balanced").fit(X[rows], [true_label(FRAME, r) for r in rows])
    shares = model.predict_proba(X)
    unsure = [row for row in np.argsort(abs(shares[:, 0] - 0.5)) if row not in rows][:10]
    batch = session.ask_batch()
    assert {query.row for query in batch} <= set(unsure)
    frame = session.predictions()
    assert frame["predicted"].tolist() == model.predict(X).tolist()
    shares = frame[["probability_billing", "probability_bug"]].to_numpy()
    assert_allclose(frame["probability"], np.where(frame["predicted"] == "bug", *shares.T[::-1]))

    session.tell(batch[1], "bug")  # in any order, and the card keeps to the batch's own model
    assert session.ask() == batch[0]
    first = shares[batch[0].row]
    assert "unsure" in (card := session.explain(batch[0]))
    assert f"are {CLASSES[first.argmax()]} ({first.max():.0%}) and" in card
    with pytest.raises(ValueError, match="answered already"):
        session.tell(batch[1], "bug")


@pytest.mark.parametrize("strategy", ["k-means-margin", "matrix-margin", "margin", "random"])
@pytest.mark.parametrize("data", [NUMBERS[:6], FRAME["text"][:6]], ids=["table", "texts"])
@pytest.mark.filterwarnings("ignore:.*two classes")
def test_no_copy_of_an_answered_row_is_asked_about(data, strategy):
    copies = pd.concat([data] * 5, ignore_index=True)
    session = BatchSession(copies, classes=CLASSES, strategy=strategy, batch_size=4)
    session.volunteer(session.ask_batch()[-1].row + 12, "bug")
    for label in (None, "billing", "bug", None, "billing"):
        session.tell(session.ask(), label)
    assert session.ask() is None
    assert sorted(answer.row % 6 for answer in session.answers) == list(range(6))


@pytest.mark.parametrize("strategy", ["matrix", "matrix-margin"])
def test_a_skipped_row_counts_as_a_filled_gap(strategy):
    session = BatchSession(NUMBERS, classes=CLASSES, batch_size=4, strategy=strategy)
    for query in (first := session.ask_batch()):
        session.tell(query, None)
    X, skipped = StandardScaler().fit_transform(NUMBERS), [query.row for query in first]
    expected = alviz.select_batch(X, 4, labeled=skipped).indices
    assert {query.row for query in session.ask_batch()} == set(expected)


def test_a_resumed_journal_keeps_a_strategy_that_is_no_longer_the_default(tmp_path):
    options = {"classes": CLASSES, "journal": tmp_path / "rows.jsonl"}
    with BatchSession(NUMBERS, strategy="matrix-margin", batch_size=4, **options) as session:
        first = answer_rows(session, FRAME, 4)
    expected = alviz.select_batch(StandardScaler().fit_transform(NUMBERS), 4, labeled=first)
    with BatchSession(NUMBERS, **options) as session:
        assert {query.row for query in session.ask_batch()} == set(expected.indices)


def test_classes_of_minus_one_to_one_are_three_classes_without_a_warning():
    session = BatchSession(NUMBERS, classes=[-1, 0, 1], batch_size=21)
    for place, query in enumerate(session.ask_batch()):
        session.tell(query, place % 3 - 1)
    assert len(session.ask_batch()) == 19


def test_features_are_used_unscaled_while_the_text_is_shown():
    E = np.random.default_rng(0).normal(size=(40, 3)) * [10, 1, 0.01]
    session = BatchSession(TEXTS, classes=CLASSES, features=E)
    batch = session.ask_batch()
    k_means = KMeans(random_state=session.learner._strategy(session.log.settings).random_state)
    assert {query.row for query in batch} == set(k_means.query(E, [None] * 40, None, 10))
    assert [query.text for query in batch] == [TEXTS[query.row] for query in batch]
    rows = answer_rows(session, FRAME, 10)
    model = logistic(class_weight="balanced").fit(E[rows], [true_label(FRAME, r) for r in rows])
    assert_allclose(session.to_pipeline()[-1].coef_, model.coef_, atol=1e-3)
    assert session.predictions()["text"].tolist() == TEXTS
    with pytest.raises(ValueError, match="features has 39 rows"):
        BatchSession(TEXTS, classes=CLASSES, features=E[1:])


@pytest.mark.filterwarnings("ignore:.*(cannot fit|least populated)")
@pytest.mark.parametrize(
    ("data", "learner"),
    [
        (NUMBERS, CalibratedClassifierCV(LinearSVC())),
        (TEXTS, make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), MultinomialNB())),
        (
            NUMBERS,
            make_pipeline(make_column_transformer((StandardScaler(), ["amount"])), logistic()),
        ),
    ],
    ids=["calibrated", "texts", "named columns"],
)
def test_ordinary_learners_work(data, learner):
    session = BatchSession(data, classes=CLASSES, learner=learner, strategy="margin", batch_size=4)
    for row in (0, 1):
        session.volunteer(row, CLASSES[row])
    answer_rows(session, FRAME, 28)
    assert session.predictions()["predicted"].tolist() == CLASSES * 20
    assert session.to_pipeline().predict(data).tolist() == CLASSES * 20


def test_a_learner_that_is_not_ready_or_never_will_be_says_so(path):
    learner = CalibratedClassifierCV(LinearSVC())
    session = BatchSession(NUMBERS, classes=CLASSES, learner=learner, batch_size=4)
    answer_rows(session, FRAME, 4)
    assert session.predictions()["predicted"].isna().all()
    with pytest.raises(ValueError, match="cannot be fitted yet"):
        session.to_pipeline()
    for unsuitable in (MultinomialNB(), make_pipeline(TfidfVectorizer(), MultinomialNB()), "svm"):
        with pytest.raises(ValueError, match="learner"):
            BatchSession(NUMBERS, classes=CLASSES, learner=unsuitable, journal=path)
    assert not path.exists()


def test_a_frozen_learner_predicts_or_is_refused():
    frozen = pytest.importorskip("sklearn.frozen").FrozenEstimator
    learner = frozen(LogisticRegression().fit(NUMBERS.to_numpy(), CLASSES * 20))
    session = BatchSession(TEXTS, classes=CLASSES, learner=learner, features=NUMBERS)
    answer_rows(session, FRAME, 25)
    assert session.predictions()["predicted"].tolist() == CLASSES * 20
    with pytest.raises(ValueError, match="already fitted"):
        BatchSession(TEXTS, classes=["x", "y"], learner=learner, features=NUMBERS)


def test_recall_and_movement_agree_with_the_predictions():
    rng = np.random.default_rng(0)
    y = np.repeat(["common", "other", "rare"], [200, 80, 20])
    X = rng.normal(size=(300, 2)) + (y == "other")[:, None] * 2
    session = BatchSession(pd.DataFrame(X, columns=["a", "b"]).assign(label=y))
    frames = []
    for _ in range(3):
        for query in session.ask_batch():
            session.tell(query, y[query.row])
        frames.append(session.predictions()["predicted"])
    progress, test, predicted = session.progress(), session.log.test_rows, frames[-1]
    recall = recall_score(y[test], predicted[test], average=None)
    assert progress.recall == pytest.approx(dict(zip(session.classes, recall, strict=True)))
    assert progress.accuracy == np.mean(predicted[test] == y[test])
    assert progress.movement == np.mean(frames[1] != frames[2]) > 0
    assert (progress.cost, progress.coverage, progress.n_test) == (30, 30 / 225, 75)
    assert "rare" in progress.caution
    session.tell(session.ask(), None)
    list(session.timeline.catch_up())
    assert [point.n_labels for point in session.timeline.trend()] == [0, 10, 20, 30]
    assert session.timeline.trend()[-1] == progress


def test_a_model_that_has_stopped_moving_is_not_called_good():
    session = BatchSession(NUMBERS, classes=CLASSES)
    answer_rows(session, FRAME, 30)
    progress = session.progress()
    assert (progress.movement, progress.n_test, progress.caution) == (0, 0, "")


def test_the_users_test_rows_measure_and_are_never_seen_or_charged():
    seen = []

    def first_rows(X, candidates):
        seen.append(len(X))
        return candidates

    session = BatchSession(NUMBERS, classes=CLASSES, test_size=8, budget=6, strategy=first_rows)
    answer_rows(session, FRAME, 2)
    batch = session.ask_batch()
    while query := session.ask("test"):
        session.tell(query, "bug")
    session.undo()
    assert (session.ask_batch(), len(batch), seen) == (batch, 4, [32])
    answer_rows(session, FRAME, 4)
    progress, frame = session.progress(), session.predictions()
    assert (session.ask(), progress.n_labels, progress.n_test_labeled) == (None, 6, 7)
    rows = [answer.row for answer in session.answers if answer.held_out]
    assert progress.accuracy == np.mean(frame["predicted"][rows] == "bug") < 1


def test_choosing_can_be_cancelled_and_records_only_what_worked(path):
    session = BatchSession(NUMBERS, classes=CLASSES, journal=path)
    answer_rows(session, FRAME, 3)
    stored, waiting = path.read_bytes(), session.learner.waiting
    steps = session.learner.choose(batch_size=2)
    assert 0 < next(steps) < next(steps) < 1
    steps.close()
    with pytest.raises(ZeroDivisionError):
        list(session.learner.choose(strategy=lambda X: 1 / 0))
    with pytest.raises(ValueError, match="not among the classes"):
        list(session.learner.choose(strategy=Find("spam")))
    assert (path.read_bytes(), session.learner.waiting) == (stored, waiting)

    steps = session.learner.choose(batch_size=36)
    next(steps)
    session.volunteer(waiting[0], "bug")  # while the batch is being chosen
    list(steps)
    assert (len(session.learner.waiting), session.learner.n_done, session.learner.batch_number) == (
        36,
        0,
        2,
    )
    session.close()


def test_a_strategy_of_ones_own_must_be_passed_again(path):
    with BatchSession(NUMBERS, classes=CLASSES, journal=path, strategy=Find("bug")) as session:
        session.volunteer(0, "billing")
        session.volunteer(1, "bug")
        batch = session.ask_batch()
        assert {true_label(FRAME, query.row) for query in batch} == {"bug"}
    with pytest.warns(UserWarning, match=r"your Find \(bug\), which was not passed again"):
        session = BatchSession(NUMBERS, journal=path)
    with session:
        assert session.ask_batch() == batch
        assert "likeliest to be bug" in session.explain(batch[0])


@pytest.mark.parametrize(
    ("raw", "first"),
    [
        (TEXTS, TfidfVectorizer()),
        (NUMBERS, make_column_transformer((StandardScaler(), ["age"]))),
    ],
)
def test_a_frozen_pipeline_for_raw_rows_predicts_as_it_was_fitted(raw, first):
    model = make_pipeline(first, LogisticRegression()).fit(raw[:30], CLASSES * 15)
    session = BatchSession(raw, classes=CLASSES, learner=FrozenEstimator(model))
    session.volunteer(0, CLASSES[0])
    session.volunteer(1, CLASSES[1])
    found = session.predictions()[[f"probability_{label}" for label in model.classes_]]
    assert_allclose(found, model.predict_proba(raw))
    assert_allclose(session.to_pipeline().predict_proba(raw), model.predict_proba(raw))


def test_features_follow_their_index_when_it_names_the_rows():
    texts = pd.Series(["one", "two", "three"], ["c", "a", "b"])
    named = pd.DataFrame({"x": [1.0, 2.0, 3.0]}, ["a", "b", "c"])
    shuffled = texts.set_axis([2, 0, 1])
    for data, features, expected in [
        (texts, named, [3, 1, 2]),
        (shuffled, named.reset_index(drop=True), [1, 2, 3]),
        (shuffled.tolist(), named.set_axis(shuffled.index), [1, 2, 3]),
    ]:
        session = BatchSession(data, classes=CLASSES, features=features)
        assert session.learner.rows.X.ravel().tolist() == expected
