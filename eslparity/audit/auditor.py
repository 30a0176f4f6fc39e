"""Running the checks on one estimator, and finding the cause of each failure."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import hypothesis
import numpy as np

from eslparity import arrays
from eslparity.audit import plan
from eslparity.audit.report import AuditReport
from eslparity.catalog.audit_cases import METHODS, boundary_rows, cases
from eslparity.catalog.law import Law, try_law
from eslparity.causes import Cause, agreement, explain, observable, observable_comparisons
from eslparity.errors import InputError
from eslparity.parity import Agreement, Answer, Case, Check, Values, compare, tolerance
from eslparity.parity.report import Way
from eslparity.sources.estimator import Estimator
from eslparity.sources.native import Native
from eslparity.sources.recorded import RecordedR

Outcome = tuple[Check, Cause | None]

_MOST_NEIGHBOURS = 1000
_OPTIONAL = {
    "predict_proba": ({"predicted", "posterior", "shares"}, ("logit", "lda", "qda", "knn", "independence")),
    "coef_": ({"coef", "slopes"}, ("lm", "logit")),
}


class Auditor:
    def __init__(self, estimator: Any, like: str, strict: bool) -> None:
        arrays.one_of(like, "like", tuple(METHODS))
        self.name = type(estimator).__name__
        self._source = Estimator(_own_copy(estimator), self.name)
        self._like, self._strict, self._r = like, strict, RecordedR()
        self._cases = cases(like)
        self._plain = self._cases.default[0]

    @cached_property
    def checks(self) -> dict[str, Callable[[], Outcome]]:
        """By id. Nothing is fitted until one is called."""
        recorded = self._cases
        checks = {case.id: partial(self._against_r, case) for case in recorded.default + recorded.strict * self._strict}
        for case, values in plan.closed_forms(self._like, self._own_k):
            checks[case.id] = partial(self._judge, case, Answer(values), "analytic")
        refit = replace(self._plain, id=f"{self._plain.method.subject}/refit")
        return {
            **checks,
            **{law.id: partial(self._try, law) for law in plan.laws(self._like)},
            refit.id: partial(self._refit, refit),
        }

    def report(self) -> AuditReport:
        outcomes = [run() for run in self.checks.values()]
        firsts = {cause.code: cause for _, cause in reversed(outcomes) if cause}
        explanations = tuple(firsts[code] for code in dict.fromkeys(check.cause for check, _ in outcomes) if code)
        checks = (*(check for check, _ in outcomes), *self._not_offered())
        return AuditReport(self._r.info, checks, estimator=self.name, like=self._like, explanations=explanations)

    @cached_property
    def _own_k(self) -> int:
        """An estimator that has no k is taken for 1-NN, R's default."""
        name, value = (self._source.neighbours if self._like == "knn" else None) or ("k", 1)
        if (k := arrays.whole(value, name, 1)) > _MOST_NEIGHBOURS:
            raise InputError(f"{name} is {k}, and the audit goes up to {_MOST_NEIGHBOURS}. Audit it with fewer.")
        return k

    def _can_do(self, case: Case) -> bool:
        return case.inputs.get("k", 1) == 1 or self._source.neighbours is not None

    def _against_r(self, case: Case) -> Outcome:
        if not self._can_do(case):
            message = f"not checked: needs k = {case.inputs['k']}, and {self.name} has no n_neighbors to set"
            return Check(case.id, case.method.subject, "r", self.name, "skipped", message=message), None
        return self._judge(case, self._r.answer(case), "r")

    def _judge(self, case: Case, expected: Answer, way: Way) -> Outcome:
        actual = self._source.answer(case)
        if expected.refusal is not None:
            return compare(case, actual, expected, way=way, source=self.name), None
        if actual.refusal is not None:
            return self._outcome(case, way, Agreement("fail", None, actual.refusal))
        verdict = _held_against(case, actual.values, expected.values)
        if verdict.status != "fail":
            return self._outcome(case, way, verdict)
        return _explained(self._outcome(case, way, verdict)[0], self._cause(case))

    def _outcome(self, case: Case, way: Way, verdict: Agreement) -> Outcome:
        subject = case.method.subject
        return Check(case.id, subject, way, self.name, verdict.status, verdict.digits, None, verdict.message), None

    def _try(self, law: Law) -> Outcome:
        witness = _Listening(self._source, self._can_do)
        check = try_law(law, witness)
        if check.status != "fail":
            return check, None
        return _explained(check, next(filter(None, map(self._cause, witness.last_cases)), None))

    def _refit(self, case: Case) -> Outcome:
        """A second `fit` forgets the first."""
        other = case.changed(x=case.inputs["x"][::-1] * 2)
        fresh, used = self._source.answer(case), replace(self._source, used_on=other).answer(case)
        if refusal := fresh.refusal or used.refusal:
            return self._outcome(case, "property", Agreement("fail", None, refusal))
        verdict = agreement(used.values, fresh.values, observable_comparisons(case, Native().answer(case).values))
        message = verdict.message and f"after an earlier fit to other data, {verdict.message}"
        return self._outcome(case, "property", replace(verdict, message=message))

    def _cause(self, case: Case) -> Cause | None:
        """Our own fit stands in for R's here, since generated cases have no recording."""
        actual, is_plain = self._source.answer(case).values, case is self._plain
        if actual.keys() == {"labels"} and case.method.name != "knn":
            # Many conventions give the same few labels, but each has a boundary of its own.
            case = case.changed(new=np.vstack([case.inputs["new"], boundary_rows(case, self._labels, tolerance.TIE)]))
            actual = self._source.answer(case).values
        reference = Native().answer(case).values
        if not (actual and reference) or _held_against(case, actual, reference).status != "fail":
            return None
        any_penalty = is_plain or self._is_penalised or self._shows_a_penalty(case, actual, reference)
        with warnings.catch_warnings(action="ignore"):
            return explain(case, actual, reference, self._source, any_penalty=any_penalty)

    def _labels(self, case: Case) -> Any:
        return self._source.answer(case).values.get("labels", np.zeros(len(case.inputs["new"])))

    def _shows_a_penalty(self, case: Case, actual: Values, reference: Values) -> bool:
        """Some penalty fits any shrinking of a single slope, and any descent that stalls on a badly scaled case."""
        if case.inputs["x"].shape[1] == 1:
            return False
        longer = self._source.run_longer()
        settled = longer.answer(case).values if longer else actual
        return agreement(settled, actual, observable_comparisons(case, reference)).status == "pass"

    @cached_property
    def _is_penalised(self) -> bool:
        cause = self._cause(self._plain)
        return cause is not None and cause.code == "l2-penalty"

    def _not_offered(self) -> list[Check]:
        offered = self._source.answer(self._plain).values.keys()
        subject = self._plain.method.subject
        return [
            Check(f"{subject}/{name}", subject, "r", self.name, "skipped", message=f"{self.name} has no {name}")
            for name, (quantities, likes) in _OPTIONAL.items()
            if offered and self._like in likes and not quantities & offered
        ]


@dataclass
class _Listening:
    """The estimator, remembering what it was last asked: a law stops asking at its first counter-example."""

    source: Estimator
    can_do: Callable[[Case], bool]
    last_cases: list[Case] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.source.name

    def answer(self, case: Case) -> Answer:
        hypothesis.assume(self.can_do(case))
        self.last_cases = [case, *self.last_cases[:1]]
        return self.source.answer(case)


def _held_against(case: Case, actual: Values, reference: Values) -> Agreement:
    return agreement(actual, observable(case, reference), observable_comparisons(case, reference))


def _explained(check: Check, cause: Cause | None) -> Outcome:
    return (replace(check, cause=cause.code, message=f"{check.message}. {cause}") if cause else check), cause


def _own_copy(estimator: Any) -> Any:
    if isinstance(estimator, type):
        raise InputError(f"{estimator.__name__} is a class. Pass an instance: {estimator.__name__}().")
    name = type(estimator).__name__
    if missing := [method for method in ("fit", "predict") if not callable(getattr(estimator, method, None))]:
        raise InputError(f"{name} has no {missing[0]} method. Pass an estimator with fit(X, y) and predict(X).")
    try:
        return copy.deepcopy(estimator)
    except Exception as problem:
        raise InputError(
            f"{name} cannot be copied ({problem}), and each check needs a copy. Define __deepcopy__."
        ) from None
