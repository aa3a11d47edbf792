"""Which column is which: the one the user names, the labels, the texts, the row names."""

import numbers
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alviz._labels import is_missing, label_array
from alviz.datasets._phrases import listed
from alviz.datasets._reading.cells import (
    NO_VALUE,
    Quoted,
    as_whole_numbers,
    cells_of,
    fold,
    is_number,
    is_word,
    looks_like_gap,
    merge_spellings,
    tidy,
)
from alviz.datasets._reading.source import (
    ANY_LABEL_NAMES,
    LABEL_NAMES,
    LIKELY_LABEL_NAMES,
    LIKELY_TEXT_NAMES,
    LIKELY_TOPIC_NAMES,
    TEXT_NAMES,
    Source,
)

_MAX_CLASSES = 20  # for guessing that a column holds labels; one that is named may have any number
# The columns that alviz writes beside "label" in a file of predictions.
_ADDED = re.compile(r"source|held_out|predicted|score|probability(?:_.+)?")
_PAPER_PARTS = ("title", "article title", "document title"), ("abstract", "abstract note")
_ITEM = r"""'[^']*'|"[^"]*"|-?\d+"""
# A list as pandas writes one into a CSV file; "[0, 5]" may be an interval.
_WRITTEN_LIST = re.compile(rf"\[(?:{_ITEM})?\]|\[(?=['\"])(?:(?:{_ITEM}),? ?)+\]")


class TextColumnNeededError(ValueError):
    """Several columns could hold the texts."""

    def __init__(self, message: str, titles: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.titles = list(titles)


def as_names(value: Any) -> list[Any]:
    """Return an option that takes one column or several as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def find_column(source: Source, wanted: Any, argument: str) -> Any:
    """Return the title of the column with this name, in any case, or at this position."""
    titles = list(source.frame.columns)
    if np.isscalar(wanted) and not isinstance(wanted, bool):
        if wanted in titles:
            return wanted
        if len(matches := [title for title in titles if fold(title) == fold(wanted)]) == 1:
            return matches[0]
        if isinstance(wanted, numbers.Integral) and -len(titles) <= int(wanted) < len(titles):
            return titles[int(wanted)]
    raise ValueError(
        f"{argument}={wanted!r} is not a column of {source.name}. Choose from {listed(titles, 40)}."
    )


def added_columns(source: Source) -> list[Any]:
    """Return the columns that alviz itself put into a download, which are not the user's data."""
    titles, added = list(source.frame.columns), []
    if titles and titles[0] == "line":
        lines = as_whole_numbers(cells_of(source.frame["line"]))
        added += ["line"] if lines and None not in lines and len(set(lines)) == len(lines) else []
    if added and titles[1:2] == ["sheet_row"]:
        added.append("sheet_row")
    if {"label", "source", "predicted"} <= set(titles):
        added += [t for t in titles[titles.index("label") :] if _ADDED.fullmatch(str(t))]
    if added:
        source.notes.append(f"Set aside what alviz adds to a download: {listed(added, 8)}.")
    return added


def take_index(source: Source, index: Any) -> list[Any]:
    """Make the named column the frame's index as well, and return the titles so used."""
    if index is None:
        return []
    title = find_column(source, index, "index")
    cells = cells_of(source.frame[title])
    names = pd.Index((source.lines and as_whole_numbers(cells)) or cells, name=title)
    if None in cells or names.has_duplicates:
        position = cells.index(None) if None in cells else int(names.duplicated().argmax())
        raise ValueError(
            f"index={index!r} is empty or repeats itself at {source.place(position)}. "
            "Choose a column with a different value in each row."
        )
    source.frame.index = names
    return [title]


def in_order_of(rows: "pd.Index[Any]", values: Any) -> Any:
    """Put a Series or DataFrame in the order of the rows, if both indexes name the same rows.

    An index of 0, 1, 2, … names nothing: lists, arrays and files get it, whatever their order.
    """
    if not isinstance(values, pd.Series | pd.DataFrame) or len(values) != len(rows):
        return values
    counting = pd.RangeIndex(len(rows))
    have_names = all(each.is_unique and not each.equals(counting) for each in (rows, values.index))
    return values.loc[rows] if have_names and rows.isin(values.index).all() else values


def take_labels(
    source: Source, label: Any, missing_label: Any, *, taken: list[Any], of_texts: bool = False
) -> tuple[NDArray[Any] | None, list[Any]]:
    """Return the labels, and the title of their column if they come from one."""
    if label is False:
        return None, []
    if label is not None and not np.isscalar(label):
        label = in_order_of(source.frame.index, label)
        if not _is_a_column(label, source.frame):
            return _given_labels(label, missing_label, len(source.frame)), []
        # label=frame["species"] must not leave the answer among the features.
        column = source.frame[label.name]
        return _given_labels(column, missing_label, len(column)), [label.name]
    if label is None:
        title = _infer_label(source, [t for t in source.frame.columns if t not in taken], of_texts)
        if title is None:
            return None, []
        source.notes.append(f"Labels from the column {title!r}; label= names another, or False.")
    else:
        title = find_column(source, label, "label")
    return _read_labels(source, title, missing_label), [title]


def _is_a_column(labels: Any, frame: pd.DataFrame) -> bool:
    """Tell whether labels are one of the frame's columns, even if sorted or shuffled since."""
    if not isinstance(labels, pd.Series) or labels.name not in frame.columns:
        return False
    as_before = labels.sort_index() if labels.index.dtype.kind == "i" else labels
    return any(each.equals(frame[labels.name]) for each in (labels, as_before))


def _given_labels(labels: Any, missing_label: Any, length: int) -> NDArray[Any]:
    """Return labels that were passed as values, unchanged except for missing_label."""
    array = label_array(labels, "label", length)
    if missing_label is None:
        return array
    return np.where(is_missing(array, missing_label), np.array(None), array.astype(object))


def _infer_label(source: Source, titles: list[Any], of_texts: bool) -> Any:
    likely = {*LIKELY_LABEL_NAMES, *(LIKELY_TOPIC_NAMES if of_texts else ())}
    if "x" in map(fold, titles):  # then y is a coordinate
        likely.remove("y")
    named = [title for title in titles if fold(title) in LABEL_NAMES] or [
        title for title in titles if fold(title) in likely and _holds_classes(source.frame[title])
    ]
    if len(named) > 1:
        raise ValueError(
            f"The labels of {source.name} could be in {listed(named)}. Name one, as in "
            f"label={named[0]!r}, or pass label=False. The columns are {listed(titles, 40)}."
        )
    if named:
        return named[0]
    if not source.has_header:  # names cannot help, so take the only column that could be meant
        others = titles if of_texts else [t for t in titles if holds_words(source.frame[t])]
        if len(others) == 1 and _holds_classes(source.frame[others[0]]):
            return others[0]
    named = [title for title in titles[:200] if isinstance(title, str)]
    top = source.frame.head(2000)
    if hints := [t for t in named if fold(t) in likely or _holds_classes(top[t])]:
        source.notes.append(f"Labels in {listed(hints, 6)}? Name them, as in label={hints[0]!r}.")
    return None


def _holds_classes(column: "pd.Series[Any]") -> bool:
    cells = [cell for cell in cells_of(column) if cell is not None]
    distinct = set(map(fold, set(map(str, cells))))
    is_measured = all(map(is_number, distinct)) and as_whole_numbers(list(distinct)) is None
    return 0 < len(distinct) <= min(_MAX_CLASSES, max(2, len(cells) - 1)) and not is_measured


def holds_words(column: "pd.Series[Any]") -> bool:
    """Tell whether most of a column's values are text, as opposed to numbers or dates."""
    if column.dtype.kind in "biufcmM":
        return False
    cells = [cell for cell in cells_of(column.dropna().iloc[:500]) if not looks_like_gap(cell)]
    return 2 * sum(map(is_word, cells)) > len(cells)


def _read_labels(source: Source, title: Any, missing_label: Any) -> NDArray[Any] | None:
    column = _accepted(source, title)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return _given_labels(column.to_numpy(), missing_label, len(column))
    cells = cells_of(column)
    for position, cell in enumerate(cells):
        if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell):
            cell = [item.strip("'\"") for item in re.findall(_ITEM, cell)]
        if isinstance(cell, list | np.ndarray) and len(cell) <= 1:  # as annotation tools export
            cell = cells[position] = tidy(cell[0]) if len(cell) else None
        if isinstance(cell, list | dict | set | np.ndarray):
            raise ValueError(
                f"The label column {title!r} holds {listed([cell])} at {source.place(position)}. "
                "Give each row one label, or pass label=False."
            )
    if missing_label is not None:
        marks = {fold(missing_label), f"{missing_label}.0"}
        cells = [None if cell is not None and fold(cell) in marks else cell for cell in cells]
    bare = [i for i, c in enumerate(cells) if c in NO_VALUE and not isinstance(c, Quoted)]
    if bare and source.quotes_text:
        source.notes.append(f"A label {cells[bare[0]]} without quotation marks means unlabelled.")
        for position in bare:
            cells[position] = None
    if cells.count(None) == len(cells):
        return None
    labels = _typed_labels(cells, source)
    if bare and source.separator is not None and missing_label is None and None not in labels:
        raise ValueError(
            f"{source.name}, {source.place(bare[0])}: the label {cells[bare[0]]!r} may mean "
            f"unlabelled. If so, empty such cells or pass missing_label={cells[bare[0]]!r}. "
            "If it is a class, rename it or pass missing_label=''."
        )
    if None not in labels and all(isinstance(value, int | float) for value in labels):
        return np.array(labels)
    return np.fromiter(labels, dtype=object)


def _accepted(source: Source, title: Any) -> "pd.Series[Any]":
    """Return a column without the suggestions that were turned down, as Prodigy records them."""
    frame = source.frame
    column: pd.Series[Any] = frame[title]
    # In a download of alviz's own, the labels are newer than those verdicts.
    if title == "answer" or "answer" not in frame or frame.columns[0] in ("line", "row"):
        return column
    is_refused = frame["answer"].astype(str).isin(["reject", "ignore"])
    if is_refused.any():
        places = listed(map(source.place, np.flatnonzero(is_refused).tolist()), 5, quote=False)
        source.notes.append(f"Unlabelled, because 'answer' is reject or ignore: {places}.")
        return column.astype(object).mask(is_refused)
    return column


def _typed_labels(cells: list[Any], source: Source) -> list[Any]:
    """Return labels of one type. A file has no types, so its "1" is 1 and its "TRUE" is True."""
    values = {cell for cell in cells if cell is not None}
    if not any(isinstance(value, str) for value in values):
        return as_whole_numbers(cells) or cells
    marks = sorted(value for value in values if looks_like_gap(value))
    if source.lines is not None and len(values) > len(marks):
        bare = [None if cell in marks else cell for cell in cells]
        typed: list[Any] | None = as_whole_numbers(bare)
        if {fold(value) for value in values.difference(marks)} <= {"true", "false"}:
            typed = [None if cell is None else fold(cell) == "true" for cell in bare]
        if typed:
            if marks:
                source.notes.append(f"Among these labels {listed(marks)} means unlabelled.")
            return typed
    labels, merged = merge_spellings(cells)
    if merged:
        source.notes.append(f"Read the label {listed(merged, 6, quote=False)}.")
    if marks and "+" not in values:
        source.notes.append(
            f"Kept {listed(marks)} as a class; if it means unlabelled, "
            f"pass missing_label={marks[0]!r}."
        )
    return labels


def infer_text(source: Source, titles: list[Any]) -> list[Any]:
    """Return the title of the column of texts, or those of a paper's title and abstract."""
    named = [title for title in titles if fold(title) in TEXT_NAMES]
    paper = [t for part in _PAPER_PARTS for t in titles if fold(t) in part]
    if not named and len(paper) == 2 and fold(paper[1]) in _PAPER_PARTS[1]:
        return paper
    wordy = [t for t in titles if fold(t) not in ANY_LABEL_NAMES and holds_words(source.frame[t])]
    sizes = {t: source.frame[t].count() for t in wordy if holds_prose(source.frame[t])}
    # A nearly empty column, such as one that a few texts spilt into, is no rival.
    prose = [title for title, size in sizes.items() if 4 * size >= max(sizes.values())]
    candidates = (
        named
        or prose
        or [title for title in wordy if fold(title) in LIKELY_TEXT_NAMES]
        or [t for t in wordy if len(titles) == 1 or not _holds_classes(source.frame[t])]
    )
    if len(candidates) > 1:
        longest = max(candidates, key=lambda t: sum(len(str(c)) for c in source.frame[t].dropna()))
        raise TextColumnNeededError(
            f"The texts of {source.name} could be in {listed(candidates)}. Name one, as in "
            f"text={longest!r}, or join several with text={candidates[:2]}; in the file, "
            f"rename one to 'text'. The columns are {listed(source.frame.columns, 40)}.",
            candidates,
        )
    if not candidates:
        raise ValueError(
            f"{source.name} has no column of texts among {listed(source.frame.columns, 40)}. "
            "Name it with text=, or load measurements with alviz.load_table."
        )
    return candidates


def holds_prose(column: "pd.Series[Any]") -> bool:
    """Tell whether a column of words holds sentences, as opposed to names or categories."""
    texts = [str(cell) for cell in column.dropna().iloc[:500]]
    # Three characters of a script without spaces count as a word.
    n_words = sum(len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{1,3}|\S+", text)) for text in texts)
    return n_words >= 3 * len(texts) and len(set(texts)) > min(len(texts) / 2, _MAX_CLASSES)
