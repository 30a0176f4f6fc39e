"""n points uniform in the unit ball of p dimensions. Arguments broadcast, and scalars give a scalar."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.rng import RStream


def ball_density(p: ArrayLike, *, log: bool = False) -> Any:
    """Gamma(1 + p/2) / pi^(p/2). It is infinite in double precision from p = 436: ask for the `log`."""
    half = _counts(p, "p") / 2
    log_density = gammaln(1 + half) - half * np.log(np.pi)
    with np.errstate(over="ignore"):
        return log_density if log else np.exp(log_density)


def radius_cdf(r: ArrayLike, p: ArrayLike) -> Any:
    """P(one point is within r of the centre) = r^p."""
    return np.clip(arrays.finite(r, "r"), 0, 1) ** _counts(p, "p")


def nearest_distance_cdf(r: ArrayLike, n: ArrayLike, p: ArrayLike) -> Any:
    """1 - (1 - r^p)^n, without the cancellation of either subtraction."""
    with np.errstate(divide="ignore"):
        return -np.expm1(_counts(n, "n") * np.log1p(-radius_cdf(r, p)))


def nearest_distance_quantile(q: ArrayLike, n: ArrayLike, p: ArrayLike) -> Any:
    """(1 - (1 - q)^(1/n))^(1/p). Typed so, it gives 0 once 1/n is lost beside 1."""
    probability = arrays.finite(q, "q")
    if ((probability < 0) | (probability > 1)).any():
        raise InputError("q is a probability, so it must lie between 0 and 1.")
    with np.errstate(divide="ignore"):
        return (-np.expm1(np.log1p(-probability) / _counts(n, "n"))) ** (1 / _counts(p, "p"))


def nearest_distance_median(n: ArrayLike, p: ArrayLike) -> Any:
    """The median distance from the centre to the nearest of n points, (1 - 2^(-1/n))^(1/p)."""
    return nearest_distance_quantile(0.5, n, p)


def sample_ball(n: int, p: int, rng: RStream) -> Floats:
    """Directions from `matrix(rnorm(n * p), n)`, then radii from `runif(n)^(1/p)`."""
    n, p = arrays.whole(n, "n", 1), arrays.whole(p, "p", 1)
    directions = rng.rnorm(n * p).reshape((n, p), order="F")
    return np.asarray(directions * (rng.runif(n) ** (1 / p) / np.linalg.norm(directions, axis=1))[:, None])


def _counts(values: ArrayLike, name: str) -> Floats:
    counts = arrays.finite(values, name)
    if (wrong := (counts < 1) | (counts % 1 != 0)).any():
        raise InputError(f"{name} is {counts[wrong].flat[0]:g}. It must be a whole number, 1 or more.")
    return counts
