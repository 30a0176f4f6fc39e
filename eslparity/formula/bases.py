"""Columns that depend on the whole training column: `poly`, `scale` and the contrasts of a factor."""

from dataclasses import dataclass

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.variables import Numbers


@dataclass(frozen=True)
class OrthogonalPolynomials:
    """q[j+1] = ((x - shifts[j]) q[j] - norms[j] q[j-1]) / norms[j+1], orthonormal over the training values."""

    centre: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]

    @classmethod
    def of(cls, x: Floats, degree: int) -> "OrthogonalPolynomials":
        if not np.isfinite(x).all():
            raise InputError("missing values are not allowed in 'poly'. Drop those rows first, or use raw = TRUE.")
        if degree >= len(np.unique(x)):
            raise InputError("'degree' must be less than number of unique points. Lower the degree of poly.")
        centred = x - x.mean()
        shifts, norms = [], [np.sqrt(len(x))]
        before, current = np.zeros(len(x)), np.full(len(x), 1 / norms[0])
        for _ in range(degree):
            shifts.append(centred @ current**2)
            following = (centred - shifts[-1]) * current - norms[-1] * before
            norms.append(np.linalg.norm(following))
            before, current = current, following / norms[-1]
        return cls(x.mean(), tuple(shifts), tuple(norms))

    def __call__(self, x: Floats) -> Numbers:
        q = [np.zeros(len(x)), np.full(len(x), 1 / self.norms[0])]
        for shift, norm, next_norm in zip(self.shifts, self.norms, self.norms[1:], strict=False):
            q.append(((x - self.centre - shift) * q[-1] - norm * q[-2]) / next_norm)
        return numbered(np.column_stack(q[2:]))


@dataclass(frozen=True)
class Scaling:
    centre: float
    spread: float

    @classmethod
    def of(cls, x: Floats, center: bool, scale: bool) -> "Scaling":
        """Without centring, R divides by the root mean square and not by the standard deviation."""
        present = x[~np.isnan(x)]
        centre = present.mean() if center and present.size else 0.0
        return cls(centre, np.sqrt(np.sum((present - centre) ** 2) / max(len(present) - 1, 1)) if scale else 1.0)

    def __call__(self, x: Floats) -> Numbers:
        return Numbers.column((x - self.centre) / self.spread)


def numbered(columns: Floats) -> Numbers:
    count = columns.shape[1]
    return Numbers(columns, tuple(map(str, range(1, count + 1))) if count > 1 else ("",))


def polynomial_contrasts(levels: int) -> tuple[Floats, list[str]]:
    """For an ordered factor. Each degree is made orthogonal to all before it, which a recurrence is not."""
    scores = np.arange(levels) - (levels - 1) / 2
    basis = np.ones((levels, 1)) / np.sqrt(levels)
    for _ in range(levels - 1):
        following = scores * basis[:, -1]
        following -= basis @ (basis.T @ following)
        basis = np.column_stack([basis, following / np.linalg.norm(following)])
    return basis[:, 1:], [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, levels))][: levels - 1]
