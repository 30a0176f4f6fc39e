"""k nearest neighbours: the vote and the mean."""

from typing import Any

import numpy as np

from eslparity import models
from eslparity.methods.model import Model, Recomputed
from eslparity.methods.quantities import label_comparison, label_texts, with_stream
from eslparity.models.labels import Labels
from eslparity.parity import Agreement, Close, Comparisons, Values, compare_values, tolerance
from eslparity.rng import RStream

_NEAR_TIE = 2e-4
"""Of a squared distance: twice the band that R counts as tied."""
_UP_TO_TIES = Agreement("pass", None, "it settles ties in its own way, and its choices are among the right ones")


def _quantities(training: Values, new: Any = None, seed: Any = None) -> Values:
    """With no `new`, each row is left out in turn."""

    def quantities(rng: RStream | None) -> Values:
        x, g, k = training["x"], training["g"], training["k"]
        vote = models.knn_cv(x, g, k, rng=rng) if new is None else models.knn(x, new, g, k, rng=rng)
        return {"labels": label_texts(vote.labels), "prob": vote.prob, "shares": lambda: vote.shares}

    return with_stream(seed, quantities)


def _crowd(call: Recomputed, row: int) -> tuple[Any, Any, Any]:
    """The rows that are surely among the k nearest, those level with the k-th, and whether exactly so."""
    inputs = call.case.inputs
    x, new = inputs["x"], inputs.get("new")
    distances = np.sum((x - (x if new is None else new)[row]) ** 2, axis=1)
    distances[[row] * (new is None)] = np.inf
    k = min(int(inputs["k"]), np.isfinite(distances).sum())
    kth = np.partition(distances, k - 1)[k - 1]
    level = np.abs(distances - kth) <= _NEAR_TIE * kth
    sure = (distances < kth) & ~level
    if (sure | level).sum() == k:
        sure, level = sure | level, np.zeros_like(level)
    is_exact, duplicates = (distances[level] == kth).all(), distances == 0
    if "is_own_neighbour" in call.evidence and call.evidence["is_own_neighbour"][row] and duplicates.any():
        duplicates[row] = True  # FNN has left out one of these in place of the row
        sure, level = sure & ~duplicates, level | duplicates
    return sure, level, is_exact


def _differing(call: Recomputed, comparisons: Comparisons) -> list[int]:
    def differs(row: int) -> bool:
        ours, theirs = ({name: np.ravel(side[name])[row] for name in call.ours} for side in (call.ours, call.theirs))
        return compare_values(ours, theirs, comparisons).status != "pass"

    unequal = np.any([np.ravel(call.ours[name]) != np.ravel(call.theirs[name]) for name in call.ours], axis=0)
    return [row for row in np.flatnonzero(unequal).tolist() if differs(row)]


def _tied_votes(call: Recomputed) -> Agreement | None:
    """R's label must be one that some choice among the rows level with the k-th gives.

    `class::knn` makes that choice by row order, and only among near ties; once it has, its stream may have moved
    against ours. Its variants settle every tie in a way of their own.
    """
    inputs, labels = call.case.inputs, Labels.of(call.case.inputs["g"])
    is_variant, texts = inputs.get("seed") is None, label_texts(labels.levels).tolist()
    rows = _differing(call, {})
    if not is_variant and all(_crowd(call, row)[2] for row in range(rows[0], -1, -1)):
        return None
    for row in rows:
        sure, level, is_exact = _crowd(call, row)
        if is_exact and not is_variant:
            sure, level = sure | level, np.zeros_like(level)
        least, most = (np.bincount(labels.codes[some], minlength=len(texts)) for some in (sure, sure | level))
        own, theirs = (texts.index(np.ravel(side["labels"])[row]) for side in (call.ours, call.theirs))
        if min(most[own], most[theirs]) < least.max() or (own == theirs and not level.any()):
            return None
    if is_variant:
        return _UP_TO_TIES
    return Agreement("excused", None, f"{call.agreement.message}; R's answer for near ties depends on the row order")


def _tied_neighbours(call: Recomputed) -> Agreement | None:
    """FNN takes exactly k rows, so its mean lies between those with the least and the greatest of the tied."""
    inputs = call.case.inputs
    for row in _differing(call, KNN_MEAN.comparisons(inputs, {})):
        sure, level, _ = _crowd(call, row)
        tied, free = np.sort(inputs["y"][level]), int(inputs["k"] - sure.sum())
        low, high = ((inputs["y"][sure].sum() + some[:free].sum()) / inputs["k"] for some in (tied, tied[::-1]))
        slack = tolerance.ROUNDING * np.abs(inputs["y"]).max()
        if not (level.any() and low - slack <= np.ravel(call.theirs["predicted"])[row] <= high + slack):
            return None
    return _UP_TO_TIES


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    return {"labels": label_comparison(inputs, reference.get("shares")), "shares": Close.beside(1.0)}


KNN = Model(
    name="knn",
    task="classification",
    fit=lambda **training: training,
    quantities=_quantities,
    comparisons=_comparisons,
    stands_for=("class::knn", "class::knn.cv", "class::knn1", "FNN::knn", "FNN::knn.cv"),
    second_look=_tied_votes,
    uses_neighbours=True,
    tuned_by="k",
    like="knn",
    peer="neighbors.KNeighborsClassifier",
)
KNN_MEAN: Model = Model(
    name="knn_mean",
    subject="knn",
    task="regression",
    fit=lambda x, y, k: lambda new: models.knn_mean(x, new, y, k),
    quantities=lambda predict, new=None: {"predicted": predict(new)},
    comparisons=lambda inputs, reference: {"predicted": Close.beside(np.abs(inputs["y"]).max())},
    stands_for=("FNN::knn.reg",),
    second_look=_tied_neighbours,
    uses_neighbours=True,
    peer="neighbors.KNeighborsRegressor",
)
