"""Repeated runs, significance tests and the papers' studies."""

from alviz.experiments._compare import compare_strategies
from alviz.experiments._statistics import learning_curves, significance_table

__all__ = ["compare_strategies", "learning_curves", "significance_table"]
