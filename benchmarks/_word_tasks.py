"""Labelling tasks like an analyst's, a fallible simulated person, and a baseline to beat."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import alviz
from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.dual._catalogue import make_model
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy
from alviz.dual._split import Split
from alviz.dual._training import best_class

BUDGET = 200
WORD_COST = Policy().word_cost
ERROR_RATE = 0.05

# The corpus that holds each class, the class's label there, and two plain words for it.
CLASSES = {
    "pc": ("ibm-mac", 0, ("pc", "dos")),
    "mac": ("ibm-mac", 1, ("mac", "apple")),
    "autos": ("autos-motorcycles", 0, ("car", "engine")),
    "motorcycles": ("autos-motorcycles", 1, ("bike", "motorcycle")),
    "baseball": ("baseball-hockey", 0, ("baseball", "pitcher")),
    "hockey": ("baseball-hockey", 1, ("hockey", "nhl")),
    "med": ("med-space", 0, ("doctor", "disease")),
    "space": ("med-space", 1, ("space", "nasa")),
    "bad film": ("movies", 0, ("bad", "boring")),
    "good film": ("movies", 1, ("great", "excellent")),
    "bad review": ("reviews", 0, ("bad", "boring")),
    "good review": ("reviews", 1, ("great", "excellent")),
}
_EIGHT = tuple(CLASSES)[:8]


class Task(NamedTuple):
    """How many texts of each class to draw, and how many words to keep of each text."""

    sizes: dict[str, int]
    length: int | None = None


TUNING = {
    "2 equal, long": Task({"bad film": 900, "good film": 900}),
    "2 unequal, short": Task({"pc": 900, "mac": 300}, 30),
    "5 unequal, long": Task({"pc": 300, "mac": 800, "med": 600, "space": 400, "autos": 200}),
    "8 equal, short": Task(dict.fromkeys(_EIGHT, 400), 30),
    "5, one of 3%": Task({"pc": 700, "med": 700, "space": 500, "hockey": 400, "mac": 71}),
    "2 equal, short": Task({"med": 900, "space": 900}, 30),
    "2, one of 3%": Task({"pc": 940, "mac": 29}),
}
HELD_OUT = {
    "tickets": Task(dict(zip(_EIGHT, (900, 450, 750, 130, 650, 350, 550, 220), strict=True))),
    "2 equal, reviews": Task({"bad review": 900, "good review": 900}),
    "2 equal, short": Task({"baseball": 900, "hockey": 900}, 30),
    "5 equal, long": Task(
        dict.fromkeys(("autos", "motorcycles", "baseball", "hockey", "med"), 500)
    ),
    "5 unequal, short": Task(
        {"autos": 900, "motorcycles": 300, "baseball": 700, "hockey": 250, "space": 450}, 30
    ),
    "2, one of 3%": Task({"autos": 970, "motorcycles": 30}),
}


@cache
def _texts(name: str) -> list[str]:
    source, code, _ = CLASSES[name]
    corpus = alviz.load_corpus(source)
    return [corpus.texts[row] for row in np.flatnonzero(corpus.y == np.unique(corpus.y)[code])]


def draw(task: Task, seed: int) -> alviz.Corpus:
    """Return a random corpus for the task."""
    rng, texts, labels = np.random.default_rng(seed), [], []
    for name, size in task.sizes.items():
        for row in rng.permutation(len(_texts(name)))[:size]:
            texts.append(" ".join(_texts(name)[row].split()[: task.length]))
            labels.append(name)
    return alviz.Corpus(texts, labels)


class Person:
    """Volunteers two plain words a class, then answers questions, not always rightly.

    She labels a word if it is in 5 or more documents and 70% of them share a class. If one class
    has over 60% of all documents that is true of most words, so for that class the share must be
    halfway from its own to 1. She labels every document. Any label she is asked for may be wrong.
    """

    def __init__(
        self, corpus: alviz.Corpus, seed: int, max_words: int, error_rate: float = ERROR_RATE
    ) -> None:
        split = Split.of(corpus, max_words=max_words, random_state=seed)
        self.volunteered: list[tuple[str, int]] = []
        for code, name in enumerate(split.classes.tolist()):
            for word in CLASSES[name][2]:
                split, _ = split.admit(word)
                self.volunteered.append((word, code))
        self.split, n_classes = split, len(split.classes)
        self.test_truth, truth = split.truth[split.test_rows], split.truth[split.train_rows]
        counts = np.eye(n_classes)[:, truth] @ (split.view("tfidf").training.X > 0).astype(float)
        best, total = counts.argmax(axis=0), counts.sum(axis=0)
        shares = np.bincount(truth) / len(truth)
        needed = np.where(shares > 0.6, (1 + shares) / 2, 0.7)[best]
        is_known = (total >= 5) & (counts.max(axis=0) >= needed * total)
        right = np.concatenate([truth, np.where(is_known, best, UNLABELED)])
        rng = np.random.default_rng([seed, 1])
        errs = (rng.random(len(right)) < error_rate) & (right != UNLABELED)
        wrong = (right + rng.integers(1, n_classes, len(right))) % n_classes
        self.replies: list[int] = np.where(errs, wrong, right).tolist()

    def score(self, predicted: Ints) -> tuple[float, float]:
        """Return the accuracy and the macro F1 on the test rows, in points."""
        n_classes, truth = len(self.split.classes), self.test_truth
        hits = np.bincount(truth[predicted == truth], minlength=n_classes)
        sizes = np.bincount(np.concatenate([truth, predicted]), minlength=n_classes)
        return 100 * hits.sum() / len(truth), 100 * float(np.mean(2 * hits / sizes))


def with_alviz(person: Person, model: object, **policy: object) -> Floats:
    """Return accuracy and macro F1 at each whole cost, from 0 for the volunteered words alone."""
    split = person.split
    loop = Loop(split, make_model(model), Policy(**policy), {}, skip_copies=True)
    for word, code in person.volunteered:
        loop.tell(split.n_documents + split.columns[word], code)
    curve, spent = [], 0.0
    while len(curve) <= BUDGET:
        node = loop.ask()
        spent += loop.policy.cost(loop.kind(node))
        if spent > len(curve) + 1e-9:  # this cost does not pay for the next answer
            curve.append(person.score(best_class(loop.test_scores())))
        loop.tell(node, person.replies[node])
    return np.array(curve)


def with_lsa(person: Person) -> Floats:
    """Return the same for LSA(100), balanced logistic regression and margin sampling.

    The volunteered words count as documents of one word each.
    """
    split, view = person.split, person.split.view("tfidf")
    lsa = TruncatedSVD(100, random_state=0).fit(view.training.X)
    words = sparse.eye_array(len(split.vocabulary), format="csr")[
        [split.columns[word] for word, _ in person.volunteered]
    ]
    pool, test, known = (normalize(lsa.transform(X)) for X in (view.training.X, view.test, words))
    labels, is_open = [code for _, code in person.volunteered], np.ones(len(pool), dtype=bool)
    classifier, curve = LogisticRegression(C=10, class_weight="balanced", warm_start=True), []
    for _ in range(BUDGET + 1):
        curve.append(person.score(classifier.fit(known, labels).predict(test)))
        second, best = np.sort(classifier.predict_proba(pool), axis=1)[:, -2:].T
        row = int(np.where(is_open, best - second, np.inf).argmin())
        is_open[row] = False
        known, labels = np.vstack([known, pool[row]]), [*labels, person.replies[row]]
    return np.array(curve)
