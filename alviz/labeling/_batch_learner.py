"""The learner of a `BatchSession`: a strategy proposes batches, and a classifier learns them."""

import numbers
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alviz._checks import Bools, Floats, Ints, check_int
from alviz._labels import UNLABELED
from alviz._limits import within_memory
from alviz._steps import finish
from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus
from alviz.dual._loop import Query
from alviz.dual._split import as_seed
from alviz.labeling._answer_log import AnswerLog, held_out_rows
from alviz.labeling._classes import probability_columns
from alviz.labeling._embeddings import Embeddings, wants_encoder
from alviz.labeling._journal import Record
from alviz.labeling._replay import Entry
from alviz.labeling._rows import Classifier, Labels, Rows
from alviz.strategies._base import Strategy, check_strategy, reads_labels, title_of
from alviz.strategies._resolve import as_strategy

SAMPLE = 1000  # rows on which the model's changes are measured

_OWN = "your "  # begins the stored name of a strategy that was not given by name
_MAX_TEST_ROWS = 2000


class BatchLearner:
    """Asks about batches of rows or texts.

    Each batch is journalled like an answer, so resuming never depends on the strategy repeating
    itself. If every row has a label, the labels are hidden and only measure the model.
    """

    KIND = "batch"
    DEFAULTS: ClassVar[Mapping[str, Any]] = {
        "strategy": "k-means-margin",
        "batch_size": 10,
        "budget": None,
        "random_state": 0,
    }
    CHANGEABLE = ("classes", "encoder", *DEFAULTS)
    QUESTION_KINDS = ()
    SORTS_CLASSES = False

    def __init__(
        self, log: AnswerLog, embeddings: Embeddings, *, learner: Any = None, features: Any = None
    ) -> None:
        self.log, self.embeddings = log, embeddings
        self.warnings: list[str] = []  # from choosing the latest batch
        self._own_strategies: dict[str, Any] = {}
        self._passed = learner, features
        self._built: tuple[Any, Classifier] | None = None  # with the encoder that it was built on
        embeddings.is_used = learner is None and features is None

    def defaults(self, _given: Record) -> Record:
        """Return a new journal's settings, where the user has given none."""
        has_encoder = self.embeddings.is_used and wants_encoder(self.log.data)
        return {**self.DEFAULTS, **({"encoder": True} if has_encoder else {})}

    def check(self, given: Record, _classes: list[Any]) -> Record:
        """Return those of the given settings that can change, as a journal holds them."""
        settings: Record = {}
        if given.get("encoder"):
            if not isinstance(self.log.data, Corpus) or self._passed[1] is not None:
                raise ValueError("encoder is for texts that come without features. Leave it out.")
            self.embeddings.is_used = True  # a learner of the user's gets embeddings only if asked
        if "strategy" in given:
            strategy, title = given["strategy"], title_of(as_strategy(given["strategy"]))
            settings["strategy"] = strategy if isinstance(strategy, str) else _OWN + title
            if not isinstance(strategy, str):
                self._own_strategies[_OWN + title] = strategy
        if "batch_size" in given:
            settings["batch_size"] = check_int(given["batch_size"], "batch_size", low=1)
        if "budget" in given:
            budget = given["budget"]
            settings["budget"] = None if budget is None else check_int(budget, "budget", low=1)
        if "random_state" in given:
            settings["seed"] = as_seed(given["random_state"])
        return settings

    def fixed_settings(self, given: Record, truth: Ints) -> Record:
        """Return a new journal's settings that never change."""
        is_practice, size = bool((truth != UNLABELED).all()), min(len(truth) // 4, _MAX_TEST_ROWS)
        test_rows = held_out_rows(given, truth, size if is_practice else None)
        return {"practice": is_practice, "test_rows": test_rows}

    def release(self) -> None:
        """Let go of whatever is large and can be computed again."""
        self._built = None
        self.embeddings.release()

    def prepare(self, settings: Record) -> None:
        """Get ready to work with these settings, or raise if they cannot work."""
        check_strategy(self._strategy(settings), settings["classes"])
        self.embeddings.meanings(settings)

    def cautions(self) -> Iterator[str]:
        """Say what in the journal cannot be used as it was."""
        if (stored := self.log.settings["strategy"]) != self.strategy_name:
            yield (
                f"The journal's batches were chosen by {stored}, which was not passed again. "
                f"The next ones are chosen by {self.strategy_name}."
            )

    def next_query(self, _kind: str | None) -> Query | None:
        """Return the row to label now, choosing a batch if need be."""
        if self.needs_batch:
            finish(self.choose())
        return self.current

    def is_asking(self, query: Query) -> bool:
        """Tell whether a question is in the present batch."""
        return query in map(self.log.query, self.waiting)

    def query_for(self, row: Any) -> Query:
        """Return the question about the row at a position."""
        if not isinstance(row, numbers.Integral):
            raise ValueError(f"row must be a position in the data, such as 12, not {row!r}.")
        return self.log.query(check_int(row, "row", high=len(self.log.data) - 1))

    @property
    def model_key(self) -> Any:
        """What the model depends on, besides the answers."""
        meanings = self.embeddings.meanings(self.log.settings)
        return self.log.classes, self.log.settings["seed"], meanings and meanings.key

    @property
    def taught(self) -> list[Entry]:
        """The answers that the model learns from, "don't know" included."""
        return [entry for entry in self.log.entries if not entry.held_out]

    @property
    def rows(self) -> Rows:
        """The data as a matrix."""
        return self._classifier.rows

    @property
    def n_pool(self) -> int:
        """The number of rows that are not held out."""
        return len(self.rows.pool)

    @property
    def n_labels(self) -> int:
        """The answers that count towards the budget: neither skips nor those about test rows."""
        return sum(entry.label is not None for entry in self.taught)

    @property
    def strategy_name(self) -> str:
        """The name of the strategy in use."""
        return self._usable_name(self.log.settings)

    @property
    def batch_number(self) -> int:
        """The number of the latest batch, from 1."""
        return len(self.log.replay.batches)

    @property
    def n_done(self) -> int:
        """How many rows of the latest batch have an answer."""
        answered = {answer.row for answer in self.log.answers}
        return sum(row in answered for batch in self.log.replay.batches[-1:] for row in batch.rows)

    @property
    def waiting(self) -> list[int]:
        """The rows of the latest batch that are still to be asked about, within the budget."""
        if not self.log.replay.batches or self.log.replay.is_batch_outdated:
            return []
        rows = self.rows.without_settled(self.log.replay.batches[-1].rows, self._is_open())
        return rows[: self._room(self.log.settings)]

    @property
    def current(self) -> Query | None:
        """The row to label now; None when finished, or when a batch must be chosen first."""
        return next(map(self.log.query, self.waiting), None)

    @property
    def is_finished(self) -> bool:
        """Whether the budget is spent, or no row is left to ask about."""
        return not (self._room(self.log.settings) and self.rows.candidates(self._is_open()).any())

    @property
    def needs_batch(self) -> bool:
        """Whether `choose` must run before there is a `current` row."""
        return not self.waiting and not self.is_finished

    def choose(self, **settings: Any) -> Generator[float, None, None]:
        """Choose the next batch in steps. Only the last records it, with any changed settings."""
        before, n_lines = self.log.settings, len(self.log.lines)
        wanted = before | self.check(settings, before["classes"])
        changes = {name: value for name, value in wanted.items() if value != before[name]}
        self.prepare(wanted)
        records = [{"event": "settings", "settings": changes}] if changes else []
        candidates, notes = self.rows.candidates(self._is_open()), []
        size = min(wanted["batch_size"], self._room(wanted), int(candidates.sum()))
        is_budget_only = set(settings) == {"budget"} and self.waiting
        if size and not is_budget_only:
            strategy = self._strategy(wanted)
            y = self._shown_to(strategy)
            choice = yield from self.rows.choosing(strategy, y, candidates, size)
            if len(self.log.lines) != n_lines:  # an answer or an undo came in meanwhile
                yield from self.choose(**settings) if settings or self.needs_batch else ()
                return
            (rows, first), notes = self.log.numbered(choice.rows), choice.notes
            records += [*first, {"event": "batch", "rows": rows, "reason": choice.reason}]
        if records:
            self.log.write(*records)
        self.warnings = notes

    def reason(self, row: int) -> str:
        """Say why a row was put to the user."""
        if row in self.log.held_out:
            return "This row was drawn at random to test the model, which never learns from it."
        found = (batch.reason for batch in reversed(self.log.replay.batches) if row in batch.rows)
        is_own_choice = any(answer.row == row and answer.volunteered for answer in self.log.answers)
        return "You chose this row yourself." if is_own_choice else next(found, "")

    def likeliest(self, row: int, count: int = 2) -> list[tuple[Any, float]]:
        """Return a row's likeliest classes, by the model that chose the latest batch."""
        latest = len(self.log.replay.batches) - 1
        labels = self._labels(sum(entry.batch < latest for entry in self.taught))
        shares = self._classifier.probabilities(labels, np.array([row]))[0]
        best = np.argsort(-shares, kind="stable")[:count]
        return [(labels.classes[c], float(shares[c])) for c in best if not np.isnan(shares[c])]

    def codes(self, step: int | None = None) -> Ints:
        """Return each pool row's class number, or UNLABELED, after so many answers."""
        is_hidden = self.rows.is_held_out | self.is_practice
        codes, numbers = np.where(is_hidden, UNLABELED, self.log.truth), self.log.class_numbers
        for entry in self.taught[:step]:
            if entry.label is not None:
                codes[entry.row] = numbers[entry.label]
        return codes

    def labels(self) -> pd.DataFrame:
        """Return the rows that were answered, oldest first, with their ``label``."""
        return self.rows.frame(*self._answered())

    @within_memory("Making the predictions")
    def predictions(self) -> pd.DataFrame:
        """Return every row with its label and what the model makes of it."""
        return self.rows.frame(*self._predicted())

    def downloads(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """Return, by name, the tables that carry the user's own lines and cells."""
        sheet = sheet_of(self.log.data)
        return {
            "labels": lambda: sheet.download(*self._answered()),
            "predictions": lambda: sheet.download(*self._predicted()),
        }

    def to_pipeline(self) -> Pipeline:
        """Return the learner fitted on every label so far, behind the encoder of raw rows."""
        self.embeddings.complete(self.log.settings)
        return self._classifier.to_pipeline(self._labels())

    @property
    def is_practice(self) -> bool:
        """Whether the data's own labels are hidden, and only measure the model."""
        return bool(self.log.settings["practice"])

    @cached_property
    def sample(self) -> Ints:
        """Some random rows of the pool, sorted."""
        return np.sort(np.random.default_rng(0).permutation(self.rows.pool)[:SAMPLE])

    @property
    def watched_test(self) -> Ints:
        """Where the test rows are among the watched rows."""
        return len(self.sample) + np.arange(len(self.log.test_rows))

    def predict_watched(self, step: int) -> Ints:
        """Return the class numbers of the sample and then the test rows, after so many answers."""
        watched = np.concatenate([self.sample, self.log.test_rows])
        return self._classifier.predict(self._labels(step), watched)

    def chances(self, step: int) -> Floats:
        """Return every row's probabilities. A learner that gives none counts as sure."""
        labels, rows = self._labels(step), np.arange(len(self.log.data))
        if np.isnan(chances := self._classifier.probabilities(labels)).any():
            return np.eye(len(labels.classes))[self._classifier.predict(labels, rows)]
        return chances

    def left_out(self) -> tuple[Ints, Floats]:
        """Return the labelled rows, and their probabilities from fits that lack their labels."""
        self.embeddings.complete(self.log.settings)
        return self._classifier.left_out(self._labels())

    def milestones(self) -> Sequence[int]:
        """Return the start, and the end of each finished batch."""
        ends = {entry.batch: step for step, entry in enumerate(self.taught, 1)}
        if self.waiting:
            ends.pop(len(self.log.replay.batches) - 1, None)
        return sorted({0, *ends.values()})

    def effort(self, step: int) -> tuple[float, float, float]:
        """Return the cost, the coverage and the hit rate after so many answers."""
        hits = [e.label is not None for e in self.taught[:step] if not e.volunteered]
        coverage = np.count_nonzero(self.codes(step) != UNLABELED) / self.n_pool
        return float(step), float(coverage), sum(hits) / len(hits) if hits else np.nan

    @property
    def _classifier(self) -> Classifier:
        log, meanings = self.log, self.embeddings.meanings(self.log.settings)
        key = meanings and meanings.key
        if self._built is None or self._built[0] != key:
            classifier = Classifier(log.data, log.test_rows, log.classes, *self._passed, meanings)
            self._built = key, classifier
        return self._built[1]

    def _labels(self, step: int | None = None) -> Labels:
        return Labels(self.codes(step), self.log.classes, self.log.settings["seed"])

    def _named(self, codes: Ints) -> Any:
        return np.array([*self.log.classes, None], dtype=object)[codes]

    def _answered(self) -> tuple[Ints, Record]:
        rows = np.array([answer.row for answer in self.log.answers], dtype=np.intp)
        labels = np.array([answer.label for answer in self.log.answers], dtype=object)
        return rows, {"label": labels}

    def _predicted(self) -> tuple[Ints, Record]:
        self.embeddings.complete(self.log.settings)
        rows, labels = np.arange(len(self.log.data)), self._labels()
        given = self._named(np.where(self.is_practice, UNLABELED, self.log.truth))
        source = np.where(pd.isna(given), np.array(None), "data")
        for answer in self.log.answers:
            if answer.label is not None:
                given[answer.row], source[answer.row] = answer.label, "asked"
        codes = self._classifier.predict(labels, rows)
        chances = self._classifier.probabilities(labels)
        columns = {"label": given, "source": source, "predicted": self._named(codes)}
        return rows, columns | probability_columns(self.log.classes, chances, codes)

    def _room(self, settings: Record) -> int:
        budget = settings["budget"]
        return len(self.log.data) if budget is None else max(int(budget) - self.n_labels, 0)

    def _is_open(self) -> Bools:
        is_open: Bools = self.codes(0) == UNLABELED
        is_open[self._answered()[0]] = False
        return is_open

    def _shown_to(self, strategy: Strategy) -> Any:
        """Return the labels as a strategy is to see them."""
        codes = self.codes()
        if not reads_labels(strategy, int(np.count_nonzero(codes != UNLABELED))):
            # It fills gaps, and a skipped row's gap would draw every later batch.
            codes = np.where(self._is_open(), UNLABELED, 0)
        return self._named(codes)

    def _usable_name(self, settings: Record) -> str:
        name: str = settings["strategy"]
        is_lost = name.startswith(_OWN) and name not in self._own_strategies
        return self.DEFAULTS["strategy"] if is_lost else name

    def _strategy(self, settings: Record) -> Strategy:
        name, rng = self._usable_name(settings), [settings["seed"], len(self.taught)]
        seed = int(np.random.default_rng(rng).integers(2**31))
        strategy = self._own_strategies.get(name, name)
        return as_strategy(strategy, learner=self._classifier.learner, random_state=seed)
