"""The shares, probabilities, intervals and doubts that a session reports, against the truth.

Run ``python -m benchmarks.figures``. The tasks marked * were used to choose constants.
"""

import argparse
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import alviz
from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.labeling._intervals import Z, wilson
from alviz.labeling._progress import class_shares
from benchmarks._harness import markdown
from benchmarks._word_tasks import MAIN_TASKS, TASKS, TUNING, Person

N_LABELED, N_SLIPS = 200, 16
TEST_SIZES, N_DRAWS = (30, 100), 300
TABLES, TUNING_TABLES = ("crx", "flare", "digits"), ("breast-cancer", "german", "pima", "digits")
TEXTS = (*MAIN_TASKS, "banking-77")
SESSIONS = {
    "words": (alviz.LabelingSession, TEXTS),
    "probit": (partial(alviz.LabelingSession, model="probit"), TEXTS),
    "batches": (alviz.BatchSession, TEXTS + TABLES),
    "batches-without-encoder": (partial(alviz.BatchSession, encoder=None), TEXTS),
}


def run(open_session: Any, task: str, seed: int) -> dict[str, float]:
    """Answer a session's questions, slipping now and then, and return the measures in points."""
    data = TASKS[task]() if task in TASKS else alviz.load_table(task)
    classes, truth = np.unique(data.y, return_inverse=True)
    words = _known_words(data, seed) if task in TASKS else {}
    raw = alviz.Corpus(data.texts) if task in TASKS else pd.DataFrame(data.X).add_prefix("x")
    session = open_session(raw, classes=classes, test_size=0.25, random_state=seed)
    rng, slips, n_labeled, found = np.random.default_rng(seed), [], 0, {}
    slipping = rng.choice(N_LABELED, N_SLIPS, replace=False)
    while n_labeled < N_LABELED:
        query = session.ask()
        code = words.get(query.text, UNLABELED) if query.row is None else truth[query.row]
        if query.row is not None and n_labeled in slipping:
            code = (code + rng.integers(1, len(classes))) % len(classes)
            slips.append(query.row)
        n_labeled += query.row is not None
        session.tell(query, None if code == UNLABELED else classes[code])
        if len(session.answers) == 100:
            tested = session.learner.predictions().assign(truth=data.y).iloc[session.log.test_rows]
            found["promised"] = tested["probability"].mean()
            found["right"] = np.mean(tested["predicted"] == tested["truth"])
            found["gap"] = abs(found["promised"] - found["right"])
        if len(session.answers) == 150:
            found |= _shares_and_coverage(session, truth, rng)
    found["slips found"] = session.doubtful_labels()["row"].isin(slips).sum() / N_SLIPS
    return {name: 100 * value for name, value in found.items()}


def _known_words(corpus: alviz.Corpus, seed: int) -> dict[str, int]:
    person = Person(corpus, seed)
    replies = person.replies[person.split.n_documents :]
    return dict(zip(person.split.vocabulary, replies, strict=True))


def _shares_and_coverage(session: Any, truth: Ints, rng: np.random.Generator) -> dict[str, float]:
    step, held_out = len(session.answers), session.log.test_rows
    chances, taught = session.learner.chances(step), session.learner.codes(step)
    predicted = pd.Index(session.classes).get_indexer(session.learner.predictions()["predicted"])
    shares = np.bincount(truth) / len(truth)
    reported = np.array(list(session.progress().predicted_share.values()))
    winners = np.bincount(predicted, minlength=len(shares)) / len(truth)
    found = {"misplaced": abs(reported - shares).sum() / 2}
    found["by winners"] = abs(winners - shares).sum() / 2
    accuracy = np.mean((predicted == truth)[held_out])
    for n in TEST_SIZES:
        draws = [rng.choice(held_out, n, replace=False) for _ in range(N_DRAWS)]
        _, lows, highs = np.stack([class_shares(chances, taught, d, truth[d]) for d in draws], 1)
        covered = np.mean((lows <= shares) & (shares <= highs), axis=0)
        found[f"share covered, {n}"], found[f"worst class, {n}"] = covered.mean(), covered.min()
        found[f"width, {n}"] = np.mean(highs - lows)
        found[f"Wald, {n}"] = np.mean([_wald_covers(chances, truth, d, shares) for d in draws])
        ends = (wilson(right, n) for right in rng.binomial(n, accuracy, N_DRAWS))
        found[f"accuracy covered, {n}"] = np.mean([low <= accuracy <= high for low, high in ends])
    return found


def _wald_covers(chances: Floats, truth: Ints, rows: Ints, shares: Floats) -> Any:
    """Tell for each class whether the plain prediction-powered interval holds its share."""
    errors = np.eye(len(shares))[truth[rows]] - chances[rows]
    missed_by = abs(chances.mean(axis=0) + errors.mean(axis=0) - shares)
    return missed_by <= Z * errors.std(axis=0) / np.sqrt(len(rows))


def main() -> None:
    """Print a table for each kind of session."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", nargs="+", default=list(SESSIONS), choices=list(SESSIONS))
    parser.add_argument("--tasks", nargs="+", choices=sorted({*TASKS, *TABLES, *TUNING_TABLES}))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for name in options.sessions:
        open_session, tasks = SESSIONS[name]
        lines = []
        for task in options.tasks or tasks:
            means = pd.DataFrame(run(open_session, task, s) for s in range(options.seeds)).mean()
            title = task + "*" * (task in TUNING + TUNING_TABLES)
            lines.append([title, *(f"{mean:.1f}" for mean in means)])
        print(markdown([name, *means.index], lines), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
