"""The penalised solver alone, held to the conditions that define its optimum, from any start."""

import numpy as np
import pytest

import eslparity as ep
from eslparity.models.active_set import PenalisedSquares


def problem(rows, columns, seed):
    rng = ep.RStream(seed)
    a = rng.rnorm(rows * columns).reshape(rows, columns) + rng.rnorm(rows)[:, None]
    return a, rng.rnorm(rows), 0.5 + 2 * rng.runif(columns), rng.rnorm(columns)


def assert_optimal(a, z, factors, l1, l2, b):
    pull = (z - a @ b) @ a / factors - l2 * b
    assert np.abs(pull - l1 * np.sign(b))[b != 0].max() < 1e-9
    assert np.abs(pull).max() < l1 + 1e-9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("l1", "l2"), [(0.05, 0), (1, 0), (0.05, 0.3), (0.01, 1e-9), (0, 0.3)])
@pytest.mark.parametrize("shape", [(20, 8), (8, 20)])
def test_a_start_with_every_column_in_reaches_the_optimum(shape, l1, l2, seed):
    a, z, factors, start = problem(*shape, seed)
    assert_optimal(a, z, factors, l1, l2, PenalisedSquares(a, z, factors).solve(l1, l2, start))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("prices", "kept"), [((1, 1), 0), ((1, 1.5), 0), ((1.5, 1), 1)])
def test_of_twin_columns_the_cheaper_is_kept_and_on_a_tie_the_earlier(prices, kept, sign):
    a, z, _, _ = problem(12, 1, 1)
    twins, z, factors = a * [1, sign], z + 3 * a[:, 0], np.array(prices, dtype=float)
    b = PenalisedSquares(twins, z, factors).solve(0.5, 0, np.array([1.0, sign]))
    assert np.flatnonzero(b).tolist() == [kept]
    assert_optimal(twins, z, factors, 0.5, 0, b)


def test_the_objective_that_chooses_between_two_moves():
    a, z, factors, b = problem(6, 4, 2)
    b[1] = 0
    expected = np.sum((z - a @ b) ** 2) / 2 + np.sum(factors * (0.7 * np.abs(b) + 0.15 * b**2))
    active = np.flatnonzero(b)
    assert PenalisedSquares(a, z, factors)._objective(b[active], active, 0.7, 0.3) == pytest.approx(expected)
