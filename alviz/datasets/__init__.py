"""Named data sets, users' files, and text as a matrix."""

from alviz.datasets._corpus import Corpus
from alviz.datasets._load_corpus import load_corpus
from alviz.datasets._load_table import load_table
from alviz.datasets._table import Table

__all__ = ["Corpus", "Table", "load_corpus", "load_table"]
