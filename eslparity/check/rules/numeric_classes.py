"""A classifier is given a measurement as its response, and takes each distinct value for a class.

```r
guess <- class::knn(Boston[1:400, c("rm", "lstat")], Boston[401:506, c("rm", "lstat")], Boston$medv[1:400], k = 5)
```
"""

from collections.abc import Iterator

import pandas as pd

from eslparity.check.flags import Flag, in_most_calls
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Fit

CODE = "numeric-classes"

_FEWEST_CLASSES = 20


def find(trace: Trace) -> Iterator[Flag]:
    return in_most_calls(trace.fits, _examine)


def _examine(fit: Fit) -> Flag | None:
    if not (fit.model and fit.model.task == "classification" and isinstance(fit.rows.y, pd.Categorical)):
        return None
    sizes = fit.rows.y.remove_unused_categories().value_counts()
    are_numbers = pd.to_numeric(pd.Series(sizes.index.astype(str)), errors="coerce").notna().all()
    if len(sizes) < _FEWEST_CLASSES or not are_numbers or (sizes <= 3).mean() < 0.2:
        return None
    return Flag(
        CODE,
        "mistake",
        fit,
        f"{fit.function}() takes each of the response's {len(sizes):,} values for a class.",
        f"{(sizes == 1).sum():,} of them have one row, and a near miss counts like any other.",
        "For a number, use a regression such as FNN::knn.reg(), or cut the response into classes.",
    )
