"""Multinomial logistic regression, as `nnet::multinom` run to its optimum.

The first class is the baseline. Newton's method works in an orthonormal basis of the weighted columns, so that its
Hessian is as well conditioned as the probabilities allow, whatever the units of the data.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, special

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.design import Design
from eslparity.models.discriminant import Classification, classify
from eslparity.models.labels import Labels
from eslparity.models.linear import ALIASING
from eslparity.models.links import EPSILON
from eslparity.models.regression import checked_weights
from eslparity.models.solver import least_squares

MOST_COEFFICIENTS = 5000
_MOST_ITERATIONS = 100
_MOST_HALVINGS = 40
_STILL_MOVING = 1e-3
"""Of a log-odds, or of its size if a row lies far out, in a step that no longer changes the deviance."""


@dataclass(frozen=True, eq=False, repr=False)
class MultinomialFit(Frozen):
    coef: Floats
    """A row for each class but the first, and a column for each of `names`."""
    levels: NDArray[Any]
    converged: bool
    _design: Design
    _codes: Ints
    _weights: Floats
    _whitening: Floats

    @property
    def names(self) -> tuple[str, ...]:
        return self._design.names

    @cached_property
    def fitted(self) -> Floats:
        return np.asarray(special.softmax(_scores(self._design.matrix, self.coef), axis=1))

    @property
    def deviance(self) -> float:
        return _deviance(_scores(self._design.matrix, self.coef), self._codes, self._weights)

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.coef.size

    @property
    def se(self) -> Floats:
        basis, classes = self._design.matrix @ self._whitening, len(self.coef)
        back = np.kron(np.eye(classes), self._whitening)
        covariance = linalg.pinvh(_information(basis, self.fitted, self._weights))
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", back @ covariance, back)).reshape(self.coef.shape))

    def predict(self, X: Any = None) -> Classification:
        return classify(_scores(self._design.new_rows(X), self.coef), np.ones(1), self.levels, None)

    def __repr__(self) -> str:
        return f"MultinomialFit(levels={self.levels.tolist()}, names={list(self.names)})"


def multinom(X: ArrayLike, g: Any, *, weights: ArrayLike | None = None, intercept: bool = True) -> MultinomialFit:
    """Maximum likelihood, with no penalty."""
    arrays.same_rows(X=X, g=g, weights=weights)
    return fit_multinomial(Design.of(X, intercept), g, weights)


def fit_multinomial(design: Design, g: Any, weights: ArrayLike | None) -> MultinomialFit:
    x, classes = design.matrix, Labels.of(g).without_empty_levels()
    arrays.same_length(len(classes.codes), "g", len(x))
    w, shape = checked_weights(weights, len(x)), (len(classes.levels) - 1, x.shape[1])
    if design.offset is not None:
        raise InputError("multinom takes no offset(). Remove it from the formula.")
    if not all(shape):
        raise InputError("multinom needs at least two classes, and a column or an intercept.")
    if shape[0] * shape[1] > MOST_COEFFICIENTS:
        raise InputError(
            f"{shape[0] + 1:,} classes and {shape[1]:,} columns make more than {MOST_COEFFICIENTS:,} coefficients."
            " Check that g holds classes, and not measurements."
        )
    solution = least_squares(x, np.zeros(len(x)), w, ALIASING)
    if len(solution.kept) < x.shape[1]:
        raise InputError(f"{design.names[solution.aliased[0]]} is a combination of the columns before it. Drop it.")
    rotated, converged = _maximise(x @ solution.inverse, classes.codes, w, shape)
    if not converged:
        warn("a plane separates some classes, so the likelihood has no maximum and the coefficients are arbitrary")
    coef = rotated @ solution.inverse.T
    return MultinomialFit(coef, classes.levels, converged, design, classes.codes, w, solution.inverse)


def _maximise(x: Floats, codes: Ints, weights: Floats, shape: tuple[int, int]) -> tuple[Floats, bool]:
    """Under separation the deviance comes to rest, but the log-odds do not."""
    coef, indicators = np.zeros(shape), codes[:, None] == np.arange(1, shape[0] + 1)
    deviance = _deviance(_scores(x, coef), codes, weights)
    for _ in range(_MOST_ITERATIONS):
        chances = special.softmax(_scores(x, coef), axis=1)
        gradient = (weights[:, None] * (indicators - chances[:, 1:])).T @ x
        information = _information(x, chances, weights)
        step = np.linalg.lstsq(information, gradient.ravel(), rcond=EPSILON)[0].reshape(shape)
        rounding = 100 * EPSILON * (deviance + weights.mean())
        if np.vdot(gradient, step) <= rounding:
            moves = np.abs(x @ step.T) / (1 + np.abs(x @ coef.T))
            is_at_rest = moves.max() < _STILL_MOVING and np.linalg.cond(information) < 0.01 / EPSILON
            return coef + is_at_rest * step, bool(is_at_rest)
        for _ in range(_MOST_HALVINGS):
            if (lower := _deviance(_scores(x, coef + step), codes, weights)) <= deviance + rounding:
                break
            step /= 2
        coef, deviance = coef + step, lower
    return coef, False


def _scores(x: Floats, coef: Floats) -> Floats:
    return np.column_stack([np.zeros(len(x)), x @ coef.T])


def _deviance(scores: Floats, codes: Ints, weights: Floats) -> float:
    return float(-2 * weights @ special.log_softmax(scores, axis=1)[np.arange(len(codes)), codes])


def _information(x: Floats, chances: Floats, weights: Floats) -> Floats:
    """The block of classes j and k is X' diag(w p_j (1[j = k] - p_k)) X."""
    classes, width = chances.shape[1] - 1, x.shape[1]
    blocks = np.empty((classes, width, classes, width))
    for j in range(1, classes + 1):
        others = np.delete(chances, j, axis=1).sum(axis=1)  # 1 - p_j, with all its digits
        for k in range(1, j + 1):
            by_row = weights * chances[:, j] * (others if j == k else -chances[:, k])
            blocks[j - 1, :, k - 1] = blocks[k - 1, :, j - 1] = (x.T * by_row) @ x
    return blocks.reshape(classes * width, -1)
