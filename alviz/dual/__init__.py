"""Active dual supervision: learning from labelled words and documents (Sindhwani et al. 2009)."""

from alviz.dual import _old_pickles  # noqa: F401
from alviz.dual._asking.answers import Answer, Query
from alviz.dual._grads import GRADS
from alviz.dual._probit import ProbitGRADS
from alviz.dual._rivals.gefl import GEFL
from alviz.dual._rivals.least_squares import DocumentRLS
from alviz.dual._rivals.naive_bayes import DualistNB, PoolingMultinomials
from alviz.dual._run import DualRun
from alviz.dual._simulation.oracle import Oracle
from alviz.dual._simulation.simulate import simulate_dual

__all__ = [
    "GEFL",
    "GRADS",
    "Answer",
    "DocumentRLS",
    "DualRun",
    "DualistNB",
    "Oracle",
    "PoolingMultinomials",
    "ProbitGRADS",
    "Query",
    "simulate_dual",
]
