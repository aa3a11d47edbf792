"""A Gaussian belief about the word scores: its prior, and its update by each label."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import erfcx
from sklearn.utils.extmath import randomized_svd

from alviz._checks import Floats, Ints, Matrix
from alviz._limits import require_memory
from alviz._threads import one_blas_thread
from alviz.dual._graph import Graph, scale_rows
from alviz.dual._kernel import SpectralFilter
from alviz.papers.sindhwani2009 import inverse_root

WORD_NOISE, DOCUMENT_NOISE = 0.1, 0.3  # as shares of the mean prior variance of such nodes
_MAX_DIRECTIONS, _DIRECTION_BYTES = 2000, 160 * 2**20
_LABELS_AT_ONCE = 64
_MEANS_KEPT = 3


class LowRankKernel:
    """K_ww ≈ W Wᵀ + rest · I, and through Equation 2 a kernel over the documents too.

    K_ww = V diag((g(1 − σ) + g(1 + σ)) / 2) Vᵀ, where σ and V are X̃'s singular values and right
    singular vectors. Only the leading ones are found. All others share one value, that of their
    root mean square σ, so the result is exact if X̃ has no more than ``rank`` of them.

    In X̃ = D₁^−½ X D₂^−½, each word's degree is raised by ``smoothing`` times the mean degree.
    Otherwise a few documents that share some rare words would count as a leading topic.

    The first vector is close to √degree, which the pseudo-inverse drops. Here it gets the weight of
    the second. It raises or lowers every document's score at once, and so serves as an intercept.
    """

    def __init__(self, graph: Graph, g: SpectralFilter, rank: int, smoothing: float) -> None:
        self.graph, degrees = graph, graph.degree[graph.words]
        self.word_scale = inverse_root(degrees + (degrees > 0) * smoothing * degrees.mean())
        X = scale_rows(graph.X, inverse_root(graph.degree[graph.documents]))
        X.data *= self.word_scale[X.indices]
        self.documents: Matrix = X
        rank = min(rank, *X.shape)
        require_memory(
            4 * 8 * rank * graph.n_nodes,
            f"The kernel on {graph.n_words:,} words",
            "Keep fewer words, with max_words or your own vectoriser's max_features.",
        )
        with one_blas_thread():
            _, sigma, vectors = randomized_svd(X, rank, n_iter=4, random_state=0)
        self._sigma = sigma.clip(max=1)
        left_over = max(X.data @ X.data - sigma @ sigma, 0.0) if rank < min(X.shape) else 0.0
        self._rest_sigma = min(np.sqrt(left_over / max(graph.n_words - rank, 1)), self._sigma[-1])
        self.rest = float(g.even_odd(np.array([self._rest_sigma]))[0][0])
        with_intercept = np.append(self._sigma[1] if rank > 1 else 0.0, self._sigma[1:])
        self._excess = (g.even_odd(with_intercept)[0] - self.rest).clip(1e-12)
        self.W: Floats = np.ascontiguousarray(vectors.T * np.sqrt(self._excess))
        self.W[degrees == 0] = 0  # rounding must not score an unused word
        # A node's score is its row of this matrix times f_w.
        self.nodes: Matrix = sparse.vstack([X, sparse.eye_array(graph.n_words)], format="csr")

    def row(self, node: int) -> tuple[Ints, Floats]:
        """Return the words and the weights that make up a node's score."""
        entries = slice(self.nodes.indptr[node], self.nodes.indptr[node + 1])
        return self.nodes.indices[entries], self.nodes.data[entries]

    def times(self, vectors: Floats) -> Floats:
        """Return vectors · K_ww."""
        return (vectors @ self.W) @ self.W.T + self.rest * vectors

    def variances(self, rows: Matrix) -> Floats:
        """Return xᵀ K_ww x for each row x."""
        projected = rows @ self.W
        variances: Floats = np.einsum("ij,ij->i", projected, projected)
        variances += self.rest * np.asarray(rows.power(2).sum(axis=1))
        return variances

    @cached_property
    def diagonal(self) -> Floats:
        """The prior variance of every node's score."""
        return self.variances(self.nodes)

    @cached_property
    def mean_document(self) -> Floats:
        """The mean of the documents' rows."""
        return np.asarray(self.documents.mean(axis=0))

    def column(self, node: int) -> Floats:
        """Return one column of the kernel over all nodes."""
        return self.dot(np.eye(1, self.graph.n_nodes, node)[0])

    def dot(self, vector: Floats) -> Floats:
        """Return the kernel over all nodes times a vector."""
        product: Floats = self.nodes @ self.times(self.nodes.T @ vector)
        return product

    def design_terms(self, side: slice) -> tuple[Floats, Floats]:
        """Return K_jj and an estimate of ‖K_Ej‖², with E the documents, for one side's nodes."""
        rows = self.nodes[side]
        along = (rows @ self.W) ** 2 / self._excess  # squared length along each singular vector
        elsewhere = (rows.power(2).sum(axis=1) - along.sum(axis=1)).clip(0)
        leading = along @ (self._sigma * (self._excess + self.rest)) ** 2
        squared_norms = leading + elsewhere * (self._rest_sigma * self.rest) ** 2
        return self.diagonal[side].copy(), squared_norms


class Mean(NamedTuple):
    """The posterior mean after some labels: a row for each class, or one row for two classes."""

    n_labels: int
    words: Floats
    documents: Floats


class _History(NamedTuple):
    """The labels whose updates are stored, and the means that were last asked for."""

    nodes: Ints
    codes: Ints
    means: tuple[Mean, ...]


def surprise(lead: float) -> float:
    """Return φ(lead) / Φ(lead), in a form that cannot overflow."""
    return math.sqrt(2 / math.pi) / float(erfcx(-lead / math.sqrt(2)))


def intercept_freedom(n_documents: int, n_words: Ints) -> float:
    """Return how far the labelled documents may move all scores at once, from 0 to 1.

    An intercept that is free from the start lets a few doubtful labels tip every score one way.
    It is freed sooner if the classes have unequal numbers of words, which tip the scores too.
    """
    lopsidedness = 1 - (n_words.min() + 1) / (n_words.max() + 1)
    return float(min(max(n_documents / 100, lopsidedness), 1.0)) ** 2


class Posterior:
    """The mean m and the covariance P of f_w, given a sequence of labels.

    A label on a node with row x moves both along the one direction c = P x::

        m ← m + step · c        P ← P − shrinkage · c cᵀ

    Each label's direction, step and shrinkage are stored. A sequence that starts like the last
    one reuses them, so a new answer, an undo and a look back are all cheap. Once the room for
    directions is used up, further labels still move m, but leave P as it is.
    """

    def __init__(self, kernel: LowRankKernel, n_classes: int, word_strength: float) -> None:
        self.kernel, graph = kernel, kernel.graph
        word_variance = kernel.diagonal[graph.words].mean()
        self.word_noise = WORD_NOISE * word_variance
        self.document_noise = DOCUMENT_NOISE * (kernel.diagonal[graph.documents].mean() or 1.0)
        n_rows = n_classes if n_classes > 2 else 1
        targets = 2 * word_strength * math.sqrt(word_variance) * (np.eye(n_classes) - 1 / n_classes)
        self._word_targets = targets[:, -n_rows:]
        room = min(graph.n_nodes, _MAX_DIRECTIONS, _DIRECTION_BYTES // (8 * graph.n_words))
        self._directions = np.empty((room, graph.n_words))  # takes up memory only as it is filled
        self._shrinkages = np.zeros(graph.n_nodes)
        self._steps = np.zeros((graph.n_nodes, n_rows))
        self._prior_mean = Mean(
            0, np.zeros((n_rows, graph.n_words)), np.zeros((n_rows, graph.n_documents))
        )
        # It is only ever replaced as a whole, so an interrupted update leaves it true.
        self._history = _History(np.empty(0, np.intp), np.empty(0, np.intp), ())
        self._last_variances = b"", b"", kernel.diagonal[graph.documents]

    def mean(self, nodes: Ints, codes: Ints) -> Mean:
        """Return the mean after these labels, taken in this order."""
        history = self._history
        shared = min(len(nodes), len(history.nodes))
        differs = (nodes[:shared] != history.nodes[:shared]) | (
            codes[:shared] != history.codes[:shared]
        )
        if differs.any():
            shared = int(differs.argmax())
        mean = self._replay(shared)
        if shared < len(nodes):
            still_true = tuple(kept for kept in history.means if kept.n_labels <= shared)
            self._history = _History(nodes[:shared], codes[:shared], still_true)
            mean = self._moved(mean, len(nodes), self._learn(mean, nodes, codes))
            history = _History(nodes, codes, still_true)
        others = [kept for kept in history.means if kept is not mean]
        self._history = history._replace(means=(mean, *others)[:_MEANS_KEPT])
        return mean

    def from_words(self, nodes: Ints, codes: Ints) -> Floats:
        """Return the word scores as they would be if only the words had their labels."""
        kernel, is_word = self.kernel, nodes >= self.kernel.graph.n_documents
        columns = nodes[is_word] - kernel.graph.n_documents
        readings = kernel.W[columns] @ kernel.W[columns].T
        readings += (kernel.rest + self.word_noise) * np.eye(len(columns))
        pulls = np.zeros_like(self._prior_mean.words)
        pulls[:, columns] = np.linalg.solve(readings, self._word_targets[codes[is_word]]).T
        return kernel.times(pulls)

    def variances(self, rows: Matrix, nodes: Ints, codes: Ints) -> Floats:
        """Return xᵀ P x for each row x, after these labels."""
        n_labels = self.mean(nodes, codes).n_labels
        return self._shrunk(self.kernel.variances(rows), rows, 0, n_labels)

    def document_variances(self, nodes: Ints, codes: Ints) -> Floats:
        """Return the same for the graph's documents, going on from the last call if it can."""
        graph, n_labels = self.kernel.graph, self.mean(nodes, codes).n_labels
        last_nodes, last_codes, variances = self._last_variances
        if not (nodes.tobytes().startswith(last_nodes) and codes.tobytes().startswith(last_codes)):
            last_nodes, variances = b"", self.kernel.diagonal[graph.documents]
        n_known = len(last_nodes) // nodes.itemsize
        variances = self._shrunk(variances, self.kernel.documents, n_known, n_labels)
        self._last_variances = nodes.tobytes(), codes.tobytes(), variances
        return variances

    def covariances(self, candidates: list[int], nodes: Ints, codes: Ints) -> Floats:
        """Return P x for the row x of each candidate node, after these labels."""
        n_stored = min(self.mean(nodes, codes).n_labels, len(self._directions))
        return self._covariance_times([self.kernel.row(node) for node in candidates], n_stored)

    def _shrunk(self, variances: Floats, rows: Matrix, start: int, stop: int) -> Floats:
        """Return the rows' variances, less what the stored labels from start to stop explain."""
        for first in range(start, stored := min(stop, len(self._directions)), _LABELS_AT_ONCE):
            some = slice(first, min(first + _LABELS_AT_ONCE, stored))
            variances = variances - (rows @ self._directions[some].T) ** 2 @ self._shrinkages[some]
        return variances.clip(0)

    def _replay(self, n_labels: int) -> Mean:
        """Return the mean after so many of the stored labels."""
        start = self._prior_mean
        for kept in self._history.means:
            if start.n_labels < kept.n_labels <= n_labels:
                start = kept
        if start.n_labels == n_labels:
            return start
        room = len(self._directions)
        stored = slice(min(start.n_labels, room), min(n_labels, room))
        shift = self._steps[stored].T @ self._directions[stored]
        if n_labels > room:  # P no longer changes, so one product gives all these directions
            late = slice(max(start.n_labels, room), n_labels)
            pull = (self.kernel.nodes[self._history.nodes[late]].T @ self._steps[late]).T
            overlaps = pull @ self._directions.T * self._shrinkages[:room]
            shift += self.kernel.times(pull) - overlaps @ self._directions
        return self._moved(start, n_labels, start.words + shift)

    def _moved(self, start: Mean, n_labels: int, words: Floats) -> Mean:
        """Return the mean with these word scores, which follows from start by further labels."""
        X, last = self.kernel.documents, n_labels - 1
        if start.n_labels == last and last < len(self._directions):
            # One sparse product serves every class.
            shift = self._steps[last][:, None] * (X @ self._directions[last])
            return Mean(n_labels, words, start.documents + shift)
        return Mean(n_labels, words, np.ascontiguousarray((X @ words.T).T))

    def _learn(self, start: Mean, nodes: Ints, codes: Ints) -> Floats:
        """Store the updates for the labels that follow start, and return the word scores."""
        words, room = start.words, len(self._directions)
        for first in range(start.n_labels, len(nodes), _LABELS_AT_ONCE):
            block = slice(first, min(first + _LABELS_AT_ONCE, len(nodes)))
            rows = [self.kernel.row(node) for node in nodes[block].tolist()]
            directions = self._covariance_times(rows, min(first, room))
            steps, shrinkages = self._steps[block], self._shrinkages[block]
            for i, (columns, weights) in enumerate(rows):
                scores = words.take(columns, axis=1) @ weights
                if i:  # allow for the earlier labels of this block
                    overlaps = directions[:i].take(columns, axis=1) @ weights
                    directions[i] -= (overlaps * shrinkages[:i]) @ directions[:i]
                    scores += overlaps @ steps[:i]
                variance = max(float(directions[i].take(columns) @ weights), 0.0)
                is_word = nodes[first + i] >= self.kernel.graph.n_documents
                update = self._word_update if is_word else self._document_update
                steps[i], shrinkage = update(scores, variance, int(codes[first + i]))
                shrinkages[i] = shrinkage if first + i < room else 0.0
            self._directions[block] = directions[: max(room - first, 0)]
            words = words + steps.T @ directions
        return words

    def _covariance_times(self, rows: list[tuple[Ints, Floats]], n_labels: int) -> Floats:
        """Return P x for each sparse row x, with P as it is after so many labels."""
        W, earlier = self.kernel.W, self._directions[:n_labels]
        projected = np.array([weights @ W[columns] for columns, weights in rows])
        overlaps = np.array([earlier.take(columns, axis=1) @ weights for columns, weights in rows])
        products: Floats = projected @ W.T - (overlaps * self._shrinkages[:n_labels]) @ earlier
        for product, (columns, weights) in zip(products, rows, strict=True):
            product[columns] += self.kernel.rest * weights
        return products

    def _word_update(self, scores: Floats, variance: float, code: int) -> tuple[Floats, float]:
        """Observe the word's scores themselves, with Gaussian noise. This update is exact."""
        total = variance + self.word_noise
        return (self._word_targets[code] - scores) / total, 1 / total

    def _document_update(self, scores: Floats, variance: float, code: int) -> tuple[Floats, float]:
        """Observe only that the document's class beats its strongest rival, up to noise.

        The exact posterior is not Gaussian, so it is replaced by the Gaussian with the same mean
        and variance. A document that is already on the right side then changes almost nothing.
        With more than two classes, the class and its rival are treated as the two-class case is.
        """
        spread = math.sqrt(variance + self.document_noise)
        if len(scores) == 1:
            towards = np.array([2.0 * code - 1])
            lead = float(towards[0] * scores[0]) / spread
        else:
            rival = np.where(np.arange(len(scores)) == code, -np.inf, scores).argmax()
            towards = np.zeros(len(scores))
            towards[code], towards[rival] = 1, -1
            lead = float(scores[code] - scores[rival]) / (2 * spread)
        pull = surprise(lead)
        # The classes share P, and this label spoke of one of their C − 1 differences.
        shrinkage = pull * (lead + pull) / spread**2 / max(len(scores) - 1, 1)
        return towards * (pull / spread), shrinkage
