"""The negative binomial glm with its theta. It is a glm in all but that, and in R's looser stopping rule."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eslparity import models
from eslparity.errors import FitWarning
from eslparity.methods.glm import array_comparisons, glm_quantities
from eslparity.methods.model import Model, Recomputed
from eslparity.methods.quantities import attributes, in_terms
from eslparity.parity import Agreement, Close, Comparisons, Values, compare_values, tolerance

_OF_THE_SEARCH = ("iterations", "converged", "working_weights")
_LAST_STEP = 1e-3
"""R ends its search for theta on a step of about 1e-4, and takes the standard error from before that step."""
_STEEPEST = 40.0
"""The relative change of a p-value, for each standard error that its estimate moves, before it underflows."""


def _quantities(
    fit: models.NegativeBinomialFit,
    new: Any = None,
    new_offset: Any = None,
    profile: bool = False,
    level: float = 0.95,
    parm: Any = None,
    penalty: float | None = None,
    diagnostics: bool = False,
    others: Sequence[Values] = (),
) -> dict[str, Any]:
    values = glm_quantities(fit, new, new_offset, None, profile, level, parm, penalty, diagnostics=diagnostics)
    return {name: each for name, each in values.items() if name not in _OF_THE_SEARCH} | attributes(
        fit, "theta", "theta_se"
    )


def _comparisons(inputs: Values, reference: Values, within: float = tolerance.APPROXIMATION) -> Comparisons:
    theta = float(reference.get("theta", 1.0))
    of_glm = array_comparisons({**inputs, "family": "negative.binomial", "theta": theta}, reference)
    own = {"theta": Close(), "theta_se": Close(relative=max(within, _LAST_STEP / min(theta, 1)))}
    loosened = {name: each.approximate(within) for name, each in {**of_glm, **own}.items() if isinstance(each, Close)}
    steepness = 1 + np.nan_to_num(np.ravel(reference.get("statistic", 0.0))) ** 2  # of log p against log z
    return loosened | {"p_value": replace(loosened["p_value"], condition=within * steepness / tolerance.GROWTH)}


def _by_its_own_rule(call: Recomputed) -> Agreement | None:
    """A fit that is d standard errors from the optimum has a deviance d^2 above it. R stops when that is small."""
    fit, theirs = call.fit, call.theirs
    if not call.evidence["converged"]:
        return Agreement(
            "excused", None, f"R warned that it did not converge, and stopped at theta {theirs['theta']:g}"
        )
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        away = np.append((fit.coef - np.ravel(theirs["coef"])) / fit.se, (fit.theta - theirs["theta"]) / fit.theta_se)
    distance = float(np.nanmax(np.abs(away)))
    if not distance**2 <= call.evidence["epsilon"] * (fit.deviance + 0.1):
        return None
    comparisons = _comparisons(call.case.inputs, theirs, max(tolerance.APPROXIMATION, _STEEPEST * distance))
    rest = compare_values(call.ours, {name: theirs[name] for name in call.ours}, comparisons)
    said = f"R stopped by its own rule, {distance:.0e} standard errors from the optimum"
    return replace(rest, message=said) if rest.status == "pass" else rest


GLM_NB = Model(
    name="glm_nb",
    task="regression",
    fit=lambda x, y, terms=None, **options: in_terms(models.glm_nb(x, y, **options), terms),
    quantities=_quantities,
    comparisons=_comparisons,
    measured=("x",),
    stands_for=("MASS::glm.nb",),
    has_coefficients=True,
    iterates=True,
    is_linear=True,
    takes_formula=True,
    second_look=_by_its_own_rule,
)
