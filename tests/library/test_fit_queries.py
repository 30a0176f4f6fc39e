"""What a finished fit is asked for: terms, tables of deviance, inflation, and its tables' names."""

import warnings

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity.models import resampling
from eslparity.models.named import Named
from eslparity.testing import assert_parity
from tests.library.test_fit_corners import heard
from tests.library.test_further_models import DATA

POSITIVE = DATA.assign(size=np.exp(DATA.y / 2) + 1, share=DATA["count"].clip(upper=9) / 9)


@pytest.mark.parametrize(
    ("response", "variance", "link"),
    [
        ("y", "constant", "identity"),
        ("size", "constant", "log"),
        ("size", "constant", "inverse"),
        ("share", "mu(1-mu)", "logit"),
        ("share", "mu(1-mu)", "probit"),
        ("share", "mu(1-mu)", "cloglog"),
        ("count", "mu", "log"),
        ("size", "mu", "sqrt"),
        ("count", "mu^2", "log"),
        ("size", "mu^3", "log"),
    ],
)
def test_quasi_families_take_r_s_steps(r_oracle, response, variance, link):
    fit = ep.formula.glm(f"{response} ~ z + g", POSITIVE, "quasi", link, variance=variance, weights="w")
    code = """fit <- glm(reformulate(c("z", "g"), response), do.call(quasi, list(link, variance)), d, w)
        unname(c(coef(summary(fit))[, c(1, 2, 4)], deviance(fit), fit$null.deviance, fit$iter, fit$aic))"""
    ours = [*fit.coef, *fit.se, *fit.table["Pr(>|t|)"], fit.deviance, fit.null_deviance, fit.iterations, fit.aic]
    assert_parity(ours, r_oracle(code, d=POSITIVE, response=response, variance=variance, link=link), digits=9)
    assert "for quasi family" in str(fit.summary())
    assert f'family = quasi({link}, "{variance}"))' in str(fit.summary())


@pytest.mark.parametrize("formula", ["count ~ x + g + I(2 * x) + poly(z, 2)", "count ~ 0 + g + x"])
def test_predictions_by_term(r_oracle, formula):
    code = 'as.data.frame(predict(glm(as.formula(formula), poisson, d), type = "terms"))'
    theirs = r_oracle(code, formula=formula, d=DATA)
    ours = ep.formula.glm(formula, DATA, "poisson").predict(type="terms")
    assert (list(ours.columns), list(ours.index)) == (list(theirs.columns), list(range(45)))
    assert_parity(ours.to_numpy(), theirs.to_numpy(), digits=9, scale=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("family", "response", "test"),
    [("poisson", "count", None), ("quasipoisson", "count", None), ("binomial", "cbind(count, 99 - count)", "F")],
)
def test_analysis_of_deviance(r_oracle, family, response, test):
    formula = f"{response} ~ x + I(2 * x) + flag + z"
    code = "as.data.frame(suppressWarnings(anova(glm(as.formula(formula), family, d), test = test)))"
    theirs = r_oracle(code, formula=formula, family=family, d=DATA, test=test)
    ours = ep.formula.glm(formula, DATA, family).anova(test=test)
    assert (list(ours.columns), list(ours.index)) == (list(theirs.columns), list(theirs.index))
    assert_parity(ours.to_numpy(), theirs.to_numpy(), digits=6, scale=1)


def test_inflation_of_two_terms_is_that_of_their_correlation():
    fit = ep.lm(DATA[["x", "y"]] * [1e6, 1e-6], DATA.z)
    assert_parity(np.asarray(fit.vif), [1 / (1 - DATA.x.corr(DATA.y) ** 2)] * 2, digits=12)


def test_a_row_of_weight_zero_has_no_standardised_residual():
    fit = ep.lm(DATA.x, DATA.y, weights=DATA.w - 1)
    assert np.isnan(fit.rstandard).tolist() == (DATA.w == 1).tolist()


@pytest.mark.parametrize("k", [1, 4])
def test_each_row_voted_on_by_the_others(r_oracle, k):
    x = DATA[["x", "z"]].to_numpy()
    theirs = r_oracle("set.seed(3); as.character(class::knn.cv(x, g, k))", x=x, g=list(DATA.g), k=k)
    assert list(ep.knn_cv(x, DATA.g, k, rng=ep.RStream(3)).labels) == list(theirs)
    assert list(ep.knn_cv(x, DATA.g).labels) == list(ep.knn_cv(x, DATA.g, 1).labels)


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_a_discriminant_s_summary_has_its_call_and_its_means(method):
    by_formula, by_arrays = (
        getattr(ep.formula, method)("g ~ x + z", DATA),
        getattr(ep, method)(DATA[["x", "z"]], DATA.g),
    )
    assert str(by_formula.summary()) == f"Call:\n{method}(g ~ x + z)\n\n{by_arrays.summary()}"
    assert "\n\nGroup means:\n" in str(by_arrays.summary())
    pd.testing.assert_frame_equal(
        by_arrays.summary().coefficients,
        DATA.groupby("g")[["x", "z"]].mean(),
        check_names=False,
        check_index_type=False,
    )


def test_a_negative_binomial_s_family_shows_its_theta():
    fit = ep.formula.glm("count ~ x", DATA, "negative.binomial", theta=np.pi)
    assert "family = negative.binomial(3.14159265358979, log))" in str(fit.summary())
    assert "for Negative Binomial(3.1416) family" in str(fit.summary())


def test_one_new_row_may_be_a_mapping_or_a_series():
    both, single = ep.lm(DATA[["x", "z"]], DATA.y), ep.lm(DATA[["x"]], DATA.y)
    row = DATA[["z", "x"]].iloc[3]
    assert_parity([both.predict(dict(row)), both.predict(row)], [both.fitted[3:4]] * 2)
    assert_parity(single.predict(row), single.fitted[3:4])
    assert_parity(single.predict(pd.Series([*DATA.x[:2]], ["x", "z"], name="x")), single.fitted[:2])
    assert_parity(single.predict(DATA.x.rename(None)), single.fitted)


@pytest.mark.parametrize("future", [None, "z"])
def test_predictions_for_a_weighted_fit_s_own_rows(r_oracle, future):
    fit, weights = ep.lm(DATA[["x"]], DATA.y, weights=DATA.w), DATA[future or "w"]
    code = """p <- predict(lm(y ~ x, d, weights = w), se.fit = TRUE, interval = "prediction", weights = future)
        data.frame(p$fit, se_fit = p$se.fit)"""
    theirs = r_oracle(code, d=DATA, future=weights.to_numpy())
    ours = fit.predict(interval="prediction", se_fit=True, weights=future and weights)
    assert list(ours.columns) == list(theirs.columns)
    assert_parity(ours.to_numpy(), theirs.to_numpy())


def test_intervals_are_at_95_percent_by_default_and_errors_have_one_heading():
    linear, counts = ep.lm(DATA[["x"]], DATA.y), ep.glm(DATA[["x"]], DATA["count"], "poisson")
    assert list(linear.confint().columns) == ["2.5 %", "97.5 %"]
    assert list(linear.predict(se_fit=True)) == list(counts.predict(type="link", se_fit=True)) == ["fit", "se_fit"]


def test_analysis_of_deviance_does_not_repeat_the_fit_s_warning():
    with pytest.warns(ep.FitWarning, match="non-integer"):
        fit = ep.glm(DATA[["x", "z"]], POSITIVE.share, "binomial")
    assert heard(fit.anova) == []


def test_a_discriminant_of_two_classes_prints_as_in_r(r_oracle):
    data = DATA.assign(side=np.where(DATA.flag, "left", "far right"), wider=DATA.y)
    code = "tail(capture.output(MASS::lda(side ~ x + wider, d)), 9)"
    ours, theirs = str(ep.formula.lda("side ~ x + wider", data).summary()).splitlines()[-9:], r_oracle(code, d=data)
    assert ours[:5] == list(theirs[:5])
    assert [line.replace("-", "").split() for line in ours] == [line.replace("-", "").split() for line in theirs]


@pytest.mark.parametrize(("features", "advised"), [(4, False), (5, True)])
def test_the_independence_rule_is_advised_only_when_features_outnumber_degrees_of_freedom(features, advised):
    x = ep.RStream(1).rnorm(6 * (features - 1)).reshape(6, -1)
    (said,) = heard(lambda: ep.lda(np.c_[x, x[:, 0]], list("aaabbb")))
    assert ("independence_rule" in said) == advised


def test_every_row_may_vote_without_a_warning():
    assert heard(lambda: ep.knn(DATA[["x"]], DATA[["x"]], DATA.g, 45)) == []
    assert heard(lambda: ep.knn_cv(DATA[["x"]], DATA.g, 44)) == []


def test_labels_in_numpy_s_own_string_type_sort_as_in_r():
    labels = np.array(["b", "B", "a"] * 15, dtype=np.dtypes.StringDType())
    assert list(ep.lda(DATA[["x"]], labels).levels) == ["a", "b", "B"]


def test_arithmetic_on_named_coefficients_gives_plain_numbers():
    coef = ep.lm(DATA[["x"]], DATA.y).coef
    assert (type(coef * 2), type(np.add.reduce(coef))) == (np.ndarray, np.float64)


def test_errors_of_predictions_on_the_link_scale_come_one_a_row():
    fit = ep.glm(DATA[["x"]], DATA["count"], "poisson")
    rows = np.array([[1, -1.0], [1, 0], [1, 2]])
    errors = fit.predict(rows[:, 1], type="link", se_fit=True)["se_fit"].to_numpy()
    assert_parity(errors, np.sqrt(np.diag(rows @ fit.vcov @ rows.T)))


def test_naive_bayes_takes_a_table_s_columns_by_name():
    fit = ep.naive_bayes(DATA[["x", "z"]], DATA.g)
    assert_parity(fit.predict(DATA[["z", "x"]]).posterior, fit.predict(DATA[["x", "z"]]).posterior)


def test_a_start_is_taken_by_name():
    start = pd.Series({"x": 0.9, "(Intercept)": 1.4})
    by_name, in_order = (ep.glm(DATA[["x"]], DATA["count"], "poisson", start=each) for each in (start, [1.4, 0.9]))
    assert by_name.coef.tolist() == in_order.coef.tolist()


def test_the_cost_of_a_fold_may_warn():
    def cost(y, predicted):
        warnings.warn("of the cost" if len(y) < 45 else "of all", stacklevel=1)
        return 0.0

    assert heard(lambda: ep.cv_glm(ep.glm(DATA[["x"]], DATA.y), 3, cost, rng=ep.RStream(1))).count("of the cost") == 3


def test_a_discriminant_shows_its_classes_and_columns():
    assert repr(ep.lda(DATA[["x", "z"]], DATA.g)) == "LdaFit(levels=['a', 'b', 'c'], names=['x', 'z'])"


def test_named_numbers_wrap_as_in_r(r_oracle):
    shown = Named.of(np.arange(14) + 100.25, [f"c{j}" for j in range(14)])
    theirs = r_oracle('capture.output(setNames(x, paste0("c", 0:13)))', x=np.asarray(shown))
    assert str(shown).splitlines() == [line.rstrip() for line in theirs]


def test_the_limit_on_draws_may_be_met(monkeypatch):
    monkeypatch.setattr(resampling, "MOST_DRAWS", 12)
    assert len(ep.boot(range(4), lambda _, rows: rows.sum(), 3, ep.RStream(1)).t) == 3
