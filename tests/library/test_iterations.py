"""Iterative fits reach their optimum from awkward data, and say so when they do not."""

import numpy as np
import pytest
from scipy import special

import eslparity as ep
from eslparity.models import negative_binomial
from eslparity.models.penalised import BinomialObjective, Penalty
from eslparity.testing import assert_parity
from tests.library.test_fit_corners import heard
from tests.library.test_further_models import DATA
from tests.library.test_selection import CLASSES, X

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
