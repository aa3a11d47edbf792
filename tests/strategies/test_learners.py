"""An ordinary learner works, waits for more labels, or is refused with the cause."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alviz._steps import finish
from alviz.strategies import Find, Uncertainty, as_strategy
from alviz.strategies._base import choose
from alviz.strategies._learner import check_fits, refuse_continuous

X = np.random.default_rng(0).normal(size=(60, 3))
TRUTH = np.array(["a", "b", "c"] * 20, dtype=object)
CLASSES = ["a", "b", "c"]


def labels(n):
    return np.where(np.arange(60) < n, TRUTH, None)


@pytest.mark.parametrize("strategy", ["margin", "committee", "bald", lambda model, X: X[:, 0]])
def test_questions_go_on_until_the_learner_can_be_fitted(strategy):
    learner = CalibratedClassifierCV(LogisticRegression(), cv=3)
    check_fits(learner, X, CLASSES)
    strategy = as_strategy(strategy, learner=learner, random_state=0)
    early, late = (finish(choose(strategy, X, labels(n), batch_size=2)) for n in (4, 9))
    assert "cannot fit its learner on 4 labels" in early.notes[0]
    assert list(early.rows) == list(as_strategy("k-center").query(X, labels(4), batch_size=2))
    assert late.notes == []
    assert late.reason != early.reason == "This row is far from every labelled row."


def test_measurements_are_refused_but_many_numbered_classes_are_not():
    with pytest.raises(ValueError, match="continuous quantity: 30 different"):
        Uncertainty().query(X, np.where(np.arange(60) < 30, X[:, 0], np.nan))
    refuse_continuous(np.arange(100))
    refuse_continuous(np.repeat(np.arange(0.5, 5.5, 0.5), 3))


def test_a_frozen_learner_is_used_as_it_is():
    model = LogisticRegression().fit(X, TRUTH)
    check_fits(FrozenEstimator(model), X, CLASSES)
    y = [None, "b", "c"] + [None] * 57  # fewer classes than the model knows
    p = np.where(np.isin(range(60), [1, 2]), 0, model.predict_proba(X)[:, 2])
    assert Find("c", learner=FrozenEstimator(model)).query(X, y) == [p.argmax()]


@pytest.mark.parametrize(
    ("first", "message"),
    [
        (TfidfVectorizer(), "no text.*Pass only the classifier"),
        (make_column_transformer((StandardScaler(), ["age"])), "no column names"),
    ],
)
def test_a_pipeline_for_raw_data_is_refused(first, message):
    learner = make_pipeline(first, LogisticRegression())
    with pytest.raises(ValueError, match=message):
        check_fits(learner, X, CLASSES)
    with pytest.raises(ValueError, match=message):
        Uncertainty(learner=learner).query(X, labels(9))


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (MultinomialNB(), "Negative values.*scale=False"),
        (GridSearchCV(MultinomialNB(), {"alpha": [1]}), r"data \(ValueError: Negative values"),
        (FrozenEstimator(LogisticRegression().fit(X[:, :2], TRUTH)), "expecting 2 features"),
        (FrozenEstimator(LogisticRegression().fit(X[:2], TRUTH[:2])), r"cannot predict \['c'\]"),
    ],
)
def test_other_unsuitable_learners_are_refused_with_their_cause(learner, message):
    with pytest.raises(ValueError, match=message):
        check_fits(learner, X, CLASSES)
