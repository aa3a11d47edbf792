"""How the strategies fare against random choice: ``python -m benchmarks.strategies``.

This prints the tables under "Strategies" in benchmarks/README.md. It times nothing.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from alviz import load_corpus, load_table
from alviz._checks import Bools, Floats, Ints, Matrix
from alviz._steps import finish
from alviz.datasets._embeddings import find_encoder
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._named.catalogue import PAPER_TABLES, is_available
from alviz.experiments import compare_strategies
from alviz.experiments._statistics import verdict
from alviz.strategies import Find, as_strategy
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.strategies._learner import logistic
from benchmarks._harness import markdown

TWO_CLASS_TABLES = ("breast-cancer", *PAPER_TABLES)
EARLY_STRATEGIES = ("uncertainty", "bald", "expected-error", "density")
BATCH_TABLES = ("digits", "breast-cancer", "crx", "german", "pima", "heart")
BATCH_STRATEGIES = ("badge", "margin", "matrix", "matrix-margin", "k-means", "k-means-margin")
SEARCHES = {name: name for name in ("random", *BATCH_STRATEGIES)} | {"Find": Find(1)}
RARE_SHARE = 0.03
N_RUNS = 10


def leads(tables: tuple[str, ...], strategies: tuple[str, ...], options: Callable[..., Any]) -> str:
    """Return random's mean accuracy and each strategy's lead, on each table."""
    lines = []
    for name in filter(is_available, tables):
        table = load_table(name)
        named = {each: each for each in ("random", *strategies)}
        result = compare_strategies(table, named, progress=False, **options(table))
        means = 100 * result[result["round"] > 0].pivot_table("accuracy", "repeat", "strategy")
        lines.append([name, *_cells(means, "random", strategies)])
    return markdown(["Data", "random", *strategies], lines)


def _cells(means: pd.DataFrame, base: str, strategies: tuple[str, ...]) -> list[str]:
    """Return one strategy's mean, and the others' leads over it, marked if they are significant."""
    gaps = [(means[strategy] - means[base]).to_numpy() for strategy in strategies]
    marked = [f"{gap.mean():+z.1f} {verdict(gap)}".removesuffix(" tie") for gap in gaps]
    return [f"{means[base].mean():.1f}", *marked]


def early_with_gaussian_process() -> str:
    """Compare over the first 20 labels, one at a time."""

    def options(table: Any) -> dict[str, Any]:
        learner = GaussianProcess(length_scale=np.sqrt(table.X.shape[1]))
        return {"learner": learner, "batch_size": 1, "n_queries": 20, "n_repeats": 20}

    return leads(TWO_CLASS_TABLES, EARLY_STRATEGIES, options)


def early_with_logistic_regression() -> str:
    """Compare over the first 20 labels, four at a time, since expected error now has to refit."""
    options = {"batch_size": 4, "n_queries": 20, "n_repeats": 10}
    return leads(TWO_CLASS_TABLES, EARLY_STRATEGIES, lambda _: options)


def ten_batches() -> str:
    """Compare over ten batches of 10 as `BatchSession` runs them: from no label, by its learner."""
    names, results = ("random", *BATCH_STRATEGIES), {}
    for title, X, codes, C in _batch_tasks():
        learner = logistic(C, class_weight="balanced")
        runs = [[_accuracy(n, learner, X, codes, seed) for n in names] for seed in range(N_RUNS)]
        results[title] = 100 * pd.DataFrame(runs, columns=names)
    results["mean"] = mean = pd.concat(results.values()).groupby(level=0).mean()
    lines = [[title, *_cells(each, "random", names[1:])] for title, each in results.items()]
    _, lead = _cells(mean, "matrix-margin", ("k-means-margin",))
    return f"{markdown(['Data', *names], lines)}\n\nk-means-margin against matrix-margin: {lead}"


def _batch_tasks() -> Iterator[tuple[str, Matrix, Ints, float]]:
    """Yield each task's title, rows and classes, and the C that `BatchSession` would use."""
    for name in filter(is_available, BATCH_TABLES):
        table = load_table(name)
        yield name, table.X, np.unique(np.asarray(table.y), return_inverse=True)[1], 1
    for name, every in (("banking", 4), ("med-space", 1)):  # every fourth class of banking's
        if is_available(name):
            corpus = load_corpus(name)
            codes = np.unique(np.asarray(corpus.y), return_inverse=True)[1]
            rows = np.flatnonzero(codes % every == 0)
            words = FittedFeatures(corpus, rows, max_words=5000).matrix(rows)
            yield f"{name}, words", words, codes[rows], 10
            vectors = finish(find_encoder().embedding([corpus.texts[row] for row in rows]))
            yield f"{name}, embeddings", vectors, codes[rows], 10


def _accuracy(strategy: str, learner: Any, X: Matrix, codes: Ints, seed: int) -> float:
    """Return the mean, over the batches, of the accuracy on a third of the rows."""
    test, pool = np.split(np.random.default_rng(seed).permutation(len(codes)), [len(codes) // 3])
    scores = []
    for y in _labeling(strategy, learner, X[pool], codes[pool], [], seed):
        rows = pool[~np.isnan(y)]
        model = learner if np.ptp(codes[rows]) else DummyClassifier()
        scores.append(clone(model).fit(X[rows], codes[rows]).score(X[test], codes[test]))
    return float(np.mean(scores))


def rare_class() -> str:
    """Count the rows of a class of 3% among 100 that are asked about."""
    lines = []
    for name, C in (("digits", 1), ("med-space", 10)):  # C as in BatchLabeler
        tasks = list(_rare_tasks(name)) if is_available(name) else []
        learner = logistic(C, class_weight="balanced")
        for start in ("one of each class", "no label") if tasks else ():
            found = [
                [_search(each, learner, *task, start, seed) for each in SEARCHES.values()]
                for seed, task in enumerate(tasks)
            ]
            counts = [f"{mean:.1f}" for mean in np.mean(found, axis=0)]
            lines.append([name, start, f"{np.mean([y.sum() for _, y in tasks]):.0f}", *counts])
    return markdown(["Data", "Start", "Rare rows", *SEARCHES], lines)


def _rare_tasks(name: str) -> Iterator[tuple[Matrix, Bools]]:
    """Yield X and which rows are rare, with each class in turn cut down to be the rare one."""
    data = load_table(name) if name == "digits" else load_corpus(name)
    X, y = FittedFeatures(data, max_words=5000).matrix(), np.asarray(data.y)
    for seed, label in enumerate(np.resize(np.unique(y), N_RUNS)):
        rng, common = np.random.default_rng(seed), np.flatnonzero(y != label)
        n_rare = round(len(common) * RARE_SHARE / (1 - RARE_SHARE))
        rows = rng.permutation(np.r_[common, rng.permutation(np.flatnonzero(y == label))[:n_rare]])
        yield X[rows], y[rows] == label


def _search(strategy: Any, learner: Any, X: Matrix, is_rare: Bools, start: str, seed: int) -> int:
    free = [] if start == "no label" else [int(is_rare.argmin()), int(is_rare.argmax())]
    *_, y = _labeling(strategy, learner, X, is_rare.astype(int), free, seed)
    return int(np.nansum(y) - is_rare[free].sum())


def _labeling(
    strategy: Any, learner: Any, X: Matrix, codes: Ints, free: list[int], seed: int
) -> Iterator[Floats]:
    """Yield the labels after each of ten batches of 10."""
    y = np.full(len(codes), np.nan)
    y[free] = codes[free]
    chooser = as_strategy(strategy, learner=learner, random_state=np.random.default_rng(seed))
    for _ in range(10):
        rows = chooser.query(X, y, batch_size=10)
        y[rows] = codes[rows]
        yield y


def main() -> None:
    """Print the tables named on the command line, by default all."""
    tables = early_with_gaussian_process, early_with_logistic_regression, ten_batches, rare_class
    warnings.filterwarnings("ignore", ".*fell back|The number of unique classes")
    for table in tables:
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"{table.__name__}\n\n{table()}\n", flush=True)


if __name__ == "__main__":
    main()
