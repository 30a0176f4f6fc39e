"""Python values to R values and back.

An R value travels as a tree of builtins, `{"type": ..., "values": ..., "attributes": {...}}`, so that the
worker's Python and numpy need not match ours. Numbers are raw bytes, in R's column order.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.errors import InputError
from eslparity.models.formatting import as_text
from eslparity.r.foreign import familiar

Tree = dict[str, Any]

DTYPES = {"double": np.float64, "integer": np.int32, "logical": np.int32}
NA_INTEGER = np.iinfo(np.int32).min
_NA_DOUBLE_BITS = 0x7FF00000000007A2
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def to_r(value: Any) -> Tree:
    """A mapping becomes a list, a DataFrame a data.frame, a Categorical a factor and NaN a missing value."""
    if value is None:
        return _tree("NULL", [])
    value = familiar(value)
    if isinstance(value, pd.DataFrame):
        columns = _tree("list", [_column(value.iloc[:, j].array) for j in range(value.shape[1])])
        named = value.index.is_unique and pd.api.types.is_string_dtype(value.index) and len(value) > 0
        rows = value.index.tolist() if named else np.arange(1, len(value) + 1)
        return _with(columns, {"names": _text(value.columns), "class": "data.frame", "row.names": rows})
    if isinstance(value, pd.Series):
        named = pd.api.types.is_string_dtype(value.index)
        return _with(to_r(value.array), {"names": _text(value.index)} if named else {})
    if isinstance(value, pd.Categorical):
        codes = np.where(value.codes < 0, NA_INTEGER, value.codes.astype(np.int32) + 1)
        kind = ["ordered", "factor"] if value.ordered else "factor"
        return _with(_numbers("integer", codes), {"levels": _text(value.categories), "class": kind})
    if isinstance(value, Mapping):
        return _with(_tree("list", [to_r(item) for item in value.values()]), {"names": _text(value)})
    if isinstance(value, list | tuple):
        if any(isinstance(item, Mapping | np.ndarray | pd.Series | pd.DataFrame) for item in value):
            return _tree("list", [to_r(item) for item in value])
        return _array(np.array(value, dtype=object))
    return _array(np.asarray(value, dtype=object if isinstance(value, str) else None))


def from_r(tree: Tree) -> Any:
    """Named vectors become Series, matrices with dimnames DataFrames, and bare single values scalars."""
    if tree["type"] == "NULL":
        return None
    attributes = tree["attributes"]
    names = attributes["names"]["values"] if "names" in attributes else None
    if tree["type"] == "list":
        if "data.frame" in _words(tree, "class"):
            return _frame(tree)
        items = [from_r(item) for item in tree["values"]]
        return dict(zip(names, items, strict=True)) if names and len(set(names)) == len(names) else items
    values = _vector(tree)
    if "dim" in attributes:
        return _shaped(np.asarray(values), attributes)
    if names is not None:
        return pd.Series(values, index=names)
    if len(values) == 1 and not isinstance(values, pd.Categorical):
        return values.tolist()[0]
    return values


def _tree(kind: str, values: Any) -> Tree:
    return {"type": kind, "values": values, "attributes": {}}


def _with(tree: Tree, attributes: Mapping[str, Any]) -> Tree:
    for name, value in attributes.items():
        tree["attributes"][name] = value if isinstance(value, dict) else to_r(value)
    return tree


def _text(items: Any) -> Tree:
    return _tree("character", [as_text(item) for item in items])


def _numbers(kind: str, values: NDArray[Any]) -> Tree:
    numbers = values.astype(DTYPES[kind], copy=False)
    if kind == "double" and (absent := np.isnan(numbers)).any():
        numbers = np.where(absent, _NA_DOUBLE_BITS, numbers.view(np.int64))
    return _tree(kind, numbers.tobytes(order="F"))


def _column(values: Any) -> Tree:
    """Rows that each hold a vector make a matrix if all are as long, and a list otherwise."""
    if not len(values) or not isinstance(values[0], list | tuple | np.ndarray):
        return to_r(values)
    rows = list(values)
    return to_r(np.array(rows)) if len(set(map(np.shape, rows))) == 1 else _tree("list", list(map(to_r, rows)))


def _times(values: NDArray[Any], kind: str) -> Tree:
    """R counts days or seconds from 1970. A time with no zone is taken as UTC, so that no machine moves it."""
    flat = values.ravel()

    def counted(spans: Any, unit: Any) -> Tree:
        return _numbers("double", np.asarray(spans / pd.Timedelta(1, unit), np.float64).reshape(values.shape))

    if kind.startswith("timedelta"):
        return _with(counted(pd.to_timedelta(flat), "s"), {"class": "difftime", "units": "secs"})
    since = pd.to_datetime(flat, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
    if kind == "date" or values.dtype == "datetime64[D]":
        return _with(counted(since, "D"), {"class": "Date"})
    zone = next((time.tzinfo for time in flat if getattr(time, "tzinfo", None)), None)
    name = getattr(zone, "key", None) or getattr(zone, "zone", "UTC")
    return _with(counted(since, "s"), {"class": ["POSIXct", "POSIXt"], "tzone": name})


def _array(values: NDArray[Any]) -> Tree:
    kind = pd.api.types.infer_dtype(values.ravel(order="K"), skipna=True)
    absent = np.asarray(pd.isna(values))
    if kind in ("string", "empty"):
        tree = _tree("character", np.where(absent, None, values).ravel(order="F").tolist())  # type: ignore[call-overload]
    elif kind == "boolean":
        tree = _numbers("logical", np.where(absent, NA_INTEGER, values))
    elif kind == "integer" and not absent.any() and (np.abs(values.astype(float)) < 2**31).all():
        tree = _numbers("integer", values)
    elif kind in ("integer", "floating", "mixed-integer-float", "integer-na"):
        tree = _numbers("double", np.where(absent, np.nan, values) if values.dtype == object else values)
    elif kind in ("date", "datetime", "datetime64", "timedelta", "timedelta64"):
        tree = _times(values, kind)
    else:
        raise InputError(f"Cannot pass {kind} values to R. Convert them to numbers, text, booleans or dates.")
    return _with(tree, {"dim": np.array(values.shape)}) if values.ndim > 1 else tree


def _words(tree: Tree, attribute: str) -> list[str]:
    return list(tree["attributes"][attribute]["values"]) if attribute in tree["attributes"] else []


def _vector(tree: Tree) -> Any:
    values, kinds = _stored(tree), _words(tree, "class")
    if tree["type"] == "character":
        return values
    if "Date" in kinds:
        return np.where(np.isfinite(values), np.floor(values), np.nan).astype("datetime64[D]")
    if "POSIXct" in kinds:
        times = np.round(values * 1e6).astype("datetime64[us]")
        [zone, *_] = *_words(tree, "tzone"), ""
        return times if zone in ("", "UTC", "GMT") else pd.DatetimeIndex(times, tz="UTC").tz_convert(zone).array
    if "difftime" in kinds and (units := _words(tree, "units")):
        return np.round(values * (1e6 * _SECONDS[units[0]])).astype("timedelta64[us]")
    return values


def _stored(tree: Tree) -> Any:
    if tree["type"] == "character":
        return np.array(tree["values"], dtype=object)
    values = np.frombuffer(tree["values"], DTYPES[tree["type"]])
    if tree["type"] == "double":
        return np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN
    absent = values == NA_INTEGER
    attributes = tree["attributes"]
    if "levels" in attributes:
        ordered = "ordered" in _words(tree, "class")
        labels = np.array([None, *attributes["levels"]["values"]], dtype=object)[np.where(absent, 0, values)]
        levels = [level for level in attributes["levels"]["values"] if level is not None]
        return pd.Categorical(labels, levels, ordered)
    if absent.any():
        return np.where(absent, np.nan, values)
    return values.astype(bool if tree["type"] == "logical" else np.int64)


def _shaped(values: NDArray[Any], attributes: Mapping[str, Tree]) -> Any:
    shaped = values.reshape(_vector(attributes["dim"]), order="F")
    axes = [axis["values"] or None for axis in attributes["dimnames"]["values"]] if "dimnames" in attributes else []
    if not any(axes) or shaped.ndim > 2:
        return shaped
    return pd.Series(shaped, axes[0]) if shaped.ndim == 1 else pd.DataFrame(shaped, axes[0], axes[1])


def _frame(tree: Tree) -> pd.DataFrame:
    rows = tree["attributes"]["row.names"]
    index = rows["values"] if rows["type"] == "character" else None
    columns = list(_plain_columns(tree))
    frame = pd.DataFrame({j: values for j, (_, values) in enumerate(columns)}, index=index)
    return frame.set_axis([name for name, _ in columns], axis=1)


def _plain_columns(frame: Tree) -> Iterator[tuple[str, Any]]:
    """A matrix or a frame within a frame is spread out as R prints it: `m.1`, `m.2`."""
    for name, column in zip(_words(frame, "names"), frame["values"], strict=True):
        if "data.frame" in _words(column, "class"):
            yield from ((f"{name}.{inner}", values) for inner, values in _plain_columns(column))
        elif column["type"] == "list":
            yield name, np.fromiter(map(from_r, column["values"]), object)
        elif np.ndim(values := from_r(column) if "dim" in column["attributes"] else ()) != 2:
            yield name, _vector(column)
        else:
            matrix = pd.DataFrame(values)
            for label, part in matrix.items():
                suffix = f".{label + 1 if isinstance(label, int) else label}" * (matrix.shape[1] > 1)
                yield name + suffix, part.to_numpy()
