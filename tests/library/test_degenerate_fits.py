"""Fits with nothing left but rounding have no single answer, and must raise no false alarm against R."""

import numpy as np
import pandas as pd
import pytest

from eslparity.methods.formula import FORMULA
from eslparity.parity import Answer, Case, compare
from eslparity.sources.native import Native

MODELS = [{"model": "lm"}, *({"model": "glm", "family": name} for name in ("gaussian", "poisson", "quasipoisson"))]


@pytest.mark.parametrize("options", MODELS, ids=lambda options: options.get("family", "lm"))
@pytest.mark.parametrize(
    "formula", ["constant ~ x", "constant ~ 1", "line ~ x", "line ~ x + g", "code ~ g", "x ~ factor(x)"]
)
@pytest.mark.parametrize("rows", [4, 9, 30])
def test_no_false_alarm_and_still_no_false_pass(live_r, rows, formula, options):
    x = np.arange(1, rows + 1)
    data = pd.DataFrame({"x": x, "constant": 5, "line": 2 * x + 1, "g": np.where(x % 2, "a", "b"), "code": 1 + x % 2})
    case = Case("degenerate", FORMULA, {"formula": formula, "data": data, **options})
    ours, theirs = Native().answer(case), live_r.answer(case)
    result = compare(case, ours, theirs, wobble=live_r)
    assert not result.failed, result
    assert compare(case, Answer({**ours.values, "coef": ours.values["coef"] * 1.001}), theirs, wobble=live_r).failed
