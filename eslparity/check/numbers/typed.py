"""Ratios that are typed from the counts of a confusion table, such as `(35 + 106) / 252`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eslparity.check.numbers.arithmetic import Formula
from eslparity.check.numbers.flow import Flow
from eslparity.check.numbers.meanings import Meaning, Meanings
from eslparity.check.numbers.printing import is_miscopy
from eslparity.check.numbers.reported import Reported
from eslparity.check.numbers.scorings import TABLES, Scoring
from eslparity.check.numbers.subjects import Subject
from eslparity.check.numbers.summaries import SHARES, Known, kinds_of
from eslparity.check.numbers.verdicts import claim_of, goes_by
from eslparity.check.trace.steps import Step

_COUNTS = ("count of the confusion table", "number of errors", "number correct")
_OF_ALL_ROWS = ("share of a class", "share of a cell")
_NEAR = 4
"""Statements after a table in which a ratio is taken to be about it."""


@dataclass(frozen=True, eq=False)
class TypedRatio:
    reported: Reported
    table: Scoring
    what: str
    cause: str = ""
    """Why it is wrong, if it is."""
    right: float | None = None


def find_typed(
    flow: Flow, reported: Sequence[Reported], scorings: Sequence[Scoring], meanings: Meanings
) -> Iterator[TypedRatio]:
    tables = [scoring for scoring in scorings if scoring.step.op in TABLES and scoring.is_sound and scoring.labels]
    ratios = {each: formula for each in reported if (formula := _ratio(flow, meanings.unrounded(each.step), each))}
    rated = {subject.scoring for each in reported if (subject := _rated(meanings.of(each.step))) and subject.scoring}
    for each, formula in ratios.items():
        earlier = [table for table in tables if table.step.order < each.step.order][::-1]
        if not earlier:
            continue
        table = earlier[0]
        later = min((other.step.order for other in tables if other.step.order > table.step.order), default=np.inf)
        siblings = [other for other in ratios if table.step.order < other.step.order < later]
        has_rate = table in rated or any(
            _reading(ratios[other], table) in ("accuracy", "error rate") for other in siblings
        )
        is_near = each.step.statement - table.step.statement <= _NEAR + siblings.index(each)
        is_of_this_run = not _strangers(formula, table) or not _is_one_of_a_series(each, [ratios[s] for s in siblings])
        verdict = _judge(each, formula, table, has_rate, len(siblings) == 1) if is_near and is_of_this_run else None
        fitting = next((other for other in earlier if _reading(formula, other)), None)
        if verdict is None and fitting:
            verdict = TypedRatio(each, fitting, str(_reading(formula, fitting)))
        yield from filter(None, [verdict])


def _is_one_of_a_series(reported: Reported, siblings: Sequence[Formula]) -> bool:
    """Ratios with one denominator, or with `k = 3` beside them, record other runs of the code above."""
    has_setting = any(re.search(r"[A-Za-z] ?= ?\d", each.text) for each in reported.words if each.source != "name")
    lasts = Counter(formula.leaves[-1].scalar for formula in siblings if len(formula.leaves) > 2)
    return has_setting or max(lasts.values(), default=0) >= _NEAR


def _rated(meaning: Meaning | None) -> Subject | None:
    return meaning.subject if meaning and {"accuracy", "error rate"} & meaning.kinds.keys() else None


def _ratio(flow: Flow, step: Step, reported: Reported) -> Formula | None:
    if flow.origins[step] or step.scalar is None or step.statement != reported.step.statement or step.op == "literal":
        return None
    formula = Formula.of(flow, step)
    is_typed = all(leaf.op == "literal" and leaf.scalar is not None and leaf.scalar % 1 == 0 for leaf in formula.leaves)
    return formula if is_typed and any(each.op == "/" for each in flow.behind(step)) else None


def _strangers(formula: Formula, table: Scoring) -> list[float]:
    """The typed numbers that are no count of the table."""
    counts = {1, 100, 2, *np.concatenate([table.known[kind] for kind in _COUNTS])}
    return [leaf.scalar or 0 for leaf in formula.leaves if leaf.scalar not in counts]


def _rates(table: Scoring) -> Known:
    return {kind: values for kind, values in table.known.items() if kind in SHARES}


def _reading(formula: Formula, table: Scoring) -> str | None:
    return None if _strangers(formula, table) else next(iter(kinds_of(float(formula.evaluate()), _rates(table))), None)


def _with_a_count_retyped(formula: Formula, table: Scoring, stranger: float) -> tuple[float, float, str] | None:
    """The count that is one keystroke from the stranger and makes a rate of the ratio, with that rate."""
    is_repeated = sum(leaf.scalar == stranger for leaf in formula.leaves) > 1
    for count in table.known["count of the confusion table"] if len(formula.leaves) > 2 and not is_repeated else ():
        if is_miscopy(count * 10, stranger * 10, 1):
            right = float(formula.evaluate({stranger: count}))
            if kind := next((each for each in kinds_of(right, _rates(table)) if each not in _OF_ALL_ROWS), None):
                return count, right, kind
    return None


def _judge(reported: Reported, formula: Formula, table: Scoring, has_rate: bool, is_alone: bool) -> TypedRatio | None:
    value, words, rates = float(formula.evaluate()), claim_of(reported), _rates(table)
    kinds, strangers = kinds_of(value, rates), _strangers(formula, table)
    claim = {"error": "error rate"}.get(str(words.claim), words.claim) if words else None
    factor = 100 if any(leaf.scalar == 100 for leaf in formula.leaves) and value > 1 else 1
    meant = (
        claim
        if claim in rates
        else min(("accuracy", "error rate"), key=lambda kind: abs(factor * rates[kind][0] - value))
    )

    def wrong(cause: str, kind: str = str(meant)) -> TypedRatio:
        return TypedRatio(reported, table, kind, cause, factor * float(rates[kind][0]))

    there = f"the table on line {table.step.line}"
    if len(strangers) == 1 and (mended := _with_a_count_retyped(formula, table, strangers[0])):
        count, right, rate = mended
        return TypedRatio(reported, table, rate, f"{strangers[0]:g} is typed for the {count:g} of {there}.", right)
    if strangers:
        total = table.known["count of the confusion table"][-1]
        is_of_all = any(leaf.scalar == total for leaf in formula.leaves) or (
            len(strangers) == 1 < len(formula.leaves) - 1
        )
        is_qualified = any(each.is_qualified for each in reported.words)
        if is_of_all and not kinds and not is_qualified and (is_alone or len(strangers) == 1):
            return wrong(f"{' and '.join(f'{x:g}' for x in strangers)} cannot be read from {there}.")
        return None
    kind = next(iter(kinds), None)
    if kind is None:
        for slip, near in formula.neighbours():
            if found := [each for each in kinds_of(float(near.evaluate()), rates) if each not in _OF_ALL_ROWS]:
                return TypedRatio(reported, table, found[0], f"{slip}.", float(near.evaluate()))
        is_named = words is not None and words.source != "heading" and claim in rates
        return wrong(f"These counts of {there} do not give the {meant}.") if is_named else None
    if words and claim in rates and words.source != "heading" and not goes_by(str(words.claim), Meaning(kinds, "")):
        return wrong(f"These counts of {there} give the {kind}, and not the {meant}.")
    is_unexplained = not has_rate and not any(not each.claim for each in reported.words) and len(formula.leaves) >= 3
    if set(kinds) == {"share of a class"} and is_unexplained:
        return wrong(f"These counts are one margin of {there}, and not its diagonal.")
    return TypedRatio(reported, table, kind)
