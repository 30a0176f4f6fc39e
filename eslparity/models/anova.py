"""Analysis of variance and of deviance."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from scipy import special

from eslparity import arrays
from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.models.regression import RegressionFit, frame

if TYPE_CHECKING:
    import pandas as pd

Test = Literal["Chisq", "LRT", "F"]


@np.errstate(divide="ignore", invalid="ignore")
def of_variance(fit: RegressionFit) -> "pd.DataFrame":
    """What each term adds to those before it."""
    squares: dict[str, list[float]] = {}
    pairs = list(zip(fit._solution.kept, fit._solution.effects, strict=True))
    for column, effect in pairs[int(fit._design.intercept) :]:
        squares.setdefault(fit._design.terms[column], []).append(effect**2)
    df = np.array([*map(len, squares.values()), fit.df_residual])
    total = np.array([*map(sum, squares.values()), fit.deviance])
    f = np.append((total / df)[:-1] / fit.dispersion, np.nan)
    columns = {"Df": df, "Sum Sq": total, "Mean Sq": total / df, "F value": f}
    return frame(columns | {"Pr(>F)": special.fdtrc(df, fit.df_residual, f)}, [*squares, "Residuals"])


def of_deviance(fit: RegressionFit, steps: dict[str, tuple[int, float]], test: Test | None) -> "pd.DataFrame":
    """`steps` has the residual degrees of freedom and deviance as each term joins."""
    df_left, left = np.array(list(steps.values())).T
    df, gain = _drops(df_left), np.maximum(_drops(left), 0)
    columns = {"Df": df, "Deviance": gain, "Resid. Df": df_left, "Resid. Dev": left}
    return frame(columns | _tested(df, gain, fit, test), steps)


def between(fits: Sequence[RegressionFit], names: Sequence[str], test: Test | None) -> "pd.DataFrame":
    """Each fit against the one before it, with the largest fit's dispersion as the yardstick."""
    if not all(np.array_equal(np.sort(fit.y), np.sort(fits[0].y)) for fit in fits):
        raise InputError("The fits have different responses or rows, so anova cannot compare them. Refit on the same.")
    df_left, left = np.array([(fit.df_residual, fit.deviance) for fit in fits]).T
    df, gain = _drops(df_left), _drops(left)
    tested = _tested(df, gain, min(fits, key=lambda fit: fit.df_residual), test)
    return frame(dict(zip(names, (df_left, left, df, gain), strict=True)) | tested, map(str, range(1, len(fits) + 1)))


def _drops(values: Floats) -> Floats:
    return -np.diff(values, prepend=np.nan)


@np.errstate(divide="ignore", invalid="ignore")
def _tested(df: Floats, gain: Floats, largest: RegressionFit, test: Test | None) -> dict[str, Floats]:
    test = test or ("F" if largest._estimates_dispersion else "Chisq")
    arrays.one_of(test, "test", ("Chisq", "LRT", "F"))
    f = gain / df / largest.dispersion
    f[(df == 0) | (f < 0)] = np.nan
    by_chi = special.chdtrc(np.abs(df), f * np.abs(df))
    if test != "F":
        return {"Pr(>Chi)": by_chi}
    by_f = special.fdtrc(np.abs(df), largest.df_residual, f)
    return {"F": f, "Pr(>F)": by_f if largest._estimates_dispersion else by_chi}
