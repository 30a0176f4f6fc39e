"""Best, forward and backward subsets."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from eslparity.arrays import Floats
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, equal, true_that
from eslparity.catalog.samples import Sample, normals, seeds
from eslparity.methods.regsubsets import REGSUBSETS
from eslparity.parity import Agreement, Case, Source, Values, tolerance, worst

_SEARCHES = ("exhaustive", "forward", "backward")


def _with_decoys(seed: int) -> dict[str, Any]:
    """Two columns each nearly give the response's main part, which misleads both stepwise searches."""
    sample = Sample(seed, (20, 20), 7)
    x, noise = sample.x.copy(), normals(sample.extra(), len(sample.y), 3)
    x[:, 5], x[:, 6] = x[:, 0] + x[:, 1] + 0.5 * noise[:, 0], x[:, 2] - x[:, 3] + 0.1 * noise[:, 1]
    return {"x": x, "y": x[:, 0] + x[:, 1] + 0.4 * x[:, 6] + 0.4 * noise[:, 2]}


def _cases() -> Iterator[Case]:
    plain, wide = _with_decoys(141), Sample(142, (6, 6), 20)
    weights = Sample(141).extra().runif(len(plain["y"]), 0.5, 3).round(2)
    variants: dict[str, Values] = {
        **{method: {"method": method} for method in _SEARCHES},
        "weights": {"weights": weights, "nvmax": 4},
        "no-intercept": {"intercept": False, "weights": weights},
        "forced": {"force_in": [4], "nvmax": 5},
        "mixed-scales": {"x": plain["x"] * np.geomspace(1e-5, 1e5, 7)},
        "tiny-columns": {"x": plain["x"] * 1e-12},
        "dependent": {"x": np.insert(plain["x"], 2, plain["x"][:, 0] + plain["x"][:, 1], axis=1), "nvmax": 2},
        "wide": {"x": wide.x, "y": wide.y, "method": "forward", "nvmax": 5},
    }
    yield from (Case(f"regsubsets/{name}", REGSUBSETS, {**plain, **changes}) for name, changes in variants.items())


def _least_squares(x: Floats, y: Floats, chosen: Sequence[int]) -> tuple[float, Floats]:
    columns, coef = [0, *(j + 1 for j in chosen)], np.zeros(x.shape[1] + 1)
    design = np.column_stack([np.ones(len(y)), x])
    coef[columns] = np.linalg.lstsq(design[:, columns], y)[0]
    return float(np.sum((y - design @ coef) ** 2)), coef


def _by_enumeration(x: Any, y: Any, method: str, new: Any) -> Values:
    """Every candidate of every size is fitted. A stepwise search has only the neighbours of its last model."""
    n, p = x.shape
    best: dict[int, tuple[int, ...]] = {0: (), p + 1: tuple(range(p))}
    for size in range(p, 0, -1) if method == "backward" else range(1, p + 1):
        candidates = combinations(best[size + 1] if method == "backward" else range(p), size)
        kept = set(best[size - 1] if method == "forward" else ())
        best[size] = min(filter(kept.issubset, candidates), key=lambda chosen: _least_squares(x, y, chosen)[0])
    rss, coef = map(np.array, zip(*(_least_squares(x, y, best[size]) for size in range(1, p + 1)), strict=True))
    terms, total = np.arange(2, p + 2), n * y.var()
    return {
        "which": coef != 0,
        "coef": coef,
        "rss": rss,
        "cp": rss / rss[-1] * (n - p - 1) + 2 * terms - n,
        "bic": n * np.log(rss / total) + terms * np.log(n),
        "adjr2": 1 - rss / (n - terms) / (total / (n - 1)),
        "by_size": coef[:, 0] + new @ coef[:, 1:].T,
    }


def _closed_forms() -> Iterator[ClosedForm]:
    for method in _SEARCHES:
        inputs = _with_decoys(143) | {"method": method, "new": Sample(143, features=7).new}
        yield ClosedForm(Case(f"regsubsets/{method}-by-enumeration", REGSUBSETS, inputs), _by_enumeration)


_SAMPLES = st.builds(Sample, seeds, st.just((15, 15)), st.integers(2, 8))
_SHARED = Invariances(REGSUBSETS, _SAMPLES, Sample.for_regression, ("which", "by_size"))


def _searches_in_order(source: Source, sample: Sample) -> Agreement:
    """No stepwise search beats the exhaustive one. Each is nested, and is best at its own first step."""
    best, forward, backward = (ask(source, _SHARED.case(sample).changed(method=each)).values for each in _SEARCHES)
    facts = true_that(
        unbeaten=best["rss"] <= np.fmin(forward["rss"], backward["rss"]) * (1 + tolerance.ROUNDING),
        nested=[(each["which"][:-1] <= each["which"][1:]).all() for each in (forward, backward)],
    )
    first_steps = {"rss": [forward["rss"][0], backward["rss"][-2]]}
    return worst([facts, equal(first_steps, {"rss": best["rss"][[0, -2]]})])


def _none_better(source: Source, sample: Sample) -> Agreement:
    """Than the best of its size, for a subset drawn at random."""
    rss, rng = ask(source, _SHARED.case(sample)).values["rss"], sample.extra()
    drawn = [_least_squares(sample.x, sample.y, rng.sample(sample.features, k + 1) - 1)[0] for k in range(len(rss))]
    return true_that(unbeaten=rss <= np.multiply(drawn, 1 + tolerance.ROUNDING))


ENTRY = Entry(
    "regsubsets",
    _cases,
    _closed_forms,
    (
        _SHARED.law("searches-in-order", _searches_in_order),
        _SHARED.law("none-better", _none_better),
        _SHARED.units(),
        _SHARED.row_order(),
    ),
)
