"""`InterleaveExplorer`: what mixing questions about words and documents buys, and costs."""

from collections.abc import Generator
from dataclasses import asdict, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from alviz._checks import check_number
from alviz.datasets._corpus import own_vectorizer
from alviz.datasets._embeddings import Vectors, find_encoder
from alviz.datasets._encoder_files import EncoderError
from alviz.dual._run import band_factor
from alviz.labeling._word_learner import word_defaults
from alviz.widgets.interleave_explorer import figure
from alviz.widgets.interleave_explorer.model import (
    PROBABILITIES,
    SCHEMES,
    MixSettings,
    Runs,
    papers_p,
    runs_frame,
    simulate_mixes,
)
from alviz.widgets.interleave_explorer.recording import RECORDED_CORPORA, recorded_runs
from alviz.widgets.kit import results
from alviz.widgets.kit.corpus import MODELS, CorpusWidget, own_p
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, flag, number, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.word_kit.splits import over_splits

_RECORDED_NOTE = "This is a recorded run of alviz's own code. Other settings must be computed."


def _check_probability(value: Any, name: str) -> float:
    tenths = 10 * check_number(value, name, high=1)
    if abs(tenths - round(tenths)) > 1e-6:
        raise ValueError(f"{name} must be one of 0, 0.1, …, 1, which are computed, not {value!r}.")
    return round(tenths) / 10


def _reading(
    embedding: Generator[float, None, Vectors],
) -> Generator[tuple[float, str], None, Vectors]:
    """Embed the texts, and say so at each step."""
    try:
        while True:
            yield next(embedding), "Reading the texts"
    except StopIteration as end:
        return cast("Vectors", end.value)


class InterleaveExplorer(CorpusWidget):
    """See what each mix of questions about words and documents buys (Sindhwani et al., Figure 3).

    ``InterleaveExplorer("movies", n_queries=400)`` is the paper's picture. It opens at once and
    with no download, because alviz holds a recording of its own runs on "movies", "ibm-mac",
    "baseball-hockey", "med-space" and "reviews", for up to 400 queries and the seeds 0 to 9.
    Another model, p, scheme or oracle is computed afresh, and kept in the user's cache folder
    (or ``ALVIZ_CACHE``). On your own texts the model, the scheme and the vocabulary are those that
    `WordOracle` will use. Every parameter is also an attribute that can be set later.

    Parameters
    ----------
    data : name, path, DataFrame or Corpus, default "reviews"
        Labelled texts: anything that `load_corpus` takes.
    interleave : {0, 0.1, …, 1}, default 0.4
        The mix that stands out: the chance of asking about a document.
    word_cost : float, default 0.2
        A document costs 1.
    budget : float, default 40
        Where the runs are compared at equal cost.
    model : {"grads", "probit", "semantic", "robust", "ge-fl", "pooling", "dualist", "rls"}
        By default "grads" on a named corpus, and `WordOracle`'s on your own.
    p : int, optional
        For GRADS. By default the model's own, but 1 for "grads" on med-space, as in the paper.
    scheme : {"certainty", "turns", "variance", "uncertainty", "random"}
        "certainty" asks the surest word and the least sure document, and so does "turns", with
        the classes taking turns for words. The others treat words and documents alike. By
        default "certainty" on a named corpus, and "turns" on your own.
    n_queries : int, default 200
    n_splits : int, default 10
    error_rate, dont_know_rate : float, default 0
        The simulated oracle's noise.
    baseline : bool, default True
        Also run a plain classifier, least squares, on documents alone.
    auto : bool, default False
        Also run ``interleave="auto"``. It alone is run again when the word cost changes.
    random_state : int, default 0
        Split i is that of ``simulate_dual(random_state=random_state + i)``.
    panels, controls, reveal, show_controls, presentation
        The panels are "accuracy" (of each mix after all its queries), "cost" (of each mix),
        "curves" (accuracy against cost) and "budget" (accuracy of each mix at equal cost). The
        controls are "interleave", "data", "word_cost", "budget", "model", "p", "scheme",
        "n_queries", "n_splits", "error_rate", "dont_know_rate", "baseline", "auto" and
        "random_state".
    """

    _module = "interleave_explorer/view"
    _panels = {
        "accuracy": Panel("Accuracy", figure.draw_final_accuracy, covered=True),
        "cost": Panel("Cost", figure.draw_costs),
        "curves": Panel("Accuracy against cost", figure.draw_curves, covered=True),
        "budget": Panel("Accuracy at equal cost", figure.draw_accuracy_at_budget, covered=True),
    }
    _controls = (
        *("interleave", "data", "word_cost", "budget", "model", "p", "scheme", "n_queries"),
        *("n_splits", "error_rate", "dont_know_rate", "baseline", "auto", "random_state"),
    )
    _main_controls = ("interleave", "data", "word_cost")

    interleave = Setting(0.4, _check_probability, computes=False)
    word_cost = number(0.2, computes=False, strict=True)
    budget = number(40.0, computes=False)
    model = choice(None, {None: "the usual", **MODELS})
    p = whole(None, low=1)
    scheme = choice(None, {None: "the usual"} | {name: name for name in SCHEMES})
    n_queries = whole(200, low=1)
    n_splits = whole(10, low=1)
    error_rate = number(0.0, high=1)
    dont_know_rate = number(0.0, high=1)
    baseline = flag(True)
    auto = flag(False)
    random_state = whole(0)

    _splits: list[Runs]

    @results.result
    def result(self) -> pd.DataFrame:
        """Every run, with the columns run, interleave, split, query, kind, cost and accuracy."""
        return self.to_frame()

    @results.result
    def accuracy(self) -> float:
        """The mean test accuracy of the mix that stands out, after all its queries."""
        name = f"{self.interleave:g}"
        return float(np.mean([runs[name][0, -1] for runs in self.wait()._splits]))

    def _inputs(self) -> dict[str, Any]:
        return super()._inputs() | ({"word_cost": self.word_cost} if self.auto else {})

    def _is_at_hand(self, name: str) -> bool:
        return name in RECORDED_CORPORA or super()._is_at_hand(name)

    def _compute(self) -> Job:
        mix_settings, vectors, note = self._mix_settings(), None, ""
        if mix_settings.model == "semantic" and own_vectorizer(self._source) is None:
            try:
                encoder = find_encoder()
                vectors = yield from _reading(encoder.embedding(self._source.texts))
                mix_settings = replace(mix_settings, encoder=encoder.name)
            except EncoderError as error:
                note = f"{error} These runs learn from words alone."
        auto_word_cost = self.word_cost if self.auto else None
        plans = mix_settings.plans(
            baseline=self.baseline, auto_word_cost=auto_word_cost, vectors=vectors
        )
        seeds = range(self.random_state, self.random_state + self.n_splits)
        facts: Scene = {
            "model": MODELS[mix_settings.model],
            "p": mix_settings.p,
            "nQueries": mix_settings.n_queries,
            "nSplits": len(seeds),
        }
        if recorded := recorded_runs(self.data, mix_settings, plans, seeds):
            facts |= {"name": self.data, "nTexts": recorded.n_texts}
            self._show_runs(facts, recorded.splits, _RECORDED_NOTE)
            return
        corpus = self._source
        facts |= {"name": corpus.name, "nTexts": len(corpus)}
        chosen = f"{self.interleave:g}"
        chosen_first = {chosen: plans[chosen], **plans}
        yield from over_splits(
            corpus,
            seeds,
            settings=asdict(mix_settings),
            names=plans,
            simulate=partial(simulate_mixes, chosen_first),
            show=partial(self._show_runs, facts, note=note),
            max_words=mix_settings.max_words,
        )

    def _mix_settings(self) -> MixSettings:
        """Follow the paper on a named corpus, and a labelling session on the user's own."""
        usual = MixSettings()
        if self._has_own_data:
            session = word_defaults(self._source)
            usual = MixSettings(
                model=session["model"],
                scheme=session["word_scheme"],
                max_words=session["max_words"],
                skip_copies=True,
            )
        model = self.model or usual.model
        default_p = papers_p(self.data) if model == "grads" else own_p(model)
        return replace(
            usual,
            model=model,
            p=default_p and (self.p or default_p),
            scheme=self.scheme or usual.scheme,
            n_queries=self.n_queries,
            error_rate=self.error_rate,
            dont_know_rate=self.dont_know_rate,
        )

    def _show_runs(self, facts: Scene, splits: list[Runs], note: str = "") -> None:
        runs = [
            {
                "name": name,
                "probability": PROBABILITIES.get(name),
                "accuracy": [split[name][0].astype(np.float32) for split in splits],
                "documents": [split[name][1].astype(np.int32) for split in splits],
            }
            for name in sorted(splits[0])
        ]
        self._splits = splits
        self._show(facts | {"runs": runs, "bandFactor": band_factor(len(splits))}, note)

    def _frame(self) -> pd.DataFrame:
        return runs_frame(self._splits, self.word_cost)

    def _view(self) -> figure.Mixes:
        return figure.Mixes(self._frame(), self.interleave, self.budget)
