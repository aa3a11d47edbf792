"""A person's wait in a session: for an answer, for resuming, and for the next batch."""

import shutil
import statistics
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import alviz
from alviz.labeling._batch_session import BatchSession
from alviz.labeling._labeling_session import LabelingSession
from alviz.labeling._session import open_session
from benchmarks._harness import Row, clock, require, timed, under, within

N_TIMED = 30  # answers
N_RESUMED = 1000
N_TEXTS = 20_000
_CORPUS = "texts of 80 words, drawn from a mix of a common and a per-class Zipf law on 8,000 words"


def rows() -> Iterator[Row]:
    """Yield the measurements."""
    with tempfile.TemporaryDirectory() as folder:
        yield from _word_rows(Path(folder))
        for encoder in (None, _random_vectors):
            yield from _batch_rows(Path(folder), encoder)
        yield from _daily_rows(Path(folder))
    for kind in (LabelingSession, BatchSession):
        yield from _late_rows(kind)
    yield from _table_rows()


def _corpus(n_texts: int, n_classes: int, length: int = 80) -> alviz.Corpus:
    rng = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in rng.choice(list("bdfgklmprt"), (8000, 9))])
    y = rng.integers(n_classes, size=n_texts)
    zipf = 1 / np.arange(1, len(words) + 1)
    ranks = rng.choice(len(words), (n_texts, length), p=zipf / zipf.sum())
    own_order = np.array([rng.permutation(len(words)) for _ in range(n_classes)])
    columns = np.where(rng.random(ranks.shape) < 0.15, own_order[y[:, None], ranks], ranks)
    return alviz.Corpus([" ".join(text) for text in words[columns]], y)


def _random_vectors(texts: list[str]) -> Any:
    """Stand in for the encoder, where only the size of its vectors matters."""
    return np.random.default_rng(zlib.crc32(texts[0].encode())).normal(size=(len(texts), 384))


def _answer(session: LabelingSession) -> None:
    """Answer truthfully, then do what the widget does before the next answer."""
    query, split = session.ask(), session.learner.split
    assert query is not None
    is_word = query.row is None
    code = split.gain[1][split.columns[query.text]] if is_word else split.truth[query.row]
    session.tell(query, session.classes[code])
    session.ask()
    _history(session)
    session.progress()


def _history(session: Any) -> list[Any]:
    for _ in session.timeline.catch_up():
        pass
    return session.timeline.trend()


def _median(work: Callable[[], Any]) -> float:
    return timed(work, N_TIMED)[1]


def _word_rows(folder: Path) -> Iterator[Row]:
    method = (
        f"3,000 {_CORPUS}. The median of {N_TIMED} answers, each written to the journal and "
        "followed by the next question and the measures of progress."
    )
    corpus, reference = _corpus(3000, 20), 'the same session with model="robust"'
    times = []
    for model in ("probit", "robust"):
        session = open_session(
            LabelingSession, corpus, {"model": model}, journal=folder / f"{model}.jsonl"
        )
        for _ in range(50):
            _answer(session)
        times.append(_median(lambda: _answer(session)))  # noqa: B023
        session.close()
    yield Row(
        "an answer, 20 classes", times[0], reference=reference, theirs=times[1],
        target=under(0.05), method=f"{method} After 50 answers; robust refits from scratch.",
    )  # fmt: skip

    corpus, path = _corpus(3000, 8), folder / "long.jsonl"
    session = open_session(LabelingSession, corpus, {"model": "probit"}, journal=path)
    for _ in range(N_RESUMED - N_TIMED):
        _answer(session)
    ours, live = _median(lambda: _answer(session)), session.progress()
    session.close()

    def resume() -> Any:
        # A new corpus, so that its words are counted again, as after a restart.
        resumed = open_session(
            LabelingSession, alviz.Corpus(corpus.texts, corpus.y), {}, journal=path
        )
        resumed.ask()
        return resumed, _history(resumed)

    (session, trend), seconds = timed(resume)
    require(trend[-1].accuracy == live.accuracy, "the resumed model is the one that was left")
    require(trend[-1].n_answers == N_RESUMED, "every answer is resumed")
    session.configure(model="robust")
    steps = np.linspace(1, N_RESUMED, 10).astype(int).tolist()
    session.timeline.predicted(N_RESUMED - 1)  # computes the kernel's columns
    refits = [timed(lambda: session.timeline.predicted(step))[1] for step in steps]  # noqa: B023
    session.close()
    yield Row(
        f"an answer after {N_RESUMED:,}", ours, reference='one refit of model="robust"',
        theirs=refits[-1], target=under(0.05), method=f"{method} 8 classes.",
    )  # fmt: skip
    yield Row(
        f"resuming {N_RESUMED:,} answers", seconds, reference="refitting robust after each answer",
        theirs=statistics.mean(refits) * N_RESUMED, target=under(3),
        method="The same session: reading the journal, counting the words, the kernel, the model, "
        f"the next question, and the history at {len(trend)} points. The reference is only the "
        f"refits, timed at {len(steps)} evenly spaced answers and scaled.",
    )  # fmt: skip


def _batch_rows(folder: Path, encoder: Any) -> Iterator[Row]:
    corpus = _corpus(N_TEXTS, 8)
    given = {"classes": list(range(8)), "encoder": encoder}
    session = open_session(
        BatchSession, alviz.Corpus(corpus.texts), given, journal=folder / f"{bool(encoder)}.jsonl"
    )
    waits, longest_step = [], 0.0
    for _ in range(20):
        marks = [clock(), *(clock() for _ in session.learner.choose()), clock()]
        _history(session)
        session.learner.likeliest(session.learner.waiting[0])
        waits.append(clock() - marks[0])
        longest_step = max(longest_step, *np.diff(marks))
        for row in session.learner.waiting:
            session.tell(session.log.query(row), corpus.y[row])
    labeled = [answer.row for answer in session.answers]
    require(len(set(labeled)) == 200, "200 different texts were asked about")
    session.close()

    X = TfidfVectorizer(max_features=5000).fit_transform(corpus.texts)

    def margin_sampling() -> Any:
        shares = LogisticRegression().fit(X[labeled], corpus.y[labeled]).predict_proba(X)
        return np.argsort(np.diff(np.sort(shares)[:, -2:])[:, 0])[:10]

    reference, theirs = "margin sampling in scikit-learn", timed(margin_sampling, 3)[1]
    yield Row(
        f"the next batch, {N_TEXTS:,} texts" + " with embeddings" * bool(encoder), max(waits),
        reference=reference, theirs=theirs,
        target=under(1),
        method=f"{N_TEXTS:,} {_CORPUS}, in 8 classes. The slowest of 20 batches of 10 by "
        "k-means-margin, with the measures of progress and the first card. The reference fits "
        "logistic regression on the same 200 labels, and takes the 10 smallest margins.",
    )  # fmt: skip
    yield Row(
        "the longest step of choosing a batch", longest_step, reference=reference, theirs=theirs,
        method="The same run. Choosing can be cancelled between steps.",
    )  # fmt: skip


def _late_rows(kind: Any) -> Iterator[Row]:
    corpus = _corpus(N_TEXTS, 20, length=30)
    session = kind(alviz.Corpus(corpus.texts), classes=list(range(20)), encoder=_random_vectors)
    for row in np.setdiff1d(np.arange(N_TEXTS), session.log.test_rows)[:N_RESUMED].tolist():
        session.volunteer(row, corpus.y[row])

    def answer() -> None:
        query = session.ask()
        session.tell(query, 0 if query.row is None else corpus.y[query.row])
        session.ask()
        session.timeline.progress(session.learner.milestones()[-1])

    times = [timed(answer)[1] for _ in range(10 + N_TIMED)][10:]
    method = f"{N_TEXTS:,} texts of 30 words in 20 classes, with embeddings of size 384."
    yield Row(
        f"{kind.__name__}: an answer after {N_RESUMED:,}", statistics.median(times),
        target=under(0.1), method=f"{method} With the next question, the shares and the accuracy.",
    )  # fmt: skip
    yield Row("the slowest of them", max(times), method="For batches, one that ends a batch.")
    yield Row("doubtful_labels()", timed(session.doubtful_labels)[1], method="The same session.")


def _daily_rows(folder: Path) -> Iterator[Row]:
    texts, path = list(_corpus(N_TEXTS + 60 * 200, 8, length=20).texts), folder / "daily.jsonl"
    rng, answered, seconds, sizes = np.random.default_rng(0), [], {}, {}

    def resume(export: pd.DataFrame, journal: Path) -> BatchSession:
        corpus = alviz.load_corpus(export, text="text")
        given = {"classes": ["a", "b"], "encoder": None}
        session = open_session(BatchSession, corpus, given, journal=journal)
        require(len(session.answers) + len(session.set_aside) == len(answered), "none is lost")
        return session

    for day in range(61):
        numbers = np.arange(N_TEXTS) + 200 * day
        for number in answered[-2:]:
            texts[number] += " thanks"
        export = pd.DataFrame(
            {"id": [f"T{n}" for n in numbers], "text": [texts[n] for n in numbers]}
        )
        if day in (1, 60):
            copies = [shutil.copy(path, folder / f"{day}-{n}.jsonl") for n in range(3)]
            seconds[day] = timed(lambda: resume(export, copies.pop()).close(), 3)[1]  # noqa: B023
        with resume(export, path) as session:
            found = [numbers[answer.row] for answer in session.answers]
            require(found == [n for n in answered if n >= numbers[0]], "answers keep their rows")
            for row in rng.choice(np.flatnonzero(~np.isin(numbers, answered)), 10, replace=False):
                session.volunteer(int(row), "a")
                answered.append(numbers[row])
        sizes[day] = path.stat().st_size
    yield Row(
        "opening on day 60 of a daily export", seconds[60], reference="day 1", theirs=seconds[1],
        target=within(1.5),
        method=f"{N_TEXTS:,} texts of 20 words, with ids. Each day 200 rows leave, 200 arrive, two "
        "answered ones are edited and ten are answered. Loading the frame, resuming a BatchSession "
        "and listing what is set aside; the median of three.",
    )  # fmt: skip
    yield Row(
        "its journal on day 60", sizes[60], reference="day 1", theirs=sizes[1], unit="bytes",
        method=f"The same run, which ends with {len(answered)} answers.",
    )  # fmt: skip


def _table_rows() -> Iterator[Row]:
    corpus = _corpus(60_000, 200, length=20)
    known = np.where(np.arange(len(corpus)) < 400, corpus.y.astype(str), None)
    for model in ("semantic", "probit"):
        options = {
            "classes": list(map(str, range(200))),
            "model": model,
            "encoder": _random_vectors,
        }
        session = LabelingSession(alviz.Corpus(corpus.texts, known), **options)
        pipeline = session.to_pipeline()
        frame, ours = timed(session.documents)
        predicted, theirs = timed(lambda: pipeline.predict(corpus.texts))  # noqa: B023
        require(model == "semantic" or (frame["predicted"] == predicted).all(), "both agree")
        yield Row(
            f'documents(), model="{model}"', ours, reference="one prediction", theirs=theirs,
            method="60,000 texts of 20 words in 200 classes, 400 of them labelled. Random vectors "
            "stand in for the encoder, so the reference does not include its time.",
        )  # fmt: skip
