"""Evidence that a binomial fit has no single answer.

Under separation the iteration can overshoot, and then amplifies rounding at every step. R is gone by the time
that a difference shows, so the evidence has two parts: R's own fit has probabilities of 0 or 1, and ours moves
as far as R's lies from it when the inputs change in their last bit.
"""

import numpy as np

from eslparity import models
from eslparity.catalog.glm import GLM
from eslparity.parity import Answer, Case, Values, tolerance
from eslparity.parity.wobble import Wobble


class _Coefficients:
    name = "eslparity"

    def answer(self, case: Case) -> Answer:
        options = dict(case.inputs)
        return Answer({"coef": models.glm(options.pop("x"), options.pop("y"), **options).coef})


def is_chaotic(inputs: Values, answer: Values) -> bool:
    if np.min(np.minimum(answer["fitted"], 1 - answer["fitted"])) > 10 * tolerance.EPSILON:
        return False
    case, source = Case("", GLM, inputs), _Coefficients()
    # Coefficients that agree explain no difference in anything else.
    if np.allclose(source.answer(case).values["coef"], answer["coef"], tolerance.ROUNDING, 0, equal_nan=True):
        return False
    return Wobble(case, source).excuse("coef", answer["coef"]) is not None
