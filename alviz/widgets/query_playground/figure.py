"""QueryPlayground's panels: what the model believes, what strategies want, and the curves."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, ScalarFormatter
from sklearn.preprocessing import minmax_scale

from alviz._checks import Floats
from alviz.plots._style import BASELINE, DASHES, FOCUS, RIVALS, class_color, plain, scatter
from alviz.widgets.kit.figure import whole_panel
from alviz.widgets.plane_kit import figure as plane
from alviz.widgets.query_playground.situation import Situation
from alviz.widgets.query_playground.task import NO_GRID, Task

_LINE_SPAN = (-2.4, -0.6)  # where the threshold game's line stands above its intervals
_MEASURES = {"accuracy": "test accuracy", "thresholds": "thresholds left", "recall": "recall"}


class PlaygroundView(NamedTuple):
    """The situation, and how much of it may be shown."""

    now: Situation
    show_classes: bool
    reveal: bool
    marks: dict[str, list[int]]


def draw_model(ax: Axes, view: PlaygroundView) -> None:
    """Draw the pool, shaded by the model's probabilities."""
    now, task = view.now, view.now.loop.task
    beliefs = now.beliefs["points" if task.grid == NO_GRID else "grid"]
    spans = np.array([task.spans[0], _LINE_SPAN]) if task.is_threshold else task.spans
    for code, probability in enumerate(beliefs):
        opacity = 0.45 * (probability * len(beliefs) - 1) / (len(beliefs) - 1)
        color = class_color(code)
        if task.grid == NO_GRID:
            _draw_halos(ax, task, opacity * (beliefs.argmax(axis=0) == code), color)
        else:
            plane.shade(ax, spans, opacity.reshape(task.grid[::-1]), color)
    if view.reveal or not task.is_threshold:  # in the game, it marks the strategy's next pick
        _draw_boundary(ax, task, spans, beliefs)
    _draw_points(ax, view, spans, 0 if view.reveal else None)
    if task.is_threshold:
        _draw_intervals(ax, now)
    ax.figure.legend(loc="outside lower center", ncols=3 if task.is_text else 4, frameon=False)


def draw_utilities(panel: Axes, view: PlaygroundView) -> None:
    """Draw each strategy's utility and next picks, side by side."""
    now, task = view.now, view.now.loop.task
    axes = whole_panel(panel).subplots(1, len(now.advice), squeeze=False)[0]
    for place, (ax, title, advice) in enumerate(zip(axes, now.strategies, now.advice, strict=True)):
        if task.grid != NO_GRID:
            plane.shade_utility(ax, task.spans, advice.grid.reshape(task.grid[::-1]))
        elif advice.picks:
            _draw_halos(ax, task, 0.7 * np.nan_to_num(minmax_scale(advice.points)) ** 2, FOCUS)
        for beliefs in advice.members or [now.beliefs["grid"]]:
            _draw_boundary(ax, task, task.spans, beliefs, linewidths=0.6)
        _draw_points(ax, view, task.spans, place)
        ax.set_title(f"What {plain(title)} wants (darker is more)")


def draw_asked(panel: Axes, view: PlaygroundView) -> None:
    """Draw the first rows that each strategy buys when left to itself, as pictures or as text."""
    now, task = view.now, view.now.loop.task
    axes = whole_panel(panel).subplots(len(now.advice), squeeze=False)[:, 0]
    for ax, title, curve, advice in zip(
        axes, now.strategies, now.played_curves, now.advice, strict=True
    ):
        picks = list(advice.picks if curve is None else curve.picks)[:10]
        ax.set_title(plain(title), fontsize="medium")
        ax.set_axis_off()
        if task.pictures is not None and picks:
            ax.imshow(np.hstack(list(task.pictures[picks].reshape(-1, 8, 8))), cmap="gray_r")
            continue
        lines = [task.texts[p][:45] if task.texts else f"Row {task.rows[p]}" for p in picks[:4]]
        ax.text(0, 1, "\n".join(map(plain, lines)), va="top", fontsize="small", in_layout=False)


def draw_own_curve(ax: Axes, view: PlaygroundView) -> None:
    """Draw your learning curve, the strategies' and the band of random choice."""
    now, reveal = view.now, view.reveal
    if (band := now.loop.band) is not None and band.low is not None and band.high is not None:
        ax.fill_between(band.counts, band.low, band.high, color=BASELINE, alpha=0.2, linewidth=0)
        ax.plot(band.counts, band.scores, ":", color=BASELINE, label="random")
    for place, (title, curve) in enumerate(zip(now.strategies, now.played_curves, strict=True)):
        if reveal and curve is not None:
            color, dashes = RIVALS[place], DASHES[place + 1]
            ax.plot(curve.counts, curve.scores, color=color, linestyle=dashes, label=plain(title))
    own = now.own_curve
    ax.plot(own.counts, own.scores, "k-o", markevery=[-1], label="you")
    ax.set(xlabel="labels bought", ylabel=_MEASURES[now.loop.measure])
    ax.set_xlim(-0.5, max(now.loop.budget, len(now.picks)) + 0.5)
    if is_count := now.loop.measure == "thresholds":
        ax.set_yscale("log", base=2)
    ax.yaxis.set_major_formatter(ScalarFormatter() if is_count else PercentFormatter(1))
    ax.legend(fontsize="small")


def _draw_halos(ax: Axes, task: Task, opacity: Floats, color: str) -> None:
    """Shade around each point of a map."""
    scatter(ax, task.points, s=200, color=color, alpha=opacity.clip(0, 1), linewidths=0)


def _draw_boundary(ax: Axes, task: Task, spans: Floats, beliefs: Floats, **style: float) -> None:
    if task.grid == NO_GRID:
        return
    second, first = np.sort(beliefs, axis=0)[-2:]
    regions, leads = (each.reshape(task.grid[::-1]) for each in (beliefs.argmax(0), first - second))
    plane.draw_boundary(ax, spans, regions, leads, **style)


def _draw_points(ax: Axes, view: PlaygroundView, spans: Floats, adviser: int | None) -> None:
    now = view.now
    task, labeled = now.loop.task, now.loop.labeled(now.picks)
    points = task.points + np.array([0, spans[1].mean() - task.spans[1].mean()])
    codes = np.delete(task.codes, labeled) if view.show_classes else None
    plane.draw_pool(ax, np.delete(points, labeled, axis=0), codes)
    plane.draw_labeled(ax, points[labeled], now.loop.answers[labeled], task.classes)
    if adviser is not None:
        title = list(now.strategies)[adviser]
        plane.draw_rings(ax, points[now.advice[adviser].picks], f"{title} would ask")
    plane.draw_badges(ax, points, task.rows, view.marks)
    if task.grid == NO_GRID:
        ax.set(xticks=[], yticks=[])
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
