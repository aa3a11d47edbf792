"""Which rows a new session holds out, to test its model on."""

import numpy as np

from alviz._checks import Ints
from alviz._labels import UNLABELED
from alviz.dual._split import choose_test_rows
from alviz.labeling._journal import Record


def held_out_rows(given: Record, truth: Ints, size_in_practice: int | None) -> Ints:
    """Return the test rows. ``size_in_practice`` is None unless the data's labels are hidden."""
    if given.get("test_size") is not None:
        return choose_test_rows(given["test_size"], truth, given["seed"])
    if size_in_practice is not None:
        return choose_test_rows(size_in_practice if len(truth) >= 20 else 0, truth, given["seed"])
    # Set aside now: once questions have picked over the rows, the rest are no longer random.
    unlabeled = np.flatnonzero(truth == UNLABELED)
    if len(unlabeled) < 200:
        return unlabeled[:0]
    size = min(len(unlabeled) // 10, 100)
    return unlabeled[choose_test_rows(size, truth[unlabeled], given["seed"])]
