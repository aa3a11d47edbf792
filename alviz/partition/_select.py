"""`select_batch`: check the request, choose the dense or the large-pool path, run a solver."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from alviz._checks import (
    Ints,
    Matrix,
    Seed,
    check_choice,
    check_int,
    check_matrix,
    check_number,
    check_positions,
    check_rng,
    frozen,
)
from alviz._limits import fits_in_memory, require_memory
from alviz._steps import Steps, finish
from alviz.partition._kernels import (
    MEDIAN_SAMPLE,
    KernelChoice,
    KernelSettings,
    check_kernel,
    covariance,
    is_precomputed,
)
from alviz.partition._large_pool import Covariance, Effort, LargeSearch
from alviz.partition._problem import Problem, check_candidates
from alviz.partition._solve import METHODS, check_options, solve
from alviz.partition._trace import Batch, Move, SearchTrace

MAX_DENSE_ROWS = 6000  # about where factorising Σ becomes the slower path
_BAR_DELAY = 1.0
_SCALABLE = ("greedy", "swap")
_USE_SWAP = "Use method='swap', which has a path for large pools, or a sample of the rows."


def select_batch(
    X: Any,
    batch_size: int,
    *,
    labeled: ArrayLike | None = None,
    candidates: ArrayLike | None = None,
    method: str = "swap",
    kernel: KernelChoice = "rbf",
    tau: float | None = None,
    noise: float = 0.01,
    approximate: bool | None = None,
    progress: bool = True,
    random_state: Seed = None,
    **options: Any,
) -> Batch:
    """Choose the points whose labels say most about all the others (Guo 2010, equation 6).

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n, d)
        Used as given; `load_table` scales. With ``kernel="precomputed"``, K, of shape (n, n).
    batch_size : int
        b. If there are fewer candidates, all are returned, with a warning.
    labeled : positions or boolean mask, optional
        The rows already labelled.
    candidates : positions or boolean mask, optional
        The unlabelled rows that may be picked. The objective still covers the whole pool.
    method : {"swap", "greedy", "exact", "softmax", "paper"}
        "paper" is Algorithms 1 and 2, and is for study: from the starts offered here its batches
        are often no better than random. "softmax" is the same loop on another relaxation.
    kernel : {"rbf", "linear", "cosine", "precomputed"} or callable
        A callable takes two tables of rows, as scikit-learn's Gaussian-process kernels do.
    tau : float, optional
        τ in exp(−‖x − x'‖² / τ²). By default τ² is the median non-zero squared distance.
    noise : float
        δ in Σ = K + δI.
    approximate : bool, optional
        Whether "greedy" and "swap" take the large-pool path, which judges each point by its
        neighbours, never forms Σ, and so cannot report f. By default they do above 6,000 rows, or
        if Σ would not fit in memory, unless the kernel is precomputed. The result says which.
    progress : bool
        Whether the large-pool path shows a bar once it has run for a second.
    random_state : int or generator, optional
        Seeds the start of "paper". The other methods do not depend on it.
    **options
        For "paper": ``start`` ("random", "near-uniform", "uniform", "gain", "permutation", or a
        doubly stochastic (u, u) matrix whose last b rows are M_b), ``n_starts`` (1; the best
        rounded batch is kept), ``jitter`` (0; the paper's δI on TΣTᵀ and BΣBᵀ) and ``lp``
        ("assignment" or "cvxpy"). For "paper" and "softmax": ``step`` (0.9; the line search's first
        trial), ``armijo`` (0, the paper's rule; the share of the rise promised by the slope that a
        step must deliver), ``max_iter`` (60) and ``rounding`` ("greedy", Algorithm 2, or
        "assignment"). For "exact": ``time_limit`` (10 seconds).

    Returns
    -------
    Batch
    """
    X = check_matrix(X)
    batch_size = check_int(batch_size, "batch_size", low=1)
    settings = check_options(method, options)
    rng = check_rng(random_state)
    check_kernel(kernel, tau)
    noise = check_number(noise, "noise")
    check_choice(progress, "progress", (True, False))
    n = X.shape[0]
    known = check_positions(labeled, "labeled", n)
    rows = check_candidates(candidates, np.setdiff1d(np.arange(n), known), n)
    is_large = takes_large_path(n, method, kernel, approximate)
    _warn_if_short(len(rows), batch_size)

    if is_large:
        search = search_large(X, batch_size, known, rows, method, (kernel, tau, noise), progress)
        moves = finish(search)
        trace = SearchTrace(frozen(rows), tuple(moves))
        return Batch(moves[-1].indices, np.nan, np.nan, method, None, trace, None, X.copy(), True)
    problem = Problem(covariance(X, kernel, tau, noise), labeled, candidates)
    features = None if is_precomputed(kernel) else X.copy()
    return finish(solve(problem, batch_size, method, settings, rng, features))


def takes_large_path(n: int, method: str, kernel: KernelChoice, approximate: bool | None) -> bool:
    """Choose the path, or refuse at once if neither can do the work."""
    approximate = check_choice(approximate, "approximate", (None, True, False))
    dense_bytes = 8 * METHODS[method][1] * n**2
    what = f"select_batch with method={method!r} on {n:,} rows"
    if method in _SCALABLE and not is_precomputed(kernel):
        if approximate is None:
            return n > MAX_DENSE_ROWS or not fits_in_memory(dense_bytes)
        if not approximate:
            require_memory(dense_bytes, what, "Leave out approximate=False.")
        return approximate
    if approximate:
        raise ValueError(
            "approximate=True needs method='swap' or 'greedy', and features: X cannot be a "
            "precomputed kernel. Give the kernel as a callable, or leave approximate out."
        )
    if method not in _SCALABLE and n > MAX_DENSE_ROWS:
        raise ValueError(
            f"method={method!r} takes at most {MAX_DENSE_ROWS:,} rows, since it works on n × n "
            f"matrices at every step, but X has {n:,}. {_USE_SWAP}"
        )
    give_features = "Give features as X and the kernel as a callable, or a sample of the rows."
    require_memory(dense_bytes, what, give_features if method in _SCALABLE else _USE_SWAP)
    return False


def search_large(
    X: Matrix,
    batch_size: int,
    labeled: Ints,
    candidates: Ints,
    method: str,
    kernel_settings: KernelSettings,
    progress: bool,
) -> Steps[list[Move]]:
    """Run the large-pool path on checked arguments. The batch is that of the last move."""
    if batch_size >= len(candidates):
        return [Move(frozen(candidates), np.nan, None)]
    effort = Effort()
    kernel, tau, _ = kernel_settings
    for_tau = 24 * min(X.shape[0], MEDIAN_SAMPLE) ** 2 if kernel == "rbf" and tau is None else 0
    require_memory(
        max(effort.memory(X, len(candidates), len(labeled), batch_size), for_tau),
        f"choosing {batch_size:,} of {len(candidates):,} rows, with {len(labeled):,} labelled,",
        "Use a smaller batch_size, fewer candidates, or a sample of the rows.",
    )
    search = LargeSearch(Covariance(X, *kernel_settings), labeled, candidates, batch_size, effort)
    layout = "Choosing a batch: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=100, bar_format=layout, delay=_BAR_DELAY, disable=not progress) as bar:
        for share in search.steps(exchange=method == "swap"):
            bar.update(round(100 * share) - bar.n)
            yield
    return search.moves


def _warn_if_short(available: int, batch_size: int) -> None:
    if available == 0:
        warnings.warn(
            "No unlabelled point is left to choose, so the batch is empty. To mark a point as "
            "unlabelled, leave it out of labeled (or give it the label None or NaN).",
            stacklevel=3,
        )
    elif available < batch_size:
        warnings.warn(
            f"batch_size is {batch_size} but only {available} points can be chosen; "
            "the batch holds them all.",
            stacklevel=3,
        )
