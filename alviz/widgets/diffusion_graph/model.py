"""The texts under the graph, and their labels: as settings name them, and as nodes hold them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alviz._checks import check_choice, check_int
from alviz._labels import NOT_A_LABEL, UNLABELED, find_classes, is_missing, label_array
from alviz.datasets._corpus import Corpus, own_vectorizer
from alviz.dual._estimator import fitted_graph
from alviz.dual._policy import DOCUMENT, WORD
from alviz.dual._split import Split
from alviz.dual._vocabulary import find_word
from alviz.plots._diffusion import distances, leanings, node_labels

EXAMPLE = "sentences"
# Two chains that meet only in "film" and "acting". The last word of each is eight edges from
# the labelled first, in a sentence that shares no word with any sentence that holds a label.
SENTENCES = {
    "A superb and moving film": "pos",
    "Superb, witty acting": "pos",
    "Moving, witty and warm": "pos",
    "So warm, so charming": "pos",
    "Charming, and a delight": "pos",
    "An awful and dull film": "neg",
    "Awful, wooden acting": "neg",
    "Dull, wooden and slow": "neg",
    "So slow, so tedious": "neg",
    "Tedious, and a mess": "neg",
}
EXAMPLE_LABELS = {"superb": "pos", "awful": "neg"}
_MAX_CHARACTERS_TO_EDIT = 150_000
Given: TypeAlias = dict[int, int]  # the class number of each labelled node


def one_line(text: str) -> str:
    """Return a text as the box for typing holds it."""
    return " ".join(text.split())


def lines_to_edit(corpus: Corpus, *, is_typed: bool) -> list[str] | None:
    """Return the lines for the box, or None for too much text. Typed text can always be edited."""
    if not is_typed and sum(map(len, corpus.texts)) > _MAX_CHARACTERS_TO_EDIT:
        return None
    return [one_line(text) for text in corpus.texts]


def retyped(source: Corpus, texts: list[str]) -> Corpus:
    """Return other texts, read as the source's are; those that it holds keep their class."""
    known = {}
    if source.y is not None:
        known = dict(zip(map(one_line, source.texts), source.y.tolist(), strict=True))
    reading: dict[str, Any] = {"stop_words": source.stop_words}
    if (vectorizer := own_vectorizer(source)) is not None:
        reading = {"vectorizer": vectorizer}
    classes = [known.get(one_line(str(text))) for text in texts]
    return Corpus(texts, classes, name="your sentences", **reading)


def unsplit(corpus: Corpus, classes: NDArray[Any]) -> Split:
    """Return the corpus with no row held out."""
    return Split(corpus, classes, np.empty(0, dtype=np.intp), 1500, 0)


def check_list(value: Any, name: str) -> list[Any]:
    """Return a list of texts or classes, none of them missing."""
    labels = label_array(value, name)
    if is_missing(labels).any():
        raise ValueError(f"{name} holds None or NaN. Leave it out.")
    return list(labels.tolist())


def check_labels(value: Any, name: str) -> dict[str, Any]:
    """Return a mapping as JSON holds it: with strings for keys."""
    if not isinstance(value, Mapping):
        example = "'dull'" if name == "word_labels" else 0
        raise ValueError(f"{name} must be a dict such as {{{example}: 'neg'}}, not {value!r}.")
    labels = check_list(list(value.values()), name) if value else []
    return dict(zip(map(str, value), labels, strict=True))


def choose_classes(named: list[Any] | None, corpus: Corpus, used: list[Any]) -> NDArray[Any]:
    """Return the named classes, or else those of the corpus and of the labels in use."""
    if named is None:
        known = [] if corpus.y is None else find_classes(corpus.y).tolist()
        named = known if len(known) > 1 else known + used
        if set(named) <= {"neg", "pos"}:
            named = ["neg", "pos"]
    if len(set(named)) < 2:
        raise ValueError(
            f"At least two classes are needed, but there is only {sorted(set(named))}. "
            'Use texts of two classes, or name them all in Python: classes=["complaint", "other"].'
        )
    return find_classes(label_array(named, "classes"), missing_label=NOT_A_LABEL)


def telling_words(split: Split) -> dict[str, Any]:
    """Return each class's word of highest information gain, if every document's class is known."""
    if (split.truth == UNLABELED).any():
        return {}
    classes, leaning = split.classes.tolist(), split.gain[1]
    first = np.unique(leaning[split.words_by_gain], return_index=True)[1]
    return {split.vocabulary[j]: classes[leaning[j]] for j in split.words_by_gain[first]}


def partial_labels(split: Split) -> dict[str, Any]:
    """Return the corpus's own labels by row, unless they are complete and leave nothing to find."""
    classes, rows = split.classes.tolist(), np.flatnonzero(split.truth != UNLABELED)
    if len(rows) == len(split.truth):
        return {}
    return {str(row): classes[split.truth[row]] for row in rows}


def as_nodes(split: Split, words: Mapping[str, Any], documents: Mapping[str, Any]) -> Given:
    """Return the nodes that the settings label."""
    classes, n = split.classes.tolist(), split.n_documents
    given = {}
    for key, label in documents.items():
        row = check_int(
            int(key) if key.isdecimal() else key, "Each row in document_labels", high=n - 1
        )
        given[row] = classes.index(check_choice(label, "A document's label", classes))
    for word, label in words.items():
        node = n + find_word(word, split.columns, "word_labels")
        given[node] = classes.index(check_choice(label, "A word's label", classes))
    return dict(sorted(given.items()))


def as_settings(split: Split, given: Given) -> dict[str, Any]:
    """Return the settings that label these nodes."""
    classes, n = split.classes.tolist(), split.n_documents
    return {
        "classes": classes,
        "word_labels": {split.text(i): classes[code] for i, code in given.items() if i >= n},
        "document_labels": {i: classes[code] for i, code in given.items() if i < n},
    }


def carried_over(given: Given, old: Split, new: Split) -> Given:
    """Return the labels of those words and texts that the new graph has too."""
    rows = {one_line(text): row for row, text in enumerate(new.corpus.texts)}
    words = {word: new.n_documents + column for word, column in new.columns.items()}
    kept = {}
    for node, code in given.items():
        nodes = rows if node < old.n_documents else words
        if (name := one_line(old.text(node))) in nodes:
            kept[nodes[name]] = code
    return kept


def node_frame(
    model: Any, texts: Sequence[str], words: Sequence[str], given: Mapping[int, int]
) -> pd.DataFrame:
    """Return a row for every document, then for every word."""
    graph = fitted_graph(model)
    scores, leaning = leanings(model)
    names = np.array([*model.classes_.tolist(), None])  # UNLABELED is −1, so it picks the None
    edges = distances(graph.X, list(given))
    columns = {
        "kind": np.repeat([DOCUMENT, WORD], [graph.n_documents, graph.n_words]),
        "text": [*texts, *words],
        "label": names[node_labels(graph, given)],
        "score": scores,
        "leans_to": names[leaning],
        "distance": np.where(edges < 0, np.inf, edges),
    }
    return pd.DataFrame(columns)
