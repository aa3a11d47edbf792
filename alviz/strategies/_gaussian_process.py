"""A Gaussian-process classifier small enough to run in a browser too."""

from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from scipy.special import entr, log_ndtr, ndtr, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from alviz._checks import Floats, check_number
from alviz.partition._kernels import cross_kernel


class GaussianProcess(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gaussian-process regression on targets of ±1, each class against the rest.

    The kernel is k(x, z) = exp(−‖x − z‖² / 2ℓ²). The score of class c at x is normal,
    with mean m_c and variance v, and the class's probability is proportional to q_c:

        m_c = k_x (K + noise · I)⁻¹ t_c
        v = 1 − k_x (K + noise · I)⁻¹ k_x
        q_c = Φ(m_c / √(v + noise))

    Parameters
    ----------
    length_scale : float
        ℓ, about how far a label's influence reaches.
    noise : float
        The variance of a target about its score.
    """

    def __init__(self, length_scale: float = 1.0, noise: float = 0.25) -> None:
        self.length_scale = length_scale
        self.noise = noise

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on rows of any number of classes, even one."""
        check_number(self.length_scale, "length_scale", strict=True)
        check_number(self.noise, "noise", strict=True)
        self.X_train_, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        K = self._kernel(self.X_train_, self.X_train_) + self.noise * np.eye(len(y))
        self.factor_ = linalg.cholesky(K, lower=True)
        targets = np.where(y[:, None] == self.classes_, 1.0, -1.0)
        self.whitened_targets_ = linalg.solve_triangular(self.factor_, targets, lower=True)
        return self

    def posterior(self, X: Any) -> tuple[Floats, Floats]:
        """Return the scores' means, of shape (n, classes), and variances, of shape (n, 1)."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        whitened = self._whitened(X)
        variance = np.maximum(1 - (whitened**2).sum(axis=0), 0)
        return whitened.T @ self.whitened_targets_, variance[:, None]

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's class probabilities."""
        mean, variance = self.posterior(X)
        # In logarithms, so that a row which no class claims does not give 0 / 0.
        return np.asarray(softmax(log_ndtr(mean / np.sqrt(variance + self.noise)), axis=1))

    def predict(self, X: Any) -> Any:
        """Return each row's likeliest class."""
        mean, variance = self.posterior(X)
        # A text that shares no word with any label is a tie, which rounding must not decide.
        handicaps = 1e-10 * (1 - variance) * np.arange(len(self.classes_))
        return self.classes_[(mean - handicaps).argmax(axis=1)]

    def information(self, X: Any) -> Floats:
        """Return `BALD`'s utility, averaged over each class against the rest."""
        mean, variance = self.posterior(X)
        by_class = probit_information(mean / np.sqrt(self.noise), variance / self.noise)
        return np.asarray(by_class.mean(axis=1))

    def errors_after(self, X: Any, judged: Any) -> Floats:
        """Return `ExpectedError`'s R after each row gets each label, which is a rank-one update."""
        mean, variance = self.posterior(X)
        judged_mean, judged_variance = self.posterior(judged)
        covariance = self._kernel(X, judged) - self._whitened(X).T @ self._whitened(judged)
        pull = covariance / (variance + self.noise)  # how far a judged score follows a row's
        spread = np.sqrt(judged_variance.T - pull * covariance + self.noise)
        errors: Floats = np.empty_like(mean)
        for code, targets in enumerate(2 * np.eye(mean.shape[1]) - 1):
            surprise = targets - mean
            claims = (
                ndtr((judged_mean[:, c] + pull * surprise[:, [c]]) / spread)
                for c in range(len(targets))
            )
            best = total = next(claims)
            if len(targets) == 2:  # the two claims sum to 1, which saves half the work
                best, total = np.maximum(best, 1 - best), 1
            else:
                for claim in claims:
                    best, total = np.maximum(best, claim), total + claim
            errors[:, code] = 1 - (best / total).mean(axis=1)
        return errors

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _kernel(self, X: Any, Z: Any) -> Floats:
        X, Z = (sparse.csr_array(each) if sparse.issparse(each) else each for each in (X, Z))
        return cross_kernel(X, Z, "rbf", np.sqrt(2) * self.length_scale)

    def _whitened(self, X: Floats) -> Floats:
        across = self._kernel(self.X_train_, X)
        return np.asarray(linalg.solve_triangular(self.factor_, across, lower=True))


def probit_information(mean: Floats, variance: Floats) -> Floats:
    """Return BALD's utility for P(yes) = Φ(z), where z is normal with this mean and variance.

    The mean entropy has a closed form because H(Φ(z)) is very nearly ln 2 · exp(−z² / (π ln 2)).
    """
    p = ndtr(mean / np.sqrt(1 + variance))
    width = np.pi * np.log(2) / 2
    spread = variance + width
    mean_entropy = np.log(2) * np.sqrt(width / spread) * np.exp(-(mean**2) / (2 * spread))
    return np.asarray(entr(p) + entr(1 - p) - mean_entropy)
