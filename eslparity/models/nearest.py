"""k nearest neighbours: the vote, as `class::knn`, and the mean response."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.errors import InputError, warn
from eslparity.models.design import Columns
from eslparity.models.labels import Labels
from eslparity.models.neighbours import neighbours
from eslparity.models.ties import pick_best
from eslparity.rng import RStream

_TOO_MANY_TIES = 999
_LARGEST = 1e150  # its square must not overflow


@dataclass(frozen=True, eq=False)
class Vote(Frozen):
    labels: NDArray[Any]
    prob: Floats
    """The winner's share of the votes."""
    shares: Floats
    """Every class's share, a column for each of `levels`."""
    levels: NDArray[Any]


def knn(train: ArrayLike, test: ArrayLike, g: Any, k: int = 1, *, rng: RStream | None = None) -> Vote:
    """Rows tied at the k-th distance all vote. A tied vote goes to the first level, or by `rng`."""
    x, queries, k = _checked(train, test, k)
    labels = Labels.of(g)
    arrays.same_length(len(labels.codes), "g", len(x), "training rows")
    votes = np.zeros((len(queries), len(labels.levels)))
    for query, row in neighbours(x, queries, k):
        np.add.at(votes.ravel(), query * len(labels.levels) + labels.codes[row], 1.0)
    voters = votes.sum(axis=1)
    if voters.max() >= max(_TOO_MANY_TIES, 2 * k):
        raise InputError(
            f"too many ties in knn: {voters.max():.0f} rows are equally near test row {voters.argmax()}."
            " Add a feature that tells them apart."
        )
    # R's scan starts from a maximum of 0, which leading classes with no vote tie with.
    winners = pick_best(np.column_stack([np.zeros(len(votes)), votes]), rng) - 1
    shares = votes / voters[:, None]
    return Vote(labels.levels[winners], shares.max(axis=1), shares, labels.levels)


def knn_mean(train: ArrayLike, test: ArrayLike, y: ArrayLike, k: int = 1) -> Floats:
    """The mean response of the rows that would vote in `knn`."""
    x, queries, k = _checked(train, test, k)
    response = arrays.vector(y, "y", len(x), "training rows")
    totals, counts = np.zeros((2, len(queries)))
    for query, row in neighbours(x, queries, k):
        np.add.at(totals, query, response[row])
        np.add.at(counts, query, 1.0)
    return np.asarray(totals / counts)


def _checked(train: ArrayLike, test: ArrayLike, k: int) -> tuple[Floats, Floats, int]:
    x = arrays.matrix(train, "train")
    arrays.finite(test, "test")
    queries = Columns.of(train, x.shape[1]).select(test)
    if x.shape[1] == 0 or max(x.max(), -x.min(), queries.max(), -queries.min()) > _LARGEST:
        raise InputError(f"knn needs at least one feature, with values up to {_LARGEST:g} in size. Check the data.")
    k = arrays.whole(k, "k", 1)
    if k > len(x):
        warn(f"k = {k} exceeds number {len(x)} of patterns, so all vote")
    return x, queries, min(k, len(x))
