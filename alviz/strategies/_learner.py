"""Any scikit-learn classifier, fitted on the few labels of an early round."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from alviz._checks import Floats, Ints
from alviz.partition._kernels import dense

MAX_FRACTIONAL_CLASSES = 10  # half-star ratings are still classes
MAX_SCATTERED_CLASSES = 50
TRIAL_ROWS = 100
TRIAL_ROWS_PER_CLASS = 10


class CannotFit(ValueError):
    """A learner refused its training rows, perhaps because there are too few as yet."""


def logistic(C: float = 1.0, **options: Any) -> Any:
    """Return the default learner."""
    model = LogisticRegression(max_iter=1000, **options)
    # scikit-learn 1.10 replaces C by its inverse.
    return model.set_params(**({"alpha": 1 / C} if "alpha" in model.get_params() else {"C": C}))


def check_learner(learner: Any) -> Any:
    """Return the classifier, or the default for None."""
    if learner is None:
        return logistic()
    if not (isinstance(learner, BaseEstimator) and is_classifier(learner)):
        raise ValueError(
            f"learner must be a scikit-learn classifier, such as SVC(), not {learner!r}."
        )
    return learner


def check_confidence(learner: Any) -> None:
    """Refuse a classifier that cannot say how sure it is."""
    learner = check_learner(learner)
    if not (hasattr(learner, "predict_proba") or hasattr(learner, "decision_function")):
        raise ValueError(
            f"learner {type(learner).__name__} has neither predict_proba nor decision_function. "
            "Use Committee, which needs only its votes."
        )


def seeded(estimator: Any, seed: int) -> Any:
    """Return an unfitted copy in which every random_state left at None is the seed."""
    copy = clone(estimator)
    params = copy.get_params()
    unset = [name for name in params if name.endswith("random_state") and params[name] is None]
    copy.set_params(**dict.fromkeys(unset, seed))  # FrozenEstimator's returns None, not itself
    return copy


def fit_learner(learner: Any, X: Any, labels: NDArray[Any], rng: np.random.Generator) -> Any:
    """Return a fitted copy of the learner."""
    if _has_fractions(labels):  # a few whole numbers, each seen once, may well be classes
        refuse_continuous(labels)
    model = seeded(check_learner(learner), int(rng.integers(2**31)))
    for name, value in model.get_params().items():
        if name.endswith("n_neighbors") and isinstance(value, int) and value > len(labels):
            model.set_params(**{name: len(labels)})
    if sparse.issparse(X) and not get_tags(model).input_tags.sparse:
        model = make_pipeline(FunctionTransformer(dense), model)
    try:
        with warnings.catch_warnings():  # at first nearly every example has a class to itself
            warnings.filterwarnings("ignore", "The number of unique classes")
            return model.fit(X, as_targets(labels))
    except (ValueError, AttributeError) as error:  # a text vectoriser raises the second on numbers
        raise CannotFit(
            f"learner {type(check_learner(learner)).__name__} could not be fitted on {len(labels)} "
            f"labelled rows ({error}). Start with more labels (start_per_class, in an experiment) "
            "or change the learner."
        ) from error


def check_fits(learner: Any, X: Any, classes: Any) -> None:
    """Refuse a learner that could not work on X however many rows had a label.

    It is tried on some of the rows, with made-up labels.
    """
    if learner is None:
        return
    rng, classes = np.random.default_rng(0), np.asarray(classes)
    labels = np.repeat(classes, max(TRIAL_ROWS // len(classes), TRIAL_ROWS_PER_CLASS))
    rows = X[np.resize(rng.permutation(X.shape[0]), len(labels))]
    title = type(check_learner(learner)).__name__
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they would be about the made-up labels
            model = fit_learner(learner, rows, labels, rng)
            model.predict(rows)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        cause = error.__cause__ if isinstance(error, CannotFit) else error
        # A search over parameters quotes a whole traceback, which ends in the cause.
        said = str(cause).strip()
        said = said.splitlines()[-1] if "Traceback" in said else said
        raise ValueError(
            f"learner {title} does not work on this data ({said}). {_remedy(learner, X)}"
        ) from error
    known = np.asarray(getattr(model, "classes_", as_targets(classes))).tolist()
    if missing := [label for label in as_targets(classes).tolist() if label not in known]:
        raise ValueError(
            f"learner {title} is already fitted, on the classes {known}, and cannot predict "
            f"{missing}. Use a learner that is not frozen, or the classes that it knows."
        )


def _remedy(learner: Any, X: Any) -> str:
    given = f"A learner is given a matrix of {X.shape[1]:,} numbers a row"
    if any(isinstance(part, Pipeline) for part in (learner, *learner.get_params().values())):
        return (
            f"{given}, with no column names and no text: alviz has encoded those already. Pass "
            "only the classifier, without the steps that vectorise or pick columns by name."
        )
    return (
        f"{given}, in which a table's measurements are standardised unless you load it with "
        "scale=False. Choose a learner that takes these, or give features of your own."
    )


def refuse_continuous(labels: NDArray[Any]) -> None:
    """Refuse known labels that are measurements: many numbers, fractional or often seen once."""
    if labels.dtype.kind not in "iuf":
        return
    values, counts = np.unique(labels, return_counts=True)
    is_fractional = _has_fractions(values) and len(values) > MAX_FRACTIONAL_CLASSES
    is_scattered = (
        len(values) > MAX_SCATTERED_CLASSES
        and np.mean(counts == 1) > 1 / 4
        and np.ptp(values) >= len(values)  # class numbers run on without gaps
    )
    if is_fractional or is_scattered:
        raise ValueError(
            f"The labels look like a continuous quantity: {len(values):,} different numbers in "
            f"{len(labels):,} rows. alviz needs classes. Cut the numbers into a few ranges, as "
            "pandas.qcut does; or if they are classes, give them as strings."
        )


def bootstrap(labels: NDArray[Any], rng: np.random.Generator) -> Ints:
    """Return positions drawn with replacement within each class, so that none goes missing."""
    groups = [np.flatnonzero(labels == label) for label in dict.fromkeys(labels)]
    return np.concatenate([rng.choice(group, len(group)) for group in groups])


def as_targets(labels: NDArray[Any]) -> NDArray[Any]:
    """Return the labels, as text if scikit-learn would not take them for classes."""
    return labels.astype(str) if _has_fractions(labels) or labels.dtype.kind == "O" else labels


def _has_fractions(labels: NDArray[Any]) -> bool:
    return bool(labels.dtype.kind == "f" and (labels % 1 != 0).any())


def probabilities(model: Any, X: Any, classes: Any = None) -> Floats:
    """Return each row's class probabilities; for a model with none, a softmax of its scores.

    The columns are the model's classes, or the given ones: those it has not seen get 0.
    """
    if classes is not None:
        is_same = np.equal.outer(
            np.asarray(model.classes_, dtype=object), as_targets(np.asarray(classes)).astype(object)
        )
        return np.asarray(probabilities(model, X) @ is_same)
    if hasattr(model, "predict_proba"):
        found = np.asarray(model.predict_proba(X))
        return np.where(np.isnan(found), 1 / found.shape[1], found)
    scores = model.decision_function(X)
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros_like(scores), scores])
    return np.asarray(softmax(scores, axis=1))


def last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """Return the classifier at the end of a fitted pipeline, and X as it arrives there."""
    while isinstance(model, Pipeline):
        model, X = model[-1], model[:-1].transform(X) if len(model) > 1 else X
    return model, X
