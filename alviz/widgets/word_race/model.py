"""The runs behind Figure 2 of Sindhwani et al. (2009): one for each way of choosing words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.dual._simulate import Oracle, Simulation, known_words, starting_words
from alviz.dual._split import Split
from alviz.widgets.word_kit.splits import Arrays, Steps

_N_STARTING_WORDS = 6
_QUERIES_BETWEEN_PICTURES = 20
# Of one split: the class names, the starting words, the number of words that the oracle knows,
# the accuracy with all of them, and the number of queries that the race will have.
_OF_THE_SPLIT = ("classes", "start", "n_known", "ceiling", "length")
_OF_A_SCHEME = ("accuracy", "words", "codes")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What all the schemes of one race share."""

    model: str
    p: int | None
    n_queries: int
    oracle_words: int


@dataclass(frozen=True)
class Lane:
    """One scheme's part of a race."""

    scheme: str
    accuracy: Floats  # the mean over the splits, at the start and after each query
    hits: Floats  # likewise, the number of queries that got a label
    words: list[list[str]]  # by split, the word of each query
    codes: list[Ints]  # by split, the class number of each answer, or UNLABELED


@dataclass(frozen=True)
class SchemeRace:
    """A race as far as it has been computed."""

    classes: list[str]
    starts: list[list[str]]  # by split, the words that every scheme is given for free
    n_known: int  # how many words the oracle knows
    ceiling: float  # the mean accuracy with all of those
    length: int  # the number of queries, once all are computed
    lanes: list[Lane]

    @classmethod
    def of(cls, splits: Sequence[Arrays], schemes: Sequence[str]) -> Self:
        """Average the splits, over the queries that they all have."""
        end = min(len(split[f"{scheme}/codes"]) for split in splits for scheme in schemes)
        lanes = []
        for scheme in schemes:
            accuracy = np.mean([split[f"{scheme}/accuracy"][: end + 1] for split in splits], axis=0)
            words = [split[f"{scheme}/words"][:end].tolist() for split in splits]
            codes = [split[f"{scheme}/codes"][:end] for split in splits]
            hit_rate = np.mean(np.array(codes) != UNLABELED, axis=0)
            lanes.append(Lane(scheme, accuracy, np.cumsum([0.0, *hit_rate]), words, codes))
        return cls(
            classes=splits[0]["classes"].tolist(),
            starts=[split["start"].tolist() for split in splits],
            n_known=int(splits[0]["n_known"]),
            ceiling=float(np.mean([split["ceiling"] for split in splits])),
            length=min(int(split["length"]) for split in splits),
            lanes=lanes,
        )

    def without_words(self) -> Self:
        """Return the same race with "…" for every word."""

        def blank(splits: list[list[str]]) -> list[list[str]]:
            return [["…"] * len(words) for words in splits]

        lanes = [replace(lane, words=blank(lane.words)) for lane in self.lanes]
        return replace(self, starts=blank(self.starts), lanes=lanes)

    def frame(self, split: int) -> pd.DataFrame:
        """Return each scheme's mean curves, beside its words and their answers on one split."""
        names = np.array([*self.classes, None])  # UNLABELED is −1, so it picks the None
        frames = [
            pd.DataFrame(
                {
                    "scheme": lane.scheme,
                    "query": np.arange(len(lane.accuracy)),
                    "accuracy": lane.accuracy,
                    "hits": lane.hits,
                    "word": [None, *lane.words[split]],
                    "label": [None, *names[lane.codes[split]]],
                }
            )
            for lane in self.lanes
        ]
        return pd.concat(frames, ignore_index=True)


def array_names(schemes: Sequence[str]) -> list[str]:
    """Return the names of the arrays that `simulate_race` makes."""
    return [*_OF_THE_SPLIT, *(f"{scheme}/{part}" for scheme in schemes for part in _OF_A_SCHEME)]


def simulate_race(rules: Rules, schemes: Sequence[str], split: Split, known: Arrays) -> Steps:
    """Race the schemes side by side on one split. Known arrays of other schemes are kept."""
    oracle = Oracle(rules.oracle_words)
    options: dict[str, Any] = {"model": rules.model, "p": rules.p, "oracle": oracle}
    codes = known_words(oracle, split)
    every_word = {split.n_documents + int(j): int(codes[j]) for j in np.flatnonzero(codes >= 0)}
    yield 0.0, None
    # They are the usual oracle's, so that what this one knows is the only thing that varies.
    start = starting_words(Oracle(), split, _N_STARTING_WORDS)
    ceiling = Simulation(split, start=start | every_word, **options).result().accuracy[0]
    # Past the last word the loop would go on to documents.
    length = min(rules.n_queries, len(split.vocabulary) - len(start))
    if length == 0:
        raise ValueError("The corpus has no word left to ask about. Use longer or more texts.")
    values: dict[str, Any] = {
        "classes": [str(label) for label in split.classes],
        "start": [split.text(node) for node in start],
        "n_known": len(every_word),
        "ceiling": ceiling,
        "length": length,
    }
    options |= {"n_queries": length, "interleave": 0.0, "start": start}
    runs = {scheme: Simulation(split, word_scheme=scheme, **options) for scheme in schemes}
    for first in range(0, length, _QUERIES_BETWEEN_PICTURES):
        for scheme, run in runs.items():
            for _ in islice(run, _QUERIES_BETWEEN_PICTURES):
                yield first / length, None
            so_far = run.result()
            values[f"{scheme}/accuracy"] = so_far.accuracy
            values[f"{scheme}/words"] = so_far.texts
            values[f"{scheme}/codes"] = [code for _, code in run.loop.answers]
        yield first / length, known | {name: np.array(value) for name, value in values.items()}
