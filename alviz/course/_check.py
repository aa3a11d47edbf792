"""Judging a student's function, and saying what is wrong with it."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from alviz._checks import check_choice
from alviz.course._exercises import basics, batches, today, words
from alviz.course._exercises.exercise import Exercise, Function

EXERCISES = dict(
    sorted((basics.EXERCISES | batches.EXERCISES | words.EXERCISES | today.EXERCISES).items())
)


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if the answer is right. A notebook shows its message."""

    is_right: bool
    message: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.message


def check(exercise: str, answer: Function) -> Verdict:
    """Try a function on many seeded cases of an exercise, and say what is wrong with it.

    Parameters
    ----------
    exercise : str
        Its number in the lessons, such as "3.1" or "1b.4".
    answer : callable
        Your function.

    Returns
    -------
    verdict
        True if the answer is right; shown as a message. A wrong answer raises nothing, so a lesson
        runs from top to bottom before its exercises are done.
    """
    # Lettered lessons count their exercises through: "1b.4" is "1.4", and "3b.3" is "3.3".
    number = re.sub(r"(?<=^[13])[a-d](?=\.)", "", str(exercise))
    task = EXERCISES[check_choice(number, "exercise", EXERCISES)]
    if not callable(answer):
        return Verdict(False, "Not yet: pass the function itself, with no brackets after its name.")
    try:
        results = _results(answer, task)
    except Exception as error:  # noqa: BLE001
        return Verdict(False, f"Not yet: your function raised {type(error).__name__}: {error}")
    if all(result is None or result is ... for result in results):
        return Verdict(False, "Not attempted yet: make the function return its result.")
    expected = _results(task.right, task)
    if all(map(_same, results, expected)):
        return Verdict(True, f"Right, on all {len(expected)} cases.")
    for message, mistake in task.mistakes.items():
        if all(map(_same, results, _results(mistake, task))):
            return Verdict(False, f"Not yet: {message}")
    case = next(i for i, pair in enumerate(zip(results, expected, strict=True)) if not _same(*pair))
    with np.printoptions(precision=3, suppress=True):
        given = "\n".join(getattr(part, "__name__", str(part)) for part in task.cases()[case])
        return Verdict(
            False,
            f"Not yet: given\n{given}\nyour function returned\n{results[case]}\n"
            f"but the answer is\n{expected[case]}",
        )


def _results(function: Function, task: Exercise) -> list[Any]:
    with np.errstate(all="ignore"):
        return [function(*case) for case in task.cases()]


def _same(result: Any, expected: Any) -> bool:
    try:
        ours, theirs = np.asarray(expected), np.asarray(result)
        if ours.dtype.kind not in "biuf":
            return bool(ours.tolist() == theirs.tolist())
        return ours.shape == theirs.shape and np.allclose(
            ours, theirs.astype(float), equal_nan=True
        )
    except (TypeError, ValueError):
        return False
