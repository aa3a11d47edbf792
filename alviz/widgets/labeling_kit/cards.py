"""What is on the card: the model's question, or a detour that the person has asked for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from alviz.dual._loop import Query
from alviz.labeling._answer_log import SetAside
from alviz.labeling._session import Session
from alviz.widgets.kit.scene import Scene


@dataclass(frozen=True)
class Card:
    """A word or a row, and why it is on show if the model has not asked about it."""

    query: Query
    past: int | None = None  # the position of its answer, if it has one
    is_chosen: bool = False  # by the person
    match: SetAside | None = None  # an answer that may be about this row
    suggested: Any = None  # the class that the other answers suggest in place of its own


class Cards:
    """Says which card is next. Each has a token, so that no answer can land on another."""

    def __init__(self) -> None:
        self.shown: Card | None = None
        self.kept: Card | None = None  # a question that stays, although the model has changed
        self._detour: Card | None = None
        self._following: Iterator[Card] = iter(())
        self._n_renumberings = 0

    def deal(self, ask: Callable[[], Query | None]) -> Card | None:
        """Return the card to show now."""
        self.shown = self._detour or self.kept
        if self.shown is None and (query := ask()):
            self.shown = Card(query)
        return self.shown

    def go_through(self, cards: Iterable[Card]) -> None:
        """Show these one after another, and then the model's question again."""
        self._following = iter(cards)
        self.advance()

    def advance(self) -> None:
        """Leave the present card."""
        self._detour = next(self._following, None)

    def keep_question(self) -> None:
        """Leave the model's question where it is, since the person may be reading it."""
        self.kept = None if self._detour else self.shown

    def renumber(self) -> None:
        """Refuse the answers that are under way: a class's number may now mean another."""
        self._n_renumberings += 1

    def named(self, token: str) -> Card | None:
        """Return the card on show, unless a second view or a slow link has just answered it."""
        return self.shown if self.shown and token == self._token(self.shown) else None

    def describe(self, card: Card, session: Session[Any]) -> Scene:
        """Name a card, and say why it is on show."""
        numbers = session.log.class_numbers
        described = {"token": self._token(card), "past": card.past, "isChosen": card.is_chosen}
        match = card.match and {"name": card.match.name, "code": numbers[card.match.label]}
        suggested = None if card.suggested is None else numbers[card.suggested]
        return described | {"match": match, "suggested": suggested}

    def _token(self, card: Card) -> str:
        item = card.query.text if card.query.row is None else card.query.row
        match = card.match and card.match.number
        return f"{self._n_renumberings} {card.query.kind} {item} {card.past} {match}"


def likely_matches(session: Session[Any]) -> Iterator[Card]:
    """Yield the first likely match of an answer that is set aside, for as long as there is one."""
    while (answer := next((a for a in session.set_aside if a.match), None)) and answer.match:
        yield Card(answer.match, match=answer)


class Doubts:
    """The answers that the others contradicted most when they were last looked through."""

    def __init__(self, session: Session[Any]) -> None:
        found = session.doubtful_labels()
        self._suggested = dict(
            zip(zip(found["row"], found["label"], strict=True), found["suggested"], strict=True)
        )

    def cards(self, session: Session[Any]) -> list[Card]:
        """Return the cards of those that have been neither changed nor undone since."""
        places = {(answer.row, answer.label): i for i, answer in enumerate(session.answers)}
        return [
            Card(session.answers[places[said]], places[said], suggested=suggested)
            for said, suggested in self._suggested.items()
            if said in places
        ]

    def describe(self, session: Session[Any]) -> list[tuple[int | None, int]]:
        """Return each one's position among the answers, and the number of the class suggested."""
        numbers = session.log.class_numbers
        return [(card.past, numbers[card.suggested]) for card in self.cards(session)]
