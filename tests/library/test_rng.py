"""The stream against R's, bit for bit, over runs long enough to reach every branch."""

import math

import numpy as np
import pytest
from scipy import special
from scipy.stats import binom

import eslparity as ep
from eslparity.rng.binomial import _Envelope, _stirling_remainder
from eslparity.rng.normal import normal_quantile

# A long run is compared through its sums, its last values and the next uniform.
DIGEST = "c(sum(drawn), sum(drawn * seq_along(drawn) %% 97), tail(drawn, 3), runif(1))"


def digest(drawn, rng):
    return [drawn.sum(), drawn @ (np.arange(1, len(drawn) + 1) % 97), *drawn[-3:], *rng.runif(1)]


@pytest.mark.parametrize(
    ("size", "prob"),
    [
        (1, 0.5),
        (59, 0.5),
        (60, 0.5),
        (100, 0.3),
        (310, 0.9),
        (1000, 0.6),
        (10**5, 0.02),
        ([0, 5, 500, 70], [0.5, 1, 0.2]),
    ],
)
def test_rbinom(r_oracle, size, prob):
    rng = ep.RStream(3)
    expected = r_oracle(f"set.seed(3); drawn <- 1 * rbinom(6000, size, prob); {DIGEST}", size=size, prob=prob)
    assert digest(rng.rbinom(6000, size, prob), rng) == expected.tolist()


@pytest.mark.parametrize("kind", ["rejection", "rounding"])
@pytest.mark.parametrize(
    ("n", "size", "replace"),
    [
        (500, 500, False),
        (3, 70000, True),
        (65536, 300, True),
        (65537, 300, False),
        (10**7, 9, False),
        (10**7 + 1, 9000, False),
    ],
)
def test_sample(r_oracle, kind, n, size, replace):
    rng = ep.RStream(4, kind)
    code = f"set.seed(4, sample.kind = kind); drawn <- 1 * sample(n, size, replace); {DIGEST}"
    expected = r_oracle(
        code + " -> out; RNGkind(sample.kind = 'default'); out", kind=kind.title(), n=n, size=size, replace=replace
    )
    assert digest(rng.sample(n, size, replace), rng) == expected.tolist()


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("n", [7, 200, 201, 250, 333])
@pytest.mark.parametrize("period", [1, 5])
def test_weighted_sample_with_tied_weights(r_oracle, n, period, replace):
    rng, weights = ep.RStream(5), 1 + np.arange(n) % period * 9.0
    code = f"set.seed(5); weights <- 1 + (1:n - 1) %% period * 9; drawn <- 1 * sample(n, n, replace, weights); {DIGEST}"
    assert (
        digest(rng.sample(n, n, replace, weights), rng) == r_oracle(code, n=n, period=period, replace=replace).tolist()
    )


def test_a_binomial_is_accepted_just_where_its_mass_lies_above_the_point():
    """The squeeze and Stirling's series are approximations, so they must not move the line by more than their error."""
    envelope, law = _Envelope(2000.0, 0.3), binom(2000, 0.3)
    for count in range(500, 700, 3):
        ratio = law.pmf(count) / law.pmf(envelope.mode)
        assert envelope._is_under_the_mass(count, ratio * 0.999)
        assert not envelope._is_under_the_mass(count, ratio * 1.001)
    assert _stirling_remainder(3) == pytest.approx(
        math.log(2) - (2.5 * math.log(3) - 3 + math.log(2 * math.pi) / 2), abs=1e-8
    )


def test_normals_across_blocks(r_oracle):
    assert (
        ep.RStream(6).rnorm(40000)[::997].tolist() == r_oracle("set.seed(6); rnorm(40000)[seq(1, 40000, 997)]").tolist()
    )


def test_normal_quantile_in_all_three_ranges(r_oracle):
    p = np.array([1e-17, 1e-13, 1.3e-11, 1.5e-11, 1e-6, 0.074, 0.076, 0.5, 0.924, 0.926, 1 - 1e-12])
    assert normal_quantile(p).tolist() == r_oracle("qnorm(p)", p=p).tolist()


def test_a_million_normals_equal_those_of_live_r(run_r):
    assert np.array_equal(ep.RStream(7).rnorm(10**6), run_r("set.seed(7, sample.kind = 'default'); rnorm(1e6)"))


@pytest.mark.parametrize("kind", ["rejection", "rounding"])
def test_carries_on_from_a_random_seed(kind):
    rng = ep.RStream(8, kind)
    rng.runif(1)
    resumed = ep.RStream.from_random_seed(rng.random_seed)
    assert resumed.sample(1000).tolist() == rng.sample(1000).tolist()
    assert ep.RStream.from_random_seed(ep.RStream(8).random_seed).runif(1) == ep.RStream(8).runif(1)


def test_a_uniform_is_never_zero(r_oracle):
    state = np.array([10403, 1, 1, *[0] * 623])
    expected = r_oracle("assign('.Random.seed', state, globalenv()); runif(1)", state=state)
    assert ep.RStream.from_random_seed(state).runif(1)[0] == expected > 0


def test_samples_from_values_of_any_kind(r_oracle):
    assert ep.RStream(9).sample(list("abcde"), 3).tolist() == r_oracle("set.seed(9); sample(letters[1:5], 3)").tolist()
    assert ep.RStream(9).sample(["only"]).tolist() == ["only"]
    assert ep.RStream(9).sample(1.0).dtype.kind == "i"
    assert ep.RStream(9).sample(2**31 - 1, 1) > 0
    assert ep.RStream(9).sample([0.5]).tolist() == [0.5]
    assert sorted(ep.RStream(9).sample([5.0, 7.0])) == [5, 7]
    assert ep.RStream(9).sample(3, 1, prob=[0, 1, 0]).tolist() == [2]
    assert ep.RStream(9).sample(3, 4, True, [0, 1, 0]).tolist() == [2] * 4


def test_no_draws_leave_the_stream_alone():
    rng = ep.RStream(2**31 - 1)
    drawn = [rng.runif(0), rng.rnorm(0), rng.rbinom(0, 1, 0.5), rng.sample(5, 0), rng.sample([], 0)]
    assert [len(each) for each in drawn] == [0] * 5
    assert rng.rnorm(2, 3, 0).tolist() == rng.runif(2, 3, 3).tolist() == rng.rbinom(2, 3, 1).tolist() == [3, 3]
    assert rng.rbinom(1, 3, 0) == 0
    assert np.array_equal(rng.random_seed, ep.RStream(2**31 - 1).random_seed)


def test_mvrnorm_reads_the_lower_triangle_and_clips_a_tiny_negative_eigenvalue(r_oracle):
    sigma = np.array([[100.0, 77.0], [100.00002, 100.0]])
    expected = r_oracle("set.seed(1); MASS::mvrnorm(3, c(0, 1), sigma)", sigma=sigma)
    np.testing.assert_allclose(ep.RStream(1).mvrnorm(3, [0, 1], sigma), expected, rtol=1e-12)


def test_empirical_mvrnorm_has_the_moments_exactly():
    sigma = np.array([[2.0, 0.5], [0.5, 1.0]])
    drawn = ep.RStream(1).mvrnorm(3, [4, 5], sigma, empirical=True)
    np.testing.assert_allclose([drawn.mean(axis=0), *np.cov(drawn.T)], [[4, 5], *sigma], rtol=1e-12)


@pytest.mark.parametrize("size", [49, 50, 51, 100])
def test_repeats_are_redrawn_only_up_to_half_of_a_large_population(r_oracle, size, monkeypatch):
    monkeypatch.setattr("eslparity.rng.indices.HASH_ABOVE", 99)
    expected = r_oracle("set.seed(1); sample.int(100, size, useHash = size <= 50)", size=size)
    assert ep.RStream(1).sample(100, size).tolist() == expected.tolist()


def test_an_alias_table_with_cells_that_are_exactly_full(r_oracle):
    weights = np.tile([1.0, 2, 3, 2], 64)
    expected = r_oracle("set.seed(1); sample(256, 300, TRUE, weights)", weights=weights)
    assert ep.RStream(1).sample(256, 300, True, weights).tolist() == expected.tolist()


@pytest.mark.parametrize(("n", "p"), [(70, 0.45), (400, 0.3), (3000, 0.05), (10**5, 0.5)])
def test_the_binomial_envelope_accepts_what_lies_under_the_mass(n, p):
    """To within the paper's series, which adds all four of Stirling's remainders where two should be taken away."""
    envelope = _Envelope(n, p)
    reach = int(5 * envelope.variance**0.5)
    counts = envelope.mode + np.arange(-reach, reach + 1)
    ratios, margin = binom.pmf(counts, n, p) / binom.pmf(envelope.mode, n, p), 0.5 / envelope.variance
    for count, ratio in zip(counts.tolist(), ratios.tolist(), strict=True):
        assert envelope._is_under_the_mass(count, ratio * (1 - margin))
        assert not envelope._is_under_the_mass(count, ratio * (1 + margin))


@pytest.mark.parametrize("x", [2, 3, 5, 10])
def test_stirling_s_remainder_errs_by_less_than_its_next_term(x):
    exact = special.gammaln(x) - (x - 0.5) * np.log(x) + x - np.log(2 * np.pi) / 2
    assert 0 < _stirling_remainder(x) - exact < 691 / 360360 / x**11 + 1e-14


def test_counts_and_rows_are_whole_numbers():
    rng = ep.RStream(1)
    assert {rng.rbinom(3, size, chance).dtype.kind for size in (5, 500) for chance in (0.3, 0.8)} == {"i"}


def test_an_alias_table_draws_by_the_old_sampler_too(r_oracle):
    weights = np.arange(300.0) % 7 + 1
    code = """suppressWarnings(set.seed(2, sample.kind = "Rounding"))
        tryCatch(suppressWarnings(sample(300, 9, TRUE, w)), finally = RNGkind(sample.kind = "default"))"""
    ours = ep.RStream(2, "rounding").sample(300, 9, replace=True, prob=weights)
    assert ours.tolist() == r_oracle(code, w=weights).tolist()


@pytest.mark.parametrize("kind", ["rejection", "rounding"])
def test_a_count_loses_its_fraction_as_in_r(run_r, kind):
    rng = ep.RStream(1, kind)
    ours = [rng.sample(263, 263 / 2), rng.sample(5.5), rng.runif(2.9), rng.rnorm(0.5), rng.rbinom(3.5, 9, 0.5)]
    code = """suppressWarnings(set.seed(1, sample.kind = kind))
        drawn <- c(sample(263, 263 / 2), sample(5.5), runif(2.9), rnorm(0.5), rbinom(3.5, 9, 0.5))
        RNGkind(sample.kind = "default")
        drawn"""
    assert np.concatenate(ours).tolist() == run_r(code, kind=kind.title()).tolist()
    assert len(ours[0]) == 131
