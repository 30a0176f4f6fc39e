"""A note: outside a formula `a + b` is a sum, so k-NN gets one column where several were meant.

```r
guess <- class::knn(data.frame(Pima.tr$glu + Pima.tr$bmi), data.frame(Pima.te$glu + Pima.te$bmi), Pima.tr$type)
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Flow
from eslparity.check.numbers.scorings import name_of
from eslparity.check.trace.steps import Step

CODE = "features-summed"


def find(evidence: Evidence) -> Iterator[Flag]:
    for step in evidence.steps:
        x = step.arg("train", 0) if step.role == "neighbours" else None
        if x is None or len(x.value.columns) > 1 or x.value.cells.size > x.value.rows:
            continue
        total = next((earlier for earlier, _ in evidence.lineages.of(x) if earlier.op == "+"), None)
        names = list(_added(evidence.flow, total)) if total else []
        if total and all(names) and len(set(names)) > 1:
            cause = f"{', '.join(map(str, names[:-1]))} and {names[-1]} are added into one column."
            effect = f"The {step.op} on line {step.line} measures distance along that sum alone."
            yield Flag(CODE, "note", total, cause, effect, "Put commas between them, as in cbind(a, b).")


def _added(flow: Flow, step: Step) -> Iterator[str | None]:
    if step.op == "+":
        for part in step.inputs:
            yield from _added(flow, part)
    else:
        is_drawn = flow.source(step).drew
        yield None if is_drawn or step.value.cells.size < 2 else name_of(step)
