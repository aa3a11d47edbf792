"""Keeps the test rows a random sample of the data as rows come and go.

Each row has a *lot*, a random number that follows from its content. A row that arrives is drawn if
its lot is below the rate of the first draw, so the journal need not say which rows it has seen.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from alviz._checks import Bools, Ints
from alviz._labels import is_missing
from alviz.dual._split import Stream
from alviz.labeling._journal import Record
from alviz.labeling._row_identity import Hashes, RowIdentities, mixed, pack, unpack

_N_LOTS = 2**32
_MAX_GROWTH = 2  # of the sample, over its first size


class Sample(NamedTuple):
    """Test rows in a random order. The answers count up to the first arrival that lacks one."""

    rows: Ints
    is_arrival: Bools

    def counted(self, is_answered: Bools) -> Ints:
        """Return the rows that stand for all the data. More would favour the older rows."""
        return np.extract(np.cumsum(self.is_arrival & ~is_answered[self.rows]) == 0, self.rows)


def first_draw(
    settings: Record, hashes: Hashes, identifiers: Hashes | None, is_labeled: Bools
) -> Record:
    """Describe the draw of the test rows, which the settings give by position."""
    rows, lots = _in_order(settings), _lots(hashes, identifiers, settings["seed"])
    takes_labeled = bool(is_labeled[rows].any())
    rate = len(rows) / int(np.count_nonzero(takes_labeled | ~is_labeled))
    drawn, passed = pack(lots[rows]), pack(np.sort(lots[lots < rate * _N_LOTS]))
    return {"rate": rate, "takes_labeled": takes_labeled, "drawn": drawn, "passed": passed}


def present_sample(
    header: Record, now: RowIdentities, positions: Mapping[int, int], used: Collection[int]
) -> Sample:
    """Return the sample of the data as it is now. No row that was used for learning is drawn."""
    settings, draw, size = header["settings"], header.get("draw"), len(now.data)
    first = np.array([positions[n] for n in _in_order(settings) if n in positions], np.intp)
    # Data that has lost no test row and has not grown was only sorted, corrected or trimmed.
    if draw is None or (len(first) == len(settings["test_rows"]) and size <= header["size"]):
        return Sample(first, np.zeros(len(first), bool))
    lots = _lots(now.hashes, now.identifiers, settings["seed"])
    drawn, turns = unpack(draw["drawn"]), lots / _N_LOTS
    turns[np.isin(lots, unpack(draw["passed"]))] = np.inf
    # The first rows were not drawn by their lots, so they are given turns among the arrivals'.
    rng = np.random.default_rng([settings["seed"], Stream.ORDER, 1])
    first_turns = dict(zip(drawn, np.sort(rng.uniform(0, draw["rate"], len(drawn))), strict=True))
    is_first = np.isin(lots, drawn)
    turns[is_first] = [first_turns[lot] for lot in lots[is_first]]
    turns[list(used)] = np.inf
    if not draw["takes_labeled"]:
        turns[np.setdiff1d(np.flatnonzero(has_label(now)), list(positions.values()))] = np.inf
    count = min(np.count_nonzero(turns < draw["rate"]), _MAX_GROWTH * len(drawn))
    rows = np.argsort(turns, kind="stable")[:count]
    return Sample(rows, ~np.isin(rows, first))


def has_label(now: RowIdentities) -> Bools:
    """Tell which rows have a label in the data."""
    return np.zeros(len(now.data), bool) if now.data.y is None else ~is_missing(now.data.y)


def _in_order(settings: Record) -> Ints:
    rng = np.random.default_rng([settings["seed"], Stream.ORDER])
    return rng.permutation(np.array(settings["test_rows"], np.intp))


def _lots(hashes: Hashes, identifiers: Hashes | None, seed: int) -> Hashes:
    """Return each row's lot. Copies get their own, by their identifiers or else their order."""
    has_copy = pd.Series(hashes).duplicated(keep=False).to_numpy()
    names = np.where(has_copy, 0 if identifiers is None else identifiers, 0)
    copies = pd.Series(hashes).groupby([hashes, names]).cumcount().to_numpy()
    return mixed([np.full(len(hashes), seed % _N_LOTS), hashes, names, copies], 32)
