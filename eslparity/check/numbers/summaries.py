"""The usual summaries of predictions against their truth, in every usual convention.

Each function returns the right values by what they are called. A name has several where conventions differ, as over
which class is the positive one, and the first is then the commonest.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eslparity.arrays import Floats

Known = dict[str, Sequence[Any] | Floats]

SHARES = frozenset(
    {
        *("error rate", "accuracy", "sensitivity", "specificity", "precision", "negative predictive value", "F1"),
        *("false positive rate", "false negative rate", "false discovery rate", "balanced accuracy", "balanced error"),
        *("share of a class", "share of a cell", "AUC", "R squared", "adjusted R squared", "unexplained share"),
        *("share of variance", "cumulative share of variance", "probability", "mean relative error"),
    }
)
"""These may be given as percentages."""

MAX_CLASSES = 30


def of_classes(guess: NDArray[np.str_], truth: NDArray[np.str_], levels: Sequence[str]) -> Known:
    """`levels` are the truth's, in order. The last is taken as the positive class."""
    classes = [*levels, *sorted(set(guess.tolist()) - set(levels))]
    code = {label: k for k, label in enumerate(classes)}
    table = np.zeros((len(classes), len(classes)))
    np.add.at(table, ([code[label] for label in guess.tolist()], [code[label] for label in truth.tolist()]), 1)
    n, hits, called, present = table.sum(), np.diag(table), table.sum(axis=1), table.sum(axis=0)
    error = 1 - hits.sum() / n
    recall, precision = (hits / present)[::-1], (hits / called)[::-1]
    specificity = ((n - called - present + hits) / (n - present))[::-1]
    cleared = ((n - called - present + hits) / (n - called))[::-1]
    by_chance = called @ present / n**2
    return {
        "error rate": [error],
        "accuracy": [1 - error],
        "number of errors": [n - hits.sum()],
        "number correct": [hits.sum()],
        "sensitivity": recall,
        "specificity": specificity,
        "precision": precision,
        "negative predictive value": cleared,
        "false positive rate": 1 - specificity,
        "false negative rate": 1 - recall,
        "false discovery rate": np.append(1 - precision, 1 - cleared),
        "F1": 2 * precision * recall / (precision + recall),
        "balanced accuracy": [np.nanmean(recall)],
        "balanced error": [1 - np.nanmean(recall)],
        "kappa": [(1 - error - by_chance) / (1 - by_chance)],
        "standard error of the error rate": [np.sqrt(error * (1 - error) / size) for size in (n, n - 1)],
        "count of the confusion table": np.concatenate([table.ravel(), called, present, [n]]),
        "share of a class": np.append(called, present) / n,
        "share of a cell": table.ravel() / n,
    }


def of_numbers(guess: Floats, truth: Floats, training_mean: float | None, coefficients: int | None) -> Known:
    n, residuals = len(truth), truth - guess
    rss = residuals @ residuals
    totals = np.array([np.sum((truth - mean) ** 2) for mean in (truth.mean(), training_mean) if mean is not None])
    correlation = np.corrcoef(guess, truth)[0, 1] if n > 2 else np.nan
    # The square of a standard deviation divides by n - 1, and an analysis of variance by n - p.
    mse = rss / np.array([n, *([n - coefficients] if coefficients and n > coefficients else [])])
    known: Known = {
        "MSE": mse,
        "RMSE": np.sqrt(mse),
        "MAE": [np.abs(residuals).mean()],
        "RSS": [rss],
        "R squared": [*(1 - rss / totals), correlation**2, 1 - rss / n / np.var(truth, ddof=1)],
        "unexplained share": rss / totals,
        "correlation with the truth": [correlation],
        "mean residual": [residuals.mean(), -residuals.mean()],
        "variance of the residuals": [np.var(residuals, ddof=1), np.var(residuals)],
        "standard deviation of the residuals": [np.std(residuals, ddof=1)],
        "mean relative error": [np.abs(residuals / truth).mean()],
        "median absolute error": [np.median(np.abs(residuals))],
        "standard error of the MSE": [np.std(residuals**2, ddof=1) / np.sqrt(n)],
    }
    return known | (of_scores(guess, truth == truth.max()) if len(np.unique(truth)) == 2 else {})


def of_scores(score: Floats, is_positive: NDArray[np.bool_]) -> Known:
    """Mann and Whitney's count of the pairs in the right order, with ties as halves, as losses and as wins."""
    negatives, positives = np.sort(score[~is_positive]), score[is_positive]
    below, not_above = (
        np.searchsorted(negatives, positives, side).mean() / len(negatives) for side in ("left", "right")
    )
    log_loss = -np.mean(np.log(np.where(is_positive, score, 1 - score)))
    return {
        "AUC": [(below + not_above) / 2, below, not_above],
        "log loss": [log_loss],
        "deviance": [2 * log_loss * len(score), 2 * log_loss],
        "Brier score": [np.mean((score - is_positive) ** 2)],
    }


def kinds_of(value: float | np.floating[Any], known: Known) -> dict[str, float]:
    """What the value may be called, each with the factor that it carries: 1, or 100 for a percentage."""
    found: dict[str, float] = {}
    for kind, rights in known.items():
        values = np.asarray(rights, dtype=float)
        for factor in (100.0, 1.0) if kind in SHARES else (1.0,):
            if np.isfinite(value) and (np.abs(factor * values - value) <= 1e-8 * np.abs(value) + 1e-13).any():
                found[kind] = factor
    return found
