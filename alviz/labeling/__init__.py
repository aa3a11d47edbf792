"""A person labels words or rows, and a journal keeps every answer."""

from alviz.labeling._rows.session import BatchSession
from alviz.labeling._words.session import LabelingSession

__all__ = ["BatchSession", "LabelingSession"]
