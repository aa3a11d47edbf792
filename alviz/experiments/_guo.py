"""The experiments of Guo (2010, section 4), with our figures beside the published ones."""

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
from alviz._export import markdown_section
from alviz.datasets._corpus import new_vectorizer
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named.catalogue import PAPER_TABLES
from alviz.experiments._compare import run_comparison
from alviz.experiments._data import LabeledData, Splitter, labeled_data, with_labels
from alviz.experiments._rounds import Protocol
from alviz.experiments._runner import derive_seed, run_tasks
from alviz.experiments._statistics import paired_leads, significance_table, verdict
from alviz.partition._kernels import covariance
from alviz.partition._problem import Problem, gain_share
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

MATRICES = {"paper": "Matrix (paper)", "swap": "Matrix (swap)"}

# Tables 1 and 3 as printed: win%, lose% and overall of Matrix against each rival.
TABLE_RIVALS = ("svmD", "Fisher", "Discriminative", "Design")
PUBLISHED_TABLES = {
    "cleve": ((63.6, 0, "win"), (45.5, 0, "win"), (0, 0, "tie"), (90.9, 0, "win")),
    "crx": ((27.3, 0, "win"), (9.1, 0, "win"), (9.1, 0, "tie"), (90.9, 0, "win")),
    "flare": ((54.5, 0, "win"), (100, 0, "win"), (0, 0, "tie"), (36.4, 9.1, "tie")),
    "german": ((81.8, 0, "win"), (9.1, 0, "win"), (0, 0, "lose"), (72.7, 0, "win")),
    "heart": ((63.6, 0, "win"), (36.4, 0, "win"), (0, 0, "tie"), (100, 0, "win")),
    "hepatitis": ((100, 0, "win"), (33.3, 0, "tie"), (0, 0, "tie"), (0, 0, "tie")),
    "pima": ((0, 0, "lose"), (100, 0, "win"), (0, 0, "tie"), (81.8, 0, "win")),
}
TEXT_RIVALS = ("svmD", "Fisher", "Random", "Design")
PUBLISHED_TEXTS = {
    "Autos": ((86.7, 0, "win"), (20, 6.6, "tie"), (73.3, 6.6, "win"), (80, 6.7, "win")),
    "Hardware": ((100, 0, "win"), (0, 0, "tie"), (13.3, 0, "win"), (86.7, 0, "win")),
    "Sport": ((86.7, 6.6, "win"), (20, 13.3, "tie"), (46.7, 0, "win"), (80, 6.7, "win")),
}
PUBLISHED = {
    **{name: dict(zip(TABLE_RIVALS, row, strict=True)) for name, row in PUBLISHED_TABLES.items()},
    **{name: dict(zip(TEXT_RIVALS, row, strict=True)) for name, row in PUBLISHED_TEXTS.items()},
}
# Table 2: minutes for Matrix and for Discriminative.
PUBLISHED_MINUTES = {
    "cleve": (8.37, 3.33),
    "crx": (6.14, 61.44),
    "flare": (9.53, 220.12),
    "german": (22.08, 285.65),
    "heart": (5.68, 2.40),
    "hepatitis": (0.12, 0.08),
    "pima": (60.11, 68.27),
}


@dataclass(frozen=True)
class GuoScope:
    """How much of the study is run. The defaults are all of it."""

    tables: tuple[str, ...] = PAPER_TABLES
    table_repeats: int = 20
    corpora: tuple[str, ...] = tuple(CORPORA)
    text_repeats: int = 20
    text_queries: int = TEXT_PROTOCOL.n_queries
    solver_repeats: int = 3
    time_limit: float = 2.0


QUICK = GuoScope(("cleve", "heart", "hepatitis"), 5, ("Autos",), 3, 100, 2, 1.0)


def reproduce(folder: Path, *, quick: bool = False, n_jobs: int | None = None) -> str:
    """Run or resume the study in the folder, and return its tables as Markdown."""
    scope = QUICK if quick else GuoScope()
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
        timed=("seconds", "proven"),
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


def report(table_runs: pd.DataFrame, text_runs: pd.DataFrame, solver_runs: pd.DataFrame) -> str:
    """Return the study's tables as Markdown."""
    sections = [
        _verdicts("Table 1: UCI tables", table_runs, (*TABLE_RIVALS, "Random")),
        _times(table_runs),
        _verdicts("Table 3: newsgroups", text_runs, TEXT_RIVALS),
        _accuracies(pd.concat([table_runs, text_runs])),
        _gain_shares(solver_runs),
    ]
    return "\n".join(sections)


def published_test(runs: pd.DataFrame, strategy: str) -> pd.DataFrame:
    """Return `significance_table` with the paper's overall test, on all rounds and repeats at once.

    That takes a repeat's rounds for independent, and so finds differences where there are none.
    It is here only so that our tables can be read beside the published ones.
    """
    _, leads = paired_leads(runs, strategy)
    overall = [verdict(lead.to_numpy()) for lead in leads.values()]
    return significance_table(runs, strategy).assign(overall=overall)


def _verdicts(title: str, runs: pd.DataFrame, rivals: tuple[str, ...]) -> str:
    rows, agreeing, n_published = [], dict.fromkeys(MATRICES, 0), 0
    for name, group in runs.groupby("data", sort=False):
        published = PUBLISHED[str(name)]
        n_published += len(published)
        cells = [_cell(*published[rival]) if rival in published else "" for rival in rivals]
        rows.append([name, "published", *cells])
        for method, strategy in MATRICES.items():
            ours = published_test(group, strategy).loc[list(rivals)]
            rows.append(["", method, *(_cell(*cell) for cell in ours.to_numpy())])
            verdicts = ours["overall"].to_dict()
            agreeing[method] += sum(verdicts[rival] == cell[2] for rival, cell in published.items())
    caption = (
        f"Matrix against each rival over {runs['repeat'].nunique()} repeats of up to "
        f"{runs['round'].max()} rounds: win% / lose% and the paper's overall verdict.\n"
        f"Of the {n_published} published verdicts, `paper` repeats {agreeing['paper']} "
        f"and `swap` {agreeing['swap']}."
    )
    table = pd.DataFrame(rows, columns=["data", "Matrix", *(f"vs {rival}" for rival in rivals)])
    return markdown_section(title, caption, table)


def _cell(win: float, lose: float, overall: str) -> str:
    return f"{win:.1f} / {lose:.1f} {overall}"


def _times(runs: pd.DataFrame) -> str:
    rows = []
    for name, group in runs.groupby("data", sort=False):
        seconds = group.groupby("strategy")["seconds"].sum() / group["repeat"].nunique()
        published = PUBLISHED_MINUTES[str(name)]
        matrix, discriminative = (f"{minutes:.2f} min" for minutes in published)
        paper, swap, ours = (f"{seconds[s]:.2f} s" for s in [*MATRICES.values(), "Discriminative"])
        rows.append([name, matrix, paper, swap, discriminative, ours])
    columns = [
        "data",
        "Matrix, published",
        *MATRICES,
        "Discriminative, published",
        "Discriminative",
    ]
    caption = (
        "Ours are the mean CPU seconds, on one thread, for choosing all of a repeat's batches."
    )
    return markdown_section("Table 2: running time", caption, pd.DataFrame(rows, columns=columns))


def _accuracies(runs: pd.DataFrame) -> str:
    means = runs[runs["round"] > 0].pivot_table("accuracy", "data", "strategy", sort=False)
    table = means.map(lambda mean: "" if pd.isna(mean) else f"{100 * mean:.1f}").reset_index()
    caption = "Test accuracy in percent, over all rounds and repeats. The paper gives none."
    return markdown_section("Mean accuracy", caption, table)


def _gain_shares(runs: pd.DataFrame) -> str:
    rows = []
    for name, group in runs.groupby("data", sort=False):
        shares = group.groupby("method", sort=False)["gain_share"].mean()
        rows.append(
            {"data": name, "pool": group["pool"].iloc[0]}
            | {str(method): f"{round(100 * share)}%" for method, share in shares.items()}
            | {"optimum proven": f"{group['proven'].sum()} of {group['repeat'].nunique()}"}
        )
    caption = (
        "Mean gain share on first-round problems: 0% is the mean f of random batches, "
        "100% the best f found."
    )
    return markdown_section("Solvers", caption, pd.DataFrame(rows))
