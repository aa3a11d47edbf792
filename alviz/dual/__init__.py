"""Active dual supervision: learning from labelled words and documents (Sindhwani et al. 2009)."""

from alviz.dual._grads import GRADS
from alviz.dual._loop import Answer, Query
from alviz.dual._probit import ProbitGRADS
from alviz.dual._rivals import GEFL, DocumentRLS, DualistNB, PoolingMultinomials
from alviz.dual._run import DualRun
from alviz.dual._semantic import SemanticGRADS
from alviz.dual._simulate import Oracle, simulate_dual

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
    "SemanticGRADS",
    "simulate_dual",
]
