"""A person labels words or rows, and a journal keeps every answer."""

from alviz.labeling._batch_session import BatchSession
from alviz.labeling._labeling_session import LabelingSession

__all__ = ["BatchSession", "LabelingSession"]
