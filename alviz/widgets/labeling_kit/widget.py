"""The base of the two widgets that take labels from a person."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from alviz._export import to_csv
from alviz._host import shell
from alviz.datasets._corpus import Corpus
from alviz.dual._loop import Query
from alviz.widgets.kit.base import Download
from alviz.widgets.kit.data import DataWidget
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, flag
from alviz.widgets.kit.work import Job, Work
from alviz.widgets.labeling_kit.cards import Card, Cards, Doubts, likely_matches
from alviz.widgets.labeling_kit.embedding import READING, BackgroundEmbedding
from alviz.widgets.labeling_kit.journals import NO_JOURNAL, Journals
from alviz.widgets.labeling_kit.model import brief, describe_session, fit_classes
from alviz.widgets.labeling_kit.settings import (
    ObjectSetting,
    check_classes,
    check_journal,
    encoder_title,
)
from alviz.widgets.labeling_kit.upload import question_for, split_at_commas

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_N_LISTED = 3  # answers that are in view, however small their panel is


class LabelingWidget(DataWidget):
    """Shows one card at a time, and hands the answers to a session that keeps them in a journal."""

    _session_type: ClassVar[Any]
    _fixed_at_opening: ClassVar[tuple[str, ...]] = ()  # settings that open the session again
    _changeable: ClassVar[tuple[str, ...]]  # settings that the session takes in mid-session

    _off_screen: ClassVar[Sequence[str]] = ("answers", "summary")

    journal = Setting[Any](True, check_journal)
    classes = Setting[Any](None, check_classes)
    encoder = ObjectSetting("auto", encoder_title)
    testing = flag(False)

    _session: Any = None
    _former_encoder: Any = True
    _doubts: Doubts | None = None  # until they are looked for

    def __init__(self, data: Any = None, **settings: Any) -> None:
        self._held: dict[str, Any] = {}  # the user's own strategies and encoders, by name
        for name, setting in self._declared().items():
            if isinstance(setting, ObjectSetting) and name in settings:  # traitlets does it twice
                settings[name] = setting.validate(self, settings[name])
        names = ("classes", "encoder", *self._fixed_at_opening, *self._changeable)
        call = {name: settings[name] for name in names if name in settings}
        self._journals, self._cards = Journals(call), Cards()
        self._embedding = BackgroundEmbedding()
        self._given = set(call)  # the settings that the user chose, rather than defaults
        self._applied: dict[str, Any] = {}  # the settings that the session is known to have
        self._classes_of = weakref.WeakKeyDictionary[Any, Any]()  # each of the user's data sets
        super().__init__(data, **settings)

    def _session_options(self) -> dict[str, Any]:
        """Return the session's arguments that are no settings."""
        raise NotImplementedError

    def _settings_in_force(self) -> dict[str, Any]:
        """Return the session's settings as this widget holds them."""
        raise NotImplementedError

    def _next_query(self) -> Query | None:
        """Return the model's question."""
        raise NotImplementedError

    def _describe(self, card: Card | None) -> Scene:
        """Return the widget's own parts of the scene. Its "question" is what the card shows."""
        raise NotImplementedError

    def _argument(self, name: str) -> Any:
        """Return a setting as the session takes it."""
        value = getattr(self, name)
        return self._held.get(value, value) if isinstance(value, str) else value

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as plain values. Pass your own data, functions and the like again."""
        plain = super().settings.items()
        return {k: v for k, v in plain if not (isinstance(v, str) and v in self._held)}

    @result
    def question(self) -> Query | None:
        """What is on the card, with its ``kind``, ``text`` and ``row``; None when finished."""
        card = self.wait()._cards.shown
        return None if card is None else card.query

    @result
    def labels(self) -> pd.DataFrame:
        """The answers, oldest first, under your own index. "Don't know" is a missing label."""
        with self._lock:
            labels: pd.DataFrame = self._session.learner.labels()
        return labels

    @result
    def predictions(self) -> pd.DataFrame:
        """Every row, on your index, with its ``label``, ``source`` and ``predicted`` class."""
        with self._lock:
            predictions: pd.DataFrame = self._session.learner.predictions()
        return predictions

    def to_pipeline(self) -> "Pipeline":
        """Return a scikit-learn pipeline for raw rows or texts, fitted on every label so far."""
        with self._lock:
            return self._session.to_pipeline()

    def close(self) -> None:
        """Release the journal, stop computing and remove the widget."""
        super().close()
        if hasattr(self, "_journals"):  # a widget that failed to start is closed too
            self._journals.close()

    def _release(self) -> None:
        if self._session is not None:
            self._embedding.drop()
            self._session.close()

    def _default_panels(self) -> Sequence[str]:
        return list(self._shown["panels"])

    def _saved_scene(self, with_texts: bool) -> Scene:
        return super()._saved_scene(with_texts) | {"journal": NO_JOURNAL}

    def _stand_ins(self) -> Scene:
        names = self._shown["answers"]
        listed = names[-_N_LISTED:] if "answers" in self._panels_on_show() else []
        return {"answers": ["(left out)"] * (len(names) - len(listed)) + listed, "summary": ""}

    # Keeping the session and the settings in step.

    def _open_if_needed(self) -> dict[str, Any]:
        """Open the session if its data is new. Otherwise return the changes that it lacks."""
        self._cards.kept = None
        changed = {name for name, value in self._applied.items() if getattr(self, name) != value}
        self._given |= changed - {"data", "journal"}
        if self._session is None or changed & {"data", "journal", *self._fixed_at_opening}:
            if "data" in changed and "classes" not in changed and self.data in self._own:
                data = self._source
                self._settle(classes=self._classes_of.get(data, fit_classes(self.classes, data)))
            self._open()
            return {}
        if "classes" in changed and self.classes and self.data in self._own:
            self._session.configure(classes=self.classes)
            self._classes_of[self._source] = self.classes
            self._after_opening()
        if "encoder" in changed:
            self._session.configure(encoder=self._argument("encoder"))
        if changed & {"encoder", "model"}:
            self._embedding.drop()
        return {name: self._argument(name) for name in self._changeable if name in changed}

    def _open(self, **how: Any) -> None:
        """Replace the session. If that fails, the former one goes on working."""
        given = {name: self._argument(name) for name in sorted(self._given)}
        # A session that the user has asked for brings its own classes.
        given["classes"] = self.classes if self.data in self._own and not how else None
        if not isinstance(self._source, Corpus) and self._session is not None:
            given.pop("encoder", None)  # it was meant for the texts before
        how["embeds_later"] = shell() is not None  # in a script nobody labels meanwhile
        former, data, options = self._session, self._source, how | self._session_options()
        session = self._journals.open(self._session_type, data, self.journal, given, **options)
        session.journal.on_stop = partial(_call_if_alive, weakref.WeakMethod(self._show_stopped))
        self._session = session
        if former is not None:
            self._journals.leave(former, session)
        self._settle(**self._settings_in_force())
        self._adopt_classes()
        self._embedding.begin(session.embeddings)

    def _after_opening(self) -> None:
        """Forget whatever belonged to the session or the classes before."""
        self._cards.go_through([])
        self._cards.renumber()
        self._doubts = None

    def _settle(self, **values: Any) -> None:
        """Take on settings that the session has already."""
        with self._settling():
            for name, value in values.items():
                setattr(self, name, value)
        self._started_for = self._inputs()

    def _mark_applied(self) -> None:
        names = ("data", "journal", "classes", "encoder", *self._fixed_at_opening)
        self._applied = {name: getattr(self, name) for name in (*names, *self._changeable)}

    def _adopt_classes(self) -> None:
        if self.data in self._own:
            self._settle(classes=self.classes and list(self._session.classes))
            self._classes_of[self._source] = self.classes
        self._mark_applied()
        self._after_opening()

    # The encoder.

    def _embed(self) -> Job:
        """Embed the texts, while labelling goes on with words alone."""
        if self._session.embeddings.is_waiting:
            self._present()
            yield from self._embedding.go_on(self._session.embeddings)
            if not self._session.log.is_closed:
                self._cards.keep_question()

    def _on_cancel(self) -> None:
        if self._work is not None and self._work.progress[1] == READING:
            self._session.notices.append(
                "Stopped. The model learns from words alone, until you tick “use the texts’ "
                "meaning” under Settings."
            )
            self._on_use_encoder(is_on=False)
        else:
            super()._on_cancel()

    def _on_use_encoder(self, *, is_on: bool) -> None:
        if is_on:
            self.encoder = self._former_encoder
        else:
            in_force = self._session.log.settings["encoder"]
            self._former_encoder = self.encoder if self.encoder in self._held else in_force
            self.encoder = None

    # The card.

    def _catch_up(self, note: str = "") -> Job:
        """Show the session. A long history is refitted after the question has gone out."""
        for count, share in enumerate(self._session.timeline.catch_up()):
            if count == 2:
                self._present()
            if count >= 2:
                yield share, "Replaying the answers"
        self._present(note)

    def _present(self, note: str = "") -> None:
        session = self._session
        card = self._cards.deal(
            lambda: (self.testing and session.ask("test")) or self._next_query()
        )
        scene = describe_session(session) | self._describe(card)
        if card is not None:
            scene["question"] |= self._cards.describe(card, session)
        doubts = self._doubts and self._doubts.describe(session)
        self._show(scene | {"doubts": doubts, "journal": self._describe_journal()}, note)

    def _act(self, change: Callable[[], object]) -> None:
        """Change the answers, and go on to the next card."""
        change()
        self._cards.advance()
        self._session.notices.clear()
        self._refresh(force=True)

    def _label(self, code: int) -> Any:
        return None if code < 0 else self._session.classes[code]

    def _on_answer(self, *, token: str, code: int) -> None:
        if (card := self._cards.named(token)) and not card.match:
            self._answer(card, self._label(code))

    def _on_answer_with_new_class(self, *, token: str, name: str) -> None:
        if card := self._cards.named(token):
            known = set(map(str, self._session.classes))
            self._session.add_class(name)
            self._adopt_classes()
            self._answer(card, next(c for c in self._session.classes if str(c) not in known))

    def _on_answer_match(self, *, token: str, same: bool) -> None:
        if (card := self._cards.named(token)) and card.match:
            self._act(partial(self._session.confirm if same else self._session.dismiss, card.match))

    def _answer(self, card: Card, label: Any) -> None:
        session, query = self._session, card.query
        if card.past is not None:
            self._change_answer(card.past, label)
        elif card.is_chosen:
            item = query.text if query.row is None else query.row
            self._act(lambda: session.volunteer(item, label))
        else:
            self._act(lambda: session.tell(query, label))

    def _on_change(self, *, index: int, code: int) -> None:
        self._cards.go_through([])
        self._change_answer(index, self._label(code))

    def _change_answer(self, index: int, label: Any) -> None:
        if label == self._session.answers[index].label:
            self._cards.advance()
            self._present(self._note)
        else:
            self._act(lambda: self._session.change(index, label))

    def _on_undo(self) -> None:
        if self._session.log.can_undo:
            self._cards.go_through([])
            self._act(self._session.undo)

    def _on_redo(self) -> None:
        if self._session.log.can_redo:
            self._cards.go_through([])
            self._act(self._session.redo)

    def _go_through(self, cards: Iterable[Card]) -> None:
        self._cards.go_through(cards)
        self._present(self._note)

    def _on_revisit(self, *, index: int | None) -> None:
        """Put a past answer on the card; None goes back to the model's question."""
        self._go_through([] if index is None else [Card(self._session.answers[index], index)])

    def _on_check_matches(self) -> None:
        self._go_through(likely_matches(self._session))

    def _on_find_doubts(self) -> bool:
        self._doubts = Doubts(self._session)
        self._present(self._note)
        return True

    def _on_check_doubts(self, *, first: int) -> None:
        self._go_through(self._doubts.cards(self._session)[first:] if self._doubts else [])

    def _on_find(self, *, text: str) -> list[tuple[int, str]]:
        session = self._session
        return [(int(row), brief(session.data, row, text)) for row in session.log.search(text)]

    def _on_choose_row(self, *, row: int) -> None:
        self._choose(self._session.learner.query_for(row))

    def _choose(self, query: Query) -> None:
        """Put an item of the user's own choice on the card."""
        past = self._session.log.index(query)
        self._go_through([Card(query, past, is_chosen=past is None)])

    # The classes.

    def _on_add_class(self, *, name: str) -> bool:
        return self._edit_classes(lambda: self._session.add_class(name))

    def _on_rename_class(self, *, code: int, name: str) -> bool:
        return self._edit_classes(lambda: self._session.rename_class(self._label(code), name))

    def _on_drop_class(self, *, code: int) -> bool:
        return self._edit_classes(lambda: self._session.drop_class(self._label(code)))

    def _edit_classes(self, edit: Callable[[], object]) -> bool:
        edit()
        self._adopt_classes()
        self._refresh(force=True)
        return True

    # Journals and files.

    def _describe_journal(self) -> Scene:
        return self._journals.describe(self._session, self.journal)

    def _show_journal(self) -> None:
        self._show(self._shown | {"journal": self._describe_journal()}, self._note)

    def _show_stopped(self) -> None:
        with self._lock:
            if self._shown:
                self._show_journal()
            # Its successor needs the memory. Whoever reads a result later has it computed again.
            self._release()
            if self._work is not None:
                self._work.pause()
                self._work = self._shown_work = Work(self._compute)

    def _on_carry_on(self) -> None:
        self._session.notices.clear()
        self._show_journal()

    def _on_visit(self, *, secret: str) -> None:
        if self._journals.awaits_visitor:
            self._journals.admit(secret)
            self._switch()

    def _on_start_afresh(self) -> None:
        self._switch(afresh=True, like=self._session)

    def _on_reopen(self, *, name: str) -> None:
        self._switch(reopen=self._journals.named(name))

    def _on_read_journal(self) -> None:
        journal, self._upload = self._upload, None  # so that it is never read again as data
        self._switch(upload=journal)

    def _switch(self, **how: Any) -> None:
        """Go to another session on the same data."""
        self._open(**how)
        self._refresh(force=True)

    def _on_download(self, *, what: str) -> Download:
        if what == "journal":
            path = self._session.journal.path
            return Download(path.name, path.read_bytes())
        table = self._session.learner.downloads()[what]()
        return Download(f"{what}.csv", to_csv(table).encode("utf-8-sig", "replace"))

    def _on_download_earlier(self, *, name: str) -> Download:
        path = self._journals.named(name)
        return Download(path.name, path.read_bytes())

    def _on_read_upload(self, *, classes: str = "", **fields: Any) -> Any:
        if self._upload is None:
            raise ValueError("Upload your file again: the last upload was a journal.")
        with self._settling():
            self.classes = split_at_commas(classes) or None
        self._applied["classes"] = ()  # they are meant for the new file, even if they are as before
        try:
            return {"message": super()._on_read_upload(**fields)}
        except BaseException as error:
            self._go_back()
            self._mark_applied()
            if (question := question_for(error)) is None:
                raise
            return question

    def _view(self) -> Scene:
        if self._doubts is None and "doubts" in self._panels_on_show():
            self._on_find_doubts()
        untested = {"byClass": self._shown["byClass"] | {"nTested": 0}}
        return self._shown | ({} if self.reveal else untested)


def _call_if_alive(method: "weakref.WeakMethod[Any]") -> None:
    # An open journal is known to the whole process, so it must not keep its widget alive.
    if (bound := method()) is not None:
        bound()
