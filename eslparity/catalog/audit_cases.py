"""The cases that `audit` holds against R. Each is demanding in one way, so that a failure points at its cause."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from eslparity.arrays import Floats
from eslparity.catalog import textbook
from eslparity.catalog.samples import Sample, normals
from eslparity.methods.discriminant import LDA, QDA
from eslparity.methods.glm import GLM
from eslparity.methods.independence import INDEPENDENCE
from eslparity.methods.knn import KNN
from eslparity.methods.lm import LM
from eslparity.parity import Case, Method, Values
from eslparity.rng import RStream

METHODS: dict[str, Method] = {
    "lm": LM,
    "logit": GLM,
    "lda": LDA,
    "qda": QDA,
    "knn": KNN,
    "independence": INDEPENDENCE,
}

_NEWTON_STEPS = 12
_SEGMENTS = 8
_PARTS, _ROUNDS = 128, 3
_MARGIN = 3e-4
"""Of a segment. Wide of R's tolerance for ties, and narrow enough to show a wrong denominator."""
_DRAWN = {"seed": 5}
"""R draws among tied labels. The seed makes its recording repeatable; an audit accepts any of them."""


@dataclass(frozen=True)
class Cases:
    default: tuple[Case, ...]
    """The first is the plainest."""
    strict: tuple[Case, ...]
    """Where R's answer is a convention."""


def recorded_cases() -> list[Case]:
    return [case for own in map(cases, METHODS) for case in (*own.default, *own.strict)]


def cases(like: str) -> Cases:
    default, strict = (
        tuple(Case(f"audit/{like}/{name}", METHODS[like], inputs) for name, inputs in group.items())
        for group in _INPUTS.get(like, _gaussian)(like)
    )
    if like == "knn":
        return Cases(tuple(map(without_ties, default)), strict)
    return Cases(default if like == "lm" else tuple(map(with_boundary_rows, default)), strict)


def with_boundary_rows(case: Case) -> Case:
    """Add new rows just either side of the right boundary, where labels alone show that it has moved."""
    return case.changed(new=np.vstack([case.inputs["new"], boundary_rows(case, _by_definition, _MARGIN)]))


def _by_definition(case: Case) -> Any:
    """The class of each new row. Our models have no part in it, or a fault in them would move the cases."""
    x, new = case.inputs["x"], case.inputs["new"]
    if case.method is not GLM:
        covariances = {"lda": textbook.pooled, "qda": textbook.separate}.get(case.method.name, textbook.diagonal)
        return textbook.gaussian_posterior(covariances, x, case.inputs["g"], new)["posterior"].argmax(axis=1)
    y = np.unique(np.asarray(case.inputs["y"]), return_inverse=True)[1]
    design, coef = np.insert(x, 0, 1.0, axis=1), np.zeros(x.shape[1] + 1)
    for _ in range(_NEWTON_STEPS):
        p = special.expit(design @ coef)
        coef += np.linalg.solve(design.T * (p * (1 - p)) @ design, design.T @ (y - p))
    return coef[0] + new @ coef[1:] > 0


def boundary_rows(case: Case, classify: Callable[[Case], Any], margin: float) -> Floats:
    """Two rows on each of some segments between training rows that `classify` puts in different classes."""

    def labels(rows: Floats) -> Any:
        return classify(case.changed(new=rows))

    x = case.inputs["x"]
    own = labels(x)
    crossings = np.flatnonzero(own[:-1] != own[1:])[:_SEGMENTS]
    start, along = x[crossings], x[crossings + 1] - x[crossings]
    share = np.zeros((len(start), 1))
    for depth in range(1, _ROUNDS + 1) if len(start) else ():
        step = 1 / _PARTS**depth
        grid = start[:, None] + (share + step * np.arange(1, _PARTS))[:, :, None] * along[:, None]
        uncrossed = labels(np.vstack(grid)).reshape(len(start), -1) == own[crossings, None]
        share += step * np.cumprod(uncrossed, axis=1).sum(axis=1, keepdims=True)
    return np.vstack([start + (share.round(6) + side) * along for side in (-margin, margin)])


def without_ties(case: Case) -> Case:
    """Keep the new rows whose k-th neighbour is clearly nearer than the next, and whose vote has one winner."""
    x, g, new, k = (case.inputs[name] for name in ("x", "g", "new", "k"))
    distances = np.linalg.norm(new[:, None] - x, axis=2)
    ranked = np.sort(distances)
    votes = np.sort((distances <= ranked[:, [k - 1]]) @ (g[:, None] == np.unique(g)).astype(int))
    return case.changed(new=new[(ranked[:, k] > 1.0005 * ranked[:, k - 1]) & (votes[:, -1] > votes[:, -2])])


_Inputs = tuple[dict[str, Values], dict[str, Values]]


def _mapped(inputs: Values, change: Callable[[Floats], Floats]) -> dict[str, Any]:
    return {**inputs, "x": change(inputs["x"]), "new": change(inputs["new"])}


def _correlated(rows: Floats) -> Floats:
    return np.column_stack([rows[:, :-1], rows[:, 0] + rows[:, -1] / 16])


def _aliased(rows: Floats) -> Floats:
    return np.column_stack([rows, rows[:, 0] + rows[:, 1]])


def _constant(rows: Floats) -> Floats:
    return np.insert(rows, 1, 2.0, axis=1)


def _least_squares(like: str) -> _Inputs:
    plain = Sample(901, features=3).for_regression()
    default: dict[str, Values] = {
        "plain": plain,
        "correlated": _mapped(plain, _correlated),
        "badly-scaled": _mapped(plain, lambda rows: rows * [2048, 1, 2**-10]),
        "far-from-origin": _mapped(plain, lambda rows: np.add(rows, [200, -50, 0])) | {"y": plain["y"] + 1000},
        "small-n": Sample(902, (3, 3), 3).for_regression(),
        "many-features": Sample(903, (30, 30), 12).for_regression(),
        "outlier": plain | {"y": plain["y"] + 80 * (np.arange(35) == 7)},
        "whole-numbers": _mapped(plain, lambda rows: (3 * rows).round()) | {"y": plain["y"].round().astype(int)},
    }
    return default, {"aliased": _mapped(plain, _aliased), "constant-column": _mapped(plain, _constant)}


def _logistic(like: str) -> _Inputs:
    plain = Sample(911, (35, 25), 3).for_logit()
    codes = plain["y"].astype(int)
    default: dict[str, Values] = {
        "plain": plain,
        "unbalanced": Sample(912, (70, 12), 3).for_logit(),
        "correlated": _mapped(plain, _correlated),
        "badly-scaled": _mapped(plain, lambda rows: rows * [32, 1, 2**-4]),
        "small-n": Sample(913, (5, 4), 2).for_logit(),
        "far-rows": plain | {"new": 8 * plain["new"]},
        "signed-labels": plain | {"y": pd.Categorical(2 * codes - 1)},
        "numbered-labels": plain | {"y": pd.Categorical(np.array([10, 2])[codes])},
        "text-labels": plain | {"y": np.array(["no", "yes"])[codes]},
    }
    separated = plain | {"y": 1.0 * (plain["x"][:, 0] > 1)}
    return default, {"aliased": _mapped(plain, _aliased), "separated": separated}


def _classes(sample: Sample, names: Any = range(8)) -> dict[str, Any]:
    return sample.for_classes() | {"g": np.array(names)[sample.codes]}


def _gaussian(like: str) -> _Inputs:
    plain, three = _classes(Sample(921, (24, 16), 3)), Sample(922, (20, 9, 14), 2)
    default: dict[str, Values] = {
        "plain": plain,
        "unbalanced": _classes(Sample(923, (60, 9), 3)),
        "several-classes": _classes(Sample(924, (16, 9, 22, 12), 3)),
        "correlated": _mapped(plain, _correlated),
        "badly-scaled": _mapped(plain, lambda rows: rows * [1024, 1, 2**-4]),
        "small-n": _classes(Sample(925, (6, 5), 3)),
        "far-rows": plain | {"new": 3 * plain["new"]},
        "numbered-labels": _classes(three, [10, -1, 2]),
        "text-labels": _classes(three, ["pear", "apple", "fig"]),
    }
    mirrored = {"x": np.array([[-3.0], [-1], [1], [3]]), "g": np.array([0, 0, 1, 1]), "new": np.array([[0.0], [1]])}
    strict: dict[str, Values] = {"aliased": _mapped(plain, _aliased)}
    if like == "independence":
        default["more-features-than-rows"] = _classes(Sample(926, (7, 5), 20))
    else:
        strict |= {"tied": {**mirrored, **_DRAWN}, "constant-column": _mapped(plain, _constant)}
    if like == "qda":
        strict["tiny-class"] = _classes(Sample(927, (12, 3), 3))
    return default, strict


def _neighbours(like: str) -> _Inputs:
    def inputs(sample: Sample, k: int, names: Any = range(8)) -> dict[str, Any]:
        new = 1 + 1.5 * normals(RStream(sample.seed + 1), 60, sample.features)
        return _classes(sample, names) | {"k": k, "new": np.vstack([new, sample.x[:6]])}

    two, three = Sample(931, (45, 35), 3), Sample(932, (30, 20, 25), 2)
    default: dict[str, Values] = {
        "plain": inputs(two, 5),
        "1-nn": inputs(three, 1),
        "even-k": inputs(two, 4),
        "unbalanced": inputs(Sample(933, (70, 20), 2), 15),
        "several-classes": inputs(replace(three, counts=(25, 15, 30, 20)), 7),
        "correlated": _mapped(inputs(two, 3), _correlated),
        "badly-scaled": _mapped(inputs(two, 1), lambda rows: rows * [16, 1, 2**-4]),
        "many-features": inputs(Sample(934, (30, 30), 20), 9),
        "small-n": inputs(Sample(935, (4, 3), 2), 3),
        "numbered-labels": inputs(three, 3, [10, -1, 2]),
        "text-labels": inputs(three, 1, ["pear", "apple", "fig"]),
    }
    on_a_grid = _mapped(inputs(three, 3) | _DRAWN, np.round)
    return default, {"tied-votes": inputs(two, 2) | _DRAWN, "tied-distances": on_a_grid}


_INPUTS: dict[str, Callable[[str], _Inputs]] = {"lm": _least_squares, "logit": _logistic, "knn": _neighbours}
