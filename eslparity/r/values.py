"""Python values to R values and back.

An R value travels as a tree of builtins, `{"type": ..., "values": ..., "attributes": {...}}`, so that the
worker's Python and numpy need not match ours. Numbers are raw bytes, in R's column order.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eslparity.errors import InputError
from eslparity.models.formatting import as_text

Tree = dict[str, Any]

DTYPES = {"double": np.float64, "integer": np.int32, "logical": np.int32}
NA_INTEGER = np.iinfo(np.int32).min
_NA_DOUBLE_BITS = 0x7FF00000000007A2


def to_r(value: Any) -> Tree:
    """A mapping becomes a list, a DataFrame a data.frame, a Categorical a factor and NaN a missing value."""
    if value is None:
        return _tree("NULL", [])
    if isinstance(value, pd.DataFrame):
        columns = _tree("list", [to_r(value.iloc[:, j].array) for j in range(value.shape[1])])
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
        if "class" in attributes and "data.frame" in attributes["class"]["values"]:
            return _frame(tree)
        items = [from_r(item) for item in tree["values"]]
        return dict(zip(names, items, strict=True)) if names and len(set(names)) == len(names) else items
    values = _vector(tree)
    if "dim" in attributes:
        return _shaped(np.asarray(values), attributes)
    if names is not None:
        return pd.Series(values, index=names)
    if len(values) == 1 and isinstance(values, np.ndarray):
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
    else:
        raise InputError(f"Cannot pass {kind} values to R. Convert them to numbers, text or booleans.")
    return _with(tree, {"dim": np.array(values.shape)}) if values.ndim > 1 else tree


def _vector(tree: Tree) -> Any:
    if tree["type"] == "character":
        return np.array(tree["values"], dtype=object)
    values = np.frombuffer(tree["values"], DTYPES[tree["type"]])
    if tree["type"] == "double":
        return np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN
    absent = values == NA_INTEGER
    attributes = tree["attributes"]
    if "levels" in attributes:
        ordered = "class" in attributes and "ordered" in attributes["class"]["values"]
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
    if any(column["type"] == "list" or "dim" in column["attributes"] for column in tree["values"]):
        raise InputError("R returned a data frame with a list or matrix as a column. Return plain columns.")
    frame = pd.DataFrame(dict(enumerate(map(_vector, tree["values"]))), index=index)
    return frame.set_axis(tree["attributes"]["names"]["values"], axis=1)
