"""The panels of `StrategyRace`, in matplotlib."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from alviz._checks import Ints
from alviz.plots._comparison import plot_learning_curves, plot_significance
from alviz.plots._style import BASELINE, DASHES, RIVALS, add_to_title, class_color, plain, say
from alviz.widgets.kit.figure import whole_panel
from alviz.widgets.plane_kit import figure as plane
from alviz.widgets.strategy_race.model import Race


@dataclass(frozen=True)
class RaceView:
    """A race at one round of its first split, and the splits that are finished."""

    race: Race
    number: int  # of the round
    drawn: Ints  # the rows that are drawn, besides the picks
    show_classes: bool
    reveal: bool
    n_repeats: int  # that were asked for
    compare: str


def draw_picks(ax: Axes, view: RaceView) -> None:
    """Draw each strategy's labels and boundary after one round of the first split."""
    race, number = view.race, view.number
    share = race.plane.share
    cut = "" if share is None else f". The boundary is a slice: {share:.0%} of the variance"
    add_to_title(ax, f"round {number}, {race.n_labeled[number]} labels{cut}")
    figure = whole_panel(ax)
    spans = race.plane.spans
    for name, lane in _lanes(figure, race).items():
        frame, before = race.frames[number][name], race.frames[number - 1][name]
        if frame.regions is not None and frame.leads is not None:
            for code in np.unique(frame.regions):
                color = class_color(code)
                plane.shade(lane, spans, 0.2 * (frame.regions == code), color)
            plane.draw_boundary(lane, spans, frame.regions, frame.leads)
        if number and before.regions is not None and before.leads is not None:
            plane.draw_boundary(lane, spans, before.regions, before.leads, linestyles="dotted")
        picks = frame.picks if number else frame.picks[:0]
        _draw_points(lane, view, race.labeled(name, number), picks)
        lane.set_title(f"{plain(name)}: {frame.accuracy:.0%} right" if view.reveal else plain(name))
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=4, frameon=False)


def draw_utilities(ax: Axes, view: RaceView) -> None:
    """Draw the utility by which each strategy chose one round's picks."""
    race, number = view.race, view.number
    add_to_title(ax, f"round {number}\n(darker is more)")
    figure = whole_panel(ax)
    for name, lane in _lanes(figure, race).items():
        frame = race.frames[number][name]
        if frame.utility is not None:
            plane.shade_utility(lane, race.plane.spans, frame.utility)
        before = race.labeled(name, max(number - 1, 0))
        picks = frame.picks if number else frame.picks[:0]
        _draw_points(lane, view, before, picks)
        lane.set_title(plain(name))


def draw_curves(ax: Axes, view: RaceView) -> None:
    """Draw the first split's accuracies up to a round."""
    race, number = view.race, view.number
    for place, name in enumerate(race.strategies):
        is_random = place == len(race.strategies) - 1
        color, dashes = (BASELINE, ":") if is_random else (RIVALS[place], DASHES[place])
        accuracy = [frames[name].accuracy for frames in race.frames[: number + 1]]
        style: dict[str, Any] = {"color": color, "linestyle": dashes, "label": plain(name)}
        ax.plot(race.n_labeled[: number + 1], accuracy, marker="o", markevery=[-1], **style)
    ax.set(xlabel="labelled rows", ylabel="test accuracy")
    ax.set_xlim(race.n_labeled[0] - 0.5, race.n_labeled[-1] + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower right")


def draw_bands(ax: Axes, view: RaceView) -> None:
    """Draw the mean accuracies over the finished splits."""
    if (done := min(len(view.race.repeats), view.n_repeats)) < 2:
        say(ax, "This needs two or more splits.")
        return
    plot_learning_curves(view.race.result(done), ax)
    add_to_title(ax, f"{done} of {view.n_repeats} splits")


def draw_table(ax: Axes, view: RaceView) -> None:
    """Draw one strategy's verdicts against the others."""
    if (done := min(len(view.race.repeats), view.n_repeats)) < 2:
        say(ax, "This needs two or more splits.")
        return
    plot_significance(view.race.result(done), whole_panel(ax).subplots(), strategy=view.compare)


def _lanes(figure: SubFigure, race: Race) -> dict[str, Axes]:
    """Return one plane for each strategy, in up to two rows."""
    count = len(race.strategies)
    columns = 2 if count == 4 else min(count, 3)
    lanes = {}
    for place, name in enumerate(race.strategies):
        lanes[name] = ax = figure.add_subplot(-(-count // columns), columns, place + 1)
        ax.set(xlabel=plain(race.plane.axes[0]), ylabel=plain(race.plane.axes[1]), box_aspect=1)
        ax.set(xlim=race.plane.spans[0], ylim=race.plane.spans[1])
        ax.label_outer()
    return lanes


def _draw_points(ax: Axes, view: RaceView, labeled: Ints, picks: Ints) -> None:
    race = view.race
    points, unlabeled = race.plane.points, np.setdiff1d(np.union1d(view.drawn, picks), labeled)
    plane.draw_pool(ax, points[unlabeled], race.codes[unlabeled] if view.show_classes else None)
    plane.draw_labeled(ax, points[labeled], race.codes[labeled], race.classes.tolist())
    if len(picks):
        plane.draw_rings(ax, points[picks], "just picked")
