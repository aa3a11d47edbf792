"""GRADS: graph-based dual supervision (Sindhwani, Melville and Lawrence 2009, section 2.1)."""

import warnings
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from alviz._checks import Floats, Ints, Matrix, check_choice, check_int, check_number
from alviz._limits import require_memory
from alviz.dual._class_prior import (
    MIN_DOCUMENTS_TO_ESTIMATE,
    check_prior,
    estimate_shares,
    move_thresholds,
)
from alviz.dual._estimator import DualModel
from alviz.dual._graph import scale_rows
from alviz.dual._kernel import GraphKernel, SpectralFilter
from alviz.dual._solve import Solver
from alviz.dual._training import Learner, Scores, Training, targets
from alviz.dual._variance import VarianceRanking
from alviz.papers.sindhwani2009 import inverse_root, label_costs


class GRADS(DualModel):
    """Spread labels over the bipartite graph of documents and words.

    Solves the paper's Equation 1 in its kernel form. With K the pseudo-inverse of L̃ᵖ, t = ±1 on
    the labelled nodes S, and l_y labelled documents and l_z labelled words::

        α = (K_SS + μ · diag(l_y for documents, l_z for words))⁻¹ t        f = K_·S α = (f_d, f_w)

    An unseen document scores f_wᵀ D₂^−½ x / √(Σ x) (Equation 2). More than two classes are
    learnt one against the rest, on the one kernel. The defaults are the paper's plain model.

    Parameters
    ----------
    p : int, default=5
        Power of the Laplacian. Larger values lean on the corpus's strongest topics.
    mu : float, default=0.01
        Regularisation μ.
    class_prior : None, "estimate", mapping or sequence, default=None
        Share of each class among the documents. If given or estimated, the decision threshold is
        that quantile of the scores in place of 0, which fails on imbalanced classes.
        The estimate rests on labelled documents, and is not made for fewer than 50 documents.
    min_gap : float, default=0.0
        Raise the non-null eigenvalues of L̃ to at least this, with a warning if any is lower.
        0.3 stops a nearly detached cluster, such as documents in another language, taking over.
    document_weight : float, default=1.0
        A labelled document's target is ± this. Below 1, the first few documents disturb a model
        built from words less.
    form : {"pseudo-inverse", "ridge"}, default="pseudo-inverse"
        "ridge" takes K = (L̃ᵖ + 10⁻⁸ I)⁻¹ literally, without equation 1's constraint that the
        scores sum to 0. It is there to show why that fails.
    solver : {"auto", "dense", "sparse"}, default="auto"
        "auto" is dense unless there are more than 2,000 documents and more than 2,000 words.
    missing_label : optional
        A value that means unlabelled, besides None and NaN; 0 for the paper's convention.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    document_scores_ : ndarray of shape (n_documents,) or (n_documents, n_classes)
        f_d, less the threshold if there is a class prior. Positive means ``classes_[1]``.
    word_scores_ : ndarray of shape (n_words,) or (n_words, n_classes)
        f_w.
    transduction_ : ndarray of shape (n_documents,)
        The class of each document in the graph: the paper's "in", where `predict` is "out".
    solver_ : {"dense", "sparse"}
        The path that was taken.
    """

    _is_transductive: ClassVar[bool] = True

    def __init__(
        self,
        p: int = 5,
        mu: float = 0.01,
        *,
        class_prior: Any = None,
        min_gap: float = 0.0,
        document_weight: float = 1.0,
        form: str = "pseudo-inverse",
        solver: str = "auto",
        missing_label: Any = None,
    ) -> None:
        self.p = p
        self.mu = mu
        self.class_prior = class_prior
        self.min_gap = min_gap
        self.document_weight = document_weight
        self.form = form
        self.solver = solver
        self.missing_label = missing_label

    def _design_settings(self) -> tuple[SpectralFilter, str, float]:
        g = SpectralFilter(
            check_int(self.p, "p", low=1),
            check_number(self.min_gap, "min_gap", high=1),
            check_choice(self.form, "form", ("pseudo-inverse", "ridge")) == "ridge",
        )
        solver = check_choice(self.solver, "solver", ("auto", "dense", "sparse"))
        return g, solver, check_number(self.mu, "mu", strict=True)

    def _learner(self, training: Training, classes: Any) -> Learner:
        g, solver_name, mu = self._design_settings()
        prior = check_prior(self.class_prior, classes)
        document_weight = check_number(self.document_weight, "document_weight", strict=True)
        if isinstance(prior, str) and training.graph.n_documents < MIN_DOCUMENTS_TO_ESTIMATE:
            prior = None
        graph, solver = training.graph, Solver(training.kernel(g, solver_name))
        word_scale = inverse_root(graph.degree[graph.words])
        features = None if prior is None else self._features(training.X)

        def learn(nodes: Ints, codes: Ints) -> Scores:
            is_document = nodes < graph.n_documents
            ridge = mu / label_costs(is_document)
            t = targets(codes, len(classes)) * np.where(is_document, document_weight, 1)
            alpha, f = solver.solve(nodes, t, ridge)
            f_d, f_w = f[:, graph.documents], f[:, graph.words]
            scores = Scores(f_d, f_w, f_w * word_scale, np.zeros(len(f)))
            if prior is None:
                return scores
            if not isinstance(prior, str):
                return move_thresholds(scores, features, prior[-len(f) :])
            pool, rows = f_d.copy(), nodes[is_document]
            pool[:, rows] = solver.leave_one_out(alpha, t, ridge)[:, is_document]
            has_words = graph.degree[graph.documents] > 0
            shares = estimate_shares(pool[:, has_words], pool[:, rows], t[:, is_document], prior)
            return move_thresholds(scores, features, shares)

        return learn

    def _features(self, X: Matrix) -> Matrix:
        return scale_rows(X, inverse_root(X.sum(axis=1)))

    def _design(self, training: Training, side: slice) -> VarianceRanking:
        return training.ranking(kernel_of(self, training), self._design_settings()[2], side)

    def _after_fit(self) -> None:
        gap = self._kernel().spectral_gap() if self.min_gap else 1.0
        if gap < self.min_gap:
            warnings.warn(
                f"The graph's spectral gap is {gap:.2g}, and was raised to min_gap={self.min_gap}. "
                "Some documents share few words with the rest: another language, or copies.",
                stacklevel=3,
            )

    def _kernel(self) -> GraphKernel:
        check_is_fitted(self)
        return kernel_of(self, self._training)

    @property
    def solver_(self) -> str:
        """The path that was taken, "dense" or "sparse"."""
        return "dense" if self._kernel().dense else "sparse"

    def kernel_matrix(self, rows: Any = None, columns: Any = None) -> Floats:
        """Return part of K, for use in any kernel model, such as ``SVC(kernel="precomputed")``.

        ``rows`` and ``columns`` list nodes in the order wanted; all by default. Document i is node
        i, and word j is node ``n_documents + j``. The time taken grows with the number of columns.
        """
        kernel = self._kernel()
        rows = _check_nodes(rows, "rows", kernel.graph.n_nodes)
        columns = _check_nodes(columns, "columns", kernel.graph.n_nodes)
        require_memory(
            8 * len(rows) * len(columns), "This kernel matrix", "Ask for fewer rows or columns."
        )
        return kernel.block(rows, columns)

    def semantic_map(self, n_components: int | None = None) -> tuple[Floats, Floats]:
        """Place documents and words in one space, where K(i, j) = φ(i) · φ(j).

        It returns two arrays, with a row for each document and for each word. They have only the
        ``n_components`` leading coordinates, by default all n_documents + n_words.
        """
        kernel = self._kernel()
        graph = kernel.graph
        count = graph.n_nodes
        if n_components is not None:
            count = check_int(n_components, "n_components", low=1, high=graph.n_nodes)
        points = kernel.leading_features(count) if count < min(graph.X.shape) else None
        if points is None or points.shape[1] < count or kernel.g.ridge:
            require_memory(
                4 * 8 * graph.n_nodes**2, "The whole semantic map", "Pass a small n_components."
            )
            values, vectors = np.linalg.eigh(self.kernel_matrix())
            points = (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :count]
        # An eigenvector's sign is arbitrary; fixing it keeps a picture from flipping.
        points = points * np.sign(points[np.abs(points).argmax(axis=0), np.arange(count)])
        return points[graph.documents], points[graph.words]


def kernel_of(model: GRADS, training: Training) -> GraphKernel:
    """Return the kernel that a model, fitted or not, would use on these documents."""
    return training.kernel(*model._design_settings()[:2])


def _check_nodes(nodes: Any, name: str, n_nodes: int) -> Ints:
    if nodes is None:
        return np.arange(n_nodes)
    checked = [
        check_int(node, f"Each node in {name}", high=n_nodes - 1) for node in np.ravel(nodes)
    ]
    return np.array(checked, dtype=np.intp)
