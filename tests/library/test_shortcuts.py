"""What only saves time or memory must change no answer: batches, threads, units, and a search in single precision."""

import itertools
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import eslparity as ep
from eslparity.models import cores, search, subset_search
from eslparity.testing import assert_parity
from tests.library.test_selection import sample

pytestmark = pytest.mark.filterwarnings("error")


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.parametrize("threads", [1, 2])
def test_cross_products_borrow_the_threads_of_blas_and_give_them_back(threads):
    x, seen = sample(90, 3)[0], set()

    def block(rows):
        seen.add((threading.current_thread() is threading.main_thread(), *blas_threads()))
        return x[rows]

    with threadpool_limits(threads, "blas"):
        product = cores.cross_products(block, [slice(at, at + 10) for at in range(0, 90, 10)], 3)
        assert blas_threads() == {threads}
    assert seen == {(threads == 1, 1)}
    assert_parity(product, x.T @ x)


@pytest.mark.parametrize("threads", [1, 2])
def test_cross_products_overflow_in_silence(threads):
    x = np.array([[1e200, 1e200], [1e200, -1e200]])
    with threadpool_limits(threads, "blas"):
        product = cores.cross_products(x.__getitem__, [slice(0, 1), slice(1, 2)], 2)
    assert not np.isfinite(product).any()


def test_the_cross_products_of_no_rows_are_zero():
    assert cores.cross_products(np.ones((0, 2)).__getitem__, [], 2).tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize("seed", range(6))
def test_branch_and_bound_in_small_batches_and_any_units_is_enumeration(monkeypatch, seed):
    monkeypatch.setattr(subset_search, "_BATCH_CELLS", 0)
    x = np.cumsum(sample(14, 9, seed)[0], axis=1)
    y = x[:, 1::2] @ (-1.0) ** np.arange(4) + sample(14, 2, seed + 9)[1]

    def rss(columns):
        return np.linalg.lstsq(np.column_stack([np.ones(14), x[:, columns]]), y, rcond=None)[1][0]

    least = [min(map(rss, itertools.combinations(range(9), size))) for size in range(1, 10)]
    assert_parity(ep.regsubsets(x * 10.0 ** np.arange(-40, 50, 10), y, None).rss, least, digits=9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shift", [0, 1e7])
def test_neighbours_that_single_precision_cannot_tell_apart(seed, shift):
    rng = ep.RStream(seed)
    centres = rng.rnorm(4 * 30).reshape(4, 30) + shift
    train, test = (np.repeat(centres, n, axis=0) + rng.rnorm(4 * n * 30).reshape(-1, 30) / 3e3 for n in (25, 5))
    labels = np.arange(100)
    nearest = ((test[:, None] - train) ** 2).sum(axis=2).argmin(axis=1)
    assert ep.knn(train, test, labels, 1).labels.tolist() == nearest.tolist()


def test_a_search_for_lambda_interpolates_unless_asked_to_refit():
    x, y = sample(40, 5)
    chosen = ep.cv_glmnet(x, y, 0.0, lambdas=[5, 0.01], rng=ep.RStream(1))
    assert_parity(chosen.coef_at(1.0), chosen.path.coef_at(1.0, exact=False))
    assert_parity(chosen.predict(x, 1.0), chosen.path.predict(x, 1.0, exact=False))
    assert not np.allclose(chosen.coef_at(1.0), chosen.coef_at(1.0, exact=True))


def test_named_coefficients_round_as_an_array_does():
    coef, out = ep.lm(*sample(20, 2)).coef, np.empty(3)
    assert coef.round().tolist() == np.round(np.asarray(coef)).tolist()
    assert coef.round(2, out) is out
    assert out.tolist() == np.round(np.asarray(coef), 2).tolist()


def test_a_loan_of_threads_inside_another_ends_with_the_outer_one():
    with threadpool_limits(2, "blas"):
        with cores.cores_from_blas(2, 2):
            with cores.cores_from_blas(2, 2) as lent:
                assert lent == 2
            assert blas_threads() == {1}
        assert blas_threads() == {2}


@pytest.mark.parametrize("features", [1, 3, 9, 40])
@pytest.mark.parametrize("slack", [1, 1.0001, 1.5])
@pytest.mark.parametrize(("shift", "unit"), [(0, 1), (-1e9, 1), (0, 1e-100), (5, 1e100)])
def test_a_search_misses_no_row_within_its_slack(features, slack, shift, unit):
    rng = ep.RStream(features)
    train, test = ((rng.sample(4, rows * features, replace=True).reshape(rows, -1) + shift) * unit for rows in (60, 9))
    squares = ((test[:, None] - train) ** 2).sum(axis=2)
    for k in (1, 2, 7):
        found = {pair for batch in search.candidates(train, test, k, slack) for pair in zip(*batch, strict=True)}
        reach = slack * np.sort(squares)[:, [k - 1]]
        assert set(map(tuple, np.argwhere(squares <= reach))) <= found
        assert found <= set(map(tuple, np.argwhere(squares <= reach * 1.001)))


@pytest.mark.parametrize(("width", "lent", "left"), [(256, 2, 1), (257, 1, 2)])
def test_only_a_narrow_fit_borrows_the_threads_of_blas(monkeypatch, width, lent, left):
    monkeypatch.setattr(cores, "_LOAN", cores._Loan())
    with threadpool_limits(2, "blas"), cores.cores_from_blas(10**6, width) as threads:
        assert (threads, blas_threads()) == (lent, {left})
