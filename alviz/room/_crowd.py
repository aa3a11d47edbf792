"""A simulated crowd, to rehearse with."""

import asyncio
import itertools
import math
import random

from alviz.room._room import Question, Room

_TICK_SECONDS = 0.1
_CHANCE_TO_ANSWER = 0.1  # in each tick
_CHANCE_TO_AGREE = 0.7  # with the simulated oracle about a word; otherwise any answer is as likely


async def simulate_crowd(room: Room, size: int) -> None:
    """Answer each open question within a few seconds, as so many phones."""
    phones = [f"Simulated {number}" for number in range(1, size + 1)]
    room.connected.update(phones)
    for phone in phones:
        room.rename(phone, phone)
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        if (question := room.question) is None or not room.is_open:
            continue
        for phone in phones:
            word = question.word_for(phone)
            if word is None or question.answer_of(phone, word) is not None:
                continue
            if random.random() < _CHANCE_TO_ANSWER:
                room.vote(phone, question.id, word, _answer(question, word))


def _answer(question: Question, word: str) -> list[int]:
    options = range(len(question.options))
    if points := question.points:
        # People tend to spread their points out.
        def narrowest_gap(batch: list[int]) -> float:
            pairs = itertools.combinations(batch, 2)
            return min((math.dist(points[i], points[j]) for i, j in pairs), default=0)

        return max((random.sample(options, question.size) for _ in range(5)), key=narrowest_gap)
    if word in question.likely:
        agrees = random.random() < _CHANCE_TO_AGREE
        return [question.likely[word] if agrees else random.choice(options)]
    leaning = random.Random(question.id)  # the same for the whole crowd
    return random.choices(options, [0.2 + leaning.random() for _ in options])
