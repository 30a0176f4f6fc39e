"""Causes of differences in what is derived from a fit: standard errors, p-values, AIC and R^2."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special, stats

from eslparity.causes import Cause, agreement, at_the_maximum
from eslparity.causes.codes import Refit, refitted
from eslparity.causes.regressions import Regression
from eslparity.methods.registry import model_of
from eslparity.parity import Case, Comparisons, Values, tolerance
from eslparity.sources.native import Native
from eslparity.sources.peers import Statsmodels

_UNCOUNTED = Cause(("aic-without-variance",), "R's log-likelihood with one parameter fewer gives this number.")
_PEARSON = Cause(("aic-dispersion",), "The likelihood at Pearson's dispersion, not counting it, gives this number.")
_NORMAL = Cause(("z-for-t",), "The normal distribution in place of Student's t gives these numbers.")
_CENTRED = Cause(("centred-r-squared",), "Measuring the response from its mean gives this number.")
_STOPPED = Cause(("stopping-rule",), "Run to full convergence the two agree: each stops its iteration elsewhere.")


class Inference:
    """Explains statsmodels' answer, one quantity at a time."""

    def __init__(
        self, source: Statsmodels, case: Case, actual: Values, reference: Values, comparisons: Comparisons
    ) -> None:
        self._source = source
        self._case, self._actual, self._reference, self._comparisons = case, actual, reference, comparisons

    def explain(self, name: str, known: Mapping[str, Cause | None]) -> Cause | None:
        """`known` has the causes found so far, for the quantities that differ."""
        for cause, values in self._conventions(known) if name not in ("coef", "predicted") else ():
            if name in values and self._agree(name, self._actual, values):
                return cause
        if not model_of(self._case).has_family:
            return None
        for theirs, refits in ((self._converged, self._maxima), (self._actual, self._on_the_way)):
            for cause, values in refits:
                if name in values and self._agree(name, theirs, values):
                    return cause
        return None

    def _agree(self, name: str, actual: Values, expected: Values) -> bool:
        return name in actual and agreement({name: actual[name]}, expected, self._comparisons).status == "pass"

    @cached_property
    def _converged(self) -> Values:
        return replace(self._source, to_the_end=True).answer(self._case).values

    @cached_property
    def _flipped(self) -> list[tuple[Cause, Case]]:
        """The case with the other label as the success, if it has labels."""
        y = self._case.inputs["y"]
        if isinstance(y, pd.Categorical):
            how = f"that models {y.categories[0]!r}, the first label,"
            return [(refitted("response-flipped", how), self._case.changed(y=y.codes == 0))]
        if self._source.logical_response:
            return [(refitted("response-flipped", "that models FALSE"), self._case.changed(y=1 - y))]
        return []

    @cached_property
    def _maxima(self) -> list[Refit]:
        """Our fit at full convergence, also flipped, and with aliasing spread."""
        cases = [(_STOPPED, self._case), *self._flipped]
        maxima = [(cause, case, values) for cause, case in cases if (values := at_the_maximum(case))]
        spread = [refit for _, case, values in maxima for refit in Regression(case, values).minimum_norm()]
        return [*((cause, values) for cause, _, values in maxima), *spread]

    @cached_property
    def _on_the_way(self) -> list[Refit]:
        """Where the likelihood has no maximum, the answer is wherever the iteration was stopped."""
        own = Native().answer(self._case).values
        if not (own and (own["warned"]["extreme"] or _keeps_moving(self._case, own))):
            return []
        refits = []
        for count in range(own["iterations"] - 5, own["iterations"] + 25):
            stop = refitted("separation", f"that stops after {count} iterations")
            refits.append((stop, _stopped(self._case, count)))
            for flip, case in self._flipped:
                both = Cause((*stop.codes, *flip.codes), f"{flip.evidence[:-1]} after {count} iterations.")
                refits.append((both, _stopped(case, count)))
        return refits

    def _conventions(self, known: Mapping[str, Cause | None]) -> Iterator[Refit]:
        reference, inputs = self._reference, self._case.inputs
        family, ratio = inputs.get("family", "gaussian"), -np.abs(self._actual["coef"] / self._actual["se"])
        by_z, by_t = 2 * special.ndtr(ratio), 2 * special.stdtr(reference["df_residual"], ratio)
        uses_t = family not in ("binomial", "poisson")
        if inherited := known.get("se") or known.get("coef"):
            yield inherited, {"p_value": by_t if uses_t else by_z}
        if uses_t:
            yield _NORMAL, {"p_value": by_z}
        if family in ("gaussian", "Gamma"):
            yield _UNCOUNTED, {"aic": reference["aic"] - 2}
        if family in ("gaussian", "Gamma") and "dispersion" in reference:
            mean, dispersion = np.asarray(reference["fitted"]), reference["dispersion"]
            normal, gamma = stats.norm(mean, np.sqrt(dispersion)), stats.gamma(1 / dispersion, 0, mean * dispersion)
            loglik = (gamma if family == "Gamma" else normal).logpdf(inputs["y"]).sum()
            yield _PEARSON, {"aic": -2 * loglik + 2 * (len(mean) - reference["df_residual"])}
        if model_of(self._case).is_least_squares and not inputs["intercept"]:
            yield _CENTRED, {"r_squared": 1 - np.mean((inputs["y"] - reference["fitted"]) ** 2) / np.var(inputs["y"])}
        yield from Regression(self._case, reference).minimum_norm()


def _stopped(case: Case, iterations: int) -> Values:
    return Native().answer(case.changed(maxit=iterations, epsilon=tolerance.UNDERFLOW)).values


def _keeps_moving(case: Case, values: Values) -> bool:
    """As with a rare level that has one outcome, of which R does not warn: each step adds about 1 to its log-odds."""
    later = _stopped(case, values["iterations"] + 3)
    return bool(later) and np.abs(later["predicted_link"] - values["predicted_link"]).max() > 1
