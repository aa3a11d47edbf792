"""A comparison that can be watched: its first split in full detail, then one repeat at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin

from alviz._checks import Floats, Ints
from alviz.experiments._data import LabeledData
from alviz.experiments._rounds import Protocol, Round
from alviz.plots._projection import project
from alviz.strategies._base import Strategy
from alviz.strategies._learner import as_targets, probabilities
from alviz.strategies._random import Random
from alviz.strategies._utility_map import utility_map

GRID = 48  # places along each side


@dataclass(frozen=True, eq=False)
class Frame:
    """One strategy after one round of the first split. Grids have their top row first."""

    picks: Ints  # positions in the race's train
    accuracy: float
    spread: float  # the mean distance between the picks, over all features; NaN for one pick
    regions: Ints | None  # the predicted class on the grid, if the learner can predict there
    leads: Floats | None  # that class's lead over the runner-up, which places the boundary
    utility: Floats | None = None  # on the grid, as it was when the picks were chosen


class Race:
    """Gives the same results as `compare_strategies`. Every generator may be abandoned.

    rows gives each row of the data its position in the whole of which it is a sample.
    """

    def __init__(
        self,
        data: LabeledData,
        strategies: dict[str, Strategy],
        protocol: Protocol,
        rows: Ints,
        feature_names: Sequence[str] | None,
    ) -> None:
        self.data, self.strategies, self.protocol, self.rows = data, strategies, protocol, rows
        self.split = protocol.split(data, 0)
        self.train = np.union1d(self.split.start, self.split.pool)
        self.classes, self.codes = data.classes, data.codes[self.train]
        self.plane = project(self.split.X[self.train], feature_names)
        budget = min(protocol.n_queries, len(self.split.pool))
        self.n_labeled = len(self.split.start) + np.r_[0 : budget : protocol.batch_size, budget]
        self.frames: list[dict[str, Frame]] = []  # for each round so far
        # For each finished repeat, its rows of the result.
        self.repeats: list[list[tuple[Any, ...]]] = []

    def watch(self) -> Iterator[None]:
        """Run the first split, all strategies abreast."""
        runs = {k: self.protocol.rounds(self.split, v, 0) for k, v in self.strategies.items()}
        records: dict[str, list[tuple[Any, ...]]] = {name: [] for name in runs}
        for number in range(len(self.n_labeled)):
            frames = {}
            for name, run in runs.items():
                state = next(run)
                frames[name] = self._frame(state)
                records[name].append(self._record(name, state, 0))
                yield
            self.frames[number : number + 1] = [frames]
        self.repeats = [[record for each in records.values() for record in each]]

    def explain(self) -> Iterator[None]:
        """Give the first split's frames their utilities."""
        for number, frames in enumerate(self.frames[1:], 1):
            for name, frame in frames.items():
                if frame.utility is None:
                    frames[name] = replace(frame, utility=self._utility(name, number))
                    yield

    def repeat(self) -> Iterator[None]:
        """Run the next split."""
        repeat = len(self.repeats)
        split, records = self.protocol.split(self.data, repeat), []
        for name, strategy in self.strategies.items():
            for state in self.protocol.rounds(split, strategy, repeat):
                records.append(self._record(name, state, repeat))
                yield
        self.repeats.append(records)

    def result(self, n_repeats: int) -> pd.DataFrame:
        """Return the first repeats, as `compare_strategies` would."""
        columns = ["strategy", "repeat", "round", "n_labeled", "accuracy", "picks"]
        return pd.DataFrame([r for each in self.repeats[:n_repeats] for r in each], columns=columns)

    def labeled(self, name: str, number: int) -> Ints:
        """Return what a strategy has labelled up to a round, as positions in train."""
        return np.concatenate([frames[name].picks for frames in self.frames[: number + 1]])

    def release(self) -> None:
        """Let go of the features. What has been computed can still be read and drawn."""
        for name in ("data", "split"):
            vars(self).pop(name, None)

    def _record(self, name: str, state: Round, repeat: int) -> tuple[Any, ...]:
        picks = tuple(self.rows[state.picks].tolist())
        return name, repeat, state.number, len(state.labeled), state.accuracy, picks

    def _frame(self, state: Round) -> Frame:
        size = len(state.picks)
        distances = euclidean_distances(self.split.X[state.picks])
        spread = distances.sum() / (size * (size - 1)) if size > 1 else np.nan
        regions: Ints | None
        leads: Floats | None
        try:
            regions, leads = self._predictions(state.model)
        except (ValueError, IndexError):  # a learner of counts or categories refuses the grid
            regions = leads = None
        picks = np.searchsorted(self.train, state.picks)
        return Frame(picks, state.accuracy, spread, regions, leads)

    def _predictions(self, model: Any) -> tuple[Ints, Floats]:
        rows = self.plane.grid(GRID)
        codes = (model.predict(rows)[:, None] == as_targets(self.classes)).argmax(axis=1)
        leads = np.ones(len(rows))
        if hasattr(model, "predict_proba") or hasattr(model, "decision_function"):
            second, first = np.sort(probabilities(model, rows), axis=1)[:, -2:].T
            leads = first - second
        return codes.reshape(GRID, GRID), leads.reshape(GRID, GRID)

    def _utility(self, name: str, number: int) -> Floats:
        """Ask the strategy again as in that round. Its first pick has the highest utility."""
        if isinstance(self.strategies[name], Random):  # its lots would look like preferences
            return np.zeros((GRID, GRID))
        seen = np.concatenate([self.split.start, self.split.pool])  # in the protocol's order
        X, y = self.split.X[seen], self.split.labels(seen).astype(object)
        y[~np.isin(seen, self.train[self.labeled(name, number - 1)])] = None
        strategy = self.protocol.as_in_round(self.strategies[name], 0, number)
        grid = self.plane.grid(GRID)
        # A slice through more dimensions passes by the rows, so its utility would not be theirs.
        if self.plane.share is None and self.frames[number][name].regions is not None:
            found = utility_map(strategy, X, y, grid)
            if found.is_exact:
                return found.points.reshape(GRID, GRID)
        else:
            found = utility_map(strategy, X, y)
        is_scored = ~np.isnan(found.rows)
        places = self.plane.place(X)[is_scored]
        nearest = pairwise_distances_argmin(self.plane.place(grid), places)
        utility: Floats = found.rows[is_scored][nearest]
        return utility.reshape(GRID, GRID)
