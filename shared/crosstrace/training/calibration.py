"""Platt scaling: makes a match's confidence the share of such matches that are true."""

from collections.abc import Iterable, Sequence

from sklearn.linear_model import LogisticRegression

from crosstrace.documents import Run
from crosstrace.evaluation.measures import meet
from crosstrace.models.classifier import log_odds_of
from crosstrace.training.examples import Example

# With fewer false matches, or true ones, the networks' own probabilities are the better guess.
_FEWEST = 10


def fit_calibration(results: Iterable[tuple[Example, Sequence[Run]]]) -> tuple[float, float]:
    """From what was found in submissions that were not trained on."""
    log_odds, is_true = [], []
    for example, runs in results:
        for run in (run for run in runs if not run.is_decisive):
            [(_, cases)] = meet([example.annotation(run.source, run.extent)], example.cases)
            log_odds.append([log_odds_of(run.confidence)])
            is_true.append(bool(cases))
    if min(is_true.count(True), is_true.count(False)) < _FEWEST:
        return 1, 0
    model = LogisticRegression().fit(log_odds, is_true)
    slope, shift = (round(float(each), 3) for each in (model.coef_[0, 0], model.intercept_[0]))
    return (slope, shift) if slope > 0 else (1, 0)
