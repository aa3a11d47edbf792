"""`StrategyRace`: strategies side by side on one split, and then on many."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from alviz._checks import Ints, check_choice
from alviz._labels import UNLABELED
from alviz.datasets._table import Table
from alviz.experiments._data import Splitter, with_labels
from alviz.experiments._rounds import Protocol
from alviz.experiments._statistics import learning_curves
from alviz.plots._comparison import standings
from alviz.strategies._base import check_strategy
from alviz.strategies._random import Random
from alviz.strategies._resolve import as_strategy
from alviz.widgets.kit.data import positions_as_names, sample_features
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene, levels
from alviz.widgets.kit.settings import Setting, choice, flag, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.plane_kit.base import HeldSetting, StrategyWidget
from alviz.widgets.strategy_race import figure
from alviz.widgets.strategy_race.model import GRID, Frame, Race

MAX_RIVALS = 4  # beside Random
_SAMPLE = 2000
_DRAWN = 300
_SECONDS_BETWEEN_SCENES = 1.0


class StrategyRace(StrategyWidget):
    """Race strategies on one split, round by round, and then see what holds over many splits.

    The protocol is that of `alviz.experiments.compare_strategies`. Every parameter is also an
    attribute that can be set later.

    Parameters
    ----------
    data : name, path, DataFrame, Table, Corpus or a pair (X, y), default "moons"
        It needs true labels, of any number of classes. Above two features the points are drawn by
        PCA, and the boundary is a slice through that plane.
    strategies : list or dict, default ["uncertainty", "matrix"]
        One to four of anything that `alviz.strategies.as_strategy` takes: names, plain functions,
        scikit-activeml's strategies. A dict's keys are the names shown. Random always runs too.
    learner : scikit-learn classifier or {"svm", "logistic", "neighbors", "tree", "forest"}
        By default "svm", which is ``SVC(C=10)``, with a softmax of its scores as ``predict_proba``.
    batch_size : int, default 5
    n_rounds : int, default 6
        Up to 50, and fewer if the pool runs out.
    n_repeats : int, default 20
        The number of splits, of which the first is the one shown round by round.
    start_per_class : int, default 1
    n_points : int, optional
        The rows used; more are sampled. By default 300 for the 2-D sets and 2,000 otherwise.
    random_state : int, default 0
    round : int, default 1
    view : {"race", "repeats"}
        With ``round``, the frame that is shown.
    compare : str, optional
        The name, as shown, of the strategy that the table is about; by default the first.
    show_classes : bool, default False
        Whether to colour the unlabelled points by their true classes, which no strategy knows.
    panels, controls, reveal, show_controls, presentation
        The panels are "picks", "curve" and "utility" for the one split, and "bands" and "table" for
        many. The controls are "data", "batch_size", "show_classes", "strategies", "learner",
        "n_rounds", "start_per_class", "n_repeats", "random_state", "view" and "compare".
        ``reveal=False`` hides every accuracy and utility.
    """

    _module = "strategy_race/view"
    _toy_size = 300
    _panels = {
        "picks": Panel("The picks", figure.draw_picks),
        "curve": Panel("On this one split", figure.draw_curves, covered=True),
        "utility": Panel("What each wanted", figure.draw_utilities, covered=True),
        "bands": Panel("Mean accuracy", figure.draw_bands, covered=True),
        "table": Panel("Wins and losses", figure.draw_table, covered=True),
    }
    _controls = (
        *("data", "batch_size", "show_classes", "strategies", "learner", "n_rounds"),
        *("start_per_class", "n_repeats", "random_state", "view", "compare"),
    )
    _main_controls = ("data", "batch_size", "show_classes")
    _off_screen = ("names",)

    strategies = HeldSetting(("uncertainty", "matrix"), "_hold_strategies")
    learner = HeldSetting("svm", "_hold_learner")
    batch_size = whole(5, low=1)
    n_rounds = whole(6, low=1, high=50)
    n_repeats = whole(20, low=1)
    start_per_class = whole(1, low=1)
    n_points = whole(None, low=10)
    random_state = whole(0)
    round = whole(1, computes=False)
    view = choice("race", {"race": "one split", "repeats": "many splits"}, computes=False)
    compare = Setting[Any](None, lambda value, _: str(value), computes=False)
    show_classes = flag(False, computes=False)

    _race: Race
    _raced_for: dict[str, Any] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as plain values. Your own data, strategies and learner are left out."""
        settings = super().settings
        strategies = {
            title: self._renamed.get(key, key)
            for title, key in zip(self._entrants(), self.strategies, strict=False)
            if key in self._renamed or key not in self._own_strategies
        }
        has_titles = any(key in self._renamed for key in self.strategies)
        settings["strategies"] = strategies if has_titles else list(strategies.values())
        if self.compare not in (*strategies, "Random"):
            settings["compare"] = None
        is_left_out = {"strategies": not strategies, "learner": self.learner in self._own_learners}
        return {name: value for name, value in settings.items() if not is_left_out.get(name)}

    @result
    def indices(self) -> dict[str, Ints]:
        """The rows that each strategy picked in the round on show."""
        race = self.wait()._race
        frames = race.frames[min(self.round, len(race.frames) - 1)]
        return {name: race.rows[race.train[frame.picks]] for name, frame in frames.items()}

    @result
    def result(self) -> pd.DataFrame:
        """All the repeats, as `alviz.experiments.compare_strategies` returns them.

        `to_frame` gives the same with each round's picks.
        """
        return self.to_frame().drop(columns="picks")

    @traitlets.validate("compare")
    def _validate_compare(self, proposal: Any) -> Any:
        if proposal["value"] is None or self._is_settling:
            return proposal["value"]
        names = {name.lower(): name for name in self._entrants()}
        given = names.get(proposal["value"].lower(), proposal["value"])
        return check_choice(given, "compare", list(self._entrants()))

    def _hold_strategies(self, value: Any) -> list[str]:
        if isinstance(value, Mapping):
            given: list[tuple[Any, str | None]] = [(v, str(k)) for k, v in value.items()]
        else:
            given = [(v, None) for v in (value if isinstance(value, list | tuple) else [value])]
        keys = dict.fromkeys(self._hold_strategy(*entry) for entry in given)
        rivals = [key for key in keys if not self._is_random(key)]
        if not 1 <= len(rivals) <= MAX_RIVALS:
            raise ValueError(
                f"strategies has {len(rivals)} beside Random, which always runs. Give 1 to "
                f"{MAX_RIVALS}; alviz.experiments.compare_strategies takes any number."
            )
        return rivals

    def _is_random(self, key: str) -> bool:
        own = self._own_strategies.get(key)
        return isinstance(own[1], Random) if own else key == "random"

    def _entrants(self) -> dict[str, Any]:
        """Return the strategies under distinct names, Random last."""
        return self._titled([*self.strategies, "random"])

    def _default_panels(self) -> list[str]:
        return ["bands", "table"] if self.view == "repeats" else ["picks", "curve", "utility"]

    def _compute(self) -> Job:
        yield 0.0, "Splitting the data"
        inputs, n_repeats = self._inputs() | {"n_repeats": None}, self.n_repeats
        # More repeats add to those that there are.
        race, scene = (self._race, self._shown) if inputs == self._raced_for else self._set_up()
        shown_at = time.monotonic()

        def show(*, now: bool = False) -> None:
            nonlocal shown_at
            if race.frames and (now or time.monotonic() - shown_at > _SECONDS_BETWEEN_SCENES):
                self._race, self._raced_for = race, inputs
                if self.compare not in race.strategies:  # it has been replaced
                    with self._settling():
                        self.compare = None
                note = _note(race) if "picks" in (self.panels or ["picks"]) else ""
                self._show(scene | _progress_scene(race, n_repeats), note)
                shown_at = time.monotonic()

        if not race.repeats:
            for _ in race.watch():
                show()
                yield 0.0, f"Racing: round {len(race.frames)} of {len(race.n_labeled) - 1}"
        for _ in race.explain():
            show()
            yield 0.0, "Mapping each strategy’s utility"
        show(now=True)
        while (done := len(race.repeats)) < n_repeats:
            for _ in race.repeat():
                yield done / n_repeats, f"Repeating: split {done + 1} of {n_repeats}"
            show(now=done + 1 == n_repeats)

    def _set_up(self) -> tuple[Race, Scene]:
        source = self._source
        codes = with_labels(lambda _: None, source.y, None).codes
        rows = _sample(codes, self.n_points or _SAMPLE, self.start_per_class)
        data = with_labels(partial(sample_features, source, rows), source.y[rows], None)
        learner = self._learners[self.learner][1]
        entrants = {k: as_strategy(v, learner=learner) for k, v in self._entrants().items()}
        for strategy in entrants.values():
            check_strategy(strategy, data.classes)
        n_queries, splitter = self.batch_size * self.n_rounds, Splitter(self.start_per_class)
        protocol = Protocol(learner, self.batch_size, n_queries, splitter, self.random_state)
        names = source.feature_names if isinstance(source, Table) else None
        race = Race(data, entrants, protocol, rows, names)
        return race, self._choices(len(data.classes)) | {
            "name": source.name,
            "total": int(np.sum(codes != UNLABELED)),
            "used": len(rows),
            "tested": len(race.split.test),
            "classes": [str(label) for label in data.classes.tolist()],
            "axes": race.plane.axes,
            "features": race.split.X.shape[1],
            "share": race.plane.share,
            "spans": race.plane.spans.tolist(),
            "grid": GRID,
            "points": list(race.plane.points.T.astype(np.float32)),
            "codes": race.codes,
            "names": [str(name) for name in source.index[rows[race.train]]],
            "drawn": np.sort(np.random.default_rng(0).permutation(len(race.train))[:_DRAWN]),
            "lanes": list(entrants),
            "nLabeled": race.n_labeled,
        }

    def _stand_ins(self) -> Scene:
        return {"names": positions_as_names(self._race.rows[self._race.train])}

    def _release(self) -> None:
        if self._raced_for is not None:
            self._race.release()
            self._raced_for = None

    def _frame(self) -> pd.DataFrame:
        return self._race.result(self.n_repeats)

    def _view(self) -> figure.RaceView:
        return figure.RaceView(
            race=self._race,
            number=min(self.round, len(self._race.frames) - 1),
            drawn=self._shown["drawn"],
            show_classes=self.show_classes,
            reveal=self.reveal,
            n_repeats=self.n_repeats,
            compare=self.compare or next(iter(self._race.strategies)),
        )


def _sample(codes: Ints, size: int, per_class: int) -> Ints:
    """Return up to size labelled rows at random, with enough of every class to start from."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(codes != UNLABELED))
    is_spare = pd.Series(codes[rows]).groupby(codes[rows]).cumcount().to_numpy() >= per_class
    return np.sort(rows[np.argsort(is_spare, kind="stable")][: max(size, np.sum(~is_spare) + 2)])


def _note(race: Race) -> str:
    notes = []
    if len(race.train) > _DRAWN:
        notes.append(f"{_DRAWN} of the {len(race.train):,} training rows are drawn, and all picks.")
    if race.plane.share is not None:
        notes.append(
            "A flat picture shows many features only roughly, so a point may seem to be on the "
            "wrong side of the boundary."
        )
    if any(frame.regions is None for frame in race.frames[-1].values()):
        notes.append("This learner cannot predict between the points, so no boundary is drawn.")
    return " ".join(notes)


def _progress_scene(race: Race, n_repeats: int) -> Scene:
    done = min(len(race.repeats), n_repeats)
    scene: Scene = {
        "frames": [[_frame_scene(frame) for frame in each.values()] for each in race.frames],
        "repeats": done,
        "wanted": n_repeats,
        "curves": None,
        "tables": None,
    }
    if done > 1:
        table = race.result(done)
        curves = learning_curves(table).groupby("strategy", sort=False)
        scene["curves"] = [list(c[["accuracy", "low", "high"]].to_numpy().T) for _, c in curves]
        verdicts = (standings(table, name).reset_index() for name in race.strategies)
        scene["tables"] = [each.to_numpy().tolist() for each in verdicts]
    return scene


def _frame_scene(frame: Frame) -> Scene:
    scene: Scene = {"picks": frame.picks, "accuracy": frame.accuracy, "spread": frame.spread}
    if frame.regions is not None and frame.leads is not None:
        codes, leads = frame.regions, frame.leads
        scene["regions"] = codes.astype(np.uint8) if codes.max() < 256 else codes
        scene["leads"] = np.rint(1 + 254 * leads / (leads.max() or 1)).astype(np.uint8)
    if frame.utility is not None and (is_finite := np.isfinite(frame.utility)).any():
        finite = frame.utility[is_finite]  # a function may score a row as infinite
        scene["utility"] = levels(frame.utility.clip(finite.min(), finite.max()))
    return scene
