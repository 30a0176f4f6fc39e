"""What lm and glm have in common: coefficients, their covariance and the likelihood criteria."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.errors import InputError, warn
from eslparity.models.boundary import Boundary
from eslparity.models.design import Design
from eslparity.models.named import Named
from eslparity.models.solver import Solution

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 10 * np.finfo(float).eps


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(Frozen, ABC):
    coef: Floats
    """NaN for an aliased column."""
    fitted: Floats
    y: Floats
    weights: Floats
    _design: Design
    _solution: Solution

    def __post_init__(self) -> None:
        object.__setattr__(self, "coef", Named.of(self.coef, self.names))
        super().__post_init__()

    @property
    @abstractmethod
    def deviance(self) -> float: ...

    @property
    @abstractmethod
    def deviance_residuals(self) -> Floats: ...

    @property
    @abstractmethod
    def pearson_residuals(self) -> Floats: ...

    @property
    @abstractmethod
    def dispersion(self) -> float: ...

    @property
    @abstractmethod
    def loglik(self) -> float: ...

    @property
    @abstractmethod
    def bic(self) -> float: ...

    @property
    @abstractmethod
    def _estimates_dispersion(self) -> bool: ...

    @property
    @abstractmethod
    def _solve_weights(self) -> Floats: ...

    @property
    def names(self) -> tuple[str, ...]:
        return self._design.names

    @property
    def rank(self) -> int:
        return len(self._solution.kept)

    @property
    def nobs(self) -> int:
        """Rows of weight zero do not count."""
        return int(np.count_nonzero(self.weights))

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def vcov(self) -> Floats:
        root = np.where(np.isnan(self.coef)[:, None], np.nan, self._solution.inverse)
        return np.where(np.isnan(self.coef), np.nan, self.dispersion * (root @ root.T))

    @property
    def se(self) -> Floats:
        unscaled = np.hypot.reduce(np.abs(self._solution.inverse), axis=1)
        return Named.of(np.where(np.isnan(self.coef), np.nan, np.sqrt(self.dispersion) * unscaled), self.names)

    @property
    def aic(self) -> float:
        return -2 * self.loglik + 2 * self._parameters

    @property
    def leverages(self) -> Floats:
        return self._solve_weights * self._unscaled_variance(self._design.matrix)

    @property
    @np.errstate(divide="ignore", invalid="ignore")
    def rstandard(self) -> Floats:
        """NaN for a row of weight 0 or of leverage 1, like `rstudent` and `cooks_distance`."""
        return np.asarray(self.deviance_residuals / np.sqrt(self.dispersion * self._spare))

    @property
    @np.errstate(divide="ignore", invalid="ignore")
    def rstudent(self) -> Floats:
        """Each residual against the fit to the other rows. For a glm that is Williams's one-step approximation."""
        own, spare = self.deviance_residuals, self._spare
        left_out = np.sign(own) * np.sqrt(own**2 + (1 - spare) / spare * self.pearson_residuals**2)
        if not self._studentises:
            return np.asarray(left_out)
        variance = (self.deviance - own**2 / spare) / (self.df_residual - 1 or np.nan)
        return np.asarray(left_out / np.sqrt(variance))

    @property
    @np.errstate(divide="ignore", invalid="ignore")
    def cooks_distance(self) -> Floats:
        spare = self._spare
        return np.asarray((self.pearson_residuals / spare) ** 2 * self.leverages / (self.dispersion * self.rank))

    @property
    def vif(self) -> Floats:
        """For each term, as `car::vif`. A term of several columns gets Fox and Monette's generalised factor."""
        first = int(self._design.intercept)
        owners = np.array(self._design.terms[first:], dtype=object)
        if self.rank < len(self.coef):
            raise InputError("there are aliased coefficients in the model, whose inflation is infinite. Drop them.")
        if len(terms := list(dict.fromkeys(owners))) < 2:
            raise InputError("model contains fewer than 2 terms, so none can inflate another. Add a term.")
        root = self._solution.inverse[first:]

        def log_volume(rows: Floats) -> float:
            """The log-determinant of these estimates' covariance, whose scale cancels below."""
            return float(2 * np.log(np.abs(np.diag(np.linalg.qr(rows.T, mode="r")))).sum())

        logs = [log_volume(root[owners == term]) + log_volume(root[owners != term]) for term in terms]
        return Named.of(np.exp(np.subtract(logs, log_volume(root))), terms)

    @property
    def table(self) -> "pd.DataFrame":
        """R's coefficient table, with a row of NaN for an aliased column."""
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = self.coef / self.se
        if self._estimates_dispersion:
            letter, tail = "t", special.stdtr(self.df_residual, -np.abs(statistic))
        else:
            letter, tail = "z", special.ndtr(-np.abs(statistic))
        columns = {"Estimate": self.coef, "Std. Error": self.se, f"{letter} value": statistic}
        return frame(columns | {f"Pr(>|{letter}|)": 2 * tail}, self.names)

    def __repr__(self) -> str:
        terms = ", ".join(f"{name}={value:.4g}" for name, value in zip(self.names, self.coef, strict=True))
        return f"{type(self).__name__}({terms})"

    @property
    def _parameters(self) -> int:
        return self.rank + self._estimates_dispersion

    @property
    def _studentises(self) -> bool:
        return self._estimates_dispersion

    @property
    def _spare(self) -> Floats:
        """1 - leverage."""
        spare = 1 - self.leverages
        return np.where((self.weights > 0) & (spare > _ROUNDING), spare, np.nan)

    def _se_fit(self, x: Floats) -> Floats:
        return np.asarray(np.sqrt(self.dispersion * self._unscaled_variance(x)))

    def _by_term(self, x: Floats, with_errors: bool) -> "pd.DataFrame":
        """What each term adds to the linear predictor, beyond its mean over the fitted rows."""
        if with_errors:
            raise InputError('type="terms" gives no standard errors or intervals. Ask for those of the whole fit.')
        design = self._design
        parts = (x - design.matrix.mean(axis=0) * design.intercept) * np.nan_to_num(self.coef)
        owners = np.array(design.terms, dtype=object)
        terms = dict.fromkeys(design.terms[int(design.intercept) :])
        return frame({term: parts[:, owners == term].sum(axis=1) for term in terms}, range(len(x)))

    def _unscaled_variance(self, x: Floats) -> Floats:
        """x (X'WX)^-1 x' for each row x."""
        whitened = x @ self._solution.inverse
        return np.asarray(np.einsum("ij,ij->i", whitened, whitened))

    def _linear_predictor(self, data: Any, offset: ArrayLike | None) -> tuple[Floats, Floats]:
        """The columns built from new data, and the predictor on them."""
        x, shift = self._design.new_rows_and_offset(data, offset)
        if data is not None and self.rank < len(self.coef) and not self._solution.is_estimable(x):
            message = "prediction from a rank-deficient fit: some values depend on which column was dropped"
            warn(message)
        return x, x @ np.nan_to_num(self.coef) + shift

    def _boundary(self, cut: float) -> Boundary:
        if self._design.offset is not None:
            raise InputError("With an offset the boundary differs from row to row. Use predict instead.")
        coef = np.nan_to_num(self.coef)
        return Boundary(coef[0] - cut, coef[1:]) if self._design.intercept else Boundary(-cut, coef)

    def _interval_table(self, lower: Floats, upper: Floats, level: float) -> "pd.DataFrame":
        tail = 100 * (1 - upper_probability(level))
        return frame({f"{tail:.4g} %": lower, f"{100 - tail:.4g} %": upper}, self.names)


def checked_weights(weights: ArrayLike | None, rows: int) -> Floats:
    if weights is None:
        return np.ones(rows)
    checked = arrays.vector(weights, "weights", rows).copy()
    if (checked < 0).any() or not checked.any():
        raise InputError("weights must be 0 or more, and at least one must be positive.")
    return checked


def with_aliased_missing(coef: Floats, solution: Solution) -> Floats:
    marked = coef.copy()
    marked[solution.aliased] = np.nan
    return marked


def upper_probability(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"level is {level}. It must lie between 0 and 1, such as 0.95.")
    return (1 + level) / 2


def frame(columns: dict[str, Any], rows: Any = None) -> "pd.DataFrame":
    import pandas as pd  # only when a table is asked for: fitting needs just numpy and scipy

    return pd.DataFrame(columns, index=None if rows is None else list(rows))
