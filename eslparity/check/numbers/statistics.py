"""The statistics of a fit that people work out by hand, from R's own answer for that fit."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from eslparity.arrays import Floats
from eslparity.check.numbers import summaries
from eslparity.check.numbers.flow import coefficients_of
from eslparity.check.numbers.summaries import Known
from eslparity.check.trace.calls import Fit

LEVELS = (0.95, 0.9, 0.99, 0.8, 0.98, 0.975, 0.85, 0.999)
_LONGEST = 2_000
_MOST_CELLS = 1e6
_VARIANCES: dict[str, Callable[[Floats], Floats]] = {
    "poisson": lambda mean: mean,
    "binomial": lambda mean: mean * (1 - mean),
    "Gamma": np.square,
}


def of_fit(fit: Fit) -> Known:
    known: Known = {}
    coef, se, fitted = coefficients_of(fit), _numbers(fit, "se"), _numbers(fit, "fitted")
    if coef is not None and se is not None and fitted is not None:
        known |= _of_coefficients(fit, coef, se)
        if fit.rows.response is not None and len(fitted) == len(fit.rows.response):
            known |= (
                _of_least_squares(fit, coef, fitted)
                if is_least_squares(fit)
                else _of_likelihood(fit, len(coef), fitted)
            )
    if (sdev := _numbers(fit, "sdev")) is not None:
        shares = sdev**2 / np.sum(sdev**2)
        known |= {"share of variance": shares, "cumulative share of variance": np.cumsum(shares)}
        known |= {"variance of a component": sdev**2, "total variance": [np.sum(sdev**2)]}
    for name in fit.answer:
        if (numbers := _numbers(fit, name)) is not None and len(numbers) <= _LONGEST:
            known.setdefault(f"fit's {name.replace('_', ' ')}", numbers)
    return known


def _numbers(fit: Fit, name: str) -> Floats | None:
    numbers = np.asarray(fit.answer.get(name))
    return numbers.astype(float).ravel() if numbers.dtype.kind in "if" else None


def is_least_squares(fit: Fit) -> bool:
    return str(fit.settings.get("family", "gaussian")) == "gaussian"


def degrees_of_freedom(fit: Fit) -> float:
    return float(fit.answer.get("df_residual", len(fit.rows.X) - fit.rows.X.shape[1]))


def _of_coefficients(fit: Fit, coef: Floats, se: Floats) -> Known:
    dof, t = degrees_of_freedom(fit), coef / se
    limits = np.concatenate([coef + sign * reach * se for _, reach in multipliers(dof) for sign in (-1, 1)])
    is_intercept = np.array(fit.rows.columns) == "(Intercept)"
    tails = [special.stdtr(dof, -np.abs(t)), special.ndtr(-np.abs(t))]
    known: Known = {
        "intercept": coef[is_intercept],
        "slope": coef[~is_intercept],
        "standard error": se,
        "variance of a coefficient": se**2,
        "test statistic": np.concatenate([t, np.abs(t), t**2]),
        "p-value": np.concatenate([factor * tail for tail in tails for factor in (2, 1)]),
        "interval": limits,
    }
    if is_least_squares(fit):
        return known
    return known | {"odds ratio": np.exp([*coef, *-coef]), "interval": np.append(limits, np.exp(limits))}


def p_values(fit: Fit) -> dict[str, float]:
    """Of its terms, without the intercept."""
    p = _numbers(fit, "p_value")
    return {fit.rows.columns[j]: float(p[j]) for j in fit.rows.features} if p is not None else {}


def multipliers(dof: float) -> Iterator[tuple[float, float]]:
    """Each usual level, with the number of standard errors that its interval reaches."""
    yield from ((0.95, rule_of_thumb) for rule_of_thumb in (1.96, 2.0))
    yield from ((0.9, 1.645), (0.99, 2.576), (0.99, 2.58))
    for level in LEVELS:
        yield level, float(special.stdtrit(dof, (1 + level) / 2))
        yield level, float(special.ndtri((1 + level) / 2))


def _of_least_squares(fit: Fit, coef: Floats, fitted: Floats) -> Known:
    y = fit.rows.response
    assert y is not None
    n, p = len(y), len(coef)
    known = summaries.of_numbers(fitted, y, None, p)
    rss, tss = known["RSS"][0], np.sum((y - y.mean()) ** 2)
    r_squared = float(fit.answer.get("r_squared", 1 - rss / tss))
    sigma = float(fit.answer.get("sigma", np.sqrt(np.divide(rss, n - p))))
    # Books differ over the likelihood's constant, and over whether the variance and the intercept are counted.
    misfits = [n * np.log(rss / n) + constant for constant in (n * np.log(2 * np.pi) + n, 0, n)]
    sizes = (p + 1, p, p - 1)

    def criterion(penalty: float) -> Floats:
        totals = np.array([misfit + penalty * size for misfit in misfits for size in sizes])
        by_variance = [(rss + penalty * size * sigma**2) / n / scale for size in sizes for scale in (1, sigma**2)]
        return np.concatenate([totals, totals / n, by_variance])

    own: Known = {
        "R squared": [r_squared, *known["R squared"]],
        "adjusted R squared": [1 - (1 - r_squared) * np.divide(n - p + len(fit.rows.features), n - p)],
        "residual standard error": [sigma],
        "residual variance": [sigma**2],
        "explained sum of squares": [tss - rss],
        "total sum of squares": [tss],
        "F statistic": [np.divide(tss - rss, p - 1) / sigma**2],
        "log-likelihood": [-misfits[0] / 2],
        "AIC": criterion(2),
        "BIC": criterion(np.log(n)),
        "degrees of freedom": [n - p],
    }
    return known | own | _left_out(fit, y - fitted)


def _left_out(fit: Fit, residuals: Floats) -> Known:
    """Leaving a row out divides its residual by one less its leverage."""
    if fit.rows.X.size > _MOST_CELLS:
        return {}
    squares = (residuals / (1 - np.sum(np.linalg.qr(fit.rows.X).Q ** 2, axis=1))) ** 2
    return {"leave-one-out error": [squares.mean()], "PRESS": [squares.sum()]}


def _by_pearson(fit: Fit, fitted: Floats, dof: float) -> Known:
    variance = _VARIANCES.get(str(fit.settings.get("family")).removeprefix("quasi"))
    if variance is None or fit.rows.response is None or "weights" in fit.settings:
        return {}
    total = np.sum((fit.rows.response - fitted) ** 2 / variance(fitted))
    return {"Pearson statistic": [total], "dispersion": [np.divide(total, dof)]}


def _of_likelihood(fit: Fit, p: int, fitted: Floats) -> Known:
    if not {"aic", "deviance", "null_deviance"} <= fit.answer.keys():
        return {}
    aic, deviance, null = (float(fit.answer[name]) for name in ("aic", "deviance", "null_deviance"))
    n, misfits = len(fit.rows.X), (aic - 2 * p, deviance)
    return {
        "AIC": [misfit + 2 * p for misfit in misfits],
        "BIC": [misfit + np.log(n) * p for misfit in misfits],
        "log-likelihood": [-misfit / 2 for misfit in misfits],
        "deviance": [deviance, null],
        "drop in deviance": [null - deviance],
        "explained share of deviance": [1 - deviance / null],
        "deviance per degree of freedom": [np.divide(deviance, n - p)],
        "degrees of freedom": [n - p],
    } | _by_pearson(fit, fitted, n - p)
