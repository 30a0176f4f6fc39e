"""The claims of the two notes, each with the computation that decides it.

The notes are a study note on chapter 2 of The Elements of Statistical Learning, and a note on the University
of Arizona course MATH 574M. The statements here are paraphrases.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eslparity import models, theory
from eslparity.catalog.course import course_data, course_model, error_table
from eslparity.catalog.mixture import SEED
from eslparity.catalog.samples import Sample
from eslparity.errors import FitWarning
from eslparity.parity import Case, Method, Source, Values, tolerance
from eslparity.rng import RStream
from eslparity.sources.native import Native

Evidence = tuple[bool, str]
"""Whether the claim holds, and the figures that show it."""


@dataclass(frozen=True)
class Claim:
    id: str
    subject: str
    statement: str
    decide: Callable[[Source], Evidence]
    """Given R as a source."""
    correction: str | None = None
    """What holds instead, for a claim that the catalog expects to be refuted."""


CLAIMS: list[Claim] = []


def _claim(
    name: str, subject: str, statement: str, correction: str | None = None
) -> Callable[[Callable[[Source], Evidence]], None]:
    return lambda decide: CLAIMS.append(Claim(f"claim/{name}", subject, statement, decide, correction))


def _mixture_sample() -> tuple[theory.Mixture, np.ndarray, np.ndarray]:
    rng = RStream(SEED)
    mixture = theory.Mixture.draw(rng)
    return mixture, *mixture.sample(100, rng)


@_claim(
    "label-swap",
    "lm",
    "Swapping the 0/1 labels moves the least-squares boundary.",
    "The fit f becomes 1 - f, so the line f = 1/2 stays where it is.",
)
def _(r: Source) -> Evidence:
    x, red = course_data()[0]
    (a, b), (c, d) = lines = [models.lm(x, y).boundary().line for y in (red, 1 - red)]
    moves = not np.allclose(lines[0], lines[1])
    return moves, f"red = 1 gives x2 = {a:.6f} + {b:.6f} x1, and green = 1 gives x2 = {c:.6f} + {d:.6f} x1."


@_claim(
    "median-proportional",
    "nearest-distance",
    "The median distance to the nearest point is proportional to the dimension p.",
    "It increases with p and stays below 1.",
)
def _(r: Source) -> Evidence:
    p = np.array([10, 20, 1000])
    medians = theory.nearest_distance_median(500, p)
    shown = ", ".join(f"{median:.3f}" for median in medians)
    return np.allclose(medians / p, medians[0] / p[0]), f"for 500 points and p = 10, 20, 1000 it is {shown}."


@_claim(
    "lda-parameters",
    "lda",
    "The number of LDA's parameters grows exponentially with p.",
    "It grows quadratically: 2p + p(p + 1)/2 + 1 for two classes.",
)
def _(r: Source) -> Evidence:
    fits = [models.lda(sample.x, sample.g) for sample in (Sample(1, (40, 40), p) for p in (10, 20, 30, 40))]
    counts = np.array([fit.means.size + len(np.triu_indices(len(fit.names))[0]) + len(fit.prior) - 1 for fit in fits])
    growth = counts[1:] / counts[:-1]
    steps = np.diff(counts, 2).tolist()
    evidence = f"for p = 10, 20, 30, 40 a fit has {counts.tolist()} parameters, whose second differences are {steps}."
    return bool(growth[-1] >= growth[0]), evidence


@_claim(
    "shrunken-mean",
    "independence",
    "The shrunken mean is (1 - r) + mean.",
    "The product max(1 - r, 0) * mean is the reading that shrinks and that leaves the mean alone at r = 0."
    " The paper itself was not available to confirm it.",
)
def _(r: Source) -> Evidence:
    x, red = course_data()[0]
    mean, unshrunk = x[red == 0, 0].mean(), models.independence_rule(x, red, shrinkage=0).means[0, 0]
    return bool(np.isclose(1 + mean, unshrunk)), f"at r = 0 it turns the mean {unshrunk:.3f} into {1 + mean:.3f}."


@_claim(
    "test-error-denominator",
    "bayes",
    "The test error is the number of test mistakes over the size of the training set.",
    "It is over the size of the test set, as the note's own code has it.",
)
def _(r: Source) -> Evidence:
    (train, _), (test, red) = course_data()
    wrong = int(np.sum(course_model().predict(test) != red))
    rate = wrong / len(train)
    return rate <= 1, f"the Bayes rule's {wrong} test mistakes over {len(train)} rows would be a rate of {rate:.3f}."


def _training_predictions(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> Values:
    return {"predicted": models.glm(x, y, "binomial").fitted}


def matrix_predict_case() -> Case:
    """The frame holds other rows than the training ones, and as many, so that R does not even warn."""
    sample = Sample(131)
    inputs = {"x": sample.x, "y": sample.codes, "new": sample.x[::-1] + 1}
    return Case("course/matrix-predict", Method("matrix_predict", "glm", _training_predictions), inputs)


@_claim(
    "predict-scores-frame",
    "glm",
    "After glm(y ~ matrix), predict(fit, frame) scores the frame.",
    "R ignores the frame and scores the training rows. The note is right only because its frame holds those.",
)
def _(r: Source) -> Evidence:
    case = matrix_predict_case()
    fit = models.glm(case.inputs["x"], case.inputs["y"], "binomial")
    given, right = r.answer(case).values["predicted"], fit.predict(case.inputs["new"], type="response")
    evidence = f"R gives {given[0]:.4f} for a row whose probability is {right[0]:.4f}"
    return np.allclose(given, right), f"{evidence}; the first training row's is {fit.fitted[0]:.4f}."


@_claim(
    "knn-nearest-to-mean",
    "knn",
    "k-NN may return the label nearest to the mean of the neighbours' labels.",
    "That equals the vote only for two classes.",
)
def _(r: Source) -> Evidence:
    x, labels = np.arange(5.0), np.array([0, 0, 2, 2, 2])
    mean, vote = models.knn_mean(x, [2.0], labels, 5)[0], models.knn(x, [2.0], labels, 5).labels[0]
    return round(
        mean
    ) == vote, f"neighbours 0, 0, 2, 2, 2 have the mean {mean:g}, nearest to {round(mean)}, and vote {vote}."


@_claim("error-table", "bayes", "The errors of the Bayes rule, LM2, LDA and logistic regression are as tabled.")
def _(r: Source) -> Evidence:
    rows = [row for row in error_table(Native(), r) if row.rule != "lm1"]
    return all(row.is_as_published for row in rows), "; ".join(f"{row.title}: {row.python}" for row in rows)


@_claim("bayes-boundary", "bayes", "The Bayes boundary is x1 = x2, and costs shift it by their log ratio.")
def _(r: Source) -> Evidence:
    lines = [course_model().boundary(loss).line for loss in (None, [[0, 2], [1, 0]])]
    return np.allclose(lines, [(0, 1), (np.log(2), 1)]), f"the lines (a, b) are {np.round(lines, 6).tolist()}."


@_claim("lda-is-least-squares", "lda", "With classes of equal size, LDA and least squares draw the same line.")
def _(r: Source) -> Evidence:
    lines = [model(*course_data()[0]).boundary().line for model in (models.lda, models.lm)]
    return np.allclose(lines[0], lines[1]), f"the lines (a, b) are {np.round(lines, 6).tolist()}."


@_claim("median-formula", "nearest-distance", "For 500 points in 10 dimensions the median is about 0.52.")
def _(r: Source) -> Evidence:
    median = theory.nearest_distance_median(500, 10)
    return bool(round(median, 2) == 0.52), f"it is {median:.6f}."


@_claim("singular-covariance", "independence", "With p > n LDA's covariance is singular, and its diagonal is not.")
def _(r: Source) -> Evidence:
    sample = Sample(2, (5, 5), 30)
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        rank = models.lda(sample.x, sample.g)._sphering.shape[1]
    least = models.independence_rule(sample.x, sample.g).variances.min()
    return bool(rank < 30 and least > 0), f"10 rows by 30 features give rank {rank}, and variances from {least:.3f}."


@_claim("one-nn-memorises", "knn", "1-NN makes no error on its own training data.")
def _(r: Source) -> Evidence:
    _, x, g = _mixture_sample()
    one, fifteen = (float(np.mean(models.knn(x, x, g, k).labels != g)) for k in (1, 15))
    return one == 0, f"on the mixture the training errors of 1-NN and 15-NN are {one} and {fifteen}."


@_claim("stable-and-flexible", "bias-variance", "Least squares has less variance than k-NN, and more bias.")
def _(r: Source) -> Evidence:
    mixture, x, _ = _mixture_sample()
    linear, near = (theory.bias_variance(x, x, lambda at: mixture.posterior(at)[:, 1], 0.4, k) for k in (None, 5))
    variances = [round(float(each.variance.mean()), 4) for each in (linear, near)]
    biases = [round(float(np.mean(each.bias**2)), 4) for each in (linear, near)]
    evidence = f"least squares and 5-NN have the variances {variances} and the squared biases {biases}."
    return variances[0] < variances[1] and biases[0] > biases[1], evidence


@_claim("minimisers", "decision", "The mean minimises squared loss, and the median absolute loss.")
def _(r: Source) -> Evidence:
    y, grid = np.array([1.0, 2, 3, 4, 15]), np.arange(0, 16, 0.25)
    found = [float(grid[np.sum(np.abs(grid[:, None] - y) ** power, axis=1).argmin()]) for power in (2, 1)]
    claimed = [theory.best_constant(y, "squared"), theory.best_constant(y, "absolute")]
    return found == claimed, f"for 1, 2, 3, 4, 15 a search finds {found}, and the mean and median are {claimed}."


@_claim("bayes-classifier", "decision", "Under 0-1 loss the best class is the most probable one.")
def _(r: Source) -> Evidence:
    posterior = [0.2, 0.45, 0.35]
    losses = theory.expected_loss(posterior)[0].round(6).tolist()
    return theory.bayes_decision(posterior)[0] == np.argmax(posterior), f"{posterior} has the expected losses {losses}."


@_claim("population-least-squares", "bayes", "The best linear predictor is E[XX']^-1 E[XY].")
def _(r: Source) -> Evidence:
    fit, limit = models.lm(*course_model().sample(20_000, RStream(1))), course_model().population_least_squares()
    gap = float(np.max(np.abs(fit.coef - limit) / fit.se))
    return gap < tolerance.STANDARD_ERRORS, f"a fit to 40,000 rows is within {gap:.1f} standard errors of it."
