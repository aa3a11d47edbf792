"""`WordOracle`: a person answers the model's questions about words and documents."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from alviz._labels import is_missing
from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._named import catalogue
from alviz.dual._loop import Query
from alviz.dual._policy import Policy
from alviz.labeling._embeddings import wants_encoder
from alviz.labeling._labeling_session import LabelingSession
from alviz.widgets.kit.corpus import DOCUMENT_SCHEMES, MODELS, WORD_SCHEMES
from alviz.widgets.kit.figure import Panel
from alviz.widgets.kit.results import result
from alviz.widgets.kit.scene import Scene
from alviz.widgets.kit.settings import Setting, choice, number, whole
from alviz.widgets.kit.work import Job
from alviz.widgets.labeling_kit.cards import Card
from alviz.widgets.labeling_kit.figure import SHARED_PANELS
from alviz.widgets.labeling_kit.model import class_numbers
from alviz.widgets.labeling_kit.widget import LabelingWidget
from alviz.widgets.word_oracle import figure
from alviz.widgets.word_oracle.game import describe_game
from alviz.widgets.word_oracle.model import (
    RIVALS,
    Rival,
    Snapshot,
    describe,
    describe_card,
    explanation,
    has_truth,
    steps_of,
)

_AS_IN_THE_PAPER = {"model": "grads", "interleave": 0.0, "word_scheme": "certainty"}
_RIVAL_QUERIES = 50  # the simulated runs are extended by this many at a time


class WordOracle(LabelingWidget):
    """Be the oracle: label the words and documents that the model asks about.

    Every parameter is also an attribute that can be set later. One that is not given is taken
    from the journal, if one is resumed. Otherwise the lessons' corpora get the paper's settings,
    and other texts those of `LabelingSession`.

    Parameters
    ----------
    data : name, path, DataFrame, list of texts or Corpus, default "reviews"
        Anything that `load_corpus` takes. Labels may be partial or absent. If every text has one,
        they only measure you, beside a simulated oracle.
    classes : list, optional
        Needed unless your data's labels show them all.
    journal : path or bool, default True
        Where each answer is saved before it counts. True is a file in the folder alviz-labels,
        which the same notebook resumes. With False the answers last as long as the widget.
    model : str, optional
        As for `simulate_dual`. On the lessons' corpora, "grads".
    encoder : "auto", True, str, path, callable or None, default "auto"
        What turns texts into embeddings, as for `LabelingSession`. Labelling can begin meanwhile.
        None is words alone, which is also what pressing Cancel sets.
    interleave : float or "auto", optional
        The chance of being asked about a document. On the lessons' corpora, 0.
    word_scheme : {"certainty", "turns", "uncertainty", "variance", "random"}
        On the lessons' corpora, "certainty". The simulated oracle changes scheme when you do.
    document_scheme : {"uncertainty", "variance", "random"}
    word_cost : float, default 0.2
    n_starting_words : int, optional
        Words that the simulated oracle gives away: by default 6 if every text has a label.
    max_words : int
        The size of the vocabulary. On the lessons' corpora, 1,500.
    round_length : int, default 20
        After each round of so many answers, they are compared with the simulated oracle's.
    testing : bool, default False
        Ask about the held-out texts, to measure accuracy where there are no true labels.
    sentence : str
        A text whose words' parts in its score are shown.
    random_state : int, default 0
    panels, controls, reveal, show_controls, presentation
        The panels are "question", "curve", "words", "schemes", "answers", "doubts", "classes",
        "sentence" and "find". The controls are "word_scheme", "volunteer", "model", "interleave",
        "document_scheme", "testing", "encoder" and "data". Until it is revealed, no accuracy, hit
        rate or answer of the simulated oracle shows.
    """

    _module = "word_oracle/view"
    _figure_size = (12, 6)
    _offered = ("reviews", *catalogue.DOWNLOADED_CORPORA)
    _panels = {
        **SHARED_PANELS,
        "words": Panel("The model’s strongest words", figure.draw_words),
        "schemes": Panel("Hit rate", figure.draw_schemes, covered=True),
        "sentence": Panel("Score a sentence", figure.draw_sentence),
    }
    _off_screen = (*LabelingWidget._off_screen, "strongest", "start")
    _main_controls = ("word_scheme", "volunteer")
    _controls = (
        *_main_controls,
        "model",
        "interleave",
        "document_scheme",
        "testing",
        "encoder",
        "data",
    )

    _session_type = LabelingSession
    _fixed_at_opening = ("n_starting_words", "max_words", "random_state")
    _changeable = ("model", "interleave", "word_scheme", "document_scheme", "word_cost")

    model = choice(None, MODELS)
    interleave = Setting[Any](None, lambda value, _: Policy(interleave=value).interleave)
    word_scheme = choice("certainty", WORD_SCHEMES)
    document_scheme = choice("uncertainty", DOCUMENT_SCHEMES)
    word_cost = number(0.2)
    n_starting_words = whole(None)
    max_words = whole(1500, low=1)
    round_length = whole(20, low=1)
    sentence = Setting("", lambda value, _: str(value))
    random_state = whole(0)

    _session: LabelingSession
    _rivals: dict[str, Rival]
    _rivals_for: Any = None  # the model that they run
    _effect: Scene | None = None  # what the latest answer, change, undo or redo did

    @property
    def session(self) -> LabelingSession:
        """The session behind the widget, for ``words()``, ``progress()`` and ``history()``."""
        return self._session

    @result
    def hit_rates(self) -> pd.DataFrame:
        """For each word scheme: the words ``asked``, and the share labelled by ``you``.

        ``oracle`` is the simulated oracle's share, over the same queries of its own run.
        """
        rows = [
            (row["scheme"], row["you"][1], _share(*row["you"]), _share(*row["oracle"]))
            for row in self.wait()._shown["hitRates"]
        ]
        return pd.DataFrame(rows, columns=["scheme", "asked", "you", "oracle"]).set_index("scheme")

    def _frame(self) -> pd.DataFrame:
        frame = self._session.learner.history().to_frame()
        steps = steps_of(self._session)
        frame["word_scheme"] = [None, *(step.policy.word_scheme for step in steps)]
        for name, rival in self._rivals.items():
            frame[f"{name}_cost"] = pd.Series(rival.costs(self._session.learner.loop.policy))
            frame[f"{name}_accuracy"] = pd.Series(rival.accuracy)
        return frame

    def _load(self, source: Any, **options: Any) -> Corpus:
        return load_corpus(source, **options)

    def _release(self) -> None:
        super()._release()
        self._rivals, self._rivals_for = {}, None

    def _defaults(self) -> dict[str, Any]:
        """Return the settings of a new journal, where the user has given none."""
        corpus = self._source
        is_practice = corpus.y is not None and not is_missing(corpus.y).any() and len(corpus) >= 20
        is_lesson = self.data not in self._own and not wants_encoder(corpus)
        has_encoder = self.encoder and self.encoder != "auto"
        own = _AS_IN_THE_PAPER | {"max_words": 1500} if is_lesson and not has_encoder else {}
        return own | {"n_starting_words": 6 if is_practice else 0}

    def _session_options(self) -> dict[str, Any]:
        return {"defaults": self._defaults()}

    def _default(self, name: str) -> Any:
        return (self._session.learner.defaults({}) | self._defaults())[name]

    def _settings_in_force(self) -> dict[str, Any]:
        stored = self._session.log.settings
        names = ("document_scheme", "word_cost", "max_words")
        values = {name: stored[name] for name in names} | {"random_state": stored["seed"]}
        if stored["word_scheme"] in WORD_SCHEMES:
            values["word_scheme"] = stored["word_scheme"]
        either = {"model": self._session.learner.model_name, "interleave": stored["interleave"]}
        for name, value in either.items():  # None stays, while it means the same
            if getattr(self, name) is not None or value != self._default(name):
                values[name] = value
        return values

    def _after_opening(self) -> None:
        super()._after_opening()
        self._rivals, self._rivals_for, self._effect = {}, None, None

    def _compute(self) -> Job:
        changes, session = self._open_if_needed(), self._session
        if changes:
            session.configure(
                **{n: self._default(n) if v is None else v for n, v in changes.items()}
            )
            self._effect = None
        self._mark_applied()
        yield from self._embed()
        self._renew_rivals()
        yield from self._catch_up()
        yield from self._run_rivals()

    def _renew_rivals(self) -> None:
        """Start the simulated runs again if the model, or what it learns from, is another."""
        learner = self._session.learner
        if self._rivals_for != learner.model_key:
            names = RIVALS if has_truth(learner.split) else ()
            self._rivals = {name: Rival(learner.loop_at(0), learner.vectors) for name in names}
            self._rivals_for = learner.model_key

    def _run_rivals(self) -> Job:
        """Let the simulated oracle ask as the model did at each query, and then as it does now."""
        if not self._rivals:
            return
        past = [step.policy for step in steps_of(self._session)]
        wanted = _RIVAL_QUERIES * ((len(past) + 5) // _RIVAL_QUERIES + 1)
        policies = past + [self._session.learner.loop.policy] * (wanted - len(past))
        at_random = {policy: replace(policy, word_scheme="random") for policy in set(policies)}
        schedules = {"oracle": policies, "random": [at_random[policy] for policy in policies]}
        has_run = False
        for name, rival in self._rivals.items():
            for share in rival.follow(schedules[name]):
                has_run = True
                yield share, "Running the simulated oracle"
        if has_run:
            self._present()

    def _next_query(self) -> Query | None:
        return self._session.ask()

    def _describe(self, card: Card | None) -> Scene:
        described = describe(self._session, self._rivals, self.round_length)
        explained = explanation(self._session.learner.loop, self.sentence)
        first = "curve" if self._rivals or self.testing else "classes"
        beside = "classes" if self.testing else "words"  # the test rows check the shares too
        second = "schemes" if len(described["hitRates"]) > 1 else beside
        return described | {
            "question": card and describe_card(self._session, card.query),
            "effect": self._effect,
            "explanation": explained,
            "panels": ["question", first, "sentence" if explained else second],
        }

    def _saved_scene(self, with_texts: bool) -> Scene:
        game = {"game": describe_game(self._session)} if with_texts else {}
        return super()._saved_scene(with_texts) | game

    def _stand_ins(self) -> Scene:
        """Keep those of the strongest words that are in view, however small their panel is."""
        count = 3 if "words" in self._panels_on_show() else 0
        strongest = self._shown["strongest"]
        return super()._stand_ins() | {
            "strongest": [words[: count * (code < 3)] for code, words in enumerate(strongest)],
            "start": [("(left out)", code) for _, code in self._shown["start"]],
        }

    def _snapshot(self) -> Snapshot:
        session, loop = self._session, self._session.learner.loop
        predicted = session.timeline.predicted(len(loop.answers))
        # On the few texts that a person has tested, one answer's effect is only noise.
        accuracy = session.progress().accuracy if has_truth(loop.split) else np.nan
        return Snapshot(session.learner.vocabulary, loop.scores().words, predicted, accuracy)

    def _act(self, change: Callable[[], object]) -> None:
        """Compare the model before and after, so that the right answer gets the credit."""

        def measured_change() -> None:
            session, before = self._session, self._snapshot()
            is_undo = change == session.undo
            if not is_undo:
                change()
            action = session.log.last_action
            answer = action and session.answers[action[0]]
            if is_undo:
                change()
            if action is None or answer is None:  # a likely match was dismissed
                self._effect = None
                return
            after = self._snapshot()
            code = int(class_numbers(session, [answer.label])[0])
            along = [word for word in after.pulled_along(before, code, 4) if word != answer.text]
            is_change = action[1] is not None and action[1].label != answer.label
            self._effect = {
                "verb": "undo" if is_undo else "change" if is_change else "answer",
                "word": answer.text if answer.row is None else None,
                "isTest": answer.held_out,
                "code": code,
                "flipped": after.n_flipped(before),
                "among": len(after.predicted),
                "accuracy": [before.accuracy, after.accuracy],
                "along": along[:3],
            }

        super()._act(measured_change)

    def _on_complete(self, *, start: str) -> list[str]:
        return [word for word in self._session.learner.vocabulary if word.startswith(start)][:12]

    def _on_choose_word(self, *, word: str) -> bool:
        self._choose(self._session.learner.query_for(word))
        return True


def _share(count: int, total: int) -> float:
    return count / total if total else np.nan
