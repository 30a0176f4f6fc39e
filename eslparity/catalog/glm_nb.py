"""The negative binomial glm."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import optimize

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, carries_over, unchanged
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.glm_nb import GLM_NB
from eslparity.parity import Agreement, Case, Source, Values


def _counts(sample: Sample) -> dict[str, Any]:
    """Geometric about a mean that follows the first column, and with one far out, so that theta is finite."""
    rng, mean = sample.extra(), np.exp(1.5 + 0.3 * sample.x[:, 0])
    y = np.floor(-np.log(rng.runif(len(mean))) * mean)
    y[0] += 40
    return {"x": sample.x, "y": y, "new": sample.new}


def _cases() -> Iterator[Case]:
    sample = Sample(101, (40, 30))
    inputs, shift = _counts(sample), sample.extra().runif(70, -0.5, 0.5).round(3)
    yield Case("glm_nb/log", GLM_NB, inputs)
    yield Case("glm_nb/offset", GLM_NB, inputs | {"offset": shift, "new_offset": shift[:8], "weights": 1 + shift})
    # Forced through the origin, these counts fit so badly that MASS diverges and gives no answer.
    with_ones = {rows: np.insert(inputs[rows], 2, 1, axis=1) for rows in ("x", "new")}
    yield Case("glm_nb/no-intercept", GLM_NB, inputs | with_ones | {"intercept": False})
    yield Case("glm_nb/sqrt", GLM_NB, inputs | {"link": "sqrt"})


def _two_groups(x: Any, y: Any) -> Values:
    """The fit reproduces both group means, whatever theta. For whole counts, the score of theta is a finite sum."""
    means = np.array([y[x[:, 0] == group].mean() for group in (0, 1)])
    mu = means[x[:, 0].astype(int)]

    def score(theta: float) -> float:
        return float(sum(np.sum(1 / (theta + np.arange(count))) for count in y) - np.log(1 + mu / theta).sum())

    theta = optimize.brentq(score, 0.01, 100, xtol=1e-14)
    variances = (1 / means + 1 / theta) / np.bincount(x[:, 0].astype(int))
    return {"coef": np.diff(np.log(means), prepend=0), "theta": theta, "se": np.sqrt(np.cumsum(variances))}


def _closed_forms() -> Iterator[ClosedForm]:
    x = np.repeat([0.0, 1.0], [12, 18])[:, None]
    yield ClosedForm(
        Case("glm_nb/two-groups", GLM_NB, {"x": x, "y": np.arange(30.0) ** 2 % 17 * (1 + x[:, 0])}), _two_groups
    )


_SHARED = Invariances(GLM_NB, samples(2), _counts, ("predicted", "theta"))


def _rows_twice(source: Source, sample: Sample) -> Agreement:
    """Every row twice over leaves the estimates, and halves their variances."""
    case = _SHARED.case(sample)
    twice = case.changed(**{name: np.concatenate([case.inputs[name]] * 2) for name in ("x", "y")})
    halved = dict.fromkeys(("se", "theta_se"), lambda se: se / np.sqrt(2))
    return carries_over(ask(source, case), ask(source, twice), {"coef": unchanged, "theta": unchanged, **halved})


ENTRY = Entry(
    "glm_nb", _cases, _closed_forms, (_SHARED.law("rows-twice", _rows_twice), _SHARED.affine(), _SHARED.row_order())
)
