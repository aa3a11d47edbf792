"""The classes of a session: as typed, as the data spells them, and as they are corrected."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alviz._checks import Floats, Ints
from alviz._labels import (
    NOT_A_LABEL,
    UNLABELED,
    ClassesNeededError,
    find_classes,
    is_missing,
    label_array,
)
from alviz.labeling._journal import Record
from alviz.strategies._learner import refuse_continuous

MAX_CLASSES = 200


class ClassInUseError(ValueError):
    """Classes cannot be dropped, because answers or the data's own labels use them."""

    def __init__(self, message: str, classes: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.classes = list(classes)


def as_text(label: Any) -> str:
    """Return a label as a person would type it."""
    return str(_whole(label))


def find_class(label: Any, classes: Sequence[Any]) -> Any:
    """Return the class that a label stands for, or None. The text "1" and the number 1 match."""
    if label in classes:
        return classes[classes.index(label)]
    others = (each for each in classes if isinstance(each, str) != isinstance(label, str))
    return next((each for each in others if _parsed(each) == _parsed(label)), None)


def class_of(label: Any, settings: Record) -> Any:
    """Return the class that one of the data's own labels stands for, or None."""
    renamed = dict(settings.get("renamed", ()))
    return find_class(renamed.get(label, label), settings["classes"])


def labels_in(y: NDArray[Any] | None) -> list[Any]:
    """Return the different labels that the data holds, sorted."""
    if y is None:
        return []
    found = find_classes(y, missing_label=NOT_A_LABEL).tolist()
    refuse_continuous(np.array(y[~is_missing(y)].tolist()))
    return [_whole(label) for label in found]


def true_codes(y: NDArray[Any] | None, n_rows: int, settings: Record) -> Ints:
    """Return each row's class number according to the data, or UNLABELED."""
    if y is None:
        return np.full(n_rows, UNLABELED)
    positions, labels = pd.factorize(y)
    codes = [settings["classes"].index(class_of(label, settings)) for label in labels.tolist()]
    return np.array([*codes, UNLABELED])[positions]


def checked_classes(given: Any, known: Sequence[Any]) -> list[Any]:
    """Return the given classes without repeats. Typed text becomes numbers if known has these."""
    labels = label_array(sorted(given) if isinstance(given, set) else given, "classes")
    if is_missing(labels).any():
        raise ValueError('classes holds None or NaN, which mean "don\'t know". Leave it out.')
    find_classes(labels, missing_label=NOT_A_LABEL)  # refuses a mix of text and numbers
    classes = [_whole(label) for label in labels.tolist()]
    if any(isinstance(label, str) and not label.strip() for label in classes):
        raise ValueError("classes holds an empty name. Give every class a name.")
    if not all(isinstance(label, str | int | float) for label in classes):
        raise ValueError(f"classes must be text, numbers or booleans, not {classes}.")
    parsed = [_parsed(label) for label in classes]
    if known and not any(isinstance(label, str) for label in (*known, *parsed)):
        classes = parsed
    classes = list(dict.fromkeys(classes))
    if len(classes) < 2:
        raise ClassesNeededError(
            f"At least two classes are needed, but there {'is only' if classes else 'are'} "
            f"{repr(classes[0]) if classes else 'none'}. "
            'Name them all, as in classes=["complaint", "other"].'
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"There are {len(classes):,} classes, over the limit of {MAX_CLASSES}. "
            "Check that the right column holds the labels, with label=."
        )
    return classes


def with_more(classes: Sequence[Any], more: Iterable[Any]) -> list[Any]:
    """Return the classes followed by more. If any of them is text, all become text."""
    joined = [*classes, *more]
    has_text = any(isinstance(label, str) for label in joined)
    return [as_text(label) if has_text else label for label in joined]


def check_kept(settings: Record, in_data: Iterable[Any], in_answers: Iterable[Any]) -> None:
    """Refuse settings whose classes leave out one that is in use."""
    if lost := [label for label in in_data if class_of(label, settings) is None]:
        raise ClassInUseError(
            f"classes lacks {lost}, which the data's own labels use. "
            "Keep them among the classes, or correct those labels in the data.",
            lost,
        )
    if lost := [label for label in in_answers if find_class(label, settings["classes"]) is None]:
        raise ClassInUseError(
            f"classes lacks {lost}, which answers use. Keep them among the classes; you can then "
            "rename a class, or change those answers and drop it.",
            lost,
        )


def probability_columns(
    classes: Sequence[Any], chances: Floats, predicted: Ints
) -> dict[str, Floats]:
    """Return the predicted class's probability, and then each class's, as named columns."""
    own = chances[np.arange(len(chances)), predicted]
    titles = (f"probability_{label}" for label in classes)
    return {"probability": own} | dict(zip(titles, chances.T, strict=True))


def _whole(label: Any) -> Any:
    """Undo what a gap does to a column of whole numbers, which is to make them floats."""
    label = label.item() if isinstance(label, np.generic) else label
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _parsed(label: Any) -> Any:
    if not isinstance(label, str):
        return label
    with contextlib.suppress(ValueError):
        return int(label)
    with contextlib.suppress(ValueError):
        if np.isfinite(number := float(label)):
            return _whole(number)
    return {"true": True, "false": False}.get(label.strip().casefold(), label)
