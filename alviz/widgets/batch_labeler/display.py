"""One row as a person sees it: a text, a picture, or its columns' values."""

import base64
import io
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.widgets.kit.scene import Scene, levels
from alviz.widgets.labeling_kit.model import cut

_MAX_PIXELS = 700  # along a side
_MAX_FIELDS = 200
_DIGIT_COLUMNS = [f"pixel_{i}_{j}" for i in range(8) for j in range(8)]


def describe_row(data: Table | Corpus, row: int, display: Callable[[Any], Any] | None) -> Scene:
    """Return a row's "text", "picture" or "fields". If display fails, "problem" says how."""
    item = _item(data, row)
    if display is not None:
        try:
            return _content(display(item))
        except Exception as error:  # noqa: BLE001  one bad row must not stop the labelling
            problem = f"display failed here ({type(error).__name__}: {error})."
            return describe_row(data, row, None) | {"problem": problem}
    if isinstance(data, Table) and list(sheet_of(data).content_titles) == _DIGIT_COLUMNS:
        return _content(-data.frame[_DIGIT_COLUMNS].iloc[row].to_numpy(float).reshape(8, 8))
    return _content(item)


def _item(data: Table | Corpus, row: int) -> Any:
    if isinstance(data, Corpus):
        return data.texts[row]
    # Through a frame, as a Series taken straight from mixed columns turns whole numbers to floats.
    cells = data.frame.iloc[[row]].drop(columns=list(sheet_of(data).label_titles))
    return (cells if cells.dtypes.nunique() == 1 else cells.astype(object)).iloc[0]


def _content(shown: Any) -> Scene:
    if isinstance(shown, str):
        return {"text": cut(shown)}
    if isinstance(shown, pd.Series | Mapping):
        fields = [[str(name), _cell(value)] for name, value in shown.items()]
        if (n_more := len(fields) - _MAX_FIELDS) > 0:
            fields[_MAX_FIELDS:] = [["…", f"{n_more:,} more columns"]]
        return {"fields": fields}
    picture = _picture(shown)
    picture.thumbnail((_MAX_PIXELS, _MAX_PIXELS))
    file = io.BytesIO()
    picture.save(file, "png", compress_level=1)
    source = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    return {"picture": source, "isCoarse": max(picture.size) < 100}


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if 1e6 <= abs(float(value)) < 1e15 else f"{value:.7g}"
    return cut(str(value))


def _picture(shown: Any) -> Image.Image:
    """Return a picture of our own, which may be shrunk."""
    figure = getattr(shown, "figure", shown)  # axes, or what imshow returns, have one
    if hasattr(figure, "savefig"):
        file = io.BytesIO()
        figure.savefig(file, format="png", bbox_inches="tight")
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close(figure)  # or it would keep every one, and show it under the cell
        shown = file.getvalue()
    if isinstance(shown, bytes | bytearray | os.PathLike):
        with Image.open(
            os.fspath(shown) if isinstance(shown, os.PathLike) else io.BytesIO(shown)
        ) as opened:
            return _picture(opened)
    if isinstance(shown, Image.Image):
        is_deep = shown.mode.startswith(("I", "F"))  # converting would clip these at 255
        upright = ImageOps.exif_transpose(shown)
        return _from_array(np.asarray(upright)) if is_deep else upright.convert("RGBA")
    if hasattr(shown, "__array__"):
        return _from_array(np.asarray(shown))
    raise ValueError(
        f"it returned {type(shown).__name__}; return text, an image array, a PIL image, "
        "a matplotlib figure or PNG bytes"
    )


def _from_array(array: Any) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_colour = array.ndim == 3 and array.shape[2] in (3, 4)
    if not (array.ndim == 2 or is_colour) or not array.size:
        raise ValueError(
            f"its array has the shape {array.shape}; reshape it to (height, width), or "
            "(height, width, 3) for colour"
        )
    values = np.nan_to_num(array.astype(float), posinf=0, neginf=0)
    if is_colour and values.min() >= 0 and values.max() <= 255:
        is_unit = array.dtype.kind in "bf" and values.max() <= 1
        return Image.fromarray(np.rint(values * (255 if is_unit else 1)).astype(np.uint8))
    return Image.fromarray(levels(values))
