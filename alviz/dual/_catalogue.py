"""The models by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from alviz.dual._class_prior import FIRST_ESTIMATE, check_prior
from alviz.dual._estimator import DualModel
from alviz.dual._grads import GRADS
from alviz.dual._probit import ProbitGRADS
from alviz.dual._rivals import GEFL, DocumentRLS, DualistNB, PoolingMultinomials
from alviz.dual._semantic import SemanticGRADS

MODELS: dict[str, DualModel] = {
    "grads": GRADS(),
    "robust": GRADS(p=3, class_prior="estimate", min_gap=0.3, document_weight=0.5),
    "probit": ProbitGRADS(),
    "semantic": SemanticGRADS(),
    "ge-fl": GEFL(),
    "pooling": PoolingMultinomials(),
    "dualist": DualistNB(),
    "rls": DocumentRLS(),
}
_TYPES = {type(model).__name__: type(model) for model in MODELS.values()}
_NOT_STORED = {"missing_label", "encoder"}  # a journal has a setting of its own for the encoder
# For each setting that a model has gained, the value at which it behaves as it did before.
_BEFORE_IT_EXISTED: dict[str, dict[str, Any]] = {"ProbitGRADS": {"smoothing": 0.0, "edition": 1}}


def make_model(model: Any, p: int | None = None) -> DualModel:
    """Return an unfitted copy of a model, given as a name or an instance."""
    template = MODELS.get(model) if isinstance(model, str) else model
    if not isinstance(template, DualModel):
        raise ValueError(
            f"model must be one of {', '.join(map(repr, MODELS))}, or an instance of a model in "
            f"alviz.dual such as GRADS(p=2), not {model!r}."
        )
    copy: DualModel = clone(template)
    if p is not None:
        if not isinstance(copy, GRADS | ProbitGRADS):
            raise ValueError(f"p is a setting of GRADS, not of {type(copy).__name__}. Omit it.")
        copy.set_params(p=p)
    return copy


def describe_model(model: DualModel, classes: NDArray[Any]) -> dict[str, Any]:
    """Return a model's type and every setting, in a form that a journal can hold."""
    if type(model) not in _TYPES.values():
        raise ValueError(f"model must be one of {', '.join(_TYPES)} itself, not a subclass.")
    settings = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in model.get_params().items()
        if name not in _NOT_STORED
    }
    if isinstance(prior := check_prior(settings.get("class_prior"), classes), np.ndarray):
        settings["class_prior"] = prior.tolist()
    elif prior == "estimate":
        settings["edition"] = 2
    return {"type": type(model).__name__, **settings}


def restore_model(description: dict[str, Any]) -> DualModel:
    """Return the model that `describe_model` described. No setting comes from today's defaults."""
    kind = description["type"]
    settings = _BEFORE_IT_EXISTED.get(kind, {}) | description
    del settings["type"]
    if settings.get("class_prior") == "estimate" and settings.pop("edition", 1) == 1:
        settings["class_prior"] = FIRST_ESTIMATE
    model: DualModel = _TYPES[kind](**settings)
    if missing := model.get_params().keys() - settings.keys() - _NOT_STORED:
        raise ValueError(
            f"The stored {kind} does not say what its {' and '.join(sorted(missing))} is. "
            "Pass the model that you want as model=."
        )
    return model
