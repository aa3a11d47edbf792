"""Batch strategies behind one interface, and adapters to other libraries."""

from alviz.strategies._badge import BADGE
from alviz.strategies._bald import BALD
from alviz.strategies._base import Strategy
from alviz.strategies._committee import Committee
from alviz.strategies._density import Density
from alviz.strategies._design import Design
from alviz.strategies._discriminative import Discriminative
from alviz.strategies._expected_error import ExpectedError
from alviz.strategies._export import to_modal, to_skactiveml
from alviz.strategies._find import Find
from alviz.strategies._fisher import Fisher
from alviz.strategies._k_center import KCenter
from alviz.strategies._k_means import KMeans
from alviz.strategies._k_means_margin import KMeansMargin
from alviz.strategies._matrix import Matrix
from alviz.strategies._matrix_margin import MatrixMargin
from alviz.strategies._random import Random
from alviz.strategies._resolve import as_strategy
from alviz.strategies._svmd import SvmD
from alviz.strategies._uncertainty import Uncertainty

__all__ = [
    "BADGE",
    "BALD",
    "Committee",
    "Density",
    "Design",
    "Discriminative",
    "ExpectedError",
    "Find",
    "Fisher",
    "KCenter",
    "KMeans",
    "KMeansMargin",
    "Matrix",
    "MatrixMargin",
    "Random",
    "Strategy",
    "SvmD",
    "Uncertainty",
    "as_strategy",
    "to_modal",
    "to_skactiveml",
]
