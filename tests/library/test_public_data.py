"""NIST's certified regressions, and the results of The Elements of Statistical Learning."""

import re

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity import formula

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{i}" for i in range(1, 6))]


def read_nist(folder, name):
    """(x, y, has an intercept, certified coefficients, certified standard errors)"""
    lines = (folder / "nist" / f"{name}.dat").read_text().splitlines()
    certified = np.array([line.split()[1:] for line in lines[30:60] if re.match(r"\s*B\d+\s", line)], dtype=float)
    data, intercept = np.loadtxt(lines[60:]), not name.startswith("NoInt")
    x = data[:, 1:] if data.shape[1] > 2 else data[:, 1:] ** np.arange(1, len(certified) + 1 - intercept)
    return x, data[:, 0], intercept, *certified.T


def digits(values, certified):
    """NIST's log relative error, which is absolute where the certified value is 0. It certifies 15 digits."""
    error = np.abs(np.ravel(values) - certified) / np.where(certified == 0, 1, np.abs(certified))
    return -np.log10(max(error.max(), 1e-15))


@pytest.mark.parametrize("name", NIST)
def test_never_more_than_a_digit_behind_r(name, public_data, run_r):
    x, y, intercept, coef, se = read_nist(public_data, name)
    tol = 1e-10 if name == "Filip" else 1e-7
    ours = ep.lm(x, y, intercept=intercept, tol=tol)
    code = "unname(coef(summary(lm(if (intercept) y ~ x else y ~ 0 + x, tol = tol))))"
    theirs = run_r(code, x=x, y=y, intercept=intercept, tol=tol)
    print(
        name,
        *(
            f"{digits(*pair):.1f}"
            for pair in ((ours.coef, coef), (theirs[:, 0], coef), (ours.se, se), (theirs[:, 1], se))
        ),
    )
    assert digits(ours.coef, coef) >= (7 if name == "Filip" else digits(theirs[:, 0], coef) - 1)
    assert digits(ours.se, se) >= (7 if name == "Filip" else digits(theirs[:, 1], se) - 1)


def test_filip_drops_the_column_that_r_drops(public_data, run_r):
    x, y, *_ = read_nist(public_data, "Filip")
    dropped = np.isnan(ep.lm(x, y).coef)
    assert dropped.sum() == 1
    assert dropped.tolist() == run_r("unname(is.na(coef(lm(y ~ x))))", x=x, y=y).tolist()


@pytest.fixture
def esl(public_data):
    return lambda name: pd.read_csv(public_data / "esl" / f"{name}.csv")


def test_prostate(esl):
    data = esl("prostate")
    predictors = " + ".join(f"scale({name})" for name in data.columns[:8])
    fit = formula.lm(f"lpsa ~ {predictors}", data, subset="train")
    test = data[~data.train]
    assert fit.coef.round(2).tolist() == [2.46, 0.68, 0.26, -0.14, 0.21, 0.31, -0.29, -0.02, 0.27]
    assert np.mean((fit.predict(test) - test.lpsa) ** 2) == pytest.approx(0.521274, abs=5e-7)


def test_south_african_heart_disease(esl):
    fit = formula.glm("chd ~ sbp + tobacco + ldl + famhist + obesity + alcohol + age", esl("saheart"), "binomial")
    assert fit.coef.round(3).tolist() == [-4.130, 0.006, 0.080, 0.185, 0.939, -0.035, 0.001, 0.043]


@pytest.mark.parametrize(
    ("model", "errors"),
    [(ep.least_squares_classifier, [0.4773, 0.6667]), (ep.lda, [0.3163, 0.5563]), (ep.qda, [0.0114, 0.5281])],
)
def test_vowels(esl, model, errors):
    train, test = esl("vowel_train"), esl("vowel_test")
    fit = model(train.drop(columns="y"), train.y)
    assert [round(np.mean(fit.predict(data).labels != data.y), 4) for data in (train, test)] == errors


@pytest.mark.parametrize(
    ("k", "training_error", "risk"),
    [(None, 0.270, 0.2862879), (1, 0, 0.2955181), (7, 0.145, 0.2245035), (15, 0.155, 0.2505967)],
)
def test_mixture_classifiers(esl, k, training_error, risk):
    train, grid = esl("mixture_train"), esl("mixture_grid")
    x, line = train[["x1", "x2"]], ep.least_squares_classifier(train[["x1", "x2"]], train.y)

    def classify(points):
        return (ep.knn(x, points, train.y, k, rng=ep.RStream(1)) if k else line.predict(points)).labels

    assert np.mean(classify(x) != train.y) == pytest.approx(training_error)
    assert risk_on_grid(grid, classify(grid)) == pytest.approx(risk, abs=5e-8)


def test_mixture_bayes_rule(esl):
    grid, mixture = esl("mixture_grid"), ep.Mixture(esl("mixture_means")[["x1", "x2"]].to_numpy().reshape(2, 10, 2))
    np.testing.assert_allclose(mixture.posterior(grid[["x1", "x2"]])[:, 1], grid.prob, atol=1e-6)
    assert risk_on_grid(grid, mixture.predict(grid[["x1", "x2"]])) == pytest.approx(0.2101192, abs=5e-8)


def risk_on_grid(grid, labels):
    return grid.marginal @ np.where(labels == 1, 1 - grid.prob, grid.prob)
