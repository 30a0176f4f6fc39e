"""The verdict on each number that has a model in its origin: confirmed, wrong or not followed."""

from collections.abc import Iterator

import numpy as np

from eslparity.check.numbers.consequences import Consequences
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import coefficients_of
from eslparity.check.numbers.reported import Reported
from eslparity.check.numbers.scorings import Scoring
from eslparity.check.numbers.verdicts import claim_of, goes_by
from eslparity.check.report import Number, NumberStatus

_WORST_FIRST = ("wrong", "not-followed", "confirmed")


def tally(evidence: Evidence, consequences: Consequences, file: str, doubtful: set[int]) -> list[Number]:
    """The passes of a loop give one entry for each number of a line: the worst."""
    sites: dict[tuple[int, str], Number] = {}
    for key, number in _numbers(evidence, consequences, file, doubtful):
        known = sites.setdefault((number.line, key), number)
        if _WORST_FIRST.index(number.status) < _WORST_FIRST.index(known.status):
            sites[number.line, key] = number
    return sorted(sites.values(), key=lambda number: number.line)


def _numbers(
    evidence: Evidence, consequences: Consequences, file: str, doubtful: set[int]
) -> Iterator[tuple[str, Number]]:
    def number(line: int, status: NumberStatus, value: object, what: str, right: object = None) -> Number:
        return Number(file, line, status, _plain(value), what, _plain(right))

    raised = {(flag.at.line, flag.code) for flag in consequences.flags if flag.severity == "mistake"}
    for each in evidence.reported:
        if evidence.flow.origins[each.step]:
            status, what, right = _verdict(evidence, consequences, each)
            if each.step.statement in doubtful:
                status, what, right = "not-followed", "a value that an earlier error left stale", None
            yield each.step.label, number(each.line, status, each.step.value.cells, what, right)
    for step in evidence.steps:
        if step.role == "lost" and step.value.cells.size:
            yield "", number(step.line or 0, "not-followed", step.value.cells, step.label)
    for ratio in evidence.typed:
        line, what = ratio.reported.line, f"{ratio.what}, typed from the table on line {ratio.table.step.line}"
        status = "wrong" if (line, "typed-count") in raised else "not-followed" if ratio.cause else "confirmed"
        yield (
            what,
            number(line, status, ratio.reported.step.value.cells, what, ratio.right if status == "wrong" else None),
        )
    for stated in evidence.stated:
        what = f"the {stated.what} of line {stated.step.line}, as stated"
        is_wrong = not stated.holds and (stated.line, "stated-number") in raised
        status = "wrong" if is_wrong else "confirmed" if stated.holds else "not-followed"
        right = stated.right if is_wrong else None
        if stated.holds and (cause := consequences.cause_of(stated.step)):
            status, what = "wrong", f"{what}, after the mistake on line {cause.at.line}"
        yield stated.figure.text, number(stated.line, status, stated.figure.value, what, right)


def _verdict(evidence: Evidence, consequences: Consequences, reported: Reported) -> tuple[NumberStatus, str, object]:
    meaning, words = evidence.meanings.of(reported.step), claim_of(reported)
    kind = meaning and ((words and goes_by(str(words.claim), meaning)) or next(iter(meaning.kinds), "value"))
    slip = evidence.slips.get(reported)
    if cause := consequences.cause_of(reported.step):
        what = slip.what if slip else kind or "value"
        after = f", after the mistake on line {cause.at.line}" if cause.at.line != reported.line else ""
        return "wrong", f"{what}{after}", consequences.right_of(reported.step)
    if meaning is None or slip or reported.step in consequences.doubted:
        return "not-followed", "", None
    if meaning.subject and meaning.subject.scoring and _is_unverified(evidence, meaning.subject.scoring):
        return "not-followed", f"{kind} of predictions by hand that were not followed", None
    return "confirmed", f"{kind} {meaning.about}", None


def _is_unverified(evidence: Evidence, scoring: Scoring) -> bool:
    """Whether the guesses were made from a fit's coefficients in a way that could not be held against the fit."""
    fit = scoring.origin.fit
    coef = coefficients_of(fit) if fit else None
    if coef is None or scoring.origin.predictions or (scoring.truth and scoring.truth.is_training):
        return False
    behind = set(evidence.flow.behind(scoring.guess, lambda step: step.role))
    has_coefficients = any(
        step.value.cells.size == len(coef) and np.isin(step.value.cells, coef).all() for step in behind
    )
    return has_coefficients and not any(hand.step in behind for hand in evidence.hands)


def _plain(value: object) -> float | list[float | None] | None:
    """For JSON, which has no NaN."""
    if value is None:
        return None
    numbers = [x if np.isfinite(x) else None for x in np.ravel(np.asarray(value, dtype=float), order="F").tolist()]
    return numbers[0] if len(numbers) == 1 else numbers
