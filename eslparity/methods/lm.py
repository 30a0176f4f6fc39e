"""The lm method: its quantities, and how closely each must agree."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from eslparity import models
from eslparity.methods.conditioning import Conditioning, Problem
from eslparity.methods.model import Model
from eslparity.methods.quantities import coefficient_quantities
from eslparity.parity import Close, Comparison, Comparisons, Values


def lm_quantities(
    fit: models.LinearFit | models.MultipleFit, new: Any = None, new_offset: Any = None
) -> dict[str, Any]:
    values: dict[str, Any] = {} if new is None else {"predicted": fit.predict(new, offset=new_offset)}
    if isinstance(fit, models.MultipleFit):
        return values | {"coef": fit.coef, "se": fit.se, "fitted": fit.fitted}
    if new is not None:
        values["confidence"] = fit.predict(new, offset=new_offset, interval="confidence").to_numpy()
        values["prediction"] = fit.predict(new, offset=new_offset, interval="prediction").to_numpy()
    anova = fit.anova()
    return (
        coefficient_quantities(fit)
        | {name: getattr(fit, name) for name in ("sigma", "r_squared", "adj_r_squared", "f_statistic")}
        | {"confint": fit.confint(), "leverages": fit.leverages[fit.weights > 0]}
        | {"anova_df": anova["Df"], "anova_squares": anova["Sum Sq"]}
        | {"anova_f": anova["F value"], "anova_p": anova["Pr(>F)"]}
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
    return c.inference(sigma, rho, dof) | {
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


def _side_by_side(comparisons: list[Any]) -> Close:
    columns = ([getattr(comparison, part) for comparison in comparisons] for part in ("condition", "noise", "scale"))
    condition, noise, scale = (np.stack(each, axis=-1) for each in columns)
    return Close(condition, noise, scale)


LM = Model(
    name="lm",
    task="regression",
    fit=lambda x, y, **options: models.lm(x, y, **options),
    quantities=lm_quantities,
    comparisons=lambda inputs, reference: lm_comparisons(Problem.of(inputs), reference),
    measured=("x", "y"),
    stands_for=("stats::lm",),
    has_coefficients=True,
    is_linear=True,
    takes_formula=True,
    like="lm",
    peer="linear_model.LinearRegression",
)
