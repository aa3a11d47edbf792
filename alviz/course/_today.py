"""What the lessons of class 4 use beside the widgets. It needs what ``alviz fetch`` downloads."""

from collections.abc import Iterable

import numpy as np

from alviz._checks import Floats
from alviz._steps import finish
from alviz.datasets._embeddings import find_encoder
from alviz.strategies._gaussian_process import GaussianProcess
from alviz.widgets.cheap_oracle.recording import bank_questions
from alviz.widgets.cheap_oracle.widget import CheapOracle

__all__ = ["CheapOracle", "GaussianProcess", "bank_questions", "embed"]


def embed(texts: Iterable[str]) -> Floats:
    """Return each text's embedding by the default sentence encoder, as a row of length 1."""
    return np.asarray(finish(find_encoder().embedding(list(texts))), dtype=float)
