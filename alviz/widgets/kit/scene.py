"""A scene is what the browser draws: plain values and arrays, the arrays sent as binary."""

import base64
import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

Scene: TypeAlias = dict[str, Any]


def encode(value: Any, pack: Callable[[bytes], Any] = bytes) -> Any:
    """Return value ready to send. Arrays of numbers arrive flat, as typed arrays."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        if value.dtype.name in ("uint8", "float32", "float64"):
            dtype = value.dtype.name
        else:
            dtype = {"b": "uint8", "f": "float32"}.get(value.dtype.kind, "int32")
        return {"dtype": dtype, "bytes": pack(value.astype(dtype).tobytes())}
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {str(key): encode(item, pack) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [encode(item, pack) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None  # JSON has no NaN
    if value is None or isinstance(value, int | float):
        return value
    return str(value).encode(errors="replace").decode()  # a lone surrogate cannot be sent


def levels(values: Any) -> Any:
    """Return values scaled from least to greatest as bytes, for a picture that shows no digits."""
    span = np.ptp(values)
    return np.rint(255 * (values - values.min()) / (span if span > 1e-12 else 1)).astype(np.uint8)


def as_text(content: bytes) -> str:
    """Pack an array's bytes for a place that takes only JSON."""
    return base64.b64encode(content).decode()
