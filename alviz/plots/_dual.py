"""Figures of learning from words and documents: one run's accuracy, and the strongest words."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alviz._checks import check_int
from alviz.dual._run import DualRun
from alviz.dual._training import best_class, margin
from alviz.labeling._session import engine_of
from alviz.labeling._words.session import LabelingSession
from alviz.plots._style import CLASSES, axes_or_new, plain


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
        style: dict[str, Any] = {
            "color": CLASSES[code % len(CLASSES)],
            "hatch": ("", "//", "..", "xx")[code % 4],
        }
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


def accuracy_axis(ax: Axes) -> None:
    """Write the y axis in percent, and stop it at 100%."""
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.0), auto=None)
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def strongest_words(
    session: LabelingSession, count: int = 10
) -> dict[Any, list[tuple[str, float]]]:
    """Return, for each class, up to count words that lean to it, with their positive strengths."""
    loop = engine_of(session).loop
    scores, vocabulary = loop.scores().words, loop.split.vocabulary
    strength, leaning = margin(scores), best_class(scores)
    order = np.argsort(-strength, kind="stable")
    order = order[strength[order] > 0]
    return {
        label: [(vocabulary[j], float(strength[j])) for j in order[leaning[order] == code][:count]]
        for code, label in enumerate(loop.split.classes.tolist())
    }
