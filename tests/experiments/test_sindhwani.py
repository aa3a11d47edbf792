import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score

import alviz
from alviz.cli import main
from alviz.dual import GEFL, Oracle
from alviz.dual._simulate import known_words
from alviz.experiments import _sindhwani
from alviz.experiments._sindhwani import (
    PUBLISHED_F1,
    compare_models,
    final_points,
    make_split,
    topic_words,
)
from tests.corpora import two_topics


@pytest.fixture(scope="module")
def corpus():
    return two_topics(160, n_words=220, shift=30, length=10)


def test_table_1_equals_the_public_models_fitted_by_hand(corpus):
    split = make_split(corpus, 0, max_words=None)
    texts, vectorizer = np.array(corpus.texts), CountVectorizer()
    train = vectorizer.fit_transform(texts[split.train_rows])
    test, truth = vectorizer.transform(texts[split.test_rows]), corpus.y[split.test_rows]
    known = known_words(Oracle(rule="threshold"), split)
    z = np.full(len(known), None)
    for word in split.words_by_gain[:50]:
        z[word] = ["a", "b", None][known[word]]
    predicted = {"GE-FL": GEFL().fit(train, word_labels=z).predict(test)}
    for p in (1, 5):
        predicted[f"p={p} out"] = alviz.GRADS(p).fit(train, word_labels=z).predict(test)
        inside = alviz.GRADS(p).fit(sparse.vstack([train, test]), word_labels=z)
        predicted[f"p={p} in"] = inside.transduction_[120:]
    rows = [row for row in compare_models(corpus, 0) if row["candidates"] == "IG"]
    expected = {name: f1_score(truth, each, average="macro") for name, each in predicted.items()}
    assert {row["model"]: row["f1"] for row in rows} == pytest.approx(expected)
    assert rows[0]["n_labels"] == pd.notna(z).sum()


def test_topics_offer_the_leading_word_of_each_planted_topic():
    rng = np.random.default_rng(0)
    rates = np.kron(np.eye(2), [[6, 1, 1, 1]])
    counts = sparse.csr_array(rng.poisson(rates[np.arange(200) // 100]))
    words = topic_words(counts, rng, n_topics=2, n_words=8, n_passes=10, n_document_steps=20)
    assert set(words[:2]) == {0, 4}
    assert sorted(words) == list(range(8))


def test_the_published_table_agrees_with_the_papers_own_summary():
    lda = [row for (_, source), row in PUBLISHED_F1.items() if source == "LDA"]
    assert sum(max(row[2:]) > row[1] for row in lda) == 4  # GRADS beats GE-FL
    assert sum(row[4] > row[2] for row in lda) == 3  # p = 5 helps


@pytest.mark.slow
def test_the_command_takes_a_file_resumes_and_draws(corpus, tmp_path, monkeypatch, capsys):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    path, folder = tmp_path / "$mine.csv", tmp_path / "quick"
    pd.DataFrame({"text": corpus.texts, "label": corpus.y}).to_csv(path, index=False)
    monkeypatch.setattr(_sindhwani, "QUICK", _sindhwani.SindhwaniScope((), 2))
    monkeypatch.setattr(_sindhwani, "N_QUERIES", 20)
    command = ["reproduce", "sindhwani", "--quick", f"--output={tmp_path}", f"--corpus={path}"]
    with monkeypatch.context() as patch:
        patch.setattr(_sindhwani, "compare_models", interrupt)
        assert main(command) == 130
    repeats, run_sessions = [], _sindhwani.run_sessions

    def noted(*given, repeat):
        repeats.append(repeat)
        return run_sessions(*given, repeat)

    monkeypatch.setattr(_sindhwani, "run_sessions", noted)
    assert main(command) == 0
    assert repeats == [0]  # both were on disk, and the first was checked
    printed = capsys.readouterr().out
    assert (folder / "figure-2.png").read_bytes().startswith(b"\x89PNG")
    assert "least squares" in (folder / "figure-3.svg").read_text(encoding="utf-8")

    seeds = [make_split(corpus, repeat, 1500).seed for repeat in range(2)]

    def runs(**options):
        return [alviz.simulate_dual(corpus, n_queries=20, random_state=s, **options) for s in seeds]

    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()]
    hits = rows[rows.index(["data", "random", "variance", "uncertainty", "certainty"]) + 2]
    assert hits[4] == f"{np.mean([run.word_hits.sum() for run in runs(interleave=0)]):.1f}"
    mixed, baseline = runs(interleave=0.6), runs(interleave=1, model="rls")
    grads = next(row for row in rows if row[:2] == ["", "GRADS"])
    assert grads[5] == f"{100 * np.mean([run.accuracy[-1] for run in mixed]):.1f}"
    ends = final_points(pd.read_csv(folder / "sessions.csv")).query("interleave == 0.6")
    pairs = zip(mixed, baseline, strict=True)
    at_same_cost = [rls.accuracy[int(np.ceil(run.cost[-1]))] for run, rls in pairs]
    assert ends["baseline"].tolist() == pytest.approx(at_same_cost)


def test_a_corpus_that_cannot_be_studied_is_refused_before_any_run(corpus, tmp_path, capsys):
    path, output = tmp_path / "texts.csv", f"--output={tmp_path / 'out'}"
    pd.DataFrame({"text": corpus.texts}).to_csv(path, index=False)
    assert main(["reproduce", "sindhwani", output, f"--corpus={path}"]) != 0
    assert "true labels" in capsys.readouterr().err
    assert main(["reproduce", "guo", output, f"--corpus={path}"]) != 0
    assert "--corpus is for" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
