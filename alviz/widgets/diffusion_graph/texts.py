"""The texts under the graph: the opening example, and sentences that the user types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alviz.datasets._corpus import Corpus, own_vectorizer
from alviz.dual._split import Split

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
