"""The word models: a session at the paper's size, and answers on 20,000 and 25,000 texts."""

import os
import statistics
import time
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from threadpoolctl import threadpool_limits

import alviz
from alviz._checks import Floats, Ints, Matrix
from alviz.dual import Oracle, ProbitGRADS, SemanticGRADS
from alviz.dual._grads import kernel_of
from alviz.dual._loop import Loop
from alviz.dual._policy import Policy
from alviz.dual._simulate import starting_words
from alviz.dual._split import Split
from alviz.labeling._labeling_session import LabelingSession
from alviz.labeling._session import open_session
from benchmarks._harness import Row, faster, in_child, peak_memory, require, timed, under, within

N_QUERIES, P, MU = 200, 5, 0.01
N_FRESH_SOLVES = 20
N_ANSWERS = 20
N_SIMULATIONS = 3


def rows() -> Iterator[Row]:
    """Yield the measurements."""
    yield from _session_rows()
    yield from _thread_rows()
    yield from _scale_rows()
    yield from _semantic_rows()


def _session_rows() -> Iterator[Row]:
    corpus = alviz.load_corpus("reviews")
    models = {"ProbitGRADS": ProbitGRADS(), "GRADS": alviz.GRADS(P, MU)}
    times: dict[str, list[float]] = {name: [] for name in models}
    set_ups: dict[str, list[float]] = {name: [] for name in models}
    their_times = []
    for _ in range(3):
        for name, model in [*models.items()] * 3:
            loop, seconds = timed(lambda: _set_up(corpus, model))  # noqa: B023
            truth = loop.split.truth[loop.split.train_rows]
            set_ups[name].append(seconds)
            times[name].append(timed(lambda: _ask_documents(loop, truth))[1])  # noqa: B023
            require(loop.accuracy() > 0.65, f"{name} has learnt")
        X = loop.view.training.X
        their_times.append(_scikit_activeml(X.toarray(), truth))
    require(X.shape == (1500, 1500), "the training matrix has the paper's size")
    for name, target in zip(models, (faster(100), faster(40)), strict=True):
        ours = statistics.median(times[name])
        work = f"{name}: {N_QUERIES} queries, 1,500 documents × 1,500 words"
        yield Row(
            work, ours, reference="scikit-activeml's uncertainty sampling",
            theirs=statistics.median(their_times), target=target,
            method="Built-in reviews, after set-up. Both sides ask about the least certain "
            "document and learn its label, with no test set: ours from 6 words, logistic "
            "regression on the dense matrix from 2 documents. Medians of 9 and 3 runs, taking "
            "turns.",
        )  # fmt: skip

    seconds = 0.0
    for n_answers in np.linspace(1, N_QUERIES, N_FRESH_SOLVES).astype(int):
        f, spent = timed(lambda: _solve_afresh(X, *loop.settled(n_answers)))  # noqa: B023
        scores = loop.scores(n_answers)
        expected = np.concatenate([scores.documents[0], scores.words[0]])
        require(np.allclose(f, expected, atol=1e-4), "a fresh solve gives the same scores")
        seconds += spent
    yield Row(
        work, ours, reference="solving the sparse system for each query",
        theirs=seconds * N_QUERIES / N_FRESH_SOLVES, target=faster(300),
        method="The same run. The reference solves Equation 1 by conjugate gradients, to 10⁻⁸; it "
        f"is timed at {N_FRESH_SOLVES} evenly spaced queries, where the scores must agree, and "
        f"scaled to {N_QUERIES}.",
    )  # fmt: skip

    yield Row(
        "the set-up of one split: ProbitGRADS", statistics.median(set_ups["ProbitGRADS"]),
        reference="GRADS", theirs=statistics.median(set_ups["GRADS"]),
        method="The tf-idf matrix from word counts, then 200 singular vectors, or for GRADS an "
        "eigendecomposition of order 1,500 and the kernel's blocks; medians of 9.",
    )  # fmt: skip


def _set_up(corpus: alviz.Corpus, model: object) -> Loop:
    split = Split.of(corpus, random_state=0)  # afresh, so that no run finds another's work cached
    loop = Loop(split, model, Policy(interleave=1.0), starting_words(Oracle(), split, 6))
    loop.scores()
    return loop


def _ask_documents(loop: Loop, truth: Ints) -> None:
    for _ in range(N_QUERIES):
        node = loop.ask()
        loop.tell(node, int(truth[node]))
    loop.scores()


def _scikit_activeml(X: Floats, truth: Ints) -> float:
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling
    from sklearn.linear_model import LogisticRegression

    y, first = np.full(len(X), np.nan), np.unique(truth, return_index=True)[1]
    y[first] = truth[first]
    classifier = SklearnClassifier(LogisticRegression(), classes=[0, 1])
    strategy = UncertaintySampling(random_state=0)

    def run() -> None:
        for _ in range(N_QUERIES):
            picked = strategy.query(X, y, clf=classifier)
            y[picked] = truth[picked]

    seconds = timed(run)[1]
    require(np.isfinite(y).sum() == N_QUERIES + 2, "the reference labels a new row each time")
    return seconds


def _solve_afresh(X: Matrix, nodes: Ints, codes: Ints) -> Floats:
    """Solve (μ L̃ᵖ + C) f = C t, with C = 1/l on the labelled nodes and f orthogonal to √degree."""
    W = sparse.block_array([[None, X], [X.T, None]], format="csr")
    root = np.sqrt(W.sum(axis=1))
    scaling = sparse.diags_array(1 / np.where(root > 0, root, 1))
    L, null = sparse.eye_array(len(root)) - scaling @ W @ scaling, root / np.linalg.norm(root)
    is_document = nodes < X.shape[0]
    C, t = np.zeros((2, len(root)))
    C[nodes] = 1 / np.where(is_document, is_document.sum(), (~is_document).sum())
    t[nodes] = 2 * codes - 1

    def centred(f: Floats) -> Floats:
        return f - null * (null @ f)

    def product(f: Floats) -> Floats:
        smooth = f
        for _ in range(P):
            smooth = L @ smooth
        return centred(MU * smooth + C * f)

    return cg(LinearOperator(L.shape, product, dtype=np.float64), centred(C * t), rtol=1e-8)[0]


def _thread_rows() -> Iterator[Row]:
    corpus, n_threads = alviz.load_corpus("reviews"), os.cpu_count()
    for model in ("grads", "probit"):
        times: dict[int | None, list[float]] = {n_threads: [], 1: []}
        for seed in range(N_SIMULATIONS):
            for limit, spent in times.items():
                started = time.perf_counter()
                with threadpool_limits(limit):
                    alviz.simulate_dual(corpus, model=model, random_state=seed)
                spent.append(time.perf_counter() - started)
        yield Row(
            f'`simulate_dual(model="{model}")` with a BLAS thread for each core',
            statistics.median(times[n_threads]), reference="with one thread",
            theirs=statistics.median(times[1]), target=within(1.2),
            method=f"Built-in reviews, set-up included; medians of {N_SIMULATIONS} in elapsed "
            "time, taking turns. A thread for each core is what users get by default.",
        )  # fmt: skip


def _semantic_rows() -> Iterator[Row]:
    for name, n_classes in (("reviews-all", 2), ("banking", 20), ("banking", 77)):
        (seconds, reference, peak), _ = in_child(_answer_by_meaning, name, n_classes)
        yield Row(
            f"SemanticGRADS on 20,000 texts in {n_classes} classes: an answer after 1,000", seconds,
            reference="ProbitGRADS", theirs=reference, target=under(0.1),
            method=f"`tell` and `ask` in the loop: the median of {N_ANSWERS}. The texts are from "
            f"{name}; a question to the bank is joined to another of its class to make enough.",
        )  # fmt: skip
        yield Row(
            "the same: peak memory", peak, unit="bytes", target=under(8e8, "bytes"),
            method="The whole process, with the encoder.",
        )  # fmt: skip


def _answer_by_meaning(name: str, n_classes: int) -> tuple[float, float, float]:
    corpus, rng = alviz.load_corpus(name), np.random.default_rng(0)
    members = [np.flatnonzero(corpus.y == label) for label in np.unique(corpus.y)[:n_classes]]
    if name == "banking":
        drawn = [rng.choice(members[row % n_classes], 2) for row in range(20_000)]
    else:
        drawn = rng.permutation(len(corpus))[:20_000, None]
    texts = [" ".join(corpus.texts[row] for row in rows) for rows in drawn]
    corpus = alviz.Corpus(texts, [corpus.y[rows[0]] for rows in drawn])
    split, medians = Split.of(corpus, test_size=100, max_words=5000, random_state=0), []
    truth = split.truth[split.train_rows].tolist() + split.gain[1].tolist()
    words = (split.n_documents + split.words_by_gain[:100]).tolist()
    for model in (SemanticGRADS(), ProbitGRADS()):
        loop = Loop(split, model, Policy(interleave=0.9, word_scheme="turns"), {}, skip_copies=True)
        loop.answers = [(node, truth[node]) for node in [*words, *range(900)]]
        node, times = loop.ask(), []
        for _ in range(N_ANSWERS):
            loop.tell(node, truth[node])
            node, seconds = timed(loop.ask)
            times.append(seconds)
        medians.append((statistics.median(times), peak_memory()))
    return medians[0][0], medians[1][0], medians[0][1]


def _scale_rows() -> Iterator[Row]:
    reviews = alviz.load_corpus("reviews-all")
    for model in (alviz.GRADS(p=2), ProbitGRADS()):
        yield from _rows_at_scale(reviews, model)


def _rows_at_scale(reviews: alviz.Corpus, model: object) -> Iterator[Row]:
    (full, peak), (tenth, _) = (
        in_child(_label, model, reviews.texts[:n], reviews.y[:n], n * 6 // 5)
        for n in (25_000, 2_500)
    )
    yield Row(
        f"{model} on 25,000 reviews × 30,000 words: peak memory", peak, unit="bytes",
        target=under(1e9, "bytes"),
        method="The whole process, imports and texts included, over all the work in the rows "
        "below, in a labelling session. GRADS takes the sparse path.",
    )  # fmt: skip
    measures = {
        "memory": ("memory above the imports and texts", None, "The rise in the peak."),
        "set-up": ("set-up", None, "From raw texts to the first question, with 6 starting words."),
        "answer": (
            "an answer", under(0.5),
            f"`tell` and `ask`: the slowest of {N_ANSWERS} labels, words and documents in turn.",
        ),
        "first": (
            "the first word by variance", None,
            "Estimates the kernel's diagonal from the leading singular vectors.",
        ),
        "further": ("each further word by variance", None, f"Median of {N_ANSWERS}."),
    }  # fmt: skip
    for key, (work, target, method) in measures.items():
        yield Row(
            f"the same: {work}", full[key], unit="bytes" if key == "memory" else "s",
            reference="2,500 × 3,000", theirs=tenth[key], target=target, method=method,
        )  # fmt: skip


def _label(model: object, texts: tuple[str, ...], y: np.ndarray, n_words: int) -> dict[str, float]:
    corpus = alviz.Corpus(texts, y)
    truth, before = dict(zip(texts, y, strict=True)), peak_memory()

    def set_up() -> LabelingSession:
        options = {"max_words": n_words, "test_size": 0, "n_starting_words": 6}
        session = open_session(
            LabelingSession, corpus, {"model": model, "word_scheme": "certainty", **options}
        )
        session.ask()
        return session

    session, set_up_seconds = timed(set_up)
    split = session.learner.split
    training = split.view("tfidf").training
    require(training.X.shape == (len(texts), n_words), "every text and word is in the graph")
    if isinstance(model, alviz.GRADS):
        require(not kernel_of(model, training).dense, "both sizes take the sparse path")

    answers, query = [], session.ask(kind="word")
    for kind in ("document", "word") * (N_ANSWERS // 2):
        if query.kind == "word":
            label = session.classes[split.gain[1][split.columns[query.text]]]
        else:
            label = truth[query.text]
        query, seconds = timed(lambda: (session.tell(query, label), session.ask(kind=kind))[1])  # noqa: B023
        answers.append(seconds)

    loop, picks = Loop(split, model, Policy(interleave=0.0, word_scheme="variance"), {}), []
    for _ in range(1 + N_ANSWERS):
        node, seconds = timed(loop.ask)
        loop.tell(node, -1)
        picks.append(seconds)
    require(len(dict(loop.answers)) == len(picks), "variance sampling never repeats a word")
    return {
        "memory": peak_memory() - before,
        "set-up": set_up_seconds,
        "answer": max(answers),
        "first": picks[0],
        "further": statistics.median(picks[1:]),
    }
