"""The experiments of Sindhwani, Melville and Lawrence (2009), sections 2.2 and 4."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.experiments._fingerprint import checksum, describe
from alviz.experiments._runner import run_tasks
from alviz.experiments._sindhwani.report import report
from alviz.experiments._sindhwani.runs import LDA, compare_models, make_split, run_sessions

# Section 4, and the corpora for which it makes an exception.
POWER, N_QUERIES = 5, 200
POWER_OF = {"med-space": 1, "financial-healthcare": 1}
QUERIES_OF = {"movies": 400}


@dataclass(frozen=True)
class Scope:
    """How much of the study is run. The defaults are all of it."""

    corpora: tuple[str, ...] = ("movies", "ibm-mac", "baseball-hockey", "med-space")
    n_repeats: int = 10


QUICK = Scope(("ibm-mac",), 3)


def reproduce(
    folder: Path, *, quick: bool = False, n_jobs: int | None = None, corpora: Sequence[str] = ()
) -> str:
    """Run or resume the study in the folder, and return its tables as Markdown.

    ``corpora`` are names or paths, to use in place of the paper's.
    """
    scope = QUICK if quick else Scope()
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
