"""lm, glm and their predictions."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from eslparity import models
from eslparity.catalog.glm import GLM
from eslparity.catalog.lm import LM
from eslparity.models.families import FAMILIES
from eslparity.models.links import LINKS
from eslparity.parity import Agreement, Method
from eslparity.scripts.captures import Fit, Prediction, vector
from eslparity.scripts.recompute.shared import NotChecked, agreement

_REFITS: WeakKeyDictionary[Fit, Any] = WeakKeyDictionary()


def check_fit(fit: Fit) -> Agreement:
    ours = _refit(fit)
    theirs = {name: value for name, value in fit.answer.items() if value is not None}
    if isinstance(ours, models.MultipleFit):
        theirs = {name: theirs[name] for name in ("coef", "fitted")}
    return agreement(_method(fit), _inputs(fit), {name: getattr(ours, name) for name in theirs}, theirs)


def check_prediction(fit: Fit, prediction: Prediction) -> Agreement:
    settings, answer = prediction.facts["settings"], prediction.facts["answer"]
    rows = prediction.test or fit.rows
    predicted = vector(answer["fit"])
    # A row with a missing value has no prediction, and na.exclude pads the fitted values with such rows.
    complete = np.isfinite(rows.X).all(axis=1) & (True if rows.offset is None else np.isfinite(rows.offset))
    answered = complete if len(predicted) == len(complete) else ~np.isnan(predicted).reshape(len(predicted), -1)[:, 0]
    if not complete.any():
        raise NotChecked("no row to predict is complete")
    if settings["estimable_only"]:
        raise NotChecked("eslparity does not recompute rankdeficient =")
    new = rows.X[complete][:, int(fit.facts["intercept"]) :]
    offset = None if rows.offset is None else rows.offset[complete]

    model = _refit(fit)
    name = "predicted_link" if fit.model == "glm" and settings["type"] == "link" else "predicted"
    scale = {"type": settings["type"]} if fit.model == "glm" else {}
    ours = {name: model.predict(new, offset=offset, **scale)}
    theirs = {name: predicted[answered].reshape(ours[name].shape)}
    # The rules read the fit's conditioning from these.
    for quantity in {"coef", "df_residual", "working_weights", "dispersion", "deviance"} & fit.answer.keys():
        if hasattr(model, quantity):
            ours[quantity], theirs[quantity] = getattr(model, quantity), fit.answer[quantity]
    if (settings["interval"] or answer["se"] is not None) and settings["own_variance"]:
        raise NotChecked("eslparity does not recompute intervals with a variance of the script's own")
    if settings["interval"] and fit.model == "lm":
        at = {} if prediction.test is None else {"X": new, "offset": offset}
        ours[settings["interval"]] = model.predict(**at, interval=settings["interval"], level=settings["level"]).values
        limits = [vector(answer[part])[answered] for part in ("fit", "lower", "upper")]
        theirs[settings["interval"]] = np.column_stack(limits)
    if answer["se"] is not None:
        variance = model.dispersion * model._unscaled_variance(rows.X[complete])
        ours["se"], theirs["se"] = np.sqrt(variance), vector(answer["se"])[answered]
        if scale == {"type": "response"}:
            ours["se"] *= np.abs(LINKS[model.link].invert(model.predict(new, offset=offset, type="link"))[1])
    return agreement(_method(fit), _inputs(fit) | {"new": new}, ours, theirs)


def _method(fit: Fit) -> Method:
    return LM if fit.model == "lm" else GLM


def _inputs(fit: Fit) -> dict[str, Any]:
    rows, intercept = fit.rows, fit.facts["intercept"]
    options = {name: value for name, value in fit.settings.items() if value is not None}
    return options | {
        "x": rows.X[:, int(intercept) :],
        "y": rows.y[:, 0] if rows.y.ndim == 2 and rows.y.shape[1] == 1 else rows.y,
        "intercept": intercept,
        "weights": vector(fit.facts["weights"]),
        "offset": rows.offset,
    }


def _refit(fit: Fit) -> Any:
    if fit not in _REFITS:
        inputs = _inputs(fit)
        if fit.model == "glm":
            family, link = inputs["family"], inputs["link"]
            if family not in FAMILIES or link not in FAMILIES[family].links:
                raise NotChecked(f"eslparity has no {family} family with the {link} link")
            inputs["maxit"] = int(inputs["maxit"])
        if inputs["weights"] is not None and not inputs["weights"].any():
            raise NotChecked("every weight is zero")
        _REFITS[fit] = getattr(models, fit.model)(inputs.pop("x"), inputs.pop("y"), **inputs)
    return _REFITS[fit]
