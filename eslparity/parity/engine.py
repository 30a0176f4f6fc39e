"""Hold one answer against another."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from eslparity.errors import EslparityError
from eslparity.parity.alignment import MisalignedError, align
from eslparity.parity.case import Answer, Case, Source, Values
from eslparity.parity.comparisons import Agreement, Close, Comparison, Comparisons, strictest_comparison
from eslparity.parity.wobble import Wobble
from eslparity.report import Check, Way

_SHOWN = 3


def check(
    case: Case, source: Source, reference: Source, way: Way, *, wobble: bool = False, arbiter: Source | None = None
) -> Check:
    """Ask both sources and compare. A crash of `source` is a check with status `error`.

    With `wobble`, a difference is excused if the reference does not agree with itself either. Where the
    two differ, `arbiter` says how many correct digits each has.
    """
    expected = reference.answer(case)
    try:
        actual = source.answer(case)
    except EslparityError:
        raise
    except Exception as crash:
        message = f"{source.name} raised {type(crash).__name__}: {crash}"
        return Check(case.id, case.method.subject, way, source.name, "error", message=message)
    result = compare(case, actual, expected, way=way, source=source.name, wobble=reference if wobble else None)
    if result.status == "pass" or arbiter is None:
        return result
    answers = {source.name: actual, reference.name: expected}
    if not (shared := _shared_quantities(arbiter.answer(case), answers)):
        return result
    verdict = ", ".join(f"{name} {count:.1f}" for name, count in _digits_against(case, shared, answers).items())
    return replace(result, message=f"{result.message}. Correct digits of {' and '.join(shared)}: {verdict}")


def correct_digits(case: Case, answers: Mapping[str, Answer], arbiter: Source) -> dict[str, float]:
    """For each answer, over the quantities that all have. Empty if the arbiter cannot do the case."""
    shared = _shared_quantities(arbiter.answer(case), answers)
    return _digits_against(case, shared, answers) if shared else {}


def _shared_quantities(exact: Answer, answers: Mapping[str, Answer]) -> Values:
    given = [answer.values for answer in answers.values() if answer.refusal is None]
    return {name: value for name, value in exact.values.items() if all(name in each for each in given)}


def _digits_against(case: Case, exact: Values, answers: Mapping[str, Answer]) -> dict[str, float]:
    comparisons = case.method.comparisons(case.inputs, exact)
    given = {name: answer.values for name, answer in answers.items() if answer.refusal is None}
    return {name: compare_values(values, exact, comparisons).digits or 0.0 for name, values in given.items()}


def compare(
    case: Case,
    actual: Answer,
    expected: Answer,
    *,
    way: Way = "r",
    source: str = "eslparity",
    wobble: Source | None = None,
) -> Check:
    """Compare every quantity of `expected`. `wobble` is asked for evidence when they differ."""
    evidence = Wobble(case, wobble) if wobble else None
    if actual.refusal is not None or expected.refusal is not None:
        agreement = _compare_refusals(actual, expected, evidence)
    else:
        wanted = {k: v for k, v in expected.values.items() if k in actual.values or not actual.partial}
        comparisons = case.method.comparisons(case.inputs, expected.values)
        approximate = actual.approximate or expected.approximate
        agreement = compare_values(actual.values, wanted, comparisons, evidence, approximate=approximate)
    return Check(case.id, case.method.subject, way, source, agreement.status, agreement.digits, None, agreement.message)


def compare_values(
    actual: Values,
    expected: Values,
    comparisons: Comparisons | None = None,
    evidence: Wobble | None = None,
    *,
    approximate: bool | float = False,
) -> Agreement:
    """The worst agreement over the quantities of `expected`."""
    if not expected:
        return Agreement("fail", None, "the two sides have no quantity in common, so nothing was compared")
    agreements = []
    for name, value in expected.items():
        if name not in actual:
            agreements.append(Agreement("fail", None, f"{name} is missing"))
            continue
        judge = partial(_judge, actual[name], comparison=(comparisons or {}).get(name), approximate=approximate)
        agreement = judge(value)
        if agreement.status == "fail" and evidence and (excuse := _excuse(evidence, name, actual[name], judge)):
            agreement = replace(agreement, status="excused", message=f"{agreement.message}; {excuse}")
        agreements.append(replace(agreement, message=agreement.message and name + agreement.message))
    return worst(agreements)


def worst(agreements: Iterable[Agreement]) -> Agreement:
    """One agreement for many: the worst status, the fewest digits, and the messages that explain it."""
    every = list(agreements)
    status = max((each.status for each in every), key=["pass", "excused", "fail"].index)
    digits = min((each.digits for each in every if each.digits is not None), default=None)
    messages = list(dict.fromkeys(each.message for each in every if each.status == status and each.message))
    more = [f"and {len(messages) - _SHOWN} more"] if len(messages) > _SHOWN else []
    return Agreement(status, digits, "; ".join(messages[:_SHOWN] + more))


def _judge(actual: Any, expected: Any, comparison: Comparison | None, approximate: bool | float) -> Agreement:
    try:
        pair = align(actual, expected)
    except MisalignedError as problem:
        return Agreement("fail", None, str(problem))
    comparison = comparison or strictest_comparison(pair)
    if approximate and isinstance(comparison, Close):
        comparison = comparison.approximate(approximate)
    return comparison.judge(pair)


def _excuse(evidence: Wobble, name: str, actual: Any, judge: Callable[[Any], Agreement]) -> str | None:
    return evidence.excuse(name, actual) or evidence.excuse_by_order(name, lambda other: judge(other).status == "pass")


def _compare_refusals(actual: Answer, expected: Answer, evidence: Wobble | None) -> Agreement:
    if actual.refusal is not None and expected.refusal is not None:
        return Agreement("pass", None, f"both refuse: {expected.refusal}")
    if actual.refusal is not None:
        message = f"refused a case that has an answer: {actual.refusal}"
    else:
        message = f"answered a case that the reference refuses: {expected.refusal}"
    if evidence and (excuse := evidence.excuse_refusal()):
        return Agreement("excused", None, f"{message}; {excuse}")
    return Agreement("fail", None, message)
