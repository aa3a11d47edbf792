"""Reading what students hand in: the files of a saved oracle page, and word journals."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from alviz._checks import check_int, check_positions
from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named import catalogue
from alviz.dual._catalogue import restore_model
from alviz.dual._loop import Loop
from alviz.dual._policy import WORD, WORD_SCHEMES, Policy
from alviz.dual._split import Split
from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._word_journal import read_word_journal, replay_word_journal
from alviz.widgets.class_results.model import ClassAnswers

FORMAT, VERSION = "alviz-answers", 1
_MAX_BYTES = 20_000_000
_MAX_NAME_LENGTH = 80
# Two students with the same of these were asked the same first question.
_SET_UP = ("classes", "seed", "max_words", "starting_words", "model")


@dataclass(frozen=True)
class HandIn:
    """One student's answers about words."""

    path: Path
    name: str
    game: str  # the same in two files that hold one game
    time: float  # when it was downloaded; 0 if the file does not say
    corpus_name: str  # empty for a journal, which does not name its corpus
    fingerprint: str
    settings: dict[str, Any]
    answers: dict[str, Any]  # each word's class, or None for "don't know"; oldest first
    schemes: tuple[str, ...]  # those that chose the words
    is_journal: bool

    @property
    def set_up(self) -> str:
        """The settings that decide the start of a game, as text that can be compared."""
        start = [self.settings[name] for name in _SET_UP]
        return json.dumps([*start, self.settings.get("encoder")], sort_keys=True)

    @property
    def recency(self) -> tuple[float, int, float]:
        """Is greater for the later of two files of one game. Copying may reset a file's date."""
        return self.time, len(self.answers), self.path.stat().st_mtime

    def starting_loop(self, corpus: Corpus) -> Loop:
        """Return the loop as this student met it, before any answer."""
        if self.is_journal:
            loop = replay_word_journal(self.path, corpus).learner.loop
            return Loop(loop.split, loop.model, Policy(), loop.start)
        settings, classes = self.settings, self.settings["classes"]
        test_rows = check_positions(settings["test_rows"], "test_rows", len(corpus))
        seed = check_int(settings["seed"], "seed")
        split = Split(corpus, np.array(classes), test_rows, settings["max_words"], seed)
        start = {
            split.n_documents + split.columns[word]: classes.index(label)
            for word, label in settings["starting_words"]
        }
        return Loop(split, restore_model(settings["model"]), Policy(), start)


def answers_in(folder: Path, corpus: Corpus | None) -> ClassAnswers:
    """Return the answers of the game that most files belong to, on the corpus if one is given."""
    if not folder.is_dir():
        raise ValueError(
            f"{folder} is not a folder. Give the folder that holds the students' files."
        )
    hand_ins, skipped = _read_folder(folder)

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
    return ClassAnswers(
        loop=loop,
        schemes=_usual_schemes(hand_ins),
        students={each.name: _class_numbers(each.answers, classes) for each in hand_ins},
        n_other_set_up=sum(each.set_up != usual.set_up for each in hand_ins),
        skipped={_one_line(p.relative_to(folder).as_posix()): skipped[p] for p in sorted(skipped)},
    )


def _read_folder(folder: Path) -> tuple[list[HandIn], dict[Path, str]]:
    """Return the games in a folder and its subfolders, and why each other file was skipped."""
    games: dict[tuple[str, str], HandIn] = {}
    skipped: dict[Path, str] = {}
    for path in _visible_files(folder):
        try:
            new = _read(path, folder)
        except _UnusableError as error:
            skipped[path] = str(error)
            continue
        # A file may be damaged in any way that JSON allows, and none may stop the others.
        except Exception:  # noqa: BLE001
            skipped[path] = "it is damaged, or not a file of answers about words"
            continue
        # Two students who share a browser hand in one game under two names.
        key = new.game, "" if new.is_journal else new.name.casefold()
        if (old := games.setdefault(key, new)) is not new:
            dropped, games[key] = sorted([old, new], key=lambda each: each.recency)
            skipped[dropped.path] = "a later file replaces it"
    return _named_apart(list(games.values())), skipped


class _UnusableError(ValueError):
    """Says why a file that can be read is of no use."""


def _visible_files(folder: Path) -> Iterator[Path]:
    # Of two files of one date the last is kept, and "a (1).json" was downloaded after "a.json".
    for path in sorted(folder.rglob("*"), key=lambda path: (len(path.name), path)):
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts):
            yield path


def _read(path: Path, folder: Path) -> HandIn:
    if path.stat().st_size > _MAX_BYTES:
        raise _UnusableError("it is too large to be a file of answers")
    content = path.read_bytes()
    # A journal is known by its content, since a course's upload page may rename it.
    is_journal = b'"alviz-journal"' in content[:40]
    found = _journal(path, content, folder) if is_journal else _page_file(path, content)
    classes = found.settings["classes"]
    is_whole = (
        isinstance(classes, list)
        and found.set_up
        and all(isinstance(text, str) for text in (found.name, *found.answers, *found.schemes))
        and all(label is None or label in classes for label in found.answers.values())
    )
    if not is_whole:
        raise _UnusableError("it is damaged")
    if not found.answers:
        raise _UnusableError("it holds no answer about a word")
    name = _one_line(found.name)[:_MAX_NAME_LENGTH] or _one_line(path.name)
    answers = {_one_line(word): label for word, label in found.answers.items()}
    return replace(found, name=name, answers=answers)


def _one_line(text: str) -> str:
    """Return text that can be drawn and stored: a lone surrogate becomes a question mark."""
    return " ".join(text.encode(errors="replace").decode().split())


def _page_file(path: Path, content: bytes) -> HandIn:
    file = json.loads(content)
    if file["format"] != FORMAT:
        raise _UnusableError("it is not a file of answers")
    if file["version"] != VERSION:
        raise _UnusableError("it comes from a later alviz")
    return HandIn(
        path=path,
        name=file["name"],
        game=str(file["id"]),
        time=float(file.get("time", 0)),
        corpus_name=str(file["corpus"]),
        fingerprint=str(file["fingerprint"]),
        settings=file["settings"],
        answers={answer["word"]: answer["label"] for answer in file["answers"]},
        schemes=tuple(answer["scheme"] for answer in file["answers"] if answer["scheme"]),
        is_journal=False,
    )


def _journal(path: Path, content: bytes, folder: Path) -> HandIn:
    journal = read_word_journal(path)
    pairs = zip(journal.answers, journal.schemes, strict=True)
    on_words = [(answer, scheme) for answer, scheme in pairs if answer.kind == WORD]
    return HandIn(
        path=path,
        name=path.relative_to(folder).with_suffix("").as_posix(),
        game=hashlib.sha256(content).hexdigest(),
        time=0,
        corpus_name="",
        fingerprint=journal.fingerprint,
        settings=journal.settings,
        answers={answer.text: answer.label for answer, _ in on_words},
        schemes=tuple(scheme for answer, scheme in on_words if not answer.volunteered),
        is_journal=True,
    )


def _named_apart(hand_ins: list[HandIn]) -> list[HandIn]:
    """Sort by name, and number those who typed the same one."""
    taken: Counter[str] = Counter()
    named = []
    for hand_in in sorted(hand_ins, key=lambda each: (each.name.casefold(), each.path)):
        name = hand_in.name
        while taken[name]:
            taken[hand_in.name] += 1
            name = f"{hand_in.name} ({taken[hand_in.name]})"
        taken[name] += 1
        named.append(replace(hand_in, name=name))
    return named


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
