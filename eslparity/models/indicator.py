"""Least squares as a classifier: regress the indicator of each class, and pick the largest fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.models.boundary import Boundary, require_two_classes
from eslparity.models.design import Design
from eslparity.models.discriminant import summarise_classes
from eslparity.models.linear import ALIASING, MultipleFit, fit_linear


@dataclass(frozen=True, eq=False)
class IndicatorPrediction(Frozen):
    labels: NDArray[Any]
    scores: Floats
    """A column a level. Rows sum to 1, but they are not probabilities: they leave [0, 1]."""


@dataclass(frozen=True, eq=False)
class IndicatorFit(Frozen):
    levels: NDArray[Any]
    regression: MultipleFit

    def predict(self, X: Any = None) -> IndicatorPrediction:
        """For two classes this cuts the fit to a 0/1 response at 0.5. The first level wins a tie."""
        scores = self.regression.predict(X)
        return IndicatorPrediction(self.levels[scores.argmax(axis=1)], scores)

    def boundary(self) -> Boundary:
        require_two_classes(len(self.levels))
        return self.regression[1].boundary()


def least_squares_classifier(X: ArrayLike, g: Any) -> IndicatorFit:
    arrays.same_rows(X=X, g=g)
    design = Design.of(X, intercept=True)
    classes, codes = summarise_classes(design.matrix, g, design.names, None)
    indicators = (codes[:, None] == np.arange(len(classes.levels))).astype(float)
    regression = fit_linear(design, indicators, [str(level) for level in classes.levels], None, ALIASING)
    assert isinstance(regression, MultipleFit)
    return IndicatorFit(classes.levels, regression)
