"""A strategy of scikit-activeml's, or any object with its `query` method, as one of ours."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from alviz._checks import Seed
from alviz._labels import UNLABELED, encode
from alviz.partition._kernels import dense
from alviz.strategies._base import Strategy
from alviz.strategies._fallback import fell_back
from alviz.strategies._function import match_arguments
from alviz.strategies._learner import check_learner, seeded
from alviz.strategies._pool import Picks, Pool

MODELS = ("clf", "ensemble", "discriminator", "estimator")  # what its strategies call the learner
N_MEMBERS = 10


class Foreign(Strategy):
    """Gives a foreign strategy dense rows, classes as numbers, NaN for gaps, and a learner."""

    def __init__(
        self,
        strategy: Any,
        *,
        learner: Any = None,
        missing_label: Any = np.nan,
        random_state: Seed = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.strategy = strategy
        self.learner = learner

    @property
    def _name(self) -> str:
        return type(self.strategy).__name__

    def _check_settings(self) -> None:
        check_learner(self.learner)
        self._models_wanted()

    def _models_wanted(self) -> list[str]:
        basics = ("X", "y", "candidates", "batch_size")
        wanted, unknown = match_arguments(self.strategy.query, (*basics, *MODELS))
        if unknown or not set(basics) <= set(wanted):
            fault = (
                f"needs {unknown[0]}" if unknown else f"does not take all of {', '.join(basics)}"
            )
            raise ValueError(
                f"strategy {self._name} does not choose rows for a classifier: its query method "
                f"{fault}. Use a pool "
                "strategy for classification, or call it from a function of your own."
            )
        return match_arguments(self.strategy.query, basics)[1]

    def _select(self, pool: Pool, picks: Picks) -> None:
        models = self._models_wanted()
        if models and fell_back(self, pool, picks):
            return
        declared = getattr(self.strategy, "classes", None)  # its cost matrix is in this order
        classes = pool.classes if declared is None else np.asarray(declared)
        codes = encode(pool.y, classes)
        seed = int(pool.rng.integers(2**31))
        options = {name: self._model(name, len(classes), seed) for name in models}
        if picks.keeps_utilities:
            options["return_utilities"] = True
        try:
            answer = _numbered(self.strategy, len(classes), seed).query(
                X=np.array(dense(pool.X)),
                y=np.where(codes == UNLABELED, np.nan, codes),
                candidates=pool.candidates.copy(),
                batch_size=picks.size,
                **options,
            )
        except TypeError as error:
            if not models:
                raise
            raise ValueError(
                f"strategy {self._name} refused the learner ({error}). Give it the scikit-activeml "
                "classifier that it needs, as in as_strategy(strategy, learner=...)."
            ) from error
        rows, utilities = answer if picks.keeps_utilities else (answer, None)
        picks.take_rows(np.asarray(rows), self._name, utilities)

    def _model(self, name: str, n_classes: int, seed: int) -> Any:
        from alviz.strategies._skactiveml_learner import as_classifier

        learner = check_learner(self.learner)
        if name == "ensemble":
            member = as_classifier(learner, resample=True)
            return [_numbered(member, n_classes, seed + offset) for offset in range(N_MEMBERS)]
        return _numbered(as_classifier(learner), 2 if name == "discriminator" else n_classes, seed)


def _numbered(foreign: Any, n_classes: int, seed: int) -> Any:
    """Return a seeded copy that expects class numbers, and NaN for unlabelled."""
    if not hasattr(foreign, "get_params"):
        return foreign
    copy = seeded(foreign, seed)
    if getattr(copy, "cluster_algo", None) is KMeans:  # which its own random_state does not reach
        copy.cluster_algo_dict = {"random_state": seed} | (copy.cluster_algo_dict or {})
    values = {"missing_label": np.nan, "classes": list(range(n_classes))}
    paths = {path: path.rpartition("__")[2] for path in copy.get_params()}
    return copy.set_params(**{path: values[name] for path, name in paths.items() if name in values})
