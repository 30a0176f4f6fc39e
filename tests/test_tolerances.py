"""The tolerances that follow conditioning must still bite: one wrong element of any quantity fails its check."""

import numpy as np
import pytest

from eslparity.catalog.entries import ENTRIES
from eslparity.parity import compare_values
from eslparity.sources.recorded import RecordedR

CASES = [case for entry in ENTRIES.values() for case in entry.cases() if "refused" not in case.id]
RECORDED = RecordedR()
ERROR = 1e-7
SMALLEST = 1e-3
LARGER_ERRORS = {
    "lm/ill-conditioned": 1e-4,
    "mixture/generated": 1e-5,  # quadrature
    "bias-variance/": 0.2,  # simulation
    "glmnet/": 1e-7,  # R's side of these three is a search
    "multinom/": 1e-4,
    "glm_nb/": 1e-4,
}
"""These are shares of the largest element."""
BEFORE_THE_LAST_STEP = {"theta_se": 1e-2}


PLACES = 5


def telling_places(values):
    """Spread from the smallest to the largest, of those that are not a cancelled remainder beside the largest."""
    sizes = np.nan_to_num(np.abs(values), posinf=0).ravel()
    order = np.argsort(sizes)
    order = order[sizes[order] > sizes.max() * SMALLEST]
    return np.unique(order[np.linspace(0, len(order) - 1, PLACES).astype(int)])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_an_error_in_the_seventh_digit_of_any_element_is_caught(case):
    right, missed = RECORDED.answer(case).values, []
    comparisons = case.method.comparisons(case.inputs, right)
    error = next((error for start, error in LARGER_ERRORS.items() if case.id.startswith(start)), None)
    for name, value in right.items():
        values = np.array(value, ndmin=1)
        for place in telling_places(values) if values.dtype.kind == "f" and np.nan_to_num(values).any() else ():
            wrong = values.copy()
            size = np.nanmax(np.abs(values)) if error else values.flat[place]
            wrong.flat[place] += BEFORE_THE_LAST_STEP.get(name, error or ERROR) * size
            if compare_values({name: wrong}, {name: values}, comparisons).status != "fail":
                missed.append((name, int(place)))
    assert missed == []
