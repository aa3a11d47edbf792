"""A session on words as the oracle's page shows it. Classes go by their numbers."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alviz._labels import UNLABELED
from alviz.dual._catalogue import describe_model
from alviz.dual._loop import Answer, Loop, Query
from alviz.dual._policy import WORD, Policy
from alviz.labeling._storage.fingerprint import fingerprint
from alviz.labeling._words.engine import WordEngine
from alviz.labeling._words.session import session_of
from alviz.plots._dual import strongest_words
from alviz.widgets.kit.scene import Scene
from alviz.widgets.labeling_kit.scene import class_numbers, cut, line, row_name
from alviz.widgets.word_oracle.game import game, game_loop
from alviz.widgets.word_oracle.insight import contexts, explain, has_truth
from alviz.widgets.word_oracle.rival import Rival

RIVALS = {"oracle": "simulated oracle", "random": "random words"}


class Step(NamedTuple):
    """An answer that the model has learnt from, and how the model was asking at the time."""

    answer: Answer
    policy: Policy


def steps_of(engine: WordEngine) -> list[Step]:
    """Return the session's steps, all at today's costs."""
    policies: dict[tuple[object, ...], Policy] = {}
    steps = []
    for answer, settings in zip(engine.answers, engine.settings_when_answered(), strict=True):
        if engine.node(answer) is not None:
            asking = {n: settings[n] for n in ("interleave", "word_scheme", "document_scheme")}
            if (key := tuple(asking.values())) not in policies:
                policies[key] = replace(engine.loop.policy, **asking)
            steps.append(Step(answer, policies[key]))
    return steps


def describe_card(engine: WordEngine, query: Query) -> Scene:
    """Describe a word in its contexts, or a document."""
    if query.row is None:
        return {"kind": WORD, "text": query.text, "contexts": contexts(engine.split, query.text)}
    kind = "test" if query.held_out else "document"
    return {"kind": kind, "text": cut(query.text), "name": row_name(engine.data, query.row)}


def describe(engine: WordEngine, rivals: Mapping[str, Rival], round_length: int) -> Scene:
    """Describe the model that the answers give, beside the simulated oracle's."""
    loop, steps, oracle = engine.loop, steps_of(engine), rivals.get("oracle")
    nodes, codes = loop.settled()
    compared = engine.answers[: len(engine.answers) // round_length * round_length]
    replies = []
    if oracle is not None:
        replies = [
            UNLABELED if n is None else oracle.replies[n] for n in map(engine.node, compared)
        ]
    labeled = {loop.split.text(n) for n in nodes[codes != UNLABELED] if loop.kind(n) == WORD}
    return {
        "start": _starting_words(loop),
        "lacking": np.setdiff1d(np.arange(len(engine.classes)), codes),
        "reference": {"title": "The oracle’s", "codes": np.array(replies, dtype=np.intp)},
        "progress": engine.progress(),
        "curve": _curve(engine, steps, rivals),
        "hitRates": hit_rates(steps, oracle),
        "strongest": [
            [(word, strength, word in labeled) for word, strength in words]
            for words in strongest_words(session_of(engine), 12).values()
        ],
    }


def explanation(loop: Loop, sentence: str) -> Scene | None:
    """Give each word's part in a sentence's score."""
    if not sentence.strip():
        return None
    code, parts, rest = explain(loop, sentence)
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


def _starting_words(loop: Loop) -> list[tuple[str, int]]:
    return [(loop.split.text(n), code) for n, code in loop.start.items() if loop.kind(n) == WORD]


def _curve(engine: WordEngine, steps: list[Step], rivals: Mapping[str, Rival]) -> Scene:
    trend, now, prices = engine.timeline.trend(), engine.progress(), engine.loop.policy
    cost, is_practice = [point.cost for point in trend], has_truth(engine.split)
    lines = [line(n, RIVALS[n], run.costs(prices), run.accuracy) for n, run in rivals.items()]
    title = "How far the labels reach"
    if not is_practice:
        lines = [
            line("coverage", "texts with a label", cost, [point.coverage for point in trend]),
            line("movement", "lately changed", cost, [point.movement for point in trend]),
        ]
    if now.n_test_labeled:
        title = f"Accuracy on {now.n_test_labeled:,} unseen texts: {now.accuracy:.1%}"
        own = "you" if is_practice else "accuracy"
        lines.insert(0, line("you", own, cost, [point.accuracy for point in trend]))
    spent = np.cumsum([prices.cost(step.answer.kind) for step in steps])
    schemes = [policy.word_scheme for policy in (*(step.policy for step in steps), prices)]
    return {
        "title": title,
        "x": f"cost (a word {prices.word_cost:g}, a text {prices.document_cost:g})",
        "y": "accuracy" if is_practice else "share of texts",
        "right": 2,
        "fromZero": not is_practice,
        "lines": lines,
        "switches": [
            (spent[i], new) for i, (old, new) in enumerate(pairwise(schemes)) if old != new
        ],
    }


def describe_game(engine: WordEngine) -> Scene:
    """Return what a saved page needs to go on asking about words, and to hand its answers in."""
    loop = game_loop(engine.loop)
    split, classes = loop.split, list(engine.classes)
    start = _starting_words(loop)
    return game(loop, has_truth=has_truth(engine.split)) | {
        "start": start,
        "contexts": [contexts(split, word) for word in split.vocabulary],
        "answers": [
            {
                "word": split.columns[answer.text],
                "code": class_numbers(engine, [answer.label])[0],
                "scheme": policy.word_scheme,
                "volunteered": answer.volunteered,
            }
            for answer, policy in steps_of(engine)
            if answer.kind == WORD and answer.text in split.columns
        ],
        "isSameModel": split is engine.split
        and loop.model.get_params() == engine.loop.model.get_params(),
        "setup": {
            "corpus": engine.data.name,
            "fingerprint": fingerprint(engine.data.texts),
            "settings": {
                "classes": classes,
                "seed": split.seed,
                "test_rows": split.test_rows.tolist(),
                "use_labels": False,
                "max_words": split.max_words,
                "starting_words": [(word, classes[code]) for word, code in start],
                "model": describe_model(loop.model, split.classes),
                "word_cost": loop.policy.word_cost,
            },
        },
    }
