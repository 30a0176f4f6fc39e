"""Indices, counted from 0, with unequal probabilities. Sums run left to right, as R's do, to round alike."""

import numpy as np

from eslparity.arrays import Floats, Ints
from eslparity.rng.indices import next_index
from eslparity.rng.twister import Twister

_ALIAS_ABOVE = 200


def with_replacement(twister: Twister, weights: Floats, size: int, rounding: bool) -> Ints:
    prob = weights / np.cumsum(weights)[-1]
    if np.count_nonzero(len(prob) * prob > 0.1) > _ALIAS_ABOVE:
        return _by_alias_table(twister, prob, size, rounding)
    order = _descending(prob)
    return order[np.searchsorted(np.cumsum(prob[order])[:-1], twister.take(size))]


def without_replacement(twister: Twister, weights: Floats, size: int) -> Ints:
    prob = weights / np.cumsum(weights)[-1]
    order = _descending(prob)
    remaining_mass = 1.0
    drawn = np.empty(size, dtype=np.intp)
    for i, uniform in enumerate(twister.take(size)):
        place = np.searchsorted(np.cumsum(prob[order[:-1]]), remaining_mass * uniform)
        drawn[i] = order[place]
        remaining_mass -= prob[drawn[i]]
        order = np.delete(order, place)
    return drawn


def _descending(prob: Floats) -> Ints:
    """Heapsort (Williams, 1964). It is not stable, and R's draws depend on where it leaves equal values."""
    keys = prob.tolist()
    heap = list(range(len(keys)))

    def sift_down(parent: int, end: int) -> None:
        while (child := 2 * parent + 1) < end:
            if child + 1 < end and keys[heap[child + 1]] < keys[heap[child]]:
                child += 1
            if keys[heap[parent]] <= keys[heap[child]]:
                return
            heap[parent], heap[child] = heap[child], heap[parent]
            parent = child

    for root in reversed(range(len(heap) // 2)):
        sift_down(root, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sift_down(0, end)
    return np.array(heap, dtype=np.intp)


def _by_alias_table(twister: Twister, prob: Floats, size: int, rounding: bool) -> Ints:
    """Walker (1977): pick a cell uniformly, then either it or the donor that tops it up."""
    n = len(prob)
    share, donor = _alias_table(prob)
    if rounding:
        spot = n * twister.take(size)
        cell = spot.astype(np.intp)
        return np.where(spot < share[cell] + cell, cell, donor[cell])
    with twister.one_by_one() as uniforms:
        draws = np.array([(next_index(uniforms, n, rounding), next(uniforms)) for _ in range(size)]).reshape(-1, 2)
    cell = draws[:, 0].astype(np.intp)
    return np.where(draws[:, 1] < share[cell], cell, donor[cell])


def _alias_table(prob: Floats) -> tuple[Floats, Ints]:
    share = len(prob) * prob
    donor = np.arange(len(prob))
    short = np.flatnonzero(share < 1).tolist()
    full = np.flatnonzero(share >= 1).tolist()
    for cell in short:  # grows as donors run short themselves
        if not full:
            break
        donor[cell] = full[-1]
        share[full[-1]] += share[cell] - 1
        if share[full[-1]] < 1:
            short.append(full.pop())
    return share, donor
