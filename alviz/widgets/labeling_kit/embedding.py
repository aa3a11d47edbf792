"""Embedding a session's texts in the background, while labelling goes on with words alone."""

import time
from collections.abc import Generator
from inspect import GEN_CLOSED, getgeneratorstate

from alviz.labeling._embeddings import Embeddings
from alviz.widgets.kit.work import Job

READING = "Reading the texts for their meaning"
_FIRST_SECONDS = 1.0  # of embedding, before the first question; enough for few or cached texts


class BackgroundEmbedding:
    """Keeps the embedding's remaining steps, since each answer starts the widget's job again."""

    def __init__(self) -> None:
        self._steps: Generator[float, None, None] | None = None

    def begin(self, embeddings: Embeddings) -> None:
        """Embed a new session's texts for as long as its first question can wait."""
        self._steps = embeddings.steps()
        deadline = time.monotonic() + _FIRST_SECONDS
        for _ in self._steps:
            if time.monotonic() > deadline:
                break

    def go_on(self, embeddings: Embeddings) -> Job:
        """Embed the rest. If this job is abandoned, the next goes on from where it was."""
        if self._steps is None or getgeneratorstate(self._steps) == GEN_CLOSED:
            self._steps = embeddings.steps()
        for share in self._steps:
            yield share, READING

    def drop(self) -> None:
        """Forget the remaining steps, and free what they hold."""
        self._steps = None
