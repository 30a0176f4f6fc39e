"""What pcr and plsr share: their cases, and all that follows from being least squares on a few directions."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from eslparity.arrays import Floats
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, equal, same_moments, true_that
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.model import Model
from eslparity.parity import Agreement, Case, Source, Values, worst

Span = Callable[[Floats, Floats, int], Floats]
"""From centred X and y, columns that span the first so many directions."""


def entry(model: Model, at_one_count: Model, span: Span) -> Entry:
    shared = Invariances(model, samples(), lambda each: each.for_regression() | {"components": 1}, ("predicted",))

    def ends_as_least_squares(source: Source, sample: Sample) -> Agreement:
        """Each component improves the fit, and with all of them the residuals are orthogonal to every column."""
        values = ask(source, shared.case(sample)).values
        return worst(
            [
                true_that(improves=np.diff(values["r_squared"], prepend=0.0) >= 0),
                equal({"of_x": np.sum(values["x_explained"])}, {"of_x": 1.0}),
                same_moments(sample.x, np.asarray(values["fitted"])[:, -1], sample.y, approximate=False),
            ]
        )

    laws = (shared.law("ends-as-least-squares", ends_as_least_squares), shared.rotation(), shared.row_order())
    return Entry(
        model.subject, lambda: _cases(model, at_one_count), lambda: _closed_forms(model, at_one_count, span), laws
    )


def _cases(model: Model, at_one_count: Model) -> Iterator[Case]:
    sample, wide, units = Sample(161, (13, 10), 4), Sample(162, (6, 5), 15), np.array([1e5, 1, 1e-5, 1])
    variants: dict[str, Values] = {
        "plain": {"components": [1, 3]},
        "scaled": {"scale": True, "ncomp": 2, "x": sample.x * units, "new": sample.new * units},
        "cv": {"scale": True, "validation": "CV", "seed": 1},
        "given-segments": {"validation": "CV", "segments": np.arange(len(sample.y)) // 8 + 1},
        "leave-one-out": {"validation": "LOO", "ncomp": 3},
        "wide": wide.for_regression() | {"ncomp": 4, "validation": "CV", "segments": 4, "seed": 2},
        "refused-ncomp": {"ncomp": 5},
    }
    for name, changes in variants.items():
        yield Case(f"{model.subject}/{name}", model, {**sample.for_regression(), **changes})
    yield Case(f"{model.subject}/two-components", at_one_count, sample.for_regression() | {"ncomp": 2})


def _closed_forms(model: Model, at_one_count: Model, span: Span) -> Iterator[ClosedForm]:
    def within_the_span(x: Any, y: Any, new: Any, ncomp: int) -> Values:
        centred = x - x.mean(axis=0)
        directions = np.linalg.qr(span(centred, y - y.mean(), ncomp)).Q
        slopes = directions @ np.linalg.lstsq(centred @ directions, y - y.mean())[0]
        intercept = y.mean() - x.mean(axis=0) @ slopes
        return {"coef_at": np.append(intercept, slopes), "predicted": intercept + new @ slopes}

    def at_two(**inputs: Any) -> Values:
        values = within_the_span(**inputs)
        return {"coef": values["coef_at"], "predicted": values["predicted"]}

    def by_refitting(x: Any, y: Any, validation: str) -> Values:
        """With no component a row is predicted by the mean of the others."""
        errors = []
        for is_out in np.eye(len(y), dtype=bool):
            fits = (within_the_span(x[~is_out], y[~is_out], x[is_out], k + 1) for k in range(x.shape[1]))
            errors.append(y[is_out] - [y[~is_out].mean(), *(fit["predicted"][0] for fit in fits)])
        return {"msep": np.mean(np.square(errors), axis=0)}

    sample, small = Sample(163, features=5), Sample(164, (7, 7), 3)
    for name, ncomp in (("one-direction", 1), ("three-directions", 3)):
        inputs = sample.for_regression() | {"ncomp": ncomp}
        yield ClosedForm(Case(f"{model.subject}/{name}", model, inputs), within_the_span)
    inputs = sample.for_regression() | {"ncomp": 2}
    yield ClosedForm(Case(f"{model.subject}/two-directions", at_one_count, inputs), at_two)
    yield ClosedForm(Case(f"{model.subject}/full-rank", model, sample.for_regression()), _least_squares)
    inputs = {"x": small.x, "y": small.y, "validation": "LOO"}
    yield ClosedForm(Case(f"{model.subject}/cv-by-refitting", model, inputs), by_refitting)


def _least_squares(x: Any, y: Any, new: Any) -> Values:
    coef = np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), y)[0]
    return {"coef_at": coef, "predicted": coef[0] + new @ coef[1:]}
