"""Least squares as a classifier."""

from typing import Any

import numpy as np

from eslparity import models
from eslparity.methods.conditioning import Conditioning, Problem
from eslparity.methods.model import Model
from eslparity.methods.quantities import label_comparison, label_texts
from eslparity.parity import Close, Comparisons, Values


def _quantities(fit: models.IndicatorFit, new: Any) -> Values:
    predicted = fit.predict(new)
    return {"scores": predicted.scores, "labels": label_texts(predicted.labels)}


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    problem = Problem.of(inputs, y=np.asarray(inputs["g"]) == np.asarray(inputs["g"])[0])
    scores = Close.beside(1.0, len(problem.x) ** 0.5 * Conditioning(problem).movement_at(problem.new)[:, None])
    return {"scores": scores, "labels": label_comparison(inputs, reference.get("scores"))}


INDICATOR = Model(
    name="indicator",
    task="classification",
    fit=lambda x, g: models.least_squares_classifier(x, g),
    quantities=_quantities,
    comparisons=_comparisons,
    measured=("x",),
    is_linear=True,
)
