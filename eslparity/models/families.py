"""Exponential families: what the response may be, its variance, deviance and likelihood."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError, warn
from eslparity.models.labels import Labels, is_categorical


@dataclass(frozen=True, eq=False)
class Response:
    y: Floats
    weights: Floats
    first_mean: Floats
    """Where the iteration starts."""
    trials: Floats | None = None
    """Of a two-column binomial response."""


@dataclass(frozen=True)
class Family:
    name: str
    links: tuple[str, ...]
    """The default first."""
    read: Callable[[Any, Floats], Response]
    variance: Callable[[Floats], Floats]
    unit_deviance: Callable[[Floats, Floats], Floats]
    mean_range: tuple[float, float]
    loglik: Callable[[Response, Floats, float], float]
    """Of the response, given the fitted means and the deviance."""
    estimates_dispersion: bool

    def __reduce__(self) -> tuple[Callable[[str], "Family"], tuple[str]]:
        """By name, since its functions cannot be pickled."""
        return _named, (self.name,)


def _named(name: str) -> Family:
    return FAMILIES[name]


def _read_binomial(given: Any, weights: Floats) -> Response:
    if is_categorical(given):
        given = Labels.of(given, "y").without_empty_levels().codes > 0  # the first level against the rest
    counts = arrays.matrix(given, "y")
    arrays.same_length(len(counts), "y", len(weights))
    if counts.shape[1] == 1:
        y = np.where(weights > 0, counts[:, 0], 0.0)
        if y.min() < 0 or y.max() > 1:
            raise InputError("y values must be 0 <= y <= 1. Pass counts as two columns, successes and failures.")
        if not y.any() or y[weights > 0].min() == 1:
            raise InputError("y has one class, so the likelihood has no maximum. Include rows of both.")
        return Response(y, weights, (weights * y + 0.5) / (weights + 1))
    if counts.shape[1] != 2 or (counts < 0).any():
        raise InputError("A binomial y with columns has two, successes and failures, and neither is negative.")
    trials = counts.sum(axis=1)
    y = counts[:, 0] / np.where(trials > 0, trials, 1.0)
    return Response(y, weights * trials, (trials * y + 0.5) / (trials + 1), trials)


def _read_whole_successes(given: Any, weights: Floats) -> Response:
    response = _read_binomial(given, weights)
    counts = response.weights * response.y if response.trials is None else np.asarray(given, dtype=float)
    if (np.abs(counts - np.round(counts)) > 1e-3).any():
        what = "#successes" if response.trials is None else "counts"
        warn(f"non-integer {what} in a binomial glm!")
    return response


def _read_poisson(given: Any, weights: Floats) -> Response:
    y = arrays.vector(given, "y", len(weights)).copy()
    if (y < 0).any():
        raise InputError("negative values not allowed for the 'Poisson' family. Check y.")
    return Response(y, weights, y + 0.1)


def _read_gaussian(given: Any, weights: Floats) -> Response:
    y = arrays.vector(given, "y", len(weights)).copy()
    return Response(y, weights, y)


def _read_gamma(given: Any, weights: Floats) -> Response:
    response = _read_gaussian(given, weights)
    if (response.y <= 0).any():
        raise InputError("non-positive values not allowed for the 'Gamma' family. Check y.")
    return response


def _log_ratio_term(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which is 0 at y = 0. It is several times quicker than scipy's xlogy."""
    is_zero = y == 0
    return np.asarray(y * np.log(y / (mu + is_zero) + is_zero))


def _binomial_loglik(response: Response, mu: Floats, deviance: float) -> float:
    trials = response.trials
    size = trials if trials is not None and (trials > 1).any() else response.weights
    n, hits = np.round(size), np.round(size * response.y)
    mass = gammaln(n + 1) - gammaln(hits + 1) - gammaln(n - hits + 1) + xlogy(hits, mu) + xlog1py(n - hits, -mu)
    return float(response.weights / np.where(size > 0, size, 1.0) @ mass)


def _poisson_loglik(response: Response, mu: Floats, deviance: float) -> float:
    y = np.round(response.y)
    is_count = np.abs(response.y - y) <= 1e-9 * np.maximum(1, y)
    return float(response.weights @ np.where(is_count, xlogy(y, mu) - mu - gammaln(y + 1), -np.inf))


def _gaussian_loglik(response: Response, mu: Floats, deviance: float) -> float:
    # Unlike lm, R's glm counts rows of weight zero here, which makes the likelihood 0.
    rows = len(mu)
    return float(np.log(response.weights).sum() - rows * (np.log(2 * np.pi * deviance / rows) + 1)) / 2


def _gamma_loglik(response: Response, mu: Floats, deviance: float) -> float:
    shape = response.weights.sum() / deviance
    scaled = shape * response.y / mu
    return float(response.weights @ (shape * np.log(scaled) - scaled - np.log(response.y) - gammaln(shape)))


def _no_loglik(response: Response, mu: Floats, deviance: float) -> float:
    return np.nan


_BINOMIAL = Family(
    "binomial",
    links=("logit", "probit", "cloglog", "log"),
    read=_read_whole_successes,
    variance=lambda mu: mu * (1 - mu),
    unit_deviance=lambda y, mu: 2 * (_log_ratio_term(y, mu) + _log_ratio_term(1 - y, 1 - mu)),
    mean_range=(0, 1),
    loglik=_binomial_loglik,
    estimates_dispersion=False,
)
_POISSON = Family(
    "poisson",
    links=("log", "identity", "sqrt"),
    read=_read_poisson,
    variance=lambda mu: mu,
    unit_deviance=lambda y, mu: 2 * (_log_ratio_term(y, mu) - (y - mu)),
    mean_range=(0, np.inf),
    loglik=_poisson_loglik,
    estimates_dispersion=False,
)
_GAUSSIAN = Family(
    "gaussian",
    links=("identity", "log", "inverse"),
    read=_read_gaussian,
    variance=np.ones_like,
    unit_deviance=lambda y, mu: (y - mu) ** 2,
    mean_range=(-np.inf, np.inf),
    loglik=_gaussian_loglik,
    estimates_dispersion=True,
)
_GAMMA = Family(
    "Gamma",
    links=("inverse", "identity", "log"),
    read=_read_gamma,
    variance=np.square,
    unit_deviance=lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)),
    mean_range=(0, np.inf),
    loglik=_gamma_loglik,
    estimates_dispersion=True,
)
FAMILIES = {
    family.name: family
    for family in (
        _BINOMIAL,
        _POISSON,
        _GAUSSIAN,
        _GAMMA,
        replace(_BINOMIAL, name="quasibinomial", read=_read_binomial, loglik=_no_loglik, estimates_dispersion=True),
        replace(_POISSON, name="quasipoisson", loglik=_no_loglik, estimates_dispersion=True),
    )
}
