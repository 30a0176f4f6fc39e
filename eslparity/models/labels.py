"""Class labels as R's factors: levels in R's order, and a code for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eslparity import arrays
from eslparity.arrays import Frozen, Ints
from eslparity.errors import InputError, warn
from eslparity.models.collation import collation_key

__all__ = ["Labels", "collation_key", "columns_of", "is_categorical", "is_logical"]


@dataclass(frozen=True, eq=False)
class Labels(Frozen):
    levels: NDArray[Any]
    codes: Ints

    @classmethod
    def of(cls, labels: Any, name: str = "g") -> "Labels":
        """A pandas categorical and a polars Enum keep their own order. Other labels are sorted."""
        if isinstance(labels, Labels):
            return labels
        categorical = getattr(labels := _column(labels), "cat", labels)
        if hasattr(categorical, "categories"):
            levels, codes = np.array(categorical.categories), np.array(categorical.codes, dtype=np.intp)
            _refuse_missing(codes < 0, name)
            return cls(levels, codes)
        if type(getattr(labels, "dtype", None)).__name__ == "Enum":
            _refuse_missing(np.asarray(labels.is_null()), name)
            return cls(np.array(labels.dtype.categories.to_list()), np.array(labels.to_physical(), dtype=np.intp))
        return cls(*_sorted_levels(labels, name))

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    def without_empty_levels(self) -> "Labels":
        used = self.counts > 0
        return self if used.all() else Labels(self.levels[used], (np.cumsum(used) - 1)[self.codes])


def is_categorical(values: Any) -> bool:
    if isinstance(values, Labels) or hasattr(getattr(values := _column(values), "cat", values), "categories"):
        return True
    array = np.asarray(values)
    return array.ndim == 1 and array.dtype.kind in "OUT" and any(isinstance(item, str) for item in array)


def is_logical(values: Any) -> bool:
    """Booleans, whichever type of numpy, pandas or polars holds them."""
    array = np.asarray(values)
    return array.dtype == bool or (array.dtype == object and any(isinstance(x, bool | np.bool_) for x in array.flat))


def columns_of(frame: Any) -> list[Any]:
    """Of a data frame of pandas or polars, each with its own type."""
    if hasattr(frame, "iloc"):
        return [frame.iloc[:, j] for j in range(frame.shape[1])]
    return [frame[name] for name in frame.columns]


def _column(values: Any) -> Any:
    """A data frame of one column stands for that column."""
    return columns_of(values)[0] if hasattr(values, "columns") and values.shape[1:] == (1,) else values


def _refuse_missing(missing: NDArray[np.bool_], name: str) -> None:
    if missing.any():
        raise InputError(f"{name}[{missing.argmax()}] is missing or infinite. Drop the rows that have no label.")


def _sorted_levels(labels: Any, name: str) -> tuple[NDArray[Any], Ints]:
    arrays.refuse_masked(labels, name)
    values = np.asarray(labels)
    if values.dtype.kind == "T":
        values = values.astype(object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(f"{name} has shape {values.shape}. Pass one label a row.")
    # Beside text, numpy turns a NaN into the text "nan".
    is_converted = values.dtype.kind in "SU" and not isinstance(labels, np.ndarray)
    given = np.array(labels, dtype=object).ravel() if is_converted else values
    try:
        _refuse_missing(~np.isfinite(values) if values.dtype.kind == "f" else given != given, name)
        levels = np.unique(values)
    except TypeError:
        raise InputError(f"{name} has missing labels or mixes text with numbers. Give all rows one kind.") from None
    codes = np.searchsorted(levels, values)
    if len(levels) and isinstance(levels[0], str):
        if "nan" in levels:
            warn(f"{name} has the text 'nan', which is taken as a class. If it means missing, drop those rows")
        order = sorted(range(len(levels)), key=lambda i: collation_key(levels[i]))
        return levels[order], np.argsort(order)[codes]
    return levels, codes
