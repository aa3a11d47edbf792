"""k-means, k-means-margin, BADGE and k-centre, against their definitions."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.special import log_softmax
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from alviz.strategies import BADGE, KMeans, KMeansMargin, Uncertainty, as_strategy
from alviz.strategies._k_means import lloyd, seeds

X = np.random.default_rng(0).normal(size=(150, 4))
TRUTH = X[:, :3].argmax(axis=1)


def first_labels(count):
    return np.where(np.arange(len(X)) < count, TRUTH, np.nan)


def assert_nearest_to_centres(picked, rows):
    """Each of scikit-learn's centres has its nearest row picked. A cluster of two has a tie."""
    count = len(picked)
    D, chosen = cdist(rows, rows, "sqeuclidean"), []
    for _ in range(count):
        chosen.append(min(range(len(rows)), key=lambda j: D[[*chosen, j]].min(axis=0).sum()))
    centres = cluster.KMeans(count, init=rows[chosen], n_init=1, tol=0).fit(rows).cluster_centers_
    nearest = cdist(centres, rows).min(axis=1)
    np.testing.assert_allclose(cdist(centres, picked).min(axis=1), nearest)


def test_k_means_takes_the_row_nearest_each_centre():
    picks = KMeans(random_state=0).query(X, first_labels(0), batch_size=6)
    assert len(picks) == 6
    assert_nearest_to_centres(X[picks], X)


def test_distances_between_rows_give_the_distances_to_the_centres():
    D = cdist(X, X, "sqeuclidean")
    clusters, to_centres = lloyd(D, seeds(D / D.max(), 2, 3))
    centres = [X[clusters == each].mean(axis=0) for each in range(5)]
    np.testing.assert_allclose(to_centres, cdist(X, centres, "sqeuclidean"))


def test_k_means_goes_on_to_the_groups_with_no_label():
    centres = 20 * np.eye(5)
    rows, groups = make_blobs([50, 40, 30, 20, 10], centers=centres, random_state=0)
    y = np.full(len(rows), np.nan)
    for _ in range(5):
        y[KMeans(random_state=0).query(rows, y)] = 0
    assert sorted(groups[y == 0]) == [0, 1, 2, 3, 4]


def test_k_means_margin_is_k_means_and_then_clusters_the_smallest_margins():
    early, later = first_labels(19), first_labels(20)
    typical = KMeans(random_state=0).query(X, early, batch_size=4)
    assert KMeansMargin(random_state=0).query(X, early, batch_size=4).tolist() == typical.tolist()
    p = np.sort(LogisticRegression().fit(X[:20], TRUTH[:20]).predict_proba(X[20:]), axis=1)
    doubtful = np.sort(20 + np.argsort(p[:, -1] - p[:, -2])[:20])
    picks = KMeansMargin(random_state=0).query(X, later, batch_size=4)
    assert len(set(picks) & set(doubtful)) == 4
    assert_nearest_to_centres(X[picks], X[doubtful])


def test_k_means_margin_follows_the_margin_while_a_class_is_scarce():
    y = np.r_[1, np.zeros(29), np.full(120, np.nan)]
    expected = Uncertainty(measure="margin").query(X, y, batch_size=4)
    assert KMeansMargin().query(X, y, batch_size=4).tolist() == expected.tolist()


def test_badge_seeds_k_means_plus_plus_on_the_gradients_of_the_loss():
    y, candidates = first_labels(20), np.arange(20, 26)
    model = LogisticRegression().fit(X[:20], TRUTH[:20])

    def gradient(x):
        def loss(weights):
            return -log_softmax(weights.reshape(3, 4) @ x + model.intercept_)[model.predict([x])[0]]

        return approx_fprime(model.coef_.ravel(), loss)

    g = np.array([gradient(x) for x in X[candidates]])
    lengths = np.square(g).sum(axis=1)
    utilities = BADGE().query(X, y, candidates, return_utilities=True)[1]
    np.testing.assert_allclose(utilities[0, candidates], lengths, atol=1e-5)
    batches = np.array([BADGE(random_state=seed).query(X, y, candidates, 2) for seed in range(300)])
    assert set(batches[:, 0]) == {candidates[lengths.argmax()]}
    weights = np.square(g - g[lengths.argmax()]).sum(axis=1)
    shares = (batches[:, [1]] == candidates).mean(axis=0)
    np.testing.assert_allclose(shares, weights / weights.sum(), atol=0.07)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n_labels", [0, 3])
@pytest.mark.parametrize("name", ["k-center", "k-means"])
def test_a_column_near_a_billion_changes_no_pick(name, n_labels, form):
    strategy, y = as_strategy(name, random_state=0), first_labels(n_labels)
    shifted = form(X + np.array([1e9, 0, 0, 0]))
    assert strategy.query(shifted, y, None, 8).tolist() == strategy.query(X, y, None, 8).tolist()
