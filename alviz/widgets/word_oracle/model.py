"""A session on words as the oracle's page shows it. Classes go by their numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.datasets._embeddings import Vectors
from alviz.datasets._words import is_one_word, locate_words, one_spelling, snippet, term_pattern
from alviz.dual._loop import Answer, Loop, Query
from alviz.dual._policy import WORD, Policy
from alviz.dual._simulate import Oracle, replies
from alviz.dual._split import Split
from alviz.dual._training import best_class, margin
from alviz.labeling._labeling_session import LabelingSession
from alviz.plots._dual import strongest_words
from alviz.widgets.kit.scene import Scene
from alviz.widgets.labeling_kit.model import (
    cut,
    describe_accuracy,
    likeliest_classes,
    line,
    row_name,
)

RIVALS = {"oracle": "simulated oracle", "random": "random words"}


class Rival:
    """The simulated oracle's run on a person's split, with her model and her starting labels."""

    def __init__(self, loop: Loop, vectors: Vectors | None) -> None:
        self.loop = Loop(loop.split, loop.model, loop.policy, loop.start, vectors=vectors)
        self.replies = replies(Oracle(), loop.split)
        self.policies: list[Policy] = []  # the one under which each query was made
        self.accuracy = [self.loop.accuracy()]

    def follow(self, policies: Sequence[Policy]) -> Iterator[float]:
        """Make one query under each policy, yielding the share done before each.

        The queries before the first policy that has changed are kept.
        """
        loop = self.loop
        pairs = enumerate(zip(self.policies, policies, strict=False))
        shared = min(len(self.policies), len(policies))
        kept = next((step for step, (old, new) in pairs if old != new), shared)
        del self.policies[kept:], self.accuracy[kept + 1 :]
        loop.answers = loop.answers[:kept]
        for step in range(kept, len(policies)):
            yield step / len(policies)
            loop.policy = policies[step]
            if (node := loop.ask()) is None:
                return
            loop.tell(node, int(self.replies[node]))
            self.policies.append(loop.policy)
            self.accuracy.append(loop.accuracy())

    def reply(self, query: Query) -> int:
        """Return its own answer to a person's question. It knows no test row and no rare word."""
        split = self.loop.split
        if query.row is not None and not query.held_out:
            return int(self.replies[np.searchsorted(split.train_rows, query.row)])
        if query.row is None and query.text in split.columns:
            return int(self.replies[split.n_documents + split.columns[query.text]])
        return UNLABELED

    def costs(self, prices: Policy) -> Floats:
        """Return the cost so far: at the start, then after each query."""
        return np.cumsum([0.0, *(prices.cost(self.loop.kind(n)) for n, _ in self.loop.answers)])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A model at one moment, to tell afterwards what an answer has done to it."""

    vocabulary: tuple[str, ...]
    word_scores: Floats
    predicted: Ints
    accuracy: float

    def n_flipped(self, before: "Snapshot") -> int:
        """Return how many rows are predicted otherwise than before."""
        return int(np.count_nonzero(self.predicted != before.predicted))

    def pulled_along(self, before: "Snapshot", code: int, count: int) -> list[str]:
        """Return the words that have moved furthest towards a class."""
        if self.vocabulary != before.vocabulary:
            return []
        shift = self.word_scores - before.word_scores
        size = np.where(best_class(shift) == code, margin(shift), 0)
        return [self.vocabulary[j] for j in np.argsort(-size, kind="stable")[:count] if size[j] > 0]


class Step(NamedTuple):
    """An answer that the model has learnt from, and how the model was asking at the time."""

    answer: Answer
    policy: Policy


def steps_of(session: LabelingSession) -> list[Step]:
    """Return the session's steps, all at today's costs."""
    policies: dict[tuple[object, ...], Policy] = {}
    steps = []
    for answer, settings in zip(
        session.answers, (e.settings for e in session.log.entries), strict=True
    ):
        if session.learner.node(answer) is not None:
            asking = {n: settings[n] for n in ("interleave", "word_scheme", "document_scheme")}
            if (key := tuple(asking.values())) not in policies:
                policies[key] = replace(session.learner.loop.policy, **asking)
            steps.append(Step(answer, policies[key]))
    return steps


def has_truth(split: Split) -> bool:
    """Tell whether a simulated oracle can be run and measured on a split."""
    return bool((split.truth != UNLABELED).all() and len(split.test_rows))


def contexts(split: Split, word: str, count: int = 3, width: int = 60) -> list[tuple[str, ...]]:
    """Return up to count distinct (before, word as written, after), from training rows only."""
    column, nodes = split.columns.get(word), np.arange(split.n_documents)
    if column is not None:
        X = split.view("tfidf").training.X
        nodes = np.searchsorted(X.indptr, np.flatnonzero(X.indices == column), side="right") - 1
    found: list[tuple[str, ...]] = []
    # Shuffled, because a corpus sorted by label would show one class only.
    shuffled = np.random.default_rng(column or 0).permutation(nodes)
    for node in shuffled if column is None else shuffled[: 10 * count]:
        line = snippet(split.text(node), word, width)
        if line is not None and line not in found:
            found.append(line)
        if len(found) == count:
            break
    return found


def describe_card(session: LabelingSession, query: Query) -> Scene:
    """Describe a word in its contexts, or a document with its labelled words marked."""
    loop, node = session.learner.loop, session.learner.node(query)
    if query.row is None:
        card = {"kind": WORD, "text": query.text, "contexts": contexts(loop.split, query.text)}
    else:
        name, text = row_name(session.data, query.row), cut(query.text)
        card = {"kind": "test" if query.held_out else "document", "text": text, "name": name}
    if node is None:  # a test text must be judged without the model's hints
        return card
    scores, n_documents = loop.scores(), loop.split.n_documents
    if query.row is None:
        return card | {"ranked": likeliest_classes(scores.words[:, node - n_documents])}
    pieces = marked_pieces(cut(query.text), labeled_words(loop))
    return card | {"ranked": likeliest_classes(scores.documents[:, node]), "pieces": pieces}


def labeled_words(loop: Loop) -> dict[str, int]:
    """Return the class number of each word that has a label."""
    settled = zip(*loop.settled(), strict=True)
    return {
        loop.split.text(n): int(c) for n, c in settled if c != UNLABELED and loop.kind(n) == WORD
    }


def marked_pieces(text: str, labels: Mapping[str, int]) -> list[tuple[str, int]]:
    """Cut a text into its labelled words with their classes, and what lies between them."""
    codes = {one_spelling(word): code for word, code in labels.items()}
    spans = [(start, end, codes.get(one_spelling(word))) for word, start, end in locate_words(text)]
    for term, code in labels.items():
        if not is_one_word(term):
            spans += [(*found.span(), code) for found in term_pattern(term).finditer(text)]
    pieces, done = [], 0
    for start, end, found in sorted(spans, key=lambda span: (span[0], -span[1])):  # phrases first
        if found is not None and start >= done:
            pieces += [(text[done:start], UNLABELED), (text[start:end], found)]
            done = end
    return [*pieces, (text[done:], UNLABELED)]


def describe(session: LabelingSession, rivals: Mapping[str, Rival], round_length: int) -> Scene:
    """Describe the model that the answers give, beside the simulated oracle's."""
    loop, steps, oracle = session.learner.loop, steps_of(session), rivals.get("oracle")
    compared = session.answers[: len(session.answers) // round_length * round_length]
    its = [oracle.reply(answer) for answer in compared] if oracle else []
    labeled = labeled_words(loop)
    return {
        "start": starting_words(loop),
        "lacking": np.setdiff1d(np.arange(len(session.classes)), loop.settled()[1]),
        "reference": {"title": "The oracle’s", "codes": np.array(its, dtype=np.intp)},
        "progress": session.progress(),
        "curve": _curve(session, steps, rivals),
        "hitRates": hit_rates(steps, oracle),
        "strongest": [
            [(word, strength, word in labeled) for word, strength in words]
            for words in strongest_words(session, 12).values()
        ],
    }


def explanation(loop: Loop, sentence: str) -> Scene | None:
    """Give a sentence's predicted class, and each known word's part in its score, largest first.

    The score is the second class's if there are two, and otherwise the predicted class's.
    """
    if not sentence.strip():
        return None
    code, parts, rest = loop.explain(sentence)
    return {"code": code, "parts": parts, "rest": rest}


def hit_rates(steps: list[Step], oracle: Rival | None) -> list[Scene]:
    """Count, for each word scheme, the words that were labelled and the words that were asked."""
    counts: dict[str, Scene] = {}
    its = oracle.loop.answers if oracle else []
    for position, (answer, policy) in enumerate(steps):
        if answer.kind != WORD or answer.volunteered:
            continue
        scheme = policy.word_scheme
        row = counts.setdefault(scheme, {"scheme": scheme, "you": [0, 0], "oracle": [0, 0]})
        hits = {"you": answer.label is not None}
        if oracle and position < len(its) and oracle.loop.kind(its[position][0]) == WORD:
            hits["oracle"] = its[position][1] != UNLABELED
        for who, is_hit in hits.items():
            row[who] = [row[who][0] + is_hit, row[who][1] + 1]
    return list(counts.values())


def starting_words(loop: Loop) -> list[tuple[str, int]]:
    """Return the words whose labels were given at the start."""
    return [(loop.split.text(n), code) for n, code in loop.start.items() if loop.kind(n) == WORD]


def _curve(session: LabelingSession, steps: list[Step], rivals: Mapping[str, Rival]) -> Scene:
    trend, now, prices = session.timeline.trend(), session.progress(), session.learner.loop.policy
    cost, is_practice = [point.cost for point in trend], has_truth(session.learner.split)
    if now.n_test_answered:
        own = line("you", "you" if rivals else "accuracy", cost, [p.accuracy for p in trend])
        others = [line(n, RIVALS[n], run.costs(prices), run.accuracy) for n, run in rivals.items()]
        curve = describe_accuracy(now, now.cost, "texts") | {
            "y": "accuracy",
            "lines": [own, *others],
        }
    else:
        lines = [
            line("coverage", "texts with a label", cost, [point.coverage for point in trend]),
            line("movement", "lately changed", cost, [point.movement for point in trend]),
        ]
        title = "How far the labels reach"
        curve = {"title": title, "interval": None, "y": "share of texts", "lines": lines}
    spent = np.cumsum([prices.cost(step.answer.kind) for step in steps])
    schemes = [policy.word_scheme for policy in (*(step.policy for step in steps), prices)]
    return curve | {
        "x": f"cost (a word {prices.word_cost:g}, a text {prices.document_cost:g})",
        "right": 2,
        "fromZero": not is_practice,
        "switches": [
            (spent[i], new) for i, (old, new) in enumerate(pairwise(schemes)) if old != new
        ],
    }
