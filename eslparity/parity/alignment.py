"""Line two values up element by element, by name where both have names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.parity import tolerance


class MisalignedError(Exception):
    """The two values do not have the same elements."""


@dataclass(frozen=True)
class Pair:
    """Two arrays of one shape, in the order of the expected one."""

    actual: NDArray[Any]
    expected: NDArray[Any]
    axes: tuple[list[Any], ...]

    def describe(self, wrong: NDArray[np.bool_], badness: NDArray[Any] | None = None) -> str:
        """Name the worst of the wrong elements, with both values. Of equals it is the first, whatever the rounding."""
        ranking = wrong if badness is None else np.where(wrong, np.nan_to_num(badness, nan=np.inf), -1)
        at = np.unravel_index(np.argmax(ranking >= ranking.max() * (1 - tolerance.APPROXIMATION)), wrong.shape)
        labels = [axis[i] for axis, i in zip(self.axes, at, strict=True)] if self.axes else list(map(int, at))
        element = f"[{', '.join(map(str, labels))}]" if self.axes or wrong.size > 1 else ""
        count = f" ({wrong.sum()} of {wrong.size} elements differ)" if wrong.size > 1 else ""
        return f"{element} is {_show(self.actual[at])}, expected {_show(self.expected[at])}{count}"


def align(actual: Any, expected: Any) -> Pair:
    ours, theirs = _axes(actual), _axes(expected)
    left, right = np.atleast_1d(np.asarray(actual)), np.atleast_1d(np.asarray(expected))
    if ours and len(ours) == len(theirs):
        for axis, (have, want) in enumerate(zip(ours, theirs, strict=True)):
            left = left.take(_positions(have, want), axis=axis)
    if left.shape != right.shape:
        raise MisalignedError(f" has shape {left.shape}, expected {right.shape}")
    return Pair(left, right, theirs or ours)


def _axes(value: Any) -> tuple[list[Any], ...]:
    if isinstance(value, pd.Series | pd.DataFrame):
        return tuple(axis.tolist() for axis in value.axes)
    return ()


def _positions(have: list[Any], want: list[Any]) -> NDArray[np.intp]:
    if have == want:
        return np.arange(len(have))
    position = {name: i for i, name in enumerate(have)}
    if not len(have) == len(want) == len(position) or position.keys() != set(want):
        raise MisalignedError(f" has the names {_some(have, want)}, expected {_some(want, have)}")
    return np.array([position[name] for name in want])


def _some(names: list[Any], others: list[Any]) -> str:
    """The first few names, those that the other side lacks leading."""
    known = set(others)
    shown = sorted(names, key=known.__contains__)[:6]
    return ", ".join(map(repr, shown)) + (", ..." if len(names) > len(shown) else "") if names else "(none)"


def _show(element: Any) -> str:
    return repr(element.item() if isinstance(element, np.generic) else element)
