"""Formulas: R's columns and names, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity import formula
from eslparity.methods.formula import FORMULA
from eslparity.parity import Answer, Case, check, compare
from eslparity.sources.native import Native

ROW = np.arange(40)
DATA = pd.DataFrame(
    {
        "y": np.sin(ROW * 1.7) + 2,
        "x": np.cos(ROW * 0.9),
        "z": np.sin(ROW * 2.3) + 3,
        "g": np.array(["b", "A", "a"])[ROW % 3],
        "f": pd.Categorical(ROW % 2 * 100000),
        "rank": pd.Categorical(ROW % 5, ordered=True),
        "if": ROW % 4 == 0,
        "2nd try": pd.array(np.where(ROW == 7, None, ROW % 7), dtype="Int64"),
        "größe": ROW**0.5,
        "maybe": np.where(ROW == 9, None, ROW % 7 < 3),
    }
)


@pytest.mark.parametrize(
    "text",
    [
        "y ~ .",
        "log(y) ~ . - g - rank + x:g",
        "y ~ f + rank + `if` + `2nd try` + größe + maybe",
        "y ~ g:x + z + f:g",
        "y ~ g:f",
        "y ~ 0 + x + `if`:z + g",
        "y ~ -1 + x - 0",
        "y ~ (x + z)**2 + +g",
        "y ~ (g + x):(z + f) - g:f",
        "y ~ (x + z + g)^9 - (x + z):g",
        "y ~ x + offset(z) + offset(2 * x)",
        "y ~ I(2^-x^2) + I(1e5*x - -3L) + I((x+z)/pi) + I(x*.5) + exp(x) + I(x - z - 1)",
        "y ~ log(z, 3) + log1p(z) + sin(x) + abs(x) + I(maybe | x > 0) + I(f == 0)",
        "y ~ poly(x, 3):g + poly(z, 2, raw = T) + scale(größe, scale = FALSE)",
        "y ~ as.factor(`if`) + factor(`2nd try`/2) + ordered(g)",
        "y ~ g * ordered(g) + f * rank * I(rank == 2)",
        "y ~ cbind(x^2, z^2) + cbind(x, z^3)",
        "cbind(y, log(z)) ~ x",
        "I(y > 2) ~ x",
        "y ~ g / x + f / (z + größe)",
        "y ~ (g + f) / x + z %in% g",
        "y ~ g / f / x + (z + größe) %in% (f + `if`)",
        "y ~ (g + f - f) / x",
        "y ~ ns(x, 4) + splines::ns(z) + ns(größe, df = 2) + ns(`2nd try`, 3)",
        "y ~ 0 + ns(x, 6, intercept = TRUE) + ns(z, knots = c(3.5, 2.5), Boundary.knots = c(2.2, 3.8))",
        "y ~ bs(x, 6) + bs(z, degree = 1, knots = seq(2.5, 3.5, 0.5)) + bs(größe, knots = 3:4, degree = 2)",
        "y ~ bs(x, df = 5, Boundary.knots = c(-0.9, 0.8)) + bs(z, 2)",
        "y ~ ns(x * (x > 0), 4) + bs(-z * (z > 3), 6, degree = 2)",
        "y ~ cut(x, c(-Inf, 0, 0.51234, Inf)) + cut(z, c(2, 3.0001, 3.0002, 3.5, Inf), right = FALSE)",
        "y ~ cut(`2nd try`, c(0, 2, 6), include.lowest = T) + cut(z, 2:4, c('low', 'high'), ordered_result = TRUE)",
        "y ~ cut(`2nd try`, c(1, 2, 6), include.lowest = T, right = F) + cut(1e4 * z, c(0, 31234, 1e5), dig.lab = 4)",
        "y ~ relevel(factor(g), 'b') * x + relevel(f, ref = 2)",
        "y ~ I(g %in% c('a', 'b')) + I(`2nd try` %in% 2:4) + I(rank %in% c(1, 3))",
        "y ~ 1",
        "y ~ x - x",
        "y ~ x +\n  z",
    ],
)
def test_means_what_it_means_in_r(live_r, text):
    case = Case("formula", FORMULA, {"formula": text, "data": DATA, "model": "lm", "new": DATA[5:11]})
    result = check(case, Native(), live_r, "r")
    assert (result.status, result.message) == ("pass", "")


def test_a_wrong_contrast_shows_beside_a_huge_column(live_r):
    case = Case("formula", FORMULA, {"formula": "y ~ rank + I(1e15 * x)", "data": DATA, "model": "lm"})
    ours, theirs = Native().answer(case), live_r.answer(case)
    design = ours.values["design"].assign(**{"rank.L": 0.0})
    assert not compare(case, ours, theirs).failed
    assert compare(case, Answer({**ours.values, "design": design}), theirs).failed


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("y ~ x / 2", "'2' is not supported"),
        ("y ~ (g - g) / x", "has no term"),
        ("y ~ ns(x, z)", "df = z is not supported"),
        ("y ~ ns(x, knots = 1)", "strictly between"),
        ("y ~ ns(x, knots = quantile(x))", "Write the numbers out"),
        ("y ~ bs(x, knots = seq(0, 1, -1))", "no sequence"),
        ("y ~ bs(0 * x)", "values that vary"),
        ("y ~ ns(`if`, 3)", "all interior knots match the boundary knot 0"),
        ("y ~ cut(x, c(0, 0, 1))", "needs breaks"),
        ("y ~ cut(x, 2, 'low')", "must be 2 different texts"),
        ("y ~ relevel(g, 'c')", "must be a level, in quotes: a, A, b"),
        ("y ~ relevel(rank, 2)", "needs unordered categories"),
        ("y ~ x | g", r"'\|' is not supported"),
        ("y ~ 2 * x", "'2' is not supported"),
        ("y ~ x:1", "'1' is not supported"),
        ("y ~ x^z", "power"),
        ("y ~ x - offset(z)", "'offset' is not supported"),
        ("y ~ x:y", "response y is part of an interaction"),
        ("y ~ lo(x, 3)", r"lo\(\) is not supported"),
        ("y ~ stats::poly(x)", "'::' is not supported"),
        ("y ~ d$x", r"'\$' is not supported"),
        ("y ~ x[1]", r"'\[' is not supported"),
        ("y ~ I(x %% 2)", "'%%' is not supported"),
        ("y ~ I(1:3)", "':' is not supported"),
        ("y ~ I(scale(x)^2)", "only as a whole variable"),
        ("y ~ I(g + 1)", "g holds categories or text"),
        ("y ~ I(g < 'b')", "orders categories or text"),
        ("y ~ I(NA)", "NA is not supported"),
        ("y ~ poly(x, z)", "poly takes one variable"),
        ("y ~ poly(x, 2, TRUE)", "takes only x, degree, raw"),
        ("y ~ poly(`2nd try`, 2)", "missing values are not allowed"),
        ("y ~ poly(`if`, 2)", "less than number of unique points"),
        ("y ~ scale(x, 2)", "Use TRUE or FALSE"),
        ("y ~ factor(g, levels = 1)", "takes only x"),
        ("y ~ log(größe)", r"log\(größe\) has an infinite value"),
        ("y ~ Größe", "Did you mean größe"),
        ("y ~ unheard", "Its columns are 'y', 'x'"),
        ("y ~ factor(x > 5)", "one level"),
        ("y ~ factor(x):factor(z):factor(y^2)", "about 64000 columns"),
        ("g ~ x", "response g holds categories or text"),
        ("y \u223c x", "'\u223c' is not supported at character 3"),
        ("y ~ x +", "ends too early"),
        ("y ~ (x", "ends too early"),
        ("~ x", "not of the form"),
        ("y ~ .^9", "multiplies out"),
        ("y ~ " + "(" * 200 + "x" + ")" * 200, "nested"),
        ("y ~ x" + " - z" * 2000, "chains too many"),
        ("y ~ I(x" + " * z" * 2000 + ")", "chains too many"),
        ("y ~ __import__('os')", "'_' is not supported"),
        ("y ~ {print(1)}", "'{' is not supported"),
        ("y ~ exec('1')", r"exec\(\) is not supported"),
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_refused_by_name(text, named):
    with pytest.raises(ep.InputError, match=named):
        formula.lm(text, DATA)


def test_a_sum_of_many_terms():
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(3, 1201))).add_prefix("v")
    assert len(formula.lm("v0 ~ " + " + ".join(wide.columns[1:]), wide).coef) == 1201


def test_the_response_on_the_right_is_dropped_with_a_warning():
    with pytest.warns(ep.FitWarning, match="response appeared on the right"):
        assert formula.lm("y ~ x + y", DATA).names == ("(Intercept)", "x")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda d: d.drop(columns="x"), "no column 'x'"),
        (lambda d: d.assign(g="new"), "g has the new level 'new'"),
        (lambda d: d.assign(x="text"), "x was numeric in the fit"),
        (lambda d: d.assign(x=np.inf), "x has an infinite value"),
        (lambda d: d.assign(x=pd.Timestamp(0)), "'x' holds datetime64"),
        (lambda d: pd.concat([d, d.x], axis=1), "several columns named 'x'"),
        (lambda d: d.to_numpy(), "needs a pandas DataFrame"),
    ],
)
def test_new_data_that_does_not_fit(change, named):
    with pytest.raises(ep.InputError, match=named):
        formula.lm("y ~ x + g", DATA).predict(change(DATA))


def test_a_missing_value_in_new_data_keeps_its_row():
    new = pd.DataFrame({"x": [0.1, np.nan, 0.3], "g": ["a", "b", None]})
    assert np.isnan(formula.lm("y ~ x + g", DATA).predict(new)).tolist() == [False, True, True]
    assert [label is None for label in formula.lda("f ~ x + g", DATA).predict(new).labels] == [False, True, True]


def test_subset_and_weights_as_values_or_expressions():
    by_value = formula.lm("y ~ x", DATA, subset=DATA.x > 0, weights=DATA.z.to_numpy())
    assert by_value.coef.tolist() == formula.lm("y ~ x", DATA, subset="x > 0", weights="z").coef.tolist()
    for options, named in [
        ({"subset": [0, 1, 2]}, "row numbers count from 1"),
        ({"subset": [1, 41]}, "from 1 to 40"),
        ({"subset": [1, -2]}, "or all negative"),
        ({"subset": [True, False]}, "subset has length 2, but the number of rows is 40"),
        ({"subset": "x > 9"}, "No rows are left"),
        ({"weights": DATA.z[::-1]}, "index of weights"),
        ({"weights": "g"}, "one column of numbers"),
    ]:
        with pytest.raises(ep.InputError, match=named):
            formula.lm("y ~ x", DATA, **options)


@pytest.mark.parametrize("rows", ["c(9, 3, 3, 8, 20:31)", "-(1:12)", "seq(40, 1, -3)"])
def test_row_numbers_as_subset_keep_their_order_and_repeats(live_r, run_r, rows):
    case = Case(
        "formula", FORMULA, {"formula": "y ~ ns(x, 2) + `2nd try`", "data": DATA, "model": "lm", "subset": rows}
    )
    theirs = live_r.answer(case)
    for subset in (rows, run_r(rows), pd.Series(run_r(rows))):
        assert compare(case, Native().answer(case.changed(subset=subset)), theirs).status == "pass"


@pytest.mark.parametrize("text", ["y ~ cut(z, 4) + cut(`2nd try`, 3)", "~ . - y", "~ 0 + cut(x, -2:2):z"])
def test_model_matrix(run_r, text):
    theirs = run_r("model.matrix(as.formula(text), data)[, ]", text=text, data=DATA.drop(columns="g"))
    ours = formula.model_matrix(text, DATA.drop(columns="g"))
    assert ours.columns.tolist() == theirs.columns.tolist()
    assert (ours.index + 1).tolist() == theirs.index.astype(int).tolist()
    np.testing.assert_allclose(ours, theirs, atol=1e-14)


def test_new_data_gets_the_bins_and_the_baseline_of_the_fit():
    fit = formula.lm("y ~ cut(x, 3) + relevel(g, 'b')", DATA)
    np.testing.assert_allclose(fit.predict(DATA[1:3]), fit.fitted[1:3])


def test_labels_keep_their_type():
    assert formula.qda("`if` ~ x", DATA).predict(DATA).labels.dtype == bool
    assert formula.lda("`2nd try` ~ x", DATA).levels.tolist() == list(range(7))
