"""Our strategies in other libraries' loops."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from alviz._checks import Floats, Ints, check_matrix
from alviz._labels import label_array
from alviz.strategies._pool import stacked
from alviz.strategies._resolve import as_strategy


def to_skactiveml(strategy: Any) -> Any:
    """Return a strategy as a subclass of scikit-activeml's, which its plots and wrappers demand.

    `strategy` is anything that `as_strategy` takes. The result is a
    ``SingleAnnotatorPoolQueryStrategy`` whose `query` also takes ``clf``, for a strategy with no
    learner of its own. Needs ``pip install scikit-activeml``.
    """
    strategy = as_strategy(strategy)
    try:
        from alviz.strategies._skactiveml import AlvizStrategy
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "to_skactiveml needs scikit-activeml: pip install scikit-activeml", name=error.name
        ) from error
    return AlvizStrategy(strategy, strategy.missing_label, strategy.random_state)


def to_modal(strategy: Any) -> Callable[..., tuple[Ints, Floats]]:
    """Return a strategy as a ``query_strategy`` for modAL, which need not be installed.

    Parameters
    ----------
    strategy
        Anything that `as_strategy` takes. With no learner of its own it uses modAL's estimator.
        With ``on_transformed=True`` it sees the rows as the last step of that pipeline does.

    Returns
    -------
    callable
        ``(learner, X_pool, n_instances=1) -> (indices, metrics)``: positions in `X_pool`, and
        each pick's utility. Always this pair, since modAL would take a bare batch of two for one.
    """
    strategy = as_strategy(strategy)

    def query_strategy(learner: Any, X_pool: Any, n_instances: int = 1) -> tuple[Ints, Floats]:
        trained = getattr(learner, "learner_list", [learner])[0]  # a committee's members hold data
        estimator = getattr(trained, "estimator", None)
        is_transformed = getattr(learner, "on_transformed", False)
        if is_transformed and isinstance(estimator, Pipeline):
            estimator = estimator[-1]

        def features(rows: Any, name: str) -> Any:
            return check_matrix(
                learner.transform_without_estimating(rows) if is_transformed else rows, name
            )

        X = features(X_pool, "X_pool")
        y = np.full(X.shape[0], None)
        if getattr(trained, "X_training", None) is not None:
            X = stacked(X, features(trained.X_training, "X_training"), "X_training", "X_pool")
            y = np.concatenate([y, label_array(trained.y_training, "y_training").astype(object)])
        bound = as_strategy(strategy, learner=estimator)
        indices, utilities = bound.query(X, y, batch_size=n_instances, return_utilities=True)
        return indices, utilities[np.arange(len(indices)), indices]

    return query_strategy
