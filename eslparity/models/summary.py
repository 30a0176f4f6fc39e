"""`summary()`, laid out as R's so that the two can be read side by side."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eslparity.arrays import Floats
from eslparity.models.formatting import p_values, stars, together
from eslparity.models.regression import RegressionFit

if TYPE_CHECKING:
    import pandas as pd

DIGITS = 4
_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    text: str
    coefficients: "pd.DataFrame"

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>"


def summarise(fit: RegressionFit, function: str, options: str, before: list[str], after: list[str]) -> Summary:
    """The call, then the coefficients between the model's own lines."""
    formula = fit._design.formula
    call = ["Call:", f"{function}(formula = {formula}{options})", ""] if formula else []
    return Summary("\n".join([*call, *before, *_coefficients(fit), *after]), fit.table)


def residual_lines(fit: RegressionFit) -> list[str]:
    title = "Weighted Residuals:" if np.ptp(fit.weights) else "Residuals:"
    if not fit.df_residual:
        return [title, f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!", ""]
    quartiles = np.quantile(fit.deviance_residuals, [0, 0.25, 0.5, 0.75, 1])
    decimals = max(0, round(DIGITS + 1 - np.log10(np.abs(quartiles).max()))) if quartiles.any() else 0
    cells = aligned(["Min", "1Q", "Median", "3Q", "Max", *together(np.round(quartiles, decimals), DIGITS)])
    return [title, " ".join(cells[:5]), " ".join(cells[5:]), ""]


def matrix_lines(rows: Sequence[str], columns: Sequence[str], values: Floats) -> list[str]:
    """As R prints a matrix: each column to its own digits."""
    labels = [name.ljust(max(map(len, rows))) for name in ("", *rows)]
    cells = (aligned([name, *together(column, 7)]) for name, column in zip(columns, values.T, strict=True))
    return [" ".join(row) for row in zip(labels, *cells, strict=True)]


def _coefficients(fit: RegressionFit) -> list[str]:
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
            together(statistic.round(3), DIGITS),
            p_values(p, DIGITS - 1),
        ]
    )
    width = max(map(len, sizes))
    columns = [
        aligned([name, *cells], width if j < 2 else 0)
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
    return together([round(value, max(1, DIGITS - leading)) for value in values.tolist()], DIGITS)


def missing_lines(fit: RegressionFit) -> list[str]:
    dropped = fit._design.rows_dropped
    return [f"  ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)"] if dropped else []


def aligned(cells: list[str], least: int = 0) -> list[str]:
    width = max(least, *map(len, cells))
    return [cell.rjust(width) for cell in cells]
