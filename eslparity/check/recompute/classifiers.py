"""lda, qda and their predictions. With R's stream in hand, ties must fall as they fell in R."""

from typing import Any

import numpy as np

from eslparity import models
from eslparity.check.recompute.shared import NotChecked, agreement, once_per_fit, stream_from
from eslparity.check.trace.calls import Fit, Prediction
from eslparity.methods.discriminant import LDA, QDA
from eslparity.models.discriminant import classify, linear_log_density
from eslparity.parity import Agreement


def check_fit(fit: Fit) -> Agreement:
    model, answer = _refit(fit), fit.answer
    if fit.facts["leave_one_out"]:
        rng = stream_from(fit.facts["seed"])
        ours = model.leave_one_out(rng=rng)
        return _agreement(
            fit,
            fit.rows.X,
            rng,
            {"left_out": ours.posterior} | ({"labels": np.asarray(ours.labels)} if rng else {}),
            {"left_out": answer["posterior"], "labels": np.asarray(answer["labels"]) if rng else None},
        )
    given = {name: getattr(model, name) for name, value in answer.items() if value is not None}
    return _agreement(fit, fit.rows.X[:1], None, given, dict(answer))


def check_prediction(fit: Fit, prediction: Prediction) -> Agreement:
    assert prediction.test
    settings, answer = prediction.facts["settings"], prediction.facts["answer"]
    if settings["method"] != "plug-in":
        raise NotChecked(f'eslparity does not recompute method = "{settings["method"]}"')
    complete = np.isfinite(prediction.test.X).all(axis=1)
    if not complete.any():
        raise NotChecked("no row to predict is complete")
    model, new, rng = _refit(fit), prediction.test.X[complete], stream_from(prediction.facts["seed"])
    if settings["dimen"] is None:
        ours = model.predict(new, prior=settings["prior"], rng=rng)
    else:
        ours = _predict_in_fewer_dimensions(model, new, settings["prior"], int(settings["dimen"]), rng)
    given = {"labels": np.asarray(ours.labels), "posterior": ours.posterior}
    theirs = {"labels": np.asarray(answer["labels"])[complete], "posterior": answer["posterior"][complete]}
    if fit.model == "lda" and settings["dimen"] is None:
        given |= {"scores": ours.scores, "svd": model.svd}
        theirs |= {"scores": answer["scores"][complete], "svd": fit.answer["svd"]}
    return _agreement(fit, new, rng, given, theirs)


def _predict_in_fewer_dimensions(model: models.LdaFit, new: Any, prior: Any, dimensions: int, rng: Any) -> Any:
    shares = model.prior if prior is None else prior
    points, centres = ((x - shares @ model.means) @ model.scaling[:, :dimensions] for x in (new, model.means))
    return classify(linear_log_density(points, centres), shares, model.levels, rng)


def _agreement(fit: Fit, new: Any, rng: object, ours: dict[str, Any], theirs: dict[str, Any]) -> Agreement:
    inputs = {"x": fit.rows.X, "g": fit.rows.y, "new": new, "seed": rng}
    return agreement(LDA if fit.model == "lda" else QDA, inputs, ours, theirs)


@once_per_fit
def _refit(fit: Fit) -> Any:
    settings = fit.settings
    if settings["method"] not in ("moment", "mle"):
        raise NotChecked(f'eslparity does not recompute method = "{settings["method"]}"')
    prior = settings["prior"] if fit.facts["prior_given"] else None
    options = {"tol": settings["tol"]} if fit.model == "lda" else {}
    return getattr(models, fit.model)(fit.rows.X, fit.rows.y, prior, method=settings["method"], **options)
