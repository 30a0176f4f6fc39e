"""Decision theory: the action of least expected loss."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError
from eslparity.models.regression import checked_weights


def loss_matrix(loss: ArrayLike | None, classes: int) -> Floats:
    """loss[true, predicted]. None is 0-1 loss."""
    if loss is None:
        return 1 - np.eye(classes)
    matrix = arrays.finite(loss, "loss")
    if matrix.shape != (classes, classes):
        raise InputError(
            f"loss has shape {matrix.shape}, but there are {classes} classes. Make it {classes} x {classes},"
            " with a row for the true class and a column for the predicted."
        )
    return matrix


def expected_loss(posterior: ArrayLike, loss: ArrayLike | None = None) -> Floats:
    """A row for each row of `posterior`, and a column for each class that could be predicted."""
    chances = np.atleast_2d(arrays.finite(posterior, "posterior"))
    if chances.ndim != 2 or (chances < 0).any() or not np.allclose(chances.sum(axis=1), 1):
        raise InputError("Each row of posterior must hold a probability for every class, and sum to 1.")
    return chances @ loss_matrix(loss, chances.shape[1])


def bayes_decision(posterior: ArrayLike, loss: ArrayLike | None = None) -> Ints:
    """The index of the class of least expected loss, the first among equals."""
    return np.asarray(expected_loss(posterior, loss).argmin(axis=1))


def best_constant(y: ArrayLike, loss: Literal["squared", "absolute"], weights: ArrayLike | None = None) -> float:
    """The mean under squared loss and the median under absolute loss; of an interval of medians, its middle."""
    arrays.same_rows(y=y, weights=weights)
    arrays.one_of(loss, "loss", ("squared", "absolute"))
    values = arrays.vector(arrays.matrix(y, "y"), "y")
    mass = checked_weights(weights, len(values))
    if loss == "squared":
        return float(np.average(values, weights=mass))
    order = np.argsort(values)
    below, above = np.cumsum(mass[order]), np.cumsum(mass[order][::-1])[::-1]
    # A median has no more than half of the mass strictly on either side.
    is_median = (below >= np.append(above[1:], 0)) & (above >= np.append(0, below[:-1]))
    return float(values[order][is_median][[0, -1]].mean())


def one_nn_risk_bounds(bayes_risk: float) -> tuple[float, float]:
    """With two classes and unlimited data, 1-NN's risk lies between R and 2R(1 - R) (Cover and Hart, 1967)."""
    if not 0 <= bayes_risk <= 0.5:
        raise InputError(f"bayes_risk is {bayes_risk}. With two classes it lies between 0 and 0.5.")
    return bayes_risk, 2 * bayes_risk * (1 - bayes_risk)
