"""A small sheet of tickets, and both kinds of session on it behind one interface."""

import itertools

import pandas as pd

from alviz import load_corpus, load_table
from alviz.labeling._batch_session import BatchSession
from alviz.labeling._labeling_session import LabelingSession
from alviz.labeling._session import open_session

CLASSES = ["billing", "bug"]
KINDS = ["words", "texts", "table"]
_WORDS = {
    "billing": ["refund", "invoice", "payment", "charged", "receipt", "price"],
    "bug": ["crash", "error", "freeze", "login", "update", "broken"],
}


def sheet(with_id=False):
    """Return 40 different tickets, of which the even ones are about billing."""
    triples = zip(*(itertools.combinations(_WORDS[name], 3) for name in CLASSES), strict=True)
    texts = [" ".join(words) for pair in triples for words in pair]
    frame = pd.DataFrame({"text": texts, "amount": [100 * (n % 2 == 0) + n for n in range(40)]})
    frame["age"] = [n * 7 % 11 + 0.5 for n in range(40)]
    return frame.assign(ticket_id=[f"T-{n}" for n in range(40)]) if with_id else frame


def loaded(kind, frame):
    if kind == "table":
        return load_table(frame, features=["amount", "age"])
    return load_corpus(frame, text="text")


def session_type(kind):
    return LabelingSession if kind == "words" else BatchSession


def opened(kind, frame, journal=None, **given):
    return open_session(
        session_type(kind),
        loaded(kind, frame),
        {"classes": CLASSES, "encoder": None} | given,
        journal=journal,
    )


def true_label(frame, row):
    return CLASSES[int(frame["amount"].iloc[row] < 100)]


def answer_rows(session, frame, count):
    """Answer so many questions about rows truthfully, and return the rows."""
    rows = []
    for _ in range(count):
        query = session.ask("document" if isinstance(session, LabelingSession) else None)
        session.tell(query, true_label(frame, query.row))
        rows.append(query.row)
    return rows


def labels_by(session, frame, column="amount"):
    """Return the answers about rows, by a column that tells the rows apart."""
    return {frame[column].iloc[a.row]: a.label for a in session.answers if a.row is not None}
