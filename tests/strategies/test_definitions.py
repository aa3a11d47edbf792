"""Each strategy against its definition, written out the slow way."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from alviz import select_batch
from alviz.strategies import (
    Committee,
    Design,
    Discriminative,
    Fisher,
    KCenter,
    Matrix,
    Random,
    SvmD,
    Uncertainty,
)
from alviz.strategies._discriminative import GuessedLabels, ascend, project
from alviz.strategies._shortlist import Shortlist

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 3))
LABELED, UNLABELED = list(range(8)), list(range(8, 30))
CANDIDATES = UNLABELED[4:]
CODES = np.array([0, 1, 1, 0, 1, 0, 0, 1] + [-1] * 22)
Y = np.where(CODES < 0, np.nan, CODES)
K = np.exp(-cdist(X, X, "sqeuclidean") / np.median(pdist(X, "sqeuclidean")))
UNIT = X / np.linalg.norm(X, axis=1, keepdims=True)


def assert_greedy(strategy, utility, atol=1e-8):
    """Check every utility against utility(earlier picks, row), and that each pick is the best."""
    picks, utilities = strategy.query(X, Y, CANDIDATES, batch_size=5, return_utilities=True)
    for step, pick in enumerate(picks):
        earlier = list(picks[:step])
        expected = {j: utility(earlier, j) for j in CANDIDATES if j not in earlier}
        np.testing.assert_allclose(
            utilities[step, list(expected)], list(expected.values()), atol=atol
        )
        assert pick == max(expected, key=expected.get)


def rise(objective):
    return lambda earlier, j: objective([*earlier, j]) - objective(earlier)


def test_matrix_utilities_are_rises_in_equation_6():
    def log_det(rows):
        return np.linalg.slogdet(K[np.ix_(rows, rows)] + 0.05 * np.eye(len(rows)))[1]

    def f(batch):
        return log_det(LABELED + batch) + log_det([j for j in UNLABELED if j not in batch])

    assert_greedy(Matrix(method="greedy", noise=0.05), rise(f))


@pytest.mark.parametrize("method", ["swap", "paper", "softmax", "exact"])
def test_matrix_gives_the_batch_of_select_batch(method):
    batch = select_batch(X, 4, labeled=LABELED, method=method, tau=1.5, random_state=3)
    picks = Matrix(method=method, tau=1.5, random_state=3).query(X, Y, batch_size=4)
    np.testing.assert_array_equal(picks, batch.indices)


def test_design_utilities_are_falls_in_a_gaussian_process_total_variance():
    def explained(batch):
        seen = LABELED + batch
        across = K[np.ix_(seen, UNLABELED)]
        solved = np.linalg.solve(K[np.ix_(seen, seen)] + 0.1 * np.eye(len(seen)), across)
        return np.trace(across.T @ solved)

    assert_greedy(Design(mu=0.1), rise(explained))


def test_fisher_utilities_are_rises_in_its_objective():
    p = LogisticRegression().fit(X[LABELED], Y[LABELED], sample_weight=2.0).predict_proba(X)[:, 1]
    w = p * (1 - p)

    def f(batch):
        return -sum(
            w[i] / (0.05 + sum(w[j] * (UNIT[i] @ UNIT[j]) ** 2 for j in batch))
            for i in UNLABELED
            if i not in batch
        )

    assert_greedy(Fisher(delta=0.05, C=2), rise(f))


def test_svmd_trades_the_boundary_against_angles():
    g = SVC(kernel="linear", C=2, tol=1e-8).fit(X[LABELED], Y[LABELED]).decision_function(X)

    def utility(earlier, j):
        return -0.3 * abs(g[j]) - 0.7 * max((abs(UNIT[i] @ UNIT[j]) for i in earlier), default=0)

    assert_greedy(SvmD(trade_off=0.3, C=2), utility, atol=2e-3)


def test_k_center_takes_the_farthest_row():
    assert_greedy(KCenter(), lambda earlier, j: cdist(X[[j]], X[LABELED + earlier]).min())


def test_k_center_is_not_misled_by_a_large_offset():
    expected = KCenter().query(X, Y, batch_size=6)
    np.testing.assert_array_equal(KCenter().query(X + 1e9, Y, batch_size=6), expected)


@pytest.mark.parametrize(
    ("measure", "score"),
    [
        ("least_confident", lambda p: 1 - max(p)),
        ("margin", lambda p: 1 - max(p) + np.median(p)),
        ("entropy", stats.entropy),
    ],
)
def test_uncertainty_measures_on_three_classes(measure, score):
    y = np.where(np.arange(30) < 2, 2, Y)
    p = LogisticRegression().fit(X[LABELED], y[LABELED]).predict_proba(X)
    _, utilities = Uncertainty(measure=measure).query(X, y, return_utilities=True)
    np.testing.assert_allclose(utilities[0, UNLABELED], [score(row) for row in p[UNLABELED]])


def test_uncertainty_without_probabilities_goes_by_distance_to_the_boundary():
    g = SVC().fit(X[LABELED], Y[LABELED]).decision_function(X[UNLABELED])
    picks = Uncertainty(learner=SVC()).query(X, Y, batch_size=4)
    np.testing.assert_array_equal(picks, np.array(UNLABELED)[np.argsort(abs(g))[:4]])


def test_committee_scores_the_entropy_of_the_votes_of_bootstrapped_members():
    votes, samples = [], []

    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            samples.append((len(np.unique(X, axis=0)), y.sum()))
            self.model_ = LogisticRegression().fit(X, y)
            return self

        def predict(self, X):
            votes.append(self.model_.predict(X))
            return votes[-1]

    strategy = Committee(n_members=7, learner=Spy(), random_state=0)
    _, utilities = strategy.query(X, Y, return_utilities=True)
    ayes = np.sum(votes, axis=0)
    np.testing.assert_allclose(utilities[0, UNLABELED], stats.entropy([ayes, 7 - ayes]))
    assert len(set(ayes)) > 2
    assert [positives for _, positives in samples] == [4] * 7
    assert min(distinct for distinct, _ in samples) < 8


@pytest.mark.parametrize("strategy", [Random, Uncertainty])
def test_random_picks_and_ties_are_uniform(strategy):
    rows, y = np.c_[[-1, 1, 0, 0, 0, 0], [0, 0, 1, 2, 3, 4]], [0, 1, None, None, None, None]
    picks = [strategy(random_state=seed).query(rows, y)[0] for seed in range(100)]
    assert stats.chisquare(np.bincount(picks, minlength=6)[2:]).pvalue > 0.001


def test_a_shortlist_limits_the_choice_but_not_the_objective():
    unsure = Uncertainty(measure="entropy").query(X, Y, batch_size=6)
    expected = select_batch(X, 3, labeled=LABELED, candidates=unsure).indices
    np.testing.assert_array_equal(Shortlist(Matrix(), 6).query(X, Y, batch_size=3), expected)
    assert set(expected) != set(Matrix().query(X, Y, batch_size=3))


WITH_ONES = np.column_stack([X, np.ones(30)])
MU = RNG.uniform(0.05, 0.3, size=(len(CANDIDATES), 2))


def guessed_labels(alpha=0.7, beta=1.3, C=2.0):
    return GuessedLabels(WITH_ONES, CODES, np.array(CANDIDATES), alpha, beta, C)


def test_discriminative_objective_equals_a_refit_by_scikit_learn():
    n = len(CANDIDATES)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-12).fit(
        WITH_ONES[LABELED + CANDIDATES * 2],
        [*CODES[LABELED], *[0] * n, *[1] * n],
        sample_weight=2 * np.array([*[1] * 8, *MU[:, 0], *MU[:, 1]]),  # the same as C = 2
    )
    p = model.predict_proba(WITH_ONES)
    picked = dict(zip(CANDIDATES, MU.sum(axis=1), strict=True))
    expected = (
        np.log(p[LABELED, CODES[LABELED]]).sum()
        + 1.3 * (MU * np.log(p[CANDIDATES])).sum()
        - 0.7 * sum((1 - picked.get(j, 0)) * stats.entropy(p[j]) for j in UNLABELED)
    )
    assert guessed_labels()(MU)[0] == pytest.approx(expected, abs=1e-7)


def test_discriminative_gradient_equals_finite_differences():
    objective = guessed_labels()
    steps = 1e-5 * np.eye(MU.size).reshape(-1, *MU.shape)
    expected = [(objective(MU + step)[0] - objective(MU - step)[0]) / 2e-5 for step in steps]
    np.testing.assert_allclose(objective(MU)[1].ravel(), expected, atol=1e-5)


def feasible(mu, total, limit):
    return [mu >= 0, cp.sum(mu) == total, cp.sum(mu, axis=1) <= 1, cp.sum(mu, axis=0) <= limit]


@given(
    seed=st.integers(0, 999),
    total=st.integers(1, 7),
    share=st.sampled_from([0.5, 0.6, 1.0]),
    scale=st.sampled_from([0.0, 0.1, 1.0, 10.0]),
)
def test_the_projection_solves_the_quadratic_programme(seed, total, share, scale):
    point = scale * np.random.default_rng(seed).normal([0, 1], size=(8, 2))
    mu = cp.Variable(point.shape)
    nearest = cp.Minimize(cp.sum_squares(mu - point))
    cp.Problem(nearest, feasible(mu, total, share * total)).solve(cp.CLARABEL)
    np.testing.assert_allclose(project(point, total, share * total), mu.value, atol=2e-3)


@pytest.mark.parametrize("limit", [2.4, 4.0])
def test_the_ascent_ends_where_no_feasible_direction_rises(limit):
    objective = guessed_labels()
    found = ascend(objective, 4, limit, max_iter=200)
    value, gradient = objective(found)
    mu = cp.Variable(found.shape)
    slope = cp.Maximize(cp.sum(cp.multiply(gradient, mu - found)))
    assert abs(cp.Problem(slope, feasible(mu, 4, limit)).solve(cp.CLARABEL)) < 0.01
    assert value > objective(np.full_like(found, 4 / found.size))[0] + 1

    strategy = Discriminative(alpha=0.7, beta=1.3, C=2, imbalance=limit / 4 - 0.5, max_iter=200)
    _, utilities = strategy.query(X, Y, CANDIDATES, batch_size=4, return_utilities=True)
    np.testing.assert_allclose(utilities[0, CANDIDATES], found.max(axis=1), atol=1e-6)


def test_discriminative_on_more_columns_than_rows():
    wide = np.hstack([X, np.zeros((30, 40))])
    narrow_picks, wide_picks = (
        Discriminative(random_state=0).query(rows, Y, batch_size=4) for rows in (X, wide)
    )
    assert set(wide_picks) == set(narrow_picks)
