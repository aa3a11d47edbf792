"""What both kinds of session do alike: open a journal, and take and correct answers."""

import numbers
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alviz._checks import Ints, check_choice, check_int
from alviz._labels import UNLABELED
from alviz.datasets._contents import sheet_of
from alviz.datasets._corpus import Corpus
from alviz.dual._loop import Answer, Query
from alviz.dual._policy import DOCUMENT, WORD
from alviz.dual._split import Stream
from alviz.labeling._classes import as_text, class_of, find_class, true_codes, with_more
from alviz.labeling._log import Action, Entry
from alviz.labeling._progress import Measured
from alviz.labeling._storage.journal import Record

ROW, TEST = "row", "test"


class _State(NamedTuple):
    """What follows from the journal's first n_lines lines. It is replaced in one step."""

    n_lines: int
    entries: list[Entry]  # the answers in force whose rows are in the data
    answers: tuple[Answer, ...]  # the same, as users see them
    truth: Ints
    test_codes: Ints


class Engine(Measured):
    """The working part of a session, which widgets and views use directly.

    A subclass supplies the questions and the model: the methods that raise NotImplementedError.
    """

    QUESTION_KINDS: ClassVar[tuple[str, ...]]

    _state: _State | None = None
    _offered: frozenset[Query] = frozenset()  # asked since the last undo

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers in force whose rows are in the data, oldest first."""
        return self._now().answers

    @property
    def n_set_aside(self) -> int:
        """How many more answers the journal keeps, about rows that are not in the data now."""
        return len(self.log.entries) - len(self.answers)

    @property
    def truth(self) -> Ints:
        """Each row's class number according to the data, or UNLABELED."""
        return self._now().truth

    def test_codes(self) -> Ints:
        """Return the test rows' class numbers, from the answers or else from the data."""
        return self._now().test_codes

    def settings_when_answered(self) -> list[Record]:
        """Return the settings that were in force for each of `answers`."""
        return [entry.settings for entry in self._now().entries]

    def query(self, row: int) -> Query:
        """Return the question about a row."""
        data, held_out = self.data, row in self.log.test_rows
        if isinstance(data, Corpus):
            return Query(DOCUMENT, data.texts[row], row, held_out)
        return Query(ROW, sheet_of(data).row_name(row), row, held_out)

    def query_for(self, item: Any) -> Query:
        """Return the question about a word, or about the row at a position, that the user names."""
        if isinstance(item, numbers.Integral):
            return self.query(check_int(item, "row", high=len(self.data) - 1))
        return self._word_query(item)

    def ask(self, kind: str | None = None) -> Query | None:
        """Return the next question, the same until something changes; None if none is left."""
        is_test = check_choice(kind, "kind", (None, *self.QUESTION_KINDS, TEST)) == TEST
        query = self._next_test() if is_test else self._next(kind)
        if query is not None:
            self._offered |= {query}
        return query

    def tell(self, query: Query, label: Any) -> None:
        """Answer a question with a class, or with None for "don't know"."""
        if type(query) is not Query:
            raise ValueError(f"query must be what ask() returned, not {query!r}.")
        label = self._checked_label(label)
        if (index := self._index(query)) is not None:
            raise ValueError(f"query is answered already. To correct it, use change({index}, ...).")
        if query not in self._offered and not (
            query == self._next_test() if query.held_out else self._is_current(query)
        ):
            raise ValueError("query is out of date. Call ask() for the current question.")
        self._commit(self._answer_record(query, label))

    def volunteer(self, item: Any, label: Any) -> None:
        """Label a word, or the row at a position, unasked. If it has an answer, change that."""
        query, label = self.query_for(item), self._checked_label(label)
        if (index := self._index(query)) is not None:
            self.change(index, label)
        else:
            self._commit(self._answer_record(query, label) | {"volunteered": True})

    def search(self, text: str, limit: int = 20) -> list[int]:
        """Return the rows that have this name or line, and then those that hold this text."""
        data, sheet, wanted = self.data, sheet_of(self.data), text.strip().casefold()
        if not wanted:
            return []
        places = data.index if sheet.lines is None else sheet.lines
        names = [sheet.identifiers() or (), sheet.sheet_rows or (), places]
        rows = [
            i for each in names for i, name in enumerate(each) if str(name).casefold() == wanted
        ]
        # Hidden labels must not be found by searching for them.
        cells = sheet.cells.drop(columns=[*sheet.label_titles, *sheet.added_titles])
        contents = data.texts if isinstance(data, Corpus) else cells.itertuples(index=False)
        for row, content in enumerate(contents):
            if len(rows) >= limit:
                break
            line = content if isinstance(content, str) else "\n".join(map(str, content))
            if wanted in line.casefold() and row not in rows:
                rows.append(row)
        return list(dict.fromkeys(rows))[:limit]

    def change(self, index: int, label: Any) -> None:
        """Give ``answers[index]`` another label, or None."""
        entries = self._now().entries
        if not entries:
            raise ValueError("index names an answer, but there is none to change yet.")
        entry = entries[check_int(index, "index", low=-len(entries), high=len(entries) - 1)]
        if (label := self._checked_label(label)) != entry.label:
            self._commit({"event": "change", "answer": entry.number, "label": label})

    @property
    def can_undo(self) -> bool:
        """Whether there is an answer or a change to take back."""
        return self._latest_done() is not None

    @property
    def can_redo(self) -> bool:
        """Whether something was undone, with no answer or change since."""
        return self._latest_undone() is not None

    @property
    def last_action(self) -> tuple[int, Answer | None] | None:
        """What `undo` would take back: its place in `answers`, and what stood there before."""
        if (action := self._latest_done()) is None:
            return None
        index = [entry.number for entry in self._now().entries].index(action.after.number)
        return index, None if action.before is None else self._as_answer(action.before)

    def undo(self) -> Answer | None:
        """Take back the latest answer or change, and return it; None if there is none."""
        if (action := self._latest_done()) is None:
            return None
        self._commit({"event": "undo", "answer": action.after.number})
        self._offered = frozenset()
        return self._as_answer(action.after)

    def redo(self) -> Answer | None:
        """Put back what was last undone, and return it; None if there is nothing."""
        if (action := self._latest_undone()) is None:
            return None
        self._commit({"event": "redo", "answer": action.after.number})
        return self._as_answer(action.after)

    @property
    def used_classes(self) -> set[Any]:
        """The classes that answers or the data's own labels use, which cannot be dropped."""
        in_data = {class_of(label, self.settings) for label in self._labels_in_data}
        return in_data | set(self._labels_in_answers())

    def add_class(self, name: Any) -> None:
        """Add a class."""
        self.configure(classes=with_more(self.classes, [self._new_name(name)]))

    def drop_class(self, name: Any) -> None:
        """Remove a class that nothing uses."""
        dropped = self._checked_class(name)
        self.configure(classes=[label for label in self.classes if label != dropped])

    def rename_class(self, old: Any, new: Any) -> None:
        """Give a class another name, in every answer too."""
        old, new, settings = self._checked_class(old), self._new_name(new), self.settings
        classes = with_more([], [new if label == old else label for label in self.classes])
        changes = self._checked({"classes": classes}, settings)
        new = find_class(new, changes["classes"])
        renamed = dict(settings.get("renamed", ()))
        renamed |= {each: new for each in self._labels_in_data if class_of(each, settings) == old}
        if renamed:
            changes["renamed"] = [list(pair) for pair in renamed.items()]
        self._change_settings(changes, rename=[old, new])

    @property
    def is_practice(self) -> bool:
        """Whether the data's own labels are hidden, and only measure the model."""
        raise NotImplementedError

    def labels(self) -> pd.DataFrame:
        """Return the answers, oldest first."""
        raise NotImplementedError

    def predictions(self) -> pd.DataFrame:
        """Return every row with its label and what the model makes of it."""
        raise NotImplementedError

    def downloads(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """Return, by name, the tables that carry the user's own lines and cells."""
        raise NotImplementedError

    def to_pipeline(self) -> Pipeline:
        """Return a fitted scikit-learn pipeline, which later answers leave alone."""
        raise NotImplementedError

    def _next(self, kind: str | None) -> Query | None:
        raise NotImplementedError

    def _is_current(self, query: Query) -> bool:
        raise NotImplementedError

    def _word_query(self, word: Any) -> Query:
        raise ValueError(f"row must be a position in the data, such as 12, not {word!r}.")

    def _taught(self) -> list[Entry]:
        test_rows = self.log.test_rows
        return [entry for entry in self._now().entries if entry.row not in test_rows]

    def _now(self) -> _State:
        log, state = self.log, self._state
        if state is None or state.n_lines != log.n_lines:
            entries = log.present()
            # Making a thousand answers anew after each one would be felt.
            made = (
                {}
                if state is None
                else dict(zip(map(id, state.entries), state.answers, strict=True))
            )
            answers = tuple(made.get(id(entry)) or self._as_answer(entry) for entry in entries)
            truth = true_codes(self.data.y, len(self.data), log.settings)
            codes, numbers = truth.copy(), self._class_numbers()
            for entry in entries:
                if entry.row in log.test_rows:
                    codes[entry.row] = numbers[entry.label]
            state = _State(log.n_lines, entries, answers, truth, codes[self.test_rows])
            self._state = state
        return state

    def _download(self, rows: Any, columns: Record) -> pd.DataFrame:
        return sheet_of(self.data).download(np.asarray(rows, dtype=np.intp), columns)

    def _class_numbers(self) -> dict[Any, int]:
        return {label: code for code, label in enumerate(self.classes)} | {None: UNLABELED}

    def _as_answer(self, entry: Entry) -> Answer:
        query = Query(WORD, entry.word or "") if entry.row is None else self.query(entry.row)
        return Answer(**vars(query), label=entry.label, volunteered=entry.volunteered)

    def _answer_record(self, query: Query, label: Any) -> Record:
        names = self.subject.roster.names
        item = {"word": query.text} if query.row is None else {"row": names[query.row]}
        return {"event": "answer", **item, "label": label}

    def _index(self, query: Query) -> int | None:
        places = enumerate(self.answers)
        return next((i for i, a in places if a.row == query.row and a.text == query.text), None)

    def _next_test(self) -> Query | None:
        rng = np.random.default_rng([self.settings["seed"], Stream.ORDER])
        order, answered = rng.permutation(self.test_rows), {answer.row for answer in self.answers}
        unknown = order[self.truth[order] == UNLABELED].tolist()
        return next((self.query(row) for row in unknown if row not in answered), None)

    def _latest_done(self) -> Action | None:
        """Pass over answers whose rows are gone: undoing one would lose it unseen."""
        shown = {entry.number for entry in self._now().entries}
        return next((each for each in reversed(self.log.done) if each.after.number in shown), None)

    def _latest_undone(self) -> Action | None:
        actions = reversed(self.log.undone)
        return next((a for a in actions if (a.after.word, a.after.row) != (None, None)), None)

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
