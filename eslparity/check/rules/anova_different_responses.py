"""`anova` compares fits of different responses, or of one variable that changed in between.

```r
y <- cars$dist
line <- lm(y ~ cars$speed)
y <- sqrt(y)
anova(line, lm(y ~ poly(cars$speed, 2)))
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.trace import Trace
from eslparity.check.trace.observations import Anova

CODE = "anova-different-responses"

_FIX = "Fit every model to the same response, then compare them."


def find(trace: Trace) -> Iterator[Flag]:
    for anova in trace.all(Anova):
        first, *others = anova.fits
        for number, other in enumerate(others, 2):
            if other.response != first.response:
                cause = f"Model 1 explains {first.response} and model {number} explains {other.response}."
                effect = f"R dropped model {number}, so the table is not the comparison asked for."
                yield Flag(CODE, "mistake", anova, cause, effect, _FIX)
            elif differ := _count_different(first.y, other.y):
                cause = f"{first.response} changed between the fits of models 1 and {number}."
                effect = f"{differ:,} of {np.size(np.asarray(first.y)):,} responses differ, so the test means nothing."
                yield Flag(CODE, "mistake", anova, cause, effect, _FIX)


def _count_different(y: np.ndarray | None, other: np.ndarray | None) -> int:
    if y is None or other is None or y.shape != other.shape:
        return 0
    rounding = 1e-8 * np.abs(y).max()
    # Sorting the rows, or swapping the two labels, leaves every deviance as it is.
    reordered = np.allclose(np.sort(y, axis=0), np.sort(other, axis=0), rtol=0, atol=rounding)
    if reordered or np.allclose(y, 1 - other, rtol=0, atol=rounding):
        return 0
    return int(np.sum(np.abs(y - other) > rounding))
