"""The boundary of a linear rule between two classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.errors import InputError


@dataclass(frozen=True, eq=False)
class Boundary(Frozen):
    """The rule that picks the second class where `intercept + slope @ x > 0`."""

    intercept: float
    slope: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "intercept", float(arrays.vector(self.intercept, "intercept", 1)[0]))
        object.__setattr__(self, "slope", arrays.vector(self.slope, "slope").copy())
        super().__post_init__()

    @property
    def line(self) -> tuple[float, float]:
        """(a, b) of the line x2 = a + b x1, as R's abline takes them."""
        if len(self.slope) != 2 or self.slope[1] == 0:
            raise InputError("Only a boundary in two features that is not vertical is a line x2 = a + b x1.")
        return float(-self.intercept / self.slope[1]), float(-self.slope[0] / self.slope[1])

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """0 for the first class and 1 for the second."""
        x = arrays.matrix(X, "X")
        arrays.same_length(x.shape[1], "A row of X", len(self.slope), "slopes")
        return (self.intercept + x @ self.slope > 0).astype(np.intp)


def require_two_classes(count: int) -> None:
    if count != 2:
        raise InputError(f"A single boundary needs two classes, and there are {count}. Use predict instead.")
