"""The logistic function is written without the bracket around its denominator, so the result is no probability.

```r
odds <- exp(predict(glm(type ~ glu, binomial, Pima.tr), Pima.te))
mean(odds / 1 + odds)
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import same_values

CODE = "logistic-bracket"


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        if step.op != "+" or len(step.inputs) != 2 or step.inputs[0].op != "/":
            continue
        (top, one), power = step.inputs[0].inputs, evidence.flow.source(step.inputs[1])
        is_logistic = power.op == "exp" and (top.scalar == 1 or same_values(top.value, power.value))
        if is_logistic and one.op == "literal" and one.scalar == 1 and power.value.cells.size:
            yield Flag(
                CODE,
                "mistake",
                step,
                "This divides by 1 and then adds the exponential, where the logistic function divides by their sum.",
                fix="Put the denominator in brackets, or call plogis().",
                mended={step: as_value(np.divide(top.value.cells, 1 + power.value.cells))},
            )
