"""Where R's answer is not the obvious one. Each value is R 4.5.3's, to seven digits."""

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity import formula

NA = np.nan
D = pd.DataFrame(
    {
        "x": [1.0, 2, 4, 5, 7, 8, 10, 11, 13, 14, 16, 19],
        "z": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
        "g": list("abaabcabccbc"),
        "h": list("ppqpqppqpppp"),
        "w": [1, 2, 1, 3, 2, 1, 4, 1, 2, 3, 1, 2],
        "y": [5.2, 4.1, 7.9, 6.3, 8.8, 12.4, 8.1, 11.7, 10.2, 13.5, 11.9, 16.6],
    }
)
BINARY = pd.DataFrame(
    {"x": [0.5, 1.1, 1.6, 2.2, 2.9, 3.3, 3.8, 4.4, 5.1, 5.7, 6.2, 7.5], "y": [0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1]}
)
TRIALS = pd.DataFrame({"x": range(1, 7), "s": [1, 3, 4, 9, 7, 14], "f": [9, 11, 5, 7, 2, 1]})
COUNTS = pd.DataFrame({"x": range(1, 9), "t": [10, 25, 8, 40, 12, 30, 5, 22], "y": [2, 7, 1, 15, 6, 13, 4, 17]})
GROUPS = pd.DataFrame(
    {
        "u": [1.0, 2.1, 1.4, 2.8, 1.9, 3.0, 4.2, 3.6, 2.5, 5.1, 4.0, 6.2, 5.5, 4.7, 6.8],
        "v": [2.2, 1.3, 3.1, 2.6, 1.7, 3.9, 2.8, 4.6, 3.3, 1.2, 2.0, 2.9, 0.8, 2.4, 1.9],
        "g": list("aaaaabbbbcccccc"),
    }
)


def of(fit, *parts):
    return [part(fit) for part in parts]


def slope(fit):
    return fit.coef[1]


def slope_se(fit):
    return fit.se[1]


GAPS = D.assign(x=D.x.mask(D.index == 2), y=D.y.mask(D.index == 11))
CASES = {
    "aliased column": (lambda: formula.lm("y ~ x + z + s", D.assign(s=D.x + D.z)).coef[1:], [0.4430639, 0.5895868, NA]),
    "anova term order": (lambda: formula.lm("y ~ x + g", D).anova().loc[["x", "g"], "Sum Sq"], [118.4212, 8.091563]),
    "default penalty": (lambda: formula.glm("y ~ x", BINARY, "binomial").coef, [-2.025969, 0.5532532]),
    "empty cell": (lambda: formula.lm("y ~ g * h", D).coef, [6.533333, 1.466667, 6.641667, 1.366667, 0.8833333, NA]),
    "factor response": (
        lambda: slope(formula.glm("r ~ x", BINARY.assign(r=np.where(BINARY.y, "yes", "no")), "binomial")),
        0.5532532,
    ),
    "glm bic": (lambda: formula.glm("y ~ x", COUNTS, "poisson").bic, 57.48634),
    "knn vote tie": (
        lambda: np.sum(ep.knn([-1, 2, 9], np.zeros(100), list("abb"), 2, rng=ep.RStream(5)).labels == "b"),
        51,
    ),
    "lda denominator": (
        lambda: formula.lda("g ~ u + v", GROUPS).predict().posterior[8],
        [0.3492412, 0.6497394, 0.001019391],
    ),
    "lda priors": (
        lambda: formula.lda("g ~ u + v", GROUPS, [0.7, 0.2, 0.1]).predict().posterior[8],
        [0.6006773, 0.399114, 0.0002087263],
    ),
    "lm aic": (lambda: of(formula.lm("y ~ x", D), lambda f: f.aic, lambda f: f.bic), [50.96222, 52.41694]),
    "mixed scales": (lambda: formula.lm("y ~ big + z", D.assign(big=D.x * 1e7)).coef[2], 0.5895868),
    "offset null deviance": (lambda: formula.glm("y ~ x + offset(log(t))", COUNTS, "poisson").null_deviance, 11.97954),
    "ordered factor": (
        lambda: formula.lm("y ~ g", D.assign(g=pd.Categorical(D.g, ordered=True))).coef,
        [9.725, 4.454773, 0.7348469],
    ),
    "poly basis": (lambda: formula.lm("y ~ poly(x, 2)", D).coef[1:], [10.88215, -0.127649]),
    "probit se": (lambda: slope_se(formula.glm("y ~ x", BINARY, "binomial", "probit")), 0.2084992),
    "qda denominator and units": (
        lambda: [ep.qda(GROUPS[["u", "v"]] / unit, GROUPS.g).predict().posterior[8, 0] for unit in (1, 1000)],
        [0.3216124, 0.3216124],
    ),
    "quasi-separation": (
        lambda: of(ep.glm(BINARY.x > 6, BINARY.y, "binomial"), slope, slope_se, lambda f: f.iterations),
        [18.97153, 4612.202, 17],
    ),
    "sample of length one": (lambda: ep.RStream(77).sample([8], 3, replace=True), [2, 5, 5]),
    "scale with NA": (lambda: of(formula.lm("y ~ scale(x)", GAPS), lambda f: f.nobs, slope), [10, 3.128419]),
    "seed streams": (lambda: ep.RStream(77).rnorm(3), [-0.549638, 1.091054, 0.6397777]),
    "t or z": (lambda: formula.glm("y ~ x + z", D, "Gamma", "log").table.loc["z", "Pr(>|t|)"], 0.01005214),
    "two-column binomial": (
        lambda: of(formula.glm("cbind(s, f) ~ x", TRIALS, "binomial"), slope, slope_se, lambda f: f.aic),
        [0.8965781, 0.2062842, 19.32845],
    ),
    "unused level": (lambda: formula.lm("y ~ g", D.astype({"g": "category"})[D.g != "a"]).coef, [9.125, 4.05]),
    "weight meaning": (
        lambda: of(formula.glm("y ~ x", D, weights="w / 20"), lambda f: f.df_residual, slope_se),
        [10, 0.09062687],
    ),
    "zero weights": (
        lambda: of(
            formula.lm("y ~ x", D, weights=D.w.mask(D.index.isin([1, 6]), 0)),
            lambda f: f.df_residual,
            slope_se,
            lambda f: f.loglik,
        ),
        [8, 0.08986148, -17.6836],
    ),
}
REFUSALS = {
    "y values must be 0 <= y <= 1": lambda: formula.glm("s ~ x", TRIALS, "binomial"),
    "too many ties in knn": lambda: ep.knn(np.zeros(1200), [1], ["a", "b"] * 600, 3),
    "variable 2 .* appears to be constant within groups": lambda: formula.lda(
        "g ~ u + v", GROUPS.assign(v=GROUPS.v * 1e-5)
    ),
    "no valid set of coefficients has been found": lambda: formula.glm("y ~ x", BINARY, "binomial", "log"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CASES)
def test_value(name):
    compute, expected = CASES[name]
    np.testing.assert_allclose(compute(), expected, rtol=5e-7)


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(message):
    with pytest.raises(ep.InputError, match=message):
        REFUSALS[message]()


def test_mvrnorm_from_3_by_3_is_right_up_to_the_choice_of_eigenvectors():
    """R's draws there depend on its LAPACK. What every build shares is each draw's Mahalanobis length."""
    sigma = np.full((6, 6), 0.3) + 0.7 * np.eye(6)
    drawn, normals = ep.RStream(77).mvrnorm(1, np.zeros(6), sigma)[0], ep.RStream(77).rnorm(6)
    assert drawn @ np.linalg.solve(sigma, drawn) == pytest.approx(normals @ normals, rel=1e-12)
