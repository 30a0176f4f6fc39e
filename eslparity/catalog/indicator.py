"""Least squares as a classifier."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, equal
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.indicator import INDICATOR
from eslparity.parity import Agreement, Case, Source, Values


def _cases() -> Iterator[Case]:
    yield Case("indicator/two-classes", INDICATOR, Sample(61).for_classes())
    yield Case("indicator/four-classes", INDICATOR, Sample(62, (15, 10, 20, 12), 3).for_classes())


def _from_class_means(x: Any, g: Any, new: Any) -> Values:
    """The score of class k is p_k (1 + (x - m)' T^-1 (m_k - m)), T being the total covariance."""
    levels, counts = np.unique(g, return_counts=True)
    offsets = np.array([x[g == level].mean(axis=0) for level in levels]) - x.mean(axis=0)
    slopes = np.linalg.inv(np.cov(x.T, bias=True)) @ offsets.T
    scores = counts / len(x) * (1 + (new - x.mean(axis=0)) @ slopes)
    return {"scores": scores, "labels": levels[scores.argmax(axis=1)]}


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(Case("indicator/class-means", INDICATOR, Sample(63, (9, 14, 7)).for_classes()), _from_class_means)


_SHARED = Invariances(INDICATOR, samples(), Sample.for_classes, ("scores", "labels"))


def _sum_to_one(source: Source, sample: Sample) -> Agreement:
    sums = np.sum(ask(source, _SHARED.case(sample)).values["scores"], axis=1)
    return equal({"sums": sums}, {"sums": np.ones(len(sums))})


ENTRY = Entry(
    "indicator",
    _cases,
    _closed_forms,
    (_SHARED.law("sum-to-one", _sum_to_one), _SHARED.label_names(), _SHARED.affine()),
)
