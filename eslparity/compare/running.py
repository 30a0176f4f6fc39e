"""Asking every source, and gathering the comparison."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eslparity.compare.job import Job
from eslparity.compare.judging import SHOWN, Judge, Outcome, strict_about_nan
from eslparity.compare.report import OURS, Comparison, Difference
from eslparity.compare.translation import translate
from eslparity.errors import FitWarning, InputError
from eslparity.formula.variables import Numbers
from eslparity.parity import Answer, Case, Check, RInfo, Values, compare, compare_values, correct_digits
from eslparity.sources.exact import Arbiter
from eslparity.sources.live import LiveR
from eslparity.sources.peers import SCIKIT_LEARN, STATSMODELS, NotComparableError, scikit_learn, statsmodels

_STATISTICS = ("r_squared", "deviance", "aic")

Announce = Callable[[str], None]


@dataclass(frozen=True)
class _Result:
    values: Values
    outcomes: Sequence[Outcome] = ()
    columns: Sequence[str] | None = None
    """The names of its coefficients, if they are not R's."""
    formula: str | None = None


def run(job: Job, r: LiveR | None, announce: Announce = lambda step: None) -> Comparison:
    announce("Fitting in eslparity")
    ours, warned = _our_answer(job.by_formula)
    with warnings.catch_warnings(action="ignore"):  # those of the refits are not about the user's fit
        return _compare(job, r, ours, (*job.warnings, *warned), announce)


def _compare(job: Job, r: LiveR | None, ours: Answer, warned: tuple[str, ...], announce: Announce) -> Comparison:
    announce("Fitting in R")
    answers = {"R": r.answer(job.by_formula), OURS: ours} if r else {OURS: ours}
    reference = "R" if r and answers["R"].refusal is None else OURS
    results = {name: _Result(_as_arrays(answer.values)) for name, answer in answers.items()}
    judge = Judge(job.by_arrays, results[reference].values, "r" if reference == "R" else "peer")
    announce("Comparing with R")
    checks = list(_our_checks(job, answers, r))
    differences = [Difference(OURS, failed, None)] if (failed := tuple(c for c in checks if c.failed)) else []
    for name, ask in ((STATSMODELS, _statsmodels), (SCIKIT_LEARN, _scikit_learn)):
        announce(f"Fitting in {name}, and explaining what differs")
        try:
            results[name] = ask(job, judge)
        except NotComparableError as lack:
            results[name] = _Result({}, [judge.unanswered(name, str(lack))])
        outcomes = results[name].outcomes
        checks += [replace(c, cause=why.code, message=f"{c.message}. {why}") if why else c for c, why in outcomes]
        for cause in dict.fromkeys(why for check, why in outcomes if check.failed):
            differences.append(Difference(name, tuple(c for c, why in outcomes if c.failed and why == cause), cause))
    results = {name: result for name, result in results.items() if result.values}
    announce("Solving in 80-digit arithmetic")
    arbitrated = "coef" if job.model.has_coefficients else "posterior"
    # Collinear features are cut by a tolerance, which exact arithmetic does not have.
    exact = {} if ours.values.get("collinear") else _arbitrate(job.by_arrays, arbitrated, results)
    if len(results) == 1 and r is None and not exact:
        raise InputError("There is nothing to compare with. Run `eslparity r install`, or install scikit-learn.")
    return Comparison(
        r.info if r else RInfo("none"),
        tuple(checks),
        reading=job.reading,
        call=job.call,
        reference=reference,
        estimates={name: _estimates(job, result, judge.reference) for name, result in results.items()},
        differences=tuple(differences),
        arbitrated=arbitrated,
        correct_digits=exact,
        warnings=warned,
        formulas={name: result.formula for name, result in results.items() if result.formula},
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


def _our_checks(job: Job, answers: dict[str, Answer], r: LiveR | None) -> Iterator[Check]:
    """One check for each quantity that is shown, and one for all of them."""
    case = replace(job.by_formula, method=replace(job.by_formula.method, subject=job.model.subject))
    if r is None:
        yield Check(case.id, case.method.subject, "r", OURS, "skipped", message="R was not run: it is not installed")
        return
    whole = replace(compare(case, answers[OURS], answers["R"], wobble=r), id=f"{case.id}/all")
    if answers["R"].refusal is None:
        ours, theirs = _as_arrays(answers[OURS].values), _as_arrays(answers["R"].values)
        comparisons = case.method.comparisons(case.inputs, answers["R"].values)
        comparisons = {**comparisons, **({"predicted": comparisons["fitted"]} if "fitted" in comparisons else {})}
        for name in (name for name in SHOWN if name in theirs):
            verdict = compare_values(ours, {name: theirs[name]}, comparisons)
            check = strict_about_nan(replace(whole, id=f"{case.id}/{name}"), verdict, ours.get(name), theirs[name])
            # Only the whole was given the evidence that R has no single answer.
            yield replace(check, status="excused") if verdict.status == "fail" and not whole.failed else check
    yield whole


def _statsmodels(job: Job, judge: Judge) -> _Result:
    response = job.frame.response
    source = statsmodels(job.by_arrays, logical_response=isinstance(response, Numbers) and response.logical)
    translation = translate(job.frame.design, job.data, job.kept)
    formula = f"{job.frame.response_name} ~ {translation.formula}"
    if not translation.only_ours and not translation.only_theirs:
        return _Result(*judge.peer(source), formula=formula)
    return _Result(*judge.peer_on_its_own_columns(source, translation), translation.names, formula)


def _scikit_learn(job: Job, judge: Judge) -> _Result:
    return _Result(*judge.peer(scikit_learn(job.by_arrays)))


def _arbitrate(case: Case, name: str, results: dict[str, _Result]) -> dict[str, float]:
    if isinstance(y := case.inputs.get("y"), pd.Categorical):
        case = case.changed(y=y.codes > 0)
    comparable = {source: result.values for source, result in results.items() if result.columns is None}
    answers = {source: Answer({name: np.atleast_1d(own[name])}) for source, own in comparable.items() if name in own}
    return correct_digits(case, answers, Arbiter())


def _estimates(job: Job, result: _Result, reference: Values) -> dict[str, float]:
    """The coefficients and statistics of a regression, or the error and first posteriors of a classifier."""
    values = result.values
    statistics = {f"[{name}]": float(values[name]) for name in _STATISTICS if name in values and name in reference}
    if job.model.task == "regression":
        names = result.columns or job.frame.design.names
        return dict(zip(names, np.ravel(values["coef"]).tolist(), strict=True)) | statistics
    classes = job.by_arrays.inputs["g"]
    first = zip(classes.categories, np.asarray(values["posterior"])[0].tolist(), strict=True)
    error = float(np.mean(np.asarray(values["labels"]) != np.asarray(classes)))
    return {f"P({level} | first row)": share for level, share in first} | {"[training error]": error} | statistics
