"""What every record of the trace shares, and how one is read from the list that R sent."""

import dataclasses
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

_Record = TypeVar("_Record")


@dataclass(frozen=True, eq=False, kw_only=True)
class Event:
    """Something that R saw, and where."""

    line: int | None = None
    statement: int = -1
    """The number, from 0, of the top-level statement that was running."""
    order: int = 0
    """Its place among all the events of the run."""


NOWHERE = Event()


def read_record(record: type[_Record], sent: Mapping[str, Any]) -> _Record:
    """A field that R left out, or sent as NULL, keeps its default. One that the record lacks is an error."""
    kinds = _field_types(record)  # type: ignore[arg-type]
    return record(**{name: _read(kinds[name], value) for name, value in sent.items() if value is not None})


@cache
def _field_types(record: type) -> dict[str, Any]:
    return typing.get_type_hints(record)


def _read(kind: Any, value: Any) -> Any:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return _read(parts[0], value)
    if origin is tuple:
        return tuple(_read(parts[0], item) for item in (value if isinstance(value, list) else vector(value).tolist()))
    if origin is np.ndarray:
        return vector(value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, Mapping):
        return read_record(kind, value)
    return kind(np.asarray(value).item()) if kind in (int, float, bool) else value  # it may come with a name


def vector(value: Any) -> Any:
    """R has no scalars, so what arrived as one is a vector of length 1."""
    return value if value is None or isinstance(value, pd.Categorical) else np.atleast_1d(value)
