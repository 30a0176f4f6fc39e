"""Principal components."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import ask, equal
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.prcomp import PRCOMP
from eslparity.parity import Agreement, Case, Source, Values


def _rows(sample: Sample) -> dict[str, Any]:
    return {"x": sample.x, "new": sample.new}


def _cases() -> Iterator[Case]:
    sample = Sample(151, (12, 10), 4)
    variants: dict[str, Values] = {
        "plain": {},
        "scaled": {"scale": True, "x": sample.x * [1e5, 1, 1e-5, 1], "new": sample.new * [1e5, 1, 1e-5, 1]},
        "uncentred": {"center": False, "scale": True},
        "rank": {"rank": 2},
        "wide": _rows(Sample(152, (3, 3), 11)),
        "refused-constant": {"scale": True, "x": sample.x * [1, 0, 1, 1]},
    }
    yield from (Case(f"prcomp/{name}", PRCOMP, {**_rows(sample), **changes}) for name, changes in variants.items())


def _two_standardised(x: Any, new: Any, scale: bool) -> Values:
    """The axes are the sum and the difference, with variances 1 + |r| and 1 - |r|."""
    r = np.corrcoef(x.T)[0, 1]
    rotation = np.array([[1, 1], [np.sign(r), -np.sign(r)]]) / np.sqrt(2)
    scores = (new - x.mean(axis=0)) / x.std(axis=0, ddof=1) @ rotation
    return {"sdev": np.sqrt([1 + abs(r), 1 - abs(r)]), "rotation": rotation, "new_scores": scores}


def _from_the_covariance(x: Any, new: Any) -> Values:
    variances, axes = np.linalg.eigh(np.cov(x.T))
    return {"sdev": np.sqrt(variances[::-1]), "rotation": axes[:, ::-1]}


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(Case("prcomp/two-columns", PRCOMP, _rows(Sample(153)) | {"scale": True}), _two_standardised)
    yield ClosedForm(Case("prcomp/eigenvectors", PRCOMP, _rows(Sample(154, features=4))), _from_the_covariance)


_SHARED = Invariances(PRCOMP, samples(), _rows, ("explained",))


def _decomposes(source: Source, sample: Sample) -> Agreement:
    """The axes are orthonormal, the scores are uncorrelated, and together they give back the rows."""
    values = ask(source, _SHARED.case(sample)).values
    axes, scores = np.asarray(values["rotation"]), np.asarray(values["scores"])
    return equal(
        {"axes": axes.T @ axes, "covariance": scores.T @ scores / (len(scores) - 1), "rows": scores @ axes.T},
        {
            "axes": np.eye(sample.features),
            "covariance": np.diag(np.sort(values["sdev"])[::-1] ** 2),
            "rows": sample.x - sample.x.mean(axis=0),
        },
    )


ENTRY = Entry(
    "prcomp", _cases, _closed_forms, (_SHARED.law("decomposes", _decomposes), _SHARED.rotation(), _SHARED.row_order())
)
