"""The word oracle for many phones at once: the usual loop asks, and `ClassResults` adds up."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from alviz._labels import UNLABELED
from alviz._steps import finish
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named import catalogue
from alviz.dual._policy import WORD
from alviz.dual._simulate import Oracle, Simulation, known_words
from alviz.dual._split import Split
from alviz.widgets.class_results.model import ClassAnswers, add_up

Votes = Mapping[str, list[int]]  # one phone's, by word; the last option is "don't know"


class WordGame:
    """Every player starts from the same words. Question k is chosen by schemes[k]."""

    def __init__(self, *, corpus: str, seed: int, schemes: list[str]) -> None:
        # The name is only ever looked up in the catalogue, never opened as a path.
        if corpus not in catalogue.CORPORA or not catalogue.is_available(corpus):
            raise ValueError(
                f"The room has no copy of the texts “{corpus}”. Let the students hand in files."
            )
        self._split = split = Split.of(load_corpus(corpus), random_state=seed)
        self._given = ClassAnswers(Simulation(split, interleave=0).loop, schemes, {})

    def oracles_options(self) -> dict[str, int]:
        """Return the option that the simulated oracle would choose for each word."""
        options = known_words(Oracle(), self._split) % (len(self._split.classes) + 1)
        return dict(zip(self._split.vocabulary, options.tolist(), strict=True))

    def next_word(self, votes: Votes) -> str | None:
        """Return the word to ask a player about, or None if she has finished."""
        loop, split, schemes = self._given.loop, self._split, self._given.schemes
        if len(votes) >= len(schemes):
            return None
        loop.policy = replace(loop.policy, word_scheme=schemes[len(votes)])
        codes = self._codes(votes).items()
        loop.answers = [(split.n_documents + split.columns[word], code) for word, code in codes]
        node = loop.ask(WORD)
        return None if node is None else split.text(node)

    def results(self, players: Mapping[str, Votes]) -> dict[str, Any]:
        """Return the results as a `ClassResults` draws them."""
        students = {name: self._codes(votes) for name, votes in players.items()}
        return finish(add_up(replace(self._given, students=students))).scene()

    def _codes(self, votes: Votes) -> dict[str, int]:
        n_classes = len(self._split.classes)
        return {word: k if k < n_classes else UNLABELED for word, (k,) in votes.items()}
