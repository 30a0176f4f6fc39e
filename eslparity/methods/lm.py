"""The lm method: its quantities, and how closely each must agree."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from eslparity import models
from eslparity.methods.conditioning import Conditioning, Problem, table_comparisons
from eslparity.methods.model import Model
from eslparity.methods.quantities import (
    attributes,
    coefficient_quantities,
    columns_of,
    diagnostic_quantities,
    in_terms,
    influence_quantities,
    only_rows,
    with_penalty,
)
from eslparity.parity import Close, Comparison, Comparisons, Values


def lm_quantities(
    fit: models.LinearFit | models.MultipleFit,
    new: Any = None,
    new_offset: Any = None,
    new_weights: Any = None,
    level: float = 0.95,
    parm: Any = None,
    penalty: float | None = None,
    others: Sequence[Values] = (),
    diagnostics: bool = False,
) -> dict[str, Any]:
    """`others` are the inputs of the fits that `anova` compares it with."""
    predict: Any = partial(fit.predict, new, offset=new_offset)
    values: dict[str, Any] = {} if new is None else {"predicted": predict}
    if isinstance(fit, models.MultipleFit):
        return values | attributes(fit, "coef", "se", "fitted")
    if new is not None:
        values["confidence"] = lambda: predict(interval="confidence", level=level).to_numpy()
        values["prediction"] = lambda: predict(interval="prediction", level=level, weights=new_weights).to_numpy()
    if diagnostics:
        values |= diagnostic_quantities(fit, new, new_offset)
        values |= {} if new is None else {"se_fit": lambda: predict(se_fit=True)["se_fit"].to_numpy()}
    if others:
        table = partial(fit.anova, *(LM.fitted(each).result for each in others))
        values |= columns_of(
            table, nested_df_left="Res.Df", nested_left="RSS", nested_gain="Sum of Sq", nested_f="F", nested_p="Pr(>F)"
        )
    return (
        coefficient_quantities(fit)
        | with_penalty(fit, penalty)
        | attributes(fit, "sigma", "r_squared", "adj_r_squared", "f_statistic", "deviance")
        | {"confint": lambda: only_rows(fit.confint(level), parm), "leverages": influence_quantities(fit)["leverages"]}
        | columns_of(fit.anova, anova_df="Df", anova_squares="Sum Sq", anova_f="F value", anova_p="Pr(>F)")
        | values
    )


def lm_comparisons(problem: Problem, reference: Values) -> Comparisons:
    if problem.y.ndim == 1:
        return _single_response_comparisons(problem, reference)
    coef = np.asarray(reference["coef"]).T if "coef" in reference else [None] * problem.y.shape[1]
    each = [
        _single_response_comparisons(replace(problem, y=y), {"coef": b}) for y, b in zip(problem.y.T, coef, strict=True)
    ]
    return {
        name: _side_by_side([comparisons[name] for comparisons in each])
        for name in ("coef", "se", "fitted", "predicted")
    }


@np.errstate(all="ignore")
def _single_response_comparisons(problem: Problem, reference: Values) -> dict[str, Comparison]:
    c = Conditioning(problem, reference.get("coef"))
    rows = np.count_nonzero(problem.weights)
    dof = max(reference.get("df_residual", rows - problem.x.shape[1]), 1)
    sigma, rho = c.residual / np.sqrt(dof), c.residual_condition
    half_width = special.stdtrit(dof, 0.975) * sigma
    predicted = Close(noise=c.movement_at(problem.new) + c.response_scale, scale=c.response_scale)

    # An effect, whose square is a sum of squares, moves with the angle between the columns.
    effect = c.kappa * c.response_scale * np.sqrt(problem.weights.sum()) + c.movement
    squares = np.abs(np.asarray(reference.get("anova_squares", 0.0)))
    f, t_noise = np.nan_to_num(reference.get("anova_f", 0.0)), effect / sigma
    total = np.hypot(c.residual, np.sqrt(squares.sum()))
    share = Close(effect / total, 2 * effect / total * rows / dof, 1.0)
    criterion = Close(rho, 2 * rows * rho, rows)
    own_noise = np.where(problem.weights > 0, c.size / np.sqrt(problem.weights), c.response_scale)
    f_noise = 2 * (np.sqrt(f) + 1) * t_noise
    return (
        c.inference(sigma, rho, dof)
        | c.diagnostics(problem, sigma, rho, reference)
        | {
            "deviance": Close(noise=2 * c.residual * c.movement, scale=c.size**2),
            "se_fit": Close(rho),
            "fitted": Close(noise=c.movement_at(problem.x) + own_noise, scale=c.response_scale),
            "sigma": Close(rho),
            "r_squared": share,
            "adj_r_squared": share,
            "f_statistic": Close(2 * rho, 2 * (np.sqrt(abs(reference.get("f_statistic", 0.0))) + 1) * t_noise, 1.0),
            "loglik": criterion,
            "aic": criterion,
            "bic": criterion,
            "confint": c.interval(c.coef, half_width * c.unscaled_se, rho),
            "leverages": Close.beside(1.0, c.kappa),
            "anova_squares": Close(noise=2 * (np.sqrt(squares) + total) * effect, scale=np.fmax(total, c.size) ** 2),
            "anova_f": Close(2 * rho, f_noise, 1.0),
            "anova_p": Close((rows * rho + np.fmin(1 + np.sqrt(f), rows / np.sqrt(f)) * t_noise) * len(problem.x.T)),
            "predicted": predicted,
            "confidence": c.interval(predicted, half_width * c.reach(problem.new), rho),
            "prediction": c.interval(predicted, half_width * np.hypot(1, c.reach(problem.new)), rho),
        }
    )


def _side_by_side(comparisons: list[Any]) -> Close:
    columns = ([getattr(comparison, part) for comparison in comparisons] for part in ("condition", "noise", "scale"))
    condition, noise, scale = (np.stack(each, axis=-1) for each in columns)
    return Close(condition, noise, scale)


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    own = lm_comparisons(Problem.of(inputs), reference)
    if not inputs.get("others"):
        return own
    each: list[Any] = [own, *(lm_comparisons(Problem.of(other), {}) for other in inputs["others"])]
    return {**own, **table_comparisons("nested", [comparisons["deviance"] for comparisons in each], reference)}


LM: Model = Model(
    name="lm",
    task="regression",
    fit=lambda x, y, terms=None, **options: in_terms(models.lm(x, y, **options), terms),
    quantities=lm_quantities,
    comparisons=_comparisons,
    measured=("x", "y"),
    stands_for=("stats::lm",),
    has_coefficients=True,
    is_linear=True,
    takes_formula=True,
    like="lm",
    peer="linear_model.LinearRegression",
)
