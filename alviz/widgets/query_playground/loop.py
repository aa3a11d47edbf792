"""The loop of active learning on one task: fit, ask a strategy, buy its labels, and fit again.

The page has a twin of this, for the built-in learner and the strategies `ON_THE_PAGE`.
`picks` are always positions in the task's pool, in the order in which their labels were bought.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from alviz._checks import Floats, Ints, Matrix
from alviz._steps import finish
from alviz.strategies._base import Strategy, choose
from alviz.strategies._find import Find
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.strategies._learner import CannotFit, fit_learner, probabilities
from alviz.strategies._resolve import PLAYABLE, as_strategy
from alviz.strategies._utility_map import utility_map
from alviz.widgets.query_playground.task import Draws, Task
from alviz.widgets.query_playground.threshold import Threshold

BUDGET = 30  # the labels that a strategy or a random run buys for its curve
BAND_COUNTS = (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25, 30)
ON_THE_PAGE = (*PLAYABLE, "find")


@dataclass(frozen=True, eq=False)
class Advice:
    """What a strategy wants next."""

    picks: list[int]
    points: Floats  # each point's utility; NaN where it cannot be picked
    grid: Floats  # the utility at each of the places asked for
    is_exact: bool  # if not, a place has the utility of the nearest point
    members: list[Floats]  # each committee member's probabilities at the places, class by class


@dataclass(frozen=True, eq=False)
class Curve:
    """A score after each of some numbers of labels. A band has the 10th and 90th centiles too."""

    counts: list[int]
    scores: Floats
    low: Floats | None = None
    high: Floats | None = None
    picks: Sequence[int] = ()  # the labels behind it


class QueryLoop:
    """A task, with a learner and the chance that a bought label is wrong."""

    def __init__(self, task: Task, draws: Draws, learner: Any, noise: float, seed: int) -> None:
        self.task, self.draws, self.seed = task, draws, seed
        n_points, self.n_classes = len(task.points), len(task.classes)
        if learner is None and task.is_threshold:
            learner = Threshold(n_points)
        elif learner is None:
            learner = GaussianProcess(task.length_scale, task.target_noise)
        self.learner = learner
        # With no wrong label, the threshold game is scored by the thresholds that are left.
        is_game = isinstance(learner, Threshold) and not noise
        self.measure = "thresholds" if is_game else "recall" if task.is_search else "accuracy"
        is_wrong = draws.flips[:n_points].astype(float) < noise
        is_wrong[task.start] = False
        self.answers: Ints = (task.codes + is_wrong) % self.n_classes
        self.budget = min(BUDGET, n_points - len(task.start))
        self._scores: dict[frozenset[int], float] = {}
        self._played: dict[tuple[Any, int], list[int]] = {}
        self.band: Curve | None = None  # set by `run_randomly`

    def labeled(self, picks: Sequence[int]) -> Ints:
        """Return the free and the bought points, in the pool's order."""
        return np.union1d(self.task.start, np.array(picks, dtype=int))

    def fit(self, picks: Sequence[int]) -> Any:
        """Return the model, or None while the learner has too few labels to be fitted."""
        labeled, rng = self.labeled(picks), np.random.default_rng(self.seed)
        try:
            return fit_learner(self.learner, self.task.X[labeled], self.answers[labeled], rng)
        except CannotFit:
            return None

    def beliefs(self, model: Any, places: Matrix) -> Floats:
        """Return each class's probability at the places, of shape (classes, places)."""
        if model is None or not places.shape[0]:
            return np.full((self.n_classes, places.shape[0]), 1 / self.n_classes)
        if hasattr(model, "predict_proba") or hasattr(model, "decision_function"):
            return probabilities(model, places).T
        return np.eye(self.n_classes)[:, model.predict(places)]

    def accuracy(self, model: Any) -> float:
        """Return the share of the test points that the model gets right; NaN with no model."""
        if model is None:
            return np.nan
        return float(np.mean(model.predict(self.task.test_X) == self.task.test_codes))

    def score(self, picks: Sequence[int]) -> float:
        """Return what the learning curve shows after these picks."""
        if (key := frozenset(picks)) not in self._scores:
            if self.measure == "recall":  # of the rare points that are for sale
                is_rare = self.task.codes == self.task.rarest
                self._scores[key] = is_rare[list(picks)].sum() / max(is_rare.sum() - 1, 1)
            elif self.measure == "thresholds":
                self._scores[key] = len(self.fit(picks).version_space_)
            else:
                self._scores[key] = self.accuracy(self.fit(picks))
        return self._scores[key]

    def advise(self, strategy: Any, picks: Sequence[int], batch_size: int) -> Advice:
        """Return the next batch of a strategy, given by name or as an object, and its utilities."""
        places = self.task.places
        ready, lots = self._ready(strategy)
        y = self._y(picks)
        found = utility_map(ready, self.task.X, y, places, batch_size=batch_size, lots=lots)
        members = [self.beliefs(model, places) for model in found.members]
        return Advice(found.picks, found.rows, found.points, found.is_exact, members)

    def play(self, strategy: Any, batch_size: int) -> Iterator[list[int]]:
        """Let a strategy spend the budget, and yield its picks so far after each batch.

        The picks are kept, so that a run which was abandoned goes on where it stopped.
        """
        picks = self._played.setdefault((strategy, batch_size), [])
        ready, lots = self._ready(strategy)
        while (left := self.budget - len(picks)) > 0:
            y, size = self._y(picks), min(batch_size, left)
            picks += finish(choose(ready, self.task.X, y, None, size, lots=lots)).rows.tolist()
            yield picks

    def played_curve(self, strategy: Any, batch_size: int) -> Curve | None:
        """Return a strategy's curve, or None until `play` has come to the end."""
        picks = self._played.get((strategy, batch_size), [])
        counts = [*range(0, self.budget, batch_size), self.budget]
        return self.curve(picks, counts) if len(picks) == self.budget else None

    def run_randomly(self) -> Iterator[float]:
        """Set `band` to the median and middle 80% of the random runs, yielding the share done."""
        if self.band is not None:
            return
        counts = [count for count in BAND_COUNTS if count < self.budget] + [self.budget]
        runs: list[Floats] = []
        for order in self.draws.orders[:, : len(self.task.points)]:
            yield len(runs) / len(self.draws.orders)
            ranked = np.argsort(-order, kind="stable")
            picks = ranked[~np.isin(ranked, self.task.start)].tolist()
            runs.append(self.curve(picks, counts).scores)
        self.band = Curve(counts, *np.quantile(runs, [0.5, 0.1, 0.9], axis=0))

    def curve(self, picks: Sequence[int], counts: Sequence[int]) -> Curve:
        """Return the score after the first few of the picks, for each of the counts."""
        scores = np.array([self.score(picks[:count]) for count in counts], float)
        return Curve(list(counts), scores, picks=list(picks))

    def _y(self, picks: Sequence[int]) -> Floats:
        y = np.full(len(self.answers), np.nan)
        y[self.labeled(picks)] = self.answers[self.labeled(picks)]
        return y

    def _ready(self, strategy: Any) -> tuple[Strategy, Draws | None]:
        """Return the library's strategy, and the page's lots if the page can play it too."""
        lots = self.draws if strategy in ON_THE_PAGE else None
        strategy = Find(self.task.rarest) if strategy == "find" else strategy
        return as_strategy(strategy, learner=self.learner, random_state=self.seed), lots
