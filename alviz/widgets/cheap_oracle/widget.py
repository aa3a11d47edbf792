"""`CheapOracle`: how to share a budget between a person and a cheap oracle that errs."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alviz._steps import finish
from alviz.datasets._embeddings import find_encoder
from alviz.dual._run import band_factor
from alviz.plots._style import RIVALS, accuracy_axis
from alviz.widgets.cheap_oracle.model import BUDGET, ERROR_RATES, N_SPLITS, PRICES, simulate_split
from alviz.widgets.cheap_oracle.recording import bank_questions
from alviz.widgets.kit.base import Widget
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.settings import choice
from alviz.widgets.kit.work import Job

_ORACLES = {
    "random": "random errors",
    "recorded": "the language model",
    "checked": "the language model, checked",
}


def _draw_shares(ax: Axes, runs: dict[str, pd.DataFrame]) -> None:
    for (name, run), colour in zip(runs.items(), RIVALS[1:], strict=False):
        ax.plot(run.groupby("share")["accuracy"].mean(), "o-", color=colour, label=name)
    ax.set(xlabel="share of the budget spent on the person", ylabel="test accuracy")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    accuracy_axis(ax)
    ax.legend()


class CheapOracle(Widget):
    """Share a budget of 20 between a person, whose label costs 1, and a cheap oracle that errs.

    A small Gaussian process learns from the embeddings of `bank_questions`, and the picture shows
    its mean accuracy over ten splits. All settings are computed at once, so a saved page has them.

    Parameters
    ----------
    oracle : {"random", "recorded", "checked"}, default "random"
        "random" is simulated, and "recorded" gives a real language model's answers. With both, the
        person labels other texts. With "checked", the person labels again the texts of which the
        language model was least sure. The picture keeps the lines of the oracles before this one.
    price : {0.05, 0.1, 0.2, 0.5, 1}, default 0.05
        What the cheap oracle's label costs.
    error_rate : {0, 0.1, …, 0.6}, default 0.2
        The chance that the oracle "random" names one of the wrong classes.
    panels, controls, reveal, show_controls, presentation
        The one panel is "accuracy". The controls are "oracle", "price" and "error_rate".
    """

    _module = "cheap_oracle/view"
    _panels = {"accuracy": Panel(f"What a budget of {BUDGET} buys", _draw_shares, covered=True)}
    _controls = _main_controls = ("oracle", "price", "error_rate")

    oracle = choice("random", _ORACLES, computes=False)
    price = choice(0.05, {price: f"{price:g}" for price in PRICES}, computes=False)
    error_rate = choice(0.2, {rate: f"{rate:.0%}" for rate in ERROR_RATES}, computes=False)

    _runs: pd.DataFrame

    def _compute(self) -> Job:
        questions = bank_questions()
        embeddings = finish(find_encoder().embedding(list(questions["question"]))).astype(float)
        splits = []
        for seed in range(N_SPLITS):
            yield seed / N_SPLITS, "Training the small model"
            splits.append(simulate_split(questions, embeddings, seed))
        self._runs = pd.concat(splits, ignore_index=True)
        lines = []
        for _, run in self._runs.groupby(["oracle", "price", "error_rate"], dropna=False):
            first, by_share = run.iloc[0], run.groupby("share")
            lines.append(
                {
                    "oracle": first["oracle"],
                    "price": first["price"],
                    "errorRate": first["error_rate"] if first["oracle"] == "random" else None,
                    "nPerson": by_share["n_person"].first().tolist(),
                    "nCheap": by_share["n_cheap"].first().tolist(),
                    "means": by_share["accuracy"].mean().to_numpy(),
                    "reaches": band_factor(N_SPLITS) * by_share["accuracy"].std().to_numpy(),
                }
            )
        self._show({"lines": lines, "budget": BUDGET, "nSplits": N_SPLITS})

    def _frame(self) -> pd.DataFrame:
        return self._runs.copy()

    def _view(self) -> dict[str, Any]:
        runs = self._runs[self._runs["price"] == self.price]
        runs = runs[runs["error_rate"].fillna(self.error_rate) == self.error_rate]
        shown = list(_ORACLES)[: list(_ORACLES).index(self.oracle) + 1]
        return {_ORACLES[oracle]: runs[runs["oracle"] == oracle] for oracle in shown}
