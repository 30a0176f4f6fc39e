"""Quadratic discriminant analysis, as `MASS::qda`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from eslparity import arrays
from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError
from eslparity.models.design import Design
from eslparity.models.discriminant import (
    Classes,
    Classification,
    Estimator,
    classify,
    lost_per_class,
    summarise_classes,
)
from eslparity.models.labels import Labels
from eslparity.models.linear import ALIASING
from eslparity.models.solver import drop_aliased, triangular_factor
from eslparity.models.summary import Summary
from eslparity.rng import RStream

_LEAST_VOLUME = 1e-10  # R's floor on the share of a determinant that leaving out a row may leave


@dataclass(frozen=True, eq=False, repr=False)
class QdaFit(Classes):
    log_determinants: Floats
    """Of each class's covariance."""
    _spherings: Floats
    _dof: Ints
    _design: Design
    _codes: Ints

    def predict(self, X: Any = None, *, prior: ArrayLike | None = None, rng: RStream | None = None) -> Classification:
        """With `rng`, ties are settled as R settles them; without, the first level wins."""
        distances = self._distances(self._design.new_rows(X))
        return classify(-(distances + self.log_determinants) / 2, self._prior(prior), self.levels, rng)

    @np.errstate(divide="ignore", invalid="ignore")
    def leave_one_out(self, *, rng: RStream | None = None) -> Classification:
        """Each row as classified by the fit to all others, with the priors kept: R's `CV = TRUE`."""
        # Only the row's own class changes, by the rank-one update that LdaFit.leave_one_out explains.
        distances = self._distances(self._design.matrix)
        own = np.arange(len(distances)), self._codes
        c, dof = (self.counts / (self.counts - 1))[self._codes], self._dof[self._codes]
        volume, rescale = np.maximum(1 - c * distances[own] / dof, _LEAST_VOLUME), (dof - 1) / dof
        distances[own] = distances[own] * c**2 * rescale / volume + np.log(volume) - len(self.names) * np.log(rescale)
        return classify(-(distances + self.log_determinants) / 2, self.prior, self.levels, rng)

    def summary(self) -> Summary:
        """What R prints for the fit."""
        return self._summary("qda", self._design.formula, [])

    def _distances(self, x: Floats) -> Floats:
        """Squared Mahalanobis distances, a column a class."""
        sphered = ((x - mean) @ sphering for mean, sphering in zip(self.means, self._spherings, strict=True))
        return np.column_stack([np.einsum("ij,ij->i", each, each) for each in sphered])


def qda(X: ArrayLike, g: Any, prior: ArrayLike | None = None, *, method: Estimator = "moment") -> QdaFit:
    """Each covariance has the denominator n_k - 1, or n_k with `method="mle"`. `prior` is in level order."""
    arrays.same_rows(X=X, g=g)
    return fit_qda(Design.of(X), g, prior, method)


def fit_qda(design: Design, g: Any, prior: ArrayLike | None, method: Estimator) -> QdaFit:
    x, labels = design.matrix, Labels.of(g)
    width = x.shape[1]
    if len(labels.codes) == len(x) and labels.counts.min() <= width:
        raise InputError(
            f"some group is too small for 'qda': {labels.levels.tolist()[labels.counts.argmin()]!r} has"
            f" {labels.counts.min()} rows, and {width} features need {width + 1}. Use fewer features, or lda."
        )
    classes, codes = summarise_classes(x, labels, design.names, prior)
    dof = classes.counts - lost_per_class(method)
    roots = [_covariance_root(x, np.flatnonzero(codes == k), classes, k) / np.sqrt(dof[k]) for k in range(len(dof))]
    return QdaFit(
        **vars(classes),
        log_determinants=np.array([2 * np.log(np.abs(np.diag(root))).sum() for root in roots]),
        _spherings=np.array([solve_triangular(root, np.eye(width)) for root in roots]),
        _dof=dof,
        _design=design,
        _codes=codes,
    )


def _covariance_root(x: Floats, members: Ints, classes: Classes, k: int) -> Floats:
    mean, width = classes.means[k], x.shape[1]
    factor = triangular_factor(lambda some: x.T.take(members[some], axis=1).T - mean, len(members), width)
    root, kept = drop_aliased(factor, width, ALIASING)
    if len(kept) < width:
        culprit = classes.names[np.setdiff1d(np.arange(width), kept)[0]]
        raise InputError(
            f"rank deficiency in group {classes.levels[k]}: there {culprit} is constant or a combination of"
            " the other features. Drop it, or use lda."
        )
    return root
