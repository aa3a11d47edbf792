"""JSON Lines, or one JSON list of rows."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

from alviz._limits import require_memory
from alviz.datasets._phrases import listed
from alviz.datasets._reading.cells import read_cell
from alviz.datasets._reading.source import SMALLER, Source, check_rows

_BYTES_PER_VALUE = 120
# A whole number too long for a float stays text, and is then refused with its line and column.
_DECODER = json.JSONDecoder(parse_int=lambda n: int(n) if len(n) < 300 else n, strict=False)


def read_json(all_lines: list[str], name: str) -> Source:
    """Return a row for each object; a nested object's keys are joined by full stops."""
    n_values = sum(line.count('":') + line.count(",") for line in all_lines)
    n_bytes = 3 * sum(map(sys.getsizeof, all_lines)) + _BYTES_PER_VALUE * n_values
    require_memory(n_bytes, f"reading {name}", SMALLER)
    lines = [
        (number, line)
        for number, line in enumerate(all_lines, 1)
        if line.strip() and not line.lstrip().startswith(("//", "```"))
    ]
    check_rows(len(lines), name)
    numbers: list[int] | None = [number for number, _ in lines]
    try:
        values = [_DECODER.decode("".join(line for _, line in lines))]
    except json.JSONDecodeError:
        values = [_json_line(line, number, name) for number, line in lines]
    if len(values) == 1 and isinstance(values[0], list):
        values, numbers = values[0], None
    if not values:
        raise ValueError(f"{name} is empty. Check that it was saved or exported in full.")
    records = [dict(_flatten({"text": v} if isinstance(v, str) else v, name)) for v in values]
    if len(records) == 1 and (len(lines) > 1 or name.lower().endswith(".json")) and numbers:
        raise ValueError(
            f"{name} holds a single JSON object. Give one object for each row, in a list or one "
            "a line; in pandas, to_json(orient='records')."
        )
    for record in records:
        if "label" not in record and (choices := _choices(record.get("annotations", ()))):
            record["label"] = choices
    return Source(name, pd.DataFrame(records, dtype=object), lines=numbers)


def _choices(annotations: Any) -> list[str]:
    """Return the classes that were chosen for a task of Label Studio's."""
    try:
        parts = [part for a in annotations if not a.get("was_cancelled") for part in a["result"]]
        return sorted({choice for part in parts for choice in part["value"].get("choices", ())})
    except (AttributeError, KeyError, TypeError):  # another tool's annotations
        return []


def _json_line(line: str, number: int, name: str) -> Any:
    try:
        return _DECODER.decode(line.strip().removesuffix(","))
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{name}, line {number}, is not valid JSON ({error.msg}, at character {error.colno}). "
            "Each line must hold one whole object."
        ) from None


def _flatten(record: Any, name: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(record, dict):
        raise ValueError(
            f"{name} holds {listed([record])} where a row should be. "
            'Give each row as an object, such as {"text": "...", "label": "..."}.'
        )
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, name, f"{prefix}{key.strip()}.")
        else:
            yield prefix + key.strip(), read_cell(value)
