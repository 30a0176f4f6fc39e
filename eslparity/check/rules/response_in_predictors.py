"""A predictor is the response in disguise, or the very number from which the response was cut."""

from collections.abc import Iterator

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.flags import Flag, in_most_calls, labels_change
from eslparity.check.refit import labels_from
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Fit

CODE = "response-in-predictors"

_FEWEST_ROWS = 12
"""In fewer, a column may agree with the classes by chance."""


def find(trace: Trace) -> Iterator[Flag]:
    return in_most_calls(trace.fits, lambda fit: _examine(fit, trace))


def _examine(fit: Fit, trace: Trace) -> Flag | None:
    rows, y = fit.rows, fit.rows.response
    # With one predictor, an exact relation is a demonstration.
    if y is None or len(y) < _FEWEST_ROWS or len(rows.features) < 2 or np.ptp(y) == 0:
        return None
    for j in rows.features:
        x = rows.X[:, j]
        if np.ptp(x) > 0 and (relation := _same_number(x, y) if fit.classes is None else _same_class(x, y)):
            name = rows.columns[j]
            cause = f"The predictor {name} {relation}."
            return Flag(CODE, "mistake", fit, cause, _effect(fit, j, trace), f"Leave {name} out.")
    return None


def _same_number(x: Floats, y: Floats) -> str | None:
    # Every disguise keeps the order, which a few rows can rule out.
    if (np.diff(x[:100][np.argsort(y[:100])]) < 0).any():
        return None
    standardised = (y - y.mean()) / y.std(ddof=1)
    disguises = {
        "is the response itself": [(x, y)],
        "is the response, standardised": [(x, standardised), ((x - x.mean()) / x.std(ddof=1), y)],
        "is the response on another scale": [
            pair for f in (np.log, np.log10, np.log1p, np.sqrt) for pair in ((f(x), y), (x, f(y)))
        ],
    }
    for relation, pairs in disguises.items():
        if any(np.allclose(a, b, rtol=1e-12, atol=1e-12 * np.abs(y).max()) for a, b in pairs):
            return relation
    return None


def _same_class(x: Floats, y: Floats) -> str | None:
    groups = sorted((x[y == label] for label in np.unique(y)), key=np.min)
    smallest = min(map(len, groups))
    if smallest >= 3 and all(np.ptp(group) == 0 for group in groups) and len(np.unique(x)) == len(groups):
        return "is the response itself"
    if len(groups) == 2 and groups[0].max() < groups[1].min() and _was_cut(groups[0], groups[1], x):
        return f"decides the response, which is this column cut between {groups[0].max():g} and {groups[1].min():g}"
    return None


def _was_cut(low: Floats, high: Floats, x: Floats) -> bool:
    """Classes that nature separates leave a gap. Those made by a cut touch."""
    distinct = np.unique(x)
    touching = high.min() - low.max() <= 3 * np.ptp(x) / len(distinct)
    at_the_middle = any(low.max() <= middle <= high.min() for middle in (np.median(x), x.mean()))
    # Recorded data repeat values. A simulation's do not, and its labels may be a rule on purpose.
    recorded = 10 <= len(distinct) < len(x) and _is_on_a_scale(x)
    return bool(touching and recorded and min(len(low), len(high)) >= (10 if at_the_middle else 20))


def _is_on_a_scale(x: Floats) -> bool:
    """Resampling repeats any value, but leaves simulated ones at irregular distances from each other."""
    gaps = np.diff(np.unique(x))
    return len(np.unique(np.round(gaps / gaps.max(), 9))) < len(gaps)


def _effect(fit: Fit, column: int, trace: Trace) -> str:
    prediction = next((each for each in trace.predictions if each.fit is fit), None)
    if fit.model and fit.model.uses_neighbours and prediction and prediction.test:
        with_it = labels_from(fit, fit.rows.X, prediction.test.X)
        without = labels_from(fit, np.delete(fit.rows.X, column, 1), np.delete(prediction.test.X, column, 1))
        if with_it is not None and without is not None and (with_it != without).any():
            changes = labels_change(np.sum(with_it != without), len(without))
            return f"The test rows bring their own answer: without it, {changes}"
    return "The model is given the answer, so its error says nothing about new data."
