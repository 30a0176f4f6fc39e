"""Closed forms: what is true of a model, as opposed to what is estimated from data."""

from eslparity.theory.ball import (
    ball_density,
    nearest_distance_cdf,
    nearest_distance_median,
    nearest_distance_quantile,
    radius_cdf,
    sample_ball,
)
from eslparity.theory.decision import bayes_decision, best_constant, expected_loss, one_nn_risk_bounds
from eslparity.theory.decomposition import bias_variance
from eslparity.theory.experiment import dimension_experiment
from eslparity.theory.gaussian import GaussianModel
from eslparity.theory.mixture import Mixture

__all__ = [
    "GaussianModel",
    "Mixture",
    "ball_density",
    "bayes_decision",
    "best_constant",
    "bias_variance",
    "dimension_experiment",
    "expected_loss",
    "nearest_distance_cdf",
    "nearest_distance_median",
    "nearest_distance_quantile",
    "one_nn_risk_bounds",
    "radius_cdf",
    "sample_ball",
]
