"""The modules by which stored pipelines name their models."""

import sys

from alviz.dual._rivals import gefl, least_squares, naive_bayes

sys.modules["alviz.dual._bayes"] = naive_bayes
sys.modules["alviz.dual._gefl"] = gefl
sys.modules["alviz.dual._rls"] = least_squares
