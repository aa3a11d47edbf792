"""The speed of `select_batch` where Σ is formed."""

import importlib.util
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import linear_sum_assignment

from alviz import Batch, load_table, select_batch
from alviz._checks import Floats, Ints
from alviz.datasets._named.catalogue import PAPER_TABLES, is_available
from alviz.partition import _select_next
from alviz.partition._kernels import covariance
from alviz.partition._trace import problem_of
from alviz.strategies import Matrix
from benchmarks._harness import Row, at_least, compare, faster, timed, within

NOISE = 0.01
NO_DATA = "Needs the papers' tables: set ALVIZ_DATA, or download them with `alviz.load_table`."


def rows() -> Iterator[Row]:
    """Yield the measurements."""
    K = covariance(np.random.default_rng(0).normal(size=(3000, 20)), noise=0)
    yield _against_the_floor(K)
    yield _against_submodlib(K)
    yield from _rounds()
    yield from _paper()
    yield _exact()


def _select(K: Floats) -> Batch:
    return select_batch(K, 20, kernel="precomputed", noise=NOISE)


def _against_the_floor(K: Floats) -> Row:
    sigma = K + NOISE * np.eye(len(K))

    def floor() -> Floats:
        factor = lapack.dpotrf(sigma.T, lower=True)[0]
        return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]

    def agree(batch: Batch, inverse_factor: Floats) -> bool:
        Q = batch.indices
        blocks = sigma[np.ix_(Q, Q)], inverse_factor[:, Q].T @ inverse_factor[:, Q]
        log_det_sigma = -2 * np.log(inverse_factor.diagonal()).sum()
        return abs(log_det_sigma + np.linalg.slogdet(blocks)[1].sum() - batch.objective) < 1e-6

    ours, theirs = compare(partial(_select, K), floor, agree=agree, repeats=5)
    return Row(
        "`select_batch`, b = 20 of 3,000, precomputed kernel", ours,
        reference="Cholesky and triangular inverse", theirs=theirs, target=within(1.5),
        method="`swap`, input checks included, on the Gaussian kernel of 20-D normal points, "
        "against LAPACK's `dpotrf` and `dtrtri`, whose result must give the same f; median of 5.",
    )  # fmt: skip


def _against_submodlib(K: Floats) -> Row:
    work = "the same"
    if not importlib.util.find_spec("submodlib"):
        return Row(work, None, reference="submodlib", method="Needs the `bench` extra, on Linux.")
    from submodlib import LogDeterminantFunction

    def lazy_greedy() -> list[tuple[int, float]]:
        function = LogDeterminantFunction(len(K), "dense", NOISE, sijs=K)
        return function.maximize(20, optimizer="LazyGreedy", show_progress=False)

    def agree(batch: Batch, picks: list[tuple[int, float]]) -> bool:
        Q, gains = zip(*picks, strict=True)
        log_det = np.linalg.slogdet(problem_of(batch).sigma[np.ix_(Q, Q)])[1]
        return (
            abs(log_det - sum(gains)) < 1e-3 and problem_of(batch).objective(Q) <= batch.objective
        )

    ours, theirs = compare(partial(_select, K), lazy_greedy, agree=agree)
    return Row(
        work, ours, reference="submodlib's lazy greedy", theirs=theirs,
        method="submodlib, set-up included, maximises only ln|Σ_QQ|, which needs no inverse. Its "
        "value must match our Σ, and its batch's f must not exceed ours; median of 3.",
    )  # fmt: skip


def _eleven_rounds(n: int, choose: Callable[[Floats], Ints]) -> list[list[int]]:
    _select_next.forget()
    y = np.full(n, np.nan)
    y[:2] = 0, 1
    batches = []
    for _ in range(11):
        batches.append(choose(y).tolist())
        y[batches[-1]] = 0
    return batches


def _rounds() -> Iterator[Row]:
    work = "11 rounds of b = 10 on german"
    if not is_available("german"):
        yield Row(work, None, target=faster(4), method=NO_DATA)
        return
    X = load_table("german").X

    def race(data: Floats, kernel: str) -> tuple[float, float]:
        def update(y: Floats) -> Ints:
            return Matrix(kernel=kernel).query(data, y, batch_size=10)

        def afresh(y: Floats) -> Ints:
            return select_batch(data, 10, labeled=~np.isnan(y), kernel=kernel).indices

        runs = (partial(_eleven_rounds, len(X), choose) for choose in (update, afresh))
        return compare(*runs, agree=list.__eq__, repeats=5)

    ours, theirs = race(X, "rbf")
    yield Row(
        work, ours, reference="factorising afresh each round", theirs=theirs, target=faster(4),
        method="All 1,000 rows, 2 labelled at the start: `Matrix().query`, first factorisation "
        "included, against `select_batch` each round; the batches must be equal; median of 5.",
    )  # fmt: skip
    ours, theirs = race(covariance(X, noise=0), "precomputed")
    yield Row(
        "the same, from a precomputed kernel", ours, reference="the same", theirs=theirs,
        method="As above, but the reference is spared computing the kernel again.",
    )  # fmt: skip


def _paper() -> Iterator[Row]:
    X = np.random.default_rng(0).permutation(load_table("breast-cancer").X)[:302]
    run = partial(select_batch, X, 10, labeled=[0, 1], method="paper", random_state=0)
    select_batch(X[:5], 2, method="paper", lp="cvxpy")  # so that its import is not timed

    def agree(ours: Batch, theirs: Batch) -> bool:
        same_path = np.allclose(ours.trace.objectives, theirs.trace.objectives)
        return same_path and set(ours.indices) == set(theirs.indices)

    ours, theirs = compare(run, partial(run, lp="cvxpy"), agree=agree)
    yield Row(
        "`paper`, u = 300, b = 10", ours,
        reference="the same loop with cvxpy's linear programme", theirs=theirs, target=faster(100),
        method="The whole call on 302 rows of breast-cancer, against `lp=\"cvxpy\"` (HiGHS); every "
        "iteration's objective and the batch must be equal; median of 3.",
    )  # fmt: skip

    trace = run().trace
    states = [(trace.matrix(k), trace.gradient(k)) for k in range(len(trace.iterations))]

    def library_calls() -> None:
        for M, G in states:
            lapack.dgetri(*lapack.dgetrf(M.T)[:2], lwork=64 * len(M))
            linear_sum_assignment(G, maximize=True)

    yield Row(
        "the same", ours, reference="its inverses and assignments alone",
        theirs=timed(library_calls, 9)[1],
        method=f"One inverse of M and one assignment for each of its {len(states)} iterations; "
        "median of 9.",
    )  # fmt: skip


def _exact() -> Row:
    work = "`exact`, u = 200, b = 10: UCI sets, of 7, proven within 5 s"
    if not all(map(is_available, PAPER_TABLES)):
        return Row(work, None, target=at_least(5), method=NO_DATA)
    proven, outcomes = 0, []
    for name in PAPER_TABLES:
        X = np.random.default_rng(0).permutation(load_table(name).X)[:202]
        run = partial(select_batch, X, 10, labeled=[0, 1], method="exact", time_limit=5)
        batch, seconds = timed(run)
        proven += batch.proven and seconds <= 5
        outcomes.append(f"{name} {seconds:.2f} s" + f" (gap {batch.gap:.3f})" * (not batch.proven))
    return Row(
        work, proven, target=at_least(5), unit="",
        method="One sample of 202 rows (hepatitis has only 155), 2 of them labelled: "
        f"{', '.join(outcomes)}.",
    )  # fmt: skip
