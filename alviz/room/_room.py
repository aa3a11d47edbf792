"""What a room knows: its questions and their votes. All of it is a replay of the log."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from alviz.room._log import Event, Log, unreadable

MAX_NAME_LENGTH = 24


@dataclass
class Question:
    """What the deck asks. An answer is a list of ``size`` options, by their positions."""

    id: str
    title: str
    options: list[str]
    size: int = 1
    word: str = ""  # the word that is asked about, if any
    points: list[list[float]] | None = None  # where the options lie, if they are points
    game: dict[str, Any] | None = None  # how each phone's words are chosen, at its own pace
    # The simulated oracle's answer about each word, which only a simulated crowd is told.
    likely: dict[str, int] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        self.votes: dict[str, dict[str, list[int]]] = {}  # by phone, then by word
        self.next_words: dict[str, str | None] = {}  # in a game; None once a phone has finished
        self.results: dict[str, Any] = {}  # of a game

    def word_for(self, phone: str) -> str | None:
        """Return the word that a phone is asked about now, or None if it has nothing to answer."""
        return self.next_words.get(phone) if self.game else self.word

    def answer_of(self, phone: str, word: str | None) -> list[int] | None:
        """Return the answer that counts for a phone."""
        return None if word is None else self.votes.get(phone, {}).get(word)

    def is_answer(self, answer: list[Any]) -> bool:
        """Tell whether a list holds the right number of different options."""
        are_options = all(type(each) is int and 0 <= each < len(self.options) for each in answer)
        return are_options and len(answer) == len(set(answer)) == self.size


class Room:
    """The slide on show, every question so far, and who has not yet been told of a change."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.title = ""
        self.question: Question | None = None
        self.is_open = False
        self.hides_names = False
        self.problem = ""  # for the lecturer, while the log cannot be written
        self.questions: dict[str, Question] = {}
        self.numbers: dict[str, int] = {}  # a phone's own id is its secret, so it goes by a number
        self.connected: Counter[str] = Counter()  # each phone's open pages
        self.n_events = 0
        self.changed_phones: set[str] = set()
        self.changed_tallies: set[str] = set()
        self._names: dict[str, str] = {}
        self._asked: list[Question] = []
        try:
            for event in log.earlier:
                self._apply(event)
        except (KeyError, TypeError, AttributeError):
            raise unreadable(log.path) from None

    @property
    def has_votes(self) -> bool:
        """Whether anyone has answered anything."""
        return any(question.votes for question in self._asked)

    def show(self, title: str, question: dict[str, Any] | None, *, is_open: bool) -> None:
        """Follow the deck to a slide, which may ask a question."""
        if question is not None:
            Question(**question)  # a mistake must not reach the log, where it would stop a restart
        self._record({"event": "show", "title": title, "question": question, "open": is_open})

    def vote(self, phone: str, question_id: str, word: str, answer: list[Any]) -> bool:
        """Take a phone's answer in place of its earlier one, and tell whether it counts."""
        question = self.questions.get(question_id)
        if question is None or not question.is_answer(answer):
            return False
        if answer == question.answer_of(phone, word):
            return True  # the phone lost its connection, and has sent the same vote again
        if not (self.is_open and question is self.question and word == question.word_for(phone)):
            return False
        about = {"question": question_id, "word": word}
        self._record({"event": "vote", "phone": phone, **about, "answer": answer})
        return True

    def rename(self, phone: str, name: str) -> None:
        """Take a nickname, as one short line of characters that print."""
        plain = "".join(filter(str.isprintable, " ".join(name.split())))[:MAX_NAME_LENGTH].strip()
        self._record({"event": "name", "phone": phone, "name": plain})

    def hide_names(self, *, hidden: bool) -> None:
        """Keep all nicknames off the screen and out of the download, or show them again."""
        self._record({"event": "names", "hidden": hidden})

    def report(self, error: OSError) -> None:
        """Tell the lecturer that the log cannot be written."""
        self.problem = f"Votes cannot be saved ({error.strerror}). Count hands instead."

    def name_of(self, phone: str) -> str:
        """Return the nickname that may be shown, or ""."""
        return "" if self.hides_names else self._names.get(phone, "")

    def view_for(self, phone: str) -> dict[str, Any]:
        """Return all that a phone may know."""
        view = {"title": self.title, "name": self._names.get(phone, "")}
        if (question := self.question) is None:
            return view
        word = question.word_for(phone)
        asked = {key: getattr(question, key) for key in ("id", "options", "size", "points")}
        return view | {
            "title": question.title,
            "question": asked | {"word": word},
            "isOpen": self.is_open,
            "answer": question.answer_of(phone, word),
            "nAnswered": len(question.votes.get(phone, ())) if question.game else None,
            "isFinished": word is None and phone in question.next_words,
        }

    def tally(self, question: Question) -> dict[str, Any]:
        """Return what the deck shows of a question's votes."""
        if question.game:
            return question.results
        answers = {phone: votes[question.word] for phone, votes in question.votes.items()}
        counts = Counter(option for answer in answers.values() for option in answer)
        tally: dict[str, Any] = {"counts": [counts[i] for i in range(len(question.options))]}
        if question.points:
            tally |= {"batches": list(answers.values()), "names": list(map(self.name_of, answers))}
        return tally

    def to_csv(self) -> bytes:
        """Return a row for each vote that counts."""
        import pandas as pd  # which would slow the start

        from alviz._export import to_csv

        rows = [
            (
                *(question.id, question.title, word, self.numbers[phone], self.name_of(phone)),
                ", ".join(question.options[option] for option in answer),
            )
            for question in self._asked
            for phone, votes in question.votes.items()
            for word, answer in votes.items()
        ]
        frame = pd.DataFrame(rows, columns=["id", "question", "word", "phone", "name", "answer"])
        return to_csv(frame).encode("utf-8-sig", errors="replace")

    def _record(self, event: Event) -> None:
        self.log.append(event)
        self.problem = ""
        self._apply(event)

    def _apply(self, event: Event) -> None:
        self.n_events += 1
        if phone := event.get("phone", ""):
            self.numbers.setdefault(phone, len(self.numbers) + 1)
            self.changed_phones.add(phone)
        match event["event"]:
            case "show":
                self.title, self.is_open = event["title"], event["open"]
                self.question = event["question"] and self._find(Question(**event["question"]))
                self.changed_phones.update(self.connected)
            case "vote":
                question = self.questions[event["question"]]
                question.votes.setdefault(phone, {})[event["word"]] = event["answer"]
                question.next_words.pop(phone, None)
                if not question.game:  # whose results take a while to work out
                    self.changed_tallies.add(question.id)
            case "name":
                self._names[phone] = event["name"]
                self.changed_tallies.update(q.id for q in self._asked if q.points)
            case "names":
                self.hides_names = event["hidden"]
                self.changed_tallies.update(q.id for q in self._asked if q.points)

    def _find(self, question: Question) -> Question:
        """Return the question with its votes. One that was edited meanwhile starts afresh."""
        if question != self.questions.get(question.id):
            self.questions[question.id] = question
            self._asked.append(question)
            self.changed_tallies.add(question.id)
        return self.questions[question.id]
