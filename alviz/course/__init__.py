"""The checker for the lessons' exercises."""

from alviz.course._check import check

__all__ = ["check"]
