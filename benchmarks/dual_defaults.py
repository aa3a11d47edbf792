"""Measure the defaults of `LabelingSession` with a fallible simulated person.

Run ``python -m benchmarks.dual_defaults``, with the papers' corpora at hand. It reports on tasks
that played no part in choosing the defaults. ``--tuning`` compares settings on the others.
"""

import argparse
from typing import Any

import numpy as np

from alviz._checks import Floats
from alviz.dual import ProbitGRADS
from alviz.dual._policy import SESSION_DEFAULTS
from benchmarks._harness import markdown
from benchmarks._word_tasks import (
    BUDGET,
    ERROR_RATE,
    HELD_OUT,
    TUNING,
    Person,
    Task,
    draw,
    with_alviz,
    with_lsa,
)

# Each changes the defaults in one respect. Those that share a kernel stand together.
VARIANTS: dict[str, dict[str, Any]] = {
    "the defaults": {},
    "`interleave=1`": {"interleave": 1.0},
    "`interleave=0.8`": {"interleave": 0.8},
    "`interleave=0.5`": {"interleave": 0.5},
    '`interleave="auto"`': {"interleave": "auto"},
    '`word_scheme="certainty"`': {"word_scheme": "certainty"},
    "`ProbitGRADS(word_strength=5)`": {"model": ProbitGRADS(word_strength=5)},
    "`ProbitGRADS(p=5)`": {"model": ProbitGRADS(p=5)},
    "`ProbitGRADS(smoothing=0)`": {"model": ProbitGRADS(smoothing=0)},
    "`max_words=10000`": {"max_words": 10_000},
    "`max_words=1500`": {"max_words": 1500},
    '`max_words=1500, model="robust"`': {"max_words": 1500, "model": "robust"},
}
BASELINE = "LSA with margin sampling"


def mean_curves(
    task: Task, variants: list[str], n_seeds: int, error_rate: float
) -> dict[str, Floats]:
    """Return each variant's mean accuracy and macro F1 at each cost, shape (BUDGET + 1, 2)."""
    curves: dict[str, list[Floats]] = {name: [] for name in variants}
    for seed in range(n_seeds):
        corpus, people = draw(task, seed), {}
        for name in variants:
            settings = SESSION_DEFAULTS | VARIANTS.get(name, {})
            if (size := settings.pop("max_words")) not in people:
                people[size] = Person(corpus, seed, size, error_rate)
            person = people[size]
            curves[name].append(
                with_lsa(person) if name == BASELINE else with_alviz(person, **settings)
            )
    return {name: np.mean(each, axis=0) for name, each in curves.items()}


def report(tasks: dict[str, Task], n_seeds: int, error_rate: float) -> str:
    """Return a table of the defaults, with the baseline in brackets."""
    lines = []
    for name, task in tasks.items():
        ours, theirs = mean_curves(task, ["the defaults", BASELINE], n_seeds, error_rate).values()
        places = (0, 0), (50, 0), (BUDGET, 0), (BUDGET, 1)
        cells = [f"{ours[place]:.1f} ({theirs[place]:.1f})" for place in places]
        lines.append([name, *cells, f"{ours[0, 0] - ours[:, 0].min():.1f}"])
    header = ["Task", "Start", "Cost 50", f"Cost {BUDGET}", f"Macro F1 at {BUDGET}", "Deepest fall"]
    return markdown(header, lines)


def compare_settings(n_seeds: int, error_rate: float) -> str:
    """Return a table of each variant's accuracy, averaged over all costs, on the tuning tasks."""
    names, lines = [*VARIANTS, BASELINE], []
    results = [mean_curves(task, names, n_seeds, error_rate) for task in TUNING.values()]
    for name in names:
        accuracy, f1 = np.transpose([result[name].mean(axis=0) for result in results])
        lines.append([name, *(f"{x:.1f}" for x in (*accuracy, accuracy.mean(), f1.mean()))])
    return markdown(["Setting", *TUNING, "Mean", "Mean macro F1"], lines)


def main() -> None:
    """Print one of the two tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--tasks", nargs="+", default=list(HELD_OUT), choices=list(HELD_OUT))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--error-rate", type=float, default=ERROR_RATE)
    options = parser.parse_args()
    if options.tuning:
        print(compare_settings(options.seeds, options.error_rate))
    else:
        tasks = {name: HELD_OUT[name] for name in options.tasks}
        print(report(tasks, options.seeds, options.error_rate))


if __name__ == "__main__":
    main()
