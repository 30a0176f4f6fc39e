"""Turning what users pass into arrays, or into an error that says what is wrong with it."""

import itertools
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eslparity.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]
_Array = TypeVar("_Array", bound=NDArray[Any])


def finite(values: ArrayLike, name: str) -> Floats:
    """Finite numbers of any shape, not copied."""
    refuse_masked(values, name)
    _refuse_categories(values, name)
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiubO" or (array.dtype.kind == "O" and _holds(array.flat, (str, bytes))):
            raise TypeError
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be an array of numbers. For text or missing values use eslparity.formula."
        ) from None
    with np.errstate(over="ignore", invalid="ignore"):
        suspect = not np.isfinite(np.einsum(array, range(array.ndim), []))  # one quick pass, and no array of flags
    if suspect and not np.isfinite(array).all():
        at = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]
        where = f"{name}[{', '.join(map(str, at))}]" if array.ndim else name
        raise InputError(f"{where} is {np.atleast_1d(array)[tuple(at)]}. Remove or replace NaN and Inf.")
    return array


def refuse_masked(values: Any, name: str) -> None:
    """numpy would use the value under the mask."""
    if isinstance(values, list | tuple) and _holds(values, np.ma.MaskedArray):
        masks = [np.ma.is_masked(part) for part in values]
    elif isinstance(values, np.ma.MaskedArray):
        masks = np.ma.getmaskarray(values)  # type: ignore[assignment]
    else:
        return
    if np.any(masks):
        at = ", ".join(map(str, np.argwhere(np.atleast_1d(masks))[0]))
        raise InputError(f"{name}[{at}] is masked. Drop or fill the masked values.")


def _refuse_categories(values: Any, name: str) -> None:
    """numpy would read categories such as 4, 6 and 8 as quantities, where R fits a factor."""
    if hasattr(values, "iloc") and values.ndim == 2:
        kinds = {f"The column {column!r} of {name}": kind for column, kind in values.dtypes.items()}
    else:
        kinds = {name: getattr(values, "dtype", None)}
    for what, kind in kinds.items():
        if hasattr(kind, "categories"):
            raise InputError(
                f"{what} is categorical. To fit it as a factor use eslparity.formula;"
                " if it holds quantities, convert it with .astype(float)."
            )


def _holds(items: Any, kinds: type | tuple[type, ...]) -> bool:
    return any(issubclass(kind, kinds) for kind in set(map(type, items)))


def by_name(values: Any, names: Sequence[Any], name: str) -> Any:
    """A Series or a mapping in the order of `names`. Anything else, or a Series with no names, is in order already."""
    if not (isinstance(values, Mapping) or (hasattr(values, "iloc") and values.ndim == 1)):
        return values
    keys, given = list(values.keys()), dict(values.items())
    if all(each in given for each in names) and len(given) == len(keys):
        return [given[each] for each in names]
    if not isinstance(values, Mapping) and keys == list(range(len(keys))):
        return values
    absent = next((each for each in names if each not in given), None)
    problem = "has a name twice" if absent is None else f"has no value named {absent!r}"
    raise InputError(f"{name} {problem}. Name each of its values once, or pass a list in the order {list(names)}.")


def same_rows(**by_row: Any) -> None:
    """Rows are paired by position, so the pandas objects among these must list the same rows in the same order."""
    indexed = [(name, values.index) for name, values in by_row.items() if hasattr(values, "iloc")]
    for (first, index), (second, other) in itertools.pairwise(indexed):
        if len(index) == len(other) and not index.equals(other):
            raise InputError(
                f"{first} and {second} have different indexes, so their rows may not belong together."
                f" Pass {second}.loc[{first}.index] to pair them by label, or {second}.to_numpy() to pair them by"
                " position."
            )


def matrix(values: ArrayLike, name: str) -> Floats:
    """A row an observation. A vector is one column."""
    array = finite(values, name)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has {array.ndim} dimensions. Pass a matrix, with a row an observation.")
    if len(array) == 0:
        raise InputError(f"{name} has no rows. Pass at least one observation.")
    return array[:, None] if array.ndim == 1 else array


def vector(values: ArrayLike, name: str, length: int | None = None, of: str = "rows") -> Floats:
    array = np.atleast_1d(finite(values, name))
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}. Pass a vector.")
    if length is not None:
        same_length(len(array), name, length, of)
    return array


def same_length(actual: int, name: str, expected: int, of: str = "rows") -> None:
    if actual != expected:
        raise InputError(f"{name} has length {actual}, but the number of {of} is {expected}. Give one value for each.")


def whole(value: Any, name: str, least: int) -> int:
    if not isinstance(value, Real) or value % 1 != 0 or value < least:
        raise InputError(f"{name} is {value!r}. It must be a whole number, {least} or more.")
    return int(value)  # type: ignore[call-overload, no-any-return]


def one_of(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}. Use one of: {', '.join(choices)}.")


def priors(values: ArrayLike, classes: int | NDArray[Any]) -> Floats:
    """`classes` are the levels, or their number if they are numbered from 0."""
    levels = list(range(classes)) if isinstance(classes, int) else classes.tolist()
    prior = vector(by_name(values, levels, "prior"), "prior", len(levels), "classes")
    # R accepts a sum that rounds to 1 at five decimals.
    if (prior < 0).any() or round(prior.sum(), 5) != 1:
        raise InputError(f"invalid prior {prior.tolist()}: priors must be non-negative and sum to 1.")
    return prior.copy()


def read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


class Frozen:
    """Base of the frozen dataclasses: it locks their arrays too."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                read_only(value)
