"""Reading what students hand in: the files of a saved oracle page, and word journals."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from alviz._checks import check_int, check_positions
from alviz.datasets._corpus import Corpus
from alviz.dual._catalogue import restore_model
from alviz.dual._loop import Loop
from alviz.dual._policy import WORD, Policy
from alviz.dual._split import Split
from alviz.labeling._words.reading import read_word_journal, replay_word_journal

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
    corpus_name: str  # empty for a journal, which does not name its corpus
    fingerprint: str
    settings: dict[str, Any]
    answers: dict[str, Any]  # each word's class, or None for "don't know"; oldest first
    schemes: tuple[str, ...]  # those that chose the words
    is_journal: bool

    @property
    def set_up(self) -> str:
        """The settings that decide the start of a game, as text that can be compared."""
        return json.dumps([self.settings[name] for name in _SET_UP], sort_keys=True)

    def starting_loop(self, corpus: Corpus) -> Loop:
        """Return the loop as this student met it, before any answer."""
        if self.is_journal:
            loop = replay_word_journal(self.path, corpus).loop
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


def read_folder(folder: Path) -> tuple[list[HandIn], dict[Path, str]]:
    """Return the games in a folder and its subfolders, and why each other file was skipped."""
    games: dict[str, HandIn] = {}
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
        if (old := games.setdefault(new.game, new)) is not new:
            kept, dropped = (new, old) if len(new.answers) > len(old.answers) else (old, new)
            games[new.game] = kept
            skipped[dropped.path] = f"it repeats {kept.path.relative_to(folder).as_posix()}"
    return _named_apart(list(games.values())), skipped


class _UnusableError(ValueError):
    """Says why a file that can be read is of no use."""


def _visible_files(folder: Path) -> Iterator[Path]:
    # Of two equal files the first is kept, and "a.json" should come before "a (1).json".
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
    return replace(found, name=" ".join(found.name.split())[:_MAX_NAME_LENGTH] or path.name)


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
