"""The models: arrays in, frozen results out, with R's conventions."""

from eslparity.models.generalized import GeneralizedFit, glm
from eslparity.models.independence import IndependenceFit, independence_rule
from eslparity.models.indicator import IndicatorFit, least_squares_classifier
from eslparity.models.linear import LinearFit, MultipleFit, lm
from eslparity.models.linear_discriminant import LdaFit, lda
from eslparity.models.nearest import knn, knn_cv, knn_mean
from eslparity.models.quadratic_discriminant import QdaFit, qda

__all__ = [
    "GeneralizedFit",
    "IndependenceFit",
    "IndicatorFit",
    "LdaFit",
    "LinearFit",
    "MultipleFit",
    "QdaFit",
    "glm",
    "independence_rule",
    "knn",
    "knn_cv",
    "knn_mean",
    "lda",
    "least_squares_classifier",
    "lm",
    "qda",
]
