"""How a comparison is judged: its measure, confidence bands and paired t-tests."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics

from alviz._checks import Floats, check_choice, check_number

KEYS = ["strategy", "repeat", "n_labeled"]

UNNAMED = "score"  # the column of a scorer that was not given by its name
_RANKING = ("decision_function", "predict_proba")
# The named scorers that take the class 1 for the positive one, with make_scorer's arguments.
_NEED_A_POSITIVE_CLASS: dict[str, tuple[Any, dict[str, Any]]] = {
    "f1": (metrics.f1_score, {}),
    "precision": (metrics.precision_score, {}),
    "recall": (metrics.recall_score, {}),
    "jaccard": (metrics.jaccard_score, {}),
    "average_precision": (metrics.average_precision_score, {"response_method": _RANKING}),
    "neg_brier_score": (
        metrics.brier_score_loss,
        {"response_method": "predict_proba", "greater_is_better": False},
    ),
}


def learning_curves(result: pd.DataFrame, *, confidence: float = 0.95) -> pd.DataFrame:
    """Return each strategy's mean test score by number of labels, with Student's t interval.

    Parameters
    ----------
    result : DataFrame
        As `compare_strategies` returns.
    confidence : float
        The level of the interval for the mean over repeats.

    Returns
    -------
    DataFrame
        Columns strategy, n_labeled, accuracy, low and high. If the comparison had a `scoring`, its
        column stands in place of accuracy. One repeat gives no interval (NaN).
    """
    _check_result(result)
    confidence = check_number(confidence, "confidence", high=1, strict=True)
    measure = measure_of(result)
    in_order = result.sort_values("n_labeled", kind="stable")
    groups = in_order.groupby(["strategy", "n_labeled"], sort=False)[measure]
    mean = groups.mean()
    half = groups.sem() * stats.t.ppf((1 + confidence) / 2, groups.count() - 1)
    curves = pd.DataFrame({measure: mean, "low": mean - half, "high": mean + half})
    return curves.loc[list(result["strategy"].unique())].reset_index()


def significance_table(
    result: pd.DataFrame, strategy: str | None = None, *, alpha: float = 0.05
) -> pd.DataFrame:
    """Compare one strategy with each of the others, by paired t-tests over the repeats.

    Parameters
    ----------
    result : DataFrame
        As `compare_strategies` returns, with two or more repeats. It is judged by its `scoring`,
        or else by accuracy.
    strategy : str, optional
        The name of the one to compare; by default the first.
    alpha : float
        The level of the two-sided paired t-tests.

    Returns
    -------
    DataFrame
        One row for each other strategy, indexed by its name. "win%" and "lose%" are the shares
        of rounds, the start aside, at which `strategy` is significantly better and worse.
        "overall" is "win", "tie" or "lose" from one test on each repeat's mean over its rounds,
        which share most of their labels and so are not independent evidence. A tie means that
        no difference was shown, as when every repeat is a copy of the first.
    """
    alpha = check_number(alpha, "alpha", high=1, strict=True)
    strategy, leads = paired_leads(result, strategy)
    rows = {}
    for rival, lead in leads.items():
        by_round = lead.groupby("n_labeled").agg(lambda point: verdict(point.to_numpy(), alpha))
        rows[rival] = [
            100 * np.mean(by_round == "win"),
            100 * np.mean(by_round == "lose"),
            verdict(lead.groupby("repeat").mean().to_numpy(), alpha),
        ]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["win%", "lose%", "overall"])
    return table.rename_axis(f"{strategy} vs")


def paired_leads(
    result: pd.DataFrame, strategy: str | None
) -> tuple[str, dict[str, "pd.Series[float]"]]:
    """Return a strategy's name, and its lead over each rival by n_labeled and repeat."""
    _check_result(result)
    names = list(result["strategy"].unique())
    if strategy is None:
        strategy = names[0]
    elif strategy not in names:
        strategy = {str(name).lower(): name for name in names}.get(str(strategy).lower(), strategy)
    name: str = check_choice(strategy, "strategy", names)
    scores = result[result["round"] > 0].pivot(
        index=["n_labeled", "repeat"], columns="strategy", values=measure_of(result)
    )
    leads = {}
    for rival in (other for other in names if other != name):
        pairs = scores.reindex(columns=[name, rival]).dropna()
        if pairs.index.get_level_values("repeat").nunique() < 2:
            raise ValueError(
                f"result has fewer than two repeats of both {name} and {rival}, and a t-test "
                "needs two. Raise n_repeats."
            )
        # With fixed rows and no random draws, the repeats are copies of one observation.
        if (pairs.groupby("n_labeled").nunique() == 1).all(axis=None):
            pairs = pairs.groupby("n_labeled").head(1)
        leads[rival] = pairs[name] - pairs[rival]
    return name, leads


def verdict(differences: Floats, alpha: float = 0.05) -> str:
    """Return "win", "tie" or "lose" from a two-sided t-test on paired differences."""
    n, mean = len(differences), differences.mean()
    if n < 2:
        return "tie"
    # Compared without dividing, so that identical results are a tie and not 0/0.
    threshold = stats.t.ppf(1 - alpha / 2, n - 1) * differences.std(ddof=1) / np.sqrt(n)
    return "tie" if abs(mean) <= threshold + 1e-12 else "win" if mean > 0 else "lose"


def _check_result(result: Any) -> None:
    columns = [*KEYS, "round", "accuracy"]
    if not isinstance(result, pd.DataFrame) or result.empty or not set(columns) <= set(result):
        raise ValueError(
            f"result must be a DataFrame with rows and the columns {', '.join(columns)}, "
            "as compare_strategies returns."
        )
    if result.duplicated(KEYS).any():
        raise ValueError(
            "result has several rows for one strategy, repeat and n_labeled. "
            "Pass one data set's rows at a time."
        )


def check_scoring(scoring: Any) -> None:
    """Refuse what is neither a scorer nor the name of one."""
    if isinstance(scoring, str) and scoring in metrics.get_scorer_names():
        return
    is_bare_metric = getattr(metrics, getattr(scoring, "__name__", ""), None) is scoring
    if scoring is not None and (is_bare_metric or not callable(scoring)):
        raise ValueError(
            "scoring must be one of sklearn.metrics.get_scorer_names(), such as 'f1_macro', or a "
            f"function (model, X, y) such as sklearn.metrics.make_scorer returns, not {scoring!r}."
        )


def scorer_for(scoring: Any, labels: NDArray[Any]) -> Any:
    """Return a function (model, X, y). Of two classes, 1 is positive, or else the rarer one."""
    if not isinstance(scoring, str):
        return scoring
    classes, counts = np.unique(labels, return_counts=True)
    if scoring in _NEED_A_POSITIVE_CLASS and len(classes) == 2 and 1 not in classes.tolist():
        metric, options = _NEED_A_POSITIVE_CLASS[scoring]
        return metrics.make_scorer(metric, pos_label=classes.tolist()[counts.argmin()], **options)
    return metrics.get_scorer(scoring)


def measure_of(result: pd.DataFrame) -> str:
    """Return the column that a result is judged by: its scorer's, if it has one."""
    scorers = {*metrics.get_scorer_names(), UNNAMED} - {"accuracy"}
    return next((str(column) for column in result if column in scorers), "accuracy")
