"""What a session's model predicted as the answers came in, and the measures drawn from that."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from alviz._checks import Floats, Ints
from alviz._labels import UNLABELED
from alviz.labeling._intervals import prediction_powered, wilson
from alviz.labeling._replay import Entry
from alviz.labeling._settings import Learner

MOVEMENT_WINDOW = 10  # labels
_MAX_POINTS = 128  # in a trend
_POOR_RECALL = 0.5
# With less than both of these, a model on words alone can misplace a quarter of the rows.
_ENOUGH_LABELS, _SURE_ENOUGH = 100, 0.8


@dataclass(frozen=True)
class Point:
    """Those measures of `Progress` that are cheap enough to follow through a session's history."""

    cost: float
    accuracy: float
    accuracy_interval: tuple[float, float]
    n_test_labeled: int
    n_test_unknown: int
    n_test: int
    coverage: float
    movement: float
    hit_rate: float
    n_answers: int
    n_labels: int
    recall: dict[Any, float] = field(hash=False)

    @property
    def n_test_answered(self) -> int:
        """The number of test rows that the accuracy rests on."""
        return self.n_test_labeled + self.n_test_unknown


@dataclass(frozen=True)
class Progress(Point):
    """Where a session stands; `Session.progress` describes the fields."""

    predicted_share: dict[Any, float] = field(hash=False)
    share_interval: dict[Any, tuple[float, float]] = field(hash=False)
    caution: str


@dataclass(frozen=True)
class _Fits:
    """What has been computed so far, by step: the number of answers that the model has learnt."""

    model: Any = None  # what the predictions depend on, besides the answers
    taught: list[Entry] = field(default_factory=list)
    predicted: dict[int, Ints] = field(default_factory=dict)
    test_set: Any = None  # what the measures depend on, besides the predictions
    measured: dict[int, Point] = field(default_factory=dict)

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
            test_set = log.test_codes.tobytes(), log.is_test_unknown.tobytes(), log.settings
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
        if not isinstance(point := self._point(step), Progress):
            fits.measured[step] = point = self._with_shares(point)
        return point

    def catch_up(self) -> Iterator[float]:
        """Make the fits that `trend` lacks, yielding the share done before each."""
        fits = self._fits
        points = [step for step in self._steps() if step not in fits.measured]
        needed = {*points, *(self._window_start(step) for step in points)}
        missing = sorted(needed - fits.predicted.keys())
        for done, step in enumerate(missing):  # in order, which a model can follow by updates
            yield done / len(missing)
            if self._fits is not fits:  # an answer came in meanwhile
                yield from self.catch_up()
                return
            self.predicted(step)

    def trend(self) -> list[Point]:
        """Return the measures at those points of the history whose fits are made."""
        known = self._fits.predicted.keys()
        return [self._point(s) for s in self._steps() if {s, self._window_start(s)} <= known]

    def _point(self, step: int) -> Point:
        if step not in (measured := self._fits.measured):
            measured[step] = self._measure(step)
        return measured[step]

    def _steps(self) -> list[int]:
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

    def _measure(self, step: int) -> Point:
        learner, classes, truth = self._learner, self._log.classes, self._log.test_codes
        before, now = self.predicted(self._window_start(step)), self.predicted(step)
        has_model = now[0] != UNLABELED
        is_compared = has_model and before[0] != UNLABELED and self._n_labels(step) > 0
        guessed, truth = now[learner.watched_test][truth != UNLABELED], truth[truth != UNLABELED]
        sizes = np.bincount(truth, minlength=len(classes)) * has_model
        found = np.bincount(truth[guessed == truth], minlength=len(classes))
        with np.errstate(invalid="ignore"):
            recall = dict(zip(classes, (found / sizes).tolist(), strict=True))

        # The rows that a person cannot label are the hard ones, so leaving them out would flatter.
        n_right, n_unknown = int(found.sum()), int(self._log.is_test_unknown.sum())
        accuracy, interval = np.nan, (np.nan, np.nan)
        if has_model and (n := len(truth) + n_unknown):
            accuracy = n_right / n
            interval = wilson(n_right, n)[0], wilson(n_right + n_unknown, n)[1]
        cost, coverage, hit_rate = learner.effort(step)
        return Point(
            cost=round(cost, 10),
            accuracy=accuracy,
            accuracy_interval=interval,
            n_test_labeled=len(truth),
            n_test_unknown=n_unknown,
            n_test=len(self._log.sample.rows),
            coverage=coverage,
            movement=float(np.mean(before != now)) if is_compared else np.nan,
            hit_rate=hit_rate,
            n_answers=step,
            n_labels=self._n_labels(step),
            recall=recall,
        )

    def _with_shares(self, point: Point) -> Progress:
        learner, log, classes, step = self._learner, self._log, self._log.classes, point.n_answers
        now = self.predicted(step)
        shares = lows = highs = np.full(len(classes), np.nan)
        # With nothing to go on the scores tie, and the first class would seem to take every row.
        if now[0] != UNLABELED and (point.coverage > 0 or np.ptp(now) > 0):
            is_answered = (log.test_codes != UNLABELED) | log.is_test_unknown
            test = log.test_rows[is_answered], log.test_codes[is_answered]
            chances, taught = learner.chances(step), learner.codes(step)
            estimates, lows, highs = class_shares(chances, taught, *test)
            # The intervals hold however poor the model is.
            shares = shares if _is_guessing(chances, taught) else estimates
        intervals = zip(lows.tolist(), highs.tolist(), strict=True)
        is_judged = point.n_labels > 0 and now[0] != UNLABELED
        return Progress(
            **vars(point),
            predicted_share=dict(zip(classes, shares.tolist(), strict=True)),
            share_interval=dict(zip(classes, intervals, strict=True)),
            caution=_caution(point.recall, now) if is_judged else "",
        )


def class_shares(chances: Floats, taught: Ints, test_rows: Ints, test_codes: Ints) -> Floats:
    """Return each class's share of all the rows, and the two ends of its interval.

    The rows whose labels were taught are counted, and only the rest are estimated. The test rows
    are those that have an answer, which is UNLABELED for "don't know".
    """
    n_classes, is_rest = chances.shape[1], taught == UNLABELED
    counted = np.bincount(taught[~is_rest], minlength=n_classes)
    predicted = is_rest @ chances / max(is_rest.sum(), 1)
    lows = highs = np.full(n_classes, np.nan)
    if len(test_rows):
        errors = (test_codes[:, None] == np.arange(n_classes)) - chances[test_rows]
        # A row answered "don't know" is in no class for the low end, and in each for the high.
        lows = prediction_powered(predicted, errors)[0]
        highs = prediction_powered(predicted, errors + (test_codes[:, None] == UNLABELED))[1]
    return np.asarray((counted + is_rest.sum() * np.array([predicted, lows, highs])) / len(taught))


def _is_guessing(chances: Floats, taught: Ints) -> bool:
    """Tell whether a model's shares would say more of its ignorance than of the data.

    One that knows little gives every class much the same share, or one class all the rows.
    """
    if np.count_nonzero(taught != UNLABELED) >= min(_ENOUGH_LABELS, len(taught) / 4):
        return False
    return bool(chances.max(axis=1).mean() < _SURE_ENOUGH or np.ptp(chances.argmax(axis=1)) == 0)


def _caution(recall: dict[Any, float], predicted: Ints) -> str:
    """Say what a high accuracy may hide."""
    counts = np.bincount(predicted, minlength=len(recall))
    if missed := [str(label) for label, count in zip(recall, counts, strict=True) if count == 0]:
        more = f" or {len(missed) - 3} other classes" if len(missed) > 4 else ""
        return f"The model never predicts {' or '.join(missed[:3] if more else missed)}{more}."
    if poor := {label: share for label, share in recall.items() if share < _POOR_RECALL}:
        worst = min(poor, key=poor.__getitem__)
        return f"The model finds only {poor[worst]:.0%} of the test rows that are {worst}."
    return ""
