"""The kinds of setting that only the labelling widgets have."""

import os
from collections.abc import Callable
from typing import Any

from alviz._labels import label_array
from alviz.widgets.kit.settings import Setting


class ObjectSetting(Setting[Any]):
    """Takes an object of the user's too, which the widget then holds under a new name.

    ``title`` names such an object, and returns None for a value that can be stored as it is.
    """

    def __init__(self, default: Any, title: Callable[[Any], str | None], **options: Any) -> None:
        super().__init__(default, lambda value, _: value, **options)
        self._title = title

    def validate(self, obj: Any, value: Any) -> Any:
        """Return the value or the name to store."""
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if (isinstance(value, str) and value in obj._held) or not (title := self._title(value)):
            return value
        name = f"your {title}"
        while name in obj._held:  # a function that was edited must count as a change
            name += "′"
        obj._held[name] = value
        return name


def encoder_title(encoder: Any) -> str | None:
    """Name an encoder that is no plain value."""
    return None if isinstance(encoder, str | bool | None) else "encoder"


def check_journal(value: Any, name: str) -> bool | str:
    """Return a journal's path, or whether to keep a default one."""
    if value is None or isinstance(value, bool):
        return bool(value)
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must be a path, True for a default one, or False, not {value!r}.")
    return str(os.fspath(value))


def check_classes(value: Any, name: str) -> list[Any]:
    """Return the classes as a plain list."""
    return list(label_array(sorted(value) if isinstance(value, set) else value, name).tolist())
