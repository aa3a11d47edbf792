"""The plane on which rows are drawn, against distances and a plain SVD."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from alviz.plots._projection import project, project_kernel, with_depth


@pytest.mark.parametrize("shape", [(9, 1), (9, 2), (9, 5), (4, 30), (2, 4), (1, 4)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_any_shape_has_a_plane_and_depth_keeps_its_distances(shape, form):
    X = np.random.default_rng(0).normal(size=shape)
    plane = project(form(X))
    assert plane.points.shape == (len(X), 2)
    np.testing.assert_allclose(plane.place(form(X)), plane.points, atol=1e-9)
    np.testing.assert_allclose(pdist(with_depth(form(X), plane)), pdist(X))
    corners = plane.place(plane.grid(3))[[0, -1], 0]
    np.testing.assert_allclose(corners, plane.spans[0])


def test_few_features_are_drawn_as_they_are_under_their_names():
    line = project(np.array([[3.0], [5.0]]), ["age"])
    assert line.points.tolist() == [[3, 0], [5, 0]]
    assert line.axes == ("age", "(no second feature)")
    assert project(np.eye(2)).axes == ("feature 1", "feature 2")


def test_more_features_give_the_leading_components_and_their_share():
    X = np.random.default_rng(0).normal(size=(20, 4))
    U, lengths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    plane, expected = project(X), np.abs(U * lengths)[:, :2]
    np.testing.assert_allclose(np.abs(plane.points), expected)
    np.testing.assert_allclose(np.abs(project_kernel(X @ X.T)[0]), expected)
    assert plane.share == pytest.approx((lengths[:2] ** 2).sum() / (lengths**2).sum())
