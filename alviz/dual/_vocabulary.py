"""Finding words in a vocabulary."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any

from sklearn.exceptions import NotFittedError

from alviz.datasets._words import normalise, one_spelling


def word_columns(vocabulary: Any, n_words: int) -> dict[str, int]:
    """Return each word's column, from a list of words, a mapping or a fitted vectoriser."""
    if hasattr(vocabulary, "get_feature_names_out"):
        try:
            vocabulary = vocabulary.get_feature_names_out()
        except NotFittedError:
            raise NotFittedError(
                "vocabulary is a vectoriser that is not fitted. Cross-validation fits copies of a "
                "pipeline, so name the copy's own vectoriser, from within its fit: see "
                "docs/dual-supervision.md."
            ) from None
    if isinstance(vocabulary, Mapping):
        columns = {str(word): int(column) for word, column in vocabulary.items()}
    else:
        columns = {str(word): column for column, word in enumerate(vocabulary)}
    if sorted(columns.values()) != list(range(n_words)):
        raise ValueError(
            f"vocabulary has {len(columns)} distinct words but X has {n_words} columns. "
            "Give one word for each column, or the vectoriser that made X."
        )
    return columns


def find_word(word: Any, columns: Mapping[str, int], name: str) -> int:
    """Return a word's column, forgiving case and stray spaces; otherwise name near matches."""
    return columns[find_spelling(word, columns, name)]


def find_spelling(
    word: Any, words: Collection[str], name: str, *, where: str = "the vocabulary"
) -> str:
    """Return the one of the words that is meant; otherwise name near matches."""
    if not isinstance(word, str):
        raise ValueError(f"{name}: a word must be a string, not {word!r}.")
    plain = normalise(word.strip())
    for spelling in (word, word.strip(), plain, one_spelling(plain)):
        if spelling in words:
            return spelling
    known = [part for part in plain.split() if part in words]
    if known and where == "the vocabulary":
        raise ValueError(
            f"{name}: {word!r} is a phrase, which the vocabulary does not hold. "
            f"Give one word at a time, such as {known[-1]!r}."
        )
    near = difflib.get_close_matches(plain, sorted(words), n=5)
    hint = f"Did you mean {', '.join(map(repr, near))}?" if near else "No word in it is close."
    raise ValueError(f"{name}: {word!r} is not in {where}. {hint}")
