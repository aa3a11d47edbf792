"""The slides that a lesson's cells declare, and the predictions that they put to the vote."""

import dataclasses
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from alviz.course._lesson import Lesson, options_of

LETTERS = "ABCD"
_PREDICTION = re.compile(r"^> \*\*Predict\.\*\*(.*(?:\n>.*)*)", re.MULTILINE)
_OPTION = re.compile(r"^> *- \*\*[A-Z]\.\*\*(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Prediction:
    """A question with lettered options, as plain text, since phones show it too."""

    question: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Slide:
    """One entry of a cell's "slides". docs/teaching.md explains the fields from title on."""

    lesson: Lesson
    cell: Any
    prediction: Prediction | None
    title: str
    text: Sequence[str] = ()
    build: bool = False
    show: str | None = "output"
    settings: Mapping[str, Any] = field(default_factory=dict)
    steps: int | Sequence[int | Mapping[str, Any]] = 0
    sentence: bool = False
    answer: str | None = None
    activity: str | Mapping[str, Any] | None = None
    notes: str = ""
    wrong: str = ""
    minutes: float = 0
    short: bool = False

    @property
    def identifier(self) -> str:
        """Names the slide's votes. It changes with the question, and not with the slide's place."""
        asked = (self.prediction.question, *self.prediction.options) if self.prediction else ()
        digest = hashlib.sha256("\n".join(asked or [self.title]).encode()).hexdigest()
        return f"{self.lesson.path.stem}/{digest[:6]}"


def predictions_in(text: str) -> list[Prediction]:
    """Find the quotations that start with "**Predict.**", with their options "- **A.** ..."."""
    return [
        Prediction(
            plain_text(_OPTION.sub("", quoted)), tuple(map(plain_text, _OPTION.findall(quoted)))
        )
        for quoted in _PREDICTION.findall(text)
    ]


def slides_of(lesson: Lesson) -> Iterator[Slide]:
    """Yield a lesson's slides in order. One with an answer takes the latest prediction."""
    latest = None
    for number, cell in enumerate(lesson.notebook.cells, 1):
        if cell.cell_type == "markdown":
            latest = next(reversed(predictions_in(cell.source)), latest)
        for entry in options_of(cell).get("slides", []):
            if problem := _problem_with(entry, latest):
                raise ValueError(f"A slide in cell {number} of {lesson.path} {problem}")
            yield Slide(lesson, cell, latest if "answer" in entry else None, **entry)


def _problem_with(entry: Any, prediction: Prediction | None) -> str | None:
    known = [declared.name for declared in dataclasses.fields(Slide)][3:]
    if not isinstance(entry, Mapping) or "title" not in entry:
        return 'has no title. Write "slides": [{"title": "One claim"}].'
    if unknown := entry.keys() - known:
        return f"has the key {min(unknown)!r}. The keys are {', '.join(known)}."
    if not isinstance(entry.get("text", []), list):
        return 'needs a list of lines as its text, such as ["First line", "Second line"].'
    if "answer" not in entry:
        return None
    if prediction is None or not 2 <= len(prediction.options) <= len(LETTERS):
        return (
            'has an answer, so it must follow a quotation "> **Predict.** ..." that lists two to '
            'four options, each as "> - **A.** ...".'
        )
    letters = list(LETTERS[: len(prediction.options)])
    if entry["answer"] not in letters:
        return f"has the answer {entry['answer']!r}, but its options are {', '.join(letters)}."
    return None


def plain_text(markdown: str) -> str:
    """Return Markdown as one line without its marks, as a phone shows it."""
    return " ".join(re.sub(r"^>|[*`$\\]", "", markdown, flags=re.MULTILINE).split())
