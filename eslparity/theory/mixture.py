"""The two-class mixture of ESL section 2.3.3."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError
from eslparity.models.design import Columns
from eslparity.rng import RStream

_CLASS_MEANS = ((1.0, 0.0), (0.0, 1.0))
_CENTRES = 10
_VARIANCE = 1 / 5
_REACH = 7.0  # standard deviations; beyond lies 1e-12 of the mass
_ROOT_STEP = 0.01
_FIRST_STEP = 0.2
_INTERVAL_ERROR = 1e-9


@dataclass(frozen=True, eq=False, init=False)
class Mixture(Frozen):
    """Each class picks one of its centres uniformly, and adds N(0, I/5) noise. Classes are equally likely."""

    centres: Floats
    """Indexed by class (0 blue, 1 orange), centre and coordinate."""

    def __init__(self, centres: ArrayLike) -> None:
        points = arrays.finite(centres, "centres").copy()
        if points.ndim != 3 or points.shape[::2] != (2, 2) or points.size == 0:
            raise InputError(f"centres has shape {points.shape}. It must be (2 classes, centres, 2 coordinates).")
        vars(self).update(centres=arrays.read_only(points))

    @classmethod
    def draw(cls, rng: RStream) -> "Mixture":
        """In R: `mvrnorm(10, c(1, 0), diag(2))`, then the same around `c(0, 1)`."""
        return cls([rng.mvrnorm(_CENTRES, mean, np.eye(2)) for mean in _CLASS_MEANS])

    def sample(self, n: int, rng: RStream) -> tuple[Floats, Ints]:
        """n points a class. In R, for each: `centres[sample(10, n, TRUE), ] + mvrnorm(n, c(0, 0), diag(2) / 5)`."""
        classes = [
            centres[rng.sample(len(centres), n, replace=True) - 1] + rng.mvrnorm(n, [0, 0], _VARIANCE * np.eye(2))
            for centres in self.centres
        ]
        return np.vstack(classes), np.repeat([0, 1], len(classes[0]))

    def posterior(self, X: ArrayLike) -> Floats:
        """A column a class."""
        x = Columns.of(None, 2).select(X)
        squared = sum((x[:, j, None, None] - self.centres[..., j]) ** 2 for j in (0, 1))
        return np.asarray(special.softmax(special.logsumexp(-squared / (2 * _VARIANCE), axis=2), axis=1))

    def predict(self, X: ArrayLike) -> Ints:
        """The Bayes rule."""
        return np.asarray(self.posterior(X).argmax(axis=1))

    def bayes_risk(self) -> float:
        """The integral of min(f0, f1) / 2 = 1/2 - |f1 - f0| / 4, good to about 1e-8.

        Along x2 the integral of f1 - f0 is a sum of normal distribution functions. That of its absolute value
        is the total variation of this sum, which is taken between the points where f1 = f0. Along x1 the
        result has kinks, so Simpson's rule is refined where it needs to be.
        """
        first, second = (self.centres[..., j].ravel() / np.sqrt(_VARIANCE) for j in (0, 1))
        signs = np.repeat([-1.0, 1.0], len(first) // 2) * 2 / len(first)
        x2 = _grid(second, _ROOT_STEP)
        bells = np.exp(-((x2 - second[:, None]) ** 2) / 2)

        def variation(x1: Floats) -> Floats:
            weights = signs * np.exp(-((x1[:, None] - first) ** 2) / 2) / np.sqrt(2 * np.pi)
            difference = weights @ bells
            line, cell = np.divmod(np.flatnonzero(np.diff(difference > 0, axis=1)), len(x2) - 1)
            below, above = difference[line, cell], difference[line, cell + 1]
            roots = x2[cell] + (x2[cell + 1] - x2[cell]) * below / (below - above)
            at_roots = np.sign(below - above) * np.sum(weights[line] * special.ndtr(roots[:, None] - second), axis=1)
            at_end = np.where(difference[:, -1] > 0, 1, -1) * weights.sum(axis=1)
            return np.asarray(2 * np.bincount(line, at_roots, len(x1)) + at_end)

        return 0.5 - _integrate(variation, _grid(first, _FIRST_STEP)) / 4


def _grid(centres: Floats, step: float) -> Floats:
    """Even steps that cover the neighbourhood of every centre, and skip the voids between far ones."""
    around = np.arange(-np.ceil(_REACH / step), np.ceil(_REACH / step) + 1)
    return np.asarray(np.unique(np.round(centres[:, None] / step) + around) * step)


def _integrate(f: Callable[[Floats], Floats], edges: Floats) -> float:
    """Adaptive Simpson, on all unfinished intervals at once."""
    left, width, total = edges[:-1], np.diff(edges), 0.0
    while len(left):
        values = f((left[:, None] + width[:, None] * np.linspace(0, 1, 5)).ravel()).reshape(-1, 5)
        coarse, fine = width * (values @ [1, 0, 4, 0, 1]) / 6, width * (values @ [1, 4, 2, 4, 1]) / 12
        done = np.abs(fine - coarse) < _INTERVAL_ERROR
        total += float(np.sum((fine + (fine - coarse) / 15)[done]))
        left, half = left[~done], width[~done] / 2
        left, width = np.append(left, left + half), np.append(half, half)
    return total
