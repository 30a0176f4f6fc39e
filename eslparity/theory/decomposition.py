"""Bias and variance at fixed inputs, for y = f(x) + noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.errors import InputError
from eslparity.models import knn_mean, lm
from eslparity.models.design import Columns
from eslparity.models.neighbours import neighbours


@dataclass(frozen=True, eq=False)
class Decomposition(Frozen):
    """A value for each new point."""

    noise: float
    bias: Floats
    variance: Floats

    @property
    def error(self) -> Floats:
        """The expected squared error of predicting a new y."""
        return self.noise + self.bias**2 + self.variance


def bias_variance(
    X: ArrayLike, X_new: ArrayLike, f: Callable[[Floats], ArrayLike], sigma: float, k: int | None = None
) -> Decomposition:
    """For least squares, or for the mean of the `k` nearest neighbours. `f` maps a matrix to its true means.

    Both are linear in y. So the mean prediction is the prediction from noiseless data, and the variance is
    sigma^2 times the sum of squared weights: x'(X'X)^-1 x for least squares, and 1/k for k-NN.
    """
    if not sigma >= 0:
        raise InputError(f"sigma is {sigma}. A standard deviation is 0 or more.")
    x = arrays.matrix(X, "X")
    new = Columns.of(X, x.shape[1]).select(X_new)
    truth = arrays.vector(f(x), "f(X)", len(x))
    if k is None:
        fit = lm(x, truth)
        mean, squared_weights = fit.predict(new), fit._unscaled_variance(fit._design.new_rows(new))
    else:
        mean = knn_mean(x, new, truth, k)
        voters = sum(np.bincount(query, minlength=len(new)) for query, _ in neighbours(x, new, min(int(k), len(x))))
        squared_weights = 1 / np.asarray(voters)
    return Decomposition(sigma**2, mean - arrays.vector(f(new), "f(X_new)", len(new)), sigma**2 * squared_weights)
