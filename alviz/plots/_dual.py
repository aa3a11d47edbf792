"""Figures of learning from words and documents, such as those of Sindhwani et al. (2009)."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz._checks import Floats, check_choice, check_int
from alviz.dual._run import DualRun, band_factor, cumulative_hits, mean_curve
from alviz.dual._training import best_class, margin
from alviz.labeling._labeling_session import LabelingSession
from alviz.plots._style import (
    BASELINE,
    BEST,
    DASHES,
    FOCUS,
    RIVALS,
    accuracy_axis,
    axes_or_new,
    class_color,
    plain,
)

# As in widgets/word_race/charts.js.
_LOOKS: dict[str, tuple[str, Any]] = {
    "certainty": (RIVALS[0], DASHES[0]),
    "variance": (RIVALS[4], DASHES[1]),
    "uncertainty": (RIVALS[2], DASHES[2]),
    "turns": (RIVALS[3], DASHES[3]),
    "random": (BASELINE, ":"),
    "oracle": (BEST, DASHES[4]),
    "all oracle words": (BEST, DASHES[4]),
}
_HATCHES = ("", "//", "..", "xx")
_AXIS_NAMES = {"accuracy": "Test accuracy", "hits": "Words labelled"}
BASELINE_RUN = "documents only"
_COLUMNS = ("run", "interleave", "split", "cost", "accuracy")
# As in widgets/interleave_explorer/charts.js.
WORDS, DOCUMENTS = RIVALS[3], RIVALS[1]
PURE = {0.0: ("only words", WORDS), 1.0: ("only documents", DOCUMENTS)}


def plot_dual_run(
    run: DualRun, ax: Axes | None = None, *, label: str = "run", **style: Any
) -> Axes:
    """Draw one run's accuracy against cost. Further options go to ``Axes.step``."""
    ax = axes_or_new(ax)
    ax.step(run.cost, run.accuracy, where="post", label=plain(label), **style)
    ax.set(title="Accuracy against cost", xlabel="cumulative cost", ylabel="test accuracy")
    ax.legend(fontsize="small")
    return ax


def plot_words(session: LabelingSession, ax: Axes | None = None, *, count: int = 8) -> Axes:
    """Draw the words that lean most strongly to each class."""
    strongest = strongest_words(session, check_int(count, "count", low=1))
    ax = axes_or_new(ax)
    names: list[str] = []
    for code, (label, words) in enumerate(strongest.items()):
        style: dict[str, Any] = {"color": class_color(code), "hatch": _HATCHES[code % 4]}
        if words:
            places = len(names) + np.arange(len(words))
            ax.barh(places, [size for _, size in words], label=plain(label), ec="white", **style)
        names += [plain(word) for word, _ in words]
    ax.set_yticks(range(len(names)), names)
    ax.invert_yaxis()
    ax.set(title="Strongest words", xlabel="strength of the word's score", ylabel="word")
    if names:
        ax.legend(fontsize="small")
    return ax


def strongest_words(
    session: LabelingSession, count: int = 10
) -> dict[Any, list[tuple[str, float]]]:
    """Return, for each class, up to count words that lean to it, with their positive strengths."""
    loop = session.learner.loop
    scores, vocabulary = loop.scores().words, loop.split.vocabulary
    strength, leaning = margin(scores), best_class(scores)
    order = np.argsort(-strength, kind="stable")
    order = order[strength[order] > 0]
    return {
        label: [(vocabulary[j], float(strength[j])) for j in order[leaning[order] == code][:count]]
        for code, label in enumerate(loop.split.classes.tolist())
    }


def plot_word_race(
    runs: Mapping[str, DualRun | Sequence[DualRun]],
    ax: Axes | None = None,
    *,
    show: str = "accuracy",
) -> Axes:
    """Draw a curve for each word scheme against the number of queries.

    Parameters
    ----------
    runs : mapping
        For each name, a result of `alviz.simulate_dual`, or several to average over the queries
        that they all reach.
    show : {"accuracy", "hits"}
        "hits" counts the questions about words that got a label.
    """
    check_choice(show, "show", _AXIS_NAMES)
    curves = {}
    for name, given in runs.items() if isinstance(runs, Mapping) else ():
        several = given if isinstance(given, Sequence) else [given]
        if not several or not all(isinstance(run, DualRun) for run in several):
            raise ValueError(
                f"runs[{name!r}] must be a result of simulate_dual, or a list of them."
            )
        each = [run.accuracy if show == "accuracy" else cumulative_hits(run) for run in several]
        curves[name] = np.mean([curve[: min(map(len, each))] for curve in each], axis=0)
    if not curves:
        raise ValueError('runs must map names to runs, as in {"certainty": simulate_dual(...)}.')
    return draw_schemes(axes_or_new(ax), curves, show)


def draw_schemes(ax: Axes, curves: Mapping[str, Floats], show: str = "accuracy") -> Axes:
    """Draw curves that start at query 0, each scheme in its own colour and dashes."""
    spare = zip(cycle(RIVALS[1::2]), cycle(DASHES[:4]))
    for name, curve in curves.items():
        colour, dashes = _LOOKS.get(name) or next(spare)
        ax.plot(curve, color=colour, linestyle=dashes, lw=2, label=plain(name))
    ax.set(xlabel="Queries", ylabel=_AXIS_NAMES[show])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.legend(fontsize="small")
    return ax


def plot_cost_curves(
    result: pd.DataFrame, ax: Axes | None = None, *, interleave: float | None = None
) -> Axes:
    """Draw mean accuracy against cost from `InterleaveExplorer.result`.

    The curve of the given interleave probability stands out, with its 95% band.
    """
    _check_result(result)
    ax = axes_or_new(ax)
    n_named, faint_label = 0, "other probabilities"
    for name, splits in result.groupby("run", sort=False):
        cost, mean, half = mean_curve(splits)
        probability = splits["interleave"].iloc[0]
        if name == BASELINE_RUN:
            ax.plot(cost, mean, color=BASELINE, linestyle="--", label="plain classifier")
        elif np.isnan(probability):
            n_named += 1
            dashes = DASHES[(n_named + 1) % len(DASHES)]
            ax.plot(cost, mean, color=RIVALS[2], linestyle=dashes, label=plain(name))
        elif probability == interleave:
            label = f"{probability:.0%} documents"
            ax.plot(cost, mean, color=FOCUS, linewidth=2.5, zorder=3, label=label)
            ax.fill_between(cost, mean - half, mean + half, color=FOCUS, alpha=0.2, linewidth=0)
        elif probability in PURE:
            label, colour = PURE[probability]
            ax.plot(cost, mean, color=colour, label=label)
        else:
            ax.plot(cost, mean, color=BASELINE, alpha=0.4, linewidth=1, label=faint_label)
            faint_label = "_"
    title = f"Accuracy against cost (splits: {result['split'].nunique()})"
    ax.set(title=title, xlabel="cumulative cost", ylabel="test accuracy")
    accuracy_axis(ax)
    ax.legend(fontsize="small")
    return ax


def plot_interleave(result: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the paper's Figure 3 from `InterleaveExplorer.result`: final accuracy and cost."""
    _check_result(result)
    ax = axes_or_new(ax)
    final = by_probability(result)
    bars = ax.errorbar(final.index, final["accuracy"], final["half_width"], fmt="o-", color=FOCUS)
    ax.set(title="After all the queries", xlabel="interleave probability", ylabel="final accuracy")
    accuracy_axis(ax)
    right = ax.twinx()
    (line,) = right.plot(final.index, final["cost"], "--", color=BASELINE)
    right.set(ylabel="final cost", ylim=(0, None))
    right.legend(
        [bars, line], ["accuracy, 95% interval", "cost"], fontsize="small", loc="lower right"
    )
    return ax


def _check_result(result: Any) -> None:
    if not isinstance(result, pd.DataFrame) or not set(_COLUMNS) <= set(result):
        raise ValueError(
            f"result must be a DataFrame with the columns {', '.join(_COLUMNS)}, "
            "such as InterleaveExplorer().result."
        )


def by_probability(frame: pd.DataFrame, budget: float = np.inf) -> pd.DataFrame:
    """Return where each probability's run stands when its queries or the budget are used up.

    The columns are the mean accuracy, the half-width of its 95% interval, and the mean cost.
    """
    paid_for = frame[frame["cost"] <= budget + 1e-9]
    ends = paid_for.groupby(["interleave", "split"])[["accuracy", "cost"]].last()
    splits = ends.groupby("interleave")
    half_width = splits["accuracy"].std().fillna(0) * splits.size().map(band_factor)
    return splits.mean().assign(half_width=half_width)
