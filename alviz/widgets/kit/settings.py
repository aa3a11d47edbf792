"""Settings: traits that check their value, appear as controls, and can be read out as a dict."""

import difflib
import inspect
from collections.abc import Callable, Collection, Mapping, Set
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from traitlets import TraitType

from alviz._checks import check_choice, check_int, check_number

SETTINGS_VERSION = 1
_Value = TypeVar("_Value")


if TYPE_CHECKING:

    class Trait(TraitType[_Value, _Value]):
        """A trait that holds one type of value."""

else:

    class Trait(TraitType, Generic[_Value]):
        """The same. Colab's traitlets 5.7 cannot subscript TraitType."""


class Setting(Trait[_Value]):
    """A value that a control, or Python, can change.

    If ``default`` is None, None is always allowed and means "choose for me". ``check`` takes the
    value and the name, and returns the value as JSON can hold it or raises ValueError. ``computes``
    says whether Python must compute afresh when it changes, or the browser only redraws.
    ``choices`` are the allowed values with their labels, for a drop-down list.
    """

    def __init__(
        self,
        default: _Value,
        check: Callable[[Any, str], _Value],
        *,
        computes: bool = True,
        choices: Mapping[Any, str] | None = None,
    ) -> None:
        super().__init__(default, allow_none=False)
        self.tag(sync=True, setting=True)
        self.check, self.computes, self.choices = check, computes, choices or {}

    def validate(self, obj: Any, value: Any) -> _Value:  # noqa: ARG002
        """Return the value to store."""
        if value is None and self.default_value is None:
            return cast("_Value", None)
        return self.check(value, str(self.name))


def whole(
    default: _Value, low: int = 0, high: int | None = None, *, computes: bool = True
) -> Setting[Any]:
    """Return a setting for a whole number."""
    return Setting(default, partial(check_int, low=low, high=high), computes=computes)


def number(default: float | None, *, computes: bool = True, **limits: Any) -> Setting[Any]:
    """Return a setting for a real number, with the limits of `check_number`."""
    return Setting(default, partial(check_number, **limits), computes=computes)


def choice(default: Any, choices: Mapping[Any, str], *, computes: bool = True) -> Setting[Any]:
    """Return a setting for one of a few values, given with their labels."""
    check = partial(check_choice, choices=choices)
    return Setting(default, check, computes=computes, choices=choices)


def flag(default: bool, *, computes: bool = True) -> Setting[Any]:
    """Return a setting that is on or off."""
    return choice(default, {True: "on", False: "off"}, computes=computes)


class PartsSetting(Setting[Any]):
    """Holds some of a widget's panels or controls by name, or None for the usual ones."""

    def __init__(self, *, at_least: int = 0, at_most: int | None = None) -> None:
        super().__init__(None, lambda value, _: value, computes=False)
        self._at_least, self._at_most = at_least, at_most

    def validate(self, obj: Any, value: Any) -> list[str] | None:
        """Return the names as a list."""
        if value is None:
            return None
        known = list(getattr(obj, f"_{self.name}"))
        chosen = [value] if isinstance(value, str) else value
        if not isinstance(chosen, list | tuple) or any(name not in known for name in chosen):
            raise ValueError(
                f"{self.name} must be a list of names from {', '.join(map(repr, known))}, "
                f"not {value!r}."
            )
        chosen = list(dict.fromkeys(chosen))
        if not self._at_least <= len(chosen) <= (self._at_most or len(known)):
            raise ValueError(
                f"{self.name} takes {self._at_least} to {self._at_most} names, not {len(chosen)}: "
                "the large one first, then those beside it."
            )
        return chosen


def check_settings(title: str, version: int, names: Set[str], declared: Collection[str]) -> None:
    """Refuse settings of another version, and any name that the widget does not declare."""
    if version != SETTINGS_VERSION:
        raise ValueError(
            f"These settings are of version {version!r}, but this alviz reads version "
            f"{SETTINGS_VERSION}. Upgrade alviz."
        )
    for name in names - set(declared):
        near = difflib.get_close_matches(name, declared, n=1)
        advice = f"Did you mean {near[0]!r}?" if near else f"It has {', '.join(declared)}."
        raise ValueError(f"{title} has no setting {name!r}. {advice}")


def with_signature(init: Any, settings: Mapping[str, Setting[Any]]) -> Any:
    """Return ``init`` with each setting and its default in its signature, for help and completion.

    It still receives only the settings that were given, so it can tell them from the defaults.
    """

    @wraps(init)
    def signed(*arguments: Any, **keywords: Any) -> None:
        init(*arguments, **keywords)

    own = {
        name: each.replace(annotation=each.empty)
        for name, each in inspect.signature(init).parameters.items()
        if each.kind != each.VAR_KEYWORD
    }
    defaults = {name: setting.default_value for name, setting in settings.items()}
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in (defaults | {"version": SETTINGS_VERSION}).items()
        if name not in own
    ]
    signed.__signature__ = inspect.Signature([*own.values(), *keywords])  # type: ignore[attr-defined]
    return signed
