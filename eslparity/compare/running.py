"""Asking every source, and holding each answer against the reference's."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eslparity.causes import Cause, agreement, explain, observable, observable_comparisons
from eslparity.compare.inference import Inference
from eslparity.compare.job import Job
from eslparity.compare.report import OURS, Comparison, Difference
from eslparity.errors import FitWarning, InputError
from eslparity.parity import Answer, Case, Check, Comparisons, RInfo, Values, compare, compare_values, correct_digits
from eslparity.parity.report import Status, Way
from eslparity.sources.estimator import Estimator
from eslparity.sources.exact import Arbiter
from eslparity.sources.live import LiveR
from eslparity.sources.peers import SCIKIT_LEARN, STATSMODELS, NotComparableError, Statsmodels, scikit_learn

SHOWN = ("coef", "se", "p_value", "predicted", "posterior", "labels", "r_squared", "deviance", "aic")
_OF_THE_FIT = ("coef", "predicted", "posterior", "labels")
_STATISTICS = ("r_squared", "deviance", "aic")


def run(job: Job, r: LiveR | None) -> Comparison:
    ours, warned = _our_answer(job.by_formula)
    with warnings.catch_warnings(action="ignore"):  # those of the refits are not about the user's fit
        return _compare(job, r, ours, (*job.warnings, *warned))


def _compare(job: Job, r: LiveR | None, ours: Answer, warned: tuple[str, ...]) -> Comparison:
    answers = {"R": r.answer(job.by_formula), OURS: ours} if r else {OURS: ours}
    against_r = r is not None and answers["R"].refusal is None
    judge = _Judge(
        job.by_arrays, _as_arrays(answers["R" if against_r else OURS].values), "r" if against_r else "analytic"
    )
    checks = list(_our_checks(job, answers, r, judge))
    differences = [Difference(OURS, failed, None)] if (failed := tuple(c for c in checks if c.failed)) else []
    values = {name: _as_arrays(answer.values) for name, answer in answers.items() if answer.values}
    for name in (STATSMODELS, SCIKIT_LEARN):
        own, outcomes = judge.peer(name)
        values |= {name: own} if own else {}
        checks += [replace(c, cause=why.code, message=f"{c.message}. {why}") if why else c for c, why in outcomes]
        for cause in dict.fromkeys(why for check, why in outcomes if check.failed):
            differences.append(Difference(name, tuple(c for c, why in outcomes if c.failed and why == cause), cause))
    # Collinear features are cut by a tolerance, which exact arithmetic does not have.
    exact = {} if ours.values.get("collinear") else _arbitrate(job.by_arrays, values)
    if len(values) == 1 and r is None and not exact:
        raise InputError("There is nothing to compare with. Run `eslparity r install`, or install scikit-learn.")
    return Comparison(
        r.info if r else RInfo("none"),
        tuple(checks),
        reading=job.reading,
        call=_call(job.by_formula.inputs),
        reference="R" if against_r else OURS,
        estimates={name: _estimates(job.by_arrays, own, judge.reference) for name, own in values.items()},
        differences=tuple(differences),
        correct_digits=exact,
        warnings=warned,
    )


def _our_answer(case: Case) -> tuple[Answer, tuple[str, ...]]:
    """What we refuse is an error in the input. Only a formula that we have accepted goes on to R."""
    with warnings.catch_warnings(record=True, action="always") as heard:
        values = case.method.compute(**case.inputs)
    said = (str(warning.message) for warning in heard or () if warning.category is FitWarning)
    return Answer(values), tuple(dict.fromkeys(said))


def _as_arrays(values: Values) -> Values:
    """The predictions of a regression are for the rows that it was fitted to."""
    return {**values, "predicted": np.atleast_1d(values["fitted"])} if "fitted" in values else values


def _our_checks(job: Job, answers: dict[str, Answer], r: LiveR | None, judge: "_Judge") -> Iterator[Check]:
    """One check for each quantity that is shown, and one for all the rest."""
    case = replace(job.by_formula, method=replace(job.by_formula.method, subject=job.by_arrays.method.subject))
    if r is None:
        yield Check(case.id, case.method.subject, "r", OURS, "skipped", message="R was not run: it is not installed")
        return
    whole = replace(compare(case, answers[OURS], answers["R"], wobble=r), id=f"{case.id}/all")
    if answers["R"].refusal is None:
        ours, comparisons = _as_arrays(answers[OURS].values), case.method.comparisons(case.inputs, answers["R"].values)
        comparisons = {**comparisons, **({"predicted": comparisons["fitted"]} if "fitted" in comparisons else {})}
        for name in (name for name in SHOWN if name in judge.reference):
            verdict = compare_values(ours, {name: judge.reference[name]}, comparisons)
            status: Status = "excused" if verdict.status == "fail" and not whole.failed else verdict.status
            yield replace(whole, id=f"{case.id}/{name}", status=status, digits=verdict.digits, message=verdict.message)
    yield whole


@dataclass(frozen=True)
class _Judge:
    case: Case
    reference: Values
    way: Way

    def peer(self, name: str) -> tuple[Values, list[tuple[Check, Cause | None]]]:
        blank = Check(self.case.id, self.case.method.subject, self.way, name, "skipped")
        try:
            source = Statsmodels() if name == STATSMODELS else scikit_learn(self.case)
            answer = source.answer(self.case)
        except NotComparableError as lack:
            return {}, [(replace(blank, message=str(lack)), None)]
        if answer.refusal is not None:
            return {}, [(replace(blank, status="error", message=answer.refusal), None)]
        # A quasi family has no likelihood, so R has no AIC to differ from.
        offered = [each for each in SHOWN if each in answer.values and not _is_absent(self._expected.get(each))]
        values = {each: answer.values[each] for each in offered}
        verdicts = {each: agreement({each: values[each]}, self._expected, self._comparisons) for each in values}
        causes = self._causes(source, values, [each for each in values if verdicts[each].status == "fail"])
        return values, [
            (replace(blank, id=f"{blank.id}/{each}", **vars(verdict)), causes.get(each))
            for each, verdict in verdicts.items()
        ]

    @cached_property
    def _expected(self) -> Values:
        return observable(self.case, self.reference)

    @cached_property
    def _comparisons(self) -> Comparisons:
        return observable_comparisons(self.case, self.reference)

    def _causes(self, source: Estimator | Statsmodels, values: Values, differing: list[str]) -> dict[str, Cause | None]:
        inference = (
            Inference(self.case, values, self.reference, self._comparisons) if source.name == STATSMODELS else None
        )
        causes: dict[str, Cause | None] = {}
        if of_the_fit := [name for name in differing if name in _OF_THE_FIT]:
            fit = {name: values[name] for name in _OF_THE_FIT if name in values}
            cause = inference.explain(of_the_fit[0], {}) if inference else None
            cause = cause or explain(self.case, fit, self.reference, source if isinstance(source, Estimator) else None)
            causes = dict.fromkeys(of_the_fit, cause)
        for name in differing:
            if inference and name not in causes:
                causes[name] = inference.explain(name, causes)
        return causes


def _is_absent(value: Any) -> bool:
    return value is None or (np.ndim(value) == 0 and bool(pd.isna(value)))


def _arbitrate(case: Case, values: dict[str, Values]) -> dict[str, float]:
    """On the coefficients, or for lda the posteriors, which every source gives."""
    name = "coef" if "y" in case.inputs else "posterior"
    if isinstance(y := case.inputs.get("y"), pd.Categorical):
        case = case.changed(y=y.codes > 0)
    answers = {source: Answer({name: np.atleast_1d(own[name])}) for source, own in values.items()}
    return correct_digits(case, answers, Arbiter())


def _estimates(case: Case, values: Values, reference: Values) -> dict[str, float]:
    """The coefficients and statistics of a regression, or the error and first posteriors of a classifier."""
    if "coef" in values:
        coef = dict(zip(reference["design"].columns, np.ravel(values["coef"]).tolist(), strict=True))
        return coef | {f"[{name}]": float(values[name]) for name in _STATISTICS if name in values}
    classes = case.inputs["g"]
    first = zip(classes.categories, np.asarray(values["posterior"])[0].tolist(), strict=True)
    error = float(np.mean(np.asarray(values["labels"]) != np.asarray(classes)))
    return {f"P({level} | first row)": share for level, share in first} | {"[training error]": error}


def _call(inputs: Values) -> str:
    family = f', family = {inputs["family"]}("{inputs["link"]}")' if "family" in inputs else ""
    return f"{inputs['model']}({inputs['formula']}{family})"
