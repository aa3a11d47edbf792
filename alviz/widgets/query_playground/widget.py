"""`QueryPlayground`: buy labels by clicking, and see which point each strategy wants, and why."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import traitlets
from matplotlib.figure import Figure

from alviz._checks import Ints
from alviz.strategies._base import check_strategy
from alviz.strategies._learner import check_fits
from alviz.strategies._resolve import as_strategy
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, flag, number, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.plane_kit.base import HeldSetting, StrategyWidget, check_marks, check_rows
from alviz.widgets.query_playground.figure import (
    PlaygroundView,
    draw_asked,
    draw_model,
    draw_own_curve,
    draw_utilities,
)
from alviz.widgets.query_playground.loop import BAND_COUNTS, BUDGET, ON_THE_PAGE, QueryLoop
from alviz.widgets.query_playground.presets import PRESET_TITLES, preset_task
from alviz.widgets.query_playground.real_data import EXCERPTS, Options, excerpt_task, own_task
from alviz.widgets.query_playground.scene import off_screen, picture, playable
from alviz.widgets.query_playground.situation import Situation
from alviz.widgets.query_playground.task import MAX_POOL, Draws, Task

_POOL_SETTINGS = ("data", "n_points", "random_state")
_TEXT_SETTINGS = {
    "features": {"words": "words", "embeddings": "embeddings"},
    "free_labels": {"examples": "examples", "names": "class names"},
}
_TITLES = PRESET_TITLES | {name: excerpt.title for name, excerpt in EXCERPTS.items()}
_BUNDLED = ("digits", "reviews", "rare-digit")


@lru_cache(maxsize=32)
def _preset_task(name: str, options: Options) -> Task:
    if name in EXCERPTS:
        return excerpt_task(name, options)
    return preset_task(name, options.n_points, options.seed)


class QueryPlayground(StrategyWidget):
    """Click a grey point to buy its label, and see which point a strategy would buy, and why.

    With the built-in learner and strategies the browser does the work, so a page saved by
    `to_html` is fully playable, and keeps its state in its address. On your own data that needs
    ``include_texts=True``. Every parameter is also an attribute that can be set later.

    Parameters
    ----------
    data : name, path, DataFrame, Table, Corpus or a pair (X, y), default "wave"
        The made-up presets are "wave", "far-cluster", "noisy-region", "noisy-board", "outliers",
        "three-classes", "six-clusters" and "threshold". The real ones are "digits", "reviews" and
        "banking", which is downloaded. "rare-digit" and "rare-banking" are searches, whose curves
        show the share of a rare class that has been found. Your own data needs true labels. Up to a
        third is held out to test on. The model learns from all the features; above two, the plane
        is a map by t-SNE.
    strategy : name, Strategy or function, default "uncertainty"
        Anything that `alviz.strategies.as_strategy` takes, or "find", which seeks the rarest class.
        The browser itself runs "uncertainty", "margin", "entropy", "committee", "bald",
        "expected-error", "density", "k-center", "k-means", "k-means-margin", "badge", "matrix",
        "random" and "find".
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
    features : {"words", "embeddings"}, default "words"
        What the model sees of texts. Embeddings need the sentence encoder, which is downloaded.
    free_labels : {"examples", "names"}, default "examples"
        For texts, whether a class's free label is on one of its texts or on its own name. Names
        count as rows after the data's last. A saved page can switch this and ``features`` if they
        are among its ``controls``.
    marks : dict, optional
        Letters to write beside rows, such as ``{"A": 12, "B": [3, 7]}``, for a class to vote on.
        They show while the strategy is covered too, and go when ``picks`` is emptied by a new pool.
    n_points : int, optional
        The size of the pool, from 20 to 300. By default 200; 65 in the threshold game, and 300 in
        a search.
    random_state : int, default 0
    panels, controls, reveal, show_controls, presentation
        The panels are "model", "utility", "curve" and "asked", which shows the rows that each
        strategy buys. The controls are "data", "strategy", "rival", "batch_size", "features",
        "free_labels", "noise", "learner", "show_classes", "n_points" and "random_state".
        ``reveal=False`` hides the strategy's utility, picks and curve. You can still buy labels.
    """

    _module = "query_playground/view"
    _offered = (*_TITLES, "moons", "iris", "wine")
    _panels = {
        "model": Panel("What the model believes", draw_model),
        "utility": Panel("What the strategy wants", draw_utilities, covered=True),
        "curve": Panel("How fast the model learns", draw_own_curve),
        "asked": Panel("What each has asked for", draw_asked, covered=True),
    }
    _controls = (
        *("data", "strategy", "batch_size", "rival", "features", "free_labels"),
        *("noise", "learner", "show_classes", "n_points", "random_state"),
    )
    _main_controls = ("data", "strategy", "batch_size")
    _off_screen = ("onDemand",)

    strategy = HeldSetting("uncertainty", "_hold_strategy")
    rival = HeldSetting(None, "_hold_strategy")
    learner = HeldSetting(None, "_hold_learner")
    batch_size = whole(1, low=1, high=10)
    noise = number(0.0, high=0.5)
    picks = Setting[Any]((), check_rows)
    show_classes = flag(False, computes=False)
    features = choice("words", _TEXT_SETTINGS["features"])
    free_labels = choice("examples", _TEXT_SETTINGS["free_labels"])
    marks = Setting[Any](None, check_marks, computes=False)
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
            left_out |= {"picks", "marks"}  # they are rows of that data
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
        with self._lock:
            now = self._now
            if {"curve", "asked"} & set(self.panels or self._default_panels()):
                for _ in now.finish_curves():  # the browser may have drawn its own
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
        absent = [name for name, each in EXCERPTS.items() if not self._is_at_hand(each.source)]
        return [[n, _TITLES.get(n, n) + " (download)" * (n in absent)] for n in self._offered]

    @property
    def _options(self) -> Options:
        return Options(self.n_points, self.random_state, self.features, self.free_labels)

    @property
    def _is_playable(self) -> bool:
        return self.learner is None and set(self._strategy_keys) <= set(ON_THE_PAGE)

    @property
    def _strategy_keys(self) -> list[str]:
        is_top_k = self.batch_size > 1 and self.strategy != "matrix"
        rival = self.rival or ("matrix" if is_top_k else None)
        return [self.strategy] if rival in (None, self.strategy) else [self.strategy, rival]

    def _n_toy_rows(self) -> int:
        return 3 * MAX_POOL  # enough for the largest pool and its test points

    def _default_panels(self) -> list[str]:
        task = self._situation.loop.task
        if task.pictures is not None or task.is_text:
            return ["model", "asked", "curve"]
        if task.is_threshold and not self.reveal:
            return ["model"]  # the curve's axes and band would tell how many labels it takes
        is_pair = len(self._strategy_keys) == 2 and self.reveal
        return ["utility"] if is_pair else ["model", "utility", "curve"]

    def _hold_strategy(self, given: Any, title: str | None = None) -> str:
        return "find" if given == "find" else super()._hold_strategy(given, title)

    @traitlets.validate("marks")
    def _refuse_stray_marks(self, proposal: Any) -> Any:
        if self._loop_settings is not None and not self._is_settling:  # else `_compute` looks
            _check_in_pool(proposal["value"], self._now.loop.task)
        return proposal["value"]

    def _refresh(self, **options: bool) -> None:
        # Rows of another pool mean nothing in this one.
        if (before := self._started_for) is not None and not self._is_settling:
            with self._settling():
                if any(getattr(self, name) != before[name] for name in _POOL_SETTINGS):
                    self.marks = None
                    if list(self.picks) == list(before["picks"]):
                        self.picks = []
        super()._refresh(**options)

    def _compute(self) -> Job:
        yield 0.0, "Fitting the model"
        names = (*_POOL_SETTINGS, *_TEXT_SETTINGS, "learner", "noise")
        settings, keys = [getattr(self, name) for name in names], self._strategy_keys
        loop = self._situation.loop if settings == self._loop_settings else self._new_loop()
        task, strategies = loop.task, self._titled(keys)
        for key, strategy in zip(keys, strategies.values(), strict=True):
            if key not in ON_THE_PAGE:
                check_strategy(as_strategy(strategy, learner=loop.learner), range(loop.n_classes))
        _check_in_pool(self.marks, task)
        now = Situation(loop, _positions(self.picks, task), strategies, self.batch_size)
        # The browser would need every row's features and class, which a notebook must not store.
        is_left_to_browser = self._is_playable and not self._has_own_data

        def show() -> None:
            if is_left_to_browser:
                parts = self._playable_scene(loop, [self._options])
            else:
                parts = {"picture": picture(now, keys), "onDemand": off_screen(task)}
            self._situation, self._loop_settings = now, settings
            self._show(self._lists(loop) | parts)

        show()
        if not is_left_to_browser and (loop.band is None or None in now.played_curves):
            yield from now.finish_curves()
            show()

    def _saved_scene(self, with_texts: bool) -> Scene:
        loop = self._situation.loop
        if not (with_texts and self._is_playable):
            codes = {"onDemand": {"codes": loop.task.codes}} if self.show_classes else {}
            return codes | super()._saved_scene(with_texts)
        features, free_labels = (
            values if loop.task.is_text and name in (self.controls or ()) else [getattr(self, name)]
            for name, values in _TEXT_SETTINGS.items()
        )
        variants = [
            replace(self._options, features=kind, free_labels=free)
            for kind in features
            for free in free_labels
        ]
        scene = self._playable_scene(loop, variants)
        # Real data makes a page larger, so a lesson that hides the list of data does without it.
        usual = Options(self.n_points, self.random_state)
        if variants == [usual] and (self.controls is None or "data" in self.controls):
            others = [name for name in _BUNDLED if name != self.data]
            scene["tasks"] += [playable(_preset_task(name, usual), data=name) for name in others]
        return self._lists(loop) | scene

    def _lists(self, loop: QueryLoop) -> Scene:
        lists = self._choices(loop.n_classes)
        lists["strategyChoices"].append(("find", "Find"))
        return lists | {"budget": BUDGET}

    def _playable_scene(self, loop: QueryLoop, variants: list[Options]) -> Scene:
        """Return the made-up presets, and the present data in each of the variants."""
        usual = Options(self.n_points, self.random_state)
        tasks = [playable(_preset_task(name, usual), data=name) for name in PRESET_TITLES]
        for options in variants if self.data not in PRESET_TITLES else ():
            task = loop.task if options == self._options else self._task(options)
            settings = {name: getattr(options, name) for name in _TEXT_SETTINGS if task.is_text}
            tasks.append(playable(task, data=self.data, **settings))
        return {"tasks": tasks, "draws": loop.draws, "bandCounts": BAND_COUNTS}

    def _task(self, options: Options) -> Task:
        if self.data in _TITLES:
            return _preset_task(self.data, options)
        return own_task(self._source, options)

    def _new_loop(self) -> QueryLoop:
        task, seed = self._task(self._options), self.random_state
        learner = self._learners[self.learner][1] if self.learner else None
        check_fits(learner, task.X, range(len(task.classes)))
        return QueryLoop(task, Draws.from_seed(seed), learner, self.noise, seed)

    def _frame(self) -> pd.DataFrame:
        return self._situation.to_frame()

    def _view(self) -> PlaygroundView:
        return PlaygroundView(self._situation, self.show_classes, self.reveal, self.marks or {})


def _check_in_pool(marks: dict[str, list[int]] | None, task: Task) -> None:
    if strays := [row for rows in (marks or {}).values() for row in rows if row not in task.rows]:
        raise ValueError(
            f"marks holds row {strays[0]}, which is not in the pool. "
            f"Choose among the rows of to_frame(), such as {task.rows[:3].tolist()}."
        )


def _positions(picks: list[int], task: Task) -> list[int]:
    """Return the picks' positions in the pool."""
    for_sale = np.delete(task.rows, task.start)
    if strays := [row for row in picks if row not in for_sale]:
        raise ValueError(
            f"picks holds row {strays[0]}, which is not in the pool or whose label is free. "
            f"Choose among the unlabelled rows of to_frame(), such as {for_sale[:3].tolist()}."
        )
    return [int(place) for place in np.searchsorted(task.rows, picks)]
