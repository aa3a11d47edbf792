"""The test rows stay a random sample of a file that grows or rolls."""

import numpy as np
import pandas as pd
import pytest

from alviz import BatchSession, LabelingSession, load_corpus, load_table
from alviz.labeling._session import open_session

CLASSES = ["new", "old"]


def drifting(seed, n_rows=1500):
    """Return claims and their classes. After the first 600, size no longer gives the class."""
    rng = np.random.default_rng(seed)
    size, is_late = rng.normal(size=n_rows), np.arange(n_rows) >= 600
    y = np.where(np.where(is_late, rng.random(n_rows) < 0.8, size > 0.8), "new", "old")
    names = [f"C{number}" for number in range(n_rows)]
    return pd.DataFrame({"size": size, "age": rng.normal(size=n_rows)}, names), y


def opened(frame, path, kind=BatchSession, **given):
    data = load_corpus(frame, text="text") if "text" in frame else load_table(frame)
    return open_session(kind, data, {"classes": CLASSES, **given}, journal=path)


def label_test_rows(session, y):
    count = 0
    while query := session.ask("test"):
        session.tell(query, y[query.row])
        count += 1
    return count


def covers(session, y):
    """Tell whether the accuracy's and the share's intervals hold the truth. NaN claims nothing."""
    progress, frame = session.progress(), session.predictions()
    is_untaught = ~np.isin(np.arange(len(y)), [a.row for a in session.answers if not a.held_out])
    truths = np.mean((frame.predicted == y)[is_untaught]), np.mean(y == "new")
    intervals = progress.accuracy_interval, progress.share_interval["new"]
    return [not (t < low or t > high) for t, (low, high) in zip(truths, intervals, strict=True)]


@pytest.mark.slow
def test_the_intervals_cover_the_truth_of_a_drifting_export(tmp_path):
    before, after = [], []
    for seed in range(40):
        (frame, y), path = drifting(seed), tmp_path / f"{seed}.jsonl"
        with opened(frame[:600], path, random_state=seed) as session:
            for row in np.setdiff1d(np.arange(600), session.log.test_rows)[::15].tolist():
                session.volunteer(row, y[row])
            label_test_rows(session, y)
        today = slice(250, 850) if seed % 2 else slice(0, 1000)
        with opened(frame[today], path) as session:
            before.append(covers(session, y[today]))
            label_test_rows(session, y[today])
            after.append(covers(session, y[today]))
            assert session.progress().n_test_labeled > 35
    assert np.mean([before, after], axis=1).min() >= 0.85


@pytest.mark.parametrize("kind", [LabelingSession, BatchSession])
def test_only_arrivals_are_added_and_their_answers_never_teach(kind, path):
    texts = [f"claim {number} about part{number % 7}" for number in range(900)]
    frame, y = pd.DataFrame({"text": texts}), np.array(CLASSES * 450)
    with opened(frame[:600], path, kind, encoder=None) as session:
        first = session.log.test_rows
        for row in np.setdiff1d(np.arange(600), first)[-20:].tolist():
            session.volunteer(row, y[row])
        label_test_rows(session, y)
    with opened(frame[300:], path, kind) as session:
        rows = session.log.test_rows + 300
        assert rows[rows < 600].tolist() == first[first >= 300].tolist()
        assert session.progress().n_test_labeled < 10
        assert 15 < label_test_rows(session, y[300:]) == np.sum(rows >= 600) < 45
        assert session.progress().n_test_labeled == len(rows)
    with opened(frame[300:][::-1], path, kind) as session:
        progress = session.progress()
        assert (progress.n_answers, progress.n_test_labeled) == (20, len(rows))
    with opened(frame[:600], path, kind) as session:
        assert session.progress().n_test_labeled == 60


def test_the_sample_and_the_journal_stay_small_as_the_data_grows(path):
    frame, _ = drifting(0, 6000)
    opened(frame[:300], path).close()
    size = path.stat().st_size
    with opened(frame, path) as session:
        assert session.progress().n_test == 60
        assert 20 < np.sum(session.log.sample.rows >= 3000) < 40
    assert path.stat().st_size < size + 1000


def test_arrivals_are_drawn_though_they_look_like_older_rows(path):
    frame = (drifting(0)[0] > 0).astype(float)
    opened(frame[:600], path).close()
    with opened(frame[300:900], path) as session:
        assert 15 < np.sum(session.log.sample.rows >= 300) < 45


def test_a_row_that_has_taught_is_not_drawn_when_it_is_edited(path):
    frame, y = drifting(0, 60)
    frame = frame.assign(cost=frame["size"] * 3, days=frame["age"] * 2)
    with opened(frame[:50], path, test_size=25) as session:
        for row in np.setdiff1d(np.arange(50), session.log.test_rows).tolist():
            session.volunteer(row, y[row])
    with opened(frame.assign(days=frame["days"] + 1), path) as session:
        assert session.progress().n_answers == 25


def test_rows_that_the_user_chose_are_not_added_to(path):
    frame, _ = drifting(0)
    opened(frame[:100], path, test_size=np.arange(50)).close()
    with opened(frame[:300], path) as session:
        assert session.log.test_rows.tolist() == list(range(50))
