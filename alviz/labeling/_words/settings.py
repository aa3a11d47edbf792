"""The settings of a word session, checked and in the form that a journal holds."""

from dataclasses import fields
from typing import Any

import numpy as np

from alviz._checks import Ints, check_int
from alviz._labels import UNLABELED
from alviz.dual._catalogue import describe_model, make_model
from alviz.dual._policy import Policy
from alviz.dual._split import Split, choose_test_rows
from alviz.labeling._classes import find_class
from alviz.labeling._storage.journal import Record

POLICY_NAMES = tuple(field.name for field in fields(Policy))


def checked_settings(given: Record, classes: list[Any]) -> Record:
    """Return those of the given settings that can change, apart from the classes."""
    names = [name for name in POLICY_NAMES if name in given]
    policy = Policy(**{name: given[name] for name in names})
    settings = {name: getattr(policy, name) for name in names}
    if "max_words" in given:
        settings["max_words"] = check_int(given["max_words"], "max_words", low=1)
    if "model" in given:
        settings["model"] = described(given["model"], classes)
    return settings


def described(model: Any, classes: list[Any]) -> Record:
    """Return the type and parameters of a model, given as a name or an instance."""
    return describe_model(make_model(model), np.array(classes))


def with_prior_reordered(settings: Record, classes: list[Any], old: Any, new: Any) -> Record:
    """Return the change that keeps each class's prior with it, when renaming reorders them."""
    if not isinstance(prior := settings["model"].get("class_prior"), list):
        return {}
    names = (new if label == old else find_class(label, classes) for label in settings["classes"])
    shares = dict(zip(names, prior, strict=True))
    return {"model": settings["model"] | {"class_prior": [shares[label] for label in classes]}}


def make_policy(split: Split, settings: Record) -> Policy:
    """Return the policy in the settings."""
    if settings["word_scheme"] == "oracle" and (split.truth[split.train_rows] == UNLABELED).all():
        raise ValueError('word_scheme="oracle" needs a corpus with true labels. Use "certainty".')
    return Policy(**{name: settings[name] for name in POLICY_NAMES})


def held_out_rows(test_size: Any, truth: Ints, use_labels: bool, seed: int) -> Ints:
    """Return the test rows of a new session."""
    if test_size is not None:
        return choose_test_rows(test_size, truth, seed)
    if not use_labels:
        return choose_test_rows(0.25 if len(truth) >= 20 else 0, truth, seed)
    # Set aside now: once questions have picked over the rows, the rest are no longer random.
    unlabeled = np.flatnonzero(truth == UNLABELED)
    if len(unlabeled) < 200:
        return unlabeled[:0]
    return unlabeled[choose_test_rows(min(len(unlabeled) // 10, 100), truth[unlabeled], seed)]
