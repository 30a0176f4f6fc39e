"""Cross-validation of a glm and the bootstrap, on the folds and resamples that R's boot package draws."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.families import Observations
from eslparity.models.generalized import GeneralizedFit
from eslparity.rng import RStream

Cost = Callable[[Floats, Floats], float]
MOST_DRAWS = 10**9
_LEAST_SPARE = 1e-4
"""Of 1 - leverage. Below it, dividing by it costs more digits than a refit does."""


@dataclass(frozen=True, eq=False)
class CrossValidation(Frozen):
    delta: Floats
    """The cross-validated cost, and the same adjusted for training on fewer rows than the fit has."""
    K: int
    folds: Ints
    """Of each row, from 1."""


def cv_glm(
    fit: GeneralizedFit, K: int | None = None, cost: Cost | None = None, *, rng: RStream | None = None
) -> CrossValidation:
    """By default each row is left out in turn, and `cost(y, predicted)` is the mean squared error, as in R."""
    if not isinstance(fit, GeneralizedFit):
        raise InputError(f"cv_glm takes a fit of glm, not {type(fit).__name__}. For least squares use glm(X, y).")
    rows = len(fit.y)
    count = _fold_count(rows if K is None else arrays.whole(K, "K", 2), rows)
    if rng is None and count < rows:
        raise InputError("The folds are drawn at random. Pass rng=RStream(seed), as after set.seed(seed) in R.")
    tickets = np.tile(np.arange(1, count + 1), -(-rows // count))
    folds = tickets if rng is None else tickets[rng.sample(len(tickets), rows) - 1]
    is_least_squares = (fit.family, fit.link) == ("gaussian", "identity") and fit._design.learnt_from is None
    if count == rows and cost is None and is_least_squares and (1 - fit.leverages).min() > _LEAST_SPARE:
        return CrossValidation(_by_leverages(fit), count, folds)
    cost = cost or _squared_error
    held_out, overall = 0.0, 0.0
    for fold in range(1, folds.max() + 1):
        is_out = folds == fold
        if not is_out.any():
            warn(f"no row was drawn for fold {fold}, and the mean cost of no rows is NaN, as in R. Use another K")
        predicted = _predicted_without(fit, is_out)
        with warnings.catch_warnings(action=None if is_out.any() else "ignore"):
            held_out += is_out.mean() * cost(fit.y[is_out], predicted[is_out])
        overall += is_out.mean() * cost(fit.y, predicted)
    return CrossValidation(np.array([held_out, held_out + cost(fit.y, fit.fitted) - overall]), count, folds)


def _squared_error(y: Floats, predicted: Floats) -> float:
    return float(np.mean((y - predicted) ** 2))


def _fold_count(wanted: int, rows: int) -> int:
    """R moves K to the nearest number of folds that can have about equal sizes."""
    if not 2 <= wanted <= rows:
        raise InputError(f"K is {wanted}, and the fit has {rows} rows. K must lie between 2 and the number of rows.")
    possible = np.round(rows / np.arange(1, rows // 2 + 1))
    count = int(possible[np.abs(possible - wanted).argmin()])
    if count != wanted:
        warn(f"'K' has been set to {count}")
    return count


def _predicted_without(fit: GeneralizedFit, is_out: Any) -> Floats:
    design, kept, response = fit._design, np.flatnonzero(~is_out), fit._irls.response
    x = design.matrix if design.learnt_from is None else design.learnt_from(kept)
    offset = np.zeros(len(x)) if design.offset is None else design.offset
    some = Observations(*(None if part is None else part[kept] for part in vars(response).values()))  # type: ignore[arg-type]
    irls = replace(fit._irls, response=some)
    with np.errstate(over="ignore", divide="ignore"):
        return irls.link.invert(x @ irls.run(x[kept], offset[kept], irls.first_eta).coef + offset)[0]


def _by_leverages(fit: GeneralizedFit) -> Floats:
    """Without row i its residual is d = e / (1 - h), and the fit moves by Z z_i w_i d, for the whitened columns Z."""
    whitened, residuals = fit._design.matrix @ fit._solution.inverse, fit.y - fit.fitted
    left_out = residuals / (1 - fit.leverages)
    moves = whitened * (fit.weights * left_out)[:, None]
    added = 2 * moves @ (residuals @ whitened) + np.einsum("ij,ij->i", moves @ (whitened.T @ whitened), moves)
    error = np.mean(left_out**2)
    return np.array([error, error - added.mean() / len(added)])


@dataclass(frozen=True, eq=False)
class Bootstrap(Frozen):
    t0: Floats
    """The statistic of the data."""
    t: Floats
    """A row for each resample."""

    @property
    def bias(self) -> Floats:
        return np.asarray(np.nanmean(self.t, axis=0) - self.t0)

    @property
    def se(self) -> Floats:
        return np.asarray(np.nanstd(self.t, axis=0, ddof=1))


def boot(data: Any, statistic: Callable[[Any, Ints], ArrayLike], R: int, rng: RStream) -> Bootstrap:
    """`statistic(data, rows)` gets the rows of each resample, numbered from 0."""
    rows, count = len(data), arrays.whole(R, "R", 2)
    if not isinstance(rng, RStream):
        raise InputError("The resamples are drawn at random. Pass rng=RStream(seed), as after set.seed(seed) in R.")
    if not 0 < rows * count <= MOST_DRAWS:
        raise InputError(f"{count:,} resamples of {rows:,} rows are not between 1 and {MOST_DRAWS:,} draws. Lower R.")
    # R draws the first row of every resample, then the second, and so on.
    drawn = np.empty((rows, count), np.min_scalar_type(rows))
    for some in np.array_split(drawn, 1 + drawn.size // 2**20):
        some[:] = rng.sample(rows, some.size, replace=True).reshape(some.shape) - 1

    def on(chosen: Any, size: int | None = None) -> Floats:
        value = np.ravel(np.asarray(statistic(data, chosen.astype(np.intp)), dtype=float))
        if size not in (None, len(value)):
            raise InputError(f"The statistic gave {size} numbers, and then {len(value)}. It must always give as many.")
        return value

    t0 = on(np.arange(rows))
    return Bootstrap(t0, np.array([on(chosen, len(t0)) for chosen in drawn.T]))
