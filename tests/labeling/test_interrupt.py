"""Ctrl+C may land on any line. The session and its file must then still agree, and go on."""

import gc
import itertools
import sys
import weakref
from pathlib import Path

import pytest

import alviz.labeling
from alviz.labeling._journal import peek
from tests.labeling.tickets import KINDS, answer_rows, opened, sheet

PACKAGE = str(Path(alviz.labeling.__file__).parent)


def interrupted(action, at):
    """Run an action, with an interrupt at a line of the package. Tell whether it was reached."""
    lines = itertools.count()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        # Comprehensions and generators only read, and would multiply the lines by the data.
        if event == "line" and frame.f_code.co_name[0] != "<" and next(lines) == at:
            raise KeyboardInterrupt
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(earlier)
    return False


def labels(entries):
    return [(entry.row, entry.label) for entry in entries]


# A tracer can raise between a `with` block and its exit, where Python itself takes no interrupt.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("action", ["tell", "change", "undo"])
@pytest.mark.parametrize("kind", ["words", "table"])
def test_an_interrupt_at_any_line_leaves_memory_and_file_in_step(kind, action, path):
    frame = sheet()
    session = opened(kind, frame, path)
    answer_rows(session, frame, 3)
    query, before = session.ask("document" if kind == "words" else None), labels(session.answers)
    predicted = session.learner.predictions()["predicted"].tolist()
    act, take_back, after = {
        "tell": (lambda: session.tell(query, "bug"), session.undo, [*before, (query.row, "bug")]),
        "change": (
            lambda: session.change(2, None),
            session.undo,
            [*before[:2], (before[2][0], None)],
        ),
        "undo": (session.undo, session.redo, before[:2]),
    }[action]
    outcomes = set()
    for line in itertools.count():
        was_reached = interrupted(lambda: (act(), session.answers, session.learner.taught), line)
        now = labels(session.answers)
        assert now in (before, after)
        assert peek(path) == session.journal.lines
        outcomes.add(now == after)
        if now == after:
            take_back()
        assert labels(session.answers) == before
        if not was_reached:
            break
    assert line > 50
    assert outcomes == {True, False}
    assert session.learner.predictions()["predicted"].tolist() == predicted
    assert labels(opened(kind, frame, path).answers) == before
    gc.collect()


@pytest.mark.parametrize("kind", KINDS)
def test_a_closed_session_frees_its_model_and_a_dropped_one_everything(kind, path):
    session = opened(kind, sheet(), path)
    answer_rows(session, sheet(), 10)
    progress, predictions = session.progress(), session.learner.predictions()
    large = weakref.ref(session.learner.split if kind == "words" else session.learner.rows)
    gc.disable()  # so that a reference cycle, which would hold the memory for a while, shows
    try:
        session.close()
        assert large() is None
        assert session.learner.predictions()["predicted"].equals(predictions["predicted"])
        assert session.progress().predicted_share == progress.predicted_share
        whole = weakref.ref(session)
        del session
        assert whole() is None
    finally:
        gc.enable()
