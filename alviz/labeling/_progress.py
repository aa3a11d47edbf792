"""What a session's model predicted as the answers came in, and the measures drawn from that."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from alviz._checks import Ints
from alviz._labels import UNLABELED
from alviz.labeling._replay import Entry
from alviz.labeling._settings import Learner

MOVEMENT_WINDOW = 10  # labels
_MAX_POINTS = 128  # in a trend
_LITTLE_MOVEMENT = 0.02
_POOR_RECALL = 0.5


@dataclass(frozen=True)
class Progress:
    """Where a session stands; `Session.progress` describes the fields."""

    cost: float
    accuracy: float
    n_test_labeled: int
    n_test: int
    coverage: float
    movement: float
    hit_rate: float
    n_answers: int
    n_labels: int
    recall: dict[Any, float] = field(hash=False)
    predicted_share: dict[Any, float] = field(hash=False)
    caution: str


@dataclass(frozen=True)
class _Fits:
    """What has been computed so far, by step: the number of answers that the model has learnt."""

    model: Any = None  # what the predictions depend on, besides the answers
    taught: list[Entry] = field(default_factory=list)
    predicted: dict[int, Ints] = field(default_factory=dict)
    test_set: Any = None  # what the measures depend on, besides the predictions
    measured: dict[int, Progress] = field(default_factory=dict)

    @cached_property
    def labeled_at(self) -> Ints:
        """The steps that gave a label. "Don't know" moves nothing, so it must not count."""
        return np.flatnonzero([entry.label is not None for entry in self.taught])

    def still_valid(self, model: Any, taught: list[Entry], test_set: Any) -> "_Fits":
        """Return these fits without those that follow the first answer that has changed."""
        if model != self.model:
            return _Fits(model, taught, {}, test_set, {})
        pairs = enumerate(zip(self.taught, taught, strict=False))
        shortest = min(len(taught), len(self.taught))
        same = next((i for i, (old, new) in pairs if old is not new and old != new), shortest)
        measured = self.measured if test_set == self.test_set else {}
        predicted = {step: codes for step, codes in self.predicted.items() if step <= same}
        return _Fits(
            model, taught, predicted, test_set, {s: p for s, p in measured.items() if s <= same}
        )


class Timeline:
    """A session's history, by step. Each fit is made when it is first wanted."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._log = learner, learner.log
        self._checked = 0, _Fits()  # with the number of lines that they were checked against

    @property
    def _fits(self) -> _Fits:
        (n_lines, fits), log, learner = self._checked, self._log, self._learner
        if n_lines != len(log.lines) or fits.model != learner.model_key:
            test_set = log.test_codes.tobytes(), log.settings
            fits = fits.still_valid(learner.model_key, learner.taught, test_set)
            self._checked = len(log.lines), fits
        return fits

    def predicted(self, step: int) -> Ints:
        """Return the class numbers of the learner's watched rows, UNLABELED without a model."""
        if step not in (predicted := self._fits.predicted):
            predicted[step] = self._learner.predict_watched(step).astype(np.int16)
        return predicted[step]

    def progress(self, step: int | None = None) -> Progress:
        """Return the measures after so many answers, by default after all."""
        fits = self._fits
        step = len(fits.taught) if step is None else step
        if step not in fits.measured:
            fits.measured[step] = self._measure(step)
        return fits.measured[step]

    def catch_up(self) -> Iterator[float]:
        """Make the fits that `trend` lacks, yielding the share done before each."""
        fits = self._fits
        points = [step for step in self._points() if step not in fits.measured]
        needed = {*points, *(self._window_start(step) for step in points)}
        missing = sorted(needed - fits.predicted.keys())
        for done, step in enumerate(missing):  # in order, which a model can follow by updates
            yield done / len(missing)
            if self._fits is not fits:  # an answer came in meanwhile
                yield from self.catch_up()
                return
            self.predicted(step)

    def trend(self) -> list[Progress]:
        """Return the measures at those points of the history whose fits are made."""
        known = self._fits.predicted.keys()
        return [self.progress(s) for s in self._points() if {s, self._window_start(s)} <= known]

    def _points(self) -> list[int]:
        *earlier, last = self._learner.milestones()
        stride = 1
        while len(earlier) >= stride * _MAX_POINTS:  # doubling keeps the fits already made of use
            stride *= 2
        return [*earlier[::stride], last]

    def _n_labels(self, step: int) -> int:
        return int(np.searchsorted(self._fits.labeled_at, step))

    def _window_start(self, step: int) -> int:
        """Return the step before the last ten labels."""
        n_labels = self._n_labels(step)
        return int(self._fits.labeled_at[max(n_labels - MOVEMENT_WINDOW, 0)]) if n_labels else step

    def _measure(self, step: int) -> Progress:
        learner, classes = self._learner, self._log.classes
        before, now = self.predicted(self._window_start(step)), self.predicted(step)
        has_model = now[0] != UNLABELED
        is_compared = has_model and before[0] != UNLABELED and self._n_labels(step) > 0
        movement = float(np.mean(before != now)) if is_compared else np.nan

        truth = self._log.test_codes
        guessed, truth = now[learner.watched_test][truth != UNLABELED], truth[truth != UNLABELED]
        sizes = np.bincount(truth, minlength=len(classes)) * has_model
        found = np.bincount(truth[guessed == truth], minlength=len(classes))
        cost, coverage, hit_rate = learner.effort(step)
        # With nothing to go on the scores tie, and the first class would seem to take every row.
        counts = np.bincount(now[now != UNLABELED], minlength=len(classes))
        counts *= coverage > 0 or counts.max() < len(now)
        with np.errstate(invalid="ignore"):
            recall = dict(zip(classes, (found / sizes).tolist(), strict=True))
            shares = dict(zip(classes, (counts / counts.sum()).tolist(), strict=True))
            accuracy = float(found.sum() / sizes.sum())
        return Progress(
            cost=round(cost, 10),
            accuracy=accuracy,
            n_test_labeled=len(truth),
            n_test=len(self._log.test_codes),
            coverage=coverage,
            movement=movement,
            hit_rate=hit_rate,
            n_answers=step,
            n_labels=self._n_labels(step),
            recall=recall,
            predicted_share=shares,
            caution=_caution(movement, recall, shares) if self._n_labels(step) else "",
        )


def _caution(movement: float, recall: dict[Any, float], shares: dict[Any, float]) -> str:
    """Say what a high accuracy or a still model may hide."""
    if missed := [str(label) for label, share in shares.items() if share == 0]:
        more = f" or {len(missed) - 3} other classes" if len(missed) > 4 else ""
        return f"The model never predicts {' or '.join(missed[:3] if more else missed)}{more}."
    if poor := {label: share for label, share in recall.items() if share < _POOR_RECALL}:
        worst = min(poor, key=poor.__getitem__)
        return f"The model finds only {poor[worst]:.0%} of the test rows that are {worst}."
    if movement < _LITTLE_MOVEMENT:
        return "The model has nearly stopped changing, but only test rows show whether it is right."
    return ""
