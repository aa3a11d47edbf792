"""The one way in which rows are drawn on a plane, with the names of its axes.

Two features are the plane. One feature is a line across it, at height 0. More are projected on
their first two principal components.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA, KernelPCA

from alviz._checks import Floats, Matrix
from alviz.partition._kernels import dense

_COMPONENTS = ("PCA direction 1", "PCA direction 2")


@dataclass(frozen=True, eq=False)
class Projection:
    """The place (s, t) stands for the row ``origin + s·basis[0] + t·basis[1]``."""

    points: Floats  # the places of the rows that were projected, of shape (n, 2)
    axes: tuple[str, str]
    origin: Floats
    basis: Floats
    share: float | None  # of the variance that the plane shows; None if no feature is left out

    def place(self, X: Matrix) -> Floats:
        """Return the places of other rows, of shape (len(X), 2)."""
        return np.asarray(X @ self.basis.T - self.origin @ self.basis.T)

    def rows_at(self, places: Floats) -> Floats:
        """Return the row that each place stands for."""
        return np.asarray(self.origin + places @ self.basis)

    @property
    def spans(self) -> Floats:
        """The least and greatest s, then t, to draw: a little beyond the points."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.06 * (high - low), 0.5)
        return np.column_stack([low - margin, high + margin])

    def grid(self, side: int) -> Floats:
        """Return the rows at side × side places that cover `spans`, from the top left corner."""
        s, t = (np.linspace(low, high, side) for low, high in self.spans)
        return self.rows_at(np.stack(np.meshgrid(s, t[::-1]), axis=-1).reshape(-1, 2))


def project(X: Matrix, feature_names: Sequence[str] | None = None) -> Projection:
    """Return the plane on which to draw the rows of X, which may be sparse."""
    n, d = X.shape
    if d <= 2:
        names = list(
            map(str, ["feature 1", "feature 2"] if feature_names is None else feature_names)
        )
        axes = (names[0], names[1] if d == 2 else "(no second feature)")
        basis = np.eye(2, d)
        return Projection(dense(X) @ basis.T, axes, np.zeros(d), basis, None)
    with np.errstate(invalid="ignore"):  # equal rows have no variance to share out
        # PCA needs three rows. Repeating all of them changes no component.
        pca = PCA(2, random_state=0).fit(X if n > 2 else np.tile(dense(X), (3, 1)))
    share = float(np.nan_to_num(pca.explained_variance_ratio_.sum()))
    return Projection(pca.transform(X), _COMPONENTS, pca.mean_, pca.components_, share)


def project_kernel(kernel: Floats) -> tuple[Floats, tuple[str, str]]:
    """Return the places and the axes' names for rows of which only a kernel matrix is known."""
    points = KernelPCA(2, kernel="precomputed", random_state=0).fit_transform(kernel)
    return points, (f"kernel {_COMPONENTS[0]}", f"kernel {_COMPONENTS[1]}")


def with_depth(X: Matrix, projection: Projection) -> Floats:
    """Return the projection's points, with further columns that keep the distances in X."""
    if projection.share is None:
        return projection.points
    left_out = dense(X) - projection.rows_at(projection.points)
    directions, lengths, _ = np.linalg.svd(left_out, full_matrices=False)
    return np.column_stack([projection.points, (directions * lengths)[:, :-2]])
