"""Gaussian classes with a common covariance, where the best rule and the risk of any linear rule are exact."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError
from eslparity.models.boundary import Boundary, require_two_classes
from eslparity.models.design import Columns
from eslparity.rng import RStream
from eslparity.theory.decision import bayes_decision, loss_matrix


@dataclass(frozen=True, eq=False, init=False)
class GaussianModel(Frozen):
    """Classes are numbered from 0. A `loss` is loss[true, predicted], and defaults to counting errors."""

    means: Floats
    """A row a class."""
    covariance: Floats
    prior: Floats

    def __init__(self, means: ArrayLike, covariance: ArrayLike, prior: ArrayLike | None = None) -> None:
        centres = arrays.matrix(means, "means").copy()
        classes, p = centres.shape
        spread = np.atleast_2d(arrays.finite(covariance, "covariance")).copy()
        if classes < 2:
            raise InputError("means has one row. A classifier needs at least two classes.")
        if spread.shape != (p, p):
            raise InputError(f"covariance has shape {spread.shape}, but the means have {p} features.")
        if not _is_positive_definite(spread):
            raise InputError("covariance must be symmetric and positive definite. Check its correlations.")
        shares = np.full(classes, 1 / classes) if prior is None else arrays.priors(prior, classes)
        vars(self).update(means=centres, covariance=spread, prior=shares)
        self.__post_init__()

    def sample(self, n: int, rng: RStream) -> tuple[Floats, Ints]:
        """n rows of each class in turn, each by one call of `mvrnorm`, and their classes."""
        x = np.vstack([rng.mvrnorm(n, mean, self.covariance) for mean in self.means])
        return x, np.repeat(np.arange(len(self.means)), len(x) // len(self.means))

    def posterior(self, X: ArrayLike) -> Floats:
        centre = self.means.mean(axis=0)
        x, offsets = Columns.of(None, len(centre)).select(X) - centre, self.means - centre
        slopes = np.linalg.solve(self.covariance, offsets.T)
        with np.errstate(divide="ignore"):
            joint = x @ slopes - np.sum(offsets.T * slopes, axis=0) / 2 + np.log(self.prior)
        return np.asarray(special.softmax(joint, axis=1))

    def predict(self, X: ArrayLike, loss: ArrayLike | None = None) -> Ints:
        """The Bayes rule."""
        return bayes_decision(self.posterior(X), loss)

    def boundary(self, loss: ArrayLike | None = None) -> Boundary:
        """The Bayes rule for two classes. Under the default loss its coefficients are the log-odds."""
        slope = np.linalg.solve(self.covariance, self._difference())
        cost = loss_matrix(loss, 2)
        regrets = self.prior * [cost[0, 1] - cost[0, 0], cost[1, 0] - cost[1, 1]]
        if (regrets <= 0).any():
            raise InputError("There is a boundary only if both priors are positive and errors cost more than hits.")
        return Boundary(np.log(regrets[1] / regrets[0]) - slope @ self.means.mean(axis=0), slope)

    def risk(self, boundary: Boundary, loss: ArrayLike | None = None) -> float:
        """The expected loss of a linear rule, whose score is normal in each class."""
        arrays.same_length(len(boundary.slope), "The boundary's slope", len(self._difference()), "features")
        scores = boundary.intercept + self.means @ boundary.slope
        sd = np.sqrt(boundary.slope @ self.covariance @ boundary.slope)
        z = scores / sd if sd else np.where(scores > 0, np.inf, -np.inf)
        chances = special.ndtr(np.column_stack([-z, z]))
        return float(self.prior @ np.sum(chances * loss_matrix(loss, 2), axis=1))

    def bayes_risk(self, loss: ArrayLike | None = None) -> float:
        return self.risk(self.boundary(loss), loss)

    def population_least_squares(self) -> Floats:
        """E[XX']^-1 E[XY] for the 0/1 class Y, the intercept first."""
        difference, variance = self._difference(), self.prior[0] * self.prior[1]
        slope = np.linalg.solve(self.covariance + variance * np.outer(difference, difference), variance * difference)
        return np.append(self.prior[1] - self.prior @ self.means @ slope, slope)

    def independence_boundary(self) -> Boundary:
        """The Independence Rule with known parameters: the Bayes rule if the correlations were 0."""
        return GaussianModel(self.means, np.diag(np.diag(self.covariance)), self.prior).boundary()

    def independence_bound(self) -> float:
        """Phi(-c sqrt(K) / (1 + K)), the most that rule risks (Bickel and Levina, 2004).

        c is the Mahalanobis distance between the means and K the condition number of the correlations.
        """
        difference = self._difference()
        if self.prior[0] != self.prior[1]:
            raise InputError("The bound holds for equal priors. For others use risk(independence_boundary()).")
        distance = np.sqrt(difference @ np.linalg.solve(self.covariance, difference))
        condition = np.linalg.cond(_correlations(self.covariance))
        return float(special.ndtr(-distance * np.sqrt(condition) / (1 + condition)))

    def _difference(self) -> Floats:
        require_two_classes(len(self.means))
        return np.asarray(self.means[1] - self.means[0])


def _correlations(covariance: Floats) -> Floats:
    sd = np.sqrt(np.diag(covariance))
    return np.asarray(covariance / np.outer(sd, sd))


def _is_positive_definite(covariance: Floats) -> bool:
    if (np.diag(covariance) <= 0).any():
        return False
    correlations = _correlations(covariance)
    smallest = len(covariance) * np.finfo(float).eps
    return np.allclose(correlations, correlations.T) and np.linalg.eigvalsh(correlations)[0] > smallest
