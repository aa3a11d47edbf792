"""What a strategy works on: the checked pool, and the batch that it fills."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alviz._checks import Bools, Floats, Ints, Matrix, check_matrix, check_positions
from alviz._labels import UNLABELED, encode, find_classes, label_array
from alviz.partition._kernels import copy_groups
from alviz.strategies._learner import bootstrap

TIE = 1e-9  # utilities this close, relative to their size, differ only by rounding


class Lots:
    """How strategies draw lots. The playground has a subclass whose draws a page can repeat."""

    def is_tied(self, utilities: Floats, best: float) -> Bools:
        """Tell which utilities are as good as the best."""
        return np.isclose(utilities, best, rtol=TIE, atol=0)

    def for_ties(self, pool: "Pool") -> Floats:
        """Return a number for each candidate. Of tied ones, the highest wins."""
        return pool.rng.spawn(1)[0].random(len(pool.candidates))

    def for_rows(self, pool: "Pool") -> Iterator[Floats]:
        """Yield, again and again, a uniform number for each row."""
        while True:
            yield pool.rng.random(len(pool.codes))

    def resamples(self, pool: "Pool", members: list[np.random.Generator]) -> list[Ints]:
        """Return each member's bootstrap sample, as positions among the labelled rows."""
        return [bootstrap(pool.labels, rng) for rng in members]


@dataclass(frozen=True)
class Pool:
    """The checked arguments of one query."""

    X: Any  # dense or CSR, (n, d)
    codes: Ints  # each row's position in classes, or UNLABELED
    classes: NDArray[Any]
    candidates: Ints  # sorted rows of X
    rng: np.random.Generator
    lots: Lots = field(default_factory=Lots)

    @property
    def labeled(self) -> Ints:
        return np.flatnonzero(self.codes != UNLABELED)

    @property
    def unlabeled(self) -> Ints:
        return np.flatnonzero(self.codes == UNLABELED)

    @property
    def labels(self) -> NDArray[Any]:
        """The user's labels of the labelled rows."""
        return self.classes[self.codes[self.labeled]]

    def fresh_candidates(self) -> Ints:
        """Return the candidates less the copies of a labelled row or of an earlier candidate."""
        groups = copy_groups(self.X)
        if np.array_equal(groups, np.arange(len(groups))):
            return self.candidates
        rows = self.candidates[~np.isin(groups[self.candidates], groups[self.labeled])]
        return np.sort(rows[np.unique(groups[rows], return_index=True)[1]])

    @property
    def y(self) -> NDArray[Any]:
        """The user's labels of all rows; a gap is NaN among numbers, and otherwise None."""
        y = np.full(len(self.codes), np.nan if self.classes.dtype.kind in "iuf" else None)
        y[self.labeled] = self.labels
        return y


@dataclass(frozen=True)
class Utility:
    """What a label is worth, as a function of rows that need not be in the pool."""

    of: Callable[[Matrix], Floats]
    members: tuple[Any, ...] = ()  # the fitted committee, if there is one
    most_rows: int | None = None  # how many rows it can score in good time; None for any number


class Picks:
    """A batch being filled. Positions and utilities run over the pool's candidates."""

    def __init__(self, pool: Pool, size: int, *, keep_utilities: bool) -> None:
        self.size = size
        self.keeps_utilities = keep_utilities
        self._candidates = pool.candidates
        self.positions: list[int] = []
        self.utilities: list[Floats] = []
        self.reason = ""  # set when the strategy's usual reason does not describe this batch
        self.notes: list[str] = []  # what the user should be warned of
        self.utility: Utility | None = None  # left by a strategy that can score any row
        self.is_open = np.ones(len(pool.candidates), dtype=bool)
        # Ties go by lot: files are often sorted by class, so "the first" would be a biased choice.
        self._lots, self._is_tied = pool.lots.for_ties(pool), pool.lots.is_tied

    @property
    def is_full(self) -> bool:
        return len(self.positions) == self.size

    def restrict_to(self, positions: Ints) -> None:
        """Rule out all the other candidates."""
        self.is_open &= np.isin(np.arange(len(self.is_open)), positions)

    def take(self, position: int, utilities: Floats) -> None:
        """Add a candidate, with the utilities that it was chosen by."""
        if self.keeps_utilities:
            self.utilities.append(np.where(self.is_open, utilities, np.nan))
        self.positions.append(position)
        self.is_open[position] = False

    def take_best(self, utilities: Floats) -> int:
        """Add the open candidate of highest utility, and return its position."""
        best = utilities[self.is_open].max()
        is_tied = self.is_open & self._is_tied(utilities, best)
        position = int(np.argmax(np.where(is_tied, self._lots, -1)))
        self.take(position, utilities)
        return position

    def take_top(self, utilities: Floats) -> None:
        """Fill the batch from utilities that do not depend on the earlier picks."""
        while not self.is_full:
            self.take_best(utilities)

    def take_rows(self, rows: NDArray[Any], name: str, utilities: Floats | None = None) -> None:
        """Fill the batch from the rows of X that someone else's code has ranked.

        Utilities, if any, are of shape (size, n); otherwise a pick has 1 and the others 0.
        """
        remedy = (
            f"Return {self.size} different members of candidates, such as candidates[order], "
            "or a float score for each candidate."
        )
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or len(rows) < self.size:
            shown = np.array2string(rows, threshold=8)
            raise ValueError(f"strategy {name} returned {shown}. {remedy}")
        if (strays := rows[~np.isin(rows, self._candidates)]).size:
            raise ValueError(f"strategy {name} chose row {strays[0]}, not a candidate. {remedy}")
        if len(np.unique(rows)) < len(rows):
            raise ValueError(f"strategy {name} chose a row twice. {remedy}")
        for step, row in enumerate(rows[: self.size]):
            is_row = self._candidates == row
            worth = is_row.astype(float) if utilities is None else utilities[step, self._candidates]
            self.take(int(is_row.argmax()), worth)


def check_pool(
    X: Any, y: Any, candidates: Any, missing_label: Any, rng: np.random.Generator
) -> Pool:
    """Check a query's arguments. Candidates that are new rows go under those of X."""
    X = check_matrix(X)
    n_rows = X.shape[0]
    labels = label_array(y, length=n_rows)
    classes = find_classes(labels, missing_label=missing_label)
    codes = encode(labels, classes, missing_label=missing_label)
    if candidates is None:
        rows: Ints = np.flatnonzero(codes == UNLABELED)
    elif np.ndim(candidates) == 2:
        X = stacked(X, check_matrix(candidates, "candidates"), "candidates", "X")
        rows = np.arange(n_rows, X.shape[0])
        codes = np.concatenate([codes, np.full(len(rows), UNLABELED)])
    else:
        rows = check_positions(candidates, "candidates", n_rows)
        if (labeled := rows[codes[rows] != UNLABELED]).size:
            raise ValueError(
                f"candidates holds row {labeled[0]}, which has a label already. "
                "Leave it out, or set its label to None."
            )
    if sparse.issparse(X):  # scikit-learn's SVMs and trees refuse 64-bit indices
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return Pool(X, codes, classes, rows, rng)


def sample(rows: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Return all the rows, or if there are more than size a sorted random sample."""
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))


def stacked(X: Any, new_rows: Any, new_name: str, name: str) -> Any:
    """Return the new rows under those of X."""
    if new_rows.shape[1] != X.shape[1]:
        raise ValueError(
            f"{new_name} has {new_rows.shape[1]} columns but {name} has {X.shape[1]}. "
            "Give both the same features."
        )
    if sparse.issparse(X) or sparse.issparse(new_rows):
        return sparse.vstack([sparse.csr_array(X), sparse.csr_array(new_rows)], format="csr")
    return np.vstack([X, new_rows])
