"""lm and glm at the edges of their range: what warns, what stays quiet, and in any units."""

import warnings

import numpy as np
import pytest

import eslparity as ep
from eslparity.models import ties

STEP = np.arange(16.0)
NOISE = np.sin(STEP * 1.7)
BITS = np.array([0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1.0])
UNITS = [1e-9, 1.0, 1e9]


def heard(action):
    with warnings.catch_warnings(record=True, action="always") as caught:
        action()
    return [str(each.message).split(":")[0] for each in caught]


@pytest.mark.parametrize(("far", "label"), [(-900, 0), (900, 1)])
def test_one_extreme_probability_is_enough_to_warn(far, label):
    x, y = np.append(STEP, far), np.append(BITS, label)
    assert heard(lambda: ep.glm(x, y, "binomial")) == ["fitted probabilities numerically 0 or 1 occurred"]


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e30])
def test_a_fit_is_perfect_or_not_in_any_units(unit):
    assert heard(ep.lm(STEP, unit * (3 * STEP + 1)).summary) == ["essentially perfect fit"]
    assert heard(ep.lm(STEP, unit * (3 * STEP + 1e-6 * NOISE)).summary) == []


@pytest.mark.parametrize("unit", UNITS)
def test_a_new_row_is_estimable_or_not_in_any_units(unit):
    fit = ep.lm(unit * np.c_[NOISE, 3 * NOISE], STEP)
    assert heard(lambda: fit.predict(unit * np.array([[0.7, 2.1]]))) == []
    assert heard(lambda: fit.predict(unit * np.array([[0.7, 2.2]]))) == ["prediction from a rank-deficient fit"]


def test_an_aliased_column_has_no_covariance_with_any_other():
    fit = ep.lm(np.c_[STEP, 2 * STEP, NOISE], BITS)
    aliased = np.array([False, False, True, False])
    assert np.array_equal(np.isnan(fit.vcov), aliased | aliased[:, None])


def test_infinite_results_come_without_numpy_warnings():
    with warnings.catch_warnings(action="error"):
        exact = ep.lm(np.eye(4)[:, :1], [2.0, 0, 0, 0], intercept=False)
        assert (exact.loglik, exact.table.iloc[0, 2]) == (np.inf, np.inf)
        assert ep.glm(STEP, STEP, "poisson").predict([1e6], type="response") == np.inf
        through_origin = ep.glm(STEP + 1, BITS + 1, "Gamma", intercept=False)
        assert through_origin.predict([0.0], type="response") == np.inf


def test_a_step_is_halved_at_most_maxit_times():
    """From this start, the first step has to be halved three times."""

    def fit(maxit):
        with warnings.catch_warnings(action="ignore"):
            return ep.glm(np.ones(4), [1, 1, 1, 0], "binomial", "log", intercept=False, start=[-3.3], maxit=maxit)

    with pytest.raises(ep.InputError, match=r"^cannot correct step size: .* Try another link\.$"):
        fit(2)
    assert fit(3).coef < 0


def test_numbers_held_as_objects_are_no_labels():
    assert ep.glm(STEP, (BITS / 2).astype(object), "quasibinomial").y.tolist() == (BITS / 2).tolist()


def test_a_slowly_rising_profile_stops_after_as_many_steps_as_in_r(r_oracle):
    x, y = STEP[:8] ** 2, np.array([0, 0, 1, 1, 0, 0, 0, 0.0])
    expected = r_oracle("unname(confint(glm(y ~ x, binomial)))", x=x, y=y)
    np.testing.assert_allclose(ep.glm(x, y, "binomial").confint(method="profile"), expected, rtol=1e-9)


def test_a_profile_refuses_a_fit_that_stopped_short():
    fit = ep.glm(STEP, BITS, "binomial", start=[0.5, 0.1], epsilon=0.9)
    with pytest.raises(ep.InputError, match=r"^Profiling found a better fit"):
        fit.confint(method="profile")


def test_ties_are_settled_alike_however_many_uniforms_are_drawn_at_once(monkeypatch):
    def picks():
        rng = ep.RStream(3)
        return [*ties.pick_best(np.ones((30, 3)), rng, idle=2), *rng.runif(1)]

    whole = picks()
    monkeypatch.setattr(ties, "_AT_ONCE", 7)
    assert picks() == whole


def test_edge_values_come_without_numpy_warnings():
    with warnings.catch_warnings(action="error"):
        idle_first = ep.lm(STEP, NOISE, weights=STEP).predict(interval="prediction")
        assert idle_first.iloc[0, 1:].tolist() == [-np.inf, np.inf]
        exact = ep.glm(np.eye(4)[:, :1], [2.0, 0, 0, 0], intercept=False)
        assert exact.loglik == np.inf
        assert np.isnan(ep.glm(np.eye(2), [1.0, 2], "Gamma", "identity", intercept=False).loglik)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: ep.glm(STEP, BITS, "poisson", mustart=BITS), "valid starting values"),
        (lambda: ep.glm(STEP, BITS, "poisson", mustart=BITS - 2), "valid starting values"),
        (lambda: ep.glm(STEP, BITS, "poisson").boundary(-1), "no boundary"),
        (lambda: ep.glmnet(np.c_[STEP, BITS], NOISE * 1e200), "cannot be squared"),
    ],
)
def test_a_refusal_comes_without_numpy_warnings(action, cause):
    with warnings.catch_warnings(action="error"), pytest.raises(ep.InputError, match=cause):
        action()


def test_a_held_out_row_far_out_costs_infinity_without_numpy_warnings():
    with warnings.catch_warnings(action="ignore"):
        counts = ep.glm(np.append(STEP, 1e5), np.append(STEP, 3), "poisson")
    assert heard(lambda: ep.cv_glm(counts, cost=lambda y, predicted: float(predicted.max() > 1e300))) == []


def test_an_empty_fold_is_told_of_once():
    fit = ep.glm(np.arange(17.0), np.sin(np.arange(17)))
    (said,) = heard(lambda: ep.cv_glm(fit, 8, rng=ep.RStream(50)))
    assert said.startswith("no row was drawn")
