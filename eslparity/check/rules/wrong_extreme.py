"""The worst of several models is picked: `which.max` of an error, or `which.min` of an accuracy.

It is left alone if the script calls it the worst, or also picks the other end.

```r
errors <- sapply(1:5, function(d) mean(resid(lm(dist ~ poly(speed, d), cars))^2))
best <- which.max(errors)
```
"""

import re
from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.trace.steps import Step

CODE = "wrong-extreme"

_LOW_IS_GOOD = {"error rate", "MSE", "RMSE", "MAE", "RSS", "AIC", "BIC", "cp", "bic", "rss", "cvm", "dev"}
_HIGH_IS_GOOD = {"accuracy", "R squared", "adjusted R squared", "AUC", "adjr2", "rsq"}
_WORST = re.compile(r"worst|poor|hard|bad|largest|highest|lowest|smallest", re.I)


def find(evidence: Evidence) -> Iterator[Flag]:
    flow = evidence.flow
    picks = [step for step in flow.steps if step.op in ("which.min", "which.max") and flow.origins[step]]
    for step in picks:
        scores = flow.source(step.inputs[0])
        wanted = _HIGH_IS_GOOD if step.op == "which.min" else _LOW_IS_GOOD
        kind = _kind(scores, evidence)
        has_both = any(other.op != step.op and flow.source(other.inputs[0]) is scores for other in picks)
        around = evidence.text((step.line or 0) - 1) + evidence.text(step.line)
        if kind in wanted and not has_both and not _WORST.search(around) and np.ptp(scores.value.cells) > 0:
            meant, pick = ("which.max", np.nanargmax) if step.op == "which.min" else ("which.min", np.nanargmin)
            best = int(pick(scores.value.cells.ravel("F"))) + 1
            cause = f"{step.op}() picks the worst {kind}, and not the best."
            yield Flag(CODE, "mistake", step, cause, "", f"Use {meant}().", mended={step: as_value(best)})


def _kind(scores: Step, evidence: Evidence) -> str | None:
    if scores.op == "$" and scores.inputs[0].value.kind == "other":
        return scores.label
    meaning = evidence.meanings.of(scores)
    kinds = set(meaning.kinds) if meaning and meaning.subject is None else set()
    low, high = kinds & _LOW_IS_GOOD, kinds & _HIGH_IS_GOOD
    return None if bool(low) == bool(high) else min(low | high)
