"""Probabilities are treated as log-odds: cut at 0, or put through the logistic function a second time.

Either way every row gets the same label. The labels must go on to be scored.

```r
risk <- predict(glm(type ~ glu, binomial, Pima.tr), Pima.te, type = "response")
mean((risk > 0) != (Pima.te$type == "Yes"))
```
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import special

from eslparity.check.flags import Flag, labels_change
from eslparity.check.numbers.arithmetic import COMPARISONS, as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.scales import Cut
from eslparity.check.trace.steps import Step

CODE = "probability-as-link"


def find(evidence: Evidence) -> Iterator[Flag]:
    thresholds: dict[int | None, set[float]] = defaultdict(set)
    for cut in evidence.cuts:
        thresholds[cut.step.line].add(cut.threshold)
    for cut in evidence.cuts:
        # A line with several thresholds traces an ROC curve, which starts and ends with one label.
        if not cut.comparison or cut.values.size < 5 or len(thresholds[cut.step.line]) > 1:
            continue
        if not 0 < cut.threshold < 1 and evidence.probabilities.model_of(cut.scores):
            cause = f"Probabilities are compared with {cut.threshold:g}, so every row gets the same label."
            yield from _flag(evidence, cut, cut.scores, cause, "Compare them with 0.5.")
        elif cut.threshold == 0.5 and cut.values.min() >= 0.5 and (before := _transformed(evidence, cut)):
            cause = "Probabilities go through the logistic function again, so all are above 0.5."
            yield from _flag(evidence, cut, before, cause, 'With type = "response" they are probabilities already.')


def _transformed(evidence: Evidence, cut: Cut) -> Step | None:
    for step in evidence.flow.behind(cut.scores, lambda step: step.role):
        is_argument = step.value.cells.shape == cut.values.shape and evidence.probabilities.model_of(step)
        if is_argument and np.allclose(special.expit(step.value.cells), cut.values, rtol=1e-9, atol=0):
            return step
    return None


def _flag(evidence: Evidence, cut: Cut, chances: Step, cause: str, fix: str) -> Iterator[Flag]:
    if evidence.scorings_after(cut.step):
        right = COMPARISONS[cut.comparison](chances.value.cells, 0.5)
        mended = {cut.step: as_value(right)}
        changes = labels_change(np.sum(right.ravel() != cut.step.value.cells.ravel()), right.size)
        yield Flag(CODE, "mistake", cut.step, cause, changes, fix, mended=mended)
