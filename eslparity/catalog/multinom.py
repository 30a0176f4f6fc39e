"""Multinomial logistic regression."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity import models
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, same_moments
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.multinom import MULTINOM
from eslparity.parity import Agreement, Case, Source, Values


def _cases() -> Iterator[Case]:
    sample = Sample(91, (30, 22, 26), 3)
    yield Case("multinom/three-classes", MULTINOM, sample.for_classes())
    yield Case("multinom/two-classes", MULTINOM, Sample(92, (25, 20)).for_classes())
    weights = sample.extra().runif(len(sample.x), 0.5, 2).round(3)
    yield Case("multinom/weights", MULTINOM, sample.for_classes() | {"weights": weights, "intercept": False})


def _two_groups(x: Any, g: Any) -> Values:
    """With one 0/1 feature the fit reproduces each group's shares, and a variance is a sum of inverse counts."""
    counts = np.array([[np.sum((g == level) & (x[:, 0] == group)) for group in (0, 1)] for level in np.unique(g)])
    odds, variances = np.log(counts[1:] / counts[0]), 1 / counts[1:] + 1 / counts[0]
    return {"coef": np.diff(odds, prepend=0), "se": np.sqrt(np.cumsum(variances, axis=1))}


def _as_logistic(x: Any, g: Any) -> Values:
    fit = models.glm(x, g, "binomial", epsilon=1e-14)
    return {"coef": np.asarray(fit.coef)[None], "deviance": fit.deviance, "aic": fit.aic}


def _closed_forms() -> Iterator[ClosedForm]:
    x, g = np.repeat([0.0, 1.0], [15, 21])[:, None], np.repeat(list("abcabc"), [7, 5, 3, 4, 6, 11])
    yield ClosedForm(Case("multinom/two-groups", MULTINOM, {"x": x, "g": g}), _two_groups)
    sample = Sample(93, (25, 20), 3)
    yield ClosedForm(Case("multinom/as-logistic", MULTINOM, {"x": sample.x, "g": sample.g}), _as_logistic)


_SHARED = Invariances(MULTINOM, samples(), Sample.for_mixed_classes, ("posterior", "labels"))


def _score_equations(source: Source, sample: Sample) -> Agreement:
    """At the maximum, and with no penalty, X'p = X'y for each class."""
    case = _SHARED.case(sample)
    x, g = case.inputs["x"], case.inputs["g"]
    answer = ask(source, case.changed(new=x), "posterior")
    return same_moments(x, answer.values["posterior"], g[:, None] == np.unique(g), approximate=answer.approximate)


ENTRY = Entry(
    "multinom",
    _cases,
    _closed_forms,
    (_SHARED.law("score-equations", _score_equations), _SHARED.label_names(), _SHARED.affine(), _SHARED.row_order()),
)
