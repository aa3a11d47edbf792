"""The runs behind Figure 3 of Sindhwani et al. (2009): one for each mix of words and documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from alviz._checks import Floats
from alviz.datasets._embeddings import Vectors
from alviz.dual._policy import DOCUMENT, WORD
from alviz.dual._semantic import SemanticGRADS
from alviz.dual._simulate import Oracle, Simulation
from alviz.dual._split import Split
from alviz.plots._dual import BASELINE_RUN
from alviz.widgets.word_kit.splits import Steps

# One split's runs by name. Row 0 of a run is the accuracy and row 1 the number of documents asked
# about so far, both at the start and after each query.
Runs: TypeAlias = dict[str, Floats]
# The options of `Simulation` for each run, by name.
Plans: TypeAlias = Mapping[str, Mapping[str, Any]]

PROBABILITIES = {f"{tenths / 10:g}": tenths / 10 for tenths in range(11)}
SCHEMES = {  # for words, for documents
    "certainty": ("certainty", "uncertainty"),
    "turns": ("turns", "uncertainty"),
    "variance": ("variance", "variance"),
    "uncertainty": ("uncertainty", "uncertainty"),
    "random": ("random", "random"),
}


@dataclass(frozen=True, kw_only=True)
class MixSettings:
    """What all the runs of one picture share. The defaults are the paper's."""

    model: str = "grads"
    p: int | None = 5
    scheme: str = "certainty"
    n_queries: int = 200
    error_rate: float = 0.0
    dont_know_rate: float = 0.0
    max_words: int = 1500
    skip_copies: bool = False
    encoder: str | None = None  # for the model "semantic"

    def plans(
        self, *, baseline: bool, auto_word_cost: float | None, vectors: Vectors | None = None
    ) -> Plans:
        """Return a plan for each probability, for "auto" if it has a cost, and for the baseline."""
        words, documents = SCHEMES[self.scheme]
        oracle = Oracle(error_rate=self.error_rate, dont_know_rate=self.dont_know_rate)
        shared = {"n_queries": self.n_queries, "oracle": oracle, "skip_copies": self.skip_copies}
        model = SemanticGRADS(self.encoder) if self.model == "semantic" else self.model
        mixed = shared | {"model": model, "p": self.p, "vectors": vectors}
        mixed |= {"word_scheme": words, "document_scheme": documents}
        plans = {name: mixed | {"interleave": chance} for name, chance in PROBABILITIES.items()}
        if auto_word_cost is not None:
            name = f"auto, for words at {auto_word_cost:g}"
            plans[name] = mixed | {"interleave": "auto", "word_cost": auto_word_cost}
        if baseline:
            plans[BASELINE_RUN] = shared | {"model": "rls", "interleave": 1}
        return plans


def papers_p(corpus_name: str) -> int:
    """Return the power of the Laplacian that the paper uses on a corpus."""
    return 1 if corpus_name == "med-space" else 5


def simulate_mixes(plans: Plans, split: Split, known: Runs) -> Steps:
    """Make the runs that are not known yet, one after another."""
    runs = dict(known)
    missing = [name for name in plans if name not in known]
    for done, name in enumerate(missing):
        simulation = Simulation(split, **plans[name])
        for _ in simulation:
            yield done / len(missing), None
        run = simulation.result()
        n_documents = np.cumsum([0, *(kind == DOCUMENT for kind in run.kinds)])
        runs = runs | {name: np.array([run.accuracy, n_documents])}
        yield (done + 1) / len(missing), runs


def runs_frame(splits: Sequence[Runs], word_cost: float) -> pd.DataFrame:
    """Return a row for the start and for each query of every run, priced at word_cost."""
    keys = [(split, name) for split, runs in enumerate(splits) for name in sorted(runs)]
    runs = [splits[split][name] for split, name in keys]
    lengths = [run.shape[1] for run in runs]
    accuracy, documents = np.hstack(runs)
    query = np.concatenate([np.arange(length) for length in lengths])
    kind = np.where(np.diff(documents, prepend=0) > 0, DOCUMENT, WORD).astype(object)
    kind[query == 0] = None
    columns = {
        "run": np.repeat([name for _, name in keys], lengths),
        "interleave": np.repeat([PROBABILITIES.get(name, np.nan) for _, name in keys], lengths),
        "split": np.repeat([split for split, _ in keys], lengths),
        "query": query,
        "kind": kind,
        "cost": (documents + word_cost * (query - documents)).round(10),
        "accuracy": accuracy,
    }
    return pd.DataFrame(columns)
