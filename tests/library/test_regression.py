"""lm and glm beyond the catalog's cases."""

import dataclasses
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity.catalog.samples import Sample
from eslparity.models import profile
from eslparity.testing import assert_parity

SAMPLE = Sample(3, (9, 7))
X, Y, CODES, NEW = SAMPLE.x, SAMPLE.y, SAMPLE.codes, SAMPLE.new
POSITIVE = np.abs(Y).round(2) + 1
STEP = np.arange(16.0)


def test_intervals_at_another_level_and_on_the_fitted_rows(r_oracle):
    fit = ep.lm(X, Y, weights=POSITIVE)
    code = """
        fit <- lm(y ~ x, weights = w)
        list(confint(fit, level = 0.8), predict(fit, interval = "prediction", level = 0.8))
    """
    limits, interval = r_oracle(code, x=X, y=Y, w=POSITIVE)
    assert_parity(fit.confint(0.8), limits)
    assert_parity(fit.predict(interval="prediction", level=0.8), interval.reset_index(drop=True))


def test_anova_in_any_order_and_between_fits_of_one_size(r_oracle):
    fits = [ep.lm(X, Y), ep.lm(X[:, 0], Y), ep.lm(X[:, 1], Y), ep.lm(np.c_[STEP, STEP**2], Y)]
    code = "as.matrix(anova(lm(y ~ x), lm(y ~ x[, 1]), lm(y ~ x[, 2]), lm(y ~ t + I(t^2))))"
    assert_parity(fits[0].anova(*fits[1:]), r_oracle(code, x=X, y=Y, t=STEP))


@pytest.mark.parametrize(
    ("family", "link"),
    [
        ("poisson", "sqrt"),
        ("poisson", "identity"),
        ("Gamma", "identity"),
        ("Gamma", "log"),
        ("gaussian", "inverse"),
        ("gaussian", None),
    ],
)
def test_other_links(r_oracle, family, link):
    y = np.ceil(POSITIVE + 4)
    fit = ep.glm(X, y, family, link)
    code = """
        fit <- glm(y ~ x, do.call(family, as.list(link)))
        squares <- residuals(fit) * abs(residuals(fit))
        unname(c(coef(summary(fit)), AIC(fit), hatvalues(fit), squares, confint(fit, level = 0.9), fit$iter))
    """
    profile = fit.confint(0.9, method="profile")
    ours = [
        *fit.table.T.values.flat,
        fit.aic,
        *fit.leverages,
        *fit.deviance_residuals * abs(fit.deviance_residuals),
        *profile.T.values.flat,
        fit.iterations,
    ]
    np.testing.assert_allclose(ours, r_oracle(code, x=X, y=y, family=family, link=link), rtol=1e-9, atol=1e-14)


SEPARATED = (STEP > 7) * 1.0
DOUBTFUL = {
    "logit": (SEPARATED, "binomial", "logit", {}),
    "probit": (SEPARATED, "binomial", "probit", {}),
    "cloglog": (SEPARATED, "binomial", "cloglog", {}),
    "halved steps": (SEPARATED, "binomial", "log", {"start": [-3, 0.1]}),
    "zero rates": ((STEP == 15) * 50.0, "poisson", "log", {}),
    "proportions": (STEP / 16, "binomial", "logit", {}),
    "fractional counts": (np.c_[STEP + 0.5, 16 - STEP], "binomial", "logit", {}),
    "never all successes": ((STEP > 7) * (STEP % 2), "binomial", "logit", {"offset": np.where(STEP < 1, -40.0, 0)}),
    "never all failures": (1 - (STEP > 7) * (STEP % 2), "binomial", "logit", {"offset": np.where(STEP < 1, 40.0, 0)}),
    "start and offset": (CODES * 1.0, "binomial", "logit", {"start": [0, 0], "offset": STEP / 9, "epsilon": 0.01}),
    "two iterations": (CODES * 1.0, "binomial", "logit", {"maxit": 2}),
    "loose epsilon": (CODES * 1.0, "binomial", "logit", {"epsilon": 0.01}),
    "etastart": (CODES * 1.0, "binomial", "logit", {"etastart": STEP / 9, "epsilon": 0.01}),
    "mustart": (CODES * 1.0, "binomial", "logit", {"mustart": (STEP + 1) / 18, "epsilon": 0.01}),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_stops_where_r_stops_and_warns_as_r_warns(r_oracle, name):
    y, family, link, options = DOUBTFUL[name]
    code = """
        heard <- character()
        fit <- withCallingHandlers(
          do.call(glm, c(list(y ~ x, do.call(family, list(link))), options)),
          warning = function(w) heard <<- c(heard, sub("glm.fit: ", "", conditionMessage(w)))
        )
        heard <- unique(heard[!grepl("step size", heard)])
        list(unname(coef(fit)), fit$iter, fit$converged, paste(heard, collapse = "|"))
    """
    coef, *rest = r_oracle(code, x=STEP, y=y, family=family, link=link, options=options)
    with warnings.catch_warnings(record=True, action="always") as heard:
        fit = ep.glm(STEP, y, family, link, **options)
    assert [fit.iterations, fit.converged, "|".join(str(each.message) for each in heard)] == rest
    assert all(each.category is ep.FitWarning for each in heard)
    np.testing.assert_allclose(fit.coef, coef, rtol=1e-5)  # a probability near 1 has few digits left


def test_glm_with_zero_weights_an_aliased_column_and_no_intercept(r_oracle):
    x, w, y = np.c_[X, X.sum(axis=1)], (STEP % 4 > 0) * 2.0, np.c_[STEP % 3, STEP % 2]
    fit = ep.glm(x, y, "binomial", weights=w, offset=STEP / 30, intercept=False)
    code = """
        fit <- glm(y ~ 0 + x, binomial, weights = w, offset = o)
        unname(c(coef(fit), fit$null.deviance, fit$df.null, fit$df.residual, AIC(fit), BIC(fit), confint(fit)))
    """
    ours = [*fit.coef, fit.null_deviance, fit.df_null, fit.df_residual, fit.aic, fit.bic]
    assert_parity(ours + list(fit.confint(method="profile").T.values.flat), r_oracle(code, x=x, y=y, w=w, o=STEP / 30))


def test_models_with_no_column(r_oracle):
    empty, counts = np.empty((16, 0)), np.ceil(POSITIVE)
    mean, nothing, rates = (
        ep.lm(empty, Y),
        ep.lm(empty, Y, intercept=False),
        ep.glm(empty, counts, "poisson", intercept=False),
    )
    code = "rates <- glm(n ~ 0, poisson); c(AIC(lm(y ~ 1)), sigma(lm(y ~ 0)), deviance(rates), rates$iter)"
    assert_parity([mean.aic, nothing.sigma, rates.deviance, rates.iterations], r_oracle(code, y=Y, n=counts))
    assert (mean.r_squared, mean.adj_r_squared, rates.converged) == (0, 0, True)
    assert np.isnan(mean.f_statistic)


def test_more_columns_than_rows(r_oracle):
    x = np.c_[np.zeros(3), X[:3], NEW[:3]]
    fit = ep.lm(x, Y[:3])
    assert_parity(fit.coef, r_oracle("unname(coef(lm(y ~ x)))", x=x, y=Y[:3]))
    assert (fit.rss, fit.loglik) == (0, np.inf)
    assert np.isnan([fit.sigma, *fit.se, ep.glm(x, Y[:3]).dispersion]).all()


def test_warns_only_if_a_prediction_depends_on_the_aliasing():
    fit = ep.lm(np.c_[X, X.sum(axis=1)], Y)
    with warnings.catch_warnings(action="error"):
        fit.predict(np.c_[NEW, NEW.sum(axis=1)])
    with pytest.warns(ep.FitWarning, match="^prediction from a rank-deficient fit: some values"):
        fit.predict(np.c_[NEW, NEW.sum(axis=1) + 1e-3])


def test_frames_name_the_coefficients_and_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b"])
    fit = ep.lm(frame, Y)
    assert fit.names == ("(Intercept)", "a", "b")
    assert ep.lm(frame.a, Y).names == ("(Intercept)", "a")
    assert ep.lm(pd.DataFrame(X), Y).names == ep.lm(frame[["a", "a"]], Y).names == ("(Intercept)", "x1", "x2")
    np.testing.assert_allclose(fit.predict(frame[["b", "a"]].assign(other="text")), fit.fitted)
    np.testing.assert_allclose(fit.predict(X[0]), fit.fitted[:1])
    assert repr(ep.lm([0, 1, 2], [1, 3, 5.0001])) == "LinearFit((Intercept)=1, x1=2)"


def test_several_responses():
    fit = ep.lm(X, pd.DataFrame({"first": Y, "second": POSITIVE}), offset=STEP)
    alone = ep.lm(X, POSITIVE, offset=STEP)
    assert fit["second"] is fit[1]
    assert (fit.names, ep.lm(X, np.c_[Y, Y]).responses) == (alone.names, ("Y1", "Y2"))
    np.testing.assert_allclose(fit.residuals[:, 1], alone.residuals)
    np.testing.assert_allclose(fit.predict(NEW, offset=STEP[:8])[:, 1], alone.predict(NEW, offset=STEP[:8]))
    np.testing.assert_allclose(fit.summary().coefficients.loc[[("second", "x1")]], alone.table.loc[["x1"]])
    assert f"\n\nResponse second :\n\n{alone.summary()}" in str(fit.summary())


@pytest.mark.parametrize("intercept", [True, False])
def test_boundaries_are_where_the_fit_crosses_the_cut(intercept):
    linear, probit = ep.lm(X, CODES, intercept=intercept), ep.glm(X, CODES, "binomial", "probit", intercept=intercept)
    for cut in (0.5, 0.3):
        (a, b), (c, d) = linear.boundary(cut).line, probit.boundary(cut).line
        assert linear.predict([2, a + 2 * b]) == pytest.approx(cut)
        assert probit.predict([2, c + 2 * d], type="response") == pytest.approx(cut)
    assert probit.boundary().predict(X).tolist() == (probit.fitted > 0.5).tolist()
    typed = ep.Boundary([-1], [1])
    assert repr(typed.predict([0, 1, 2]).tolist()) == "[0, 0, 1]"
    assert (repr(typed.intercept), typed.slope.flags.writeable) == ("-1.0", False)


@pytest.mark.parametrize("model", [ep.lm, ep.glm])
def test_results_are_frozen_and_own_their_data(model):
    x, y, w, offset = X.copy(), Y.copy(), POSITIVE.copy(), STEP.copy()
    fit, twin = (
        model(*data[:2], weights=data[2], offset=data[3]) for data in ((x, y, w, offset), (X, Y, POSITIVE, STEP))
    )
    x[:], y[:], w[:], offset[:] = 0, 0, 0, 0
    assert (fit.aic, fit.leverages.tolist(), fit.se.tolist()) == (twin.aic, twin.leverages.tolist(), twin.se.tolist())
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.coef = None
    with pytest.raises(ValueError, match="read-only"):
        fit.coef[0] = 0


def test_glm_predict_has_no_default_scale():
    with pytest.raises(TypeError, match="type"):
        ep.glm(X, CODES, "binomial").predict(X)


def test_a_fit_survives_pickling():
    data = pd.DataFrame({"y": CODES, "x": X[:, 0], "z": X[:, 1]})
    fit = ep.formula.glm("y ~ poly(x, 2, raw = TRUE) + scale(z)", data, "binomial", "probit")
    copy = pickle.loads(pickle.dumps(fit))
    assert (copy.family, copy.link) == ("binomial", "probit")
    assert copy.predict(data, type="response").tolist() == fit.predict(data, type="response").tolist()


def test_anova_tables_whole(r_oracle):
    small, large, worse = ep.lm(X[:, 0], Y), ep.lm(np.c_[X, STEP], Y), ep.lm(np.c_[STEP, STEP**2], Y)
    code = """
        small <- lm(y ~ x1)
        large <- lm(y ~ x1 + x2 + x3)
        lapply(list(anova(large), anova(small, large, large), anova(small, lm(y ~ x3 + I(x3^2)))), as.matrix)
    """
    tables = r_oracle(code, y=Y, x1=X[:, 0], x2=X[:, 1], x3=STEP)
    for ours, theirs in zip([large.anova(), small.anova(large, large), small.anova(worse)], tables, strict=True):
        assert_parity(ours, theirs)


@pytest.mark.filterwarnings("ignore:non-integer")
@pytest.mark.parametrize(
    ("y", "family", "weights"),
    [
        (np.c_[CODES, 1 - CODES], "binomial", POSITIVE),
        (np.c_[CODES * (1 + STEP % 2), 1 - CODES], "binomial", POSITIVE),
        (np.c_[CODES, 1 - CODES], "binomial", np.full(16, 0.75)),
        (np.where(STEP < 2, 7, CODES), "binomial", (STEP >= 2) * 1.0),
        (STEP * 1e3 + 1e-7, "poisson", POSITIVE),
        (STEP + 0.5, "poisson", POSITIVE),
    ],
    ids=["single trials", "two trials", "light rows", "a stray value of weight 0", "nearly counts", "not counts"],
)
def test_the_likelihood_in_odd_corners(r_oracle, y, family, weights):
    kept = slice(int(family == "poisson"), None)
    fit = ep.glm(X[kept], y[kept], family, weights=weights[kept])
    code = "fit <- glm(y ~ x, family, weights = w); unname(c(AIC(fit), fit$y))"
    expected = r_oracle(code, x=X[kept], y=y[kept], family=family, w=weights[kept])
    np.testing.assert_allclose([fit.aic, *fit.y], expected, rtol=1e-9)


@pytest.mark.filterwarnings("error")
def test_whole_counts_with_fractional_weights_raise_no_warning():
    assert ep.glm(X, np.c_[CODES, 1 - CODES], "binomial", weights=POSITIVE).converged


def test_a_binomial_response_may_be_any_kind_of_labels():
    expected = ep.glm(X, CODES, "binomial").coef
    backwards = pd.Categorical(1 - CODES, [1, 0])
    for y in (backwards, pd.Series(backwards), CODES.astype(object), CODES == 1):
        np.testing.assert_allclose(ep.glm(X, y, "binomial").coef, expected)


def test_a_profile_that_never_rises_far_enough_has_no_limit_on_that_side(r_oracle):
    x, y = np.array([0.0, 0, 0, 0, 1, 1]), np.array([0.0, 1, 0, 1, 1, 1])
    for response in (y, 1 - y):
        limits = ep.glm(x, response, "binomial").confint(method="profile").to_numpy()
        # The separated slope's other limit is rounding noise, which differs between processors.
        in_r = "unname(confint(glm(y ~ x, binomial)))"
        missing = r_oracle(f"is.na({in_r})", x=x, y=response)
        assert np.isnan(limits).tolist() == missing.tolist() != np.zeros((2, 2)).tolist()
        np.testing.assert_allclose(limits[0], r_oracle(f"{in_r}[1, ]", x=x, y=response), rtol=1e-6)


def test_the_spline_of_a_profile_is_that_of_r(r_oracle):
    for size in (3, 4, 5):
        expected = r_oracle("spline(seq_along(y), y, n = 11)$y", y=Y[:size])
        np.testing.assert_allclose(profile._spline(Y[:size], np.linspace(0, size - 1, 11)), expected)


def test_an_aliased_coefficient_has_no_covariance_in_its_row_or_column():
    assert np.isnan(ep.lm(np.c_[X[:, 0], X[:, 0]], Y).vcov).tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 1]]
