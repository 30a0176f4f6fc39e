"""A note: the predictors of a binomial `glm` separate the classes, completely or in some rows, so the
likelihood has no maximum.

```r
fit <- glm(Species == "setosa" ~ Petal.Length, binomial, iris)
```
"""

from collections.abc import Iterator

import numpy as np

from eslparity.arrays import Floats
from eslparity.check.flags import Flag, by_site
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Fit
from eslparity.check.trace.events import vector

CODE = "separation"

_DRIFTING = 1e-5
"""Under separation, the iteration takes some fitted probability at least this close to 0 or 1."""


def find(trace: Trace) -> Iterator[Flag]:
    for site in by_site(fit for fit in trace.fits if fit.is_binomial and "fitted" in fit.answer):
        if fit := next(filter(_is_separated, site), None):
            yield Flag(
                CODE,
                "note",
                fit,
                "The predictors separate the classes, in all rows or in some.",
                "The coefficients are wherever the iteration stopped, and their standard errors mean nothing.",
                "Drop or merge the predictor that separates, or use lda() or a penalised fit.",
            )


def _is_separated(fit: Fit) -> bool:
    fitted, y = vector(fit.answer["fitted"]), fit.rows.response
    if y is None or np.minimum(fitted, 1 - fitted).min() > _DRIFTING:
        return False
    if fit.classes is None and not np.isin(y, (0, 1)).all():
        return False
    signs = np.where(y > 0, 1.0, -1.0)
    return bool((signs * (fitted - 0.5) > 0).all()) or _has_free_direction(signs[:, None] * fit.rows.X)


def _has_free_direction(signed: Floats) -> bool:
    """Whether some direction raises one row's likelihood and lowers none: a linear programme."""
    from scipy.optimize import linprog  # slow to load, and rarely needed

    rows = signed / np.maximum(np.abs(signed).max(axis=0), 1e-300)
    best = linprog(-rows.sum(axis=0), A_ub=-rows, b_ub=np.zeros(len(rows)), bounds=(-1, 1))
    return bool(best.success and (rows @ best.x).max() > 1e-4)
