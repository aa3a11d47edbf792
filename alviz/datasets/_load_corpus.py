"""From a name, a file, a folder, a frame, a list or a matrix to a Corpus."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from alviz._checks import check_matrix
from alviz._limits import require_memory
from alviz.datasets._corpus import Corpus, with_splitting
from alviz.datasets._listing import ListingVectorizer, as_listings, spell_words
from alviz.datasets._named import catalogue
from alviz.datasets._named.reviews import all_reviews, classroom_reviews
from alviz.datasets._named.stored import stored_texts
from alviz.datasets._phrases import count, listed
from alviz.datasets._reading.cells import cells_of, fold
from alviz.datasets._reading.columns import (
    added_columns,
    as_names,
    find_column,
    holds_words,
    infer_text,
    take_index,
    take_labels,
)
from alviz.datasets._reading.read import read_source
from alviz.datasets._reading.source import LABEL_NAMES, SMALLER, FileOptions, Source, check_rows
from alviz.datasets._sheet import Sheet
from alviz.datasets._words import StopWords, stop_list


def load_corpus(
    source: Any = None,
    *,
    text: Any = None,
    label: Any = None,
    missing_label: Any = None,
    index: Any = None,
    stop_words: StopWords = "auto",
    vectorizer: Any = None,
    words: Iterable[str] | None = None,
    sheet: str | None = None,
    header: int | bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Load texts, with whatever labels they have.

    Parameters
    ----------
    source : str, path, DataFrame, list of str, matrix or Corpus, optional
        A name: "reviews" (the default: 2,000 short IMDB reviews of Maas et al. 2011),
        "reviews-all"; "movies", "ibm-mac", "baseball-hockey", "med-space", "autos-motorcycles",
        "banking" (downloaded once). A file: CSV, TSV, text, xlsx, JSON Lines or Parquet. A folder
        of text files, with a subfolder for each class. A non-negative matrix of shape
        (n_documents, n_words). A Corpus is returned as it is.
    text : column or list of columns, optional
        By name or position; several are joined. By default "text", or the only column of prose.
    label : column, array-like of shape (n_documents,) or False, optional
        The column of labels; the labels themselves; or False for none. By default, a column with
        a name such as "label", "class" or "sentiment".
    missing_label : optional
        A label that means unlabelled, as an empty cell always does.
    index : column, optional
        Names the rows. By default a DataFrame's index, a folder's file names, or the positions.
    stop_words : "auto", "default", "english", list of str or None
        See `Corpus`. "auto" is "english" for the papers' corpora, None for a matrix, and
        otherwise "default".
    vectorizer : scikit-learn transformer, optional
        See `Corpus`.
    words : list of str, optional
        The word of each column of a matrix. By default a DataFrame's column names.
    sheet, header, separator, encoding : optional
        For a file in which they are not found by themselves; see `load_table`.

    Returns
    -------
    Corpus
        Its ``summary`` says what was done.
    """
    is_auto = isinstance(stop_words, str) and stop_words == "auto"
    if isinstance(source, Corpus):
        settings = (text, label, missing_label, index, vectorizer, words)
        if not is_auto or any(setting is not None for setting in settings):
            raise ValueError(
                "source is a Corpus already, and cannot be changed. "
                "Make another with alviz.Corpus(source.texts, ...)."
            )
        return source
    asked = tuple(name for name in (label, index, *as_names(text)) if isinstance(name, str))
    options = FileOptions(encoding, separator, header, sheet, asked)
    is_named = source is None or (isinstance(source, str) and source in catalogue.CORPORA)
    if is_named:
        rows = _named(source or "reviews")
        text, label = "text", "label" if label is None else label
        if is_auto and source in catalogue.PAPER_CORPORA and vectorizer is None:
            stop_words, is_auto = "english", False
    elif sparse.issparse(source):
        check_rows(source.shape[0], "source")
        rows = Source("corpus", pd.DataFrame(index=pd.RangeIndex(source.shape[0])))
    else:
        rows = read_source(source, options, of_texts=True)

    taken = take_index(rows, index)
    if label is not False and np.isscalar(label):
        taken.append(find_column(rows, label, "label"))
    added = [title for title in added_columns(rows) if title not in taken]
    taken += added
    rest = [title for title in rows.frame.columns if title not in taken]
    if text is None and rows.lines:
        _convert_counts(rows, rest)
    if sparse.issparse(source) or (text is None and _is_matrix(rows, rest)):
        if vectorizer is not None:
            raise ValueError("source is a matrix already, so it takes no vectorizer. Leave it out.")
        label = _matrix_label(rows, rest) if label is None else label
        y, label_titles = take_labels(rows, label, missing_label, taken=taken)
        rest = [title for title in rest if title not in label_titles]
        if words is None and any(isinstance(title, str) for title in rest):
            words = rest
        matrix = source if sparse.issparse(source) else _matrix_of(rows.frame[rest])
        texts, vectorizer = _list_words(matrix, words, None if is_auto else stop_words, rows.notes)
        stop_words = None
        as_typed = Sheet(pd.DataFrame({"text": texts}, rows.frame.index), rows.lines, ("text",))
    else:
        if words is not None:
            raise ValueError("words names the columns of a matrix, but source holds texts.")
        titles = [find_column(rows, name, "text") for name in as_names(text)]
        if not titles:
            titles = infer_text(rows, rest)
            if len(rest) > 1 and fold(titles[0]) != "text":
                rows.notes.append(f"Texts from {listed(titles)}; text= names another.")
        y, label_titles = take_labels(
            rows, label, missing_label, taken=taken + titles, of_texts=True
        )
        texts = _join(rows, titles)
        unused = tuple(title for title in added if title not in titles)
        as_typed = Sheet(
            rows.frame,
            rows.lines,
            tuple(titles),
            tuple(label_titles),
            unused,
            rows.sheet_rows,
            rows.folder,
        )
        stop_words = "default" if is_auto else stop_words
    corpus = Corpus(
        texts,
        y,
        name=rows.name,
        index=rows.frame.index,
        stop_words=stop_words,
        vectorizer=vectorizer,
    )
    vars(corpus).update(_notes=tuple(rows.notes), _sheet=as_typed)
    # The lessons' numbers and the papers' protocols rely on the first way of splitting words.
    return with_splitting(corpus, 1) if is_named and rows.name != "banking" else corpus


def _named(name: str) -> Source:
    if name in catalogue.DOWNLOADED_CORPORA:
        return Source(name, stored_texts(name))
    texts, labels = classroom_reviews() if name == "reviews" else all_reviews()
    return Source(name, pd.DataFrame({"text": texts, "label": labels}, dtype=object))


def _convert_counts(rows: Source, titles: list[Any]) -> None:
    """Turn a file's cells into numbers if, unlike measurements, they are largely zeros."""
    titles = [title for title in titles if fold(title) not in LABEL_NAMES]
    if len(titles) < 2 or any(holds_words(rows.frame[title]) for title in titles[:20]):
        return
    try:
        counts = rows.frame[titles].to_numpy(dtype=float)
    except (TypeError, ValueError):
        return
    if np.mean(counts == 0) > 0.3:
        others = rows.frame.drop(columns=titles)
        rows.frame = pd.concat([pd.DataFrame(counts, others.index, titles), others], axis=1)


def _is_matrix(rows: Source, titles: list[Any]) -> bool:
    kinds = rows.frame.dtypes
    others = [title for title in titles if kinds[title].kind not in "biuf"]
    return len(titles) - len(others) > 1 and all(fold(title) in LABEL_NAMES for title in others)


def _matrix_label(rows: Source, titles: list[Any]) -> Any:
    """In a matrix, a column called "class" may well count that word."""
    named = [title for title in titles if fold(title) in LABEL_NAMES]
    if wordy := [title for title in named if holds_words(rows.frame[title])]:
        return wordy[0]
    if named:
        raise ValueError(
            f"In this documents × words matrix, {listed(named)} could be labels or a word. "
            f"Pass label={named[0]!r}, the labels themselves, or label=False."
        )
    return False


def _matrix_of(frame: Any) -> Any:
    if all(isinstance(kind, pd.SparseDtype) for kind in frame.dtypes):
        return frame.sparse.to_coo()
    return frame


def _list_words(
    matrix: Any, words: Iterable[Any] | None, stop_words: StopWords, notes: list[str]
) -> tuple[list[str], ListingVectorizer]:
    matrix = sparse.csr_array(check_matrix(matrix, "source", nonnegative=True))
    require_memory(60 * matrix.nnz, "listing the words of each document", SMALLER)
    spelt, ignored = spell_words(words, matrix.shape[1]), stop_list(stop_words)
    matrix.data[np.array([word in ignored for word in spelt])[matrix.indices]] = 0
    is_counts = bool((matrix.data == np.round(matrix.data)).all())
    notes.append(
        f"Read as a matrix of {count(len(spelt), 'word')}, "
        + ("holding counts." if is_counts else "with its weights kept as they are.")
    )
    weighting = "tfidf" if is_counts else "counts"
    return as_listings(matrix, spelt), ListingVectorizer(words=spelt, weighting=weighting)


def _join(rows: Source, titles: list[Any]) -> list[str]:
    columns = [cells_of(rows.frame[title]) for title in titles]
    for title, cells in zip(titles, columns, strict=True):
        for position, cell in enumerate(cells):
            if isinstance(cell, list | tuple | dict | bytes | np.ndarray):
                raise ValueError(
                    f"The column {title!r} holds a {type(cell).__name__} at "
                    f"{rows.place(position)}. Give each text as one string."
                )
    return [
        "\n".join(str(cell) for cell in cells if cell is not None)
        for cells in zip(*columns, strict=True)
    ]
