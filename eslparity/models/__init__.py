"""The models: arrays in, frozen results out, with R's conventions."""

from eslparity.models.component_regression import ComponentFit, pcr, plsr
from eslparity.models.elastic_net import ElasticNetPath, glmnet
from eslparity.models.elastic_net_cv import CrossValidatedPath, cv_glmnet
from eslparity.models.generalized import GeneralizedFit, glm
from eslparity.models.independence import IndependenceFit, independence_rule
from eslparity.models.indicator import IndicatorFit, least_squares_classifier
from eslparity.models.linear import LinearFit, MultipleFit, lm
from eslparity.models.linear_discriminant import LdaFit, lda
from eslparity.models.multinomial import MultinomialFit, multinom
from eslparity.models.naive_bayes import NaiveBayesFit, naive_bayes
from eslparity.models.nearest import knn, knn_cv, knn_mean
from eslparity.models.negative_binomial import NegativeBinomialFit, glm_nb
from eslparity.models.principal_components import PrincipalComponents, prcomp
from eslparity.models.quadratic_discriminant import QdaFit, qda
from eslparity.models.resampling import Bootstrap, CrossValidation, boot, cv_glm
from eslparity.models.subsets import Subsets, regsubsets

__all__ = [
    "Bootstrap",
    "ComponentFit",
    "CrossValidatedPath",
    "CrossValidation",
    "ElasticNetPath",
    "GeneralizedFit",
    "IndependenceFit",
    "IndicatorFit",
    "LdaFit",
    "LinearFit",
    "MultinomialFit",
    "MultipleFit",
    "NaiveBayesFit",
    "NegativeBinomialFit",
    "PrincipalComponents",
    "QdaFit",
    "Subsets",
    "boot",
    "cv_glm",
    "cv_glmnet",
    "glm",
    "glm_nb",
    "glmnet",
    "independence_rule",
    "knn",
    "knn_cv",
    "knn_mean",
    "lda",
    "least_squares_classifier",
    "lm",
    "multinom",
    "naive_bayes",
    "pcr",
    "plsr",
    "prcomp",
    "qda",
    "regsubsets",
]
