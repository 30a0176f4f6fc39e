"""Least squares with the elastic net's penalty, solved exactly.

    minimise  |z - A b|^2 / 2  +  sum_j f_j (l1 |b_j| + l2 b_j^2 / 2)

Once it is known which coefficients are not zero, and their signs, the penalty is smooth and the minimum solves a
linear system. Call such a choice a face. The search goes to the minimum of its face, dropping any coefficient that
reaches zero on the way, and then admits the columns whose correlation with the residual exceeds their penalty.
Every step lowers the objective, so no face comes twice, and the last one is the optimum to within rounding. Along a
path the previous face is nearly right, and two or three systems are enough.

This is the active-set method of Osborne, Presnell and Turlach (2000), with many columns admitted at a time.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack, solve_triangular

from eslparity.arrays import Floats, Ints
from eslparity.models.compressed import norms
from eslparity.models.links import EPSILON
from eslparity.models.solver import cholesky, triangular_factor

_DEPENDENT = 1e-10
"""A column with less than this share of its norm new lies in the span of those before it."""
_NOISE = 8 * EPSILON
_ONE_STEP, _TWO_STEPS = 1e-3, 1e-8
"""The reciprocal condition numbers down to which a Cholesky factor gives full accuracy in so many steps."""
_FEW = 10


class PenalisedSquares:
    def __init__(self, a: Floats, z: Floats, factors: Floats) -> None:
        """A column whose factor is 0 is free: the others are fitted to what it leaves."""
        self._is_free = factors == 0
        self._on_free = np.zeros((0, len(factors) + 1))
        if self._is_free.any():
            free, rest = a[:, self._is_free], np.column_stack([a[:, ~self._is_free], z])
            sizes = np.fmax(norms(free), np.finfo(float).tiny)
            self._on_free = np.linalg.lstsq(free / sizes, rest, rcond=_DEPENDENT)[0] / sizes[:, None]
            rest -= free @ self._on_free
            a, z = rest[:, :-1], rest[:, -1]
        self._a, self._z, self._factors = a, z, factors[~self._is_free]
        self._norms, self._z_norm = norms(a), float(np.linalg.norm(z))
        self._gram = a.T @ a if a.shape[1] <= len(a) else None
        self._kernel: tuple[bytes, Floats] | None = None
        self._factored: tuple[tuple[float, bytes], tuple[Floats, int]] | None = None

    @property
    def entry(self) -> float:
        """The least l1 at which every penalised coefficient is zero."""
        return float(np.max(np.abs(self._z @ self._a) / self._factors, initial=0.0))

    def solve(self, l1: float, l2: float, start: Floats) -> Floats:
        """An infinite l1 fits the free columns alone."""
        b = start[~self._is_free]
        if np.isinf(l1):
            b[:] = 0.0
        elif l1 == 0 and l2 > 0 and len(b):
            self._descend(b, np.arange(len(b)), np.zeros(len(b)), l1, l2)
        else:
            self._search(b, l1, l2)
        coef = np.empty(len(start))
        coef[~self._is_free], coef[self._is_free] = b, self._on_free[:, -1] - self._on_free[:, :-1] @ b
        return coef

    def _search(self, b: Floats, l1: float, l2: float) -> None:
        active = np.flatnonzero(b)
        active = self._descend(b, active, np.sign(b[active]), l1, l2)
        visits: dict[bytes, int] = {}
        while True:
            pull = self._residual(b, active) @ self._a
            excess = np.abs(pull) - l1 * self._factors - _NOISE * self._norms * (self._z_norm + self._norms @ np.abs(b))
            excess[active] = 0.0
            entering = np.flatnonzero(excess > 0)
            if not len(entering):
                return
            # Columns that enter together can all be turned back. One alone cannot, unless its excess was rounding.
            face = np.sign(b).astype(np.int8).tobytes()
            visits[face] = visits.get(face, 0) + 1
            if visits[face] > 2:
                return
            room = max(len(active), _FEW) if l2 else max((len(self._a) - len(active)) // 2, 1)
            order = np.argsort(-excess[entering] / self._norms[entering], kind="stable")
            entering = np.sort(entering[order[: room if visits[face] == 1 else 1]])
            signs = np.append(np.sign(b[active]), np.sign(pull[entering]))
            active = self._descend(b, np.append(active, entering), signs, l1, l2)

    def _descend(self, b: Floats, active: Ints, signs: Floats, l1: float, l2: float) -> Ints:
        """Move b to the minimum of this face, or of one of its edges. Returns the columns that are left."""
        while len(active):
            here = b[active]
            step, is_endless = self._step(b, active, signs, l1, l2)
            closing = step * signs < 0
            if not l1:
                # With no kink at zero a coefficient may cross it. Only a dependent column, the last to move, leaves.
                closing[: np.flatnonzero(step)[-1] if is_endless else None] = False
            reach = np.divide(-here, step, out=np.full(len(step), np.inf), where=closing)
            first = reach.min()
            if first > 1 and not is_endless:
                b[active] = here + step
                break
            leaving = reach <= first
            target = np.where(leaving, 0.0, here + first * step)
            if first > 0 and not is_endless and np.count_nonzero(reach <= 1) > 1:
                # Dropping all that would cross saves a system for each, and is safe if it does as well.
                clipped = np.where(reach <= 1, 0.0, here + step)
                if self._objective(clipped, active, l1, l2) < self._objective(target, active, l1, l2):
                    leaving, target = reach <= 1, clipped
            b[active] = target
            active, signs = active[~leaving], signs[~leaving]
        return active

    def _step(self, b: Floats, active: Ints, signs: Floats, l1: float, l2: float) -> tuple[Floats, bool]:
        """To the minimum of the face. If its columns are dependent, an endless direction that keeps the fit."""
        factors, here = self._factors[active], b[active]
        if l2 and len(active) > len(self._a):
            return self._minimum_by_rows(active, l1 / l2 * signs, l2) - here, False
        # Of wide data the active columns are few, and are gathered. Tall data is used whole, with zeros for the rest.
        if self._gram is None:
            columns, moved, at = self._a[:, active], here.copy(), np.arange(len(active))
        else:
            columns, moved, at = self._a, b.copy(), active
        # Each lambda of a lasso starts on the face where the last one ended.
        if self._factored is None or self._factored[0] != (l2, active.tobytes()):
            gram = columns.T @ columns if self._gram is None else self._gram.take(active, 0).take(active, 1)
            found = _factor(gram, l2 * factors, lambda some: self._a[some, active], len(self._a))
            self._factored = (l2, active.tobytes()), found
        r, steps = self._factored[1]
        if steps > 2 and (dependent := np.abs(np.diag(r)) <= _DEPENDENT * self._norms[active]).any():
            return _flat_direction(r, int(dependent.argmax()), signs, l1 * factors), True
        for _ in range(steps):
            pull = ((self._z - columns @ moved) @ columns)[at]
            moved[at] += lapack.dpotrs(r, pull - factors * (l1 * signs + l2 * moved[at]))[0]
        return moved[at] - here, False

    def _minimum_by_rows(self, active: Ints, shrink: Floats, l2: float) -> Floats:
        """With more columns than rows the smaller system is (A F^-1 A' + l2 I) u = z + A s, for b = F^-1 A'u - s."""
        columns = self._a if len(active) == self._a.shape[1] and (np.diff(active) > 0).all() else self._a[:, active]
        factors = self._factors[active]

        def scaled(some: slice) -> Floats:
            return np.asarray((columns[:, some] / np.sqrt(factors[some])).T)

        if self._kernel is None or self._kernel[0] != active.tobytes():
            whole = scaled(slice(None))
            self._kernel = active.tobytes(), whole.T @ whole
        r, steps = _factor(self._kernel[1], np.full(len(columns), l2), scaled, len(active))
        u, b = np.zeros(len(columns)), -shrink
        for _ in range(steps + 1):
            change = lapack.dpotrs(r, self._z - columns @ b - l2 * u)[0]
            u, b = u + change, b + change @ columns / factors
        return b

    def _residual(self, b: Floats, active: Ints) -> Floats:
        return self._z - (self._a[:, active] @ b[active] if self._gram is None else self._a @ b)

    def _objective(self, values: Floats, active: Ints, l1: float, l2: float) -> float:
        b = np.zeros(len(self._factors))
        b[active] = values
        residual = self._residual(b, active)
        return float(residual @ residual / 2 + self._factors[active] @ (l1 * np.abs(values) + l2 / 2 * values**2))


def _factor(gram: Floats, ridge: Floats, block: Callable[[slice], Floats], rows: int) -> tuple[Floats, int]:
    """R with R'R = M'M + diag(ridge), and how many steps of refinement it needs. `block` gives the rows of M."""
    sizes = np.sqrt(np.fmax(gram.diagonal() + ridge, np.finfo(float).tiny))
    scaled = gram / sizes / sizes[:, None]
    np.fill_diagonal(scaled, 1.0)
    r = cholesky(scaled)
    if r is not None and (reciprocal := lapack.dpocon(r, 1.0)[0]) > _TWO_STEPS:
        return r * sizes, 1 if reciprocal > _ONE_STEP else 2
    stacked = np.vstack([triangular_factor(block, rows, len(gram)), np.diag(np.sqrt(ridge))])
    return np.asarray(np.linalg.qr(stacked, mode="r")), 4


def _flat_direction(r: Floats, dependent: int, signs: Floats, prices: Floats) -> Floats:
    """Trades a column against those that span it, the way that lowers the penalty. On a tie the later one goes."""
    direction = np.zeros(len(r))
    direction[dependent] = -signs[dependent]
    direction[:dependent] = signs[dependent] * solve_triangular(r[:dependent, :dependent], r[:dependent, dependent])
    slopes = prices * signs * direction
    return -direction if slopes.sum() > _DEPENDENT * np.abs(slopes).sum() else direction
