"""Measure the models of `LabelingSession` with a fallible simulated person.

Run ``python -m benchmarks.dual_defaults``. README.md says which data it needs.
"""

import argparse
import warnings
from functools import partial

import numpy as np

from alviz._checks import Floats
from alviz.dual import ProbitGRADS, SemanticGRADS
from benchmarks._harness import markdown
from benchmarks._word_tasks import (
    COST_STEP,
    F1,
    MAIN_TASKS,
    MISPLACED,
    OVERCONFIDENCE,
    TASKS,
    TUNING,
    Person,
    with_alviz,
    with_regression,
)

FIRST_SEED = 10  # the constants were chosen with lower ones
RIVALS = {
    "semantic": partial(with_alviz, model=SemanticGRADS()),
    "no-encoder": partial(with_alviz, model=SemanticGRADS(None)),
    "probit": partial(with_alviz, model=ProbitGRADS()),
    "probit-1": partial(with_alviz, model=ProbitGRADS(edition=1)),
    "regression": with_regression,
}


def mean_curves(task: str, rivals: list[str], n_seeds: int, volunteers: bool) -> Floats:
    """Return the mean measures, shape (rivals, costs, measures)."""
    corpus = TASKS[task]()
    people = (Person(corpus, seed) for seed in range(FIRST_SEED, FIRST_SEED + n_seeds))
    return np.mean([[RIVALS[name](p, volunteers) for name in rivals] for p in people], axis=0)


def progress(curve: Floats) -> str:
    """Return macro F1 at three costs, and its deepest fall below the start."""
    f1 = curve[:, F1]
    at_costs = " / ".join(f"{f1[cost // COST_STEP]:.1f}" for cost in (0, 50, 200))
    return f"{at_costs} ({f1[0] - f1.min():.1f})"


def honesty(curve: Floats) -> str:
    """Return the overconfidence after about 100 answers, and the share misplaced after 150."""
    gap, misplaced = curve[90 // COST_STEP, OVERCONFIDENCE], curve[140 // COST_STEP, MISPLACED]
    return f"{gap:+.1f}, {misplaced:.1f}"


def main() -> None:
    """Print a table of macro F1, and one of the probabilities' errors."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=list(MAIN_TASKS), choices=list(TASKS))
    parser.add_argument("--rivals", nargs="+", default=list(RIVALS), choices=list(RIVALS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--names-only", action="store_true", help="volunteer no words")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The number of unique classes")  # the regression starts so
    curves = {
        task + "*" * (task in TUNING): mean_curves(
            task, options.rivals, options.seeds, not options.names_only
        )
        for task in options.tasks
    }
    with_mean = curves | {"mean": np.mean(list(curves.values()), axis=0)}
    for cell, table in ((progress, with_mean), (honesty, curves)):
        lines = [[task, *map(cell, by_rival)] for task, by_rival in table.items()]
        print(markdown(["Task", *options.rivals], lines), end="\n\n")


if __name__ == "__main__":
    main()
