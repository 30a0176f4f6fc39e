"""Closed forms against their known values."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import eslparity as ep
from eslparity.catalog.course import TYPED_LINE, course_data, course_model, line_rule


def test_the_course_example_from_its_seeds():
    (x, red), _ = course_data()
    model, logistic = course_model(), ep.glm(x, red, "binomial")
    assert x[0].tolist() == [0.77487008436029026, 0.14615676432168700]
    assert ep.lm(x, red).coef == pytest.approx([0.444916224976243, -0.156761588723609, 0.183872779715223], rel=1e-13)
    assert ep.lda(x, red).scaling[:, 0] == pytest.approx([-0.650249507519611, 0.762707149306138], rel=1e-13)
    assert logistic.coef == pytest.approx([-0.353004159938828, -0.997865028932127, 1.184947835736847], rel=1e-13)
    assert logistic.iterations == 5
    assert model.bayes_risk() == pytest.approx(0.2397500610934767, rel=1e-14)
    rules = [ep.lm(x, red).boundary(), ep.lda(x, red).boundary(), logistic.boundary(), line_rule(*TYPED_LINE)]
    assert [round(model.risk(rule), 7) for rule in rules] == [0.2408333, 0.2408333, 0.2407925, 0.2571184]


def test_the_median_for_any_n():
    assert ep.nearest_distance_median(500, 10) == pytest.approx(0.51779213108105385, rel=1e-15)
    assert ep.nearest_distance_median(1e18, 1) == pytest.approx(6.9314718055994531e-19, rel=1e-15, abs=0)
    assert ep.nearest_distance_median(10**30, 1) == pytest.approx(6.9314718055994531e-31, rel=1e-15, abs=0)
    assert isinstance(ep.nearest_distance_median(1, 1), float)


@pytest.mark.filterwarnings("error")
def test_the_ends_of_the_ball():
    assert ep.nearest_distance_cdf([-1, 0, 1, 2], 5, 3).tolist() == [0, 0, 1, 1]
    assert ep.nearest_distance_quantile([0, 1], 5, 3).tolist() == [0, 1]
    assert ep.ball_density(2, log=True) == pytest.approx(-np.log(np.pi))
    assert np.isfinite([ep.ball_density(435), ep.ball_density(1e6, log=True)]).all()
    assert ep.ball_density(436) == np.inf


def test_a_rule_that_ignores_the_features_errs_on_the_other_class():
    model = ep.GaussianModel([0, 1], 1, [0.3, 0.7])
    assert [model.risk(ep.Boundary(intercept, [0])) for intercept in (0.5, 0, -1)] == [0.3, 0.7, 0.7]


@pytest.mark.filterwarnings("error")
def test_the_bayes_rule_for_three_classes():
    model = ep.GaussianModel([-1, 0, 1], 1, [0.5, 0, 0.5])
    assert model.predict([-0.1, 0.1]).tolist() == [0, 2]
    assert model.predict([0.1], [[0, 1, 9], [1, 0, 1], [9, 1, 0]]) == 1
    assert ep.GaussianModel([-1, 0, 1], 1).sample(2, ep.RStream(1))[1].tolist() == [0, 0, 1, 1, 2, 2]


def test_the_independence_rule_is_bayes_without_correlation():
    model = ep.GaussianModel([[0, 0], [1, 2]], np.diag([1.0, 9.0]), [0.2, 0.8])
    assert model.risk(model.independence_boundary()) == pytest.approx(model.bayes_risk())


def test_constants_and_bounds():
    assert [ep.best_constant([1, 2, 9], loss) for loss in ("squared", "absolute")] == [4, 2]
    assert ep.best_constant([1, 2, 5, 9], "absolute", [1, 0, 0, 1]) == 5
    assert [ep.best_constant([1, 2], "absolute", weights) for weights in ([0.2, 0.1], [0.1, 0.2])] == [1, 2]
    assert ep.bayes_decision([0.5, 0.5]) == 0
    assert [ep.one_nn_risk_bounds(risk) for risk in (0, 0.25, 0.5)] == [(0, 0), (0.25, 0.375), (0.5, 0.5)]


def test_tied_neighbours_lower_the_variance():
    parts = ep.bias_variance([-1, 1, 5], [0, 5], lambda x: x[:, 0] ** 2, 2, k=1)
    assert (parts.noise, parts.bias.tolist(), parts.variance.tolist()) == (4, [1, 0], [2, 4])


@pytest.mark.parametrize("direction", [(1, 0), (1, 0.01), (0, -1), (100, 0)])
def test_the_quadrature_with_a_boundary_at_any_angle(direction):
    gaussian = ep.GaussianModel([(0.013, 0), np.add(direction, (0.013, 0))], np.eye(2) / 5)
    assert ep.Mixture(gaussian.means[:, None]).bayes_risk() == pytest.approx(gaussian.bayes_risk(), abs=1e-9)


def test_lda_nears_guessing_as_features_grow_and_the_shrunken_rule_does_not():
    result = ep.dimension_experiment(ep.RStream(1), dimensions=(2, 300), n=10, repeats=8)
    lda, plain, shrunken = (result.risks[rule].mean(axis=1) for rule in ("lda", "independence", "shrunken"))
    assert (result.rows, result.dimensions.tolist()) == (20, [2, 300])
    assert all((risks >= result.bayes[:, None]).all() for risks in result.risks.values())
    assert lda[0] < 0.22 > shrunken[1]
    assert shrunken[1] < plain[1] < lda[1]
    assert lda[1] > 0.4


def test_the_experiment_is_the_one_that_r_runs(r_oracle):
    code = """
        set.seed(1)
        delta <- 2 / 1:3
        sigma <- toeplitz(0.3^(0:2))
        g <- rep(0:1, each = 5)
        x <- outer(g - 0.5, delta) + matrix(rnorm(30), 10, byrow = TRUE) %*% chol(sigma)
        means <- rowsum(x, g) / 5
        pooled <- crossprod(x - means[g + 1, ]) / 8
        risk <- function(means, covariance) {
          b <- solve(covariance, means[2, ] - means[1, ])
          margins <- (sum(b * delta) / 2 + c(1, -1) * sum(b * colMeans(means))) / sqrt(sum(b * sigma %*% b))
          mean(pnorm(-margins))
        }
        diagonal <- diag(diag(pooled))
        c(risk(means, pooled), risk(means, diagonal), risk(t(t(means) * (1 - (1:3 / 10)^2)), diagonal))
    """
    risks = ep.dimension_experiment(ep.RStream(1), [3], n=5, repeats=1).risks
    np.testing.assert_allclose([each.item() for each in risks.values()], r_oracle(code), rtol=1e-12)


def test_the_posterior_of_three_gaussian_classes():
    means, covariance, x = np.array([[0, 0], [3, 1], [1, -2]]), np.array([[2, 0.5], [0.5, 1]]), [1.0, 0.5]
    densities = np.array([multivariate_normal(mean, covariance).pdf(x) for mean in means])
    np.testing.assert_allclose(ep.GaussianModel(means, covariance).posterior(x)[0], densities / densities.sum())


def test_no_noise_no_variance_and_frames_by_name():
    frame = pd.DataFrame({"u": [0, 1, 2, 4], "v": [1, 0, 3, 3]})
    parts = ep.bias_variance(frame, frame[["v", "u"]], lambda x: x[:, 0] ** 2, 0, k=1)
    assert parts.error.tolist() == [0] * 4


@pytest.mark.filterwarnings("error")
def test_the_defaults_of_the_experiment():
    result = ep.dimension_experiment(ep.RStream(1), [50])
    assert (result.rows, result.risks["lda"].shape) == (40, (1, 20))
