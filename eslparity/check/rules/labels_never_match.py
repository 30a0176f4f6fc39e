"""Guesses are compared with responses that are written otherwise, so that they can never be equal.

One misspelt label is enough, as are codes 1 and 2 against 0 and 1, and probabilities against classes.

```r
risk <- predict(glm(type ~ glu, binomial, Pima.tr), Pima.te, type = "response")
mean(ifelse(risk > 0.5, "yes", "no") == Pima.te$type)
```
"""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.rescoring import Mended
from eslparity.check.numbers.scorings import EQUALITIES, Scoring, comparable, is_classes
from eslparity.check.trace.steps import Value

CODE = "labels-never-match"

_FEWEST_ROWS = 10
_MOST_PAIRED = 5


def find(evidence: Evidence) -> Iterator[Flag]:
    for scoring in evidence.scorings:
        step, other = scoring.step, scoring.other
        if step.op in EQUALITIES and scoring.is_sound and other and _shows_its_classes(other.value):
            for cause, fix, mended in _examine(scoring):
                yield Flag(CODE, "mistake", step, cause, "", fix, mended=mended, unless_spoiled=step)


def _shows_its_classes(truth: Value) -> bool:
    return truth.cells.size >= _FEWEST_ROWS or truth.kind == "factor"


def _examine(scoring: Scoring) -> Iterator[tuple[str, str, Mended]]:
    assert scoring.other
    guess, truth = scoring.guess.value, scoring.other.value
    if not is_classes(truth) or guess.cells.size != truth.cells.size:
        return
    ours, theirs = comparable(guess, truth)
    own, classes = (sorted(set(labels.tolist()) - {"NA"}) for labels in (ours, theirs))
    classes = classes if len(theirs) >= _FEWEST_ROWS else sorted(truth.levels)
    if not is_classes(guess):
        if guess.kind == "number" and np.mean(ours == theirs) < 0.02 and len(classes) <= _MOST_PAIRED:
            yield "These predictions are numbers on a scale, and no classes.", "Cut them into classes first.", {}
        return
    strangers = [label for label in own if label not in classes and label not in truth.levels]
    unused = [label for label in classes if label not in own]
    fit = scoring.origin.fit
    trained = len(fit.classes) if fit and fit.classes is not None else len(classes)
    if strangers and len(strangers) <= len(unused) and len(classes) >= max(2, trained):
        cause = f"The guesses have {_listed(strangers)}, where the responses have {_listed(unused)}."
        yield cause, "Write the same labels on both sides.", _best_paired(scoring, ours, theirs, own, classes)


def _listed(labels: list[str]) -> str:
    return " and ".join(f'"{label}"' for label in labels[:3])


def _best_paired(
    scoring: Scoring, ours: NDArray[np.str_], theirs: NDArray[np.str_], own: list[str], classes: list[str]
) -> Mended:
    """Which label was meant for which is not written anywhere, so the kindest reading is taken."""
    if len(classes) > _MOST_PAIRED or len(own) < len(classes):
        return {}
    codes = np.searchsorted(own, ours).clip(max=len(own) - 1)
    hits = max((np.array(order)[codes] == theirs for order in itertools.permutations(classes)), key=np.sum)
    return {scoring.step: as_value(hits == (scoring.step.op == "=="))}
