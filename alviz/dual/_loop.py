"""The one ask/tell loop, which a person and a simulated oracle both drive (section 3)."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from alviz._checks import Bools, Floats, Ints, Matrix
from alviz._labels import UNLABELED
from alviz._threads import one_blas_thread
from alviz.datasets._embeddings import Vectors
from alviz.dual._estimator import DualModel
from alviz.dual._policy import (
    DOCUMENT,
    WORD,
    WORD_WORTH,
    Policy,
    hit_rate,
    lead_of,
    next_class,
    prefers_document,
    worths,
)
from alviz.dual._probit import ProbitGRADS, ProbitScores
from alviz.dual._semantic import SemanticGRADS
from alviz.dual._split import Split, Stream
from alviz.dual._training import Learner, Scores, Training, best_class, margin, softmax_chances
from alviz.dual._variance import first_best

_FOLDS = 10


@dataclass(frozen=True)
class Query:
    """A question from the ``ask`` of a `LabelingSession` or a `BatchSession`.

    Attributes
    ----------
    kind : {"word", "document", "row"}
    text : str
        The word or the document. For a table's row it is the row's name.
    row : int or None
        The position of a document or a row in the data.
    held_out : bool
        Whether it is a test row, whose label only measures the model.
    """

    kind: str
    text: str
    row: int | None = None
    held_out: bool = False


@dataclass(frozen=True)
class Answer(Query):
    """A `Query` with its answer.

    Attributes
    ----------
    label : class or None
        None is "don't know".
    volunteered : bool
        Whether the word or row was labelled unasked.
    """

    label: Any = None
    volunteered: bool = False


class Loop:
    """The labels so far, the model they give, and the next question.

    Both are functions of ``start``, ``answers``, ``policy`` and the split's seed alone. So asking
    twice gives the same question, and undoing or resuming needs nothing but the list of answers.
    With ``skip_copies``, a copy of a labelled document is asked about only when all else has been.
    ``vectors`` are every row's embeddings, for a `SemanticGRADS`, which otherwise makes them now.
    """

    _learn: Learner
    _test_features: Any

    def __init__(
        self,
        split: Split,
        model: DualModel,
        policy: Policy,
        start: Mapping[int, int],
        *,
        skip_copies: bool = False,
        vectors: Vectors | None = None,
    ) -> None:
        self.split, self.model, self.policy = split, model, policy
        given = list(start)
        order = model._learning_order(np.array(given, dtype=np.intp), split.n_documents)
        # Each node's class number, given free of cost.
        self.start = {given[i]: start[given[i]] for i in order}
        self._skip_copies = skip_copies
        self.answers: list[tuple[int, int]] = []  # (node, class number or UNLABELED)
        self.view = split.view(model._weighting)
        self.graph = self.view.training.graph
        if isinstance(model, SemanticGRADS):
            self._learn, self._test_features = model._learner_on(split, vectors)
        else:
            self._learn = model._learner(self.view.training, split.classes)
            self._test_features = model._features(self.view.test)
        self._document_scales = model._document_scales(self.view.training)
        self._coins = split.rng(Stream.COINS).random(self.graph.n_nodes)
        self._settled: tuple[list[tuple[int, int]], Ints, Ints] | None = None
        self._latest: tuple[bytes, Scores] | None = None

    def kind(self, node: int) -> str:
        """Return "document" or "word"."""
        return DOCUMENT if node < self.graph.n_documents else WORD

    def tell(self, node: int, code: int) -> None:
        """Record an answer; UNLABELED is "don't know", which adds no label."""
        self.answers.append((node, code))

    def settled(self, n_answers: int | None = None) -> tuple[Ints, Ints]:
        """Return every node that is not to be asked about again, and its answer."""
        answers = self.answers[:n_answers]
        if self._settled is None or self._settled[0] != answers:  # each query asks twice
            told = self.start | dict(answers)
            nodes, codes = (np.fromiter(part, np.intp, len(told)) for part in (told, told.values()))
            self._settled = answers, nodes, codes
        return self._settled[1:]

    def scores(self, n_answers: int | None = None) -> Scores:
        """Return the model's fit to the first n_answers answers, by default to all."""
        return self._fit(*self.settled(n_answers))

    def _fit(self, nodes: Ints, codes: Ints) -> Scores:
        nodes, codes = nodes[codes != UNLABELED], codes[codes != UNLABELED]
        labels = nodes.tobytes() + codes.tobytes()
        if self._latest is None or self._latest[0] != labels:
            with one_blas_thread():
                self._latest = labels, self._learn(nodes, codes)
        return self._latest[1]

    def test_scores(self, n_answers: int | None = None) -> Floats:
        """Return the out-of-sample scores of the test rows."""
        return self.scores(n_answers).decide(self._test_features)

    def row_scores(self, n_answers: int | None = None) -> Floats:
        """Return all rows' scores, in the corpus's order, as the fitted model gives them."""
        split, fit = self.split, self.scores(n_answers)
        scores = np.empty((len(fit.words), len(split.corpus)))
        scores[:, split.test_rows] = fit.decide(self._test_features)
        scores[:, split.train_rows] = (
            fit.decide(self._training_features) if self.model._is_transductive else fit.documents
        )
        return scores

    def predicted(self, n_answers: int | None = None) -> Ints:
        """Return all rows' class numbers, in the corpus's order."""
        return best_class(self.row_scores(n_answers))

    def probabilities(self, n_answers: int | None = None) -> Floats | None:
        """Return each class's probability for all rows, or None if the model gives none."""
        if isinstance(self.model, SemanticGRADS):
            return softmax_chances(self.row_scores(n_answers))
        if not isinstance(self.model, ProbitGRADS):
            return None
        split, fit = self.split, self.scores(n_answers)
        chances = np.empty((len(split.corpus), len(split.classes)))
        chances[split.train_rows] = self.model._chances(fit, self._training_features, is_pool=True)
        chances[split.test_rows] = self.model._chances(fit, self._test_features)
        return chances

    def left_out(self) -> tuple[Ints, Floats]:
        """Return the labelled documents, and the classes' chances as if each had no label.

        A tenth of them is left out at a time. If the model gives no probabilities, the softmax
        of its scores stands in, which serves to rank the documents.
        """
        nodes, codes = self.settled()
        nodes, codes = nodes[codes != UNLABELED], codes[codes != UNLABELED]
        documents = np.sort(nodes[nodes < self.graph.n_documents])
        chances = np.empty((len(documents), len(self.split.classes)))
        for fold in range(min(_FOLDS, len(documents))):
            rows = documents[fold::_FOLDS]
            kept = ~np.isin(nodes, rows)
            with one_blas_thread():
                fit = self._learn(nodes[kept], codes[kept])
            if isinstance(self.model, ProbitGRADS):
                chances[fold::_FOLDS] = self.model._chances(fit, self._training_features[rows])
            else:
                chances[fold::_FOLDS] = softmax_chances(fit.documents[:, rows])
        return documents, chances

    def explain(self, text: str) -> tuple[int, list[tuple[str, float]], float]:
        """Return a text's class number, each word's part in its score, largest first, and the rest.

        The score is the second class's if there are two, and otherwise the predicted class's.
        The rest is the intercept, and for a `SemanticGRADS` also what the text means as a whole.
        """
        X, model = sparse.csr_array(self.view.vectorizer.transform([text])), self.fitted_model()
        scores = model._decide([text] if isinstance(model, SemanticGRADS) else X)
        code, words = int(best_class(scores)[0]), self.features(X)
        side = code if len(scores) > 1 else 0
        sizes = self.scores().weights[side, words.indices] * words.data
        order = np.argsort(-np.abs(sizes), kind="stable")
        parts = [(self.split.vocabulary[words.indices[i]], float(sizes[i])) for i in order]
        return code, parts, float(scores[side, 0] - sizes.sum())

    def features(self, X: Matrix) -> Matrix:
        """Return vectorised documents in the form that `Scores.decide` takes."""
        return self.model._features(X)

    def fitted_model(self) -> DualModel:
        """Return a fitted copy of the model, which later answers leave alone."""
        model: DualModel = clone(self.model)
        training, classes = Training(self.view.training.X), self.split.classes.copy()
        if isinstance(model, SemanticGRADS):
            model._reading_with(deepcopy(self.view.vectorizer))
        return model._adopt(training, classes, self.scores())

    def pipeline(self) -> Pipeline:
        """Return a fitted scikit-learn pipeline on raw text, which later answers leave alone."""
        model = self.fitted_model()
        if isinstance(model, SemanticGRADS):
            return Pipeline([("model", model)])
        return Pipeline([("vectorizer", deepcopy(self.view.vectorizer)), ("model", model)])

    def accuracy(self) -> float:
        """Return the accuracy on those test rows that have a true label."""
        return accuracy(best_class(self.test_scores()), self.split.truth[self.split.test_rows])

    def ask(self, kind: str | None = None) -> int | None:
        """Return the node to ask about next, or None if none (of that kind) is left."""
        nodes, codes = self.settled()
        is_open = np.ones(self.graph.n_nodes, dtype=bool)
        is_open[nodes] = False
        # When one side has run out, the other carries on.
        for pool in (
            is_open & self._promising(nodes if self._skip_copies else nodes[codes == UNLABELED]),
            is_open,
        ):
            kinds = [k for k in ([kind] if kind else (DOCUMENT, WORD)) if pool[self._side(k)].any()]
            if len(kinds) == 2:
                return self._document_or_word(pool, nodes, codes)
            if kinds:
                return self._candidate(kinds[0], pool, nodes, codes)
        return None

    def _side(self, kind: str) -> slice:
        return self.graph.words if kind == WORD else self.graph.documents

    def _promising(self, not_to_repeat: Ints) -> Bools:
        """Mark the nodes that can teach something; the others are asked about last.

        Uncertainty sampling would start with the empty documents and unused words, which score 0,
        and would follow a "don't know" with every copy of that document.
        """
        graph = self.graph
        promising: Bools = graph.degree > 0
        if len(rows := not_to_repeat[not_to_repeat < graph.n_documents]):
            is_new = np.ones(graph.n_documents, dtype=bool)
            is_new[graph.first_copy[rows]] = False
            promising[graph.documents] &= is_new[graph.first_copy]
        return promising

    def _document_or_word(self, pool: Bools, nodes: Ints, codes: Ints) -> int:
        if not isinstance(self.policy.interleave, str):
            coin = self._coins[len(self.answers) % len(self._coins)]
            is_document = bool(coin < self.policy.interleave)
        elif not self.model._learns_from_words:
            is_document = True
        elif isinstance(self.model, ProbitGRADS):
            return self._better_buy(pool, nodes, codes)
        else:
            is_document = prefers_document(1.0, WORD_WORTH, self._hit_rate(), self.policy)
        return self._candidate(DOCUMENT if is_document else WORD, pool, nodes, codes)

    def _better_buy(self, pool: Bools, nodes: Ints, codes: Ints) -> int:
        """Weigh the document that its scheme would ask about against the word that its would."""
        document, word = (self._candidate(kind, pool, nodes, codes) for kind in (DOCUMENT, WORD))
        fit = self._fit(nodes, codes)
        assert isinstance(fit, ProbitScores)
        assert fit.posterior is not None
        with one_blas_thread():
            both = worths(fit.posterior, fit.nodes, fit.codes, document, word)
        return document if prefers_document(*both, self._hit_rate(), self.policy) else word

    def _hit_rate(self) -> float:
        nodes, codes = np.array(self.answers, dtype=np.intp).reshape(-1, 2).T
        return hit_rate(nodes >= self.graph.n_documents, codes != UNLABELED)

    def _candidate(self, kind: str, pool: Bools, nodes: Ints, codes: Ints) -> int:
        side = self._side(kind)
        return int(side.start) + self._pick(kind, side, pool[side], nodes, codes)

    def _pick(self, kind: str, side: slice, allowed: Bools, nodes: Ints, codes: Ints) -> int:
        scheme = self.policy.word_scheme if kind == WORD else self.policy.document_scheme
        if scheme in ("certainty", "turns", "uncertainty") and self._must_explore(nodes, codes):
            scheme = "variance" if self.model._learns_from_words else "random"
        if scheme == "variance":
            with one_blas_thread():
                return self.model._design(self.view.training, side).first(allowed)
        if scheme == "random":
            return first_best(self._random_utilities[side], allowed)
        if scheme == "oracle":
            return int(self.split.words_by_gain[allowed[self.split.words_by_gain].argmax()])
        scores = self._fit(nodes, codes)
        if kind == DOCUMENT:
            return first_best(-margin(scores.documents) * self._document_scales, allowed)
        if scheme == "turns":
            return first_best(lead_of(scores.words, self._class_in_turn()), allowed)
        certainty = margin(scores.words)
        return first_best(certainty if scheme == "certainty" else -certainty, allowed)

    def _class_in_turn(self) -> int:
        start, answers = (
            [code for node, code in labels if node >= self.graph.n_documents]
            for labels in (self.start.items(), self.answers)
        )
        return next_class(start, answers, len(self.split.classes))

    def _must_explore(self, nodes: Ints, codes: Ints) -> bool:
        """Tell whether too few classes have a label for the model's scores to guide us."""
        if not self.model._learns_from_words:
            codes = codes[nodes < self.graph.n_documents]
        n_seen = np.count_nonzero(np.bincount(codes[codes != UNLABELED]))
        # A class may never turn up, so once two have, look for the rest only half the time.
        return bool(n_seen < 2 or (n_seen < len(self.split.classes) and len(self.answers) % 2))

    @cached_property
    def _training_features(self) -> Matrix:
        return self.features(self.view.training.X)

    @cached_property
    def _random_utilities(self) -> Floats:
        return self.split.rng(Stream.ORDER).random(self.graph.n_nodes)


def accuracy(predicted: Ints, truth: Ints) -> float:
    """Return the share of right predictions among the rows with a label; NaN if there is none."""
    n_labeled = np.count_nonzero(truth != UNLABELED)
    return float(np.count_nonzero(predicted == truth) / n_labeled) if n_labeled else np.nan
