"""Quadratic discriminant analysis."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from eslparity.catalog import textbook
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.discriminant import QDA
from eslparity.parity import Case, Values


def _cases() -> Iterator[Case]:
    sample = Sample(41, (18, 9, 13), 3)
    variants: dict[str, Values] = {
        "three-classes": {"leave_one_out": True},
        "priors": {"prior": [0.6, 0.3, 0.1]},
        "other-priors-to-predict": {"prior_to_predict": [0.1, 0.3, 0.6]},
        "mle": {"method": "mle", "leave_one_out": True},
        "tiny-units": {"x": sample.x * 1e-6, "new": sample.new * 1e-6},
        "small-group-refused": Sample(42, (10, 3), 3).for_classes(),
        "constant-refused": {"x": np.where((sample.codes == 1)[:, None] & [True, False, False], 0.1, sample.x)},
    }
    return (Case(f"qda/{name}", QDA, sample.for_classes() | {"seed": 5, **more}) for name, more in variants.items())


def _closed_forms() -> Iterator[ClosedForm]:
    case = Case("qda/definition", QDA, Sample(43, (9, 14, 12), 3).for_classes() | {"leave_one_out": True})
    two = Case("qda/definition-for-two", QDA, Sample(44, (9, 14), 3).for_classes())
    yield from (ClosedForm(each, partial(textbook.gaussian_posterior, textbook.separate)) for each in (case, two))


_SHARED = Invariances(QDA, samples(), Sample.for_classes, ("posterior", "labels"))
ENTRY = Entry("qda", _cases, _closed_forms, (_SHARED.label_names(), _SHARED.affine(), _SHARED.row_order()))
