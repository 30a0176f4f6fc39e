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
from eslparity.check.numbers.randomness import rows_split_by

CODE = "holdout-with-replacement"


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        drawn = step.value.cells if step.op in ("sample", "sample.int") and step.value.kind == "number" else None
        if drawn is None or not 10 <= (distinct := len(np.unique(drawn))) < drawn.size:
            continue
        if drawn.size < 0.95 * rows_split_by(step, evidence.flow):
            effect = f"The {drawn.size:,} draws are only {distinct:,} different rows."
            cause = "The rows of a split are drawn with replacement."
            yield Flag(CODE, "note", step, cause, effect, "Leave out replace = TRUE.")
