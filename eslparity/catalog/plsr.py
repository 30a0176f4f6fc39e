"""Partial least squares: least squares along X'y, (X'X) X'y, (X'X)^2 X'y and so on (Helland, 1988)."""

import numpy as np

from eslparity.arrays import Floats
from eslparity.catalog.components import entry
from eslparity.methods.components import PLSR, PLSR_PATH


def _krylov(x: Floats, y: Floats, count: int) -> Floats:
    return np.column_stack([np.linalg.matrix_power(x.T @ x, power) @ (y @ x) for power in range(count)])


ENTRY = entry(PLSR_PATH, PLSR, _krylov)
