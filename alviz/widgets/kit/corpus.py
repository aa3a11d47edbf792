"""What the widgets on text share: their data, and the names of models and schemes."""

from typing import Any

from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named import catalogue
from alviz.dual._catalogue import make_model
from alviz.widgets.kit.data import DataWidget

MODELS = {
    "grads": "GRADS",
    "probit": "GRADS, probit",
    "semantic": "GRADS, semantic",
    "robust": "GRADS, robust",
    "ge-fl": "GE-FL",
    "pooling": "pooling",
    "dualist": "DUALIST",
    "rls": "documents only",
}
WORD_SCHEMES = {name: name for name in ("certainty", "turns", "uncertainty", "variance", "random")}
DOCUMENT_SCHEMES = {name: name for name in ("uncertainty", "variance", "random")}


def own_p(model: str) -> int | None:
    """Return a named model's default power of the Laplacian, or None if it has no graph."""
    p: int | None = make_model(model).get_params().get("p")
    return p


class CorpusWidget(DataWidget):
    """A widget whose data is a `Corpus`."""

    _offered = ("reviews", *catalogue.PAPER_CORPORA)

    def _load(self, source: Any, **options: Any) -> Corpus:
        return load_corpus(source, **options)
