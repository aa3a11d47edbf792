"""The explorer's runs on the named corpora, computed once so that it opens without the texts.

``make recording`` computes them again and rewrites ``recording.npz``. That file
holds numbers only. Beside ``version`` and the names of the ``runs``, each corpus has

- ``<corpus>/sizes``: the number of its texts, and of the test texts among them;
- ``<corpus>/gained``, by split, run and query: how many test texts were right at the start, then
  how many more after each query;
- ``<corpus>/is_document``, of the same shape: whether that query was about a document.
"""

import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from alviz.datasets._load_corpus import load_corpus
from alviz.dual._split import Split
from alviz.widgets.interleave_explorer.model import MixSettings, Runs, papers_p, simulate_mixes

FILE = Path(__file__).with_name("recording.npz")
VERSION = 1
RECORDED_CORPORA = ("movies", "ibm-mac", "baseball-hockey", "med-space", "reviews")
SEEDS = range(10)
N_QUERIES = 400
WORD_COST = 0.2  # for the run of interleave="auto"


@dataclass(frozen=True)
class RecordedRuns:
    """The part of the recording that was asked for."""

    n_texts: int
    splits: list[Runs]


def recorded_mix_settings(corpus_name: str) -> MixSettings:
    """Return the settings with which a corpus was recorded."""
    return MixSettings(p=papers_p(corpus_name), n_queries=N_QUERIES)


def recorded_runs(
    corpus_name: str, mix_settings: MixSettings, names: Collection[str], seeds: range
) -> RecordedRuns | None:
    """Return the named runs, or None unless the recording holds them all.

    A run of fewer queries is the beginning of a longer one, so it is in the recording too.
    """
    if (
        corpus_name not in RECORDED_CORPORA
        or mix_settings.n_queries > N_QUERIES
        or replace(mix_settings, n_queries=N_QUERIES) != recorded_mix_settings(corpus_name)
        or seeds[-1] not in SEEDS
    ):
        return None
    with np.load(FILE) as file:
        row_of = {name: row for row, name in enumerate(file["runs"].tolist())}
        if file["version"] != VERSION or not row_of.keys() >= set(names):
            return None
        n_texts, n_tested = file[f"{corpus_name}/sizes"].tolist()
        right, documents = (
            file[f"{corpus_name}/{part}"][:, :, : mix_settings.n_queries + 1].cumsum(axis=2)
            for part in ("gained", "is_document")
        )
    runs = np.stack([right / n_tested, documents], axis=2)
    return RecordedRuns(
        n_texts, [{name: runs[seed, row_of[name]] for name in names} for seed in seeds]
    )


def record() -> None:
    """Compute every run, and rewrite the file."""
    arrays: dict[str, Any] = {"version": VERSION}
    for name in RECORDED_CORPORA:
        corpus = load_corpus(name)
        plans = recorded_mix_settings(name).plans(baseline=True, auto_word_cost=WORD_COST)
        splits = []
        for seed in SEEDS:
            sys.stderr.write(f"{name}: split {seed + 1} of {len(SEEDS)}\n")
            split = Split.of(corpus, random_state=seed)
            *_, runs = (runs for _, runs in simulate_mixes(plans, split, {}) if runs)
            splits.append(list(runs.values()))
        n_tested = len(split.test_rows)
        accuracy, documents = np.moveaxis(np.array(splits), 2, 0)
        # Changes are small numbers, which compress far better than totals do.
        arrays |= {
            "runs": list(plans),
            f"{name}/sizes": [len(corpus), n_tested],
            f"{name}/gained": np.diff(np.rint(accuracy * n_tested), prepend=0).astype(np.int16),
            f"{name}/is_document": np.diff(documents, prepend=0).astype(bool),
        }
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    record()
