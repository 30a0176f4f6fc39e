"""`assert_parity`: the engine's comparison, for any value that R can return."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from eslparity.errors import InputError
from eslparity.oracle.terms import in_terms_of
from eslparity.parity import Agreement, Close, compare_values, tolerance, worst
from eslparity.r.foreign import familiar

_FEWEST_DIGITS, _MOST_DIGITS = 3, 15
_AXES: tuple[Literal["index", "columns"], ...] = ("index", "columns")
_NUMBERS = ("floating", "integer", "mixed-integer-float", "integer-na")
_TIMES = ("date", "datetime", "datetime64")


def assert_parity(
    actual: Any, expected: Any, *, digits: float | None = None, scale: float = 0.0, up_to_sign: bool = False
) -> None:
    """Assert that every element of `actual` agrees with `expected`, aligned by name where both have names.

    Numbers must share `digits` significant digits, 11 by default. One that is zero but for rounding has none:
    `scale` is the size of the terms that cancelled. With `up_to_sign` each column may be negated as a whole.
    """
    __tracebackhide__ = True
    if digits is not None and not _FEWEST_DIGITS <= digits <= _MOST_DIGITS:
        raise InputError(f"digits is {digits}. Ask for {_FEWEST_DIGITS} to {_MOST_DIGITS} significant digits.")
    if not 0 <= scale < np.inf:
        raise InputError(f"scale is {scale}. Give the size of the numbers, such as 1.")
    relative = tolerance.ROUNDING if digits is None else 10.0**-digits
    rule = Close(0.0, scale * relative / tolerance.GROWTH, scale, relative, up_to_sign)
    if not (found := list(_agreements("value", actual, expected, rule))):
        raise AssertionError("The expected value is empty, so nothing was compared.")
    result = worst(found)
    if result.status != "pass":
        agreeing = (
            "" if result.digits is None else f". {result.digits:.1f} digits agree, of {-np.log10(relative):g} asked"
        )
        raise AssertionError(result.message + agreeing)


def _agreements(name: str, actual: Any, expected: Any, rule: Close) -> Iterator[Agreement]:
    expected = familiar(expected)
    actual = _named_alike(familiar(actual), expected)
    ours, theirs = _parts(actual), _parts(expected)
    if theirs is None:
        if expected is not None and np.size(expected):
            yield _leaf(name, actual, expected, rule)
        elif actual is not None and np.size(actual):
            yield Agreement("fail", None, f"{name} has elements, expected none")
        return
    if isinstance(expected, pd.DataFrame) and (ours is None or isinstance(actual, list | tuple)):
        # R gives a matrix of one column for much that is a vector, such as coef() of a glmnet.
        is_column = expected.shape[1] == 1 and np.ndim(actual) == 1
        yield _leaf(name, actual, expected.iloc[:, 0] if is_column else expected, rule)
        return
    if ours is None and isinstance(actual, pd.Series | np.ndarray | list | tuple):
        ours = dict(actual.items()) if isinstance(actual, pd.Series) else dict(enumerate(actual))
    if ours is None or ours.keys() != theirs.keys():
        have = f"is a {type(actual).__name__}" if ours is None else f"has the parts {list(ours)}"
        yield Agreement("fail", None, f"{name} {have}, expected the parts {list(theirs)}")
        return
    for key, part in theirs.items():
        yield from _agreements(f"{name}[{key!r}]", ours[key], part, rule)


def _named_alike(actual: Any, expected: Any) -> Any:
    """With R's spelling for statsmodels' names of terms. A dict stands for a named vector."""
    if not isinstance(expected, pd.Series | pd.DataFrame):
        return actual
    if isinstance(actual, Mapping) and all(map(np.isscalar, actual.values())) and _is_named(expected.index):
        actual = pd.Series(actual)
    if isinstance(actual, pd.Series | pd.DataFrame):
        for axis, ours, theirs in zip(_AXES, actual.axes, expected.axes, strict=False):
            if _is_named(ours) and _is_named(theirs) and not ours.isin(theirs).all():
                actual = actual.set_axis(in_terms_of(ours.tolist(), theirs.tolist()), axis=axis)
    return actual


def _parts(value: Any) -> dict[Any, Any] | None:
    """The members of a list of R's, or the columns of a frame whose columns have distinct names."""
    if isinstance(value, pd.DataFrame):
        return dict(value.items()) if value.columns.is_unique and _is_named(value.columns) else None
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple) and not all(np.isscalar(item) or item is None for item in value):
        return dict(enumerate(value))
    return None


def _leaf(name: str, actual: Any, expected: Any, rule: Close) -> Agreement:
    if isinstance(actual, pd.Series | pd.DataFrame) and isinstance(expected, pd.Series | pd.DataFrame):
        # pandas numbers the rows that have no names, and R numbers them otherwise.
        for axis, ours, theirs in zip(_AXES, actual.axes, expected.axes, strict=False):
            unnamed = _is_named(ours) != _is_named(theirs) or isinstance(theirs, pd.RangeIndex)
            if unnamed and len(ours) == len(theirs):
                actual = actual.set_axis(theirs, axis=axis)
    actual, expected = _comparable(actual), _comparable(expected)
    has_fractions = "f" in (np.asarray(actual).dtype.kind, np.asarray(expected).dtype.kind)
    return compare_values({name: actual}, {name: expected}, {name: rule} if has_fractions else None)


def _is_named(axis: "pd.Index[Any]") -> bool:
    return not pd.api.types.is_integer_dtype(axis)


def _comparable(value: Any) -> Any:
    """Numbers held as objects become floats. Times become text, in UTC and to the microsecond, which R holds."""
    array = np.asarray(value)
    kind = pd.api.types.infer_dtype(array.ravel(), skipna=True)
    if kind in _TIMES:
        array = pd.to_datetime(array.ravel(), utc=True).round("us").map(str).to_numpy(object).reshape(array.shape)
    elif kind in ("timedelta", "timedelta64"):
        array = pd.to_timedelta(array.ravel()).round("us").map(str).to_numpy(object).reshape(array.shape)
    elif kind in _NUMBERS and array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array).astype(float)
    else:
        return value
    return type(value)(array, *value.axes) if isinstance(value, pd.Series | pd.DataFrame) else array
