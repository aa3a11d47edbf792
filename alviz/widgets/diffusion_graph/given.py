"""Labels as the settings name them, and as the class numbers of a graph's nodes."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from alviz._checks import check_choice, check_int
from alviz._labels import NOT_A_LABEL, UNLABELED, find_classes, is_missing, label_array
from alviz.datasets._corpus import Corpus
from alviz.dual._split import Split
from alviz.dual._vocabulary import find_word
from alviz.widgets.diffusion_graph.texts import one_line

Given: TypeAlias = dict[int, int]  # the class number of each labelled node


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
            'Name them all, as in classes=["complaint", "other"].'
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
