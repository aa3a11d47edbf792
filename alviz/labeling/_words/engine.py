"""The working part of a `LabelingSession`: a person at the loop of `alviz.dual`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alviz._checks import Ints
from alviz._labels import UNLABELED
from alviz.datasets._corpus import Corpus
from alviz.dual._catalogue import MODEL_NAMES, restore_model
from alviz.dual._loop import Loop, Query, accuracy
from alviz.dual._policy import DOCUMENT, SESSION_DEFAULTS, WORD, Policy
from alviz.dual._run import DualRun, record_run
from alviz.dual._simulate import Oracle, starting_words
from alviz.dual._split import Split
from alviz.dual._training import best_class
from alviz.labeling._classes import class_of, true_codes
from alviz.labeling._engine import Engine
from alviz.labeling._log import Entry
from alviz.labeling._storage.journal import Record
from alviz.labeling._words import frames
from alviz.labeling._words.settings import (
    POLICY_NAMES,
    checked_settings,
    described,
    held_out_rows,
    make_policy,
    with_prior_reordered,
)


class _Built(NamedTuple):
    """A loop, and what it was built for."""

    loop: Loop
    split_key: Any
    model_key: Any
    words: frozenset[str]  # those that the split was asked to admit
    nodes: dict[int, int]  # of the training rows


class WordEngine(Engine):
    """Asks about the words and documents of a corpus."""

    KIND = "dual"
    DEFAULTS = vars(Policy()) | dict(SESSION_DEFAULTS)
    CHANGEABLE = ("classes", "model", *POLICY_NAMES)
    QUESTION_KINDS = (WORD, DOCUMENT)
    SORTS_CLASSES = True

    data: Corpus
    _built: _Built | None = None
    _n_lines_in_loop = 0

    @property
    def loop(self) -> Loop:
        """The loop, with the answers and settings in force."""
        return self._up_to_date().loop

    @property
    def split(self) -> Split:
        """The loop's division of the corpus, with its vocabulary."""
        return self.loop.split

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The words that the model knows."""
        return self.split.vocabulary

    @property
    def model_name(self) -> str | None:
        """The model's name, or None if it has settings of the user's own."""
        model, classes = self.settings["model"], self.settings["classes"]
        return next((name for name in MODEL_NAMES if described(name, classes) == model), None)

    def node(self, query: Query) -> int | None:
        """Return an item's node; None for a test row, or a word that no text holds any more."""
        return _node(self._up_to_date(), query.row, query.text)

    def history(self) -> DualRun:
        """Return accuracy and cost after each answer now in force, test rows' answers aside."""
        loop, codes = self.loop, self.test_codes()
        steps = range(len(loop.answers) + 1)
        if (codes == UNLABELED).all():
            return record_run(loop, [np.nan for _ in steps])
        return record_run(loop, [accuracy(best_class(loop.test_scores(s)), codes) for s in steps])

    def words(self) -> pd.DataFrame:
        """Return every word with its label and score, the strongest first."""
        return frames.words(self.loop, self.answers)

    def labels(self) -> pd.DataFrame:
        """Return the answers, oldest first. ``row`` is a document's name in the user's index."""
        return frames.labels(self.data, self.answers)

    def predictions(self) -> pd.DataFrame:
        """Return every document with its label and prediction, on the corpus's own index."""
        columns = {"text": self.data.texts} | self._prediction_columns()
        return pd.DataFrame(columns).set_axis(self.data.index.copy())

    def downloads(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """Return, by name, the tables that carry the user's own lines and cells."""
        return {
            "labels": lambda: frames.labels_with_own_cells(self.data, self.answers),
            "words": self.words,
            "predictions": lambda: self._download(
                range(len(self.data)), self._prediction_columns()
            ),
        }

    def to_pipeline(self) -> Pipeline:
        """Return a fitted scikit-learn pipeline on raw text, which later answers leave alone."""
        loop = self.loop
        vectorizer = deepcopy(loop.view.vectorizer)
        return Pipeline([("vectorizer", vectorizer), ("model", loop.fitted_model())])

    @property
    def is_practice(self) -> bool:
        """Whether the corpus's own labels are hidden, and only measure the model."""
        return not self.settings["use_labels"] and bool(self._labels_in_data)

    @property
    def watched(self) -> Ints:
        """Every row."""
        return np.arange(len(self.data))

    @property
    def watched_test(self) -> Ints:
        """The test rows."""
        return self.test_rows

    def predict_watched(self, step: int) -> Ints:
        """Return every row's class number after so many answers."""
        return self.loop.predicted(step)

    def milestones(self) -> Sequence[int]:
        """Return every step."""
        return range(len(self.loop.answers) + 1)

    def effort(self, step: int) -> tuple[float, float, float]:
        """Return the cost, the coverage and the hit rate after so many answers."""
        loop, n_documents = self.loop, self.split.n_documents
        nodes, codes = loop.settled(step)
        is_labeled = np.zeros(loop.graph.n_nodes)
        is_labeled[nodes] = codes != UNLABELED
        covered = is_labeled[:n_documents] + loop.view.training.X @ is_labeled[n_documents:]
        words = [entry for entry in self.fits.taught[:step] if entry.word is not None]
        hits = [entry.label is not None for entry in words if not entry.volunteered]
        cost = len(words) * loop.policy.word_cost + (step - len(words)) * loop.policy.document_cost
        return cost, float(np.mean(covered > 0)), sum(hits) / len(hits) if hits else np.nan

    def _prediction_columns(self) -> Record:
        return frames.prediction_columns(self.loop, self.answers, self.settings["use_labels"])

    def _next(self, kind: str | None) -> Query | None:
        if (node := self.loop.ask(kind)) is None:
            return None
        split = self.split
        is_word = node >= split.n_documents
        return Query(WORD, split.text(node)) if is_word else self.query(int(split.train_rows[node]))

    def _is_current(self, query: Query) -> bool:
        return query == self._next(query.kind)

    def _word_query(self, word: Any) -> Query:
        return Query(WORD, self.split.spelling(word))

    def _taught(self) -> list[Entry]:
        built = self._up_to_date()
        return [e for e in self._now().entries if _node(built, e.row, e.word) is not None]

    def _model_key(self) -> Any:
        built = self._up_to_date()
        return built.split_key, built.model_key, len(built.loop.split.vocabulary)

    def _checked_settings(self, given: Record, classes: list[Any]) -> Record:
        return checked_settings(given, classes)

    def _change_settings(self, changes: Record, **more: Any) -> None:
        if "rename" in more:
            changes |= with_prior_reordered(self.settings, changes["classes"], *more["rename"])
        super()._change_settings(changes, **more)

    def _fresh_settings(self, given: Record, truth: Ints, seed: int) -> Record:
        use_labels = given.get("use_labels", (truth == UNLABELED).any())
        if not isinstance(use_labels, bool | np.bool_):
            raise ValueError(f"use_labels must be True, False or None, not {use_labels!r}.")
        test_rows = held_out_rows(given.get("test_size"), truth, bool(use_labels), seed)
        start = []
        if count := given.get("n_starting_words", 0):
            split = self._make_split(given | {"seed": seed}, test_rows, frozenset())
            known = starting_words(Oracle(), split, count)
            # They keep the data's own labels, which stay put when a class is renamed.
            spelt = {class_of(label, given): label for label in self._labels_in_data}
            start = [[split.text(node), spelt[given["classes"][c]]] for node, c in known.items()]
        return {"use_labels": bool(use_labels), "test_rows": test_rows, "starting_words": start}

    def _ignored(self, given: Record) -> list[str]:
        stored = self.settings["use_labels"]
        return super()._ignored(given) + ["use_labels"] * (
            given.get("use_labels", stored) != stored
        )

    def _note_opening(self) -> None:
        labeled = (a.text for a in self.answers if a.kind == WORD and a.label is not None)
        if gone := [word for word in labeled if word not in self.split.columns]:
            self._caution(
                f"The journal labels {gone}, which the vocabulary no longer holds. "
                "The labels are kept, but unused."
            )

    def _release(self) -> None:
        self._built = None

    def _prepare(self, settings: Record) -> None:
        self._n_lines_in_loop = 0
        self._built = self._build(settings)

    def _up_to_date(self) -> _Built:
        log, built = self.log, self._built
        if built is None or self._n_lines_in_loop != log.n_lines:
            self._built = built = self._build(log.settings)
            numbers = self._class_numbers()
            told = ((_node(built, e.row, e.word), numbers[e.label]) for e in self._now().entries)
            built.loop.answers = [(node, code) for node, code in told if node is not None]
            self._n_lines_in_loop = log.n_lines
        return built

    def _build(self, settings: Record) -> _Built:
        """Return a loop for these settings, keeping as much of the present one as still holds."""
        built, words = self._built, frozenset(self.log.words)
        split_key = settings["classes"], settings.get("renamed"), settings["max_words"]
        if (
            built is None
            or built.split_key != split_key
            or any(word not in built.loop.split.columns for word in words - built.words)
        ):
            split = self._make_split(settings, self.test_rows, words)
        elif built.model_key != settings["model"]:
            split, words = built.loop.split, built.words
        else:
            built.loop.policy = make_policy(built.loop.split, settings)
            return built
        model, policy = restore_model(settings["model"]), make_policy(split, settings)
        loop = Loop(split, model, policy, _start(split, settings), skip_copies=True)
        nodes = {row: node for node, row in enumerate(split.train_rows.tolist())}
        return _Built(loop, split_key, settings["model"], words, nodes)

    def _make_split(self, settings: Record, test_rows: Ints, words: frozenset[str]) -> Split:
        truth = true_codes(self.data.y, len(self.data), settings)
        classes, max_words = np.array(settings["classes"]), settings["max_words"]
        return Split(self.data, classes, test_rows, max_words, settings["seed"], words, truth=truth)


def _node(built: _Built, row: int | None, word: str | None) -> int | None:
    if row is not None:
        return built.nodes.get(row)
    split = built.loop.split
    column = split.columns.get(word or "")
    return None if column is None else split.n_documents + column


def _start(split: Split, settings: Record) -> dict[int, int]:
    """Return the labels that are given free of cost, by node."""
    codes = split.truth[split.train_rows].tolist() if settings["use_labels"] else []
    start = {node: code for node, code in enumerate(codes) if code != UNLABELED}
    for word, label in settings["starting_words"]:
        if word in split.columns and (found := class_of(label, settings)) is not None:
            start[split.n_documents + split.columns[word]] = settings["classes"].index(found)
    return start
