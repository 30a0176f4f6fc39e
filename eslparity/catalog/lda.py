"""Linear discriminant analysis."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, special

from eslparity.catalog import textbook
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import Law, ask, equal
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.discriminant import LDA
from eslparity.parity import Agreement, Case, Source, Values


def _cases() -> Iterator[Case]:
    sample = Sample(31, (18, 9, 13), 3)
    x, new = sample.x, sample.new
    mirrored = np.array([[-3.0], [-1], [1], [3]])
    variants: dict[str, Values] = {
        "three-classes": {"leave_one_out": True},
        "priors": {"prior": [0.6, 0.3, 0.1], "leave_one_out": True},
        "other-priors-to-predict": {"prior_to_predict": [0.1, 0.3, 0.6]},
        "one-direction": {"dimen": 1},
        "mle": {"method": "mle", "leave_one_out": True},
        "collinear": {"x": np.c_[x, x[:, 0] - x[:, 1]], "new": np.c_[new, new[:, 0] - new[:, 1]]},
        "wide": Sample(32, (4, 5), 15).for_classes(),
        "ties": {"x": mirrored, "g": np.array(list("aabb")), "new": np.zeros((12, 1))},
        "constant-refused": {"x": x * [1, 1e-5, 1]},
    }
    return (Case(f"lda/{name}", LDA, sample.for_classes() | {"seed": 5, **more}) for name, more in variants.items())


def _reduced_rank(x: Any, g: Any, new: Any, dimen: int) -> Values:
    """Fisher's directions solve B a = lambda W a. Along them the classes are spherical."""
    _, codes, counts = np.unique(g, return_inverse=True, return_counts=True)
    means = np.array([x[codes == k].mean(axis=0) for k in range(len(counts))])
    within, between = x - means[codes], means[codes] - x.mean(axis=0)
    directions = linalg.eigh(between.T @ between, within.T @ within / (len(x) - len(counts)))[1][:, -dimen:]
    distances = np.sum(((new[:, None] - means) @ directions) ** 2, axis=2)
    return {"posterior": special.softmax(np.log(counts) - distances / 2, axis=1)}


def _closed_forms() -> Iterator[ClosedForm]:
    yield ClosedForm(
        Case("lda/reduced-rank", LDA, Sample(35, (9, 14, 7), 3).for_classes() | {"dimen": 1}), _reduced_rank
    )
    case = Case("lda/definition", LDA, Sample(33, (9, 14, 7), 3).for_classes() | {"leave_one_out": True})
    two = Case("lda/definition-for-two", LDA, Sample(34, (9, 14), 3).for_classes())
    yield from (ClosedForm(each, partial(textbook.gaussian_posterior, textbook.pooled)) for each in (case, two))


_SHARED = Invariances(LDA, samples(), Sample.for_classes, ("posterior", "labels"))


def _parallel_to_least_squares(source: Source, sample: Sample) -> Agreement:
    """LDA's log-odds are a positive multiple of the least-squares slope, with the same boundary at equal counts."""
    columns = np.column_stack([np.ones(len(sample.x)), sample.x])
    coef = np.linalg.lstsq(columns, sample.codes - 0.5)[0]
    centre = sample.x.mean(axis=0)
    probes = np.vstack([centre, centre + np.eye(sample.features) / 4])
    answer = ask(source, _SHARED.case(sample).changed(new=probes), "posterior")
    log_odds = np.diff(np.log(np.asarray(answer.values["posterior"])), axis=1)[:, 0]
    slope = 4 * (log_odds[1:] - log_odds[0])
    own = np.append(log_odds[0] - centre @ slope, slope)
    part = slice(sample.counts[0] != sample.counts[1], None)
    ours, theirs = (each[part] / np.linalg.norm(each[part]) for each in (own, coef))
    return equal({"direction": ours}, {"direction": theirs}, approximate=answer.approximate)


ENTRY = Entry(
    "lda",
    _cases,
    _closed_forms,
    (
        Law("lda/parallel-to-least-squares", samples(2), _parallel_to_least_squares, LDA),
        _SHARED.label_names(),
        _SHARED.affine(),
        _SHARED.row_order(),
        _SHARED.affine_with("one-direction", ("posterior", "labels"), dimen=1),
    ),
    arbitrated=("lda/three-classes", "lda/priors"),
)
