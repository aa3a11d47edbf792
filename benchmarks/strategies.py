"""How the strategies fare against random choice: ``python -m benchmarks.strategies``.

This prints the tables under "Measured" in docs/strategies.md. It times nothing.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from alviz import load_corpus, load_table
from alviz._checks import Bools, Matrix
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
BATCH_STRATEGIES = ("matrix", "margin", "matrix-margin")
SEARCHES = {name: name for name in ("random", *BATCH_STRATEGIES)} | {"Find": Find(1)}
RARE_SHARE = 0.03
N_SEARCHES = 10


def leads(tables: tuple[str, ...], strategies: tuple[str, ...], options: Callable[..., Any]) -> str:
    """Return random's mean accuracy and each strategy's lead, marked if it is significant."""
    lines = []
    for name in filter(is_available, tables):
        table = load_table(name)
        named = {each: each for each in ("random", *strategies)}
        result = compare_strategies(table, named, progress=False, **options(table))
        means = 100 * result[result["round"] > 0].pivot_table("accuracy", "repeat", "strategy")
        cells = []
        for strategy in strategies:
            lead = (means[strategy] - means["random"]).to_numpy()
            cells.append(f"{lead.mean():+z.1f} {verdict(lead)}".removesuffix(" tie"))
        lines.append([name, f"{means['random'].mean():.1f}", *cells])
    return markdown(["Data", "random", *strategies], lines)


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
    """Compare over ten batches of 10."""
    return leads(BATCH_TABLES, BATCH_STRATEGIES, lambda _: {"n_queries": 100, "n_repeats": 10})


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
    for seed, label in enumerate(np.resize(np.unique(y), N_SEARCHES)):
        rng, common = np.random.default_rng(seed), np.flatnonzero(y != label)
        n_rare = round(len(common) * RARE_SHARE / (1 - RARE_SHARE))
        rows = rng.permutation(np.r_[common, rng.permutation(np.flatnonzero(y == label))[:n_rare]])
        yield X[rows], y[rows] == label


def _search(strategy: Any, learner: Any, X: Matrix, is_rare: Bools, start: str, seed: int) -> int:
    y = np.full(len(is_rare), np.nan)
    if start != "no label":
        y[[is_rare.argmin(), is_rare.argmax()]] = 0, 1
    chooser = as_strategy(strategy, learner=learner, random_state=np.random.default_rng(seed))
    found = 0
    for _ in range(10):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fell back")
            rows = chooser.query(X, y, batch_size=10)
        y[rows] = is_rare[rows]
        found += int(is_rare[rows].sum())
    return found


def main() -> None:
    """Print the tables named on the command line, by default all."""
    tables = early_with_gaussian_process, early_with_logistic_regression, ten_batches, rare_class
    for table in tables:
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"{table.__name__}\n\n{table()}\n", flush=True)


if __name__ == "__main__":
    main()
