"""QueryPlayground's panels: what the model believes, what strategies want, and the curves."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from alviz._checks import Floats
from alviz.plots._style import BASELINE, DASHES, FOCUS, RIVALS, plain
from alviz.widgets.kit.figure import whole_panel
from alviz.widgets.plane_kit import figure as plane
from alviz.widgets.query_playground.situation import Situation
from alviz.widgets.query_playground.task import Task

_LINE_SPAN = (-2.4, -0.6)  # where the threshold game's line stands above its intervals


class PlaygroundView(NamedTuple):
    """The situation, and how much of it may be shown."""

    now: Situation
    show_classes: bool
    reveal: bool


def draw_model(ax: Axes, view: PlaygroundView) -> None:
    """Draw the pool, shaded by the model's probabilities."""
    now, show_classes, reveal = view
    task, beliefs = now.loop.task, now.beliefs["grid"]
    spans = np.array([task.spans[0], _LINE_SPAN]) if task.is_threshold else task.spans
    for code, probability in enumerate(beliefs):
        above_chance = (probability * len(beliefs) - 1) / (len(beliefs) - 1)
        color = plane.class_style(code)["color"]
        plane.shade(ax, spans, 0.45 * above_chance.reshape(task.grid[::-1]), color)
    _draw_boundary(ax, task, spans, beliefs)
    _draw_points(ax, now, spans, 0 if reveal else None, show_classes)
    if task.is_threshold:
        _draw_intervals(ax, now)
    ax.figure.legend(loc="outside lower center", ncols=4, frameon=False)


def draw_utilities(panel: Axes, view: PlaygroundView) -> None:
    """Draw each strategy's utility and next picks, side by side."""
    now, show_classes, _ = view
    task, axes = now.loop.task, whole_panel(panel).subplots(1, len(now.advice), squeeze=False)[0]
    for place, (ax, title, advice) in enumerate(zip(axes, now.strategies, now.advice, strict=True)):
        plane.shade_utility(ax, task.spans, advice.grid.reshape(task.grid[::-1]))
        for member in advice.members:
            _draw_boundary(ax, task, task.spans, member, linewidths=0.6)
        if not advice.members:
            _draw_boundary(ax, task, task.spans, now.beliefs["grid"], linewidths=0.6)
        _draw_points(ax, now, task.spans, place, show_classes)
        ax.set_title(f"What {plain(title)} wants (darker is more)")


def draw_own_curve(ax: Axes, view: PlaygroundView) -> None:
    """Draw your learning curve, the strategies' and the band of random choice."""
    now, _, reveal = view
    if (band := now.loop.band) is not None and band.low is not None and band.high is not None:
        ax.fill_between(band.counts, band.low, band.high, color=BASELINE, alpha=0.2, linewidth=0)
        ax.plot(band.counts, band.scores, ":", color=BASELINE, label="random")
    for place, (title, curve) in enumerate(zip(now.strategies, now.played_curves, strict=True)):
        if reveal and curve is not None:
            color, dashes = RIVALS[place], DASHES[place + 1]
            ax.plot(curve.counts, curve.scores, color=color, linestyle=dashes, label=plain(title))
    own = now.own_curve
    ax.plot(own.counts, own.scores, "k-o", markevery=[-1], label="you")
    ax.set(xlabel="labels bought", ylabel="test accuracy")
    ax.set_xlim(-0.5, max(now.loop.budget, len(now.picks)) + 0.5)
    if now.loop.counts_thresholds:
        ax.set_yscale("log", base=2)
        ax.set_ylabel("thresholds left")
    is_count = now.loop.counts_thresholds
    ax.yaxis.set_major_formatter(ScalarFormatter() if is_count else PercentFormatter(1))
    ax.legend(fontsize="small")


def _draw_boundary(ax: Axes, task: Task, spans: Floats, beliefs: Floats, **style: float) -> None:
    second, first = np.sort(beliefs, axis=0)[-2:]
    regions, leads = (each.reshape(task.grid[::-1]) for each in (beliefs.argmax(0), first - second))
    plane.draw_boundary(ax, spans, regions, leads, **style)


def _draw_points(
    ax: Axes, now: Situation, spans: Floats, adviser: int | None, show_classes: bool
) -> None:
    task, labeled = now.loop.task, now.loop.labeled(now.picks)
    points = task.points + np.array([0, spans[1].mean() - task.spans[1].mean()])
    codes = np.delete(task.codes, labeled) if show_classes else None
    plane.draw_pool(ax, np.delete(points, labeled, axis=0), codes)
    plane.draw_labeled(ax, points[labeled], now.loop.answers[labeled], task.classes)
    if adviser is not None:
        title = list(now.strategies)[adviser]
        plane.draw_rings(ax, points[now.advice[adviser].picks], f"{title} would ask")
    ax.set(xlabel=plain(task.axes[0]), ylabel=plain(task.axes[1]), xlim=spans[0], ylim=spans[1])
    if task.is_to_scale:
        ax.set_aspect("equal")
    if task.grid[1] == 1:
        ax.set(yticks=[], ylabel="")


def _draw_intervals(ax: Axes, now: Situation) -> None:
    """Draw the version space after each label: from the last A to the first B."""
    for count in range(len(now.picks) + 1):
        labeled = now.loop.labeled(now.picks[:count])
        is_first = now.loop.answers[labeled] == 0
        low, high = labeled[is_first].max(), labeled[~is_first].min()
        if low < high:
            label = None if count else "where the threshold can still be"
            ax.barh(count, high - low, 0.6, low, color=FOCUS, label=label)
    rows = max(len(now.picks), 7)
    ax.set(ylim=(rows + 0.6, _LINE_SPAN[0]), ylabel="labels bought")
    ax.set_yticks(range(0, rows + 1, 1 + rows // 12))
