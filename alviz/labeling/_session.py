"""What the two public sessions share."""

import warnings
from typing import Any, Generic, Self, TypeVar

from alviz.dual._loop import Answer, Query
from alviz.labeling._engine import Engine
from alviz.labeling._progress import Progress

AnyEngine = TypeVar("AnyEngine", bound=Engine)


class Session(Generic[AnyEngine]):
    """The public face of an `Engine`."""

    _engine: AnyEngine

    @classmethod
    def _around(cls, engine: AnyEngine) -> Self:
        session = cls.__new__(cls)
        session._engine = engine
        return session

    def _begin(self, engine: AnyEngine) -> None:
        self._engine = engine
        for sentence in engine.cautions:
            warnings.warn(sentence, stacklevel=3)

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers in force, oldest first."""
        return self._engine.answers

    def tell(self, query: Query, label: Any) -> None:
        """Answer a question with a class, or with None for "don't know".

        A question that has an answer already, or that an undo has overtaken, is refused.
        """
        self._engine.tell(query, label)

    def change(self, index: int, label: Any) -> None:
        """Give ``answers[index]`` another label, or None for "don't know". It costs nothing."""
        self._engine.change(index, label)

    def undo(self) -> Answer | None:
        """Take back the latest answer or change, and return it; None if there is none."""
        return self._engine.undo()

    def redo(self) -> Answer | None:
        """Put back what was last undone, and return it; None after a new answer or change."""
        return self._engine.redo()

    def rename_class(self, old: Any, new: Any) -> None:
        """Give a class another name, in every answer too."""
        self._engine.rename_class(old, new)

    def progress(self) -> Progress:
        """Return where the session stands. A measure with nothing to go on is NaN.

        Returns
        -------
        Progress
            ``n_answers``, ``n_labels`` and ``cost`` so far, without the answers about test rows;
            ``accuracy`` and each class's ``recall`` on the ``n_test_labeled`` of the ``n_test``
            held-out rows that have a label; each class's ``predicted_share`` of the rows;
            ``coverage``, the share of training rows that are labelled or hold a labelled word;
            ``hit_rate``, the share of questions about words (in a `BatchSession`, about rows) that
            got a label; ``movement``, the share of predictions that the last ten labels changed,
            which is as low for a model that is stuck as for one that is right; and ``caution``, a
            sentence on what the figures may hide, or "".
        """
        return self._engine.progress()

    def close(self) -> None:
        """Release the journal. The results stay readable, but no more answers are taken."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        engine, title = self._engine, type(self).__name__
        classes, count = list(engine.classes), len(engine.answers)
        return f"<{title} of {engine.data.name}, classes {classes}, answers: {count}>"


def engine_of(session: Session[AnyEngine]) -> AnyEngine:
    """Return the engine behind a public session."""
    return session._engine
