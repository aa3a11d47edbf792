"""What a class's answers add up to: everyone's curve, the votes on each word, and the majority."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.dual._loop import Loop
from alviz.dual._simulate import Oracle, known_words
from alviz.widgets.class_results.game import Game, play

_N_WORDS_SHOWN = 12
_SHARE_WHO_SAW_IT = 0.2  # a word is ranked only if this share of the class answered it
_AGREEMENT = 0.75  # the class agrees on a word if this share of its answers is the same
_DISPUTE = 2 / 3  # it disagrees if no answer has this share; words in between are in neither list


@dataclass(frozen=True)
class Player:
    """A student, the simulated oracle, or the class's majority."""

    name: str
    words: list[str]
    codes: Ints  # each answer's class number, or UNLABELED
    accuracy: Floats  # at the start and after each answer


@dataclass(frozen=True)
class Votes:
    """How the class answered on some words."""

    words: list[str]
    counts: list[list[int]]  # for each word: the votes for each class, then for "don't know"


@dataclass(frozen=True)
class Results:
    """A whole class's results."""

    classes: list[Any]
    students: list[Player]
    oracle: Player
    majority: Player
    verdicts: dict[str, int]  # the majority's class number for every word, or UNLABELED
    agreed: Votes
    disputed: Votes

    def frame(self) -> pd.DataFrame:
        """Return a row for the start and for each answer of every player."""
        names = np.array([*self.classes, None])  # UNLABELED is −1, so it picks the None
        roles = {"student": self.students, "oracle": [self.oracle], "majority": [self.majority]}
        frames = [
            pd.DataFrame(
                {
                    "role": role,
                    "name": player.name,
                    "query": np.arange(len(player.accuracy)),
                    "word": [None, *player.words],
                    "label": [None, *names[player.codes]],
                    "accuracy": player.accuracy,
                }
            )
            for role, players in roles.items()
            for player in players
        ]
        return pd.concat(frames, ignore_index=True)


def add_up(game: Game) -> Generator[tuple[float, str], None, Results]:
    """Replay every student, yielding the share that is done, and return the results."""
    split = game.loop.split
    loop = Loop(split, game.loop.model, game.loop.policy, game.loop.start)
    students = []
    for done, (name, answers) in enumerate(game.students.items()):
        yield done / len(game.students), f"Student {done + 1} of {len(game.students)}"
        students.append(_replayed(loop, name, answers))
    length = max(len(student.words) for student in students)
    votes = _count(game.students, len(split.classes))
    known = dict(zip(split.vocabulary, known_words(Oracle(), split).tolist(), strict=True))
    verdicts = {word: _majority(counts) for word, counts in votes.items()}
    agreed, disputed = _rank(votes, len(students))
    return Results(
        classes=split.classes.tolist(),
        students=students,
        oracle=_replayed(loop, "simulated oracle", play(loop, known, length, game.schemes)),
        majority=_replayed(loop, "majority vote", play(loop, verdicts, length, game.schemes)),
        verdicts=verdicts,
        agreed=agreed,
        disputed=disputed,
    )


def _replayed(loop: Loop, name: str, answers: Mapping[str, int]) -> Player:
    """Return the accuracy after each answer. A word outside the vocabulary teaches nothing."""
    split = loop.split
    loop.answers = []
    accuracy = [loop.accuracy()]
    for word, code in answers.items():
        teaches = code != UNLABELED and word in split.columns
        if teaches:
            loop.tell(split.n_documents + split.columns[word], code)
        accuracy.append(loop.accuracy() if teaches else accuracy[-1])
    return Player(name, list(answers), np.array([*answers.values()], np.intp), np.array(accuracy))


def _count(students: Mapping[str, Mapping[str, int]], n_classes: int) -> dict[str, list[int]]:
    votes: dict[str, list[int]] = {}
    for answers in students.values():
        for word, code in answers.items():
            votes.setdefault(word, [0] * (n_classes + 1))[code] += 1  # UNLABELED counts last
    return votes


def _majority(counts: list[int]) -> int:
    """Return the commonest answer. "Don't know" is an answer too, and is the verdict on a tie."""
    most = max(counts)
    return UNLABELED if counts.count(most) > 1 or counts[-1] == most else counts.index(most)


def _rank(votes: dict[str, list[int]], n_students: int) -> tuple[Votes, Votes]:
    """Return the words on which the class agrees most, and those on which it is most divided."""
    least = max(2, _SHARE_WHO_SAW_IT * n_students)
    often = {word: counts for word, counts in sorted(votes.items()) if sum(counts) >= least}

    def agreement(word: str) -> int:
        # The votes for the leading class, less all the other votes.
        return 2 * max(often[word][:-1]) - sum(often[word])

    def dispute(word: str) -> tuple[int, int]:
        # Class against class comes first, and after it a class against "don't know".
        return sorted(often[word][:-1])[-2], sorted(often[word])[-2]

    agreed = [word for word, n in often.items() if max(n[:-1]) >= _AGREEMENT * sum(n)]
    disputed = [word for word, n in often.items() if max(n) < _DISPUTE * sum(n)]
    lists = sorted(agreed, key=agreement, reverse=True), sorted(disputed, key=dispute, reverse=True)
    first, second = (
        Votes(words[:_N_WORDS_SHOWN], [often[word] for word in words[:_N_WORDS_SHOWN]])
        for words in lists
    )
    return first, second
