"""The models and formulas of the first chapters."""

import dataclasses

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from eslparity import models, theory
from eslparity.formula import layout, terms
from eslparity.models import irls, linear, neighbours, solver
from eslparity.models.regression import RegressionFit
from eslparity.rng import RStream, normal, weighted
from tests.wrong import altering, calling


def penalised(x, y, weights, tol):
    ridge = 0.1 * np.eye(x.shape[1])[1:]
    padded = np.vstack([x, ridge]), np.append(y, np.zeros(len(ridge))), np.append(weights, np.ones(len(ridge)))
    return solver.least_squares(*padded, tol)


def flipped_intercept(fit):
    return (
        dataclasses.replace(fit, coef=fit.coef * np.r_[-1, np.ones(len(fit.coef) - 1)]) if hasattr(fit, "rss") else fit
    )


def naive_median(n, p):
    return (1 - 0.5 ** (1 / np.asarray(n, dtype=float))) ** (1 / np.asarray(p))


def by_manhattan_distance(x, new, k):
    rows = KDTree(x).query(new, k, p=1)[1]
    yield np.repeat(np.arange(len(new)), k), rows.ravel()


def without_intercept(x, y, weights, tol):
    return solver.least_squares(x * (np.arange(x.shape[1]) > 0), y, weights, tol)


def transposed_loss(loss, classes):
    return 1 - np.eye(classes) if loss is None else np.transpose(loss)


def nudged(owner, name):
    """The same attribute or method, wrong in its seventh digit."""
    right = getattr(owner, name)
    if isinstance(right, property):
        return owner, name, property(lambda fit: right.fget(fit) * (1 + 1e-7))
    return altering(owner, name, lambda value: value * (1 + 1e-7))


def wider_prediction_intervals(fit, *arguments, right=linear.LinearFit.predict, **options):
    result = right(fit, *arguments, **options)
    return result * [1, 0.99, 1.01] if options.get("interval") == "prediction" else result


SCRIPT = """
library(MASS); library(class); set.seed(1)
fit <- lm(mpg ~ wt + hp, mtcars)
predict(fit, mtcars[1:3, ], interval = "prediction", se.fit = TRUE)
summary(fit); confint(fit); anova(fit); AIC(fit); BIC(fit)
hatvalues(fit); rstandard(fit); rstudent(fit); cooks.distance(fit)
logit <- glm(type ~ glu + bmi, binomial, Pima.tr)
predict(logit, Pima.te, type = "response")
summary(logit); confint(logit); confint.default(logit); anova(logit)
predict(lda(type ~ ., Pima.tr), Pima.te)
predict(qda(type ~ ., Pima.tr), Pima.te)
x <- scale(Pima.tr[1:7])
knn(x[1:150, ], x[151:200, ], Pima.tr$type[1:150], k = 4)
knn.cv(x, Pima.tr$type, k = 4)
FNN::knn.reg(x[1:150, ], x[151:200, ], Pima.tr$age[1:150], k = 3)
mvrnorm(5, 1:4, var(iris[1:4]))
"""

FAULTS = {
    "wider prediction intervals": ({"predict.lm"}, (linear.LinearFit, "predict", wider_prediction_intervals)),
    "standard errors": ({"lm", "summary.lm", "confint.lm", "glm", "summary.glm"}, nudged(RegressionFit, "se")),
    "errors of predictions": ({"predict.lm"}, nudged(RegressionFit, "_se_fit")),
    "R squared": ({"summary.lm"}, nudged(linear.LinearFit, "r_squared")),
    "limits": ({"confint.lm"}, nudged(linear.LinearFit, "confint")),
    "limits of a glm": ({"confint.glm", "confint.default"}, nudged(models.GeneralizedFit, "confint")),
    "analysis of variance": ({"anova.lm"}, nudged(linear.LinearFit, "anova")),
    "analysis of deviance": ({"anova.glm"}, nudged(models.GeneralizedFit, "anova")),
    "AIC": ({"AIC"}, nudged(RegressionFit, "aic")),
    "BIC": ({"BIC"}, nudged(linear.LinearFit, "bic")),
    "leverages": ({"hatvalues.lm"}, nudged(RegressionFit, "leverages")),
    "standardised residuals": ({"rstandard.lm"}, nudged(RegressionFit, "rstandard")),
    "studentised residuals": ({"rstudent.lm"}, nudged(RegressionFit, "rstudent")),
    "Cook's distance": ({"cooks.distance.lm"}, nudged(RegressionFit, "cooks_distance")),
    "two iterations": ({"glm", "predict.glm"}, calling(models, "glm", maxit=2)),
    "predictions of a glm": ({"predict.glm"}, nudged(models.GeneralizedFit, "predict")),
    "n for n - K": ({"lda", "predict.lda"}, calling(models, "lda", method="mle")),
    "equal priors": ({"qda", "predict.qda"}, calling(models, "qda", prior=[0.5, 0.5])),
    "ties to the first class": ({"knn"}, calling(models, "knn", rng=None)),
    "ties of a row left out": ({"knn.cv"}, calling(models, "knn_cv", rng=None)),
    "the neighbours' mean": ({"knn.reg"}, nudged(models, "knn_mean")),
    "draws in another order": ({"mvrnorm"}, altering(RStream, "mvrnorm", np.flipud)),
}

WRONG = {
    "scipy's normal quantile": ("rng", "r", (normal, "normal_quantile", ndtri)),
    "a stable sort of weights": ("rng", "r", (weighted, "_descending", lambda prob: np.argsort(-prob, kind="stable"))),
    "normals 5% too wide": ("rng", "r analytic", altering(normal, "normal_quantile", lambda z: 1.05 * z)),
    "a flipped sign": ("lm", "r analytic property", altering(models, "lm", flipped_intercept)),
    "n for n - p": ("lm", "r analytic", (linear.LinearFit, "dispersion", property(lambda fit: fit.rss / fit.nobs))),
    "a penalised logit": ("glm", "r analytic property", (irls, "least_squares", penalised)),
    "a tighter stopping rule": ("glm", "r", calling(models, "glm", epsilon=1e-14)),
    "indicators with no intercept": ("indicator", "r analytic property", (linear, "least_squares", without_intercept)),
    "n for n - K": ("lda", "r analytic", calling(models, "lda", method="mle")),
    "n_k for n_k - 1": ("qda", "r analytic", calling(models, "qda", method="mle")),
    "Manhattan distance": ("knn", "r property", (models.nearest, "neighbours", by_manhattan_distance)),
    "no allowance for near ties": ("knn", "r", (neighbours, "_SLACK", 1.0)),
    "means always shrunk": (
        "independence",
        "r analytic property",
        calling(models, "independence_rule", shrinkage=1e-4),
    ),
    "a bound too low": (
        "independence",
        "r analytic property",
        altering(theory.GaussianModel, "independence_bound", lambda b: b / 2),
    ),
    "every factor by contrasts": ("formula", "r property", (layout.Layout, "_has_contrasts", lambda *_: True)),
    "terms as written": (
        "formula",
        "r",
        (terms, "sorted", lambda items, key=None: list(items) if key else sorted(items)),
    ),
    "costs the wrong way round": ("bayes", "r analytic", (theory.gaussian, "loss_matrix", transposed_loss)),
    "a transposed loss": ("decision", "r analytic property", (theory.decision, "loss_matrix", transposed_loss)),
    "noise of sd 1/5": ("mixture", "r analytic", (theory.mixture, "_VARIANCE", 1 / 25)),
    "variance 10% high": (
        "bias-variance",
        "r analytic property",
        altering(theory, "bias_variance", lambda parts: dataclasses.replace(parts, variance=1.1 * parts.variance)),
    ),
    "the naive median": ("nearest-distance", "r analytic property", (theory, "nearest_distance_median", naive_median)),
    "radii uniform": (
        "nearest-distance",
        "r property",
        altering(theory, "sample_ball", lambda x: x * np.linalg.norm(x, axis=1)[:, None]),
    ),
}
