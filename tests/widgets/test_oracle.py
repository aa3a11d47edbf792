import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import alviz
from alviz import WordOracle
from alviz.dual._policy import SESSION_DEFAULTS

TOPICS = {
    "billing": "invoice refund charge card payment",
    "login": "password account locked reset email",
    "shipping": "parcel late courier address tracking",
}


@pytest.fixture(scope="module")
def tickets():
    texts = [
        f"=please help {words[i % 5]} {words[i // 5 % 5]} {words[i // 25 % 5]} case{i}"
        for words in map(str.split, TOPICS.values())
        for i in range(80)
    ]
    return pd.DataFrame({"text": texts}, index=[f"T{row}" for row in range(240)])


@pytest.fixture
def oracle(tickets):
    return WordOracle(tickets, classes=list(TOPICS))


def answer(ask, oracle, code):
    ask(oracle, "answer", token=oracle._shown["question"]["token"], code=code)


def volunteer(ask, oracle, word, code):
    assert ask(oracle, "choose_word", word=word)
    answer(ask, oracle, code)


def curves(oracle):
    return {line["role"]: line["y"] for line in oracle.wait()._shown["curve"]["lines"]}


def test_unlabelled_texts_become_a_pipeline_and_safe_files(ask, oracle):
    for code, words in enumerate(TOPICS.values()):
        volunteer(ask, oracle, words.split()[0].upper(), code)
    assert oracle.to_pipeline().predict(["refund", "locked", "late"]).tolist() == [*TOPICS]

    oracle.testing = True
    assert "you" not in curves(oracle)
    answer(ask, oracle, 0)
    assert "on 1 unseen" in oracle._shown["curve"]["title"]
    assert oracle.labels["row"].iloc[-1].startswith("T")
    predictions = pd.read_csv(io.BytesIO(ask(oracle, "download", what="predictions")), index_col=0)
    assert predictions.loc["T7", "text"].startswith("'=please")

    assert ask(oracle, "choose_word", word="parcle") is None
    assert "parcel" in oracle._status["error"]


def test_a_sentences_parts_add_up_to_its_score(ask, oracle):
    oracle.model = "robust"
    for code, words in enumerate(TOPICS.values()):
        volunteer(ask, oracle, words.split()[0], code)
    oracle.sentence = "my parcel is late"
    explanation = oracle._shown["explanation"]
    total = sum(size for _, size in explanation["parts"]) + explanation["rest"]
    assert total == pytest.approx(oracle.to_pipeline().decision_function([oracle.sentence])[0, 2])


def test_a_word_beyond_the_vocabulary_is_shown_in_context_and_admitted(ask, tickets):
    oracle = WordOracle(tickets, classes=list(TOPICS), max_words=15)
    ask(oracle, "choose_word", word="case79")
    assert {word for _, word, _ in oracle._shown["question"]["contexts"]} == {"case79"}
    answer(ask, oracle, 2)
    assert oracle._shown["strongest"][2][0][::2] == ("case79", True)


@pytest.mark.parametrize("model", ["grads", "probit"])
def test_a_rare_word_leaves_the_curves_past_alone_and_undo_takes_it_out_again(ask, model):
    settings = {"model": model, "max_words": 100, "journal": "j.jsonl"}
    oracle = WordOracle(**settings)
    for code in (0, 1, 1):
        answer(ask, oracle, code)
    before, question, predictions = curves(oracle), oracle.question, oracle.predictions
    assert "boring" not in oracle.session.words().index
    volunteer(ask, oracle, "boring", 0)
    live, history = curves(oracle), oracle.to_frame()["accuracy"]
    assert not oracle.predictions.equals(predictions)
    oracle = WordOracle(**settings)
    for after in (live, curves(oracle)):
        for role, past in before.items():
            assert after[role][: len(past)].tolist() == past.tolist()
        assert after["you"].tolist() == history.tolist()
    ask(oracle, "undo")
    assert (oracle.question, curves(oracle)["you"].tolist()) == (question, before["you"].tolist())
    pd.testing.assert_frame_equal(oracle.predictions, predictions)


def test_a_phrase_can_be_volunteered_and_labelled_words_are_marked_in_the_text(ask):
    texts = ["😡 The app is NOT  working; not my card", "working fine", "my cards", "not now"]
    oracle = WordOracle(texts, classes=["billing", "bug"])
    for word, code in (("Not working", 1), ("card", 0), ("working", 0), ("app", -1)):
        volunteer(ask, oracle, word, code)
    assert oracle.labels["text"][0] == "not working"
    ask(oracle, "choose_row", row=0)
    pieces = oracle._shown["question"]["pieces"]
    assert "".join(text for text, _ in pieces) == texts[0]
    assert [piece for piece in pieces if piece[1] >= 0] == [("NOT  working", 1), ("card", 0)]
    assert ask(oracle, "complete", start="car") == ["card", "cards"]


def test_own_data_gets_the_sessions_defaults_and_an_old_journal_keeps_its_own(ask, tickets):
    oracle = WordOracle(tickets, classes=list(TOPICS), journal="j.jsonl")
    session = alviz.LabelingSession(tickets, classes=list(TOPICS))
    for code in (0, 1, 2, 0, 1):
        assert oracle.question == session.ask()
        answer(ask, oracle, code)
        session.tell(session.ask(), session.classes[code])
    assert oracle.max_words == SESSION_DEFAULTS["max_words"]
    oracle.model, oracle.word_scheme = "robust", "certainty"
    again = WordOracle(tickets, classes=list(TOPICS), journal="j.jsonl")
    assert (again.model, again.word_scheme) == ("robust", "certainty")


def test_the_curves_equal_the_sessions_progress_at_each_step(ask, oracle):
    seen = [oracle.session.progress()]
    for step in range(16):
        answer(ask, oracle, [0, 1, -1, 2][step % 4])
        seen.append(oracle.session.progress())
    oracle.close()
    resumed = curves(WordOracle(oracle.predictions[["text"]], classes=list(TOPICS)))
    for name in ("coverage", "movement"):
        assert resumed[name] == pytest.approx([getattr(each, name) for each in seen], nan_ok=True)


def test_the_headline_credits_the_word_that_was_changed(ask, oracle):
    for code, word in enumerate(["invoice", "password", "parcel"]):
        volunteer(ask, oracle, word, code)
    before = oracle.predictions["predicted"]
    ask(oracle, "change", index=0, code=1)
    n_flipped = (oracle.predictions["predicted"] != before).sum()
    assert n_flipped > 0
    expected = {"verb": "change", "word": "invoice", "code": 1, "flipped": n_flipped}
    assert oracle._shown["effect"].items() >= expected.items()
    ask(oracle, "undo")
    assert oracle._shown["effect"].items() >= (expected | {"verb": "undo"}).items()


@pytest.mark.slow
def test_another_kernel_gets_its_own_default_journal(oracle, tickets):
    tickets.to_csv("tickets.csv")
    script = (
        "import alviz, pandas\n"
        "frame = pandas.read_csv('tickets.csv', index_col=0)\n"
        f"print(alviz.WordOracle(frame, classes={list(TOPICS)})._shown['journal'])"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "alviz-labels" in printed.stdout, printed.stderr
    assert oracle._session.journal.path.name not in printed.stdout
    assert not oracle._shown["journal"]["stopped"]


def test_after_the_last_item_it_is_finished(ask):
    oracle = WordOracle(["good film", "bad film"], classes=["neg", "pos"])
    for _ in range(5):
        answer(ask, oracle, 0)
    assert oracle.question is None
    ask(oracle, "answer", token="row 1", code=0)
    assert (len(oracle.labels), oracle._status["error"]) == (5, "")


def test_the_simulated_oracle_changes_its_scheme_at_the_same_query(ask):
    """One who answers as it does must tie with it, whatever the schemes."""
    settings = {"max_words": 400, "random_state": 0}
    oracle = WordOracle(round_length=3, **settings)
    run = alviz.simulate_dual(interleave=0, n_queries=50, **settings)
    assert curves(oracle)["oracle"] == pytest.approx(run.accuracy)

    ranked = alviz.simulate_dual(interleave=0, n_queries=100, word_scheme="oracle", **settings)
    known = dict(zip(ranked.texts, ranked.labels, strict=True))
    codes = []
    for scheme in ["certainty"] * 8 + ["uncertainty"] * 8:
        oracle.word_scheme = scheme
        codes.append({"neg": 0, "pos": 1, None: -1}[known.get(oracle.question.text)])
        answer(ask, oracle, codes[-1])
        assert oracle._shown["reference"]["codes"].tolist() == codes[: len(codes) // 3 * 3]
    for widget in (oracle, WordOracle(round_length=3, **settings)):  # live, and resumed
        frame = widget.to_frame()
        assert frame["oracle_accuracy"].tolist() == frame["accuracy"].tolist()
        assert frame["oracle_accuracy"][:9].tolist() == pytest.approx(run.accuracy[:9])
        assert widget._shown["curve"]["switches"] == [(pytest.approx(1.6), "uncertainty")]
        hits = (np.reshape(codes, (2, 8)) >= 0).mean(axis=1)
        assert hits[0] != hits[1]
        assert widget.hit_rates.to_numpy().tolist() == [[8, hit, hit] for hit in hits]
