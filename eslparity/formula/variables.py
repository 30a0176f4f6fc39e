"""The two kinds of value in a model frame, and reading them from a pandas column."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.arrays import Floats, Ints
from eslparity.errors import InputError
from eslparity.models.formatting import as_text
from eslparity.models.labels import collation_key


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats
    """A row an observation; NaN where missing."""
    suffixes: tuple[str, ...] = ("",)
    """One a column."""
    kind: type = float
    """bool, int or float. It decides what the levels are called if this becomes a factor."""

    @classmethod
    def column(cls, values: Any, kind: type = float) -> "Numbers":
        return cls(np.asarray(values, dtype=float).reshape(-1, 1), kind=kind)

    @property
    def logical(self) -> bool:
        return self.kind is bool

    @property
    def missing(self) -> NDArray[np.bool_]:
        return np.asarray(np.isnan(self.values).any(axis=1))

    def rows(self, kept: Ints) -> "Numbers":
        return replace(self, values=self.values[kept])

    def as_factor(self) -> "Factor":
        present = np.unique(self.values[~self.missing])
        codes = np.where(self.missing, -1, np.searchsorted(present, self.values[:, 0]))
        return Factor(present.astype(self.kind), codes)


@dataclass(frozen=True, eq=False)
class Factor:
    levels: NDArray[Any]
    codes: Ints
    """-1 where missing."""
    ordered: bool = False
    declared: bool = True
    """False for plain text, whose levels are only those that the fitted rows have."""

    @property
    def missing(self) -> NDArray[np.bool_]:
        return self.codes < 0

    @property
    def texts(self) -> list[str]:
        return [as_text(level) for level in self.levels.tolist()]

    def rows(self, kept: Ints) -> "Factor":
        return replace(self, codes=self.codes[kept])

    def without_unused_levels(self) -> "Factor":
        used = np.bincount(self.codes[~self.missing], minlength=len(self.levels)) > 0
        return replace(self, levels=self.levels[used], codes=np.append(np.cumsum(used) - 1, -1)[self.codes])

    def led_by(self, first: int) -> "Factor":
        order = np.array([first, *(place for place in range(len(self.levels)) if place != first)])
        return replace(self, levels=self.levels[order], codes=np.append(np.argsort(order), -1)[self.codes])

    def as_factor(self) -> "Factor":
        return self


Variable = Numbers | Factor


def numbered(columns: Floats) -> Numbers:
    count = columns.shape[1]
    return Numbers(columns, tuple(map(str, range(1, count + 1))) if count > 1 else ("",))


def read_column(column: "pd.Series[Any]") -> Variable:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Factor(
            np.array(column.cat.categories),
            np.array(column.cat.codes, dtype=np.intp),
            column.cat.ordered is True,
        )
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind == "string":
        levels = sorted(column.dropna().unique(), key=collation_key)
        return Factor(np.array(levels, dtype=object), pd.Index(levels).get_indexer(pd.Index(column)), declared=False)
    if kind in ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return Numbers.column(
            column.to_numpy(dtype=float, na_value=np.nan), {"boolean": bool, "integer": int}.get(kind, float)
        )
    raise InputError(f"The column {column.name!r} holds {kind} values. Convert it to numbers, text or categories.")
