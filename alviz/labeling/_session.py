"""A session is a journal, the answer log that is read from it, and a learner."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alviz._checks import Floats, Ints, check_choice, check_int
from alviz._limits import within_memory
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.dual._loop import Answer, Query
from alviz.labeling._answer_log import AnswerLog, SetAside
from alviz.labeling._classes import as_text, class_of, find_class, with_more
from alviz.labeling._embeddings import Embeddings
from alviz.labeling._journal import Journal, Record, absolute, peek
from alviz.labeling._migrations import upgraded
from alviz.labeling._progress import Progress, Timeline
from alviz.labeling._settings import (
    Learner,
    begin,
    changes_in,
    checked,
    ignored,
    on_resuming,
    specified,
    without_auto,
)

_Learner = TypeVar("_Learner", bound=Learner)


class Session(Generic[_Learner]):
    """What `LabelingSession` and `BatchSession` do alike: take and correct answers.

    The ``log`` holds the answers and settings in force, the ``learner`` chooses the questions and
    fits the model, and the ``timeline`` measures the progress. ``notices`` are sentences on what
    opening found; a script gets those in ``cautions`` as warnings.
    """

    LEARNER: type[_Learner]

    @within_memory("Opening the session")
    def _open(
        self,
        data: Table | Corpus,
        given: Mapping[str, Any],
        *,
        journal: str | os.PathLike[str] | None = None,
        defaults: Mapping[str, Any] | None = None,
        like: "Session[Any] | None" = None,
        opening: Sequence[Record] = (),
        read_only: bool = False,
        is_shared: bool = True,
        embeds_later: bool = False,
        **learner_options: Any,
    ) -> None:
        self.data = data
        self.log = log = AnswerLog(self.LEARNER.KIND, data)
        self.journal: Journal | None = None
        self.notices: list[str] = []
        self.cautions: list[str] = []
        self.embeddings = Embeddings(log, self.cautions, is_later=embeds_later)
        self.learner = learner = self.LEARNER(log, self.embeddings, **learner_options)
        self.timeline = Timeline(learner)
        self._offered: frozenset[Query] = frozenset()  # asked since the last undo
        given, path = specified(given), None if journal is None else absolute(journal)
        if path is not None and (stored := peek(path)):
            log.read(path, stored)
        else:
            settings = learner.defaults(given) | specified(defaults or {}) | given
            begin(learner, settings, None if like is None else like.log)
        n_lines = len(log.lines)
        if log.is_resumed:
            self._resume(given)
        log.write(*opening)
        learner.prepare(log.settings)
        self.cautions += learner.cautions()
        self.notices += self.cautions
        self.embeddings.notices, self.embeddings.is_strict = self.notices, True
        # Nothing is on disk until all is checked, so a mistake leaves no file and stops no session.
        if path is not None and not read_only:
            self._take(path, log.lines[n_lines:], is_shared=is_shared)

    def _take(self, path: Path, opening: Sequence[Record], *, is_shared: bool) -> None:
        """Open the file that the log was read from, or create it."""
        log = self.log
        upgrade = partial(upgraded, path, now=log.identities)
        self.journal = journal = Journal(path, log.lines[0], upgrade, opening, locks=is_shared)
        if len(journal.lines) != len(log.lines):  # it was written to since it was read
            log.read(path, journal.lines)
        log.journal, log.lines = journal, journal.lines
        self.notices += journal.notices

    def _resume(self, given: Record) -> None:
        """Bring the journal up to this data and this call, and note what is new."""
        log, before = self.log, self.log.settings
        n_stored, n_present = len(log.replay.entries), len(log.replay.present())
        if n_stored:
            resumed = "1 is resumed" if n_present == 1 else f"{n_present:,} are resumed"
            self.notices.append(f"Your earlier answers were found, and {resumed}.")
        if change := log.matching.describe_change():
            self.notices.append(change)
        if n_gone := n_stored - n_present:
            are = "is about a row" if n_gone == 1 else "are about rows"
            self.cautions.append(
                f"{n_gone:,} of the answers {are} that the data no longer holds. "
                "Such an answer is set aside, and returns with its row."
            )
        if names := ignored(self.learner, given):
            self.cautions.append(
                f"The journal keeps the {' and '.join(names)} it was started with. "
                "To use others, start afresh in another journal."
            )
        log.write(*log.matching.updates(), *on_resuming(self.learner, given))
        if names := [n for n in ("model", "encoder") if before.get(n) != log.settings.get(n)]:
            self.notices.append(f"The journal now uses the {' and '.join(names)} that you passed.")

    def _warn(self, sentences: list[str]) -> None:
        for sentence in sentences:
            warnings.warn(sentence, stacklevel=3)

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers in force, oldest first."""
        return self.log.answers

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes: sorted in a `LabelingSession`, and as given in a `BatchSession`."""
        return self.log.classes

    @within_memory("Choosing a question")
    def _ask(self, kind: str | None) -> Query | None:
        check_choice(kind, "kind", (None, *self.learner.QUESTION_KINDS, "test"))
        query = self.log.next_test() if kind == "test" else self.learner.next_query(kind)
        if query is not None:
            self._offered |= {query}
        return query

    def tell(self, query: Query, label: Any) -> None:
        """Answer a question with a class, or with None for "don't know".

        A question that has an answer already, or that an undo has overtaken, is refused.
        """
        if type(query) is not Query:
            raise ValueError(f"query must be what ask() returned, not {query!r}.")
        label = self._checked_label(label)
        if (index := self.log.index(query)) is not None:
            raise ValueError(f"query is answered already. To correct it, use change({index}, ...).")
        if query not in self._offered and not (
            query == self.log.next_test() if query.held_out else self.learner.is_asking(query)
        ):
            raise ValueError("query is out of date. Call ask() for the current question.")
        self.log.write_about(query, "answer", label=label)

    def _volunteer(self, item: Any, label: Any) -> None:
        query, label = self.learner.query_for(item), self._checked_label(label)
        if (index := self.log.index(query)) is None:
            self.log.write_about(query, "answer", label=label, volunteered=True)
        else:
            self.change(index, label)

    def change(self, index: int, label: Any) -> None:
        """Give ``answers[index]`` another label, or None for "don't know". It costs nothing."""
        if not (entries := self.log.entries):
            raise ValueError("index names an answer, but there is none to change yet.")
        entry = entries[check_int(index, "index", low=-len(entries), high=len(entries) - 1)]
        if (label := self._checked_label(label)) != entry.label:
            self.log.write({"event": "change", "answer": entry.number, "label": label})

    def undo(self) -> Answer | None:
        """Take back the latest answer or change, and return it; None if there is none."""
        if (action := self.log.to_undo) is None:
            return None
        self.log.write({"event": "undo", "answer": action.after.number})
        self._offered = frozenset()
        return self.log.as_answer(action.after)

    def redo(self) -> Answer | None:
        """Put back what was last undone, and return it; None after a new answer or change."""
        if (action := self.log.to_redo) is None:
            return None
        self.log.write({"event": "redo", "answer": action.after.number})
        return self.log.as_answer(action.after)

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        """The answers whose rows were not found in the data, which are kept but unused.

        Each has its row's former ``name``, its ``label``, and a ``match``: the question about the
        row that it has probably become, or None. Pass it to `confirm` or `dismiss`.
        """
        return self.log.set_aside

    def confirm(self, answer: SetAside) -> None:
        """Move an answer that is set aside to its likely match."""
        self.log.write_about(self._match_of(answer), "confirm", answer=answer.number)

    def dismiss(self, answer: SetAside) -> None:
        """Turn down the likely match of an answer, which stays set aside."""
        self._match_of(answer)
        self.log.write({"event": "dismiss", "answer": answer.number})

    def configure(self, **settings: Any) -> None:
        """Change the classes or other settings, under their parameters' names. The answers stay.

        Both sessions can change their encoder. A `LabelingSession` can change its model,
        interleave, schemes and costs, which then apply to the whole of its history. A
        `BatchSession` can change its strategy, batch_size, budget and random_state.
        """
        self._change_settings(changes_in(self.learner, without_auto(settings)))

    def add_class(self, name: Any) -> None:
        """Add a class."""
        self.configure(classes=with_more(self.classes, [self._new_name(name)]))

    def drop_class(self, name: Any) -> None:
        """Remove a class that no answer and no label in the data uses."""
        dropped = self._checked_class(name)
        self.configure(classes=[label for label in self.classes if label != dropped])

    def rename_class(self, old: Any, new: Any) -> None:
        """Give a class another name, in every answer too."""
        old, new, settings = self._checked_class(old), self._new_name(new), self.log.settings
        names = with_more([], [new if label == old else label for label in self.classes])
        classes = checked(self.learner, {"classes": names}, settings)["classes"]
        changes, new = {"classes": classes}, find_class(new, classes)
        in_data = (label for label in self.log.labels_in_data if class_of(label, settings) == old)
        if renamed := dict(settings.get("renamed", ())) | dict.fromkeys(in_data, new):
            changes["renamed"] = [list(pair) for pair in renamed.items()]
        # Each class keeps its prior, though the classes may now sort in another order.
        if isinstance(prior := settings.get("model", {}).get("class_prior"), list):
            shares = {find_class(n, classes): share for n, share in zip(names, prior, strict=True)}
            changes["model"] = settings["model"] | {"class_prior": [shares[c] for c in classes]}
        self._change_settings(changes, rename=[old, new])

    @within_memory("Measuring the progress")
    def progress(self) -> Progress:
        """Return where the session stands. A measure with nothing to go on is NaN.

        Returns
        -------
        Progress
            ``n_answers``, ``n_labels`` and ``cost`` so far, without the answers about test rows.

            Of the ``n_test`` test rows, ``n_test_labeled`` have a label that counts, and give each
            class's ``recall``; ``n_test_unknown`` were answered "don't know", and count against the
            ``accuracy``. Its 95% ``accuracy_interval`` allows that those were right or wrong. When
            the data gains rows, some older answers wait until the new test rows have theirs.

            Each class's ``predicted_share`` of the rows is the mean of its probability, where a
            labelled row counts as its label. (A model without probabilities counts as sure.) It
            is NaN until the model is 80% sure on average, or 100 rows (or a quarter) are labelled.
            The 95% ``share_interval`` corrects the mean by the test rows, and need not contain it.

            ``coverage`` is the share of training rows that are labelled or hold a labelled word;
            ``hit_rate``, the share of questions about words (in a `BatchSession`, about rows) that
            got a label; ``movement``, the share of predictions that the last ten labels changed,
            which is as low for a model that is stuck as for one that is right; and ``caution``, a
            sentence on what the figures may hide, or "".
        """
        return self.timeline.progress()

    def doubtful_labels(self, limit: int = 20) -> pd.DataFrame:
        """Return up to limit of your answers that the rest contradict, the most doubtful first.

        Each row or document is judged by a model that has not seen its label, which takes several
        fits. Test rows are left alone: correcting only those that the model disputes would flatter
        its accuracy.

        Returns
        -------
        DataFrame
            The index is the place in `answers`, which `change` takes. The columns are the ``row``,
            its ``text``, your ``label`` and the ``suggested`` one.
        """
        limit = check_int(limit, "limit", low=1)
        return _doubtful(self.log, *self.learner.left_out()).head(limit)

    def to_pipeline(self) -> Pipeline:
        """Return a scikit-learn pipeline, fitted on every label so far. Later ones leave it alone.

        It takes raw texts or rows or, if you passed ``features``, rows of such features.
        """
        return self.learner.to_pipeline()

    def close(self) -> None:
        """Release the journal. The results stay readable, but no more answers are taken."""
        self.log.is_closed = True
        self.learner.release()
        if self.journal is not None:
            self.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        title, classes, count = type(self).__name__, list(self.classes), len(self.answers)
        return f"<{title} of {self.data.name}, classes {classes}, answers: {count}>"

    @within_memory("Changing the settings")
    def _change_settings(self, changes: Record, **more: Any) -> None:
        if changes:
            self.learner.prepare(self.log.settings | changes)
            self.log.write({"event": "settings", "settings": changes, **more})

    def _match_of(self, answer: SetAside) -> Query:
        if answer not in self.set_aside or answer.match is None:
            raise ValueError(f"answer must be one of set_aside that has a match, not {answer!r}.")
        return answer.match

    def _checked_label(self, label: Any) -> Any:
        return None if pd.isna(label) is True else self._checked_class(label, "label", None)

    def _checked_class(self, label: Any, name: str = "The class", *more: None) -> Any:
        found = find_class(label, self.classes) if np.isscalar(label) else None
        return check_choice(label if found is None else found, name, (*self.classes, *more))

    def _new_name(self, name: Any) -> Any:
        name = name.strip() if isinstance(name, str) else name
        if find_class(name, self.classes) is not None:
            raise ValueError(f"There is a class {as_text(name)!r} already. Choose another name.")
        return name


AnySession = TypeVar("AnySession", bound=Session[Any])


def open_session(
    session_type: type[AnySession], data: Table | Corpus, given: Mapping[str, Any], **options: Any
) -> AnySession:
    """Open a session on data that is loaded already, as a widget does. It warns of nothing.

    ``given`` holds the settings that the user passed. The options are the ``journal``'s path;
    ``defaults`` for a new journal; a session whose classes and settings a new journal is to be
    ``like``; more records to append on ``opening``; ``read_only``, to keep later answers in memory;
    ``is_shared``, False if no other process can find the file; ``embeds_later``, to begin on words
    alone until the caller has run ``session.embeddings.steps()``; and whatever the learner takes.
    """
    session = session_type.__new__(session_type)
    session._open(data, given, **options)
    return session


def _doubtful(log: AnswerLog, rows: Ints, chances: Floats) -> pd.DataFrame:
    """Return the answers to which another class is preferred, the least probable first.

    ``chances`` holds the probabilities of the ``rows``, each from a fit that lacked its label.
    """
    of_row, numbers, found = dict(zip(rows.tolist(), chances, strict=True)), log.class_numbers, {}
    for index, answer in enumerate(log.answers):
        if answer.row in of_row and answer.label is not None:
            own, best = of_row[answer.row][numbers[answer.label]], np.argmax(of_row[answer.row])
            if of_row[answer.row][best] > own:
                found[index] = answer.row, answer.text, answer.label, log.classes[best], own
    columns = ["row", "text", "label", "suggested", "probability"]
    frame = pd.DataFrame(list(found.values()), pd.Index(found, int, name="answer"), columns)
    # It ranks well, but is no chance of a slip: right answers to hard questions get under 1% too.
    return frame.sort_values("probability", kind="stable").drop(columns="probability")
