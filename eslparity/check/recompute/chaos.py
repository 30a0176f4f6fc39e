"""Evidence that R has no single answer for a binomial fit.

Under separation the iteration can overshoot, and then amplifies rounding at every step. R is gone by the time
that a difference shows, so it refits such a model at once, with inputs changed in their last bit.
"""

import itertools

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.trace.calls import Fit
from eslparity.methods.glm import GLM
from eslparity.parity import Answer, Case, tolerance
from eslparity.parity.wobble import Wobble


class _Refits:
    """R's answer, and then those that it gave for nudged inputs."""

    name = "R"

    def __init__(self, fit: Fit) -> None:
        self._coefficients = itertools.chain([fit.answer["coef"]], itertools.cycle(fit.facts["nudged_coef"]))

    def answer(self, case: Case) -> Answer:
        return Answer({"coef": next(self._coefficients)})


def excuse(fit: Fit, our_coef: Floats) -> str | None:
    """Why our coefficients, though different, are as good an answer as R's, if they are."""
    # Coefficients that agree explain no difference in anything else.
    agree = np.allclose(our_coef, fit.answer["coef"], tolerance.ROUNDING, 0, equal_nan=True)
    if agree or not fit.facts.get("nudged_coef"):
        return None
    return Wobble(Case("", GLM, {}), _Refits(fit)).excuse("coef", our_coef)
