"""The stream as users see it: R's function names, argument checks and recycling."""

import math
from numbers import Real
from typing import Any, Literal

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike, NDArray

from eslparity import arrays
from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError
from eslparity.rng import indices, weighted
from eslparity.rng.binomial import binomials
from eslparity.rng.normal import standard_normals
from eslparity.rng.twister import WORDS, Twister

SampleKind = Literal["rejection", "rounding"]

_INT_MAX = 2**31 - 1
_KIND_CODES: dict[SampleKind, int] = {
    "rejection": 10403,
    "rounding": 403,
}  # with Mersenne-Twister and Inversion
_NEGATIVE_EIGENVALUE = 1e-6


class RStream:
    """R's generator after `set.seed(seed)`. Use `sample_kind="rounding"` for R before 3.6."""

    def __init__(self, seed: int, sample_kind: SampleKind = "rejection") -> None:
        arrays.one_of(sample_kind, "sample_kind", tuple(_KIND_CODES))
        if arrays.whole(seed, "seed", -_INT_MAX) > _INT_MAX:
            raise InputError(f"seed is {seed}. R's seeds go up to {_INT_MAX}.")
        self._twister = Twister.seeded(int(seed))
        self._sample_kind = sample_kind

    @classmethod
    def from_random_seed(cls, random_seed: ArrayLike) -> "RStream":
        """Carry on from R's `.Random.seed`."""
        state = arrays.vector(random_seed, ".Random.seed").astype(np.int64)
        kinds = {code: kind for kind, code in _KIND_CODES.items()}
        if len(state) != WORDS + 2 or state[0] not in kinds or not 0 < state[1] <= WORDS:
            raise InputError("Only the .Random.seed of R's default generator is supported. See RNGkind().")
        stream = cls(0, kinds[state[0]])
        stream._twister = Twister(state[2:].astype(np.uint32), int(state[1]))
        return stream

    @property
    def random_seed(self) -> NDArray[np.int32]:
        """What R's `.Random.seed` holds at this point."""
        words, position = self._twister.state
        return np.concatenate([[_KIND_CODES[self._sample_kind], position], words]).astype(np.int32)

    def runif(self, n: float, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Floats:
        n = _count(n, "n")
        low = _recycled(min, "min", n)
        width = _recycled(max, "max", n) - low
        if (width < 0).any():
            raise InputError("max is below min. Swap them.")
        return _shifted(self._twister.take(_count_random(width, n)), low, width, n)

    def rnorm(self, n: float, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
        n = _count(n, "n")
        centre, spread = _recycled(mean, "mean", n), _recycled(sd, "sd", n)
        if (spread < 0).any():
            raise InputError("sd is negative. A standard deviation is 0 or more.")
        return _shifted(standard_normals(self._twister, _count_random(spread, n)), centre, spread, n)

    def rbinom(self, n: float, size: ArrayLike, prob: ArrayLike) -> Ints:
        n = _count(n, "n")
        trials, chance = _recycled(size, "size", n), _recycled(prob, "prob", n)
        if ((trials < 0) | (trials % 1 != 0) | (trials >= _INT_MAX)).any():
            raise InputError(f"size must hold whole numbers from 0 to {_INT_MAX - 1}.")
        if ((chance < 0) | (chance > 1)).any():
            raise InputError("prob must lie between 0 and 1.")
        return binomials(self._twister, np.broadcast_to(trials, n), np.broadcast_to(chance, n))

    def mvrnorm(self, n: int, mu: ArrayLike, sigma: ArrayLike, *, empirical: bool = False) -> Floats:
        """`MASS::mvrnorm`, a row a draw. Only the lower triangle of `sigma` is read.

        With `empirical`, the sample itself has this mean and covariance.
        """
        mean = arrays.vector(mu, "mu")
        p = len(mean)
        n = arrays.whole(n, "n", p + 1 if empirical else 1)
        covariance = np.atleast_2d(arrays.finite(sigma, "sigma"))
        if covariance.shape != (p, p) or p == 0:
            raise InputError(f"sigma has shape {covariance.shape}, but mu has {p} values. Make it {p} x {p}.")
        # The signs of the eigenvectors decide the draws, and this is the LAPACK driver that R uses.
        values, vectors = scipy.linalg.eigh(covariance, lower=True, driver="evr")
        if values[0] < -_NEGATIVE_EIGENVALUE * abs(values[-1]):
            raise InputError(
                f"sigma is not positive semi-definite: it has the eigenvalue {values[0]:.3g}."
                " Check that its correlations are consistent and within -1 and 1."
            )
        normals = standard_normals(self._twister, n * p).reshape((n, p), order="F")
        if empirical:
            normals = np.sqrt(n - 1) * np.linalg.svd(normals - normals.mean(axis=0), full_matrices=False).U
        root = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
        return np.asarray(mean + normals @ root.T)

    def sample(
        self, values: ArrayLike, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
    ) -> NDArray[Any]:
        """R's `sample`. As there, a single number n of 1 or more stands for 1, ..., n, even inside a list."""
        population = np.atleast_1d(values)
        if population.ndim != 1:
            raise InputError(f"values has shape {population.shape}. Pass a vector, or a number n for 1 to n.")
        is_count = len(population) == 1 and population.dtype.kind in "fiu" and population[0] >= 1
        n = _count(population.item(), "values") if is_count else len(population)
        size = n if size is None else _count(size, "size")
        if n > _INT_MAX:
            raise InputError(f"Cannot sample from {n} values. The limit is {_INT_MAX}.")
        if is_count and n >= indices.HASH_ABOVE:  # there R keeps the fraction, and can draw a number past n
            arrays.whole(population.item(), "values", 1)
        if size > n and not (replace and n):
            raise InputError(f"Cannot take {size} of {n} values. Take fewer, or pass replace=True.")
        drawn = self._draw_indices(n, size, replace, prob)
        return drawn + 1 if is_count else population[drawn]

    def _draw_indices(self, n: int, size: int, replace: bool, prob: ArrayLike | None) -> Ints:
        rounding = self._sample_kind == "rounding"
        if prob is None:
            draw = indices.with_replacement if replace else indices.without_replacement
            return draw(self._twister, n, size, rounding)
        weights = arrays.vector(prob, "prob", n, "values to sample")
        needed = 1 if replace else max(size, 1)
        if (weights < 0).any() or np.count_nonzero(weights) < needed:
            raise InputError(f"prob must have no negative value and at least {needed} positive.")
        if replace:
            return weighted.with_replacement(self._twister, weights, size, rounding)
        return weighted.without_replacement(self._twister, weights, size)


def _count(value: float, name: str) -> int:
    """R drops the fraction, so half of 263 rows are 131."""
    if not isinstance(value, Real) or not 0 <= value < math.inf:
        raise InputError(f"{name} is {value!r}. It must be a number, 0 or more.")
    return int(value)


def _recycled(parameter: ArrayLike, name: str, n: int) -> Floats:
    values = arrays.vector(parameter, name)
    if len(values) == 0:
        raise InputError(f"{name} is empty. Give at least one value.")
    return values if len(values) == 1 else np.resize(values, n)


def _count_random(scale: Floats, n: int) -> int:
    """A draw with no spread takes nothing from the stream."""
    return int(np.count_nonzero(np.broadcast_to(scale, n))) if not scale.all() else n


def _shifted(draws: Floats, location: Floats, scale: Floats, n: int) -> Floats:
    if len(draws) < n:
        spread_out = np.zeros(n)
        spread_out[np.broadcast_to(scale != 0, n)] = draws
        draws = spread_out
    draws *= scale
    draws += location
    return draws
