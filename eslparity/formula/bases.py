"""Columns that depend on the whole training column: `poly`, `scale` and the contrasts of a factor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.formula.arguments import Arguments
from eslparity.formula.variables import Numbers, numbered

_HIGHEST_DEGREE = 25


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
class Standardisation:
    centre: float
    spread: float

    @classmethod
    def of(cls, x: Floats, arguments: Arguments) -> "Standardisation":
        """Without centring, R divides by the root mean square and not by the standard deviation."""
        present, center, scale = x[~np.isnan(x)], arguments.flag("center", True), arguments.flag("scale", True)
        centre = present.mean() if center and present.size else 0.0
        return cls(centre, np.sqrt(np.sum((present - centre) ** 2) / max(len(present) - 1, 1)) if scale else 1.0)

    def __call__(self, x: Floats) -> Numbers:
        return Numbers.column((x - self.centre) / self.spread)


def polynomials(x: Floats, arguments: Arguments) -> Callable[[Floats], Numbers]:
    degree = str(arguments.given.get("degree", 1))
    if not degree.isdecimal() or not 1 <= int(degree) <= _HIGHEST_DEGREE:
        raise InputError(
            f"{arguments.call} is not supported. poly takes one variable and a degree from 1 to {_HIGHEST_DEGREE}."
        )
    return partial(_powers, int(degree)) if arguments.flag("raw", False) else OrthogonalPolynomials.of(x, int(degree))


def _powers(degree: int, x: Floats) -> Numbers:
    return numbered(x[:, None] ** np.arange(1, degree + 1))


def polynomial_contrasts(levels: int) -> tuple[Floats, list[str]]:
    """For an ordered factor. Each degree is made orthogonal to all before it, which a recurrence is not."""
    scores = np.arange(levels) - (levels - 1) / 2
    basis = np.ones((levels, 1)) / np.sqrt(levels)
    for _ in range(levels - 1):
        following = scores * basis[:, -1]
        following -= basis @ (basis.T @ following)
        basis = np.column_stack([basis, following / np.linalg.norm(following)])
    return basis[:, 1:], [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, levels))][: levels - 1]
