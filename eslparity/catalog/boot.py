"""The bootstrap."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, carries_over, true_that
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.resampling import BOOT
from eslparity.parity import Agreement, Case, Comparisons, Source, Values, WithinErrorBars


def _cases() -> Iterator[Case]:
    sample = Sample(121, (14, 11))
    x = np.column_stack([sample.y, sample.x])
    for seed, statistic in enumerate(("means", "median", "regression"), 1):
        yield Case(f"boot/{statistic}", BOOT, {"x": x, "statistic": statistic, "R": 20, "seed": seed})


def _of_the_mean(x: Any, **unused: Any) -> Values:
    """Over all resamples, a mean has no bias, and the variance of the rows over their number."""
    return {"bias": np.zeros(x.shape[1]), "se": x.std(axis=0) / np.sqrt(len(x))}


def _error_bars(inputs: Values, reference: Values) -> Comparisons:
    error = reference["se"] / np.sqrt(inputs["R"])
    return {"bias": WithinErrorBars(error), "se": WithinErrorBars(error / np.sqrt(2))}


def _closed_forms() -> Iterator[ClosedForm]:
    inputs = {"x": Sample(122).x, "statistic": "means", "R": 4000, "seed": 4}
    yield ClosedForm(Case("boot/mean", replace(BOOT, comparisons=_error_bars), inputs), _of_the_mean)


def _case(sample: Sample) -> Case:
    return Case("boot/generated", BOOT, {"x": sample.x, "statistic": "means", "R": 30, "seed": sample.seed})


def _units(source: Source, sample: Sample) -> Agreement:
    before, after = ask(source, _case(sample)), ask(source, _case(sample).changed(x=5 - 2 * sample.x))
    return carries_over(before, after, {"t": lambda t: 5 - 2 * t, "se": lambda se: 2 * se})


def _resamples_vary_within_the_data(source: Source, sample: Sample) -> Agreement:
    values = ask(source, _case(sample)).values
    is_within = (sample.x.min(axis=0) <= values["t"]) & (values["t"] <= sample.x.max(axis=0))
    return true_that(within_the_data=is_within, vary=values["se"] > 0.01 * sample.x.std(axis=0))


ENTRY = Entry(
    "boot",
    _cases,
    _closed_forms,
    (Law("boot/units", samples(), _units), Law("boot/within-the-data", samples(), _resamples_vary_within_the_data)),
)
