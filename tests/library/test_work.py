"""How much work a fit does, counted and not timed. A bound is about a fifth above what the method needs."""

from collections import Counter

import numpy as np
import pytest

import eslparity as ep
from eslparity.models import active_set, compressed, irls, multinomial, penalised, search, subset_search
from tests.library.test_active_set import problem
from tests.library.test_classifiers import peak_bytes
from tests.library.test_selection import sample

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def calls(monkeypatch):
    """`calls(owner, "name", ...)` gives a counter of the calls from then on."""
    counts = Counter()

    def counted(name, function):
        def wrapped(*arguments, **options):
            counts[name] += 1
            return function(*arguments, **options)

        return wrapped

    def watch(owner, *names):
        for name in names:
            monkeypatch.setattr(owner, name, counted(name, getattr(owner, name)))
        return counts

    return watch


@pytest.mark.parametrize(
    ("shape", "l1", "l2", "is_cold", "most"),
    [
        ((200, 60), 1.0, 0, True, 45),
        ((200, 60), 8.0, 0, False, 45),
        ((40, 300), 0.5, 0, True, 280),
        ((40, 300), 2.0, 3.0, True, 80),
        ((40, 300), 2.0, 3.0, False, 170),
        ((40, 300), 0, 0.5, True, 4),
    ],
)
def test_systems_solved_for_one_lambda(calls, shape, l1, l2, is_cold, most):
    counts = calls(active_set.PenalisedSquares, "_step")
    for seed in range(4):
        a, z, factors, start = problem(*shape, seed)
        units = 10 ** np.linspace(-2, 2, shape[1])
        solver = active_set.PenalisedSquares(a * units, z, factors * units)
        solver.solve(l1, l2, start / units * (not is_cold))
    assert 0 < counts["_step"] <= most


def test_a_well_conditioned_path_takes_one_cholesky_solve_a_step(calls):
    calls(active_set, "triangular_factor")
    calls(active_set.lapack, "dpotrs")
    counts = calls(active_set.PenalisedSquares, "_step")
    ep.glmnet(*sample(200, 8))
    assert (counts["triangular_factor"], counts["dpotrs"]) == (0, counts["_step"])


def test_each_lambda_of_a_binomial_path_starts_from_the_last(calls):
    calls(penalised.BinomialObjective, "_quadratic_minimum")
    counts = calls(active_set.PenalisedSquares, "_step")
    x, y = sample(150, 25)
    ep.glmnet(
        x, y + 3 * np.sin(np.arange(150)) > 0, 1.0, "binomial", nlambda=30, penalty_factor=np.arange(25) % 3 + 0.2
    )
    assert counts["_quadratic_minimum"] <= 125
    assert counts["_step"] <= 145


@pytest.mark.parametrize(("mean", "most"), [(2, 140), (1e6, 130)])
def test_a_negative_binomial_fit_stops_once_it_is_at_rest(calls, mean, most):
    counts, rng = calls(irls.Irls, "solve"), ep.RStream(2)
    for _ in range(4):
        x = rng.rnorm(120).reshape(60, 2)
        ep.glm_nb(x, np.floor(-np.log(rng.runif(60)) * mean * np.exp(x[:, 0])))
    assert counts["solve"] <= most


def test_newton_s_method_needs_few_steps_for_a_multinomial(calls):
    counts = calls(multinomial, "_information", "_deviance")
    x, y = sample(200, 3)
    ep.multinom(x, np.digitize(y, [-1, 0, 1]))
    assert counts["_information"] <= 9
    assert counts["_deviance"] <= 9


def test_the_bounds_prune_most_subsets(calls, monkeypatch):
    monkeypatch.setattr(subset_search, "_BATCH_CELLS", 0)
    counts = calls(subset_search._Nodes, "split")
    x, y = sample(60, 14)
    ep.regsubsets(np.cumsum(x, axis=1), y, None)
    assert counts["split"] <= 144


@pytest.mark.parametrize(("features", "used"), [(8, "_by_tree"), (9, "_by_products")])
def test_a_search_offers_few_rows_beyond_the_neighbours_however_far_off_the_data_lies(calls, features, used):
    counts = calls(search, "_by_tree", "_by_products")
    train, test = (sample(rows, features, rows)[0] + 1e6 * np.arange(features) for rows in (500, 40))
    assert sum(len(rows) for _, rows in search.candidates(train, test, 3, 1.0001)) <= 3 * 40 + 4
    assert counts == {used: 1}


@pytest.mark.parametrize("fit", [ep.glmnet, lambda x, y: ep.prcomp(x), lambda x, y: ep.pcr(x, y, 3)])
def test_wide_data_gets_no_square_matrix_of_its_columns(fit):
    x, y = sample(12, 1500)
    assert peak_bytes(lambda: fit(x, y)) < 1500**2 * 8 / 4


def test_resamples_are_held_in_as_few_bytes_as_their_rows_need():
    assert peak_bytes(lambda: ep.boot(range(250), lambda _, rows: rows[0], 24_000, ep.RStream(1))) < 27e6


def test_tall_folds_are_read_once_and_joined_into_a_small_factor(calls):
    counts, (x, y) = calls(compressed, "triangular_factor"), sample(300, 4)
    parts = compressed.Compressed.in_folds(x, y, None, np.split(np.arange(300), 5))
    assert counts["triangular_factor"] == 5
    assert compressed.Compressed.joined(parts).rows.shape == (6, 6)
