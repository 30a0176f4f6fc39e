"""The slips in standard errors and intervals that are worked out by hand from a fit."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from eslparity.check.numbers import statistics
from eslparity.check.numbers.flow import coefficients_of
from eslparity.check.numbers.slip import Slip
from eslparity.check.numbers.subjects import Subject
from eslparity.check.numbers.summaries import kinds_of
from eslparity.check.trace.steps import Step

_USUAL_REACH = (1.6, 3.5)
"""In standard errors. A robust standard error or a correction for many tests may put a limit anywhere between."""


class Inference:
    """What a fit says of its coefficients."""

    def __init__(self, subject: Subject) -> None:
        assert subject.model
        assert subject.model.fit
        fit, self._known = subject.model.fit, subject.known
        self._coef, self._se = np.asarray(coefficients_of(fit)), np.asarray(subject.known["standard error"])
        self._dof, self._is_exact = statistics.degrees_of_freedom(fit), statistics.is_least_squares(fit)
        apart = np.arange(1, 2 * len(self._se) + 2)
        self._miscounts = np.concatenate([self._dof + apart, self._dof - apart]) if self._is_exact else np.empty(0)

    @classmethod
    def of(cls, subject: Subject) -> "Inference | None":
        return cls(subject) if subject.model and "standard error" in subject.known else None

    def by_the_divisor(self, step: Step) -> Iterator[Slip]:
        """Standard errors that are all the fit's times the root of a ratio of whole numbers."""
        values, se, dof = step.value.cells.ravel(), self._se, self._dof
        for right in [se] if len(values) == len(se) else se[:, None] if len(values) == 1 else []:
            for divisor in self._miscounts:
                if np.allclose(dof * (right / values) ** 2, divisor, rtol=1e-9, atol=0):
                    cause = f"These standard errors divide the residual sum of squares by {divisor:g}"
                    fix = "Divide by df.residual(fit)."
                    yield Slip(step, f"{cause}, and not by n - p = {dof:g}.", "standard error", right, fix)

    def by_the_quantile(self, step: Step) -> Iterator[Slip]:
        """Limits that are a quantile of t away from their coefficients, but on other degrees of freedom."""
        values, tails = step.value.cells.ravel(), (1 + np.array(statistics.LEVELS)) / 2
        reaches = (values[:, None] - self._coef) / self._se
        quantiles = special.stdtrit(self._miscounts[:, None], tails)
        for dof, tail in np.argwhere(np.isclose(quantiles[..., None], np.abs(reaches[0]), rtol=1e-11, atol=0).any(-1)):
            is_of = np.isclose(np.abs(reaches), quantiles[dof, tail], rtol=1e-11, atol=0)
            if is_of.any(axis=1).all():
                j = is_of.argmax(axis=1)
                reach = np.sign(values - self._coef[j]) * special.stdtrit(self._dof, tails[tail])
                cause = f"The quantile of t has {self._miscounts[dof]:g} degrees of freedom, and the fit {self._dof:g}."
                yield Slip(step, cause, "interval", self._coef[j] + reach * self._se[j], "Use df.residual(fit).")

    def in_an_interval(self, step: Step) -> Iterator[Slip]:
        """Two limits about a coefficient that are at no usual level, or are equal, or of which just one is right."""
        limits, fix = step.value.cells.ravel(), "Compare with confint()."
        if len(limits) != 2 or not np.isfinite(limits).all():
            return
        reaches = [reach for _, reach in statistics.multipliers(self._dof)]
        usual = special.stdtrit(self._dof, 0.975) if self._is_exact else special.ndtri(0.975)
        for b, se in zip(self._coef, self._se, strict=True):
            found = (limits - b) / se
            if np.isclose(limits.mean(), b, rtol=1e-9, atol=0):
                reach = abs(found[0])
                if not np.isclose(reach, reaches, rtol=5e-3).any() and not _USUAL_REACH[0] < reach < _USUAL_REACH[1]:
                    cause = f"This interval reaches {reach:.3g} standard errors, where one of 95% reaches {usual:.3g}."
                    yield Slip(step, cause, "interval", b + np.array([-usual, usual]) * se, fix)
            elif self._has_one_right_limit(limits, found, reaches):
                reach = abs(found[np.isclose(np.abs(found)[:, None], reaches, rtol=1e-9).any(axis=1)][0])
                cause = f"The limits lie {found[0]:.3g} and {found[1]:.3g} standard errors from the coefficient."
                yield Slip(step, cause, "interval", b + np.array([-reach, reach]) * se, fix)

    def _has_one_right_limit(self, limits: np.ndarray, found: np.ndarray, reaches: list[float]) -> bool:
        """A bound such as 0, or the estimate itself, may stand for the other."""
        is_right = np.isclose(np.abs(found)[:, None], reaches, rtol=1e-9).any(axis=1)
        other = limits[~is_right]
        if limits[0] == limits[1]:
            return bool(is_right.all())
        return len(other) == 1 and other[0] != round(other[0], 3) and not kinds_of(other[0], self._known)
