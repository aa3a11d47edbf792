"""Load data that may be a table or texts, for whatever takes both."""

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._load_table import load_table
from alviz.datasets._named import catalogue
from alviz.datasets._phrases import listed
from alviz.datasets._reading.cells import cells_of, fold
from alviz.datasets._reading.columns import added_columns, as_names, holds_prose, holds_words
from alviz.datasets._reading.features import usable_features
from alviz.datasets._reading.parquet import parquet_parts
from alviz.datasets._reading.read import read_source
from alviz.datasets._reading.source import LABEL_NAMES, TEXT_NAMES, FileOptions, Source
from alviz.datasets._table import Table

_FOR_TABLES = ("features", "categorical", "scale", "decimal")
_FOR_TEXTS = ("text", "stop_words")
_SAMPLE = 500
_FEW_VALUES = 10  # a rating or a count, as a ticket may have, rather than a measurement


def load_data(source: Any, **options: Any) -> tuple[Table | Corpus, Source | None]:
    """Return the data and, for a file or a frame, its rows as they were read.

    An option that only one of the loaders has decides between them.
    """
    for_tables, for_texts = ([n for n in ns if n in options] for ns in (_FOR_TABLES, _FOR_TEXTS))
    if for_tables and for_texts:
        raise ValueError(
            f"{for_tables[0]} is for tables and {for_texts[0]} is for texts. Leave one of them out."
        )
    rows = None
    is_texts = _evident_kind(source)
    if is_texts is None:
        columns = (options.get(name) for name in ("label", "index"))
        lists = (as_names(options.get(name)) for name in ("text", "features", "categorical"))
        asked = tuple(n for n in (*columns, *(n for ns in lists for n in ns)) if isinstance(n, str))
        about_file = {f.name: options[f.name] for f in fields(FileOptions) if f.name in options}
        source = rows = read_source(source, FileOptions(**about_file, column_names=asked))
        is_texts = bool(for_texts) or (not for_tables and _holds_texts(rows, asked))
    if misplaced := for_tables if is_texts else for_texts:
        kind = "texts" if is_texts else "a table"
        raise ValueError(f"{misplaced[0]} does not apply to {kind}. Leave it out.")
    return (load_corpus if is_texts else load_table)(source, **options), rows


def _evident_kind(source: Any) -> bool | None:
    """Tell whether source is texts, or None if its columns must be looked at."""
    if isinstance(source, Table | Corpus):
        return isinstance(source, Corpus)
    if isinstance(source, str) and source in catalogue.TABLES + catalogue.CORPORA:
        return source in catalogue.CORPORA
    if isinstance(source, str | os.PathLike):
        # Path.is_dir would raise an error for a long text that was passed in place of a path.
        path = Path(source).expanduser()
        return True if os.path.isdir(path) and not parquet_parts(path) else None  # noqa: PTH112
    is_flat = isinstance(source, list | tuple) or getattr(source, "ndim", None) == 1
    return True if is_flat and any(isinstance(item, str) for item in source) else None


def _holds_texts(rows: Source, asked: tuple[str, ...]) -> bool:
    """Texts win over categories and a single measurement, such as a ticket's priority and age."""
    sample = replace(rows, frame=rows.frame.iloc[:_SAMPLE], notes=[])
    spoken_for = {*LABEL_NAMES, *map(fold, (*asked, *added_columns(sample)))}
    titles = [title for title in sample.frame.columns if fold(title) not in spoken_for]
    wordy = [title for title in titles if holds_words(sample.frame[title])]
    if not wordy:
        return False
    prose = [
        title
        for title in wordy
        if (holds_prose(sample.frame[title]) or fold(title) in TEXT_NAMES)
        and 2 * cells_of(sample.frame[title]).count(None) < len(sample.frame)
    ]
    features = usable_features(sample, [title for title in titles if title not in prose])
    few = min(_FEW_VALUES, len(sample.frame) // 2)
    n_measured = sum(not f.levels and len(np.unique(f.values)) > few for f in features)
    is_texts = not features or (bool(prose) and n_measured < 2)
    if is_texts and features:
        others = listed((feature.name for feature in features), 6)
        rows.notes.append(f"Read as texts; to use {others} instead, name them with features=[...].")
    elif prose and not is_texts:
        rows.notes.append(f"Read as a table; for its texts instead, pass text={prose[0]!r}.")
    return is_texts
