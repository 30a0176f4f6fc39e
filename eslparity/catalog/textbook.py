"""Classifiers straight from their definitions, as closed forms for the models to meet."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from eslparity.arrays import Floats
from eslparity.parity import Values

_NEWTON_STEPS = 12

Covariances = Callable[[list[Floats]], list[Floats]]
"""From the centred rows of each class to the covariance of each."""


def pooled(centred: list[Floats]) -> list[Floats]:
    scatter = sum(rows.T @ rows for rows in centred)
    return [np.asarray(scatter / (sum(map(len, centred)) - len(centred)))] * len(centred)


def separate(centred: list[Floats]) -> list[Floats]:
    return [rows.T @ rows / (len(rows) - 1) for rows in centred]


def diagonal(centred: list[Floats]) -> list[Floats]:
    return [np.diag(np.diag(covariance)) for covariance in pooled(centred)]


def gaussian_posterior(covariances: Covariances, x: Any, g: Any, new: Any, leave_one_out: bool = False) -> Values:
    """Leaving one out refits the model for each row, and keeps the priors of the whole sample."""
    levels, counts = np.unique(g, return_counts=True)

    def posterior(rows: Any, points: Floats) -> Floats:
        classes = [x[rows][g[rows] == level] for level in levels]
        joint = []
        for own, count, spread in zip(classes, counts, covariances([c - c.mean(axis=0) for c in classes]), strict=True):
            away = points - own.mean(axis=0)
            distances = np.sum(away @ np.linalg.inv(spread) * away, axis=1)
            joint.append(np.log(count) - (distances + np.log(np.linalg.det(spread))) / 2)
        return np.asarray(special.softmax(np.column_stack(joint), axis=1))

    values = {"posterior": posterior(slice(None), new)}
    if leave_one_out:
        values["left_out"] = np.vstack([posterior(np.arange(len(x)) != i, x[[i]]) for i in range(len(x))])
    return values


def softmax_posterior(x: Floats, classes: Any, new: Floats, penalty: float = 0.0) -> Floats:
    """Logistic regression by Newton's method. A penalty is on each class's slopes, or for two on their log-odds."""
    levels, codes = np.unique(np.asarray(classes), return_inverse=True)
    design, free = np.insert(x, 0, 1.0, axis=1), slice(0 if penalty and len(levels) > 2 else 1, None)
    coef = np.zeros((design.shape[1], len(levels)))
    ridge = penalty * (np.arange(len(coef)) > 0)[:, None] * np.ones(coef[:, free].shape)
    for _ in range(_NEWTON_STEPS):
        p = special.softmax(design @ coef, axis=1)[:, free]
        spread = p[:, :, None] * (np.eye(len(p.T)) - p[:, None])
        curvature = np.einsum("ia,ik,ijl->ajkl", design, design, spread).reshape(ridge.size, -1) + np.diag(
            ridge.ravel()
        )
        slope = design.T @ (np.eye(len(levels))[codes, free] - p) - ridge * coef[:, free]
        coef[:, free] += np.linalg.lstsq(curvature, slope.ravel())[0].reshape(ridge.shape)
    return np.asarray(special.softmax(coef[0] + new @ coef[1:], axis=1))
