import numpy as np
import pytest
from line import Line

from eslparity import testing

X = np.array([[1.0], [2], [3], [4], [5], [6]])
Y = np.array([3.1, 4.9, 7.4, 8.8, 11.3, 12.7])


def test_coefficients(r_oracle):
    fit = Line().fit(X, Y)
    testing.assert_parity([fit.intercept_, *fit.coef_], r_oracle("coef(lm(y ~ x))", x=X, y=Y))


def test_fitted_values(r_oracle):
    testing.assert_parity(Line().fit(X, Y).predict(X), r_oracle("fitted(lm(y ~ x))", x=X, y=Y))


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals(r_oracle, level):
    expected = r_oracle("confint(lm(y ~ x), level = level)", x=X, y=Y, level=level)
    testing.assert_parity(Line().fit(X, Y).intervals(level), expected)


@testing.parametrize_with_checks(Line(), like="lm")
def test_audit(check):
    check()
