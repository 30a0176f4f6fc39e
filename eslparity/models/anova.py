"""Analysis of variance for linear fits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from eslparity.errors import InputError
from eslparity.models.regression import frame

if TYPE_CHECKING:
    import pandas as pd

    from eslparity.models.linear import LinearFit


@np.errstate(divide="ignore", invalid="ignore")
def sequential(fit: "LinearFit") -> "pd.DataFrame":
    """What each term adds to those before it."""
    squares: dict[str, list[float]] = {}
    pairs = list(zip(fit._solution.kept, fit._solution.effects, strict=True))
    for column, effect in pairs[int(fit._design.intercept) :]:
        squares.setdefault(fit._design.terms[column], []).append(effect**2)
    df = np.array([*map(len, squares.values()), fit.df_residual])
    total = np.array([*map(sum, squares.values()), fit.rss])
    f = np.append((total / df)[:-1] / fit.dispersion, np.nan)
    columns = {"Df": df, "Sum Sq": total, "Mean Sq": total / df, "F value": f}
    return frame(columns | {"Pr(>F)": special.fdtrc(df, fit.df_residual, f)}, [*squares, "Residuals"])


@np.errstate(divide="ignore", invalid="ignore")
def between(fits: Sequence["LinearFit"]) -> "pd.DataFrame":
    """Each fit against the one before it, with the largest fit's variance as the yardstick."""
    if not all(np.array_equal(fit.y, fits[0].y) for fit in fits):
        raise InputError("The fits have different responses or rows, so anova cannot compare them. Refit on the same.")
    df_left, rss = np.array([(fit.df_residual, fit.rss) for fit in fits]).T
    df, gain = -np.diff(df_left, prepend=np.nan), -np.diff(rss, prepend=np.nan)
    largest = min(fits, key=lambda fit: fit.df_residual)
    f = gain / df / largest.dispersion
    f[(df == 0) | (f < 0)] = np.nan
    columns = {"Res.Df": df_left, "RSS": rss, "Df": df, "Sum of Sq": gain, "F": f}
    p_value = special.fdtrc(np.abs(df), largest.df_residual, f)
    return frame(columns | {"Pr(>F)": p_value}, map(str, range(1, len(fits) + 1)))
