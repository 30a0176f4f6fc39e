"""The bias-variance decomposition."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity import theory
from eslparity.arrays import Floats
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, carries_over, equal, unchanged
from eslparity.catalog.samples import Sample, samples
from eslparity.parity import Agreement, Case, Close, Comparisons, Method, Source, Values, WithinErrorBars

_REPEATS = 20_000


def _truth(x: Floats) -> Floats:
    return np.asarray(np.sin(2 * x[:, 0]) + x.sum(axis=1))


def _compute(x: Any, new: Any, sigma: float, k: int | None, **simulation: Any) -> Values:
    parts = theory.bias_variance(x, new, _truth, sigma, k)
    return {"bias": parts.bias, "variance": parts.variance, "error": parts.error}


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    """Against a simulation, the standard errors of a normal's mean, variance and mean square."""
    if "repeats" not in inputs:
        return {"bias": Close.beside(np.abs(_truth(inputs["x"])).max())}
    repeats, variance = inputs["repeats"], reference["variance"]
    spread = variance + inputs["sigma"] ** 2
    return {
        "bias": WithinErrorBars(np.sqrt(variance / repeats)),
        "variance": WithinErrorBars(variance * np.sqrt(2 / repeats)),
        "error": WithinErrorBars(np.sqrt((2 * spread**2 + 4 * reference["bias"] ** 2 * spread) / repeats)),
    }


BIAS_VARIANCE = Method("bias_variance", "bias-variance", _compute, _comparisons)


def _inputs(sample: Sample, k: int | None) -> dict[str, Any]:
    return {"x": sample.x, "new": sample.new, "sigma": 0.7, "k": k}


def _cases() -> Iterator[Case]:
    for name, k in (("least-squares", None), ("5-nn", 5)):
        yield Case(f"bias-variance/{name}", BIAS_VARIANCE, _inputs(Sample(111), k) | {"repeats": _REPEATS, "seed": 1})


def _formulas(x: Any, new: Any, sigma: float, k: int | None) -> Values:
    t, away = x[:, 0] - x.mean(), new[:, 0] - x.mean()
    if k is None:
        weights = 1 / len(t) + np.outer(away, t) / (t @ t)
        variance = sigma**2 * (1 / len(t) + away**2 / (t @ t))
    else:
        weights = (np.abs(away[:, None] - t).argsort().argsort() < k) / k
        variance = np.full(len(new), sigma**2 / k)
    bias = weights @ _truth(x) - _truth(new)
    return {"bias": bias, "variance": variance, "error": sigma**2 + bias**2 + variance}


def _closed_forms() -> Iterator[ClosedForm]:
    for name, k in (("one-feature", None), ("one-over-k", 7)):
        yield ClosedForm(Case(f"bias-variance/{name}", BIAS_VARIANCE, _inputs(Sample(112, features=1), k)), _formulas)


def _noise_scales_variance(source: Source, sample: Sample) -> Agreement:
    case = Case("bias-variance/generated", BIAS_VARIANCE, _inputs(sample, sample.seed % 6 or None))
    after = ask(source, case.changed(sigma=3 * case.inputs["sigma"]))
    return carries_over(ask(source, case), after, {"bias": unchanged, "variance": lambda v: 9 * v})


def _variance_counts_parameters(source: Source, sample: Sample) -> Agreement:
    """Over the training rows, the variances of least squares add up to sigma^2 (p + 1)."""
    case = Case("bias-variance/generated", BIAS_VARIANCE, _inputs(sample, None) | {"new": sample.x})
    total = np.sum(ask(source, case).values["variance"])
    return equal({"total": total}, {"total": case.inputs["sigma"] ** 2 * (sample.features + 1)})


ENTRY = Entry(
    "bias-variance",
    _cases,
    _closed_forms,
    (
        Law("bias-variance/noise-scales-variance", samples(), _noise_scales_variance),
        Law("bias-variance/counts-parameters", samples(), _variance_counts_parameters),
    ),
)
