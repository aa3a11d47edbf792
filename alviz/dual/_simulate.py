"""A simulated expert (section 2.2) at the labelling loop: the protocol of section 4."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from alviz._checks import Ints, Seed, check_choice, check_int, check_number
from alviz._labels import UNLABELED
from alviz._threads import one_blas_thread
from alviz.dual._catalogue import make_model
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy
from alviz.dual._run import DualRun, record_run
from alviz.dual._split import Split, Stream


@dataclass(frozen=True)
class Oracle:
    """A simulated expert, who knows the training documents' labels and the most telling words.

    Words are ranked by the information gain of their presence, on the training rows only. A known
    word belongs to the class with the largest share of documents that contain it. About any
    other word the oracle says "don't know".

    Parameters
    ----------
    n_words : int, default=100
        With ``rule="top"``, how many words it knows.
    rule : {"top", "threshold"}, default="top"
        "threshold" is the oracle of the paper's Table 1: it knows a word whose gain reaches the
        mean of the ``n_words × n_classes`` highest gains.
    error_rate : float, default=0.0
        Chance that a label it gives, for a word or a document, is another class.
    dont_know_rate : float, default=0.0
        Chance that it says "don't know" about a word or a document that it knows.
    """

    n_words: int = 100
    _: KW_ONLY
    rule: str = "top"
    error_rate: float = 0.0
    dont_know_rate: float = 0.0

    def __post_init__(self) -> None:
        check_int(self.n_words, "n_words")
        check_choice(self.rule, "rule", ("top", "threshold"))
        check_number(self.error_rate, "error_rate", high=1)
        check_number(self.dont_know_rate, "dont_know_rate", high=1)


def known_words(oracle: Oracle, split: Split) -> Ints:
    """Return each word's class number, or UNLABELED, free of noise."""
    gain, leaning = split.gain
    known = split.words_by_gain[: oracle.n_words]
    if oracle.rule == "threshold" and oracle.n_words:
        top = split.words_by_gain[: oracle.n_words * len(split.classes)]
        known = np.flatnonzero(gain >= gain[top].mean() * (1 - 1e-9))
    known = known[gain[known] > 1e-12]  # a word that tells nothing has no class
    codes = np.full(len(gain), UNLABELED)
    codes[known] = leaning[known]
    return codes


def replies(oracle: Oracle, split: Split) -> Ints:
    """Return the answer for every node. Noise is drawn up front, so all runs meet the same."""
    codes = np.concatenate([split.truth[split.train_rows], known_words(oracle, split)])
    rng, n_classes = split.rng(Stream.NOISE), len(split.classes)
    error_draws, silence_draws = rng.random((2, len(codes)))
    wrong = (codes + rng.integers(1, n_classes, len(codes))) % n_classes
    is_silent = (codes == UNLABELED) | (silence_draws < oracle.dont_know_rate)
    given = np.where(error_draws < oracle.error_rate, wrong, codes)
    return np.where(is_silent, UNLABELED, given)


def starting_words(oracle: Oracle, split: Split, count: int) -> dict[int, int]:
    """Return the nodes and class numbers of random known words, the classes taking turns."""
    if check_int(count, "n_starting_words") == 0:
        return {}
    codes = known_words(oracle, split)
    words = split.rng(Stream.START).permutation(np.flatnonzero(codes != UNLABELED))
    turn = [np.count_nonzero(codes[words[:i]] == codes[word]) for i, word in enumerate(words)]
    chosen = words[np.argsort(turn, kind="stable")[:count]]
    return {split.n_documents + int(word): int(codes[word]) for word in chosen}


class Simulation:
    """One run on a prepared split, with the options of `simulate_dual`.

    Iterating over it makes one query a step and yields the accuracy; `result` is the run so far.
    ``start`` maps nodes to class numbers, and replaces the oracle's starting words.
    ``skip_copies`` and ``vectors`` are the `Loop`'s.
    """

    def __init__(
        self,
        split: Split,
        *,
        n_queries: int | None = None,
        budget: float | None = None,
        model: Any = "grads",
        p: int | None = None,
        oracle: Oracle | None = None,
        n_starting_words: int = 6,
        start: Mapping[int, int] | None = None,
        skip_copies: bool = False,
        vectors: Any = None,
        **policy: Any,
    ) -> None:
        if oracle is None:
            oracle = Oracle()
        if not isinstance(oracle, Oracle):
            raise ValueError(f"oracle must be an alviz.dual.Oracle or None, not {oracle!r}.")
        self._budget = math.inf if budget is None else check_number(budget, "budget")
        unless_given = 200 if budget is None else math.inf
        self._n_queries = unless_given if n_queries is None else check_int(n_queries, "n_queries")
        if start is None:
            start = starting_words(oracle, split, n_starting_words)
        self._replies: list[int] = replies(oracle, split).tolist()
        model, asking = make_model(model, p), Policy(**policy)
        self.loop = Loop(split, model, asking, start, skip_copies=skip_copies, vectors=vectors)
        self._accuracy = [self.loop.accuracy()]
        self._spent = 0.0

    def __iter__(self) -> Iterator[float]:
        loop = self.loop
        while len(loop.answers) < self._n_queries and (node := loop.ask()) is not None:
            cost = loop.policy.cost(loop.kind(node))
            if self._spent + cost > self._budget * (1 + 1e-9):
                return
            self._spent += cost
            loop.tell(node, self._replies[node])
            self._accuracy.append(loop.accuracy())
            yield self._accuracy[-1]

    def result(self) -> DualRun:
        """Return the run so far."""
        return record_run(self.loop, self._accuracy)

    def run(self) -> DualRun:
        """Make the remaining queries, and return the run."""
        with one_blas_thread():  # set once here, so that the loop need not for each fit
            for _ in self:
                pass
        return self.result()


def simulate_dual(
    corpus: Any = None,
    *,
    interleave: float | str = 0.5,
    n_queries: int | None = None,
    budget: float | None = None,
    p: int | None = None,
    model: Any = "grads",
    word_scheme: str = "certainty",
    document_scheme: str = "uncertainty",
    oracle: Oracle | None = None,
    word_cost: float = 0.2,
    document_cost: float = 1.0,
    n_starting_words: int = 6,
    max_words: int | None = 1500,
    test_size: Any = 0.25,
    random_state: Seed = None,
) -> DualRun:
    """Run active dual supervision against a simulated oracle, on one split of a labelled corpus.

    The defaults are the protocol of Sindhwani et al. (2009), section 4. Test rows are never asked
    about, and never seen by the vocabulary, the weights or the oracle.

    Parameters
    ----------
    corpus : Corpus, or anything `load_corpus` takes
    interleave : float or "auto", default=0.5
        The chance of asking about a document rather than a word. When one side runs out, the
        other carries on. "auto" decides from the costs and the answers so far.
    n_queries : int, optional
        Stop after this many queries; 200 unless there is a budget.
    budget : float, optional
        Stop at the first query that would take the cost above this.
    p : int, optional
        Sets the p of GRADS (5 by default) or of ProbitGRADS (3).
    model : {"grads", "probit", "robust", "ge-fl", "pooling", "dualist", "rls"} or model
        The default, "grads", is the paper's plain model. "probit" is `ProbitGRADS`, which
        `LabelingSession` uses. An instance is copied, never changed.
    word_scheme : {"certainty", "turns", "uncertainty", "random", "variance", "oracle"}
        "turns" is certainty with the classes taking turns. "oracle" follows the oracle's own
        order, by information gain.
    document_scheme : {"uncertainty", "random", "variance"}
        The paper's second interleaving is "variance" for both schemes.
    oracle : alviz.dual.Oracle, optional
        By default it knows the 100 words of highest gain, and never errs.
    word_cost, document_cost : float, default=0.2 and 1.0
        "Don't know" costs as much as a label.
    n_starting_words : int, default=6
        Random words of the oracle's, evenly from the classes, given free of cost and of noise.
    max_words : int or None, default=1500
        Keep the words that occur in the most training documents; None keeps all.
    test_size : float, int or array-like, default=0.25
        The share or number of rows to hold out, evenly from the classes, or their positions.
    random_state : int, numpy.random.Generator or None
        The same number gives the same split, start and noise, whatever the other options.

    Returns
    -------
    alviz.dual.DualRun
        ``.accuracy`` and ``.cost`` hold the start, then a value after each query.
    """
    # Mistakes in the settings should show before the slow set-up.
    policy = Policy(
        interleave=interleave,
        word_scheme=word_scheme,
        document_scheme=document_scheme,
        word_cost=word_cost,
        document_cost=document_cost,
    )
    model = make_model(model, p)
    return Simulation(
        Split.of(corpus, test_size=test_size, max_words=max_words, random_state=random_state),
        n_queries=n_queries,
        budget=budget,
        model=model,
        oracle=oracle,
        n_starting_words=n_starting_words,
        **vars(policy),
    ).run()
