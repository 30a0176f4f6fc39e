"""The classifiers beyond the catalog's cases."""

import contextlib
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity.catalog.samples import Sample
from eslparity.models.labels import Labels
from eslparity.models.ties import pick_best
from eslparity.testing import assert_parity

THREE, TWO = Sample(2, (8, 6, 7)), Sample(2, (9, 6))


def test_levels_are_in_the_order_of_an_english_locale():
    ordered = [
        " x",
        "_x",
        "-x",
        "1",
        "10",
        "9",
        "a",
        "A",
        "a b",
        "a-c",
        "ab",
        "b",
        "B",
        "e",
        "é",
        "É",
        "ea",
        "éb",
        "ec",
        "f",
        "Z",
    ]
    labels = Labels.of(ordered[::-1])
    assert labels.levels.tolist() == ordered
    assert labels.levels[labels.codes].tolist() == ordered[::-1]
    assert Labels.of([[10], [9]]).levels.tolist() == [9, 10]


def test_a_categorical_keeps_its_order_and_loses_empty_levels_with_their_priors():
    g = pd.Series(pd.Categorical(TWO.g, ["b", "unused", "a"]))
    with pytest.warns(ep.FitWarning, match=r"^groups \['unused'\] are empty and left out$"):
        fit = ep.lda(TWO.x, g, [0.3, 0, 0.7])
    assert (fit.levels.tolist(), fit.prior.tolist(), fit.counts.tolist()) == (["b", "a"], [0.3, 0.7], [6, 9])
    np.testing.assert_allclose(fit.predict().posterior[:, ::-1], ep.lda(TWO.x, TWO.g, [0.7, 0.3]).predict().posterior)


@pytest.mark.parametrize("model", [ep.lda, ep.qda, ep.independence_rule])
def test_priors_given_to_predict(model):
    prior = [0.1, 0.2, 0.7]
    late, early = (
        model(THREE.x, THREE.g).predict(THREE.new, prior=prior),
        model(THREE.x, THREE.g, prior).predict(THREE.new),
    )
    np.testing.assert_allclose(late.posterior, early.posterior)
    assert late.levels.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("model", [ep.lda, ep.independence_rule])
def test_the_boundary_gives_the_log_odds(model):
    fit = model(TWO.x, TWO.g)
    boundary, posterior = fit.boundary(), fit.predict(TWO.new).posterior
    np.testing.assert_allclose(boundary.intercept + TWO.new @ boundary.slope, np.log(posterior[:, 1] / posterior[:, 0]))


def test_least_squares_on_two_classes_is_the_cut_at_one_half():
    fit, line = ep.least_squares_classifier(TWO.x, TWO.g), ep.lm(TWO.x, TWO.codes)
    assert (fit.predict().labels == "b").tolist() == (line.fitted > 0.5).tolist()
    assert fit.boundary().line == pytest.approx(line.boundary().line)
    assert fit.regression.responses == ("a", "b")


def test_the_last_class_scores_positive_on_every_direction():
    for sample in (Sample(seed, (8, 6, 7)) for seed in range(8)):
        assert (ep.lda(sample.x, sample.g).predict().scores[sample.g == "c"].mean(axis=0) > 0).all()


def test_lda_points_to_the_independence_rule_when_features_outnumber_rows():
    wide = Sample(3, (3, 3), 10)
    with pytest.warns(ep.FitWarning, match="^variables are collinear; .* consider eslparity.independence_rule$"):
        fit = ep.lda(wide.x, wide.g)
    assert fit.leave_one_out().labels.tolist() == [None] * 6
    with pytest.warns(ep.FitWarning, match="^variables are collinear$"):
        ep.lda(np.c_[TWO.x, TWO.x], TWO.g)


@pytest.mark.parametrize("model", [ep.lda, ep.qda, ep.independence_rule])
def test_ties_go_to_the_first_level_or_to_the_stream(model):
    fit = model([-3, -1, 1, 3], list("aabb"))
    assert set(fit.predict(np.zeros(30)).labels) == {"a"}
    assert set(fit.predict(np.zeros(30), rng=ep.RStream(1)).labels) == {"a", "b"}


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_leave_one_out_draws_from_the_stream_as_r_does(r_oracle, name):
    x, rng = THREE.x + 30 * THREE.codes[:, None], ep.RStream(1)
    labels = getattr(ep, name)(x, THREE.g).leave_one_out(rng=rng).labels
    code = "set.seed(1); c(as.character(getExportedValue('MASS', name)(x, g, CV = TRUE)$class), runif(1))"
    *expected, uniform = r_oracle(code, name=name, x=x, g=THREE.g)
    assert (labels.tolist(), rng.runif(1)[0]) == (expected, pytest.approx(float(uniform)))


def test_picking_the_best_equals_max_col(r_oracle):
    scores = 50 * (1 + ep.RStream(1).sample([0, 0, 4e-6, 8e-6, 1.4e-5, -0.5], 200, True).reshape(40, 5))
    scores[::2] /= 100
    rng = ep.RStream(2)
    ours = [*pick_best(scores, rng, 1e-5) + 1, *rng.runif(1)]
    assert ours == r_oracle("set.seed(2); c(max.col(scores), runif(1))", scores=scores).tolist()


@pytest.mark.parametrize("columns", [1, 10])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_crowds_of_near_ties_depend_on_row_order_as_in_r(r_oracle, columns, k):
    code = """
        x <- cbind(1 + round(sin(1:150 * 7.3), 1) * 1.2e-4 + (1:150 %% 3 == 0), matrix(0, 150, columns - 1))
        new <- cbind(c(0, 1, 1.5, 3, -1, 0.4), matrix(0, 6, columns - 1))
        set.seed(1)
        vote <- class::knn(x, new, 1:150 %% 4, k, prob = TRUE)
        list(x[, 1], c(as.numeric(as.character(vote)), attr(vote, "prob")))
    """
    first, expected = r_oracle(code, columns=columns, k=k)
    x, new = (np.pad(np.c_[each], [(0, 0), (0, columns - 1)]) for each in (first, [0, 1, 1.5, 3, -1, 0.4]))
    vote = ep.knn(x, new, np.arange(1, 151) % 4, k, rng=ep.RStream(1))
    assert_parity([*vote.labels, *vote.prob], expected)


@pytest.mark.parametrize("columns", [2, 30])
@pytest.mark.parametrize("unit", [1, 1e-30, 1e30])
def test_the_search_is_exact_across_batches_and_far_from_the_origin(columns, unit, monkeypatch):
    monkeypatch.setattr("eslparity.models.search._CELLS", 64)
    monkeypatch.setattr("eslparity.models.search._PAIRS", 64)
    random = np.random.default_rng(1)
    clusters = 1e4 * (np.arange(340) % 2)[:, None] + 1e6
    (x, new), y = np.split((random.normal(size=(340, columns)) + clusters) * unit, [300]), random.normal(size=300)
    distances = np.sum((new[:, None] - x) ** 2, axis=2)
    near = distances <= np.sort(distances)[:, [4]] * (1 + 1e-4)
    np.testing.assert_allclose(ep.knn_mean(x, new, y, 5), near @ y / near.sum(axis=1))


def test_knn_defaults_and_limits():
    assert ep.knn([0, 1, 3], [0.4, 2.5], list("abc")).labels.tolist() == ["a", "c"]
    assert ep.knn_mean([0, 1, 3], [0.4], [5, 6, 7]) == 5
    assert ep.knn([0, 2], [1], ["b", "a"]).labels == "a"
    assert ep.knn(np.zeros((998, 9)), np.zeros(9), np.ones(998), 3).prob == 1
    assert ep.knn(np.arange(1200), [0], np.arange(1200) < 600, 1000).prob == 0.6
    with pytest.warns(ep.FitWarning, match="^k = 3 exceeds number 2 of patterns, so all vote$"):
        assert ep.knn_mean([0, 2], [0], [1, 5], 3) == 3


def test_class_means_and_covariances_over_many_blocks():
    random = np.random.default_rng(1)
    g = random.integers(0, 2, 80000)
    x = random.normal(size=(80000, 2)) * (1 + g[:, None]) + g[:, None]
    fit = ep.qda(x, g)
    np.testing.assert_allclose(fit.means, [x[g == k].mean(axis=0) for k in (0, 1)])
    np.testing.assert_allclose(fit.log_determinants, [np.log(np.linalg.det(np.cov(x[g == k].T))) for k in (0, 1)])


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_is_linear_in_features_and_bounded_in_queries():
    random = np.random.default_rng(1)
    wide, many = random.normal(size=(20, 20000)), random.normal(size=(6000, 12))
    assert peak_bytes(lambda: ep.independence_rule(wide, np.arange(20) % 2).predict(wide)) < 3 * wide.nbytes
    assert peak_bytes(lambda: ep.knn(many, many, np.arange(6000) % 2, 3)) < 6000**2  # an eighth of all distances


@pytest.mark.parametrize("model", [ep.lda, ep.qda, ep.independence_rule])
def test_frames_name_the_features_and_are_matched_by_name(model):
    frame = pd.DataFrame(TWO.x, columns=["u", "v"])
    fit = model(frame, TWO.g)
    assert fit.names == ("u", "v")
    np.testing.assert_allclose(fit.predict(frame[["v", "u"]]).posterior, fit.predict(TWO.x).posterior)


def test_knn_matches_frames_by_name():
    frame = pd.DataFrame(TWO.x, columns=["u", "v"])
    vote = ep.knn(frame, frame[["v", "u"]], TWO.g)
    assert (vote.labels.tolist(), vote.levels.tolist()) == (TWO.g.tolist(), ["a", "b"])


@pytest.mark.parametrize("model", [ep.lda, ep.qda])
def test_a_far_point_does_not_spoil_the_posteriors(model):
    posterior = model(TWO.x, TWO.g).predict([[1, 1], [1e4, -1e4], [-1e4, 1e4]]).posterior
    np.testing.assert_allclose(posterior.sum(axis=1), 1)


def test_a_class_of_one_row_and_an_empty_last_level():
    g = pd.Categorical([*TWO.g[:-1], "c"], ["a", "b", "c", "empty"])
    with pytest.warns(ep.FitWarning, match=r"\['empty'\]"):
        fit = ep.lda(TWO.x, g, [0.4, 0.4, 0.2, 0])
    assert (fit.levels.tolist(), fit.prior.tolist()) == (["a", "b", "c"], [0.4, 0.4, 0.2])
    assert [label is None for label in fit.leave_one_out().labels] == [False] * 14 + [True]


@pytest.mark.parametrize(("sd", "is_refused"), [(0.99e-4, True), (1.01e-4, False)])
def test_the_least_spread_that_lda_takes(sd, is_refused):
    x = np.array([-1, 1, 4, 6]) * sd * np.sqrt(3 / 4)
    with pytest.raises(ep.InputError, match="constant") if is_refused else contextlib.nullcontext():
        assert ep.lda(x, list("aabb")).scaling > 0


@pytest.mark.parametrize("k", [1, 3, 40])
def test_many_features_with_tight_clusters_far_apart(k):
    """Single precision cannot rank these neighbours, so its error bound must keep them all."""
    random = np.random.default_rng(2)
    x = 1e-2 * random.normal(size=(3000, 12)) + 100 * (np.arange(3000) % 2)[:, None]
    new, y = x[:10] + 1e-3, random.normal(size=3000)
    distances = np.sum((new[:, None] - x) ** 2, axis=2)
    near = distances <= np.sort(distances)[:, [k - 1]] * (1 + 1e-4)
    np.testing.assert_allclose(ep.knn_mean(x, new, y, k), near @ y / near.sum(axis=1))


@pytest.mark.parametrize("k", [2, 3])
def test_one_near_tie_more_than_the_shortlist_holds(r_oracle, k):
    x, g = 1 + 1e-6 * np.arange(2 * k), np.arange(2 * k) == 0
    assert ep.knn(x, [0], g, k).prob == r_oracle(
        "attr(class::knn(matrix(x), 0, g, k, prob = TRUE), 'prob')", x=x, g=g, k=k
    )
