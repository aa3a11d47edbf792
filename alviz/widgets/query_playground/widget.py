"""`QueryPlayground`: buy labels by clicking, and see which point each strategy wants, and why."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alviz._checks import Ints, check_int
from alviz.strategies._base import check_strategy
from alviz.strategies._learner import check_fits
from alviz.strategies._resolve import PLAYABLE, as_strategy
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, flag, number, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.plane_kit.base import HeldSetting, StrategyWidget
from alviz.widgets.query_playground.figure import (
    PlaygroundView,
    draw_model,
    draw_own_curve,
    draw_utilities,
)
from alviz.widgets.query_playground.loop import BAND_COUNTS, BUDGET, QueryLoop
from alviz.widgets.query_playground.presets import PRESET_TITLES, preset_task
from alviz.widgets.query_playground.situation import Situation
from alviz.widgets.query_playground.task import MAX_POOL, Draws, Task, own_task

_POOL_SETTINGS = ("data", "n_points", "random_state")
_TABLES = ("moons", "iris", "wine")


def _check_picks(value: Any, name: str) -> list[int]:
    if np.ndim(value) != 1:
        raise ValueError(f"{name} must be a list of row numbers, such as [3, 17], not {value!r}.")
    return list(dict.fromkeys(check_int(row, f"each of {name}") for row in value))


@lru_cache(maxsize=4)
def _preset_tasks(n_points: int | None, seed: int) -> dict[str, Task]:
    return {name: preset_task(name, n_points, seed) for name in PRESET_TITLES}


class QueryPlayground(StrategyWidget):
    """Click a grey point to buy its label, and see which point a strategy would buy, and why.

    With the built-in learner and strategies the browser does the work, so a page saved by
    `to_html` is fully playable, and keeps its state in its address. Every parameter is also an
    attribute that can be set later.

    Parameters
    ----------
    data : name, path, DataFrame, Table, Corpus or a pair (X, y), default "wave"
        The presets are "wave", "far-cluster", "noisy-region", "outliers", "three-classes",
        "six-clusters" and "threshold". Your own data needs true labels. Up to a third is held out
        to test on. Above two features it is projected by PCA, and the model sees only that plane.
    strategy : name, Strategy or function, default "uncertainty"
        Anything that `alviz.strategies.as_strategy` takes. The browser itself runs "uncertainty",
        "margin", "entropy", "committee", "bald", "expected-error", "density", "random", "k-center"
        and "matrix".
    rival : name, Strategy or function, optional
        A second strategy, shown beside the first on the same labels. By default there is none, or
        "matrix" when ``batch_size`` is above 1.
    learner : classifier or {"svm", "logistic", "neighbors", "tree", "forest"}, optional
        Any scikit-learn classifier. By default a small Gaussian process, or in the threshold game
        a threshold.
    batch_size : int, default 1
        How many labels one step buys, up to 10.
    noise : float, default 0
        The chance that a bought label is wrong, up to 0.5. A point's label is the same each time.
    picks : list of int
        The rows whose labels have been bought, in order. One label of each class is free. A change
        of ``data``, ``n_points`` or ``random_state`` empties it.
    show_classes : bool, default False
        Whether to colour the unlabelled points by their true classes.
    n_points : int, optional
        The size of the pool, from 20 to 300. By default 200, or 65 in the threshold game.
    random_state : int, default 0
    panels, controls, reveal, show_controls, presentation
        The panels are "model", "utility" and "curve". The controls are "data", "strategy", "rival",
        "batch_size", "noise", "learner", "show_classes", "n_points" and "random_state".
        ``reveal=False`` hides the strategy's utility, pick and curve. You can still buy labels.
    """

    _module = "query_playground/view"
    _offered = (*PRESET_TITLES, *_TABLES)
    _panels = {
        "model": Panel("What the model believes", draw_model),
        "utility": Panel("What the strategy wants", draw_utilities, covered=True),
        "curve": Panel("How fast the model learns", draw_own_curve),
    }
    _controls = (
        *("data", "strategy", "batch_size", "rival", "noise"),
        *("learner", "show_classes", "n_points", "random_state"),
    )
    _main_controls = ("data", "strategy", "batch_size")

    strategy = HeldSetting("uncertainty", "_hold_strategy")
    rival = HeldSetting(None, "_hold_strategy")
    learner = HeldSetting(None, "_hold_learner")
    batch_size = whole(1, low=1, high=10)
    noise = number(0.0, high=0.5)
    picks = Setting[Any]((), _check_picks)
    show_classes = flag(False, computes=False)
    n_points = whole(None, low=20, high=MAX_POOL)
    random_state = whole(0)

    _situation: Situation
    _loop_settings: list[Any] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as plain values. Pass your own data, strategies and learner again."""
        settings, own = super().settings, self._own_strategies | self._own_learners
        left_out = {name for name in ("strategy", "rival", "learner") if settings[name] in own}
        if "data" not in settings:
            left_out.add("picks")  # they are rows of that data
        return {name: value for name, value in settings.items() if name not in left_out}

    @result
    def indices(self) -> Ints:
        """The labelled rows: first the free ones, then `picks`."""
        now = self._now
        return now.loop.task.rows[[*now.loop.task.start, *now.picks]]

    @result
    def labels(self) -> list[str]:
        """The labels of `indices`, as text, wrong ones included."""
        loop = self._now.loop
        points = np.searchsorted(loop.task.rows, self.indices)
        return [loop.task.classes[code] for code in loop.answers[points]]

    @result
    def next_picks(self) -> Ints:
        """The rows that the strategy would buy next."""
        return self._now.loop.task.rows[self._now.advice[0].picks]

    @result
    def accuracy(self) -> float:
        """The share of the test points that the model now gets right."""
        return self._now.loop.accuracy(self._now.model)

    def figure(self) -> Figure:
        """Finish computing, and return the view as a matplotlib figure, to save or restyle."""
        if "curve" in (self.panels or self._default_panels()):
            with self._lock:
                for _ in self._now.finish_curves():  # the browser may have drawn its own
                    pass
        return super().figure()

    @property
    def _now(self) -> Situation:
        """The situation of the present settings. It does not wait for the curves."""
        with self._lock:
            if self._shown_for is not self._started_for:
                self._advance(until=lambda: self._shown_for is self._started_for)
            return self._situation

    @cached_property
    def _offered_names(self) -> list[list[str]]:
        return [[name, PRESET_TITLES.get(name, name)] for name in self._offered]

    @property
    def _strategy_keys(self) -> list[str]:
        is_top_k = self.batch_size > 1 and self.strategy != "matrix"
        rival = self.rival or ("matrix" if is_top_k else None)
        return [self.strategy] if rival in (None, self.strategy) else [self.strategy, rival]

    def _n_toy_rows(self) -> int:
        return 3 * MAX_POOL  # enough for the largest pool and its test points

    def _default_panels(self) -> list[str]:
        is_pair = len(self._strategy_keys) == 2 and self.reveal
        return ["utility"] if is_pair else list(self._panels)

    def _refresh(self, **options: bool) -> None:
        # Picks that were bought in another pool mean nothing in this one.
        if (before := self._started_for) is not None and not self._is_settling:
            is_new_pool = any(getattr(self, name) != before[name] for name in _POOL_SETTINGS)
            if is_new_pool and list(self.picks) == list(before["picks"]):
                with self._settling():
                    self.picks = []
        super()._refresh(**options)

    def _compute(self) -> Job:
        yield 0.0, "Fitting the model"
        settings = [getattr(self, name) for name in (*_POOL_SETTINGS, "learner", "noise")]
        loop = self._situation.loop if settings == self._loop_settings else self._new_loop()
        task, strategies = loop.task, self._titled(self._strategy_keys)
        for key, strategy in zip(self._strategy_keys, strategies.values(), strict=True):
            if key not in PLAYABLE:
                check_strategy(as_strategy(strategy, learner=loop.learner), range(loop.n_classes))
        now = Situation(loop, _positions(self.picks, task), strategies, self.batch_size)
        scene = self._choices(loop.n_classes) | {"budget": BUDGET, "tasks": {self.data: task}}

        def show(parts: Scene) -> None:
            self._situation, self._loop_settings = now, settings
            self._show(scene | parts)

        if self.learner is None and set(self._strategy_keys) <= set(PLAYABLE):
            tasks = _preset_tasks(self.n_points, self.random_state) | {self.data: task}
            show({"tasks": tasks, "draws": loop.draws, "bandCounts": BAND_COUNTS})
            return
        keys, data = self._strategy_keys, self.data
        show({"picture": _picture(now, keys, data)})
        if loop.band is None or None in now.played_curves:
            yield from now.finish_curves()
            show({"picture": _picture(now, keys, data)})

    def _new_loop(self) -> QueryLoop:
        seed = self.random_state
        if self.data in PRESET_TITLES:
            task = _preset_tasks(self.n_points, seed)[self.data]
        else:
            task = own_task(self._source, self.n_points or 200, seed)
        learner = self._learners[self.learner][1] if self.learner else None
        check_fits(learner, task.points, range(len(task.classes)))
        return QueryLoop(task, Draws.from_seed(seed), learner, self.noise, seed)

    def _frame(self) -> pd.DataFrame:
        return self._situation.to_frame()

    def _view(self) -> PlaygroundView:
        return PlaygroundView(self._situation, self.show_classes, self.reveal)


def _positions(picks: list[int], task: Task) -> list[int]:
    """Return the picks' positions in the pool."""
    for_sale = np.delete(task.rows, task.start)
    if strays := [row for row in picks if row not in for_sale]:
        raise ValueError(
            f"picks holds row {strays[0]}, which is not in the pool or whose label is free. "
            f"Choose among the unlabelled rows of to_frame(), such as {for_sale[:3].tolist()}."
        )
    return [int(place) for place in np.searchsorted(task.rows, picks)]


def _picture(now: Situation, keys: list[str], data: str) -> Scene:
    """Return what the page would otherwise work out for itself; see Picture in picture.js."""
    advice = [
        vars(each) | {"key": key, "title": title, "members": [_rows(m) for m in each.members]}
        for key, title, each in zip(keys, now.strategies, now.advice, strict=True)
    ]
    return {
        "data": data,
        "picks": now.picks,
        "answers": now.loop.answers,
        "beliefs": {where: _rows(each) for where, each in now.beliefs.items()},
        "advice": advice,
        "accuracy": now.loop.accuracy(now.model),
        "countsThresholds": now.loop.counts_thresholds,
        "own": now.own_curve,
        "played": now.played_curves,
        "band": now.loop.band,
    }


def _rows(table: Any) -> list[Any]:
    return list(table.astype(np.float32))
