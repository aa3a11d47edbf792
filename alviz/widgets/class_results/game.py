"""The game that a class has played: from a folder of their files, or simulated."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named import catalogue
from alviz.dual._loop import Loop
from alviz.dual._policy import WORD, WORD_SCHEMES
from alviz.dual._simulate import Oracle, Simulation, known_words
from alviz.dual._split import Split
from alviz.labeling._storage.fingerprint import fingerprint
from alviz.widgets.class_results.hand_ins import HandIn, read_folder

N_SIMULATED_STUDENTS, N_SIMULATED_ANSWERS = 24, 40


@dataclass(frozen=True)
class Game:
    """Everyone's answers, and the loop on which they are all replayed."""

    loop: Loop
    schemes: list[str]  # how most students' words were chosen, question by question
    students: dict[str, dict[str, int]]  # by name: each word's class number, or UNLABELED
    n_other_set_up: int = 0  # how many played with other settings than the loop's
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by file


def game_in(folder: Path, corpus: Corpus | None) -> Game:
    """Return the game that most files in a folder belong to, on the corpus if one is given."""
    if not folder.is_dir():
        raise ValueError(
            f"{folder} is not a folder. Give the folder that holds the students' files."
        )
    hand_ins, skipped = read_folder(folder)

    def require_some() -> None:
        if not hand_ins:
            some = "".join(f"\n{path.name}: {why}" for path, why in list(skipped.items())[:5])
            raise ValueError(
                f"{folder} holds no answers that can be shown. Put in it the files that students "
                f"download from a saved oracle page, or their journals.{some}"
            )

    def skip(unwanted: list[HandIn], reason: str) -> None:
        skipped.update({each.path: reason for each in unwanted})
        hand_ins[:] = [each for each in hand_ins if each.path not in skipped]
        require_some()

    require_some()
    corpus = corpus or _find_corpus(hand_ins)
    texts = fingerprint(corpus.texts)
    skip([each for each in hand_ins if each.fingerprint != texts], "it is about other texts")
    classes = _commonest(hand_ins, lambda each: str(each.settings["classes"])).settings["classes"]
    skip([each for each in hand_ins if each.settings["classes"] != classes], "it has other classes")
    while True:
        usual = _commonest(hand_ins, lambda each: each.set_up)
        try:
            loop = usual.starting_loop(corpus)
            break
        except (ValueError, KeyError, TypeError):
            skip([usual], "its settings are damaged")
    if np.isnan(loop.accuracy()):
        raise ValueError(
            f"{corpus.name} has no labelled test rows, so there is no accuracy to show."
        )
    return Game(
        loop=loop,
        schemes=_usual_schemes(hand_ins),
        students={each.name: _class_numbers(each.answers, classes) for each in hand_ins},
        n_other_set_up=sum(each.set_up != usual.set_up for each in hand_ins),
        skipped={path.relative_to(folder).as_posix(): skipped[path] for path in sorted(skipped)},
    )


def simulated_game(corpus: Corpus | None, seed: int) -> Game:
    """Return a game of simulated students.

    Each knows between 80 and 300 of the most telling words, mistakes up to 15% of them, and passes
    on up to 30%. Each also guesses a class for up to 25% of the words that she does not know.
    """
    split = Split.of(corpus, random_state=seed)
    loop, rng = Simulation(split, interleave=0).loop, np.random.default_rng(seed)
    n_classes, n_words = len(split.classes), len(split.vocabulary)
    students = {}
    for number in range(1, N_SIMULATED_STUDENTS + 1):
        known = known_words(Oracle(int(rng.integers(80, 301))), split)
        errs, passes, guesses = rng.random((3, n_words)) < rng.random((3, 1)) * [
            [0.15],
            [0.3],
            [0.25],
        ]
        wrong = (known + rng.integers(1, n_classes, n_words)) % n_classes
        guessed = np.where(guesses, rng.integers(n_classes, size=n_words), UNLABELED)
        codes = np.where(passes, UNLABELED, np.where(errs, wrong, known))
        replies = dict(
            zip(split.vocabulary, np.where(known < 0, guessed, codes).tolist(), strict=True)
        )
        students[f"Student {number}"] = play(loop, replies, N_SIMULATED_ANSWERS, ["certainty"])
    return Game(loop, ["certainty"], students)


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


def _usual_schemes(hand_ins: list[HandIn]) -> list[str]:
    """Return the commonest scheme at each question, so that the oracle switches with the class."""
    used = ([s for s in each.schemes if s in WORD_SCHEMES] for each in hand_ins)
    counts = (Counter(filter(None, schemes)) for schemes in zip_longest(*used))
    return [count.most_common(1)[0][0] for count in counts] or ["certainty"]


def _class_numbers(answers: dict[str, Any], classes: list[Any]) -> dict[str, int]:
    return {w: UNLABELED if label is None else classes.index(label) for w, label in answers.items()}


def _commonest(hand_ins: list[HandIn], key: Callable[[HandIn], Hashable]) -> HandIn:
    counts = Counter(map(key, hand_ins))
    return max(hand_ins, key=lambda each: counts[key(each)])


def _find_corpus(hand_ins: list[HandIn]) -> Corpus:
    """Return the named corpus that most files are about."""
    usual = _commonest(hand_ins, lambda each: each.fingerprint)
    # A name from a file is only ever looked up in the catalogue, never opened as a path.
    names: Iterable[str] = [usual.corpus_name]
    if usual.corpus_name not in catalogue.CORPORA:
        names = filter(catalogue.is_available, catalogue.CORPORA)
    for name in names:
        if fingerprint((corpus := load_corpus(name)).texts) == usual.fingerprint:
            return corpus
    raise ValueError(
        f"Most files, such as {usual.path.name}, are about texts that alviz does not hold. "
        "Pass the corpus that the class played on, as in ClassResults(folder, data=corpus)."
    )
