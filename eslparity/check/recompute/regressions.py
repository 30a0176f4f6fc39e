"""lm, glm and their predictions."""

from typing import Any

import numpy as np
from scipy import special

from eslparity import models
from eslparity.arrays import Floats
from eslparity.check.recompute import chaos
from eslparity.check.recompute.negative_binomial import NEAREST_FAMILY, fit_negative_binomial
from eslparity.check.recompute.shared import NotChecked, agreement, once_per_fit
from eslparity.check.trace.calls import Facts, Fit, Prediction
from eslparity.check.trace.events import vector
from eslparity.methods.glm import GLM
from eslparity.methods.lm import LM
from eslparity.models.families import FAMILIES
from eslparity.models.links import LINKS
from eslparity.parity import Agreement, Method


def check_fit(fit: Fit) -> Agreement:
    model = _refit(fit)
    theirs = {name: value for name, value in fit.answer.items() if value is not None}
    if isinstance(model, models.MultipleFit):
        theirs = {name: theirs[name] for name in ("coef", "fitted")}
    if fit.facts.get("theta"):
        del theirs["aic"]  # the stand-in family has no likelihood
    return _unless_chaotic(
        fit, agreement(_method(fit), _inputs(fit), {name: getattr(model, name) for name in theirs}, theirs)
    )


def check_prediction(fit: Fit, prediction: Prediction) -> Agreement:
    settings, answer = prediction.facts["settings"], prediction.facts["answer"]
    rows, model, predicted = prediction.test or fit.rows, _refit(fit), vector(answer["fit"])
    # A row with a missing value has no prediction, and na.exclude pads the fitted values with such rows.
    complete = np.isfinite(rows.X.sum(axis=1) + (0 if rows.offset is None else rows.offset))
    if not complete.any():
        raise NotChecked("no row to predict is complete")
    if np.size(settings["future_weights"]) not in (1, len(complete)):
        raise NotChecked("R recycled weights that do not match the rows")
    answered = complete if len(predicted) == len(complete) else ~np.isnan(predicted).reshape(len(predicted), -1)[:, 0]
    x, offset = rows.X[complete], None if rows.offset is None else rows.offset[complete]
    first = int(fit.facts["intercept"])

    # The comparisons read the fit's conditioning from these.
    about_the_fit = {"coef", "df_residual", "working_weights", "dispersion", "deviance"} & fit.answer.keys()
    ours = {name: getattr(model, name) for name in about_the_fit if hasattr(model, name)}
    theirs = {name: fit.answer[name] for name in ours}
    name = "predicted_link" if fit.model == "glm" and settings["type"] != "response" else "predicted"
    if settings["term_of_column"] is not None:
        x = _one_term_a_row(fit, x, vector(settings["term_of_column"]))
        ours[name], theirs[name] = x @ np.nan_to_num(model.coef), predicted[answered].ravel(order="F")
    else:
        scale = {"type": settings["type"]} if fit.model == "glm" else {}
        ours[name] = model.predict(x[:, first:], offset=offset, **scale)
        theirs[name] = predicted[answered].reshape(ours[name].shape)
    if answer["se"] is not None:
        ours["se"], theirs["se"] = np.sqrt(_variance(model, x)), vector(answer["se"])[answered]
        if fit.model == "glm" and name == "predicted":
            ours["se"] *= np.abs(LINKS[model.link].invert(model.predict(x[:, first:], offset=offset, type="link"))[1])
    if settings["interval"]:
        if fit.model == "glm":
            raise NotChecked("eslparity does not recompute predict.lm's intervals for a glm")
        variance = _variance(model, x) + np.resize(_future_variance(model, settings), len(complete))[complete]
        reach = special.stdtrit(model.df_residual, (1 + settings["level"]) / 2) * np.sqrt(variance)
        ours[settings["interval"]] = np.column_stack([ours[name], ours[name] - reach, ours[name] + reach])
        theirs[settings["interval"]] = answer["limits"][answered]
    return _unless_chaotic(fit, agreement(_method(fit), _inputs(fit) | {"new": x[:, first:]}, ours, theirs))


def _unless_chaotic(fit: Fit, result: Agreement) -> Agreement:
    if result.status == "fail" and fit.is_binomial and (evidence := chaos.excuse(fit, _refit(fit).coef)):
        return Agreement("excused", result.digits, f"the iteration runs away, and {evidence}")
    return result


def _one_term_a_row(fit: Fit, x: Floats, term_of_column: Floats) -> Floats:
    """A copy of the rows for each term, with the other terms' columns at 0. An intercept centres them."""
    centred = x - fit.rows.X.mean(axis=0) * fit.facts["intercept"]
    return np.vstack([centred * (term_of_column == term) for term in np.unique(term_of_column) if term] or [x[:0]])


def _variance(model: Any, x: Floats) -> Floats:
    return np.asarray(model.dispersion * model._unscaled_variance(x))


def _future_variance(model: Any, settings: Facts) -> Any:
    if settings["interval"] == "confidence":
        return 0.0
    given = settings["future_variance"]
    return model.dispersion / vector(settings["future_weights"]) if given is None else given


def _method(fit: Fit) -> Method:
    return LM if fit.model == "lm" else GLM


def _inputs(fit: Fit) -> dict[str, Any]:
    rows, intercept = fit.rows, fit.facts["intercept"]
    options = {name: value for name, value in fit.settings.items() if value is not None}
    if fit.facts.get("theta"):
        options["family"] = NEAREST_FAMILY
    return options | {
        "x": rows.X[:, int(intercept) :],
        "y": rows.y[:, 0] if rows.y.ndim == 2 and rows.y.shape[1] == 1 else rows.y,
        "intercept": intercept,
        "weights": vector(fit.facts["weights"]),
        "offset": rows.offset,
    }


@once_per_fit
def _refit(fit: Fit) -> Any:
    inputs = _inputs(fit)
    if fit.model == "glm":
        family, link = inputs["family"], inputs["link"]
        if family not in FAMILIES or link not in FAMILIES[family].links:
            raise NotChecked(f"eslparity has no {family} family with the {link} link")
    if not fit.facts.get("theta"):
        return getattr(models, fit.model)(inputs.pop("x"), inputs.pop("y"), **inputs)
    if inputs.keys() & {"start", "etastart", "mustart"}:
        raise NotChecked("eslparity does not recompute a negative binomial fit from given starting values")
    return fit_negative_binomial(fit.facts["theta"], inputs)
