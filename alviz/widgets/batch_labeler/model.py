"""What `BatchLabeler` shows around its question."""

import numpy as np
import pandas as pd

from alviz._checks import Floats
from alviz._labels import UNLABELED
from alviz.labeling._batch_session import BatchSession
from alviz.plots._projection import Projection
from alviz.widgets.kit.scene import Scene
from alviz.widgets.labeling_kit.model import describe_accuracy, line

_MAX_MARKED = 400  # labelled rows on the map


def describe(
    session: BatchSession, projection: Projection, shown: int | None, budget: int | None
) -> Scene:
    """Return the tallies and both charts. shown is the row on the card."""
    learner = session.learner
    rows = [a.row for a in session.answers if a.row is not None and learner.is_practice]
    size = learner.n_done + len(learner.waiting)
    return {
        "isFinished": learner.is_finished,
        "nLabels": learner.n_labels,
        "nSkipped": len(learner.taught) - learner.n_labels,
        "batch": {"number": learner.batch_number, "done": learner.n_done, "size": size},
        "reference": {"title": "True label", "codes": session.log.truth[rows]},
        "map": _map(session, projection, shown),
        "curve": _curve(session, budget),
    }


def progress_frame(session: BatchSession) -> pd.DataFrame:
    """Return the measures at the start, and after each finished batch."""
    points = (session.timeline.progress(point.n_answers) for point in session.timeline.trend())
    rows = [
        {"n_labels": point.n_labels, "accuracy": point.accuracy, "movement": point.movement}
        | {f"recall_{label}": share for label, share in point.recall.items()}
        | {f"predicted_{label}": share for label, share in point.predicted_share.items()}
        for point in points
    ]
    return pd.DataFrame(rows).rename_axis("batch")


def _map(session: BatchSession, projection: Projection, shown: int | None) -> Scene:
    def place(rows: list[int]) -> Floats:
        return projection.place(session.learner.rows.X[np.array(rows, dtype=np.intp)])

    codes, sample, trend = session.learner.codes(), session.learner.sample, session.timeline.trend()
    taught = [a for a in session.answers if a.label is not None and not a.held_out]
    asked = [a.row for a in taught if a.row is not None]
    labeled = [*sample[session.learner.codes(0)[sample] != UNLABELED], *asked][-_MAX_MARKED:]
    predicted = np.full(len(sample), UNLABELED)
    if trend:
        predicted = session.timeline.predicted(trend[-1].n_answers)[: len(sample)]
    is_all = len(sample) == session.learner.n_pool
    drawn = "The pool" if is_all else "A sample of the pool"
    return {
        "title": drawn + ("" if predicted[0] == UNLABELED else ", by predicted class"),
        "axes": projection.axes,
        "points": projection.points,
        "predicted": predicted,
        "labeled": place(labeled),
        "codes": codes[labeled],
        "waiting": place(session.learner.waiting),
        "shown": place([] if shown is None else [shown]),
    }


def _curve(session: BatchSession, budget: int | None) -> Scene:
    trend = session.timeline.trend()
    counts = [point.n_labels for point in trend]
    curve = {"x": "labels given", "right": budget or 20, "fromZero": True, "switches": []}
    if trend and trend[-1].n_test_answered:
        drawn = line("you", "after each batch", counts, [point.accuracy for point in trend])
        latest = describe_accuracy(trend[-1], counts[-1], "rows")
        return curve | latest | {"y": "accuracy", "lines": [drawn]}
    label = "predictions changed; this is no accuracy"
    drawn = line("you", label, counts, [point.movement for point in trend])
    title = "Changed by the last 10 labels"
    return curve | {"title": title, "interval": None, "y": "share changed", "lines": [drawn]}
