"""Profile-likelihood intervals, found as R's `confint` finds them.

With one coefficient held at b and the others refitted, z(b) = sign(b - estimate) sqrt(rise in deviance /
dispersion) is about standard normal. R evaluates z on a grid, joins the points with a cubic spline, and
reads the limits off that. They are therefore within about 1e-4 of the exact roots, and so are ours.
"""

import numpy as np
from scipy import special

from eslparity.arrays import Floats
from eslparity.errors import InputError
from eslparity.models.irls import Irls, Outcome

_STEPS_TO_LIMIT = 5
_MOST_STEPS = 9


def profile_limits(
    irls: Irls,
    x: Floats,
    offset: Floats | float,
    best: Outcome,
    se: Floats,
    dispersion: float,
    level: float,
) -> Floats:
    """A row of (lower, upper) for each coefficient. NaN where the profile does not rise far enough."""
    outer = 1 - (1 - level) / 8
    dof = x.shape[0] - x.shape[1]  # it only sets the grid, and R counts every row and column for it
    reach = special.stdtrit(dof, outer) if irls.family.estimates_dispersion else special.ndtri(outer)
    kept = best.solution.kept

    def walk(column: int, direction: int) -> list[tuple[float, float]]:
        others, eta = x[:, kept[kept != column]], best.point.eta
        points = []
        for step in range(1, _MOST_STEPS + 1):
            value = best.coef[column] + direction * step * reach / _STEPS_TO_LIMIT * se[column]
            refit = irls.run(others, offset + value * x[:, column], eta).point
            eta, rise = refit.eta, (refit.deviance - best.point.deviance) / dispersion
            if rise <= -1e-3:
                raise InputError("Profiling found a better fit, so this one had not converged. Raise maxit=.")
            points.append((value, direction * np.sqrt(max(rise, 0.0))))
            if abs(points[-1][1]) >= reach:
                break
        return points

    limits = np.full((x.shape[1], 2), np.nan)
    for column in kept:
        values, z = np.array([*walk(column, -1)[::-1], (best.coef[column], 0.0), *walk(column, 1)]).T
        limits[column] = _read_off(values, z, special.ndtri([(1 - level) / 2, (1 + level) / 2]))
    return limits


def _read_off(values: Floats, z: Floats, targets: Floats) -> Floats:
    count = 3 * len(values)
    heights = _spline(z, np.linspace(0, len(z) - 1, count))
    order = np.argsort(heights)
    places = np.linspace(values[0], values[-1], count)
    return np.asarray(np.interp(targets, heights[order], places[order], left=np.nan, right=np.nan))


def _spline(y: Floats, at: Floats) -> Floats:
    """The spline of Forsythe, Malcolm and Moler through y at 0, 1, 2, ...

    Its second derivatives m satisfy m[i-1] + 4 m[i] + m[i+1] = 6 (second difference of y), and at each end
    its third derivative is that of the cubic through the four outermost points.
    """
    size = len(y)
    system = 4 * np.eye(size) + np.eye(size, k=1) + np.eye(size, k=-1)
    system[0, :2] = system[-1, -2:] = (-1, 1)
    first, last = np.diff(y, 3)[[0, -1]] if size > 3 else (0.0, 0.0)
    m = np.linalg.solve(system, [first, *6 * np.diff(y, 2), last])
    left = np.minimum(at.astype(int), size - 2)
    ahead, behind = at - left, 1 - (at - left)
    bend = (behind**3 - behind) * m[left] + (ahead**3 - ahead) * m[left + 1]
    return np.asarray(behind * y[left] + ahead * y[left + 1] + bend / 6)
