"""The learner of a `LabelingSession`: a person at the loop of `alviz.dual`."""

import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alviz._checks import Floats, Ints, check_int
from alviz._labels import UNLABELED
from alviz._limits import within_memory
from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus, own_vectorizer
from alviz.datasets._embeddings import Vectors
from alviz.dual._catalogue import MODELS, describe_model, make_model, restore_model
from alviz.dual._loop import Loop, Query
from alviz.dual._policy import DOCUMENT, SESSION_DEFAULTS, WORD, Policy
from alviz.dual._run import DualRun, record_run
from alviz.dual._simulate import Oracle, starting_words
from alviz.dual._split import Split
from alviz.dual._training import best_class
from alviz.labeling._answer_log import AnswerLog, held_out_rows
from alviz.labeling._classes import class_of, true_codes
from alviz.labeling._embeddings import SEMANTIC, Embeddings, wants_encoder
from alviz.labeling._journal import Record
from alviz.labeling._replay import Entry
from alviz.labeling._word_tables import (
    label_table,
    label_table_with_own_cells,
    prediction_columns,
    word_table,
)

_POLICY_NAMES = tuple(field.name for field in fields(Policy))


class _Built(NamedTuple):
    """A loop, and what it was built for."""

    loop: Loop
    split_key: Any
    model_key: Any
    common_words: frozenset[str]  # the vocabulary before any answer
    rare_words: frozenset[str]  # those that answers have added to it
    nodes: dict[int, int]  # of the training rows


class WordLearner:
    """Asks about the words and documents of a corpus."""

    KIND = "dual"
    DEFAULTS = vars(Policy()) | dict(SESSION_DEFAULTS)
    CHANGEABLE = ("classes", "model", "encoder", *_POLICY_NAMES)
    QUESTION_KINDS = (WORD, DOCUMENT)
    SORTS_CLASSES = True

    def __init__(self, log: AnswerLog, embeddings: Embeddings) -> None:
        self.log, self.embeddings = log, embeddings
        self._built: _Built | None = None
        self._earlier: _Built | None = None  # from before some rare word was labelled
        self._n_lines_in_loop = 0

    @property
    def corpus(self) -> Corpus:
        """The texts, split into words as they were when the journal was begun."""
        assert isinstance(self.log.data, Corpus)
        return self.log.data

    @property
    def vectors(self) -> Vectors | None:
        """The embeddings that the loop has, if any."""
        meanings = self.embeddings.meanings(self.log.settings)
        return None if meanings is None else meanings.vectors

    def defaults(self, given: Record) -> Record:
        """Return a new journal's settings, where the user has given none."""
        return self.DEFAULTS if given.get("encoder") else word_defaults(self.corpus)

    def check(self, given: Record, classes: list[Any]) -> Record:
        """Return those of the given settings that can change, as a journal holds them."""
        names = [name for name in _POLICY_NAMES if name in given]
        policy = Policy(**{name: given[name] for name in names})
        settings = {name: getattr(policy, name) for name in names}
        if "max_words" in given:
            settings["max_words"] = check_int(given["max_words"], "max_words", low=1)
        if "model" in given:
            settings["model"] = _described(given["model"], classes)
        return settings

    def fixed_settings(self, given: Record, truth: Ints) -> Record:
        """Return a new journal's settings that never change."""
        use_labels = given.get("use_labels", (truth == UNLABELED).any())
        if not isinstance(use_labels, bool | np.bool_):
            raise ValueError(f"use_labels must be True, False or None, not {use_labels!r}.")
        test_rows = held_out_rows(given, truth, None if use_labels else round(len(truth) / 4))
        start = []
        if count := given.get("n_starting_words", 0):
            split = self._make_split(given, test_rows, frozenset())
            known = starting_words(Oracle(), split, count)
            # They keep the data's own labels, which stay put when a class is renamed.
            spelt = {class_of(label, given): label for label in self.log.labels_in_data}
            start = [[split.text(node), spelt[given["classes"][c]]] for node, c in known.items()]
        return {"use_labels": bool(use_labels), "test_rows": test_rows, "starting_words": start}

    def prepare(self, settings: Record) -> None:
        """Get ready to work with these settings, or raise if they cannot work."""
        self._n_lines_in_loop = 0
        self._built = self._build(settings, self.log.entries)

    def cautions(self) -> Iterator[str]:
        """Say what in the journal cannot be used as it was."""
        labeled = (a.text for a in self.log.answers if a.kind == WORD and a.label is not None)
        if gone := [word for word in labeled if word not in self.split.columns]:
            yield (
                f"The journal labels {gone}, which the vocabulary no longer holds. "
                "The labels are kept, but unused."
            )

    def release(self) -> None:
        """Let go of whatever is large and can be computed again."""
        self._built = self._earlier = None
        self.embeddings.release()

    def next_query(self, kind: str | None) -> Query | None:
        """Return the next question, the same until something changes; None if none is left."""
        if (node := self.loop.ask(kind)) is None:
            return None
        split = self.split
        if node >= split.n_documents:
            return Query(WORD, split.text(node))
        return self.log.query(int(split.train_rows[node]))

    def is_asking(self, query: Query) -> bool:
        """Tell whether a question is the next of its kind."""
        return query == self.next_query(query.kind)

    def query_for(self, item: Any) -> Query:
        """Return the question about a word, or about the document at a position."""
        if isinstance(item, numbers.Integral):
            return self.log.query(check_int(item, "row", high=len(self.corpus) - 1))
        return Query(WORD, self.split.spelling(item))

    @property
    def taught(self) -> list[Entry]:
        """The answers that the model learns from, "don't know" included."""
        built = self._up_to_date()
        return [e for e in self.log.entries if _node(built, e.row, e.word) is not None]

    @property
    def model_key(self) -> Any:
        """What the model depends on, besides the answers."""
        built = self._up_to_date()
        return built.split_key, built.model_key

    @property
    def loop(self) -> Loop:
        """The loop, with the answers and settings in force."""
        return self._up_to_date().loop

    def loop_at(self, step: int) -> Loop:
        """Return a loop with the first answers, and the vocabulary that they alone give.

        A rare word changes the weights in the texts that hold it, but must not change the past.
        """
        built = self._up_to_date()
        entries = self.taught[:step] if built.rare_words else []
        rare_words = _words_in(entries) - built.common_words
        if rare_words == built.rare_words:
            return built.loop
        if self._earlier is None or self._earlier.rare_words != rare_words:
            self._earlier = None  # a large loop goes before the next is made
            self._earlier = self._build(self.log.settings, entries)
        return self._tell(self._earlier, entries)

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
        model, classes = self.log.settings["model"], self.log.settings["classes"]
        names = (n for n in MODELS if model.items() <= _described(n, classes).items())
        return next(names, None)

    def node(self, query: Query) -> int | None:
        """Return an item's node; None for a test row, or a word that no text holds any more."""
        return _node(self._up_to_date(), query.row, query.text)

    @within_memory("Making the history")
    def history(self) -> DualRun:
        """Return accuracy and cost after each answer now in force, test rows' answers aside."""
        loop, codes = self.loop, self.log.test_codes
        steps = range(len(loop.answers) + 1)
        if not (n_answered := np.count_nonzero((codes != UNLABELED) | self.log.is_test_unknown)):
            return record_run(loop, [np.nan for _ in steps])
        scores = (self.loop_at(step).test_scores(step) for step in steps)
        return record_run(loop, [np.sum(best_class(each) == codes) / n_answered for each in scores])

    @within_memory("Scoring the words")
    def words(self) -> pd.DataFrame:
        """Return every word with its label and score, the strongest first."""
        return word_table(self._final_loop(), self.log.answers)

    def labels(self) -> pd.DataFrame:
        """Return the answers, oldest first. ``row`` is a document's name in the user's index."""
        return label_table(self.corpus, self.log.answers)

    @within_memory("Making the predictions")
    def predictions(self) -> pd.DataFrame:
        """Return every document with its label and prediction, on the corpus's own index."""
        columns = {"text": self.corpus.texts} | self._prediction_columns()
        return pd.DataFrame(columns).set_axis(self.corpus.index.copy())

    def downloads(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """Return, by name, the tables that carry the user's own lines and cells."""
        return {
            "labels": lambda: label_table_with_own_cells(self.corpus, self.log.answers),
            "words": self.words,
            "predictions": lambda: sheet_of(self.corpus).download(
                np.arange(len(self.corpus)), self._prediction_columns()
            ),
        }

    def to_pipeline(self) -> Pipeline:
        """Return a fitted scikit-learn pipeline on raw text, which later answers leave alone."""
        return self._final_loop().pipeline()

    @property
    def is_practice(self) -> bool:
        """Whether the corpus's own labels are hidden, and only measure the model."""
        return not self.log.settings["use_labels"] and bool(self.log.labels_in_data)

    @property
    def watched_test(self) -> Ints:
        """Where the test rows are among the watched rows, which are all rows."""
        return self.log.test_rows

    def predict_watched(self, step: int) -> Ints:
        """Return every row's class number after so many answers."""
        return self.loop_at(step).predicted(step)

    def codes(self, step: int) -> Ints:
        """Return each training row's class number, or UNLABELED, after so many answers."""
        (nodes, told), split = self.loop.settled(step), self.split
        codes, is_document = np.full(len(self.corpus), UNLABELED), nodes < split.n_documents
        codes[split.train_rows[nodes[is_document]]] = told[is_document]
        return codes

    def chances(self, step: int) -> Floats:
        """Return every row's probabilities. A model that gives none counts as sure."""
        loop = self.loop_at(step)
        chances = loop.probabilities(step)
        return np.eye(len(self.log.classes))[loop.predicted(step)] if chances is None else chances

    def left_out(self) -> tuple[Ints, Floats]:
        """Return the labelled rows, and their probabilities from fits that lack their labels."""
        nodes, chances = self._final_loop().left_out()
        return self.split.train_rows[nodes], chances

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
        words = [entry for entry in self.taught[:step] if entry.word is not None]
        hits = [entry.label is not None for entry in words if not entry.volunteered]
        cost = len(words) * loop.policy.word_cost + (step - len(words)) * loop.policy.document_cost
        return cost, float(np.mean(covered > 0)), sum(hits) / len(hits) if hits else np.nan

    def _prediction_columns(self) -> Record:
        use_labels = self.log.settings["use_labels"]
        return prediction_columns(self._final_loop(), self.log.answers, use_labels)

    def _final_loop(self) -> Loop:
        """Return the loop with its embeddings, so that no result rests on words alone unawares."""
        self.embeddings.complete(self.log.settings)
        return self.loop

    def _model_key(self, settings: Record) -> Any:
        meanings = self.embeddings.meanings(settings)
        return settings["model"], meanings and meanings.key

    def _up_to_date(self) -> _Built:
        log, built = self.log, self._built
        if (
            built is None
            or self._n_lines_in_loop != len(log.lines)
            or built.model_key != self._model_key(log.settings)
        ):
            self._earlier = None
            self._built = built = self._build(log.settings, log.entries)
            self._tell(built, log.entries)
            self._n_lines_in_loop = len(log.lines)
        return built

    def _tell(self, built: _Built, entries: list[Entry]) -> Loop:
        numbers = self.log.class_numbers
        told = ((_node(built, e.row, e.word), numbers[e.label]) for e in entries)
        built.loop.answers = [(node, code) for node, code in told if node is not None]
        return built.loop

    def _build(self, settings: Record, entries: list[Entry]) -> _Built:
        """Return a loop for these settings and words, keeping what holds of the present one."""
        built, words, test_rows = self._built, _words_in(entries), self.log.test_rows
        split_key = settings["classes"], settings.get("renamed"), settings["max_words"]
        if built is None or built.split_key != split_key:
            built, split = None, self._make_split(settings, test_rows, frozenset())
            common, rare = frozenset(split.vocabulary), frozenset[str]()
        else:
            split, common, rare = built.loop.split, built.common_words, built.rare_words
        if words - common != rare:
            split = self._make_split(settings, test_rows, words)
        elif built is not None and built.model_key == self._model_key(settings):
            built.loop.policy = _policy(split, settings)
            return built
        model, policy = restore_model(settings["model"]), _policy(split, settings)
        encoder, vectors = self.embeddings.meanings(settings) or (None, None)
        if settings["model"]["type"] == SEMANTIC:
            model.set_params(encoder=encoder)
        start = _start(split, settings)
        loop = Loop(split, model, policy, start, skip_copies=True, vectors=vectors)
        nodes = {row: node for node, row in enumerate(split.train_rows.tolist())}
        return _Built(loop, split_key, self._model_key(settings), common, words - common, nodes)

    def _make_split(self, settings: Record, test_rows: Ints, words: frozenset[str]) -> Split:
        truth = true_codes(self.corpus.y, len(self.corpus), settings)
        classes, max_words = np.array(settings["classes"]), settings["max_words"]
        return Split(
            self.corpus, classes, test_rows, max_words, settings["seed"], words, truth=truth
        )


def word_defaults(corpus: Corpus) -> Record:
    """Return the settings of a new journal on a corpus, if the user gives none."""
    if own_vectorizer(corpus) is not None:
        return WordLearner.DEFAULTS | {"encoder": None}
    return WordLearner.DEFAULTS | ({} if wants_encoder(corpus) else {"model": "probit"})


def _words_in(entries: list[Entry]) -> frozenset[str]:
    """Return the words that the vocabulary must hold for these answers."""
    return frozenset(e.word for e in entries if e.word and (e.volunteered or e.label is not None))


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


def _described(model: Any, classes: list[Any]) -> Record:
    """Return the type and parameters of a model, given as a name or an instance."""
    return describe_model(make_model(model), np.array(classes))


def _policy(split: Split, settings: Record) -> Policy:
    """Return the policy in the settings."""
    if settings["word_scheme"] == "oracle" and (split.truth[split.train_rows] == UNLABELED).all():
        raise ValueError('word_scheme="oracle" needs a corpus with true labels. Use "certainty".')
    return Policy(**{name: settings[name] for name in _POLICY_NAMES})
