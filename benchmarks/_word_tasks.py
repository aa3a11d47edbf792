"""Labelling tasks like an analyst's, a fallible simulated person, and a baseline to beat."""

import gettext
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import alviz
from alviz._checks import Floats
from alviz._labels import UNLABELED
from alviz._steps import finish
from alviz.datasets._embeddings import find_encoder
from alviz.dual._estimator import DualModel
from alviz.dual._loop import Loop
from alviz.dual._policy import SESSION_DEFAULTS, Policy
from alviz.dual._split import Split

BUDGET, COST_STEP = 200, 5
ERROR_RATE = 0.05
# What is measured at each cost, in points.
F1, OVERCONFIDENCE, MISPLACED = range(3)

# Each class's plain name, the corpus that holds it, and its label there.
_SOURCES = {
    "pc": ("ibm-mac", "ibm"),
    "mac": ("ibm-mac", "mac"),
    "cars": ("autos-motorcycles", "autos"),
    "motorcycles": ("autos-motorcycles", "motorcycles"),
    "baseball": ("baseball-hockey", "baseball"),
    "hockey": ("baseball-hockey", "hockey"),
    "medicine": ("med-space", "med"),
    "space": ("med-space", "space"),
}
_PROGRAMS = ("postgres-15", "git", "gnupg2", "dpkg", "gtk30-properties")
_load = cache(alviz.load_corpus)


def _posts(**sizes: int) -> alviz.Corpus:
    """Return the first so many posts of some newsgroups."""
    texts = []
    for name, size in sizes.items():
        corpus = _load(_SOURCES[name][0])
        texts += [corpus.texts[row] for row in np.flatnonzero(corpus.y == _SOURCES[name][1])[:size]]
    return alviz.Corpus(texts, np.repeat(list(sizes), list(sizes.values())))


def _banking(intents: slice = slice(None), rows: slice = slice(None)) -> alviz.Corpus:
    corpus = _load("banking")
    kept = np.flatnonzero(np.isin(corpus.y, np.unique(corpus.y)[intents]))[rows]
    return alviz.Corpus([corpus.texts[row] for row in kept], corpus.y[kept])


def _reviews(name: str) -> alviz.Corpus:
    corpus = _load(name)
    return alviz.Corpus(corpus.texts, np.where(corpus.y == "pos", "positive", "negative"))


def _tweets() -> alviz.Corpus:
    path = Path(os.environ.get("ALVIZ_DATA", ""), "text", "tweets-emotion.jsonl.gz")
    tweets = pd.read_json(path, lines=True)
    return alviz.Corpus(tweets["text"], tweets["label"])


def _messages(language: str, names: str) -> alviz.Corpus:
    """Return 350 translated messages from each of five programs, as Debian installs them."""
    texts, labels = [], []
    for program, name in zip(_PROGRAMS, names.split(", "), strict=True):
        catalogue = gettext.translation(program, "/usr/share/locale", [language])._catalog
        usable = (key for key in catalogue if isinstance(key, str) and 6 <= len(key.split()) <= 40)
        drawn = np.random.default_rng(0).permutation(sorted({catalogue[key] for key in usable}))
        texts += drawn[:350].tolist()
        labels += [name] * len(drawn[:350])
    return alviz.Corpus(texts, labels)


_TICKETS = dict(zip(_SOURCES, (900, 450, 750, 130, 650, 350, 550, 220), strict=True))
_GERMAN = "Datenbank, Versionsverwaltung, Verschlüsselung, Pakete, Oberfläche"
_RUSSIAN = "база данных, контроль версий, шифрование, пакеты, интерфейс"
Task = Callable[[], alviz.Corpus]
MAIN_TASKS: dict[str, Task] = {
    "banking": partial(_banking, slice(0, None, 4)),
    "emotion": _tweets,
    "tickets": partial(_posts, **_TICKETS),
    "reviews": partial(_reviews, "reviews"),
    "movies": partial(_reviews, "movies"),
    "rare": partial(_posts, cars=970, motorcycles=30),
}
TASKS = MAIN_TASKS | {
    "banking-77": partial(_banking, rows=slice(None, None, 2)),
    "russian": partial(_messages, "ru", _RUSSIAN),
    "german": partial(_messages, "de", _GERMAN),
    "other-banking": partial(_banking, slice(2, None, 4)),
    "other-tickets": partial(_posts, pc=300, mac=450, medicine=500, space=220, cars=200),
    "other-rare": partial(_posts, pc=900, mac=28),
}
TUNING = ("emotion", "movies", "german", "other-banking", "other-tickets", "other-rare")


class Person:
    """Volunteers each class's two commonest words, then answers questions, not always rightly.

    She knows a word if it is in 5 or more documents and 70% of them share a class. If one class
    has over 60% of all documents that is true of most words, so for that class the share must be
    halfway from its own to 1. She labels every document, and errs on some.
    """

    def __init__(self, corpus: alviz.Corpus, seed: int) -> None:
        self.split = Split.of(corpus, max_words=SESSION_DEFAULTS["max_words"], random_state=seed)
        split, n_classes = self.split, len(self.split.classes)
        truth = split.truth[split.train_rows]
        counts = np.eye(n_classes)[:, truth] @ (split.view("tfidf").training.X > 0).astype(float)
        best, total = counts.argmax(axis=0), counts.sum(axis=0)
        shares = np.bincount(truth) / len(truth)
        needed = np.where(shares > 0.6, (1 + shares) / 2, 0.7)[best]
        of_words = np.where((total >= 5) & (counts.max(axis=0) >= needed * total), best, UNLABELED)
        commonest = np.argsort(-total, kind="stable")
        self.volunteered = [
            (split.n_documents + int(column), code)
            for code in range(n_classes)
            for column in commonest[of_words[commonest] == code][:2]
        ]
        rng = np.random.default_rng([seed, 1])
        errs = rng.random(len(truth)) < ERROR_RATE
        wrong = (truth + rng.integers(1, n_classes, len(truth))) % n_classes
        self.replies: list[int] = [*np.where(errs, wrong, truth).tolist(), *of_words.tolist()]

    def measure(self, chances: Floats) -> Floats:
        """Return F1, OVERCONFIDENCE and MISPLACED, given every row's probabilities."""
        split, n_classes = self.split, len(self.split.classes)
        tested, truth = chances[split.test_rows], split.truth[split.test_rows]
        predicted = tested.argmax(axis=1)
        hits = np.bincount(truth[predicted == truth], minlength=n_classes)
        sizes = np.bincount(np.concatenate([truth, predicted]), minlength=n_classes)
        gap = tested.max(axis=1).mean() - np.mean(predicted == truth)
        misplaced = np.abs(chances.mean(axis=0) - np.bincount(split.truth) / len(chances)).sum() / 2
        return 100 * np.array([np.mean(2 * hits / sizes), gap, misplaced])


def with_alviz(person: Person, volunteers: bool, model: DualModel) -> Floats:
    """Return the measures at every COST_STEP from 0, with a session's way of asking."""
    policy = Policy(**{name: SESSION_DEFAULTS[name] for name in vars(Policy())})
    loop = Loop(person.split, model, policy, {}, skip_copies=True)
    loop.answers += person.volunteered * volunteers
    curve, spent = [], 0.0
    while len(curve) * COST_STEP <= BUDGET:
        node = loop.ask()
        spent += policy.cost(loop.kind(node))
        if spent > len(curve) * COST_STEP + 1e-9:  # this cost does not pay for the next answer
            curve.append(person.measure(loop.probabilities()))
        loop.tell(node, person.replies[node])
    return np.array(curve)


def with_regression(person: Person, volunteers: bool) -> Floats:
    """Return the same for the embeddings under balanced logistic regression and margin sampling.

    The classes' names and the volunteered words count as documents.
    """
    split, encoder = person.split, find_encoder()
    vectors = finish(encoder.embedding(split.corpus.texts))
    given = [(str(name).replace("_", " "), code) for code, name in enumerate(split.classes)]
    given += [(split.text(node), code) for node, code in person.volunteered] * volunteers
    known, labels = list(encoder(text for text, _ in given)), [code for _, code in given]
    classifier = LogisticRegression(C=10, class_weight="balanced", warm_start=True)
    curve, is_open = [], np.ones(split.n_documents, dtype=bool)
    for cost in range(BUDGET + 1):
        chances = classifier.fit(known, labels).predict_proba(vectors)
        if cost % COST_STEP == 0:
            curve.append(person.measure(chances))
        second, best = np.sort(chances[split.train_rows], axis=1)[:, -2:].T
        node = int(np.where(is_open, best - second, np.inf).argmin())
        is_open[node] = False
        known.append(vectors[split.train_rows[node]])
        labels.append(person.replies[node])
    return np.array(curve)
