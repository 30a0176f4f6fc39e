"""Binomial counts, after Kachitvichyanukul and Schmeiser (1988).

Both of their methods count the rarer outcome. Below a mean of 30 one uniform is inverted through the
distribution function. From 30 on, BTPE rejects from under a triangle, two parallelograms and two
exponential tails, and takes two uniforms a try.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from eslparity.arrays import Floats, Ints
from eslparity.rng.twister import Twister

_INVERT_BELOW = 30


def binomials(twister: Twister, size: Floats, prob: Floats) -> Ints:
    rare = np.minimum(prob, 1 - prob)
    random = np.flatnonzero(size * rare > 0)  # a certain outcome takes no uniform
    n, p = size[random], rare[random]
    inverted = n * p < _INVERT_BELOW
    drawn = np.empty(len(random), dtype=np.intp)
    if inverted.all():
        to_invert = twister.take(len(random))
    else:
        to_invert, envelope = np.empty(len(random)), lru_cache(_Envelope)
        with twister.one_by_one() as uniforms:
            for i, (trials, chance, small) in enumerate(zip(n.tolist(), p.tolist(), inverted, strict=True)):
                if small:
                    to_invert[i] = next(uniforms)
                else:
                    drawn[i] = envelope(trials, chance).draw(uniforms)
    drawn[inverted] = _invert(to_invert[inverted], n[inverted], p[inverted])
    counts = np.zeros(len(size), dtype=np.intp)
    counts[random] = drawn
    return np.where(prob > 0.5, size.astype(np.intp) - counts, counts)


def _invert(uniform: Floats, n: Floats, p: Floats) -> Ints:
    counts = np.zeros(len(uniform), dtype=np.intp)
    going = np.arange(len(uniform))
    mass, odds = (1 - p) ** n, p / (1 - p)
    count = 0
    while (beyond := (uniform >= mass) & (mass > 0)).any():
        going, uniform, mass = going[beyond], (uniform - mass)[beyond], mass[beyond]
        count += 1
        counts[going] = count
        mass *= odds[going] * (n[going] + 1) / count - odds[going]
    return counts


class _Envelope:
    def __init__(self, n: float, p: float) -> None:
        self.n, self.p, self.q = n, p, 1 - p
        self.variance = n * p * self.q
        peak = n * p + p
        self.mode = int(peak)
        self.middle = self.mode + 0.5
        self.triangle = int(2.195 * math.sqrt(self.variance) - 4.6 * self.q) + 0.5
        self.left, self.right = self.middle - self.triangle, self.middle + self.triangle
        self.height = 0.134 + 20.5 / (15.3 + self.mode)
        slopes = (peak - self.left) / (peak - self.left * p), (self.right - peak) / (self.right * self.q)
        self.left_rate, self.right_rate = (slope * (1 + slope / 2) for slope in slopes)
        # Areas, accumulated from the triangle outwards.
        self.body = self.triangle * (1 + self.height + self.height)
        self.with_left_tail = self.body + self.height / self.left_rate
        self.total = self.with_left_tail + self.height / self.right_rate

    def draw(self, uniforms: Iterator[float]) -> int:
        while True:
            u, v = next(uniforms) * self.total, next(uniforms)
            if u <= self.triangle:
                return int(self.middle - self.triangle * v + u)
            if u <= self.body:
                x = self.left + (u - self.triangle) / self.height
                v = v * self.height + 1 - abs(self.middle - x) / self.triangle
            elif u <= self.with_left_tail:
                x = self.left + math.log(v) / self.left_rate
                v *= (u - self.body) * self.left_rate
            else:
                x = self.right - math.log(v) / self.right_rate
                v *= (u - self.with_left_tail) * self.right_rate
            if 0 <= int(x) <= self.n and 0 < v <= 1 and self._is_under_the_mass(int(x), v):
                return int(x)

    def _is_under_the_mass(self, count: int, v: float) -> bool:
        """Is v at most P(count) / P(mode)? The paper's approximations decide R's draws, so they stay."""
        n, mode, odds = self.n, self.mode, self.p / self.q
        distance = abs(count - mode)
        if distance <= 20 or distance >= self.variance / 2 - 1:
            steps = range(min(count, mode) + 1, max(count, mode) + 1)
            ratio = math.prod(odds * (n + 1) / step - odds for step in steps)
            return v <= ratio if count > mode else v * ratio <= 1
        gap = math.log(v) + distance**2 / (2 * self.variance)
        squeeze = distance / self.variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / self.variance + 0.5)
        if abs(gap) > squeeze:
            return gap < 0
        at_mode, at_count = (mode + 1, n - mode + 1), (count + 1, n - count + 1)
        return math.log(v) <= (
            self.middle * math.log(at_mode[0] / at_count[0])
            + (n - mode + 0.5) * math.log(at_mode[1] / at_count[1])
            + (count - mode) * math.log(at_count[1] * odds / at_count[0])
            + sum(map(_stirling_remainder, at_mode + at_count))
        )


def _stirling_remainder(x: float) -> float:
    return (13860 - (462 - (132 - (99 - 140 / x**2) / x**2) / x**2) / x**2) / x / 166320
