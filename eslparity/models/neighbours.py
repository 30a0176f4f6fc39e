"""Who counts as a neighbour, by the rules of `class::knn`.

The k nearest rows count, and so does any row whose squared distance is within 1e-4 of the k-th, provided
that R's shortlist had room for it. The shortlist is filled in the order of the training rows. It has 2k - 1
places, and gains one whenever it would otherwise drop a row at or inside the k-th distance. Exact ties
therefore always count, and only a crowd of near ties depends on the order of the rows.
"""

from bisect import insort
from collections.abc import Iterator

import numpy as np

from eslparity.arrays import Floats, Ints
from eslparity.models.search import Pairs, candidates

_SLACK = 1 + 1e-4


def neighbours(train: Floats, test: Floats | None, k: int) -> Iterator[Pairs]:
    """Batches of (query, training row). All the pairs of a query are in one batch.

    With no `test`, each training row is a query, and no neighbour of its own.
    """
    points = train if test is None else test
    for queries, rows in candidates(train, points, k + (test is None), _SLACK):
        if test is None:
            queries, rows = queries[queries != rows], rows[queries != rows]
        distinct, starts, counts = np.unique(queries, return_index=True, return_counts=True)
        counted = np.ones(len(rows), dtype=bool)
        for query, start, count in zip(*(each[counts > k] for each in (distinct, starts, counts)), strict=True):
            crowd = slice(start, start + count)
            counted[crowd] = _counted_among(rows[crowd], train, points[query], k, [query] * (test is None))
        yield queries[counted], rows[counted]


def _counted_among(rows: Ints, train: Floats, query: Floats, k: int, barred: list[int]) -> np.ndarray:
    distances = _squared_distances(train[rows], query)
    kth = np.partition(distances, k - 1)[k - 1]
    near = distances <= kth * _SLACK
    if near.sum() > 2 * k - 1 and distances[near].max() > kth:
        every = _squared_distances(train, query)
        every[barred] = np.inf
        near &= np.isin(rows, _shortlist(every, k))
    return np.asarray(near)


def _squared_distances(points: Floats, query: Floats) -> Floats:
    """Summed left to right, as R sums them, since exact ties matter."""
    squares = (points - query) ** 2
    return np.asarray(np.cumsum(squares, axis=1, out=squares)[:, -1])


def _shortlist(distances: Floats, k: int) -> list[int]:
    shortlist = sorted(zip(distances[:k].tolist(), range(k), strict=True))
    places = 2 * k - 1
    start = k
    while start < len(distances):
        # The k-th distance only falls, so most of the next stretch can be ruled out at once.
        hopeful = start + np.flatnonzero(distances[start : 2 * start] <= shortlist[k - 1][0] * _SLACK)
        for entry in zip(distances[hopeful].tolist(), hopeful.tolist(), strict=True):
            if entry[0] <= shortlist[k - 1][0] * _SLACK:
                insort(shortlist, entry)
                if len(shortlist) > places and shortlist[-1][0] <= shortlist[k - 1][0]:
                    places += 1
                del shortlist[places:]
        start *= 2
    return [row for _, row in shortlist]
