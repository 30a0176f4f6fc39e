"""Exponential families: what the response may be, its variance, deviance and likelihood."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import betaln, gammaln, xlog1py, xlogy

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError, warn
from eslparity.models.formatting import as_text
from eslparity.models.labels import Labels, is_categorical


@dataclass(frozen=True, eq=False)
class Observations:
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
    read: Callable[[Any, Floats], Observations]
    variance: Callable[[Floats], Floats]
    unit_deviance: Callable[[Floats, Floats], Floats]
    mean_range: tuple[float, float]
    loglik: Callable[[Observations, Floats, float], float]
    """Of the response, given the fitted means and the deviance."""
    estimates_dispersion: bool
    own_parameters: int = 0
    """Those that the AIC counts beside the coefficients."""
    theta: float | None = None
    variance_name: str | None = None

    @property
    def title(self) -> str:
        return self.name if self.theta is None else f"Negative Binomial({as_text(round(self.theta, 4))})"

    def __reduce__(self) -> tuple[Callable[..., "Family"], tuple[Any, ...]]:
        """By name, since its functions cannot be pickled."""
        return family_named, (self.name, self.theta, self.variance_name)


def family_named(name: str, theta: float | None = None, variance: str | None = None) -> Family:
    arrays.one_of(name, "family", (*FAMILIES, "negative.binomial", "quasi"))
    if (theta is None) == (name == "negative.binomial"):
        raise InputError('theta and family="negative.binomial" go together. To estimate theta, use glm_nb.')
    if variance is not None and name != "quasi":
        raise InputError(f'The {name} family has its own variance. Leave variance= out, or use family="quasi".')
    if theta is not None:
        return _negative_binomial(theta)
    return _quasi(variance or "constant") if name == "quasi" else FAMILIES[name]


def _read_binomial(given: Any, weights: Floats) -> Observations:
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
        return Observations(y, weights, (weights * y + 0.5) / (weights + 1))
    if counts.shape[1] != 2 or (counts < 0).any():
        raise InputError("A binomial y with columns has two, successes and failures, and neither is negative.")
    trials = counts.sum(axis=1)
    y = counts[:, 0] / np.where(trials > 0, trials, 1.0)
    return Observations(y, weights * trials, (trials * y + 0.5) / (trials + 1), trials)


def _read_whole_successes(given: Any, weights: Floats) -> Observations:
    response = _read_binomial(given, weights)
    counts = response.weights * response.y if response.trials is None else np.asarray(given, dtype=float)
    if (np.abs(counts - np.round(counts)) > 1e-3).any():
        what = "#successes" if response.trials is None else "counts"
        warn(f"non-integer {what} in a binomial glm!")
    return response


def _read_poisson(given: Any, weights: Floats) -> Observations:
    y = arrays.vector(given, "y", len(weights)).copy()
    if (y < 0).any():
        raise InputError("negative values not allowed for the 'Poisson' family. Check y.")
    return Observations(y, weights, y + 0.1)


def _read_gaussian(given: Any, weights: Floats) -> Observations:
    y = arrays.vector(given, "y", len(weights)).copy()
    return Observations(y, weights, y)


def _read_gamma(given: Any, weights: Floats) -> Observations:
    response = _read_gaussian(given, weights)
    if (response.y <= 0).any():
        raise InputError("non-positive values not allowed for the 'Gamma' family. Check y.")
    return response


def _log_ratio_term(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which is 0 at y = 0. It is several times quicker than scipy's xlogy."""
    is_zero = y == 0
    return np.asarray(y * np.log(y / (mu + is_zero) + is_zero))


def _binomial_loglik(response: Observations, mu: Floats, deviance: float) -> float:
    trials = response.trials
    size = trials if trials is not None and (trials > 1).any() else response.weights
    n, hits = np.round(size), np.round(size * response.y)
    mass = gammaln(n + 1) - gammaln(hits + 1) - gammaln(n - hits + 1) + xlogy(hits, mu) + xlog1py(n - hits, -mu)
    return float(response.weights / np.where(size > 0, size, 1.0) @ mass)


def _poisson_loglik(response: Observations, mu: Floats, deviance: float) -> float:
    y = np.round(response.y)
    is_count = np.abs(response.y - y) <= 1e-9 * np.maximum(1, y)
    return float(response.weights @ np.where(is_count, xlogy(y, mu) - mu - gammaln(y + 1), -np.inf))


def _gaussian_loglik(response: Observations, mu: Floats, deviance: float) -> float:
    # Unlike lm, R's glm counts rows of weight zero here, which makes the likelihood 0.
    rows = len(mu)
    return float(np.log(response.weights).sum() - rows * (np.log(2 * np.pi * deviance / rows) + 1)) / 2


def _gamma_loglik(response: Observations, mu: Floats, deviance: float) -> float:
    shape = response.weights.sum() / deviance
    scaled = shape * response.y / mu
    return float(response.weights @ (shape * np.log(scaled) - scaled - np.log(response.y) - gammaln(shape)))


def _no_loglik(response: Observations, mu: Floats, deviance: float) -> float:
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
    own_parameters=1,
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
    own_parameters=1,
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


def _negative_binomial(theta: float) -> Family:
    if not 0 < theta < np.inf:
        raise InputError(f"theta is {theta}. It must be positive and finite.")

    def read(given: Any, weights: Floats) -> Observations:
        y = arrays.vector(given, "y", len(weights)).copy()
        if (y < 0).any():
            raise InputError("negative values not allowed for the negative binomial family. Check y.")
        return Observations(y, weights, y + (y == 0) / 6)

    def unit_deviance(y: Floats, mu: Floats) -> Floats:
        # R puts 1 for a y below 1 in the first logarithm, which only a fractional count notices.
        return np.asarray(2 * (y * np.log(np.maximum(y, 1) / mu) - (y + theta) * np.log1p((y - mu) / (mu + theta))))

    def loglik(response: Observations, mu: Floats, deviance: float) -> float:
        y = response.y
        ways = -betaln(theta, y + 1) - np.log(theta + y)
        return float(response.weights @ (ways - theta * np.log1p(mu / theta) + xlogy(y, mu / (mu + theta))))

    own = {"read": read, "variance": lambda mu: mu + mu**2 / theta, "unit_deviance": unit_deviance, "loglik": loglik}
    return replace(FAMILIES["quasipoisson"], name="negative.binomial", theta=theta, **own)  # type: ignore[arg-type]


def _quasi(variance: str) -> Family:
    """Any link, with the deviance that belongs to the variance."""

    def squared(y: Floats, mu: Floats) -> Floats:
        return np.asarray(np.maximum(2 * ((y - mu) / mu - np.log((y + (y == 0)) / mu)), 0))

    def read(given: Any, weights: Floats) -> Observations:
        y = arrays.vector(given, "y", len(weights)).copy()
        first = np.clip(y, 0.001, 0.999) if like is _BINOMIAL else y + (like is not _GAUSSIAN) * (y == 0) / 10
        return Observations(y, weights, first)

    variances = {
        "constant": _GAUSSIAN,
        "mu(1-mu)": _BINOMIAL,
        "mu": _POISSON,
        "mu^2": replace(_GAMMA, unit_deviance=squared),
        "mu^3": replace(_GAMMA, variance=lambda mu: mu**3, unit_deviance=lambda y, mu: (y - mu) ** 2 / (y * mu**2)),
    }
    arrays.one_of(variance, "variance", tuple(variances))
    like, links = variances[variance], ("identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt")
    return replace(
        like, name="quasi", links=links, read=read, loglik=_no_loglik, estimates_dispersion=True, variance_name=variance
    )
