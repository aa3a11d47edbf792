import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from alviz import Corpus, LabelingSession, simulate_dual
from alviz.dual import Query

CLASSES = ["dog", "cat"]


def state(session):
    return session.answers, session.ask(), session.words()["score"].round(9).to_dict()


def test_a_person_who_answers_like_the_oracle_gets_the_simulated_run(pets):
    run = simulate_dual(pets, n_queries=30, random_state=4)
    paper = {"model": "grads", "word_scheme": "certainty", "interleave": 0.5}
    session = LabelingSession(pets, n_starting_words=6, random_state=4, **paper)
    for label in run.labels:
        session.tell(session.ask(), label)
    assert session.history().to_frame().equals(run.to_frame())
    assert session.history().starting_words == run.starting_words
    assert (session.progress().accuracy, session.progress().cost) == (
        run.accuracy[-1],
        run.cost[-1],
    )


def test_asking_again_gives_the_same_question(pets, answer):
    session = LabelingSession(pets, word_scheme="random", document_scheme="random")
    for _ in range(6):
        query = session.ask()
        assert [session.ask(kind).kind for kind in ("word", "document")] == ["word", "document"]
        assert session.ask() == query == answer(session, 1, pets.y)[0]


def test_only_a_current_question_can_be_answered(pets):
    session = LabelingSession(pets)
    first = session.ask()
    session.tell(first, "cat")
    with pytest.raises(ValueError, match="answered already"):
        session.tell(first, "dog")
    second = session.ask()
    session.undo()
    for stale in (second, Query("word", "nonsense")):
        with pytest.raises(ValueError, match="out of date"):
            session.tell(stale, "cat")
    with pytest.raises(ValueError, match="what ask"):
        session.tell(None, "cat")
    with pytest.raises(ValueError, match="label must be one of 'cat', 'dog', None"):
        session.tell(first, "cow")
    assert session.answers == ()
    assert session.ask() == first
    session.volunteer("anyhd", "cat")  # the question on the screen stays open meanwhile
    session.tell(first, np.nan)
    assert [a.label for a in session.answers] == ["cat", None]


def test_dont_know_costs_but_changes_nothing(pets):
    session = LabelingSession(pets, n_starting_words=2, interleave=0)
    before, query = session.words()["score"], session.ask()
    session.tell(query, None)
    assert session.words()["score"].equals(before)
    assert (session.progress().cost, session.progress().hit_rate) == (0.2, 0)
    assert session.ask() != query


def test_undo_walks_back_through_answers_and_changes(pets, answer):
    session = LabelingSession(pets)
    assert session.undo() is None
    states = []
    for act in (
        lambda: session.volunteer("cataa", "cat"),
        *[lambda: answer(session, 1, pets.y)] * 5,
        lambda: session.change(0, None),
        lambda: answer(session, 1, pets.y),
        lambda: session.volunteer(" CATAA", "dog"),
    ):
        states.append((state(session), session.history().accuracy.tolist()))
        act()
    assert len(session.answers) == 7
    while states:
        assert session.undo() is not None
        assert (state(session), session.history().accuracy.tolist()) == states.pop()
    assert session.undo() is None


def test_a_change_rewrites_the_history_as_if_it_had_been_the_answer(pets):
    changed, direct = LabelingSession(pets), LabelingSession(pets)
    for session, first in ((changed, "dog"), (direct, "cat")):
        for word, label in (("dogaa", "dog"), ("cataa", first), ("catab", "cat")):
            session.volunteer(word, label)
    wrong = changed.history()
    changed.change(-2, "cat")
    assert changed.history().to_frame().equals(direct.history().to_frame())
    assert wrong.accuracy[2] != changed.history().accuracy[2]
    with pytest.raises(ValueError, match="index"):
        changed.change(3, "cat")


def test_an_unknown_word_gets_near_matches(pets):
    with pytest.raises(ValueError, match=r"Did you mean .*'dogab'"):
        LabelingSession(pets).volunteer("dogabb", "dog")


def test_the_pool_runs_out_with_empty_documents_last(answer):
    texts = ["", "cataa catab", "dogaa dogab", "catab anyaa", "the", "dogab anyaa"]
    session = LabelingSession(Corpus(texts), classes=CLASSES, interleave=1)
    asked = answer(session, 99, ["cat", "cat", "dog", "cat", "dog", "dog"])
    assert sorted(query.text for query in asked) == sorted([*texts, *session.vocabulary])
    assert {query.row for query in asked[-2:]} == {0, 4}
    assert session.ask() is session.ask("word") is session.ask("test") is None
    session.undo()
    assert session.ask() == asked[-1]


@pytest.mark.parametrize("sizes", [(60, 60), (50, 50, 50), (360, 40)])
def test_from_no_labels_at_all_to_a_classifier(topic_corpus, answer, sizes):
    truth, unseen = topic_corpus(sizes), topic_corpus(sizes, seed=1)
    session = LabelingSession(Corpus(truth.texts), classes=set(truth.y))
    assert session.ask("word").text[:3] != "any"
    answer(session, 80, truth.y)
    assert session.to_pipeline().score(unseen.texts, unseen.y) > 0.93


def test_stray_documents_do_no_harm_by_default(topic_corpus, answer):
    truth, accuracies = topic_corpus((150, 150)), []
    for strays in ([], ["hund katze maus igel"] * 9 + ["hund cataa"] + ["away until monday"] * 30):
        session = LabelingSession(Corpus([*truth.texts, *strays]), classes=CLASSES)
        asked = answer(session, 60, [*truth.y, *[None] * 40])
        assert len({query.text for query in asked}) == 60
        accuracies.append(session.to_pipeline().score(truth.texts, truth.y))
    assert accuracies[1] > accuracies[0] - 0.03


def test_ten_sentences_and_two_words_are_enough():
    good = ["great fun", "great acting", "fun story", "lovely acting", "lovely story great"]
    bad = ["dull plot", "dull music", "awful plot", "awful noise", "noise music dull"]
    session = LabelingSession(Corpus(good + bad), classes=[0, 1], model="robust")
    session.volunteer("great", 1)
    session.volunteer("dull", 0)
    assert session.documents()["predicted"].tolist() == [1] * 5 + [0] * 5


def test_labels_already_in_the_file_count_and_are_not_asked_for(pets, answer):
    y = np.where(np.arange(120) % 4 == 0, pets.y, None)
    index = pd.Index([f"t{row % 100}" for row in range(120)], name="ticket")  # with repeats
    session = LabelingSession(Corpus(pets.texts, y, index=index))
    assert np.mean(session.documents()["predicted"] == pets.y) > 0.9
    assert session.answers == ()
    asked = answer(session, 999, pets.y, "document")
    assert sorted(query.row for query in asked) == [row for row in range(120) if row % 4]
    frame = session.documents()
    assert frame.index.identical(index)
    assert frame["label"].tolist() == pets.y.tolist()
    assert frame["source"].tolist() == ["corpus", "asked", "asked", "asked"] * 30


def test_a_fully_labelled_corpus_keeps_its_labels_hidden_unless_told(pets):
    assert LabelingSession(pets).documents()["label"].isna().all()
    used = LabelingSession(pets, use_labels=True, test_size=0.25)
    assert used.ask("document") is None
    assert used.progress().accuracy > 0.9


def test_a_test_set_labelled_by_the_user_measures_and_never_teaches(topic_corpus, answer):
    truth = topic_corpus((150, 150))
    session = LabelingSession(Corpus(truth.texts), classes=CLASSES)
    answer(session, 6, truth.y)
    assert np.isnan(session.progress().accuracy)
    before, cost = state(session)[1:], session.progress().cost
    rows = [query.row for query in answer(session, 99, truth.y, "test")]
    frame, progress = session.documents(), session.progress()
    assert sorted(rows) == np.flatnonzero(frame["held_out"]).tolist() != rows
    assert (progress.n_test_labeled, progress.n_test, progress.cost) == (30, 30, cost)
    assert progress.accuracy == np.mean((frame["predicted"] == truth.y)[rows])
    assert session.history().accuracy[6:].tolist() == [progress.accuracy]
    assert state(session)[1:] == before


def test_coverage_and_movement(pets):
    session = LabelingSession(Corpus(pets.texts), classes=CLASSES, model="robust")
    assert session.progress().coverage == 0
    assert np.isnan(session.progress().movement)
    words, predictions = [name + "a" + end for end in "abcdef" for name in CLASSES], []
    for word in words:
        session.volunteer(word, word[:3])
        predictions.append(session.documents()["predicted"])
    session.tell(session.ask(), None)
    progress = session.progress()
    assert progress.coverage == np.mean([bool({*words} & {*t.split()}) for t in pets.texts])
    assert progress.movement == np.mean(predictions[1] != predictions[11]) > 0


def test_settings_change_in_mid_session(pets, answer):
    session = LabelingSession(pets, interleave=0)
    answer(session, 8, pets.y)
    session.configure(interleave=1, model="dualist", word_cost=0.5)
    assert (session.ask().kind, session.progress().cost) == ("document", 4)
    assert type(session.to_pipeline()[-1]).__name__ == "DualistNB"
    before = state(session)
    for bad in ({"document_scheme": "certainty"}, {"max_words": 5}, {"model": "svm"}):
        with pytest.raises(ValueError, match="must be one of"):
            session.configure(**bad)
    assert state(session) == before


def test_the_pipeline_matches_the_frames_and_outlives_later_answers(pets, answer):
    session = LabelingSession(pets)
    answer(session, 10, pets.y)
    pipeline, frame = session.to_pipeline(), session.documents()
    answer(session, 10, pets.y)
    session.close()
    assert_allclose(pipeline.decision_function(pets.texts), frame["score"], atol=1e-5)
    assert_array_equal(pipeline.predict(pets.texts), frame["predicted"])
    assert not session.documents()["score"].equals(frame["score"])
    with pytest.raises(ValueError, match="closed"):
        session.undo()


def test_documents_carry_a_probability_for_each_class(topic_corpus, answer):
    corpus = topic_corpus((40, 40, 40))
    session = LabelingSession(corpus)
    answer(session, 20, corpus.y)
    frame, expected = session.documents(), session.to_pipeline().predict_proba(corpus.texts)
    assert_allclose(frame[[f"probability_{label}" for label in session.classes]], expected)
    progress, test = session.progress(), frame["held_out"].to_numpy()
    for label in session.classes:
        is_predicted = frame["predicted"].to_numpy() == label
        assert progress.recall[label] == is_predicted[test & (corpus.y == label)].mean()


def test_any_word_in_the_texts_can_be_volunteered_until_it_is_undone(pets, tmp_path):
    corpus = Corpus([*pets.texts, "the Motorcycle", "a motorcycle on fire"])
    options = {"classes": CLASSES, "max_words": 20, "journal": tmp_path / "labels.jsonl"}
    session = LabelingSession(corpus, **options)
    session.volunteer(" Motorcycle", "dog")
    session.volunteer("the", "cat")
    assert len(session.vocabulary) == 22
    session.undo()
    assert len(session.vocabulary) == 21
    assert session.to_pipeline().decision_function(["motorcycle"]) > 0
    with LabelingSession(corpus, **options) as resumed:
        assert state(resumed) == state(session)


def test_a_long_history_is_thinned_and_matches_what_was_measured_live(topic_corpus, answer):
    corpus = topic_corpus((150, 150))
    session, live = LabelingSession(corpus), {}
    for step in range(1, 141):
        answer(session, 1, corpus.y)
        live[step] = session.progress()
    session.configure(model="rls")
    assert session.timeline.trend() == []
    session.configure(model="semantic")
    shares = list(session.timeline.catch_up())
    trend = session.timeline.trend()
    assert shares == sorted(shares)
    assert [point.n_answers for point in trend] == list(range(0, 141, 2))
    for name in ("cost", "accuracy", "coverage", "movement", "hit_rate", "n_labels"):
        expected = [getattr(live[point.n_answers], name) for point in trend[1:]]
        assert_array_equal([getattr(point, name) for point in trend[1:]], expected)
    assert [point.accuracy for point in trend] == session.history().accuracy[::2].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "classes="),
        ({"classes": ["cat", "cat"]}, "two classes"),
        ({"classes": "cat"}, "classes must be a flat"),
        ({"classes": ["cat", None]}, "classes holds None"),
        ({"classes": CLASSES, "word_scheme": "oracle"}, "true labels"),
        ({"classes": CLASSES, "n_starting_words": 2}, "true labels"),
        ({"classes": CLASSES, "use_labels": "yes"}, "use_labels"),
    ],
)
def test_a_bad_set_up_is_refused_and_leaves_no_journal(pets, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        LabelingSession(Corpus(pets.texts), journal=tmp_path / "labels.jsonl", **options)
    assert list(tmp_path.iterdir()) == []
