"""Regression on a few directions: `pcr` and `plsr` of the pls package, with their cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.compressed import Compressed, borrowed, each_left_out, fold_rows, norms, projected
from eslparity.models.cores import cores_from_blas
from eslparity.models.design import INTERCEPT, Design, Recipe
from eslparity.models.principal_components import decomposed, scale_columns
from eslparity.models.regression import frame
from eslparity.rng import RStream

if TYPE_CHECKING:
    import pandas as pd

Validation = Literal["none", "CV", "LOO"]
Directions = Callable[[Floats, Floats, int], Floats]
"""From centred rows and their response, a column for each component. Their scores are orthogonal."""

_NOTHING_LEFT = 1e-14


@dataclass(frozen=True, eq=False)
class ComponentValidation(Frozen):
    """Mean squared errors of prediction. Entry k is that of k components, from 0."""

    msep: Floats
    adjusted_msep: Floats
    """R's adjCV, which allows for the folds' fits having fewer rows."""
    segments: Ints
    """The fold of each row, from 1."""

    @property
    def rmsep(self) -> Floats:
        return np.sqrt(self.msep)

    @property
    def best(self) -> int:
        return int(self.msep.argmin())


@dataclass(frozen=True, eq=False, repr=False)
class ComponentFit(Frozen):
    coef: Floats
    """A row a term, the intercept first, and a column for 1, 2, ... components. As in R, they apply to X / scale."""
    scale: Floats
    scores: Floats
    x_explained: Floats
    """Each component's share of the variance of X."""
    r_squared: Floats
    """Of the fits with 1, 2, ... components."""
    names: tuple[str, ...]
    validation: ComponentValidation | None
    _means: tuple[Floats, float]
    _effects: Floats
    _recipe: Recipe

    @property
    def ncomp(self) -> int:
        return len(self.r_squared)

    @property
    def fitted(self) -> Floats:
        return np.asarray(self._means[1] + np.cumsum(self.scores * self._effects, axis=1))

    @property
    def table(self) -> "pd.DataFrame":
        """R's summary, with a row for each number of components."""
        columns = {"% X": 100 * np.cumsum(self.x_explained), "% y": 100 * self.r_squared}
        columns = {name: np.append(0.0, values) for name, values in columns.items()}
        if self.validation is None:
            return frame(columns)
        return frame({"CV": self.validation.rmsep, "adjCV": np.sqrt(self.validation.adjusted_msep)} | columns)

    def predict(self, X: Any = None, ncomp: int | None = None) -> Floats:
        """A vector for one `ncomp`, and otherwise a column for each."""
        if ncomp is not None and arrays.whole(ncomp, "ncomp", 1) > self.ncomp:
            raise InputError(f"ncomp is {ncomp}, but the fit has {self.ncomp} components. Ask for fewer, or refit.")
        wanted = slice(None) if ncomp is None else slice(int(ncomp) - 1, int(ncomp))
        if X is None:
            values = self.fitted[:, wanted]
        else:
            slopes = self.coef[1:, wanted] / self.scale[:, None]
            values = self._means[1] + projected(self._recipe.build(X)[0], self._means[0], slopes)
        return values if ncomp is None else values[:, 0]

    def __repr__(self) -> str:
        best = "" if self.validation is None else f", least error with {self.validation.best}"
        return f"ComponentFit({self.ncomp} components of {len(self.scale)} variables{best})"


def pcr(
    X: ArrayLike,
    y: ArrayLike,
    ncomp: int | None = None,
    scale: bool = False,
    *,
    validation: Validation = "none",
    segments: int | ArrayLike = 10,
    rng: RStream | None = None,
) -> ComponentFit:
    """Least squares on the first 1, 2, ..., `ncomp` principal components.

    `segments` is the number of folds to draw from `rng` for `validation="CV"`, or the fold of each row.
    """
    arrays.same_rows(X=X, y=y, segments=segments)
    design = borrowed(X)
    with cores_from_blas(*design.matrix.shape):
        return fit_components(principal_directions, design, y, ncomp, scale, validation, segments, rng)


def plsr(
    X: ArrayLike,
    y: ArrayLike,
    ncomp: int | None = None,
    scale: bool = False,
    *,
    validation: Validation = "none",
    segments: int | ArrayLike = 10,
    rng: RStream | None = None,
) -> ComponentFit:
    """Partial least squares for one response. The arguments are those of `pcr`."""
    arrays.same_rows(X=X, y=y, segments=segments)
    design = borrowed(X)
    with cores_from_blas(*design.matrix.shape):
        return fit_components(partial_directions, design, y, ncomp, scale, validation, segments, rng)


def principal_directions(a: Floats, z: Floats, count: int) -> Floats:
    _, sizes, axes = decomposed(a.copy(order="F"))
    directions = axes[:count].T
    directions *= np.where(directions.max(axis=0) < -directions.min(axis=0), -1.0, 1.0)
    directions[:, sizes[:count] <= _NOTHING_LEFT * sizes[0]] = 0.0
    return directions


def partial_directions(a: Floats, z: Floats, count: int) -> Floats:
    """Each starts as X's covariance with what is left of y, and its score is made orthogonal to the earlier ones."""
    weights, directions = np.zeros((2, count, a.shape[1]))
    units, lengths = np.zeros((count, len(a))), np.ones(count)
    residual, sizes = z.copy(), norms(a)
    for k in range(count):
        weight = residual @ a
        for _ in range(2):  # twice is enough to make it orthogonal to within rounding
            weight -= weights[:k] @ weight @ weights[:k]
        if not weight.any():
            break
        weights[k] = weight / np.linalg.norm(weight)
        direction, score = weights[k].copy(), a @ weights[k]
        for _ in range(2):
            overlap = units[:k] @ score
            score -= overlap @ units[:k]
            direction -= overlap / lengths[:k] @ directions[:k]
        lengths[k] = np.linalg.norm(score)
        if lengths[k] <= _NOTHING_LEFT * (sizes @ np.abs(direction)):
            break
        directions[k], units[k] = direction, score / lengths[k]
        residual -= units[k] @ residual * units[k]
    return directions.T


def fit_components(
    directions: Directions,
    design: Design,
    response: ArrayLike,
    ncomp: int | None,
    scale: bool,
    validation: Validation,
    segments: int | ArrayLike,
    rng: RStream | None,
) -> ComponentFit:
    x, y = design.matrix, arrays.vector(response, "y", len(design.matrix))
    most = min(len(x) - 1, x.shape[1])
    count = max(most, 1) if ncomp is None else arrays.whole(ncomp, "ncomp", 1)
    if count > most:
        raise InputError(f"ncomp is {count}, but {len(x)} rows of {x.shape[1]} columns have at most {most} components.")
    labels = _segments(len(x), validation, segments, rng)
    errors = None
    if labels is None:
        whole = Compressed.of(x, y)
    else:
        folds = fold_rows(labels, "segments", len(x))
        count = _that_folds_allow(count, len(x) - max(map(len, folds)) - 1, is_asked=ncomp is not None)
        parts = Compressed.in_folds(x, y, None, folds)
        whole = Compressed.joined(parts)
    fit = _Components.of(directions, whole, count, scale, design.names)
    if not fit.directions.any(axis=0).all():
        found = np.count_nonzero(fit.directions.any(axis=0))
        warn(f"the data hold only {found} components, so the fits with more repeat the last")
    if labels is not None:
        trained = (_Components.of(directions, rest, count, scale, design.names) for rest in each_left_out(parts))
        held_out, on_all = np.zeros((2, count))
        for part, coef in zip(parts, (each.in_own_units() for each in trained), strict=True):
            held_out += part.squared_errors(coef)
            on_all += whole.squared_errors(coef) * part.count / len(x)
        # With no component R leaves out one row at a time, whatever the folds.
        none = np.var(y, ddof=1) * len(x) / (len(x) - 1)
        adjusted = held_out + whole.squared_errors(fit.in_own_units()) - on_all
        numbers = np.unique(labels, return_inverse=True)[1] + 1
        errors = ComponentValidation(np.append(none, held_out / len(x)), np.append(none, adjusted / len(x)), numbers)
    return ComponentFit(
        fit.coef,
        fit.scale,
        projected(x, fit.means[0], fit.directions / fit.scale[:, None] if scale else fit.directions),
        fit.x_explained,
        fit.r_squared,
        (INTERCEPT, *design.names),
        errors,
        fit.means,
        fit.effects,
        design.recipe,
    )


@dataclass(frozen=True, eq=False)
class _Components:
    directions: Floats
    effects: Floats
    """The slope of y on each score."""
    scale: Floats
    means: tuple[Floats, float]
    x_explained: Floats
    r_squared: Floats

    @classmethod
    def of(cls, find: Directions, rows: Compressed, count: int, scale: bool, names: tuple[str, ...]) -> "_Components":
        data = rows.centred()
        units = scale_columns(data, rows.count, scale, names)
        if not data.x_spread.any() or not data.y_spread:
            raise InputError(f"{'X' if data.y_spread else 'y'} is constant, so there is nothing to fit. Check it.")
        directions = find(data.x, data.y, count)
        scores = data.x @ directions
        lengths = np.where(directions.any(axis=0), norms(scores), 1.0)
        scores /= lengths
        along = data.y @ scores
        of_x = np.array([np.sum((score @ data.x) ** 2) for score in scores.T]) / np.sum(norms(data.x) ** 2)
        of_y = np.cumsum(along**2) / data.y_spread**2
        return cls(directions, along / lengths, units, (data.x_mean, data.y_mean), of_x, of_y)

    @property
    def coef(self) -> Floats:
        coef = np.empty((len(self.scale) + 1, len(self.effects)))
        np.cumsum(np.multiply(self.directions, self.effects, out=coef[1:]), axis=1, out=coef[1:])
        coef[0] = self.means[1] - self.means[0] / self.scale @ coef[1:]
        return coef

    def in_own_units(self) -> Floats:
        return np.asarray(self.coef / np.append(1.0, self.scale)[:, None])


def _segments(rows: int, validation: Validation, segments: int | ArrayLike, rng: RStream | None) -> Floats | None:
    """The fold of each row."""
    arrays.one_of(validation, "validation", ("none", "CV", "LOO"))
    if validation != "CV":
        return None if validation == "none" else np.arange(rows, dtype=float)
    if np.ndim(segments):
        return arrays.vector(segments, "segments", rows)
    count = arrays.whole(segments, "segments", 2)
    if count > rows:
        raise InputError(f"segments is {count}, but there are only {rows} rows. Use fewer.")
    if rng is None:
        raise InputError("The folds are random. Pass rng=RStream(seed), or give each row's fold as segments.")
    labels = np.empty(rows)
    labels[rng.sample(rows) - 1] = np.arange(rows) % count
    return labels


def _that_folds_allow(count: int, allowed: int, is_asked: bool) -> int:
    if allowed < 1:
        raise InputError("Leaving out a fold leaves fewer than 2 rows to fit. Use more segments.")
    if count > allowed and is_asked:
        warn(f"ncomp reduced to {allowed} due to cross-validation")
    return min(count, allowed)
