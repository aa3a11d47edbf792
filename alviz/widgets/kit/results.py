"""Results: read-only traits that `observe` and `dlink` can follow."""

from collections.abc import Callable
from typing import Any, TypeVar

import joblib
from traitlets import All, Bunch, HasTraits

from alviz.widgets.kit.settings import Trait

_Value = TypeVar("_Value")


class Result(Trait[_Value]):
    """A trait that is worked out each time that it is read, as a property is."""

    def __init__(self, read: Callable[[Any], _Value]) -> None:
        super().__init__(read_only=True)
        self._read, self.__doc__ = read, read.__doc__

    def get(self, obj: Any, cls: Any = None) -> _Value:  # noqa: ARG002
        """Return the present value."""
        return self._read(obj)


def result(read: Callable[[Any], _Value]) -> Result[_Value]:
    """Turn a method into a result, as ``@property`` would into a property."""
    return Result(read)


class Announcer:
    """Tells a widget's observers which results have changed. It reads only those they follow."""

    def __init__(self) -> None:
        self._followed: set[str] = set()
        self._last: dict[str, tuple[Any, str]] = {}
        self._is_announcing = False

    @property
    def has_followers(self) -> bool:
        """Whether any result is observed."""
        return bool(self._followed)

    def follow(self, widget: HasTraits, names: Any, *, is_ready: bool) -> None:
        """Note the results among the observed names, and their values if those are at hand."""
        results = {name for name, trait in widget.traits().items() if isinstance(trait, Result)}
        if names is not All:
            results &= {names} if isinstance(names, str) else set(names)
        if is_ready:
            self._last |= {name: _read(widget, name) for name in results - self._followed}
        self._followed |= results

    def announce(self, widget: HasTraits) -> None:
        """Notify the observers of each result that differs from what they last heard."""
        if self._is_announcing:  # reading a result may wait for the widget, which announces again
            return
        self._is_announcing = True
        try:
            present = {name: _read(widget, name) for name in sorted(self._followed)}
        finally:
            self._is_announcing = False
        last, self._last = self._last, present
        for name, (new, digest) in present.items():
            old, old_digest = last.get(name, (None, None))
            if digest != old_digest:
                widget.notify_change(
                    Bunch(name=name, old=old, new=new, owner=widget, type="change")
                )


def _read(widget: HasTraits, name: str) -> tuple[Any, str]:
    """Return a result, or None where there is none, and a digest: arrays have no plain ``==``."""
    try:
        value = getattr(widget, name)
    except ValueError:
        value = None
    # Equal frames may lie differently in memory, so they are compared as text.
    return value, joblib.hash(value.to_csv() if hasattr(value, "to_csv") else value)
