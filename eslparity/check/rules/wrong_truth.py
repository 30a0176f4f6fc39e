"""Predictions are held against something other than the responses of their own rows.

These may be the responses of other rows, which R recycles if the lengths differ, a predictor, or the response on
another scale than the model's.

```r
guess <- class::knn(Pima.tr[1:7], Pima.te[1:7], Pima.tr$type, k = 9)
mean(guess != Pima.tr$type)
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag, count
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.rescoring import rescored
from eslparity.check.numbers.scorings import Scoring, is_recoding
from eslparity.check.numbers.verdicts import claim_of

CODE = "wrong-truth"

_SCORES = ("error", "error rate", "accuracy", "MSE", "RMSE", "MAE", "RSS", "R squared")


def find(evidence: Evidence) -> Iterator[Flag]:
    for scoring in evidence.scorings:
        if not scoring.is_sound and (cause := _cause(scoring, evidence)):
            mended = rescored(scoring, truth=scoring.responses) if scoring.responses else {}
            yield Flag(
                CODE,
                "mistake",
                scoring.step,
                cause,
                "",
                "Compare with the responses of the rows that were predicted.",
                mended=mended,
                unless_spoiled=scoring.step,
            )


def _cause(scoring: Scoring, evidence: Evidence) -> str | None:
    assert scoring.other
    guesses, given = scoring.guess.value.cells.size, scoring.other.value.cells.size
    if scoring.against == "other rows":
        recycled = "" if guesses == given else ", and R recycles the shorter"
        return f"{count(guesses, 'prediction')} are held against {count(given, 'response')} of other rows{recycled}."
    if scoring.truth is None or guesses != given or not _is_called_a_score(scoring, evidence):
        return None
    if scoring.against == "predictor":
        return "The predictions are held against a predictor, and not against the response."
    if scoring.step.op == "-" and is_recoding(scoring.truth.value, scoring.other.value):
        return "The predictions and the responses are on different scales."
    return None


def _is_called_a_score(scoring: Scoring, evidence: Evidence) -> bool:
    named = map(claim_of, evidence.reported_after(scoring.step))
    return any(words and words.claim in _SCORES and words.source != "heading" for words in named)
