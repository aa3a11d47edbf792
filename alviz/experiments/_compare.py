"""Strategies side by side on the same splits."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from alviz._checks import check_int
from alviz.experiments._data import LabeledData, Splitter, labeled_data
from alviz.experiments._results_file import describe
from alviz.experiments._rounds import Protocol
from alviz.experiments._runner import run_tasks
from alviz.experiments._statistics import UNNAMED
from alviz.strategies._base import Strategy, check_strategy, title_of
from alviz.strategies._learner import check_fits
from alviz.strategies._resolve import as_strategy


def compare_strategies(
    data: Any,
    strategies: Any = ("matrix", "uncertainty", "random"),
    *,
    learner: Any = None,
    scoring: Any = None,
    test: Any = None,
    labeled: Any = None,
    batch_size: int = 10,
    n_queries: int = 110,
    n_repeats: int = 20,
    start_per_class: int = 1,
    pool_share: float = 2 / 3,
    random_state: int = 0,
    n_jobs: int | None = None,
    results_file: str | os.PathLike[str] | None = None,
    progress: bool = True,
    return_picks: bool = False,
) -> pd.DataFrame:
    """Run each strategy on the same random splits, and test a learner after every batch.

    The defaults are the protocol of Guo (2010, section 4). Strategies never see the test rows,
    and scaling and vocabulary are fitted without them. Rows with no label are left out.

    Parameters
    ----------
    data : name, path, DataFrame, Table, Corpus or a pair (X, y)
        A pair is used as given; other tables go through `alviz.load_table`.
    strategies : list or dict
        Anything that `alviz.strategies.as_strategy` takes. A dict's keys are the names shown.
    learner : scikit-learn classifier, optional
        By default logistic regression. Strategies with no learner of their own use it too.
    scoring : str or callable, optional
        A measure beside accuracy: any of scikit-learn's scorers, such as "f1_macro". Curves, tables
        and plots then use it. Where a named scorer needs a positive class, that is 1, or if no
        class is 1 the rarer of the two.
    test : positions, boolean mask or data, optional
        The test set of every repeat: rows of `data`, or a separate DataFrame, path, Table, Corpus
        or pair (rows, y). The pool is then all the other rows.
    labeled : positions or boolean mask, optional
        The rows of `data` that every repeat starts with, in place of `start_per_class`.
    batch_size : int
        Rows labelled in each round.
    n_queries : int
        Rows labelled in all, unless the pool runs out first.
    n_repeats : int
        The number of splits.
    start_per_class : int
        Rows of each class that are labelled at the start.
    pool_share : float
        The share of the other rows that form the pool; the rest are the test rows.
    random_state : int
        Seeds the splits, and any strategy or learner that has no seed.
    n_jobs : int, optional
        Processes, as in joblib. The results do not depend on it.
    results_file : path, optional
        Finished runs are kept here, and the same call resumes from it, or adds repeats. One
        stored run of each strategy is computed again, and if it differs that strategy starts again.
    progress : bool
        Whether to show a progress bar.
    return_picks : bool
        Whether to add the column picks: a tuple of the positions in `data` that the round labelled.

    Returns
    -------
    DataFrame
        Columns strategy, repeat, round, n_labeled and accuracy. Round 0 is the start. `scoring`
        adds a column of its name, or for a callable "score".
    """
    splitter = Splitter(start_per_class, pool_share)
    protocol = Protocol(learner, batch_size, n_queries, splitter, random_state, scoring)
    table = run_comparison(
        labeled_data(data, test, labeled),
        strategies,
        protocol,
        n_repeats,
        n_jobs=n_jobs,
        results_file=results_file,
        progress=progress,
    )
    # A column of tuples would stop table.groupby(...).mean(), so it must be asked for.
    return table.drop(columns=["seconds"] if return_picks else ["seconds", "picks"])


def run_comparison(
    data: LabeledData, strategies: Any, protocol: Protocol, n_repeats: int, **run_options: Any
) -> pd.DataFrame:
    """Return `compare_strategies`' table, with the CPU seconds of each round's choice."""
    named = named_strategies(strategies, data.classes, protocol.learner)
    protocol.splitter.check(data)
    repeats = range(check_int(n_repeats, "n_repeats", low=1))
    if protocol.learner is not None:
        check_fits(protocol.learner, protocol.split(data, 0).X, data.classes)
    settings = {"strategies": named, **vars(protocol), "test": data.test, "labeled": data.start}
    table = run_tasks(
        partial(_run, data, named, protocol),
        [{"strategy": name, "repeat": repeat} for repeat in repeats for name in named],
        settings={"data": data.checksum} | describe(settings),
        **run_options,
    )
    # A results file need not hold picks: older ones do not.
    stored = table.pop("picks") if "picks" in table else [None] * len(table)
    picks = [tuple(rows) if isinstance(rows, list) else None for rows in stored]
    return table.assign(picks=pd.Series(picks, dtype=object))


def named_strategies(strategies: Any, classes: Any, learner: Any = None) -> dict[str, Strategy]:
    """Return checked strategies by distinct names, from a dict, a list or a single one."""
    if isinstance(strategies, Mapping):
        names, given = [str(name) for name in strategies], list(strategies.values())
    else:
        names = []
        given = list(strategies) if isinstance(strategies, list | tuple) else [strategies]
    if not given:
        raise ValueError("strategies is empty. Give at least one, such as ['matrix', 'random'].")
    found = [as_strategy(strategy, learner=learner) for strategy in given]
    named, uses = {}, Counter[str]()
    for name, strategy in zip(names or [title_of(each) for each in found], found, strict=True):
        check_strategy(strategy, classes)
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name} #{uses[name]}"] = strategy
    return named


def _run(
    data: LabeledData, named: dict[str, Strategy], protocol: Protocol, strategy: str, repeat: int
) -> Iterator[dict[str, Any]]:
    """Yield each round's row of the table, less the strategy and the repeat."""
    measure = protocol.scoring if isinstance(protocol.scoring, str) else UNNAMED
    for each in protocol.rounds(protocol.split(data, repeat), named[strategy], repeat):
        yield {
            "round": each.number,
            "n_labeled": len(each.labeled),
            "accuracy": each.accuracy,
            **({} if each.score is None else {measure: each.score}),
            "seconds": each.seconds,
            "picks": each.picks,
        }
