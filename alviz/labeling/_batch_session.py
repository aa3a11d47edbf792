"""A person labels the batches that a strategy proposes."""

import os
from typing import Any

import pandas as pd

from alviz._checks import Seed
from alviz.datasets._load_data import load_data
from alviz.dual._loop import Query
from alviz.labeling._batch_learner import BatchLearner
from alviz.labeling._session import Session


class BatchSession(Session[BatchLearner]):
    """Label the rows or texts that a strategy proposes, a batch at a time, and get a classifier.

    An option left at None takes its value from the journal, if one is resumed. The learner, the
    features and a strategy of your own are not stored: pass them again.

    Parameters
    ----------
    data : name, path, DataFrame, array, list of texts, Table or Corpus
        Labels that some rows have count as given. If every row has one, they are hidden and only
        measure the model. To name columns, pass the result of `load_table` or `load_corpus`.
    classes : sequence, optional
        Needed unless the data's labels show them all.
    journal : path, optional
        Each answer, change and undo is on disk in this file before it counts. An existing journal
        is resumed. If rows were added, removed or sorted in the meantime, the answers follow them.
    strategy : name, Strategy or function, default "k-means-margin"
        Anything that `alviz.strategies.as_strategy` takes. A copy of a row that has an answer is
        never asked about.
    batch_size : int, default 10
    budget : int, optional
        Finish after so many labels. Skipped rows and the data's own labels do not count.
    learner : scikit-learn classifier, optional
        By default logistic regression, with the classes weighted equally and the probabilities
        calibrated. A pipeline may start from raw texts or named columns. Its first steps are then
        fitted once, without labels.
    features : array-like or sparse matrix of shape (n_rows, n_features), optional
        Your own embeddings, in the order of the rows. They are used as they are, unscaled.
    encoder : "auto", True, str, path, callable or None, default "auto"
        What turns the texts into embeddings, as in `LabelingSession`. "auto" gives your own texts
        the default only if you pass no learner or features.
    test_size : float, int or array-like, optional
        The share or number of rows to hold out, or their positions, for ``ask(kind="test")``. By
        default a random tenth of the unlabelled rows (at most 100) if there are 200 or more, or a
        quarter (at most 2,000) if every row has a label.
    random_state : int or numpy.random.Generator, default 0
    """

    LEARNER = BatchLearner

    def __init__(
        self,
        data: Any,
        *,
        classes: Any = None,
        journal: str | os.PathLike[str] | None = None,
        strategy: Any = None,
        batch_size: int | None = None,
        budget: int | None = None,
        learner: Any = None,
        features: Any = None,
        encoder: Any = "auto",
        test_size: Any = None,
        random_state: Seed = None,
    ) -> None:
        given = {"classes": classes, "strategy": strategy, "batch_size": batch_size}
        given |= {"encoder": encoder, "test_size": test_size, "random_state": random_state}
        given |= {} if budget is None else {"budget": budget}
        self._open(load_data(data)[0], given, journal=journal, learner=learner, features=features)
        self._warn(self.cautions)

    def ask(self, kind: str | None = None) -> Query | None:
        """Return the next row to label, the same until something changes; None if none is left.

        Parameters
        ----------
        kind : {"test"}, optional
            "test" gives a held-out row that has no label yet. Its answer measures the model, and
            is never learnt from.
        """
        self.learner.warnings = []
        query = self._ask(kind)
        self._warn(self.learner.warnings)
        return query

    def ask_batch(self) -> tuple[Query, ...]:
        """Return the rows of the present batch that have no answer yet, to `tell` in any order."""
        self.ask()
        return tuple(map(self.log.query, self.learner.waiting))

    def explain(self, query: Query) -> str:
        """Say why a row was chosen and, once there is a model, its two likeliest classes."""
        if not isinstance(query, Query) or query.row is None:
            raise ValueError(f"query must be what ask() returned, not {query!r}.")
        learner = self.learner
        guesses = [f"{label} ({share:.0%})" for label, share in learner.likeliest(query.row)]
        guess = f" The likeliest classes are {' and '.join(guesses)}." if guesses else ""
        return (learner.reason(query.row) + guess).strip()

    def volunteer(self, row: int, label: Any) -> None:
        """Label the row at a position unasked; if it has an answer, change that."""
        self._volunteer(row, label)

    def labels(self) -> pd.DataFrame:
        """Return the answered rows, oldest first, on your index. A skipped row has no ``label``."""
        return self.learner.labels()

    def predictions(self) -> pd.DataFrame:
        """Return every row, on your index, with what the model makes of it.

        After your columns come ``label``, its ``source`` ("asked", "data" or missing),
        ``predicted``, that class's ``probability``, and a ``probability_<class>`` for each class.
        The probabilities are NaN if the learner gives none. The default learner gives a small class
        the benefit of the doubt, so ``predicted`` is not always the likeliest class.
        """
        return self.learner.predictions()
