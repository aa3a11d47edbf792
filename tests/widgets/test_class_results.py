import json
import re
import shutil
from pathlib import Path

import pytest

import alviz
from tests.corpora import two_topics
from tests.hand_ins import hand_in, page_file

RELEASED = Path(__file__).parents[1] / "released" / "e2045a7"
FOLDER = Path("handed-in")


@pytest.fixture(scope="module")
def corpus():
    return two_topics(200, n_words=120, shift=30, length=6)


@pytest.fixture(scope="module")
def file(corpus):
    return page_file(corpus)


@pytest.fixture(scope="module")
def run(corpus):
    return alviz.simulate_dual(corpus, interleave=0, n_queries=15, random_state=0)


def curves(widget):
    return {name: rows["accuracy"].tolist() for name, rows in widget.to_frame().groupby("name")}


def test_those_who_answer_as_the_oracle_does_get_its_curve(corpus, file, run):
    answers = dict(zip(run.texts, run.labels, strict=True))
    opposite = {word: {"a": "b", "b": "a", None: "a"}[label] for word, label in answers.items()}
    hand_in(FOLDER / "1.answers.json", file, "page", answers)
    hand_in(FOLDER / "2.answers.json", file, "contrary", opposite)
    options = {"model": "grads", "interleave": 0, "word_scheme": "certainty", "max_words": 1500}
    options |= {"n_starting_words": 6, "random_state": 0, "journal": FOLDER / "notebook.jsonl"}
    session = alviz.LabelingSession(corpus, **options)
    for label in run.labels:
        session.tell(session.ask(), label)
    before = (FOLDER / "notebook.jsonl").read_bytes()
    widget = alviz.ClassResults(FOLDER, data=corpus)
    shown = curves(widget)
    for name in ("page", "notebook", "simulated oracle", "majority vote"):
        assert shown[name] == pytest.approx(run.accuracy), name
    assert shown["contrary"][-1] < run.accuracy[0]
    assert widget.labels == answers
    assert (widget.skipped, widget._status["note"]) == ({}, "")
    assert (FOLDER / "notebook.jsonl").read_bytes() == before
    (FOLDER / "1.answers.json").unlink()
    (FOLDER / "2.answers.json").unlink()
    assert curves(alviz.ClassResults(FOLDER, data=corpus))["notebook"] == shown["notebook"]


def test_the_oracle_and_the_vote_change_scheme_when_most_of_the_class_does(corpus):
    options = {"model": "grads", "interleave": 0, "max_words": 1500, "n_starting_words": 6}
    known = alviz.simulate_dual(corpus, interleave=0, word_scheme="oracle", random_state=0)
    replies = dict(zip(known.texts, known.labels, strict=True))
    FOLDER.mkdir()
    for name, switch in (("early", 2), ("usual", 6), ("also usual", 6)):
        journal = FOLDER / f"{name}.jsonl"
        session = alviz.LabelingSession(corpus, **options, random_state=0, journal=journal)
        for k in range(14 if name == "usual" else 12):
            session.configure(word_scheme="certainty" if k < switch else "uncertainty")
            query = session.ask()
            session.tell(query, replies.get(query.text))
    results = alviz.ClassResults(FOLDER, data=corpus).wait()._results
    _, early, usual = results.students
    assert results.oracle.words == usual.words
    assert results.majority.words == usual.words[:12]  # only one student saw the last two
    assert early.words != usual.words[:12]


def test_votes_are_counted_ranked_and_decided(corpus, file):
    votes = {"w40": "aaaa", "w41": "aabb", "w42": "bbb?", "w43": "a??b", "w44": "????", "w45": "b"}
    for k in range(4):
        answers = {w: None if v[k] == "?" else v[k] for w, v in votes.items() if k < len(v)}
        hand_in(FOLDER / f"{k}.json", file, "same name", answers)
    widget = alviz.ClassResults(FOLDER, data=corpus)
    results = widget._results
    assert vars(results.agreed) == {"words": ["w40", "w42"], "counts": [[4, 0, 0], [0, 3, 1]]}
    assert vars(results.disputed) == {"words": ["w41", "w43"], "counts": [[2, 2, 0], [1, 1, 2]]}
    undecided = dict.fromkeys(["w41", "w43", "w44"])
    assert widget.labels == {"w40": "a", "w42": "b"} | undecided  # one vote on w45 is no majority
    assert len({student.name for student in results.students}) == 4


def test_damaged_foreign_and_repeated_files_are_named_and_skipped(corpus, file, ask):
    answers, settings = {"w40": "a", "w41": "b", "not a word here": "a"}, file["settings"]
    hand_in(FOLDER / "good.json", file, "good", answers)
    whole = (FOLDER / "good.json").read_bytes()
    hand_in(FOLDER / "late" / "other seed.json", page_file(corpus, 1), "other seed", answers)
    hand_in(FOLDER / "early.json", file, "good", {"w40": "a"}, id="good.json")
    (FOLDER / "good (1).json").write_bytes(whole)
    (FOLDER / "cut.json").write_bytes(whole[:-9])
    (FOLDER / "empty.json").touch()
    (FOLDER / "essay.pdf").write_bytes(b"%PDF-1.7\n\xe2\xe3")
    (FOLDER / "list.json").write_text("[1]")
    (FOLDER / ".DS_Store").touch()
    hand_in(FOLDER / "label.json", file, "x", {"w40": "c"})
    hand_in(FOLDER / "name.json", file, 7, answers)
    hand_in(FOLDER / "silent.json", file, "x", {})
    hand_in(FOLDER / "later.json", file, "x", answers, version=2)
    hand_in(FOLDER / "texts.json", file, "x", answers, fingerprint="0" * 32)
    hand_in(FOLDER / "classes.json", file, "x", answers, settings=settings | {"classes": [*"abc"]})
    hand_in(FOLDER / "rows.json", file, "a", answers, settings=settings | {"test_rows": [999]})
    for name in ("words.jsonl", "rows.jsonl"):
        shutil.copy(RELEASED / name, FOLDER)
    widget = alviz.ClassResults(FOLDER, data=corpus)
    unreadable = "it is damaged, or not a file of answers about words"
    assert widget.skipped == {
        **dict.fromkeys(
            ["cut.json", "empty.json", "essay.pdf", "list.json", "rows.jsonl"], unreadable
        ),
        **dict.fromkeys(["early.json", "good.json"], "a later file replaces it"),
        **dict.fromkeys(["label.json", "name.json"], "it is damaged"),
        **dict.fromkeys(["texts.json", "words.jsonl"], "it is about other texts"),
        "silent.json": "it holds no answer about a word",
        "later.json": "it comes from a later alviz",
        "classes.json": "it has other classes",
        "rows.json": "its settings are damaged",
    }
    assert "Skipped classes.json, cut.json, early.json and 12 more" in widget._status["note"]
    assert "1 played with other settings" in widget._status["note"]
    assert curves(widget)["good"] == curves(widget)["other seed"]
    hand_in(FOLDER / "cut.json", file, "mended", answers)
    ask(widget, "read_again")
    assert "mended" in curves(widget)


def test_a_students_latest_file_counts_and_so_does_each_user_of_a_shared_browser(corpus, file):
    hand_in(FOLDER / "ana.json", file, "Ana", {"w40": "a", "w41": "a"}, id="x")
    hand_in(FOLDER / "ana (1).json", file, "Ana", {"w40": "b", "w41": "a"}, id="x")
    hand_in(FOLDER / "undone.json", file, "Bo", {"w42": "b"}, id="x", time=2)
    hand_in(FOLDER / "the first try.json", file, "Bo", {"w42": "a", "w43": "a"}, id="x", time=1)
    frame = alviz.ClassResults(FOLDER, data=corpus).to_frame().dropna().query("role == 'student'")
    assert frame[["name", "label"]].to_numpy().tolist() == [["Ana", "b"], ["Ana", "a"], ["Bo", "b"]]


def test_one_student_is_no_majority_and_a_lone_surrogate_breaks_nothing(corpus, file):
    hand_in(FOLDER / "x.json", file, "a\ud83d", {"w40": "a", "\udc00": "b"})
    widget = alviz.ClassResults(FOLDER, data=corpus, student="a?", panels=["curves", "files"])
    figure = widget.figure()
    figure.draw_without_rendering()
    legend = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    assert legend == ["each student", "simulated oracle", "a?"]
    assert widget.labels == {}
    assert b"a?,2,?,b" in widget.to_frame().to_csv().encode()


def test_a_page_holds_only_the_words_that_it_shows(corpus, file):
    for name, own in (("x", "w41"), ("y", "w42")):
        hand_in(FOLDER / f"{name}.json", file, name, {"w40": "a", own: "b"})
    alviz.ClassResults(FOLDER, data=corpus).to_html("page.html")
    assert set(re.findall(r'"(w\d+)"', Path("page.html").read_text("utf-8"))) == {"w40"}


def test_names_stay_text_in_the_figure(corpus, file):
    name = r"_$\oops{ $5"
    hand_in(FOLDER / "x.json", file, name, {"$\\w{$": "a"})
    hand_in(FOLDER / "y.json", file, "y", {"$\\w{$": "a"})
    panels = ["curves", "agreed", "files"]
    figure = alviz.ClassResults(FOLDER, data=corpus, student=name, panels=panels).figure()
    figure.draw_without_rendering()
    assert r"\$\oops" in figure.axes[0].get_legend().get_texts()[-1].get_text()


def test_the_simulated_class_says_what_it_is_and_its_vote_beats_most_of_it():
    widget = alviz.ClassResults()
    assert "simulated" in widget.figure().axes[0].get_title()
    ends = widget.to_frame().groupby(["role", "name"])["accuracy"].last()
    assert len(ends["student"]) == 24
    assert ends["majority"].item() > ends["student"].median()


def test_mistakes_are_named(corpus, file):
    FOLDER.mkdir()
    (FOLDER / "notes.json").write_text(json.dumps({"format": "notes"}))
    with pytest.raises(ValueError, match=r"(?s)holds no answers.*notes\.json: it is not a file of"):
        alviz.ClassResults(FOLDER)
    hand_in(FOLDER / "x.json", file, "x", {"w40": "a"}, corpus="reviews")
    with pytest.raises(ValueError, match="data=corpus"):
        alviz.ClassResults(FOLDER)
    with pytest.raises(ValueError, match="no labelled test rows"):
        alviz.ClassResults(FOLDER, data=list(corpus.texts))
    with pytest.raises(ValueError, match="is not a folder"):
        alviz.ClassResults(FOLDER / "x.json")
