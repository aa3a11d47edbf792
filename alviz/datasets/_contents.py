"""What other parts of alviz need to know about a Table or a Corpus, beyond its public fields."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from alviz._checks import Floats
from alviz.datasets._corpus import Corpus
from alviz.datasets._reading.cells import fold, tidy
from alviz.datasets._reading.columns import holds_prose, holds_words
from alviz.datasets._reading.features import Feature
from alviz.datasets._sheet import Sheet
from alviz.datasets._table import Table


def sheet_of(data: Table | Corpus) -> Sheet:
    """Return the user's own rows and columns."""
    if data._sheet is not None:
        return data._sheet
    assert isinstance(data, Corpus)  # one made from a list of texts
    return Sheet(pd.DataFrame({"text": data.texts}, data.index, dtype=object), None, ("text",))


def unused_prose(table: Table) -> list[Any]:
    """Return the titles of the columns of free text that a table's features leave out."""
    sheet = table._sheet
    unused = sheet.cells.iloc[:500].drop(columns=[*sheet.content_titles, *sheet.label_titles])
    return [title for title, cells in unused.items() if holds_words(cells) and holds_prose(cells)]


def feature_values(table: Table) -> list[Floats]:
    """Return each feature before scaling, with NaN in its gaps and categories as numbers."""
    return [feature.values for feature in table._features]


def row_contents(data: Table | Corpus) -> Iterator[bytes]:
    """Yield bytes that stand for each row's text or features. Journals store their hashes.

    They do not depend on the other rows, the labels, the order of the columns, the platform, or
    on how a spreadsheet writes numbers and line ends when it saves the file again.
    """
    if isinstance(data, Corpus):
        return ((tidy(text) or "").encode(errors="surrogatepass") for text in data.texts)
    features = sorted(data._features, key=lambda feature: fold(feature.name))
    return (row.tobytes() for row in np.column_stack([_stable(each) for each in features]))


def feature_cells(table: Table) -> dict[str, Any]:
    """Return the same bytes as a number for each cell, by the column's title in lower case."""
    return {fold(feature.name): _stable(feature) for feature in table._features}


def _stable(feature: Feature) -> Any:
    """Return four bytes a row: a number in single precision, or a category's checksum."""
    is_gap = np.isnan(feature.values)
    if feature.levels:
        names = [fold(level).encode(errors="surrogatepass") for level in feature.levels]
        checksums = np.array([*map(zlib.crc32, names), zlib.crc32(b"")], dtype="<u4")
        return checksums[np.where(is_gap, -1, feature.values).astype(int)]
    with np.errstate(over="ignore"):
        numbers = (feature.values + 0.0).astype("<f4")  # adding 0 turns -0 into 0
    return np.where(is_gap, 0xFFFFFFFF, numbers.view("<u4")).astype("<u4")
