"""Linear regression, as R's `lm`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError, warn
from eslparity.models import anova
from eslparity.models.boundary import Boundary
from eslparity.models.design import Design, column_names
from eslparity.models.formatting import alone, p_values
from eslparity.models.regression import (
    RegressionFit,
    checked_weights,
    frame,
    upper_probability,
    with_aliased_missing,
)
from eslparity.models.solver import least_squares, require_tolerance
from eslparity.models.summary import DIGITS, Summary, missing_lines, residual_lines, summarise

if TYPE_CHECKING:
    import pandas as pd

ALIASING = 1e-7
_ROUNDING_ONLY = 1e-30
Interval = Literal["confidence", "prediction"]


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(RegressionFit):
    @property
    def residuals(self) -> Floats:
        return self.y - self.fitted

    @cached_property
    def rss(self) -> float:
        # With no degree of freedom left the fit is exact, and what remains is rounding.
        return float(self.weights @ self.residuals**2) if self.df_residual else 0.0

    @property
    def deviance(self) -> float:
        return self.rss

    @property
    def deviance_residuals(self) -> Floats:
        return np.asarray(np.sqrt(self.weights) * self.residuals)

    @property
    def pearson_residuals(self) -> Floats:
        return self.deviance_residuals

    @property
    def dispersion(self) -> float:
        return self.rss / self.df_residual if self.df_residual else np.nan

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.dispersion))

    @property
    def r_squared(self) -> float:
        """Uncentred without an intercept. An offset counts as neither explained nor unexplained."""
        return _ratio(self._explained, self._explained + self.rss) if self._df_model else 0.0

    @property
    def adj_r_squared(self) -> float:
        if not self._df_model:
            return 0.0
        return 1 - _ratio((1 - self.r_squared) * (self.nobs - self._design.intercept), self.df_residual)

    @property
    def f_statistic(self) -> float:
        return _ratio(self._explained, self._df_model * self.dispersion)

    @property
    def f_p_value(self) -> float:
        return float(special.fdtrc(self._df_model, self.df_residual, self.f_statistic))

    @property
    def loglik(self) -> float:
        with np.errstate(divide="ignore"):
            fit = self.nobs * (np.log(2 * np.pi * self.rss / self.nobs) + 1)
        return float(np.log(self.weights[self.weights > 0]).sum() - fit) / 2

    @property
    def bic(self) -> float:
        return -2 * self.loglik + float(np.log(self.nobs)) * self._parameters

    def confint(self, level: float = 0.95) -> "pd.DataFrame":
        reach = self._t_quantile(level) * self.se
        return self._interval_table(self.coef - reach, self.coef + reach, level)

    @overload
    def predict(self, X: Any = None, *, offset: ArrayLike | None = None) -> Floats: ...

    @overload
    def predict(
        self,
        X: Any = None,
        *,
        offset: ArrayLike | None = None,
        interval: Interval | None = None,
        level: float = 0.95,
        weights: ArrayLike | None = None,
        se_fit: bool = False,
        type: Literal["response", "terms"] = "response",
    ) -> "pd.DataFrame": ...

    def predict(
        self,
        X: Any = None,
        *,
        offset: ArrayLike | None = None,
        interval: Interval | None = None,
        level: float = 0.95,
        weights: ArrayLike | None = None,
        se_fit: bool = False,
        type: Literal["response", "terms"] = "response",
    ) -> "Floats | pd.DataFrame":
        """A table with an `interval` (fit, lwr, upr), with `se_fit` (fit, se_fit), or of `terms`.

        `weights` are those of the future observations: by default 1, or the fit's own for its own rows.
        """
        arrays.same_rows(X=X, offset=offset, weights=weights)
        arrays.one_of(type, "type", ("response", "terms"))
        x, fit = self._linear_predictor(X, offset)
        if type == "terms":
            return self._by_term(x, bool(se_fit or interval))
        columns = {"fit": fit}
        if interval is not None:
            arrays.one_of(interval, "interval", ("confidence", "prediction"))
            future = self.weights if X is None and weights is None else checked_weights(weights, len(x))
            with np.errstate(divide="ignore"):
                own_noise = 0.0 if interval == "confidence" else 1 / future
            reach = self._t_quantile(level) * self.sigma * np.sqrt(self._unscaled_variance(x) + own_noise)
            columns |= {"lwr": fit - reach, "upr": fit + reach}
        if se_fit:
            columns["se_fit"] = self._se_fit(x)
        return frame(columns) if len(columns) > 1 else fit

    def anova(self, *others: "LinearFit") -> "pd.DataFrame":
        """The sequential table of this fit, or the comparison of it with `others`."""
        if others:
            return anova.between((self, *others), ("Res.Df", "RSS", "Df", "Sum of Sq"), "F")
        return anova.of_variance(self)

    def boundary(self, cut: float = 0.5) -> Boundary:
        """Where the fit equals `cut`. For two class codes, cut at their midpoint."""
        return self._boundary(cut)

    def summary(self) -> Summary:
        if self.dispersion <= _ROUNDING_ONLY * np.mean(self.fitted**2):
            warn("essentially perfect fit: summary may be unreliable")
        sigma = alone(float(f"{self.sigma:.{DIGITS}g}"), 7)
        lines = [f"Residual standard error: {sigma} on {self.df_residual} degrees of freedom", *missing_lines(self)]
        if self._df_model:
            lines += [
                f"Multiple R-squared:  {self.r_squared:5.4g},\tAdjusted R-squared:  {self.adj_r_squared:5.4g}",
                f"F-statistic: {self.f_statistic:5.4g} on {self._df_model} and {self.df_residual} DF,"
                f"  p-value: {p_values([self.f_p_value], DIGITS)[0]}",
            ]
        return summarise(self, "lm", "", residual_lines(self), lines)

    @property
    def _estimates_dispersion(self) -> bool:
        return True

    @property
    def _solve_weights(self) -> Floats:
        return self.weights

    @property
    def _df_model(self) -> int:
        return self.rank - self._design.intercept

    @property
    def _explained(self) -> float:
        if self._design.intercept and self._design.offset is None and np.ptp(self.y) == 0:
            return 0.0  # and not rounding noise, which would make R^2 anything
        return float(np.sum(self._solution.effects[int(self._design.intercept) :] ** 2))

    def _t_quantile(self, level: float) -> float:
        return float(special.stdtrit(self.df_residual, upper_probability(level)))


@dataclass(frozen=True, eq=False)
class MultipleFit:
    """Several responses on one design. Arrays have a column a response, and `fit[name]` is its fit."""

    responses: tuple[str, ...]
    fits: tuple[LinearFit, ...]

    def __getitem__(self, response: str | int) -> LinearFit:
        if isinstance(response, str) and response not in self.responses:
            raise InputError(f"There is no response {response!r}. Use one of: {', '.join(self.responses)}.")
        return self.fits[self.responses.index(response) if isinstance(response, str) else response]

    @property
    def names(self) -> tuple[str, ...]:
        return self.fits[0].names

    @property
    def coef(self) -> Floats:
        return np.column_stack([fit.coef for fit in self.fits])

    @property
    def se(self) -> Floats:
        return np.column_stack([fit.se for fit in self.fits])

    @property
    def fitted(self) -> Floats:
        return np.column_stack([fit.fitted for fit in self.fits])

    @property
    def residuals(self) -> Floats:
        return np.column_stack([fit.residuals for fit in self.fits])

    def predict(self, X: Any = None, *, offset: ArrayLike | None = None) -> Floats:
        return np.column_stack([fit.predict(X, offset=offset) for fit in self.fits])

    def summary(self) -> Summary:
        parts = (f"Response {name} :\n\n{fit.summary()}" for name, fit in zip(self.responses, self.fits, strict=True))
        rows = [(response, name) for response in self.responses for name in self.names]
        values = np.vstack([fit.table for fit in self.fits])
        return Summary("\n\n".join(parts), frame(dict(zip(self.fits[0].table.columns, values.T, strict=True)), rows))


def lm(
    X: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    intercept: bool = True,
    tol: float = ALIASING,
) -> LinearFit | Any:
    """Least squares by QR. A `y` with several columns gives a `MultipleFit`.

    A column is aliased, and gets NaN, when less than `tol` of its norm is independent of those before it.
    """
    arrays.same_rows(X=X, y=y, weights=weights, offset=offset)
    return fit_linear(Design.of(X, intercept, offset), arrays.matrix(y, "y"), column_names(y), weights, tol)


def fit_linear(
    design: Design, y: Floats, responses: Sequence[str], weights: ArrayLike | None, tol: float
) -> LinearFit | MultipleFit:
    x = design.matrix
    arrays.same_length(len(y), "y", len(x))
    require_tolerance(tol, ALIASING)
    w = checked_weights(weights, len(x))
    shift = 0.0 if design.offset is None else design.offset
    together = least_squares(x, (y.T - shift).T, None if weights is None else w, tol)
    fits = []
    for response, effects in zip(y.T, together.effects.T, strict=True):
        solution = replace(together, effects=effects)
        coef, fitted = solution.refined(x, response - shift, w)
        fits.append(
            LinearFit(with_aliased_missing(coef, solution), fitted + shift, response.copy(), w, design, solution)
        )
    if len(fits) == 1:
        return fits[0]
    return MultipleFit(tuple(responses) or tuple(f"Y{j + 1}" for j in range(len(fits))), tuple(fits))


def _ratio(top: float, bottom: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.float64(top) / bottom)
