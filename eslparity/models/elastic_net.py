"""Ridge, the lasso and the elastic net along glmnet's path of lambdas. Each fit is the optimum."""

from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.compressed import Compressed, borrowed, require_columns
from eslparity.models.cores import cores_from_blas
from eslparity.models.design import INTERCEPT, Design, Recipe
from eslparity.models.labels import Labels
from eslparity.models.penalised import BinomialObjective, GaussianObjective, Objective, Penalty
from eslparity.models.regression import checked_weights, frame

if TYPE_CHECKING:
    import pandas as pd

PathFamily = Literal["gaussian", "binomial"]
PathScale = Literal["link", "response", "class"]

MOST_LAMBDAS = 10_000
_LEAST_ALPHA = 1e-3
"""No finite lambda makes a ridge fit zero, so its path starts where that of this alpha would."""
_LEAST_RATIO = 1e-6
_FEWEST_STEPS = 5
_SATURATED = 0.999
_FEW_IN_A_CLASS = 8


@dataclass(frozen=True, eq=False, repr=False)
class ElasticNetPath(Frozen):
    lambdas: Floats
    """From the largest down."""
    coef: Floats
    """A row a term, the intercept first, and a column a lambda."""
    dev_ratio: Floats
    names: tuple[str, ...]
    levels: NDArray[Any] | None
    """The two classes of a binomial fit, which models the second."""
    _objective: Objective
    _recipe: Recipe

    @property
    def df(self) -> Ints:
        """How many coefficients are not zero, apart from the intercept."""
        return np.asarray(np.count_nonzero(self.coef[1:], axis=0))

    @property
    def null_deviance(self) -> float:
        return self._objective.null_deviance

    @property
    def table(self) -> "pd.DataFrame":
        """What R prints."""
        return frame({"Df": self.df, "%Dev": 100 * self.dev_ratio, "Lambda": self.lambdas})

    def coef_at(self, s: ArrayLike, *, exact: bool = False) -> Floats:
        """A vector for one lambda, and a column each for several.

        As in R, it is interpolated between the path's lambdas and held constant beyond them, unless `exact`.
        """
        wanted = _checked_lambdas(s, "s")
        coef = self._refitted(wanted) if exact else interpolated(self.lambdas, self.coef, wanted)
        return coef if np.ndim(s) else coef[:, 0]

    def predict(
        self, X: Any, s: ArrayLike | None = None, *, type: PathScale | None = None, exact: bool = False
    ) -> NDArray[Any]:
        """A column a lambda, or a vector for one `s`. A binomial fit needs a `type`."""
        if self.levels is not None and type is None:
            raise InputError("Say what to predict: type='response' for probabilities, 'link' or 'class'.")
        arrays.one_of(type or "link", "type", ("link", "response", *(() if self.levels is None else ("class",))))
        coef = self.coef if s is None else self.coef_at(s, exact=exact)
        link: Floats = self._recipe.build(X)[0] @ coef[1:]
        link += coef[0]
        if self.levels is None or type == "link":
            return link
        return np.asarray(expit(link) if type == "response" else self.levels[(link > 0).astype(np.intp)])

    def __repr__(self) -> str:
        ends = f"{self.lambdas[0]:.4g} to {self.lambdas[-1]:.4g}"
        return f"ElasticNetPath({len(self.lambdas)} lambdas from {ends}, {self.df[0]} to {self.df[-1]} variables)"

    def _refitted(self, wanted: Floats) -> Floats:
        objective = self._objective
        return np.column_stack([objective.scaling.restored(objective.solve(s, objective.null)) for s in wanted])


@dataclass(frozen=True, eq=False)
class PathJob:
    """Checked data and options, from which the path of all rows or of some can be fitted."""

    design: Design
    y: Floats
    levels: NDArray[Any] | None
    weights: Floats | None
    penalty: Penalty
    lambdas: Floats | None
    nlambda: int
    lambda_min_ratio: float | None
    stop_early: bool

    @classmethod
    def of(
        cls,
        X: ArrayLike,
        y: Any,
        alpha: float = 1.0,
        family: PathFamily = "gaussian",
        lambdas: ArrayLike | None = None,
        *,
        weights: ArrayLike | None = None,
        standardize: bool = True,
        intercept: bool = True,
        penalty_factor: ArrayLike | None = None,
        nlambda: int = 100,
        lambda_min_ratio: float | None = None,
        stop_early: bool = True,
    ) -> "PathJob":
        arrays.one_of(family, "family", ("gaussian", "binomial"))
        design = borrowed(X)
        require_columns(design.matrix)
        rows, columns = design.matrix.shape
        if not isinstance(alpha, Real) or not 0 <= alpha <= 1:
            raise InputError(f"alpha is {alpha!r}. It must lie between 0, for ridge, and 1, for the lasso.")
        if lambda_min_ratio is not None and not (isinstance(lambda_min_ratio, Real) and 0 <= lambda_min_ratio < 1):
            raise InputError(f"lambda_min_ratio is {lambda_min_ratio!r}. It must be at least 0 and below 1.")
        _require_few_lambdas(nlambda := arrays.whole(nlambda, "nlambda", 3), "nlambda")
        response, levels = _two_classes(y, rows) if family == "binomial" else (arrays.vector(y, "y", rows), None)
        return cls(
            design,
            response,
            levels,
            None if weights is None else checked_weights(weights, rows),
            Penalty(float(alpha), _checked_factors(penalty_factor, columns), standardize, intercept),
            None if lambdas is None else -np.sort(-_checked_lambdas(lambdas, "lambdas")),
            nlambda,
            lambda_min_ratio,
            stop_early,
        )

    def fit(self) -> ElasticNetPath:
        with cores_from_blas(*self.design.matrix.shape):
            if self.levels is not None:
                return self.fit_classes(slice(None))
            return self._trace(GaussianObjective(Compressed.of(self.design.matrix, self.y, self.weights), self.penalty))

    def fit_compressed(self, rows: Compressed) -> ElasticNetPath:
        return self._trace(GaussianObjective(rows, self.penalty), rows.count)

    def fit_classes(self, rows: slice | Ints) -> ElasticNetPath:
        y = self.y[rows]
        weights = np.ones(len(y)) if self.weights is None else self.weights[rows]
        fewest = min(y.sum(), len(y) - y.sum())
        if fewest < 2 or not (weights @ y and weights @ (1 - y)):
            raise InputError("A class has fewer than 2 rows to fit, or no weight. Get more rows, or use more folds.")
        if fewest < _FEW_IN_A_CLASS:
            warn(f"one binomial class has fewer than {_FEW_IN_A_CLASS} observations")
        return self._trace(BinomialObjective(self.design.matrix[rows], y, weights, self.penalty), len(y))

    def _trace(self, objective: Objective, rows: int | None = None) -> ElasticNetPath:
        is_own = self.lambdas is None
        lambdas = self._grid(objective.grid_start, rows or len(self.y)) if self.lambdas is None else self.lambdas
        coef, explained = np.empty((len(lambdas), objective.scaling.width + 1)), np.empty(len(lambdas))
        standard = objective.null
        for step, strength in enumerate(lambdas):
            # The first fit of glmnet's own grid is that of an infinite lambda, which matters for ridge.
            standard = objective.solve(np.inf if is_own and not step else strength, standard)
            coef[step], explained[step] = objective.scaling.restored(standard), objective.explained(standard)
            if is_own and self.stop_early and _has_levelled_off(objective, explained[: step + 1]):
                break
        kept, names = slice(step + 1), (INTERCEPT, *self.design.names)
        return ElasticNetPath(
            lambdas[kept].copy(), coef[kept].T, explained[kept], names, self.levels, objective, self.design.recipe
        )

    def _grid(self, entry: float, rows: int) -> Floats:
        usual = 1e-2 if rows < len(self.design.names) else 1e-4
        ratio = max(usual if self.lambda_min_ratio is None else self.lambda_min_ratio, _LEAST_RATIO)
        return np.asarray(entry / max(self.penalty.alpha, _LEAST_ALPHA) * np.geomspace(1, ratio, self.nlambda))


def glmnet(
    X: ArrayLike,
    y: Any,
    alpha: float = 1.0,
    family: PathFamily = "gaussian",
    lambdas: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    standardize: bool = True,
    intercept: bool = True,
    penalty_factor: ArrayLike | None = None,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    stop_early: bool = True,
) -> ElasticNetPath:
    """The lasso for `alpha=1`, ridge for 0, and the elastic net between.

    Without `lambdas` the grid is glmnet's, and like R's it ends once the deviance levels off, if `stop_early`.
    """
    arrays.same_rows(X=X, y=y, weights=weights)
    return PathJob.of(
        X,
        y,
        alpha,
        family,
        lambdas,
        weights=weights,
        standardize=standardize,
        intercept=intercept,
        penalty_factor=penalty_factor,
        nlambda=nlambda,
        lambda_min_ratio=lambda_min_ratio,
        stop_early=stop_early,
    ).fit()


def interpolated(lambdas: Floats, coef: Floats, wanted: Floats) -> Floats:
    wanted = np.maximum(wanted, lambdas[-1])
    below = np.searchsorted(-lambdas, -wanted)
    above = np.maximum(below - 1, 0)
    gap = lambdas[above] - lambdas[below]
    share = np.divide(wanted - lambdas[below], gap, out=np.zeros(len(gap)), where=gap > 0)
    return np.asarray(coef[:, above] * share + coef[:, below] * (1 - share))


def _has_levelled_off(objective: Objective, explained: Floats) -> bool:
    if len(explained) < _FEWEST_STEPS:
        return False
    return explained[-1] > _SATURATED or objective.is_small(explained[-1] - explained[-2], explained[-1])


def _two_classes(y: Any, rows: int) -> tuple[Floats, NDArray[Any]]:
    labels = Labels.of(y, "y").without_empty_levels()
    arrays.same_length(len(labels.codes), "y", rows)
    if len(labels.levels) != 2:
        raise InputError(f"y has {len(labels.levels)} distinct values, and the binomial family needs two classes.")
    return labels.codes.astype(float), labels.levels


def _checked_lambdas(values: ArrayLike, name: str) -> Floats:
    lambdas = arrays.vector(values, name)
    if not len(lambdas) or (lambdas < 0).any():
        raise InputError(f"{name} must hold at least one lambda, and none below 0.")
    _require_few_lambdas(len(lambdas), name)
    return lambdas


def _require_few_lambdas(count: int, name: str) -> None:
    if count > MOST_LAMBDAS:
        raise InputError(f"{name} asks for {count:,} lambdas, and the limit is {MOST_LAMBDAS:,}. Use a coarser grid.")


def _checked_factors(given: ArrayLike | None, columns: int) -> Floats:
    if given is None:
        return np.ones(columns)
    is_out = np.asarray(given) == np.inf
    factors = arrays.vector(np.where(is_out, 1, given) if is_out.any() else given, "penalty_factor", columns, "columns")
    if (factors < 0).any():
        raise InputError("penalty_factor has a negative value. Use 0 for a column that is not to be penalised.")
    return np.where(is_out.ravel(), np.inf, factors)
