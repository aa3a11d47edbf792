"""A person at the labelling loop."""

import os
from typing import Any

import pandas as pd

from alviz._checks import Seed
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.dual._loop import Query
from alviz.dual._run import DualRun
from alviz.labeling._session import Session
from alviz.labeling._word_learner import WordLearner


class LabelingSession(Session[WordLearner]):
    """Label words and documents one question at a time, and get a classifier.

    An option left at None takes its value from the journal, if one is resumed.

    Parameters
    ----------
    corpus : Corpus, or anything `load_corpus` takes
    classes : sequence, optional
        Needed unless the corpus's labels show them all. A resumed session may add classes, and
        drop those that nothing uses.
    journal : path, optional
        Each answer, change and undo is on disk in this file before it counts. An existing journal
        is resumed, with the same model and the same next question. If rows were added, removed or
        sorted in the meantime, the answers follow them.
    model : str or model, optional
        As for `simulate_dual`. By default "semantic", which starts from the classes' names. It is
        "probit" for the lessons' and the papers' corpora.
    encoder : "auto", True, str, path, callable or None, default "auto"
        What turns the texts into embeddings, on this machine: True for the default, a model on the
        Hugging Face hub, a folder, or a function from a list of texts to vectors. None is words
        alone, and so, with a warning, is an encoder that cannot be had. "auto" is the journal's,
        or else the default for your own texts, unless they come with a vectoriser.
    interleave, word_scheme, document_scheme, word_cost, document_cost
        As for `simulate_dual`, but by default 0.9 and "turns" for the first two. Until two classes
        have a label, the model's scores are no guide, and "variance" stands in.
    use_labels : bool, optional
        Whether the corpus's labels count as answered. By default they do if some rows lack one.
        If every row has one the session is for practice: they only measure accuracy.
    test_size : float, int or array-like, optional
        The share or number of rows to hold out, or their positions. By default a quarter for
        practice; else a tenth of the unlabelled rows, at most 100, for ``ask(kind="test")``.
        Nothing is held out of fewer than 20 and 200 rows respectively.
    n_starting_words : int, default 0
        Start with so many of the simulated oracle's words; this needs true labels.
    max_words : int, default 5000
        Keep the words that occur in the most training documents, and any that you label.
    random_state : int or numpy.random.Generator, default 0
    """

    LEARNER = WordLearner
    data: Corpus

    def __init__(
        self,
        corpus: Any = None,
        *,
        classes: Any = None,
        journal: str | os.PathLike[str] | None = None,
        model: Any = None,
        encoder: Any = "auto",
        interleave: float | str | None = None,
        word_scheme: str | None = None,
        document_scheme: str | None = None,
        word_cost: float | None = None,
        document_cost: float | None = None,
        use_labels: bool | None = None,
        test_size: Any = None,
        n_starting_words: int | None = None,
        max_words: int | None = None,
        random_state: Seed = None,
    ) -> None:
        given = {k: v for k, v in locals().items() if k not in ("self", "corpus", "journal")}
        self._open(load_corpus(corpus), given, journal=journal)
        self._warn(self.cautions)

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The words that the model knows. `volunteer` admits any other that a text holds."""
        return self.learner.vocabulary

    def ask(self, kind: str | None = None) -> Query | None:
        """Return the next question, the same until something changes; None if none is left.

        Parameters
        ----------
        kind : {"word", "document", "test"}, optional
            By default the interleave setting decides. "test" gives a held-out document that has
            no label yet: its answer measures accuracy, costs nothing and is never learnt from.
        """
        return self._ask(kind)

    def volunteer(self, word: str | int, label: Any) -> None:
        """Label a word unasked, or the document at a position; if it has an answer, change that.

        A phrase of two words, such as "not working", counts as a word.
        It costs as much as a question.
        """
        self._volunteer(word, label)

    def history(self) -> DualRun:
        """Return accuracy and cost after each answer now in force, test rows' answers aside."""
        return self.learner.history()

    def documents(self) -> pd.DataFrame:
        """Return every document's label and prediction, on the corpus's own index.

        The columns are ``text``, ``label``, its ``source`` ("asked", "corpus" or missing),
        ``held_out``, ``predicted`` and ``score``, the last two as `to_pipeline` gives them. With
        two classes a positive score means ``classes[1]``; with more it is the predicted class's.
        Nothing is predicted while the model has nothing to go on.
        If the model gives probabilities, the predicted class's ``probability`` follows, and then
        a ``probability_<class>`` for each class.
        """
        return self.learner.predictions()

    def words(self) -> pd.DataFrame:
        """Return every word's ``label``, ``source``, ``leaning`` and ``score``, strongest first.

        The source is "asked", "volunteered", "start" or missing.
        """
        return self.learner.words()
