"""The shared solver: its two routes, its rule for aliasing, and its accuracy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import eslparity as ep
from eslparity.models import solver
from eslparity.models.cores import cross_products

EXTENDED = np.finfo(np.longdouble).eps < np.finfo(float).eps


@pytest.mark.parametrize(("new_share", "aliased"), [(0.9e-7, True), (1.1e-7, False)])
def test_the_aliasing_threshold(new_share, aliased):
    x = np.array([[1.0, 1.0], [0.0, new_share], [0.0, 0.0]])
    assert np.isnan(ep.lm(x, [1, 2, 3], intercept=False).coef).tolist() == [False, aliased]
    assert not np.isnan(ep.lm(x, [1, 2, 3], intercept=False, tol=0).coef).any()


@pytest.mark.parametrize(("new_share", "aliased"), [(0.9e-11, True), (1.1e-11, False)])
def test_that_of_glm(new_share, aliased):
    x = np.array([[1.0, 1.0], [0.0, new_share], [0.0, 0.0]])
    assert np.isnan(ep.glm(x, [1, 2, 3], intercept=False).coef).tolist() == [False, aliased]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("shared", "unit", "reflects"),
    [(0, 1, False), (0, 1e4, False), (1e3, 1, True), (0, 1e-160, True), (0, 1e170, True)],
)
def test_tall_data_takes_the_quick_route_only_where_it_is_safe(shared, unit, reflects, weighted, monkeypatch):
    random, taken, by_reflections = np.random.default_rng(1), [], solver._by_reflections
    monkeypatch.setattr(solver, "_by_reflections", lambda *arguments: taken.append(1) or by_reflections(*arguments))
    centred = random.normal(size=(30000, 3)) + shared * random.normal(size=(30000, 1))
    y = centred @ [1, 2, 3] + random.normal(size=30000)
    root = random.uniform(size=30000) * (np.arange(30000) > 99) if weighted else np.ones(30000)
    expected = np.linalg.lstsq(np.c_[root, centred * root[:, None]], y * root)[0]
    x = (centred + np.where(root, 100, 1e12)[:, None]) * unit
    fit = ep.lm(x, y, weights=root**2 if weighted else None)
    np.testing.assert_allclose(fit.coef[1:] * unit, expected[1:], rtol=1e-11)
    assert bool(taken) == reflects


def test_columns_after_an_aliased_one_are_solved_stably():
    x = np.array([[1.0, 2, 1, 3], [0, 0, -1, 1], [0, 0, 1e-9, 2], [0, 0, 0, 5]])
    for sign in (1, -1):
        fit = ep.lm(x * [1, 1, sign, 1], x @ [1, 0, 2, 3], intercept=False)
        np.testing.assert_allclose(fit.coef, [1, np.nan, 2 * sign, 3], rtol=1e-13)
        assert not np.tril(fit._solution.factor[:, fit._solution.kept], -1).any()


def test_tall_data_with_an_aliased_column():
    x = np.random.default_rng(1).normal(size=(30000, 2))
    np.testing.assert_allclose(ep.lm(np.c_[x, x[:, 0]], 5 + x @ [1, 2]).coef, [5, 1, 2, np.nan])


@pytest.mark.skipif(not EXTENDED, reason="this platform has no extended precision")
def test_refinement_recovers_the_digits_of_an_exact_polynomial():
    powers = np.arange(21.0)[:, None] ** np.arange(1, 6)
    np.testing.assert_allclose(ep.lm(powers, 1 + powers.sum(axis=1)).coef, np.ones(6), rtol=1e-12)


def test_a_fit_with_no_degree_of_freedom_is_exact_at_any_size():
    random = np.random.default_rng(1)
    assert ep.lm(random.normal(size=(300, 299)), random.normal(size=300)).rss == 0


@pytest.mark.parametrize("rhythm", [0, 1e6])
def test_tall_data_is_centred_exactly_whatever_the_rows_that_set_its_shift(rhythm):
    random = np.random.default_rng(2)
    x = random.normal(size=(30000, 3)) + 1e9
    x[::17, 0] += rhythm
    centred = x - x.mean(axis=0)
    centred -= centred.mean(axis=0)
    y = centred[:, 1] + random.normal(size=30000)
    path = ep.glmnet(np.c_[x, np.full(30000, 0.1)], y, lambdas=[0])
    np.testing.assert_allclose(path.coef[1:, 0], [*np.linalg.lstsq(centred, y)[0], 0], rtol=1e-9)
    np.testing.assert_allclose(ep.prcomp(x).sdev, np.linalg.svd(centred, compute_uv=False) / 29999**0.5, rtol=1e-9)


def test_the_number_of_cores_changes_no_digit_and_is_left_as_it_was():
    x = np.random.default_rng(1).normal(size=(40_000, 30))
    blocks, grams = list(solver.row_blocks(*x.shape)), []
    for cores in (1, 3):
        with threadpool_limits(cores, "blas"), ThreadPoolExecutor(4) as callers:
            grams += callers.map(lambda _: cross_products(x.__getitem__, blocks, 30), range(8))
            assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} == {cores}
    assert len({gram.tobytes() for gram in grams}) == 1
    np.testing.assert_allclose(grams[0], x.T @ x, rtol=0, atol=1e-9)
