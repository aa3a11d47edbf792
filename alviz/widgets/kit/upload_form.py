"""The form that reads an uploaded file: a loader's arguments and advice, in words for a mouse."""

import csv
import re
from collections.abc import Mapping
from typing import Any

# The upload form's boxes, and the loader's argument that each fills in.
_BOXES = {
    "label column": "label",
    "text column": "text",
    "name column": "index",
    "sheet": "sheet",
    "header line": "header",
    "separator": "separator",
    "decimal sign": "decimal",
    "encoding": "encoding",
    "mark of no label": "missing_label",
    "category columns": "categorical",
    "feature columns": "features",
}
_BOX_OF = {argument: box for box, argument in _BOXES.items()}
_ARGUMENT = re.compile(rf"""\b({"|".join(_BOX_OF)})=(\[[^]]*]|'[^']*'|"[^"]*"|\.\.\.|-?\w+)?""")
_ONLY_IN_PYTHON = re.compile(
    r", or pass \(X, y\)|, or load \w+ with alviz\.\w+| ?[A-Z][^.]* use alviz\.\w+\."
)


def in_the_forms_words(message: str) -> str:
    """Return a loader's advice for someone who has the upload form, and no Python."""

    def as_box(match: re.Match[str]) -> str:
        box, value = f"the box “{_BOX_OF[match[1]]}”", match[2] or "..."
        if "..." in value:
            return box
        typed = "none" if value in ("False", "''") else re.sub(r"""[]['"]""", "", value)
        return f"“{typed}” in {box}"

    message = re.sub(r"alviz\.load_\w+\(source, ([^)]*)\)", r"\1", message)
    message = _ARGUMENT.sub(as_box, _ONLY_IN_PYTHON.sub("", message))
    for before, after in (("pass “", "type “"), ("pass the box", "fill in the box")):
        message = message.replace(before, after).replace(before.capitalize(), after.capitalize())
    return message


def loader_arguments(typed: Mapping[str, str]) -> dict[str, Any]:
    """Return the arguments that the form's boxes stand for."""
    named = {_BOXES.get(box, box): text for box, text in typed.items() if text}
    return {name: _as_value(name, text) for name, text in named.items()}


def _as_value(name: str, text: str) -> Any:
    if text == "none" and name in ("label", "header", "missing_label"):
        return "" if name == "missing_label" else False
    if name == "header" and text.isdecimal():
        return int(text)
    if name in ("text", "categorical", "features"):
        names = next(csv.reader([text], skipinitialspace=True))
        return names[0] if name == "text" and len(names) == 1 else names
    return text
