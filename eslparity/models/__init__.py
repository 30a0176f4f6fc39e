"""The models: arrays in, frozen results out, with R's conventions."""

from eslparity.models.component_regression import ComponentFit, pcr, plsr
from eslparity.models.elastic_net import ElasticNetPath, glmnet
from eslparity.models.elastic_net_cv import CrossValidatedPath, cv_glmnet
from eslparity.models.generalized import GeneralizedFit, glm
from eslparity.models.independence import IndependenceFit, independence_rule
from eslparity.models.indicator import IndicatorFit, least_squares_classifier
from eslparity.models.linear import LinearFit, MultipleFit, lm
from eslparity.models.linear_discriminant import LdaFit, lda
from eslparity.models.nearest import knn, knn_cv, knn_mean
from eslparity.models.principal_components import PrincipalComponents, prcomp
from eslparity.models.quadratic_discriminant import QdaFit, qda
from eslparity.models.subsets import Subsets, regsubsets

__all__ = [
    "ComponentFit",
    "CrossValidatedPath",
    "ElasticNetPath",
    "GeneralizedFit",
    "IndependenceFit",
    "IndicatorFit",
    "LdaFit",
    "LinearFit",
    "MultipleFit",
    "PrincipalComponents",
    "QdaFit",
    "Subsets",
    "cv_glmnet",
    "glm",
    "glmnet",
    "independence_rule",
    "knn",
    "knn_cv",
    "knn_mean",
    "lda",
    "least_squares_classifier",
    "lm",
    "pcr",
    "plsr",
    "prcomp",
    "qda",
    "regsubsets",
]
