"""`bs` and `ns`: regression splines, with R's knots and R's choice of basis.

The B-splines of degree d on K interior knots are K + d + 1 functions that sum to 1, so the first is left out beside an
intercept. A natural spline is a cubic one whose second derivative vanishes at both boundary knots, and which goes on
from there in a straight line. Many bases span those. R's is what is left of a complete QR factorisation of the two
constraints after its first two columns.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from eslparity.arrays import Floats
from eslparity.errors import InputError, warn
from eslparity.formula.arguments import Arguments
from eslparity.formula.variables import Numbers, numbered

_MOST_DF, _HIGHEST_DEGREE = 1000, 25


@dataclass(frozen=True, eq=False)
class Spline:
    knots: Floats
    """With each boundary knot degree + 1 times."""
    degree: int
    mixture: Floats
    """A row a B-spline, and a column a function of the basis."""
    is_natural: bool

    @classmethod
    def of(cls, x: Floats, arguments: Arguments) -> "Spline":
        is_natural = arguments.call.function == "ns"
        degree, skipped = arguments.whole("degree", _HIGHEST_DEGREE) or 3, int(not arguments.flag("intercept", False))
        without_knots = (2 if is_natural else degree + 1) - skipped
        inner, ends = _knots(x[~np.isnan(x)], arguments, without_knots)
        knots = np.sort(np.append(inner, np.repeat(ends, degree + 1)))
        mixture = np.eye(len(inner) + degree + 1)[:, skipped:]
        if is_natural:
            curvatures = BSpline(knots, mixture, degree)(ends, 2) + 0.0  # the sign of a zero would turn a reflection
            mixture = mixture @ np.linalg.qr(curvatures.T, mode="complete").Q[:, 2:]
        return cls(knots, degree, mixture, is_natural)

    def __call__(self, x: Floats) -> Numbers:
        curves, inside = BSpline(self.knots, self.mixture, self.degree), x.clip(self.knots[0], self.knots[-1])
        if self.is_natural:
            return numbered(curves(inside) + (x - inside)[:, None] * curves(inside, 1))
        if (np.abs(x - inside) > 0).any():
            warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
        return numbered(curves(x))


def _knots(x: Floats, arguments: Arguments, without_knots: int) -> tuple[Floats, Floats]:
    """The interior and the boundary knots. `without_knots` is the width of the basis that has no interior knot."""
    call, df = arguments.call, arguments.whole("df", _MOST_DF)
    inner, ends = arguments.numbers("knots"), arguments.numbers("Boundary.knots")
    ends = np.array([x.min(initial=np.inf), x.max(initial=-np.inf)]) if ends is None else np.sort(ends)
    inside = np.sort(x[(x >= ends[0]) & (x <= ends[-1])])
    if len(ends) != 2 or not (np.isfinite(ends).all() and np.isfinite(x).all() and ends[0] < ends[1] and inside.size):
        raise InputError(f"{call} needs finite values that vary, and two boundary knots around some. Check both.")
    if inner is not None:
        if len(inner) > _MOST_DF or not ((inner > ends[0]) & (inner < ends[1])).all():
            raise InputError(f"{call} takes up to {_MOST_DF} knots, strictly between {ends[0]:g} and {ends[1]:g}.")
        return inner, ends
    if df is not None and df < without_knots:
        warn(f"'df' was too small; have used {without_knots}")
    shares = np.linspace(0, 1, max((df or 0) - without_knots, 0) + 2)[1:-1]
    inner = np.interp(1 + (len(inside) - 1) * shares, np.arange(1, len(inside) + 1), inside)
    for end in ends[np.isin(ends, inner)]:
        if not (gaps := inner[inner != end] - end).size:
            raise InputError(f"In {call}, all interior knots match the boundary knot {end:g}. Give knots = yourself.")
        warn("shoving 'interior' knots matching boundary knots to inside")
        inner[inner == end] += gaps[np.abs(gaps).argmin()] / 8
    return inner, ends
