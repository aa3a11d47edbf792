"""The assignments go through the real nbgrader, from release to grades."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "assignments" / "source"
# Mistakes that pass the visible tests, and the points that are left after the hidden ones.
MISTAKES = {
    "batches": (
        {"sorted(candidates,": "sorted(range(len(first)),", "ddof=1": "ddof=0"},
        8,
    ),
    "words": (
        {"mu * len(S)": "mu", "answers[word], False": "answers[word], answers[word] == 0"},
        4,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", MISTAKES)
def test_a_right_a_wrong_and_an_empty_submission_get_their_grades(name, tmp_path):
    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        variables = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
        # nbgrader looks for alembic on PATH, and the environment may not be activated.
        variables["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    shutil.copytree(SOURCE, tmp_path / "source")
    nbgrader("generate_assignment", name)
    released = tmp_path / "release" / name / f"{name}.ipynb"
    for secret in ("SOLUTION", "HIDDEN", "Marking guide", "range(20)"):
        assert secret not in released.read_text(encoding="utf-8")
    shipped = ROOT / "notebooks" / "assignments" / released.name
    texts = [[cell.source for cell in nbformat.read(path, 4).cells] for path in (shipped, released)]
    assert texts[0] == texts[1], "Run: make assignments"

    solved = nbformat.read(SOURCE / name / f"{name}.ipynb", 4).cells
    mistakes, points_left = MISTAKES[name]
    for student in ("right", "wrong", "empty"):
        notebook = nbformat.read(released, 4)
        for cell, solution in zip(notebook.cells, solved, strict=True):
            if student != "empty" and cell.metadata.get("nbgrader", {}).get("solution"):
                cell.source = solution.source
                for right, wrong in mistakes.items() if student == "wrong" else ():
                    cell.source = cell.source.replace(right, wrong)
        folder = tmp_path / "submitted" / student / name
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / released.name)
    nbgrader("autograde", name)
    nbgrader("export")

    grades = pd.read_csv(tmp_path / "grades.csv", index_col="student_id")
    # The other 6 points, for the written argument, are the teacher's to give.
    assert grades.score.to_dict() == {"right": 14, "wrong": points_left, "empty": 0}
    assert set(grades.max_score) == {20}
