"""Equally likely indices, counted from 0, by R's two samplers.

`rounding` (before R 3.6) is floor(n u). `rejection` builds an integer from 16 bits of each of a few
uniforms, keeps as many low bits as n - 1 has, and tries again if that is n or more.
"""

from collections.abc import Iterator

import numpy as np

from eslparity.arrays import Ints
from eslparity.rng.twister import Twister

HASH_ABOVE = 10**7
_BATCH = 2**16


def next_index(uniforms: Iterator[float], n: int, rounding: bool) -> int:
    if rounding:
        return int(n * next(uniforms))
    bits = (n - 1).bit_length()
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = value << 16 | int(65536 * next(uniforms))
        value &= (1 << bits) - 1
        if value < n:
            return value


def with_replacement(twister: Twister, n: int, size: int, rounding: bool) -> Ints:
    """`next_index`, many at a time."""
    if rounding:
        return (n * twister.take(size)).astype(np.intp)
    bits = (n - 1).bit_length()
    width = bits // 16 + 1
    places = 16 * np.arange(width)[::-1]
    indices = np.empty(size, dtype=np.intp)
    filled = 0
    while filled < size:
        # No more tries than are certainly needed, so no uniform is taken in vain.
        tries = min(size - filled, _BATCH)
        pieces = (65536 * twister.take(tries * width)).astype(np.intp).reshape(tries, width)
        values = (pieces << places).sum(axis=1) & ((1 << bits) - 1)
        accepted = values[values < n]
        indices[filled : filled + len(accepted)] = accepted
        filled += len(accepted)
    return indices


def without_replacement(twister: Twister, n: int, size: int, rounding: bool) -> Ints:
    if n > HASH_ABOVE and size <= n / 2:
        return _redrawing_repeats(twister, n, size, rounding)
    # The last of the remaining items fills the gap that a draw leaves. Only moved items are stored.
    moved: dict[int, int] = {}
    drawn = []
    with twister.one_by_one() as uniforms:
        for remaining in range(n, n - size, -1):
            place = next_index(uniforms, remaining, rounding)
            drawn.append(moved.get(place, place))
            moved[place] = moved.get(remaining - 1, remaining - 1)
    return np.array(drawn, dtype=np.intp)


def _redrawing_repeats(twister: Twister, n: int, size: int, rounding: bool) -> Ints:
    distinct: dict[int, None] = {}
    while len(distinct) < size:
        distinct |= dict.fromkeys(with_replacement(twister, n, size - len(distinct), rounding).tolist())
    return np.array(list(distinct), dtype=np.intp)
