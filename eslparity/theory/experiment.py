"""LDA beside the Independence Rule as features outnumber rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.errors import FitWarning
from eslparity.models import independence_rule, lda
from eslparity.rng import RStream
from eslparity.theory.gaussian import GaussianModel

_CORRELATION = 0.3
_SIGNAL = 2.0
_FEATURES_TRUSTED = 10


@dataclass(frozen=True, eq=False)
class DimensionExperiment(Frozen):
    rows: int
    dimensions: Floats
    bayes: Floats
    risks: dict[str, Floats]
    """For `lda`, `independence` and `shrunken`: exact risks, a row a dimension and a column a training set."""


def dimension_experiment(
    rng: RStream, dimensions: Sequence[int] = (2, 5, 10, 20, 38, 80, 160, 400), n: int = 20, repeats: int = 20
) -> DimensionExperiment:
    """Train on n rows a class, and compute each rule's exact risk.

    Neighbouring features have correlation 0.3, and the class means differ by 2/j in feature j, so added
    features bring ever less signal and the same noise. Where the pooled covariance is singular, lda inverts
    it on its range. The shrunken rule uses r = (j / 10)^2.
    """
    repeats = arrays.whole(repeats, "repeats", 1)
    bayes, risks = [], []
    for p in dimensions:
        j = np.arange(1, arrays.whole(p, "A dimension", 1) + 1)
        model = GaussianModel(np.outer([-0.5, 0.5], _SIGNAL / j), _CORRELATION ** np.abs(j[:, None] - j))
        root = np.linalg.cholesky(model.covariance)  # unlike mvrnorm's eigenvectors, the same on every machine
        bayes.append(model.bayes_risk())
        risks.append([_one_training_set(model, root, arrays.whole(n, "n", 2), rng) for _ in range(repeats)])
    by_rule = zip(("lda", "independence", "shrunken"), np.moveaxis(np.array(risks), 2, 0), strict=True)
    return DimensionExperiment(2 * n, np.array(dimensions, dtype=float), np.array(bayes), dict(by_rule))


def _one_training_set(model: GaussianModel, root: Floats, n: int, rng: RStream) -> list[float]:
    g, p = np.repeat([0, 1], n), len(root)
    x = model.means[g] + rng.rnorm(2 * n * p).reshape(2 * n, p) @ root.T
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        full = lda(x, g)
    shrunken = independence_rule(x, g, shrinkage=(np.arange(1, p + 1) / _FEATURES_TRUSTED) ** 2)
    return [model.risk(fit.boundary()) for fit in (full, independence_rule(x, g), shrunken)]
