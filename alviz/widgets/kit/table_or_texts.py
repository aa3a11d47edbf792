"""What the widgets share that take a table or texts alike, and work on a sample of the rows."""

from collections.abc import Sequence
from typing import Any, ClassVar

from alviz._checks import Ints, Matrix
from alviz.datasets._corpus import Corpus
from alviz.datasets._fitting import FittedFeatures
from alviz.datasets._load_data import load_data
from alviz.datasets._load_table import load_table
from alviz.datasets._named import catalogue
from alviz.datasets._table import Table
from alviz.widgets.kit.data import DataWidget
from alviz.widgets.kit.settings import Setting


class TableOrTextsWidget(DataWidget):
    """A widget whose data is a `Table` or a `Corpus`."""

    _offered: ClassVar[Sequence[str]] = (*catalogue.TABLES, "reviews")
    _toy_size: ClassVar[int]

    n_points: Setting[Any]

    def _n_toy_rows(self) -> int:
        """Return how many rows to draw of a made-up table, such as "moons"."""
        return int(self.n_points or self._toy_size)

    def _load(self, source: Any, **options: Any) -> Table | Corpus:
        if isinstance(source, tuple) and len(source) == 2:
            return load_table(source[0], label=source[1], scale=False)
        if isinstance(source, str) and source in catalogue.TOY_TABLES:
            return load_table(source, n_samples=self._n_toy_rows())
        return load_data(source, **options)[0]


def sample_features(source: Table | Corpus, rows: Ints, train: Ints) -> Matrix:
    """Return X for some rows, with scaling or vocabulary fitted on ``rows[train]``."""
    return FittedFeatures(source, rows[train], read_once=False).matrix(rows)
