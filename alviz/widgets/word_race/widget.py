"""`WordRace`: Figure 2 of Sindhwani et al. (2009), live."""

from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from alviz._checks import check_choice
from alviz.widgets.kit.corpus import MODELS, WORD_SCHEMES, CorpusWidget
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.word_kit.splits import Arrays, over_splits
from alviz.widgets.word_race.figure import RaceMoment, draw_lanes, draw_race
from alviz.widgets.word_race.model import Rules, SchemeRace, array_names, simulate_race

_PAPERS_SCHEMES = ["certainty", "variance", "random", "uncertainty"]


def _check_schemes(value: Any, name: str) -> list[str]:
    if not isinstance(value, list | tuple) or not value:
        raise ValueError(f'{name} must be a list such as ["certainty", "random"], not {value!r}.')
    checked = (check_choice(scheme, f"Each of {name}", WORD_SCHEMES) for scheme in value)
    return list(dict.fromkeys(checked))


class WordRace(CorpusWidget):
    """Race schemes for choosing which word to ask a simulated oracle about.

    Each starts from the same six words. The curves are means over the splits; beside them are the
    words that each scheme asked about on one split, and which of them got a label.
    Every parameter is also an attribute that can be set later.

    Parameters
    ----------
    data : name, path, DataFrame or Corpus, default "reviews"
        Anything that `load_corpus` takes, with true labels.
    schemes : list of {"certainty", "variance", "random", "uncertainty", "turns"}
        By default the first four, which are the paper's.
    model : {"grads", "probit", "robust", "ge-fl", "pooling", "dualist"}
    p : int, default 5
        For "grads" and "probit".
    n_queries : int, default 200
        Fewer are made if the words run out.
    oracle_words : int, default 100
        How many words the oracle knows. It does not change the starting words.
    n_splits : int, default 3
    random_state : int, default 0
        Split k is that of ``simulate_dual(..., random_state=random_state + k)``.
    query : int, optional
        The moment that is shown; by default the end.
    split : int, default 0
        The split whose words are shown.
    panels, controls, reveal, show_controls, presentation
        The panels are "accuracy", "words" (what each scheme asked, and the answers) and "hits"
        (the number of questions that got a label). The controls are "oracle_words", "data",
        "schemes", "model", "p", "n_queries", "n_splits", "random_state" and "split".
    """

    _module = "word_race/view"
    _panels = {
        "accuracy": Panel("Accuracy", partial(draw_race, show="accuracy"), covered=True),
        "words": Panel("The words asked", draw_lanes, covered=True),
        "hits": Panel("Labels won", partial(draw_race, show="hits"), covered=True),
    }
    _controls = (
        *("oracle_words", "data", "schemes", "model", "p"),
        *("n_queries", "n_splits", "random_state", "split"),
    )
    _main_controls = ("oracle_words",)
    _off_screen = ("race",)

    schemes = Setting(_PAPERS_SCHEMES, _check_schemes)
    model = choice("grads", {name: text for name, text in MODELS.items() if name != "rls"})
    p = whole(5, low=1, high=10)
    n_queries = whole(200, low=1, high=1000)
    oracle_words = whole(100, low=6)
    n_splits = whole(3, low=1, high=20)
    random_state = whole(0)
    query = whole(None, computes=False)
    split = whole(0, computes=False)

    @result
    def accuracy(self) -> dict[str, float]:
        """Each scheme's mean test accuracy at the moment that is shown."""
        race, query, _ = self.wait()._view()
        return {lane.scheme: float(lane.accuracy[query]) for lane in race.lanes}

    def _default_panels(self) -> tuple[str, ...]:
        return ("accuracy", "words")

    def _compute(self) -> Job:
        corpus, schemes = self._source, self.schemes
        p = self.p if self.model in ("grads", "probit") else None
        rules = Rules(
            model=self.model, p=p, n_queries=self.n_queries, oracle_words=self.oracle_words
        )
        facts = {"name": corpus.name, "nTexts": len(corpus), "nSplits": self.n_splits, "p": p}

        def show(splits: list[Arrays]) -> None:
            self._show(facts | {"race": SchemeRace.of(splits, schemes)})

        yield from over_splits(
            corpus,
            range(self.random_state, self.random_state + self.n_splits),
            settings=asdict(rules),
            names=array_names(schemes),
            simulate=partial(simulate_race, rules, schemes),
            show=show,
        )

    def _stand_ins(self) -> Scene:
        return {"race": self._shown["race"].without_words()}

    def _view(self) -> RaceMoment:
        race: SchemeRace = self._shown["race"]
        last = len(race.lanes[0].accuracy) - 1
        query = last if self.query is None else min(self.query, last)
        return race, query, min(self.split, len(race.starts) - 1)

    def _frame(self) -> pd.DataFrame:
        race, _, split = self._view()
        return race.frame(split)
