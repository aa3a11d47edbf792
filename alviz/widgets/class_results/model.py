"""What a class's answers add up to: everyone's curve, the votes on each word, and the majority."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.dual._loop import Loop
from alviz.dual._policy import WORD
from alviz.dual._simulate import Oracle, Simulation, known_words
from alviz.dual._split import Split

_N_SIMULATED_STUDENTS = 24
_GAME = ["certainty"] * 15 + ["uncertainty"] * 5  # as in lesson 6 and in the room
_N_WORDS_SHOWN = 12
_SHARE_WHO_SAW_IT = 0.2  # a word is ranked only if this share of the class answered it
_AGREEMENT = 0.75  # the class agrees on a word if this share of its answers is the same
_DISPUTE = 2 / 3  # it disagrees if no answer has this share; words in between are in neither list


@dataclass(frozen=True)
class ClassAnswers:
    """Everyone's answers, and the loop on which they are all replayed."""

    loop: Loop
    schemes: list[str]  # how most students' words were chosen, question by question
    students: dict[str, dict[str, int]]  # by name: each word's class number, or UNLABELED
    n_other_set_up: int = 0  # how many played with other settings than the loop's
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by file
    # Students share their first answers, so each sequence of labels is fitted only once.
    accuracies: dict[tuple[tuple[int, int], ...], float] = field(default_factory=dict)


@dataclass(frozen=True)
class Player:
    """A student, the simulated oracle, or the class's majority."""

    name: str
    words: list[str]
    codes: Ints  # each answer's class number, or UNLABELED
    accuracy: Floats  # at the start and after each answer

    def scene(self) -> dict[str, Any]:
        """Return the curve without its words, which come from the user's texts."""
        n_labels = int(np.count_nonzero(self.codes != UNLABELED))
        return {"name": self.name, "accuracy": self.accuracy.round(5).tolist(), "nLabels": n_labels}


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
    verdicts: dict[str, int]  # the majority's class number or UNLABELED, if a word got two votes
    agreed: Votes
    disputed: Votes

    def scene(self) -> dict[str, Any]:
        """Return what the pictures show, as plain values."""
        return {
            "classes": [str(name) for name in self.classes],
            "students": [student.scene() for student in self.students],
            "oracle": self.oracle.scene(),
            "majority": self.majority.scene() if self.majority.words else None,
            "agreed": vars(self.agreed),
            "disputed": vars(self.disputed),
        }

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


def simulated_answers(corpus: Corpus | None, seed: int) -> ClassAnswers:
    """Return the answers of simulated students.

    Each knows between 80 and 300 of the most telling words, mistakes up to 15% of them, and passes
    on up to 30%. Each also guesses a class for up to 25% of the words that she does not know.
    """
    split = Split.of(corpus, random_state=seed)
    loop, rng = Simulation(split, interleave=0).loop, np.random.default_rng(seed)
    n_classes, n_words = len(split.classes), len(split.vocabulary)
    students, highest_rates = {}, [[0.15], [0.3], [0.25]]
    for number in range(1, _N_SIMULATED_STUDENTS + 1):
        known = known_words(Oracle(int(rng.integers(80, 301))), split)
        errs, passes, guesses = rng.random((3, n_words)) < rng.random((3, 1)) * highest_rates
        wrong = (known + rng.integers(1, n_classes, n_words)) % n_classes
        guessed = np.where(guesses, rng.integers(n_classes, size=n_words), UNLABELED)
        codes = np.where(passes, UNLABELED, np.where(errs, wrong, known))
        replies = dict(
            zip(split.vocabulary, np.where(known < 0, guessed, codes).tolist(), strict=True)
        )
        students[f"Student {number}"] = play(loop, replies, len(_GAME), _GAME)
    return ClassAnswers(loop, _GAME, students)


def play(
    loop: Loop, replies: dict[str, int], n_questions: int, schemes: list[str]
) -> dict[str, int]:
    """Let the loop ask about words from the start, and return each with its reply.

    A word that has no reply is passed over, and does not count as a question. Question k is
    chosen by schemes[k], and any further ones by the last scheme.
    """
    split, answers = loop.split, dict[str, int]()
    unheard = (j for word, j in split.columns.items() if word not in replies)
    start = {split.n_documents + j: UNLABELED for j in unheard} | loop.start
    loop = Loop(split, loop.model, loop.policy, start)
    for k in range(n_questions):
        loop.policy = replace(loop.policy, word_scheme=schemes[min(k, len(schemes) - 1)])
        if (node := loop.ask(WORD)) is None:
            break
        word = split.text(node)
        answers[word] = replies[word]
        loop.tell(node, replies[word])
    return answers


def add_up(given: ClassAnswers) -> Generator[tuple[float, str], None, Results]:
    """Replay every student, yielding the share that is done, and return the results."""
    loop, split = given.loop, given.loop.split
    students = []
    for done, (name, answers) in enumerate(given.students.items()):
        yield done / len(given.students), f"Student {done + 1} of {len(given.students)}"
        students.append(_replayed(given, name, answers))
    length = max(len(student.words) for student in students)
    votes = _count(given.students, len(split.classes))
    known = dict(zip(split.vocabulary, known_words(Oracle(), split).tolist(), strict=True))
    verdicts = {word: _majority(counts) for word, counts in votes.items() if sum(counts) > 1}
    agreed, disputed = _rank(votes, len(students))
    return Results(
        classes=split.classes.tolist(),
        students=students,
        oracle=_replayed(given, "simulated oracle", play(loop, known, length, given.schemes)),
        majority=_replayed(given, "majority vote", play(loop, verdicts, length, given.schemes)),
        verdicts=verdicts,
        agreed=agreed,
        disputed=disputed,
    )


def _replayed(given: ClassAnswers, name: str, answers: Mapping[str, int]) -> Player:
    """Return the accuracy after each answer. A word outside the vocabulary teaches nothing."""
    loop, split = given.loop, given.loop.split

    def accuracy_now() -> float:
        if (labels := tuple(loop.answers)) not in given.accuracies:
            given.accuracies[labels] = loop.accuracy()
        return given.accuracies[labels]

    loop.answers = []
    accuracy = [accuracy_now()]
    for word, code in answers.items():
        if code != UNLABELED and word in split.columns:
            loop.tell(split.n_documents + split.columns[word], code)
        accuracy.append(accuracy_now())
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
