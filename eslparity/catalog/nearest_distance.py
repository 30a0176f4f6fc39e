"""The curse of dimensionality: points uniform in a ball."""

from collections.abc import Iterator
from typing import Any

import mpmath
import numpy as np
from hypothesis import strategies as st

from eslparity import theory
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, true_that
from eslparity.catalog.samples import seeds
from eslparity.parity import Agreement, Case, Close, Method, Source, Values, WithinErrorBars, compare_values
from eslparity.rng import RStream

_SUBJECT = "nearest-distance"
_REPEATS = 2000


def _compute(n: Any, p: Any, q: Any = 0.5, r: Any = 0.5) -> Values:
    return {
        "median": theory.nearest_distance_median(n, p),
        "quantile": theory.nearest_distance_quantile(q, n, p),
        "radius_cdf": theory.radius_cdf(r, p),
        "cdf": theory.nearest_distance_cdf(r, n, p),
    }


def _sample(n: int, p: int, seed: int) -> Values:
    rng = RStream(seed)
    return {"x": theory.sample_ball(n, p, rng), "next_uniform": rng.runif(1)}


NEAREST = Method("nearest_distance", _SUBJECT, _compute)
DENSITY = Method("ball_density", _SUBJECT, lambda p: {"density": theory.ball_density(p)})
SAMPLE = Method("ball_sample", _SUBJECT, _sample)

_EXTREMES = {
    "n": np.array([1, 500, 500, 1e6, 1e12, 1e18, 1e18, 3]),
    "p": np.array([1, 10, 1, 2, 100, 1, 1e6, 1e6]),
    "q": np.array([0.1, 0.05, 0.99, 1e-9, 0.5, 0.25, 0.9, 0.3]),
    "r": np.array([0.3, 0.5, 1e-4, 1e-9, 0.75, 1e-18, 0.99996, 0.999999]),
}


def _cases() -> Iterator[Case]:
    yield Case(f"{_SUBJECT}/beta", NEAREST, _EXTREMES)
    yield Case(f"{_SUBJECT}/density", DENSITY, {"p": [1, 2, 3, 10, 50]})
    yield Case(f"{_SUBJECT}/sampler", SAMPLE, {"n": 12, "p": 5, "seed": 1})


@mpmath.workdps(80)  # type: ignore[untyped-decorator]
def _as_written(**inputs: Any) -> Values:
    """The formulas of the book, with digits enough to survive their cancellation."""
    n, p, q, r = (np.array([mpmath.mpf(value) for value in inputs[name]]) for name in "npqr")
    exact = {
        "median": (1 - 2 ** (-1 / n)) ** (1 / p),
        "quantile": (1 - (1 - q) ** (1 / n)) ** (1 / p),
        "cdf": 1 - (1 - r**p) ** n,
    }
    return {name: values.astype(float) for name, values in exact.items()}


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(Case(f"{_SUBJECT}/as-written", NEAREST, _EXTREMES), _as_written)
    volumes = np.array([2, np.pi, 4 * np.pi / 3, np.pi**2 / 2])
    yield ClosedForm(Case(f"{_SUBJECT}/volumes", DENSITY, {"p": [1, 2, 3, 4]}), lambda p: {"density": 1 / volumes})


def _answer(source: Source, **inputs: Any) -> Values:
    return ask(source, Case(f"{_SUBJECT}/generated", NEAREST, inputs)).values


def _halves_the_cdf(source: Source, example: tuple[float, int]) -> Agreement:
    n, p = example
    at_median = _answer(source, n=n, p=p, r=_answer(source, n=n, p=p)["median"])
    return compare_values(at_median, {"cdf": 0.5}, {"cdf": Close(condition=p)})  # r^p has the condition number p


def _monotone_and_inside(source: Source, example: tuple[float, int]) -> Agreement:
    n, p = example
    median, more_points, more_dimensions = _answer(source, n=[n, 2 * n, n], p=[p, p, 2 * p])["median"]
    return true_that(falls_with_n=more_points < median, rises_with_p=more_dimensions > median, inside=0 < median < 1)


def _agrees_with_simulation(source: Source, example: tuple[int, int, int]) -> Agreement:
    seed, n, p = example
    points = ask(source, Case(f"{_SUBJECT}/generated", SAMPLE, {"n": n * _REPEATS, "p": p, "seed": seed})).values["x"]
    nearest = np.linalg.norm(points, axis=1).reshape(_REPEATS, n).min(axis=1)
    share = {"share_below_median": np.mean(nearest < _answer(source, n=n, p=p)["median"])}
    return compare_values(share, dict.fromkeys(share, 0.5), dict.fromkeys(share, WithinErrorBars(0.5 / _REPEATS**0.5)))


def _orders_of_magnitude(most: int) -> st.SearchStrategy[int]:
    return st.floats(0, most).map(lambda power: int(10**power))


_sizes = st.tuples(_orders_of_magnitude(18).map(float), _orders_of_magnitude(6))
ENTRY = Entry(
    _SUBJECT,
    _cases,
    _closed_forms,
    (
        Law(f"{_SUBJECT}/halves-the-cdf", _sizes, _halves_the_cdf),
        Law(f"{_SUBJECT}/monotone-and-inside", _sizes, _monotone_and_inside),
        Law(f"{_SUBJECT}/simulation", st.tuples(seeds, st.integers(1, 12), st.integers(1, 8)), _agrees_with_simulation),
    ),
)
