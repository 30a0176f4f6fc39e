"""Link functions, clamped where R clamps them: under separation the clamps decide the answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from eslparity.arrays import Floats

EPSILON = float(np.finfo(float).eps)
_LOGIT_LIMIT = 30.0
_PROBIT_LIMIT = -special.ndtri(EPSILON)


@dataclass(frozen=True)
class Link:
    name: str
    apply: Callable[[Floats], Floats]
    """mean -> linear predictor"""
    invert: Callable[[Floats], tuple[Floats, Floats]]
    """linear predictor -> mean, and the mean's derivative"""
    allows: Callable[[Floats], bool] = lambda eta: True

    def __reduce__(self) -> tuple[Callable[[str], "Link"], tuple[str]]:
        """By name, since its functions cannot be pickled."""
        return _named, (self.name,)


def _named(name: str) -> Link:
    return LINKS[name]


def _invert_logit(eta: Floats) -> tuple[Floats, Floats]:
    odds = np.exp(eta)
    extreme = np.flatnonzero(np.abs(eta) > _LOGIT_LIMIT)
    odds[extreme] = EPSILON ** -np.sign(eta[extreme])
    total = 1 + odds
    mean = np.divide(odds, total, out=odds)
    slope = np.divide(mean, total, out=total)
    slope[extreme] = EPSILON
    return mean, slope


def _invert_probit(eta: Floats) -> tuple[Floats, Floats]:
    density = np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)
    return special.ndtr(np.clip(eta, -_PROBIT_LIMIT, _PROBIT_LIMIT)), np.maximum(density, EPSILON)


def _invert_cloglog(eta: Floats) -> tuple[Floats, Floats]:
    hazard = np.exp(np.minimum(eta, 700))
    return np.clip(-np.expm1(-hazard), EPSILON, 1 - EPSILON), np.maximum(hazard * np.exp(-hazard), EPSILON)


def _invert_log(eta: Floats) -> tuple[Floats, Floats]:
    mean = np.maximum(np.exp(eta), EPSILON)
    return mean, mean


LINKS = {
    link.name: link
    for link in (
        Link("logit", lambda mu: np.log(mu / (1 - mu)), _invert_logit),
        Link("probit", special.ndtri, _invert_probit),
        Link("cloglog", lambda mu: np.log(-np.log1p(-mu)), _invert_cloglog),
        Link("log", np.log, _invert_log),
        Link("identity", lambda mu: mu, lambda eta: (eta, np.ones_like(eta))),
        Link("sqrt", np.sqrt, lambda eta: (eta**2, 2 * eta), lambda eta: bool((eta > 0).all())),
        Link("inverse", np.reciprocal, lambda eta: (1 / eta, -1 / eta**2), lambda eta: bool(eta.all())),
    )
}
