"""Rows are drawn for a split, or columns are standardised, and the models go on without them. It is a note.

```r
standard <- scale(Pima.tr[1:7])
guess <- class::knn.cv(Pima.tr[1:7], Pima.tr$type, k = 9)
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.subjects import name_model
from eslparity.check.trace.statements import Statement
from eslparity.check.trace.steps import Step

CODE = "never-used"
_NEAR = 15
"""Statements from the one to the model that goes without it."""
_FEWEST_ROWS = 20


def find(evidence: Evidence) -> Iterator[Flag]:
    flow, statements = evidence.flow, evidence.all(Statement)
    for step in evidence.steps:
        made = step.inputs[0] if step.op == "<-" and step.inputs else step
        is_at_the_top = (
            step.label in statements[step.statement].assigns and step.line == statements[step.statement].line
        )
        if made is step or made.op not in ("scale", "sample", "sample.int") or not is_at_the_top:
            continue
        fits = (each for each in evidence.steps[step.order :] if each.role in ("fit", "neighbours"))
        fit = next((each for each in fits if each.statement - step.statement <= _NEAR), None)
        if fit is None or made.value.rows < _FEWEST_ROWS:
            continue
        model = name_model(flow.origins[fit].model)
        if made.op != "scale" and not any(step.label in each.uses for each in statements[step.statement + 1 :]):
            cause = f"These rows are drawn and never used, and {model} goes without them."
            yield Flag(CODE, "note", step, cause, fix=f"Split by them, as in d[{step.label}, ] and d[-{step.label}, ].")
        elif made.op == "scale" and _measures_unscaled(fit, made, evidence):
            cause = f"No model gets these standardised columns, and {model} measures distances in the plain ones."
            yield Flag(CODE, "note", step, cause, fix=f"Take its rows from {step.label}.")


def _measures_unscaled(fit: Step, scaled: Step, evidence: Evidence) -> bool:
    rows = fit.arg("train", 0)
    if fit.role != "neighbours" or rows is None or any(later.role for later in evidence.flow.after(scaled)):
        return False
    return bool(set(rows.value.column_names) & set(scaled.value.column_names)) and not any(
        each.op == "scale" for each in evidence.flow.behind(rows)
    )
