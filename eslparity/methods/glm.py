"""The glm method: its quantities, and how closely each must agree."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from eslparity import models
from eslparity.errors import FitWarning
from eslparity.methods.conditioning import Conditioning, Problem, table_comparisons
from eslparity.methods.model import Model, Recomputed
from eslparity.methods.quantities import (
    attributes,
    coefficient_quantities,
    diagnostic_quantities,
    in_terms,
    only_rows,
    with_penalty,
)
from eslparity.models.families import Family, family_named
from eslparity.models.links import LINKS
from eslparity.parity import Agreement, Close, Comparison, Comparisons, Values, tolerance
from eslparity.parity.wobble import MOVES_AS_MUCH, is_within_reach

_WARNINGS = {
    "diverged": "did not converge",
    "boundary": "boundary value",
    "extreme": "numerically 0",
    "fractional": "non-integer #",
}
_TABLE = {"df_left": "Resid. Df", "left": "Resid. Dev", "gain": "Deviance"}


def glm_quantities(
    fit: models.GeneralizedFit,
    new: Any = None,
    new_offset: Any = None,
    heard: str | None = None,
    profile: bool = False,
    level: float = 0.95,
    parm: Any = None,
    penalty: float | None = None,
    others: Sequence[Values] = (),
    test: Any = None,
    diagnostics: bool = False,
) -> dict[str, Any]:
    """`others` are the inputs of the fits that `anova` compares it with."""
    own = ("deviance", "null_deviance", "df_null", "dispersion", "iterations", "converged", "working_weights")
    values = coefficient_quantities(fit) | with_penalty(fit, penalty) | attributes(fit, *own)
    values["wald"] = lambda: only_rows(fit.confint(level, method="wald"), parm)
    predict: Any = partial(fit.predict, new, offset=new_offset)
    if new is not None:
        values |= {"predicted_link": partial(predict, type="link"), "predicted": partial(predict, type="response")}
    if heard is not None:
        values["warned"] = lambda: pd.Series({name: phrase in heard for name, phrase in _WARNINGS.items()})
    if profile:
        values["profile"] = lambda: only_rows(fit.confint(level, method="profile"), parm).to_numpy()
    if diagnostics:
        values |= diagnostic_quantities(fit, new, new_offset) | _table_quantities("anova", fit, (), test)
    if diagnostics and new is not None:
        values["se_link"] = lambda: predict(type="link", se_fit=True)["se_fit"].to_numpy()
        values["se_fit"] = lambda: predict(type="response", se_fit=True)["se_fit"].to_numpy()
    if others:
        values |= _table_quantities("nested", fit, [GLM.fitted(each).result for each in others], test)
    return values


def _table_quantities(prefix: str, fit: models.GeneralizedFit, others: Sequence[Any], test: Any) -> dict[str, Any]:
    table = cache(lambda: fit.anova(*others, test=test))
    values = {
        f"{prefix}_{name}": partial(lambda at: table()[at].to_numpy(), heading) for name, heading in _TABLE.items()
    }
    return values | {f"{prefix}_p": lambda: table().iloc[:, -1].to_numpy()}


@np.errstate(all="ignore")
def glm_comparisons(problem: Problem, options: Values, reference: Values) -> dict[str, Comparison]:
    """A converged glm is as well conditioned as its last weighted least-squares problem."""
    family = family_of(options)
    link, is_gaussian = LINKS[options.get("link") or family.links[0]], family.mean_range[0] < 0
    coef = np.nan_to_num(np.ravel(reference.get("coef", np.zeros(problem.x.shape[1]))))
    eta = problem.x @ coef + problem.offset
    mu, slope = link.invert(eta)
    weights = np.ravel(reference.get("working_weights", problem.weights * slope**2 / family.variance(mu)))
    # Rounding mu moves the working response by mu / slope, which is large where a probability nears 1.
    working = np.where(weights > 0, eta + (problem.y - mu) / slope, 0.0)
    c = Conditioning(replace(problem, y=np.nan_to_num(working), weights=np.nan_to_num(weights)), reference.get("coef"))
    c.movement += np.sqrt(np.nansum(weights * (mu / slope) ** 2))

    eta_noise = c.movement_at(problem.x)
    steepness = 2 / np.abs(eta) if link.name in ("identity", "inverse", "sqrt") else 1 + np.abs(eta)
    weight_condition = eta_noise * steepness * (not is_gaussian or link.name != "identity")
    typical = np.nansum(weight_condition * np.fmin(weights * c.reach(problem.x) ** 2, 1))  # by leverage
    condition = c.kappa + typical + family.estimates_dispersion * c.movement / c.residual
    sigma = np.sqrt(reference.get("dispersion", 1.0))

    mass = problem.weights @ (1 + np.abs(problem.y)) * (not is_gaussian)
    deviance_noise = 2 * c.residual * c.movement + mass
    per_deviance = (
        problem.weights.sum() / np.float64(reference.get("deviance", 1.0)) if family.estimates_dispersion else 1.0
    )
    criterion = Close(
        family.estimates_dispersion * deviance_noise * per_deviance / len(eta),
        deviance_noise * per_deviance + mass,
        len(eta),
    )
    new_noise = c.movement_at(problem.new) + c.response_scale
    new_slope = np.abs(link.invert(np.ravel(reference.get("predicted_link", np.nan_to_num(problem.new) @ coef)))[1])
    mean_scale = np.abs(mu).mean() * (link.name == "identity")
    dof = reference.get("df_residual", len(eta)) if family.estimates_dispersion else np.inf
    limits = c.interval(c.coef, 2 * sigma * c.unscaled_se, condition)
    null = Close(noise=deviance_noise + c.size**2, scale=max(mass, c.size**2))
    derived = c.diagnostics(problem, sigma, condition + np.nanmax(weight_condition, initial=0.0), reference)
    return (
        c.inference(sigma, condition, dof)
        | derived
        | table_comparisons("anova", [null], reference)
        | {
            "se_link": Close(condition),
            "se_fit": Close(condition + new_noise * (1 + np.abs(reference.get("predicted_link", 0.0)))),
            "fitted": Close(noise=eta_noise * np.abs(slope), scale=mean_scale),
            "working_weights": Close(weight_condition),
            "deviance": Close(noise=deviance_noise, scale=max(mass, c.size**2)),
            "null_deviance": null,
            "dispersion": Close(2 * condition),
            "loglik": criterion,
            "aic": criterion,
            "bic": criterion,
            "wald": limits,
            "profile": limits,
            "predicted_link": Close(noise=new_noise, scale=c.response_scale),
            "predicted": Close(noise=new_noise * new_slope, scale=mean_scale),
        }
    )


def family_of(options: Values) -> Family:
    return family_named(options.get("family", "gaussian"), options.get("theta"), options.get("variance"))


def array_comparisons(inputs: Values, reference: Values) -> Comparisons:
    plain = Problem.of(inputs, y=np.zeros(len(inputs["x"])))
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        response = family_of(inputs).read(inputs["y"], plain.weights)
    own = glm_comparisons(replace(plain, y=response.y, weights=response.weights), inputs, reference)
    if not inputs.get("others"):
        return own
    each: list[Any] = [own, *(array_comparisons(other, {}) for other in inputs["others"])]
    return own | table_comparisons("nested", [comparisons["null_deviance"] for comparisons in each], reference)


def _runaway(call: Recomputed) -> Agreement | None:
    """Under separation the iteration can overshoot, and then amplifies rounding at every step.

    R is gone by the time that a difference shows, so it refits such a model at once, with the last bits changed.
    """
    ours, theirs = call.fit.coef, call.theirs["coef"]
    # Coefficients that agree explain no difference in anything else.
    if "nudged_coef" not in call.evidence or np.allclose(ours, theirs, tolerance.ROUNDING, 0, equal_nan=True):
        return None
    if not is_within_reach(ours, theirs, call.evidence["nudged_coef"]):
        return None
    return Agreement("excused", call.agreement.digits, f"the iteration runs away, and R{MOVES_AS_MUCH}")


GLM: Model = Model(
    name="glm",
    task="regression",
    fit=lambda x, y, terms=None, **options: in_terms(models.glm(x, y, **options), terms),
    quantities=glm_quantities,
    comparisons=array_comparisons,
    measured=("x",),
    by_row=("x", "y", "weights", "offset"),
    stands_for=("stats::glm",),
    has_coefficients=True,
    has_family=True,
    iterates=True,
    is_linear=True,
    takes_formula=True,
    like="logit",
    second_look=_runaway,
)
