"""For `boundary_mismatch`: the line that a fit has in a plot, and the lines that slips make of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eslparity.arrays import Floats
from eslparity.check.trace.calls import Fit
from eslparity.check.trace.events import vector
from eslparity.check.trace.observations import Drawing
from eslparity.models.links import LINKS

Line = tuple[float, ...]
"""An intercept and a slope, or the position of a vertical line."""

Recipe = Callable[[Floats], list[Line]]
"""From coefficients to lines."""

_TYPED = 1e-3
"""Relative error of a line from coefficients that were typed with a slip in the last digit."""


@dataclass(frozen=True, eq=False)
class Reading:
    """One way in which a fit can lie in the plot."""

    fit: Fit
    coef: Floats
    points: Floats
    """The training rows, as the plot's x and y."""
    rights: Recipe
    """The first is the fit's own line. Others are acceptable."""
    slips: Recipe
    contours: Recipe = lambda coef: []
    labels: NDArray[np.bool_] | None = None
    is_curved: bool = False

    @property
    def right(self) -> Line:
        return self.rights(self.coef)[0]

    def is_right(self, line: Line) -> bool:
        return self._makes(self.rights, line, 10 * _TYPED)

    def is_slip(self, line: Line) -> bool:
        # One number alone matches by chance too easily.
        return self._makes(self.slips, line, _TYPED if len(line) == 2 else _TYPED / 10) or self.is_contour(line)

    def is_contour(self, line: Line) -> bool:
        return self._makes(self.contours, line, _TYPED if len(line) == 2 else _TYPED / 10)

    def is_parallel(self, line: Line) -> bool:
        return bool(np.isclose(line[-1], self.right[-1], rtol=0.05))

    def classify(self, line: Line) -> NDArray[np.bool_]:
        """The training rows' labels by a line, on whichever side agrees better with the truth."""
        x, y = self.points[:, 0], self.points[:, -1]
        above = x > line[0] if len(line) == 1 else y > line[0] + line[1] * x
        return np.asarray(above if np.mean(above == self.labels) >= 0.5 else ~above)

    @cached_property
    def _printouts(self) -> list[Floats]:
        decimals = [self.coef.round(places) for places in range(1, 7)]
        digits = [np.array([float(f"{b:.{count}g}") for b in self.coef]) for count in range(2, 6)]
        return [typed for typed in decimals + digits if np.allclose(typed, self.coef, rtol=0.05, atol=0)]

    def _makes(self, recipe: Recipe, line: Line, tolerance: float) -> bool:
        trials = [(self.coef, tolerance), *((typed, 1e-9) for typed in self._printouts)]
        return any(
            len(made) == len(line)
            and all(abs(a - b) <= share * abs(b) + 1e-13 for a, b in zip(line, made, strict=True))
            for coef, share in trials
            for made in recipe(coef)
        )


def read_fit(fit: Fit, plot: Drawing) -> Iterator[Reading]:
    rows, y = fit.rows, fit.rows.response
    coef = _coefficients(fit)
    if y is None or coef is None or not np.isfinite(coef).all():
        return
    x = rows.X[:, rows.features]
    two_classes = fit.classes is not None and len(fit.classes) == 2
    if two_classes and x.shape[1] == 2:
        for order in ([0, 1], [1, 0]):
            if not (_shows(plot.x, x[:, order[1]]) and _shows(plot.y, x[:, order[0]])):
                on_axes = _shows(plot.x, x[:, order[0]]) and _shows(plot.y, x[:, order[1]])
                yield _boundary(fit, coef[[0, *np.add(order, 1)]], x[:, order], y, on_axes)
    if plot.vertical is not None:
        if two_classes and x.shape[1] == 1:
            yield _cut_point(fit, coef, x, y)
    elif "coef" in fit.answer:
        yield from _regression(fit, coef, x, y, plot)


def _coefficients(fit: Fit) -> Floats | None:
    """With the intercept first. For lda, those of the first discriminant, which is 0 midway between the means."""
    if fit.model and fit.model.has_coefficients and "coef" in fit.answer:
        return vector(fit.answer["coef"]) if fit.has_intercept and fit.rows.features else None
    if "scaling" not in fit.answer:
        return None
    direction = fit.answer["scaling"][:, 0]
    return np.array([-fit.answer["means"].mean(axis=0) @ direction, *direction])


def _cuts(fit: Fit) -> list[float]:
    """The values of the linear predictor at the boundary."""
    assert fit.classes is not None
    if "scaling" in fit.answer:
        prior, means = fit.answer["prior"], fit.answer["means"] @ fit.answer["scaling"][:, 0]
        # Many courses draw the boundary for equal priors, or through the overall mean.
        return [-np.log(prior[1] / prior[0]) / (means[1] - means[0]), 0.0, prior @ means - means.mean()]
    if fit.is_binomial and fit.settings["link"] in LINKS:
        return [float(LINKS[fit.settings["link"]].apply(np.array([0.5]))[0])]
    return [float(fit.classes.mean())]


def _boundary(fit: Fit, coef: Floats, points: Floats, y: Floats, on_axes: bool) -> Reading:
    cuts = _cuts(fit)
    levels = {cuts[0], 0.0, 0.5}

    def rights(b: Floats) -> list[Line]:
        return [((cut - b[0]) / b[2], -b[1] / b[2]) for cut in cuts]

    def contours(b: Floats) -> list[Line]:
        return [((level - b[0]) / b[2], -b[1] / b[2]) for level in {*levels, -0.5}]

    def slips(b: Floats) -> list[Line]:
        tops = [sign * (level + other * b[0]) for level in levels for sign in (1, -1) for other in (1, -1)]
        intercepts = [top / bottom for top in tops for bottom in (b[1], b[2], 1.0)]
        intercepts += [level - b[0] / b[2] for level in levels] + [level / b[2] - b[0] for level in levels]
        slopes = [sign * slope for slope in (b[1] / b[2], b[2] / b[1]) for sign in (1, -1)]
        # The fit's first coefficients are a line of the response, which is right in another plot.
        raw: list[Line] = [(b[0], b[1]), (b[0], b[2]), (b[1], b[2]), (b[2], b[1])] if on_axes else []
        return [(intercept, slope) for intercept in intercepts for slope in slopes] + raw

    return Reading(fit, coef, points, rights, slips, contours, y > y.min())


def _cut_point(fit: Fit, coef: Floats, x: Floats, y: Floats) -> Reading:
    cuts = _cuts(fit)
    return Reading(
        fit,
        coef,
        x,
        rights=lambda b: [((cut - b[0]) / b[1],) for cut in cuts],
        slips=lambda b: [((b[0] - cuts[0]) / b[1],), (b[1] / (cuts[0] - b[0]),)],
        contours=lambda b: [((level - b[0]) / b[1],) for level in (0.0, 0.5)],
        labels=y > y.min(),
    )


def _regression(fit: Fit, coef: Floats, x: Floats, y: Floats, plot: Drawing) -> Iterator[Reading]:
    def own(b: Floats) -> list[Line]:
        return [(b[0], b[1])]

    if x.shape[1] > 1:
        if plot.x is not None and _shows(plot.y, y) and len(plot.x) == len(y) and _is_polynomial(x, plot.x):
            points = np.column_stack([plot.x, y])
            yield Reading(fit, coef, points, lambda b: [(np.nan, np.nan)], own, is_curved=True)
    elif _shows(plot.x, y) and _shows(plot.y, x[:, 0]) and not _shows(plot.x, x[:, 0]):
        yield Reading(fit, coef, np.column_stack([y, x]), lambda b: [(-b[0] / b[1], 1 / b[1])], own)
    else:
        on_axes = _shows(plot.x, x[:, 0]) and _shows(plot.y, y) and not fit.is_binomial

        def slips(b: Floats) -> list[Line]:
            flipped: list[Line] = [(-b[0], b[1]), (b[0], -b[1]), (-b[0], -b[1])] if on_axes else []
            return [(b[1], b[0]), *flipped]

        yield Reading(fit, coef, np.column_stack([x, y]), own, slips)


def _shows(axis: Floats | None, values: Floats) -> bool:
    """Whether the plotted values are these, or some of them, or these among more."""
    if axis is None or np.size(axis) < 3:
        return False
    return bool(np.isin(axis, values).mean() > 0.95 or np.isin(values, axis).mean() > 0.95)


def _is_polynomial(columns: Floats, x: Floats) -> bool:
    if not np.isfinite(x).all() or len(np.unique(x)) <= columns.shape[1] + 2:
        return False
    powers = np.vander((x - x.mean()) / x.std(), columns.shape[1] + 1)
    left = columns - powers @ np.linalg.lstsq(powers, columns)[0]
    return bool((np.abs(left) <= 1e-8 * np.abs(columns).max(axis=0)).all())
