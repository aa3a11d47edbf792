"""`BatchLabeler`: a strategy proposes rows, texts or pictures, and a person labels them."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from alviz.datasets._corpus import Corpus
from alviz.datasets._load_data import load_data
from alviz.datasets._named import catalogue
from alviz.datasets._table import Table
from alviz.dual._loop import Query
from alviz.labeling._batch_session import BatchSession
from alviz.plots._projection import Projection, project
from alviz.strategies._base import title_of
from alviz.strategies._resolve import NAMED, as_strategy
from alviz.widgets.batch_labeler import figure, model
from alviz.widgets.batch_labeler.display import describe_row
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import whole
from alviz.widgets.kit.work import Job
from alviz.widgets.labeling_kit.cards import Card
from alviz.widgets.labeling_kit.figure import SHARED_PANELS
from alviz.widgets.labeling_kit.model import N_LIKELIEST, row_name
from alviz.widgets.labeling_kit.settings import ObjectSetting
from alviz.widgets.labeling_kit.widget import LabelingWidget


def _strategy_title(strategy: Any) -> str | None:
    is_named = isinstance(strategy, str) and strategy in NAMED
    return None if is_named else title_of(as_strategy(strategy))


class BatchLabeler(LabelingWidget):
    """Label the rows, texts or pictures that a strategy proposes, a batch at a time.

    All but display, learner and features are also attributes that can be set later. A setting
    that is not given is taken from the journal, if one is resumed.

    Parameters
    ----------
    data : name, path, DataFrame, array, list of texts, Table or Corpus, default "digits"
        Labels that some rows have count as given. If every row has one, they are hidden and only
        measure you. To name columns, pass the result of `load_table` or `load_corpus`.
    classes : list, optional
        In the order of their keys. Needed unless your data's labels show them all.
    strategy : name, Strategy or function, default "k-means-margin"
        Anything that `alviz.strategies.as_strategy` takes.
    batch_size : int, default 10
        Changing this or the strategy replaces the rest of the present batch.
    budget : int, optional
        Finish after so many labels. Skipped rows and the data's own labels do not count.
    display : callable, optional
        Takes a text, or a table's row as a Series whose ``name`` is its entry in your index.
        Returns text, a dict, an image array, a PIL image, a matplotlib figure, PNG bytes or the
        Path of an image.
    learner : scikit-learn classifier, optional
        By default logistic regression, with the classes weighted equally.
    features : array-like of shape (n_rows, n_features), optional
        Your own embeddings. The strategy and the learner use them unscaled, while the card and
        the downloads show the data.
    encoder : "auto", True, str, path, callable or None, default "auto"
        What turns texts into embeddings, as for `BatchSession`. Labelling can begin meanwhile.
        None is words alone, which is also what pressing Cancel sets.
    journal : path or bool, default True
        Where each answer is saved before it counts. True is a file in the folder alviz-labels,
        which the same notebook resumes. With False the answers last as long as the widget.
    testing : bool, default False
        Ask about the held-out rows, to measure accuracy where there are no true labels.
    random_state : int, default 0
    panels, controls, reveal, show_controls, presentation
        The panels are "question", "map", "curve", "answers", "doubts", "classes" and "find". The
        controls are "strategy", "batch_size", "budget", "testing", "encoder" and "data". Until it
        is revealed, no accuracy, true label or guess of the model's shows.
    """

    _module = "batch_labeler/view"
    _figure_size = (12, 6)
    _offered = ("digits", *(name for name in catalogue.TABLES if name != "digits"), "reviews")
    _panels = {**SHARED_PANELS, "map": Panel("The pool", figure.draw_map)}
    _controls = ("strategy", "batch_size", "budget", "testing", "encoder", "data")
    _off_screen = (*LabelingWidget._off_screen, "map")
    _main_controls = ("strategy",)

    _session_type = BatchSession
    _changeable = ("strategy", "batch_size", "budget", "random_state")

    strategy = ObjectSetting(
        "k-means-margin", _strategy_title, choices={name: name for name in NAMED}
    )
    batch_size = whole(10, low=1)
    budget = whole(None, low=1)
    random_state = whole(0)

    _session: BatchSession
    _projection: Projection | None = None
    _projected_width = 0  # the rows gain columns when their embeddings come
    _drawn: tuple[int, Scene] | None = None  # a row and its card, since display may be slow

    def __init__(
        self,
        data: Any = None,
        *,
        display: Callable[[Any], Any] | None = None,
        learner: Any = None,
        features: Any = None,
        **settings: Any,
    ) -> None:
        if display is not None and not callable(display):
            raise ValueError(f"display must be a function of one row or text, not {display!r}.")
        self._display, self._learner, self._features = display, learner, features
        self._features_are_for = ""  # the name of that data
        super().__init__(data, **settings)

    @result
    def indices(self) -> list[int]:
        """The positions of the rows that are still to be labelled in this batch."""
        return list(self.wait()._session.learner.waiting)

    def _frame(self) -> pd.DataFrame:
        return model.progress_frame(self._session)

    def _release(self) -> None:
        super()._release()
        self._features = None

    def _stand_ins(self) -> Scene:
        is_on_show = "map" in self._panels_on_show()
        return super()._stand_ins() | {"map": self._shown["map"] if is_on_show else None}

    def _load(self, source: Any, **options: Any) -> Table | Corpus:
        if isinstance(source, tuple) and len(source) == 2 and not isinstance(source[0], str):
            source, options["label"] = source
        if isinstance(source, str) and source == "digits":
            options["scale"] = False  # pixels share a unit, and scaling would blow up the rare ones
        return load_data(source, **options)[0]

    def _session_options(self) -> dict[str, Any]:
        # The embeddings belong to the data that they came with, and to none chosen later.
        self._features_are_for = self._features_are_for or self.data
        is_theirs = self.data == self._features_are_for
        return {"learner": self._learner, "features": self._features if is_theirs else None}

    def _settings_in_force(self) -> dict[str, Any]:
        stored, strategy = self._session.log.settings, self._session.learner.strategy_name
        values = {name: stored[name] for name in ("batch_size", "budget")}
        named = {"strategy": strategy} if strategy in NAMED else {}
        return values | named | {"random_state": stored["seed"]}

    def _after_opening(self) -> None:
        super()._after_opening()
        self._projection = self._drawn = None

    def _project(self) -> Projection:
        data, learner = self._session.data, self._session.learner
        if self._projection is None or self._projected_width != learner.rows.X.shape[1]:
            has_own_features = self._session_options()["features"] is not None
            names = data.feature_names if isinstance(data, Table) and not has_own_features else None
            self._projection = project(learner.rows.X[learner.sample], names)
            self._projected_width = learner.rows.X.shape[1]
        return self._projection

    def _compute(self) -> Job:
        changes, session = self._open_if_needed(), self._session
        if changes.keys() == {"budget"}:
            session.configure(**changes)
        elif changes:  # they are recorded only once the strategy has worked with them
            yield from self._choose_batch(**changes)
        self._mark_applied()
        if session.learner.needs_batch:
            # However slow or faulty the strategy, the answers are acknowledged and within reach.
            if self._shown or session.answers:
                self._present()
            yield from self._choose_batch()
        yield from self._embed()
        yield from self._catch_up(" ".join(session.learner.warnings))

    def _choose_batch(self, **changes: Any) -> Job:
        for share in self._session.learner.choose(**changes):
            yield share, "Choosing the next batch"

    def _next_query(self) -> Query | None:
        return self._session.learner.current

    def _describe_card(self, card: Card) -> Scene:
        session, row = self._session, card.query.row
        assert row is not None
        if self._drawn is None or self._drawn[0] != row:
            self._drawn = row, describe_row(session.data, row, self._display)
        is_asked = card.past is None and not card.is_chosen
        # A test row must be judged without the model's hints.
        guesses = [] if card.query.held_out else session.learner.likeliest(row, N_LIKELIEST)
        likeliest = [(session.classes.index(label), share) for label, share in guesses]
        return self._drawn[1] | {
            "kind": "test" if card.query.held_out else "row",
            "row": row,
            "name": row_name(session.data, row),
            "reason": session.learner.reason(row) if is_asked else "",
            "likeliest": likeliest[:2],
            "ranked": [code for code, _ in likeliest],
        }

    def _describe(self, card: Card | None) -> Scene:
        row, is_practice = card.query.row if card else None, self._session.learner.is_practice
        beside = ["curve" if self.testing else "map", "classes"]
        return model.describe(self._session, self._project(), row, self.budget) | {
            "question": card and self._describe_card(card),
            "panels": ["question", *(["map", "curve"] if is_practice else beside)],
            "strategies": [*(n for n in self._held if not n.startswith("your encoder")), *NAMED],
        }
