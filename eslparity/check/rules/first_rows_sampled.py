"""`sample(m)` shuffles the numbers 1 to m, so a split by it takes the first m rows, whatever the seed.

It is a mistake where m is worked out from the number of rows, and a note where it is typed.

```r
train <- sample(nrow(Boston) / 2)
guess <- predict(lm(medv ~ rm, Boston[train, ]), Boston[-train, ])
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag, mistake_if
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.randomness import rows_split_by

CODE = "first-rows-sampled"

_FEWEST_ROWS = 10


def find(evidence: Evidence) -> Iterator[Flag]:
    flow = evidence.flow
    for step in flow.steps:
        drawn = step.value.cells.ravel() if step.op in ("sample", "sample.int") and step.value.kind == "number" else ()
        if len(drawn) < _FEWEST_ROWS or not np.array_equal(np.sort(drawn), np.arange(1, len(drawn) + 1)):
            continue
        if len(drawn) < (rows := rows_split_by(step, flow)):
            yield Flag(
                CODE,
                mistake_if(not flow.is_typed(step.inputs[0])),
                step,
                f"This only shuffles the numbers 1 to {len(drawn):,}.",
                f"The split is not random: it takes the first {len(drawn):,} of {rows:,} rows.",
                f"Draw from all the rows: sample({rows}, {len(drawn)}).",
                explains_oddities=False,
            )
