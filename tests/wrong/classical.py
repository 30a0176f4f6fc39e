"""The models and formulas of the first chapters."""

import dataclasses

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from eslparity import models, theory
from eslparity.formula import layout, terms
from eslparity.models import irls, linear, neighbours, solver
from eslparity.rng import normal, weighted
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
