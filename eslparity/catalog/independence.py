"""The Independence Rule, its risk and its bound."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy import special

from eslparity import theory
from eslparity.catalog import textbook
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import Law, ask, true_that
from eslparity.catalog.samples import Sample, mixing, normals, samples, seeds
from eslparity.methods.independence import INDEPENDENCE
from eslparity.parity import Agreement, Case, Method, Source, Values, tolerance
from eslparity.rng import RStream


def _risks(difference: Any, covariance: Any) -> Values:
    model = theory.GaussianModel([np.zeros(len(difference)), difference], covariance)
    risk = model.risk(model.independence_boundary())
    return {"bayes_risk": model.bayes_risk(), "risk": risk, "bound": model.independence_bound()}


RISK = Method("independence_risk", "independence", _risks)


def _cases() -> Iterator[Case]:
    plain = Sample(71, (18, 9, 13), 4).for_classes()
    yield Case("independence/three-classes", INDEPENDENCE, plain)
    yield Case("independence/wide", INDEPENDENCE, Sample(72, (6, 5), 40).for_classes())
    shrunken = plain | {"shrinkage": [0.0, 0.3, 1.0, 2.0], "prior": [0.2, 0.5, 0.3]}
    yield Case("independence/shrunken", INDEPENDENCE, shrunken)
    yield Case("independence/risk", RISK, {"difference": [1.0, 0.7], "covariance": np.array([[2, -0.9], [-0.9, 1]])})


def _closed_forms() -> Iterator[ClosedForm]:
    case = Case("independence/definition", INDEPENDENCE, Sample(73, (9, 14, 7), 5).for_classes())
    yield ClosedForm(case, partial(textbook.gaussian_posterior, textbook.diagonal))
    # The rule looks at x1 alone, 0.6 from each mean; the Mahalanobis distance is 2, and K is 9.
    worst = Case("independence/bound-attained", RISK, {"difference": [1.2, 0], "covariance": [[1, 0.8], [0.8, 1]]})
    attained = {"risk": special.ndtr(-0.6), "bound": special.ndtr(-0.6), "bayes_risk": special.ndtr(-1.0)}
    yield ClosedForm(worst, lambda **_: attained)


def _within_bound(source: Source, example: tuple[int, int]) -> Agreement:
    rng, p = RStream(example[0]), example[1]
    root = mixing(rng, p, 5)
    inputs = {"difference": root @ normals(rng, p), "covariance": root @ root.T}
    risks = ask(source, Case("independence/generated", RISK, inputs)).values
    steps = np.diff([risks["bayes_risk"], risks["risk"], risks["bound"], 0.5])
    return true_that(bayes_then_rule_then_bound=steps >= -tolerance.ROUNDING)


_SHARED = Invariances(INDEPENDENCE, samples(), Sample.for_classes, ("posterior", "labels"))
ENTRY = Entry(
    "independence",
    _cases,
    _closed_forms,
    (
        _SHARED.label_names(),
        _SHARED.units(),
        _SHARED.row_order(),
        Law("independence/within-bound", st.tuples(seeds, st.integers(1, 8)), _within_bound),
    ),
)
