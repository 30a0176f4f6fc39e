"""R's random stream."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, true_that
from eslparity.catalog.samples import seeds
from eslparity.parity import (
    Agreement,
    Case,
    Close,
    Comparisons,
    Exact,
    Method,
    Source,
    Values,
    WithinErrorBars,
    compare_values,
)
from eslparity.rng import RStream
from eslparity.rng.stream import SampleKind

_DRAWS = 20_000
_COVARIANCE = np.array([[2.0, 0.6], [0.6, 1.0]])


def draw(name: str, *arguments: Any) -> dict[str, Any]:
    """One call on the stream, with its arguments in R's order."""
    return {"name": name, "arguments": {str(i): argument for i, argument in enumerate(arguments)}}


def _compute(seed: int, draws: Sequence[Values], sample_kind: SampleKind = "rejection") -> Values:
    rng = RStream(seed, sample_kind)
    values = {f"{i} {d['name']}": getattr(rng, d["name"])(*d["arguments"].values()) for i, d in enumerate(draws, 1)}
    return values | {"state": rng.random_seed}


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    """Bit for bit, but for mvrnorm, whose matrix product each BLAS rounds in its own way."""
    return {name: Close.beside(np.abs(v).max()) if "mvrnorm" in name else Exact() for name, v in reference.items()}


RNG = Method("rng", "rng", _compute, _comparisons)


def _cases() -> Iterator[Case]:
    tied = [3.0, 1.0, 3.0, 2.0, 1.0, 3.0, 0.0, 2.0]
    samples = [
        draw("sample", 10),
        draw("sample", 1),
        draw("sample", 100_000, 20, True),
        draw("sample", 20_000_000, 20),
        draw("sample", 8, 40, True, tied),
        draw("sample", 8, 6, False, tied),
        draw("sample", 300, 40, True, 1.0 + np.arange(300) % 7),
    ]
    plans = {
        "runif": [draw("runif", 100), draw("runif", 6, [0.0, 2.0], [4.0, 2.0, 3.0])],
        "rnorm": [draw("rnorm", 400), draw("rnorm", 6, [0.0, 10.0], [1.0, 0.0, 4.0])],
        "rbinom": [draw("rbinom", 60, n, p) for n, p in ((1, 0.3), (25, 0.8), (100, 0.4), (5000, 0.7), ([0, 90], 0.5))],
        "mvrnorm": [
            draw("mvrnorm", 10, [2.0, 1.0], _COVARIANCE),
            draw("mvrnorm", 5, np.zeros(3), np.diag([1.0, 3, 2])),
        ],
        "sample": samples,
    }
    for seed, (name, draws) in enumerate(plans.items(), -1):
        yield Case(f"rng/{name}", RNG, {"seed": seed, "draws": draws})
    yield Case("rng/sample-rounding", RNG, {"seed": 2000, "draws": samples, "sample_kind": "rounding"})


def _moments(seed: int) -> Values:
    rng = RStream(seed)
    pairs = rng.mvrnorm(_DRAWS, [0, 0], _COVARIANCE)
    means = [
        rng.runif(_DRAWS).mean(),
        np.mean(rng.rnorm(_DRAWS) ** 2),
        rng.rbinom(_DRAWS, 10, 0.8).mean(),
        np.mean(rng.sample(3, _DRAWS, True, [1, 2, 5]) == 3),
        np.mean(pairs[:, 0] * pairs[:, 1]),
    ]
    return {"moments": np.array(means)}


_MEANS, _VARIANCES = np.array([(1 / 2, 1 / 12), (1, 2), (8, 1.6), (5 / 8, 15 / 64), (0.6, 2 + 0.6**2)]).T
MOMENTS = Method("moments", "rng", _moments, lambda *_: {"moments": WithinErrorBars(np.sqrt(_VARIANCES / _DRAWS))})


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(Case("rng/moments", MOMENTS, {"seed": 1}), lambda seed: {"moments": _MEANS})


def _run(source: Source, seed: int, *draws: Values) -> list[Any]:
    return list(ask(source, Case("rng/generated", RNG, {"seed": seed, "draws": draws})).values.values())


def _in_two_calls(source: Source, example: tuple[int, str, int, int]) -> Agreement:
    """Drawing m and then n is drawing m + n."""
    seed, name, m, n = example
    rest = (200, 0.4) if name == "rbinom" else ()
    first, second, state = _run(source, seed, draw(name, m, *rest), draw(name, n, *rest))
    whole, whole_state = _run(source, seed, draw(name, m + n, *rest))
    actual, expected = {"draws": np.append(first, second), "state": state}, {"draws": whole, "state": whole_state}
    return compare_values(actual, expected, {"draws": Exact()})


def _permutes(source: Source, example: tuple[int, int]) -> Agreement:
    seed, n = example
    plain, weighted, _ = _run(source, seed, draw("sample", n), draw("sample", n, n, False, 1.0 + np.arange(n) % 3))
    every = np.arange(1, n + 1)
    return true_that(is_permutation=np.sort(plain) == every, is_weighted_permutation=np.sort(weighted) == every)


_sizes = st.integers(1, 400)
ENTRY = Entry(
    "rng",
    _cases,
    _closed_forms,
    (
        Law(
            "rng/two-calls",
            st.tuples(seeds, st.sampled_from(["runif", "rnorm", "rbinom"]), _sizes, _sizes),
            _in_two_calls,
        ),
        Law("rng/permutation", st.tuples(seeds, _sizes), _permutes),
    ),
)
