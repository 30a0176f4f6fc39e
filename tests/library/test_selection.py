"""Penalties, subsets and components: what the catalog's cases leave out, such as printouts, warnings and corners."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity.testing import assert_parity

EXACT = "control = list(thresh = 1e-26, maxit = 1e8)"


def sample(rows, columns, seed=1):
    rng = ep.RStream(seed)
    X = rng.rnorm(rows * columns).reshape(rows, columns) * np.linspace(1, 3, columns) + 1
    return X, X[:, 0] - X[:, 1] / 2 + rng.rnorm(rows)


X, Y = sample(40, 4)
FRAME = pd.DataFrame(X, columns=list("abcd"))
CLASSES = np.where(Y + 2 * np.sin(np.arange(40)) > 0.5, "yes", "no")


def test_a_path_prints_as_r_does(r_oracle):
    path = ep.glmnet(FRAME, Y, nlambda=5)
    expected = r_oracle(
        f"with(glmnet::glmnet(X, Y, nlambda = 5, {EXACT}), cbind(df, 100 * dev.ratio, lambda))", X=X, Y=Y
    )
    assert_parity(path.table.to_numpy(), np.asarray(expected), digits=8, scale=1)
    assert list(path.table) == ["Df", "%Dev", "Lambda"]
    assert path.names == ("(Intercept)", *FRAME)
    assert (
        repr(path) == f"ElasticNetPath(5 lambdas from {path.lambdas[0]:.4g} to {path.lambdas[4]:.4g}, 0 to 4 variables)"
    )


@pytest.mark.parametrize(("family", "y"), [("gaussian", Y), ("binomial", CLASSES)])
def test_an_exact_lambda_is_a_fit_of_its_own(family, y):
    path, alone = (ep.glmnet(X, y, 0.5, family, lambdas) for lambdas in ([0.9, 0.01], [0.1, 0.05]))
    assert_parity(path.coef_at([0.1, 0.05], exact=True), alone.coef, digits=8, scale=1)
    assert_parity(path.predict(X, 0.1, type="link", exact=True), alone.predict(X, type="link")[:, 0], digits=8, scale=1)
    assert_parity(path.coef_at([5, 0]), path.coef)


def test_the_grid_and_its_end_can_be_set():
    whole = ep.glmnet(X, Y, stop_early=False).lambdas
    assert len(ep.glmnet(X, Y).lambdas) < len(whole) == 100
    for ratio, reached in ((0.5, 0.5), (0, 1e-6)):
        lambdas = ep.glmnet(X, Y, nlambda=3, lambda_min_ratio=ratio).lambdas
        assert lambdas[-1] / lambdas[0] == pytest.approx(reached)
    square = ep.glmnet(X[:4], Y[:4], stop_early=False).lambdas
    assert square[-1] / square[0] == pytest.approx(1e-4)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize(
    "options",
    [{"intercept": False}, {"standardize": False}, {"weights": np.arange(40.0) % 3 + 1}]
    + [{"penalty_factor": factors} for factors in ([0, 1, 2, 0.5], [1, np.inf, 0, 3])],
    ids=["origin", "units", "weights", "free", "out"],
)
@pytest.mark.parametrize("alpha", [0, 0.6])
def test_options_give_r_s_path(r_oracle, family, options, alpha):
    y = Y if family == "gaussian" else CLASSES
    named = {name.replace("_", "."): np.asarray(value) for name, value in options.items()}
    code = f"""fit <- do.call(glmnet::glmnet, c(list(X, y, family, alpha = alpha, nlambda = 4, {EXACT}), named))
        list(unname(as.matrix(coef(fit))), fit$lambda, fit$nulldev, fit$dev.ratio)"""
    path = ep.glmnet(X, y, alpha, family, nlambda=4, **options)
    expected = r_oracle(code, X=X, y=y, family=family, alpha=alpha, named=named)
    assert_parity([path.coef, path.lambdas, path.null_deviance, path.dev_ratio], expected, digits=7, scale=1)


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
@pytest.mark.parametrize("shape", ["wide", "dependent", "nearly dependent", "constant"])
def test_hard_designs_reach_the_optimum(alpha, shape):
    x, y = sample(12, 60, 2) if shape == "wide" else (X, Y)
    extra = {"dependent": X[:, 0] - X[:, 1], "nearly dependent": X[:, 0] + 1e-7 * Y, "constant": np.ones(40)}
    x = np.column_stack([x, extra[shape]]) if shape in extra else x
    path = ep.glmnet(x, y, alpha, lambdas=[0.5, 0.05, 1e-3, 1e-6], standardize=False)
    slopes, pull = path.coef[1:], (x - x.mean(axis=0)).T @ (y[:, None] - path.predict(x)) / len(y)
    price = path.lambdas * (alpha * np.sign(slopes) + (1 - alpha) * slopes / y.std())
    allowed = np.where(slopes == 0, np.clip(pull, -alpha * path.lambdas, alpha * path.lambdas), price)
    assert_parity(pull, allowed, digits=10, scale=1)


def test_with_no_penalty_a_dependent_column_is_left_out():
    x = np.column_stack([X, X[:, 0] + X[:, 1]])
    assert_parity(ep.glmnet(x, Y, lambdas=[0]).predict(x)[:, 0], ep.lm(X, Y).fitted, digits=9, scale=1)


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(
    ("family", "measure"),
    [("gaussian", each) for each in ("mse", "mae")] + [("binomial", each) for each in ("mse", "mae", "class", "auc")],
)
def test_weighted_measures_are_r_s(r_oracle, family, measure, grouped):
    y, weights, folds = Y if family == "gaussian" else CLASSES, np.arange(40.0) % 4 + 1, np.arange(40) % 3 + 1
    code = f"""cv <- glmnet::cv.glmnet(X, y, weights, lambda = c(0.2, 0.1, 0.01), type.measure = measure,
        foldid = folds, grouped = grouped, family = family, {EXACT})
        unname(c(cv$cvm, cv$cvsd, cv$lambda.min, cv$lambda.1se))"""
    given = {"weights": weights, "measure": measure, "grouped": grouped}
    cv = ep.cv_glmnet(X, y, 1, family, [0.2, 0.1, 0.01], foldid=folds, **given)
    expected = r_oracle(code, X=X, y=y, folds=folds, family=family, **given)
    assert_parity([*cv.cvm, *cv.cvsd, cv.lambda_min, cv.lambda_1se], expected, digits=7)
    assert (cv.measure, cv.foldid.tolist()) == (measure, folds.tolist())


def test_a_cross_validation_answers_at_its_chosen_lambdas():
    cv = ep.cv_glmnet(X, CLASSES, family="binomial", nfolds=4, rng=ep.RStream(1))
    assert cv.lambda_min < cv.lambda_1se
    assert_parity(cv.coef_at(), cv.path.coef_at(cv.lambda_1se))
    assert_parity(cv.coef_at("lambda.min"), cv.path.coef_at(cv.lambda_min))
    assert_parity(cv.coef_at(0.0123, exact=True), cv.path.coef_at(0.0123, exact=True))
    assert_parity(cv.predict(X, 0.0123, type="link", exact=True), cv.path.predict(X, 0.0123, type="link", exact=True))
    assert cv.predict(X, type="class").tolist() == np.where(cv.predict(X, type="response") > 0.5, "yes", "no").tolist()
    assert repr(cv) == f"CrossValidatedPath(deviance, lambda_min={cv.lambda_min:.4g}, lambda_1se={cv.lambda_1se:.4g})"


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: ep.glmnet(X, np.arange(40) < 7, 0, "binomial"), "one binomial class has fewer than 8 observations"),
        (
            lambda: ep.glmnet(X, X[:, 0] > 1, 1, "binomial", [0, 0]),
            "glmnet did not converge: the classes are separated, and too little penalised. Use a larger lambda",
        ),
        (
            lambda: ep.cv_glmnet(X, CLASSES, 1, "binomial", nfolds=5, rng=ep.RStream(1), measure="auc"),
            "fewer than 10 observations per fold are too few for the AUC: the deviance is used",
        ),
        (
            lambda: ep.cv_glmnet(X, Y, nfolds=14, rng=ep.RStream(1)),
            "grouped=False is enforced, since there are fewer than 3 observations per fold",
        ),
        (lambda: ep.pcr(X[:5], Y[:5], 4, validation="LOO"), "ncomp reduced to 3 due to cross-validation"),
        (lambda: ep.pcr(X[:, [0, 1, 1]], Y), "the data hold only 2 components, so the fits with more repeat the last"),
        (lambda: ep.plsr(X[:, [0, 1, 1]], Y), "the data hold only 2 components, so the fits with more repeat the last"),
        (
            lambda: ep.regsubsets(X[:, [0, 1, 1, 0]], Y),
            "2 linear dependencies found: x3, x4 follow from earlier columns",
        ),
        (
            lambda: ep.regsubsets(X[:, [0, 0, 1]], Y, method="backward"),
            "1 linear dependencies found: x2 follow from earlier columns, and are left out of the search",
        ),
    ],
)
def test_warnings(fit, message):
    with pytest.warns(ep.FitWarning) as heard:
        fit()
    assert [str(each.message) for each in heard] == [message]


@pytest.mark.filterwarnings("ignore::eslparity.FitWarning")
@pytest.mark.parametrize("forced", [(), (2,), (0, 5)])
@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_what_enumeration_finds(seed, forced):
    x, y = sample(14, 9, seed)
    x = x @ (np.eye(9) + 0.6 * np.eye(9, k=1))
    x[:, 8] = x[:, 1] - x[:, 3] if seed % 2 else x[:, 8]
    best = ep.regsubsets(x, y, 7, force_in=forced)
    assert best.sizes.tolist() == list(range(len(forced) + 1, 8))
    for size, rss in zip(best.sizes, best.rss, strict=True):
        subsets = (each for each in combinations(range(9), size) if set(forced) <= set(each))
        designs = (np.column_stack([np.ones(14), x[:, each]]) for each in subsets)
        assert rss == pytest.approx(min(np.sum((y - a @ np.linalg.lstsq(a, y)[0]) ** 2) for a in designs))


@pytest.mark.parametrize("intercept", [True, False])
def test_a_subset_is_its_least_squares_fit(intercept):
    best = ep.regsubsets(FRAME, Y, None, intercept=intercept, force_in="d")
    fit = ep.lm(FRAME[list(best.variables(3))], Y, intercept=intercept)
    assert_parity(best.coef_at(3), pd.Series(fit.coef, fit.names))
    assert_parity(best.predict(FRAME, 3), fit.fitted, scale=1)
    assert_parity(best.predict(FRAME)[:, 1], fit.fitted, scale=1)
    assert_parity(best.table.loc[3, ["rsq", "adjr2"]].tolist(), [fit.r_squared, fit.adj_r_squared])
    assert list(best.table) == ["rss", "rsq", "adjr2", "cp", "bic", "variables"]
    assert best.table.variables[4] == "a b c d"
    assert repr(best) == f"Subsets(sizes 2 to 4, least BIC at {2 + best.bic.argmin()})"


def test_forward_selection_of_wide_data_ends_at_a_perfect_fit():
    best = ep.regsubsets(*sample(6, 9), None, "forward")
    assert (best.sizes[-1], best.rss[-1], best.rss[-2] > 0) == (5, 0, True)
    assert np.isnan(best.cp).all()


@pytest.mark.parametrize("shape", [(40, 7), (5, 12)])
@pytest.mark.parametrize("center", [True, False])
def test_principal_components_rebuild_the_data(shape, center):
    x, _ = sample(*shape)
    pc = ep.prcomp(x, True, center=center)
    assert_parity(pc.scores @ pc.rotation.T * pc.scale + pc.center, x, scale=1)
    assert_parity(pc.predict(x), pc.scores, scale=1)
    assert (pc.rotation.max(axis=0) >= -pc.rotation.min(axis=0)).all()
    assert_parity(ep.prcomp(x, True, center=center, rank=2).scores, pc.scores[:, :2], scale=1)


def test_the_summary_of_principal_components(r_oracle):
    x, _ = sample(40, 7)
    pc = ep.prcomp(x)
    assert_parity(pc.table.round(5), r_oracle("round(summary(prcomp(x))$importance, 5)", x=x))
    assert repr(pc) == f"PrincipalComponents(sdev={', '.join(f'{each:.4g}' for each in pc.sdev[:6])}, ...)"
    assert repr(ep.prcomp([[0], [2]])) == "PrincipalComponents(sdev=1.414)"


@pytest.mark.parametrize("method", [ep.pcr, ep.plsr])
def test_a_fit_on_components_shows_its_summary(method):
    folds = np.arange(40) % 4 * 10
    plain, fit = method(FRAME, Y, 3, True), method(FRAME, Y, 3, True, validation="CV", segments=folds)
    errors = fit.validation
    assert_parity(
        plain.table.to_dict("list"), {"% X": [0, *100 * fit.x_explained.cumsum()], "% y": [0, *100 * fit.r_squared]}
    )
    assert_parity(fit.table[["CV", "adjCV"]].to_numpy().T ** 2, np.array([errors.msep, errors.adjusted_msep]))
    assert (errors.segments.tolist(), errors.msep[errors.best]) == ((folds // 10 + 1).tolist(), errors.msep.min())
    assert_parity(fit.predict(ncomp=2), fit.predict(FRAME)[:, 1], scale=1)
    assert fit.names == ("(Intercept)", *FRAME)
    assert repr(plain) == "ComponentFit(3 components of 4 variables)"
    assert repr(fit) == f"ComponentFit(3 components of 4 variables, least error with {errors.best})"
