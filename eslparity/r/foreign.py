"""Other libraries' containers as those of pandas and numpy, with their names and their missing values."""

from typing import Any

import numpy as np
import pandas as pd

from eslparity.errors import InputError

_MOST_CELLS = 10_000_000


def familiar(value: Any) -> Any:
    """From polars, Arrow, xarray, and sparse, masked and structured arrays. None of their libraries is imported."""
    library = type(value).__module__.partition(".")[0]
    if library == "polars":
        return _from_polars(value.collect() if hasattr(value, "collect") else value)
    if library in ("pyarrow", "xarray") and hasattr(value, "to_pandas") and getattr(value, "ndim", 1) <= 2:
        return value.to_pandas()
    if library == "scipy" and hasattr(value, "toarray"):
        if np.prod(value.shape, dtype=float) > _MOST_CELLS:
            raise InputError(f"A sparse matrix has over {_MOST_CELLS:,} cells, too many to write out. Use less data.")
        return value.toarray()
    if isinstance(value, np.ndarray) and value.dtype.names and value.ndim == 1:
        return pd.DataFrame({name: familiar(value[name]) for name in value.dtype.names})
    if isinstance(value, np.ma.MaskedArray):
        absent: Any = {"f": np.nan, "M": np.datetime64("NaT"), "m": np.timedelta64("NaT")}.get(value.dtype.kind)
        return np.where(np.ma.getmaskarray(value), absent, value.data) if np.ma.is_masked(value) else value.data
    if isinstance(value, list | tuple) and not all(map(np.isscalar, value)):
        return [familiar(item) for item in value]
    return value


def _from_polars(value: Any) -> Any:
    """Column by column, since polars' own `to_pandas` needs Arrow."""
    if hasattr(value, "get_columns"):
        columns = {column.name: _from_polars(column) for column in value.get_columns()}
        return pd.DataFrame({name: _as_column(column) for name, column in columns.items()})
    kind = type(value.dtype).__name__
    if kind in ("Categorical", "Enum"):
        return pd.Categorical(value.to_list(), value.dtype.categories.to_list() if kind == "Enum" else None)
    if zone := getattr(value.dtype, "time_zone", None):
        return pd.DatetimeIndex(value.to_numpy(), tz="UTC").tz_convert(zone).array
    return np.asarray(value.to_numpy())


def _as_column(values: Any) -> Any:
    """pandas holds neither a matrix in a column nor days as days."""
    if values.ndim > 1:
        return list(values)
    return values.astype(object) if values.dtype == "datetime64[D]" else values
