from ._check import check as check
from ._today import CheapOracle as CheapOracle
from ._today import GaussianProcess as GaussianProcess
from ._today import bank_questions as bank_questions
from ._today import embed as embed
