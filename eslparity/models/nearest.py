"""k nearest neighbours: the vote, as `class::knn`, and the mean response."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eslparity import arrays
from eslparity.arrays import Floats, Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.design import Columns
from eslparity.models.labels import Labels
from eslparity.models.neighbours import neighbours
from eslparity.models.search import Pairs
from eslparity.models.ties import pick_best
from eslparity.rng import RStream

_TOO_MANY_TIES = 999
_LARGEST = 1e150  # its square must not overflow


@dataclass(frozen=True, eq=False)
class Vote(Frozen):
    labels: NDArray[Any]
    prob: Floats
    """The winner's share of the votes."""
    levels: NDArray[Any]
    _classes: Ints
    """For each row, those that got a vote, in level order. A full table would grow with the number of levels."""
    _shares: Floats

    @cached_property
    def shares(self) -> Floats:
        """Every class's share, a column for each of `levels`."""
        shares = np.zeros((len(self.prob), len(self.levels)))
        np.add.at(shares, (np.arange(len(shares))[:, None], self._classes), self._shares)
        return arrays.read_only(shares)


def knn(train: ArrayLike, test: ArrayLike, g: Any, k: int = 1, *, rng: RStream | None = None) -> Vote:
    """Rows tied at the k-th distance all vote. A tied vote goes to the first level, or by `rng`."""
    arrays.same_rows(train=train, g=g)
    arrays.finite(test, "test")
    return _vote(train, test, g, k, rng)


def knn_cv(train: ArrayLike, g: Any, k: int = 1, *, rng: RStream | None = None) -> Vote:
    """Each row as `knn` classifies it from all the others."""
    arrays.same_rows(train=train, g=g)
    return _vote(train, None, g, k, rng)


def knn_mean(train: ArrayLike, test: ArrayLike | None, y: ArrayLike, k: int = 1) -> Floats:
    """The mean response of the rows that would vote in `knn`, or with no `test` in `knn_cv`."""
    arrays.same_rows(train=train, y=y)
    x, queries, k = _checked(train, test, k)
    response = arrays.vector(y, "y", len(x), "training rows")
    totals, counts = np.zeros((2, len(x if queries is None else queries)))
    for query, row in neighbours(x, queries, k):
        np.add.at(totals, query, response[row])
        np.add.at(counts, query, 1.0)
    return np.asarray(totals / counts)


def _vote(train: ArrayLike, test: ArrayLike | None, g: Any, k: int, rng: RStream | None) -> Vote:
    x, queries, k = _checked(train, test, k)
    labels = Labels.of(g)
    arrays.same_length(len(labels.codes), "g", len(x), "training rows")
    classes, votes = _tally(neighbours(x, queries, k), labels)
    voters = votes.sum(axis=1)
    if voters.max() >= max(_TOO_MANY_TIES, 2 * k):
        raise InputError(
            f"too many ties in knn: {voters.max():.0f} rows are equally near test row {voters.argmax()}."
            " Add a feature that tells them apart."
        )
    # R's scan starts from a maximum of 0, so each leading class with no vote takes a uniform, to no effect.
    places = pick_best(votes, rng, idle=classes[:, 0])
    shares = votes / voters[:, None]
    return Vote(
        labels.levels[classes[np.arange(len(votes)), places]], shares.max(axis=1), labels.levels, classes, shares
    )


def _tally(pairs: Iterable[Pairs], labels: Labels) -> tuple[Ints, Floats]:
    """For each query, the classes that got a vote and their votes, padded with zeros."""
    count = len(labels.levels)
    batches = [np.unique(query * count + labels.codes[row], return_counts=True) for query, row in pairs]
    cells, cast = map(np.concatenate, zip(*batches, strict=True))
    order = np.argsort(cells, kind="stable")
    query, code = np.divmod(cells[order], count)
    place = np.arange(len(query)) - np.searchsorted(query, query)
    classes = np.zeros((query[-1] + 1, place.max() + 1), dtype=np.intp)
    votes = np.zeros(classes.shape)
    classes[query, place], votes[query, place] = code, cast[order]
    return classes, votes


def _checked(train: ArrayLike, test: ArrayLike | None, k: int) -> tuple[Floats, Floats | None, int]:
    x = arrays.matrix(train, "train")
    if test is not None:
        arrays.finite(test, "test")
    queries = x if test is None else Columns.of(train, x.shape[1]).select(test)
    if x.shape[1] == 0 or max(x.max(), -x.min(), queries.max(), -queries.min()) > _LARGEST:
        raise InputError(f"knn needs at least one feature, with values up to {_LARGEST:g} in size. Check the data.")
    k, voters = arrays.whole(k, "k", 1), len(x) - (test is None)
    if not voters:
        raise InputError("train has one row, so leaving it out leaves no neighbour. Pass more rows.")
    if k > voters:
        warn(f"k = {k} exceeds number {voters} of patterns, so all vote")
    return x, None if test is None else queries, min(k, voters)
