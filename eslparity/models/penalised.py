"""The gaussian and the binomial elastic net at one lambda, on glmnet's scale."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import expit

from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError, warn
from eslparity.models.active_set import PenalisedSquares
from eslparity.models.compressed import Centred, Compressed

_SMALL_GAIN = 1e-5
_MANY_COLUMNS = 500
_MOST_NEWTON_STEPS = 100
_SETTLED = 1e-7
"""A Newton step that moves no log-odds by more than this leaves an error of about its square."""
_LEAST_VARIANCE = 1e-14
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Penalty:
    alpha: float
    factors: Floats
    """One a column. 0 leaves it unpenalised, and infinity leaves it out."""
    standardize: bool
    intercept: bool

    def parts(self, strength: float) -> tuple[float, float]:
        """Of the lasso and of ridge."""
        return (strength, 0.0) if np.isinf(strength) else (strength * self.alpha, strength * (1 - self.alpha))


@dataclass(frozen=True, eq=False)
class Scaling:
    """The columns that take part, and their units."""

    used: Ints
    mean: Floats
    sd: Floats
    factors: Floats
    width: int

    @classmethod
    def of(cls, data: Centred, penalty: Penalty) -> "Scaling":
        is_out = np.isinf(penalty.factors)
        used = np.flatnonzero((data.x_spread > 0) & ~is_out)
        factors = np.where(is_out, 1.0, penalty.factors)
        if not factors[used].any():
            raise InputError("No penalised column of X varies, so there is nothing to shrink. Check X.")
        sd = data.x_spread[used] / np.sqrt(data.weight) if penalty.standardize else np.ones(len(used))
        return cls(used, data.x_mean[used], sd, factors[used] / factors.mean(), len(factors))

    def steepest(self, pull: Floats) -> float:
        """The least l1 that holds every penalised column at zero against this pull."""
        return float(np.max(np.abs(pull[self.factors > 0]) / self.factors[self.factors > 0]))

    def restored(self, standard: Floats) -> Floats:
        """Coefficients in the data's units, the intercept first."""
        coef, slopes = np.zeros(self.width + 1), standard[1:] / self.sd
        coef[0], coef[self.used + 1] = standard[0] - self.mean @ slopes, slopes
        return coef


class Objective(Protocol):
    """Coefficients are in standard units, the intercept first."""

    scaling: Scaling
    penalty: Penalty
    null_deviance: float
    null: Floats
    """The fit at an infinite lambda."""
    entry: float
    """The lambda below which the lasso leaves that fit."""
    grid_start: float
    """The same, except that glmnet's ridge overlooks unpenalised columns: if binomial, or from 500 columns."""

    def solve(self, strength: float, start: Floats) -> Floats: ...

    def explained(self, coef: Floats) -> float:
        """The share of the null deviance."""

    def is_small(self, gain: float, explained: float) -> bool:
        """Is this gain in the share explained small enough to end the path?"""


class GaussianObjective:
    def __init__(self, rows: Compressed, penalty: Penalty) -> None:
        data = rows.centred(penalty.intercept)
        self.scaling, self.penalty, self.null_deviance = Scaling.of(data, penalty), penalty, float(data.y @ data.y)
        if not self.null_deviance:
            raise InputError("y is constant, so there is nothing to fit. Check the response.")
        self._a = data.x if len(self.scaling.used) == self.scaling.width else data.x[:, self.scaling.used]
        self._a /= self.scaling.sd * np.sqrt(data.weight)
        self._z, self._mean = data.y / np.sqrt(data.weight), data.y_mean
        self._squares = PenalisedSquares(self._a, self._z, self.scaling.factors)
        self.null, self.entry = self.solve(np.inf, np.zeros(len(self.scaling.used) + 1)), self._squares.entry
        overlooks = not penalty.alpha and self.scaling.width >= _MANY_COLUMNS
        self.grid_start = self.scaling.steepest(self._z @ self._a) if overlooks else self.entry

    def solve(self, strength: float, start: Floats) -> Floats:
        # glmnet penalises the fit to y / sd(y). In y's own units that divides the ridge part by sd(y).
        l1, l2 = self.penalty.parts(strength)
        return np.append(self._mean, self._squares.solve(l1, l2 / float(np.linalg.norm(self._z)), start[1:]))

    def explained(self, coef: Floats) -> float:
        fitted = self._a @ coef[1:]
        return float(fitted @ (2 * self._z - fitted) / (self._z @ self._z))

    def is_small(self, gain: float, explained: float) -> bool:
        return gain < _SMALL_GAIN * explained


class BinomialObjective:
    """Newton's method: each step is a weighted least-squares problem with the same penalty."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, penalty: Penalty) -> None:
        self.scaling = Scaling.of(Compressed.of(x, None, weights).centred(penalty.intercept), penalty)
        self.penalty = penalty
        self._x = x.T[self.scaling.used].T
        self._x -= self.scaling.mean
        self._x /= self.scaling.sd
        self._signs, self._shares = 2 * y - 1, weights / weights.sum()
        self._has_warned = False
        start = np.zeros(len(self.scaling.used) + 1)
        start[0] = np.log(weights @ y / (weights @ (1 - y))) if penalty.intercept else 0.0
        self._null_loss = self._loss(self._log_odds(start))
        self.null_deviance = 2 * self._null_loss * float(weights.sum())
        is_free = self.scaling.factors == 0
        self.null = self._newton(start, np.flatnonzero(is_free), 0.0, 0.0) if is_free.any() else start
        self.entry = self.scaling.steepest(self._pull(self.null))
        self.grid_start = self.entry if penalty.alpha else self.scaling.steepest(self._pull(start))

    def solve(self, strength: float, start: Floats) -> Floats:
        l1, l2 = self.penalty.parts(strength)
        if l1 >= self.entry:
            return self.null
        coef, working, is_solved = start, start[1:] != 0, False
        while True:
            wanted = ~working & (np.abs(self._pull(coef)) >= l1 * self.scaling.factors)
            if is_solved and not wanted.any():
                return coef
            working |= wanted
            coef, is_solved = self._newton(coef, np.flatnonzero(working), l1, l2), True

    def explained(self, coef: Floats) -> float:
        return 1 - self._loss(self._log_odds(coef)) / self._null_loss

    def is_small(self, gain: float, explained: float) -> bool:
        return gain < _SMALL_GAIN

    def _newton(self, coef: Floats, working: Ints, l1: float, l2: float) -> Floats:
        def objective(coef: Floats, log_odds: Floats) -> float:
            return self._loss(log_odds) + float(self.scaling.factors @ (l1 * np.abs(coef[1:]) + l2 / 2 * coef[1:] ** 2))

        log_odds = self._log_odds(coef)
        for _ in range(_MOST_NEWTON_STEPS):
            target = self._quadratic_minimum(coef, log_odds, working, l1, l2)
            moved = self._log_odds(target)
            if np.abs(moved - log_odds).max() <= _SETTLED * max(1.0, np.abs(moved).max()):
                return target
            ceiling = objective(coef, log_odds) * (1 + _ROUNDING)
            while objective(target, moved) > ceiling:
                target, moved = (target + coef) / 2, (moved + log_odds) / 2
            coef, log_odds = target, moved
        if not self._has_warned:
            self._has_warned = True
            warn("glmnet did not converge: the classes are separated, and too little penalised. Use a larger lambda")
        return coef

    def _quadratic_minimum(self, coef: Floats, log_odds: Floats, working: Ints, l1: float, l2: float) -> Floats:
        miss = expit(-self._signs * log_odds)
        variance = np.fmax(miss * expit(self._signs * log_odds), _LEAST_VARIANCE)
        weights, z = self._shares * variance, log_odds + self._signs * miss / variance
        a, root = self._x.T[working].T, np.sqrt(weights)
        shares = weights / weights.sum() * self.penalty.intercept
        a_mean, z_mean = shares @ a, shares @ z
        a -= a_mean
        a *= root[:, None]
        squares = PenalisedSquares(a, (z - z_mean) * root, self.scaling.factors[working])
        slopes = squares.solve(l1, l2, coef[working + 1])
        target = np.zeros(len(coef))
        target[0], target[working + 1] = z_mean - a_mean @ slopes, slopes
        return target

    def _log_odds(self, coef: Floats) -> Floats:
        return np.asarray(coef[0] + self._x @ coef[1:])

    def _loss(self, log_odds: Floats) -> float:
        return float(self._shares @ np.logaddexp(0.0, -self._signs * log_odds))

    def _pull(self, coef: Floats) -> Floats:
        return np.asarray((self._shares * self._signs * expit(-self._signs * self._log_odds(coef))) @ self._x)
