"""The Gaussian classifiers and k-NN under other conventions than R's."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import spatial, special, stats

from eslparity import models
from eslparity.arrays import Floats
from eslparity.causes.codes import Cause, Refit, refitted
from eslparity.causes.observed import observable
from eslparity.errors import FitWarning, InputError
from eslparity.models.labels import Labels
from eslparity.parity import Case

_CHANGES = {
    "class-variances": "a variance for each class",
    "ml-covariance": "the maximum-likelihood denominator",
    "equal-priors": "equal priors",
}


def gaussian_refits(case: Case) -> Iterator[Refit]:
    """Single changes come before their combinations."""
    possible = [(False, True) if case.method.name == "independence" else (False,), (False, True), (False, True)]
    for chosen in sorted(product(*possible), key=sum)[1:]:
        codes = tuple(code for code, used in zip(_CHANGES, chosen, strict=True) if used)
        try:
            with warnings.catch_warnings(action="ignore", category=FitWarning):
                posterior = _posterior(case, *chosen)
        except InputError:
            continue
        evidence = f"A refit with {' and '.join(_CHANGES[code] for code in codes)} gives these numbers."
        yield Cause(codes, evidence), observable(case, {"posterior": posterior})


def _posterior(case: Case, by_class: bool, likeliest: bool, equal_priors: bool) -> Floats:
    x, g, new = (case.inputs[name] for name in ("x", "g", "new"))
    labels = Labels.of(g)
    prior = np.full(len(labels.levels), 1 / len(labels.levels)) if equal_priors else labels.counts / len(x)
    if case.method.name != "independence":
        fit = getattr(models, case.method.name)(x, g, prior, method="mle" if likeliest else "moment")
        return np.asarray(fit.predict(new).posterior)
    if by_class:
        classes = [x[labels.codes == k] for k in range(len(prior))]
        density = [stats.norm.logpdf(new, own.mean(axis=0), own.std(axis=0, ddof=1 - likeliest)) for own in classes]
        return np.asarray(special.softmax(np.sum(density, axis=2).T + np.log(prior), axis=1))
    rule = models.independence_rule(x, g, prior)
    return replace(rule, variances=rule.variances * (1 - likeliest * len(prior) / len(x))).predict(new).posterior


def neighbour_refits(case: Case) -> Iterator[Refit]:
    for code, how, options in (
        ("distance-weights", "with votes weighted by 1 / distance", {"weighted": True}),
        ("manhattan-distance", "with Manhattan distance", {"metric": "cityblock"}),
        ("standardised", "on standardised columns", {"unit": case.inputs["x"].std(axis=0)}),
    ):
        yield refitted(code, how), observable(case, {"shares": vote_shares(case, **options)})


@np.errstate(divide="ignore")
def vote_shares(case: Case, metric: str = "euclidean", unit: Floats | float = 1.0, weighted: bool = False) -> Floats:
    """From the definition: sort all distances, and count the first k."""
    distances = spatial.distance.cdist(case.inputs["new"] / unit, case.inputs["x"] / unit, metric)
    nearest = np.argsort(distances, kind="stable")[:, : case.inputs["k"]]
    votes = np.take_along_axis(distances, nearest, axis=1) ** -float(weighted)
    votes = np.where(np.isinf(votes[:, :1]), np.isinf(votes), votes)  # a row at distance 0 takes the whole vote
    labels = Labels.of(case.inputs["g"])
    totals = np.einsum("ij,ijk->ik", votes, np.eye(len(labels.levels))[labels.codes[nearest]])
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))
