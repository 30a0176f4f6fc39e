"""The cv_glm and boot methods."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eslparity import models
from eslparity.errors import InputError
from eslparity.methods.conditioning import Conditioning, Problem
from eslparity.methods.model import Model
from eslparity.methods.quantities import attributes, with_stream
from eslparity.models.resampling import Cost
from eslparity.parity import Close, Comparisons, Values, tolerance
from eslparity.rng import RStream

COSTS: dict[str, Cost] = {
    "squared": lambda y, mu: float(np.mean((y - mu) ** 2)),
    "absolute": lambda y, mu: float(np.mean(np.abs(y - mu))),
    "root squared": lambda y, mu: float(np.sqrt(np.mean((y - mu) ** 2))),
    "misclassified": lambda y, mu: float(np.mean(np.abs(y - mu) > 0.5)),
    "classified": lambda y, mu: float(np.mean(np.abs(y - mu) < 0.5)),
}


def cost_named(seen: Values) -> str | None:
    """A script's cost function, known by the `cost` that it gave in each call for its `y` and `mu`."""
    ends, given = np.cumsum(seen["sizes"]), np.atleast_1d(seen["cost"])
    if len(given) != len(ends):
        return None
    calls = list(zip(np.split(seen["y"], ends[:-1]), np.split(seen["mu"], ends[:-1]), given, strict=True))

    def gives_those(cost: Cost) -> bool:
        return all(math.isclose(cost(y, mu), value, rel_tol=1e-12) for y, mu, value in calls if len(y))

    return next((name for name, cost in COSTS.items() if gives_those(cost)), None)


def _cross_validate(
    x: Any, y: Any, K: Any = None, cost: Any = "squared", seed: Any = None, designs: Sequence[Any] = (), **options: Any
) -> Values:
    """`designs` has the columns that each fold in turn gives, where those depend on the rows."""
    if (name := cost if isinstance(cost, str) else cost_named(cost)) is None:
        raise InputError(f"its cost is none of: {', '.join(COSTS)}")
    fit, learnt = models.glm(x, y, **options), iter(designs)
    if len(designs):
        fit = replace(fit, _design=replace(fit._design, learnt_from=lambda rows: next(learnt)))

    def quantities(rng: RStream | None) -> Values:
        result = models.cv_glm(fit, K, None if name == "squared" else COSTS[name], rng=rng)
        return {"delta": result.delta, "K": result.K}

    return with_stream(seed, quantities)


@np.errstate(all="ignore")
def _cost_comparisons(inputs: Values, reference: Values) -> Comparisons:
    """A prediction for a row that was left out has the error of a fitted value, over 1 - leverage."""
    y = np.asarray(inputs["y"], dtype=float)
    problem = Problem.of(inputs, y if y.ndim == 1 else y[:, 0])
    c = Conditioning(problem)
    spare = np.abs(1 - problem.weights * c.reach(problem.x) ** 2).min()
    size = np.abs(reference.get("delta", 0.0)).max()
    return {"delta": Close(noise=2 * size * c.residual_condition / max(spare, np.sqrt(tolerance.EPSILON)), scale=size)}


CV_GLM = Model(
    name="cv_glm",
    task="other",
    fit=_cross_validate,
    quantities=lambda values: values,
    comparisons=_cost_comparisons,
    measured=("x",),
    stands_for=("boot::cv.glm",),
)

STATISTICS: dict[str, Callable[[Any, Any], Any]] = {
    "means": lambda x, rows: x[rows].mean(axis=0),
    "median": lambda x, rows: np.median(x[rows, 0]),
    "regression": lambda x, rows: models.lm(x[rows, 1:], x[rows, 0]).coef,
    "row_numbers": lambda x, rows: np.arange(1.0, len(x) + 1) @ (rows + 1),
}
"""`row_numbers` tells one resample from another. It stands in for a script's statistic, which only R can run."""


def _resample(x: Any, statistic: str, R: int, seed: Any, replicates: Values | None = None) -> Values:
    def quantities(rng: Any) -> Values:
        result = models.boot(np.asarray(x), STATISTICS[statistic], R, rng)
        summarised = (
            replace(result, t0=np.array(replicates["t0"]), t=np.array(replicates["t"])) if replicates else result
        )
        return attributes(result, "t0", "t") | attributes(summarised, "bias", "se")

    return with_stream(seed, quantities)


def _replicate_comparisons(inputs: Values, reference: Values) -> Comparisons:
    size = np.nanmax(np.abs((inputs.get("replicates") or reference).get("t", [[0.0]])), axis=0)
    close = Close.beside(size)
    return {"bias": close, "se": close} | ({"t": Close()} if "replicates" in inputs else {"t0": close, "t": close})


BOOT = Model(
    name="boot",
    task="other",
    fit=_resample,
    quantities=lambda values: values,
    comparisons=_replicate_comparisons,
    measured=("x",),
    stands_for=("boot::boot",),
)
