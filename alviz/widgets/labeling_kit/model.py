"""The parts of a scene that both labelling widgets have. Classes go by their numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.datasets._words import snippet
from alviz.labeling._embeddings import SEMANTIC
from alviz.labeling._progress import Point
from alviz.widgets.kit.scene import Scene

N_LIKELIEST = 8  # classes on offer, where there are too many to show
_LISTED_LETTERS = 80
_SHOWN_LETTERS = 20_000


def class_numbers(session: Any, labels: Iterable[Any]) -> Ints:
    """Return each label's number, and UNLABELED for "don't know"."""
    numbers = {label: code for code, label in enumerate(session.classes)}
    return np.array([numbers.get(label, UNLABELED) for label in labels], dtype=np.intp)


def likeliest_classes(scores: Floats) -> list[int]:
    """Return the numbers of the classes that score highest, best first; none if all tie."""
    if not np.ptp(scores) > 0:
        return []
    return list(np.argsort(-scores, kind="stable")[:N_LIKELIEST].tolist())


def fit_classes(classes: list[Any] | None, data: Table | Corpus) -> list[Any] | None:
    """Return the classes if they cover the labels in the data, and otherwise None."""
    labels = pd.Series(data.y, dtype=object).dropna().infer_objects().convert_dtypes()
    return classes if set(labels.astype(str)) <= set(map(str, classes or [])) else None


def row_name(data: Table | Corpus, row: int) -> str:
    """Return what the user calls a row."""
    return sheet_of(data).row_name(row)


def brief(data: Table | Corpus, row: int, sought: str) -> str:
    """Return a line by which to recognise a row that a search has found."""
    if isinstance(data, Table):
        return row_name(data, row)
    around = snippet(data.texts[row], sought.strip(), _LISTED_LETTERS // 2)
    line = "".join(around) if around else data.texts[row].strip()[:_LISTED_LETTERS]
    return f"{row_name(data, row)}: {line}"


def cut(text: str) -> str:
    """Return as much of a text as a card can take, and say how much is left out."""
    n_more = len(text) - _SHOWN_LETTERS
    return text if n_more <= 0 else f"{text[:_SHOWN_LETTERS]}… ({n_more:,} more characters)"


def line(role: str, label: str, x: Any, y: Any) -> Scene:
    """Describe one line of a curve. The role decides its style."""
    return {"role": role, "label": label, "x": np.array(x, float), "y": np.array(y, float)}


def describe_accuracy(point: Point, x: float, noun: str) -> Scene:
    """Return a curve's title and interval, for its latest point, which stands at x."""
    title = f"Accuracy on {point.n_test_answered:,} unseen {noun}"
    if np.isnan(point.accuracy):
        return {"title": f"{title}: no model yet", "interval": None}
    low, high = point.accuracy_interval
    label = f"95% interval: {low:.0%} to {high:.0%}"
    if point.n_test_unknown:
        label += f"; {point.n_test_unknown} × “don’t know” as wrong"
    interval = {"x": x, "low": low, "high": high, "label": label}
    return {"title": f"{title}: {point.accuracy:.1%}", "interval": interval}


def _reads_meaning(session: Any) -> bool | None:
    """Tell whether the model has an encoder; None if it could not use one."""
    settings = session.log.settings
    could = isinstance(session.data, Corpus) and session.embeddings.is_used
    if not could or settings.get("model", {}).get("type", SEMANTIC) != SEMANTIC:
        return None
    return session.embeddings.is_waiting or session.embeddings.meanings(settings) is not None


def describe_session(session: Any) -> Scene:
    """Describe the data, the answers, and how each class is doing."""
    data, answers = session.data, session.answers
    # Within a batch the model is that of the last finished one, so an answer needs no new fit.
    progress = session.timeline.progress(session.learner.milestones()[-1])
    codes = class_numbers(session, (answer.label for answer in answers))
    teaches = np.array([not answer.held_out for answer in answers], dtype=bool)
    given = codes[teaches & (codes != UNLABELED)]
    used, set_aside, tested = session.log.used_classes, session.set_aside, session.log.test_codes
    return {
        "name": data.name,
        "size": len(data),
        "noun": "texts" if isinstance(data, Corpus) else "rows",
        "readsMeaning": _reads_meaning(session),
        "summary": data.summary,
        "classes": [str(label) for label in session.classes],
        "keys": session.log.class_keys,
        "setAside": {"count": len(set_aside), "nLikely": sum(bool(a.match) for a in set_aside)},
        "isUsed": [label in used for label in session.classes],
        "answers": [answer.text[:_LISTED_LETTERS] for answer in answers],
        "codes": codes,
        "canTest": session.log.next_test() is not None,
        "canUndo": session.log.can_undo,
        "canRedo": session.log.can_redo,
        "byClass": {
            "answers": np.bincount(given, minlength=len(session.classes)),
            "predicted": np.array([progress.predicted_share[c] for c in session.classes], float),
            "recall": np.array([progress.recall[c] for c in session.classes], float),
            "tested": np.bincount(tested[tested != UNLABELED], minlength=len(session.classes)),
            "intervals": [progress.share_interval[c] for c in session.classes],
            "nTested": progress.n_test_answered,
            "caution": progress.caution,
        },
    }
