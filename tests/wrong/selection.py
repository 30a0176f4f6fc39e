"""Penalties, subsets and components."""

import dataclasses

import numpy as np

from eslparity import models
from eslparity.models import component_regression, elastic_net_cv, penalised, subset_search
from tests.wrong import altering, calling


def with_sample_sd(scaling):
    return dataclasses.replace(scaling, sd=scaling.sd * np.sqrt(40 / 39))


def greedy(a, z, most):
    return subset_search.forward(a, z, most, np.zeros(a.shape[1]))


def by_covariance_with_y(a, z, count, right=component_regression.principal_directions):
    """The axes in the order of their use, not of their variance."""
    axes = right(a, z, min(a.shape))
    return axes[:, np.argsort(-np.abs(z @ a @ axes))[:count]]


def never_deflated(a, z, count, right=component_regression.partial_directions):
    """Each direction keeps the part of its score that earlier ones explain."""
    return np.linalg.qr(right(a, z, count)).Q


def over_n(fit):
    return dataclasses.replace(fit, sdev=fit.sdev * np.sqrt(1 - 1 / len(fit.scores)))


SAMPLE_SD = altering(penalised.Scaling, "of", with_sample_sd)
UNWEIGHTED_FOLDS = (elastic_net_cv, "_weighted_mean", lambda means, totals: means.mean(axis=0))
GREEDY = (subset_search, "exhaustive", greedy)
OVER_N = altering(models, "prcomp", over_n)
BY_USE = (component_regression, "principal_directions", by_covariance_with_y)
NEVER_DEFLATED = (component_regression, "partial_directions", never_deflated)

WRONG = {
    "columns standardised with n - 1": ("glmnet", "r analytic property", SAMPLE_SD),
    "a penalty on the raw columns": ("glmnet", "r analytic property", calling(models, "glmnet", standardize=False)),
    "folds of equal weight": ("glmnet", "r", UNWEIGHTED_FOLDS),
    "forward for exhaustive": ("regsubsets", "r analytic property", GREEDY),
    "variances over n": ("prcomp", "r analytic property", OVER_N),
    "axes chosen by the response": ("pcr", "r", BY_USE),
    "scores that are not orthogonal": ("plsr", "r analytic property", NEVER_DEFLATED),
}

SCRIPT = """
x <- as.matrix(mtcars[-1]); y <- mtcars$mpg; set.seed(1)
path <- glmnet::glmnet(x, y, nlambda = 20)
search <- glmnet::cv.glmnet(x, y, nfolds = 5, nlambda = 20)
best <- leaps::regsubsets(mpg ~ ., mtcars)
coef(best, 3); summary(best)
predict(prcomp(x, scale. = TRUE), x[1:3, ])
pls::pcr(mpg ~ ., data = mtcars, scale = TRUE)
pls::plsr(mpg ~ ., data = mtcars, scale = TRUE, validation = "CV")
"""

FAULTS = {
    "columns standardised with n - 1": ({"glmnet", "cv.glmnet"}, SAMPLE_SD),
    "folds of equal weight": ({"cv.glmnet"}, UNWEIGHTED_FOLDS),
    "forward for exhaustive": ({"regsubsets", "coef.regsubsets", "summary.regsubsets"}, GREEDY),
    "variances over n": ({"prcomp"}, OVER_N),
    "axes chosen by the response": ({"pcr"}, BY_USE),
    "scores that are not orthogonal": ({"plsr"}, NEVER_DEFLATED),
}
