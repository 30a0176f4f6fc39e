"""Linear discriminant analysis, as `MASS::lda`.

Two singular value decompositions do the work. The first spheres the rows about their class means, so that
Mahalanobis distance becomes Euclidean. The second rotates the sphered space to put the spread of the class
means into the fewest directions: at most K - 1, and all that classification needs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError, warn
from eslparity.models.boundary import Boundary, require_two_classes
from eslparity.models.design import Design
from eslparity.models.discriminant import (
    Classes,
    Classification,
    Estimator,
    centred,
    classify,
    linear_log_density,
    lost_per_class,
    summarise_classes,
)
from eslparity.models.named import Named
from eslparity.models.solver import require_tolerance, triangular_factor
from eslparity.models.summary import Summary, matrix_lines
from eslparity.rng import RStream

SINGULAR = 1e-4
_NOTHING_LEFT = 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class LdaFit(Classes):
    scaling: Floats
    """The discriminant directions LD1, LD2, ... as columns. The last class has a positive mean on each."""
    svd: Floats
    """The ratio of between-class to within-class standard deviation along each."""
    _sphering: Floats
    _dof: int
    _design: Design
    _codes: Ints

    def predict(
        self, X: Any = None, *, prior: ArrayLike | None = None, dimen: int | None = None, rng: RStream | None = None
    ) -> Classification:
        """By the first `dimen` directions. With `rng`, ties are settled as R settles them; without, the first wins."""
        shares = self._prior(prior)
        centre = shares @ self.means
        scaling = self.scaling if dimen is None else self.scaling[:, : arrays.whole(dimen, "dimen", 1)]
        scores = (self._design.new_rows(X) - centre) @ scaling
        log_density = linear_log_density(scores, (self.means - centre) @ scaling)
        return classify(log_density, shares, self.levels, rng, scores)

    def summary(self) -> Summary:
        """What R prints for the fit."""
        directions = [f"LD{j + 1}" for j in range(len(self.svd))]
        lines = ["", "Coefficients of linear discriminants:", *matrix_lines(self.names, directions, self.scaling)]
        if len(directions) > 1:
            lines += [
                "",
                "Proportion of trace:",
                str(Named.of(self.svd**2 / (self.svd @ self.svd), directions).round(4)),
            ]
        return self._summary("lda", self._design.formula, lines)

    @np.errstate(divide="ignore", invalid="ignore")
    def leave_one_out(self, *, rng: RStream | None = None) -> Classification:
        """Each row as classified by the fit to all others, with the priors kept: R's `CV = TRUE`.

        A row without which its class is empty, or the covariance loses rank, gets NaN and no label.
        """
        # Dropping a row u away from its class mean takes c u u' off the scatter, c = n_k / (n_k - 1), and
        # moves that mean to c u away. Sherman and Morrison's formula gives the new inverse.
        own = centred(self._design.matrix, self.means, self._codes) @ self._sphering
        c = (self.counts / (self.counts - 1))[self._codes]
        left = self._dof - c * np.sum(own**2, axis=1)
        gain = np.where(left > _NOTHING_LEFT * self._dof, c / left, np.nan)
        distances = np.empty((len(own), len(self.levels)))
        for k, mean in enumerate(self.means):
            away = (self._design.matrix - mean) @ self._sphering * np.where(self._codes == k, c, 1.0)[:, None]
            distances[:, k] = np.sum(away**2, axis=1) + gain * np.sum(away * own, axis=1) ** 2
        return classify(-distances * (1 - 1 / self._dof) / 2, self.prior, self.levels, rng)

    def boundary(self) -> Boundary:
        """Its `intercept` and `slope` are those of the log-odds of the second class."""
        require_two_classes(len(self.levels))
        slope = self.scaling @ ((self.means[1] - self.means[0]) @ self.scaling)
        return Boundary(np.log(self.prior[1] / self.prior[0]) - slope @ self.means.mean(axis=0), slope)


def lda(
    X: ArrayLike,
    g: Any,
    prior: ArrayLike | None = None,
    *,
    method: Estimator = "moment",
    tol: float = SINGULAR,
) -> LdaFit:
    """The pooled covariance has the denominator n - K, or n for `mle`. `prior` is in level order."""
    arrays.same_rows(X=X, g=g)
    return fit_lda(Design.of(X), g, prior, method, tol)


def fit_lda(design: Design, g: Any, prior: ArrayLike | None, method: Estimator, tol: float) -> LdaFit:
    x = design.matrix
    require_tolerance(tol, SINGULAR)
    classes, codes = summarise_classes(x, g, design.names, prior)
    rows, count = len(x), len(classes.levels)
    dof = rows - count * lost_per_class(method)
    within = triangular_factor(lambda some: centred(x[some], classes.means, codes[some]), *x.shape)
    sphering = _sphering(within, rows, dof, design.names, tol)

    offsets = (classes.means - classes.prior @ classes.means) @ sphering
    spread = np.sqrt(rows * classes.prior / (count - lost_per_class(method)))[:, None] * offsets
    _, ratios, rotation = np.linalg.svd(spread, full_matrices=False)
    useful = ratios > tol * ratios[0]
    if not useful.any():
        raise InputError("group means are numerically identical, so no direction separates the classes.")
    directions = rotation[useful].T * np.where(rotation[useful] @ offsets[-1] < 0, -1, 1)
    return LdaFit(
        **vars(classes),
        scaling=sphering @ directions,
        svd=ratios[useful],
        _sphering=sphering,
        _dof=dof,
        _design=design,
        _codes=codes,
    )


def _sphering(within: Floats, rows: int, dof: int, names: tuple[str, ...], tol: float) -> Floats:
    """W with W'SW = I on the directions in which the rows vary, S being within'within / dof."""
    sd = np.hypot.reduce(np.abs(within), axis=0) / np.sqrt(rows - 1)
    if (constant := np.flatnonzero((sd < tol) | (sd == 0))).size:
        raise InputError(
            f"variable {constant[0] + 1} ({names[constant[0]]}) appears to be constant within groups:"
            f" its standard deviation there is below {tol:g}. Drop it, or rescale it if its units are tiny."
        )
    _, sizes, axes = np.linalg.svd(within / sd / np.sqrt(dof), full_matrices=False)
    varies = sizes > tol
    if varies.sum() < len(sd):
        advice = "; with more features than rows, consider eslparity.independence_rule" * (len(sd) > dof)
        warn(f"variables are collinear{advice}")
    return np.asarray(axes[varies].T / sizes[varies] / sd[:, None])
