import inspect
import re
import runpy
from pathlib import Path

import nbformat
import numpy as np
import pytest

from alviz.course import check
from alviz.course._check import EXERCISES, _results, _same

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
SOLUTIONS = runpy.run_path(NOTEBOOKS / "solutions" / "exercises.py")["SOLUTIONS"]


@pytest.mark.parametrize("number", EXERCISES)
def test_the_solution_passes_and_each_mistake_gets_its_own_message(number):
    assert check(number, SOLUTIONS[number])
    for message, mistake in EXERCISES[number].mistakes.items():
        verdict = check(number, mistake)
        assert not verdict
        assert repr(verdict) == f"Not yet: {message}"


@pytest.mark.parametrize("number", EXERCISES)
def test_the_lesson_sets_the_exercise_unsolved(number):
    lesson, count = number.split(".")
    (source,) = (
        cell.source
        for path in NOTEBOOKS.glob(f"{int(lesson):02}*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if f'check("{path.name.partition("-")[0].lstrip("0")}.{count}"' in cell.source
    )
    names = {"check": check}
    exec(source, names)
    stub = names[re.search(r"def (\w+)", source)[1]]
    assert inspect.signature(stub) == inspect.signature(SOLUTIONS[number])
    assert "Not attempted" in repr(check(number, stub))


@pytest.mark.parametrize("number", EXERCISES)
def test_no_mistake_escapes_by_luck_and_no_table_of_answers_is_short(number):
    task = EXERCISES[number]
    expected = _results(task.right, task)
    for message, mistake in task.mistakes.items():
        assert (
            sum(not _same(*pair) for pair in zip(_results(mistake, task), expected, strict=True))
            >= 3
        ), message
    by_size = {len(np.atleast_1d(case[0])): task.right(*case) for case in task.cases()}
    assert not check(number, lambda first, *_: by_size[len(np.atleast_1d(first))])


def test_other_wrong_answers_are_explained():
    assert "ZeroDivisionError" in repr(check("7.1", lambda n, p, c: n / 0))
    assert "no brackets" in repr(check("7.1", 136))
    assert re.search(
        r"returned\nlots\nbut the answer is\n\d", repr(check("7.1", lambda *_: "lots"))
    )
    assert not check("1.1", lambda P: P.fill(0) or 0)
    assert check("1.1", SOLUTIONS["1.1"])  # the cases survived that
    with pytest.raises(ValueError, match=r"'1\.1'"):
        check("9.9", print)
