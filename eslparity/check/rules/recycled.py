"""R repeats the shorter of two things that should be equally long.

It may be a mask of predictions over labels of another length, the mask of one table over the rows of another, or the
responses against a whole matrix of predictions, predictions against a whole data frame, or `year == c(2004, 2005)` for
`%in%`. It is a note if no number that follows changes.

```r
risk <- predict(glm(type ~ glu, binomial, Pima.tr), type = "response")
guess <- rep("No", nrow(Pima.te))
guess[risk > 0.5] <- "Yes"
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import COMPARISONS
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.rescoring import Mended, rescored
from eslparity.check.numbers.rows import take
from eslparity.check.numbers.scorings import EQUALITIES, is_vector
from eslparity.check.trace.steps import Step, Value

CODE = "recycled"

_SHORTEST = 10
"""A shorter mask, such as c(TRUE, FALSE), is meant to be repeated."""


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        if step.op in ("[", "[<-") and len(step.args) > 1 and step.args[0] and step.args[1]:
            yield from _mask(step, step.args[0], step.args[1], evidence)
        elif step.op in {"-", *EQUALITIES} and len(step.inputs) == 2:
            for guess, other in (step.inputs, step.inputs[::-1]):
                if evidence.flow.origins[guess].predictions and not evidence.flow.origins[other] and is_vector(other):
                    yield from _operands(step, guess, other, evidence)
                elif evidence.flow.origins[guess].predictions and step.op in EQUALITIES:
                    yield from _against_a_table(step, guess, other, evidence)
            if step.op in EQUALITIES:
                yield from _choices(step, step.inputs[0], step.inputs[1], evidence)


def _against_a_table(step: Step, guess: Step, other: Step, evidence: Evidence) -> Iterator[Flag]:
    columns = len(other.value.column_names) if other.value.kind == "frame" else 0
    is_misfit = columns > 1 or (columns == 1 and other.value.rows != guess.value.rows)
    if is_misfit and is_vector(guess) and guess.value.rows >= _SHORTEST and not evidence.flow.origins[other]:
        cause = f"{guess.value.rows:,} predictions are compared with a data frame of {other.value.rows:,} x {columns}."
        yield Flag(CODE, "mistake", step, cause, "", "Pick the response, as in d$y[-train].", unless_spoiled=step)


def _choices(step: Step, column: Step, choices: Step, evidence: Evidence) -> Iterator[Flag]:
    labels, wanted = column.value.labels.ravel(), choices.value.labels.ravel()
    if not (1 < len(set(wanted)) == len(wanted) < _SHORTEST <= len(labels) and evidence.flow.is_typed(choices)):
        return
    meant = np.isin(labels, wanted) == (step.op == "==")
    if any(later.role for later in evidence.flow.after(step)) and meant.sum() != np.nansum(step.value.cells):
        cause = f"The {len(wanted)} values are repeated along the {len(labels):,} rows, each of which meets only one."
        effect = f"It holds for {np.nansum(step.value.cells):,.0f} rows, where {meant.sum():,} are meant."
        yield Flag(CODE, "mistake", step, cause, effect, "Use %in%.")


def _mask(step: Step, whole: Step, mask: Step, evidence: Evidence) -> Iterator[Flag]:
    flow, indices = evidence.flow, len(step.args) - 1 - (step.op == "[<-")
    size = whole.value.rows if indices > 1 else whole.value.cells.size
    length = mask.value.cells.size
    if mask.value.kind != "logical" or min(size, length) < _SHORTEST or size == length:
        return
    is_of_data = any(each.op in {*COMPARISONS, *EQUALITIES, "%in%", "sample"} for each in flow.behind(mask))
    is_by_rows = indices == 1 and whole.value.cells.ndim == 2 and length == whole.value.rows
    if not is_of_data or is_by_rows or not (flow.origins[mask] or any(later.role for later in flow.after(step))):
        return
    mended = _shortened(step, length, evidence) if step.op == "[<-" and length < size else {}
    how = "is repeated over" if length < size else "runs past the end of"
    yield Flag(
        CODE,
        "mistake",
        step,
        f"A mask of {length:,} {how} {size:,} {'rows' if indices > 1 else 'elements'}.",
        "",
        "Make the two equally long, from the same rows.",
        mended=mended,
        unless_spoiled=step,
    )


def _shortened(step: Step, length: int, evidence: Evidence) -> Mended:
    mended: dict[Step, Value] = {}
    for scoring in evidence.scorings_after(step):
        truth = scoring.truth.value if scoring.truth else None
        if scoring.other and scoring.other.value.cells.size == length:
            truth = scoring.other.value
        if truth and truth.cells.size == length <= scoring.guess.value.cells.size:
            mended |= rescored(scoring, take(scoring.guess.value, np.arange(length)), truth)
    return mended


def _operands(step: Step, guess: Step, other: Step, evidence: Evidence) -> Iterator[Flag]:
    ours, theirs = guess.value.cells, other.value.cells
    if min(ours.size, theirs.size) < _SHORTEST or ours.size == theirs.size:
        return
    if is_vector(guess):
        if not any(scoring.step is step and scoring.against == "other rows" for scoring in evidence.scorings):
            cause = f"{ours.size:,} predictions meet {theirs.size:,} values, and R recycles the shorter."
            yield Flag(
                CODE, "mistake", step, cause, "", "Predict the same rows that are compared.", unless_spoiled=step
            )
    elif len(ours) == theirs.size and (total := _total(step, evidence)) and guess.op != "replicate":
        cause = f"The predictions have {ours.shape[1]} columns, and line {total.line} runs over them all at once."
        fix = "Ask predict() for the one that is meant, as with s =, ncomp = or type =."
        yield Flag(CODE, "mistake", step, cause, f"It gives {total.scalar:.4g}.", fix, unless_spoiled=step)


def _total(step: Step, evidence: Evidence) -> Step | None:
    """The mean or the sum of all the cells, if they come straight from one call of predict."""
    flow = evidence.flow
    if not any(flow.source(each).role == "predict" for each in step.inputs):
        return None
    while len(later := flow.consumers[step]) == 1 and later[0].op in ("^", "abs", "<-"):
        step = later[0]
    return next((each for each in later if each.op in ("mean", "sum") and each.scalar is not None), None)
