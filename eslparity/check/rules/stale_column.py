"""The response is made anew, but the model is given a data frame that still holds the old one under the same name.

```r
x <- seq(0, 1, 0.02)
y <- 1 + 2 * x + cos(40 * x)
d <- data.frame(x, y)
y <- 1 + 2 * x^3 + cos(40 * x)
fit <- lm(y ~ poly(x, 3), d)
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Flow, same_values
from eslparity.check.trace.steps import Step

CODE = "stale-column"

_NEAR = 12
"""Statements from the new response to the model."""
_FEWEST_ROWS = 10


def find(evidence: Evidence) -> Iterator[Flag]:
    flow = evidence.flow
    made: dict[str, list[Step]] = {}
    for step in evidence.steps:
        if step.op == "<-" and step.value.kind == "number" and step.value.rows >= _FEWEST_ROWS:
            made.setdefault(step.label, []).append(step)
        name = evidence.lineages.response_name(flow.origins[step].model) if step.role == "fit" else None
        if name and len(made.get(name, ())) > 1:
            *earlier, new = made[name]
            given = next((arg.value.columns[name] for arg in step.inputs if name in arg.value.columns), None)
            old = next((each for each in reversed(earlier) if given and same_values(each.value, given)), None)
            if old and _replaces(new, old, flow) and 0 < step.statement - new.statement <= _NEAR:
                cause = f"The data hold the {name} of line {old.line}, so the {name} of line {new.line} is not fitted."
                fix = f"Put the new {name} into the data frame first."
                yield Flag(CODE, "mistake", step, cause, "", fix, explains_oddities=False)


def _replaces(new: Step, old: Step, flow: Flow) -> bool:
    """Whether it is another sum for the same rows, which has not gone into a data frame of its own."""
    is_alike = new.value.rows == old.value.rows and not same_values(new.value, old.value)
    is_kept = any(later.value.kind == "frame" for later in flow.after(new))
    return is_alike and flow.source(new).op in ("+", "-") and not flow.origins[new] and not is_kept
