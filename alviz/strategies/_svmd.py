"""Near an SVM's boundary, at diverse angles."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from alviz._checks import check_number
from alviz.partition._kernels import dense
from alviz.strategies._base import Strategy
from alviz.strategies._pool import Picks, Pool
from alviz.strategies._scoring import fell_back


@dataclass(kw_only=True, eq=False, repr=False)
class SvmD(Strategy):
    """A reconstruction of Brinker (2003), "svmD" in Guo (2010). Two classes only.

    Each pick minimises λ|g(xᵢ)| + (1 − λ) maxⱼ |cos(xᵢ, xⱼ)|, where g is a linear SVM's decision
    value and j runs over the batch so far. The utility is the negative of that.

    Parameters
    ----------
    trade_off : float
        λ: 1 looks only at the boundary, 0 only at the angles.
    C : float
        The SVM's inverse regularisation.
    missing_label, random_state
        See `Strategy`.
    """

    _two_classes_only = True
    _scores_rows_alone = True
    _name = "svmD"
    _reason = "This row is near the boundary between the classes, and unlike the rest of its batch."

    trade_off: float = 0.5
    C: float = 1.0

    def _check_settings(self) -> None:
        check_number(self.trade_off, "trade_off", high=1)
        check_number(self.C, "C", strict=True)

    def _select(self, pool: Pool, picks: Picks) -> None:
        if fell_back(self, pool, picks):
            return
        codes = pool.codes[pool.labeled]
        # The solver stops a little short, on a side that would depend on the classes' names.
        svm = SVC(kernel="linear", C=self.C).fit(pool.X[pool.labeled], codes == codes[0])
        rows = pool.X[pool.candidates]
        distance = np.abs(rows @ dense(svm.coef_)[0] + svm.intercept_[0])
        unit = normalize(rows)
        cosine = np.zeros_like(distance)
        while not picks.is_full:
            pick = picks.take_best(-self.trade_off * distance - (1 - self.trade_off) * cosine)
            cosine = np.maximum(cosine, np.abs(unit @ dense(unit[[pick]])[0]))
