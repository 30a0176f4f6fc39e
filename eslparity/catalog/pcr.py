"""Principal components regression: least squares along the leading eigenvectors of X'X."""

import numpy as np

from eslparity.catalog.components import entry
from eslparity.methods.components import PCR, PCR_PATH

ENTRY = entry(PCR_PATH, PCR, lambda x, y, count: np.linalg.eigh(x.T @ x).eigenvectors[:, -count:])
