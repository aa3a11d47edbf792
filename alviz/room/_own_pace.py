"""Letting each phone be the word oracle at its own pace, while the votes keep flowing."""

import asyncio
import time
from typing import TYPE_CHECKING

from alviz.room._room import Question, Room

if TYPE_CHECKING:
    from alviz.room._word_game import WordGame

_TICK_SECONDS = 0.03
_WORDS_A_TURN = 100  # so that the first phones do not wait for the last
_SECONDS_BETWEEN_RESULTS = 1.0


async def lead_games(room: Room) -> None:
    """Lead the game of each question that has one, while it is on show."""
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        question = room.question
        if question and question.game and "problem" not in question.results:
            try:
                await _lead(room, question)
            except Exception as error:  # noqa: BLE001 - the lecture goes on without this game
                question.results = {"problem": str(error)}
                room.changed_tallies.add(question.id)


async def _lead(room: Room, question: Question) -> None:
    # The maths runs on another thread, one piece at a time, and on copies of the votes.
    game = await asyncio.to_thread(_load, question)
    question.likely = game.oracles_options()
    n_events_shown, time_shown = 0, 0.0
    while room.question is question:
        await asyncio.sleep(_TICK_SECONDS)
        waiting = [phone for phone in room.connected if phone not in question.next_words]
        # Those who have answered least go first.
        waiting.sort(key=lambda phone: len(question.votes.get(phone, ())))
        votes = {phone: dict(question.votes.get(phone, {})) for phone in waiting[:_WORDS_A_TURN]}
        words = await asyncio.to_thread(list[str | None], map(game.next_word, votes.values()))
        question.next_words.update(zip(votes, words, strict=True))
        room.changed_phones.update(votes)

        is_due = time.monotonic() - time_shown > _SECONDS_BETWEEN_RESULTS
        if is_due and question.votes and room.n_events > n_events_shown:
            n_events_shown = room.n_events
            players = {_label(room, phone): dict(own) for phone, own in question.votes.items()}
            question.results = {"results": await asyncio.to_thread(game.results, players)}
            room.changed_tallies.add(question.id)
            time_shown = time.monotonic()


def _load(question: Question) -> "WordGame":
    from alviz.room._word_game import WordGame  # which brings in scikit-learn

    return WordGame(**question.game or {})


def _label(room: Room, phone: str) -> str:
    """Name a player. Two may have the same nickname, but not the same number."""
    name, number = room.name_of(phone), room.numbers[phone]
    return f"{name} (phone {number})" if name else f"phone {number}"
