"""What the widgets that take labels from a person share: the card, the answers and the classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from alviz.dual._loop import Query
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.work import Job
from alviz.widgets.labeling_kit.journals import JournalWidget
from alviz.widgets.labeling_kit.scene import brief, describe_session

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure
    from sklearn.pipeline import Pipeline

SHARED_PANELS = {"answers": "Your answers", "classes": "The classes", "find": "Find one to label"}


@dataclass(frozen=True)
class Card:
    """What is on the stage: the model's question, a past answer, or an item that the user chose."""

    query: Query
    past: int | None = None  # the position of its answer, if it has one
    is_chosen: bool = False


class LabelingWidget(JournalWidget):
    """A widget that shows one card at a time, and hands the answers to its engine.

    A subclass writes `_next_query`, `_describe_card` and `_describe`, besides what
    `JournalWidget` asks for.
    """

    _card: Card | None = None
    _detour: Card | None = None  # shown in place of the model's question
    _n_edits = 0  # of the session and its classes: the number on a button may then mean another

    def _next_query(self) -> Query | None:
        """Return the model's question."""
        raise NotImplementedError

    def _describe_card(self, card: Card) -> Scene:
        """Return what the card shows."""
        raise NotImplementedError

    def _describe(self) -> Scene:
        """Return the subclass's own parts of the scene."""
        raise NotImplementedError

    @result
    def question(self) -> Query | None:
        """What is on the card, with its ``kind``, ``text`` and ``row``; None when finished."""
        self.wait()
        return None if self._card is None else self._card.query

    @result
    def labels(self) -> pd.DataFrame:
        """The answers, oldest first, under your own index. "Don't know" is a missing label."""
        with self._lock:
            labels: pd.DataFrame = self._engine.labels()
        return labels

    @result
    def predictions(self) -> pd.DataFrame:
        """Every row, on your index, with its ``label``, ``source`` and ``predicted`` class."""
        with self._lock:
            predictions: pd.DataFrame = self._engine.predictions()
        return predictions

    def to_pipeline(self) -> "Pipeline":
        """Return a scikit-learn pipeline for raw rows or texts, fitted on every label so far."""
        with self._lock:
            return self._engine.to_pipeline()

    def _after_opening(self) -> None:
        self._detour = None
        self._n_edits += 1

    def _catch_up(self, note: str = "") -> Job:
        """Show the session. A long history is refitted after the question has gone out."""
        for count, share in enumerate(self._engine.timeline.catch_up()):
            if count == 2:
                self._present()
            if count >= 2:
                yield share, "Replaying the answers"
        self._present(note)

    def _present(self, note: str = "") -> None:
        query = None if self._detour else self._next_query()
        self._card = card = self._detour or (Card(query) if query else None)
        question = card and self._describe_card(card) | {
            "token": self._token(card),
            "past": card.past,
            "isChosen": card.is_chosen,
        }
        shared = {"question": question, "journal": self._describe_journal()}
        self._show(describe_session(self._engine) | shared | self._describe(), note)

    def _token(self, card: Card) -> str:
        """Name a card, so that an answer can say which it is for."""
        item = card.query.text if card.query.row is None else card.query.row
        return f"{self._n_edits} {card.query.kind} {item} {card.past}"

    def _act(self, change: Callable[[], object]) -> None:
        """Change the answers, and go on to the model's next question."""
        change()
        self._detour = None
        self._engine.notices.clear()
        self._refresh(force=True)

    def _label(self, code: int) -> Any:
        return None if code < 0 else self._engine.classes[code]

    def _on_answer(self, *, token: str, code: int) -> None:
        # A second view, or a slow link, may answer a question that has just been answered.
        if (card := self._card) is None or token != self._token(card):
            return
        engine, query, label = self._engine, card.query, self._label(code)
        if card.past is not None:
            self._on_change(index=card.past, code=code)
        elif card.is_chosen:
            item = query.text if query.row is None else query.row
            self._act(lambda: engine.volunteer(item, label))
        else:
            self._act(lambda: engine.tell(query, label))

    def _on_change(self, *, index: int, code: int) -> None:
        if self._label(code) == self._engine.answers[index].label:
            self._on_revisit(index=None)
        else:
            self._act(lambda: self._engine.change(index, self._label(code)))

    def _on_undo(self) -> None:
        if self._engine.can_undo:
            self._act(self._engine.undo)

    def _on_redo(self) -> None:
        if self._engine.can_redo:
            self._act(self._engine.redo)

    def _on_revisit(self, *, index: int | None) -> None:
        """Put a past answer on the card; None goes back to the model's question."""
        self._detour = None if index is None else Card(self._engine.answers[index], index)
        self._present(self._note)

    def _on_find(self, *, text: str) -> list[tuple[int, str]]:
        engine = self._engine
        return [(int(row), brief(engine.data, row, text)) for row in engine.search(text)]

    def _on_choose_row(self, *, row: int) -> None:
        self._choose(self._engine.query_for(row))

    def _choose(self, query: Query) -> None:
        """Put an item of the user's own choice on the card."""
        for index, answer in enumerate(self._engine.answers):
            if (answer.row, answer.text) == (query.row, query.text):
                self._on_revisit(index=index)
                return
        self._detour = Card(query, is_chosen=True)
        self._present(self._note)

    def _on_add_class(self, *, name: str) -> bool:
        return self._edit_classes(lambda: self._engine.add_class(name))

    def _on_rename_class(self, *, code: int, name: str) -> bool:
        return self._edit_classes(lambda: self._engine.rename_class(self._label(code), name))

    def _on_drop_class(self, *, code: int) -> bool:
        return self._edit_classes(lambda: self._engine.drop_class(self._label(code)))

    def _edit_classes(self, edit: Callable[[], object]) -> bool:
        edit()
        self._adopt_classes()
        self._after_opening()
        self._refresh(force=True)
        return True

    def _draw_panel(self, name: str, figure: "SubFigure") -> None:
        from alviz.widgets.labeling_kit.figure import LABELING_PANELS

        untested = {"byClass": self._shown["byClass"] | {"nTested": 0}}
        LABELING_PANELS[name](figure.subplots(), self._shown | ({} if self.reveal else untested))
