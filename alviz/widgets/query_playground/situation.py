"""One moment in the playground: the labels bought, the model, and what each strategy wants."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats
from alviz.widgets.query_playground.loop import Advice, Curve, QueryLoop


@dataclass(frozen=True, eq=False)
class Situation:
    """Everything is worked out when it is first read, as the browser usually needs none of it."""

    loop: QueryLoop
    picks: list[int]
    strategies: Mapping[str, Any]  # one or two, by title
    batch_size: int

    @cached_property
    def model(self) -> Any:
        """The learner, fitted on the labels so far."""
        return self.loop.fit(self.picks)

    @cached_property
    def beliefs(self) -> dict[str, Floats]:
        """Each class's probability, at the "points" and on the "grid"."""
        task = self.loop.task
        return {
            "points": self.loop.beliefs(self.model, task.X),
            "grid": self.loop.beliefs(self.model, task.places),
        }

    @cached_property
    def advice(self) -> list[Advice]:
        """Each strategy's next batch and utilities."""
        return [
            self.loop.advise(strategy, self.picks, self.batch_size)
            for strategy in self.strategies.values()
        ]

    @property
    def own_curve(self) -> Curve:
        """The score after each label bought."""
        return self.loop.curve(self.picks, range(len(self.picks) + 1))

    @property
    def played_curves(self) -> list[Curve | None]:
        """Each strategy's curve when left to itself; None until `finish_curves` has made it."""
        return [self.loop.played_curve(each, self.batch_size) for each in self.strategies.values()]

    def finish_curves(self) -> Iterator[tuple[float, str]]:
        """Compute the strategies' curves and the random band, yielding what is being done."""
        for title, strategy in self.strategies.items():
            for picks in self.loop.play(strategy, self.batch_size):
                self.loop.score(picks)
                yield 0.5 * len(picks) / self.loop.budget, f"Letting {title} play"
        for share in self.loop.run_randomly():
            yield 0.5 + 0.5 * share, "Choosing at random, for the band"

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each point of the pool."""
        task, labeled = self.loop.task, self.loop.labeled(self.picks)
        frame = pd.DataFrame(task.points, pd.Index(task.rows, name="row"), ["x", "y"])
        if task.texts:
            frame["text"] = task.texts
        labels, order = np.full(len(frame), None), np.full(len(frame), None)
        labels[labeled] = np.array(task.classes)[self.loop.answers[labeled]]
        order[task.start], order[self.picks] = 0, range(1, len(self.picks) + 1)
        frame["label"], frame["bought"] = labels, pd.array(order, dtype="Int64")
        for name, probability in zip(task.classes, self.beliefs["points"], strict=True):
            frame[f"probability_{name}"] = probability
        for prefix, advice in zip(("", "rival_"), self.advice, strict=False):
            frame[f"{prefix}utility"] = advice.points
            frame[f"{prefix}next"] = np.isin(np.arange(len(frame)), advice.picks)
        return frame
