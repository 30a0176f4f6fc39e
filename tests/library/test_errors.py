"""Bad input gets one error that names the cause and the fix. errors.txt holds each call and its whole message."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eslparity as ep

X = np.array([[1.0, 2], [2, 1], [3, 5], [4, 3], [5, 9], [6, 4]])
NAMES = {
    **{name: getattr(ep, name) for name in ep.__all__},
    "formula": ep.formula,
    "np": np,
    "pd": pd,
    "nan": np.nan,
    "inf": np.inf,
    "X": X,
    "y": np.array([1.0, 3, 2, 5, 4, 7]),
    "b": np.array([0, 1, 0, 0, 1, 1]),
    "g": list("ababab"),
    "rng": ep.RStream(1),
    "model": ep.GaussianModel([[0, 0], [1, 1]], np.eye(2)),
}
ENTRIES = [entry.split("\n  ") for entry in Path(__file__).with_name("errors.txt").read_text().strip().split("\n\n")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("call", "message"), ENTRIES, ids=[call for call, _ in ENTRIES])
def test_message(call, message):
    with pytest.raises(ep.InputError) as raised:
        eval(call, NAMES)
    assert str(raised.value) == message


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(ep.FitWarning, match="collinear") as heard:
        ep.formula.lda("g ~ x + I(2 * x)", pd.DataFrame({"x": X[:, 0], "g": NAMES["g"]}))
    assert [each.filename for each in heard] == [__file__]
