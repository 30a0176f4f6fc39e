"""The Independence Rule (Bickel and Levina, 2004): LDA with only the diagonal of the pooled covariance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.models.boundary import Boundary, require_two_classes
from eslparity.models.design import Columns
from eslparity.models.discriminant import (
    Classes,
    Classification,
    centred,
    classify,
    linear_log_density,
    summarise_classes,
)
from eslparity.rng import RStream


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceFit(Classes):
    variances: Floats
    _columns: Columns

    def predict(self, X: ArrayLike, *, prior: ArrayLike | None = None, rng: RStream | None = None) -> Classification:
        centre, sd = self.prior @ self.means, np.sqrt(self.variances)
        standardised = self._columns.select(X) - centre
        standardised /= sd
        log_density = linear_log_density(standardised, (self.means - centre) / sd)
        return classify(log_density, self._prior(prior), self.levels, rng)

    def boundary(self) -> Boundary:
        """Its `intercept` and `slope` are those of the log-odds of the second class."""
        require_two_classes(len(self.levels))
        slope = (self.means[1] - self.means[0]) / self.variances
        return Boundary(np.log(self.prior[1] / self.prior[0]) - slope @ self.means.mean(axis=0), slope)


def independence_rule(
    X: ArrayLike, g: Any, prior: ArrayLike | None = None, *, shrinkage: ArrayLike = 0.0
) -> IndependenceFit:
    """Variances are pooled with the denominator n - K. Time and memory are linear in the features.

    `shrinkage` r, one number or one a feature, turns each class mean into max(1 - r, 0) * mean.
    """
    arrays.same_rows(X=X, g=g)
    x = arrays.matrix(X, "X")
    columns = Columns.of(X, x.shape[1])
    classes, codes = summarise_classes(x, g, columns.names, prior)
    shrinkage = arrays.by_name(shrinkage, columns.names, "shrinkage")
    r = arrays.vector(shrinkage, "shrinkage", None if np.ndim(shrinkage) == 0 else x.shape[1], "features")
    if (r < 0).any():
        raise InputError("shrinkage is negative, which would inflate the means. Use 0 or more.")
    residuals = centred(x, classes.means, codes)
    squares = np.einsum("ij,ij->j", residuals, residuals)
    if not squares.all():
        raise InputError(f"{columns.names[squares.argmin()]} is constant within every class. Drop it.")
    shrunken = replace(classes, means=np.maximum(1 - r, 0) * classes.means)
    return IndependenceFit(**vars(shrunken), variances=squares / (len(x) - len(classes.levels)), _columns=columns)
