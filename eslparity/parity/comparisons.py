"""How a quantity is compared: exactly, to a tolerance, up to sign, as tied labels or within error bars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from eslparity.parity import tolerance
from eslparity.parity.alignment import Pair


@dataclass(frozen=True)
class Agreement:
    status: Literal["pass", "excused", "fail"]
    digits: float | None = None
    message: str = ""


class Comparison(Protocol):
    def judge(self, pair: Pair) -> Agreement: ...


Comparisons = Mapping[str, Comparison]


@dataclass(frozen=True)
class Exact:
    """Counts, labels and bits."""

    def judge(self, pair: Pair) -> Agreement:
        wrong = unequal(pair)
        return Agreement("fail", None, pair.describe(wrong)) if wrong.any() else Agreement("pass")


@dataclass(frozen=True)
class Close:
    """Each element within `(relative + GROWTH * condition) * |expected| + GROWTH * noise`.

    `condition` and `noise` say how far the exact result moves, in relative and in absolute terms, per unit
    of relative change in the inputs. `scale` is the quantity's natural size, against which an element counts
    as zero. All three broadcast against the expected value.
    """

    condition: ArrayLike = 1.0
    noise: ArrayLike = 0.0
    scale: ArrayLike = 0.0
    relative: float = tolerance.ROUNDING
    up_to_sign: bool = False
    """Each column may be negated as a whole."""

    @classmethod
    def beside(cls, scale: ArrayLike, condition: ArrayLike = 1.0) -> "Close":
        """For a sum of terms of size `scale`, which may cancel to nothing."""
        return cls(noise=np.multiply(scale, condition), scale=scale)

    def approximate(self, within: bool | float = True) -> "Close":
        """To a relative difference of `within`, or by default of a stopping rule."""
        wanted = tolerance.APPROXIMATION if within is True else within
        relative = max(wanted, self.relative) if self.relative > tolerance.ROUNDING else wanted
        return replace(self, relative=relative, noise=np.multiply(self.noise, max(wanted / self.relative, 1.0)))

    @np.errstate(invalid="ignore", divide="ignore", over="ignore")
    def judge(self, pair: Pair) -> Agreement:
        if not (is_numeric(pair.actual) and is_numeric(pair.expected)):
            return Exact().judge(pair)
        pair = Pair(self._oriented(pair), pair.expected.astype(float), pair.axes)
        differ, size = unequal(pair), np.abs(pair.expected)
        error = np.abs(pair.actual - pair.expected)
        # A bound that is not defined allows nothing.
        spread = tolerance.GROWTH * np.fmax(self.condition, 0.0)
        noise = tolerance.GROWTH * np.fmax(self.noise, 0.0) + tolerance.UNDERFLOW
        meaningful = tolerance.MEANINGFUL * np.fmax(size, self.scale) + tolerance.UNDERFLOW

        # A zero has no significant digits, so an element that is zero to within rounding is not counted.
        is_zero = np.maximum(size, np.abs(pair.actual)) <= np.minimum(noise, meaningful)
        shares = np.where(differ & ~is_zero, np.nan_to_num(error / size, nan=1.0), 0.0)
        digits = _digits(float(shares.max(initial=0.0)))

        is_bounded = np.isfinite(error) & (error <= (self.relative + spread) * size + noise)
        wrong = differ & ~is_bounded & ~(spread >= 1)
        if wrong.any():
            return Agreement("fail", digits, pair.describe(wrong, shares))
        doubtful = differ & ~(is_bounded & (error <= meaningful))
        if doubtful.any():
            evidence = "; so ill-conditioned that both lie within the bound on rounding error"
            return Agreement("excused", digits, pair.describe(doubtful, shares) + evidence)
        return Agreement("pass", digits)

    def _oriented(self, pair: Pair) -> NDArray[np.float64]:
        actual = pair.actual.astype(float)
        if not self.up_to_sign:
            return actual
        opposed = np.nansum(np.sign(actual) * pair.expected, axis=0) < 0
        return np.where(opposed, -actual, actual)


@dataclass(frozen=True)
class TiedLabels:
    """Labels must be equal, except where the reference's own scores tie the two."""

    scores: ArrayLike
    """A row a label and a column a level."""
    levels: Sequence[Any]

    def judge(self, pair: Pair) -> Agreement:
        differ = unequal(pair)
        if not differ.any():
            return Agreement("pass")
        scores = np.asarray(self.scores, dtype=float)
        best = scores.max(axis=1, keepdims=True)
        leading = scores >= best - tolerance.TIE * np.abs(best)
        levels = np.asarray(self.levels, dtype=object)
        tied = np.ones_like(differ)
        for labels in (pair.actual, pair.expected):
            tied &= (leading & (labels.astype(object)[:, None] == levels)).any(axis=1)
        if (differ & ~tied).any():
            return Agreement("fail", None, pair.describe(differ & ~tied))
        return Agreement("excused", None, pair.describe(differ) + "; their scores are tied")


@dataclass(frozen=True)
class WithinErrorBars:
    """One side is a simulation, with these standard errors."""

    standard_error: ArrayLike

    def judge(self, pair: Pair) -> Agreement:
        error = np.abs(pair.actual - pair.expected)
        bar = tolerance.STANDARD_ERRORS * np.asarray(self.standard_error, dtype=float)
        terms = (
            f" within {tolerance.STANDARD_ERRORS:.1f} standard errors (at most +-{bar.max():.2g},"
            f" false-alarm rate {tolerance.FALSE_ALARM * error.size:.0e})"
        )
        wrong = ~(error <= bar + tolerance.ROUNDING * np.abs(pair.expected))
        if wrong.any():
            return Agreement("fail", None, f"{pair.describe(wrong, error)}, not{terms}")
        return Agreement("pass", None, terms)


def strictest_comparison(pair: Pair) -> Comparison:
    """The comparison for a quantity that names none."""
    return Close() if "f" in (pair.actual.dtype.kind, pair.expected.dtype.kind) else Exact()


def is_numeric(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "fiub"


def unequal(pair: Pair) -> NDArray[np.bool_]:
    """A missing value equals a missing value and nothing else."""
    left, right = pair.actual, pair.expected
    absent_left, absent_right = pd.isna(left), pd.isna(right)
    if not (is_numeric(left) and is_numeric(right)):
        left = np.where(absent_left, "", left.astype(object))
        right = np.where(absent_right, "", right.astype(object))
    return np.asarray(np.where(absent_left | absent_right, absent_left != absent_right, left != right))


def _digits(relative_error: float) -> float:
    if relative_error == 0:
        return tolerance.ALL_DIGITS
    return min(tolerance.ALL_DIGITS, max(0.0, float(-np.log10(relative_error))))
