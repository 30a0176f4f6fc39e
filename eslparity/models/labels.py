"""Class labels as R's factors: levels in R's order, and a code for each row."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eslparity.arrays import Frozen, Ints
from eslparity.errors import InputError

_BEFORE_LETTERS = "\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789"


@dataclass(frozen=True, eq=False)
class Labels(Frozen):
    levels: NDArray[Any]
    codes: Ints

    @classmethod
    def of(cls, labels: Any, name: str = "g") -> "Labels":
        """A pandas categorical keeps its own order. Other labels are sorted."""
        if isinstance(labels, Labels):
            return labels
        categorical = getattr(labels, "cat", labels)
        if hasattr(categorical, "categories"):
            levels, codes = np.array(categorical.categories), np.array(categorical.codes, dtype=np.intp)
            _refuse_missing(codes < 0, name)
            return cls(levels, codes)
        return cls(*_sorted_levels(labels, name))

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    def without_empty_levels(self) -> "Labels":
        used = self.counts > 0
        return self if used.all() else Labels(self.levels[used], (np.cumsum(used) - 1)[self.codes])


def is_categorical(values: Any) -> bool:
    if isinstance(values, Labels) or hasattr(getattr(values, "cat", values), "categories"):
        return True
    array = np.asarray(values)
    return array.ndim == 1 and array.dtype.kind in "OUT" and any(isinstance(item, str) for item in array)


def collation_key(text: str) -> tuple[list[int], str, list[bool]]:
    """R's order in an English locale: by letter, then by accent, then lower case first."""
    decomposed = unicodedata.normalize("NFD", text)
    plain = "".join(char for char in decomposed if not unicodedata.combining(char))
    letters = [_BEFORE_LETTERS.find(char) if char in _BEFORE_LETTERS else 64 + ord(char) for char in plain.casefold()]
    return letters, decomposed.casefold(), [char.isupper() for char in plain]


def _refuse_missing(missing: NDArray[np.bool_], name: str) -> None:
    if missing.any():
        raise InputError(f"{name}[{missing.argmax()}] is missing or infinite. Drop the rows that have no label.")


def _sorted_levels(labels: Any, name: str) -> tuple[NDArray[Any], Ints]:
    values = np.asarray(labels)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(f"{name} has shape {values.shape}. Pass one label a row.")
    try:
        _refuse_missing(~np.isfinite(values) if values.dtype.kind == "f" else values != values, name)
        levels = np.unique(values)
    except TypeError:
        raise InputError(f"{name} has missing labels or mixes text with numbers. Give all rows one kind.") from None
    codes = np.searchsorted(levels, values)
    if len(levels) and isinstance(levels[0], str):
        order = sorted(range(len(levels)), key=lambda i: collation_key(levels[i]))
        return levels[order], np.argsort(order)[codes]
    return levels, codes
