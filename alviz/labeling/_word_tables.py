"""A word session's labels and predictions as DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from alviz._checks import Floats
from alviz._labels import UNLABELED
from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus
from alviz.datasets._reading.layout import unique_title
from alviz.dual._loop import Answer, Loop
from alviz.dual._policy import WORD
from alviz.dual._probit import ProbitGRADS
from alviz.dual._training import best_class, margin
from alviz.labeling._classes import probability_columns


def label_table(corpus: Corpus, answers: Sequence[Answer]) -> pd.DataFrame:
    """Return a row for every answer."""
    names = [None if answer.row is None else corpus.index[answer.row] for answer in answers]
    columns = {
        "kind": [answer.kind for answer in answers],
        "text": [answer.text for answer in answers],
        "row": pd.Series(names, dtype=object),
        "label": pd.Series([answer.label for answer in answers], dtype=object),
        "volunteered": [answer.volunteered for answer in answers],
        "held_out": [answer.held_out for answer in answers],
    }
    return pd.DataFrame(columns)


def label_table_with_own_cells(corpus: Corpus, answers: Sequence[Answer]) -> pd.DataFrame:
    """Return `label_table`, followed by each document's line and cells in the user's file."""
    ours, sheet = label_table(corpus, answers), sheet_of(corpus)
    places = [place for place, answer in enumerate(answers) if answer.row is not None]
    rows = np.array([answers[place].row for place in places], dtype=np.intp)
    repeated = ["label"] + ["text"] * (sheet.content_titles == ("text",))
    if sheet.lines is None and corpus.index.names == [None]:
        repeated.append("row")
    own = sheet.download(rows, {"label": None}).drop(columns=repeated)
    own = own.rename(columns={title: unique_title(title, {*ours, *own}) for title in ours})
    return ours.join(own.astype(object).set_axis(places))


def prediction_columns(loop: Loop, answers: Sequence[Answer], use_labels: bool) -> dict[str, Any]:
    """Return each document's label, where that came from, and what the model makes of it."""
    split, classes = loop.split, loop.split.classes
    given, sources = np.full((2, len(split.corpus)), None)
    if use_labels:
        known = split.truth != UNLABELED
        given[known], sources[known] = classes[split.truth[known]], "corpus"
    for answer in answers:
        if answer.row is not None:
            given[answer.row], sources[answer.row] = answer.label, "asked"
    columns = {
        "label": pd.Series(given, dtype=object),
        "source": sources,
        "held_out": np.isin(np.arange(len(split.corpus)), split.test_rows),
        **_leanings(classes, _decisions(loop), "predicted"),
    }
    if not np.any(loop.row_scores()):  # all tie, and the first class would take every row
        columns["predicted"] = None
    if (probabilities := loop.probabilities()) is not None:
        columns |= probability_columns(
            classes.tolist(), probabilities, probabilities.argmax(axis=1)
        )
    return columns


def word_table(loop: Loop, answers: Sequence[Answer]) -> pd.DataFrame:
    """Return a row for every word, the strongest first."""
    split, scores = loop.split, loop.scores().words
    told = {
        split.text(node): (split.classes.tolist()[code], "start")
        for node, code in loop.start.items()
        if loop.kind(node) == WORD
    }
    for answer in answers:
        if answer.kind == WORD:
            told[answer.text] = answer.label, "volunteered" if answer.volunteered else "asked"
    frame = pd.DataFrame(_leanings(split.classes, scores, "leaning"), index=list(split.vocabulary))
    frame = frame.iloc[np.argsort(-margin(scores), kind="stable")]
    frame = frame.reindex([*frame.index, *(word for word in told if word not in split.columns)])
    for position, name in enumerate(("label", "source")):
        values = [told[word][position] if word in told else None for word in frame.index]
        frame.insert(position, name, pd.Series(values, index=frame.index, dtype=object))
    return frame.rename_axis("word")


def _decisions(loop: Loop) -> Floats:
    """Return every row's scores as the pipeline's decision_function gives them."""
    if not isinstance(loop.model, ProbitGRADS):
        return loop.row_scores()
    order = np.argsort(np.concatenate([loop.split.train_rows, loop.split.test_rows]))
    X = sparse.vstack([loop.view.training.X, loop.view.test], "csr")[order]
    return np.atleast_2d(loop.fitted_model().decision_function(X).T)


def _leanings(classes: NDArray[Any], scores: Floats, name: str) -> dict[str, Any]:
    return {name: classes[best_class(scores)], "score": scores.max(axis=0)}
