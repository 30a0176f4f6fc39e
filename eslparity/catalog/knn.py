"""k nearest neighbours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eslparity import models
from eslparity.catalog.course import course_model
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import Law, ask, equal
from eslparity.catalog.samples import Sample, samples
from eslparity.methods.knn import KNN, KNN_MEAN
from eslparity.parity import Agreement, Case, Method, Source, Values, WithinErrorBars
from eslparity.rng import RStream

_LARGE = 10_000


def _cases() -> Iterator[Case]:
    sample, wide = Sample(51, (40, 25, 30)), Sample(52, (40, 25, 30), 12)
    grid = (sample.x * 2).round() / 10  # tenths are inexact, which turns many ties into near ties
    variants: dict[str, Values] = {
        "1-nn": {"k": 1},
        "15-nn": {"k": 15},
        "tied-votes": {"k": 4, "new": sample.x[:40] + 0.01},
        "tied-distances": {"k": 3, "x": grid, "new": grid[:40] + 0.1},
        "near-ties": {"k": 1, "x": grid, "new": grid[:40] + 0.05},
        "many-features": wide.for_classes() | {"k": 6, "new": wide.x[:40] / 2},
        "k-too-large": {"k": 200},
        "too-many-ties-refused": {"k": 3, "x": np.zeros((1200, 2)), "g": np.tile(["a", "b"], 600)},
    }
    for name, changes in variants.items():
        yield Case(f"knn/{name}", KNN, sample.for_classes() | {"seed": 5, **changes})
    for name, x in (("left-out", sample.x), ("left-out-with-ties", grid)):
        yield Case(f"knn/{name}", KNN, {"x": x, "g": sample.g, "k": 4, "seed": 5})
    yield Case("knn/mean", KNN_MEAN, sample.for_regression() | {"k": 15})


def _on_a_line(x: Any, y: Any, new: Any, k: int) -> Values:
    """The mean of t^2 over k consecutive integers around c is c^2 + (k^2 - 1) / 12."""
    return {"predicted": new[:, 0].round() ** 2 + (k**2 - 1) / 12}


def _in_turns(x: Any, g: Any, k: int) -> Values:
    """Two classes take turns round a circle, so of a row's six neighbours, four are of the other class."""
    return {"labels": np.roll(g, 1), "prob": np.full(len(g), 4 / 6)}


def _one_nn_error(seed: int) -> Values:
    rng = RStream(seed)
    (train, g), (test, truth) = (course_model().sample(_LARGE, rng) for _ in range(2))
    return {"error": np.mean(models.knn(train, test, g).labels != truth)}


def _one_nn_limit(seed: int) -> Values:
    """E[2 p (1 - p)]. In the course's model the log-odds are N(+-1, 2)."""
    z, weights = np.polynomial.hermite_e.hermegauss(60)
    p = 1 / (1 + np.exp(-1 - np.sqrt(2) * z))
    return {"error": np.average(2 * p * (1 - p), weights=weights)}


def _closed_forms() -> Iterator[ClosedForm]:
    t = np.arange(40.0)
    inputs = {"x": t[:, None], "y": t**2, "new": t[10:30, None] + 0.2, "k": 7}
    yield ClosedForm(Case("knn/on-a-line", KNN_MEAN, inputs), _on_a_line)
    circle = np.column_stack([np.cos(t * np.pi / 20), np.sin(t * np.pi / 20)])
    yield ClosedForm(Case("knn/in-turns", KNN, {"x": circle, "g": np.tile(["a", "b"], 20), "k": 6}), _in_turns)
    # A training row decides 1 test row on average, with variance below 1, which at most triples the binomial's.
    bars = WithinErrorBars(np.sqrt(3 * 0.25 / (2 * _LARGE)))
    method = Method("one_nn_error", "knn", _one_nn_error, lambda *_: {"error": bars})
    yield ClosedForm(Case("knn/1-nn-limit", method, {"seed": 1}), _one_nn_limit)


def _without_ties(sample: Sample) -> dict[str, Any]:
    """An odd k for two classes, and only new rows whose k-th neighbour is clearly nearer than the next."""
    k = 2 * (sample.seed % 4) + 1
    new = np.vstack([sample.new, sample.x + 0.3])
    distances = np.sort(np.linalg.norm(new[:, None] - sample.x, axis=2))
    return sample.for_classes() | {"k": k, "new": new[distances[:, k] > 1.01 * distances[:, k - 1]]}


_SHARED = Invariances(KNN, samples(2), _without_ties, ("shares", "labels"))


def _all_pairs(source: Source, sample: Sample) -> Agreement:
    """The search finds the rows that sorting all distances finds."""
    case = _SHARED.case(sample)
    nearest = np.argsort(np.linalg.norm(case.inputs["new"][:, None] - sample.x, axis=2))[:, : case.inputs["k"]]
    return equal(ask(source, case).values, {"labels": np.where(sample.codes[nearest].mean(axis=1) > 0.5, "b", "a")})


def _left_out(source: Source, sample: Sample) -> Agreement:
    """A row that is left out gets the vote that it would get as a new row."""
    case = Case("knn/generated", KNN, {"x": sample.x, "g": sample.g, "k": 2 * (sample.seed % 3) + 1})
    row = sample.seed % len(sample.x)
    rest = case.changed(x=np.delete(sample.x, row, 0), g=np.delete(sample.g, row), new=sample.x[[row]])
    return equal(ask(source, rest).values, {"shares": np.asarray(ask(source, case).values["shares"])[[row]]})


ENTRY = Entry(
    "knn",
    _cases,
    _closed_forms,
    (
        _SHARED.law("all-pairs", _all_pairs),
        _SHARED.label_names(),
        _SHARED.rotation(),
        _SHARED.row_order(),
        Law("knn/left-out-as-new", samples(2), _left_out),
    ),
)
