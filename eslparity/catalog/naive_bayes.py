"""Naive Bayes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from eslparity.arrays import Floats
from eslparity.catalog import textbook
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.naive_bayes import NAIVE_BAYES
from eslparity.parity import Case, Values


def _with_factor(sample: Sample, count: int) -> dict[str, Any]:
    """The last column becomes a factor, whose first category the first class never has."""
    x, new, rng = sample.x.copy(), sample.new.copy(), sample.extra()
    x[:, -1], new[:, -1] = rng.sample(count, len(x), replace=True), np.arange(len(new)) % count + 1
    x[(sample.codes == 0) & (x[:, -1] == 1), -1] = 2
    return {"x": x, "g": sample.g, "new": new, "categories": np.append(np.zeros(x.shape[1] - 1), count)}


def _cases() -> Iterator[Case]:
    sample = Sample(81, (18, 9, 13), 3)
    yield Case("naive_bayes/numbers", NAIVE_BAYES, sample.for_classes())
    yield Case("naive_bayes/factor", NAIVE_BAYES, _with_factor(sample, 4))
    yield Case("naive_bayes/laplace", NAIVE_BAYES, _with_factor(sample, 4) | {"laplace": 1.5})
    # A feature without spread in one class, and a row so far out that its densities round to 0.
    flat, far = sample.x.copy(), sample.new.copy()
    flat[sample.codes == 1, 0], far[0, 0], far[1, 1] = 0.25, 0.25, 500
    yield Case("naive_bayes/threshold", NAIVE_BAYES, {"x": flat, "g": sample.g, "new": far})


def _variances_alone(centred: list[Floats]) -> list[Floats]:
    return [np.diag(np.diag(covariance)) for covariance in textbook.separate(centred)]


def _by_counting(x: Any, g: Any, new: Any, categories: Any) -> Values:
    """With one factor, the posterior is each class's share of the rows of that category."""
    return {"posterior": np.array([[np.mean(g[x[:, 0] == row[0]] == level) for level in np.unique(g)] for row in new])}


def _closed_forms() -> Iterator[ClosedForm]:
    sample = Sample(82, (9, 14, 7), 4)
    definition = partial(textbook.gaussian_posterior, _variances_alone)
    yield ClosedForm(Case("naive_bayes/definition", NAIVE_BAYES, sample.for_classes()), definition)
    x = (np.argsort(np.argsort(sample.codes, kind="stable")) % 3 + 1.0)[:, None]
    inputs = {"x": x, "g": sample.g, "new": x[:5], "categories": [3]}
    yield ClosedForm(Case("naive_bayes/one-factor", NAIVE_BAYES, inputs), _by_counting)


_SHARED = Invariances(NAIVE_BAYES, samples(), Sample.for_classes, ("posterior", "labels"))

ENTRY = Entry("naive_bayes", _cases, _closed_forms, (_SHARED.label_names(), _SHARED.units(), _SHARED.row_order()))
