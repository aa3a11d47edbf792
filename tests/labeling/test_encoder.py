"""Both sessions with an encoder: mostly a cheap function, and twice the real one."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

import alviz
from alviz import BatchSession, Corpus, LabelingSession
from alviz.datasets._embeddings import DEFAULT_ENCODER, Encoder
from alviz.datasets._encoder_files import EncoderError
from alviz.labeling import _embeddings
from alviz.labeling._session import open_session

CLASSES = ["animals", "food"]
# No text holds a class's name, so only an encoder can tell which is which.
TEXTS = [
    "the dog chased a cat",
    "fresh bread with butter",
    "a horse and two sheep",
    "soup and pasta for dinner",
    "wolves hunt the deer",
    "a slice of cheese pizza",
]
TRUTH = CLASSES * 3
both = pytest.mark.parametrize("session_type", [LabelingSession, BatchSession])


def by_topic(texts):
    beasts = ("animals", "dog", "horse", "wolves")
    return [[1, 0] if any(word in text for word in beasts) else [0, 1] for text in texts]


def predicted(session):
    return session.learner.predictions()["predicted"].tolist()


@pytest.mark.slow
@both
def test_by_default_the_names_give_a_model_that_predicts_in_a_new_process(session_type, path):
    with session_type(TEXTS, classes=CLASSES, journal=path) as session:
        assert session.log.settings["encoder"] == DEFAULT_ENCODER
        assert predicted(session) == TRUTH
        assert session.progress().predicted_share["food"] == pytest.approx(0.5, abs=0.1)
    script = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).predict(['lion', 'cake']))"
    stored = pickle.dumps(session.to_pipeline())
    done = subprocess.run([sys.executable, "-c", script], input=stored, capture_output=True)
    assert done.stdout.split() == [b"animals", b"food"], done.stderr


@both
def test_the_predictions_are_the_pipelines(session_type):
    session = session_type(TEXTS, classes=CLASSES, encoder=by_topic)
    session.volunteer(0, "animals")
    shares = session.learner.predictions()[["probability_animals", "probability_food"]]
    np.testing.assert_allclose(session.to_pipeline().predict_proba(TEXTS), shares, atol=1e-5)
    assert predicted(session) == TRUTH


def test_named_corpora_counts_and_a_learner_of_your_own_get_no_encoder():
    counts = alviz.load_corpus(np.eye(4), words=list("abcd"))
    for corpus, model in (("reviews", "probit"), (counts, "semantic")):
        session = LabelingSession(corpus, classes=["neg", "pos"], max_words=50)
        assert (session.learner.model_name, session.learner.vectors) == (model, None)
    bayes = MultinomialNB()
    assert "encoder" not in BatchSession(TEXTS, classes=CLASSES, learner=bayes).log.settings
    with pytest.raises(ValueError, match="encoder is for texts"):
        BatchSession(np.eye(4), classes=CLASSES, encoder=by_topic)


@both
@pytest.mark.parametrize("failing", ["finding", "downloading"])
def test_a_new_session_without_its_encoder_says_so_and_records_it(
    session_type, failing, path, monkeypatch
):
    def fail(*_):
        raise EncoderError("There is no network.")

    with monkeypatch.context() as patch:
        target = (_embeddings, "find_encoder") if failing == "finding" else (Encoder, "embedding")
        patch.setattr(*target, fail)
        with pytest.warns(UserWarning, match="no network.*words alone"):
            session = session_type(TEXTS, classes=CLASSES, journal=path)
        with pytest.raises(EncoderError):
            session.configure(encoder=True)
    session.volunteer(0, "animals")
    session.volunteer(1, "food")
    with session_type(TEXTS, journal=path) as resumed:  # the network is back
        assert resumed.log.settings["encoder"] is None
        assert predicted(resumed) == predicted(session)
    with session_type(TEXTS, journal=path, encoder=by_topic) as changed:
        assert "The journal now uses the encoder that you passed." in changed.notices
        assert predicted(changed) == TRUTH


@both
def test_a_journal_keeps_an_encoder_that_one_sitting_lacks(session_type, path):
    session_type(TEXTS, classes=CLASSES, encoder=by_topic, journal=path).volunteer(0, "animals")
    with pytest.warns(UserWarning, match="Pass it again.*this sitting"):
        session_type(TEXTS, journal=path).volunteer(1, "food")
    with session_type(TEXTS, journal=path, encoder=by_topic) as session:
        assert (len(session.answers), predicted(session)) == (2, TRUTH)
        assert not any("now uses" in notice for notice in session.notices)


@both
def test_another_function_of_the_same_name_is_used(session_type):
    session = session_type(TEXTS, classes=CLASSES, encoder=lambda texts: np.ones((len(texts), 2)))
    assert predicted(session) != TRUTH
    session.configure(encoder=lambda texts: by_topic(texts))
    assert predicted(session) == TRUTH


def test_a_journal_orders_no_download(path, monkeypatch):
    with LabelingSession(TEXTS, classes=CLASSES, encoder=None, journal=path) as session:
        session.log.write({"event": "settings", "settings": {"encoder": "owner/model@0123"}})
    monkeypatch.setattr(_embeddings, "find_encoder", pytest.fail)
    with pytest.warns(UserWarning, match="pass encoder='owner/model@0123'"):
        LabelingSession(TEXTS, journal=path).close()


@both
def test_labelling_begins_before_the_embeddings_arrive(session_type):
    given = {"classes": CLASSES, "encoder": by_topic}
    session, other = (
        open_session(session_type, Corpus(TEXTS), given, embeds_later=True) for _ in range(2)
    )
    steps = session.embeddings.steps()
    next(steps)
    steps.close()  # cancelled
    query = session.ask()
    session.tell(query, None if query.row is None else TRUTH[query.row])
    on_words = session.timeline.predicted(1).tolist()
    assert session.embeddings.is_waiting
    assert list(session.embeddings.steps())[-1] == 1
    assert not session.embeddings.is_waiting
    assert on_words != session.timeline.predicted(1).tolist() == [0, 1] * 3
    assert predicted(other) == TRUTH  # a result waits for them


@pytest.mark.parametrize("encoder", [None, by_topic])
def test_a_phrase_is_volunteered_resumed_and_used_on_new_texts(encoder, path):
    texts = ["card not working", "working card, not lost", "app not working", "not new, working"]
    options = {"classes": ["broken", "fine"], "encoder": encoder, "journal": path}
    with LabelingSession(texts, **options) as session:
        session.volunteer("Not  working", "broken")
        session.volunteer("lost", "fine")
    with LabelingSession(texts, **options) as session:
        assert session.words().loc["not working", "label"] == "broken"
        scores = session.to_pipeline().decision_function(["not working", "working not"])
        assert scores[0] < scores[1]


SHORT_OF_MEMORY = """
import resource, numpy as np, psutil, alviz
rng = np.random.default_rng(0)
texts = [" ".join(row) for row in rng.choice([f"word{n}" for n in range(50)], (12000, 3))]
session = alviz.LabelingSession(texts, classes=list(range(200)), encoder=None)
session.ask()
room = psutil.Process().memory_info().vms + 8_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
try:
    session.documents()
except ValueError as error:
    print(error)
"""


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_running_out_of_address_space_is_explained():
    done = subprocess.run([sys.executable, "-c", SHORT_OF_MEMORY], capture_output=True, text=True)
    assert "ran out of memory. Use fewer rows" in done.stdout, done.stderr
