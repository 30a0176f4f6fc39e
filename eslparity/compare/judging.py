"""Holding a library's answer against the reference's, one quantity at a time, and finding each cause."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eslparity.causes import Cause, agreement, explain, observable, observable_comparisons
from eslparity.compare.inference import Inference
from eslparity.compare.translation import Translation
from eslparity.parity import Agreement, Case, Check, Comparisons, Values
from eslparity.report import Way
from eslparity.sources.estimator import Estimator
from eslparity.sources.native import Native
from eslparity.sources.peers import Statsmodels

SHOWN = ("coef", "se", "p_value", "predicted", "posterior", "labels", "r_squared", "deviance", "aic")
UNDEFINED = "neither has a value"
_OF_THE_FIT = ("coef", "predicted", "posterior", "labels")
_BY_COLUMN = ("coef", "se", "p_value")
_NAMES_SHOWN = 4
_NO_FREEDOM = Cause(
    ("undefined",), "The fit has as many coefficients as rows, so this divides by 0 degrees of freedom."
)

Outcome = tuple[Check, Cause | None]
Peer = Estimator | Statsmodels


@dataclass(frozen=True)
class Judge:
    case: Case
    reference: Values
    way: Way

    def unanswered(self, source: str, message: str, crashed: bool = False) -> Outcome:
        return replace(self._blank(source), status="error" if crashed else "skipped", message=message), None

    def peer(self, source: Peer) -> tuple[Values, list[Outcome]]:
        answer = source.answer(self.case)
        if answer.refusal is not None:
            return {}, [self.unanswered(source.name, answer.refusal, crashed=True)]
        # A quasi family has no likelihood, so R has no AIC to differ from.
        offered = [each for each in SHOWN if each in answer.values and not _is_absent(self._expected.get(each))]
        values = {each: answer.values[each] for each in offered}
        checks = {each: self._check(source.name, each, values[each]) for each in values}
        causes = self._causes(source, values, [each for each, check in checks.items() if check.failed])
        return values, [(check, causes.get(each)) for each, check in checks.items()]

    def peer_on_its_own_columns(self, source: Peer, columns: Translation) -> tuple[Values, list[Outcome]]:
        """Our refit on those columns shows whether they are the whole cause, and what else differs."""
        x = columns.matrix[:, int(self.case.inputs["intercept"]) :]
        refit = Native().answer(case := self.case.changed(x=x, new=x))
        if refit.refusal is not None:
            return {}, [self.unanswered(source.name, f"its columns have no fit: {refit.refusal}")]
        values, beyond = replace(self, case=case, reference=refit.values).peer(source)
        if not values:
            return values, beyond
        message = f"Its formula makes {_listed(columns.only_theirs)} where R's makes {_listed(columns.only_ours)}"
        outcomes: list[Outcome] = []
        for name, (on_its_own, further) in zip(values, beyond, strict=True):
            if name in _BY_COLUMN and on_its_own.status != "skipped":
                check, are_columns_at_fault = replace(on_its_own, status="fail", digits=None, message=message), True
            else:
                check = self._check(source.name, name, values[name])
                are_columns_at_fault = check.failed and self._check(source.name, name, refit.values[name]).failed
            cause = further if check.failed else None
            if are_columns_at_fault and not on_its_own.failed:
                cause = Cause(columns.causes, "A refit on its columns gives these numbers.")
            elif are_columns_at_fault and further:
                cause = Cause((*columns.causes, *further.codes), f"{further.evidence[:-1]}, on its columns.")
            outcomes.append((check, cause))
        return values, outcomes

    def _blank(self, source: str) -> Check:
        return Check(self.case.id, self.case.method.subject, self.way, source, "skipped")

    def _check(self, source: str, name: str, value: Any) -> Check:
        verdict = agreement({name: value}, self._expected, self._comparisons)
        return strict_about_nan(
            replace(self._blank(source), id=f"{self.case.id}/{name}"), verdict, value, self._expected[name]
        )

    @cached_property
    def _expected(self) -> Values:
        return observable(self.case, self.reference)

    @cached_property
    def _comparisons(self) -> Comparisons:
        return observable_comparisons(self.case, self.reference)

    def _causes(self, source: Peer, values: Values, differing: list[str]) -> dict[str, Cause | None]:
        estimator = source if isinstance(source, Estimator) else None
        inference = (
            None
            if isinstance(source, Estimator)
            else Inference(source, self.case, values, self.reference, self._comparisons)
        )
        causes: dict[str, Cause | None] = {}
        if of_the_fit := [name for name in differing if name in _OF_THE_FIT]:
            fit = {name: values[name] for name in _OF_THE_FIT if name in values}
            cause = inference.explain(of_the_fit[0], {}) if inference else None
            causes = dict.fromkeys(of_the_fit, cause or explain(self.case, fit, self.reference, estimator))
        for name in (name for name in differing if name not in causes):
            if self.reference.get("df_residual") == 0 and not np.isfinite(np.ravel(self._expected[name])).any():
                causes[name] = _NO_FREEDOM
            elif inference:
                causes[name] = inference.explain(name, causes)
        return causes


def strict_about_nan(check: Check, verdict: Agreement, actual: Any, expected: Any) -> Check:
    """The check with the verdict, except that NaN shares no digits with NaN, and is no rounding of infinity."""
    check = replace(check, status=verdict.status, digits=verdict.digits, message=verdict.message)
    actual, expected = np.ravel(actual), np.ravel(expected)
    if check.failed or expected.dtype.kind != "f":
        return check
    if np.isnan(actual).all() and np.isnan(expected).all():
        return replace(check, status="skipped", digits=None, message=UNDEFINED)
    if (np.isnan(expected) & np.isinf(actual)).any() or (np.isinf(expected) & np.isnan(actual)).any():
        return replace(check, status="fail", digits=None, message=check.message.split("; ")[0])
    return check


def _is_absent(value: Any) -> bool:
    return value is None or (np.ndim(value) == 0 and bool(pd.isna(value)))


def _listed(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
    return ", ".join(names[:_NAMES_SHOWN]) + more or "nothing"
