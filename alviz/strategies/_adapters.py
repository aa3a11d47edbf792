"""A plain function, or a strategy of scikit-activeml's, as one of ours."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans

from alviz._labels import UNLABELED, encode
from alviz.partition._kernels import dense
from alviz.strategies._base import Strategy
from alviz.strategies._learner import check_learner, fit_learner, seeded
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._scoring import falling_back, fell_back

OFFERED = ("X", "y", "candidates", "batch_size", "model", "rng")
MODELS = ("clf", "ensemble", "discriminator", "estimator")  # what its strategies call the learner
N_MEMBERS = 10


@dataclass(kw_only=True, eq=False, repr=False)
class Function(Strategy):
    """Calls a function with the arguments that it names; see `as_strategy`."""

    function: Callable[..., Any] = field(kw_only=False)
    learner: Any = None

    @property
    def _name(self) -> str:
        function = getattr(self.function, "func", self.function)  # a partial has no name
        return str(getattr(function, "__name__", type(function).__name__)).strip("<>")

    def _check_settings(self) -> None:
        check_learner(self.learner)
        self._wanted()

    def _wanted(self) -> list[str]:
        wanted, unknown = _match_arguments(self.function, OFFERED)
        if unknown or not wanted:
            takes = f"needs {', '.join(unknown)}" if unknown else "takes none of them"
            raise ValueError(
                f"A function that chooses rows takes any of {', '.join(OFFERED)}, by name, but "
                f"strategy {self._name} {takes}. Rename its arguments or give them defaults. "
                "A scheme that chooses words cannot choose rows."
            )
        return wanted

    def _select(self, pool: Pool, picks: Picks) -> None:
        wanted = self._wanted()
        offer = {
            "X": pool.X if sparse.issparse(pool.X) else pool.X.copy(),  # sparse is a copy already
            "y": pool.y,
            "candidates": pool.candidates.copy(),
            "batch_size": picks.size,
            "rng": pool.rng,
        }
        if "model" in wanted:
            if not fell_back(self, pool, picks):
                with falling_back(self, self.learner, pool, picks):
                    known = pool.X[pool.labeled]
                    offer["model"] = fit_learner(self.learner, known, pool.labels, pool.rng)
            if picks.is_full:
                return
        answer = self.function(**{name: offer[name] for name in wanted})
        if isinstance(answer, set | frozenset):
            answer = sorted(answer)
        answer = np.atleast_1d(answer)
        if answer.dtype.kind != "f":
            picks.take_rows(answer, self._name)
            return
        if answer.shape not in (pool.codes.shape, pool.candidates.shape):
            raise ValueError(
                f"strategy {self._name} returned scores of shape {answer.shape}. Return one for "
                f"each of the {len(pool.candidates)} candidates or the {len(pool.codes)} rows, "
                "or else whole numbers for the rows to label."
            )
        scores = answer[pool.candidates] if answer.shape == pool.codes.shape else answer
        if np.isnan(scores).any():
            raise ValueError(
                f"strategy {self._name} scored row {pool.candidates[np.isnan(scores)][0]} as NaN. "
                "Return a number for every candidate; -inf puts one last."
            )
        picks.take_top(scores)


def _match_arguments(
    function: Callable[..., Any], offered: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """Return the offered names that the function takes, and any others that it requires."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # some built-ins have no signature
        return [], []
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    wanted = [p.name for p in named if p.name in offered and p.kind != p.POSITIONAL_ONLY]
    return wanted, [p.name for p in named if p.default is p.empty and p.name not in wanted]


@dataclass(kw_only=True, eq=False, repr=False)
class Foreign(Strategy):
    """Gives a foreign strategy dense rows, classes as numbers, NaN for gaps, and a learner."""

    strategy: Any = field(kw_only=False)
    learner: Any = None

    @property
    def _name(self) -> str:
        return type(self.strategy).__name__

    def _check_settings(self) -> None:
        check_learner(self.learner)
        self._models_wanted()

    def _models_wanted(self) -> list[str]:
        basics = ("X", "y", "candidates", "batch_size")
        wanted, unknown = _match_arguments(self.strategy.query, (*basics, *MODELS))
        if unknown or not set(basics) <= set(wanted):
            fault = (
                f"needs {unknown[0]}" if unknown else f"does not take all of {', '.join(basics)}"
            )
            raise ValueError(
                f"strategy {self._name} does not choose rows for a classifier: its query method "
                f"{fault}. Use a pool strategy for classification, or call it from a function of "
                "your own."
            )
        return _match_arguments(self.strategy.query, basics)[1]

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
        from alviz.strategies._skactiveml import as_classifier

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
