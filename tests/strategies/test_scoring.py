"""BALD, expected error, density, Find and matrix-margin, each against an independent reckoning."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import entr, expit, ndtr
from skactiveml import pool
from skactiveml.classifier import SklearnClassifier
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from alviz import select_batch
from alviz.strategies import BALD, Density, ExpectedError, Find, Matrix, Uncertainty, as_strategy
from alviz.strategies._base import choose, reads_labels
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.strategies._skactiveml import as_classifier
from alviz.strategies._utility_map import utility_map

RNG = np.random.default_rng(0)
X = RNG.normal(size=(24, 2))
PLACES = RNG.normal(size=(5, 2))


def labels(n_classes=2):
    return np.where(np.arange(24) < 8, np.arange(24) % n_classes, np.nan)


def first_utilities(strategy, y, *arguments, **options):
    return strategy.query(X, y, *arguments, return_utilities=True, **options)[1][0]


def their_classifier(learner, n_classes):
    return SklearnClassifier(learner, classes=list(range(n_classes)))


def information_by_quadrature(link, mean, variance):
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    p, weights = link(mean + np.sqrt(variance) * nodes), weights / weights.sum()
    return stats.bernoulli.entropy(p @ weights) - (entr(p) + entr(1 - p)) @ weights


def test_the_gaussian_process_is_scikit_learns_regression_on_signs():
    y = labels(3)[:8]
    model = GaussianProcess(0.7, noise=0.3).fit(X[:8], y)
    reference = GaussianProcessRegressor(RBF(0.7), alpha=0.3, optimizer=None)
    reference.fit(X[:8], 2 * (y[:, None] == [0, 1, 2]) - 1)
    mean, deviation = reference.predict(PLACES, return_std=True)
    claims = ndtr(mean / np.sqrt(deviation**2 + 0.3))
    assert model.predict_proba(PLACES) == pytest.approx(claims / claims.sum(axis=1, keepdims=True))
    check_estimator(GaussianProcess(), on_skip=None)


def test_balds_closed_form_equals_the_integral():
    mean, variance = GaussianProcess().fit(X[:8], labels()[:8]).posterior(X[8:])
    expected = information_by_quadrature(lambda f: ndtr(f / 0.5), mean[:, :1], variance)
    found = first_utilities(BALD(learner=GaussianProcess()), labels())
    assert found[8:] == pytest.approx(expected, abs=0.002)


def test_so_it_does_for_scikit_learns_classifier_even_in_a_pipeline():
    learner = make_pipeline(StandardScaler(), GaussianProcessClassifier(4 * RBF(), optimizer=None))
    learner.fit(X[:8], labels()[:8])
    if not hasattr(learner[-1], "latent_mean_and_variance"):  # before scikit-learn 1.7
        assert utility_map(BALD(learner=learner), X, labels()).members
        return
    mean, variance = learner[-1].latent_mean_and_variance(learner[0].transform(X[8:]))
    expected = information_by_quadrature(expit, mean[:, None], variance[:, None])
    found = first_utilities(BALD(learner=learner), labels())[8:]
    assert found == pytest.approx(expected, rel=0.2)  # the probit only approximates the logistic
    assert np.corrcoef(found, expected)[0, 1] > 0.99


@pytest.mark.parametrize("n_classes", [2, 3])
def test_bald_on_a_committee_equals_scikit_activemls(n_classes):
    y = labels(n_classes)
    ours = utility_map(BALD(random_state=0), X, y)
    members = [their_classifier(member, n_classes) for member in ours.members]
    theirs = first_utilities(pool.GreedyBALD(), y, members, fit_ensemble=False)
    assert np.nanmax(ours.rows) > 0.01
    np.testing.assert_allclose(ours.rows, theirs, atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("learner", [LogisticRegression(), GaussianProcess()], ids=str)
def test_expected_error_equals_scikit_activemls_refits(learner, n_classes):
    y, theirs = labels(n_classes), pool.MonteCarloEER(subtract_current=True)
    total = first_utilities(theirs, y, as_classifier(learner), X_eval=X[8:])
    found = first_utilities(ExpectedError(learner=learner), y)
    np.testing.assert_allclose(found, total / 16, atol=1e-6)


def test_expected_error_tries_a_sample_of_a_large_pool():
    rows, y = RNG.normal(size=(600, 2)), [0, 1] + [None] * 598
    picks, utilities = ExpectedError(random_state=0).query(rows, y, None, 2, True)
    assert np.isfinite(utilities[0]).sum() == 50
    assert picks[0] == np.nanargmax(utilities[0])


def test_density_equals_scikit_activemls_weighted_entropy():
    y, weight = labels(3), rbf_kernel(X, X[8:], gamma=1 / 0.8**2).mean(axis=1) ** 2
    clf = their_classifier(LogisticRegression(), 3)
    theirs = first_utilities(pool.UncertaintySampling("entropy"), y, clf, utility_weight=weight)
    np.testing.assert_allclose(first_utilities(Density(beta=2, tau=0.8), y), theirs, atol=1e-6)


def test_find_takes_the_likeliest_and_says_when_it_has_no_example():
    p = LogisticRegression().fit(X[:8], labels(3)[:8]).predict_proba(X[8:])[:, 2]
    assert Find(2).query(X, labels(3), batch_size=3).tolist() == list(8 + np.argsort(-p)[:3])
    with pytest.warns(UserWarning, match="one row labelled 2"):
        Find(2).query(X, labels(2))


def test_matrix_margin_is_matrix_and_then_matrix_among_the_unsure():
    rows = RNG.normal(size=(80, 3))
    early, late = (np.where(np.arange(80) < n, rows[:, 0] > 0, np.nan) for n in (19, 20))
    strategy = as_strategy("matrix-margin")
    assert list(strategy.query(rows, early, None, 4)) == list(Matrix().query(rows, early, None, 4))
    unsure = Uncertainty(measure="margin").query(rows, late, None, 12)
    expected = select_batch(rows, 4, labeled=range(20), candidates=unsure).indices
    assert list(strategy.query(rows, late, None, 4)) == list(expected)
    assert set(expected) != set(unsure[:4])


def test_matrix_margin_leaves_matrix_out_while_a_class_is_scarce():
    rows = RNG.normal(size=(80, 3))
    strategy, margin = as_strategy("matrix-margin"), as_strategy("margin")
    y = np.where(np.arange(80) < 30, np.arange(80) < 2, np.nan)
    assert list(strategy.query(rows, y, None, 4)) == list(margin.query(rows, y, None, 4))
    with pytest.warns(UserWarning, match="fell back to KCenter"):
        strategy.query(rows, 0 * y)
    assert [reads_labels(strategy, n) for n in (19, 20, None)] == [False, True, True]
    assert [reads_labels(each) for each in (Matrix(), margin)] == [False, True]


@pytest.mark.parametrize("n_labels", [4, 700])
def test_matrix_margin_gives_matrix_a_sample_of_a_large_pool(monkeypatch, n_labels):
    rows = sparse.csr_array(RNG.random((3000, 40)) * (RNG.random((3000, 40)) < 0.3))
    y = np.where(np.arange(3000) < n_labels, np.arange(3000) % 2, np.nan)
    sizes, select = [], Matrix._select_in_steps
    monkeypatch.setattr(
        Matrix, "_select_in_steps", lambda s, p, k: sizes.append(len(p.codes)) or select(s, p, k)
    )
    picks = as_strategy("matrix-margin").query(rows, y, batch_size=5)
    assert sizes == [1000 + min(n_labels, 500)]
    assert len(set(picks[picks >= n_labels])) == 5


def test_a_large_choice_pauses_often_enough_to_be_cancelled():
    steps = choose(Matrix(), RNG.normal(size=(7000, 2)), [None] * 7000, batch_size=5)
    assert [next(steps) for _ in range(10)] == [None] * 10


def doubt(X, candidates, model):
    return -model.predict_proba(X[candidates]).max(axis=1)


@pytest.mark.parametrize(
    "strategy", ["margin", "committee", "bald", "density", "expected-error", "k-center", doubt]
)
def test_a_place_on_a_row_has_that_rows_utility(strategy):
    strategy = as_strategy(strategy, learner=GaussianProcess(), random_state=0)
    found = utility_map(strategy, X, labels(), np.r_[X[8:], PLACES])
    assert found.is_exact
    assert found.points[:16] == pytest.approx(found.rows[8:])
    np.testing.assert_allclose(found.rows, first_utilities(strategy, labels()))
    assert found.picks == strategy.query(X, labels()).tolist()


@pytest.mark.parametrize(
    "strategy",
    ["matrix", "random", lambda candidates: candidates[:1], lambda X: X[:, 0] - X[:, 0].mean()],
)
def test_a_strategy_that_judges_by_the_whole_pool_shows_the_nearest_row(strategy):
    found = utility_map(as_strategy(strategy), X, labels(), X[8:] + 1e-3)
    assert not found.is_exact
    np.testing.assert_array_equal(found.points, found.rows[8:])
