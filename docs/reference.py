"""Write api.md from the docstrings: ``python -m docs.reference``."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import alviz
from alviz.papers import guo2010, sindhwani2009
from alviz.widgets.kit.results import Result

PAGE = Path(__file__).with_name("api.md")
MODULES = (
    alviz,
    alviz.dual,
    alviz.strategies,
    alviz.experiments,
    alviz.plots,
    alviz.course,
    guo2010,
    sindhwani2009,
)


def _call(name: str, item: Any) -> str:
    if not callable(item):
        return name
    parameters = inspect.signature(item).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if not re.match("self$|_", p.name)]
    return f"{name}{inspect.Signature(bare)}"


def _members(cls: type) -> Iterator[str]:
    """List the methods and properties that alviz defines, each with its summary."""
    seen = set()
    for base in (base for base in cls.__mro__ if base.__module__.startswith("alviz")):
        for name, member in vars(base).items():
            is_own = isinstance(member, property | Result) or (
                inspect.isfunction(member) and member.__module__.startswith("alviz")
            )
            if is_own and not name.startswith("_") and name not in seen | {"set_state", "observe"}:
                seen.add(name)
                yield f"- `{_call(name, member)}`: {_doc(getattr(cls, name)).splitlines()[0]}"


def _doc(item: Any) -> str:
    return inspect.getdoc(item) or ""


def reference() -> str:
    """Return the page."""
    lines = ["# API reference", "", "Written from the docstrings by `python -m docs.reference`."]
    seen = set()
    for module in MODULES:
        lines += ["", f"## `{module.__name__}`", "", _doc(module)]
        for name in sorted(module.__all__):
            item = getattr(module, name)
            if inspect.ismodule(item) or item in seen:
                continue
            seen.add(item)
            lines += ["", f"### `{name}`", "", "```text", _call(name, item), "", _doc(item), "```"]
            if inspect.isclass(item) and (members := list(_members(item))):
                lines += ["", *members]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
