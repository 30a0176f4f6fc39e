"""Predictions are held against something other than the responses of their own rows.

These may be the responses of other rows, which R recycles if the lengths differ, a predictor, or the response on
another scale than the model's, or the predictions themselves. Or the "predictions" are the fit's `$y`, which is the
response itself.

```r
guess <- class::knn(Pima.tr[1:7], Pima.te[1:7], Pima.tr$type, k = 9)
mean(guess != Pima.tr$type)
```
"""

from collections import defaultdict
from collections.abc import Iterator

from eslparity.check.flags import Flag, count
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Flow
from eslparity.check.numbers.rescoring import rescored
from eslparity.check.numbers.scorings import EQUALITIES, TABLES, Scoring, is_recoding
from eslparity.check.numbers.verdicts import claim_of
from eslparity.check.trace.steps import Step, Value

CODE = "wrong-truth"

_CASTS = ("as.integer", "as.numeric", "as.character", "<-")
_FIX = "Compare what predict() gives with the responses of the same rows."
_SCORES = ("error", "error rate", "accuracy", "MSE", "RMSE", "MAE", "RSS", "R squared")


def find(evidence: Evidence) -> Iterator[Flag]:
    """A table and an error rate of the same guesses have one cause."""
    alike: dict[Step, list[tuple[Scoring, str]]] = defaultdict(list)
    for scoring in evidence.scorings:
        if cause := _is_no_prediction(scoring, evidence) or (not scoring.is_sound and _cause(scoring, evidence)):
            alike[evidence.flow.source(scoring.guess)].append((scoring, cause))
    yield from _against_themselves(evidence)
    for found in alike.values():
        (first, cause), mended = found[0], dict[Step, Value]()
        for scoring, _ in found:
            mended |= rescored(scoring, truth=scoring.responses) if scoring.responses and not scoring.is_sound else {}
        spoils = [scoring.step for scoring, _ in found]
        yield Flag(CODE, "mistake", first.step, cause, "", _FIX, mended, spoils, unless_spoiled=first.step)


def _against_themselves(evidence: Evidence) -> Iterator[Flag]:
    """A loop over all pairs of models meets each with itself once, so every pass must do it."""
    sites: dict[tuple[int | None, str], list[Step]] = defaultdict(list)
    for step in evidence.steps:
        if step.op in {"-", *EQUALITIES, *TABLES} and len(step.inputs) == 2 and evidence.flow.origins[step].predictions:
            sites[step.line, step.label].append(step)
    for steps in sites.values():
        if all(each.inputs[0] is each.inputs[1] and each.inputs[0].value.cells.size >= 5 for each in steps):
            cause = "The predictions are held against themselves, so they cannot be wrong."
            yield Flag(CODE, "mistake", steps[0], cause, "", _FIX, spoils=steps)


def _is_no_prediction(scoring: Scoring, evidence: Evidence) -> str | None:
    picks = evidence.flow.behind(scoring.guess, lambda step: step.op not in _CASTS)
    is_response = any(step.op == "$" and step.label == "y" and step.inputs[0].fit for step in picks)
    if is_response and scoring.against == "truth" and _is_called_a_score(scoring, evidence):
        return "The fit's $y holds the responses that it was given, and no predictions."
    return None


def _cause(scoring: Scoring, evidence: Evidence) -> str | None:
    assert scoring.other
    guesses, given = scoring.guess.value.cells.size, scoring.other.value.cells.size
    if scoring.against == "other rows":
        recycled = "" if guesses == given else ", and R recycles the shorter"
        return f"{count(guesses, 'prediction')} are held against {count(given, 'response')} of other rows{recycled}."
    if scoring.truth is None or guesses != given:
        return None
    is_called = _is_called_a_score(scoring, evidence)
    if scoring.against == "predictor" and (is_called or _is_a_sum_of_squares(scoring.step, evidence.flow)):
        return "The predictions are held against a predictor, and not against the response."
    if is_called and scoring.step.op == "-" and is_recoding(scoring.truth.value, scoring.other.value):
        return "The predictions and the responses are on different scales."
    return None


def _is_a_sum_of_squares(step: Step, flow: Flow) -> bool:
    squares = (each for each in flow.consumers[step] if each.op == "^" and each.inputs[1].scalar == 2)
    return step.op == "-" and any(total.op in ("sum", "mean") for each in squares for total in flow.consumers[each])


def _is_called_a_score(scoring: Scoring, evidence: Evidence) -> bool:
    named = map(claim_of, evidence.reported_after(scoring.step))
    return any(words and words.claim in _SCORES and words.source != "heading" for words in named)
