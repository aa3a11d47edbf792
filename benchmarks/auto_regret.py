"""Measure interleave="auto" against the best fixed probability chosen in hindsight.

Run ``python -m benchmarks.auto_regret``, with the papers' corpora at hand. All schemes share the
splits, the starting words and the oracle. The probit model, whose "auto" rests on its posterior,
is also run with the hit-rate rule that the other models use.
"""

import argparse
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pandas as pd

import alviz
from alviz.dual import _loop
from alviz.dual._policy import WORD_SCHEMES, WORD_WORTH
from alviz.dual._simulate import Simulation
from alviz.dual._split import Split

# Both rules of "auto" and the robust model were developed on movies and med-space.
HELD_OUT = ("ibm-mac", "baseball-hockey", "autos-motorcycles", "reviews")
BUDGETS = (10, 40, 100, 200)
FIXED = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
HIT_RATE = "hit rate"


def measure(name: str, models: list[str], n_splits: int, words: str) -> pd.DataFrame:
    """Return the accuracy, in points, of every model, interleave, split and budget."""
    corpus, rows = alviz.load_corpus(name), []
    for seed in range(n_splits):
        split = Split.of(corpus, random_state=seed)
        for model in models:
            p = 1 if (name, model) == ("med-space", "grads") else None  # as in the paper
            for scheme in (*FIXED, "auto", *[HIT_RATE] * (model == "probit")):
                interleave = scheme if scheme in FIXED else "auto"
                options = {"model": model, "p": p, "interleave": interleave, "word_scheme": words}
                fixed_worths = mock.patch.object(_loop, "worths", return_value=(1, WORD_WORTH))
                with fixed_worths if scheme == HIT_RATE else nullcontext():
                    run = Simulation(split, budget=max(BUDGETS), **options).run()
                # A run with a smaller budget is a prefix of this one.
                points = 100 * run.accuracy[np.searchsorted(run.cost, BUDGETS, side="right") - 1]
                for budget, accuracy in zip(BUDGETS, points, strict=True):
                    rows.append((model, name, budget, seed, str(scheme), accuracy))
    return pd.DataFrame(rows, columns=["model", "corpus", "budget", "split", "scheme", "accuracy"])


def regret(cell: pd.DataFrame) -> pd.Series:
    """Compare "auto" with the fixed probability of the highest mean, split by split."""
    accuracy = cell.pivot(index="split", columns="scheme", values="accuracy")
    best = accuracy[list(map(str, FIXED))].mean().idxmax()
    shortfall = accuracy[best] - accuracy["auto"]
    return pd.Series(
        {
            "auto": accuracy["auto"].mean(),
            "best fixed": accuracy[best].mean(),
            "at": float(best),
            "regret": shortfall.mean(),
            "standard error": shortfall.sem(),
        }
    )


def main() -> None:
    """Print the regret in every case, and each scheme's mean accuracy."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=HELD_OUT)
    parser.add_argument("--models", nargs="+", default=["probit", "grads"])
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--word-scheme", default="certainty", choices=WORD_SCHEMES)
    arguments = parser.parse_args()
    results = []
    for name in arguments.corpora:
        results.append(measure(name, arguments.models, arguments.splits, arguments.word_scheme))
        cells = results[-1].groupby(["corpus", "model", "budget"])
        table = cells[["split", "scheme", "accuracy"]].apply(regret)
        print(table.round(2).to_string(), end="\n\n", flush=True)
    means = pd.concat(results).pivot_table("accuracy", ["model", "corpus", "budget"], "scheme")
    regrets = means.rsub(means[list(map(str, FIXED))].max(axis=1), axis=0).groupby("model")
    for title, table in (("Mean", regrets.mean()), ("Largest", regrets.max())):
        print(f"{title} regret over the budgets and the corpora\n{table.round(2).to_string()}\n")


if __name__ == "__main__":
    main()
