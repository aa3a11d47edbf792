"""Guo (2010): choose a batch by maximising Gaussian-process mutual information."""

from alviz.partition._select import select_batch
from alviz.partition._trace import Batch

__all__ = ["Batch", "select_batch"]
