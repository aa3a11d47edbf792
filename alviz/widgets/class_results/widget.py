"""`ClassResults`: a whole class plays the oracle, and sees what its answers taught."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from alviz.datasets._load_corpus import load_corpus
from alviz.widgets.class_results.figure import (
    ClassView,
    draw_files,
    draw_student_curves,
    draw_votes,
)
from alviz.widgets.class_results.hand_ins import answers_in
from alviz.widgets.class_results.model import Results, add_up, simulated_answers
from alviz.widgets.kit.base import Widget
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.settings import Setting, whole
from alviz.widgets.kit.work import Job

_N_FILES_IN_THE_NOTE = 3


def _check_text(value: Any, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must be a string, not {value!r}.")
    return os.fsdecode(value)


class ClassResults(Widget):
    """Show what a class taught the model, from the files that its students handed in.

    Each student's answers about words are replayed on the same split, and drawn beside those of
    the simulated oracle and of the class's majority vote. Those two get each question by the word
    scheme that most students used at that point. A file that is damaged, is about other texts or
    repeats another is named and skipped. Every parameter but ``data`` is also an attribute that
    can be set later.

    Parameters
    ----------
    folder : path, optional
        Holds the files that students download from a saved `WordOracle` page, or their journals,
        in subfolders too. Without it, a simulated class is shown.
    data : name, path, DataFrame or Corpus, optional
        The labelled texts that the class played on. A named corpus is found without it.
    student : str, optional
        The name of a student whose curve stands out.
    query : int, optional
        Show the curves up to this many answers; by default all.
    random_state : int, default 0
        For the simulated class.
    panels, controls, reveal, show_controls, presentation
        The panels are "curves", "agreed" and "disputed" (the votes on words), and "files" (every
        student, and every skipped file). The controls are "student", "read_again" and
        "random_state".
    """

    _module = "class_results/view"
    _panels = {
        "curves": Panel("What each student taught the model", draw_student_curves, covered=True),
        "agreed": Panel("The class agrees on", partial(draw_votes, which="agreed"), covered=True),
        "disputed": Panel(
            "The class disagrees on", partial(draw_votes, which="disputed"), covered=True
        ),
        "files": Panel("Students and files", draw_files, covered=True),
    }
    _controls = ("student", "read_again", "random_state")
    _main_controls = ("student", "read_again")

    folder = Setting[Any](None, _check_text)
    student = Setting[Any](None, _check_text, computes=False)
    query = whole(None, computes=False)
    random_state = whole(0)

    _results: Results

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, *, data: Any = None, **settings: Any
    ) -> None:
        self._corpus = None if data is None else load_corpus(data)
        super().__init__(folder=folder, **settings)

    @result
    def labels(self) -> dict[str, Any]:
        """The commonest answer to each word that got several. None is "don't know", or a tie."""
        results = self.wait()._results
        names = [*results.classes, None]  # UNLABELED is −1, so it picks the None
        return {word: names[code] for word, code in results.verdicts.items()}

    @result
    def skipped(self) -> dict[str, str]:
        """Why each file that is not shown was skipped."""
        return dict(self.wait()._shown["skipped"])

    def _compute(self) -> Job:
        yield 0.0, "Reading the answers"
        if self.folder is None:
            given = simulated_answers(self._corpus, self.random_state)
        else:
            given = answers_in(Path(self.folder).expanduser(), self._corpus)
        self._results = yield from add_up(given)
        scene = {
            "results": self._results.scene(),
            "skipped": list(given.skipped.items()),
            "corpus": given.loop.split.corpus.name,
            "isSimulated": self.folder is None,
        }
        self._show(scene, _note(list(given.skipped), given.n_other_set_up))

    def _on_read_again(self) -> None:
        self._refresh(at_once=False, force=True)

    def _frame(self) -> pd.DataFrame:
        return self._results.frame()

    def _view(self) -> ClassView:
        skipped, is_simulated = dict(self._shown["skipped"]), self._shown["isSimulated"]
        return ClassView(self._results, self.query, self.student, skipped, is_simulated)


def _note(skipped: list[str], n_other_set_up: int) -> str:
    notes = []
    if skipped:
        n_more = len(skipped) - _N_FILES_IN_THE_NOTE
        files = ", ".join(skipped[:_N_FILES_IN_THE_NOTE]) + f" and {n_more} more" * (n_more > 0)
        notes.append(f"Skipped {files}: see “Students and files” under Settings.")
    if n_other_set_up:
        notes.append(
            f"{n_other_set_up} played with other settings; all are replayed with the usual."
        )
    return " ".join(notes)
