"""A question, and a question with its answer."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Query:
    """A question from the ``ask`` of a `LabelingSession` or a `BatchSession`.

    Attributes
    ----------
    kind : {"word", "document", "row"}
    text : str
        The word or the document. For a table's row it is the row's name.
    row : int or None
        The position of a document or a row in the data.
    held_out : bool
        Whether it is a test row, whose label only measures the model.
    """

    kind: str
    text: str
    row: int | None = None
    held_out: bool = False


@dataclass(frozen=True)
class Answer(Query):
    """A `Query` with its answer.

    Attributes
    ----------
    label : class or None
        None is "don't know".
    volunteered : bool
        Whether the word or row was labelled unasked.
    """

    label: Any = None
    volunteered: bool = False
