"""`cut`: numbers into a factor of intervals, named as R names them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.arguments import Arguments, typed_texts
from eslparity.formula.variables import Factor

_MOST_BINS, _MOST_DIGITS = 10_000, 12


@dataclass(frozen=True, eq=False)
class Bins:
    breaks: Floats
    labels: tuple[str, ...]
    closed_right: bool
    closed_at_both_ends: bool
    ordered: bool

    @classmethod
    def of(cls, x: Floats, arguments: Arguments) -> "Bins":
        breaks = _breaks(x[~np.isnan(x)], arguments)
        right, both = arguments.flag("right", True), arguments.flag("include.lowest", False)
        if "labels" not in arguments.given:
            labels = _intervals(breaks, arguments.whole("dig.lab", _MOST_DIGITS) or 3, right, both)
        elif not len(labels := typed_texts(arguments.given["labels"]) or []) == len(set(labels)) == len(breaks) - 1:
            raise InputError(f"The labels of {arguments.call} must be {len(breaks) - 1} different texts.")
        return cls(breaks, tuple(labels), right, both, arguments.flag("ordered_result", False))

    def __call__(self, x: Floats) -> Factor:
        codes = np.searchsorted(self.breaks, x, side="left" if self.closed_right else "right") - 1
        if self.closed_at_both_ends:
            codes[x == self.breaks[0]], codes[x == self.breaks[-1]] = 0, len(self.labels) - 1
        codes[codes == len(self.labels)] = -1
        return Factor(np.array(self.labels, dtype=object), codes, self.ordered)


def _breaks(x: Floats, arguments: Arguments) -> Floats:
    given = arguments.numbers("breaks")
    if given is not None and 2 <= len(np.unique(given)) == len(given) <= _MOST_BINS:
        return np.sort(given)
    if given is None or len(given) > 1 or not 2 <= given[0] <= _MOST_BINS:
        raise InputError(f"{arguments.call} needs breaks: a number of intervals from 2, or their different ends.")
    if not (x.size and 0 < np.ptp(x) < np.inf):
        raise InputError(f"{arguments.call} needs finite values that vary. Give the ends of the intervals instead.")
    breaks = np.linspace(x.min(), x.max(), int(given[0]) + 1)
    breaks[[0, -1]] += np.array([-1, 1]) * np.ptp(x) / 1000
    return breaks


def _intervals(breaks: Floats, least_digits: int, right: bool, both: bool) -> list[str]:
    """With as many digits as tell the breaks apart."""
    plus_infinity = " Inf" if breaks[0] == -np.inf else "Inf"  # R pads it to the width of -Inf
    infinite = {"-inf": "-Inf", "inf": plus_infinity}
    for digits in range(least_digits, _MOST_DIGITS + 1):
        ends = [infinite.get(text, text) for text in (f"{value + 0.0:.{digits}g}" for value in breaks)]
        if len(set(ends)) == len(ends):
            opening = ["[" if not right or (both and j == 0) else "(" for j in range(len(ends) - 1)]
            closing = ["]" if right or (both and j == len(ends) - 1) else ")" for j in range(1, len(ends))]
            return [f"{a}{low},{high}{b}" for a, (low, high), b in zip(opening, pairwise(ends), closing, strict=True)]
    return [f"Range_{j}" for j in range(1, len(breaks))]
