"""The tolerances that follow conditioning must still bite: one wrong element of any quantity fails its check."""

import numpy as np
import pytest

from eslparity.catalog.entries import ENTRIES
from eslparity.parity import Answer, compare
from eslparity.sources.recorded import RecordedR

CASES = [case for entry in ENTRIES.values() for case in entry.cases() if "refused" not in case.id]
ERROR = 1e-7
LARGER_ERRORS = {
    "lm/ill-conditioned": 1e-4,
    "mixture/generated": 1e-5,  # quadrature
    "bias-variance/least-squares": 0.2,  # simulation
    "bias-variance/5-nn": 0.2,
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_an_error_in_the_seventh_digit_is_caught(case):
    right, missed = RecordedR().answer(case), []
    for name, value in right.values.items():
        wrong = np.array(value, ndmin=1)
        if wrong.dtype.kind == "f" and np.nan_to_num(wrong).any():
            wrong.flat[np.nanargmax(np.abs(wrong))] *= 1 + LARGER_ERRORS.get(case.id, ERROR)
            if compare(case, Answer({name: wrong}, partial=True), right).status != "fail":
                missed.append(name)
    assert missed == []
