"""Reading someone's word journal without touching it, and even without their data."""

import os
from typing import NamedTuple

from alviz.datasets._corpus import Corpus
from alviz.dual._loop import Answer
from alviz.dual._policy import DOCUMENT, WORD
from alviz.labeling._journal import JournalError, OtherDataError, Record, absolute, peek
from alviz.labeling._labeling_session import LabelingSession
from alviz.labeling._migrations import upgraded
from alviz.labeling._replay import Replay
from alviz.labeling._session import open_session
from alviz.labeling._word_learner import WordLearner


class WordJournal(NamedTuple):
    """What a word journal says by itself."""

    settings: Record  # those in force at its end
    answers: tuple[Answer, ...]  # a document has no text or row, which only its corpus could give
    fingerprint: str  # of the texts that it was last opened with
    schemes: tuple[str, ...]  # the word scheme in force at each answer


def read_word_journal(path: str | os.PathLike[str]) -> WordJournal:
    """Return the answers and settings in a journal of any format."""
    replay = Replay(_lines(path))
    entries = replay.in_order()
    answers = (
        Answer(WORD if e.word else DOCUMENT, e.word or "", None, e.held_out, e.label, e.volunteered)
        for e in entries
    )
    schemes = (entry.settings["word_scheme"] for entry in entries)
    return WordJournal(replay.settings, tuple(answers), replay.fingerprint, tuple(schemes))


def replay_word_journal(path: str | os.PathLike[str], corpus: Corpus) -> LabelingSession:
    """Return the session that a journal would resume. The file is neither locked nor changed."""
    _lines(path)
    return open_session(LabelingSession, corpus, {}, journal=path, read_only=True)


def _lines(path: str | os.PathLike[str]) -> list[Record]:
    if not (lines := peek(absolute(path))):
        raise JournalError(f"The journal {path} is empty or missing.")
    if lines[0].get("kind") != WordLearner.KIND:
        raise OtherDataError(f"The journal {path} is not one of a LabelingSession or a WordOracle.")
    return upgraded(absolute(path), lines)
