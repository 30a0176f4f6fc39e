"""Principal components, as `prcomp`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from eslparity import arrays
from eslparity.arrays import Floats, Frozen
from eslparity.errors import InputError
from eslparity.models.compressed import Centred, Compressed, borrowed, norms, projected, require_columns
from eslparity.models.cores import cores_from_blas
from eslparity.models.design import Recipe
from eslparity.models.regression import frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponents(Frozen):
    sdev: Floats
    rotation: Floats
    """A row a variable and a column a component, whose largest loading is positive."""
    scores: Floats
    center: Floats
    scale: Floats
    names: tuple[str, ...]
    _recipe: Recipe

    @property
    def explained(self) -> Floats:
        """Each component's share of the variance."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.sdev**2 / (self.sdev @ self.sdev))

    @property
    def table(self) -> "pd.DataFrame":
        """R's summary, not rounded."""
        rows = np.column_stack([self.sdev, self.explained, np.cumsum(self.explained)])
        titles = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")
        return frame({f"PC{k}": row for k, row in enumerate(rows, 1)}, titles)

    def predict(self, X: Any) -> Floats:
        """The scores of new rows."""
        return projected(self._recipe.build(X)[0], self.center, self.rotation / self.scale[:, None])

    def __repr__(self) -> str:
        shown = ", ".join(f"{value:.4g}" for value in self.sdev[:6]) + ", ..." * (len(self.sdev) > 6)
        return f"PrincipalComponents(sdev={shown})"


def prcomp(X: ArrayLike, scale: bool = False, *, center: bool = True, rank: int | None = None) -> PrincipalComponents:
    """`scale` gives each column variance 1. `rank` keeps only so many columns of `rotation` and `scores`."""
    design = borrowed(X)
    x = design.matrix
    require_columns(x)
    most = min(x.shape) if rank is None else min(arrays.whole(rank, "rank", 1), *x.shape)
    with cores_from_blas(*x.shape):
        data = Compressed.of(x).centred(center)
        mean, units = data.x_mean, scale_columns(data, len(x), scale, design.names)
        _, sizes, axes = decomposed(data.x)
    del data  # as large as wide data itself
    rotation = axes[:most].T
    rotation *= np.where(rotation.max(axis=0) < -rotation.min(axis=0), -1.0, 1.0)
    scores = projected(x, mean, rotation / units[:, None] if scale else rotation)
    sdev = sizes[: min(x.shape)] / np.sqrt(max(len(x) - 1, 1))
    return PrincipalComponents(sdev, rotation, scores, mean, units, design.names, design.recipe)


def scale_columns(data: Centred, rows: int, scale: bool, names: tuple[str, ...]) -> Floats:
    """Divides the columns by their root mean squares, over n - 1, and returns these. Without `scale` they are 1."""
    if not isinstance(scale, bool | np.bool_):
        raise InputError("scale must be True or False. To use other units, divide the columns by them first.")
    if not scale:
        return np.ones(len(names))
    units = norms(data.x) / np.sqrt(max(rows - 1, 1))
    if not units.all():
        raise InputError(
            f"cannot rescale the constant column {names[units.argmin()]} to unit variance. Drop it, or do not scale."
        )
    np.divide(data.x, units, out=data.x)
    return np.asarray(units)


def decomposed(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin singular value decomposition U, d, V'. It may overwrite the rows."""
    if rows.shape[1] <= len(rows):
        return np.linalg.svd(rows, full_matrices=False)
    # Through the square factor, wide rows need room for one copy of themselves and not for three.
    r, q = scipy.linalg.rq(rows, overwrite_a=True, mode="economic", check_finite=False)
    left, sizes, right = np.linalg.svd(r)
    for start in range(0, q.shape[1], len(q)):
        q[:, start : start + len(q)] = right @ q[:, start : start + len(q)]
    return left, sizes, q
