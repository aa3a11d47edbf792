"""How often a significance test gives a verdict on two strategies that are equally good."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from alviz.experiments import compare_strategies, significance_table
from alviz.experiments._guo import published_test
from alviz.strategies import Random
from benchmarks._harness import Row

TABLES = ("wine", "breast-cancer", "moons")
N_STRATEGIES, N_REPEATS, N_DEALS = 12, 10, 10


def _count(results: list[pd.DataFrame], work: str, method: str) -> Row:
    ours, theirs = [], []
    for result in results:
        for place, name in enumerate(result["strategy"].unique()):
            ours += list(significance_table(result, name)["overall"].iloc[place:] != "tie")
            theirs += list(published_test(result, name)["overall"].iloc[place:] != "tie")
    return Row(
        f"{work}: false verdicts in {len(ours):,} pairs, %", 100 * np.mean(ours), unit="",
        reference="Guo's test on all rounds", theirs=100 * np.mean(theirs), method=method,
    )  # fmt: skip


def _dealt_again(result: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    names = np.array([rng.permutation(N_STRATEGIES) for _ in range(N_REPEATS)]).astype(str)
    return result.assign(strategy=names[result["repeat"], result["strategy"].astype(int)])


def rows() -> Iterator[Row]:
    """Test every pair of random strategies, which differ only in their seeds."""
    strategies = {str(seed): Random(random_state=seed) for seed in range(N_STRATEGIES)}
    results = [
        compare_strategies(table, strategies, n_repeats=N_REPEATS, progress=False)
        for table in TABLES
    ]
    yield _count(
        results, "`significance_table` at the 5% level",
        f"All pairs of {N_STRATEGIES} random strategies on {', '.join(TABLES)}; {N_REPEATS} "
        "repeats of 11 rounds. One lucky strategy is in 11 pairs, so this count is rough.",
    )  # fmt: skip
    rng = np.random.default_rng(0)
    yield _count(
        [_dealt_again(result, rng) for result in results * N_DEALS], "The same, dealt again",
        f"Each split's runs are dealt to the names at random, {N_DEALS} times, for more pairs.",
    )  # fmt: skip
