"""Statistical learning in Python, checked against R, closed forms and properties. See docs/api.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eslparity.errors import EslparityError, FitWarning, InputError
    from eslparity.models import (
        boot,
        cv_glm,
        cv_glmnet,
        glm,
        glm_nb,
        glmnet,
        independence_rule,
        knn,
        knn_cv,
        knn_mean,
        lda,
        least_squares_classifier,
        lm,
        multinom,
        pcr,
        plsr,
        prcomp,
        qda,
        regsubsets,
    )
    from eslparity.models.boundary import Boundary
    from eslparity.models.naive_bayes import naive_bayes
    from eslparity.rng import RStream
    from eslparity.theory import (
        GaussianModel,
        Mixture,
        ball_density,
        bayes_decision,
        best_constant,
        bias_variance,
        dimension_experiment,
        expected_loss,
        nearest_distance_cdf,
        nearest_distance_median,
        nearest_distance_quantile,
        one_nn_risk_bounds,
        radius_cdf,
        sample_ball,
    )

__version__ = "0.1.0"

__all__ = [
    "Boundary",
    "EslparityError",
    "FitWarning",
    "GaussianModel",
    "InputError",
    "Mixture",
    "RStream",
    "ball_density",
    "bayes_decision",
    "best_constant",
    "bias_variance",
    "boot",
    "cv_glm",
    "cv_glmnet",
    "dimension_experiment",
    "expected_loss",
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
    "nearest_distance_cdf",
    "nearest_distance_median",
    "nearest_distance_quantile",
    "one_nn_risk_bounds",
    "pcr",
    "plsr",
    "prcomp",
    "qda",
    "radius_cdf",
    "regsubsets",
    "sample_ball",
]

_HOMES = ("errors", "rng", "models", "models.boundary", "theory")
_SUBMODULES = ("figures", "formula", "testing")


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command line and the pytest plugin start without numpy."""
    if name in _SUBMODULES:
        return importlib.import_module(f"eslparity.{name}")
    if name in __all__:
        for home in _HOMES:
            if found := getattr(importlib.import_module(f"eslparity.{home}"), name, None):
                return found
    raise AttributeError(f"module 'eslparity' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
