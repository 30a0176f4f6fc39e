"""Iterative fits reach their optimum from awkward data, and say so when they do not."""

import numpy as np
import pytest
from scipy import special, stats

import eslparity as ep
from eslparity.catalog import glm_nb
from eslparity.models import multinomial, negative_binomial
from eslparity.models.active_set import PenalisedSquares
from eslparity.models.penalised import BinomialObjective, Penalty
from eslparity.testing import assert_parity
from tests.library.test_active_set import problem
from tests.library.test_fit_corners import heard
from tests.library.test_further_models import DATA
from tests.library.test_selection import CLASSES, EXACT, X, sample

pytestmark = pytest.mark.filterwarnings("error")
HITS, WEIGHTS = (CLASSES == "yes") * 1.0, (np.arange(40.0) % 5 + 1) ** 2


def assert_penalised_optimum(coef, strength, alpha, factors, intercept):
    """The subgradient of the weighted log-likelihood and glmnet's penalty holds zero."""
    shares = WEIGHTS / WEIGHTS.sum()
    misses = shares * (HITS - special.expit(coef[0] + X @ coef[1:]))
    prices, slopes = strength * factors / factors.mean(), coef[1:]
    pull = misses @ X - prices * (1 - alpha) * slopes
    assert np.abs(pull - prices * alpha * np.sign(slopes))[slopes != 0].max(initial=0) < 1e-10
    assert (np.abs(pull) < prices * alpha + 1e-10).all()
    assert abs(misses.sum()) < 1e-10 if intercept else coef[0] == 0


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("alpha", [1, 0.4, 0])
@pytest.mark.parametrize("factors", [(1, 1, 1, 1), (5, 0.1, 0.3, 3), (2, 0, 1, 0.2)])
def test_every_point_of_a_weighted_binomial_path_is_optimal(factors, alpha, intercept):
    options = {"weights": WEIGHTS, "penalty_factor": factors, "intercept": intercept, "standardize": False}
    path = ep.glmnet(X, HITS, alpha, "binomial", nlambda=12, **options)
    for strength in path.lambdas[1:]:
        assert_penalised_optimum(path.coef_at(strength), strength, alpha, np.array(factors), intercept)
    if alpha:
        assert_penalised_optimum(path.coef_at(path.lambdas[0]), path.lambdas[0], alpha, np.array(factors), intercept)
        assert np.count_nonzero(path.coef_at(path.lambdas[0] * 0.999, exact=True)[1:]) == 1 + (0 in factors)


@pytest.mark.parametrize("start", [(0, 4, 4, -4, 4), (9, -2, 0, 0, 1), (-3, -9, 5, 1, 0)])
def test_newton_s_steps_are_shortened_from_a_start_far_out(start):
    objective = BinomialObjective(X.copy(), HITS, WEIGHTS, Penalty(0.5, np.ones(4), False, True))
    coef = objective.scaling.restored(objective.solve(0.01, np.array(start, dtype=float)))
    assert_penalised_optimum(coef, 0.01, 0.5, np.ones(4), True)


def test_a_path_interpolates_unless_asked_to_refit():
    path = ep.glmnet(X, HITS, 0.0, lambdas=[3, 1])
    assert_parity(path.predict(X, 2.0), (path.predict(X, 3.0) + path.predict(X, 1.0)) / 2)


def test_a_sure_prediction_costs_glmnet_s_floor_of_deviance():
    x = np.c_[np.tile([-1.0, 1.0], 15), np.sin(np.arange(30))]
    search = ep.cv_glmnet(x, x[:, 0] > 0, 1.0, "binomial", [1e-7, 1e-8], foldid=np.arange(30) % 3)
    assert_parity(search.cvm, [-2 * np.log(1 - 1e-5)] * 2, digits=9)


def test_a_negative_binomial_fit_that_runs_out_of_rounds_says_so(monkeypatch):
    monkeypatch.setattr(negative_binomial, "_MOST_ROUNDS", 1)
    assert heard(lambda: ep.glm_nb(DATA[["z"]], DATA["count"])) == ["alternation limit reached"]


@pytest.mark.parametrize("shift", [-40, 40])
def test_a_constant_offset_moves_only_the_intercept_of_a_negative_binomial(shift):
    plain, moved = (ep.glm_nb(DATA[["z"]], DATA["count"], offset=np.full(45, each)) for each in (0, shift))
    assert_parity([*moved.coef, moved.theta], [plain.coef[0] - shift, plain.coef[1], plain.theta], digits=9)


def test_a_negative_binomial_of_known_theta_is_the_same_by_arrays_and_by_formula():
    by_arrays = ep.glm(DATA[["z"]], DATA["count"], "negative.binomial", theta=2)
    by_formula = ep.formula.glm("count ~ z", DATA, "negative.binomial", theta=2)
    assert_parity(by_arrays.table, by_formula.table)


@pytest.mark.parametrize(("seed", "tilt"), [(13, 0), (62, 0), (65, 0), *((seed, -2) for seed in range(5, 15))])
def test_a_multinomial_fit_solves_its_score_equations_on_heavy_tails(seed, tilt):
    """A row a million times farther out than the rest is no separation."""
    rng = ep.RStream(seed)
    x = rng.rnorm(120).reshape(40, 3) / rng.runif(120).reshape(40, 3) ** 2
    codes, weights = rng.sample(4, 40, replace=True) - 1, rng.runif(40) ** tilt
    fit = ep.multinom(x, codes, weights=weights)
    design = np.insert(x, 0, 1, axis=1) * weights[:, None]
    score = design.T @ (np.eye(4)[codes] - fit.predict(x).posterior)
    assert np.abs(score / np.abs(design).sum(axis=0)[:, None]).max() < 1e-9


def test_a_column_that_varies_only_on_rows_of_weight_zero_is_aliased():
    x = DATA[["x"]].assign(idle=DATA.z * (DATA.w == 1))
    with pytest.raises(ep.InputError, match=r"^idle is a combination"):
        ep.multinom(x, DATA.g, weights=DATA.w - 1)


def test_one_halved_step_is_enough_to_warn():
    said = heard(lambda: ep.glm(np.ones(4), [1, 1, 1, 0], "binomial", "log", intercept=False, start=[-1.5], maxit=1))
    assert said == ["algorithm did not converge", "algorithm stopped at boundary value"]


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_fold_with_fewer_rows_than_columns_gets_the_grid_of_wide_data(family):
    x, y = sample(36, 30)
    y, folds = (y > np.median(y)) * 1.0, np.arange(36) % 4
    chosen = ep.cv_glmnet(x, y, 0.5, family, foldid=folds, measure="mae", nlambda=20)
    paths = [ep.glmnet(x[folds != k], y[folds != k], 0.5, family, nlambda=20) for k in range(4)]
    errors = [
        np.abs(y[folds == k, None] - path.predict(x[folds == k], chosen.lambdas, type="response")).mean(axis=0)
        for k, path in enumerate(paths)
    ]
    assert_parity(chosen.cvm, np.mean(errors, axis=0) * (1 + (family == "binomial")), digits=8)


@pytest.mark.parametrize("noise", [1e-4, 0.3, 3])
@pytest.mark.parametrize("nlambda", [7, 12, 100])
def test_a_path_ends_where_glmnet_s_does(r_oracle, noise, nlambda):
    y = X[:, 0] - X[:, 1] + noise * np.sin(np.arange(40))
    code = f"with(glmnet::glmnet(x, y, nlambda = n, {EXACT}), c(length(lambda), df[1], tail(df, 1)))"
    count, first, last = map(int, r_oracle(code, x=X, y=y, n=nlambda))
    path = ep.glmnet(X, y, nlambda=nlambda)
    assert len(path.lambdas) == count
    assert repr(path).endswith(f"{first} to {last} variables)")


def test_beyond_its_ends_a_path_stays_where_it_is():
    path = ep.glmnet(X, HITS, 0.0, lambdas=[3, 2, 1])
    assert_parity(path.coef_at([50, 0.01]), path.coef_at([3, 1]))


def test_a_multinomial_fit_that_runs_out_of_steps_has_not_converged(monkeypatch):
    monkeypatch.setattr(multinomial, "_MOST_ITERATIONS", 1)
    with pytest.warns(ep.FitWarning):
        assert not ep.multinom(DATA[["x"]], DATA.g).converged


def test_the_poisson_start_of_a_negative_binomial_fit_keeps_its_warnings_to_itself():
    x = np.append(DATA.x, -40)
    assert heard(lambda: ep.glm(x, [*DATA["count"], 0], "poisson")) == ["fitted rates numerically 0 occurred"]
    assert heard(lambda: ep.glm_nb(x, [*DATA["count"], 0])) == []


@pytest.mark.parametrize("spread", [3, 4])
def test_theta_is_finite_as_soon_as_the_counts_vary_more_than_poisson_s(spread):
    y = np.array([8 - spread, 8 + spread, 8 - 3, 8 + 3.0] * 5)
    fit = ep.glm_nb(np.ones(20), y, intercept=False)
    likelihoods = [stats.nbinom.logpmf(y, t, t / (t + 8)).sum() for t in fit.theta * np.array([0.99, 1, 1.01])]
    assert np.argmax(likelihoods) == 1


def test_the_quasi_family_has_constant_variance_by_default():
    assert_parity(ep.glm(X, HITS, "quasi").table, ep.lm(X, HITS).table)


@pytest.mark.skipif(np.finfo(np.longdouble).eps == np.finfo(float).eps, reason="no extended precision here")
def test_refinement_recovers_the_digits_of_a_polynomial_with_large_residuals():
    t = np.arange(21.0)
    powers = t[:, None] ** np.arange(1, 6)
    orthogonal = np.convolve([1, -6, 15, -20, 15, -6, 1], np.arange(15) % 4 * 1e3)  # sixth differences
    fit = ep.lm(powers, 1 + powers.sum(axis=1) + orthogonal)
    assert_parity(np.asarray(fit.coef), np.ones(6), digits=11)
    assert fit.fitted.dtype == float


@pytest.mark.parametrize("l1", [0, 1e-12])
def test_a_wide_ridge_with_nearly_equal_rows_and_almost_no_penalty(l1):
    a, z, factors, _ = problem(6, 15, 1)
    a[5], z[5] = a[4] * (1 + 1e-9), z[4]
    b = PenalisedSquares(a, z, factors).solve(l1, 1e-10, np.zeros(15))
    assert_parity(a @ b, z, digits=7, scale=1)


@pytest.mark.parametrize("unit", [0.01, 1, 100])
def test_separation_by_one_column_alone_is_told_of(unit):
    with pytest.warns(ep.FitWarning, match="^a plane separates"):
        assert not ep.multinom(np.array([-2, -1, 1, 2.0]) * unit, list("aabb"), intercept=False).converged


@pytest.mark.parametrize("start", [(1.0, 1, 1, 1), (-3.0, 0.1, -0.1, 5), (0.1, -9, 0.2, 4)])
def test_with_no_penalty_the_last_of_dependent_columns_is_left_out(start):
    a, z, factors, _ = problem(12, 4, 3)
    a[:, 3] = a[:, 0] - a[:, 1] + a[:, 2]
    b = PenalisedSquares(a, z, factors).solve(0, 0, np.array(start))
    assert_parity(b, [*np.linalg.lstsq(a[:, :3], z)[0], 0], scale=1)


def test_rows_of_weight_zero_cost_tall_data_no_digits_however_far_out():
    x, y = sample(21_000, 3)
    weights = np.arange(21_000.0) % 3
    far = np.where(weights[:, None] > 0, x, 1e12)
    kept = ep.glmnet(x[weights > 0], y[weights > 0], lambdas=0.1, weights=weights[weights > 0])
    assert_parity(ep.glmnet(far, y, lambdas=0.1, weights=weights).coef_at(0.1), kept.coef_at(0.1), digits=10)


def test_a_negative_binomial_fit_reaches_its_maximum_where_mass_diverges():
    x, y = (next(glm_nb.ENTRY.cases()).inputs[name] for name in ("x", "y"))
    fit = ep.glm_nb(x, y, intercept=False)

    def loglik(first, second, theta):
        return stats.nbinom.logpmf(y, theta, theta / (theta + np.exp(x @ [first, second]))).sum()

    best = np.append(fit.coef, fit.theta)
    assert all(loglik(*best + step) < loglik(*best) for step in 1e-5 * np.vstack([np.eye(3), -np.eye(3)]))
