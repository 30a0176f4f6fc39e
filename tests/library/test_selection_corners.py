"""The edges of penalties, subsets, components and resampling: defaults, limits just met, and awkward data."""

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity.testing import assert_parity
from tests.library.test_selection import CLASSES, EXACT, FRAME, X, Y, sample

pytestmark = pytest.mark.filterwarnings("error")
WEIGHTS = np.arange(40.0) % 3 + 1


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
@pytest.mark.parametrize("intercept", [True, False])
def test_weighted_subsets_are_those_of_leaps(r_oracle, method, intercept):
    x, y = sample(40, 10, 3)
    x = x @ (np.eye(10) + 0.8 * np.eye(10, k=2))
    best = ep.regsubsets(x, y, method=method, weights=WEIGHTS, intercept=intercept, force_in=[4])
    code = """s <- summary(leaps::regsubsets(x, y, w, method = method, intercept = intercept, force.in = 5))
        cbind(s$rss, s$rsq, s$adjr2, s$cp, s$bic)"""
    expected = r_oracle(code, x=x, y=y, w=WEIGHTS, method=method, intercept=intercept)
    assert_parity(best.table.drop(columns="variables").to_numpy(float), expected, digits=9)
    assert best.table.index.tolist() == list(range(2, 9))
    assert best.coef_at(2).index.tolist() == ["(Intercept)"] * intercept + list(best.variables(2))


@pytest.mark.parametrize("intercept", [True, False])
def test_subsets_may_use_every_degree_of_freedom(intercept):
    best = ep.regsubsets(*sample(5 + intercept, 5), None, intercept=intercept)
    assert (best.sizes[-1], best.rss[-1], best.bic[-1]) == (5, 0, -np.inf)
    assert np.isnan([*best.cp, best.adjr2[-1]]).all()


def test_forced_columns_do_not_count_against_the_exhaustive_limit():
    x, y = sample(60, 42)
    assert ep.regsubsets(x, y, 3, force_in=[0, 1]).sizes.tolist() == [3]
    assert ep.regsubsets(x, y, 1, "backward").variables(1) == ("x1",)


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_of_twin_columns_the_earlier_is_chosen_in_any_units(method):
    x = X[:, [2, 0, 0, 1]] * [1e6, 1e-9, 1e-9, 1]
    with pytest.warns(ep.FitWarning, match="^1 linear dependencies found: x3 follow"):
        best = ep.regsubsets(x, Y, method=method, force_in=[0])
    assert [best.variables(size) for size in best.sizes] == [("x1", "x2"), ("x1", "x2", "x4")]
    assert best.cp[-1] == pytest.approx(40 - 5 + 2 * 4 - 40)  # the twin costs a degree of freedom, as in leaps


@pytest.mark.parametrize("seed", range(6))
def test_branch_and_bound_beats_both_greedy_searches(r_oracle, seed):
    x, _ = sample(30, 16, seed)
    x = np.cumsum(x, axis=1)
    y = x[:, 3::2] @ (-1.0) ** np.arange(7) + sample(30, 2, seed + 9)[1]
    best = ep.regsubsets(x, y, None)
    assert_parity(best.rss, r_oracle("summary(leaps::regsubsets(x, y, nvmax = 16))$rss", x=x, y=y), digits=9)
    assert all((best.rss < ep.regsubsets(x, y, None, way).rss - 1e-6).any() for way in ("forward", "backward"))


@pytest.mark.parametrize("method", [ep.pcr, ep.plsr])
def test_the_folds_of_components_are_r_s(r_oracle, method):
    fit = method(X, Y, validation="CV", rng=ep.RStream(3))
    code = """set.seed(3); fit <- pls::mvr(Y ~ X, method = how, validation = "CV"); s <- fit$validation$segments
        list(rep(seq_along(s), lengths(s))[order(unlist(s))], unname(pls::MSEP(fit)$val[, 1, ]))"""
    segments, errors = r_oracle(code, X=X, Y=Y, how="svdpc" if method is ep.pcr else "kernelpls")
    assert_parity(fit.validation.segments, segments)
    assert_parity(np.array([fit.validation.msep, fit.validation.adjusted_msep]), errors, digits=9)
    assert (method(X, Y).validation, method(X, Y).ncomp, method(X, Y).scale.tolist()) == (None, 4, [1] * 4)


@pytest.mark.parametrize("method", [ep.pcr, ep.plsr])
def test_as_many_segments_as_rows_leave_one_out(method):
    x, y = X[:5], Y[:5]
    drawn, each = method(x, y, validation="CV", segments=5, rng=ep.RStream(1)), method(x, y, 3, validation="LOO")
    assert_parity(drawn.validation.msep, each.validation.msep, digits=8)
    assert each.validation.segments.tolist() == [1, 2, 3, 4, 5]
    assert method(X[:4], Y[:4], validation="CV", segments=2, rng=ep.RStream(1)).ncomp == 1
    assert method(X[:, 0], Y).predict(ncomp=1) == pytest.approx(ep.lm(X[:, 0], Y).fitted)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_pcr_has_the_components_of_prcomp_signs_included(seed, scale):
    x, y = sample(20, 5, seed)
    fit, components = ep.pcr(x, y, scale=scale), ep.prcomp(x, scale)
    assert_parity([fit.scores, fit.x_explained], [components.scores, components.explained], digits=9, scale=1)


@pytest.mark.parametrize("method", [ep.pcr, ep.plsr])
@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_components_past_the_rank_add_nothing_in_any_units(method, unit):
    x = unit * np.column_stack([X[:, :2], X[:, 0] - X[:, 1], X[:, 0] + X[:, 1]])
    with pytest.warns(ep.FitWarning, match="only 2 components"):
        fit = method(x, Y)
    assert_parity(fit.predict(x)[:, 1:], np.tile(ep.lm(X[:, :2], Y).fitted[:, None], 3), digits=9, scale=1)
    assert (fit.scores[:, 2:].any(), fit.x_explained[2:].any()) == (False, False)


def test_principal_components_of_few_rows_and_their_labels():
    pc = ep.prcomp(FRAME)
    assert (pc.names, pc.table.columns.tolist()) == (tuple(FRAME), ["PC1", "PC2", "PC3", "PC4"])
    assert pc.table.index.tolist() == ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
    assert_parity(pc.predict(FRAME[::-1].iloc[:, ::-1]), pc.scores[::-1], scale=1)
    assert ep.prcomp(X, rank=1).scores.shape == (40, 1)
    assert ep.prcomp(X[:3], rank=4).rotation.shape == (4, 3)
    assert np.isnan(ep.prcomp(X[:1]).explained).all()
    assert_parity(ep.prcomp([[3, 4]], center=False).sdev, [5.0])
    assert_parity(ep.prcomp([[3, -4]], True, center=False).scale, [3.0, 4.0])
    assert_parity(ep.prcomp([[0, 1], [2, 5]], True).scale, np.sqrt([2, 8]))
    assert repr(ep.prcomp(sample(9, 6)[0])).count(",") == 5


def test_the_deviance_of_a_sure_but_wrong_prediction_is_capped_as_in_r(r_oracle):
    x, folds = np.vstack([X, 60 * X[np.argmax(Y)]]), np.arange(41) % 3 + 1
    y = np.append(CLASSES, "no")
    code = f"""cv <- glmnet::cv.glmnet(x, y, lambda = c(0.05, 0.01), foldid = folds, family = "binomial", {EXACT})
        c(cv$cvm, cv$cvsd)"""
    cv = ep.cv_glmnet(x, y, 1, "binomial", [0.05, 0.01], foldid=folds)
    assert_parity([*cv.cvm, *cv.cvsd], r_oracle(code, x=x, y=y, folds=folds), digits=7)


def test_limits_that_are_just_met_raise_nothing():
    assert ep.cv_glmnet(X[:9], Y[:9], nfolds=3, rng=ep.RStream(1)).foldid.max() == 3
    assert ep.cv_glmnet(X[:9], Y[:9], nfolds=9, rng=ep.RStream(1), grouped=False).foldid.max() == 9
    assert ep.cv_glmnet(X, CLASSES, 1, "binomial", [0.1, 0], foldid=np.arange(40) % 4, measure="auc").measure == "auc"
    assert ep.glmnet(X, np.arange(40) < 8, 0, "binomial", [1]).levels.tolist() == [False, True]
    assert ep.glmnet(X, Y).coef_at(np.ones(10_000)).shape == (5, 10_000)
    with pytest.warns(ep.FitWarning, match="fewer than 8"):
        assert ep.glmnet(X, np.arange(40) > 1, 0, "binomial", [1]).df.tolist() == [4]


def test_the_defaults_of_cross_validation_are_r_s(r_oracle):
    cv = ep.cv_glmnet(X, Y, rng=ep.RStream(2))
    code = f"""set.seed(2); cv <- glmnet::cv.glmnet(X, Y, keep = TRUE, {EXACT})
        list(cv$foldid, cv$cvm, cv$cvsd, as.vector(predict(cv, X)), as.vector(coef(cv, s = 0.123)))"""
    ours = [cv.foldid, cv.cvm, cv.cvsd, cv.predict(X), cv.coef_at(0.123)]
    assert_parity(ours, r_oracle(code, X=X, Y=Y), digits=7, scale=1)
    assert_parity(cv.predict(X, 0.123), cv.path.predict(X, 0.123))


def test_too_few_rows_for_the_auc_or_for_groups_change_the_answer():
    given = {"family": "binomial", "lambdas": [0.1, 0.05], "foldid": np.arange(40) % 14}
    with pytest.warns(ep.FitWarning):
        asked = ep.cv_glmnet(X, CLASSES, measure="auc", **given)
    plain = ep.cv_glmnet(X, CLASSES, grouped=False, **given)
    assert_parity([asked.measure, asked.cvm, asked.cvsd], [plain.measure, plain.cvm, plain.cvsd])


@pytest.mark.parametrize("columns", [499, 500])
def test_where_a_ridge_path_with_a_free_column_starts(r_oracle, columns):
    x, y = sample(8, columns)
    factors = np.append(0.0, np.ones(columns - 1))
    code = """set.seed(1); x <- matrix(rnorm(8 * p), 8, byrow = TRUE) %*% diag(seq(1, 3, length.out = p)) + 1
        factors <- c(0, rep(1, p - 1))
        glmnet::glmnet(x, y, alpha = 0, penalty.factor = factors, nlambda = 3, control = list(thresh = 1e-20))$lambda"""
    ours = ep.glmnet(x, y, 0, penalty_factor=factors, nlambda=3).lambdas
    assert_parity(ours, r_oracle(code, y=y, p=columns), digits=7)


@pytest.mark.parametrize("K", [2, 5, None])
@pytest.mark.parametrize("terms", ["ns(a, 2) + b", "a + offset(b)"])
def test_cv_glm_learns_each_fold_s_basis_as_r_does(r_oracle, terms, K):
    data = FRAME.assign(y=Y)
    result = ep.cv_glm(ep.formula.glm(f"y ~ {terms}", data), K, rng=ep.RStream(5))
    code = """library(splines); set.seed(5)
        boot::cv.glm(d, do.call(glm, list(reformulate(terms, "y"), data = d)), K = K)$delta"""
    assert_parity(result.delta, r_oracle(code, d=data, terms=terms, K=K or 40), digits=9)


def test_a_row_of_extreme_leverage_is_refitted():
    x = np.append(X[:, 0], 1e7)
    y = np.append(Y, 3.0)
    errors = [y[i] - ep.lm(np.delete(x, i), np.delete(y, i)).predict(x[[i]])[0] for i in range(41)]
    assert ep.cv_glm(ep.glm(x, y)).delta[0] == pytest.approx(np.mean(np.square(errors)), rel=1e-9)


def test_leave_one_out_of_least_squares_refits_nothing(monkeypatch):
    fit = ep.glm(X, Y)
    monkeypatch.setattr(type(fit._irls), "run", None)
    assert ep.cv_glm(fit).delta[0] == pytest.approx(np.mean(((Y - fit.fitted) / (1 - fit.leverages)) ** 2))


def test_a_large_bootstrap_is_drawn_in_r_s_order(r_oracle):
    result = ep.boot(np.arange(600.0), lambda data, rows: data[rows[[0, -1]]].sum(), 2000, ep.RStream(1))
    code = "set.seed(1); tail(boot::boot(0:599, function(d, i) d[i[1]] + d[i[600]], 2000)$t[, 1])"
    assert_parity(result.t[-6:, 0], r_oracle(code))
    assert ep.boot([7], np.take, 2, ep.RStream(1)).t.tolist() == [[7], [7]]


def test_naive_bayes_smooths_nothing_by_default_and_replaces_zeros(r_oracle):
    train = pd.DataFrame({"u": pd.Categorical(list("ppqqqr")), "v": [1.0, 1, 2, 4, 7, 8]})
    new, classes = train[::-1].assign(v=[1, 1.001, 1.0385, 1.04, 1.1, 3]), list("aabbbb")
    code = 'unname(predict(e1071::naiveBayes(train, factor(g)), new, "raw"))'
    expected = r_oracle(code, train=train, g=classes, new=new)
    assert_parity(
        ep.naive_bayes(train, classes).predict(new).posterior[[0, 1, 3, 4, 5]], expected[[0, 1, 3, 4, 5]], digits=9
    )
    assert list(ep.naive_bayes(X, CLASSES).tables) == ["x1", "x2", "x3", "x4"]
    by_name = ep.naive_bayes(FRAME, CLASSES)
    assert_parity(by_name.predict(FRAME.iloc[:, ::-1]).posterior, by_name.predict(X).posterior)


def test_shrinkage_is_taken_by_name():
    shrinkage = pd.Series([0.1, 0.2, 0.3, 2], list("dcba"))
    fit = ep.independence_rule(FRAME, CLASSES, shrinkage=shrinkage)
    assert_parity(fit.means, ep.independence_rule(X, CLASSES).means * [0, 0.7, 0.8, 0.9])


def test_a_multinomial_step_that_overshoots_is_halved():
    x = np.array([[0, 0], [0, 0], [0.001, 0], [-1, 0], [100, -1], [100, -1], [0, 1], [0, 1], [3, 2]])
    classes, weights = np.array([0, 1, 0, 1, 1, 0, 0, 1, 1]), np.array([50, 1, 50, 5, 10, 0.1, 1, 1, 0.01])
    fit = ep.multinom(x, classes, weights=weights)
    score = np.column_stack([np.ones(9), x]).T @ (weights * (classes - fit.fitted[:, 1]))
    assert fit.converged
    assert_parity(score, np.zeros(3), digits=9, scale=1)


def test_k_may_exceed_the_rows_that_are_left():
    with pytest.warns(ep.FitWarning, match="^k = 3 exceeds number 2 of patterns, so all vote$"):
        assert ep.knn_mean([0, 1, 5], None, [2, 4, 9], 3).tolist() == [6.5, 5.5, 3]
    assert ep.knn_cv([0, 1, 5, 7], list("abcd")).labels.tolist() == list("badc")
    assert ep.knn_mean([0, 1, 5], None, [2, 4, 9]).tolist() == [4, 2, 4]
    assert ep.knn([1e150, -1e150], [1e150, -1e150], list("ab")).labels.tolist() == list("ab")


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (
            X[:, :2] * [1, 0],
            {"method": "forward", "force_in": [0]},
            "No column of X varies, apart from those forced in, so there is none to choose. Check X.",
        ),
        (
            np.tile(X, 4),
            {},
            "The columns of X are linearly dependent in more than 200 ways, too many to search."
            " Drop those that follow from others, or use method='forward'.",
        ),
    ],
)
def test_dependent_columns_that_leave_no_search(x, options, message):
    with pytest.warns(ep.FitWarning, match="linear dependencies"), pytest.raises(ep.InputError) as raised:
        ep.regsubsets(x, Y, **options)
    assert str(raised.value) == message
