"""glm with `MASS::negative.binomial(theta)`, the one family of the book's scripts that the models lack."""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from eslparity.arrays import Floats
from eslparity.models import GeneralizedFit
from eslparity.models.design import Design
from eslparity.models.families import FAMILIES
from eslparity.models.irls import Irls
from eslparity.models.links import LINKS
from eslparity.models.regression import checked_weights, with_aliased_missing
from eslparity.parity import Values

NEAREST_FAMILY = "quasipoisson"
"""It differs only in its variance and deviance, so its comparisons of comparison serve."""


def fit_negative_binomial(theta: float, inputs: Values) -> GeneralizedFit:
    def unit_deviance(y: Floats, mu: Floats) -> Floats:
        return np.asarray(2 * (xlogy(y, y / mu) - (y + theta) * np.log((y + theta) / (mu + theta))))

    family = replace(FAMILIES[NEAREST_FAMILY], variance=lambda mu: mu + mu**2 / theta, unit_deviance=unit_deviance)
    design = Design.of(inputs["x"], inputs["intercept"], inputs["offset"])
    response = family.read(inputs["y"], checked_weights(inputs["weights"], len(design.matrix)))
    link = LINKS[inputs["link"]]
    irls = Irls(family, link, response, inputs["epsilon"], inputs["maxit"])
    first_mean = np.where(response.y == 0, 1 / 6, response.y)
    outcome = irls.run(design.matrix, 0.0 if design.offset is None else design.offset, link.apply(first_mean))
    coef = with_aliased_missing(outcome.coef, outcome.solution)
    return GeneralizedFit(coef, outcome.point.mu, response.y, response.weights, design, outcome.solution, irls, outcome)
