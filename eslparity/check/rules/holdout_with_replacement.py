"""A note: the rows of a split are drawn with replacement, so one part has repeats and the other is too large.

A bootstrap, which draws as many rows as there are, is left alone.

```r
out <- sample(506, 150, replace = TRUE)
guess <- predict(lm(medv ~ rm, Boston[-out, ]), Boston[out, ])
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Flow
from eslparity.check.trace.steps import Step

CODE = "holdout-with-replacement"


def find(evidence: Evidence) -> Iterator[Flag]:
    flow = evidence.flow
    for step in flow.steps:
        drawn = step.value.cells if step.op in ("sample", "sample.int") and step.value.kind == "number" else None
        if drawn is None or not 10 <= (distinct := len(np.unique(drawn))) < drawn.size:
            continue
        later = list(flow.after(step))
        tables = [each.inputs[0] for each in later if _leaves_out(each, step, flow)]
        if tables and drawn.size < 0.95 * tables[0].value.rows and any(each.role for each in later):
            effect = f"The {drawn.size:,} draws are only {distinct:,} different rows."
            cause = "The rows of a split are drawn with replacement."
            yield Flag(CODE, "note", step, cause, effect, "Leave out replace = TRUE.")


def _leaves_out(step: Step, rows: Step, flow: Flow) -> bool:
    index = flow.source(step.args[1]) if step.op == "[" and len(step.args) > 1 and step.args[1] else None
    return index is not None and index.op == "-" and [flow.source(each) for each in index.inputs] == [rows]
