"""`summary()`, laid out as R's so that the two can be read side by side."""

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eslparity.arrays import Floats
from eslparity.models.formatting import alone, p_values, stars, together

if TYPE_CHECKING:
    import pandas as pd

    from eslparity.models.generalized import GeneralizedFit
    from eslparity.models.linear import LinearFit
    from eslparity.models.regression import Regression

_DIGITS = 4
_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    text: str
    coefficients: "pd.DataFrame"

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>"


def summarise_linear(fit: "LinearFit") -> Summary:
    lines = [
        *_call("lm", fit),
        *_residuals(fit),
        *_coefficients(fit),
        f"Residual standard error: {_rounded(fit.sigma)} on {fit.df_residual} degrees of freedom",
        *_missing(fit),
    ]
    if fit._df_model:
        lines += [
            f"Multiple R-squared:  {fit.r_squared:5.4g},\tAdjusted R-squared:  {fit.adj_r_squared:5.4g}",
            f"F-statistic: {fit.f_statistic:5.4g} on {fit._df_model} and {fit.df_residual} DF,"
            f"  p-value: {p_values([fit.f_p_value], _DIGITS)[0]}",
        ]
    return Summary("\n".join(lines), fit.table)


def summarise_generalized(fit: "GeneralizedFit") -> Summary:
    null, residual = _aligned(together([fit.null_deviance, fit.deviance], _DIGITS + 1))
    df_null, df_residual = _aligned([str(fit.df_null), str(fit.df_residual)])
    lines = [
        *_call("glm", fit, f", family = {fit.family}({fit.link})"),
        *_coefficients(fit),
        f"(Dispersion parameter for {fit.family} family taken to be {alone(fit.dispersion, 7)})",
        "",
        f"    Null deviance: {null}  on {df_null}  degrees of freedom",
        f"Residual deviance: {residual}  on {df_residual}  degrees of freedom",
        *_missing(fit),
        f"AIC: {alone(fit.aic, _DIGITS + 1).replace('NaN', 'NA')}",
        "",
        f"Number of Fisher Scoring iterations: {fit.iterations}",
    ]
    return Summary("\n".join(lines), fit.table)


def _call(function: str, fit: "Regression", options: str = "") -> list[str]:
    formula = fit._design.formula
    return ["Call:", f"{function}(formula = {formula}{options})", ""] if formula else []


def _residuals(fit: "LinearFit") -> list[str]:
    residuals = np.sqrt(fit.weights) * fit.residuals
    title = "Weighted Residuals:" if np.ptp(fit.weights) else "Residuals:"
    if not fit.df_residual:
        return [title, f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!", ""]
    quartiles = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    decimals = max(0, round(_DIGITS + 1 - np.log10(np.abs(quartiles).max()))) if quartiles.any() else 0
    cells = _aligned(["Min", "1Q", "Median", "3Q", "Max", *together(np.round(quartiles, decimals), _DIGITS)])
    return [title, " ".join(cells[:5]), " ".join(cells[5:]), ""]


def _coefficients(fit: "Regression") -> list[str]:
    if not fit.rank:
        return ["No Coefficients", ""]
    table = fit.table
    aliased = np.isnan(fit.coef)
    estimate, error, statistic, p = np.asarray(table)[~aliased].T
    sizes = _estimates_and_errors(np.concatenate([estimate, error]))
    shown = np.full(table.shape, "NA", dtype=object)
    shown[~aliased] = np.transpose(
        [
            sizes[: len(p)],
            sizes[len(p) :],
            together(statistic.round(3), _DIGITS),
            p_values(p, _DIGITS - 1),
        ]
    )
    width = max(map(len, sizes))
    columns = [
        _aligned([name, *cells], width if j < 2 else 0)
        for j, (name, cells) in enumerate(zip(table.columns, shown.T, strict=True))
    ]
    marks = ["", *map(stars, table.iloc[:, 3])]
    labels = [name.ljust(max(map(len, fit.names))) for name in ("", *fit.names)]
    rows = [" ".join(cells).rstrip() for cells in zip(labels, *columns, marks, strict=True)]
    note = f" ({aliased.sum()} not defined because of singularities)" if aliased.any() else ""
    return [f"Coefficients:{note}", *rows, *(["---", _LEGEND] if any(marks) else []), ""]


def _estimates_and_errors(values: Floats) -> list[str]:
    smallest = np.abs(values[np.isfinite(values) & (values != 0)]).min(initial=np.inf)
    leading = 1 + int(np.floor(np.log10(smallest))) if np.isfinite(smallest) else 1
    return together([round(value, max(1, _DIGITS - leading)) for value in values.tolist()], _DIGITS)


def _missing(fit: "Regression") -> list[str]:
    dropped = fit._design.rows_dropped
    return [f"  ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)"] if dropped else []


def _rounded(value: float) -> str:
    return alone(float(f"{value:.{_DIGITS}g}"), 7)


def _aligned(cells: list[str], least: int = 0) -> list[str]:
    width = max(least, *map(len, cells))
    return [cell.rjust(width) for cell in cells]
