"""Iteratively reweighted least squares.

Each step regresses the working response z = eta + (y - mu) / mu' on X, with weights w mu'^2 / V(mu). A step
that leaves the range of the family is halved. The start, the stopping rule and the weights kept for the
standard errors are R's, because they show in the answer from the fifth digit on.
"""

from dataclasses import dataclass

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.models.families import Family, Observations
from eslparity.models.links import Link
from eslparity.models.solver import Solution, least_squares, row_blocks

_TEMPORARIES = 6  # vectors alive at once, which must all fit in the cache


@dataclass(frozen=True, eq=False)
class Point:
    """The model at one value of the linear predictor."""

    eta: Floats
    mu: Floats
    slope: Floats
    deviance: float
    is_valid: bool


@dataclass(frozen=True, eq=False)
class Outcome:
    coef: Floats
    point: Point
    solution: Solution
    solve_weights: Floats
    """Those that entered the last solve, which belong to the point before the last."""
    iterations: int
    converged: bool
    was_halved: bool
    """Of the last step."""


@dataclass(frozen=True, eq=False)
class Irls:
    family: Family
    link: Link
    response: Observations
    epsilon: float
    maxit: int

    @property
    @np.errstate(all="ignore")
    def first_eta(self) -> Floats:
        return self.link.apply(self.response.first_mean)

    @np.errstate(all="ignore")
    def at(self, eta: Floats) -> Point:
        mu, slope = self.link.invert(eta)
        deviance = self.deviance(mu)
        low, high = self.family.mean_range
        is_valid = np.isfinite(deviance) and low < mu.min() and mu.max() < high and self.link.allows(eta)
        return Point(eta, mu, slope, deviance, bool(is_valid))

    @np.errstate(all="ignore")
    def deviance(self, mu: Floats) -> float:
        y, weights = self.response.y, self.response.weights
        blocks = row_blocks(len(mu), _TEMPORARIES)
        return float(sum(np.sum(weights[some] * self.family.unit_deviance(y[some], mu[some])) for some in blocks))

    @np.errstate(all="ignore")
    def run(self, x: Floats, offset: Floats | float, eta: Floats, coef: Floats | None = None) -> Outcome:
        """Start from `eta`. Only with the `coef` behind it can a first step be halved."""
        point = self.at(eta)
        if not (point.is_valid and np.isfinite(eta).all()):
            raise InputError("cannot find valid starting values: please specify some, with start=.")
        iterations, converged = 0, False
        while iterations < self.maxit and not converged:
            iterations += 1
            weights, solution = self.solve(x, offset, point)
            before = point.deviance
            coef, point, halvings = self._step(x, offset, coef, solution.coef)
            converged = abs(point.deviance - before) / (abs(point.deviance) + 0.1) < self.epsilon
            converged |= x.shape[1] == 0
        assert coef is not None
        return Outcome(coef, point, solution, weights, iterations if x.shape[1] else 0, converged, halvings > 0)

    def solve(self, x: Floats, offset: Floats | float, point: Point) -> tuple[Floats, Solution]:
        weights = self.response.weights * point.slope**2 / self.family.variance(point.mu)
        working = point.eta - offset + (self.response.y - point.mu) / point.slope
        working[weights == 0] = 0.0
        if not (np.isfinite(weights.sum()) and weights.any()):
            raise InputError("The iteration diverged. Rescale the data, try another link, or pass start=.")
        return weights, least_squares(x, working, weights, min(1e-7, self.epsilon / 1000))

    def _step(self, x: Floats, offset: Floats | float, old: Floats | None, new: Floats) -> tuple[Floats, Point, int]:
        for halvings in range(self.maxit + 1):
            point = self.at(x @ new + offset)
            if point.is_valid:
                return new, point, halvings
            if old is None:
                raise InputError(
                    "no valid set of coefficients has been found: please supply starting values, with start=."
                )
            new = (new + old) / 2
        raise InputError("cannot correct step size: the fit lies at the edge of the family's range. Try another link.")
