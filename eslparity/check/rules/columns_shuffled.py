"""`sample` of a data frame shuffles its columns. The rows keep their order, so a split by position is not random.

```r
shuffled <- sample(Boston)
fit <- lm(medv ~ lstat, shuffled[1:400, ])
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence

CODE = "columns-shuffled"


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        if step.op == "sample" and len(step.inputs) == 1 and step.inputs[0].value.kind == "frame":
            later = list(evidence.flow.after(step))
            is_split = any(each.op == "[" and 1 < each.value.rows < step.value.rows for each in later)
            if is_split and any(each.role for each in later):
                cause = "This shuffles the columns, and leaves the rows in their order."
                fix = "Shuffle the rows, as in d[sample(nrow(d)), ]."
                yield Flag(CODE, "mistake", step, cause, fix=fix, explains_oddities=False)
