"""Naive Bayes, the multinomial, the negative binomial and resampling."""

import dataclasses

import numpy as np

from eslparity import models
from eslparity.models import multinomial, negative_binomial, resampling
from eslparity.models.naive_bayes import NaiveBayesFit
from tests.wrong import altering


def over_n(fit):
    tables = {name: table if name in fit.categories else table * [1, 0.98] for name, table in fit.tables.items()}
    return dataclasses.replace(fit, tables=tables)


def with_equal_priors(fit, *arguments, right=NaiveBayesFit.predict, **options):
    return right(dataclasses.replace(fit, prior=np.ones(len(fit.prior))), *arguments, **options)


def by_moments(y, mu, weights):
    return weights.sum() / (weights @ (y / mu - 1) ** 2)


def on_all_rows(fit, is_out):
    return fit.fitted


def resample_by_resample(data, statistic, R, rng):
    rows = rng.sample(len(data), len(data) * int(R), replace=True).reshape(int(R), -1) - 1
    t = np.array([np.ravel(statistic(data, each)) for each in rows])
    return resampling.Bootstrap(np.ravel(statistic(data, np.arange(len(data)))), t)


NARROW = altering(models, "naive_bayes", over_n)
SHRUNK = altering(multinomial, "_maximise", lambda found: (0.999 * found[0], found[1]))
BY_MOMENTS = (negative_binomial, "_best_theta", by_moments)
UNADJUSTED = altering(resampling, "_by_leverages", lambda delta: delta[[0, 0]])
NOT_LEFT_OUT = (resampling, "_predicted_without", on_all_rows)
BY_ROW = (models, "boot", resample_by_resample)
OF_THE_MEAN = (resampling.Bootstrap, "se", property(lambda result: result.t.std(axis=0) / np.sqrt(len(result.t))))

WRONG = {
    "standard deviations too small": ("naive_bayes", "r analytic", NARROW),
    "a slightly penalised multinomial": ("multinom", "r analytic property", SHRUNK),
    "theta by moments": ("glm_nb", "r analytic", BY_MOMENTS),
    "no adjustment": ("cv_glm", "r analytic property", UNADJUSTED),
    "folds that are not left out": ("cv_glm", "r", NOT_LEFT_OUT),
    "one resample after another": ("boot", "r", BY_ROW),
    "the error of the replicates' mean": ("boot", "r analytic", OF_THE_MEAN),
}

SCRIPT = """
library(MASS); set.seed(1)
bayes <- e1071::naiveBayes(Sex ~ Days + Age + Eth, quine)
predict(bayes, quine, type = "raw")
logit <- nnet::multinom(Sat ~ Infl + Type, housing, Freq, trace = FALSE)
predict(logit, housing, type = "probs")
counts <- glm.nb(Days ~ Sex + Age, quine)
predict(counts, quine, type = "response")
boot::cv.glm(cars, glm(dist ~ poly(speed, 2), data = cars))
boot::cv.glm(cars, glm(dist ~ splines::ns(speed, 3), data = cars), K = 5)
boot::boot(cars, function(data, rows) cor(data[rows, ])[2], 50)
"""

FAULTS = {
    "standard deviations too small": ({"naiveBayes", "predict.naiveBayes"}, NARROW),
    "priors left out": ({"predict.naiveBayes"}, (NaiveBayesFit, "predict", with_equal_priors)),
    "a slightly penalised multinomial": ({"multinom", "predict.multinom"}, SHRUNK),
    "theta by moments": ({"glm.nb", "predict.glm"}, BY_MOMENTS),
    "no adjustment": ({"cv.glm"}, UNADJUSTED),
    "folds that are not left out": ({"cv.glm"}, NOT_LEFT_OUT),
    "one resample after another": ({"boot"}, BY_ROW),
    "the error of the replicates' mean": ({"boot"}, OF_THE_MEAN),
}
