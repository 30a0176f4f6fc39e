"""The glm method: its quantities, and how closely each must agree."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eslparity import models
from eslparity.methods.conditioning import Conditioning, Problem
from eslparity.methods.model import Model
from eslparity.methods.quantities import coefficient_quantities, noting_warnings
from eslparity.models.families import FAMILIES
from eslparity.models.links import LINKS
from eslparity.parity import Close, Comparisons, Values

_WARNINGS = {
    "diverged": "did not converge",
    "boundary": "boundary value",
    "extreme": "numerically 0",
    "fractional": "non-integer #",
}


def glm_quantities(fit: models.GeneralizedFit, new: Any = None, new_offset: Any = None) -> dict[str, Any]:
    own = ("deviance", "null_deviance", "df_null", "dispersion", "iterations", "converged", "working_weights")
    values = coefficient_quantities(fit) | {name: getattr(fit, name) for name in own}
    values["wald"] = fit.confint(method="wald")
    if new is not None:
        values["predicted_link"] = fit.predict(new, type="link", offset=new_offset)
        values["predicted"] = fit.predict(new, type="response", offset=new_offset)
    return values


@np.errstate(all="ignore")
def glm_comparisons(problem: Problem, family_name: str, link_name: str | None, reference: Values) -> Comparisons:
    """A converged glm is as well conditioned as its last weighted least-squares problem."""
    family = FAMILIES[family_name]
    link = LINKS[link_name or family.links[0]]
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
    weight_condition = eta_noise * steepness * (family_name != "gaussian" or link.name != "identity")
    typical = np.nansum(weight_condition * np.fmin(weights * c.reach(problem.x) ** 2, 1))  # by leverage
    condition = c.kappa + typical + family.estimates_dispersion * c.movement / c.residual
    sigma = np.sqrt(reference.get("dispersion", 1.0))

    mass = problem.weights @ (1 + np.abs(problem.y)) if family_name != "gaussian" else 0.0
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
    return c.inference(sigma, condition, dof) | {
        "fitted": Close(noise=eta_noise * np.abs(slope), scale=mean_scale),
        "working_weights": Close(weight_condition),
        "deviance": Close(noise=deviance_noise, scale=max(mass, c.size**2)),
        "null_deviance": Close(noise=deviance_noise + c.size**2, scale=max(mass, c.size**2)),
        "dispersion": Close(2 * condition),
        "loglik": criterion,
        "aic": criterion,
        "bic": criterion,
        "wald": limits,
        "profile": limits,
        "predicted_link": Close(noise=new_noise, scale=c.response_scale),
        "predicted": Close(noise=new_noise * new_slope, scale=mean_scale),
    }


def _quantities(fit: Any, heard: str, new: Any = None, new_offset: Any = None, profile: bool = False) -> Values:
    values = glm_quantities(fit, new, new_offset)
    values["warned"] = pd.Series({name: phrase in heard for name, phrase in _WARNINGS.items()})
    return values | {"profile": fit.confint(method="profile").to_numpy()} if profile else values


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    plain = Problem.of(inputs, y=np.zeros(len(inputs["x"])))
    response, _ = noting_warnings(lambda: FAMILIES[inputs["family"]].read(inputs["y"], plain.weights), {})
    problem = replace(plain, y=response.y, weights=response.weights)
    return glm_comparisons(problem, inputs["family"], inputs.get("link"), reference)


GLM = Model(
    name="glm",
    task="regression",
    fit=lambda x, y, **options: models.glm(x, y, **options),
    quantities=_quantities,
    comparisons=_comparisons,
    measured=("x",),
    by_row=("x", "y", "weights", "offset"),
    stands_for=("stats::glm",),
    has_coefficients=True,
    has_family=True,
    iterates=True,
    is_linear=True,
    takes_formula=True,
    like="logit",
)
