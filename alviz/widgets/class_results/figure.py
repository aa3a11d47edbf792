"""A class's results: everyone's curve, and the votes on words."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from alviz.plots._style import (
    BASELINE,
    BEST,
    FOCUS,
    RIVALS,
    accuracy_axis,
    add_to_title,
    class_color,
    plain,
)
from alviz.widgets.class_results.model import Results

_N_LINES = 20


class ClassView(NamedTuple):
    """The results, as far as they are shown."""

    results: Results
    query: int | None
    student: str | None
    skipped: Mapping[str, str]
    is_simulated: bool


def draw_student_curves(ax: Axes, view: ClassView) -> None:
    """Draw the students in grey, with the simulated oracle, the majority and one chosen student."""
    results, student = view.results, view.student
    last = max(len(player.words) for player in results.students)
    query = last if view.query is None else view.query
    if view.is_simulated:
        add_to_title(ax, "a simulated class")
    for number, player in enumerate(results.students):
        label = "_" if number else "each student"
        ax.plot(player.accuracy[: query + 1], color=BASELINE, alpha=0.35, linewidth=1, label=label)
    named = [(results.majority, FOCUS, "-")] if results.majority.words else []
    named += [(results.oracle, BEST, "--")]
    named += [(player, RIVALS[2], "-") for player in results.students if player.name == student]
    for player, colour, dashes in named:
        curve = player.accuracy[: query + 1]
        ax.plot(curve, color=colour, linestyle=dashes, linewidth=2.5, label=plain(player.name))
    ax.set(xlabel="answers", ylabel="test accuracy")
    ax.set_xlim(0, last)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    accuracy_axis(ax)
    ax.legend(fontsize="small")


def draw_votes(ax: Axes, view: ClassView, which: str) -> None:
    """Draw a bar for each word, divided among the answers that it got."""
    results, votes = view.results, getattr(view.results, which)
    names = [*map(plain, results.classes), "don't know"]
    colours = [*(class_color(code) for code in range(len(results.classes))), "0.75"]
    counts = np.reshape(votes.counts, (-1, len(names)))
    starts = counts.cumsum(axis=1) - counts
    for name, colour, width, start in zip(names, colours, counts.T, starts.T, strict=True):
        ax.barh(range(len(counts)), width, left=start, color=colour, label=name)
    ax.set_yticks(range(len(counts)), [plain(word[:20]) for word in votes.words])
    ax.invert_yaxis()
    ax.set_xlabel("students")
    ax.legend(fontsize="x-small")


def draw_files(ax: Axes, view: ClassView) -> None:
    """List the first of the skipped files and of the students."""
    lines = [f"Skipped {file}: {reason}" for file, reason in view.skipped.items()]
    lines += [f"{each.name}: {each.accuracy[-1]:.1%}" for each in view.results.students]
    ax.text(0, 1, "\n".join(map(plain, lines[:_N_LINES])), va="top", clip_on=True, in_layout=False)
    ax.set_axis_off()
