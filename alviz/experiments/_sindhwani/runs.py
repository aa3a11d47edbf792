"""One split of each experiment of Sindhwani, Melville and Lawrence (2009)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.metrics import f1_score

from alviz._checks import Ints, Matrix
from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.dual._estimator import fit_nodes
from alviz.dual._grads import GRADS
from alviz.dual._rivals.gefl import GEFL
from alviz.dual._simulation.oracle import Oracle, known_words
from alviz.dual._simulation.simulate import Simulation
from alviz.dual._split import Split, Stream
from alviz.dual._training import Training
from alviz.experiments._runner import derive_seed

N_CANDIDATES = 50
POWERS = (1, 5)
# Topics on the whole vocabulary, run to convergence, would take ten times the rest of the study.
LDA = {"n_topics": 50, "n_words": 2000, "n_passes": 5, "n_document_steps": 20}
SCHEMES = ("certainty", "variance", "random", "uncertainty", "oracle")
INTERLEAVES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
BASELINE = "least squares"


def make_split(corpus: Corpus, repeat: int, max_words: int | None) -> Split:
    """Return a 3:1 split, whose rows depend on the repeat alone."""
    return Split.of(corpus, max_words=max_words, random_state=derive_seed(0, "sindhwani", repeat))


def compare_models(corpus: Corpus, repeat: int) -> Iterator[dict[str, Any]]:
    """Yield the test F1 of each cell of Table 1: word labels only, on counts of every word."""
    split = make_split(corpus, repeat, max_words=None)
    view, known = split.view("counts"), known_words(Oracle(rule="threshold"), split)
    candidates = {
        "IG": split.words_by_gain[:N_CANDIDATES],
        "LDA": topic_words(view.training.X, split.rng(Stream.TOPICS), **LDA),
    }
    labeled = {source: words[known[words] != UNLABELED] for source, words in candidates.items()}
    truth = split.truth[split.test_rows]
    has_truth = truth != UNLABELED

    def score(name: str, model: Any, training: Training) -> Iterator[dict[str, Any]]:
        for source, words in labeled.items():
            nodes = training.graph.n_documents + words
            fit_nodes(model, training, split.classes, nodes, known[words])
            if training is view.training:
                labels = model.predict(view.test)
            else:
                labels = model.transduction_[split.n_documents :]
            codes = split.classes.searchsorted(labels)
            f1 = f1_score(truth[has_truth], codes[has_truth], average="macro")
            yield {"candidates": source, "n_labels": len(words), "model": name, "f1": float(f1)}

    yield from score("GE-FL", GEFL(), view.training)
    with_test = Training(sparse.vstack([view.training.X, view.test], format="csr"))
    for place, training in (("in", with_test), ("out", view.training)):
        for p in POWERS:
            yield from score(f"p={p} {place}", GRADS(p=p), training)


def topic_words(
    counts: Matrix,
    rng: np.random.Generator,
    *,
    n_topics: int,
    n_words: int,
    n_passes: int,
    n_document_steps: int,
) -> Ints:
    """Return candidates from LDA on the commonest words: topics take turns to offer their best."""
    columns = np.argsort(-(counts > 0).sum(axis=0), kind="stable")[:n_words]
    common = counts[:, columns].astype(np.float32)
    topics = LatentDirichletAllocation(
        n_topics,
        total_samples=common.shape[0],
        max_doc_update_iter=n_document_steps,
        random_state=int(rng.integers(2**31)),
    )
    for _ in range(n_passes):  # shuffled, since a corpus is often sorted by class
        topics.partial_fit(common[rng.permutation(common.shape[0])])
    weights = topics.components_[np.argsort(-topics.components_.sum(axis=1), kind="stable")]
    offered: list[int] = []
    for turn in range(min(N_CANDIDATES, len(columns))):
        offered.append(int(weights[turn % n_topics].argmax()))
        weights[:, offered[-1]] = -1
    return columns[offered]


def run_sessions(corpus: Corpus, p: int, n_queries: int, repeat: int) -> Iterator[dict[str, Any]]:
    """Yield the runs behind Table 2 and Figures 2 and 3, a row for each point that is drawn."""
    split = make_split(corpus, repeat, max_words=1500)

    def points(scheme: str, interleave: float, **options: Any) -> list[dict[str, Any]]:
        run = Simulation(split, n_queries=n_queries, interleave=interleave, **options).run()
        answers = zip(run.kinds, run.labels, strict=True)
        hits = np.cumsum([0, *(kind == "word" and label is not None for kind, label in answers)])
        return [
            {"scheme": scheme, "interleave": interleave, "query": query}
            | {"cost": float(cost), "accuracy": float(accuracy), "hits": int(hits[query])}
            for query, (cost, accuracy) in enumerate(zip(run.cost, run.accuracy, strict=True))
        ]

    for scheme in SCHEMES:
        yield from points(scheme, 0.0, p=p, word_scheme=scheme)
    for interleave in INTERLEAVES[1:]:
        yield points("certainty", interleave, p=p)[-1]
    yield from points(BASELINE, 1.0, model="rls")
