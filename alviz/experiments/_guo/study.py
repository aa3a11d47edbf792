"""The experiments of Guo (2010, section 4), and how near each solver gets to the best batch."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from alviz._checks import Floats, Ints
from alviz.datasets._corpus import new_vectorizer
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named.catalogue import PAPER_TABLES
from alviz.experiments._compare import run_comparison
from alviz.experiments._data import LabeledData, labeled_data, with_labels
from alviz.experiments._guo.report import MATRICES, report
from alviz.experiments._rounds import Protocol
from alviz.experiments._runner import derive_seed, run_tasks
from alviz.experiments._splits import Splitter
from alviz.partition._gain_share import gain_share
from alviz.partition._kernels import covariance
from alviz.partition._problem import Problem
from alviz.partition._select import select_batch
from alviz.strategies._base import Strategy
from alviz.strategies._design import Design
from alviz.strategies._discriminative import Discriminative
from alviz.strategies._fisher import Fisher
from alviz.strategies._learner import logistic
from alviz.strategies._matrix import Matrix
from alviz.strategies._random import Random
from alviz.strategies._shortlist import Shortlist
from alviz.strategies._svmd import SvmD

CORPORA = {"Autos": "autos-motorcycles", "Hardware": "ibm-mac", "Sport": "baseball-hockey"}
N_WORDS = 400
N_SHORTLISTED = 400
# The paper gives no regularisation. Tables get scikit-learn's C = 1. A document's squared length
# is 1, not the number of features as in a standardised table, so it needs a far weaker penalty.
TEXT_C = 100.0
TABLE_PROTOCOL = Protocol(logistic(), batch_size=10, n_queries=110)
TEXT_PROTOCOL = Protocol(
    logistic(TEXT_C), batch_size=20, n_queries=300, splitter=Splitter(2, pool_per_class=500)
)
SOLVERS = ("paper", "softmax", "greedy", "swap", "exact")
N_RANDOM_BATCHES = 1000


@dataclass(frozen=True)
class Scope:
    """How much of the study is run. The defaults are all of it."""

    tables: tuple[str, ...] = PAPER_TABLES
    table_repeats: int = 20
    corpora: tuple[str, ...] = tuple(CORPORA)
    text_repeats: int = 20
    text_queries: int = TEXT_PROTOCOL.n_queries
    solver_repeats: int = 3
    time_limit: float = 2.0


QUICK = Scope(("cleve", "heart", "hepatitis"), 5, ("Autos",), 3, 100, 2, 1.0)


def reproduce(folder: Path, *, quick: bool = False, n_jobs: int | None = None) -> str:
    """Run or resume the study in the folder, and return its tables as Markdown."""
    scope = QUICK if quick else Scope()
    # All data first: a failed download should not come half an hour in.
    tables = {name: labeled_data(name) for name in scope.tables}
    corpora = {name: newsgroups(CORPORA[name]) for name in scope.corpora}

    def options(name: str) -> dict[str, Any]:
        return {"n_jobs": n_jobs, "results_file": folder / f"{name}.jsonl", "progress": name}

    def compare(sets: dict[str, LabeledData], *arguments: Any) -> pd.DataFrame:
        runs = {name: run_comparison(sets[name], *arguments, **options(name)) for name in sets}
        return pd.concat(runs, names=["data"]).reset_index("data").drop(columns="picks")

    text_protocol = replace(TEXT_PROTOCOL, n_queries=scope.text_queries)
    table_runs = compare(tables, table_strategies(), TABLE_PROTOCOL, scope.table_repeats)
    text_runs = compare(corpora, text_strategies(), text_protocol, scope.text_repeats)
    solver_runs = run_tasks(
        partial(solve_first_round, tables, scope.time_limit),
        [{"data": name, "repeat": k} for name in tables for k in range(scope.solver_repeats)],
        settings={"time_limit": scope.time_limit} | {n: tables[n].checksum for n in tables},
        **options("solvers"),
    )
    pd.concat([table_runs, text_runs]).to_csv(folder / "runs.csv", index=False)
    solver_runs.to_csv(folder / "solvers.csv", index=False)
    return report(table_runs, text_runs, solver_runs)


def table_strategies() -> dict[str, Strategy]:
    """Return the methods of Table 1, and Random."""
    return {name: Matrix(method=method) for method, name in MATRICES.items()} | {
        "svmD": SvmD(),
        "Fisher": Fisher(),
        "Discriminative": Discriminative(),
        "Design": Design(),
        "Random": Random(),
    }


def text_strategies() -> dict[str, Strategy]:
    """Return the methods of Table 3; Matrix and Design choose among the most uncertain."""
    return {
        **{name: Shortlist(Matrix(method=each), N_SHORTLISTED) for each, name in MATRICES.items()},
        "svmD": SvmD(C=TEXT_C),
        "Fisher": Fisher(C=TEXT_C),
        "Random": Random(),
        "Design": Shortlist(Design(), N_SHORTLISTED),
    }


def newsgroups(name: str) -> LabeledData:
    """Return a corpus whose features are `top_words`. Its texts are read once, for all splits."""
    corpus = load_corpus(name)
    counts = new_vectorizer(corpus, max_words=None, weighting="counts").fit_transform(corpus.texts)
    return with_labels(partial(top_words, counts), corpus.y, [counts, N_WORDS])


def top_words(counts: Any, train: Ints, n_words: int = N_WORDS) -> Floats:
    """Return unit-length tf-idf rows over the training rows' words of highest total tf-idf."""
    weights = TfidfTransformer().fit(counts[train]).transform(counts)
    totals = np.asarray(weights[train].sum(axis=0)).ravel()
    kept = np.argsort(-totals, kind="stable")[: min(n_words, np.count_nonzero(totals))]
    return np.asarray(normalize(weights[:, kept].toarray()))


def solve_first_round(
    tables: dict[str, LabeledData], time_limit: float, data: str, repeat: int
) -> Iterator[dict[str, Any]]:
    """Yield each solver's gain share on the problem that a repeat of Table 1 opens with."""
    split, size = TABLE_PROTOCOL.split(tables[data], repeat), TABLE_PROTOCOL.batch_size
    X, labeled = split.X[np.concatenate([split.start, split.pool])], np.arange(len(split.start))
    rng = np.random.default_rng(derive_seed(0, "solvers", repeat))
    chance = Problem(covariance(X), labeled).random_objectives(size, N_RANDOM_BATCHES, rng).mean()
    rows = []
    for method in SOLVERS:
        options: dict[str, Any] = {"time_limit": time_limit} if method == "exact" else {}
        started = time.thread_time()
        batch = select_batch(X, size, labeled=labeled, method=method, random_state=rng, **options)
        seconds = time.thread_time() - started
        rows.append((method, batch.objective, batch.proven, seconds))
    best = max(objective for _, objective, _, _ in rows)
    for method, objective, proven, seconds in rows:
        yield {
            "method": method,
            "pool": len(split.pool),
            "objective": objective,
            "gain_share": gain_share(objective, chance, best),
            "proven": proven,
            "seconds": seconds,
        }
