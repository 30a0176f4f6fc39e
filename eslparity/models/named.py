"""A vector that shows its names, as R's do, and is otherwise a plain array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eslparity.errors import InputError
from eslparity.models.formatting import together

_DIGITS = 7
_WIDTH = 80


class Named(np.ndarray[Any, np.dtype[np.float64]]):
    """`coef["x"]` and `coef[1]` both work. Arithmetic and slices drop the names, and `round` keeps them."""

    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: ArrayLike, names: Sequence[str]) -> "Named":
        named = np.array(values, dtype=float).view(cls)
        named.names = tuple(names)
        return named

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        rounded = np.asarray(self).round(decimals, out)
        return Named.of(rounded, self.names) if out is None else rounded

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.names:
            raise InputError(f"There is no {key!r}. Use one of: {', '.join(self.names)}.")
        return np.asarray(self)[self.names.index(key) if isinstance(key, str) else key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Named.of, (np.asarray(self), self.names)

    def __repr__(self) -> str:
        if not self.names:
            return repr(np.asarray(self))
        values = [text.replace("NaN", "NA") for text in together(np.asarray(self), _DIGITS)]
        width = max(map(len, (*self.names, *values)))
        count = max(1, _WIDTH // (width + 1))
        rows = (row[at : at + count] for at in range(0, len(values), count) for row in (self.names, values))
        return "\n".join(" ".join(cell.rjust(width) for cell in row) for row in rows)

    def __str__(self) -> str:
        return repr(self) if self.names else str(np.asarray(self))
