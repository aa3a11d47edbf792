"""What is asked next: the settings, the classes' turns, and the choice of word or document."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from alviz._checks import Bools, Floats, Ints, check_choice, check_number
from alviz._labels import UNLABELED
from alviz.dual._posterior import Posterior, surprise
from alviz.dual._training import margin

WORD, DOCUMENT = "word", "document"
WORD_SCHEMES = ("certainty", "turns", "uncertainty", "random", "variance", "oracle")
DOCUMENT_SCHEMES = ("uncertainty", "random", "variance")

QUESTIONS_PER_WORD = 10  # for word_scheme="turns"

# For interleave="auto", chosen on movies and med-space alone; see benchmarks/auto_regret.py.
MEMORY = 60  # answers
WORD_WORTH = 2.0  # a labelled word, counted in labelled documents, for a model with no posterior
WORD_BOOST = 16.0  # a word that a person labels moves the scores more than the posterior expects


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The query schemes, the chance of asking about a document, and the costs (section 3)."""

    interleave: float | str = 0.5
    word_scheme: str = "certainty"
    document_scheme: str = "uncertainty"
    word_cost: float = 0.2
    document_cost: float = 1.0

    def __post_init__(self) -> None:
        vars(self).update(
            interleave=_check_interleave(self.interleave),
            word_scheme=check_choice(self.word_scheme, "word_scheme", WORD_SCHEMES),
            document_scheme=check_choice(self.document_scheme, "document_scheme", DOCUMENT_SCHEMES),
            word_cost=check_number(self.word_cost, "word_cost"),
            document_cost=check_number(self.document_cost, "document_cost"),
        )

    def cost(self, kind: str) -> float:
        """Return the cost of one question."""
        return self.word_cost if kind == WORD else self.document_cost


def _check_interleave(value: float | str) -> float | str:
    if isinstance(value, str) and value == "auto":
        return value
    try:
        return check_number(value, "interleave", high=1)
    except ValueError:
        raise ValueError(
            'interleave must be "auto" or the chance of asking about a document, between 0 and 1, '
            f"not {value!r}."
        ) from None


# For people's own work; see benchmarks/dual_defaults.py. Simulations keep the paper's.
SESSION_DEFAULTS: MappingProxyType[str, Any] = MappingProxyType(
    {"model": "semantic", "max_words": 5000, **vars(Policy(interleave=0.9, word_scheme="turns"))}
)


def next_class(start: Iterable[int], answers: Iterable[int], n_classes: int) -> int:
    """Return the class with the fewest labelled words, given the words' class numbers so far.

    Plain certainty asks about one class for long runs, and that class then swamps the others.
    Each answer also counts as a tenth of a word for the class whose turn it was, so that a class
    with no more words to find gives way. Ties go to the first class.
    """
    counts = [0] * n_classes
    for code in start:
        counts[code] += QUESTIONS_PER_WORD
    for code in answers:
        counts[counts.index(min(counts))] += 1
        if code != UNLABELED:
            counts[code] += QUESTIONS_PER_WORD
    return counts.index(min(counts))


def lead_of(scores: Floats, code: int) -> Floats:
    """Return by how much each word's score for one class beats its best for another."""
    if len(scores) == 1:
        return scores[0, :] * (2 * code - 1)
    lead: Floats = scores[code] - np.delete(scores, code, axis=0).max(axis=0)
    return lead


def hit_rate(is_word: Bools, is_label: Bools) -> float:
    """Return the chance that a word gets a label, given every answer so far, oldest first.

    This is Laplace's rule, with old answers fading, so that words get another try after misses.
    """
    weights = (1 - 1 / MEMORY) ** np.arange(len(is_word))[::-1]
    return float((weights[is_word & is_label].sum() + 1) / (weights[is_word].sum() + 2))


def prefers_document(
    document_worth: float, word_worth: float, chance: float, policy: Policy
) -> bool:
    """Tell whether the document is the better buy, if the word gets a label with this chance."""
    return bool(word_worth * chance * policy.document_cost < document_worth * policy.word_cost)


def worths(
    posterior: Posterior, nodes: Ints, codes: Ints, document: int, word: int
) -> tuple[float, float]:
    """Return what a label on this document and on this word is worth, after the given labels.

    A label lowers the variance of every document's score. Its worth is the sum of the expected
    falls, as in transductive design, each weighted by how near that document is to the boundary.
    """
    spreads = np.sqrt(posterior.document_variances(nodes, codes) + posterior.document_noise)
    leads = margin(posterior.mean(nodes, codes).documents) / spreads
    nearness = np.exp(-(leads**2) / 2) / spreads
    kernel = posterior.kernel
    of_document, of_word = posterior.covariances([document, word], nodes, codes)

    def reach(direction: Floats) -> float:
        return float(nearness @ (kernel.documents @ direction) ** 2)

    # This is the mean, over the document's two likeliest labels, of the shrinkage that each brings.
    lead = float(leads[document])
    shrinkage = surprise(lead) * surprise(-lead) / spreads[document] ** 2
    word_variance = of_word[word - kernel.graph.n_documents] + posterior.word_noise
    return shrinkage * reach(of_document), WORD_BOOST * reach(of_word) / word_variance
