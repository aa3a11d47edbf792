"""What the page is sent: a whole task to play alone, or a picture that Python has worked out."""

from typing import Any

import numpy as np
from scipy import sparse

from alviz._labels import UNLABELED
from alviz.widgets.kit.scene import Scene
from alviz.widgets.query_playground.situation import Situation
from alviz.widgets.query_playground.task import Task


def playable(task: Task, **settings: str) -> Scene:
    """Return a task with its features and the settings that choose it; see maths/sites.js."""
    rows = sparse.vstack([sparse.csr_array(task.X), sparse.csr_array(task.test_X)], format="csr")
    features = {"starts": rows.indptr, "columns": rows.indices, "values": rows.data}
    whole = {"features": features, "width": rows.shape[1], "test_codes": task.test_codes}
    return _on_screen(task) | off_screen(task) | whole | {"settings": settings}


def off_screen(task: Task) -> Scene:
    """Return what a task shows only on demand."""
    return {"codes": task.codes, "texts": task.texts}


def picture(now: Situation, keys: list[str]) -> Scene:
    """Return what the page would otherwise work out for itself; see Picture in picture.js."""
    loop, unknown = now.loop, np.full(len(now.loop.answers), UNLABELED)
    answers = unknown.copy()
    answers[loop.labeled(now.picks)] = loop.answers[loop.labeled(now.picks)]
    advice = [
        vars(each) | {"key": key, "title": title, "members": [_rows(m) for m in each.members]}
        for key, title, each in zip(keys, now.strategies, now.advice, strict=True)
    ]
    return {
        "task": _on_screen(loop.task) | {"codes": unknown, "texts": []},
        "picks": now.picks,
        "answers": answers,
        "beliefs": {where: _rows(each) for where, each in now.beliefs.items()},
        "advice": advice,
        "accuracy": loop.accuracy(now.model),
        "measure": loop.measure,
        "own": now.own_curve,
        "played": now.played_curves,
        "band": loop.band,
    }


def _on_screen(task: Task) -> Scene:
    hidden = ("X", "test_X", "test_codes", *off_screen(task))
    fields = {name: value for name, value in vars(task).items() if name not in hidden}
    return fields | {"rarest": task.rarest}


def _rows(table: Any) -> list[Any]:
    return list(table.astype(np.float32))
