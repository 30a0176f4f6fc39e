"""Cross-validation of a glm."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, carries_over, true_that
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.resampling import CV_GLM
from eslparity.parity import Agreement, Case, Source, Values


def _cases() -> Iterator[Case]:
    sample = Sample(111, (27, 20), 3)
    weights = sample.extra().runif(47, 0.5, 2).round(3)
    variants: dict[str, Values] = {
        "leave-one-out": {},
        "weights": {"weights": weights, "offset": weights / 3},
        "ten-folds": {"K": 10},
        "absolute": {"K": 5, "cost": "absolute"},
        "logit": {"K": 5, "y": sample.codes * 1.0, "family": "binomial"},
        "misclassified": {"y": sample.codes * 1.0, "family": "binomial", "cost": "misclassified"},
        "too-many-folds-refused": {"K": 48},
    }
    for name, changes in variants.items():
        yield Case(f"cv_glm/{name}", CV_GLM, {"x": sample.x, "y": sample.y, "seed": 7, **changes})


def _row_by_row(x: Any, y: Any) -> Values:
    """From the definition, with the normal equations solved for each row."""
    design = np.column_stack([np.ones(len(y)), x])

    def errors(rows: Any) -> Any:
        return (y - design @ np.linalg.solve(design[rows].T @ design[rows], design[rows].T @ y[rows])) ** 2

    each = np.array([errors(np.arange(len(y)) != i) for i in range(len(y))])
    return {"delta": np.diag(each).mean() + np.array([0, errors(slice(None)).mean() - each.mean()])}


def _of_the_mean(x: Any, y: Any) -> Values:
    """The mean of the other rows misses by n / (n - 1) times the residual."""
    n = len(y)
    return {"delta": np.var(y) * (n**2 - np.array([0, 1])) / (n - 1) ** 2}


def _closed_forms() -> Iterator[ClosedForm]:
    sample = Sample(112, (15, 12), 3)
    yield ClosedForm(Case("cv_glm/definition", CV_GLM, {"x": sample.x, "y": sample.y}), _row_by_row)
    yield ClosedForm(Case("cv_glm/the-mean", CV_GLM, {"x": sample.x[:, :0], "y": sample.y}), _of_the_mean)


_SHARED = Invariances(CV_GLM, samples(), lambda sample: {"x": sample.x, "y": sample.y}, ("delta",))


def _above_training_error(source: Source, sample: Sample) -> Agreement:
    design = np.column_stack([np.ones(len(sample.y)), sample.x])
    training = np.linalg.lstsq(design, sample.y)[1].item() / len(sample.y)
    raw, adjusted = ask(source, _SHARED.case(sample)).values["delta"]
    return true_that(training_then_adjusted_then_raw=np.diff([training, adjusted, raw]) > 1e-9 * training)


def _response_units(source: Source, sample: Sample) -> Agreement:
    case = _SHARED.case(sample).changed(K=4, seed=sample.seed)
    return carries_over(ask(source, case), ask(source, case.changed(y=3 * sample.y + 1)), {"delta": lambda d: 9 * d})


ENTRY = Entry(
    "cv_glm",
    _cases,
    _closed_forms,
    (
        _SHARED.law("above-training-error", _above_training_error),
        _SHARED.law("response-units", _response_units),
        _SHARED.row_order(),
    ),
)
