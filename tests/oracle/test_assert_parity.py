import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from eslparity import InputError
from eslparity.testing import assert_parity

COEF = pd.Series({"(Intercept)": 1.5, "x": -2.0})
FRAME = pd.DataFrame({"n": [1.0, 2.0], "g": ["a", "b"]})
PAIR = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]})
MASKED = np.ma.array([1.0, 2.0], mask=[False, True])
DAYS = np.array(["2024-03-01", "NaT"], "datetime64[D]")
TERMS = {
    "Intercept": "(Intercept)",
    "C(g)[T.b c]": "gb c",
    "C(cyl)[T.6.0]": "factor(cyl)6",
    "C(h, Treatment('z'))[T.a]:np.log(x)": "log(x):ha",
    "on[T.True]": "onTRUE",
    "I(x ** 2)": "I(x^2)",
    "Q('net pay')": "`net pay`",
}
STATSMODELS, IN_R = (pd.Series(np.arange(7.0), list(names)) for names in (TERMS, TERMS.values()))


@pytest.mark.parametrize(
    ("actual", "expected", "options"),
    [
        (0.1 + 0.2, 0.3, {}),
        ([1.5, -2], COEF, {}),
        (COEF[::-1], COEF, {}),
        (pd.Series([1.5, -2.0], [7, 9]), COEF, {}),
        (np.array([1.0, None, np.inf], dtype=object), np.array([1 + 1e-13, np.nan, np.inf]), {}),
        (["a", "b"], pd.Categorical(["a", "b"]), {}),
        (FRAME[["g", "n"]].assign(n=[1 + 1e-13, 2]), FRAME, {}),
        ([[1.0], [2.0]], FRAME[["n"]], {}),
        ([[1, 2], [3, 4]], np.array([[1.0, 2], [3, 4]]), {}),
        ({"b": [1, {"c": 2.0}], "a": None}, {"a": None, "b": [1, {"c": 2}]}, {}),
        (1.00001, 1.0, {"digits": 4}),
        ([1e-17, 1.0], np.array([-3e-17, 1.0]), {"scale": 1}),
        ([[1, -2], [3, 4]], np.array([[1.0, 2], [3, -4]]), {"up_to_sign": True}),
        (pl.DataFrame({"b": [3, 4], "a": [1, 2]}), PAIR, {}),
        (PAIR, pl.LazyFrame({"b": [3, 4], "a": [1, 2]}), {}),
        (np.array([(3, 1), (4, 2)], [("b", float), ("a", float)]), PAIR, {}),
        ({"m": MASKED}, {"m": np.array([1.0, np.nan])}, {}),
        (np.ma.array([1, 2], mask=[False, True]), np.array([1.0, np.nan]), {}),
        (sparse.csr_array(np.eye(2)), np.eye(2), {}),
        (STATSMODELS[::-1], IN_R, {}),
        (STATSMODELS.to_dict(), IN_R, {}),
        (pd.DataFrame(np.eye(7), list(TERMS), list(TERMS)), pd.DataFrame(np.eye(7), IN_R.index, IN_R.index), {}),
        ([1.5, -2], COEF.to_frame("s0"), {}),
        (pd.Series(pd.to_datetime(["2024-03-01", None])), DAYS, {}),
    ],
)
def test_agreement(actual, expected, options):
    assert assert_parity(actual, expected, **options) is None


@pytest.mark.parametrize(
    ("actual", "expected", "options", "message"),
    [
        ([1.5, -2.000000001], COEF, {}, r"value\[x\] is -2.000000001, expected -2.0 .*9.3 digits agree, of 11"),
        (COEF.rename({"x": "z"}), COEF, {}, "has the names 'z'"),
        (pd.Series([1.5, -2.0], ["x", "(Intercept)"]), COEF, {}, "2 of 2 elements"),
        (1.5, np.array([1.5, 1.5]), {}, "has shape"),
        ([[1.5], [-2.0]], COEF, {}, "has shape"),
        ([1e12, 1.0001], np.array([1e12, 1.0]), {}, "1.0001"),
        ([1e-30, 0.5], np.array([1e-20, 0.5]), {}, "1e-30"),
        (np.nan, 1.0, {}, "is nan"),
        (0.0, np.nan, {}, "expected nan"),
        (-np.inf, np.inf, {}, "is -inf"),
        (10**15 + 1, 10**15, {}, "1000000000000001"),
        ("1", 1, {}, "is '1'"),
        (None, 1.0, {}, "is None"),
        (1.0, None, {}, "expected none"),
        ([], np.array([]), {}, "nothing was compared"),
        ({"a": 1}, {"a": 1, "b": 2}, {}, "expected the parts"),
        (FRAME.assign(g=["a", "c"]), FRAME, {}, r"value\['g'\]\[1\] is 'c'"),
        (1.001, 1.0, {"digits": 4}, "3.0 digits agree"),
        ([1, 2], np.array([1.0, -2]), {"up_to_sign": True}, "differ"),
        (pl.DataFrame({"b": [1, 2], "a": [3, 4]}), PAIR, {}, r"value\['a'\]\[0\] is 3"),
        (MASKED, np.array([1.0, 2.0]), {}, "is nan, expected 2.0"),
        ([1.0, 2.0], MASKED, {}, "expected nan"),
        (list(MASKED), np.array([1.0, 0.0]), {}, "is nan"),
        (STATSMODELS.set_axis(STATSMODELS.index[::-1]), IN_R, {}, "6 of 7 elements"),
        (pd.Series({"C(g)[T.a]": 1.0}), pd.Series({"gb": 1.0}), {}, "has the names"),
        (pd.Series({"C(g, Sum)[S.b]": 1.0}), pd.Series({"gb": 1.0}), {}, "has the names"),
        (pd.Series({"x": -2.0, "Intercept": 0.0, "const": 1.5}), COEF, {}, "has the names"),
        (pd.Series({"x": 1.5, "const": -2.0}), COEF.to_frame("s0"), {}, "2 of 2 elements"),
        (DAYS + 1, DAYS, {}, "is '2024-03-02"),
    ],
)
def test_difference(actual, expected, options, message):
    with pytest.raises(AssertionError, match=message):
        assert_parity(actual, expected, **options)


@pytest.mark.parametrize("options", [{"digits": 0}, {"digits": 1e-6}, {"scale": np.inf}])
def test_an_option_that_would_accept_anything_is_refused(options):
    with pytest.raises(InputError):
        assert_parity(1.0, 2.0, **options)
