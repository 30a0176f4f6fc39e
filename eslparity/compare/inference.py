"""Causes of differences in what is derived from a fit: standard errors, p-values, AIC and R^2."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from scipy import special, stats

from eslparity.causes import Cause, agreement
from eslparity.causes.codes import Refit
from eslparity.causes.regressions import Regression
from eslparity.parity import Case, Rules, Values, tolerance
from eslparity.sources.native import Native
from eslparity.sources.peers import Statsmodels

_UNCOUNTED = Cause(("aic-without-variance",), "R's log-likelihood with one parameter fewer gives this number.")
_PEARSON = Cause(("aic-dispersion",), "The likelihood at Pearson's dispersion, not counting it, gives this number.")
_NORMAL = Cause(("z-for-t",), "The normal distribution in place of Student's t gives these numbers.")
_CENTRED = Cause(("centred-r-squared",), "Measuring the response from its mean gives this number.")
_STOPPED = Cause(("stopping-rule",), "Run to full convergence the two agree: each stops its iteration elsewhere.")


class Inference:
    """Explains statsmodels' answer, one quantity at a time."""

    def __init__(self, case: Case, actual: Values, reference: Values, rules: Rules) -> None:
        self._case, self._actual, self._reference, self._rules = case, actual, reference, rules

    def explain(self, name: str, known: Mapping[str, Cause | None]) -> Cause | None:
        """`known` has the causes found so far, for the quantities that differ."""
        for cause, values in self._conventions(known):
            if name in values and self._agree(name, self._actual, values):
                return cause
        if self._case.method.name != "glm" or not all(self._converged):
            return None
        theirs, ours = self._converged
        shortest = Regression(self._case, ours).minimum_norm()
        fits = [(_STOPPED, ours), *shortest]
        return next((cause for cause, values in fits if name in values and self._agree(name, theirs, values)), None)

    def _agree(self, name: str, actual: Values, expected: Values) -> bool:
        return agreement({name: actual[name]}, expected, self._rules).status == "pass"

    @cached_property
    def _converged(self) -> tuple[Values, Values]:
        """Started from the maximum, our iteration takes its standard errors there."""
        start = np.nan_to_num(np.ravel(self._reference["coef"]))
        for _ in range(2):
            ours = Native().answer(self._case.changed(start=start, epsilon=tolerance.ROUNDING)).values
            start = np.nan_to_num(np.ravel(ours.get("coef", start)))
        return Statsmodels(to_the_end=True).answer(self._case).values, ours

    @np.errstate(all="ignore")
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
        if self._case.method.name == "lm":
            yield _CENTRED, {"r_squared": 1 - np.mean((inputs["y"] - reference["fitted"]) ** 2) / np.var(inputs["y"])}
        yield from Regression(self._case, reference).minimum_norm()
