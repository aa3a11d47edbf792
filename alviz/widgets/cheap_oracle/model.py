"""What a small model learns when one budget is shared between a person and a cheap oracle."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.metrics.pairwise import rbf_kernel

from alviz._checks import Floats, Ints

BUDGET = 20  # a person's label costs 1
SHARES = tuple(tenths / 10 for tenths in range(11))  # of the budget, spent on the person
PRICES = (0.05, 0.1, 0.2, 0.5, 1.0)  # of a label from the cheap oracle
ERROR_RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
N_POOL = 400  # as many as the budget buys at the lowest price; the other texts are for testing
N_SPLITS = 10
_NOISE = 0.1  # as in the playground's Gaussian process


def simulate_split(questions: pd.DataFrame, embeddings: Floats, seed: int) -> pd.DataFrame:
    """Return the test accuracy for each oracle, price and share, on one random split.

    Only the oracle "random" has an error rate. Texts are labelled in a random order.
    """
    truth, kinds = pd.factorize(questions["kind"], sort=True)
    recorded = kinds.get_indexer(pd.Index(questions["model label"]))
    confidence = questions["confidence"].to_numpy()
    rng = np.random.default_rng(seed)
    pool, test = np.split(rng.permutation(len(truth)), [N_POOL])
    lots, shifts = rng.random(len(truth)), rng.integers(1, len(kinds), len(truth))
    noisy = {rate: (truth + shifts * (lots < rate)) % len(kinds) for rate in ERROR_RATES}
    kernel = rbf_kernel(embeddings, gamma=1)

    def accuracies(rows: Ints, by_person: Ints, answers: list[Ints]) -> list[float]:
        """Train on the rows, once for each oracle's answers. One solve serves them all."""
        covariance = kernel[np.ix_(rows, rows)] + _NOISE * np.eye(len(rows))
        labels = np.where(np.isin(rows, by_person), truth[rows], np.array(answers)[:, rows])
        targets = np.hstack(list(np.eye(len(kinds))[labels]))
        scores = kernel[np.ix_(test, rows)] @ linalg.solve(covariance, targets, assume_a="pos")
        guesses = scores.reshape(len(test), len(answers), -1).argmax(axis=2)
        return list((truth[test] == guesses.T).mean(axis=1))

    records = []
    oracles = [*(("random", rate) for rate in ERROR_RATES), ("recorded", np.nan)]
    for price, share in product(PRICES, SHARES):
        n_person = round(share * BUDGET)
        n_cheap = round((BUDGET - n_person) / price)
        rows = pool[: n_cheap + n_person]
        found = accuracies(rows, rows[n_cheap:], [*noisy.values(), recorded])
        # A person who has checked every cheap label goes on to new texts.
        rows = pool[: max(n_cheap, n_person)]
        doubted = rows[np.argsort(confidence[rows], kind="stable")[:n_person]]
        found += accuracies(rows, doubted, [recorded])
        records += [
            (*oracle, price, share, n_person, n_cheap, seed, accuracy)
            for oracle, accuracy in zip([*oracles, ("checked", np.nan)], found, strict=True)
        ]
    names = ["oracle", "error_rate", "price", "share", "n_person", "n_cheap", "split", "accuracy"]
    return pd.DataFrame(records, columns=names)
