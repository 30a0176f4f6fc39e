"""The rows with a high probability of one class are given the label of the other.

A binomial `glm` gives the probability of the second level, and a column of posteriors that of its own class. Least
squares on two codes scores the higher code.

```r
risk <- predict(glm(type ~ glu, binomial, Pima.tr), Pima.te, type = "response")
mean(ifelse(risk > 0.5, "No", "Yes") != Pima.te$type)
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.rescoring import rescored
from eslparity.check.numbers.scales import Cut, cut_behind, is_raw
from eslparity.check.numbers.scorings import TABLES, Scoring, comparable, ordered_levels
from eslparity.check.trace.steps import Value

CODE = "labels-reversed"


def find(evidence: Evidence) -> Iterator[Flag]:
    cuts = {cut.step: cut for cut in evidence.cuts if evidence.flow.origins[cut.scores]}
    for scoring in evidence.scorings:
        is_two_classes = scoring.labels and len(scoring.labels[2]) == 2 and _is_tied_to_the_truth(scoring)
        cut = cut_behind(evidence.flow, scoring.guess, cuts) if is_two_classes else None
        if cut and cut.values.size >= 10 and (meant := _class_of(cut, scoring, evidence)):
            yield from _examine(scoring, cut, meant, evidence)


def _is_tied_to_the_truth(scoring: Scoring) -> bool:
    """Responses that are only presumed may have other codes than the training rows, but then most guesses are hits."""
    assert scoring.labels
    is_astray = np.mean(scoring.labels[0] != scoring.labels[1]) > 0.5
    return scoring.against == "truth" or (scoring.against == "presumed" and bool(is_astray))


def _truth(scoring: Scoring) -> Value:
    assert scoring.other
    return scoring.truth.value if scoring.truth else scoring.other.value


def _is_a_linear_score(cut: Cut, levels: list[str], evidence: Evidence) -> bool:
    source = evidence.flow.source(cut.scores)
    fit = evidence.flow.origins[source].fit
    if fit is None or fit.rows.response is None or "sigma" not in fit.answer:
        return False
    is_by_hand = any(hand.step is source and np.allclose(hand.right, cut.values.ravel()) for hand in evidence.hands)
    is_fitted = source.role == "predict" or np.array_equal(cut.values.ravel(), fit.answer.get("fitted", ()))
    codes = np.unique(fit.rows.response)
    return (is_by_hand or is_fitted) and [f"{x:g}" for x in codes] == levels and codes[0] < cut.threshold < codes[1]


def _class_of(cut: Cut, scoring: Scoring, evidence: Evidence) -> str | None:
    """The class whose probability is cut, as the model's own responses have it."""
    truth = _truth(scoring)
    levels = ordered_levels(truth, truth.labels.ravel())
    if len(levels) != 2:
        return None
    if evidence.probabilities.model_of(cut.scores) or evidence.log_odds.model_of(cut.scores):
        trained = evidence.lineages.training_levels(scoring.origin.model)
        return levels[1] if trained in (None, tuple(levels)) else None
    if _is_a_linear_score(cut, levels, evidence):
        return levels[1]
    picked = evidence.flow.source(cut.scores)
    whole = picked.inputs[0].value if picked.op == "[" else None
    if whole is None or sorted(whole.column_names) != sorted(levels) or whole.cells.shape != (cut.values.size, 2):
        return None
    is_cut = [np.array_equal(column, cut.values.ravel()) for column in whole.cells.T]
    return whole.column_names[is_cut.index(True)] if any(is_cut) and np.allclose(whole.cells.sum(axis=1), 1) else None


def _examine(scoring: Scoring, cut: Cut, meant: str, evidence: Evidence) -> Iterator[Flag]:
    assert scoring.other
    ours, theirs = comparable(scoring.guess.value, scoring.other.value)
    of_that_class = theirs[_truth(scoring).labels.ravel() == meant]
    others = set(theirs.tolist()) - set(of_that_class.tolist()) - {"NA"}
    if len(others) != 1 or not len(of_that_class) or not set(ours.tolist()) <= {*others, of_that_class[0]}:
        return
    high, low = str(of_that_class[0]), str(others.pop())
    values = cut.values.ravel()
    clear = values != cut.threshold
    right = np.where(values > cut.threshold, high, low)
    if (ours[clear] == right[clear]).any():
        return
    # `mean((p < 0.5) == y)` is an error rate, turned round twice. Only its name can say otherwise.
    if is_raw(evidence.flow, scoring.guess) and (scoring.step.op in TABLES or not _is_named_wrongly(scoring, evidence)):
        return
    is_numeric = scoring.guess.value.numbers is not None
    flipped = Value("number", rows=len(right), cells=np.isin(right, ("1", "TRUE")) * 1.0)
    mended = rescored(
        scoring, flipped if is_numeric and {high, low} <= {"0", "1", "TRUE", "FALSE"} else as_value(right)
    )
    what = "score speaks for" if not 0 <= values.min() <= values.max() <= 1 else "is the probability of"
    yield Flag(
        CODE,
        "mistake",
        cut.step,
        f'This {what} "{meant}", yet the rows where it is high are labelled "{low}".',
        "Every label is the opposite of the model's.",
        "Swap the two labels, or turn the comparison round.",
        mended=mended,
    )


def _is_named_wrongly(scoring: Scoring, evidence: Evidence) -> bool:
    """A name that fits the comparison as written shows that the labels were not meant to be turned round."""
    named = [each for each in evidence.reported_after(scoring.step) if any(words.claim for words in each.words)]
    return bool(named) and not any(each in evidence.slips for each in named)
