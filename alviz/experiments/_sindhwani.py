"""The experiments of Sindhwani et al. (2009), with our figures beside the published ones."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.metrics import f1_score

from alviz._checks import Ints, Matrix
from alviz._export import markdown_section
from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.dual._estimator import fit_nodes
from alviz.dual._grads import GRADS
from alviz.dual._rivals import GEFL
from alviz.dual._run import cumulative_hits
from alviz.dual._simulate import Oracle, Simulation, known_words
from alviz.dual._split import Split, Stream
from alviz.dual._training import Training
from alviz.experiments._results_file import checksum, describe
from alviz.experiments._runner import derive_seed, run_tasks
from alviz.experiments._statistics import verdict

# Section 4, and the corpora for which it makes an exception.
POWER, N_QUERIES = 5, 200
POWER_OF = {"med-space": 1, "financial-healthcare": 1}
QUERIES_OF = {"movies": 400}

N_CANDIDATES = 50
POWERS = (1, 5)
# Topics on the whole vocabulary, run to convergence, would take ten times the rest of the study.
LDA = {"n_topics": 50, "n_words": 2000, "n_passes": 5, "n_document_steps": 20}
SCHEMES = ("certainty", "variance", "random", "uncertainty", "oracle")
INTERLEAVES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
BASELINE = "least squares"

# Table 1 as printed: the number of labels, then F1 in percent for each model.
MODELS = ("GE-FL", "p=1 in", "p=1 out", "p=5 in", "p=5 out")
PUBLISHED_F1 = {
    ("movies", "IG"): (43.7, 79.7, 79.2, 79.3, 80.0, 77.5),
    ("med-space", "IG"): (50.0, 95.2, 95.4, 94.8, 95.0, 95.0),
    ("ibm-mac", "IG"): (43.7, 85.5, 85.9, 87.6, 86.1, 84.4),
    ("baseball-hockey", "IG"): (50.0, 95.4, 95.0, 95.7, 95.9, 94.9),
    ("financial-healthcare", "IG"): (50.0, 58.3, 58.8, 53.6, 53.7, 42.0),
    ("movies", "LDA"): (4.6, 62.3, 63.1, 62.5, 66.5, 67.6),
    ("med-space", "LDA"): (14.3, 92.7, 95.1, 95.8, 94.8, 94.8),
    ("ibm-mac", "LDA"): (10.4, 81.7, 80.9, 83.6, 83.9, 82.3),
    ("baseball-hockey", "LDA"): (10.8, 91.5, 90.5, 91.8, 94.9, 94.2),
    ("financial-healthcare", "LDA"): (9.4, 58.8, 54.0, 43.7, 51.0, 44.5),
}
TABLE_2_SCHEMES = ("random", "variance", "uncertainty", "certainty")
PUBLISHED_HITS = {
    "movies": (25.2, 13.6, 6.9, 81.0),
    "ibm-mac": (13.2, 26.3, 2.1, 66.6),
    "baseball-hockey": (13.5, 28.1, 1.2, 58.2),
    "med-space": (11.5, 35.3, 1.3, 69.6),
    "financial-healthcare": (13.1, 34.3, 4.2, 60.8),
}
# Section 4.2: the accuracy of least squares at the two ends of Figure 3's range of costs.
PUBLISHED_BASELINE = {
    "movies": (66.4, 72.6),
    "ibm-mac": (77.8, 83.9),
    "baseball-hockey": (89.0, 94.2),
    "med-space": (88.6, 94.7),
}


@dataclass(frozen=True)
class SindhwaniScope:
    """How much of the study is run. The defaults are all of it."""

    corpora: tuple[str, ...] = ("movies", "ibm-mac", "baseball-hockey", "med-space")
    n_repeats: int = 10


QUICK = SindhwaniScope(("ibm-mac",), 3)


def reproduce(
    folder: Path, *, quick: bool = False, n_jobs: int | None = None, corpora: Sequence[str] = ()
) -> str:
    """Run or resume the study in the folder, and return its tables as Markdown.

    ``corpora`` are names or paths, to use in place of the paper's.
    """
    scope = QUICK if quick else SindhwaniScope()
    # All data first: a failed download or a file without labels should not come minutes in.
    loaded = _load(corpora or scope.corpora)

    def repeat(name: str, part: str, function: Callable[..., Any], **settings: Any) -> pd.DataFrame:
        corpus, file_name = loaded[name], re.sub(r"[^\w.-]", "_", f"{name}-{part}.jsonl")
        identity = checksum([corpus.texts, describe(corpus.y), corpus.stop_words])
        runs = run_tasks(
            function,
            [{"repeat": k} for k in range(scope.n_repeats)],
            settings=settings | {"corpus": identity},
            n_jobs=n_jobs,
            results_file=folder / file_name,
            progress=f"{name}, {part}",
        )
        runs.insert(0, "data", name)
        return runs

    sessions, models = [], []
    for name, corpus in loaded.items():
        p, n_queries = POWER_OF.get(name, POWER), QUERIES_OF.get(name, N_QUERIES)
        run = partial(run_sessions, corpus, p, n_queries)
        sessions.append(repeat(name, "sessions", run, p=p, n_queries=n_queries))
        models.append(repeat(name, "models", partial(compare_models, corpus), lda=LDA))
    all_sessions, all_models = (pd.concat(runs, ignore_index=True) for runs in (sessions, models))
    all_sessions.to_csv(folder / "sessions.csv", index=False)
    all_models.to_csv(folder / "models.csv", index=False)
    return report(all_models, all_sessions)


def _load(sources: Sequence[str]) -> dict[str, Corpus]:
    loaded: dict[str, Corpus] = {}
    for source in sources:
        corpus = load_corpus(source)
        if corpus.name in loaded:
            raise ValueError(f"Two corpora are called {corpus.name!r}. Rename one of them.")
        make_split(corpus, 0, max_words=1500)  # refuses a corpus that has no true labels
        loaded[corpus.name] = corpus
    return loaded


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
        hits = cumulative_hits(run)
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


def report(models: pd.DataFrame, sessions: pd.DataFrame) -> str:
    """Return the study's tables as Markdown."""
    ends = final_points(sessions)
    sections = [
        _table_1(models),
        _table_2(ends),
        _figure_2(ends),
        _figure_3(ends),
        _differences(models, sessions, ends),
    ]
    return "\n".join(sections)


def final_points(sessions: pd.DataFrame) -> pd.DataFrame:
    """Return each GRADS run's last point, with the baseline's accuracy at no less a cost."""
    is_baseline = sessions["scheme"] == BASELINE
    ends = sessions[~is_baseline].groupby(["data", "repeat", "scheme", "interleave"]).tail(1)
    curves = dict(list(sessions[is_baseline].groupby(["data", "repeat"])))
    baseline = []
    for name, repeat, cost in zip(ends["data"], ends["repeat"], ends["cost"], strict=True):
        curve = curves[name, repeat]
        at = min(int((curve["cost"] < cost).sum()), len(curve) - 1)
        baseline.append(curve["accuracy"].iloc[at])
    return ends.assign(baseline=baseline)


def _beside(ours: Iterable[float], published: Iterable[float] | None = None) -> list[str]:
    if published is None:
        return [f"{value:.1f}" for value in ours]
    return [f"{value:.1f} ({theirs:.1f})" for value, theirs in zip(ours, published, strict=True)]


def _word_means(ends: pd.DataFrame, column: str) -> pd.DataFrame:
    return ends[ends["interleave"] == 0].pivot_table(column, "data", "scheme", sort=False)


def _table_1(models: pd.DataFrame) -> str:
    rows = []
    for source in ("IG", "LDA"):
        for name, runs in models[models["candidates"] == source].groupby("data", sort=False):
            f1 = 100 * runs.groupby("model")["f1"].mean()[list(MODELS)]
            published = PUBLISHED_F1.get((str(name), source))
            rows.append([name, source, *_beside([runs["n_labels"].mean(), *f1], published)])
    caption = (
        f"Macro F1 in percent, mean of {models['repeat'].nunique()} splits; published figures in "
        'brackets. "in" has the test documents in the graph, "out" scores them by Equation 2.'
    )
    table = pd.DataFrame(rows, columns=["data", "candidates", "labels", *MODELS])
    return markdown_section("Table 1: learning from labelled words", caption, table)


def _table_2(ends: pd.DataFrame) -> str:
    hits = _word_means(ends, "hits")[list(TABLE_2_SCHEMES)]
    rows = [[name, *_beside(row, PUBLISHED_HITS.get(str(name)))] for name, row in hits.iterrows()]
    caption = (
        "How many of the oracle's 100 words the queries found, the 6 starting words aside; "
        "published figures in brackets."
    )
    table = pd.DataFrame(rows, columns=["data", *TABLE_2_SCHEMES])
    return markdown_section("Table 2: oracle words retrieved", caption, table)


def _figure_2(ends: pd.DataFrame) -> str:
    accuracy = 100 * _word_means(ends, "accuracy")[list(SCHEMES)]
    rows = [[name, *_beside(row)] for name, row in accuracy.iterrows()]
    caption = 'Final test accuracy in percent. "oracle" ends with all of the oracle\'s words.'
    table = pd.DataFrame(rows, columns=["data", *SCHEMES])
    return markdown_section("Figure 2: asking about words", caption, table)


def _figure_3(ends: pd.DataFrame) -> str:
    rows = []
    for name, runs in ends[ends["scheme"] == "certainty"].groupby("data", sort=False):
        means = runs.groupby("interleave")[["accuracy", "baseline", "cost"]].mean()
        baseline = _beside(100 * means["baseline"])
        if published := PUBLISHED_BASELINE.get(str(name)):
            baseline[0], baseline[-1] = _beside(100 * means["baseline"].iloc[[0, -1]], published)
        rows.append([name, "cost", *(f"{cost:.0f}" for cost in means["cost"])])
        rows.append(["", "GRADS", *_beside(100 * means["accuracy"])])
        rows.append(["", BASELINE, *baseline])
    caption = (
        "Final test accuracy in percent, by the chance of asking about a document. Least squares "
        "spends the same cost on documents alone; its published figures are in brackets."
    )
    table = pd.DataFrame(rows, columns=["data", "", *(f"{each:g}" for each in INTERLEAVES)])
    return markdown_section("Figure 3: interleaving", caption, table)


def _differences(models: pd.DataFrame, sessions: pd.DataFrame, ends: pd.DataFrame) -> str:
    marks = {"win": "*", "lose": "*", "tie": ""}
    columns = {}
    for name in models["data"].unique():
        leads = _leads(*(runs[runs["data"] == name] for runs in (models, sessions, ends)))
        columns[name] = {
            what: f"{100 * lead.mean():+.1f}{marks[verdict(lead.to_numpy())]}"
            for what, lead in leads
        }
    caption = (
        "Mean difference in points. A star: a paired t-test over the splits gives p < 0.05, with "
        "no correction for the number of tests or for the overlap of the splits."
    )
    table = pd.DataFrame(columns).rename_axis("difference").reset_index()
    return markdown_section("Differences behind the paper's claims", caption, table)


def _leads(
    models: pd.DataFrame, sessions: pd.DataFrame, ends: pd.DataFrame
) -> Iterator[tuple[str, "pd.Series[float]"]]:
    """Yield the name of each comparison on one corpus, and its value on each split."""
    for source in ("IG", "LDA"):
        f1 = models[models["candidates"] == source].pivot_table("f1", "repeat", "model")
        yield f"{source}: p=1 out − GE-FL", f1["p=1 out"] - f1["GE-FL"]
        yield f"{source}: p=5 out − GE-FL", f1["p=5 out"] - f1["GE-FL"]
        if source == "LDA":
            yield f"{source}: p=5 out − p=1 out", f1["p=5 out"] - f1["p=1 out"]
    final = ends[ends["interleave"] == 0].pivot_table("accuracy", "repeat", "scheme")
    yield "certainty − oracle", final["certainty"] - final["oracle"]
    yield "certainty − uncertainty", final["certainty"] - final["uncertainty"]
    yield "random − uncertainty", final["random"] - final["uncertainty"]
    yield "variance − random", final["variance"] - final["random"]
    along = sessions[sessions["interleave"] == 0].pivot_table("accuracy", "repeat", "scheme")
    yield "variance − certainty, over all queries", along["variance"] - along["certainty"]
    mixed = ends[ends["scheme"] == "certainty"]
    final = mixed.pivot_table("accuracy", "repeat", "interleave")
    for share, pure in ((0.6, 0.0), (0.6, 1.0), (0.8, 0.0), (0.8, 1.0)):
        yield f"interleave {share:g} − {pure:g}", final[share] - final[pure]
    lead = mixed["accuracy"] - mixed["baseline"]
    yield f"GRADS − {BASELINE}, over all costs", lead.groupby(mixed["repeat"]).mean()
